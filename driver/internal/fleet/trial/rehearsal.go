package trial

import (
	"context"
	"errors"
	"net/netip"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/diagnose"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/sshkey"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// rehearsal collects the endpoints that a node of the pool's cluster must reach.
func (t *Trial) rehearsal(ctx context.Context, address netip.Addr, key *sshkey.Pair) diagnose.Rehearsal {
	s := t.Exam.Input.Spec
	r := diagnose.Rehearsal{
		Machine: s.Name, User: s.SSH.User, Port: s.SSH.Port, Key: key.Private, IsIgnition: s.Ignition,
		ReachWithin: t.ReachWithin, SettleWithin: s.CreateTimeout,
	}
	if address.IsValid() {
		r.Address = address.String()
	}
	r.Agent, r.WithoutAgent = agentOf(t.Doctor.Fleet, t.Exam.Pool)
	r.Provider, r.WithoutProvider = providerOf(t.Exam.Pool, t.Doctor.Fleet.Secrets(ctx))
	r.Registry, r.WithoutRegistry = registryOf(t.Doctor.Fleet, t.Exam.Pool)
	return r
}

func agentOf(f *fleet.Fleet, pool *fleet.Pool) (_ rancher.AgentCall, whyUnknown string) {
	if !f.IsRanchers {
		return rancher.AgentCall{}, "only Rancher knows its URL; use --cluster and --pool"
	}
	switch call := rancher.AgentCallOf(f.Settings, pool.Cluster.Setup); {
	case call.URL == "":
		return rancher.AgentCall{}, "Rancher's setting server-url is empty"
	case call.Proxies.NeedLogin():
		return rancher.AgentCall{}, proxyNeedsLogin
	default:
		return call, ""
	}
}

const proxyNeedsLogin = "its proxy needs a login, and the driver sends no credentials to a guest whose SSH host key is unknown"

func registryOf(f *fleet.Fleet, pool *fleet.Pool) (_ rancher.Registry, whyUnknown string) {
	switch registry, isClusters := rancher.RegistryOf(f.Settings, pool.Cluster.Setup); {
	case !isClusters && !f.IsRanchers:
		return rancher.Registry{}, "only Rancher knows which registry the nodes use; use --cluster and --pool"
	case registry.Proxies.NeedLogin():
		return rancher.Registry{}, proxyNeedsLogin
	default:
		return registry, ""
	}
}

// providerOf returns the cloud provider's server, or why it is unknown.
// Both are empty for a cluster that does not use Harvester's cloud provider.
func providerOf(pool *fleet.Pool, secrets rancher.SecretReader) (target kube.Target, whyUnknown string) {
	c := pool.Cluster
	if !pool.HasCluster() {
		return target, "without a Cluster, the server that the cloud provider connects to is unknown"
	}
	if len(c.Unknown) > 0 {
		return target, "the cluster's settings are unknown until apply, or sensitive"
	}
	provider := c.Setup.ProviderOf(pool.Pool)
	if !provider.IsHarvester {
		return target, ""
	} else if provider.Config == "" {
		return target, "the cluster has no cloud-provider-config"
	}
	kubeconfig, err := provider.Kubeconfig(c.Name, secrets)
	if errors.Is(err, fleet.ErrSecretUnseen) {
		return target, "the Secret of the cloud-provider-config is not available"
	} else if err == nil {
		target, err = doctor.ProviderTarget(kubeconfig)
	}
	if err != nil {
		return kube.Target{}, problem.From(err).Seen
	}
	return target, ""
}
