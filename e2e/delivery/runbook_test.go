package delivery

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/chart"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
)

// The steps of docs/install.md, in their order.
func TestTheRunbook(t *testing.T) {
	f := setUp(t, "helm3")
	original := f.snapshot()
	f.succeeds("status", "not installed", "fleet-default  shop-eu  stock   v1.0.2")

	canary := "install --image " + f.tag() + " --cluster shop"
	f.writesNothing(canary+" --dry-run", "Registry: push "+f.tag(), "set "+imageVariable+"="+f.tag()+"@sha256:",
		"set HARVESTER_DRIVER_CLUSTERS=fleet-default/shop\n", `becomes "`+stockWhitelist+`,HARVESTER_DRIVER_CLUSTERS"`)
	assert.False(t, images.Has("site/testtherunbook"))

	f.succeeds(canary, "The jobs of shop now use this driver")
	assert.True(t, images.Has("site/testtherunbook"))
	assert.Equal(t, "this stock stock", f.drivers())
	assert.Equal(t, original.Template.Spec.Containers[0].Env,
		f.snapshot().Template.Spec.Containers[0].Env[:len(original.Template.Spec.Containers[0].Env)])
	image := f.jobImage()
	assert.Equal(t, 2, image.Layers)
	assert.Equal(t, baseImage, f.read(image.Files, "base"))
	assert.True(t, f.read(driverFile()) == f.read(image.Files, "opt/harvester-driver", bed.DriverName))
	assert.Contains(t, f.read(image.Files, "usr/local/bin/download_driver.sh"), "choose-driver")
	assert.Equal(t, "1000", image.Config.User)
	assert.Equal(t, []string{"entrypoint.sh"}, image.Config.Entrypoint)
	probes := f.takeProbes()
	require.Len(t, probes, 1)
	assert.Equal(t, f.variables()[imageVariable], probes[0].Spec.Containers[0].Image)
	assert.NotContains(t, f.writesNothing(canary, "Nothing to change"), "push")

	f.write("ca.pem", string(testBed.CA.PEM()))
	f.succeeds(
		"install --cluster staging --harvester-ca-cert ca.pem --fetch-insecure --default guest-packages=off " +
			"--default vm-annotations=cost=$(ADMINS_OWN) --debug-jobs")
	assert.Equal(t, "true", f.variables()["HARVESTER_DEBUG"])
	assert.Equal(t, "this stock this", f.drivers())
	assert.Equal(t, string(testBed.CA.PEM()), f.variables()["HARVESTER_CA_CERT"])
	assert.JSONEq(t, `{"guest-packages":"off","vm-annotations":"cost=$(ADMINS_OWN)"}`,
		f.variables()["HARVESTER_SITE_DEFAULTS"])
	assert.Contains(t, fmt.Sprint(f.snapshot().Template), "$$(ADMINS_OWN)", "or the kubelet would expand it")
	assert.Subset(t, f.whitelist(), []string{
		"HTTPS_PROXY", "HARVESTER_CA_CERT", "HARVESTER_FETCH_INSECURE", "HARVESTER_SITE_DEFAULTS", "HARVESTER_DEBUG",
	})
	assert.Empty(t, f.takeProbes(), "the image is the same")

	f.succeeds("install --all --fetch-insecure=false --default vm-annotations=", "every cluster")
	assert.Equal(t, "this this this", f.drivers())
	assert.NotContains(t, f.variables(), "HARVESTER_FETCH_INSECURE")
	assert.JSONEq(t, `{"guest-packages":"off"}`, f.variables()["HARVESTER_SITE_DEFAULTS"])
	f.writesNothing("install --cluster shop", "every cluster")

	f.setSetting(imageSetting, "default", upgradedBase)
	assert.True(t, f.status(1).Stale)
	f.fails("status", "JobImageStale", upgradedBase)
	f.succeeds("install")
	assert.Equal(t, upgradedBase, f.read(f.jobImage().Files, "base"))
	assert.Equal(t, 2, f.jobImage().Layers, "the base is Rancher's default, not the setting's value")
	assert.Equal(t, "this this this", f.drivers())
	_, err := images.Pull(f.ctx, probes[0].Spec.Containers[0].Image, runtime.GOARCH)
	assert.NoError(t, err, "a job that is still running keeps its image")

	f.fails("uninstall", "Cluster shop, pool web: the stock driver will ignore #harvester ip-range", "site defaults",
		"[y/N]", "Declined")
	f.writesNothing("uninstall --dry-run", "remove "+imageVariable)
	command := f.command(f.ctx, "uninstall")
	command.Stdin = strings.NewReader("y\n")
	require.NoError(t, bed.Execute(command).Err())
	assert.Equal(t, original, f.snapshot())
	assert.Equal(t, "stock stock stock", f.drivers())
	f.writesNothing("uninstall", "Nothing to change")
}

func TestTheChangeSurvivesHelmUpgrade(t *testing.T) {
	for _, helm := range []string{"helm3", "helm4"} {
		t.Run(helm, func(t *testing.T) {
			f := setUp(t, helm)
			f.succeeds("install --cluster shop" + f.prebuilt())
			wanted := f.variables()

			f.upgrade("--values", f.write("values.yaml", adminsValues+"  - {name: ADDED_LATER, value: later}"),
				"--set", "rancherImageTag=v2.11.6")
			wanted["ADDED_LATER"] = "later"
			assert.Equal(t, wanted, f.variables())
			assert.Equal(t, "this stock stock", f.drivers())

			output := f.succeeds("uninstall --yes", "Cluster shop, pool web")
			assert.NotContains(t, output, "shop-eu", "it never had this driver")
			maps.DeleteFunc(wanted, func(name, _ string) bool {
				return name == imageVariable || strings.HasPrefix(name, "HARVESTER_")
			})
			assert.Equal(t, wanted, f.variables())
		})
	}
}

func TestHelmValuesDoWhatInstallWould(t *testing.T) {
	f := setUp(t, "helm3")
	printValues := func(flags string) string {
		operator.TakeCalls()
		values, err := f.command(f.ctx, strings.Fields("install --dry-run -o helm "+flags)...).Output()
		require.NoError(t, err)
		assert.False(t, slices.ContainsFunc(operator.TakeCalls(), isWrite))
		return f.write("gitops.yaml", string(values))
	}
	f.upgrade("--values", printValues("--cluster shop --default vm-labels=yes=no"+f.prebuilt()))
	assert.Equal(t, "this stock stock", f.drivers())
	assert.Equal(t, 2, f.jobImage().Layers)

	f.upgrade("--values", printValues("--cluster shop-eu"))
	assert.Equal(t, "this this stock", f.drivers())
	assert.JSONEq(t, `{"vm-labels":"yes=no"}`, f.variables()["HARVESTER_SITE_DEFAULTS"])
	assert.Equal(t, stockWhitelist+",HARVESTER_DRIVER_CLUSTERS,HARVESTER_SITE_DEFAULTS",
		f.variables()["CATTLE_WHITELIST_ENVVARS"])
	f.fails("install --all", "VariableTaken")
	f.fails("uninstall --yes", "installed through Helm values")
}

func TestTheAdminsOwnVariablesAreKept(t *testing.T) {
	f := setUp(t, "helm4", "  - {name: CATTLE_MACHINE_PROVISION_IMAGE, value: 'mirror.example.com/machine:own'}",
		"  - {name: CATTLE_WHITELIST_ENVVARS, value: 'HTTPS_PROXY,ADMINS_OWN'}")
	original := f.snapshot()
	assert.Equal(t, "unknown unknown unknown", f.drivers())
	f.fails("install"+f.prebuilt(), "VariableTaken", imageVariable)
	f.fails("install --overwrite --cluster shop"+f.prebuilt(), "VariableTaken", "CATTLE_WHITELIST_ENVVARS",
		clustersVariable)

	f.succeeds("install --overwrite --cluster shop --image "+f.tag(), "which was mirror.example.com/machine:own")
	assert.Equal(t, "HTTPS_PROXY,ADMINS_OWN", f.variables()["CATTLE_WHITELIST_ENVVARS"])
	assert.Contains(t, f.jobImage().Config.Env, clustersVariable+"=fleet-default/shop",
		"the whitelist is the admin's, so the image holds the list")
	f.succeeds("install --cluster staging")
	assert.Contains(t, f.jobImage().Config.Env, clustersVariable+"=fleet-default/shop,fleet-default/staging")
	assert.Equal(t, "this stock this", f.drivers())

	f.succeeds("uninstall --yes")
	assert.Equal(t, original, f.snapshot())
}

func TestStatusNoticesAnAlteredInstall(t *testing.T) {
	f := setUp(t, "helm3")
	f.succeeds("install --cluster shop" + f.prebuilt())

	f.setSetting(whitelistSetting, "value", "HTTPS_PROXY,ADDED_BY_THE_ADMIN")
	altered := f.status(1)
	assert.Equal(t, "InstallAltered", altered.Problems[0].Code)
	assert.True(t, altered.AllClusters, "jobs no longer get the list")
	f.succeeds("install")
	assert.Equal(t, "this stock stock", f.drivers())

	f.setSetting("system-default-registry", "value", "registry.example.com")
	f.fails("status", "InstallAltered", "jobs pull registry.example.com/"+images.Host)
	f.setSetting("system-default-registry", "value", "")

	f.succeeds("uninstall --yes")
	assert.Equal(t, []string{"HTTPS_PROXY", "ADDED_BY_THE_ADMIN"}, f.whitelist())

	operator.RenewToken()
	assert.Equal(t, "CredentialRejected", f.status(1).Problems[0].Code)
}

func TestAPoolFromBeforeRancherNamedClustersJoinsTheCanary(t *testing.T) {
	f := setUp(t, "helm3")
	for name, state := range map[string]string{
		"shop-cp-aaaaa-bbbbb":     `{}`,
		"shop-web-aaaaa-bbbbb":    `{"ClusterName":"shop"}`,
		"shop-eu-web-aaaaa-bbbbb": `{}`,
	} {
		cluster := name[:strings.LastIndex(strings.TrimSuffix(name, "-aaaaa-bbbbb"), "-")]
		files := map[string][]byte{"config.json": []byte(`{"Driver":` + state + `}`)}
		f.add(records.MachineObjects(fleet.Machine{Cluster: cluster, Name: name, Joined: true, Files: files})...)
	}
	f.succeeds("install --cluster shop" + f.prebuilt())
	assert.Equal(t, "fleet-default/shop-cp", f.variables()["HARVESTER_DRIVER_OLD_POOLS"])
}

func TestWithoutWaiting(t *testing.T) {
	f := setUp(t, "helm3")
	original := f.snapshot()
	f.succeeds("install --wait=false --cluster shop"+f.prebuilt(), "That was not checked")
	assert.Empty(t, f.takeProbes())
	require.NoError(t, release.AwaitRollout(f.ctx))
	f.writesNothing("install --wait=false --cluster shop"+f.prebuilt(), "Nothing to change")

	f.succeeds("uninstall --yes --wait=false", "run rancher uninstall again")
	assert.Equal(t, chart.Variables(original.Template.Spec), f.variables())
	assert.Contains(t, f.whitelist(), clustersVariable, "old pods still need it")
	f.succeeds("uninstall")
	assert.Equal(t, original, f.snapshot())
}
