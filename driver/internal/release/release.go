// Package release says which build this is.
package release

// Set at link time.
var (
	Version = "dev"
	Commit  = "unknown"
)
