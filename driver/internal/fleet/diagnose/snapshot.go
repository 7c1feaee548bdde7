package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/status"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// snapshot is all that could be read of one cluster. The rules see nothing else.
type snapshot struct {
	now      time.Time
	machines []*machine
	// guest is nil if the guest cluster could not be read. guestErr is set if it should have answered.
	guest    *guestView
	guestErr error
	// These are Harvester's side of the load balancers. They are read only if a Service lacks its address.
	balancers   []*harvesterBalancer
	balancerLog string
	// longhornFaults has the faults of some PVCs in Harvester, by their names.
	longhornFaults map[string]string
	// reads say what was not read, and why, by the name of each check.
	reads map[string]*problem.Check
	// partialReads are the errors of reads that gave only a part of their objects.
	partialReads problem.List

	// rancher is nil when Rancher was not asked, and then the fields below it are empty.
	rancher *fleet.Cluster
	rancherView
	// ranchersLog is read only if Rancher is waiting for something in this cluster.
	ranchersLog string
	// ownersWithoutMachine are Cluster API's machines whose HarvesterMachine does not exist.
	ownersWithoutMachine []*rancher.Machine
	// These are what doctor has found in the cluster's settings, and in each pool.
	clusterFaults problem.List
	poolFaults    map[string]problem.List
}

// rancherView is what was read of Rancher once, for all clusters.
type rancherView struct {
	scaling     *rancher.Scaling
	jobs        map[spec.Ref]rancher.Work
	jobWarnings warnings
	witnessed   []FailedJob
}

// noteRead records that a check's objects were read, or the outcome of an error.
// With VMs in several namespaces, a read that succeeds does not cancel one that has failed.
func (s *snapshot) noteRead(check string, err error, outcome string) {
	if s.reads[check].Skipped == needsVMs || s.reads[check].Skipped == needsGuest {
		s.reads[check].Skipped = ""
	}
	if err == nil {
		return
	}
	s.reads[check].Skip("%s: %s", outcome, quote(problem.From(err).Seen))
	// A project member's lack of rights in Harvester is usual.
	if !kube.Forbidden(err) || slices.Contains(checksOfRancher, check) {
		s.partialReads.Add(problem.From(err))
	}
}

// gaps are the reads that have failed, and so may hide a fault. A rejected credential is a finding instead.
func (s *snapshot) gaps() (gaps problem.List) {
	gaps.Add(slices.Concat(s.reads[vmCheck].Errors, s.reads[nodeCheck].Errors, s.partialReads)...)
	return slices.DeleteFunc(gaps, isCredentialFault)
}

// The names of the checks.
const (
	jobCheck      = "machines and jobs in Rancher"
	poolCheck     = "pools and control plane in Rancher"
	doctorCheck   = "what doctor checks of the pools"
	hostCheck     = "hosts in Harvester"
	vmCheck       = "VMs in Harvester"
	vmPodCheck    = "the VMs' pods and volumes in Harvester"
	nodeCheck     = "nodes and pods of the guest cluster"
	workloadCheck = "volumes and load balancers of the guest cluster"
	logCheck      = "logs and events of the guest cluster"
	visitCheck    = "inside the guest"
)

var (
	// checkNames are in the order in which findings of equal strength count as causes.
	checkNames = []string{
		hostCheck, vmPodCheck, vmCheck, visitCheck, nodeCheck, workloadCheck, logCheck,
		jobCheck, poolCheck, doctorCheck,
	}
	checksOfRancher = []string{jobCheck, poolCheck, doctorCheck}
)

// Why a check is skipped.
const (
	needsVMs   = "the VMs were not read"
	needsGuest = "the guest cluster was not read"
	readInPart = "some objects could not be read"
)

func newSnapshot() *snapshot {
	s := &snapshot{now: time.Now(), reads: map[string]*problem.Check{}}
	for _, name := range checkNames {
		s.reads[name] = &problem.Check{Name: name}
	}
	s.reads[hostCheck].Skip(needsVMs)
	s.reads[vmPodCheck].Skip(needsVMs)
	s.reads[workloadCheck].Skip(needsGuest)
	s.reads[logCheck].Skip(needsGuest)
	return s
}

// setClock uses the time of a server that has answered, since this computer's clock may be wrong.
func (s *snapshot) setClock(client *kube.Client) {
	if told := client.ServerTime(); told.Unix() > 0 {
		s.now = told
	}
}

// anyWithVM returns a machine in whose namespace the CSI driver and the cloud provider make their objects, or nil.
func (s *snapshot) anyWithVM() *machine {
	return first(s.machines, func(m *machine) bool { return m.VM != nil })
}

// guestView is what was read of the guest cluster.
type guestView struct {
	nodes []*corev1.Node
	// pods are the system components'. workloads are those other pods that have a claim, or have not started.
	pods, workloads []*corev1.Pod
	// helmJobs are those by which RKE2 and K3s install their charts.
	helmJobs   []*rancher.Job
	daemonSets []*appsv1.DaemonSet
	// isPartial says that only the nodes could be read.
	isPartial bool

	claims      []*corev1.PersistentVolumeClaim
	volumes     []*corev1.PersistentVolume
	attachments []*storagev1.VolumeAttachment
	balancers   []*corev1.Service

	warnings warnings
	// logs has the end of some pods' logs.
	logs podLogs
}

// harvesterView is what was read of one namespace in Harvester.
type harvesterView struct {
	// client is for the reads that depend on what the guest cluster shows.
	client *kube.Client
	// title is the word Harvester, with that Harvester's name in Rancher if it is known.
	title string
	vms   []status.Snapshot
	// hosts is empty if they could not be read, as by a project member.
	hosts []*corev1.Node
	// pods are by the names of their VMs, and claims by their own. Each is nil if it could not be read.
	pods   map[string][]*corev1.Pod
	claims map[string]*corev1.PersistentVolumeClaim
	// holders names the VMs, of any cluster, that list each claim.
	holders  map[string][]string
	warnings warnings
	// consoles has the end of some guests' serial consoles.
	consoles podLogs
	// These say what could not be read.
	hostErr, podErr error
}

// warnings has the most informative warning event of each object.
type warnings map[object]*corev1.Event

// note keeps the newest event, but prefers one that does more than sum up a kubelet's retries.
func (w warnings) note(event *corev1.Event) {
	about := object{event.InvolvedObject.Kind, event.Namespace, event.InvolvedObject.Name}
	if about.kind == "PersistentVolume" { // It has no namespace, and its events need one.
		about.namespace = ""
	}
	isVague := func(e *corev1.Event) bool { return strings.HasPrefix(e.Message, "Unable to attach or mount volumes") }
	known := cmp.Or(w[about], event)
	isBetter := !kube.LastSeen(event).Before(kube.LastSeen(known))
	if isVague(known) != isVague(event) {
		isBetter = isVague(known)
	}
	// A pod's status repeats these two, and says whether they still hold.
	if isBetter && event.Reason != "BackOff" && event.Reason != "FailedScheduling" {
		w[about] = event
	}
}

// about returns an object's warning, unless that was for an earlier object of its name.
func (w warnings) about(kind string, meta *metav1.ObjectMeta) *corev1.Event {
	about := object{kind, meta.Namespace, meta.Name}
	if event := w[about]; event != nil && !kube.LastSeen(event).Before(meta.CreationTimestamp.Time) {
		return event
	}
	return nil
}

// describeEvent is empty for nil.
func describeEvent(event *corev1.Event) string {
	if event == nil {
		return ""
	}
	return event.Reason + ": " + problem.OneLine(event.Message)
}

func joinLines(lines ...string) string { return strings.Join(lines, "\n") }

// object names what an event is about.
type object struct{ kind, namespace, name string }

func (g *guestView) allNodes() []*corev1.Node {
	if g == nil {
		return nil
	}
	return g.nodes
}
