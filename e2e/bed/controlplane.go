package bed

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	harvesterv1 "github.com/harvester/harvester/pkg/apis/harvesterhci.io/v1beta1"
	cniv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	extensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	aggregatorv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const startTimeout = 90 * time.Second

// Files in the bed's folder.
const (
	apiServerKey   = "apiserver.key"
	kubeconfigName = "admin.kubeconfig"
)

// Daemon runs a program until the bed closes, with its output in a log of its name.
func (b *Bed) Daemon(program string, args ...string) error {
	command := exec.Command(program, args...)
	command.SysProcAttr = OwnGroup()
	command.Env = append(os.Environ(), "GOGC=300") // CPU is scarcer here than memory.
	stop, err := b.Launch(filepath.Base(program), command)
	b.OnClose(stop)
	return err
}

// Launch starts a command, with its output added to the named log.
func (b *Bed) Launch(log string, command *exec.Cmd) (stop func(), _ error) {
	output, err := os.OpenFile(filepath.Join(b.Dir, log+".log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return func() {}, err
	}
	defer output.Close()
	command.Stdout = output
	command.Stderr = output
	if err := command.Start(); err != nil {
		return func() {}, fmt.Errorf("%w; the Makefile's targets provide the programs", err)
	}
	return sync.OnceFunc(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	}), nil
}

// LogTail returns the end of the named log.
func (b *Bed) LogTail(log string) string {
	output, _ := os.ReadFile(filepath.Join(b.Dir, log+".log"))
	return string(output[max(0, len(output)-4000):])
}

// Program is the path of one of Kubernetes' own.
func (b *Bed) Program(name string) string {
	return filepath.Join(b.Root, ".cache", "control-plane", "bin", name)
}

// FreePort returns a loopback port on which nothing listens.
func FreePort() int {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func (b *Bed) startAPIServer(ctx context.Context) error {
	etcd := fmt.Sprintf("http://127.0.0.1:%d", FreePort())
	peer := fmt.Sprintf("http://127.0.0.1:%d", FreePort())
	err := b.Daemon(b.Program("etcd"), "--data-dir="+filepath.Join(b.Dir, "etcd"), "--unsafe-no-fsync",
		"--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	if err != nil {
		return err
	}

	port := FreePort()
	token := rand.Text()
	certificate, key := EncodePair(b.CA.Issue("127.0.0.1", apiServerService))
	b.config = &rest.Config{
		Host:           fmt.Sprintf("https://127.0.0.1:%d", port),
		BearerToken:    token,
		QPS:            -1,
		WarningHandler: rest.NoWarnings{},
	}
	b.config.CAData = b.CA.PEM()
	keyFile := b.write(apiServerKey, key)
	b.write(kubeconfigName, []byte(Kubeconfig(&clientcmdapi.Cluster{
		Server: b.config.Host, CertificateAuthorityData: b.CA.PEM(),
	}, &clientcmdapi.AuthInfo{Token: token})))
	unused := "TaintNodesByCondition"
	if !b.hasKubelet {
		unused += ",ServiceAccount"
	}
	err = b.Daemon(b.Program("kube-apiserver"), "--etcd-servers="+etcd,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+strconv.Itoa(port),
		"--endpoint-reconciler-type=none", "--kubelet-preferred-address-types=InternalIP",
		"--tls-cert-file="+b.write("apiserver.crt", certificate), "--tls-private-key-file="+keyFile,
		"--token-auth-file="+b.write("tokens.csv", []byte(token+",admin,admin,system:masters\n")),
		"--authorization-mode=RBAC", "--enable-priority-and-fairness=false",
		"--service-account-key-file="+keyFile, "--service-account-signing-key-file="+keyFile,
		"--service-account-issuer=https://127.0.0.1",
		"--max-requests-inflight=0", "--max-mutating-requests-inflight=0",
		"--service-cluster-ip-range="+serviceRange, "--disable-admission-plugins="+unused)
	if err != nil {
		return err
	}
	web := must(rest.HTTPClientFor(b.config))
	err = Eventually(ctx, startTimeout, func() error {
		response, err := web.Get(b.config.Host + "/readyz")
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return errors.New(response.Status)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("kube-apiserver did not start: %w\n%s", err, b.LogTail("kube-apiserver"))
	}

	scheme := k8sruntime.NewScheme()
	builder := k8sruntime.NewSchemeBuilder(clientscheme.AddToScheme, extensionsv1.AddToScheme, aggregatorv1.AddToScheme,
		kubevirtv1.AddToScheme, harvesterv1.AddToScheme, cniv1.AddToScheme, cdiv1.AddToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		return err
	}
	b.Admin, err = client.NewWithWatch(b.config, client.Options{Scheme: scheme})
	return err
}

// startControllerManager comes after the CRDs, which its garbage collector would otherwise find only later.
func (b *Bed) startControllerManager(context.Context) error {
	return b.StartControllers("garbage-collector-controller", "persistentvolumeclaim-protection-controller",
		"clusterrole-aggregation-controller")
}

// StartControllers runs some of kube-controller-manager's controllers.
func (b *Bed) StartControllers(names ...string) error {
	return b.Daemon(b.Program("kube-controller-manager"), "--kubeconfig="+b.KubeconfigFile(),
		"--controllers="+strings.Join(names, ","),
		"--service-account-private-key-file="+filepath.Join(b.Dir, apiServerKey),
		"--leader-elect=false", "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=500")
}

// Config is the administrator's access to the API server.
func (b *Bed) Config() *rest.Config { return rest.CopyConfig(b.config) }

// KubeconfigFile is the same, as the path of a file.
func (b *Bed) KubeconfigFile() string { return filepath.Join(b.Dir, kubeconfigName) }

// Kubeconfig writes one with a single context.
func Kubeconfig(server *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) string {
	return string(must(clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"bed": server},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"bed": user},
		Contexts:       map[string]*clientcmdapi.Context{"bed": {Cluster: "bed", AuthInfo: "bed"}},
		CurrentContext: "bed",
	})))
}

func (b *Bed) write(name string, content []byte) string {
	file := filepath.Join(b.Dir, name)
	return must(file, os.WriteFile(file, content, 0o600))
}
