package pools

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	managementv3 "github.com/rancher/rancher/pkg/apis/management.cattle.io/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/rancher"
)

func TestRancherRefusesAnArchiveWithAnotherSum(t *testing.T) {
	driver, err := server.NodeDriver()
	require.NoError(t, err)
	installed := &managementv3.NodeDriver{}
	require.NoError(t, server.Client.Get(t.Context(), client.ObjectKeyFromObject(driver), installed))
	assert.True(t, managementv3.NodeDriverConditionInstalled.IsTrue(installed))

	realSum := driver.Spec.Checksum
	driver.Name = "tampered"
	driver.Spec.DisplayName = "tampered"
	driver.Spec.Checksum = strings.Repeat("0", len(realSum))
	require.NoError(t, server.Client.Create(t.Context(), driver))
	defer func() { assert.NoError(t, server.Client.Delete(t.Context(), driver)) }()
	// Rancher says so only in its log.
	require.Eventually(t, func() bool {
		return strings.Contains(server.LogTail(), "hash does not match, got "+realSum)
	}, waitTimeout, 100*time.Millisecond)
	require.NoError(t, server.Client.Get(t.Context(), client.ObjectKeyFromObject(driver), driver))
	assert.False(t, managementv3.NodeDriverConditionDownloaded.IsTrue(driver))
	assert.False(t, managementv3.NodeDriverConditionInstalled.IsTrue(driver))
}

func TestRancherShowsWhyAMachineWasRefused(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ field, value, cause string }{
		"option": {"cpuCount", "0", `InvalidOption: the pool's CPUs: "0" is not a whole number`},
		"image": {
			"diskInfo", `{"disks":[{"imageName":"imh","size":40}]}`,
			"ImageMissing: there is no image image/imh. Did you mean img?",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, name)
			pool := controlPlane
			pool.Fields = map[string]string{c.field: c.value}
			f.create(pool)
			f.shows("Machine", c.cause)
			f.eventually(func() error {
				if len(f.jobs(createJobs)) < 2 {
					return errors.New("the machine has not been replaced")
				}
				return nil
			})
			f.delete()

			require.NotEmpty(t, f.jobs(removeJobs))
			for _, removal := range f.jobs(removeJobs) {
				assert.Zero(t, removal.ExitCode, removal.Output)
			}
			assert.False(t, f.showed("Machine", "failed deleting server"), "that would take the cause's place")
		})
	}
}

func TestRancherShowsWhyAVMDidNotComeUp(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "quota")
	f.Project.Play(bed.Script{Guest: func(ctx context.Context, i *bed.VMI) {
		f.Project.Play(bed.Script{}) // For the machine that takes this one's place.
		i.ExceedQuota(ctx, "project-q")
	}})
	f.create(controlPlane)
	f.shows("Machine", "QuotaExceeded: Harvester halted VM", "exceeded quota: project-q")
	f.runs(1)
	f.delete()
}

// killJobAt kills the cluster's running job once, when a request of it has taken effect.
func (f *fixture) killJobAt(request string) {
	var once sync.Once
	f.Project.Intercept(func(w http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
		forward.ServeHTTP(w, r)
		if call.String() == request {
			once.Do(func() {
				runs := f.Runs()
				runs[len(runs)-1].Kill()
				<-r.Context().Done()
			})
		}
	})
}

func TestKilledJobsAreRecoveredFrom(t *testing.T) {
	t.Parallel()
	const killed = 137
	f := newFixture(t, "killed")
	f.killJobAt("create virtualmachines")
	f.create(controlPlane)
	replacement := f.runs(1)[0]
	first := f.jobs(createJobs)[0]
	assert.Equal(t, killed, first.ExitCode)
	assert.NotEqual(t, first.Machine, replacement)

	f.killJobAt("delete virtualmachines")
	f.delete()
	assert.True(t, slices.ContainsFunc(f.jobs(removeJobs), func(run rancher.Run) bool {
		return run.ExitCode == killed
	}))
}

func TestACreateWithAnExpiredCredentialIsRecoveredFrom(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "stale")
	f.Project.Intercept(func(w http.ResponseWriter, _ *http.Request, _ bed.Call, _ http.Handler) {
		f.Project.Intercept(nil)
		f.Project.RenewToken()
		bed.RefuseAsRancher(w, bed.TokenExpired)
	})
	f.create(controlPlane)
	f.shows("Machine", "failed creating server", "CredentialRejected")
	require.NoError(t, f.RenewCredential(f.ctx))
	f.runs(1)
	f.delete()
}

func TestARemovalWithAnExpiredCredentialIsRecoveredFrom(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "expired")
	f.create(controlPlane, workers)
	worker := f.runs(2)[1]

	f.Project.RenewToken()
	f.scale(workers, 0)
	f.shows("Machine", "failed deleting server", "CredentialRejected")
	f.diagnoses("Cause: CredentialRejected", "the remove job of "+worker+" failed", "rancher credential cc-"+f.Name)

	// Before the cause is mended, the removal only fails again. The machine and its VM both stay.
	attempts := len(f.jobs(removeJobs))
	f.awaitRetryable(worker)
	f.tool(0, "rancher", "retry", worker)
	f.awaitRetryable(worker)
	assert.Greater(t, len(f.jobs(removeJobs)), attempts)
	f.vm(worker)

	// Someone has also deleted the credential. Rancher serves this driver here, so the removal is retried.
	credential := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: fleet.Credentials, Name: "cc-" + f.Name}}
	require.NoError(t, server.Client.Delete(f.ctx, credential))
	kubeconfig := filepath.Join(t.TempDir(), "harvester.yaml")
	require.NoError(t, os.WriteFile(kubeconfig, []byte(f.Project.Kubeconfig()), 0o600))
	renew := []string{"rancher", "credential", credential.Name, "--from", kubeconfig}
	assert.Contains(t, f.tool(1, renew...), "Declined")
	assert.Contains(t, f.tool(0, append(renew, "--yes")...), worker+" has failed, and this driver would run it")
	f.runs(1)
	require.NoError(t, server.Client.Get(f.ctx, client.ObjectKeyFromObject(credential), credential))
	assert.NotEmpty(t, credential.Annotations["field.cattle.io/creatorId"])
	assert.Equal(t, "c-"+f.Project.Namespace, string(credential.Data["harvestercredentialConfig-clusterId"]))
	f.tool(0, append(renew, "--yes")...)
	assert.Contains(t, f.tool(0, "rancher", "retry", "--cluster", f.Name), "Nothing to retry")
	f.delete()
}

// awaitRetryable waits until Kubernetes has given up on a machine's job.
func (f *fixture) awaitRetryable(machine string) {
	f.t.Helper()
	f.eventually(func() error {
		if output := f.tool(0, "rancher", "retry", "--dry-run", machine); strings.Contains(output, "Nothing to retry") {
			return errors.New(output)
		}
		return nil
	})
}

func TestACreateJobWhosePodIsEvictedIsFreed(t *testing.T) {
	t.Parallel()
	for name, isDeletedFirst := range map[string]bool{"evicted": false, "abandoned": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, name)
			boot := f.holdBoots()
			f.create(controlPlane)
			f.awaitJobs(1)
			machine := f.Runs()[0].Machine
			f.eventually(func() error {
				return testBed.Admin.Get(f.ctx, client.ObjectKey{Namespace: f.Project.Namespace, Name: machine},
					&kubevirtv1.VirtualMachineInstance{})
			})
			require.NoError(t, server.Client.DeleteAllOf(f.ctx, &corev1.Pod{}, client.InNamespace(rancher.Namespace),
				client.MatchingLabels{"rke.cattle.io/infra-machine-name": machine}))
			f.diagnoses("Cause: JobFailed", "has lost its pod", "rancher retry "+machine)
			boot()
			if isDeletedFirst {
				require.NoError(t, f.Delete(f.ctx))
			}

			f.Project.Intercept(func(w http.ResponseWriter, _ *http.Request, _ bed.Call, _ http.Handler) {
				http.Error(w, "no such cluster", http.StatusUnauthorized)
			})
			assert.Contains(t, f.tool(0, "rancher", "retry", machine), "whose create job has lost its pod")
			f.awaitRetryable(machine)
			require.NotEmpty(t, f.jobs(removeJobs))
			f.vm(machine)

			f.Project.Intercept(nil)
			assert.Contains(t, f.tool(0, "rancher", "retry", machine), "whose remove job has failed")
			if !isDeletedFirst {
				assert.NotEqual(t, machine, f.runs(1)[0])
				require.NoError(t, f.Delete(f.ctx))
			}
			require.NoError(t, f.AwaitGone(f.ctx, waitTimeout))
		})
	}
}

func TestRancherForgetsAMachineThatIsAnnotatedAsTheManualSays(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "forgotten")
	f.create(controlPlane, workers)
	worker := f.runs(2)[1]
	f.Project.RenewToken()
	f.scale(workers, 0)
	f.awaitRetryable(worker)
	machine := fleet.Object(fleet.HarvesterMachine, rancher.Namespace, worker, "{}")
	require.NoError(t, server.Client.Patch(f.ctx, machine, client.RawPatch(types.MergePatchType,
		[]byte(`{"metadata": {"annotations": {"provisioning.cattle.io/force-machine-remove": "true"}}}`))))
	f.eventually(func() error {
		_, err := f.Provisioned(f.ctx, 1)
		return err
	})
	f.vm(worker)
	require.NoError(t, f.RenewCredential(f.ctx))
}
