package diagnose

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// cloudInitStatus is what /run/cloud-init/status.json says of all stages.
type cloudInitStatus struct {
	running bool
	// failures are cloud-init's errors. lost are its warnings that it skipped a part of the user data.
	failures, lost []string
}

var lostUserData = regexp.MustCompile(`(?i)jinja|Failed loading yaml|Failed at merging|Unhandled (non-multipart|unknown)`)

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
		status.failures = slices.Concat(
			status.failures, stage.Errors, stage.Recoverable["CRITICAL"], stage.Recoverable["ERROR"])
		for _, warning := range stage.Recoverable["WARNING"] {
			if lostUserData.MatchString(warning) && !slices.Contains(status.lost, warning) {
				status.lost = append(status.lost, warning)
			}
		}
	}
	return status, err
}

func (g guest) cloudInit(v *review) {
	o := observation{part: firstBootPart, awaits: []part{installPart}}
	switch status, err := g.cloudInitStatus(); {
	case err != nil:
		v.Skip("cloud-init's status cannot be read")
	case len(status.failures) > 0:
		o.Problem = problem.New(problem.CloudInitFailed, "cloud-init failed in guest %s", g.name)
		o.said = joinLines(status.failures...)
		o.log = joinLines(filter(strings.Split(g.sections["log cloud-init"], "\n"), errorLine.MatchString)...)
	case len(status.lost) > 0:
		o.Problem = problem.New(problem.CloudInitFailed, "cloud-init left out a part of the user data in guest %s", g.name).
			Advise("Correct the user data.")
		o.said = joinLines(status.lost...)
	case status.running:
		v.Skip("cloud-init has not finished")
	}
	if o.Problem != nil {
		v.seeOn(g.name, o)
	}
}

// ignitionUnit need not look at Ignition itself: a guest in which that fails never gets as far as SSH.
func (g guest) ignitionUnit(v *review) {
	if g.unit(installUnit, "ActiveState") == "failed" {
		o := g.aboutScript(g.sections["log "+installUnit], "run in the guest: journalctl -u "+installUnit)
		o.nextStep = "To run the script again: systemctl restart " + installUnit
		v.seeOn(g.name, o)
	}
}

func (g guest) aboutScript(output, more string) observation {
	failed := problem.New(problem.InstallScriptFailed, "Rancher's install script fails in guest %s", g.name)
	return observation{
		Problem: readMore(failed, "%s", more),
		part:    installPart, awaits: []part{rancherURLPart}, log: output, origin: fromScript,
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

// scriptError matches an error of Rancher's install script, with the error of the curl that it has just run.
var scriptError = regexp.MustCompile(`(?m)^(?:curl: \(.*\n)?\[(?:ERROR|FATAL)\].*`)

// installScript checks the script's result, so that it also suits nodes that Cluster API set up without the script.
func (g guest) installScript(v *review) {
	if slices.ContainsFunc(joinUnits, func(name string) bool { return g.unit(name, "LoadState") == "loaded" }) {
		return
	}
	output, more := g.sections["log cloud-init"], "open /var/log/cloud-init-output.log in the guest."
	if g.has("ignition") {
		output = g.sections["log "+installUnit]
		more = "run in the guest: journalctl -u " + installUnit + "; systemctl list-jobs"
	}
	errors := scriptError.FindAllString(output, -1)
	if len(errors) > 0 && g.unit(installUnit, "ActiveState") != "failed" {
		v.seeOn(g.name, g.aboutScript(joinLines(errors...), more))
		return
	}
	status, err := g.cloudInitStatus()
	reason, isBusy := "the install script did not run, or ended early", false
	switch script := g.sections["install-script"]; {
	case script == "running":
		reason, isBusy = "the install script is still running", true
	case status.running && err == nil:
		reason, isBusy = "cloud-init is still busy with what comes before the install script", true
	case script == "":
		reason = "the install script never arrived"
	}
	missing := problem.New(problem.InstallScriptNotRun,
		"guest %s has neither rancher-system-agent nor RKE2 or K3s: %s", g.name, reason)
	v.seeOn(g.name, observation{
		Problem: readMore(missing, "%s", more),
		kind:    waitIf(g.isJoining && isBusy), part: installPart, log: output, origin: fromScript,
		awaits: []part{firstBootPart, installPart, rancherURLPart, guestPart},
	})
}

// programs are run by RKE2, and log to files. Each depends on the programs before it.
var programs = []string{"containerd", "kubelet", "etcd", "kube-apiserver"}

func (g guest) services(v *review) {
	isRunning := false
	for _, name := range joinUnits {
		active, restarts := g.unit(name, "ActiveState"), g.unit(name, "NRestarts")
		if name != systemAgent && active != "inactive" && active != "" {
			isRunning = true
		}
		o := g.aboutService(name, "run in the guest: journalctl -u "+name)
		switch {
		case active == "failed", g.unit(name, "SubState") == "auto-restart", active == "activating" && restarts != "0":
			o.kind, o.Seen = failure, name+" has failed in guest "+g.name
			o.said = "It has restarted " + restarts + " times"
		case active == "activating":
			o.kind, o.Seen = waitIf(g.isJoining), name+" is still starting in guest "+g.name
			o.awaits = append(o.awaits, servicePart, apiPart)
		case active == "inactive" && name == systemAgent && g.unit(name, "LoadState") == "loaded":
			o.Seen, o.origin = name+" is not running in guest "+g.name, ""
		case active == "inactive":
			continue
		case name != systemAgent && active == "active":
			o.isNoisy = true
			if g.has("control-plane") { // Every machine joins through it.
				o.part = apiPart
			}
		}
		v.seeOn(g.name, o)
	}
	hasOneEnded := false
	for _, name := range programs {
		o := g.aboutService(name, "read its log under /var/lib/rancher/rke2/agent or /var/log/pods in the guest.")
		o.isNoisy = true
		lines := strings.Split(o.log, "\n")
		// A pod has a new file for each run, so a fatal line anywhere in it has ended the last.
		isPod := name == "etcd" || name == "kube-apiserver"
		hasFatalLine := isPod && fatalLine.MatchString(sinceLastFatal(lines)[0])
		if hasFatalLine || programEnded.MatchString(lines[len(lines)-1]) {
			o.kind, o.Seen = failure, name+" has ended with an error in guest "+g.name
			if hasOneEnded {
				o.kind, o.awaits, o.origin = symptom, []part{servicePart}, ""
			}
			hasOneEnded = true
		}
		if isRunning {
			v.seeOn(g.name, o)
		}
	}
	if expired := strings.Fields(g.sections["expired"]); len(expired) > 0 {
		o := g.aboutService(systemAgent, "")
		o.kind, o.log = failure, ""
		o.Seen = fmt.Sprintf("in guest %s, the certificate of %s has expired", g.name, strings.Join(expired, " and "))
		v.seeOn(g.name, o)
	}
}

// programEnded is the last line of a Kubernetes program that gives up.
var programEnded = regexp.MustCompile(`command failed|^Error: |^F\d{4} |level=fatal`)

// aboutService starts as a hint, for a service that runs and may fail at its work.
func (g guest) aboutService(name, more string) observation {
	failing := problem.New(problem.ServiceFailed, "%s runs in guest %s, and logs errors", name, g.name)
	return observation{
		Problem: readMore(failing, "%s", more),
		kind:    hint, part: servicePart, awaits: []part{guestPart, conflictPart}, log: g.sections["log "+name],
		origin: fromService, subject: name, facts: facts{"unit": name},
	}
}
