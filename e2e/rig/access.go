package rig

import (
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

func (f *Fixture) MayDoAll() {
	role := rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"}
	f.Add(&rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: f.Namespace},
		Subjects:   f.Subjects(),
		RoleRef:    role,
	})
}

// Admit gives another project's user a role in this one.
func (f *Fixture) Admit(other *Fixture, role string) {
	f.Add(&rbacv1.RoleBinding{
		ObjectMeta: f.Meta(other.Namespace), Subjects: other.Subjects(),
		RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: role},
	})
	f.Eventually(func() bool {
		return other.CLI("", "list", other.KubeconfigFlag(), "-n", f.Namespace).ExitCode == 0
	})
}

func (f *Fixture) Credential(server clientcmdapi.Cluster, user clientcmdapi.AuthInfo) {
	server.Server = f.Server()
	f.Env["HARVESTER_KUBECONFIG_CONTENT"] = bed.Kubeconfig(&server, &user)
}
