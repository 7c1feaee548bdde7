package webhook

import (
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// edit is a HarvesterConfig as a user is about to save it. before is nil for a new one.
type edit struct {
	spec.Ref
	before, after spec.Fields
}

// These limits keep the check within the pod's memory. A real pool has a few KiB, and a few dozen entries.
const (
	maxPoolBytes     = 256 << 10
	maxPoolEntries   = 10_000
	maxAllPoolsBytes = 16 << 20
)

// judge checks the edit, and reports an error only for what is sure to fail. It does no I/O.
func (e edit) judge(ctx context.Context, v *values.Values, clusters []*rancher.Cluster) (found problem.Report) {
	if !isSmall(e.after) {
		found.Warn(problem.CheckSkipped, "the pool is too large to be checked here, or has compressed data")
		return found
	}
	var lines problem.Report
	if isSmall(e.before) {
		lines = spec.ReviewEdit(e.before, e.after)
	}
	// isSure says that this version of the driver will create the pool's machines.
	add := func(report problem.Report, isSure bool) {
		for _, fault := range report.Errors {
			if isSure && fault.Code.StopsCreate() {
				found.Errors.Add(fault)
			} else {
				found.Warnings.Add(fault)
			}
		}
		if isSure {
			found.Errors.Add(lines.Errors...)
		}
		found.Warnings.Add(slices.Concat(report.Warnings, lines.Warnings)...)
	}
	isUsed := false
	for _, c := range clusters {
		for _, pool := range c.Pools {
			if c.Namespace == e.Namespace && pool.Config == e.Name {
				isUsed = true
				add(e.examine(ctx, v, *c, *pool, clusters), runsThisDriver(v, c.Ref()))
			}
		}
	}
	if !isUsed { // Rancher's form and Terraform save a new pool's config before its cluster.
		report := e.examine(ctx, v, rancher.Cluster{}, rancher.Pool{Config: e.Name}, clusters)
		add(report, e.failsAlikeAnywhere(ctx, v, report))
	}
	return found
}

// examine runs doctor's checks on the edited pool, with the other pools of its cluster and of the chosen clusters.
func (e edit) examine(
	ctx context.Context, v *values.Values, c rancher.Cluster, pool rancher.Pool, clusters []*rancher.Cluster,
) problem.Report {
	pool.SetFields(e.after)
	isThis := func(other *rancher.Pool) bool { return other.Name == pool.Name }
	c.Pools = slices.Insert(slices.DeleteFunc(slices.Clone(c.Pools), isThis), 0, &pool)
	others := slices.DeleteFunc(slices.Clone(clusters), func(other *rancher.Cluster) bool {
		return other.Ref() == c.Ref() || !v.Chooses(other.Ref())
	})
	d := &doctor.Doctor{Fleet: fleet.Of(slices.Insert(others, 0, &c), v.Delivery(nil))}
	d.Fleet.Chosen = d.Fleet.All[:1]
	report := problem.Combine(d.Examine(ctx, d.Fleet.All[0].Pools[0]).Checks)
	report.Errors.Add(problem.Combine(d.ExamineClusters(ctx)).Errors...)
	return report
}

// failsAlikeAnywhere reports whether a config that no cluster uses yet would have the same result in every cluster.
func (e edit) failsAlikeAnywhere(ctx context.Context, v *values.Values, report problem.Report) bool {
	stops := func(fault *problem.Problem) bool { return fault.Code.StopsCreate() }
	for name, override := range v.Overrides {
		c := rancher.Cluster{Namespace: name.Ref().Namespace, Name: name.Ref().Name}
		for _, pool := range slices.AppendSeq([]string{""}, maps.Keys(override.Pools)) {
			if !runsThisDriver(v, c.Ref()) {
				return false
			}
			fails := slices.ContainsFunc(report.Errors, stops)
			if fails && !slices.ContainsFunc(e.examine(ctx, v, c, rancher.Pool{Name: pool}, nil).Errors, stops) {
				return false
			}
		}
	}
	return len(v.ExceptClusters) == 0 && runsThisDriver(v, spec.Ref{})
}

var packedPart = regexp.MustCompile(`(?im)^content-type:.*(gzip|compress)`)

func sizeOf(fields spec.Fields) (size int) {
	for _, text := range fields {
		size += len(text)
	}
	return size
}

func isSmall(fields spec.Fields) bool {
	entries := 0
	for _, text := range fields {
		content := decode.Base64(text)
		if decode.IsGzip(content) || packedPart.Match(content) {
			return false
		}
		entries += decode.CountEntries(string(content))
	}
	return sizeOf(fields) <= maxPoolBytes && entries <= maxPoolEntries
}

// runsThisDriver is false for a cluster on another version, which may accept what this version refuses.
func runsThisDriver(v *values.Values, cluster spec.Ref) bool {
	return v.Chooses(cluster) && v.ImageOf(cluster).String() == v.Image.String() && !v.Fetch.ChosenClusters
}
