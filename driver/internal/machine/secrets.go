package machine

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func (m *Machine) secrets() kube.Resource[corev1.Secret] {
	return m.client.Secrets(m.settings.Namespace)
}

// keepSharedSecrets detaches the Secrets that other VMs use from vm, so that they are not garbage-collected with it.
func (m *Machine) keepSharedSecrets(
	ctx context.Context, vm *kubevirtv1.VirtualMachine, decision ownership.Decision,
) error {
	for name := range decision.SharedSecrets {
		if err := m.settleSecret(ctx, name, vm, decision); err != nil {
			return err
		}
	}
	return nil
}

func (m *Machine) removeSecretAndAddresses(
	ctx context.Context, vm *kubevirtv1.VirtualMachine, decision ownership.Decision,
) error {
	err := m.settleSecret(ctx, manifest.SecretName(m.Name), vm, decision)
	if m.ID == "" && kube.Forbidden(err) {
		return nil // The stock driver's Secret goes with its owner.
	}
	if err != nil || !m.HasRanges || m.ID == "" {
		return err
	}
	return ipam.Release(ctx, m.client, m.ID, m.settings.Namespace, m.LeaseNamespaces)
}

// settleSecret deletes or keeps a Secret, if it is the machine's.
func (m *Machine) settleSecret(
	ctx context.Context, name string, vm *kubevirtv1.VirtualMachine, decision ownership.Decision,
) error {
	secret, err := m.secrets().Get(ctx, name)
	if secret == nil {
		return err
	}
	switch ruling := m.JudgeSecret(secret, vm, decision); ruling.Fate {
	case ownership.Delete:
		return m.secrets().Delete(ctx, secret)
	case ownership.Keep:
		change := m.keptMark(secret)
		change.Owners = slices.DeleteFunc(append([]metav1.OwnerReference{}, secret.OwnerReferences...),
			func(owner metav1.OwnerReference) bool { return vm != nil && owner.UID == vm.UID })
		if _, err := m.secrets().Patch(ctx, secret, change); err != nil {
			return err
		}
		m.log.Warn(problem.New(problem.LeftInPlace, "Secret %s stays, because %s", name, ruling.Reason))
	}
	return nil
}
