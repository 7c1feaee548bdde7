package cli_test

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/cli"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

const (
	inRancher   = " --kubeconfig DIR/rancher.yaml"
	inHarvester = " --kubeconfig DIR/harvester.yaml -n lab"
)

const poolFile = `apiVersion: rke-machine-config.cattle.io/v1
kind: HarvesterConfig
metadata: {name: web}
sshUser: ubuntu
imageName: lab/ubuntu
diskSize: "20"
networkName: lab/vlan10
userData: |
  #cloud-config
  #harvester ip-range: 192.0.2.12-192.0.2.13/24
  #harvester gateway: 192.0.2.1
  #harvester dns: 192.0.2.1
  password: hidden-by-default
`

func TestWhatAHealthySitePrints(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write(t, "pool.yaml", poolFile)
	s.printsBoth(t, "doctor-all", "doctor --all"+inRancher)
	s.printsBoth(t, "doctor-file", "doctor -f DIR/pool.yaml"+inHarvester)
	s.printsBoth(t, "list-all", "list --all"+inRancher)
	s.printsBoth(t, "list-namespace", "list"+inHarvester)
	s.printsBoth(t, "list-images", "list images --all"+inRancher)
	s.printsBoth(t, "leftovers-none", "leftovers --all"+inRancher)
	s.printsBoth(t, "render", "render shop-web-1 -f DIR/pool.yaml"+inHarvester)
	s.prints(t, "list-tree", "list --cluster shop -o tree"+inRancher)
	s.prints(t, "list-networks", "list networks"+inHarvester)
	s.prints(t, "list-classes", "list classes"+inHarvester)
}

func TestWhatMistakesPrint(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write(t, "typos.yaml", strings.NewReplacer("lab/ubuntu", "lab/ubunto", "vlan10", "vlan1").Replace(poolFile))
	s.write(t, "two.yaml", poolFile+"---\n"+strings.Replace(poolFile, "name: web", "name: db", 1))
	s.printsBoth(t, "doctor-typos", "doctor -f DIR/typos.yaml"+inHarvester)
	s.prints(t, "doctor-no-room", "doctor -f DIR/two.yaml --count 40"+inHarvester)
	s.prints(t, "doctor-no-cluster", "doctor --cluster shpo"+inRancher)
	s.prints(t, "render-typos", "render web-1 -f DIR/typos.yaml"+inHarvester)
	s.prints(t, "render-two", "render web-1 -f DIR/two.yaml"+inHarvester)
	s.prints(t, "unknown-flag", "list --clutser shop")
	s.prints(t, "unknown-format", "list -o yaml")
}

func TestWhatALapsedCredentialPrints(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.harvester.Refuse("GET settings", http.StatusUnauthorized)
	s.printsBoth(t, "doctor-lapsed", "doctor --all"+inRancher)
	s.prints(t, "list-lapsed", "list --all"+inRancher)
	s.prints(t, "leftovers-lapsed", "leftovers --all --delete --yes"+inRancher)
}

func TestWhatAStuckMachinePrints(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.harvester.Put("virtualmachineinstances/shop-web-bbbbb-ddddd",
		`{"status": {"phase": "Scheduling", "interfaces": null,
		"conditions": [{"type": "PodScheduled", "status": "False", "message": "0/1 nodes are available"}]}}`)
	s.printsBoth(t, "diagnose", "diagnose --harvester-cluster-name shop"+inHarvester)
}

func TestWhatLeftoversPrintsAndDeletes(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	// Someone has deleted a machine's VM by hand, and has kept its disks.
	for _, key := range s.harvester.Keys() {
		switch kind, name, _ := strings.Cut(key, "/"); {
		case !strings.HasPrefix(name, "shop-web"):
		case kind == "persistentvolumeclaims":
			s.harvester.Put(key, `{"metadata": {"creationTimestamp": "2026-02-20T12:00:00Z"}}`)
			if strings.Contains(key, "-disk-0-") {
				s.harvester.Put(key, `{"metadata": {"annotations": {"docker-machine-driver-harvester/deleting": "shop-web-bbbbb-ddddd"}}}`)
			}
		default:
			s.harvester.Remove(key)
		}
	}
	s.rancher.Remove("fleet-default/harvestermachines/shop-web-bbbbb-ddddd")
	s.printsBoth(t, "leftovers", "leftovers --all"+inRancher)
	s.prints(t, "leftovers-names", "leftovers -o name"+inHarvester)
	s.prints(t, "leftovers-delete", "leftovers --all --delete --yes"+inRancher)
	left := strings.Join(s.harvester.Keys(), " ")
	assert.NotContains(t, left, "shop-web-bbbbb-ddddd-disk-0", "an rm was about to delete the root disk")
	assert.Contains(t, left, "shop-web-bbbbb-ddddd-disk-1", "someone may have kept the data disk")
}

func TestWhatAPoolThatRancherHasLostPrints(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.rancher.AddCluster("shop", s.harvester.API, controlPlane, standin.Pool{Name: "db", Fields: workers.Fields})
	s.rancher.Remove("fleet-default/harvesterconfigs/nc-shop-db")
	s.prints(t, "doctor-lost-pools", "doctor --cluster shop"+inRancher)
}

func TestWhatDoctorPrintsForCIAndForAFleet(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write(t, "pool.yaml", poolFile)
	s.printsBoth(t, "doctor-offline", "doctor --offline --strict -f DIR/pool.yaml")
	s.rancher.AddCluster("bank", s.harvester.API, controlPlane, workers)
	s.prints(t, "doctor-fleet", "doctor --all"+inRancher)
	s.harvester.Refuse("GET nodes", http.StatusForbidden)
	s.prints(t, "doctor-strict",
		"doctor --strict -f DIR/pool.yaml --harvester-host-devices example.com/none"+inHarvester)
}

func TestWhatAnUnreachableRancherPrintsAsJSON(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.rancher.Refuse("GET clusters", http.StatusUnauthorized)
	for name, line := range map[string]string{
		"list": "list --all", "list-images": "list images --all", "leftovers": "leftovers --all",
		"try": "try --cluster shop --pool web",
	} {
		s.prints(t, name+"-unreachable-json", line+" -o json"+inRancher)
	}
}

func TestWhatTryPrintsBeforeItBoots(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write(t, "mac.yaml", strings.Replace(poolFile, "networkName: lab/vlan10",
		`networkInfo: '{"interfaces": [{"networkName": "vlan10", "macAddress": "02:00:00:00:00:01"}]}'`, 1))
	s.prints(t, "try-fixed-mac", "try -f DIR/mac.yaml"+inHarvester)
	s.prints(t, "try-declined", "try --cluster shop --pool web"+inRancher)
	s.prints(t, "try-help", "try --help")
}

func TestDoctorTrustsWhatAJobTrustsAndWarnsOfATokenThatLapses(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	front := httptest.NewUnstartedServer(s.harvester)
	front.Config.ErrorLog = log.New(io.Discard, "", 0)
	front.StartTLS()
	defer front.Close()
	s.rancher.Put("cattle-global-data/secrets/cc-shop",
		standin.SecretWith("harvestercredentialConfig-kubeconfigContent",
			fmt.Sprintf(`{clusters: [{name: a, cluster: {server: %q}}], users: [{name: a, user: {token: "ext/token-1:s3cret"}}],
  contexts: [{name: a, context: {cluster: a, user: a}}]}`, front.URL)))
	doctor := func() string {
		var shown strings.Builder
		cli.Run([]string{"doctor", "--all", "--kubeconfig", s.folder + "/rancher.yaml"}, &shown, &shown)
		assert.NotContains(t, shown.String(), "s3cret")
		return shown.String()
	}
	assert.Contains(t, doctor(), "UnknownCA")

	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw})
	s.rancher.Put("cattle-system/secrets/tls-additional", standin.SecretWith("ca-additional.pem", string(ca)))
	assert.Regexp(t, `(?s)is of a kind that expires.*Pools: 2 passed`, doctor())

	s.rancher.Put("tokens/token-1", `{"status": {"expiresAt": "2027-01-05T00:00:00Z"}}`)
	assert.Contains(t, doctor(), "expires at 2027-01-05")
}

func TestLeftoversShowsKeptVolumesAndNeverDeletesThem(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.harvester.Put("persistentvolumeclaims/shop-cp-bbbbb-ggggg-disk-0-abcde", `{
		"metadata": {"annotations": {"docker-machine-driver-harvester/kept": "shop-cp-bbbbb-ggggg"}},
		"spec": {"resources": {"requests": {"storage": "40Gi"}}}}`)
	s.printsBoth(t, "leftovers-kept", "leftovers --all"+inRancher)
	assert.Empty(t, s.run(t, 0, "leftovers --all -o name"+inRancher))
	assert.Contains(t, s.run(t, 1, "leftovers --all --delete shop-cp-bbbbb-ggggg-disk-0-abcde"+inRancher), "is marked as kept")
}

func TestLeftoversLooksWhereADeletedClusterWas(t *testing.T) {
	t.Parallel()
	const disk = "persistentvolumeclaims/gone-web-bbbbb-ccccc-disk-0-abcde"
	s := newSite(t)
	s.harvester.Put("emptied/"+disk, "{}")
	s.harvester.Put("private/persistentvolumeclaims/archive", "{}")
	other := standin.StartHarvester(t)
	other.Put("settings/server-version", `{"metadata": {"uid": "other"}}`)
	other.Put("far/"+disk, "{}")
	s.rancher.AddCluster("gone", other.API)
	s.rancher.Remove("fleet-default/clusters/gone")
	assert.ElementsMatch(t, []string{"emptied/volume/" + path.Base(disk), "far/volume/" + path.Base(disk)},
		strings.Fields(s.run(t, 0, "leftovers --all -o name"+inRancher)))

	other.Refuse("GET settings", http.StatusUnauthorized)
	s.harvester.Refuse("GET persistentvolumeclaims in all", http.StatusForbidden)
	s.harvester.DryRuns["selfsubjectrulesreviews"] = `{"kind": "Any", "status": {"resourceRules": [
		{"resources": ["namespaces"], "resourceNames": ["lab", "emptied", "private"]}]}}`
	s.harvester.Refuse("GET secrets in private", http.StatusForbidden)
	s.prints(t, "leftovers-unsearched", "leftovers --all"+inRancher)
}

func TestLeftoversDeletesASharedLeaseWhoseVMIsGone(t *testing.T) {
	t.Parallel()
	for _, where := range []string{inHarvester, " --kubeconfig DIR/harvester.yaml -n networks", " --all" + inRancher} {
		s := newSite(t)
		lease := func(machine string) string {
			return `{"metadata": {"labels": {"docker-machine-driver-harvester/network": "1",
				"docker-machine-driver-harvester/machine-id": "lost"}},
				"data": {"address": "192.0.2.7", "namespace": "lab", "machine": "` + machine + `"}}`
		}
		s.harvester.Put("namespaces/networks", "{}")
		s.harvester.Put("networks/configmaps/address-gone", lease("shop-web-bbbbb-ggggg"))
		s.harvester.Put("networks/configmaps/address-live", lease("shop-web-bbbbb-ddddd"))
		assert.Equal(t, "networks/address-claim/address-gone\n",
			s.run(t, 0, "leftovers --delete --yes -o name"+where), where)
		assert.Empty(t, s.harvester.Object("networks/configmaps/address-gone"))
	}
}

func TestLeftoversOnAHarvesterWithoutCDI(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.harvester.Refuse("GET datavolumes", http.StatusForbidden)
	s.run(t, 1, "leftovers"+inHarvester)
	s.harvester.Unserve("cdi.kubevirt.io")
	assert.Equal(t, "No leftovers were found.\n", s.run(t, 0, "leftovers"+inHarvester))
}
