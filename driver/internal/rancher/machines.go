package rancher

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	wranglername "github.com/rancher/wrangler/v3/pkg/name"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// The labels that Rancher gives a pool's machines.
const (
	ClusterLabel = "cluster.x-k8s.io/cluster-name"
	PoolLabel    = "rke.cattle.io/rke-machine-pool-name"

	etcdLabel         = "rke.cattle.io/etcd-role"
	controlPlaneLabel = "rke.cattle.io/control-plane-role"
	workerLabel       = "rke.cattle.io/worker-role"
)

// Machine is a Cluster API Machine, with the fields that v1beta1 and v1beta2 share.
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
	Status Conditions `json:"status"`
}

const machineGroup = "rke-machine.cattle.io"

// HarvesterMachineKind is the kind of the machines that the Harvester driver serves.
const HarvesterMachineKind = "HarvesterMachine"

var machineAPI = schema.GroupVersion{Group: machineGroup, Version: "v1"}

// Machines returns the machines of every node driver.
func (s Server) Machines(ctx context.Context) ([]*Machine, error) {
	hasNodeDriver := func(m *Machine) bool {
		group, _, _ := strings.Cut(m.Spec.Infrastructure.APIVersion, "/")
		return group == machineGroup || m.Spec.Infrastructure.APIGroup == machineGroup
	}
	machines, err := listClusterAPI(ctx, s, "machines", hasNodeDriver)
	return machines, s.requireKind(err)
}

func listClusterAPI[T any](ctx context.Context, s Server, plural string, keep func(*T) bool) (kept []*T, err error) {
	// Rancher serves v1beta2 from 2.14, and needs a conversion webhook for the older form there.
	for _, version := range []string{"v1beta2", "v1beta1"} {
		api := schema.GroupVersion{Group: "cluster.x-k8s.io", Version: version}
		kept, err = kube.Of[T](s.Client, api, plural, "").List(ctx, kube.Selector{}, keep)
		if !kube.NotServed(err) {
			break
		}
	}
	return kept, err
}

// OnHarvester reports whether the Harvester driver serves the machine.
func (m *Machine) OnHarvester() bool { return m.Spec.Infrastructure.Kind == HarvesterMachineKind }

// Busy reports a machine that has not joined its cluster, or is being removed. Rancher still holds a job for it.
func (m *Machine) Busy() bool { return m.Spec.ProviderID == "" || m.DeletionTimestamp != nil }

// RunsControlPlane reports a machine with etcd, or with the API server.
func (m *Machine) RunsControlPlane() bool {
	return m.Labels[etcdLabel] == "true" || m.Labels[controlPlaneLabel] == "true"
}

// HarvesterMachine is the part of a machine that Rancher's jobs serve.
type HarvesterMachine struct {
	metav1.ObjectMeta
	// Fields are the pool's fields at the time when the machine was created.
	Fields spec.Fields
	// CloudCredential has no name if the machine names none. A fleet then fills in the pool's.
	CloudCredential spec.Ref
	// Created says that its create job has succeeded. Failure is the end of a failed job's output.
	Created bool
	Failure string
	// These say that Rancher has started that job, and has not seen it succeed.
	CreationBegun, RemovalBegun bool
	// NodeAddresses are the addresses that its node had when it joined.
	NodeAddresses []corev1.NodeAddress
	Troubles      []Condition
}

// UnmarshalJSON reads the object as Rancher stores it.
func (m *HarvesterMachine) UnmarshalJSON(data []byte) error {
	var object struct {
		Metadata metav1.ObjectMeta
		Spec     configObject
		Status   struct {
			namesCredential
			Conditions
			FailureMessage string
			Addresses      []corev1.NodeAddress
		}
	}
	if err := json.Unmarshal(data, &object); err != nil {
		return err
	}
	m.ObjectMeta = object.Metadata
	m.ManagedFields = nil
	m.Fields = object.Spec.fields
	m.CloudCredential = credentialRef(m.Namespace, cmp.Or(object.Spec.Common.Credential, object.Status.Credential))
	m.Failure = object.Status.FailureMessage
	m.NodeAddresses, m.Troubles = object.Status.Addresses, object.Status.Troubles()
	create, remove := object.Status.Find("CreateJob"), object.Status.Find("DeleteJob")
	m.Created, m.CreationBegun = create.isTrue(), create.Status == string(metav1.ConditionUnknown)
	m.RemovalBegun = remove.Type != "" && !remove.isTrue()
	for _, c := range object.Status.Conditions.Conditions {
		isSuccess := m.Created && c == create
		if !isSuccess && (c.Reason == "CreateError" || c.Reason == "DeleteError") {
			m.Failure = cmp.Or(m.Failure, c.Message)
		}
	}
	return nil
}

// HarvesterMachineObjects gives access to the HarvesterMachines of every workspace.
func (s Server) HarvesterMachineObjects() kube.Resource[HarvesterMachine] {
	return kube.Of[HarvesterMachine](s.Client, machineAPI, "harvestermachines", "")
}

// HarvesterMachines returns the machines of every cluster.
func (s Server) HarvesterMachines(ctx context.Context) ([]*HarvesterMachine, error) {
	machines, err := s.HarvesterMachineObjects().List(ctx, kube.Selector{}, nil)
	return machines, s.requireKind(err)
}

// Nudge changes a machine's status in a way that means nothing, so that Rancher looks at the machine again.
// It reports whether the machine exists.
func (s Server) Nudge(ctx context.Context, kind string, machine spec.Ref) (exists bool, _ error) {
	machines := kube.Of[rawConditions](s.Client, machineAPI, strings.ToLower(kind)+"s", machine.Namespace)
	return setCondition(ctx, machines, machine.Name, Condition{Type: "Retried", Status: string(metav1.ConditionTrue)})
}

// MachineNames are a workspace's machines of one node driver's kind, with only their metadata.
func (s Server) MachineNames(kind, workspace string) kube.Resource[kube.Named] {
	return kube.Of[kube.Named](s.Client, machineAPI, strings.ToLower(kind)+"s", workspace)
}

// VMName is the name that Rancher gives the driver for a machine.
func VMName(machine string) string {
	return wranglername.SafeConcatName(strings.ReplaceAll(machine, ".", "-"))
}
