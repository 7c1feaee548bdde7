package pools

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	managementv3 "github.com/rancher/rancher/pkg/apis/management.cattle.io/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// shownByRancher holds, as its keys, every message that Rancher has shown in any test.
var shownByRancher sync.Map

// manualSection returns what a page of the manual has under a heading.
func manualSection(page, heading string) (string, error) {
	text, err := os.ReadFile(filepath.Join(testBed.Root, "docs", page))
	_, section, _ := strings.Cut(string(text), heading+"\n")
	section, _, _ = strings.Cut(section, "\n#")
	return section, err
}

// tableRows returns the cells of the rows that begin with code.
func tableRows(section string) (rows [][]string) {
	for line := range strings.Lines(section) {
		if strings.HasPrefix(line, "| `") {
			rows = append(rows, strings.Split(line[2:], " | "))
		}
	}
	return rows
}

var inBackticks = regexp.MustCompile("`([^`]+)`")

// checkManualsQuotes runs after all tests. In a quote, "..." stands for any text.
func checkManualsQuotes() error {
	section, err := manualSection("troubleshooting.md", "## By what Rancher shows")
	if len(tableRows(section)) == 0 {
		return errors.Join(err, errors.New("the troubleshooting page quotes nothing"))
	}
	var messages []string
	for message := range shownByRancher.Range {
		messages = append(messages, message.(string))
	}
	for _, row := range tableRows(section) {
		for _, quote := range inBackticks.FindAllStringSubmatch(row[0], -1) {
			pattern := regexp.MustCompile("(?s)" + strings.ReplaceAll(regexp.QuoteMeta(quote[1]), `\.\.\.`, ".*"))
			if !slices.ContainsFunc(messages, pattern.MatchString) {
				err = errors.Join(err, fmt.Errorf("the troubleshooting page quotes %s, which Rancher never showed",
					quote[0]))
			}
		}
	}
	return err
}

func TestRanchersSchemaIsTheManualsTable(t *testing.T) {
	t.Parallel()
	section, err := manualSection("options.md", "# Options")
	require.NoError(t, err)
	documented := map[string]string{}
	for _, row := range tableRows(section) {
		documented[strings.Trim(row[1], "`")] = row[2] + " " + row[3]
	}
	documented["kubeconfigContent"] = "password " // The NodeDriver's annotations make it private.

	schema := &managementv3.DynamicSchema{}
	require.NoError(t, server.Client.Get(t.Context(), client.ObjectKey{Name: "harvesterconfig"}, schema))
	derived := map[string]string{}
	for name, field := range schema.Spec.ResourceFields {
		derived[name] = field.Type + " " + field.Default.StringValue
		if field.Type == "boolean" {
			derived[name] = fmt.Sprint(field.Type, " ", field.Default.BoolValue)
		}
	}
	assert.Equal(t, documented, derived)
}
