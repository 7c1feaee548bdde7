package diagnose_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/diagnose"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/golden"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

// situation is a change to a healthy RKE2 cluster with Calico. Its whole report is in testdata/reports.
type situation struct {
	change func(*cluster)
	// causes are the codes of the root causes, and words are in the first one, with its evidence and remedy.
	causes string
	words  []string
}

func want(causes string, change func(*cluster), words ...string) situation {
	return situation{change, causes, words}
}

func codesOf(findings []*diagnose.Finding) string {
	var codes []string
	for _, f := range findings {
		codes = append(codes, string(f.Code))
	}
	return strings.Join(codes, " ")
}

func reportOf(checks []problem.Check, findings []*diagnose.Finding) string {
	var text strings.Builder
	for _, f := range findings {
		fmt.Fprintln(&text, "Cause:", f.Describe())
	}
	for _, check := range checks {
		switch {
		case check.Err() != nil:
			fmt.Fprintf(&text, "failed %s: %s\n", check.Name, check.Errors[0].Code)
		case check.Skipped != "":
			fmt.Fprintf(&text, "skipped %s: %s\n", check.Name, check.Skipped)
		case len(check.Warnings) > 0:
			fmt.Fprintf(&text, "warning %s: %v\n", check.Name, check.Warnings)
		}
	}
	return regexp.MustCompile(`127\.0\.0\.1:\d+`).ReplaceAllString(text.String(), "SERVER")
}

// play diagnoses each through Rancher. Unless they are Rancher's own, the causes must be the same without it.
func play(t *testing.T, needRancher bool, situations map[string]situation) {
	for name, s := range situations {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, "RKE2", "Calico")
			s.change(c)
			checks, findings := c.viaRancher()
			report := reportOf(checks, findings)
			if assert.Equal(t, s.causes, codesOf(findings), report) && len(findings) > 0 {
				own, _, _ := strings.Cut(findings[0].Describe(), "  Leads to")
				for _, words := range s.words {
					assert.Contains(t, own, words)
				}
			}
			golden.Equal(t, "testdata/reports/"+name+".txt", report)
			if !needRancher {
				checks, findings = c.withoutRancher()
				assert.Equal(t, s.causes, codesOf(findings), reportOf(checks, findings))
			}
		})
	}
}

const (
	dialTimeout    = `E0302 11:58:01.000000 1 node_controller.go:244] error syncing: Get "https://192.0.2.131:6443/apis/kubevirt.io/v1/namespaces/lab/virtualmachines/shop-cp-bbbbb-ccccc": dial tcp 192.0.2.131:6443: i/o timeout`
	noServiceRoute = "[ERROR] cannot reach the datastore: dial tcp 10.43.0.1:443: connect: network is unreachable"
	providerConfig = "/var/lib/rancher/rke2/etc/config-files/cloud-provider-config"
)

func TestAFirstMachineThatWaitsForTheCloudProvider(t *testing.T) {
	situations := map[string]situation{
		"provider-unmounted": want("CloudProviderConfig", func(c *cluster) {
			c.pod(provider).is("unmounted", "/no/such/file", providerConfig)
		}, provider, "FailedMount", providerConfig),
		"provider-firewalled": want("CloudProviderCutOff", func(c *cluster) {
			c.pod(provider).logs("starting", dialTimeout)
		}, "192.0.2.131:6443"),
		"provider-on-pod-network": want("CNIDeadlock", func(c *cluster) {
			c.pod(provider).put(`{"spec": {"hostNetwork": false}}`).logs(dialTimeout)
		}, "calico-typha", "hostNetwork"),
		"provider-job-without-pod": want("HelmJobStuck", func(c *cluster) {
			c.pod(provider).remove()
			c.pod("helm-install-" + provider).remove()
			c.guest.Put("kube-system/jobs/helm-install-"+provider, `{"status": null}`)
		}, "delete job helm-install-"+provider),
		"provider-job-refused": want("HelmJobStuck", func(c *cluster) {
			c.pod(provider).remove()
			c.pod("helm-install-" + provider).remove()
			c.guest.Put("kube-system/jobs/helm-install-"+provider, `{"status": {"conditions": null}}`)
			c.warn("Job", "kube-system", "helm-install-"+provider, "refused", strings.Clone)
		}, "FailedCreate", "service account"),
		"provider-job-crashing": want("ComponentUnhealthy", func(c *cluster) {
			c.pod(provider).remove()
			c.guest.Put("kube-system/jobs/helm-install-"+provider, `{"status": null}`)
			c.pod("helm-install-"+provider).is("crashing").
				logs("+ helm install", "Error: INSTALLATION FAILED: failed to parse values.yaml", "+ exit")
		}, "helm-install-"+provider, "failed to parse values.yaml"),
		"provider-absent": want("CloudProviderAbsent", func(c *cluster) { c.pod(provider).remove() }),
		"provider-too-large": want("CloudProviderUnschedulable", func(c *cluster) {
			c.pod(provider).is("too-large")
		}, "Insufficient cpu"),
		"provider-crashing": want("CloudProviderCrashing", func(c *cluster) {
			c.pod(provider).is("crashing").logs("F0302 12:00:00.0 1 main.go:84] cannot load config with token: abcdef123456")
		}, "cannot load config with token: [hidden]"),
		"provider-logs-errors": want("CloudProviderCrashing", func(c *cluster) {
			c.pod(provider).logs(`E0302 11:59:00.0 1 node_controller.go:244] error syncing: Unauthorized, requeuing`, "I0302 tick")
		}, "Unauthorized"),
		"provider-no-image": want("ComponentUnhealthy", func(c *cluster) {
			c.pod(provider).is("no-image")
		}, provider, "registry.example.com"),
		"node-ip-on-another-network": want("ManagementNetwork", func(c *cluster) {
			c.pod(provider).logs(`error syncing: provided node ip for node "` + cp + `" is not valid: no such address`)
		}, "--management-network"),
		"provider-says-nothing": want("NodeUninitialized", func(*cluster) {}),
	}
	for name, s := range situations {
		situations[name] = want(s.causes, func(c *cluster) {
			c.awaitsProvider()
			s.change(c)
		}, s.words...)
	}
	play(t, false, situations)
}

func (c *cluster) goesSilent(names ...string) {
	for _, name := range names {
		c.nodeIs(name, "silent")
		c.vmi(name, `{"status": {"conditions": [{"type": "Ready", "status": "True"}]}}`)
	}
}

func (c *cluster) losesHost2() {
	c.harvester.Put("nodes/host-2", `{"status": `+c.shape("silent")+`}`)
	for _, name := range []string{web1, web2} {
		c.nodeIs(name, "silent")
		c.vmi(name, `{"status": {"conditions": [{"type": "Ready", "status": "False"}, {"type": "AgentConnected", "status": "True"}]}}`)
	}
}

func TestAClusterThatHasWorked(t *testing.T) {
	play(t, false, map[string]situation{
		"healthy": want("", func(c *cluster) { c.pod(provider).logs(dialTimeout, "I0302 synced") }),
		"healthy-with-its-own-provider": want("", func(c *cluster) {
			c.pod(provider).remove()
			for _, name := range c.machines {
				c.node(name, `{"spec": {"providerID": "rke2://a"}, "status": {"capacity": {"cpu": "1"}}}`)
			}
		}),
		"csi-unmounted": want("CloudProviderConfig", func(c *cluster) {
			for _, name := range c.machines {
				c.pod("harvester-csi-driver", name).is("unmounted", "/no/such/file", providerConfig)
			}
		}, "harvester-csi-driver", providerConfig, "likewise on "+web1),
		"agent-cannot-resolve": want("ComponentUnhealthy", func(c *cluster) {
			c.pod(clusterAgent).is("crashing").logs("INFO: Environment: CATTLE_TOKEN=abcdef123456",
				"ERROR: https://rancher.example.com/ping is not accessible (Could not resolve host: rancher.example.com)")
		}, clusterAgent, "Could not resolve host"),
		"calico-takes-a-balancers-address": want("CNIAddressMismatch", func(c *cluster) {
			c.reports(web1, "192.0.2.12", "192.0.2.200")
			c.node(web1, `{"metadata": {"annotations": {"projectcalico.org/IPv4Address": "192.0.2.200/32"}}}`)
		}, "192.0.2.12", "192.0.2.200"),
		"lease-lost": want("NoAddress", func(c *cluster) {
			c.reports(web1, "fe80::1")
			c.nodeIs(web1, "silent")
		}, "DHCP lease"),
		"emergency-mode": want("GuestUnresponsive", func(c *cluster) { c.goesSilent(web1) }, "console"),
		"host-down":      want("HostDown", (*cluster).losesHost2, "host-2", web1, web2),
		"host-down-for-a-project-member": want("HostDown", func(c *cluster) {
			c.losesHost2()
			c.harvester.Refuse("GET nodes", http.StatusForbidden)
		}, "host-2"),
		"one-address-twice": want("AddressConflict", func(c *cluster) {
			c.reports(web2, "192.0.2.12")
			c.joinedAs(web2, "192.0.2.12")
		}, web1, web2),
		"address-changed": want("NodeAddressMismatch", func(c *cluster) {
			c.reports(web1, "192.0.2.99")
		}, "192.0.2.12", "192.0.2.99"),
		"external-address-only": want("NoInternalAddress", func(c *cluster) {
			c.node(web1, `{"status": {"addresses": [{"type": "ExternalIP", "address": "192.0.2.12"}]}}`)
		}),
		"kubelet-not-external": want("KubeletNotExternal", func(c *cluster) { c.node(web1, `{"spec": {"providerID": null}}`) }),
		"wrong-provider-id": want("WrongProviderID", func(c *cluster) {
			c.node(web1, `{"spec": {"providerID": "rke2://a"}}`)
		}),
		"no-route-to-services": want("ServiceNetworkUnreachable", func(c *cluster) {
			c.pod("calico-node").is("crashing").logs(noServiceRoute)
		}, "default route"),
		"small-control-plane": want("ServiceNetworkUnreachable", func(c *cluster) {
			c.pod("calico-node").is("crashing").logs(noServiceRoute)
			c.node(cp, `{"status": {"capacity": {"memory": "1900Mi"}}}`)
		}),
		"small-control-plane-without-memory": want("ControlPlaneTooSmall", func(c *cluster) {
			c.node(cp, `{"status": {"capacity": {"memory": "1900Mi"}, "conditions": [{"type": "MemoryPressure", "status": "True"}]}}`)
		}, "1.9 GiB"),
		"oom-killed": want("OutOfMemory", func(c *cluster) {
			c.pod("calico-node").is("crashing", `"Error"`, `"OOMKilled"`)
		}, "calico-node"),
		"disk-pressure": want("DiskFull", func(c *cluster) {
			c.node(web1, `{"status": {"conditions": [{"type": "DiskPressure", "status": "True"}]}}`)
		}),
		"cni-crashing-on-one-node": want("ComponentUnhealthy", func(c *cluster) {
			c.nodeIs(web1, "no-cni")
			c.pod("calico-node", web1).is("init-crashing").logs("modprobe: no such module")
			c.pod("harvester-csi-driver", web1).is("no-network")
		}, "calico-node", "no such module"),
		"two-faults": want("VMStopped ComponentUnhealthy", func(c *cluster) {
			c.harvester.Put("virtualmachines/"+web1, `{"spec": {"runStrategy": "Halted"}}`)
			c.nodeIs(web1, "silent")
			c.pod("rancher-webhook").is("no-secret")
		}, "Start the VM in Harvester"),
	})
}

func (c *cluster) beginsToRemoveWeb1(since time.Duration, kinds ...string) {
	for _, kind := range kinds {
		c.rancher.Put("fleet-default/"+kind+"/"+web1, fmt.Sprintf(`{"metadata": {"deletionTimestamp": %q}}`, ago(since)))
	}
}

func TestWhatOnlyRancherKnows(t *testing.T) {
	play(t, true, map[string]situation{
		"scheduler-probe": want("RancherWaiting", func(c *cluster) {
			c.waits(cp, "waiting for probes: kube-controller-manager, kube-scheduler", time.Hour)
		}, "waiting for probes"),
		"etcd-has-another-address": want("NodeAddressMismatch", func(c *cluster) {
			c.reports(cp, "192.0.2.99")
			c.guest.Refuse("GET nodes", http.StatusServiceUnavailable)
		}, "192.0.2.11", "192.0.2.99", "etcd"),
		"api-down": want("GuestAPIDown", func(c *cluster) { c.guest.Refuse("GET nodes", http.StatusServiceUnavailable) }),
		"no-machine": want("NotJoined", func(c *cluster) {
			for _, name := range c.machines {
				c.removeMachine(name)
			}
			c.rancher.Put("fleet-default/clusters/shop", `{"spec": {"rkeConfig": {"machinePools": [
				{"name": "cp", "quantity": 0, "machineConfigRef": {"kind": "HarvesterConfig", "name": "nc-shop-cp"}}]}}}`)
		}, "has no machine", "quantity"),
		"vm-deleted": want("VMMissing", func(c *cluster) {
			c.harvester.Remove("virtualmachines/" + web1)
			c.nodeIs(web1, "silent")
		}, "delete the machine in Rancher"),
		"agent-has-not-checked-in": want("NodeMissing", func(c *cluster) {
			c.removeNode(web1)
			c.unjoin(web1, "waiting for agent to check in and apply initial plan")
		}, "--ssh"),
		"removal-failed": want("RemoveTimeout", func(c *cluster) {
			c.beginsToRemoveWeb1(time.Hour, "machines", "harvestermachines")
			c.rancher.Put("fleet-default/harvestermachines/"+web1, fmt.Sprintf(`{"status": {"failureMessage": %q}}`,
				problem.New(problem.RemoveTimeout, "VM lab/%s is still there", web1)))
		}, "rancher retry --cluster shop"),
		"drain-held-up": want("RancherWaiting", func(c *cluster) {
			c.beginsToRemoveWeb1(time.Hour, "machines")
			c.rancher.Put("fleet-default/machines/"+web1, `{"status": {"conditions": [{"type": "DrainingSucceeded",
				"status": "False", "message": "Cannot evict pod as it would violate the pod's disruption budget"}]}}`)
		}, "disruption budget"),
		"job-refused": want("JobNotStarted", func(c *cluster) {
			c.removeNode(web1)
			c.harvester.Remove("virtualmachines/" + web1)
			c.unjoin(web1, "waiting for infrastructure")
			c.rancher.Put("fleet-default/harvestermachines/"+web1, `{"status": {"conditions": null}}`)
			c.rancher.Put("fleet-default/jobs/"+web1+"-machine-provision", `{"metadata": {"labels": {
				"rke.cattle.io/infra-machine-kind": "HarvesterMachine",
				"rke.cattle.io/infra-machine-name": "`+web1+`"}}}`)
			c.rancher.Put("fleet-default/events/1", `{"type": "Warning", "reason": "FailedCreate",
				"message": "failed calling webhook",
				"involvedObject": {"uid": "fleet-default/jobs/`+web1+`-machine-provision"}}`)
		}, "failed calling webhook"),
		"harvester-refuses": want("CredentialRejected", func(c *cluster) { c.harvester.Refuse("GET settings", http.StatusUnauthorized) }),
		"pods-forbidden":    want("", func(c *cluster) { c.guest.Refuse("GET pods", http.StatusForbidden) }),
	})
}

func statusOf(checks []problem.Check, name string) problem.Status {
	return checks[slices.IndexFunc(checks, func(c problem.Check) bool { return c.Name == name })].Status()
}

func TestWhatWasNotReadHasNotPassed(t *testing.T) {
	for check, refused := range map[string]map[string]string{
		"machines and jobs in Rancher":                    {"rancher": "GET jobs"},
		"pools and control plane in Rancher":              {"rancher": "GET machinesets"},
		"hosts in Harvester":                              {"harvester": "GET nodes"},
		"VMs in Harvester":                                {"harvester": "GET virtualmachineinstances"},
		"the VMs' pods and volumes in Harvester":          {"harvester": "GET pods"},
		"nodes and pods of the guest cluster":             {"guest": "GET pods"},
		"volumes and load balancers of the guest cluster": {"guest": "GET volumeattachments"},
		"logs and events of the guest cluster":            {"guest": "GET events"},
	} {
		t.Run(check, func(t *testing.T) {
			t.Parallel()
			c := newFurnishedCluster(t)
			checks, _ := c.viaRancher()
			assert.Equal(t, problem.Passed, statusOf(checks, check))
			for api, request := range refused {
				c.apply(fixture{Refuse: map[string]map[string]int{api: {request: http.StatusForbidden}}})
			}
			checks, findings := c.viaRancher()
			assert.NotEqual(t, problem.Passed, statusOf(checks, check))
			assert.Empty(t, codesOf(findings))
		})
	}
}

func TestOneNamespaceThatWasReadDoesNotHideAnotherThatWasNot(t *testing.T) {
	c := newCluster(t, "RKE2", "Calico")
	c.rancher.Put("fleet-default/harvestermachines/"+web2, `{"spec": {"vmNamespace": "other"}}`)
	c.harvester.Refuse("GET pods in lab", http.StatusForbidden)
	checks, _ := c.viaRancher()
	assert.Equal(t, problem.Skipped, statusOf(checks, "the VMs' pods and volumes in Harvester"))
}

func TestTheSavedKeyIsFoundForAVMWithDotsInItsName(t *testing.T) {
	const name = "shop-web-v1.2-fffff"
	c := newCluster(t, "RKE2", "Calico")
	c.addMachine(name)
	var archive bytes.Buffer
	packer := gzip.NewWriter(&archive)
	files := tar.NewWriter(packer)
	// The key is not valid, so no connection is tried.
	for file, content := range map[string]string{"config.json": `{"Driver": {}}`, "id_rsa": "no key"} {
		require.NoError(t, files.WriteHeader(&tar.Header{Name: file, Size: int64(len(content))}))
		fmt.Fprint(files, content)
	}
	require.NoError(t, errors.Join(files.Close(), packer.Close()))
	c.rancher.AddState(name, []byte(`{}`))
	state := standin.SecretWith("extractedConfig", archive.String())
	c.rancher.Put("fleet-default/secrets/"+name+"-machine-state", state)

	found := diagnose.RunFleet(t.Context(), c.readFleet(), diagnose.Request{Names: []string{name}, SSH: true})
	assert.Contains(t, reportOf(diagnose.Join(found)), "its key is not usable")
}

func TestEachFailedReadIsAGap(t *testing.T) {
	for api, request := range map[string]string{"guest": "GET pods", "harvester": "GET nodes"} {
		t.Run(api, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, "RKE2", "Calico")
			c.apply(fixture{Refuse: map[string]map[string]int{api: {request: http.StatusForbidden}}})
			assert.Empty(t, c.diagnoseAll()[0].Gaps, "a lack of rights is usual")
			c.apply(fixture{Refuse: map[string]map[string]int{api: {request: http.StatusServiceUnavailable}}})
			assert.Len(t, c.diagnoseAll()[0].Gaps, 1)
		})
	}
}

// rollingSteps are those of a new machine, web3, which takes web1's place. Each comes on top of those before.
var rollingSteps = []func(c *cluster, web3 string){
	func(*cluster, string) {},
	func(c *cluster, web3 string) { // Its VM boots.
		c.addMachine(web3)
		c.removeNode(web3)
		c.unjoin(web3, "")
		c.waits(web3, "waiting for agent to check in and apply initial plan", time.Minute)
		c.rancher.Put("fleet-default/harvestermachines/"+web3, createdAgo(3*time.Minute))
		c.harvester.Put("virtualmachines/"+web3, createdAgo(3*time.Minute))
		c.vmi(web3, `{"status": {"conditions": null, "interfaces": null}}`)
	},
	func(c *cluster, web3 string) { // Its node has registered.
		c.harvester.Run(web3, "192.0.2.14")
		c.nodeIs(web3, "no-cni")
		c.node(web3, `{"spec": {"taints": [`+uninitialized+`]}}`)
		for _, each := range c.components {
			if each.owner == "DaemonSet" {
				c.addPod(each, web3).is("no-network").put(createdAgo(time.Minute))
			}
		}
	},
	func(c *cluster, web3 string) { // It has joined, and its pods start.
		c.nodeIs(web3, "ready")
		c.node(web3, `{"spec": {"providerID": "harvester://virtualmachines/`+web3+`"}}`)
		c.joinedAs(web3, "192.0.2.14")
		c.rancher.AddMachine("shop", "web", web3)
		for _, p := range c.pods {
			if p.node == web3 {
				p.is("unready")
			}
		}
	},
	func(c *cluster, _ string) { // The old one is drained.
		c.beginsToRemoveWeb1(time.Minute, "machines")
		c.node(web1, `{"spec": {"unschedulable": true}}`)
		c.addPod(component{"cattle-system", "ReplicaSet", clusterAgent}, web2).is("tainted").put(createdAgo(time.Minute))
	},
	func(c *cluster, _ string) { // Its VM shuts down.
		c.beginsToRemoveWeb1(time.Minute, "harvestermachines")
		c.harvester.Put("virtualmachines/"+web1, fmt.Sprintf(`{"metadata": {"deletionTimestamp": %q}}`, ago(time.Minute)))
		c.goesSilent(web1)
	},
	func(c *cluster, _ string) { c.removeMachine(web1) },
}

func TestAHealthyClusterHasNoCauseEvenWhileItRolls(t *testing.T) {
	for _, distribution := range slices.Sorted(maps.Keys(distributions)) {
		for cni := range cnis {
			t.Run(distribution+" with "+cni, func(t *testing.T) {
				t.Parallel()
				c := newCluster(t, distribution, cni)
				for i, step := range rollingSteps {
					step(c, "shop-web-hhhhh-jjjjj")
					for _, report := range []string{reportOf(c.viaRancher()), reportOf(c.withoutRancher())} {
						assert.NotRegexp(t, `(?m)^(Cause|failed)`, report, "after step %d", i)
						assert.NotContains(t, report, "skipped nodes and pods of the guest cluster")
					}
				}
			})
		}
	}
}

func TestANamedMachineGetsNoPatienceAndOthersNoMention(t *testing.T) {
	const web3 = "shop-web-hhhhh-jjjjj"
	c := newCluster(t, "K3s", "Cilium")
	rollingSteps[1](c, web3)
	c.reports(web2, "192.0.2.99")
	_, findings := c.viaRancher(web3)
	assert.Equal(t, "GuestAgentMissing", codesOf(findings))
	_, findings = c.viaRancher(web1)
	assert.Empty(t, findings)
}
