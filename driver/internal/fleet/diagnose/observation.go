package diagnose

import (
	"slices"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// observation says that an object is not in its good state, in the object's own words. It does not say why.
// The table of known causes may add that, and arrange puts observations in order by what each one awaits.
type observation struct {
	// Problem is what is reported unless a known cause matches. Its remedy holds whatever the cause is.
	*problem.Problem
	kind kind
	// name is the object, as the problem's text names it. Observations that differ only in that are merged.
	name     string
	machines []string

	// part is what does not work. awaits are the parts of the same machines that may be the reason, and
	// awaitsOthers those of other machines or objects.
	part         part
	awaits       []part
	awaitsOthers []need

	// said is the object's conditions and events, one to a line, and log is the end of its log.
	said, log string
	// isNoisy says that the log has errors even when all is well, so only a known cause counts.
	isNoisy bool
	// origin, subject and facts choose the known causes that may match. A cause's remedy can also quote facts.
	origin  origin
	subject string
	facts   facts
	// nextStep follows any remedy.
	nextStep string
}

// kind says how much an observation proves. The strongest comes first.
type kind int

const (
	// failure is an error of the object's own.
	failure kind = iota
	// risk is a real fault that a healthy cluster may have too. It is a cause only of what awaits it.
	risk
	// symptom is an error that other faults are known to produce.
	symptom
	// hint is an error in the log of something that runs. It can explain only a wait.
	hint
	// overdue is a wait that has outlasted its usual time.
	overdue
	// usual is a wait within its usual time. It is reported only as the effect of a fault.
	usual
)

// isFault reports whether an observation of this kind is reported even if it explains nothing.
func (k kind) isFault() bool { return k == failure || k == symptom || k == overdue }

// mayExplain reports whether k can be the cause of effect. An error must not be hidden behind a wait or a guess.
func (k kind) mayExplain(effect kind) bool {
	switch {
	case k == usual:
		return false
	case effect == failure, effect == risk:
		return k == failure || k == risk
	case effect == symptom:
		return k != hint
	case effect == hint:
		return k < hint
	default:
		return true
	}
}

func waitIf(isUsual bool) kind {
	if isUsual {
		return usual
	}
	return overdue
}

// origin is the sort of object that an observation is about.
type origin string

const (
	fromRancher  origin = "rancher"
	fromJob      origin = "job"
	fromVM       origin = "vm"
	fromScript   origin = "script"
	fromService  origin = "service"
	fromPod      origin = "pod"
	fromVolume   origin = "volume"
	fromBalancer origin = "balancer"
)

// facts are names, such as that of the object's namespace. Further evidence is a fact with any value but "".
type facts map[string]string

func factIf(holds bool) string {
	if holds {
		return "yes"
	}
	return ""
}

// part is something that a cluster needs.
type part string

// The parts that each machine, pool or volume has for itself.
const (
	hostPart     part = "host"
	jobPart      part = "job"
	vmPart       part = "vm"
	hotPlugPart  part = "hot-plug"
	conflictPart part = "address of its own"
	// guestPart is the operating system's route, address, memory and disk.
	guestPart      part = "guest"
	sizePart       part = "size"
	packagesPart   part = "packages"
	clockPart      part = "clock"
	dnsServerPart  part = "DNS server"
	firstBootPart  part = "first boot"
	rancherURLPart part = "Rancher's URL"
	installPart    part = "install"
	servicePart    part = "service"
	nodePart       part = "node"
	nodeNamePart   part = "node name"
	proxyPart      part = "kube-proxy"
	cniPart        part = "cni"
	// joinPart is Rancher's own view of a machine.
	joinPart       part = "join"
	volumePart     part = "volume"
	poolPart       part = "pool"
	poolConfigPart part = "pool config"
)

// The parts that all machines share.
const (
	plannerPart        part = "planner"
	credentialPart     part = "credential"
	apiPart            part = "api"
	providerPart       part = "provider"
	providerConfigPart part = "provider config"
	cniControlPart     part = "cni control"
	dnsPart            part = "dns"
	agentPart          part = "agent"
	csiPart            part = "csi"
	kubeVIPPart        part = "kube-vip"
	addOnPart          part = "add-on"
)

var sharedParts = []part{
	plannerPart, credentialPart, apiPart, providerPart, providerConfigPart, cniControlPart, dnsPart,
	agentPart, csiPart, kubeVIPPart, addOnPart,
}

// Each of these stands for several parts.
const (
	// runningGuest is all that a machine needs before its node can work.
	runningGuest part = "running guest"
	wholeMachine part = "machine"
	podNetwork   part = "network"
)

var partGroups = map[part][]part{
	runningGuest: {hostPart, jobPart, vmPart, conflictPart, guestPart, rancherURLPart, installPart, servicePart},
	podNetwork:   {proxyPart, cniPart, cniControlPart},
	wholeMachine: {runningGuest, podNetwork, nodePart, apiPart},
}

// need is a part of the named machine or pool. With no name, it is that part of any machine or pool.
type need struct {
	part part
	name string
}

// needsOf returns the parts of each name, or of any if there is no name.
func needsOf(names []string, parts ...part) (needs []need) {
	for _, p := range parts {
		switch {
		case partGroups[p] != nil:
			needs = append(needs, needsOf(names, partGroups[p]...)...)
		case len(names) == 0 || slices.Contains(sharedParts, p):
			needs = append(needs, need{part: p})
		default:
			for _, name := range names {
				needs = append(needs, need{p, name})
			}
		}
	}
	return needs
}

// review is a check, with what its rules have observed.
type review struct {
	problem.Check
	observations []observation
}

func (v *review) see(o observation) { v.observations = append(v.observations, o) }

// seeOn adds an observation of one machine.
func (v *review) seeOn(machine string, o observation) {
	o.name, o.machines = machine, []string{machine}
	v.see(o)
}

// readMore sets the remedy for a fault whose cause is not known.
func readMore(p *problem.Problem, format string, args ...any) *problem.Problem {
	return p.Advise(unknownCause+"To read more, "+format, args...)
}

const unknownCause = "No known cause matches. "
