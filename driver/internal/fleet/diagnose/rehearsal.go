package diagnose

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/guest/cloudinit"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// Rehearsal checks over SSH whether a new machine, which has no install script from Rancher, could join.
type Rehearsal struct {
	Machine, Address, User string
	Port                   int
	Key                    []byte
	IsIgnition             bool

	// Agent is how the guest would call Rancher, Provider how it would call Harvester, and Registry its images.
	Agent    rancher.AgentCall
	Provider kube.Target
	Registry rancher.Registry
	// These say why Agent, Provider or Registry is unknown. With no provider and no reason, the cluster has none.
	WithoutAgent, WithoutProvider, WithoutRegistry string

	// ReachWithin bounds the wait for a first connection, and SettleWithin the wait for the end of the first boot.
	ReachWithin, SettleWithin time.Duration
}

// Run waits until the guest has set itself up, and judges it.
func (r Rehearsal) Run(ctx context.Context) ([]problem.Check, []*Finding) {
	began := time.Now()
	checks, findings := r.judge(r.await(ctx))
	checks[0].Took = time.Since(began)
	return checks, findings
}

// await probes the guest until it has settled. It retries through a reboot, and until the guest has created the user.
func (r Rehearsal) await(ctx context.Context) *visit {
	const pause = 2 * time.Second
	l := login{IPAddress: r.Address, SSHUser: r.User, SSHPort: r.Port, key: r.Key}
	if r.Address == "" {
		return &visit{err: errors.New("the guest's address is not known")}
	}
	for began, wasReached := time.Now(), false; ; {
		isPatient := time.Since(began) < r.SettleWithin
		seen := newVisit(func() (string, error) { return probe(ctx, l, r.variables(isPatient)) })
		wasReached = wasReached || !errors.As(seen.err, &unreachable{})
		hasSettled := seen.err == nil && !seen.has("setting-up")
		isUnreachable := !wasReached && time.Since(began) >= r.ReachWithin
		if hasSettled || !isPatient || isUnreachable {
			return seen
		}
		if !bounded.Sleep(ctx, pause) {
			return &visit{err: errors.New("the wait was interrupted")}
		}
	}
}

func (r Rehearsal) variables(isPatient bool) string {
	script := "# As Rancher would write it.\n"
	if r.Agent.URL != "" {
		for line := range strings.Lines(cloudinit.ShellVariables(r.Agent.Variables())) {
			script += "export " + line
		}
	}
	return cloudinit.ShellVariables(map[string]string{
		"rehearsal": script, "is_patient": strconv.FormatBool(isPatient), "dns_name": r.dnsName(),
		"harvester": strings.TrimSuffix(r.Provider.Server, "/"), "harvester_ca": string(r.Provider.CA),
		"harvester_is_insecure": strconv.FormatBool(r.Provider.Insecure),
		"registries":            strings.Join(r.Registry.Endpoints, " "), "registry_ca": string(r.Registry.CA),
		"registry_is_insecure": strconv.FormatBool(r.Registry.Insecure),
		"registry_proxies":     cloudinit.ShellVariables(r.Registry.Proxies),
	})
}

// dnsName returns a name that a node must resolve, or "". With a proxy, the node need not resolve Rancher's name.
func (r Rehearsal) dnsName() string {
	servers := []string{r.Provider.Server}
	if len(r.Agent.Proxies) == 0 {
		servers = []string{r.Agent.URL, r.Provider.Server}
	}
	for _, server := range servers {
		if parsed, err := url.Parse(server); err == nil && parsed.Hostname() != "" {
			if _, err := netip.ParseAddr(parsed.Hostname()); err != nil {
				return parsed.Hostname()
			}
		}
	}
	return ""
}

func (r Rehearsal) judge(seen *visit) ([]problem.Check, []*Finding) {
	login := &review{Check: problem.Check{Name: "SSH login"}}
	if errors.As(seen.err, &unreachable{}) {
		login.Skip("%s; this computer may have no route to that network, or the guest no route back",
			quote(seen.err.Error()))
	} else if seen.err != nil {
		login.Skip("%s", quote(seen.err.Error()))
	}
	firstBoot := guestRule{"cloud-init in the guest", "cloud-init", "cloud-init has left no status", r.cloudInit}
	if r.IsIgnition {
		passes := func(guest, *review) {} // A guest in which Ignition fails never gets as far as SSH.
		firstBoot = guestRule{"Ignition", "ignition", "Ignition has not written the driver's files", passes}
	}
	const noCurl = "the guest has no curl"
	withoutRegistry := cmp.Or(r.WithoutRegistry, "the guest has no curl, or has images of its own")
	rules := []guestRule{
		firstBoot, packagesRule, routeRule,
		{"DNS", "nameservers", "its servers could not be listed", r.dns},
		clockRule,
		{"Rancher's URL", "rancher-exit", cmp.Or(r.WithoutAgent, noCurl), guest.rancher},
		{"the registry of RKE2's images", "registry-exit", withoutRegistry, r.registry},
	}
	if r.Provider.Server != "" || r.WithoutProvider != "" {
		rules = append(rules, guestRule{
			"Harvester's API, for the cloud provider", "harvester-exit", cmp.Or(r.WithoutProvider, noCurl), r.harvester,
		})
	}
	return conclude(append([]*review{login}, guest{visit: seen, name: r.Machine}.apply("", rules...)...))
}

// cloudInit also fails if cloud-init is still running, because Rancher's script would run only at its end.
func (r Rehearsal) cloudInit(g guest, v *review) {
	g.cloudInit(v)
	if status, err := g.cloudInitStatus(); err == nil && status.running && len(v.observations) == 0 {
		v.Skipped = ""
		slow := problem.New(problem.CloudInitFailed, "cloud-init has not finished in guest %s after %s",
			g.name, r.SettleWithin)
		g.fault(v, firstBootPart, slow, "")
	}
}

func (r Rehearsal) dns(g guest, v *review) {
	servers := strings.Join(strings.Fields(g.sections["nameservers"]), ", ")
	switch name := r.dnsName(); {
	case servers == "":
		g.fault(v, dnsServerPart, problem.New(problem.NoDNS, "guest %s has no DNS server", g.name), "", guestPart)
	case !g.has("resolved"):
		v.Skip("it has the servers %s, and there is no name to try on them", quote(servers))
	case g.sections["resolved"] == "":
		unresolved := problem.New(problem.NoDNS, "guest %s cannot resolve %s with its DNS servers, %s",
			g.name, name, servers).
			Advise("Check that the VM network reaches those servers, and that they know the name.")
		g.fault(v, dnsServerPart, unresolved, "", guestPart)
	}
}

func (r Rehearsal) harvester(g guest, v *review) {
	reason, _, _ := strings.Cut(g.sections["harvester-error"], "\n")
	switch exit, server := g.sections["harvester-exit"], r.Provider.Server; {
	case exit == "0":
	case isUnverified(exit):
		unverified := problem.New(problem.CloudProviderConfig,
			"guest %s cannot verify Harvester at %s", g.name, server).
			Advise("Generate the cloud provider's kubeconfig again, with Harvester's present CA.")
		g.fault(v, providerPart, unverified, reason, clockPart)
	default:
		cutOff := problem.New(problem.CloudProviderCutOff, "guest %s cannot reach Harvester at %s", g.name, server)
		g.fault(v, providerPart, cutOff, reason, guestPart)
	}
}

func (r Rehearsal) registry(g guest, v *review) {
	exit := g.sections["registry-exit"]
	if exit == "0" {
		return
	}
	unreachable := problem.New(problem.RegistryUnreachable, "guest %s cannot pull from %s",
		g.name, strings.Join(r.Registry.Endpoints, " or "))
	if isUnverified(exit) {
		unreachable.Advise("Give the cluster that registry's CA, as its caBundle in rkeConfig.registries.configs.")
	}
	g.fault(v, servicePart, unreachable, g.sections["registry-error"], guestPart, dnsServerPart)
}
