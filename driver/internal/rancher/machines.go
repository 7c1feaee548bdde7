package rancher

import (
	"context"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Machine is Cluster API's, in the fields that its v1beta1 and v1beta2 share.
type Machine struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		ClusterName    string `json:"clusterName"`
		ProviderID     string `json:"providerID"`
		Infrastructure struct {
			APIVersion string `json:"apiVersion"` // In v1beta1.
			APIGroup   string `json:"apiGroup"`   // In v1beta2.
			Kind       string `json:"kind"`
			Name       string `json:"name"`
		} `json:"infrastructureRef"`
	} `json:"spec"`
}

const machineGroup = "rke-machine.cattle.io"

// Machines returns those of every node driver.
func (s Server) Machines(ctx context.Context) (machines []*Machine, err error) {
	hasNodeDriver := func(m *Machine) bool {
		group, _, _ := strings.Cut(m.Spec.Infrastructure.APIVersion, "/")
		return group == machineGroup || m.Spec.Infrastructure.APIGroup == machineGroup
	}
	// Rancher serves v1beta2 from 2.14, and needs a conversion webhook for the older form there.
	for _, version := range []string{"v1beta2", "v1beta1"} {
		api := schema.GroupVersion{Group: "cluster.x-k8s.io", Version: version}
		machines, err = cluster.Of[Machine](s.Client, api, "machines", "").List(ctx, cluster.Selector{}, hasNodeDriver)
		if !problem.Is(err, problem.NotHarvester) {
			break
		}
	}
	return machines, s.requireKind(err)
}

// ClusterID is that of the machine's cluster.
func (m *Machine) ClusterID() string { return m.Namespace + "/" + m.Spec.ClusterName }

// OnHarvester reports whether the Harvester driver serves the machine.
func (m *Machine) OnHarvester() bool { return m.Spec.Infrastructure.Kind == "HarvesterMachine" }

// Busy reports a machine that has not joined its cluster, or is being removed. Rancher still holds a job for it.
func (m *Machine) Busy() bool { return m.Spec.ProviderID == "" || m.DeletionTimestamp != nil }
