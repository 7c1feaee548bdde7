package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

func TestLifecycle(t *testing.T) {
	f := setUp(t)
	f.reachable()
	output := f.create("Creating VM", "is ready at 127.0.0.1")
	assert.Regexp(t, `\[ *\d+\.\ds\] Creating VM`, output)
	assert.NotEmpty(t, f.vmiSpec().Domain.Resources.Requests, "Harvester's mutator must have run")
	assert.Equal(t, f.vm().UID, f.secret().OwnerReferences[0].UID)
	assert.Equal(t, []string{"create secrets", "create virtualmachines", "patch secrets"}, names(writes(f.TakeCalls())))

	f.succeeds(f.Run(f.ctx, "status"), "Running")
	f.succeeds(f.Run(f.ctx, "ip"), "127.0.0.1")
	f.succeeds(f.Run(f.ctx, "url"), "tcp://127.0.0.1:2376")
	f.succeeds(f.Run(f.ctx, "stop"))
	f.succeeds(f.Run(f.ctx, "status"), "Stopped")
	f.fails(f.Run(f.ctx, "ip"), "not running")
	f.succeeds(f.Run(f.ctx, "start"))

	before := f.vmi()
	f.succeeds(f.Run(f.ctx, "restart"))
	after := f.vmi()
	assert.NotEqual(t, before.UID, after.UID)
	assert.NotEmpty(t, after.Status.Interfaces)
	f.remove()
}

func names(calls []bed.Call) (names []string) {
	for _, call := range calls {
		names = append(names, call.String())
	}
	return names
}

func TestStatusOfADeletedVM(t *testing.T) {
	f := setUp(t)
	f.create()
	f.deleteVMByHand()
	assert.Equal(t, 4, f.Run(f.ctx, "status").ExitCode)
}

func TestKubeconfigFromTheUsualPlaces(t *testing.T) {
	f := setUp(t)
	file := f.write("kubeconfig", []byte(f.Kubeconfig()))
	f.Env = map[string]string{"KUBECONFIG": file}
	f.create()
	assert.Empty(t, f.saved()["KubeConfigContent"])

	// In another context the VM is absent, which must not pass for its removal.
	f.write("kubeconfig", []byte(f.anotherHarvester().Kubeconfig()))
	f.fails(f.Remove(f.ctx), "NotHarvester", "was created on another Harvester")

	f.write("kubeconfig", []byte(f.Kubeconfig()))
	f.remove()
}

// stateSecret prepares the Secret in which Rancher's job keeps a machine, and returns the flags that name it.
func (f *fixture) stateSecret() (flags []string, read func() map[string][]byte) {
	management := newFixture(f.t)
	secret := &corev1.Secret{ObjectMeta: management.Meta(f.Name + "-machine-state")}
	f.add(secret)
	// A job uses its service account here; outside a pod that takes a kubeconfig.
	flags = []string{
		"--secret-namespace=" + secret.Namespace, "--secret-name=" + secret.Name,
		"--kubeconfig=" + f.write("management", []byte(management.Kubeconfig())),
	}
	return flags, func() map[string][]byte {
		require.NoError(f.t, f.Admin.Get(f.ctx, client.ObjectKeyFromObject(secret), secret))
		files, err := bed.Unpack(secret.Data["extractedConfig"])
		require.NoError(f.t, err)
		return files
	}
}

// asRancherWould sets the fields that Rancher's form and credential send, and returns the arguments of its two jobs.
func (f *fixture) asRancherWould() (create, remove []string) {
	maps.Copy(f.Env, map[string]string{
		"HARVESTER_CLUSTER_TYPE": "imported", "HARVESTER_CLUSTER_ID": "c-" + f.Namespace,
	})
	maps.Copy(f.Options, map[string]string{
		"cpu-count": "2", "memory-size": "4", "disk-size": "0", "reserved-memory-size": "-1", "ssh-port": "22",
		"user-data": toBase64(
			"#cloud-config\npackage_update: true\npackages:\n  - qemu-guest-agent\nruncmd:\n  - - systemctl\n" +
				"    - enable\n    - --now\n    - qemu-guest-agent.service\n"),
	})
	create = []string{
		"create", "--driver=harvester", "--custom-install-script=" + f.write("value", []byte(f.InstallScript)),
		"--hostname-override=demo-web-short",
	}
	return slices.Concat(create, f.Flags(), []string{f.Name}), []string{"rm", "-y", "--update-config", f.Name}
}

func TestRanchersArgumentsWithTheStateInASecret(t *testing.T) {
	f := setUp(t)
	prefix, savedFiles := f.stateSecret()
	create, remove := f.asRancherWould()
	f.succeeds(bed.Execute(f.Program(f.ctx, f.RancherMachine(), slices.Concat(prefix, create)...)))
	assert.Contains(t, string(f.secret().Data["userdata"]), "hostname: demo-web-short")

	files := savedFiles()
	var host struct {
		Driver struct {
			IPAddress, IPv6Address, PrivateIPAddress, SSHUser, MachineName string
			SSHPort                                                        int
		}
	}
	require.NoError(t, json.Unmarshal(files["config.json"], &host))
	assert.Equal(t, "{127.0.0.1   ubuntu "+f.Name+" 22}", fmt.Sprint(host.Driver))
	key, err := ssh.ParsePrivateKey(files["id_rsa"])
	require.NoError(t, err)
	assert.Equal(t, ssh.MarshalAuthorizedKey(key.PublicKey()), files["id_rsa.pub"])

	// The remove job is another pod, with a credential that has been renewed since.
	require.NoError(t, os.RemoveAll(filepath.Join(f.Store, ".docker")))
	f.RenewToken()
	f.Env["HARVESTER_KUBECONFIG_CONTENT"] = f.Kubeconfig()
	f.succeeds(bed.Execute(f.Program(f.ctx, f.RancherMachine(), slices.Concat(prefix, remove)...)))
	f.holds()
}

// Rancher removes a machine whose create has failed, and can do that only if its state was saved.
func TestARefusalInRanchersJobLeavesAStateThatRemovesAtOnce(t *testing.T) {
	t.Parallel()
	for code, breaks := range map[string]func(*fixture){
		"InvalidOption": func(f *fixture) {
			f.Options["vm-namespace"] = "Not Valid"
			f.Options["create-timeout"] = "soon"
		},
		"InvalidKubeconfig":  func(f *fixture) { f.Env["HARVESTER_KUBECONFIG_CONTENT"] = "{" },
		"ImageMissing":       func(f *fixture) { f.Options["disk-info"] = `{"disks":[{"imageName":"imh","size":20}]}` },
		"CredentialRejected": func(f *fixture) { f.RenewToken() },
		"NameTaken":          func(f *fixture) { f.sibling(f.Name).create() },
	} {
		t.Run(code, func(t *testing.T) {
			f := setUp(t)
			breaks(f)
			before := f.inventory()
			f.refused(code)
			assert.NoFileExists(t, f.File("config.json"), "by hand, a refused create leaves no state")

			prefix, _ := f.stateSecret()
			create, remove := f.asRancherWould()
			f.fails(bed.Execute(f.Program(f.ctx, f.RancherMachine(), slices.Concat(prefix, create)...)), code)
			assert.Empty(t, writes(f.TakeCalls()))
			require.NoError(t, os.RemoveAll(filepath.Join(f.Store, ".docker")))
			f.succeeds(bed.Execute(f.Program(f.ctx, f.RancherMachine(), slices.Concat(prefix, remove)...)))
			assert.Empty(t, f.TakeCalls())
			f.holds(before...)
		})
	}
}
