package machine

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rancher/machine/libmachine/mcnflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

var recordings = []string{"dashboard", "every-option", "legacy"}

func TestFlagsAreTheStockDrivers(t *testing.T) {
	f := rig.SetUp(t)
	f.Write("machines/"+f.Name+"/config.json", []byte(`{"Driver":{}}`))
	var got []string
	for _, flag := range f.Plugin().GetCreateFlags() {
		switch flag := flag.(type) {
		case *mcnflag.StringFlag:
			got = append(got, fmt.Sprintf("%s\tstring\t%s\t%s", flag.Name, flag.Value, flag.EnvVar))
		case *mcnflag.IntFlag:
			got = append(got, fmt.Sprintf("%s\tint\t%d\t%s", flag.Name, flag.Value, flag.EnvVar))
		case *mcnflag.BoolFlag:
			got = append(got, fmt.Sprintf("%s\tbool\tfalse\t%s", flag.Name, flag.EnvVar))
		}
	}
	stock := strings.Split(strings.TrimSpace(string(f.Read("../testdata/stock/flags.tsv"))), "\n")[1:]
	require.Len(t, stock, 32)
	assert.Equal(t, stock, got[:32])
	for _, added := range got[32:] {
		assert.Regexp(t, `^harvester(-[a-z]{2,})+\tstring\t\tHARVESTER_`, added,
			"anything else would roll users' pools")
		assert.NotRegexp(t, `user-?data|custom-data|cloud-config`, added)
	}
}

func TestSameVMAndStateAsTheStockDriver(t *testing.T) {
	t.Parallel()
	for _, name := range recordings {
		t.Run(name, func(t *testing.T) {
			f := rig.SetUp(t)
			stock := f.Replay(name)
			f.Boot(bed.Boots(0, "192.0.2.5"))
			f.MustCreate()

			assert.JSONEq(t, rig.ComparableVM(t, stock.VirtualMachine), rig.ComparableVM(t, f.SentVM()))
			assert.Equal(t, f.Options["network-data"], string(f.StoredSecret().Data["networkdata"]))

			saved := f.Saved()
			for field, want := range stock.SavedDriverState {
				if slices.Contains([]string{"KubeConfigContent", "SSHPublicKey", "CloudConfig"}, field) {
					assert.NotEmpty(t, saved[field], field)
				} else {
					assert.Equal(t, want, saved[field], field)
				}
			}
			f.MustRemove()
		})
	}
}

func TestManagesTheStockDriversMachines(t *testing.T) {
	t.Parallel()
	for _, name := range recordings {
		t.Run(name, func(t *testing.T) {
			f := rig.SetUp(t)
			stock := f.MadeByStockDriver(name)
			// Harvester's UI names and lists a disk that is added later just as the driver's own.
			later := f.PVC(f.Name+"-disk-7-aaaaa", nil)
			f.Add(later)
			f.ChangeVM(func(vm *kubevirtv1.VirtualMachine) {
				bed.Attach(vm, later.Name, false)
				key := "harvesterhci.io/volumeClaimTemplates"
				vm.Annotations[key] = strings.TrimSuffix(vm.Annotations[key], "]") + `,{"metadata":{"name":"` +
					later.Name +
					`"},"spec":{"storageClassName":"fast","accessModes":["ReadWriteMany"],"resources":{"requests":{` +
					`"storage":"50Gi"}}}}]`
			})
			f.Succeeds(f.Run(f.Ctx, "stop"))
			f.Succeeds(f.Run(f.Ctx, "start"))
			assert.ElementsMatch(t, slices.Collect(maps.Keys(stock.SavedDriverState)),
				slices.Collect(maps.Keys(f.Saved())))
			f.MustRemove("PersistentVolumeClaim/" + later.Name)
		})
	}
}

func TestNamesTheDisksOfAStockVMDeletedByHand(t *testing.T) {
	f := rig.SetUp(t)
	f.MadeByStockDriver("dashboard")
	disk := f.Disk(0).Name
	f.DeleteVMByHand()
	f.Eventually(func() bool { return !slices.Contains(f.Held(), "Secret/"+f.Name+"-cloudinit") })
	output := f.MustRemove(rig.PVCs(disk)...)
	assert.Contains(t, output, disk+" stays, because the VM is gone, and nothing proves")
	assert.Contains(t, output, "assumes from the URL")
}

func TestStateThatTheStockDriverSavedAgainStillRemoves(t *testing.T) {
	f := rig.SetUp(t)
	stock := f.Replay("dashboard")
	f.MustCreate()
	saved := f.Saved()
	maps.DeleteFunc(saved, func(field string, _ any) bool {
		_, known := stock.SavedDriverState[field]
		return !known
	})
	f.Save(saved)
	f.MustRemove()
}

func TestStateFromALaterReleaseIsRefused(t *testing.T) {
	f := rig.SetUp(t)
	f.MustCreate()
	saved := f.Saved()
	saved["StateVersion"] = 99
	f.Save(saved)
	f.Fails(f.Remove(f.Ctx), "InvalidState")
}

func TestSmallThingsThatTheStockDriverDoes(t *testing.T) {
	f := rig.SetUp(t)
	maps.Copy(f.Options, map[string]string{"reserved-memory-size": "0", "enable-efi": "true", "vm-affinity": "null"})
	f.MustCreate()
	sent := f.SentVM()
	assert.NotContains(t, sent.Annotations, "harvesterhci.io/reservedMemory")
	features, err := json.Marshal(sent.Spec.Template.Spec.Domain.Features)
	require.NoError(t, err)
	assert.JSONEq(t, `{"acpi":{},"smm":{"enabled":false}}`, string(features))
	assert.EqualValues(t, 100,
		sent.Spec.Template.Spec.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution[0].Weight,
		"as with no affinity")

	together := f.Sibling("demo-web-aaaaa-ccccc")
	together.Options["vm-affinity"] = `{"podAffinity":{` +
		`"preferredDuringSchedulingIgnoredDuringExecution":[{"weight":1,"podAffinityTerm":{` +
		`"topologyKey":"kubernetes.io/hostname"}}]}}`
	together.MustCreate()
	assert.Nil(t, together.VMISpec().Affinity.PodAntiAffinity)
}

func TestUserDataThatTheStockDriverForgives(t *testing.T) {
	for userData, says := range map[string]string{
		"#cloud-config\npackages: [jq]\n---\n":             "is ready",
		"#!cloud-config\npackages: [jq]\n":                 "the content is cloud-config",
		"#include the agent\npackages: [jq]\n":             "the content is cloud-config",
		"#harvester cluster: site-a\npackages: [jq]\n":     "Warning: IgnoredOption",
		"#harvester: spread: hard\npackages: [jq]\n":       "is ready",
		"# harvester iprange: 192.0.2.5\npackages: [jq]\n": "does not set ip-range",
	} {
		t.Run(userData, func(t *testing.T) {
			f := rig.SetUp(t)
			f.Options["user-data"] = userData
			f.MustCreate(says)
			assert.Regexp(t, `text/cloud-config.*\n\n#cloud-config\n(#.*\n)?packages: \[jq]\n\n--part`,
				string(f.StoredSecret().Data["userdata"]))
		})
	}
	f := rig.SetUp(t)
	f.Options["user-data"] = "  packages: [jq]\nruncmd: [a]\n  timezone: UTC\n"
	f.Refused("line 2 is indented less")
}
