// Package doctor holds the table of checks that every command uses. The checks predict what create would do
// with a pool, and store nothing.
package doctor

import (
	"context"
	"slices"
	"sync"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/input"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/preflight"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Doctor examines the pools of a fleet. It reuses for later pools what it has read for earlier ones.
type Doctor struct {
	Fleet *fleet.Fleet
	// Has says what is available to the checks, and so which rows of the table can run.
	Has Need
	// Count is how many more machines each pool must have room for. The default is one.
	Count int
	// Machine is the machine name to use in the checks. If it is empty, an example name is used.
	Machine string

	shared        preflight.Shared
	claimants     []*ipam.Claimant
	findClaimants sync.Once
}

// Exam holds the results for one pool. The JSON keys are public.
type Exam struct {
	Workspace string `json:"workspace,omitempty"`
	Cluster   string `json:"cluster,omitempty"`
	Name      string `json:"name"`
	// Resource is the address of the pool's machine config in a Terraform plan.
	// Replacement says why the plan replaces the pool's machines.
	Resource    string `json:"resource,omitempty"`
	Replacement string `json:"replacement,omitempty"`
	// Driver is the driver that the cluster's jobs run. It is empty for a pool from a file.
	Driver fleet.Driver `json:"driver,omitempty"`
	// OK says that a create would succeed, and so would each removal that was previewed.
	OK     bool            `json:"ok"`
	Checks []problem.Check `json:"checks"`
	// Differences say how this driver treats the pool differently from the stock driver.
	Differences []string `json:"differences"`
	// Sources say where each option comes from, for options that are not set by a field of the pool.
	Sources  map[string]string `json:"sources,omitempty"`
	Removals []*Removal        `json:"removals,omitempty"`

	Pool *fleet.Pool `json:"-"`
	// Input has no spec if the pool's HarvesterConfig is not available.
	Input input.Input `json:"-"`
	// Client is nil unless Harvester was asked, and has accepted the credential.
	Client *kube.Client `json:"-"`

	doctor    *Doctor
	inspected preflight.Result
}

// Examine runs every check that is possible for one pool.
func (d *Doctor) Examine(ctx context.Context, pool *fleet.Pool) *Exam {
	e := &Exam{Name: pool.Config, Resource: pool.Resource, Differences: []string{}, Pool: pool, doctor: d}
	if c := pool.Cluster; pool.HasCluster() {
		e.Workspace, e.Cluster, e.Name, e.Driver = c.Namespace, c.Name, pool.Name, d.Fleet.DriverOf(c.Ref())
	}
	// Harvester is not asked about a machine whose namespace, disks or networks are unknown.
	hasUnknownResources := isUnknown(pool.Unknown, "vmNamespace", "disk", "image", "networkInfo", "networkName")
	for _, row := range table {
		check := problem.Check{Name: row.name}
		switch {
		case row.ofPool == nil, row.needs > d.Has:
		case pool.Options == nil && !row.runsWithoutConfig:
		case hasUnknownResources && row.needs >= Reads:
			check.Excuse("this check needs values that are unknown")
			e.Checks = append(e.Checks, check)
		default:
			e.Checks = append(e.Checks, row.ofPool(ctx, e, check)...)
		}
	}
	e.OK = len(e.Faults()) == 0
	return e
}

// Faults returns the errors of all the exam's checks.
func (e *Exam) Faults() problem.List { return problem.Combine(e.Checks).Errors }

// ExaminePools examines each chosen pool.
func (d *Doctor) ExaminePools(ctx context.Context) []*Exam {
	if d.Has >= Connection {
		d.Fleet.ConnectChosen(ctx)
	}
	pools := fleet.Pools(d.Fleet.Chosen)
	exams := make([]*Exam, len(pools))
	harvesterOf := func(pool *fleet.Pool) string { return pool.Credential.Harvester() }
	fleet.Each(ctx, pools, harvesterOf, func(ctx context.Context, i int) { exams[i] = d.Examine(ctx, pools[i]) })
	if public := d.withoutSensitive(); public != nil {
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
	if public := d.withoutSensitive(); public != nil {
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
