package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
)

// admit gives another project's user a role in this one.
func (f *fixture) admit(other *fixture, role string) {
	f.add(&rbacv1.RoleBinding{
		ObjectMeta: f.Meta(other.Namespace), Subjects: other.Subjects(),
		RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: role},
	})
	f.eventually(func() bool {
		return other.command("", "list", other.kubeconfigFlag(), "-n", f.Namespace).exitCode == 0
	})
}

func onNetwork(network, ipRange string) string {
	return fmt.Sprintf(`{"interfaces":[{"networkName":%q,"ipRange":%q,"gateway":"198.51.100.1"}]}`, network, ipRange)
}

// memberOn is a machine with the one address 198.51.100.10 on another project's network.
func (f *fixture) memberOn(owner *fixture) *fixture {
	f.guest(runsWithoutAgent)
	machine := f.sibling("demo-a-aaaaa-aaaaa")
	machine.Options["network-info"] = onNetwork(owner.Namespace+"/net-b", "198.51.100.10/24")
	return machine
}

func TestNamespacesThatShareANetworkShareItsLeases(t *testing.T) {
	lab := setUp(t)
	elsewhere := newFixture(t)
	lab.admit(elsewhere, "edit")
	guest, local := elsewhere.memberOn(lab), lab.memberOn(lab)

	guest.create("is ready at 198.51.100.10")
	// This user cannot see the other's VM, and so never takes its lease back.
	lab.anHourLater()
	local.fails(local.Create(lab.ctx), "RangeFull")
	local.succeeds(local.Remove(lab.ctx))
	assert.Contains(t, lab.command("", "leftovers", lab.kubeconfigFlag(), "-n", lab.Namespace).stdout, "No leftovers")
	lab.Intercept(nil)

	guest.remove()
	lab.holds()
	local.create("is ready at 198.51.100.10")
	guest.fails(guest.Create(lab.ctx), "RangeFull")
}

func TestTheVMsOfAProjectsOtherNamespacesCount(t *testing.T) {
	lab := setUp(t)
	elsewhere := newFixture(t)
	lab.admit(elsewhere, "view")
	elsewhere.memberOn(lab).create("is ready at 198.51.100.10")
	lab.holds()

	// As Rancher tells a project's members of its namespaces.
	named := metav1.ObjectMeta{Name: lab.Namespace + "-namespaces"}
	lab.add(
		&rbacv1.ClusterRole{ObjectMeta: named, Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{""}, Resources: []string{"namespaces"}, Verbs: []string{"get"},
			ResourceNames: []string{lab.Namespace, elsewhere.Namespace},
		}}},
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: named, Subjects: lab.Subjects(), RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: named.Name},
		})
	elsewhere.admit(lab, "view")
	local := lab.memberOn(lab)
	local.fails(local.Create(lab.ctx), "RangeFull")
}

func TestARestoredVMKeepsItsAddress(t *testing.T) {
	f := setUp(t)
	first := f.member("demo-a-aaaaa-aaaaa", "198.51.100.10/24")
	first.create()
	backup := first.backUp()
	first.deleteVMByHand()
	f.eventually(func() bool { return len(f.addressLeases()) == 0 })
	require.NoError(t, f.Restore(f.ctx, backup, true))
	require.Empty(t, first.vm().Annotations[ourPrefix+"addresses"])

	next := f.member("demo-a-aaaaa-bbbbb", "198.51.100.10/24")
	next.fails(next.Create(f.ctx), "RangeFull")
}

func TestPoolsThatCannotShareLeasesMayNotOverlap(t *testing.T) {
	t.Parallel()
	const ipRange = "198.51.100.10-198.51.100.20/24"
	s := newSite(t, map[string]string{"networkInfo": onNetwork("net-b", ipRange)})
	other := newFixture(t)
	s.admit(other, "view")
	s.add(fleet.ClusterObjects(fleet.Workspace, s.cluster+"-blog", other.Kubeconfig(), fleet.Pool{
		Name: "web", Fields: map[string]string{
			"vmNamespace": other.Namespace, "networkInfo": onNetwork(s.Namespace+"/net-b", "198.51.100.20/24"),
		},
	})...)
	for _, command := range []string{"doctor", "list"} {
		assert.Regexp(t, "RangeOverlap: pool "+s.cluster+"-blog/web .* and pool "+s.cluster+"/web", s.run(1, command).both())
	}

	require.NoError(t, s.Admin.Delete(s.ctx, &rbacv1.RoleBinding{ObjectMeta: s.Meta(other.Namespace)}))
	s.admit(other, "edit")
	s.eventually(func() bool { return s.command("", s.flags([]string{"list"})...).exitCode == 0 })
	s.run(0, "doctor")
}
