package delivery

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/local"
)

// earlierCommit is the release that gave Rancher a job image. "make test-rancher" fetches its modules.
const earlierCommit = "78341cf"

var earlierDriver = sync.OnceValues(func() (string, error) { return testBed.BuildRelease(context.Background(), earlierCommit) })

// earlier runs a command line with that release. PREBUILT stands for the flags of its image.
func (f *fixture) earlier(line string) string {
	f.t.Helper()
	driver, err := earlierDriver()
	if errors.Is(err, bed.ErrNoHistory) {
		f.t.Skip(err)
	}
	require.NoError(f.t, err)
	f.driver = driver
	defer func() { f.driver = testBed.Driver() }()
	output, err := f.command(f.ctx, strings.Fields(strings.ReplaceAll(line, "PREBUILT", f.prebuilt()))...).Output()
	require.NoError(f.t, err, "%s", output)
	return string(output)
}

func TestAnEarlierInstallIsTakenOver(t *testing.T) {
	f := setUp(t, "helm3")
	original := f.snapshot()
	ca := string(testBed.CA.PEM())
	f.write("ca.pem", ca)
	f.earlier("install --image " + f.tag() + " --cluster shop --cluster staging --harvester-ca-cert ca.pem " +
		"--fetch-ca-cert ca.pem --default vm-annotations=cost=$(ADMINS_OWN) --debug-jobs")
	assert.Equal(t, "this stock this", f.drivers())
	f.succeeds("status", earlierCommit+", for chosen clusters", "run rancher install to take it over")
	f.fails("install --cluster shop-eu", "taking that over changes its version")
	f.fails("uninstall --cluster shop", "which takes it over")
	f.fails("install --pushed", "is the job image of an earlier release")
	f.setSetting(imageSetting, "default", "rancher/machine:upgraded")
	assert.True(t, f.status(1).Stale)

	f.add(records.MachineObjects(fleet.Machine{Cluster: "staging", Name: "staging-cp-ccccc-ddddd"})...)
	f.fails("install", "MachinesBusy", "staging-cp-ccccc-ddddd")
	f.writesNothing("install --dry-run", "Driver: from "+earlierCommit+" to", "remove "+imageVariable)
	f.succeeds("install --force", "Done: this driver creates and removes the machines of shop, staging.", "Rancher is as it was")
	assert.Equal(t, original, f.snapshot())
	assert.Equal(t, "this stock this", f.drivers())
	assert.Subset(t, f.jobOf("shop"), map[string]string{
		"HARVESTER_CA_CERT": ca, "HARVESTER_DEBUG": "true", "HARVESTER_SITE_DEFAULTS": `{"vm-annotations":"cost=$(ADMINS_OWN)"}`,
	})
	assert.Equal(t, ca, f.job("Amazonec2Machine", "shop")["HARVESTER_FETCH_CA_CERT"])
	f.writesNothing("install", "Nothing to change")
}

func TestAnEarlierInstallIsUninstalled(t *testing.T) {
	f := setUp(t, "helm4", "  - {name: CATTLE_MACHINE_PROVISION_IMAGE, value: 'mirror.example.com/machine:own'}",
		"  - {name: CATTLE_WHITELIST_ENVVARS, value: 'HTTPS_PROXY,ADMINS_OWN'}")
	original := f.snapshot()
	assert.Equal(t, "unknown unknown unknown", f.drivers())
	f.earlier("install --overwrite --cluster shop --image " + f.tag())
	assert.Equal(t, "this stock stock", f.drivers(), "the image holds the list")
	f.succeeds("uninstall --yes", "Cluster shop, pool web", "put back your own "+imageVariable)
	assert.Equal(t, original, f.snapshot())
	f.writesNothing("uninstall", "Nothing to change")
}

func TestAnEarlierInstallInRanchersValuesIsLeftToItsOwner(t *testing.T) {
	f := setUp(t, "helm3")
	f.upgradeRancher("--values", f.write("gitops.yaml", f.earlier("install --dry-run -o helm --cluster shop PREBUILT")))
	before := f.snapshot()
	f.succeeds("install"+f.prebuilt(), "Done: this driver creates and removes the machines of shop.", "Remove the entries")
	f.fails("uninstall --yes", "installed through Helm values")
	assert.Equal(t, before, f.snapshot())
	f.upgradeRancher("--values", f.write("values.yaml", adminsValues))
	assert.Equal(t, "this stock stock", f.drivers())
}

// stockGetsShop reports whether a job of the canary would run the stock driver if it began now.
func (f *fixture) stockGetsShop() bool {
	// In this order, since the chart comes before the earlier install goes.
	variables := f.variables()
	if variables[imageVariable] != "" && variables[clustersVariable] == "fleet-default/shop" &&
		slices.Contains(f.whitelist(), clustersVariable) {
		return false
	}
	pod, err := f.admit("HarvesterMachine", "shop")
	return err == nil && len(pod.Spec.InitContainers) == 0
}

// runKilled kills the command, and its Helm, at one of their writes. It reports whether there were that many.
// The writes before that one have taken effect, so this also covers a kill just after each.
func (f *fixture) runKilled(line string, atWrite int32) bool {
	ctx, kill := context.WithCancel(f.ctx)
	defer kill()
	var (
		writes   atomic.Int32
		oneByOne sync.Mutex
	)
	operator.Intercept(func(w http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
		if !call.Writes() {
			forward.ServeHTTP(w, r)
			return
		}
		oneByOne.Lock()
		defer oneByOne.Unlock()
		if writes.Add(1) >= atWrite {
			kill()
			<-r.Context().Done()
			return
		}
		forward.ServeHTTP(w, r)
	})
	result := local.Execute(f.command(ctx, strings.Fields(line)...))
	// This spares the test the minute for which install waits for a run of Helm that may still be alive.
	operator.Intercept(bed.ClockAhead(2 * time.Minute))
	if ctx.Err() == nil {
		require.NoError(f.t, result.Err())
	}
	return ctx.Err() != nil
}

func TestATakeoverThatIsKilledAtAnyWriteIsFinishedByASecondRun(t *testing.T) {
	f := setUp(t, "helm3")
	original := f.snapshot()
	// The watcher's objects would only be more of Helm's writes, each of which costs a round.
	install := "install --values " + f.write("v.yaml", "watch: {enabled: false}") + f.prebuilt()
	write := int32(1)
	for wasKilled := true; wasKilled; write++ {
		when := fmt.Sprint("killed at write ", write)
		f.earlier("install --cluster shop --default spread=off PREBUILT")
		wasKilled = f.runKilled(install, write)
		require.False(t, f.stockGetsShop(), when)
		f.succeeds(install)
		require.Equal(t, original, f.snapshot(), when)
		require.Equal(t, "this stock stock", f.drivers(), when)
		require.Equal(t, `{"spread":"off"}`, f.jobOf("shop")["HARVESTER_SITE_DEFAULTS"], when)

		f.runKilled("uninstall --yes", write)
		f.succeeds("uninstall --yes")
		require.Empty(t, f.values(), when)
		require.Equal(t, "stock stock stock", f.drivers(), when)
	}
	assert.Greater(t, write, int32(18), "Helm has a dozen writes, and Rancher four")
}

func TestAKilledChangeIsNoticedAndFinished(t *testing.T) {
	f := setUp(t, "helm4")
	f.succeeds("install --cluster shop" + f.prebuilt())
	for write, wasKilled := int32(1), true; wasKilled; write++ {
		wasKilled = f.runKilled("install --cluster staging", write)
		require.False(t, f.stockGetsShop())
		if claims := local.Execute(f.command(f.ctx, "status")); claims.ExitCode == 0 {
			f.drivers()
		}
		f.succeeds("install --cluster staging")
		require.Equal(t, "this stock this", f.drivers())
		f.succeeds("uninstall --yes --cluster staging")
	}
}
