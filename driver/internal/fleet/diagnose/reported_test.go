package diagnose_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/golden"
)

// These are rebuilt, with inputs of our own, from reports whose cause is known. Each is named after its report.
func TestSituationsThatUsersHaveReported(t *testing.T) {
	awaitsProvider := func(c *cluster, name string) {
		c.node(name, `{"spec": {"providerID": null, "taints": [`+uninitialized+`]}}`)
	}
	play(t, false, map[string]situation{
		"harvester-6003": want("CloudProviderConfig", func(c *cluster) {
			awaitsProvider(c, web1)
			c.pod(provider).logs("I0302 11:59:00.0 1 node_controller.go:415] Initializing node",
				"E0302 11:59:00.1 1 node_controller.go:229] failed to get instance metadata: an empty namespace may not be set")
		}, "an empty namespace"),
		"harvester-4633": want("VMPaused", func(c *cluster) {
			c.nodeIs(web1, "silent")
			c.vmi(web1, `{"status": {"conditions": [{"type": "Ready", "status": "False"},
				{"type": "Paused", "status": "True", "reason": "PausedIOError", "message": "VMI was paused, IO error"}]}}`)
		}, "IO error"),
		"harvester-4033": want("StopTimeout", func(c *cluster) {
			c.goesSilent(web1)
			c.harvester.Put("virtualmachines/"+web1, `{"status": {"printableStatus": "Stopping"}}`)
			c.vmi(web1, fmt.Sprintf(`{"metadata": {"deletionTimestamp": %q}}`, ago(5*time.Hour)))
		}, "stopping"),
		"harvester-6305": want("NodeNameMismatch", func(c *cluster) {
			c.nodeIs("gpu-server", "ready")
			c.node("gpu-server", `{"status": {"addresses": [{"type": "InternalIP", "address": "192.0.2.80"}]}}`)
			awaitsProvider(c, "gpu-server")
		}, "gpu-server", "no VM"),
		"harvester-5259": want("CloudProviderAbsent", func(c *cluster) {
			c.pod(provider).remove()
			for _, name := range c.machines {
				awaitsProvider(c, name)
			}
			c.pod("rancher-webhook").is("tainted")
		}),
		"harvester-10225": want("CloudProviderCrashing", func(c *cluster) {
			c.awaitsProvider()
			c.pod(provider).is("crashing").logs("F0302 12:00:00.0 1 main.go:84] open /etc/kubernetes/cloud-config: permission denied")
		}, "permission denied"),
		"harvester-4678": want("ComponentUnhealthy", func(c *cluster) {
			c.node(cp, `{"spec": {"taints": [{"key": "node-role.kubernetes.io/etcd", "effect": "NoExecute"}]}}`)
			c.guest.Put("kube-system/daemonsets/kube-vip", `{"metadata": {"generation": 1},
				"spec": {"template": {"spec": {"nodeSelector": {"node-role.kubernetes.io/control-plane": "true"}}}},
				"status": {"desiredNumberScheduled": 0, "observedGeneration": 1}}`)
		}, "kube-vip", "node-role.kubernetes.io/etcd"),
		"rancher-27636": want("ComponentUnhealthy", func(c *cluster) {
			c.pod("rke2-coredns-rke2-coredns").is("crashing").logs("CoreDNS-1.11", `[FATAL] plugin/loop: Loop detected for zone "."`)
			c.pod(clusterAgent).is("crashing").logs("ERROR: Could not resolve host: rancher.example.com")
		}, "coredns", "Loop detected"),
		"rancher-23430": want("ComponentUnhealthy", func(c *cluster) {
			for _, name := range c.machines {
				c.pod("calico-node", name).is("unready").
					logs("2026-03-02 11:59:00.000 [ERROR][51] watchercache.go 150: cannot list ipamblocks: no such resource")
			}
		}, "calico-node", "ipamblocks"),
		"rancher-47255": want("ComponentUnhealthy", func(c *cluster) {
			c.pod(clusterAgent).remove()
			c.guest.Put("cattle-system/events/refused", fmt.Sprintf(`{"type": "Warning", "reason": "FailedCreate",
				"lastTimestamp": %q, "involvedObject": {"kind": "ReplicaSet", "name": "cattle-cluster-agent-6b7f9c8d5"},
				"message": "Error creating: pods is forbidden: violates PodSecurity"}`, ago(10*time.Minute)))
		}, clusterAgent, "violates PodSecurity"),
	})
}

// A model that had not seen the rules has rebuilt each of these from a public report, and written the right answer.
// The text beside each is what diagnose says today, which need not be that answer. Read both when it changes.
func TestRebuiltReports(t *testing.T) {
	files, _ := filepath.Glob("testdata/rebuilt/*.yaml")
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			c := newFurnishedCluster(t)
			c.applyFile(file)
			golden.Equal(t, strings.TrimSuffix(file, ".yaml")+".txt", reportOf(c.viaRancher()))
		})
	}
}
