package ownership

// Rancher holds Rancher's machines and pools, and which clusters are in scope. It is empty without a Rancher.
type Rancher struct {
	// Machines has the VM name of each machine.
	Machines map[string]bool
	// Pools is keyed by CLUSTER-POOL.
	Pools map[string]PoolDisks
	// NamedClusters is nil unless the user has named clusters. OtherClusters are then Rancher's remaining clusters.
	// Labels hold no workspace, so a name that is in both maps counts as outside the scope.
	NamedClusters, OtherClusters map[string]bool
}

// PoolDisks is a machine pool, with the names of its disks.
type PoolDisks struct {
	Cluster string
	Disks   []string
}

// DeletesByDefault reports whether the leftover is deleted when the user names no leftovers.
func (r Rancher) DeletesByDefault(leftover Leftover) bool {
	return leftover.Proven && (r.NamedClusters == nil || r.NamedClusters[leftover.Cluster])
}
