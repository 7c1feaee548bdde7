package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// toleratedSkew is well within the clock error that certificates and tokens tolerate.
const toleratedSkew = 2 * time.Minute

const systemAgent = "rancher-system-agent"

var joinUnits = []string{systemAgent, "rke2-server", "rke2-agent", "k3s", "k3s-agent"}

// guest is a machine that was visited.
type guest struct {
	*visit
	name string
	// isJoining says that the guest may still be setting itself up.
	isJoining bool
}

// lookInside sets the remedy for a wait that only the guest can explain.
func (m *machine) lookInside(p *problem.Problem) *problem.Problem {
	switch {
	case m.visit == nil:
		return p.Advise("Look inside the guest: run this command with --ssh, --ssh-key or --storage-path.")
	case m.visit.err != nil:
		return p.Advise("SSH cannot connect to the guest. Open the console of VM %s in Harvester, and check its network there.", m.name)
	default:
		return readMore(p, "run in the guest: journalctl -u rancher-system-agent -u 'rke2-*' -u 'k3s*'")
	}
}

// installUnit runs Rancher's script in an Ignition guest.
const installUnit = "harvester-install"

// guestRule is a check that needs one section of the probe's output. without says why it is skipped if that is absent.
type guestRule struct {
	name, needs, without string
	judge                func(guest, *review)
}

// The rules that a rehearsal has too.
var (
	routeRule    = guestRule{"default route", "default-routes", "the guest has no ip command", guest.route}
	clockRule    = guestRule{"clock", "time", "the guest has no date command", guest.clock}
	packagesRule = guestRule{"packages", "missing", "they could not be listed", guest.packages}
)

func (g guest) observe() []*review {
	if g.err != nil {
		return []*review{{Check: problem.Check{Name: g.name + ": " + visitCheck, Skipped: quote(g.err.Error())}}}
	}
	const noSystemd, noURL = "the guest has no systemd", "the guest has no curl, or no install script that names Rancher"
	firstBoot := guestRule{"cloud-init", "cloud-init", "cloud-init has left no status", guest.cloudInit}
	if g.has("ignition") {
		firstBoot = guestRule{"Ignition's install unit", "unit " + installUnit, noSystemd, guest.ignitionUnit}
	}
	return g.apply(g.name+": ",
		routeRule,
		guestRule{"memory", "oom", "the kernel's log cannot be read", guest.memory},
		guestRule{"disk", "disk", "the guest has no df command", guest.disk},
		clockRule,
		guestRule{"Rancher's URL", "rancher-exit", noURL, guest.rancher},
		firstBoot,
		guestRule{"install script", "unit " + systemAgent, noSystemd, guest.installScript},
		packagesRule,
		guestRule{"services", "unit " + systemAgent, noSystemd, guest.services})
}

// apply runs the rules, and puts prefix before the name of each check.
func (g guest) apply(prefix string, rules ...guestRule) (reviews []*review) {
	for _, rule := range rules {
		v := &review{Check: problem.Check{Name: prefix + rule.name}}
		switch {
		case g.err != nil:
			v.Skip("it needs SSH")
		case g.has(rule.needs):
			rule.judge(g, v)
		default:
			v.Skip("%s", rule.without)
		}
		reviews = append(reviews, v)
	}
	return reviews
}

func (s sections) has(heading string) bool {
	_, present := s[heading]
	return present
}

// fault adds a failure of one of the guest's parts.
func (g guest) fault(v *review, broken part, p *problem.Problem, said string, awaits ...part) {
	v.seeOn(g.name, observation{Problem: p, part: broken, said: said, awaits: awaits})
}

func (g guest) route(v *review) {
	if g.sections["default-routes"] == "" {
		routeless := problem.New(problem.NoDefaultRoute, "guest %s has no default route", g.name)
		g.fault(v, guestPart, routeless, g.sections["routes"])
	}
}

// vitalProcess is one of Kubernetes' own, as the kernel names it.
var vitalProcess = regexp.MustCompile(`\((kube|etcd|rke2|k3s|containerd)`)

func (g guest) memory(v *review) {
	if killed := g.sections["oom"]; killed != "" {
		o := observation{
			Problem: problem.New(problem.OutOfMemory, "the kernel of %s has killed processes for lack of memory", g.name),
			kind:    hint, part: guestPart, awaits: []part{sizePart}, said: killed,
		}
		if vitalProcess.MatchString(killed) {
			o.kind = failure
		}
		v.seeOn(g.name, o)
	}
	var cpus, kibibytes int64
	if _, err := fmt.Sscan(g.sections["size"], &cpus, &kibibytes); err == nil && g.has("control-plane") {
		v.observeSize(g.name, cpus, kibibytes<<10)
	}
}

var fullDisk = regexp.MustCompile(`(?m)^.* (99|100)% .*$`)

func (g guest) disk(v *review) {
	if full := fullDisk.FindString(g.sections["disk"]); full != "" {
		g.fault(v, guestPart, problem.New(problem.DiskFull, "the disk of guest %s is full", g.name), full)
	}
	if errors := g.sections["kernel"]; errors != "" {
		stalled := problem.New(problem.GuestUnresponsive, "the kernel of %s has logged errors or stalls", g.name)
		v.seeOn(g.name, observation{
			Problem: readMore(stalled, "run in the guest: dmesg"),
			kind:    hint, part: guestPart, awaits: []part{hostPart, vmPart}, said: errors,
		})
	}
}

func (g guest) clock(v *review) {
	seconds, err := strconv.ParseInt(g.sections["time"], 10, 64)
	if err != nil {
		v.Skip("the guest's time cannot be read")
		return
	}
	if now := time.Unix(seconds, 0); now.Before(g.began.Add(-toleratedSkew)) || now.After(g.ended.Add(toleratedSkew)) {
		g.fault(v, clockPart, problem.New(problem.ClockSkew, "the clock of %s is %s off this computer's",
			g.name, now.Sub(g.began).Abs().Round(time.Minute)), "")
	}
}

func (g guest) rancher(v *review) {
	url, exit := g.sections["rancher-url"], g.sections["rancher-exit"]
	o := observation{part: rancherURLPart}
	o.said, _, _ = strings.Cut(g.sections["rancher-error"], "\n")
	switch { // These are curl's exit codes.
	case g.has("strict-without-ca"):
		o.Problem = problem.New(problem.StrictWithoutCA,
			"the install script in %s stops, because Rancher's agent-tls-mode is strict and its cacerts setting is empty", g.name)
	case exit == "0":
		return
	case exit == "6":
		o.Problem = problem.New(problem.RancherUnresolved, "guest %s cannot resolve Rancher at %s", g.name, url)
		o.awaits = []part{guestPart, dnsServerPart}
	case exit == "22":
		o.Problem = problem.New(problem.RancherUnreachable,
			"guest %s gets an HTTP error from Rancher at %s", g.name, url).
			Advise("Allow the VM network through the ingress, firewall or proxy in front of Rancher. For a 5xx error, check that Rancher runs.")
	case isUnverified(exit):
		o.Problem = problem.New(problem.RancherUnverified, "guest %s cannot verify Rancher at %s", g.name, url)
		o.awaits = []part{clockPart}
	default:
		o.Problem = problem.New(problem.RancherUnreachable, "guest %s cannot reach Rancher at %s", g.name, url)
		o.awaits = []part{guestPart, conflictPart}
	}
	v.seeOn(g.name, o)
}

// isUnverified reports whether curl's exit code means a TLS failure.
func isUnverified(exit string) bool { return slices.Contains([]string{"35", "51", "60", "77"}, exit) }

func (g guest) packages(v *review) {
	if missing := strings.Fields(g.sections["missing"]); len(missing) > 0 {
		lacking := problem.New(problem.PackageMissing, "guest %s lacks %s", g.name, strings.Join(missing, " and "))
		g.fault(v, packagesPart, lacking, "", guestPart, dnsServerPart)
	}
}
