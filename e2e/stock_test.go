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
	text = strings.NewReplacer(`"lab"`, `"`+f.Namespace+`"`, `"lab/`, `"`+f.Namespace+`/`, `"lab-`, `"`+f.Namespace+`-`, "STORE", f.Store).Replace(text)
	// Harvester refuses a MAC that another test has.
	text = strings.ReplaceAll(text, "02:00:00:00:00:01", fmt.Sprintf("02:00:00:01:00:%02x", projects.Add(1)%256))
	var r recording
	require.NoError(f.t, json.Unmarshal([]byte(text), &r))
	f.Name, f.Options = r.Machine, map[string]string{}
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
		assert.Regexp(t, `^harvester(-[a-z]{2,})+\tstring\t\tHARVESTER_`, added, "anything else would roll users' pools")
		assert.NotRegexp(t, `user-?data|custom-data|cloud-config`, added)
	}
}

// sentVM is the VM as the driver sent it, before admission changed it.
func (f *fixture) sentVM() *kubevirtv1.VirtualMachine {
	calls, vm := f.TakeCalls(), &kubevirtv1.VirtualMachine{}
	require.NoError(f.t, json.Unmarshal([]byte(calls[slices.Index(names(calls), "create virtualmachines")].Body), vm))
	return vm
}

// comparableVM drops what differs on purpose: random suffixes, our marks, and where the cloud-init data is.
func comparableVM(t *testing.T, vm *kubevirtv1.VirtualMachine) string {
	vm = vm.DeepCopy()
	delete(vm.Annotations, "docker-machine-driver-harvester/machine-id")
	vm.Spec.Template.Spec.Volumes[0].CloudInitNoCloud = nil
	text, err := json.Marshal(vm)
	require.NoError(t, err)
	text = regexp.MustCompile(`(-disk-\d)-[a-z0-9]{5}`).ReplaceAll(text, []byte("$1"))
	return regexp.MustCompile(`,\\"labels\\":\{[^}]*machine-id[^}]*}`).ReplaceAllString(string(text), "")
}

func TestSameVMAndStateAsTheStockDriver(t *testing.T) {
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
	f.add(stock.VirtualMachine)

	keyFile := f.File("id_rsa")
	require.NoError(f.t, os.MkdirAll(filepath.Dir(keyFile), 0o700))
	require.NoError(f.t, machinessh.GenerateSSHKey(keyFile))
	secret := &corev1.Secret{ObjectMeta: f.Meta(f.Name + "-cloudinit"), Data: map[string][]byte{"userdata": f.read(keyFile + ".pub")}}
	require.NoError(f.t, controllerutil.SetOwnerReference(stock.VirtualMachine, secret, f.Admin.Scheme()))
	f.add(secret)

	stock.SavedDriverState["KubeConfigContent"], stock.SavedDriverState["SSHPort"] = f.Kubeconfig(), json.Number(f.Options["ssh-port"])
	f.save(stock.SavedDriverState)
	f.eventually(func() bool { return f.vm().Status.Ready })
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
	for _, name := range recordings {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			stock := f.madeByStockDriver(name)
			// Harvester's UI names and lists a disk that is added later just as the driver's own.
			later := f.Claim(f.Name+"-disk-7-aaaaa", nil)
			f.add(later)
			f.changeVM(func(vm *kubevirtv1.VirtualMachine) {
				bed.Attach(vm, later.Name, false)
				key := "harvesterhci.io/volumeClaimTemplates"
				vm.Annotations[key] = strings.TrimSuffix(vm.Annotations[key], "]") + `,{"metadata":{"name":"` + later.Name + `"},"spec":{"storageClassName":"fast","accessModes":["ReadWriteMany"],"resources":{"requests":{"storage":"50Gi"}}}}]`
			})
			f.succeeds(f.Run(f.ctx, "stop"))
			f.succeeds(f.Run(f.ctx, "start"))
			assert.ElementsMatch(t, slices.Collect(maps.Keys(stock.SavedDriverState)), slices.Collect(maps.Keys(f.saved())))
			f.remove("PersistentVolumeClaim/" + later.Name)
		})
	}
}

func TestRemovesTheDisksOfAStockVMDeletedByHand(t *testing.T) {
	f := setUp(t)
	f.madeByStockDriver("every-option")
	ambiguous := f.claim(1).Name
	twin := f.Claim(f.Name+"-disk-1-zzzzz", nil)
	f.add(twin)
	f.deleteVMByHand()
	f.eventually(func() bool { return !slices.Contains(f.inventory(), "Secret/"+f.Name+"-cloudinit") })
	assert.Contains(t, f.remove("PersistentVolumeClaim/"+ambiguous, "PersistentVolumeClaim/"+twin.Name), "one of several")
}

func TestStateThatTheStockDriverSavedAgainStillRemoves(t *testing.T) {
	f := setUp(t)
	stock := f.replay("dashboard")
	f.create()
	saved := f.saved()
	maps.DeleteFunc(saved, func(field string, _ any) bool { _, known := stock.SavedDriverState[field]; return !known })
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
