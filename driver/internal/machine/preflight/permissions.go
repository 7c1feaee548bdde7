package preflight

import (
	"context"
	"fmt"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/input"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

type permission struct {
	group, resource string
	verbs           []string
}

const (
	kubevirtGroup = "kubevirt.io"
	// CreateRightsCheck is the name of the check of the permissions that a create needs.
	CreateRightsCheck = "permissions to create"
)

func (i *inspector) mayCreate(ctx context.Context, check *problem.Check) {
	i.may(ctx, check, []string{"create", "get", "list", "patch", "delete"},
		permission{kubevirtGroup, "virtualmachines", []string{"create", "get"}},
		permission{kubevirtGroup, "virtualmachineinstances", []string{"get"}},
		permission{"", "secrets", []string{"create", "get", "patch"}})
}

func (i *inspector) mayRemove(ctx context.Context, check *problem.Check) {
	i.may(ctx, check, []string{"list", "delete"},
		permission{kubevirtGroup, "virtualmachines", []string{"delete", "list"}},
		permission{"", "persistentvolumeclaims", []string{"get", "list", "delete"}},
		permission{"", "secrets", []string{"delete"}})
}

// CheckRightsToRemove checks only the permissions that a removal needs.
func (s *Shared) CheckRightsToRemove(ctx context.Context, client *kube.Client, of *spec.Spec) (check problem.Check) {
	(&inspector{Input: input.Input{Spec: of}, client: client, shared: s}).mayRemove(ctx, &check)
	return check
}

// may checks the needed permissions, and also rangeVerbs on ConfigMaps if the machine leases addresses.
func (i *inspector) may(ctx context.Context, check *problem.Check, rangeVerbs []string, needed ...permission) {
	if i.Spec.HasRanges() {
		needed = append(needed, permission{"", "configmaps", rangeVerbs})
	}
	lacking, err := i.shared.rights.Own(i.client, fmt.Sprint(i.Spec.Namespace, needed), func() ([]string, error) {
		return i.lacking(ctx, needed)
	})
	if readable(check, err) && len(lacking) > 0 {
		check.Fail(problem.Forbidden, "in namespace %s, the credential may not %s",
			i.Spec.Namespace, strings.Join(lacking, ", "))
	}
}

func (i *inspector) lacking(ctx context.Context, needed []permission) (lacking []string, _ error) {
	for _, p := range needed {
		for _, verb := range p.verbs {
			allowed, err := i.client.Allowed(ctx, authorizationv1.ResourceAttributes{
				Namespace: i.Spec.Namespace,
				Group:     p.group,
				Resource:  p.resource,
				Verb:      verb,
			})
			if err != nil {
				return nil, err
			}
			if !allowed {
				lacking = append(lacking, verb+" "+p.resource)
			}
		}
	}
	return lacking, nil
}
