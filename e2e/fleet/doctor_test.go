package fleet

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/local"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

func TestDoctorPassesAGoodPool(t *testing.T) {
	f := rig.SetUp(t)
	report := f.Report("doctor", f.Name)
	assert.True(t, report.OK)
	for _, check := range report.Checks {
		if check.Name == "host capacity" { // A project member may not list them.
			assert.Equal(t, "skipped", check.Status)
		} else {
			assert.Equal(t, "passed", check.Status, check.Name)
		}
	}
	assert.Contains(t, report.Statuses(), "server-side dry run")
	assert.NotContains(t, f.Succeeds(f.Tool(f.Ctx, "doctor", f.Name), "passed  credential"), "\x1b")
}

func TestDoctorReportsEverythingTogether(t *testing.T) {
	f := rig.SetUp(t)
	f.Add(&corev1.ResourceQuota{
		ObjectMeta: f.Meta("project-q"),
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{"limits.memory": resource.MustParse("3Gi")}},
	})
	f.Options["disk-info"] = `{"disks":[{"imageName":"img.qcow","size":20},{"storageClassName":"Not Valid","size":1}]}`
	f.Options["network-info"] = `{"interfaces":[{"networkName":"neta"},{"networkName":"kube-system/hidden"}]}`
	f.Options["user-data"] = "a: [b"
	report := f.Report("doctor", f.Name)
	assert.Subset(t, report.Statuses(), map[string]string{
		"options": "failed", "cloud-init": "failed", "credential": "passed", "quota headroom": "failed",
		"server-side dry run":    "skipped",
		"disk-0 image and class": "failed", "disk-1 image and class": "skipped", "nic-0 network": "failed",
		"nic-1 network": "skipped",
	})
	f.Fails(f.Tool(f.Ctx, "doctor", f.Name), "Did you mean img.qcow2?", "Did you mean net-a",
		"project-q has 3Gi of limits.memory left, and the machine needs 4Gi")
	t.Log("\n" + f.Tool(f.Ctx, "doctor", f.Name).Output)
}

func TestDoctorTellsHowFarItGot(t *testing.T) {
	for want, breaks := range map[string]func(*rig.Fixture){
		"failed skipped skipped": func(f *rig.Fixture) {
			f.Env["HARVESTER_KUBECONFIG_CONTENT"] = bed.Kubeconfig(&clientcmdapi.Cluster{
				Server: fmt.Sprintf("https://127.0.0.1:%d", local.FreePort()),
			}, &clientcmdapi.AuthInfo{Token: f.Token()})
		},
		"passed failed skipped": func(f *rig.Fixture) {
			f.Credential(clientcmdapi.Cluster{}, clientcmdapi.AuthInfo{Token: f.Token()})
		},
		"passed passed failed": func(f *rig.Fixture) { f.RenewToken() },
		"passed skipped failed": func(f *rig.Fixture) {
			f.RenewToken()
			f.Options["insecure-skip-tls-verify"] = "true"
		},
	} {
		t.Run(want, func(t *testing.T) {
			f := rig.SetUp(t)
			breaks(f)
			got := f.Report("doctor", f.Name).Statuses()
			assert.Equal(t, want, got["connection"]+" "+got["certificate"]+" "+got["credential"])
			assert.Equal(t, "skipped", got["nic-0 network"])
		})
	}
}

func TestDoctorFindsMissingPermissionsAndAdmissionsRefusal(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["vm-patch"] = `{"spec":{"template":{"spec":{"terminationGracePeriodSeconds":-1}}}}`
	f.Fails(f.Tool(f.Ctx, "doctor", f.Name), "failed  server-side dry run", "validator.harvesterhci.io")
	f.Options["vm-namespace"] = "default"
	f.Fails(f.Tool(f.Ctx, "doctor", f.Name), "may not create virtualmachines", "delete persistentvolumeclaims")
}

func TestDoctorReadsAHarvesterConfig(t *testing.T) {
	f := rig.SetUp(t)
	config := fmt.Sprintf(`apiVersion: v1
kind: List
items:
- apiVersion: rke-machine-config.cattle.io/v1
  kind: HarvesterConfig
  metadata: {name: nc-demo-web-x7k2p, namespace: fleet-default}
  cpuCount: "1"
  diskInfo: '{"disks":[{"imageName":"img","size":40,"bootOrder":1}]}'
  diskSize: "0"
  enableEfi: true
  memorySize: "8"
  networkInfo: '{"interfaces":[{"networkName":"net-a","macAddress":""}]}'
  sshPassword: ""
  userData: %s
  vmNamespace: %s
`, rig.ToBase64("#cloud-config\n#harvester vm-labels: tier=edge\n"), f.Namespace)
	file := f.Write("pool.yaml", []byte("\ufeff"+strings.ReplaceAll(config, "\n", "\r\n")))
	f.Options = nil
	f.Succeeds(f.Tool(f.Ctx, "doctor", f.Name, "-f", file), "passed  HarvesterConfig", "SmallMachine",
		"passed  server-side dry run")
	f.Env["HARVESTER_MEMORY_SIZE"] = "16"
	f.Succeeds(f.Tool(f.Ctx, "render", f.Name, "-f", file, "--harvester-cpu-count=3"), "cores: 3", "memory: 16Gi",
		"secureBoot: false", "tier: edge")
}

func TestRenderShowsWhatCreateSends(t *testing.T) {
	f := rig.SetUp(t)
	var rendered struct{ Items []json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(f.Succeeds(f.Tool(f.Ctx, "render", f.Name, "-o", "json"))), &rendered))
	require.Len(t, rendered.Items, 2)
	shown := &kubevirtv1.VirtualMachine{}
	require.NoError(t, json.Unmarshal(rendered.Items[0], shown))
	f.MustCreate()
	assert.JSONEq(t, rig.ComparableVM(t, f.SentVM()), rig.ComparableVM(t, shown))
}

func TestTheCommandsStoreNothingAndShowNoSecret(t *testing.T) {
	f := rig.SetUp(t)
	f.MustCreate()
	key := f.File("id_rsa")
	maps.Copy(f.Options, map[string]string{
		"ssh-password":         "hunter2",
		"user-data":            "password: swordfish",
		"ssh-private-key-path": key,
		"ip-range":             "198.51.100.10/24",
	})
	files := func() (found []string) {
		require.NoError(t, filepath.WalkDir(f.Store, func(file string, _ fs.DirEntry, err error) error {
			found = append(found, file)
			return err
		}))
		return found
	}
	before := slices.Concat(f.Held(), files())
	f.TakeCalls()

	var output string
	for _, args := range [][]string{{"doctor", "new"}, {"render", "new"}, {"diagnose", f.Name}} {
		for _, more := range []string{"--harvester-cpu-count=2", "--output=json", "--help"} {
			output += f.Succeeds(f.Tool(f.Ctx, append(args, more)...))
		}
	}
	for _, secret := range []string{"hunter2", "swordfish", string(f.Read(key)[40:90]), f.Token()} {
		assert.NotContains(t, output, secret)
		assert.NotContains(t, output, rig.ToBase64(secret)[:8])
	}
	for _, call := range rig.Writes(f.TakeCalls()) {
		assert.True(t, call.Resource == "selfsubjectaccessreviews" || call.Query == "dryRun=All", call.String())
	}
	assert.Equal(t, before, slices.Concat(f.Held(), files()))
	f.Succeeds(f.Tool(f.Ctx, "render", "new", "--show-secrets"), "password='hunter2'", "password: swordfish",
		"198.51.100.10/24")
}

func TestShellCompletion(t *testing.T) {
	f := rig.SetUp(t)
	f.Options = nil
	f.Succeeds(f.Tool(f.Ctx, "completion", "bash"), "complete -o default")
	f.Succeeds(f.Tool(f.Ctx, "__complete", "doctor", "--harvester-ip"), "--harvester-ip-range", "--harvester-ip-family")
}
