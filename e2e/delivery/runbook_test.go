package delivery

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/local"
)

const secondVersion = "v0.0.0-second"

var secondDriver = sync.OnceValues(func() (string, error) { return testBed.BuildVersion(context.Background(), secondVersion) })

// The steps of docs/guides/install.md and docs/guides/go-back.md, in their order.
func TestTheRunbook(t *testing.T) {
	for _, helm := range []string{"helm3", "helm4"} {
		t.Run(helm, func(t *testing.T) {
			f := setUp(t, helm)
			original, generation := f.snapshot(), f.generation()
			f.canary()
			f.widen()
			f.upgrade()
			f.undo()
			assert.Equal(t, original, f.snapshot())
			assert.Equal(t, generation, f.generation(), "Rancher has never been touched")
		})
	}
}

func (f *fixture) canary() {
	t := f.t
	f.succeeds("status", "not installed", "fleet-default  shop-eu  stock   v1.0.2")
	canary := "install --image " + f.tag() + " --cluster shop"
	f.writesNothing(canary+" --dry-run", "Registry: push "+f.tag(), `set clusters=["shop"]`, "set image.tag=harvester@sha256:")
	_, err := images.Pull(f.ctx, f.tag(), runtime.GOARCH)
	assert.Error(t, err)

	f.succeeds(canary, "Done: this driver creates and removes the machines of shop.")
	assert.Equal(t, "this stock stock", f.drivers())
	probes := f.takeProbes()
	require.Len(t, probes, 1)
	assert.Equal(t, f.jobOf("shop")["image"], probes[0].Spec.Containers[0].Image)
	image, err := images.Pull(f.ctx, f.tag(), runtime.GOARCH)
	require.NoError(t, err)
	files, _ := os.ReadDir(image.Files)
	assert.Len(t, files, 1)
	assert.True(t, f.read(f.driver) == f.read(image.Files, bed.DriverName))
	assert.NotContains(t, f.writesNothing(canary, "Nothing to change"), "push")
	assert.Equal(t, "answers", f.status(0).Webhook)
	assert.Equal(t, "ready", f.status(0, "--rancher-kubeconfig", f.write("viewer.yaml", viewer.Kubeconfig())).Webhook)
}

func (f *fixture) widen() {
	t := f.t
	f.write("ca.pem", string(testBed.CA.PEM()))
	f.succeeds("install --cluster staging --harvester-ca-cert ca.pem --fetch-insecure --default guest-packages=off "+
		"--default vm-annotations=cost=$(ADMINS_OWN) --debug-jobs", "harvester.caCert=(certificates: 1)")
	assert.Equal(t, "this stock this", f.drivers())
	assert.Subset(t, f.jobOf("staging"), map[string]string{
		"HARVESTER_DEBUG": "true", "HARVESTER_CA_CERT": string(testBed.CA.PEM()),
		"HARVESTER_SITE_DEFAULTS": `{"guest-packages":"off","vm-annotations":"cost=$(ADMINS_OWN)"}`,
	})
	for kind, cluster := range map[string]string{"HarvesterMachine": "shop-eu", "VmwarevsphereMachine": "shop"} {
		assert.Subset(t, f.job(kind, cluster),
			map[string]string{"HARVESTER_DRIVER_SOURCE": "download", "HARVESTER_FETCH_INSECURE": "true"})
	}
	assert.Empty(t, f.takeProbes(), "the image is the same")

	f.succeeds("install --all --fetch-insecure=false --default vm-annotations=", "every cluster")
	assert.Equal(t, "this this this", f.drivers())
	assert.Empty(t, f.job("VmwarevsphereMachine", "shop"))
	assert.JSONEq(t, `{"guest-packages":"off"}`, f.jobOf("shop")["HARVESTER_SITE_DEFAULTS"])
	f.writesNothing("install --cluster shop", "every cluster")
}

func (f *fixture) upgrade() {
	t := f.t
	first := f.status(0).Version
	f.writesNothing("install", "Nothing to change")
	var err error
	f.driver, err = secondDriver()
	require.NoError(t, err)
	f.succeeds("install --debug-jobs=false", "Its version is "+first)

	next := strings.TrimSuffix(f.tag(), "harvester") + "2"
	f.succeeds("install --push-only --image " + next)
	f.succeeds("install --values " + f.write("canary.yaml", "overrides: {staging: {image: {tag: 2}}}"))
	assert.Equal(t, next, f.takeProbes()[0].Spec.Containers[0].Image)
	assert.Equal(t, next, f.jobOf("staging")["image"])
	running := f.jobOf("shop")["image"]
	assert.NotEqual(t, next, running)

	f.succeeds("install", "Driver: from "+first+" to "+secondVersion)
	f.succeeds("install --values " + f.write("canary.yaml", "overrides: {staging: {image: null}}"))
	for _, c := range f.status(0).Clusters {
		assert.Equal(t, secondVersion, c.Version)
	}
	unmoved, err := images.Pull(f.ctx, f.tag(), runtime.GOARCH)
	require.NoError(t, err)
	assert.True(t, f.read(testBed.Driver()) == f.read(unmoved.Files, bed.DriverName), "only --image moves a tag")
}

func (f *fixture) undo() {
	t := f.t
	f.fails("uninstall --cluster shop", "Cluster shop, pool web: the pool has options that the stock driver ignores", "[y/N]", "Declined")
	assert.NotContains(t, f.succeeds("uninstall --cluster shop --yes", "every cluster except shop"), "shop-eu")
	assert.Equal(t, "stock this this", f.drivers())

	assert.NotContains(t, f.writesNothing("uninstall --dry-run", "Cluster shop-eu, pool web"), "Cluster shop,")
	command := f.command(f.ctx, "uninstall")
	command.Stdin = strings.NewReader("y\n")
	require.NoError(t, local.Execute(command).Err())
	assert.Equal(t, "stock stock stock", f.drivers())
	f.writesNothing("uninstall", "Nothing to change")
}

func TestHelmValuesDoWhatInstallWould(t *testing.T) {
	f := setUp(t, "helm3")
	applyPrinted := func(flags string) {
		values := f.writesNothing("install --dry-run -o helm " + flags)
		require.NoError(t, f.Helm(f.ctx, "upgrade", "--install", "--create-namespace", "harvester-driver",
			filepath.Join(testBed.Root, "package", "chart"), "--wait",
			"--values", f.write("gitops.yaml", values)).Err())
	}
	applyPrinted("--cluster shop --default vm-labels=yes=no" + f.prebuilt())
	assert.Equal(t, "this stock stock", f.drivers())
	applyPrinted("--cluster shop-eu")
	assert.Equal(t, "this this stock", f.drivers())
	assert.JSONEq(t, `{"vm-labels":"yes=no"}`, f.jobOf("shop")["HARVESTER_SITE_DEFAULTS"])
	f.writesNothing("install --cluster shop", "Nothing to change")
}

func TestWithoutWaiting(t *testing.T) {
	f := setUp(t, "helm3")
	f.succeeds("install --wait=false --cluster shop"+f.prebuilt(), "but was not checked")
	assert.Empty(t, f.takeProbes())
	// Until the webhook answers, install would apply the chart again.
	require.NoError(t, bed.Eventually(f.ctx, time.Minute, func() error {
		return local.Execute(f.command(f.ctx, "status")).Err()
	}))
	f.writesNothing("install --cluster shop"+f.prebuilt(), "Nothing to change")
	assert.Equal(t, "this stock stock", f.drivers())
}
