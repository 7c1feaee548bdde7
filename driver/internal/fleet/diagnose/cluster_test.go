package diagnose_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/diagnose"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

// shapes are the statuses, events and taints that a real kubelet, scheduler and controller manager have made.
var shapes = sync.OnceValues(func() (all map[string]struct {
	Status, Taints json.RawMessage
	Events         []struct{ Reason, Message string }
}, _ error,
) {
	text, err := os.ReadFile("testdata/shapes.yaml")
	return all, cmp.Or(err, yaml.Unmarshal(text, &all))
})

// cluster is shop, as stand-ins for Rancher, Harvester and its own API hold it. It starts healthy, and a day old.
type cluster struct {
	t          *testing.T
	rancher    standin.Rancher
	harvester  *standin.Harvester
	guest      *standin.API
	components []component
	pods       []pod
	machines   []string
	insides    map[string]inside
	hasSSH     bool
}

// component is one that runs in a guest cluster. Its owner's kind says on which nodes.
type component struct{ namespace, owner, name string }

const (
	cp, web1, web2 = "shop-cp-bbbbb-ccccc", "shop-web-ddddd-fffff", "shop-web-ddddd-ggggg"
	provider       = "harvester-cloud-provider"
	clusterAgent   = "cattle-cluster-agent"
	uninitialized  = `{"key": "node.cloudprovider.kubernetes.io/uninitialized", "value": "true", "effect": "NoSchedule"}`
)

var (
	everywhere = []component{
		{"kube-system", "ReplicaSet", provider},
		{"kube-system", "DaemonSet", "harvester-csi-driver"},
		{"kube-system", "ReplicaSet", "harvester-csi-driver-controllers"},
		{"kube-system", "Job", "helm-install-harvester-cloud-provider"},
		{"cattle-system", "ReplicaSet", clusterAgent},
		{"cattle-system", "ReplicaSet", "rancher-webhook"},
	}
	distributions = map[string][]component{
		"RKE2": {
			{"kube-system", "Node", "etcd"},
			{"kube-system", "Node", "kube-apiserver"},
			{"kube-system", "Node", "kube-scheduler"},
			{"kube-system", "Node", "kube-controller-manager"},
			{"kube-system", "ReplicaSet", "rke2-coredns-rke2-coredns"},
			{"kube-system", "DaemonSet", "rke2-ingress-nginx-controller"},
			{"kube-system", "Job", "helm-install-rke2-coredns"},
		},
		"K3s": {
			{"kube-system", "ReplicaSet", "coredns"},
			{"kube-system", "ReplicaSet", "traefik"},
			{"kube-system", "DaemonSet", "svclb-traefik-1f3a"},
			{"kube-system", "Job", "helm-install-traefik"},
		},
	}
	cnis = map[string][]component{
		"Calico": {
			{"tigera-operator", "ReplicaSet", "tigera-operator"},
			{"calico-system", "ReplicaSet", "calico-typha"},
			{"calico-system", "ReplicaSet", "calico-kube-controllers"},
			{"calico-system", "DaemonSet", "calico-node"},
		},
		"Canal":  {{"kube-system", "DaemonSet", "rke2-canal"}},
		"Cilium": {{"kube-system", "DaemonSet", "cilium"}, {"kube-system", "ReplicaSet", "cilium-operator"}},
	}
)

var poolFields = map[string]string{
	"vmNamespace": standin.Namespace, "cpuCount": "2", "memorySize": "4", "sshUser": "ubuntu",
	"diskInfo":    `{"disks": [{"imageName": "lab/ubuntu", "size": 40, "bootOrder": 1}]}`,
	"networkInfo": `{"interfaces": [{"networkName": "lab/vlan10"}]}`,
}

// newCluster has cp on host-1, and both workers on host-2.
func newCluster(t *testing.T, distribution, cni string) *cluster {
	c := &cluster{
		t: t, rancher: standin.StartRancher(t), harvester: standin.StartHarvester(t), guest: standin.Start(t, nil),
		components: slices.Concat(everywhere, distributions[distribution], cnis[cni]), insides: map[string]inside{},
	}
	c.rancher.AddCluster("shop", c.harvester.API, standin.Pool{Name: "cp", Fields: poolFields}, standin.Pool{Name: "web", Fields: poolFields})
	c.rancher.AddGuest("shop", c.guest)
	c.harvester.Put("nodes/host-2", `{"status": `+c.shape("ready")+`}`)
	for _, name := range []string{cp, web1, web2} {
		c.addMachine(name)
	}
	return c
}

// newFurnishedCluster is the one that fixtures change.
func newFurnishedCluster(t *testing.T) *cluster {
	c := newCluster(t, "RKE2", "Calico")
	c.hasSSH = true
	c.addPod(component{"kube-system", "DaemonSet", "kube-vip"}, cp)
	c.applyFile("testdata/furnished.yaml")
	return c
}

func (c *cluster) shape(name string) string {
	all, err := shapes()
	require.NoError(c.t, err)
	require.Contains(c.t, all, name)
	return string(all[name].Status)
}

func ago(d time.Duration) string { return standin.Now.Add(-d).Format(time.RFC3339) }

func createdAgo(d time.Duration) string {
	return fmt.Sprintf(`{"metadata": {"creationTimestamp": %q}}`, ago(d))
}

// addMachine gives it the address 192.0.2.11 if it is the first, and so on.
func (c *cluster) addMachine(name string) {
	c.machines = append(c.machines, name)
	address := fmt.Sprint("192.0.2.", 10+len(c.machines))
	c.rancher.AddMachine("shop", strings.Split(name, "-")[1], name)
	c.harvester.Put("virtualmachines/"+name, `{"metadata": {"labels": {"guestcluster.harvesterhci.io/name": "shop"}},
		"spec": {"template": {"spec": {"networks": [{"name": "nic-0", "multus": {"networkName": "vlan10"}}]}}}}`)
	c.harvester.Run(name, address)
	c.node(name, fmt.Sprintf(`{"spec": {"providerID": "harvester://virtualmachines/%s"},
		"status": {"capacity": {"cpu": "2", "memory": "3900Mi"}}}`, name))
	c.nodeIs(name, "ready")
	c.joinedAs(name, address)
	if name == cp {
		c.node(name, `{"metadata": {"labels": {"node-role.kubernetes.io/control-plane": "true"}}}`)
		c.rancher.Put("fleet-default/machines/"+name, `{"metadata": {"labels": {"rke.cattle.io/etcd-role": "true"}}}`)
	} else {
		c.vmi(name, `{"status": {"nodeName": "host-2"}}`)
	}
	for _, each := range c.components {
		if name == cp || each.owner == "DaemonSet" {
			c.addPod(each, name)
		}
	}
}

func (c *cluster) node(name, patch string) { c.guest.Put("nodes/"+name, patch) }
func (c *cluster) vmi(name, patch string)  { c.harvester.Put("virtualmachineinstances/"+name, patch) }

func (c *cluster) nodeIs(name, shape string) {
	all, _ := shapes()
	c.node(name, fmt.Sprintf(`{"status": %s, "spec": {"taints": %s}}`, c.shape(shape), cmp.Or(string(all[shape].Taints), "null")))
}

// joinedAs sets the address that the node and Rancher hold.
func (c *cluster) joinedAs(name, address string) {
	addresses := fmt.Sprintf(`{"status": {"addresses": [{"type": "InternalIP", "address": %q}]}}`, address)
	c.node(name, addresses)
	c.rancher.Put("fleet-default/harvestermachines/"+name, addresses)
}

// reports sets what the guest agent says of the NIC.
func (c *cluster) reports(name string, addresses ...string) {
	list, _ := json.Marshal(addresses)
	c.vmi(name, fmt.Sprintf(`{"status": {"interfaces": [{"name": "nic-0", "ipAddresses": %s}]}}`, list))
}

// waits sets what Rancher's planner has said of a machine, and so of the cluster, for that long.
func (c *cluster) waits(name, message string, since time.Duration) {
	const condition = `{"status": {"conditions": [{"type": %q, "status": "Unknown", "message": %q, %q: %q}]}}`
	c.rancher.Put("fleet-default/machines/"+name,
		fmt.Sprintf(condition, "Reconciled", message, "lastTransitionTime", ago(since)))
	c.rancher.Put("fleet-default/clusters/shop",
		fmt.Sprintf(condition, "Updated", "configuring node(s) "+name+": "+message, "lastUpdateTime", ago(since)))
}

func (c *cluster) unjoin(name, message string) {
	c.rancher.Put("fleet-default/machines/"+name, `{"spec": {"providerID": null}}`)
	c.rancher.Put("fleet-default/harvestermachines/"+name, `{"status": {"addresses": null}}`)
	c.waits(name, message, time.Hour)
}

func (c *cluster) removeNode(name string) {
	c.guest.Remove("nodes/" + name)
	for _, p := range c.pods {
		if p.node == name {
			p.remove()
		}
	}
}

// scaleWorkers changes the quantity of the pool web.
func (c *cluster) scaleWorkers(quantity int) {
	counts := fmt.Sprintf(`{"spec": {"replicas": %d}, "status": {"replicas": %[1]d, "readyReplicas": %[1]d}}`, quantity)
	c.rancher.Put("fleet-default/machinedeployments/shop-web", counts)
}

func (c *cluster) removeMachine(name string) {
	c.removeNode(name)
	c.harvester.Remove("virtualmachines/" + name)
	c.rancher.Remove("fleet-default/machines/" + name)
	c.rancher.Remove("fleet-default/harvestermachines/" + name)
}

// awaitsProvider makes it a first machine whose node the cloud provider has not initialised, with all that follows.
func (c *cluster) awaitsProvider() {
	c.removeMachine(web1)
	c.removeMachine(web2)
	c.scaleWorkers(0)
	c.unjoin(cp, "waiting for probes: calico")
	c.node(cp, `{"spec": {"providerID": null, "taints": [`+uninitialized+`]}, "status": {"addresses": null}}`)
	for _, p := range c.pods {
		switch {
		case p.node != cp, p.name == provider, p.name == "tigera-operator", p.owner == "Node", p.owner == "Job":
		case p.name == "calico-node":
			p.is("unready").logs("calico/node is not ready: felix is not ready: readiness probe reporting 503")
		case p.owner == "DaemonSet":
			p.remove()
		default:
			p.is("tainted")
		}
	}
}

// pod is one of a component's.
type pod struct {
	component
	in       *cluster
	id, node string
}

func (c *cluster) addPod(of component, node string) pod {
	p := pod{component: of, in: c, node: node, id: fmt.Sprintf("%s-x%s", of.name, node[len(node)-4:])}
	owner, shape := of.name, "running"
	switch of.owner {
	case "ReplicaSet":
		owner += "-6b7f9c8d5"
	case "Node":
		owner, p.id = node, of.name+"-"+node
	case "Job":
		shape = "completed"
		c.guest.Put("kube-system/jobs/"+of.name, `{"status": {"conditions": [{"type": "Complete", "status": "True"}]}}`)
	}
	c.pods = append(c.pods, p)
	onHostNetwork := of.owner == "Node" || slices.Contains([]string{provider, "calico-node", "kube-vip"}, of.name)
	return p.put(fmt.Sprintf(`{"metadata": {"ownerReferences": [{"kind": %q, "name": %q, "controller": true}]},
		"spec": {"hostNetwork": %t, "containers": [{"name": "main"}]}}`, of.owner, owner, onHostNetwork)).is(shape)
}

// pod is the component's on that node, or else on the control plane.
func (c *cluster) pod(name string, node ...string) pod {
	i := slices.IndexFunc(c.pods, func(p pod) bool { return p.name == name && p.node == append(node, cp)[0] })
	require.GreaterOrEqual(c.t, i, 0, name)
	return c.pods[i]
}

func (p pod) put(patch string) pod {
	p.in.guest.Put(p.namespace+"/pods/"+p.id, patch)
	return p
}

func (p pod) remove() { p.in.guest.Remove(p.namespace + "/pods/" + p.id) }

// is gives it a shape, with that shape's events. Each pair of texts is replaced in both.
func (p pod) is(shape string, pairs ...string) pod {
	replace := strings.NewReplacer(pairs...).Replace
	status, node := replace(p.in.shape(shape)), p.node
	if strings.Contains(status, "Unschedulable") {
		node = ""
	}
	p.in.warn("Pod", p.namespace, p.id, shape, replace)
	return p.put(`{"status": null}`).put(fmt.Sprintf(`{"spec": {"nodeName": %q}, "status": %s}`, node, status))
}

func (c *cluster) warn(kind, namespace, name, shape string, replace func(string) string) {
	all, _ := shapes()
	for i, event := range all[shape].Events {
		c.guest.Put(fmt.Sprintf("%s/events/%s.%d", namespace, name, i), fmt.Sprintf(
			`{"type": "Warning", "involvedObject": {"kind": %q, "name": %q}, "reason": %q, "message": %q}`,
			kind, name, replace(event.Reason), replace(event.Message)))
	}
}

func (p pod) logs(lines ...string) {
	p.in.guest.Logs[p.id] = strings.Join(lines, "\n") + "\n"
}

func (c *cluster) viaRancher(names ...string) ([]problem.Check, []*diagnose.Finding) {
	return diagnose.Join(c.diagnoseAll(names...))
}

func (c *cluster) readFleet() *fleet.Fleet {
	client, err := kube.ConnectImpatiently(spec.Access{Kubeconfig: []byte(c.rancher.Kubeconfig())}, problem.Rancher)
	require.NoError(c.t, err)
	f, err := fleet.Read(c.t.Context(), rancher.Server{Client: client}, fleet.Choice{},
		func(context.Context, rancher.Server, map[string]rancher.Setting) (fleet.Delivery, error) {
			return fleet.Delivery{
				JobOptions: func(spec.Ref, string) spec.Values { return nil },
				DriverOf:   func(spec.Ref) fleet.Driver { return fleet.ThisDriver },
			}, nil
		})
	require.NoError(c.t, err)
	return f
}

func (c *cluster) diagnoseAll(names ...string) []diagnose.Diagnosis {
	request := diagnose.Request{Names: names, TryDownload: func(context.Context, *url.URL, string, string) error {
		return problem.New(problem.DownloadFailed, "the stand-in downloads nothing")
	}}
	if c.hasSSH || len(c.insides) > 0 {
		request = request.WithGuests(c.probe)
	}
	return diagnose.RunFleet(c.t.Context(), c.readFleet(), request)
}

func (c *cluster) withoutRancher() ([]problem.Check, []*diagnose.Finding) {
	found := diagnose.Run(c.t.Context(), diagnose.Request{
		GuestKubeconfig: []byte(c.guest.Kubeconfig()),
		Options: spec.Values{
			spec.OptKubeconfigContent: c.harvester.Kubeconfig(), spec.OptVMNamespace: standin.Namespace,
			spec.OptClusterName: "shop",
		},
	})
	return found.Checks, found.Findings
}
