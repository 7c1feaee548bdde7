// Package canary decides, inside Rancher's job, whether that job's cluster uses this driver.
package canary

import (
	"context"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// The job's variables that hold a Set, as comma-separated lists.
const (
	ClustersVariable = "HARVESTER_DRIVER_CLUSTERS"
	PoolsVariable    = "HARVESTER_DRIVER_OLD_POOLS"
)

// Set is the clusters that use this driver, as WORKSPACE/NAME. An empty one stands for all.
type Set struct {
	Clusters []string
	// OldPools are those of their pools that have a machine whose state names no cluster.
	OldPools []string
}

// Read takes the set from the job's variables.
func Read(variable func(string) string) Set {
	split := func(name string) []string { return strings.Fields(strings.ReplaceAll(variable(name), ",", " ")) }
	return Set{Clusters: split(ClustersVariable), OldPools: split(PoolsVariable)}
}

// Has reports whether a cluster, as WORKSPACE/NAME, uses this driver.
func (s Set) Has(clusterID string) bool {
	return len(s.Clusters) == 0 || slices.Contains(s.Clusters, clusterID)
}

// PoolOf names the pool of a machine, which Rancher calls CLUSTER-POOL-xxxxx-yyyyy.
// No two pools of a workspace share that.
func PoolOf(workspace, machine string) string {
	words := strings.Split(machine, "-")
	return workspace + "/" + strings.Join(words[:max(0, len(words)-2)], "-")
}

// Job is what the arguments of one of Rancher's jobs tell.
type Job struct {
	Workspace, StateSecret, Machine string
	// Cluster is empty in a remove job, which gets no driver flags.
	Cluster string
}

// ParseJob reads the arguments as Rancher writes them.
func ParseJob(args []string) (job Job) {
	for _, arg := range args {
		switch flag, value, _ := strings.Cut(arg, "="); flag {
		case "--secret-namespace":
			job.Workspace = value
		case "--secret-name":
			job.StateSecret = value
		case "--harvester-cluster-name":
			job.Cluster = value
		}
		job.Machine = arg
	}
	return job
}

// Serves reports whether the job's cluster is in the set.
func (s Set) Serves(job Job) bool {
	if job.Cluster == "" && slices.Contains(s.OldPools, PoolOf(job.Workspace, job.Machine)) {
		return true
	}
	return s.Has(job.Workspace + "/" + job.Cluster)
}

// FindCluster completes a remove job from the machine's saved state, the one Secret that the job may read.
func FindCluster(ctx context.Context, job Job) (Job, error) {
	if job.Cluster != "" {
		return job, nil
	}
	if job.Workspace == "" || job.StateSecret == "" {
		return job, problem.New(problem.Unsupported, "the job's arguments name neither a cluster nor a Secret").
			Advise("Run rancher install with --all, or rancher uninstall.")
	}
	client, err := kube.ConnectFromPod(problem.Rancher)
	if err != nil {
		return job, err
	}
	secret, err := client.Secrets(job.Workspace).Get(ctx, job.StateSecret)
	if err != nil {
		return job, err
	}
	state, err := rancher.ReadState(secret)
	job.Cluster = state.ClusterName()
	return job, err
}
