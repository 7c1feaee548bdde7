package ownership

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
)

// secretNames returns the Secrets that may be deleted with the machine. vm is the machine's own, or nil.
func (m SavedMachine) secretNames(vm *kubevirtv1.VirtualMachine) []string {
	return append(manifest.UsedSecrets(vm), manifest.SecretName(m.Name))
}

// sharedSecrets maps each of the machine's Secrets that another VM uses to that VM's name.
// A restored copy of an Ignition guest is one such VM, because Harvester copies only NoCloud Secrets.
func (m SavedMachine) sharedSecrets(w World) map[string]string {
	shared := map[string]string{}
	own := m.secretNames(w.VM)
	for _, other := range w.otherVMs() {
		for _, name := range manifest.UsedSecrets(other) {
			if slices.Contains(own, name) {
				shared[name] = other.Name
			}
		}
	}
	return shared
}

// JudgeSecret returns a Secret's fate, or no fate if the Secret is not the machine's. vm is the machine's own, or nil.
func (m SavedMachine) JudgeSecret(secret *corev1.Secret, vm *kubevirtv1.VirtualMachine, decision Decision) Ruling {
	hasOwnID := m.ID != "" && secret.Labels[manifest.MachineID] == m.ID
	switch user := decision.SharedSecrets[secret.Name]; {
	case !hasOwnID && !manifest.HasOwner(secret, vm):
		return Ruling{}
	case user != "":
		return Ruling{Keep, "VM " + user + " uses it"}
	case manifest.IsKept(secret):
		return Ruling{Keep, "it is marked as kept"}
	default:
		return Ruling{Delete, "it is the machine's"}
	}
}
