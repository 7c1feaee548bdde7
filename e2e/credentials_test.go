package e2e

import (
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

func TestEveryCommandNamesRanchersRefusal(t *testing.T) {
	t.Parallel()
	for code, refusal := range map[string]error{
		"CredentialRejected": bed.TokenExpired,
		"ClusterForbidden":   bed.ClusterLost,
		"ClusterUnknown":     bed.ClusterRemoved,
	} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, nil)
			machine := s.machine("bbbbb")
			machine.create()
			s.enrol(machine, joined)
			s.answer("", -1, asRancher(refusal))

			machine.fails(machine.Remove(s.ctx), code)
			s.machine("ccccc").refused(code)
			for _, command := range []string{"doctor", "list", "leftovers", "diagnose"} {
				throughRancher := s.run(1, command)
				assert.Regexp(t, code+": .* the cloud credential cattle-global-data/", throughRancher.both(), command)

				args := []string{command, s.kubeconfigFlag(), "-n", s.Namespace}
				if command == "diagnose" {
					args = append(args, machine.Name)
				}
				alone := s.command("", args...)
				assert.Equal(t, 1, alone.exitCode, command)
				assert.Contains(t, alone.both(), code, command)
				assert.NotContains(t, alone.both(), `{"Code"`, command)
			}
		})
	}
}

func TestTheCommandInTheRemedyRenewsTheCredential(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.RenewToken()
	remedy := regexp.MustCompile(`kubectl .*`).FindString(s.run(1, "list").stderr)
	s.write("harvester.yaml", []byte(s.Kubeconfig()))

	// A real shell expands it, and a function in kubectl's place tells the arguments.
	shell := exec.CommandContext(s.ctx, "sh", "-c", `kubectl() { printf '%s\n' "$@"; }; `+remedy)
	shell.Dir = s.Store
	output, err := shell.Output()
	require.NoError(t, err)
	args := strings.Fields(string(output))
	require.Len(t, args, 7)
	require.Equal(t, []string{"-n", args[1], "patch", "secret", args[4], "-p"}, args[:6])
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: args[1], Name: args[4]}}
	require.NoError(t, s.Admin.Patch(s.ctx, secret, client.RawPatch(types.StrategicMergePatchType, []byte(args[6]))))
	s.run(0, "list")
}

// restartRancher cuts the first watch of a VM, and then refuses everything for a while.
func (f *fixture) restartRancher(refuse bed.Interceptor) (refusals *atomic.Int32) {
	refusals = &atomic.Int32{}
	var wentDown atomic.Pointer[time.Time]
	f.Intercept(func(w http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
		now := time.Now()
		switch down := wentDown.Load(); {
		case call.String() == "watch virtualmachines" && wentDown.CompareAndSwap(nil, &now):
			panic(http.ErrAbortHandler)
		case down != nil && now.Sub(*down) < 2*time.Second:
			refusals.Add(1)
			refuse(w, r, call, forward)
		default:
			forward.ServeHTTP(w, r)
		}
	})
	return refusals
}

func TestWaitsOutlastARestartOfRancher(t *testing.T) {
	t.Parallel()
	for name, refuse := range map[string]bed.Interceptor{
		"its 404":       asRancher(bed.ClusterRemoved),
		"its 403":       asRancher(bed.TokenExpired),
		"its ingress's": withText(http.StatusNotFound, "404 page not found"),
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.Play(bed.Script{Guest: bed.Boots(3*time.Second, "127.0.0.1"), Shutdown: 3 * time.Second})
			refusals := f.restartRancher(refuse)
			f.create()
			assert.Positive(t, refusals.Load())

			refusals = f.restartRancher(refuse)
			f.remove()
			assert.Positive(t, refusals.Load())
		})
	}
}
