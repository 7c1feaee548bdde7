package spec

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/golden"
)

// fieldType is an option's type in Rancher's schema, which has no numbers.
func fieldType(o Option) string {
	if o.Kind == Bool {
		return "boolean"
	}
	return "string"
}

func TestOptionsPageIsCurrent(t *testing.T) {
	const file, begin, end = "../../../docs/options.md", "<!-- make docs writes this table -->\n", "<!-- end -->\n"
	table := "| Option | Field in Rancher | Its type there | Default | In a comment | Meaning |\n|---|---|---|---|---|---|\n"
	for _, o := range Options {
		comment := map[bool]string{true: "yes"}[o.InComment]
		table += fmt.Sprintf("| `%s` | `%s` | %s | %s | %s | %s |\n",
			o.Name, o.Field(), fieldType(o), o.Default, comment, o.Usage)
	}
	page, err := os.ReadFile(file)
	require.NoError(t, err)
	before, rest, _ := strings.Cut(string(page), begin)
	_, after, found := strings.Cut(rest, end)
	require.True(t, found)
	golden.Equal(t, file, before+begin+table+end+after)
}

func TestCommentsNeverReachCredentialsOrTLS(t *testing.T) {
	lackedByTerraform := []string{
		"enable-efi", "enable-secure-boot", "enable-tpm", "cpu-pinning", "isolate-emulator-thread", "cpu-model",
		"vgpu-info",
	}
	forAdminsOnly := []string{"ca-cert", "insecure-skip-tls-verify", "site-defaults", "cluster-defaults"}
	for _, option := range Options {
		// Comments have host-devices.
		want := !slices.Contains(forAdminsOnly, option.Name) && option.Name != optHostDeviceInfo
		if isStockOption(option.Name) {
			want = slices.Contains(lackedByTerraform, option.Name)
		}
		assert.Equal(t, want, option.InComment, option.Name)
	}
}
