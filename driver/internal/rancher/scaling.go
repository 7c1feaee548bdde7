package rancher

import (
	"context"
	"time"

	wranglername "github.com/rancher/wrangler/v3/pkg/name"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// MachineGroup is a MachineDeployment, which stands for a pool, or a MachineSet, which has one version of its machines.
type MachineGroup struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct{ Replicas int } `json:"spec"`
	Status            struct {
		Conditions
		Replicas, ReadyReplicas int
	} `json:"status"`
}

// IsShort reports a group that has fewer ready machines than it should.
func (g *MachineGroup) IsShort() bool { return g.Status.ReadyReplicas < g.Spec.Replicas }

// ShortSince is when the group fell short, or last gained a ready machine. A replacement does not reset that time.
func (g *MachineGroup) ShortSince() (since time.Time, isKnown bool) {
	for _, c := range g.Status.Troubles() {
		showsShortage := (c.Type == "Resized" && c.Reason == "ScalingUp") || c.Type == "Available"
		if showsShortage && g.IsShort() && !c.Since().IsZero() {
			return c.Since(), true
		}
	}
	return time.Time{}, false
}

type controlPlane struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            Conditions `json:"status"`
}

// Scaling holds the control planes, MachineDeployments and MachineSets.
type Scaling struct {
	controlPlanes     []*controlPlane
	deployments, sets []*MachineGroup
}

// Scaling reads those objects for all clusters. With an error, it still returns what could be read.
func (s Server) Scaling(ctx context.Context) (*Scaling, error) {
	var read Scaling
	groups := func(target *[]*MachineGroup, plural string) func() error {
		return func() (err error) {
			*target, err = listClusterAPI(ctx, s, plural, func(group *MachineGroup) bool {
				group.Annotations = nil
				return true
			})
			return err
		}
	}
	api := schema.GroupVersion{Group: "rke.cattle.io", Version: "v1"}
	planes := kube.Of[controlPlane](s.Client, api, "rkecontrolplanes", "")
	return &read, parallel.All(groups(&read.deployments, "machinedeployments"), groups(&read.sets, "machinesets"),
		kube.ListInto(ctx, &read.controlPlanes, planes, nil)).First()
}

// ControlPlaneTroubles returns the bad conditions that Rancher's planner has set for a cluster.
func (s *Scaling) ControlPlaneTroubles(cluster spec.Ref) []Condition {
	for _, plane := range s.controlPlanes {
		if RefOf(plane) == cluster {
			return plane.Status.Troubles()
		}
	}
	return nil
}

// GroupsOf returns a pool's MachineDeployment, and then its MachineSets.
func (s *Scaling) GroupsOf(cluster spec.Ref, pool string) (groups []*MachineGroup) {
	name := wranglername.SafeConcatName(cluster.Name, pool)
	for _, deployment := range s.deployments {
		if deployment.Namespace == cluster.Namespace && deployment.Name == name {
			groups = append(groups, deployment)
		}
	}
	for _, set := range s.sets {
		if set.Namespace == cluster.Namespace && set.Labels["cluster.x-k8s.io/deployment-name"] == name {
			groups = append(groups, set)
		}
	}
	return groups
}
