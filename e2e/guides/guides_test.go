package guides

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/chart"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
)

// The guides are one story. Fleet's comes last, since it begins with no chart.
func TestTheGuides(t *testing.T) {
	s := startSite(t)
	s.follow(t, "guides/evaluate.md", func(g *guide) {
		g.run(0, "staging-web-", "stock")
		g.run(0, "0 failed", "the stock driver")
		g.runShortened(0, stagesOfTry, "passed  nothing is left")
	})
	s.follow(t, "guides/install.md", install)
	s.follow(t, "guides/static-addresses.md", func(g *guide) {
		g.save("addresses.yaml")
		g.run(0, "overrides.shop.pools.web.options.ip-range")
		g.addMachine(g.t, "shop", staticRange)
		g.run(0, "192.0.2.10-192.0.2.29/24")
	})
	s.follow(t, "guides/os-image.md", func(g *guide) {
		g.run(0, "lab/"+newImage)
		g.runShortened(0, stagesOfTry, "passed  nothing is left")
		g.run(0, "free addresses")
		options := maps.Clone(staticRange)
		options["disk-info"] = disks(newImage)
		g.addMachine(g.t, "shop", options)
		g.run(0, "lab/"+oldImage, "lab/"+newImage)
	})
	s.follow(t, "guides/terraform.md", func(g *guide) {
		plan, err := os.ReadFile(filepath.Join(s.Root, "driver/internal/rancher/terraform/testdata/change.json"))
		require.NoError(g.t, err)
		g.write(g.t, "plan.json", string(plan))
		g.run(0, "OnlyEtcdReplaced", "will replace the machines of shop/cp")
	})
	s.follow(t, "monitoring.md", func(g *guide) { g.run(0, "watch.prometheusRule.enabled=true") })
	s.follow(t, "guides/backup.md", func(g *guide) {
		require.NoError(g.t, chart.Migrate(g.t.Context(), s.Bed, "harvester-driver"))
		g.run(1, "InstallLost")
		g.runShortened(0, `^(Checking|Helm|Done)`, "Done: this driver creates and removes the machines of every cluster.")
	})
	s.follow(t, "guides/incident.md", func(g *guide) {
		g.lab.RenewToken()
		g.runShortened(1, `^(Cause|  Remedy|  More):`, "Cause: CredentialRejected", "credential cc-fleet-default-shop")
		g.write(g.t, "harvester.yaml", g.lab.Kubeconfig())
		g.run(0, "cc-fleet-default-shop")
		g.run(0, "Nothing to retry")
		stagingsCredential := fleet.ClusterObjects(fleet.Workspace, "staging", g.lab.Kubeconfig())[0]
		require.NoError(g.t, g.Admin.Update(g.t.Context(), stagingsCredential))
		g.run(0)
	})
	s.follow(t, "guides/go-back.md", func(g *guide) {
		g.run(0, "the stock driver ignores: ip-range", "dry run")
		g.run(0, "every cluster except shop")
		g.run(0, "The chart is removed")
	})
	s.follow(t, "guides/fleet.md", installFromGit)
}

const stagesOfTry = `^Boot|^Checks|^passed  (create|stop|start|remove|nothing)|^skipped (cloud-init|DNS|Rancher)`

var staticRange = map[string]string{"ip-range": "192.0.2.10-192.0.2.29/24", "gateway": "192.0.2.1", "dns": "192.0.2.53"}

func install(g *guide) {
	g.run(0, "Done: this driver creates and removes the machines of staging.")
	g.run(0, "answers the API server")
	g.addMachine(g.t, "staging", nil)
	g.run(0, "this v1.1.0")
	g.run(0, "Done: this driver creates and removes the machines of every cluster.")

	g.getRelease(g.t, "v1.2.0")
	g.run(0, "push registry.example.com/site/driver:v1.2.0")
	g.run(0, "set overrides.staging.image.tag=v1.2.0", "Its version is v1.1.0, but staging uses")
	g.run(0, "Driver: from v1.1.0 to v1.2.0")
	g.run(0, "remove overrides.staging.image.tag")
}

// installFromGit has Helm do what Fleet would.
func installFromGit(g *guide) {
	g.run(0, "push registry.example.com/site/harvester-driver:v1.2.0")
	g.save("harvester-driver/values.yaml")
	require.NoError(g.t, g.computer.Helm(g.t.Context(), "install", "harvester-driver", "--wait",
		filepath.Join(g.Root, "package", "chart"), "--values", "harvester-driver/values.yaml").Err())
	g.run(0, "answers the API server")
	g.save("staging.yaml")
	g.run(1, "Did you mean spread")
}
