package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

const (
	shopsCredential = "cattle-global-data/secrets/cc-shop"
	kubeconfigKey   = "harvestercredentialConfig-kubeconfigContent"
	renew           = "rancher credential cc-shop --from DIR/new.yaml --yes" + inRancher
	newToken        = "kubeconfig-u-abc:verysecret"
)

func kubeconfigFor(server string) string {
	return fmt.Sprintf(`{current-context: a, clusters: [{name: a, cluster: {server: %q}}],
  contexts: [{name: a, context: {cluster: a, user: a}}], users: [{name: a, user: {token: %q}}]}`, server, newToken)
}

func (s *site) credential(t *testing.T) (secret corev1.Secret) {
	require.NoError(t, json.Unmarshal([]byte(s.rancher.Object(shopsCredential)), &secret))
	return secret
}

func TestACredentialThatIsGoneIsMadeAsRancherWould(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.rancher.Remove(shopsCredential)
	assert.Contains(t, s.run(t, 1, "doctor --cluster shop"+inRancher),
		"rancher credential cc-shop --from harvester.yaml")
	s.write(t, "new.yaml", "\ufeff"+kubeconfigFor(s.harvester.URL))
	s.rancher.Put("tokens/kubeconfig-u-abc", `{"userId": "u-abc"}`)
	s.prints(t, "credential-made", renew)
	secret := s.credential(t)
	assert.Equal(t, kubeconfigFor(s.harvester.URL), string(secret.Data[kubeconfigKey]))
	assert.Equal(t, "u-abc", secret.Annotations["field.cattle.io/creatorId"])
	s.run(t, 0, "doctor --cluster shop"+inRancher)
}

func TestARenewalKeepsTheRestOfTheSecretAndNoOtherToken(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.rancher.Put(shopsCredential, `{"data": {"other": "YQ=="}, "metadata": {"annotations": {
		"field.cattle.io/creatorId": "u-first", "rancher.io/expiration-timestamp": "1"}}}`)
	s.write(t, "new.yaml",
		strings.Replace(kubeconfigFor(s.harvester.URL), "users: [", "users: [{name: b, user: {token: admins}}, ", 1))
	assert.NotContains(t, s.run(t, 0, renew), "verysecret")
	secret := s.credential(t)
	assert.Contains(t, string(secret.Data[kubeconfigKey]), newToken)
	assert.NotContains(t, string(secret.Data[kubeconfigKey]), "admins")
	assert.Equal(t, "a", string(secret.Data["other"]))
	assert.Equal(t, "u-first", secret.Annotations["field.cattle.io/creatorId"])
	assert.NotContains(t, secret.Annotations, "rancher.io/expiration-timestamp")
}

func TestAKubeconfigThatIsNotProvedChangesNothing(t *testing.T) {
	t.Parallel()
	for says, prepare := range map[string]func(*site) (line string){
		"cannot be read": func(*site) string { return strings.Replace(renew, "new.yaml", "none.yaml", 1) },
		"the file given with --from is empty": func(s *site) string {
			s.write(t, "new.yaml", "")
			return renew
		},
		"CredentialRejected: the token in the file given with --from": func(s *site) string {
			s.harvester.Refuse("GET settings", http.StatusUnauthorized)
			return renew
		},
		"may not delete persistentvolumeclaims": func(s *site) string {
			s.harvester.Refuse("DELETE persistentvolumeclaims", http.StatusForbidden)
			return renew
		},
		"lab/ubuntu": func(s *site) string {
			s.harvester.Refuse("GET virtualmachineimages", http.StatusForbidden)
			return renew
		},
		"machine shop-cp-bbbbb-ccccc belongs to another Harvester": func(s *site) string {
			other := standin.StartHarvester(t)
			other.Put("settings/server-version", `{"metadata": {"uid": "another"}}`)
			s.write(t, "new.yaml", kubeconfigFor(other.URL))
			return renew
		},
		"Did you mean cc-shop?": func(*site) string { return strings.Replace(renew, "cc-shop", "cc-shpo", 1) },
		"no Harvester credential cattle-global-data/cc-aws": func(s *site) string {
			s.rancher.Put("cattle-global-data/secrets/cc-aws",
				standin.SecretWith("amazonec2credentialConfig-secretKey", "a"))
			return strings.Replace(renew, "cc-shop", "cc-aws", 1)
		},
	} {
		t.Run(says, func(t *testing.T) {
			s := newSite(t)
			s.write(t, "new.yaml", kubeconfigFor(s.harvester.URL))
			line, before := prepare(s), s.rancher.Object(shopsCredential)
			output := s.run(t, 1, line)
			assert.Contains(t, output, says)
			assert.NotContains(t, output, "verysecret")
			assert.Equal(t, before, s.rancher.Object(shopsCredential))
		})
	}
}

func TestWhatTellsOfACredentialsHarvester(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write(t, "new.yaml", kubeconfigFor(s.harvester.URL))
	const elsewhere = "http://127.0.0.1:1/k8s/clusters/c-old"
	s.rancher.Put(shopsCredential, standin.SecretWith(kubeconfigKey, kubeconfigFor(elsewhere)))
	stockState := func(machine string) []byte {
		return fmt.Appendf(nil, `{"MachineName": %q, "VMNamespace": "lab", "KubeConfigContent": %q}`,
			machine, kubeconfigFor(elsewhere))
	}
	s.rancher.Remove("fleet-default/secrets/shop-cp-bbbbb-ccccc-machine-state")
	s.rancher.Remove("fleet-default/secrets/shop-web-bbbbb-ddddd-machine-state")
	assert.Contains(t, s.run(t, 1, renew), "the credential belongs to another Harvester, "+elsewhere)

	// The stock driver's state has only the address, which a new import changes.
	s.rancher.AddMachine("shop", "cp", "shop-cp-bbbbb-fffff")
	s.rancher.AddState("shop-cp-bbbbb-fffff", stockState("shop-cp-bbbbb-fffff"))
	assert.Contains(t, s.run(t, 1, renew), "machine shop-cp-bbbbb-fffff belongs to another Harvester")
	s.harvester.Put("virtualmachines/shop-cp-bbbbb-fffff", `{"spec": {"template": {}}, "metadata": {"labels": {
		"harvesterhci.io/vmName": "shop-cp-bbbbb-fffff",
		"harvesterhci.io/creator": "docker-machine-driver-harvester"}}}`)
	assert.Contains(t, s.run(t, 0, renew), "it has the VM of machine shop-cp-bbbbb-fffff")

	s.rancher.Remove("fleet-default/secrets/shop-cp-bbbbb-fffff-machine-state")
	s.rancher.Remove(shopsCredential)
	assert.Contains(t, s.run(t, 0, renew), "Nothing records which Harvester")
}

func TestARemovalThatTheStockDriverWouldRunIsNotRetried(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.installChart(`{}`)
	const job = "fleet-default/jobs/shop-cp-bbbbb-ccccc-machine-provision"
	s.rancher.Put(job, `{"status": {"conditions": [{"type": "Failed", "status": "True"}]}, "metadata": {"labels": {
		"rke.cattle.io/infra-machine-kind": "HarvesterMachine", "rke.cattle.io/infra-remove": "true",
		"rke.cattle.io/infra-machine-name": "shop-cp-bbbbb-ccccc"}}}`)
	s.write(t, "new.yaml", kubeconfigFor(s.harvester.URL))
	s.prints(t, "credential-stock", renew)
	assert.NotEmpty(t, s.rancher.Object(job))
}
