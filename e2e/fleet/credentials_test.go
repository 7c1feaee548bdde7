package fleet

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
	machine := s.machine("bbbbb")
	machine.MustCreate()
	s.enrol(machine, joined)
	s.RenewToken()
	remedy := regexp.MustCompile(`rancher credential \S+ --from `).FindString(s.run(1, "list").Stderr)
	require.NotEmpty(t, remedy)
	renew := func(kubeconfig string) rig.Outputs {
		s.Write("harvester.yaml", []byte(kubeconfig))
		return s.CLI("", append(strings.Fields(remedy), filepath.Join(s.Store, "harvester.yaml"), "--yes",
			"--kubeconfig", s.KubeconfigFile())...)
	}

	// A member of another project, on the same Harvester.
	assert.Contains(t, renew(rig.NewFixture(t).Kubeconfig()).Stderr, "may not create virtualmachines")
	s.run(1, "list")
	renewed := both(renew(s.Kubeconfig()))
	assert.Contains(t, renewed, "is the Harvester that the credential was for")
	assert.NotContains(t, renewed, s.Token())
	s.run(0, "list")
}
