package doctor

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func checkReplacement(_ context.Context, e *Exam, check problem.Check) []problem.Check {
	e.Replacement = e.Pool.Replacement
	if e.Replacement == "" {
		return nil
	}
	check.Figures = e.Replacement
	if e.Pool.IsOnlyEtcd {
		check.Warn(problem.OnlyEtcdReplaced, "the plan replaces the only etcd machine of cluster %s", e.Pool.Cluster)
	}
	return only(check)
}

const (
	aboutDisks    = `disk|image|vm-patch`
	aboutNetworks = `network|nic|NIC|range|address|gateway|routes|mtu|dns|exclude|vm-patch`
)

// mayDependOn maps a field to the words that mark a message as possibly caused by that field's value.
var mayDependOn = map[string]*regexp.Regexp{
	"diskInfo": regexp.MustCompile(aboutDisks), "imageName": regexp.MustCompile(aboutDisks),
	"diskSize": regexp.MustCompile(aboutDisks), "memorySize": regexp.MustCompile(`memory`),
	"networkInfo": regexp.MustCompile(aboutNetworks), "networkName": regexp.MustCompile(aboutNetworks),
	"userData": regexp.MustCompile(`range|needs|guest-os|ssh-user`), "sshUser": regexp.MustCompile(`ssh-user`),
}

// dropCausedByUnknown removes the problems that may exist only because a value is unknown until apply.
func dropCausedByUnknown(check *problem.Check, unknown []string) {
	for _, field := range unknown {
		mayBeCaused := func(p *problem.Problem) bool {
			words := mayDependOn[field]
			return words != nil && p.Code != problem.InvalidUserData && words.MatchString(p.Seen)
		}
		check.Errors = slices.DeleteFunc(check.Errors, mayBeCaused)
		check.Warnings = slices.DeleteFunc(check.Warnings, mayBeCaused)
	}
}

// isUnknown reports whether the name of any unknown field begins with one of the prefixes.
func isUnknown(unknown []string, prefixes ...string) bool {
	return slices.ContainsFunc(unknown, func(field string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(field, prefix) })
	})
}

// optionPrefix matches the start of a message about one option.
var optionPrefix = regexp.MustCompile(`^--harvester-[a-z-]+(?: line \d+)?`)

// censor hides each message that is not also in public, the result of the same checks without the sensitive values.
// That way no message can quote a sensitive value, whichever check wrote it.
func censor(checks, public []problem.Check) {
	isPublic := map[string]bool{"": true}
	for _, check := range public {
		isPublic[check.Figures], isPublic[check.Skipped] = true, true
		for _, p := range slices.Concat(check.Errors, check.Warnings) {
			isPublic[p.Error()] = true
		}
	}
	hide := func(list problem.List) (hidden problem.List) {
		for _, p := range list {
			if !isPublic[p.Error()] {
				seen := optionPrefix.FindString(p.Seen) + ": the details are hidden, since they may quote a sensitive value"
				p = problem.New(p.Code, "%s", strings.TrimPrefix(seen, ": "))
				p.Remedy = cmp.Or(p.Remedy, "To see them, check a plan in which that value is wrapped in nonsensitive().")
			}
			hidden.Add(p)
		}
		return hidden
	}
	for i := range checks {
		check := &checks[i]
		check.Errors, check.Warnings = hide(check.Errors), hide(check.Warnings)
		if !isPublic[check.Figures] {
			check.Figures = ""
		}
		if !isPublic[check.Skipped] {
			check.Skipped = "the reason is hidden, since it may quote a sensitive value"
		}
	}
}

// withoutSensitive returns a doctor for the fleet without its sensitive values, or nil if the fleet has none.
func (d *Doctor) withoutSensitive() *Doctor {
	if d.Fleet.Public == nil {
		return nil
	}
	return &Doctor{Fleet: d.Fleet.Public, Has: d.Has, Count: d.Count, Machine: d.Machine}
}
