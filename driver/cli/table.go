package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func newTable(output io.Writer) *tabwriter.Writer {
	return tabwriter.NewWriter(output, 0, 0, 2, ' ', 0)
}

// printRow writes a dash for an empty cell.
func printRow(table *tabwriter.Writer, cells ...string) {
	for i, cell := range cells {
		cells[i] = cmp.Or(problem.OneLine(cell), "-")
	}
	fmt.Fprintln(table, strings.Join(cells, "\t"))
}

func size(bytes int64) string { return resource.NewQuantity(bytes, resource.BinarySI).String() }
