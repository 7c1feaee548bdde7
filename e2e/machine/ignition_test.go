package machine

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

const ignitionConfig = `{"ignition":{"version":"3.3.0"},"storage":{"files":[{"path":"/etc/token","contents":{` +
	`"source":"data:,s3cr3t"}}]}}`

func TestAnIgnitionMachine(t *testing.T) {
	f := rig.SetUp(t)
	f.Boot(rig.RunsWithoutAgent)
	f.Options["user-data"] = "#cloud-config\n#harvester guest-os: flatcar\n#harvester wait-for: running\n" +
		ignitionConfig

	checks := f.Report("doctor", f.Name).Statuses()
	assert.Subset(t, checks, map[string]string{"Ignition": "passed", "server-side dry run": "passed"})
	assert.NotContains(t, f.Succeeds(f.Tool(f.Ctx, "render", f.Name), "cloudInitConfigDrive"), "s3cr3t")
	f.Succeeds(f.Tool(f.Ctx, "render", f.Name, "--show-secrets"), "s3cr3t", "/etc/hostname")

	f.MustCreate()
	drive := f.VMISpec().Volumes[0].CloudInitConfigDrive
	require.NotNil(t, drive)
	assert.Equal(t, f.StoredSecret().Name, drive.UserDataSecretRef.Name)
	config := string(f.StoredSecret().Data["userdata"])
	for _, part := range []string{
		`"version":"3.3.0"`, "s3cr3t", "harvester-install.service",
		strings.TrimSpace(string(f.Read(f.File("id_rsa.pub")))),
	} {
		assert.Contains(t, config, part)
	}

	// As a clone or a restore does. The ID in the config still shows whose VM it is.
	f.ChangeVM(func(vm *kubevirtv1.VirtualMachine) { delete(vm.Annotations, rig.OurPrefix+"machine-id") })
	f.MustRemove()
}

func TestWhatAnIgnitionGuestCannotReadIsRefused(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["guest-os"] = "coreos"
	f.Options["user-data"] = "variant: fcos\nversion: 1.5.0\n"
	f.Refused("InvalidUserData", "butane --strict")
	f.Options["user-data"] = "#cloud-config\npackages: [jq]\n"
	f.Refused("InvalidUserData", "reads an Ignition config")
}

func TestAnIgnitionGuestWithNoAgentIsToldWhatToSet(t *testing.T) {
	f := rig.SetUp(t)
	f.Boot(rig.RunsWithoutAgent)
	f.Options["user-data"] = ignitionConfig
	f.Options["create-timeout"] = "8s"
	f.Fails(f.Create(f.Ctx), "GuestAgentMissing", "installs no agent in an Ignition guest",
		"--harvester-wait-for=running")
}
