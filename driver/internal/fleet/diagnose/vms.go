package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/status"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// observeHosts checks each host's Ready condition. If hosts cannot be read, it infers their state from their VMs.
func (j *judging) observeHosts() {
	for _, m := range j.asked {
		if m.VMI == nil || m.VMI.IsFinal() || m.VMI.Status.NodeName == "" {
			continue
		}
		name := m.VMI.Status.NodeName
		o := observation{part: hostPart}
		if host := named(m.harvester.hosts, name); host != nil && !isReady(host) {
			o.Problem = problem.New(problem.HostDown, "host %s of %s is down", name, m.harvester.title)
			o.said = readiness(host).Message
		} else if host == nil && m.harvester.areAllCutOffOn(name) {
			o.Problem = problem.New(problem.HostDown, "host %s of %s may be down", name, m.harvester.title)
			o.said = "The host cannot be read. KubeVirt reports all known VMs on it as running, and none as ready"
		} else {
			continue
		}
		j.reviews[hostCheck].seeOn(m.name, o)
	}
	if m := j.anyWithVM(); m != nil {
		j.observeOtherHosts(m.harvester)
	}
}

// observeOtherHosts warns of hosts that are down, and run none of the cluster's VMs.
func (j *judging) observeOtherHosts(h *harvesterView) {
	for _, host := range h.hosts {
		runsThere := func(m *machine) bool { return m.VMI != nil && m.VMI.Status.NodeName == host.Name }
		if !isReady(host) && !slices.ContainsFunc(j.machines, runsThere) {
			down := problem.New(problem.HostDown, "host %s of %s is down", host.Name, h.title).
				Advise("It runs none of this cluster's VMs, but may hold their replicas or Harvester's DHCP agent.")
			j.reviews[hostCheck].see(observation{Problem: down, kind: risk, part: addOnPart})
		}
	}
}

// areAllCutOffOn reports whether all VMs on a host are cut off. It needs several, since one may have its own fault.
func (h *harvesterView) areAllCutOffOn(host string) bool {
	there := filter(h.vms, func(vm status.Snapshot) bool {
		return vm.VMI != nil && vm.VMI.IsRunning() && vm.VMI.Status.NodeName == host
	})
	return len(there) > 1 && !slices.ContainsFunc(there, func(vm status.Snapshot) bool { return !vm.IsCutOff() })
}

func (m *machine) vmName() string { return m.namespace + "/" + m.name }

// aboutVM returns an observation with the VM's recent warnings as evidence.
func (j *judging) aboutVM(m *machine, p *problem.Problem, k kind) observation {
	o := observation{
		Problem: p, kind: k, part: vmPart, awaits: []part{hostPart}, origin: fromVM,
		facts: facts{"namespace": m.namespace, "vm": m.name},
	}
	for _, event := range m.Warnings {
		isCurrent := m.VMI == nil || !m.VMI.IsRunning() || j.isWithin(recentLog, kube.LastSeen(&event))
		isTold := event.Reason == "FailedScheduling" || strings.Contains(p.Seen, problem.OneLine(event.Message))
		if isCurrent && !isTold {
			o.said = joinLines(o.said, describeEvent(&event))
		}
	}
	for _, claim := range manifest.AttachedPVCs(m.VM) {
		o.said = joinLines(o.said, j.longhornFaults[claim])
	}
	return o
}

// vmProblem returns a problem whose remedy says how to read more about the VM.
func (m *machine) vmProblem(code problem.Code, format string, args ...any) *problem.Problem {
	return m.readMoreOfVM(problem.New(code, format, args...))
}

func (m *machine) readMoreOfVM(p *problem.Problem) *problem.Problem {
	return readMore(p, "run in Harvester: kubectl -n %s describe vm,vmi,pod -l harvesterhci.io/vmName=%s", m.namespace, m.name)
}

// observeLeavingVM looks only for what blocks the VM's deletion.
func (j *judging) observeLeavingVM(m *machine) {
	if m.VM == nil || j.observeVMPods(m) || j.observeStop(m) {
		return
	}
	if deleted := m.VM.DeletionTimestamp; deleted != nil && !j.isWithin(joiningTime, deleted.Time) {
		stuck := m.vmProblem(problem.RemoveTimeout, "VM %s was deleted at %s, and is still there",
			m.vmName(), stamp(deleted.Time))
		o := j.aboutVM(m, stuck, symptom)
		o.said = joinLines(o.said, "Its finalizers: "+strings.Join(m.VM.Finalizers, ", "))
		o.facts["nothingRuns"] = factIf(m.VMI == nil && m.harvester.pods != nil && len(m.harvester.pods[m.name]) == 0)
		j.reviews[vmCheck].seeOn(m.name, o)
	}
}

func (j *judging) observeStop(m *machine) bool {
	if m.VMI == nil || m.VMI.DeletionTimestamp == nil || j.isWithin(startingTime, m.VMI.DeletionTimestamp.Time) {
		return false
	}
	stuck := m.vmProblem(problem.StopTimeout, "VM %s has been stopping since %s, on host %s",
		m.vmName(), stamp(m.VMI.DeletionTimestamp.Time), m.VMI.Status.NodeName)
	j.reviews[vmCheck].seeOn(m.name, j.aboutVM(m, stuck, symptom))
	return true
}

// isHotPlugger reports whether a pod hot-plugs volumes into a VM, rather than running the VM.
func isHotPlugger(pod *corev1.Pod) bool { return ownerOf(pod).Kind == "Pod" }

// observeVMPods reports whether the pod that runs the VM has a fault that the VM's status would only echo.
func (j *judging) observeVMPods(m *machine) (hasFault bool) {
	for _, pod := range m.harvester.pods[m.name] {
		t, event := troubleOf(pod, j.now), m.harvester.warnings.about("Pod", &pod.ObjectMeta)
		o := observation{
			part: vmPart, awaits: []part{hostPart}, origin: fromVM, said: describeEvent(event),
			facts: facts{"namespace": m.namespace, "vm": m.name, "pod": pod.Name},
		}
		isRunning := func(c corev1.ContainerStatus) bool { return c.State.Terminated == nil }
		switch deleted := pod.DeletionTimestamp; {
		case deleted != nil && !j.isWithin(startingTime, deleted.Time):
			o.Problem = problem.New(problem.VMUnhealthy, "pod %s of VM %s has been terminating since %s, on host %s",
				pod.Name, m.vmName(), stamp(deleted.Time), pod.Spec.NodeName)
			o.facts["hasEnded"] = factIf(len(pod.Status.ContainerStatuses) > 0 &&
				!slices.ContainsFunc(pod.Status.ContainerStatuses, isRunning))
		case t == nil, deleted != nil, m.isLeaving():
			continue
		case isHotPlugger(pod) && !j.isWithin(startingTime, pod.CreationTimestamp.Time):
			o.Problem = problem.New(problem.VolumeStuck, "pod %s, which plugs volumes into VM %s, is %s",
				pod.Name, m.vmName(), t.state)
			o.said = joinLines(t.message, o.said)
		case t.state == oomKilled && j.isWithin(time.Hour, t.endedAt):
			o.Problem = problem.New(problem.OutOfMemory,
				"pod %s, which runs VM %s, was OOM-killed", pod.Name, m.vmName())
		case t.isError && t.container == "" && pod.Status.Phase == corev1.PodPending:
			o.Problem = problem.New(problem.VMUnhealthy, "pod %s, which runs VM %s, is %s",
				pod.Name, m.vmName(), t.state)
			o.said = joinLines(t.message, o.said)
		default:
			continue
		}
		o.Problem = readMore(o.Problem, "run in Harvester: kubectl -n %s describe pod %s", m.namespace, pod.Name)
		if isHotPlugger(pod) {
			o.part = hotPlugPart
		}
		// The pod of an earlier run or of a migration says nothing of the present one.
		isVMAffected := m.VMI == nil || !m.VMI.IsRunning() || m.IsCutOff() || m.isLeaving()
		hasFault = hasFault || (o.part == vmPart && isVMAffected)
		j.reviews[vmPodCheck].seeOn(m.name, o)
	}
	return hasFault
}

func (j *judging) observeVM(m *machine) {
	if m.VM == nil {
		j.observeMissingVM(m)
		return
	}
	if j.observeVMPods(m) || j.observeStop(m) {
		return
	}
	policy := m.policy
	policy.Optional = policy.Optional || manifest.AgentIsOptional(m.VM)
	progress := m.Boot(m.vmName(), policy)
	isRestarting := m.VMI != nil && m.hasWorked() && j.isWithin(retryingTime, m.VMI.CreationTimestamp.Time)
	isBooting := j.isJoining(m) || (isRestarting && !m.isNamed)
	switch obstacle := progress.Obstacle; {
	case obstacle == nil, obstacle.Code == problem.NoAddress, obstacle.Code == problem.GuestAgentMissing:
		j.observeRunningVM(m, obstacle, policy.Optional, isBooting)
	case obstacle.Code == problem.VMStopped && m.hasWorked():
		obstacle.Advise("Start the VM in Harvester. Its events show who or what stopped it.")
		fallthrough
	default:
		// For the other codes, the catalogue's remedy is a guess at the cause.
		if !problem.Is(obstacle, problem.VMStopped, problem.VMMissing, problem.VMPaused, problem.QuotaExceeded) {
			m.readMoreOfVM(obstacle)
		}
		o := j.aboutVM(m, obstacle, failure)
		if progress.Urgency == status.Normal {
			o.kind = waitIf(isBooting)
		}
		j.reviews[vmCheck].seeOn(m.name, o)
	}
}

// observeRunningVM checks a VM that runs. obstacle is what a create would still wait for, or nil.
func (j *judging) observeRunningVM(m *machine, obstacle *problem.Problem, agentIsOptional, isBooting bool) {
	j.observeVMIConditions(m)
	k, isSilent := waitIf(isBooting), m.node != nil && isSilent(m.node)
	switch lacksAgent := !m.AgentConnected() && (obstacle == nil || obstacle.Code == problem.GuestAgentMissing); {
	case lacksAgent && m.hasWorked() && isSilent:
		obstacle = problem.New(problem.GuestUnresponsive,
			"VM %s runs, and neither its kubelet nor a guest agent answers", m.vmName())
	case lacksAgent && m.hasWorked() && m.node == nil && !agentIsOptional:
		obstacle = problem.New(problem.GuestUnresponsive, "VM %s runs, and its guest agent has stopped answering", m.vmName())
		k = risk
	case lacksAgent && m.hasWorked():
		return
	case lacksAgent && m.node != nil && isUninitialized(m.node):
		obstacle = problem.New(problem.GuestAgentMissing,
			"VM %s has no qemu-guest-agent, so Harvester's cloud provider finds no address for its node", m.vmName()).
			Advise("Run the agent in the guest, or set the cluster's cloud provider to RKE2's embedded one.")
	// A static address is known without the guest agent, so it does not prove that the guest works.
	case lacksAgent && obstacle == nil && !agentIsOptional && manifest.Allocated(m.VM) != nil:
		obstacle = m.MissingAgent("VM %s runs with a static address, but qemu-guest-agent has not connected", m.vmName())
	case obstacle == nil:
		return
	case obstacle.Code == problem.NoAddress && m.hasWorked() && len(m.nicAddresses()) == 0:
		obstacle.Seen += "; it had one when it joined"
		obstacle.Advise("It has lost its DHCP lease, or its NIC is down. Check the DHCP server of its VM network, and reserve its old address for its MAC.")
	case m.node != nil || m.hasWorked():
		return // Its node has an address, in whichever family and on whichever NIC.
	case lacksAgent && !manifest.UsesIgnition(m.VM):
		obstacle.Advise("Open the VM's console in Harvester. If the guest has no address, check DHCP and the VLAN of its network, or give the pool a range. If it has one, put qemu-guest-agent into the image, or let the guest reach its package mirror.")
	}
	o := j.aboutVM(m, obstacle, k)
	o.awaits = []part{hostPart, vmPart, guestPart, packagesPart, firstBootPart}
	o.log = m.harvester.consoles.of(m.harvester.pods[m.name])
	j.reviews[vmCheck].seeOn(m.name, o)
}

// observeVMIConditions reports what KubeVirt says of a VM that runs.
func (j *judging) observeVMIConditions(m *machine) {
	for _, c := range m.VMI.Status.Conditions {
		isAboutChanges := c.Type == kubevirtv1.VirtualMachineInstanceSynchronized
		isVital := isAboutChanges || c.Type == kubevirtv1.VirtualMachineInstanceReady
		if !isVital || c.Status != corev1.ConditionFalse || j.isWithin(retryingTime, c.LastTransitionTime.Time) {
			continue
		}
		unhealthy := m.vmProblem(problem.VMUnhealthy, "VM %s runs on host %s, and its condition %s is false",
			m.vmName(), m.VMI.Status.NodeName, c.Type)
		o := j.aboutVM(m, unhealthy, failure)
		o.said = joinLines(o.said, strings.Trim(c.Reason+": "+c.Message, ": "))
		if isAboutChanges { // The guest runs on, and cannot be changed.
			o.part = hotPlugPart
		}
		j.reviews[vmCheck].seeOn(m.name, o)
	}
	migration := cmp.Or(m.VMI.Status.MigrationState, &kubevirtv1.VirtualMachineInstanceMigrationState{})
	began := migration.StartTimestamp
	if began != nil && migration.EndTimestamp == nil && !j.isWithin(time.Hour, began.Time) {
		slow := m.vmProblem(problem.VMUnhealthy, "VM %s has been migrating to host %s since %s",
			m.vmName(), migration.TargetNode, stamp(began.Time))
		o := j.aboutVM(m, slow, overdue)
		o.part = hotPlugPart
		j.reviews[vmCheck].seeOn(m.name, o)
	}
}

const replaceMachine = "delete the machine in Rancher, which makes a new one. Do not delete the only etcd machine unless you have a snapshot to restore."

func (j *judging) observeMissingVM(m *machine) {
	advice := "Correct --harvester-vm-namespace, or run this command with --cluster, which reads the machine's job."
	switch {
	case m.inRancher != nil && m.node != nil && isReady(m.node):
		advice = "Its node is ready, so delete nothing. Look for the VM under another name or namespace in Harvester."
	case m.inRancher != nil:
		advice = "Restore it from a backup under that name, or " + replaceMachine
	case m.node != nil && !strings.HasPrefix(m.node.Spec.ProviderID, providerScheme):
		return // Nothing shows that the node had a VM, so the node's rules apply.
	}
	j.reviews[vmCheck].seeOn(m.name, observation{
		Problem: problem.New(problem.VMMissing, "there is no VM %s", m.vmName()).Advise("%s", advice), part: vmPart,
	})
}
