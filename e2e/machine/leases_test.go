package machine

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

// memberOn is a machine with the one address 198.51.100.10 on another project's network.
func memberOn(f *rig.Fixture, owner *rig.Fixture) *rig.Fixture {
	f.Boot(rig.RunsWithoutAgent)
	machine := f.Sibling("demo-a-aaaaa-aaaaa")
	machine.Options["network-info"] = rig.OnNetwork(owner.Namespace+"/net-b", "198.51.100.10/24")
	return machine
}

func TestNamespacesThatShareANetworkShareItsLeases(t *testing.T) {
	lab := rig.SetUp(t)
	elsewhere := rig.NewFixture(t)
	lab.Admit(elsewhere, "edit")
	guest, local := memberOn(elsewhere, lab), memberOn(lab, lab)

	guest.MustCreate("is ready at 198.51.100.10")
	// This user cannot see the other's VM, and so never takes its lease back.
	lab.AnHourLater()
	local.Fails(local.Create(lab.Ctx), "RangeFull")
	local.Succeeds(local.Remove(lab.Ctx))
	assert.Contains(t, lab.CLI("", "leftovers", lab.KubeconfigFlag(), "-n", lab.Namespace).Stdout, "No leftovers")
	lab.Intercept(nil)

	guest.MustRemove()
	lab.Holds()
	local.MustCreate("is ready at 198.51.100.10")
	guest.Fails(guest.Create(lab.Ctx), "RangeFull")
}

func TestTheVMsOfAProjectsOtherNamespacesCount(t *testing.T) {
	lab := rig.SetUp(t)
	elsewhere := rig.NewFixture(t)
	lab.Admit(elsewhere, "view")
	memberOn(elsewhere, lab).MustCreate("is ready at 198.51.100.10")
	lab.Holds()

	// As Rancher tells a project's members of its namespaces.
	named := metav1.ObjectMeta{Name: lab.Namespace + "-namespaces"}
	lab.Add(
		&rbacv1.ClusterRole{ObjectMeta: named, Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{""}, Resources: []string{"namespaces"}, Verbs: []string{"get"},
			ResourceNames: []string{lab.Namespace, elsewhere.Namespace},
		}}},
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: named, Subjects: lab.Subjects(), RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: named.Name},
		})
	elsewhere.Admit(lab, "view")
	local := memberOn(lab, lab)
	local.Fails(local.Create(lab.Ctx), "RangeFull")
}

func TestARestoredVMKeepsItsAddress(t *testing.T) {
	f := rig.SetUp(t)
	first := member(f, "demo-a-aaaaa-aaaaa", "198.51.100.10/24")
	first.MustCreate()
	backup := first.MustBackUp()
	first.DeleteVMByHand()
	f.Eventually(func() bool { return len(addressLeases(f)) == 0 })
	require.NoError(t, f.Restore(f.Ctx, backup, true))
	require.Empty(t, first.StoredVM().Annotations[rig.OurPrefix+"addresses"])

	next := member(f, "demo-a-aaaaa-bbbbb", "198.51.100.10/24")
	next.Fails(next.Create(f.Ctx), "RangeFull")
}
