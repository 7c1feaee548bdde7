package preflight

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
)

// mostOvercommittedCPUs is the most vCPUs that a VM may have on a host with fewer CPUs.
// For more, QEMU needs an IOMMU, which KubeVirt does not provide.
const mostOvercommittedCPUs = 255

// demand is what one VM asks of a host. Its methods are pure.
type demand struct {
	vm        metav1.ObjectMeta
	vCPUs     int64
	requests  corev1.ResourceList
	selector  map[string]string
	affinity  *corev1.Affinity
	tolerated []corev1.Toleration
	// apart are the VM's required anti-affinity terms.
	apart []separation
	// unchecked means that the VM has other required terms about pods, which are not evaluated.
	unchecked bool
}

// separation keeps a VM from the hosts that have the same value for a label as the host of a selected VM.
type separation struct {
	label string
	from  labels.Selector
}

// demandOf follows KubeVirt's rendering of a VM's pod, without that pod's own overhead.
func demandOf(vm *kubevirtv1.VirtualMachine) demand {
	vmi := vm.Spec.Template.Spec
	cpu := ptr.Deref(vmi.Domain.CPU, kubevirtv1.CPU{})
	d := demand{
		vm:        metav1.ObjectMeta{Namespace: vm.Namespace, Labels: vm.Spec.Template.ObjectMeta.Labels},
		vCPUs:     int64(max(cpu.Cores, 1) * max(cpu.Sockets, 1) * max(cpu.Threads, 1)),
		requests:  corev1.ResourceList{},
		selector:  labels.Merge(nil, vmi.NodeSelector),
		affinity:  cmp.Or(vmi.Affinity, &corev1.Affinity{}),
		tolerated: vmi.Tolerations,
	}
	maps.Copy(d.requests, vmi.Domain.Resources.Limits)
	maps.Copy(d.requests, vmi.Domain.Resources.Requests)
	one := resource.MustParse("1")
	if cpu.DedicatedCPUPlacement {
		d.selector[kubevirtv1.CPUManager] = "true"
		d.requests[corev1.ResourceCPU] = *resource.NewQuantity(d.vCPUs, resource.DecimalSI)
	}
	if cpu.IsolateEmulatorThread {
		addTo(d.requests, corev1.ResourceCPU, one)
	}
	if !slices.Contains([]string{"", kubevirtv1.CPUModeHostModel, kubevirtv1.CPUModeHostPassthrough}, cpu.Model) {
		d.selector[kubevirtv1.CPUModelLabel+cpu.Model] = "true"
	}
	for _, device := range vmi.Domain.Devices.HostDevices {
		addTo(d.requests, corev1.ResourceName(device.DeviceName), one)
	}
	for _, gpu := range vmi.Domain.Devices.GPUs {
		addTo(d.requests, corev1.ResourceName(gpu.DeviceName), one)
	}
	d.readPodTerms()
	return d
}

func (d *demand) readPodTerms() {
	if together := d.affinity.PodAffinity; together != nil {
		d.unchecked = len(together.RequiredDuringSchedulingIgnoredDuringExecution) > 0
	}
	antiAffinity := ptr.Deref(d.affinity.PodAntiAffinity, corev1.PodAntiAffinity{})
	for _, term := range antiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
		selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
		namesNamespaces := len(term.Namespaces) > 0 || term.NamespaceSelector != nil
		if err != nil || namesNamespaces {
			d.unchecked = true
			continue
		}
		d.apart = append(d.apart, separation{term.TopologyKey, selector})
	}
}

func (d demand) String() string {
	var amounts []string
	for _, name := range slices.Sorted(maps.Keys(d.requests)) {
		amount := d.requests[name]
		amounts = append(amounts, fmt.Sprintf("%s %s", &amount, name))
	}
	return strings.Join(amounts, ", ")
}

// spreadOver returns a function like roomOn that also applies anti-affinity, both to the running VMs and to the VMs
// that earlier calls have placed.
func (d demand) spreadOver(all []*host) func(*host) (int, string) {
	type domain struct {
		term  int
		value string
	}
	domainOf := func(term int, h *host) domain { return domain{term, cmp.Or(h.Labels[d.apart[term].label], h.Name)} }
	taken := map[domain]bool{}
	for _, h := range all {
		for term, apart := range d.apart {
			for _, vm := range h.vms {
				if vm.Namespace == d.vm.Namespace && apart.from.Matches(labels.Set(vm.Labels)) {
					taken[domainOf(term, h)] = true
				}
			}
		}
	}
	sibling := labels.Merge(d.vm.Labels, labels.Set{manifest.VMNameLabel: "another"})
	return func(h *host) (int, string) {
		fits, limit := d.roomOn(h)
		for term, apart := range d.apart {
			if fits > 0 && taken[domainOf(term, h)] && apart.label == corev1.LabelHostname {
				return 0, "hard spread, and it already runs a matching VM"
			} else if fits > 0 && taken[domainOf(term, h)] {
				return 0, "hard spread allows one for each " + apart.label
			}
		}
		for term, apart := range d.apart {
			if fits > 0 && apart.from.Matches(sibling) {
				taken[domainOf(term, h)] = true
				fits, limit = 1, "hard spread allows one"
			}
		}
		return fits, limit
	}
}

// roomOn returns how many such VMs fit on a host, and what limits that number.
func (d demand) roomOn(h *host) (fits int, limit string) {
	if refusal := d.refusedBy(h); refusal != "" {
		return 0, refusal
	}
	fits = math.MaxInt16
	for _, name := range slices.Sorted(maps.Keys(d.requests)) {
		free := h.Status.Allocatable[name].DeepCopy()
		each := d.requests[name]
		free.Sub(h.requested[name])
		if times := int(max(0, free.MilliValue()) / max(1, each.MilliValue())); times < fits {
			fits = times
			limit = fmt.Sprintf("%s %s free", &free, name)
		}
	}
	return fits, limit
}

func (d demand) refusedBy(h *host) string {
	for _, key := range slices.Sorted(maps.Keys(d.selector)) {
		if h.Labels[key] != d.selector[key] {
			return "no label " + key + "=" + d.selector[key]
		}
	}
	repels := func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
	if taint, found := scheduling.FindMatchingUntoleratedTaint(h.Spec.Taints, d.tolerated, repels); found {
		return "the taint " + taint.Key
	}
	// A term that cannot be parsed matches no host, here as in the scheduler.
	pod := &corev1.Pod{Spec: corev1.PodSpec{Affinity: d.affinity}}
	matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(h.Node)
	switch cpus := h.Status.Allocatable.Cpu().Value(); {
	case h.Spec.Unschedulable:
		return "cordoned"
	case !matches:
		return cmp.Or(d.labelLackedBy(h), "not on the VM's networks, or not matched by --harvester-vm-affinity")
	case d.vCPUs > max(cpus, mostOvercommittedCPUs):
		return fmt.Sprintf("%d CPUs cannot run a VM with %d", cpus, d.vCPUs)
	default:
		return ""
	}
}

// labelLackedBy names a label that all required terms ask for, as they do for node-selector, and that the host lacks.
func (d demand) labelLackedBy(h *host) string {
	terms := d.affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
	asked := map[string]int{}
	for _, term := range terms {
		for _, wanted := range term.MatchExpressions {
			_, has := h.Labels[wanted.Key]
			if !has && wanted.Operator == corev1.NodeSelectorOpExists && len(terms) == 1 {
				return "no label " + wanted.Key
			}
			isOneValue := wanted.Operator == corev1.NodeSelectorOpIn && len(wanted.Values) == 1
			if !isOneValue || h.Labels[wanted.Key] == wanted.Values[0] {
				continue
			}
			label := wanted.Key + "=" + wanted.Values[0]
			asked[label]++
			if asked[label] == len(terms) {
				return "no label " + label
			}
		}
	}
	return ""
}
