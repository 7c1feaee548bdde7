package standin

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
)

// Harvester is a stand-in with one host, image, network and class. Each new VM gets its PVCs, and runs at once.
type Harvester struct {
	*API
	booted map[string]bool
}

// StartHarvester starts a Harvester that has no VM yet.
func StartHarvester(t *testing.T) *Harvester {
	h := &Harvester{booted: map[string]bool{}, API: Start(t, map[string]string{
		"settings/server-version": `{"value": "v1.6.1"}`,
		"namespaces/lab":          `{}`,
		"virtualmachineimages/ubuntu": `{"spec": {"displayName": "Ubuntu"}, "status": {"storageClassName": "of-ubuntu",
			"virtualSize": 3758096384, "conditions": [{"type": "Imported", "status": "True"}]}}`,
		"network-attachment-definitions/vlan10": `{"metadata": {"labels": {
			"network.harvesterhci.io/clusternetwork": "mgmt", "network.harvesterhci.io/vlan-id": "10"}}}`,
		"storageclasses/longhorn": `{"provisioner": "driver.longhorn.io", "parameters": {"migratable": "true"},
			"metadata": {"annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}}`,
		"nodes/host-1": `{"metadata": {"labels": {"kubevirt.io/schedulable": "true"}}, "status": {
			"conditions": [{"type": "Ready", "status": "True"}], "allocatable": {"cpu": "16", "memory": "64Gi"}}}`,
	})}
	h.DryRuns["virtualmachines"] = `{"kind": "Any", "spec": {"template": {"spec": {"domain": {"resources": {
		"requests": {"cpu": "125m", "memory": "4Gi"}}}}}}}`
	h.Before(func(request string) {
		if request == "PATCH secrets" { // Create's next write after the VM.
			h.bootNewVMs()
		}
	})
	return h
}

func (h *Harvester) bootNewVMs() {
	for _, key := range h.Keys() {
		if name, isVM := strings.CutPrefix(key, "virtualmachines/"); isVM {
			h.Boot(name, fmt.Sprintf("192.0.2.%d", 11+len(h.booted)))
		}
	}
}

// Boot gives a VM its PVCs and runs it, and reports whether that was the first time.
func (h *Harvester) Boot(vm, address string) bool {
	if h.booted[vm] {
		return false
	}
	h.booted[vm] = true
	var claims []json.RawMessage
	stored := metadataOf([]byte(h.Object("virtualmachines/" + vm)))
	templates := stored.Annotations["harvesterhci.io/volumeClaimTemplates"]
	_ = json.Unmarshal([]byte(templates), &claims) // A VM that a test has written may have none.
	for _, claim := range claims {
		h.Put("persistentvolumeclaims/"+metadataOf(claim).Name, string(claim))
		h.Put("persistentvolumeclaims/"+metadataOf(claim).Name, fmt.Sprintf(
			`{"metadata": {"creationTimestamp": %q}, "status": {"phase": "Bound"}}`, Now.Format(time.RFC3339)))
	}
	h.Run(vm, address)
	return true
}

// Run gives a VM a guest that reports an address.
func (h *Harvester) Run(vm, address string) {
	h.Put("virtualmachines/"+vm, `{"spec": {"runStrategy": "RerunOnFailure"},
		"status": {"printableStatus": "Running", "runStrategy": "RerunOnFailure"}}`)
	h.Put("virtualmachineinstances/"+vm, fmt.Sprintf(`{
		"metadata": {"uid": %q, "ownerReferences": [{"kind": "VirtualMachine", "uid": %q, "controller": true}]},
		"status": {"phase": "Running", "nodeName": "host-1",
			"conditions": [{"type": "AgentConnected", "status": "True"}],
			"interfaces": [{"name": "nic-0", "ipAddress": %[1]q,
				"ipAddresses": [%[1]q]}]}}`, address, "virtualmachines/"+vm))
}
