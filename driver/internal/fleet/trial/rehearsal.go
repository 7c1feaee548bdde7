package trial

import (
	"errors"
	"net/netip"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/diagnose"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/sshkey"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// rehearsal gathers what the pool's cluster would have a node call.
func (t *Trial) rehearsal(address netip.Addr, key *sshkey.Pair) diagnose.Rehearsal {
	s := t.Pool.Input.Spec
	r := diagnose.Rehearsal{
		Machine: s.Name, User: s.SSH.User, Port: s.SSH.Port, Key: key.Private, IsIgnition: s.Ignition,
		ReachWithin: t.ReachWithin, SettleWithin: s.CreateTimeout,
	}
	if address.IsValid() {
		r.Address = address.String()
	}
	r.Agent, r.WithoutAgent = agentOf(t.Pool)
	r.Provider, r.WithoutProvider = providerOf(t.Pool)
	return r
}

func agentOf(pool doctor.Loaded) (_ rancher.AgentCall, without string) {
	if pool.Settings == nil {
		return rancher.AgentCall{}, "only Rancher knows it; use --cluster and --pool"
	}
	switch call := rancher.AgentCallOf(pool.Settings, pool.Draft.Cluster.Setup); {
	case call.URL == "":
		return rancher.AgentCall{}, "Rancher's setting server-url is empty"
	case call.NeedsProxyLogin():
		return rancher.AgentCall{}, "its proxy needs a login, which is sent to no guest whose host key is unknown"
	default:
		return call, ""
	}
}

// providerOf returns nothing for a cluster that does not use Harvester's.
func providerOf(pool doctor.Loaded) (target kube.Target, without string) {
	c := pool.Draft.Cluster
	if c == nil {
		return target, "no Cluster is at hand to say where the cloud provider goes"
	}
	provider := c.Setup.ProviderOf(pool.Draft.Pool)
	if !provider.IsHarvester {
		return target, ""
	} else if provider.Config == "" {
		return target, "the cluster has no cloud-provider-config"
	}
	kubeconfig, err := provider.Kubeconfig(c.Name, pool.Secrets)
	if errors.Is(err, doctor.ErrSecretUnseen) {
		return target, "the Secret of the cloud-provider-config is not at hand"
	} else if err == nil {
		target, err = doctor.ProviderTarget(kubeconfig)
	}
	if err != nil {
		return kube.Target{}, problem.From(err).Seen
	}
	return target, ""
}
