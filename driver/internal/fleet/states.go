package fleet

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Saved is what rancher-machine has stored for a machine.
type Saved = rancher.Saved

// EachSaved calls visit for each machine that has a Secret for its state.
// It makes one request for each workspace, and keeps nothing.
func (f *Fleet) EachSaved(ctx context.Context, machines []*Machine, visit func(*Machine, Saved)) error {
	bySecret := map[spec.Ref]*Machine{}
	workspaces := map[string]bool{}
	for _, machine := range machines {
		bySecret[rancher.StateSecret(machine.Workspace, machine.Name)] = machine
		workspaces[machine.Workspace] = true
	}
	for workspace := range workspaces {
		err := f.Server.EachState(ctx, workspace, func(secret *corev1.Secret) {
			if machine := bySecret[spec.Ref{Namespace: workspace, Name: secret.Name}]; machine != nil {
				visit(machine, rancher.ReadState(secret))
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Guest connects to a cluster through Rancher. It sends that cluster no request.
func (f *Fleet) Guest(ctx context.Context, c spec.Ref) (*kube.Client, error) {
	access, err := f.Server.GuestAccess(ctx, c, f.Settings)
	if err != nil {
		return nil, err
	}
	return kube.ConnectImpatiently(access, problem.GuestThroughRancher)
}
