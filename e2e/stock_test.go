package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rancher/machine/libmachine/mcnflag"
	machinessh "github.com/rancher/machine/libmachine/ssh"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

// recording is what the stock driver did with one set of flags.
type recording struct {
	Machine          string
	Flags            map[string]any
	VirtualMachine   *kubevirtv1.VirtualMachine
	SavedDriverState map[string]any
}

var recordings = []string{"dashboard", "every-option", "legacy"}

// replay loads a recording into the fixture, with its namespace "lab" changed to the project's.
func (f *fixture) replay(name string) recording {
	text := string(f.read("testdata/stock/" + name + ".json"))
	text = strings.NewReplacer(`"lab"`, `"`+f.Namespace+`"`, `"lab/`, `"`+f.Namespace+`/`, `"lab-`,
		`"`+f.Namespace+`-`, "STORE", f.Store).Replace(text)
	// Harvester refuses a MAC that another test has.
	text = strings.ReplaceAll(text, "02:00:00:00:00:01", fmt.Sprintf("02:00:00:01:00:%02x", projects.Add(1)%256))
	var r recording
	require.NoError(f.t, json.Unmarshal([]byte(text), &r))
	f.Name = r.Machine
	f.Options = map[string]string{}
	for flag, value := range r.Flags {
		f.Options[strings.TrimPrefix(flag, "harvester-")] = fmt.Sprint(value)
	}
	return r
}

func TestFlagsAreTheStockDrivers(t *testing.T) {
	f := setUp(t)
	f.write("machines/"+f.Name+"/config.json", []byte(`{"Driver":{}}`))
	var got []string
	for _, flag := range f.plugin().GetCreateFlags() {
		switch flag := flag.(type) {
		case *mcnflag.StringFlag:
			got = append(got, fmt.Sprintf("%s\tstring\t%s\t%s", flag.Name, flag.Value, flag.EnvVar))
		case *mcnflag.IntFlag:
			got = append(got, fmt.Sprintf("%s\tint\t%d\t%s", flag.Name, flag.Value, flag.EnvVar))
		case *mcnflag.BoolFlag:
			got = append(got, fmt.Sprintf("%s\tbool\tfalse\t%s", flag.Name, flag.EnvVar))
		}
	}
	stock := strings.Split(strings.TrimSpace(string(f.read("testdata/stock/flags.tsv"))), "\n")[1:]
	require.Len(t, stock, 32)
	assert.Equal(t, stock, got[:32])
	for _, added := range got[32:] {
		assert.Regexp(t, `^harvester(-[a-z]{2,})+\tstring\t\tHARVESTER_`, added,
			"anything else would roll users' pools")
		assert.NotRegexp(t, `user-?data|custom-data|cloud-config`, added)
	}
}

// sentVM is the VM as the driver sent it, before admission changed it.
func (f *fixture) sentVM() *kubevirtv1.VirtualMachine {
	calls := f.TakeCalls()
	vm := &kubevirtv1.VirtualMachine{}
	require.NoError(f.t, json.Unmarshal([]byte(calls[slices.Index(names(calls), "create virtualmachines")].Body), vm))
	return vm
}

// comparableVM drops what differs on purpose: random suffixes, our marks, and where the cloud-init data is.
func comparableVM(t *testing.T, vm *kubevirtv1.VirtualMachine) string {
	vm = vm.DeepCopy()
	isOurs := func(key, _ string) bool { return strings.HasPrefix(key, ourPrefix) }
	maps.DeleteFunc(vm.Annotations, isOurs)
	maps.DeleteFunc(vm.Labels, isOurs)
	vm.Spec.Template.Spec.Volumes[0].CloudInitNoCloud = nil
	text, err := json.Marshal(vm)
	require.NoError(t, err)
	text = regexp.MustCompile(`(-disk-\d)-[a-z0-9]{5}`).ReplaceAll(text, []byte("$1"))
	return regexp.MustCompile(`,\\"labels\\":\{[^}]*machine-id[^}]*}`).ReplaceAllString(string(text), "")
}

const ourPrefix = "docker-machine-driver-harvester/"

func TestSameVMAndStateAsTheStockDriver(t *testing.T) {
	t.Parallel()
	for _, name := range recordings {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			stock := f.replay(name)
			f.guest(bed.Boots(0, "192.0.2.5"))
			f.create()

			assert.JSONEq(t, comparableVM(t, stock.VirtualMachine), comparableVM(t, f.sentVM()))
			assert.Equal(t, f.Options["network-data"], string(f.secret().Data["networkdata"]))

			saved := f.saved()
			for field, want := range stock.SavedDriverState {
				if slices.Contains([]string{"KubeConfigContent", "SSHPublicKey", "CloudConfig"}, field) {
					assert.NotEmpty(t, saved[field], field)
				} else {
					assert.Equal(t, want, saved[field], field)
				}
			}
			f.remove()
		})
	}
}

// madeByStockDriver puts a recorded VM into the project and its state into the store.
func (f *fixture) madeByStockDriver(name string) recording {
	stock := f.replay(name)
	f.reachable()
	keyFile := f.File("id_rsa")
	require.NoError(f.t, os.MkdirAll(filepath.Dir(keyFile), 0o700))
	require.NoError(f.t, machinessh.GenerateSSHKey(keyFile))
	publicKey := string(f.read(keyFile + ".pub"))
	stock.SavedDriverState["SSHPublicKey"] = publicKey
	seed := stock.VirtualMachine.Spec.Template.Spec.Volumes[0].CloudInitNoCloud
	seed.UserData = "#cloud-config\nssh_authorized_keys:\n- " + publicKey
	f.add(stock.VirtualMachine)

	// The stand-in for the guest's SSH server looks for keys in Secrets.
	secret := &corev1.Secret{
		ObjectMeta: f.Meta(f.Name + "-cloudinit"), Data: map[string][]byte{"userdata": f.read(keyFile + ".pub")},
	}
	require.NoError(f.t, controllerutil.SetOwnerReference(stock.VirtualMachine, secret, f.Admin.Scheme()))
	f.add(secret)

	stock.SavedDriverState["KubeConfigContent"] = f.Kubeconfig()
	stock.SavedDriverState["SSHPort"] = json.Number(f.Options["ssh-port"])
	f.save(stock.SavedDriverState)
	f.awaitControllers()
	return stock
}

func (f *fixture) save(driver map[string]any) {
	host, err := json.Marshal(map[string]any{
		"ConfigVersion": 3, "Name": f.Name, "DriverName": "harvester", "Driver": driver,
		"HostOptions": map[string]any{"AuthOptions": map[string]any{"StorePath": filepath.Dir(f.File("id_rsa"))}},
	})
	require.NoError(f.t, err)
	f.write("machines/"+f.Name+"/config.json", host)
}

func TestManagesTheStockDriversMachines(t *testing.T) {
	t.Parallel()
	for _, name := range recordings {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			stock := f.madeByStockDriver(name)
			// Harvester's UI names and lists a disk that is added later just as the driver's own.
			later := f.PVC(f.Name+"-disk-7-aaaaa", nil)
			f.add(later)
			f.changeVM(func(vm *kubevirtv1.VirtualMachine) {
				bed.Attach(vm, later.Name, false)
				key := "harvesterhci.io/volumeClaimTemplates"
				vm.Annotations[key] = strings.TrimSuffix(vm.Annotations[key], "]") + `,{"metadata":{"name":"` +
					later.Name +
					`"},"spec":{"storageClassName":"fast","accessModes":["ReadWriteMany"],"resources":{"requests":{` +
					`"storage":"50Gi"}}}}]`
			})
			f.succeeds(f.Run(f.ctx, "stop"))
			f.succeeds(f.Run(f.ctx, "start"))
			assert.ElementsMatch(t, slices.Collect(maps.Keys(stock.SavedDriverState)),
				slices.Collect(maps.Keys(f.saved())))
			f.remove("PersistentVolumeClaim/" + later.Name)
		})
	}
}

func TestNamesTheDisksOfAStockVMDeletedByHand(t *testing.T) {
	f := setUp(t)
	f.madeByStockDriver("dashboard")
	disk := f.pvc(0).Name
	f.deleteVMByHand()
	f.eventually(func() bool { return !slices.Contains(f.inventory(), "Secret/"+f.Name+"-cloudinit") })
	output := f.remove(pvcs(disk)...)
	assert.Contains(t, output, disk+" stays, because the VM is gone, and nothing proves")
	assert.Contains(t, output, "By that URL alone")
}

func TestStateThatTheStockDriverSavedAgainStillRemoves(t *testing.T) {
	f := setUp(t)
	stock := f.replay("dashboard")
	f.create()
	saved := f.saved()
	maps.DeleteFunc(saved, func(field string, _ any) bool {
		_, known := stock.SavedDriverState[field]
		return !known
	})
	f.save(saved)
	f.remove()
}

func TestStateFromALaterReleaseIsRefused(t *testing.T) {
	f := setUp(t)
	f.create()
	saved := f.saved()
	saved["StateVersion"] = 99
	f.save(saved)
	f.fails(f.Remove(f.ctx), "InvalidState")
}

func TestSmallThingsThatTheStockDriverDoes(t *testing.T) {
	f := setUp(t)
	maps.Copy(f.Options, map[string]string{"reserved-memory-size": "0", "enable-efi": "true", "vm-affinity": "null"})
	f.create()
	sent := f.sentVM()
	assert.NotContains(t, sent.Annotations, "harvesterhci.io/reservedMemory")
	features, err := json.Marshal(sent.Spec.Template.Spec.Domain.Features)
	require.NoError(t, err)
	assert.JSONEq(t, `{"acpi":{},"smm":{"enabled":false}}`, string(features))
	assert.EqualValues(t, 100,
		sent.Spec.Template.Spec.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution[0].Weight,
		"as with no affinity")

	together := f.sibling("demo-web-aaaaa-ccccc")
	together.Options["vm-affinity"] = `{"podAffinity":{` +
		`"preferredDuringSchedulingIgnoredDuringExecution":[{"weight":1,"podAffinityTerm":{` +
		`"topologyKey":"kubernetes.io/hostname"}}]}}`
	together.create()
	assert.Nil(t, together.vmiSpec().Affinity.PodAntiAffinity)
}

func TestUserDataThatTheStockDriverForgives(t *testing.T) {
	for userData, says := range map[string]string{
		"#cloud-config\npackages: [jq]\n---\n":             "is ready",
		"#!cloud-config\npackages: [jq]\n":                 "what follows is cloud-config",
		"#include the agent\npackages: [jq]\n":             "what follows is cloud-config",
		"#harvester cluster: site-a\npackages: [jq]\n":     "Warning: IgnoredOption",
		"#harvester: spread: hard\npackages: [jq]\n":       "does not set spread",
		"# harvester iprange: 192.0.2.5\npackages: [jq]\n": "does not set ip-range",
	} {
		t.Run(userData, func(t *testing.T) {
			f := setUp(t)
			f.Options["user-data"] = userData
			f.create(says)
			assert.Regexp(t, `text/cloud-config.*\n\n#cloud-config\n(#.*\n)?packages: \[jq]\n\n--part`,
				string(f.secret().Data["userdata"]))
		})
	}
	f := setUp(t)
	f.Options["user-data"] = "  packages: [jq]\nruncmd: [a]\n  timezone: UTC\n"
	f.refused("line 2 is indented less")
}
