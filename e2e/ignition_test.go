package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	kubevirtv1 "kubevirt.io/api/core/v1"
)

const ignitionConfig = `{"ignition":{"version":"3.3.0"},"storage":{"files":[{"path":"/etc/token","contents":{` +
	`"source":"data:,s3cr3t"}}]}}`

func TestAnIgnitionMachine(t *testing.T) {
	f := setUp(t)
	f.guest(runsWithoutAgent)
	f.Options["user-data"] = "#cloud-config\n#harvester guest-os: flatcar\n#harvester wait-for: running\n" +
		ignitionConfig

	checks := f.report("doctor", f.Name).statuses()
	assert.Subset(t, checks, map[string]string{"Ignition": "passed", "server-side dry run": "passed"})
	assert.NotContains(t, f.succeeds(f.Tool(f.ctx, "render", f.Name), "cloudInitConfigDrive"), "s3cr3t")
	f.succeeds(f.Tool(f.ctx, "render", f.Name, "--show-secrets"), "s3cr3t", "/etc/hostname")

	f.create()
	drive := f.vmiSpec().Volumes[0].CloudInitConfigDrive
	require.NotNil(t, drive)
	assert.Equal(t, f.secret().Name, drive.UserDataSecretRef.Name)
	config := string(f.secret().Data["userdata"])
	for _, part := range []string{
		`"version":"3.3.0"`, "s3cr3t", "harvester-install.service",
		strings.TrimSpace(string(f.read(f.File("id_rsa.pub")))),
	} {
		assert.Contains(t, config, part)
	}

	// As a clone or a restore does. The ID in the config still shows whose VM it is.
	f.changeVM(func(vm *kubevirtv1.VirtualMachine) { delete(vm.Annotations, ourPrefix+"machine-id") })
	f.remove()
}

func TestWhatAnIgnitionGuestCannotReadIsRefused(t *testing.T) {
	f := setUp(t)
	f.Options["guest-os"] = "coreos"
	f.Options["user-data"] = "variant: fcos\nversion: 1.5.0\n"
	f.refused("InvalidUserData", "butane --strict")
	f.Options["user-data"] = "#cloud-config\npackages: [jq]\n"
	f.refused("InvalidUserData", "reads an Ignition config")
}

func TestAnIgnitionGuestWithNoAgentIsToldWhatToSet(t *testing.T) {
	f := setUp(t)
	f.guest(runsWithoutAgent)
	f.Options["user-data"] = ignitionConfig
	f.Options["create-timeout"] = "8s"
	f.fails(f.Create(f.ctx), "GuestAgentMissing", "installs no agent in an Ignition guest",
		"--harvester-wait-for=running")
}
