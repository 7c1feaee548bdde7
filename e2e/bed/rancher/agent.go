package rancher

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/rancher/rancher/pkg/apis/rke.cattle.io/v1/plan"
	"golang.org/x/crypto/ssh"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

// SavedFiles returns the files of a machine's state, by their base names.
func (c *Cluster) SavedFiles(ctx context.Context, machine string) (map[string][]byte, error) {
	secret := &corev1.Secret{}
	if err := c.rancher.Client.Get(ctx, client.ObjectKey{Namespace: Namespace, Name: machine + "-machine-state"},
		secret); err != nil {
		return nil, err
	}
	return bed.Unpack(secret.Data["extractedConfig"])
}

// ReceivedPlan logs in to a real guest as Rancher's SSH shell does,
// and reads the plan that the stand-in agent has saved.
func (c *Cluster) ReceivedPlan(ctx context.Context, machine string) (received plan.NodePlan, _ error) {
	files, err := c.SavedFiles(ctx, machine)
	if err != nil {
		return received, err
	}
	var host struct {
		Driver struct{ IPAddress, SSHUser string }
	}
	key, err := ssh.ParsePrivateKey(files["id_rsa"])
	if err := errors.Join(err, json.Unmarshal(files["config.json"], &host)); err != nil {
		return received, err
	}
	guest, err := ssh.Dial("tcp", net.JoinHostPort(host.Driver.IPAddress, "22"), &ssh.ClientConfig{
		User: host.Driver.SSHUser, Auth: []ssh.AuthMethod{ssh.PublicKeys(key)},
		HostKeyCallback: ssh.InsecureIgnoreHostKey(), Timeout: 10 * time.Second,
	})
	if err != nil {
		return received, err
	}
	defer guest.Close()
	session, err := guest.NewSession()
	if err != nil {
		return received, err
	}
	saved, err := session.Output("sudo cat /var/lib/rancher/agent/plan.json")
	if err != nil {
		return received, err
	}
	return received, json.Unmarshal(saved, &received)
}

// ReportPlanApplied stands in for an agent that has applied its plan, and whose probes pass but for the failing ones.
func (c *Cluster) ReportPlanApplied(ctx context.Context, machine string, failing ...string) error {
	owner := &clusterv1.Machine{}
	if err := c.rancher.Client.Get(ctx, client.ObjectKey{Namespace: Namespace, Name: machine}, owner); err != nil {
		return err
	}
	probes := map[string]plan.ProbeStatus{"kubelet": {Healthy: true}}
	for _, name := range failing {
		probes[name] = plan.ProbeStatus{}
	}
	statuses, err := json.Marshal(probes)
	if err != nil {
		return err
	}
	secret := &corev1.Secret{ObjectMeta: c.meta(owner.Spec.Bootstrap.ConfigRef.Name + "-machine-plan")}
	return c.update(ctx, secret, func() {
		secret.Data["applied-checksum"] = fmt.Appendf(nil, "%x", sha256.Sum256(secret.Data["plan"]))
		secret.Data["probe-statuses"] = statuses
	})
}

// Join stands in for RKE2 and the cloud provider: it gives each machine a ready node,
// and waits until Rancher has found them.
func (c *Cluster) Join(ctx context.Context) error {
	return bed.Eventually(ctx, startTimeout, func() error {
		bed.Sleep(ctx, time.Second)
		machines, err := c.Machines(ctx)
		for _, machine := range machines {
			if machine.Spec.ProviderID == nil {
				err = errors.Join(err, c.addNode(ctx, &machine), fmt.Errorf("machine %s has not joined", machine.Name))
			}
		}
		return err
	})
}

func (c *Cluster) addNode(ctx context.Context, machine *clusterv1.Machine) error {
	vm, err := c.Project.Machine(machine.Name).VM(ctx)
	if err != nil {
		return err
	}
	return client.IgnoreAlreadyExists(c.rancher.Client.Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name: machine.Name, Labels: map[string]string{"rke.cattle.io/machine": string(machine.UID)},
		},
		Spec: corev1.NodeSpec{ProviderID: "harvester://" + string(vm.UID)},
		Status: corev1.NodeStatus{
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}))
}
