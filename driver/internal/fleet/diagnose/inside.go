package diagnose

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// toleratedSkew is well inside what certificates and tokens bear.
const toleratedSkew = 2 * time.Minute

const systemAgent = "rancher-system-agent"

var joinUnits = []string{systemAgent, "rke2-server", "rke2-agent", "k3s", "k3s-agent"}

// guest is a machine that was visited.
type guest struct {
	*visit
	name string
}

// installUnit runs Rancher's script in an Ignition guest.
const installUnit = "harvester-install"

// guestRule is a check that needs one section of the probe's output, and says why it is skipped without.
type guestRule struct {
	name, needs, without string
	judge                func(*review)
}

func judgeVisit(name string, seen *visit) []*review {
	if seen.err != nil {
		return []*review{{Check: problem.Check{Name: name + ": " + visitCheck, Skipped: quote(seen.err.Error())}}}
	}
	g := guest{seen, name}
	firstBoot := guestRule{"cloud-init", "cloud-init", "cloud-init has left no status", g.cloudInit}
	if g.has("ignition") {
		firstBoot = guestRule{
			"Ignition's install unit", "unit " + installUnit, "the guest has no systemd", g.ignitionUnit,
		}
	}
	return g.apply(name+": ",
		g.routeRule(),
		guestRule{"memory", "oom", "the kernel's log cannot be read", g.memory},
		g.clockRule(),
		guestRule{rancherRule, "rancher-exit", "the guest has no curl, or no install script that names Rancher",
			g.rancher},
		firstBoot,
		guestRule{"install script", "unit " + systemAgent, "the guest has no systemd", g.installScript},
		g.packagesRule(),
		guestRule{"services", "unit " + systemAgent, "the guest has no systemd", g.services})
}

const rancherRule = "Rancher's URL"

func (g guest) routeRule() guestRule {
	return guestRule{"default route", "default-routes", "the guest has no ip command", g.route}
}

func (g guest) clockRule() guestRule {
	return guestRule{"clock", "time", "the guest has no date command", g.clock}
}

func (g guest) packagesRule() guestRule {
	return guestRule{"packages", "missing", "they could not be listed", g.packages}
}

// apply puts prefix before the name of each rule's check.
func (g guest) apply(prefix string, rules ...guestRule) (reviews []*review) {
	for _, rule := range rules {
		v := &review{Check: problem.Check{Name: prefix + rule.name}}
		switch {
		case g.err != nil:
			v.Skip("it needs SSH")
		case g.has(rule.needs):
			rule.judge(v)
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

func (g guest) route(v *review) {
	if g.sections["default-routes"] == "" {
		v.find(g.name, problem.NoDefaultRoute, "guest %s has no default route", g.name).showing(g.sections["routes"])
	}
}

func (g guest) memory(v *review) {
	if killed := g.sections["oom"]; killed != "" {
		vital := slices.ContainsFunc([]string{"kube", "etcd", "rke2", "k3s", "containerd"}, func(name string) bool {
			return strings.Contains(killed, "("+name)
		})
		v.find(g.name, problem.OutOfMemory, "the kernel of %s has killed processes for lack of memory", g.name).
			showing(killed).weight = weightIf(!vital, incidental)
	}
	var cpus, kibibytes int64
	if _, err := fmt.Sscan(g.sections["size"], &cpus, &kibibytes); err == nil && g.has("control-plane") {
		v.judgeSize(g.name, cpus, kibibytes<<10)
	}
}

func (g guest) clock(v *review) {
	seconds, err := strconv.ParseInt(g.sections["time"], 10, 64)
	if err != nil {
		v.Skip("the guest's time cannot be read")
		return
	}
	if now := time.Unix(seconds, 0); now.Before(g.began.Add(-toleratedSkew)) || now.After(g.ended.Add(toleratedSkew)) {
		v.find(g.name, problem.ClockSkew, "the clock of %s shows %s, which is %s from this machine's",
			g.name, now.UTC().Format(time.RFC3339), now.Sub(g.began).Abs().Round(time.Minute))
	}
}

func (g guest) rancher(v *review) {
	if g.has("strict-without-ca") {
		v.find(g.name, problem.StrictWithoutCA,
			"the install script in %s stops, because Rancher's agent-tls-mode is strict and its cacerts setting "+
				"is empty", g.name)
		return
	}
	code := problem.RancherUnreachable
	verb := "reach"
	switch exit := g.sections["rancher-exit"]; { // curl's exit codes.
	case exit == "0":
		return
	case exit == "6":
		code = problem.RancherUnresolved
		verb = "resolve"
	case exit == "22":
		status, _, _ := strings.Cut(g.sections["rancher-error"], "\n")
		v.find(g.name, code, "guest %s gets an HTTP error from Rancher at %s", g.name, g.sections["rancher-url"]).
			showing(status).
			Advise("Let the VM network through the ingress, firewall or proxy in front of Rancher; for a 5xx, see " +
				"that Rancher runs.")
		return
	case isUnverified(exit):
		code = problem.RancherUnverified
		verb = "verify"
	}
	reason, _, _ := strings.Cut(g.sections["rancher-error"], "\n")
	v.find(g.name, code, "guest %s cannot %s Rancher at %s", g.name, verb, g.sections["rancher-url"]).showing(reason)
}

// isUnverified reports one of curl's exit codes for a failure of TLS.
func isUnverified(exit string) bool { return slices.Contains([]string{"35", "51", "60", "77"}, exit) }

// cloudInitStatus is what /run/cloud-init/status.json says of all stages.
type cloudInitStatus struct {
	running bool
	// failures are its errors. lost are the warnings with which it goes on without a part of the user data.
	failures, lost []string
}

var lostUserData = regexp.MustCompile(`(?i)jinja|Failed loading yaml|Failed at merging|Unhandled ` +
	`(non-multipart|unknown)`)

func (g guest) cloudInitStatus() (status cloudInitStatus, err error) {
	var file struct {
		V1 map[string]json.RawMessage
	}
	err = json.Unmarshal([]byte(g.sections["cloud-init"]), &file)
	for _, name := range []string{"init-local", "init", "modules-config", "modules-final"} {
		var stage struct {
			Errors      []string
			Recoverable map[string][]string `json:"recoverable_errors"`
			Finished    *float64
		}
		_ = json.Unmarshal(file.V1[name], &stage) // A stage that is absent has not finished.
		status.running = stage.Finished == nil
		status.failures = slices.Concat(status.failures, stage.Errors, stage.Recoverable["CRITICAL"],
			stage.Recoverable["ERROR"])
		for _, warning := range stage.Recoverable["WARNING"] {
			if lostUserData.MatchString(warning) && !slices.Contains(status.lost, warning) {
				status.lost = append(status.lost, warning)
			}
		}
	}
	return status, err
}

func (g guest) cloudInit(v *review) {
	switch status, err := g.cloudInitStatus(); {
	case err != nil:
		v.Skip("cloud-init's status cannot be read")
	case len(status.failures) > 0:
		v.find(g.name, problem.CloudInitFailed, "cloud-init failed in guest %s", g.name).
			showing(strings.Join(status.failures, "\n"))
	case len(status.lost) > 0:
		v.find(g.name, problem.CloudInitFailed, "cloud-init left out a part of the user data in guest %s", g.name).
			showing(strings.Join(status.lost, "\n"))
	case status.running:
		v.Skip("cloud-init has not finished")
	}
}

// ignitionUnit need not look at Ignition itself: a guest in which that fails never gets as far as SSH.
func (g guest) ignitionUnit(v *review) {
	if g.unit(installUnit, "ActiveState") == "failed" {
		v.find(g.name, problem.InstallScriptFailed, "Rancher's install script failed in guest %s", g.name).
			showing(g.sections["log "+installUnit])
	}
}

func (g guest) unit(name, property string) string {
	for line := range strings.Lines(g.sections["unit "+name]) {
		if value, found := strings.CutPrefix(line, property+"="); found {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// installScript goes by its result, so that it suits nodes that Cluster API set up, with no such script.
func (g guest) installScript(v *review) {
	if slices.ContainsFunc(joinUnits, func(name string) bool { return g.unit(name, "LoadState") == "loaded" }) {
		return
	}
	status, err := g.cloudInitStatus()
	reason := "the install script did not run, or ended early"
	switch script := g.sections["install-script"]; {
	case script == "running":
		reason = "the install script is still running"
	case status.running && err == nil:
		reason = "cloud-init is still busy with what comes before the install script"
	case script == "":
		reason = "the install script never arrived"
	}
	finding := v.find(g.name, problem.InstallScriptNotRun,
		"guest %s has neither rancher-system-agent nor RKE2 or K3s: %s", g.name, reason)
	if g.has("ignition") {
		finding.Advise("In the guest, run: journalctl -u %s; systemctl list-jobs", installUnit)
	}
}

func (g guest) packages(v *review) {
	if missing := strings.Fields(g.sections["missing"]); len(missing) > 0 {
		v.find(g.name, problem.PackageMissing, "guest %s lacks %s", g.name, strings.Join(missing, " and "))
	}
}

func (g guest) services(v *review) {
	for _, name := range joinUnits {
		active := g.unit(name, "ActiveState")
		restarts := g.unit(name, "NRestarts")
		isRestarting := active == "activating" && restarts != "0"
		if active == "failed" || g.unit(name, "SubState") == "auto-restart" || isRestarting {
			v.find(g.name, problem.ServiceFailed, "%s has failed in guest %s (restarts: %s)", name, g.name, restarts).
				showing(g.sections["log "+name])
		} else if name == systemAgent || active == "activating" {
			g.errorsOf(v, name)
		}
	}
}

// aboutProbes is what rancher-system-agent logs until the control plane runs.
var aboutProbes = regexp.MustCompile(`(?m)^.* for probe .*$`)

// errorsOf is for a service that runs, and may fail at its work.
func (g guest) errorsOf(v *review, unit string) {
	log := aboutProbes.ReplaceAllString(g.sections["log "+unit], "")
	if len(errorsIn(log)) == 0 {
		return
	}
	found := v.find(g.name, problem.ServiceFailed, "%s runs in guest %s, and logs errors", unit,
		g.name).showing(lastWords(log))
	found.Advise("Mend what it says, and restart it. Its whole log: journalctl -u %s", unit)
	found.stage, found.weight = serviceErrors, weightIf(!keepsFailing(log), incidental)
}
