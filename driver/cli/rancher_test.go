package cli_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/cli"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

const chartValues = `{"image": {"repository": "registry.example.com/site/driver", "tag": 1}, "clusters": ["shop"],
	"defaults": {"guest-packages": false},
	"overrides": {"shop": {"image": {"tag": 2}, "options": {"spread": "hard"},
		"pools": {"web": {"options": {"dns": ["192.0.2.53"]}}}}}}`

// installChart writes the objects of one whose webhook is ready. The user may not call it.
func (s *site) installChart(values string) {
	server := httptest.NewTLSServer(nil) // Only for its certificate.
	server.Close()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	sum := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	client := fmt.Sprintf(`"clientConfig": {"service": {"namespace": "drivers"}, "caBundle": %q}`,
		base64.StdEncoding.EncodeToString(certificate))
	s.rancher.Put("mutatingwebhookconfigurations/harvester-driver", fmt.Sprintf(`{"metadata": {"annotations": {
		"docker-machine-driver-harvester/values": %q, "docker-machine-driver-harvester/condition": %q}}, "webhooks": [
		{"name": "chosen.harvester-driver.local", "matchConditions": [{"expression": "true"}],
			"rules": [{"resources": ["pods"], "operations": ["CREATE"]}], %s},
		{"name": "unchosen.harvester-driver.local", %[3]s}]}`, sum(values), sum("true"), client))
	s.rancher.Put("validatingwebhookconfigurations/harvester-driver", `{"webhooks": [{}]}`)
	for _, namespace := range []string{"drivers", "cattle-system"} {
		s.rancher.Put(namespace+"/configmaps/harvester-driver", fmt.Sprintf(`{
			"data": {"values.json": %q, "release": "driver", "namespace": "drivers"}, "metadata": {"annotations": {
			"meta.helm.sh/release-name": "driver", "docker-machine-driver-harvester/values": %q}}}`,
			values, sum(values)))
	}
	s.rancher.Put("drivers/deployments/harvester-driver",
		`{"spec": {"replicas": 2}, "status": {"replicas": 2, "updatedReplicas": 2, "availableReplicas": 2}}`)
	s.rancher.Put("nodedrivers/harvester", `{"spec": {"url": "https://example.com/v1.0.6/driver.tar.gz"}}`)
	s.rancher.Put("dynamicschemas/harvesterconfig", `{}`)
	s.rancher.Refuse("POST pods", http.StatusForbidden)
}

func TestWhatTheChartsValuesPrint(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.installChart(chartValues)
	s.rancher.AddCluster("shop-eu", s.harvester.API, controlPlane)
	s.printsBoth(t, "status", "rancher status"+inRancher)
	s.printsBoth(t, "doctor-values", "doctor --cluster shop"+inRancher)
	s.prints(t, "render-values", "render shop-web-1 --cluster shop --pool web"+inRancher)
	s.prints(t, "render-no-pool", "render shop-web-1 --cluster shop --pool wbe"+inRancher)
	s.prints(t, "install-values", "rancher install --cluster shop-eu --debug-jobs --dry-run -o helm"+inRancher)
}

func TestWhatABrokenInstallPrints(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.installChart(strings.Replace(chartValues, `["shop"]`, `["shop", "shpo"]`, 1))
	s.rancher.Put("drivers/deployments/harvester-driver", `{"spec": {"replicas": 2}, "status": {"availableReplicas": 0}}`)
	s.rancher.Put("fleet-default/harvesterconfigs/nc-shop-cp", `{"laterField": "set"}`)
	const labels = `"labels": {"rke.cattle.io/infra-machine-kind": "HarvesterMachine",
		"rke.cattle.io/infra-machine-name": "shop-%s", "rke.cattle.io/infra-remove": "true"}`
	s.rancher.Put("fleet-default/jobs/waits", `{"metadata": {`+fmt.Sprintf(labels, "cp-1")+`}}`)
	s.rancher.Put("fleet-default/events/waits", `{"type": "Warning", "reason": "FailedCreate",
		"involvedObject": {"uid": "fleet-default/jobs/waits"},
		"message": "failed calling webhook \"chosen.harvester-driver.local\""}`)
	s.rancher.Put("fleet-default/pods/stuck", `{"metadata": {`+fmt.Sprintf(labels, "cp-2")+`},
		"spec": {"initContainers": [{"name": "harvester-driver", "image": "driver:2"}]},
		"status": {"initContainerStatuses": [{"state": {"waiting": {"reason": "ErrImagePull", "message": "no such tag"}}}]}}`)
	s.printsBoth(t, "status-broken", "rancher status"+inRancher)
}

func TestWhatGoingBackPrints(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.installChart(chartValues)
	s.rancher.Put("fleet-default/harvesterconfigs/nc-shop-cp", `{"vmLabels": "a=b"}`)
	s.attachByHand(t)
	s.prints(t, "uninstall-cluster", "rancher uninstall --cluster shop --dry-run"+inRancher)

	s.harvester.Refuse("GET settings", http.StatusUnauthorized)
	s.prints(t, "uninstall-unchecked", "rancher uninstall --dry-run"+inRancher)
}

func TestHarvestersEmbeddedRancherIsRefused(t *testing.T) {
	t.Parallel()
	s := &site{rancher: standin.StartRancher(t), folder: t.TempDir()}
	s.write(t, "rancher.yaml", s.rancher.Kubeconfig())
	s.rancher.Put("features/multi-cluster-management", `{"status": {"default": false}}`)
	s.prints(t, "install-embedded", "rancher install --image registry.example.com/site/driver:1"+inRancher)
}

func (s *site) attachByHand(t *testing.T) {
	const vm = "virtualmachines/shop-cp-bbbbb-ccccc"
	attached := strings.Replace(s.harvester.Object(vm), `"volumes":[`, `"volumes":[
		{"name": "a", "persistentVolumeClaim": {"claimName": "archive"}},
		{"name": "b", "persistentVolumeClaim": {"claimName": "plugged", "hotpluggable": true}},`, 1)
	require.Contains(t, attached, "archive")
	s.harvester.Put(vm, attached)
	s.harvester.Put("persistentvolumeclaims/archive", `{}`)
	s.harvester.Put("persistentvolumeclaims/plugged", `{}`)
}

func TestDoctorSaysWhatTheClustersOwnDriverWouldDelete(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.rancher.AddCluster("bank", s.harvester.API, controlPlane)
	s.attachByHand(t)
	const loss = " the stock driver, whose removal of shop-cp-bbbbb-ccccc would also delete archive\n"
	for _, scope := range []string{"--cluster shop", "--all"} {
		s.installChart(`{"clusters": ["bank"]}`)
		assert.Contains(t, s.run(t, 0, "doctor "+scope+inRancher), "the cluster runs"+loss)
		s.rancher.Remove("nodedrivers/harvester")
		assert.Contains(t, s.run(t, 0, "doctor "+scope+inRancher), "the cluster may run"+loss)
		s.installChart(`{"allClusters": true}`)
		output := s.run(t, 0, "doctor "+scope+inRancher)
		assert.NotContains(t, output, loss)
		assert.Regexp(t, "runs? this driver", output)
	}
}

func TestEveryWayBackNamesTheLosses(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.attachByHand(t)
	for _, c := range []struct{ present, file string }{
		{`"clusters": ["shop"]`, "clusters: []"},
		{`"clusters": ["shop"]`, "clusters: null"},
		{`"clusters": ["shop"]`, "fetch: {chosenClusters: true}"},
		{`"allClusters": true`, "allClusters: false"},
		{`"allClusters": true`, "exceptClusters: [shop]"},
	} {
		s.installChart(`{"image": {"repository": "r", "tag": 1}, ` + c.present + `}`)
		s.write(t, "values.yaml", c.file)
		var printed strings.Builder
		line := "rancher install --dry-run -o helm --values " + s.folder + "/values.yaml" + inRancher
		require.Zero(t, cli.Run(strings.Fields(strings.ReplaceAll(line, "DIR", s.folder)), io.Discard, &printed))
		assert.Contains(t, printed.String(), "would delete the attached volume archive", c.file)
	}
}

func TestWhatALostChartPrints(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.installChart(chartValues)
	for _, object := range []string{"mutatingwebhookconfigurations", "drivers/configmaps", "drivers/deployments"} {
		s.rancher.Remove(object + "/harvester-driver")
	}
	s.prints(t, "status-lost", "rancher status"+inRancher)
	s.prints(t, "install-lost", "rancher install --dry-run -o helm"+inRancher)
	s.prints(t, "uninstall-lost", "rancher uninstall --dry-run"+inRancher)
}
