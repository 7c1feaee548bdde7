package delivery

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/chart"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
)

const (
	imageVariable    = "CATTLE_MACHINE_PROVISION_IMAGE"
	clustersVariable = "HARVESTER_DRIVER_CLUSTERS"
	imageSetting     = "machine-provision-image"
	whitelistSetting = "whitelist-envvars"
	stockWhitelist   = "HTTP_PROXY,HTTPS_PROXY,NO_PROXY"
)

func (f *fixture) upgradeRancher(args ...string) {
	f.t.Helper()
	require.NoError(f.t, release.Upgrade(f.ctx, f.helm, args...))
}

// startRancher stands in for Rancher's start, in which it copies its variables into its settings.
func (f *fixture) startRancher(variables map[string]string) (err error) {
	for variable, name := range map[string]string{
		imageVariable: imageSetting, "CATTLE_WHITELIST_ENVVARS": whitelistSetting,
	} {
		if value, set := variables[variable]; set {
			err = errors.Join(err, f.patchSetting(name, map[string]string{"value": value, "source": "env"}))
		}
	}
	return err
}

func (f *fixture) patchSetting(name string, fields map[string]string) error {
	patch, err := json.Marshal(fields)
	return cmp.Or(err, testBed.Admin.Patch(f.t.Context(), fleet.Object(fleet.Setting, "", name, "{}"),
		client.RawPatch(types.MergePatchType, patch)))
}

func (f *fixture) setSetting(name, field, value string) {
	require.NoError(f.t, f.patchSetting(name, map[string]string{field: value}))
}

type setting struct {
	Value       string
	Annotations map[string]string
}

// snapshot is all of Rancher's that an earlier release's install changes.
type snapshot struct {
	Template    corev1.PodTemplateSpec
	Annotations map[string]string
	Settings    map[string]setting
	Probes      int
}

func (f *fixture) snapshot() snapshot {
	deployment, err := release.Deployment(f.ctx)
	require.NoError(f.t, err)
	delete(deployment.Annotations, "deployment.kubernetes.io/revision")
	var pods corev1.PodList
	require.NoError(f.t, testBed.Admin.List(f.ctx, &pods, client.InNamespace(fleet.Workspace)))
	taken := snapshot{
		Template:    deployment.Spec.Template,
		Annotations: deployment.Annotations,
		Settings:    map[string]setting{},
		Probes:      len(pods.Items),
	}
	for _, name := range []string{imageSetting, whitelistSetting} {
		object := fleet.Object(fleet.Setting, "", name, "{}")
		require.NoError(f.t, testBed.Admin.Get(f.ctx, client.ObjectKeyFromObject(object), object))
		taken.Settings[name] = setting{object.Object["value"].(string), object.GetAnnotations()}
	}
	return taken
}

// variables are Rancher's own.
func (f *fixture) variables() map[string]string {
	return chart.Variables(f.snapshot().Template.Spec.Containers[0])
}

func (f *fixture) whitelist() []string {
	return strings.Split(cmp.Or(f.snapshot().Settings[whitelistSetting].Value, stockWhitelist), ",")
}

// generation counts the changes to Rancher's Deployment.
func (f *fixture) generation() int64 {
	deployment, err := release.Deployment(f.ctx)
	require.NoError(f.t, err)
	return deployment.Generation
}
