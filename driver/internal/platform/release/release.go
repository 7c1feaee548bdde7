// Package release says which build this is.
package release

// Set at link time.
var (
	Version = "dev"
	Commit  = "unknown"
	// URL is where the release's files are published, if the build knew.
	URL = ""
)
