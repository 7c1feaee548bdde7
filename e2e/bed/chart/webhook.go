package chart

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/registry"
)

// DriverNamespace is where the driver's chart goes.
const DriverNamespace = "harvester-driver"

// These select the chart's pods.
var (
	WebhookPods = client.MatchingLabels{"app.kubernetes.io/name": "harvester-driver"}
	WatcherPods = client.MatchingLabels{"app.kubernetes.io/name": "harvester-driver-watch"}
)

// RunWebhook stands in for the node of the driver's chart. Each pod runs the program of its image, with its own
// arguments and service account, but in no container, and on an address of loopback. If veto fails, the pod crashes.
func RunWebhook(ctx context.Context, b *bed.Bed, images *registry.Registry, veto func() error) error {
	if _, err := b.StartServices(ctx); err != nil {
		return err
	}
	pods := 0
	err := b.WatchPods(ctx, DriverNamespace, func(ctx context.Context, pod *corev1.Pod) {
		pods++
		address := fmt.Sprintf("127.1.%d.%d", pods/250, 1+pods%250)
		go func() {
			status := bed.ReadyPod(address)
			err := veto()
			if err == nil {
				err = runPod(ctx, b, images, pod, address)
			}
			if err != nil {
				status = bed.WaitingPod(pod, "CrashLoopBackOff", err.Error())
			}
			b.SetStatus(ctx, pod, status)
		}()
	})
	return errors.Join(err, b.StartControllers("deployment-controller", "replicaset-controller"))
}

// runPod returns when the pod's readiness probe has passed.
func runPod(ctx context.Context, b *bed.Bed, images *registry.Registry, pod *corev1.Pod, address string) error {
	container := pod.Spec.Containers[0]
	image, pullErr := images.Pull(ctx, container.Image, runtime.GOARCH)
	token, tokenErr := b.Token(ctx, pod)
	kubeconfig := bed.Kubeconfig(&clientcmdapi.Cluster{Server: b.Config().Host, CertificateAuthorityData: b.CA.PEM()},
		&clientcmdapi.AuthInfo{Token: token})
	if err := errors.Join(pullErr, tokenErr,
		bed.WriteFiles(b.Dir, map[string][]byte{string(pod.UID): []byte(kubeconfig)}, 0o600)); err != nil {
		return err
	}
	listen := fmt.Sprintf("%s:%d", address, container.Ports[0].ContainerPort)
	command := exec.Command(filepath.Join(image.Files, container.Command[0]), slices.Concat(container.Command[1:],
		container.Args, []string{"--listen=" + listen, "--kubeconfig=" + filepath.Join(b.Dir, string(pod.UID))})...)
	command.SysProcAttr = bed.OwnGroup()
	stop, err := b.Launch(container.Name, command)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, stop)

	// A kubelet verifies no certificate for a probe.
	prober := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	probe := container.ReadinessProbe.HTTPGet
	return bed.Eventually(ctx, 10*time.Minute, func() error {
		bed.Sleep(ctx, 100*time.Millisecond)
		response, err := prober.Get(string(probe.Scheme) + "://" + listen + probe.Path)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return errors.New(response.Status)
		}
		return nil
	})
}
