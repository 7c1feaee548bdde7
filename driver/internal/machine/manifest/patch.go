package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	strictjson "sigs.k8s.io/json"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// applyPatch returns vm with the user's merge patch, or as it was if the patch is refused.
func applyPatch(vm *kubevirtv1.VirtualMachine, patch []byte, report *problem.Report) *kubevirtv1.VirtualMachine {
	if patch == nil {
		return vm
	}
	patched, err := mergePatch(vm, patch)
	if err != nil {
		report.Fail(problem.InvalidOption, "--harvester-vm-patch: %v", err)
		return vm
	}
	keepMACs(vm, patched)
	before := identityOf(vm, vm)
	after := identityOf(patched, vm)
	for _, aspect := range slices.Sorted(maps.Keys(merged(before, after))) {
		if before[aspect] != after[aspect] {
			report.Fail(problem.InvalidOption, "--harvester-vm-patch: cannot change %s", aspect).
				Advise("Remove that change from the patch. Note that a list in a patch replaces the whole list.")
		}
	}
	return patched
}

// keepMACs restores the MAC addresses after a patch that replaces the interfaces.
// The guest finds its NICs by them, and the patch's author cannot know them.
func keepMACs(from, to *kubevirtv1.VirtualMachine) {
	interfaces := to.Spec.Template.Spec.Domain.Devices.Interfaces
	for _, was := range from.Spec.Template.Spec.Domain.Devices.Interfaces {
		hasSameName := func(nic kubevirtv1.Interface) bool { return nic.Name == was.Name }
		if i := slices.IndexFunc(interfaces, hasSameName); i >= 0 {
			interfaces[i].MacAddress = cmp.Or(interfaces[i].MacAddress, was.MacAddress)
		}
	}
}

// strictVM is a VM whose template is decoded field by field. KubeVirt's own method would hide an unknown one.
type strictVM struct {
	kubevirtv1.VirtualMachine `json:",inline"`
	Spec                      struct {
		kubevirtv1.VirtualMachineSpec `json:",inline"`
		Template                      struct {
			Metadata metav1.ObjectMeta `json:"metadata"`
			Spec     strictVMI         `json:"spec"`
		} `json:"template"`
	} `json:"spec"`
}

type strictVMI kubevirtv1.VirtualMachineInstanceSpec

func mergePatch(vm *kubevirtv1.VirtualMachine, patch []byte) (*kubevirtv1.VirtualMachine, error) {
	document, err := jsonpatch.MergePatch([]byte(toJSON(vm)), patch)
	if err != nil {
		return nil, err
	}
	patched, err := decodeVM(document)
	if err != nil {
		return nil, err
	}
	unknown, _ := strictjson.UnmarshalStrict(patch, &strictVM{}) // decodeVM has checked the values.
	if len(unknown) > 0 {
		return nil, errors.Join(unknown...)
	}
	if patched.Spec.Template == nil {
		return nil, errors.New("cannot remove spec.template")
	}
	return patched, nil
}

// vastNumber is a string such as "1e-99999999". As a quantity, Kubernetes would compute every digit of it.
var vastNumber = regexp.MustCompile(`"[^"\\:,a-z]*(?:[eE][+-]?\d{3,}|\d{64})[^"\\]*"`)

// decodeVM quotes no value in its errors, since a patch may hold a secret.
func decodeVM(document []byte) (*kubevirtv1.VirtualMachine, error) {
	// A vastNumber is harmless outside a quantity, such as a commit hash in a label.
	// Decoding first with plain text in its place fails only if the field is a quantity.
	trial := vastNumber.ReplaceAll(document, []byte(`"text"`))
	vm := &kubevirtv1.VirtualMachine{}
	err := json.Unmarshal(trial, vm)
	if err == nil && !bytes.Equal(trial, document) {
		vm = &kubevirtv1.VirtualMachine{}
		err = json.Unmarshal(document, vm)
	}

	var mismatch *json.UnmarshalTypeError
	switch {
	case errors.As(err, &mismatch):
		return nil, fmt.Errorf("%s must be %s", mismatch.Field, spec.DescribeType(mismatch.Type))
	case err != nil:
		return nil, errors.New("a quantity, time or duration in it is malformed or out of range")
	default:
		return vm, nil
	}
}

// identityOf returns the parts of a VM that a patch may not change, because they identify the machine or decide what is
// deleted with it. It includes only the disks and NICs that built has too.
func identityOf(vm, built *kubevirtv1.VirtualMachine) map[string]string {
	identity := map[string]string{
		"the kind":                 vm.APIVersion + " " + vm.Kind,
		"metadata.name":            vm.Name,
		"metadata.namespace":       vm.Namespace,
		"metadata.ownerReferences": toJSON(vm.OwnerReferences),
		"metadata.finalizers":      toJSON(vm.Finalizers),
	}
	for prefix, pairs := range map[string]map[string]string{
		"the label ":      vm.Labels,
		"the annotation ": vm.Annotations,
		"the VMI label ":  vm.Spec.Template.ObjectMeta.Labels,
	} {
		for key, value := range pairs {
			if reserved(key) {
				identity[prefix+key] = "=" + value
			}
		}
	}
	vmi, own := vm.Spec.Template.Spec, built.Spec.Template.Spec
	for _, volume := range vmi.Volumes {
		if slices.ContainsFunc(own.Volumes, func(v kubevirtv1.Volume) bool { return v.Name == volume.Name }) {
			identity["the volume "+volume.Name] = toJSON(volume)
		}
	}
	for _, disk := range vmi.Domain.Devices.Disks {
		if slices.ContainsFunc(own.Volumes, func(v kubevirtv1.Volume) bool { return v.Name == disk.Name }) {
			identity["the disk "+disk.Name] = "attached"
		}
	}
	for _, nic := range vmi.Domain.Devices.Interfaces {
		for _, was := range own.Domain.Devices.Interfaces {
			if was.Name == nic.Name {
				keepsMAC := was.MacAddress == "" || was.MacAddress == nic.MacAddress
				network := NetworkOf(vm, nic.Name)
				identity["the network or the MAC of "+nic.Name] = fmt.Sprint(network, keepsMAC, nic.State)
			}
		}
	}
	return identity
}

// IsAddressAnnotation reports whether key is an annotation by which a pod asks Kube-OVN for a fixed address.
func IsAddressAnnotation(key string) bool { return strings.Contains(key, "kubernetes.io/ip_address") }

// PatchedSingulars describes the values in vm-patch that only one VM may have, such as a MAC address.
func PatchedSingulars(s *spec.Spec) (found []string) {
	vm, err := decodeVM(s.Patch)
	if err != nil {
		return nil
	}
	template := cmp.Or(vm.Spec.Template, &kubevirtv1.VirtualMachineInstanceTemplateSpec{})
	for _, key := range slices.Sorted(maps.Keys(merged(vm.Annotations, template.ObjectMeta.Annotations))) {
		if IsAddressAnnotation(key) {
			found = append(found, "the annotation "+key)
		}
	}
	for _, nic := range template.Spec.Domain.Devices.Interfaces {
		if nic.MacAddress != "" {
			found = append(found, "the MAC address "+nic.MacAddress)
		}
	}
	if firmware := template.Spec.Domain.Firmware; firmware != nil && firmware.UUID != "" {
		found = append(found, "one firmware UUID")
	}
	if template.Spec.Hostname != "" {
		found = append(found, "the hostname "+template.Spec.Hostname)
	}
	for _, pvc := range AttachedPVCs(vm) {
		found = append(found, "the volume "+pvc)
	}
	return found
}
