package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	kubevirtv1 "kubevirt.io/api/core/v1"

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
	before := identityOf(vm)
	after := identityOf(patched)
	for _, aspect := range slices.Sorted(maps.Keys(merged(before, after))) {
		if before[aspect] != after[aspect] {
			report.Fail(problem.InvalidOption, "--harvester-vm-patch: cannot change %s", aspect)
		}
	}
	return patched
}

func mergePatch(vm *kubevirtv1.VirtualMachine, patch []byte) (*kubevirtv1.VirtualMachine, error) {
	document, err := jsonpatch.MergePatch([]byte(toJSON(vm)), patch)
	if err != nil {
		return nil, err
	}
	patched, err := decodeVM(document)
	if err != nil {
		return nil, err
	}
	// KubeVirt's types decode themselves, so a strict decoder would not see a misspelt field.
	var asked, kept any
	if err := errors.Join(json.Unmarshal(patch, &asked), json.Unmarshal([]byte(toJSON(patched)), &kept)); err != nil {
		return nil, err
	}
	if lost := lostFields(asked, kept, ""); len(lost) > 0 {
		return nil, fmt.Errorf("unknown field %s", strings.Join(lost, ", "))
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
	// Such a string is fine elsewhere, as a commit hash in a label is.
	// A trial with plain text in its place tells the two apart.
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
		return nil, fmt.Errorf("%s must be of the type %s", mismatch.Field, mismatch.Type)
	case err != nil:
		return nil, errors.New("a quantity, time or duration in it is malformed or out of range")
	default:
		return vm, nil
	}
}

// lostFields lists the paths that have a value in asked and none in kept.
// Zero values are not encoded, so they do not count.
func lostFields(asked, kept any, at string) (lost []string) {
	switch asked := asked.(type) {
	case map[string]any:
		fields, _ := kept.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(asked)) {
			lost = append(lost, lostFields(asked[key], fields[key], at+"."+key)...)
		}
	case []any:
		items, _ := kept.([]any)
		items = append(items, make([]any, len(asked))...)
		for i, item := range asked {
			lost = append(lost, lostFields(item, items[i], fmt.Sprintf("%s[%d]", at, i))...)
		}
	default:
		if kept == nil && asked != nil && !reflect.ValueOf(asked).IsZero() {
			lost = []string{strings.TrimPrefix(at, ".")}
		}
	}
	return lost
}

// identityOf lists what makes a VM this machine's, and decides what goes with it.
func identityOf(vm *kubevirtv1.VirtualMachine) map[string]string {
	identity := map[string]string{
		"the kind":                 vm.APIVersion + " " + vm.Kind,
		"metadata.name":            vm.Name,
		"metadata.namespace":       vm.Namespace,
		"metadata.ownerReferences": toJSON(vm.OwnerReferences),
		"metadata.finalizers":      toJSON(vm.Finalizers),
	}
	for place, pairs := range map[string]map[string]string{
		"the label ":      vm.Labels,
		"the annotation ": vm.Annotations,
		"the VMI label ":  vm.Spec.Template.ObjectMeta.Labels,
	} {
		for key, value := range pairs {
			if reserved(key) {
				identity[place+key] = "=" + value
			}
		}
	}
	return identity
}

// PatchedSingulars names what vm-patch gives a VM that no other may have too.
func PatchedSingulars(s *spec.Spec) (found []string) {
	vm, err := decodeVM(s.Patch)
	if err != nil {
		return nil
	}
	template := cmp.Or(vm.Spec.Template, &kubevirtv1.VirtualMachineInstanceTemplateSpec{})
	for _, key := range slices.Sorted(maps.Keys(merged(vm.Annotations, template.ObjectMeta.Annotations))) {
		if strings.HasPrefix(key, StaticIPPrefix) || strings.HasSuffix(key, "kubernetes.io/ip_address") {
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
