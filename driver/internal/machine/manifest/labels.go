package manifest

import (
	"encoding/base64"
	"hash/fnv"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

func vmLabels(s *spec.Spec) map[string]string {
	own := map[string]string{
		CreatorLabel:    Creator,
		VMNameLabel:     s.Name,
		machineSetLabel: machineSet(s),
	}
	if s.ClusterName != "" {
		own[ClusterLabel] = s.ClusterName
		// As in the stock driver, the label is the machine's name without the cluster prefix and the last part.
		name := spec.SplitMachineName(s.Name)
		pool, inCluster := strings.CutPrefix(name.Pool+"-"+name.Set, s.ClusterName+"-")
		if inCluster && name.Set != "" {
			own[poolLabel] = labelValue(pool)
		}
	}
	key, value := poolMark(s)
	own[key] = value
	if s.HasRanges() {
		own[StaticLabel] = "true"
	}
	return merged(s.Labels, own)
}

// nameTags returns the labels that show a person which machine, pool and cluster an object belongs to.
func nameTags(s *spec.Spec, identity Identity) map[string]string {
	tags := map[string]string{MachineLabel: s.Name, ownVersionLabel: labelValue(identity.DriverVersion)}
	if s.ClusterName != "" {
		tags[OwnClusterLabel] = s.ClusterName
		if pool, inCluster := spec.SplitMachineName(s.Name).PoolIn(s.ClusterName); inCluster {
			tags[ownPoolLabel] = labelValue(pool)
		}
	}
	return tags
}

// Origin is what a VM's labels and annotations say about who made it. Unknown fields are empty.
type Origin struct {
	Cluster, Pool string
	// Ours means that this driver made the VM, and not the stock driver.
	Ours    bool
	Version string
}

// OriginOf reads the marks of either driver.
func OriginOf(vm *kubevirtv1.VirtualMachine) Origin {
	origin := Origin{
		Cluster: vm.Labels[ClusterLabel],
		Ours:    vm.Annotations[MachineID] != "",
		Version: vm.Labels[ownVersionLabel],
	}
	if pool, inCluster := spec.SplitMachineName(vm.Name).PoolIn(origin.Cluster); inCluster {
		origin.Pool = pool
	}
	return origin
}

// partLabels returns the labels of a VM's Secret and PVCs.
func partLabels(s *spec.Spec, identity Identity) map[string]string {
	return merged(nameTags(s, identity), map[string]string{MachineID: identity.MachineID})
}

// machineSet is the same for all of a pool's machines.
func machineSet(s *spec.Spec) string {
	return labelValue(s.Namespace + "-" + spec.SplitMachineName(s.Name).Pool)
}

// poolMark returns the label that selects exactly the pool's VMIs. If Cluster API has truncated the name, the stock
// driver's label is the same for several pools. Users' selectors depend on that label, so a second one is used.
func poolMark(s *spec.Spec) (key, value string) {
	pool := spec.PoolOf(s.Name, s.ClusterName)
	if pool == spec.SplitMachineName(s.Name).Pool {
		return machineSetLabel, machineSet(s)
	}
	return longPoolLabel, labelValue(pool)
}

// labelValue hashes an invalid label value exactly as the stock driver does, since users' selectors hold the result.
func labelValue(value string) string {
	if len(validation.IsValidLabelValue(value)) == 0 {
		return value
	}
	digest := fnv.New32a()
	digest.Write([]byte(value))
	return "hash_" + base64.RawURLEncoding.EncodeToString(digest.Sum(nil)) + "_z"
}

func merged(layers ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
}

// reserved reports whether Harvester or the driver relies on a label or annotation.
func reserved(key string) bool {
	return strings.HasPrefix(key, Prefix) || strings.HasPrefix(key, StaticIPPrefix) || slices.Contains([]string{
		CreatorLabel, ClusterLabel, VMNameLabel, machineSetLabel, poolLabel,
		PVCTemplatesAnnotation, RemovedPVCsAnnotation, RemoveAllAnnotation, QuotaAnnotation, MACsAnnotation,
	}, key)
}

func checkUsersMetadata(s *spec.Spec, report *problem.Report) {
	check := func(option string, pairs map[string]string) {
		for _, key := range slices.Sorted(maps.Keys(pairs)) {
			if strings.HasPrefix(key, StaticIPPrefix) {
				report.Fail(problem.InvalidOption,
					"--harvester-%s: with %s, every machine of a pool would ask for the same address", option, key).
					Advise("Use --harvester-ip-range instead. A range may be a single address.")
			} else if reserved(key) {
				report.Fail(problem.InvalidOption,
					"--harvester-%s: %s cannot be set, because Harvester or the driver relies on it", option, key)
			}
		}
	}
	check(spec.OptVMLabels, s.Labels)
	check(spec.OptVMAnnotations, s.Annotations)
}
