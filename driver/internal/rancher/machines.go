package rancher

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	wranglername "github.com/rancher/wrangler/v3/pkg/name"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// The labels that Rancher gives a pool's machines.
const (
	ClusterLabel = "cluster.x-k8s.io/cluster-name"
	PoolLabel    = "rke.cattle.io/rke-machine-pool-name"
)

type condition struct{ Type, Status, Reason, Message string }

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
	Status struct {
		Conditions []condition `json:"conditions"`
	} `json:"status"`
}

const machineGroup = "rke-machine.cattle.io"

// HarvesterMachineKind is that of the machines which the Harvester driver serves.
const HarvesterMachineKind = "HarvesterMachine"

var machineAPI = schema.GroupVersion{Group: machineGroup, Version: "v1"}

// Machines returns those of every node driver.
func (s Server) Machines(ctx context.Context) (machines []*Machine, err error) {
	hasNodeDriver := func(m *Machine) bool {
		m.ManagedFields = nil
		group, _, _ := strings.Cut(m.Spec.Infrastructure.APIVersion, "/")
		return group == machineGroup || m.Spec.Infrastructure.APIGroup == machineGroup
	}
	// Rancher serves v1beta2 from 2.14, and needs a conversion webhook for the older form there.
	for _, version := range []string{"v1beta2", "v1beta1"} {
		api := schema.GroupVersion{Group: "cluster.x-k8s.io", Version: version}
		machines, err = kube.Of[Machine](s.Client, api, "machines", "").List(ctx, kube.Selector{}, hasNodeDriver)
		if !kube.NotServed(err) {
			break
		}
	}
	return machines, s.requireKind(err)
}

// ClusterID is that of the machine's cluster.
func (m *Machine) ClusterID() string { return m.Namespace + "/" + m.Spec.ClusterName }

// OnHarvester reports whether the Harvester driver serves the machine.
func (m *Machine) OnHarvester() bool { return m.Spec.Infrastructure.Kind == HarvesterMachineKind }

// Busy reports a machine that has not joined its cluster, or is being removed. Rancher still holds a job for it.
func (m *Machine) Busy() bool { return m.Spec.ProviderID == "" || m.DeletionTimestamp != nil }

// Awaited is what Rancher's planner says it is waiting for, or empty.
func (m *Machine) Awaited() string {
	for _, c := range m.Status.Conditions {
		if c.Type == "Reconciled" && c.Status != string(metav1.ConditionTrue) {
			return c.Message
		}
	}
	return ""
}

// HarvesterMachine is the part of a machine that Rancher's jobs serve.
type HarvesterMachine struct {
	metav1.ObjectMeta
	// Fields are those of its pool at the time when it was made.
	Fields spec.Fields
	// CloudCredential has no name if the machine names none.
	CloudCredential spec.Ref
	// Created says that its create job has succeeded. Failure is the end of a failed job's output.
	Created bool
	Failure string
}

// UnmarshalJSON reads the object as Rancher stores it.
func (m *HarvesterMachine) UnmarshalJSON(data []byte) error {
	type namesCredential struct {
		Credential string `json:"cloudCredentialSecretName"`
	}
	var object struct {
		Metadata metav1.ObjectMeta
		Spec     json.RawMessage
		Status   struct {
			namesCredential
			FailureMessage string
			Conditions     []condition
		}
	}
	if err := json.Unmarshal(data, &object); err != nil {
		return err
	}
	var rest struct{ Common namesCredential }
	if object.Spec != nil {
		var err error
		m.Fields, _, err = spec.ReadFields(object.Spec)
		if err := cmp.Or(err, json.Unmarshal(object.Spec, &rest)); err != nil {
			return err
		}
	}
	m.ObjectMeta = object.Metadata
	m.ManagedFields = nil
	m.CloudCredential = credentialRef(m.Namespace, cmp.Or(rest.Common.Credential, object.Status.Credential))
	m.Failure = object.Status.FailureMessage
	for _, c := range object.Status.Conditions {
		switch {
		case c.Type == "CreateJob" && c.Status == string(metav1.ConditionTrue):
			m.Created = true
		case c.Reason == "CreateError", c.Reason == "DeleteError":
			m.Failure = cmp.Or(m.Failure, c.Message)
		}
	}
	return nil
}

// HarvesterMachines returns those of every cluster.
func (s Server) HarvesterMachines(ctx context.Context) ([]*HarvesterMachine, error) {
	machines, err := kube.Of[HarvesterMachine](s.Client, machineAPI, "harvestermachines", "").
		List(ctx, kube.Selector{}, nil)
	return machines, s.requireKind(err)
}

// HarvesterMachineNames are a workspace's, with only their metadata.
func (s Server) HarvesterMachineNames(workspace string) kube.Resource[kube.Named] {
	return kube.Of[kube.Named](s.Client, machineAPI, "harvestermachines", workspace)
}

// VMName is the name that Rancher gives the driver for a machine.
func VMName(machine string) string {
	return wranglername.SafeConcatName(strings.ReplaceAll(machine, ".", "-"))
}
