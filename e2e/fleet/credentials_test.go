package fleet

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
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
			machine.MustCreate()
			s.enrol(machine, joined)
			s.Answer("", -1, rig.AsRancher(refusal))

			machine.Fails(machine.Remove(s.Ctx), code)
			s.machine("ccccc").Refused(code)
			for _, command := range []string{"doctor", "list", "leftovers", "diagnose"} {
				throughRancher := s.run(1, command)
				assert.Regexp(t, code+": .* the cloud credential cattle-global-data/", both(throughRancher), command)

				args := []string{command, s.KubeconfigFlag(), "-n", s.Namespace}
				if command == "diagnose" {
					args = append(args, machine.Name)
				}
				alone := s.CLI("", args...)
				assert.Equal(t, 1, alone.ExitCode, command)
				assert.Contains(t, both(alone), code, command)
				assert.NotContains(t, both(alone), `{"Code"`, command)
			}
		})
	}
}

func TestTheCommandInTheRemedyRenewsTheCredential(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.RenewToken()
	remedy := regexp.MustCompile(`kubectl .*`).FindString(s.run(1, "list").Stderr)
	s.Write("harvester.yaml", []byte(s.Kubeconfig()))

	// A real shell expands it, and a function in kubectl's place tells the arguments.
	shell := exec.CommandContext(s.Ctx, "sh", "-c", `kubectl() { printf '%s\n' "$@"; }; `+remedy)
	shell.Dir = s.Store
	output, err := shell.Output()
	require.NoError(t, err)
	args := strings.Fields(string(output))
	require.Len(t, args, 7)
	require.Equal(t, []string{"-n", args[1], "patch", "secret", args[4], "-p"}, args[:6])
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: args[1], Name: args[4]}}
	require.NoError(t, s.Admin.Patch(s.Ctx, secret, client.RawPatch(types.StrategicMergePatchType, []byte(args[6]))))
	s.run(0, "list")
}
