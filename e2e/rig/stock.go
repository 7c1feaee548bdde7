package rig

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

	machinessh "github.com/rancher/machine/libmachine/ssh"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// recording is what the stock driver did with one set of flags.
type recording struct {
	Machine          string
	Flags            map[string]any
	VirtualMachine   *kubevirtv1.VirtualMachine
	SavedDriverState map[string]any
}

// Replay loads a recording into the fixture, with its namespace "lab" changed to the project's.
func (f *Fixture) Replay(name string) recording {
	text := string(f.Read(filepath.Join(f.Root, "e2e", "testdata", "stock", name+".json")))
	text = strings.NewReplacer(`"lab"`, `"`+f.Namespace+`"`, `"lab/`, `"`+f.Namespace+`/`, `"lab-`,
		`"`+f.Namespace+`-`, "STORE", f.Store).Replace(text)
	// Harvester refuses a MAC that another test has.
	text = strings.ReplaceAll(text, "02:00:00:00:00:01", fmt.Sprintf("02:00:00:01:00:%02x", projects.Add(1)%256))
	var r recording
	require.NoError(f.T, json.Unmarshal([]byte(text), &r))
	f.Name = r.Machine
	f.Options = map[string]string{}
	for flag, value := range r.Flags {
		f.Options[strings.TrimPrefix(flag, "harvester-")] = fmt.Sprint(value)
	}
	return r
}

// SentVM is the VM as the driver sent it, before admission changed it.
func (f *Fixture) SentVM() *kubevirtv1.VirtualMachine {
	calls := f.TakeCalls()
	vm := &kubevirtv1.VirtualMachine{}
	require.NoError(f.T, json.Unmarshal([]byte(calls[slices.Index(Names(calls), "create virtualmachines")].Body), vm))
	return vm
}

// ComparableVM drops what differs on purpose: random suffixes, our marks, and where the cloud-init data is.
func ComparableVM(t *testing.T, vm *kubevirtv1.VirtualMachine) string {
	vm = vm.DeepCopy()
	isOurs := func(key, _ string) bool { return strings.HasPrefix(key, OurPrefix) }
	maps.DeleteFunc(vm.Annotations, isOurs)
	maps.DeleteFunc(vm.Labels, isOurs)
	vm.Spec.Template.Spec.Volumes[0].CloudInitNoCloud = nil
	text, err := json.Marshal(vm)
	require.NoError(t, err)
	text = regexp.MustCompile(`(-disk-\d)-[a-z0-9]{5}`).ReplaceAll(text, []byte("$1"))
	return regexp.MustCompile(`,\\"labels\\":\{[^}]*machine-id[^}]*}`).ReplaceAllString(string(text), "")
}

const OurPrefix = "docker-machine-driver-harvester/"

// MadeByStockDriver puts a recorded VM into the project and its state into the store.
func (f *Fixture) MadeByStockDriver(name string) recording {
	stock := f.Replay(name)
	f.Reachable()
	keyFile := f.File("id_rsa")
	require.NoError(f.T, os.MkdirAll(filepath.Dir(keyFile), 0o700))
	require.NoError(f.T, machinessh.GenerateSSHKey(keyFile))
	publicKey := string(f.Read(keyFile + ".pub"))
	stock.SavedDriverState["SSHPublicKey"] = publicKey
	seed := stock.VirtualMachine.Spec.Template.Spec.Volumes[0].CloudInitNoCloud
	seed.UserData = "#cloud-config\nssh_authorized_keys:\n- " + publicKey
	f.Add(stock.VirtualMachine)

	// The stand-in for the guest's SSH server looks for keys in Secrets.
	secret := &corev1.Secret{
		ObjectMeta: f.Meta(f.Name + "-cloudinit"), Data: map[string][]byte{"userdata": f.Read(keyFile + ".pub")},
	}
	require.NoError(f.T, controllerutil.SetOwnerReference(stock.VirtualMachine, secret, f.Admin.Scheme()))
	f.Add(secret)

	stock.SavedDriverState["KubeConfigContent"] = f.Kubeconfig()
	stock.SavedDriverState["SSHPort"] = json.Number(f.Options["ssh-port"])
	f.Save(stock.SavedDriverState)
	f.AwaitControllers()
	return stock
}

func (f *Fixture) Save(driver map[string]any) {
	host, err := json.Marshal(map[string]any{
		"ConfigVersion": 3, "Name": f.Name, "DriverName": "harvester", "Driver": driver,
		"HostOptions": map[string]any{"AuthOptions": map[string]any{"StorePath": filepath.Dir(f.File("id_rsa"))}},
	})
	require.NoError(f.T, err)
	f.Write("machines/"+f.Name+"/config.json", host)
}
