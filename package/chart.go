// Package packaged lets the program carry the Helm chart.
package packaged

import "embed"

// Chart has the folder "chart".
//
//go:embed all:chart
var Chart embed.FS
