// Package doctor has the one table of checks. They tell what create would do with a pool, and store nothing.
package doctor

import (
	"context"
	"slices"
	"sync"

	wranglername "github.com/rancher/wrangler/v3/pkg/name"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/input"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/preflight"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// Doctor examines the pools of a fleet. What it has read for one, it does not read again for the next.
type Doctor struct {
	Fleet *fleet.Fleet
	// Has says which rows of the table can run.
	Has Need
	// Count is how many more machines each pool must have room for. It is one unless it is set.
	Count int
	// Machine is the name to check with, or empty for an example.
	Machine string

	shared        preflight.Shared
	claimants     []*ipam.Claimant
	findClaimants sync.Once
}

// Exam is all that is found for one pool. The JSON keys are public.
type Exam struct {
	Workspace string `json:"workspace,omitempty"`
	Cluster   string `json:"cluster,omitempty"`
	Name      string `json:"name"`
	// Resource is the address of its machine config in a plan. Replacement says why that replaces its machines.
	Resource    string `json:"resource,omitempty"`
	Replacement string `json:"replacement,omitempty"`
	// Driver is the one that its cluster's jobs run. It is empty for a pool from a file.
	Driver fleet.Driver `json:"driver,omitempty"`
	// OK says that a create would succeed, and each removal that was previewed.
	OK     bool            `json:"ok"`
	Checks []problem.Check `json:"checks"`
	// Differences say how this driver treats the pool otherwise than the stock one.
	Differences []string `json:"differences"`
	// Sources say where each option is from that is no field of the pool.
	Sources  map[string]string `json:"sources,omitempty"`
	Removals []*Removal        `json:"removals,omitempty"`

	Pool *fleet.Pool `json:"-"`
	// Input has no spec if the pool's HarvesterConfig is not at hand.
	Input input.Input `json:"-"`
	// Client is nil unless Harvester was asked, and has accepted the credential.
	Client *kube.Client `json:"-"`

	doctor    *Doctor
	inspected preflight.Result
}

// Examine runs each row that it can for one pool.
func (d *Doctor) Examine(ctx context.Context, pool *fleet.Pool) *Exam {
	e := &Exam{Name: pool.Config, Resource: pool.Resource, Differences: []string{}, Pool: pool, doctor: d}
	if c := pool.Cluster; pool.HasCluster() {
		e.Workspace, e.Cluster, e.Name, e.Driver = c.Namespace, c.Name, pool.Name, d.Fleet.DriverOf(c.Ref())
	}
	// Harvester is not asked about a machine whose namespace, disks or networks are unknown.
	isPlaceless := isUnknown(pool.Unknown, "vmNamespace", "disk", "image", "networkInfo", "networkName")
	for i, row := range table {
		check := problem.Check{Name: row.name}
		switch {
		case row.ofPool == nil, row.needs > d.Has:
		case pool.Options == nil && i > 1: // The first two rows need no HarvesterConfig.
		case isPlaceless && row.needs >= Reads:
			check.Excuse("it needs values that are unknown")
			e.Checks = append(e.Checks, check)
		default:
			e.Checks = append(e.Checks, row.ofPool(ctx, e, check)...)
		}
	}
	e.OK = len(e.Faults()) == 0
	return e
}

// Faults are the errors of all of its checks.
func (e *Exam) Faults() problem.List { return problem.Combine(e.Checks).Errors }

// ExaminePools examines each chosen pool.
func (d *Doctor) ExaminePools(ctx context.Context) []*Exam {
	if d.Has >= Connection {
		d.Fleet.ConnectChosen(ctx)
	}
	pools := fleet.Pools(d.Fleet.Chosen)
	exams := make([]*Exam, len(pools))
	fleet.Each(ctx, pools, func(pool *fleet.Pool) string { return pool.Credential.Harvester() },
		func(ctx context.Context, i int) { exams[i] = d.Examine(ctx, pools[i]) })
	if public := d.public(); public != nil {
		for i, shown := range public.ExaminePools(ctx) {
			censor(exams[i].Checks, shown.Checks)
			exams[i].Differences = shown.Differences
		}
	}
	return exams
}

// ExamineClusters returns the checks of each chosen cluster as a whole.
func (d *Doctor) ExamineClusters(ctx context.Context) []problem.Check {
	checks := make([][]problem.Check, len(d.Fleet.All))
	fleet.Each(ctx, d.Fleet.All, func(*fleet.Cluster) string { return "" }, func(ctx context.Context, i int) {
		if c := d.Fleet.All[i]; c.Name != "" && d.Fleet.IsChosen(c) {
			checks[i] = d.ExamineCluster(ctx, c)
		}
	})
	all := slices.Concat(checks...)
	if public := d.public(); public != nil {
		censor(all, public.ExamineClusters(ctx))
	}
	return all
}

// ExamineCluster returns the checks of one cluster as a whole.
func (d *Doctor) ExamineCluster(ctx context.Context, c *fleet.Cluster) (checks []problem.Check) {
	for _, row := range table {
		if row.ofCluster != nil && row.needs <= d.Has {
			check := problem.Check{Name: c.String() + ": " + row.name}
			if c.Resource != "" {
				check.Name += ", in " + c.Resource
			}
			checks = append(checks, row.ofCluster(ctx, d.Fleet, c, check)...)
		}
	}
	return checks
}

func (e *Exam) count() int { return max(e.doctor.Count, 1) }

// ExampleName is that of a machine which a pool does not have.
func ExampleName(clusterName, pool string) string {
	return rancher.VMName(wranglername.SafeConcatName(clusterName, pool, "check", "00000"))
}
