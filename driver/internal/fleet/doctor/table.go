package doctor

import (
	"context"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Need is the access that a check requires. Each level includes the levels before it.
type Need int

const (
	// Nothing means that the check uses only the fleet's snapshot.
	Nothing Need = iota
	// Connection is one request to Harvester.
	Connection
	// Reads are all the reads that a create would make in Harvester, and a few more.
	Reads
	// DryRun asks Harvester to validate a VM without storing it.
	DryRun
)

// row is one check. Its function receives an empty check with the row's name, and returns the checks to report: that
// check, several others instead, or none if the row does not apply.
type row struct {
	name      string
	needs     Need
	ofPool    func(context.Context, *Exam, problem.Check) []problem.Check
	ofCluster func(context.Context, *fleet.Fleet, *fleet.Cluster, problem.Check) []problem.Check
	// runsWithoutConfig marks a row that also runs if the pool's HarvesterConfig is not available.
	runsWithoutConfig bool
}

// table lists, in order, every check of a pool or its cluster. A row may use what earlier rows have stored in the exam.
var table = []row{
	{name: spec.ConfigKind, needs: Nothing, ofPool: checkConfig, runsWithoutConfig: true},
	{name: "replacement of machines", needs: Nothing, ofPool: checkReplacement, runsWithoutConfig: true},
	{name: "options and user data", needs: Nothing, ofPool: checkInput},
	{name: "settings that machines cannot share", needs: Nothing, ofPool: checkSharing},
	{name: "connection", needs: Connection, ofPool: checkConnection},
	{name: "images, networks, rights and room", needs: Reads, ofPool: checkResources},
	{name: "server-side dry run", needs: DryRun, ofPool: checkDryRun},
	{name: "other pools' ranges", needs: Nothing, ofPool: checkOverlaps},
	{name: "cloud provider", needs: Nothing, ofCluster: checkProvider},
}

func only(check problem.Check) []problem.Check { return []problem.Check{check} }
