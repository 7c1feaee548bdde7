package diagnose_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/diagnose"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

// probeErrors are what the real rancher-system-agent logs every five seconds until RKE2 runs.
const probeErrors = `level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt"
level=error msg="error while appending ca cert to pool for probe kube-scheduler"
level=error msg="error loading x509 client cert/key for probe kube-apiserver"
level=error msg="error while appending ca cert to pool for probe kube-apiserver"
`

func (c *cluster) agentLogs(state, journal string) {
	c.workerHasNotJoined()
	c.insides[web2] = inside{Units: map[string]unit{
		"rancher-system-agent": {State: state, Journal: journal}, "rke2-agent": {State: "absent"},
	}}
}

func (c *cluster) clusterSays(conditions string) {
	c.rancher.Put("fleet-default/clusters/shop", `{"status": {"conditions": [`+conditions+`]}}`)
}

// poolHasLackedAMachineFor gives the pool web a second machine that is three minutes old, and has not joined.
func (c *cluster) poolHasLackedAMachineFor(lack time.Duration) {
	c.removeNode(web2)
	c.unjoin(web2, "")
	c.waits(web2, "waiting for agent to check in and apply initial plan", time.Minute)
	c.rancher.Put("fleet-default/harvestermachines/"+web2, createdAgo(3*time.Minute))
	c.rancher.Put("fleet-default/machinesets/shop-web-ddddd", fmt.Sprintf(`{"status": {"readyReplicas": 1,
		"conditions": [		{"type": "Resized", "status": "False", "reason": "ScalingUp", "lastTransitionTime": %q}]}}`, ago(lack)))
}

func (c *cluster) credentialLeadsTo(cluster, server string) {
	kubeconfig := strings.Replace(c.harvester.Kubeconfig(), c.harvester.URL, server, 1)
	c.rancher.Put("cattle-global-data/secrets/cc-"+cluster,
		standin.SecretWith("harvestercredentialConfig-kubeconfigContent", kubeconfig))
}

func (c *cluster) removalHasFailed(output string) {
	c.beginsToRemoveWeb1(time.Hour, "machines", "harvestermachines")
	c.rancher.Put("fleet-default/harvestermachines/"+web1, fmt.Sprintf(`{"status": {"failureMessage": %q}}`, output))
}

// In each of these, a likely guess is wrong. The first cause must have all words of says, and the report none of never.
func TestNothingIsClaimedWithoutEvidence(t *testing.T) {
	const pullError = `level=error msg="error while staging: lookup registry.example.com: no such host: failed to get image registry.example.com/installer:v1"` + "\n"
	for name, s := range map[string]struct {
		change      func(*cluster)
		causes      string
		says, never []string
	}{
		"an error is followed by hours of noise": {
			func(c *cluster) { c.agentLogs("active", pullError+strings.Repeat(probeErrors, 3000)) },
			"RegistryUnreachable", []string{"failed to get image"}, []string{"for probe"},
		},
		"a panic is followed by its stack": {
			func(c *cluster) {
				stack := ""
				for i := range 300 {
					stack += fmt.Sprintf("example.com/agent.%c%c(0x1)\n", 'a'+i%26, 'a'+i/26)
				}
				c.agentLogs("failed", probeErrors+"panic: assignment to entry in nil map\n"+stack)
			},
			"ServiceFailed", []string{"panic: assignment to entry in nil map"}, nil,
		},
		"a small machine has another fault": {
			func(c *cluster) {
				c.unjoin(cp, "waiting for agent to check in and apply initial plan")
				c.node(cp, `{"status": {"capacity": {"memory": "1Gi"}}}`)
				c.insides[cp] = inside{Units: map[string]unit{"rancher-system-agent": {Journal: pullError}}}
			},
			"RegistryUnreachable", nil, []string{"Cause: ControlPlaneTooSmall"},
		},
		"Rancher's script ends with an error": {
			func(c *cluster) {
				givens["the install script prints"](c, "", "[ERROR]  Please check if the correct certificate is configured")
				c.insides[web2].Files["/run/cloud-init/status.json"] = `{"v1": {"modules-final": {"finished": 1, "errors": ["scripts-user"]}}}`
			},
			"InstallScriptFailed", []string{"[ERROR] Please check if the correct certificate"}, []string{"user data"},
		},
		"Rancher's message mentions etcd": {
			func(c *cluster) { givens["the cluster waits"](c, "", "draining etcd node(s) "+cp) },
			"RancherWaiting", []string{"draining etcd node(s)", "No known cause"}, []string{"quorum"},
		},
		"etcd must be restored, and a machine waits for that": {
			func(c *cluster) {
				c.removeNode(web2)
				c.unjoin(web2, "waiting for etcd to be available")
				c.clusterSays(`{"type": "Updated", "status": "Unknown", "message": "Restoration from etcd snapshot is required."}`)
			},
			"RancherError", []string{"Restoration from etcd snapshot"}, []string{"Look inside"},
		},
		"a condition of any type has an error, and there is no machine": {
			func(c *cluster) {
				for _, name := range c.machines {
					c.removeMachine(name)
				}
				c.clusterSays(`{"type": "RKECluster", "status": "False", "reason": "Error", "message": "no matches for kind"}`)
			},
			"RancherError", []string{"RKECluster: no matches for kind"}, []string{"quantity"},
		},
		"a wait has no message": {
			func(c *cluster) {
				c.clusterSays(fmt.Sprintf(`{"type": "Updated", "status": "Unknown", "lastUpdateTime": %q}`, ago(time.Hour)))
			},
			"RancherWaiting", []string{"Updated"}, nil,
		},
		"a removal has no message": {
			func(c *cluster) { c.beginsToRemoveWeb1(time.Hour, "machines") }, "RancherWaiting", []string{"is held up"}, nil,
		},
		"the provider waits for a CNI whose operator lacks a toleration": {
			func(c *cluster) {
				c.awaitsProvider()
				c.nodeIs(cp, "no-cni")
				c.node(cp, `{"spec": {"taints": [`+uninitialized+`, {"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}]}}`)
				c.pod("calico-typha").remove()
				c.pod(provider).is("tainted").put(`{"spec": {"tolerations": [` + uninitialized + `]}}`)
				c.anyPod("cilium-operator").is("tainted").put(`{"spec": {"tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists"}]}}`)
				c.guest.Remove("store/services/front")
			},
			"CNIDeadlock", []string{"cilium-operator", "node.cloudprovider.kubernetes.io/uninitialized"}, []string{"control-plane machine"},
		},
		"the provider logs another cluster's VM": {
			func(c *cluster) {
				c.pod(provider).logs(thrice(`level=error msg="failed to get guest agent info, fallback to use vmi name" error="VMI does not have guest agent connected"`))
			},
			"", nil, []string{"CloudProvider"},
		},
		"the provider logs an unknown error, and nothing suffers": {
			func(c *cluster) { c.pod(provider).logs(thrice("E0302 11:59:00.0 something new")) }, "", nil, []string{"failed "},
		},
		"the provider looks in another namespace": {
			func(c *cluster) {
				c.awaitsProvider()
				c.pod(provider).logs(`E0302 failed to get instance metadata for node a: virtualmachines.kubevirt.io "a" not found`)
				const key = "fleet-default/clusters/shop"
				c.rancher.Put(key, strings.ReplaceAll(c.rancher.Object(key), "namespace: lab", "namespace: other"))
			},
			"CloudProviderConfig", []string{"looks for VMs in namespace other"}, []string{"Renew", "renew"},
		},
		"the cluster has no config for its provider": {
			func(c *cluster) {
				c.awaitsProvider()
				c.pod(provider).is("unmounted", "/no/such/file", providerConfig)
				c.rancher.Put("fleet-default/clusters/shop", `{"spec": {"rkeConfig": {"machineSelectorConfig": [{"config": {"cloud-provider-name": "harvester"}}]}}}`)
			},
			"CloudProviderConfig", []string{"no cloud-provider-config", "Terraform"}, nil,
		},
		"a VM's pod hangs, and the hosts cannot be read": {
			func(c *cluster) {
				c.harvester.Refuse("GET nodes", http.StatusForbidden)
				c.nodeIs(cp, "silent")
				c.vmi(cp, `{"status": {"conditions": [{"type": "Ready", "status": "False", "reason": "PodTerminating"}]}}`)
				c.harvester.Put("pods/virt-launcher-"+cp+"-x7k2p", fmt.Sprintf(`{"metadata": {"deletionTimestamp": %q}}`, ago(time.Hour)))
			},
			"VMUnhealthy", []string{"virt-launcher-" + cp, "terminating"}, []string{"HostDown", "delete"},
		},
		"an attachment outlives its node, and a VM still has the volume": {
			func(c *cluster) {
				givens["a volume is not detached"](c, "", "no such VM")
				c.guest.Put("volumeattachments/csi-1111", `{"spec": {"nodeName": "old-one"}}`)
			},
			"VolumeStuck", []string{"old-one, which is gone", "no such VM"}, []string{"finalizers"},
		},
		"a scale-down waits for a volume": {
			func(c *cluster) {
				givens["a removal waits"](c, "WaitingForVolumeDetach", "Waiting for Node volumes to be detached")
			},
			"VolumeStuck", []string{"pvc-1111", "store/data", "pod store/db-0 holds it"}, []string{"drainBeforeDeleteTimeout"},
		},
		"Harvester is gone, and a removal has failed": {
			func(c *cluster) {
				c.removalHasFailed(problem.New(problem.ConnectionRefused, "Harvester refuses").Error())
				c.credentialLeadsTo("shop", "http://127.0.0.1:1")
			},
			"ConnectionRefused", []string{"gone for good", "harvestermachine " + web1 + " provisioning.cattle.io/force-machine-remove=true"}, nil,
		},
		"Harvester answers, and a removal has failed": {
			func(c *cluster) { c.removalHasFailed("it has failed") }, "JobFailed", []string{"rancher retry"}, []string{"force-machine-remove"},
		},
		"a node has a harmless taint and a real one": {
			func(c *cluster) {
				c.node(cp, `{"spec": {"taints": [{"key": "a", "effect": "PreferNoSchedule"}, {"key": "b", "effect": "NoSchedule"}]}}`)
				c.guest.Put("kube-system/daemonsets/kube-vip", `{"status": {"desiredNumberScheduled": 0}}`)
			},
			"ComponentUnhealthy", []string{"the taint b"}, []string{"key: a"},
		},
		"a claim waits for a CSI driver that is not there": {
			func(c *cluster) {
				givens["a claim is pending"](c, "", "")
				c.pod("harvester-csi-driver-controllers").remove()
			},
			"ComponentUnhealthy", []string{"no harvester-csi-driver-controllers pod"}, nil,
		},
		"a node has taken a load balancer's address": {
			func(c *cluster) {
				c.reports(cp, "192.0.2.200", "192.0.2.11")
				c.joinedAs(cp, "192.0.2.200")
			},
			"AddressConflict", []string{"192.0.2.200", "store/front"}, nil,
		},
		"a node falls silent after its kernel has logged errors": {
			func(c *cluster) {
				c.nodeIs(web2, "silent")
				c.insides[web2] = inside{KernelLog: "[  12.0] eth0: up\n[ 900.1] EXT4-fs (vda1): Remounting filesystem read-only\n"}
			},
			"GuestUnresponsive", []string{"Remounting filesystem read-only"}, []string{"eth0: up"},
		},
		"many volumes have one unknown fault": {
			func(c *cluster) {
				for i := range 40 {
					name := fmt.Sprint("pvc-", 2000+i)
					c.harvester.Put("persistentvolumeclaims/"+name, `{"status": {"phase": "Bound"}}`)
					renamed := strings.NewReplacer("pvc-1111", name, `"data"`, fmt.Sprintf(`"data-%d"`, i))
					volume := renamed.Replace(c.guest.Object("persistentvolumes/pvc-1111"))
					c.guest.Put("persistentvolumes/"+name, volume)
					c.guest.Put("volumeattachments/csi-"+name, fmt.Sprintf(`{"status": {"attachError": {"message": "no bus for %s"}},
						"spec": {"nodeName": %q, "source": {"persistentVolumeName": %[1]q}}}`, name, c.machines[i%3]))
				}
			},
			"VolumeStuck", []string{"no bus for pvc-2000", "and 36 more"}, nil,
		},
		"a deleted pod keeps its volume": {
			func(c *cluster) {
				c.guest.Put("store/pods/db-0", fmt.Sprintf(`{"metadata": {"deletionTimestamp": %q}}`, ago(time.Hour)))
			},
			"VolumeStuck", []string{"store/db-0 (terminating) holds it"}, []string{"drain"},
		},
		"a spare replica has no node": {
			func(c *cluster) { c.addPod(component{"kube-system", "ReplicaSet", provider}, web1).is("too-large") }, "", nil, []string{"failed "},
		},
		"a VM is not found, and its node is ready": {
			func(c *cluster) { c.harvester.Remove("virtualmachines/" + web2) }, "VMMissing", []string{"delete nothing"}, []string{"delete the machine"},
		},
		"a user's workload crashes": {
			func(c *cluster) { c.guest.Put("store/pods/db-0", `{"status": `+c.shape("crashing")+`}`) }, "", nil, nil,
		},
		"a user's workload lacks its ConfigMap": {
			func(c *cluster) {
				c.databaseWaitsOn(web1)
				c.event(c.guest, "Pod", "store/db-0", "FailedMount", `MountVolume.SetUp failed for volume "config" : configmap "a" not found`)
			},
			"", nil, nil,
		},
		"a pool is short since its young machine was made": {
			func(c *cluster) { c.poolHasLackedAMachineFor(3 * time.Minute) }, "", nil, []string{"failed "},
		},
		"a pool has been short for days, and its machine is young": {
			func(c *cluster) { c.poolHasLackedAMachineFor(72 * time.Hour) },
			"PoolFailing", []string{"pool web", "keeps replacing"}, []string{"usual"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newFurnishedCluster(t)
			s.change(c)
			checks, findings := c.viaRancher()
			report := reportOf(checks, findings)
			require.Equal(t, s.causes, codesOf(findings), report)
			for _, words := range s.says {
				own, _, _ := strings.Cut(findings[0].Describe(), "  Leads to")
				assert.Contains(t, own, words)
			}
			for _, words := range s.never {
				assert.NotContains(t, report, words)
			}
		})
	}
}

func TestAHostThatIsDownUnderManyClustersIsOneCause(t *testing.T) {
	c := newCluster(t, "RKE2", "Calico")
	c.losesHost2()
	c.removalHasFailed(problem.New(problem.RemoveTimeout, "VM lab/%s is still there", web1).Error())
	c.rancher.Put("fleet-default/clusters/c-abcde", `{"status": {"clusterName": "c-abcde"}, "metadata": {"annotations": {
		"provisioning.cattle.io/management-cluster-display-name": "basement"}}}`)
	names := []string{"shop"}
	for i := range 12 {
		name := fmt.Sprintf("team%c", 'a'+i)
		names = append(names, name)
		machine := name + "-web-ddddd-fffff"
		c.rancher.AddCluster(name, c.harvester.API, standin.Pool{Name: "web", Fields: poolFields})
		c.rancher.AddMachine(name, "web", machine)
		guest := standin.Start(t, map[string]string{"nodes/" + machine: `{"status": ` + c.shape("silent") + `}`})
		c.rancher.AddGuest(name, guest)
		c.harvester.Run(machine, fmt.Sprint("192.0.2.", 100+i))
		c.vmi(machine, `{"status": {"nodeName": "host-2", "conditions": [{"type": "Ready", "status": "False"}]}}`)
		guest.Put("nodes/"+machine, fmt.Sprintf(`{"spec": {"providerID": "harvester://virtualmachines/%s"},
			"status": {"addresses": [{"type": "InternalIP", "address": "192.0.2.%d"}]}}`, machine, 100+i))
	}
	for _, name := range names {
		c.credentialLeadsTo(name, c.harvester.URL+"/k8s/clusters/c-abcde")
	}

	_, findings := diagnose.Join(c.diagnoseAll())
	assert.Equal(t, strings.Repeat("HostDown ", 13), codesOf(findings)+" ", "programs get one for each cluster")

	checks, findings := diagnose.Summarize(c.diagnoseAll())
	report := reportOf(checks, findings)
	require.Equal(t, "HostDown", codesOf(findings), report)
	assert.Contains(t, report, "host host-2 of Harvester basement is down")
	assert.Contains(t, report, "Affects 13 clusters: "+strings.Join(names, ", "))
	assert.Contains(t, report, "Leads to RemoveTimeout")
	assert.Less(t, strings.Count(report, "\n"), 24, report)
}

func TestEachClusterIsToldOnlyOfItsOwnRejectedCredential(t *testing.T) {
	c := newCluster(t, "RKE2", "Calico")
	c.rancher.AddCluster("staging", c.harvester.API, standin.Pool{Name: "web", Fields: poolFields})
	c.rancher.AddMachine("staging", "web", "staging-web-ddddd-fffff")
	c.harvester.Refuse("GET settings", http.StatusUnauthorized)

	_, findings := diagnose.Join(c.diagnoseAll())
	findings = slices.DeleteFunc(findings, func(f *diagnose.Finding) bool { return f.Code != problem.CredentialRejected })
	require.Len(t, findings, 2)
	for _, finding := range findings {
		assert.Contains(t, finding.Remedy, "rancher credential cc-"+finding.Cluster)
	}
}
