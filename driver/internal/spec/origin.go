package spec

// Origin holds the facts about an object that only a Terraform plan provides.
type Origin struct {
	// Resource is the object's address in the plan.
	Resource string
	// Unknown names the values that are unknown until apply, or are hidden as sensitive.
	Unknown []string
	// Replacement says why the plan replaces a pool's machines.
	Replacement string
	// IsOnlyEtcd says that the pool has its cluster's only etcd machine.
	IsOnlyEtcd bool
}
