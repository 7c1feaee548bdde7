package manifest

import (
	"encoding/json"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// buildVM fails only on what the user's options ask for.
func buildVM(
	s *spec.Spec, identity Identity, facts Facts, addresses spec.Allocation,
) (*kubevirtv1.VirtualMachine, error) {
	vm := &kubevirtv1.VirtualMachine{
		ObjectMeta: metav1.ObjectMeta{
			Name:        s.Name,
			Namespace:   s.Namespace,
			Labels:      merged(vmLabels(s), nameTags(s, identity)),
			Annotations: vmAnnotations(s, identity, facts, addresses),
		},
		Spec: kubevirtv1.VirtualMachineSpec{
			RunStrategy: ptr.To(kubevirtv1.RunStrategyRerunOnFailure),
			Template: &kubevirtv1.VirtualMachineInstanceTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: vmLabels(s), Annotations: vmiAnnotations(s)},
				Spec: kubevirtv1.VirtualMachineInstanceSpec{
					Affinity:         affinity(s),
					EvictionStrategy: ptr.To(s.Placement.Eviction),
					Domain:           domain(s),
				},
			},
		},
	}
	vm.SetGroupVersionKind(kubevirtv1.VirtualMachineGroupVersionKind)
	// Harvester's form changes this label only on the VM, so a copy on the VMI template could never be changed.
	if s.Placement.Maintenance != "" {
		vm.Labels[maintenanceLabel] = s.Placement.Maintenance
	}
	vmi := &vm.Spec.Template.Spec
	addDisks(vmi, s, identity.MachineID)
	addNICs(vmi, NICs(s, identity.MachineID))
	addDevices(&vmi.Domain.Devices, s, facts)

	var report problem.Report
	checkUsersMetadata(s, &report)
	vm = applyPatch(vm, s.Patch, &report)
	if s.IsTrial {
		setApart(vm)
	}
	if err := apivalidation.ValidateAnnotationsSize(vm.Annotations); err != nil {
		report.Fail(problem.InvalidOption, "--harvester-vm-annotations: together with the driver's own annotations, %v", err)
	}
	return vm, report.Err()
}

// setApart keeps a trial's VM out of load balancers and other VMs' affinities, which select by the VMI's labels.
func setApart(vm *kubevirtv1.VirtualMachine) {
	delete(vm.Labels, machineSetLabel)
	vm.Labels[TrialLabel] = "true"
	vm.Spec.Template.ObjectMeta.Labels = map[string]string{VMNameLabel: vm.Name}
	if affinity := vm.Spec.Template.Spec.Affinity; affinity != nil {
		affinity.PodAffinity, affinity.PodAntiAffinity = nil, nil
	}
}

func vmAnnotations(s *spec.Spec, identity Identity, facts Facts, addresses spec.Allocation) map[string]string {
	own := map[string]string{
		MachineID:              identity.MachineID,
		PVCTemplatesAnnotation: toJSON(pvcTemplates(s, identity, facts)),
	}
	if s.ReservedMemoryMiB > 0 {
		own[reservedMemoryAnnotation] = fmt.Sprintf("%dMi", s.ReservedMemoryMiB)
	}
	if s.Address.Optional {
		own[waitForAnnotation] = "running"
	}
	if len(addresses) > 0 {
		own[addressesAnnotation] = toJSON(addresses)
	}
	for nic := range facts.OnOverlay {
		var given []string
		for _, address := range addresses[nic] {
			given = append(given, address.Addr().String())
		}
		own[StaticIPPrefix+nic] = strings.Join(given, ",")
	}
	return merged(s.Annotations, own)
}

func vmiAnnotations(s *spec.Spec) map[string]string {
	keyPairs := []string{}
	if s.SSH.KeyPair.Name != "" {
		keyPairs = append(keyPairs, s.SSH.KeyPair.String())
	}
	return merged(s.Annotations, map[string]string{sshNamesAnnotation: toJSON(keyPairs), waitForLeaseAnnotation: "[]"})
}

func domain(s *spec.Spec) kubevirtv1.DomainSpec {
	d := kubevirtv1.DomainSpec{
		CPU: &kubevirtv1.CPU{
			Cores: uint32(s.CPU.Count), Sockets: 1, Threads: 1,
			Model:                 s.CPU.Model,
			DedicatedCPUPlacement: s.CPU.Pinned,
			IsolateEmulatorThread: s.CPU.IsolateEmulatorThread,
		},
		// Harvester derives the requests from its overcommit setting.
		Resources: kubevirtv1.ResourceRequirements{Limits: corev1.ResourceList{
			corev1.ResourceCPU:    *resource.NewQuantity(int64(s.CPU.Count), resource.DecimalSI),
			corev1.ResourceMemory: Gibibytes(s.MemoryGiB),
		}},
	}
	if s.Firmware.EFI {
		efi := &kubevirtv1.EFI{
			SecureBoot: ptr.To(s.Firmware.SecureBoot), Persistent: trueOrNil(s.Firmware.PersistentEFI),
		}
		d.Firmware = &kubevirtv1.Firmware{Bootloader: &kubevirtv1.Bootloader{EFI: efi}}
		d.Features = &kubevirtv1.Features{SMM: &kubevirtv1.FeatureState{Enabled: ptr.To(s.Firmware.SecureBoot)}}
	}
	if s.Firmware.TPM {
		d.Devices.TPM = &kubevirtv1.TPMDevice{Persistent: trueOrNil(s.Firmware.PersistentTPM)}
	}
	return d
}

// buildSecret makes the Secret from which the guest reads its user and network data.
func buildSecret(s *spec.Spec, identity Identity, data map[string][]byte) *corev1.Secret {
	return &corev1.Secret{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{
			Name:      SecretName(s.Name),
			Namespace: s.Namespace,
			Labels:    partLabels(s, identity),
		},
		Data: data,
	}
}

// Halted is the change to a VM's spec that keeps it off.
func Halted() json.RawMessage { return json.RawMessage(`{"runStrategy":"Halted"}`) }

// Gibibytes converts a size in GiB to a Quantity.
func Gibibytes(count int) resource.Quantity {
	return *resource.NewQuantity(int64(count)<<30, resource.BinarySI)
}

func trueOrNil(value bool) *bool {
	if !value {
		return nil
	}
	return &value
}

// toJSON is for the plain data types of this package, which always encode.
func toJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}
