package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
)

const rangeComment = "#cloud-config\n#harvester ip-range: 198.51.100.10-198.51.100.14/24\n#harvester gateway: " +
	"198.51.100.1\n"

func TestListShowsWhatBelongsToWhom(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"userData": toBase64(rangeComment)})
	ours := s.machine("bbbbb")
	stock := s.machine("any")
	ours.Options["user-data"] = rangeComment
	ours.create()
	stock.madeByStockDriver("dashboard")
	s.enrol(ours, joined)
	s.enrol(s.machine("ccccc"), fleet.Machine{Failure: "failed"})
	s.add(s.Bystander("not-a-machine"))

	table := s.run(0, "list").stdout
	assert.Regexp(t, s.cluster+` +web +`+ours.Name+` +Running +198\.51\.100\.1\d +host-1 +1 \(20Gi\) +this \S+\n`,
		table)
	assert.Regexp(t, `ccccc +NoVM,Failed +- +- +- +-\n`, table)
	assert.Regexp(t, s.Namespace+`/net-a +198.51.100.10-198.51.100.14/24 +1 +4 +`+s.cluster+"/web\n", table)
	assert.Regexp(t, "^"+s.cluster+"\n  web\n    "+ours.Name+": Running, .*\n      "+ours.pvc(0).Name+": 20Gi\n",
		s.run(0, "list", "-o", "tree").stdout)
	assert.NotContains(t, s.run(0, "list", "-n", "elsewhere").stdout, ours.Name)

	alone := s.command("", "list", s.kubeconfigFlag(), "-n", s.Namespace).stdout
	assert.Regexp(t, `demo +web +`+stock.Name+` +Running +127.0.0.1 +host-1 +1 \(20Gi\) +stock\n`+s.cluster+` +web +`+
		ours.Name, alone)
	assert.Regexp(t, s.Namespace+`/net-a +- +1 +-`, alone)
	assert.NotContains(t, alone, "not-a-machine")

	assert.Regexp(t, s.Namespace+`/img +img.qcow2, needs 10 GiB`, s.run(0, "list", "images").stdout)
	assert.Regexp(t, `(?s)/net-a +on mgmt.*/net-b`,
		s.command("", "list", "networks", s.kubeconfigFlag(), "-n", s.Namespace).stdout)
	assert.Regexp(t, bed.LVMClass+` +lvm.driver`, s.run(0, "list", "classes").stdout)
}

func TestAHarvesterThatIsDownSpoilsOnlyItsOwnRows(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	healthy := s.machine("bbbbb")
	healthy.create()
	s.enrol(healthy, joined)
	s.add(s.PVC(s.cluster+"-web-x7k2p-gggg2-disk-0-abcde", nil))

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
		s.add(fleet.ClusterObjects(fleet.Workspace, name, kubeconfig, s.pool("web", nil))...)
		s.add(s.records.MachineObjects(fleet.Machine{
			Cluster: name,
			Pool:    "web",
			Name:    name + "-web-x7k2p-bbbbb",
			Joined:  true,
		})...)
		clusters = append(clusters, "--cluster="+name)
	}

	listed := s.run(1, append(clusters, "list")...)
	left := s.run(1, append(clusters, "leftovers")...)
	examined := s.run(1, append(clusters, "doctor")...)
	diagnosed := s.run(1, append(clusters, "diagnose")...)
	assert.Regexp(t, healthy.Name+` +Running`, listed.stdout)
	assert.Equal(t, 3, strings.Count(listed.stdout, "Unknown"))
	assert.Contains(t, left.stdout, "gggg2-disk-0-abcde")
	assert.Contains(t, examined.stdout, fmt.Sprintf("Cluster %s, pool web: passed", s.cluster))
	assert.Contains(t, examined.stdout, "Pools: 1 passed, 3 failed.")
	assert.Contains(t, diagnosed.stdout, "passed  "+s.cluster+": VMs in Harvester")
	for code := range others {
		for _, text := range []string{listed.stderr, left.stderr, examined.stdout, diagnosed.stdout} {
			assert.Contains(t, text, code)
		}
	}
	assert.NoFileExists(t, mark, "a kubeconfig from Rancher runs no program here")
}

func TestTheCommandsHaveKubectlsHabits(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	assert.Equal(t, s.command("", "version").stdout, s.command("", "--version").stdout)
	mistyped := s.command("", "list", "--clustr", "shop")
	assert.Equal(t, outputs{stderr: mistyped.stderr, exitCode: 2}, mistyped)
	assert.Contains(t, mistyped.stderr, "Did you mean --cluster?")

	rancher := s.operator.kubeconfigFlag()
	assert.Contains(t, s.command("", "__complete", "diagnose", rancher, "--cluster", "sho").stdout, s.cluster+"\n")
	assert.Contains(t, s.command("", "list", rancher, "--cluster", s.cluster+"x").stderr, "Did you mean "+s.cluster)
	assert.Contains(t, s.command("", "list", rancher, "--all", "--context", "bedd").stderr, "Did you mean bed?")
	everything := s.command("", "doctor", rancher, "--context", "bed", "--all", "-n", s.Namespace)
	require.Zero(t, everything.exitCode, everything)
	assert.Contains(t, everything.stdout, "Pools: 1 passed, 0 failed.")

	refused := s.command("", "render", "web-1", s.kubeconfigFlag(), "-n", s.Namespace, "--harvester-image-name=img",
		"--harvester-network-name=net-a")
	assert.Empty(t, refused.stdout)
	assert.Contains(t, refused.stderr, "--harvester-disk-size: is missing")
}
