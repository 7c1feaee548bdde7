package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/status"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

const csiDriver = "driver.harvesterhci.io"

// provisionerOf returns the claim's provisioner. It is empty until Kubernetes has asked for a volume.
func provisionerOf(claim *corev1.PersistentVolumeClaim) string {
	return claim.Annotations["volume.kubernetes.io/storage-provisioner"]
}

// isOverdue gives an object that has an error less time than one that only waits.
func (j *judging) isOverdue(since metav1.Time, hasError bool) bool {
	return !j.isWithin(startingTime, since.Time) || (hasError && !j.isWithin(retryingTime, since.Time))
}

// kindOf returns failure if the object reports an error, and otherwise overdue.
func kindOf(words string) kind {
	if strings.TrimSpace(words) == "" {
		return overdue
	}
	return failure
}

// guestVolume is a PersistentVolume of the guest cluster, with all that refers to it.
type guestVolume struct {
	*corev1.PersistentVolume
	claim       string
	attachments []*storagev1.VolumeAttachment
	users       []*corev1.Pod
}

func (g *guestView) linkVolumes() (volumes []guestVolume) {
	attachments, users := map[string][]*storagev1.VolumeAttachment{}, map[string][]*corev1.Pod{}
	for _, a := range g.attachments {
		if name := a.Spec.Source.PersistentVolumeName; name != nil {
			attachments[*name] = append(attachments[*name], a)
		}
	}
	for _, pod := range g.workloads {
		for _, volume := range pod.Spec.Volumes {
			claim := pod.Namespace + "/" + pod.Name + "-" + volume.Name // That of an ephemeral volume.
			if volume.PersistentVolumeClaim != nil {
				claim = pod.Namespace + "/" + volume.PersistentVolumeClaim.ClaimName
			}
			if pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed {
				users[claim] = append(users[claim], pod)
			}
		}
	}
	for _, volume := range g.volumes {
		ref := cmp.Or(volume.Spec.ClaimRef, &corev1.ObjectReference{})
		claim := ref.Namespace + "/" + ref.Name
		if volume.Spec.CSI != nil {
			volumes = append(volumes, guestVolume{volume, claim, attachments[volume.Name], users[claim]})
		}
	}
	return volumes
}

// isShared reports a volume that nodes mount over NFS. All others are hot-plugged into one VM.
func (v guestVolume) isShared() bool {
	return slices.Contains(v.Spec.AccessModes, corev1.ReadWriteMany)
}

// holdersOn says which pods keep the volume on a node.
func (v guestVolume) holdersOn(node string) (holders []string) {
	for _, pod := range v.users {
		if pod.Spec.NodeName == node && pod.DeletionTimestamp != nil {
			holders = append(holders, pod.Namespace+"/"+pod.Name+" (terminating)")
		} else if pod.Spec.NodeName == node {
			holders = append(holders, pod.Namespace+"/"+pod.Name)
		}
	}
	return holders
}

// stuckStep is the step at which a volume is stuck on its way between a pod and a VM.
type stuckStep struct {
	// node is the node that the volume should reach or leave. attachment may be nil.
	node       string
	attachment *storagev1.VolumeAttachment
	step       string
}

// observeVolumes follows each volume that a pod or a removal waits for.
func (j *judging) observeVolumes() {
	for _, v := range j.guest.linkVolumes() {
		waiter, event := j.waiterFor(v)
		at, isStuck := j.stuckAttachment(v)
		switch released := j.guest.warnings.about("PersistentVolume", &metav1.ObjectMeta{Name: v.Name}); {
		case waiter != nil:
			at = j.follow(v, waiter.Spec.NodeName)
			if at.step == "" && event == nil {
				continue // The pod waits for something else.
			}
		case isStuck:
		case v.Spec.CSI.Driver == csiDriver && v.Status.Phase != corev1.VolumeBound && released != nil:
			at.step, event = "has been released, and is not deleted", released
		default:
			continue
		}
		if m := j.byNode[at.node]; j.asksAboutAll() || (m != nil && m.isNamed) {
			j.reviews[workloadCheck].see(j.aboutVolume(v, at, waiter, event))
		}
	}
}

// waiterFor returns a pod that has waited too long for a Harvester volume, and the pod's event about that volume.
func (j *judging) waiterFor(v guestVolume) (*corev1.Pod, *corev1.Event) {
	for _, pod := range v.users {
		event := j.guest.warnings.about("Pod", &pod.ObjectMeta)
		if event != nil && !strings.Contains(event.Message, v.Name) {
			event = nil
		}
		if v.Spec.CSI.Driver == csiDriver && isCreating(pod) && j.isOverdue(pod.CreationTimestamp, event != nil) {
			return pod, event
		}
	}
	return nil, nil
}

// stuckAttachment finds an overdue attachment. An attachment of any CSI driver can block a machine's removal.
func (j *judging) stuckAttachment(v guestVolume) (stuckStep, bool) {
	for _, a := range v.attachments {
		m, isHarvesters := j.byNode[a.Spec.NodeName], v.Spec.CSI.Driver == csiDriver
		// A deleted pod that has no finalizer can only be waiting for its volumes.
		cannotEnd := func(pod *corev1.Pod) bool {
			return pod.Spec.NodeName == a.Spec.NodeName && pod.DeletionTimestamp != nil && len(pod.Finalizers) == 0 &&
				j.isOverdue(*pod.DeletionTimestamp, false)
		}
		switch {
		case j.removalAwaitsVolumes(m):
			return j.stillAttached(v, a), true
		case !isHarvesters:
		case a.DeletionTimestamp != nil && j.isOverdue(*a.DeletionTimestamp, false),
			slices.ContainsFunc(v.users, cannotEnd):
			return j.stillAttached(v, a), true
		case a.DeletionTimestamp == nil && a.Status.AttachError != nil && j.isOverdue(a.CreationTimestamp, true):
			return j.follow(v, a.Spec.NodeName), true
		}
	}
	return stuckStep{}, false
}

func (j *judging) removalAwaitsVolumes(m *machine) bool {
	isDetaching := func(c rancher.Condition) bool { return c.Reason == "WaitingForVolumeDetach" }
	isHeldUp := m != nil && m.inRancher != nil && m.isLeaving() && !j.isChanging(m)
	return isHeldUp && slices.ContainsFunc(m.inRancher.Owner.Status.Troubles(), isDetaching)
}

func (j *judging) stillAttached(v guestVolume, a *storagev1.VolumeAttachment) stuckStep {
	at := stuckStep{node: a.Spec.NodeName, attachment: a, step: "is still attached to node " + a.Spec.NodeName}
	switch holders := v.holdersOn(at.node); {
	case named(j.guest.nodes, at.node) == nil:
		at.step += ", which is gone"
	case len(holders) > 0:
		at.step += ", where pod " + problem.Some(holders) + " holds it"
	default:
		at.step += ", where no pod uses it"
	}
	return at
}

// follow traces a volume from the guest cluster to the VM. The step is empty if the volume is fully attached.
func (j *judging) follow(v guestVolume, node string) stuckStep {
	for _, a := range v.attachments {
		isDetaching, isHere := a.DeletionTimestamp != nil, a.Spec.NodeName == node
		isHeldElsewhere := !isHere && !v.isShared() && (a.Status.Attached || isDetaching)
		if (isHere && isDetaching) || isHeldElsewhere {
			return j.stillAttached(v, a)
		}
	}
	isOnNode := func(a *storagev1.VolumeAttachment) bool { return a.Spec.NodeName == node }
	at := stuckStep{node: node, attachment: first(v.attachments, isOnNode)}
	if m := j.byNode[node]; m != nil && m.VM != nil {
		at.step = m.stepInHarvester(v, at.attachment != nil)
	}
	switch {
	case at.step != "" && at.attachment != nil && at.attachment.Status.Attached:
		at.step = "is attached according to its VolumeAttachment, but " + at.step
	case at.step != "":
	case at.attachment == nil:
		at.step = "has no VolumeAttachment for that node"
	case !at.attachment.Status.Attached:
		at.step = "is not attached according to its VolumeAttachment"
	}
	return at
}

// stepInHarvester is empty if the volume is ready in the machine's VM.
// wasAsked says that Kubernetes has asked to attach the volume.
func (m *machine) stepInHarvester(v guestVolume, wasAsked bool) string {
	handle, h := v.Spec.CSI.VolumeHandle, m.harvester
	others := slices.DeleteFunc(slices.Clone(h.holders[handle]), func(vm string) bool { return vm == m.name })
	switch claim, plug := h.claims[handle], hotPlugOf(m.VMI, handle); {
	case h.claims != nil && claim == nil:
		return fmt.Sprintf("has no PVC %s/%s in Harvester", m.namespace, handle)
	case claim != nil && claim.Status.Phase != corev1.ClaimBound:
		return fmt.Sprintf("has a PVC in Harvester that is %s", claim.Status.Phase)
	case v.isShared(), !wasAsked:
		return ""
	case len(others) > 0:
		return "is still plugged into another VM, " + problem.Some(others)
	case plug.Name == "" && slices.Contains(h.holders[handle], m.name):
		return "is listed by VM " + m.vmName() + ", and its running instance lacks it"
	case plug.Name == "":
		return "is not plugged into VM " + m.vmName()
	case plug.Phase != kubevirtv1.VolumeReady:
		return fmt.Sprintf("is being plugged into VM %s, and stays in the phase %s", m.vmName(), plug.Phase)
	default:
		return ""
	}
}

// hotPlugOf returns the volume's status in the VMI, or the zero value if the VMI lacks the volume.
func hotPlugOf(vmi *kubevirtv1.VirtualMachineInstance, handle string) kubevirtv1.VolumeStatus {
	if vmi == nil {
		return kubevirtv1.VolumeStatus{}
	}
	return first(vmi.Status.VolumeStatus, func(s kubevirtv1.VolumeStatus) bool { return s.Name == handle })
}

// aboutVolume gathers the messages of each object on a volume's way. waiter is nil if no pod waits for the volume.
func (j *judging) aboutVolume(v guestVolume, at stuckStep, waiter *corev1.Pod, event *corev1.Event) observation {
	handle := v.Spec.CSI.VolumeHandle
	o := observation{
		Problem: problem.New(problem.VolumeStuck, "volume %s of claim %s %s", v.Name, v.claim, at.step),
		name:    v.Name, part: volumePart, awaits: awaitedByVolumes(), said: describeEvent(event),
		origin: fromVolume, facts: facts{"volume": v.Name, "handle": handle, "claim": v.claim, "node": at.node},
	}
	if waiter != nil {
		o.facts["pod"] = podName(waiter)
		o.Seen = fmt.Sprintf("pod %s waits for volume %s of claim %s, which %s", podName(waiter), v.Name, v.claim,
			cmp.Or(at.step, "is attached, and cannot be mounted"))
	}
	o.Problem = readMore(o.Problem, "run in the guest cluster: kubectl describe pv %s", v.Name)
	if a := at.attachment; a != nil {
		o.Problem = readMore(o.Problem, "run in the guest cluster: kubectl describe volumeattachment %s", a.Name)
		o.facts["attachment"] = a.Name
		for _, failed := range []*storagev1.VolumeError{a.Status.AttachError, a.Status.DetachError} {
			if failed != nil && !strings.Contains(o.said, problem.OneLine(failed.Message)) {
				o.said = joinLines(o.said, "VolumeAttachment "+a.Name+": "+problem.OneLine(failed.Message))
			}
		}
	}
	if m := j.byNode[at.node]; m != nil {
		o.machines, o.awaits = []string{m.name}, append(o.awaits, runningGuest, hotPlugPart, nodePart)
		o.facts["holdsRemoval"] = factIf(j.removalAwaitsVolumes(m))
		if plug := hotPlugOf(m.VMI, handle); plug.Phase != kubevirtv1.VolumeReady && plug.Message != "" {
			o.said = joinLines("In Harvester, the VM says: "+plug.Message, o.said)
		}
	}
	if m := j.anyWithVM(); m != nil {
		h := m.harvester
		isPlugged := func(vm status.Snapshot) bool { return hotPlugOf(vm.VMI, handle).Name != "" }
		isInUse := v.isShared() || len(h.holders[handle]) > 0 || slices.ContainsFunc(h.vms, isPlugged)
		o.facts["noVMHasIt"] = factIf(!isInUse)
		if claim := h.claims[handle]; claim != nil && claim.Status.Phase != corev1.ClaimBound {
			o.said = joinLines(o.said, describeEvent(h.warnings.about("PersistentVolumeClaim", &claim.ObjectMeta)))
		}
	}
	o.said = joinLines(o.said, j.longhornFaults[handle])
	o.log = errorsAbout(j.csiLog, true, v.Name, handle)
	o.kind = kindOf(o.said + o.log)
	return o
}
