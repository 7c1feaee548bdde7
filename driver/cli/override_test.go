package cli_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFlagForOneDiskOrNICChangesTheFirstOfAPoolsList(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.harvester.Put("virtualmachineimages/new", `{"status": {"storageClassName": "of-new",
		"conditions": [{"type": "Imported", "status": "True"}]}}`)
	s.harvester.Refuse("POST configmaps", http.StatusForbidden) // So that a trial of the old image boots nothing.
	const fields = `"vmNamespace": "lab", "networkInfo": "{\"interfaces\": [{\"networkName\": \"lab/vlan10\"}]}",
		"diskInfo": "{\"disks\": [{\"size\": 5, \"bootOrder\": 2}, {\"ImageName\": \"lab/ubuntu\", \"size\": 20, \"bootOrder\": 1}]}"`
	s.rancher.Put("fleet-default/harvesterconfigs/nc-shop-web", `{"networkName": null, "userData": null, `+fields+`}`)
	s.write(t, "pool.json", `{"kind": "HarvesterConfig", "metadata": {"name": "web"}, `+fields+`}`)
	for _, pool := range []string{" --cluster shop --pool web" + inRancher, " -f DIR/pool.json --kubeconfig DIR/harvester.yaml"} {
		assert.Contains(t, s.run(t, 1, "try --yes --harvester-image-name lab/none"+pool), "no image lab/none")
		assert.Contains(t, s.run(t, 1, "render web-1 --harvester-network-name lab/none"+pool), "lab/none")
		rendered := s.run(t, 0, "render web-1 --harvester-image-name lab/new --harvester-disk-size 33"+pool)
		for _, text := range []string{"lab/new", "33Gi", "5Gi"} {
			assert.Contains(t, rendered, text)
		}
		assert.NotContains(t, rendered, "lab/ubuntu")
	}
	assert.Contains(t, s.run(t, 1, "doctor --cluster shop --harvester-image-name lab/none"+inRancher), "0 passed, 2 failed")
}
