package install

import (
	"context"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

const valuesHeader = `# Values for Rancher's chart.
# Helm replaces a whole list, so ADD these entries to any extraEnv that you have.
# The image must be in the registry first: "rancher install --push-only" puts it there.
`

// HelmValues returns what Install would set, as values for Rancher's chart. It changes nothing.
func HelmValues(ctx context.Context, server rancher.Server, request Request) (string, error) {
	r := &run{Options: request.Options, server: server}
	r.DryRun = true
	ctx, cancel := context.WithTimeout(ctx, registryTimeout)
	defer cancel()
	p, err := r.plan(ctx, request, true)
	if err == nil {
		err = p.image.publish()
	}
	if err == nil && !p.site.env.holds(imageVariable, p.image.Image) {
		err = r.requireIdle(ctx)
	}
	if err != nil {
		return "", err
	}
	values, err := yaml.Marshal(map[string]environment{"extraEnv": p.extraEnv()})
	return valuesHeader + string(values), err
}

// extraEnv has the whitelist as a variable, since a chart cannot change the setting.
func (p *plan) extraEnv() (entries environment) {
	passedOn := p.site.whitelisted()
	for _, name := range slices.Concat([]string{imageVariable, markerVariable}, jobVariables) {
		entry := p.next.env.find(name)
		if entry == nil || p.next.env.holds(name, "") {
			continue
		}
		entries = append(entries, *entry)
		if p.next.owns(name) && slices.Contains(jobVariables, name) {
			passedOn = union(passedOn, name)
		}
	}
	return append(entries, newVariable(whitelistVariable, strings.Join(passedOn, ",")))
}
