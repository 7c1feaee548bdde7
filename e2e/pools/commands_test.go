package pools

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

// tool runs one of the driver's commands, and expects the exit code.
func (f *fixture) tool(exitCode int, args ...string) string {
	f.t.Helper()
	result := server.Tool(f.ctx, args...)
	require.Equal(f.t, exitCode, result.ExitCode, result.Output)
	require.NotContains(f.t, result.Output, f.Project.Token())
	return result.Output
}

// diagnoses waits until diagnose prints the texts.
func (f *fixture) diagnoses(texts ...string) {
	f.t.Helper()
	f.eventually(func() error {
		output := server.Tool(f.ctx, "diagnose", "--cluster", f.Name, "--details").Output
		if slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(output, text) }) {
			return errors.New(output)
		}
		f.t.Log("\n" + output)
		return nil
	})
}

func TestTheCommandsFindAllInRancher(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "store")
	pool := workers
	pool.Fields = map[string]string{
		"userData": "#cloud-config\n#harvester ip-range: 192.0.2.10-192.0.2.19/24\n#harvester gateway: 192.0.2.1\n",
	}
	f.Project.Play(bed.Script{Guest: new(bed.LAN).Guest})
	rke2, err := f.StartRKE2(f.ctx)
	require.NoError(t, err)
	rke2.HoldAgents.Store(true)
	f.create(controlPlane, pool)
	var machines []string
	f.eventually(func() (err error) {
		machines, err = f.Provisioned(f.ctx, 2)
		return err
	})
	f.diagnoses("machine "+machines[0]+" has not joined", "passed  VMs in Harvester", "passed  pools and control plane", " 0 failed")
	f.eventually(func() error { // A machine that is named gets no time to join.
		output := server.Tool(f.ctx, "diagnose", "--cluster", f.Name, machines[0]).Output
		if !strings.HasPrefix(output, "Cause: ") || !strings.Contains(output, "waiting for agent to check in") {
			return errors.New(output)
		}
		return nil
	})
	rke2.HoldAgents.Store(false)
	_, err = f.AwaitReady(f.ctx)
	require.NoError(t, err)
	kept, err := f.Project.AttachCSIVolume(f.ctx, machines[1])
	require.NoError(t, err)

	listed := f.tool(0, "list", "--cluster", f.Name)
	t.Log("\n" + listed)
	assert.Regexp(t, `store +cp +`+machines[0]+` +Running +192.0.2.100 +host-1 +1 \(40Gi\) +this `, listed)
	assert.Regexp(t, `store +worker +`+machines[1]+` +Running +192.0.2.1\d +host-1 +2 \(90Gi\)`, listed)
	assert.Regexp(t, `192.0.2.10-192.0.2.19/24 +1 +9 +store/worker`, listed)

	examined := f.tool(0, "doctor", "--cluster", f.Name, "--count", "9")
	t.Log("\n" + examined)
	assert.Contains(t, examined, "Pools: 2 passed, 0 failed.")
	assert.Regexp(t, "removing "+machines[1]+` with this driver would delete the VM, volume \S+-disk-0-\w+\n +and keep `+kept, examined)

	// The first is of a VM that was deleted by hand. The second is a living machine's.
	left := machines[1][:len(machines[1])-5] + "zzzzz-disk-0-9zxpj"
	require.NoError(t, testBed.Create(f.ctx, f.Project.PVC(left, nil), f.Project.PVC(machines[1]+"-disk-0-9zxpj", nil)))
	assert.Equal(t, 1, strings.Count(f.tool(0, "leftovers", "--cluster", f.Name), "/volume/"))
	assert.Contains(t, f.tool(0, "leftovers", "--cluster", f.Name, "--delete", "--yes"), "1 of 1 will stay")
	assert.Contains(t, f.tool(0, "leftovers", "--cluster", f.Name, "--delete", "store/volume/"+left),
		"Harvester is deleting store/volume/"+left)
}
