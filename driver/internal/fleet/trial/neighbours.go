package trial

import (
	"context"
	"fmt"
	"slices"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// hazard describes which clusters may be disturbed when a VM in the namespace stops or is deleted, or returns "".
func (t *Trial) hazard(ctx context.Context) string {
	namespace := t.Exam.Input.Spec.Namespace
	ofNodes := kube.Selector{Labels: map[string]string{manifest.CreatorLabel: manifest.Creator}}
	var names []string
	_, err := t.Exam.Client.VMs(namespace).List(ctx, ofNodes, func(vm *kubevirtv1.VirtualMachine) bool {
		if name := vm.Labels[manifest.ClusterLabel]; !namePattern.MatchString(vm.Name) && !t.isKnownSafe(name) {
			names = append(names, name)
		}
		return false
	})
	if own := t.Exam.Pool.Cluster; mayCrash(own) {
		names = append(names, own.Name)
	}
	if err == nil && len(names) == 0 {
		return ""
	}
	whose := "a cluster in namespace " + namespace
	if slices.Sort(names); len(names) > 0 && names[0] != "" {
		whose = "cluster " + problem.Some(slices.Compact(names))
	}
	return fmt.Sprintf("the cloud provider of %s may crash and restart each time a VM in its namespace stops or is deleted, as versions 0.2.2 to 0.2.5 do", whose)
}

func (t *Trial) isKnownSafe(name string) bool {
	isSafe := t.Exam.Pool.HasCluster() && t.Exam.Pool.Cluster.Name == name
	for _, c := range t.Doctor.Fleet.All {
		isThere := func(pool *fleet.Pool) bool { return pool.Namespace == t.Exam.Input.Spec.Namespace }
		if c.Name == name && name != "" && slices.ContainsFunc(c.Pools, isThere) {
			if isSafe = !mayCrash(c.Cluster); !isSafe {
				break
			}
		}
	}
	return isSafe
}

func mayCrash(c *rancher.Cluster) bool {
	hasProvider := func(pool *rancher.Pool) bool { return c.Setup.ProviderOf(pool).IsHarvester }
	chart, isLater := c.Setup.ProviderChart()
	hasAffectedChart := slices.ContainsFunc(c.Pools, hasProvider) && chart != rancher.OneNetworkChart && !isLater
	return hasAffectedChart || len(c.Unknown) > 0
}
