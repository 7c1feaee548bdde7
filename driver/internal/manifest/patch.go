package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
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
	before, after := identityOf(vm), identityOf(patched)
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
	patched := &kubevirtv1.VirtualMachine{}
	if err := json.Unmarshal(document, patched); err != nil {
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

// lostFields lists the paths that have a value in asked and none in kept. Zero values are not encoded, so they do not count.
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
		"the label ":          vm.Labels,
		"the annotation ":     vm.Annotations,
		"the instance label ": vm.Spec.Template.ObjectMeta.Labels,
	} {
		for key, value := range pairs {
			if reserved(key) {
				identity[place+key] = "=" + value
			}
		}
	}
	return identity
}
