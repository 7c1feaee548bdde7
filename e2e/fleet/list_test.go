package fleet

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

func TestPoolsThatCannotShareLeasesMayNotOverlap(t *testing.T) {
	t.Parallel()
	const ipRange = "198.51.100.10-198.51.100.20/24"
	s := newSite(t, map[string]string{"networkInfo": rig.OnNetwork("net-b", ipRange)})
	other := rig.NewFixture(t)
	s.Admit(other, "view")
	s.Add(fleet.ClusterObjects(fleet.Workspace, s.cluster+"-blog", other.Kubeconfig(), fleet.Pool{
		Name: "web", Fields: map[string]string{
			"vmNamespace": other.Namespace, "networkInfo": rig.OnNetwork(s.Namespace+"/net-b", "198.51.100.20/24"),
		},
	})...)
	for _, command := range []string{"doctor", "list"} {
		assert.Regexp(t, "RangeOverlap: pool "+s.cluster+"-blog/web .* and pool "+s.cluster+"/web",
			both(s.run(1, command)))
	}

	require.NoError(t, s.Admin.Delete(s.Ctx, &rbacv1.RoleBinding{ObjectMeta: s.Meta(other.Namespace)}))
	s.Admit(other, "edit")
	s.Eventually(func() bool { return s.CLI("", s.flags([]string{"list"})...).ExitCode == 0 })
	s.run(0, "doctor")
}

const rangeComment = "#cloud-config\n#harvester ip-range: 198.51.100.10-198.51.100.14/24\n#harvester gateway: 198.51.100.1\n"

func TestListShowsWhatBelongsToWhom(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"userData": rig.ToBase64(rangeComment)})
	ours := s.machine("bbbbb")
	stock := s.machine("any")
	ours.Options["user-data"] = rangeComment
	ours.MustCreate()
	stock.MadeByStockDriver("dashboard")
	s.enrol(ours, joined)
	s.enrol(s.machine("ccccc"), fleet.Machine{Failure: "failed"})
	s.Add(s.Bystander("not-a-machine"))

	table := s.run(0, "list").Stdout
	assert.Regexp(t,
		s.cluster+` +web +`+ours.Name+` +Running +198\.51\.100\.1\d +host-1 +1 \(20Gi\) +this \S+ +\S+/img\n`,
		table)
	assert.Regexp(t, `ccccc +NoVM,Failed +- +- +- +- +-\n`, table)
	assert.Regexp(t, s.Namespace+`/net-a +198.51.100.10-198.51.100.14/24 +1 +4 +`+s.cluster+"/web\n", table)
	assert.Regexp(t, "^"+s.cluster+"\n  web\n    "+ours.Name+": Running, .*\n      "+ours.Disk(0).Name+": 20Gi\n",
		s.run(0, "list", "-o", "tree").Stdout)
	assert.NotContains(t, s.run(0, "list", "-n", "elsewhere").Stdout, ours.Name)

	alone := s.CLI("", "list", s.KubeconfigFlag(), "-n", s.Namespace).Stdout
	assert.Regexp(t,
		`demo +web +`+stock.Name+` +Running +127.0.0.1 +host-1 +1 \(20Gi\) +stock +\S+/img\n`+s.cluster+` +web +`+
			ours.Name, alone)
	assert.Regexp(t, s.Namespace+`/net-a +- +1 +-`, alone)
	assert.NotContains(t, alone, "not-a-machine")

	assert.Regexp(t, s.Namespace+`/img +img.qcow2, needs 10 GiB`, s.run(0, "list", "images").Stdout)
	assert.Regexp(t, `(?s)/net-a +on mgmt.*/net-b`,
		s.CLI("", "list", "networks", s.KubeconfigFlag(), "-n", s.Namespace).Stdout)
	assert.Regexp(t, bed.LVMClass+` +lvm.driver`, s.run(0, "list", "classes").Stdout)
}

func TestAHarvesterThatIsDownSpoilsOnlyItsOwnRows(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	healthy := s.machine("bbbbb")
	healthy.MustCreate()
	s.enrol(healthy, joined)
	s.Add(s.PVC(s.cluster+"-web-x7k2p-gggg2-disk-0-abcde", nil))

	mark := filepath.Join(s.Store, "mark")
	user := &clientcmdapi.AuthInfo{Token: "kubeconfig-u-bed:expired"}
	runsAProgram := &clientcmdapi.AuthInfo{
		Exec: &clientcmdapi.ExecConfig{
			APIVersion: "client.authentication.k8s.io/v1beta1",
			Command:    "touch",
			Args:       []string{mark},
		},
	}
	others := map[string]string{
		"ConnectionRefused": bed.Kubeconfig(&clientcmdapi.Cluster{Server: "https://127.0.0.1:1"}, user),
		// Rancher's cacerts verify it.
		"CredentialRejected": bed.Kubeconfig(&clientcmdapi.Cluster{Server: s.inside.Server()}, user),
		"InvalidKubeconfig":  bed.Kubeconfig(&clientcmdapi.Cluster{Server: s.inside.Server()}, runsAProgram),
	}
	var clusters []string
	for code, kubeconfig := range others {
		name := s.cluster + "-" + strings.ToLower(code)
		s.Add(fleet.ClusterObjects(fleet.Workspace, name, kubeconfig, s.pool("web", nil))...)
		s.Add(s.records.MachineObjects(fleet.Machine{
			Cluster: name,
			Pool:    "web",
			Name:    name + "-web-x7k2p-bbbbb",
			Joined:  true,
		})...)
		clusters = append(clusters, "--cluster="+name)
	}

	listed := s.run(1, append(clusters, "list")...)
	left := s.run(1, append(clusters, "leftovers")...)
	examined := s.run(1, append(clusters, "doctor", "--details")...)
	diagnosed := s.run(1, append(clusters, "diagnose", "--details")...)
	assert.Regexp(t, healthy.Name+` +Running`, listed.Stdout)
	assert.Equal(t, 3, strings.Count(listed.Stdout, "Unknown"))
	assert.Contains(t, left.Stdout, "gggg2-disk-0-abcde")
	assert.Contains(t, examined.Stdout, fmt.Sprintf("Cluster %s, pool web: passed", s.cluster))
	assert.Contains(t, examined.Stdout, "Pools: 1 passed, 3 failed.")
	assert.Contains(t, diagnosed.Stdout, "passed  "+s.cluster+": VMs in Harvester")
	for code := range others {
		for _, text := range []string{listed.Stderr, left.Stderr, examined.Stdout, diagnosed.Stdout} {
			assert.Contains(t, text, code)
		}
	}
	assert.NoFileExists(t, mark, "a kubeconfig from Rancher runs no program here")
}

func TestTheCommandsHaveKubectlsHabits(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	assert.Equal(t, s.CLI("", "version").Stdout, s.CLI("", "--version").Stdout)
	mistyped := s.CLI("", "list", "--clustr", "shop")
	assert.Equal(t, rig.Outputs{Stderr: mistyped.Stderr, ExitCode: 2}, mistyped)
	assert.Contains(t, mistyped.Stderr, "Did you mean --cluster?")

	rancher := s.operator.KubeconfigFlag()
	assert.Contains(t, s.CLI("", "__complete", "diagnose", rancher, "--cluster", "sho").Stdout, s.cluster+"\n")
	assert.Contains(t, s.CLI("", "list", rancher, "--cluster", s.cluster+"x").Stderr, "Did you mean "+s.cluster)
	assert.Contains(t, s.CLI("", "list", rancher, "--all", "--context", "bedd").Stderr, "Did you mean bed?")
	everything := s.CLI("", "doctor", rancher, "--context", "bed", "--all", "-n", s.Namespace)
	require.Zero(t, everything.ExitCode, everything)
	assert.Contains(t, everything.Stdout, "Pools: 1 passed, 0 failed.")

	refused := s.CLI("", "render", "web-1", s.KubeconfigFlag(), "-n", s.Namespace, "--harvester-image-name=img",
		"--harvester-network-name=net-a")
	assert.Empty(t, refused.Stdout)
	assert.Contains(t, refused.Stderr, "--harvester-disk-size: is missing")
}
