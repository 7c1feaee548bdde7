package machine

import (
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

func TestTheDebugLogTellsOfRequestsAndDecisionsAndNoSecret(t *testing.T) {
	t.Parallel()
	const request = `level=debug msg=request host="127.0.0.1:\d+" method=%s path=\S+/virtualmachines\S* status=%d ` +
		`took=\d`
	for _, variable := range []string{"MACHINE_DEBUG", "HARVESTER_DEBUG"} {
		t.Run(variable, func(t *testing.T) {
			f := rig.SetUp(t)
			f.Boot(rig.RunsWithoutAgent)
			f.Env[variable] = "1"
			f.Options["ssh-password"] = "s3cr3t"
			f.Options["user-data"] = "#harvester ip-range: 198.51.100.10/24\npassword: s3cr3t\n"
			f.Answer("create virtualmachines", 1, rig.WithText(http.StatusServiceUnavailable, "down for "+f.Token()))

			created := f.Create(f.Ctx)
			removed := f.Remove(f.Ctx)
			require.NoError(t, errors.Join(created.Err(), removed.Err()))
			output := created.Output + removed.Output
			for _, line := range []string{
				fmt.Sprintf(request, "POST", http.StatusServiceUnavailable),
				fmt.Sprintf(request, "POST", http.StatusCreated),
				fmt.Sprintf(request, "DELETE", http.StatusOK),
				`msg="trying again" .* reason="the fault is transient"`,
				`option=ip-range reason="it comes from a comment`,
				`msg="an address is leased" address=198.51.100.10/24`,
				`owner="this machine" reason="it has the machine's ID"`,
				`fate=delete pvc=\S+ reason="it is the machine's disk-0"`,
			} {
				assert.Regexp(t, line, output)
			}
			for _, secret := range []string{"s3cr3t", f.Token(), "PRIVATE KEY"} {
				assert.NotContains(t, output, secret)
			}
		})
	}
}

func TestTheDebugLogIsOnOnlyWhenAskedFor(t *testing.T) {
	f := rig.SetUp(t)
	assert.NotContains(t, f.MustCreate(), "level=debug")
	assert.Contains(t, f.Run(f.Ctx, "--debug", "status").Output, `msg="the power state"`)

	args := []string{"list", f.KubeconfigFlag(), "-n", f.Namespace}
	quiet := f.CLI("", args...)
	verbose := f.CLI("", append(args, "-v")...)
	assert.Empty(t, quiet.Stderr)
	assert.Contains(t, verbose.Stderr, "msg=request")
	assert.NotContains(t, verbose.Stdout, "level=debug")
}
