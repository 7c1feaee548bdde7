package fleet

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/local"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

func (s *site) diagnoseMachine(exitCode int, machine *rig.Fixture) (d rig.Diagnosis) {
	s.T.Helper()
	d.Text = s.runForJSON(exitCode, &d, "diagnose", machine.Name)
	return d
}

// addJobPod stands in for one of Rancher's, which has the CA in a Secret.
func (s *site) addJobPod(machine *rig.Fixture, ca *local.CA, status func(*corev1.Pod) corev1.PodStatus, args ...string) {
	pod := runningPod(fleet.Workspace, machine.Name+"-machine-provision", "")
	pod.Labels = map[string]string{
		"rke.cattle.io/infra-machine-kind": "HarvesterMachine", "rke.cattle.io/infra-machine-name": machine.Name,
	}
	pod.Spec.Containers[0].Args = args
	pod.Spec.Volumes = []corev1.Volume{
		{
			Name:         "machine-certs",
			VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: pod.Name}},
		},
	}
	s.Add(pod, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
		Data:       map[string][]byte{"tls.crt": ca.PEM()},
	})
	require.NoError(s.T, s.ChangeStatus(s.Ctx, pod, func() { pod.Status = status(pod) }))
}

// answerAsGuestCluster stands in for one that has only nodes.
func answerAsGuestCluster(f *rig.Fixture, nodes ...*corev1.Node) {
	none := rig.WithList[corev1.Pod]()
	answerAll(f, map[string]bed.Interceptor{
		"list nodes": rig.WithList(nodes...), "list pods": none, "list jobs": none, "list daemonsets": none,
		"list events": none, "list persistentvolumes": none, "list volumeattachments": none, "list services": none,
	})
}

func TestDiagnoseByClusterName(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	healthy := s.machine("bbbbb")
	unjoined := s.machine("ccccc")
	halted := s.machine("ddddd")
	unjoined.Reachable()
	healthy.MustCreate()
	s.Boot(bed.Boots(0, "127.0.0.2"))
	unjoined.MustCreate()
	s.Boot(func(ctx context.Context, i *bed.VMI) { i.ExceedQuota(ctx, "project-q") })
	failure := halted.Fails(halted.Create(s.Ctx))
	s.enrol(healthy, joined)
	s.enrol(unjoined, fleet.Machine{})
	s.enrol(halted, fleet.Machine{Failure: failure})
	answerAsGuestCluster(s.inside, nodeOf(healthy.StoredVM(), "127.0.0.1"))

	assert.Equal(t, "passed", s.diagnoseMachine(0, healthy).Statuses()["nodes and pods of the guest cluster"])
	s.FirstCause(s.diagnoseMachine(1, unjoined), "NodeMissing", "has not joined")
	s.FirstCause(s.diagnoseMachine(1, halted), "QuotaExceeded",
		"the create job of "+halted.Name+" failed: Harvester halted VM", "Raise the project's quota")
	assert.Contains(t, s.run(1, "diagnose", s.cluster+"-web-x7k2p-bbbbc").Stdout, "Did you mean "+healthy.Name)

	// The stand-in for the guest takes the key, and runs nothing.
	visited := s.run(1, "diagnose", "--ssh", "--ssh-address=127.0.0.1").Stdout
	assert.Contains(t, visited,
		unjoined.Name+": inside the guest: the checks need root or sudo with no password, and did not finish as ubuntu")
	assert.NotContains(t, visited, healthy.Name)
}

func TestDiagnoseNamesWhyAJobFailed(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	assets := local.ServeTLS(s.CA.Issue("127.0.0.1"), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w,
			map[string]string{"/driver": "a driver", "/absent": "<!DOCTYPE html><html>Rancher</html>"}[r.URL.Path])
	}))
	defer assets.Close()
	ended := func(output string) func(*corev1.Pod) corev1.PodStatus {
		return func(pod *corev1.Pod) corev1.PodStatus { return bed.EndedPod(pod, 1, output) }
	}
	waiting := func(reason string) func(*corev1.Pod) corev1.PodStatus {
		return func(pod *corev1.Pod) corev1.PodStatus { return bed.WaitingPod(pod, reason, "no such thing") }
	}
	download := ended("downloaded file  failed sha256 checksum")
	for i, c := range []struct {
		ca         *local.CA
		status     func(*corev1.Pod) corev1.PodStatus
		path       string
		code, says string
	}{
		{local.NewCA("An earlier CA"), download, "/driver", "UnknownCA", "tls-additional"},
		{s.CA, download, "/absent", "HTMLPage", "failed sha256 checksum"},
		{s.CA, download, "/driver", "DownloadFailed", "works from this computer"},
		{s.CA, ended("Error creating machine: refused with token: abcdef123456"), "", "JobFailed",
			"refused with token: [hidden]"},
		{s.CA, waiting("ImagePullBackOff"), "", "JobImageUnusable", "no such thing"},
		{s.CA, waiting("CreateContainerConfigError"), "", "JobNotStarted", "no such thing"},
	} {
		machine := s.machine(fmt.Sprint("bbbb", i))
		s.enrol(machine, fleet.Machine{Creating: true})
		s.addJobPod(machine, c.ca, c.status, "--driver-download-url="+assets.URL+c.path,
			fmt.Sprintf("--driver-hash=%x", sha256.Sum256([]byte("a driver"))))
		s.FirstCause(s.diagnoseMachine(1, machine), c.code, c.says)
	}
}

func TestDiagnoseWithoutRancherMissesNothing(t *testing.T) {
	f := rig.SetUp(t)
	f.Boot(rig.Reports(bed.NIC("nic-0", "2001:db8::5")))
	f.Options["ip-family"] = "ipv6"
	f.MustCreate()
	delete(f.Options, "ip-family")
	f.FirstCause(f.Diagnose(f.Name), "NoAddress")
	assert.True(t, f.Diagnose(f.Name, "-f",
		f.Write("pool.yaml", []byte("kind: HarvesterConfig\nuserData: \"#harvester ip-family: ipv6\"\n"))).OK)

	static := f.Sibling("demo-web-aaaaa-ccccc")
	static.Options["ip-range"] = "198.51.100.10/24"
	f.Boot(func(ctx context.Context, i *bed.VMI) { i.Run(ctx) })
	static.MustCreate()
	f.FirstCause(static.Diagnose(static.Name), "GuestAgentMissing")

	f.Env = map[string]string{"KUBECONFIG": f.Write("usual.yaml", []byte(f.Kubeconfig()))}
	f.Options["cluster-name"] = ""
	answerAsGuestCluster(f)
	f.FirstCause(f.Diagnose("--guest-kubeconfig", f.Env["KUBECONFIG"]), "NodeMissing", "has no node")
	f.RenewToken()
	assert.Contains(t, f.Diagnose(f.Name).Text, "CredentialRejected")
}
