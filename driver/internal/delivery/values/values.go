// Package values is the chart's values: which clusters use this driver, and what their jobs get. It does no I/O.
package values

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Name is the name of each of the chart's objects, and by default of its release and namespace.
const Name = "harvester-driver"

// Values has every key of package/chart/values.yaml. The keys are public.
type Values struct {
	Image            Image                         `json:"image,omitzero"`
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
	Clusters         []Text                        `json:"clusters,omitempty"`
	AllClusters      bool                          `json:"allClusters,omitempty"`
	ExceptClusters   []Text                        `json:"exceptClusters,omitempty"`
	KnownPools       map[Text][]Text               `json:"knownPools,omitempty"`
	Defaults         Options                       `json:"defaults,omitempty"`
	Overrides        map[Text]Override             `json:"overrides,omitempty"`
	Harvester        Harvester                     `json:"harvester,omitzero"`
	Fetch            Fetch                         `json:"fetch,omitzero"`
	DebugJobs        bool                          `json:"debugJobs,omitempty"`
	// Webhook configures the webhook's pods. Only the chart's templates need it, so it is kept as raw JSON.
	Webhook json.RawMessage `json:"webhook,omitempty"`
	// Watch is the watcher's settings, and is kept in the same way.
	Watch  json.RawMessage `json:"watch,omitempty"`
	Pushed Pushed          `json:"pushed,omitzero"`
}

// RunsWatcher reports whether the chart has the watcher. The chart's template has the same rule.
func (v *Values) RunsWatcher() bool {
	watch := struct{ Enabled bool }{Enabled: true}
	_ = json.Unmarshal(v.Watch, &watch) // If the value is absent, the default stays.
	return watch.Enabled && v.Pushed.LacksWatcher != v.Image.String()
}

// Image is the driver's image. A digest is part of the tag, after @, so that setting another tag drops it too.
type Image struct {
	Repository string            `json:"repository,omitempty"`
	Tag        Text              `json:"tag,omitempty"`
	PullPolicy corev1.PullPolicy `json:"pullPolicy,omitempty"`
}

func (i Image) String() string { return i.Repository + ":" + string(i.Tag) }

// Override holds the settings that differ for one cluster.
type Override struct {
	Image   Image                   `json:"image,omitzero"`
	Options Options                 `json:"options,omitempty"`
	Pools   map[string]PoolOverride `json:"pools,omitempty"`
}

// PoolOverride holds the settings that differ for one pool.
type PoolOverride struct {
	Options Options `json:"options,omitempty"`
}

// Harvester says how jobs verify Harvester's API.
type Harvester struct {
	CACert   Certificates `json:"caCert,omitempty"`
	Insecure bool         `json:"insecureSkipTLSVerify,omitempty"`
}

// Fetch is for the jobs that download their driver from Rancher.
type Fetch struct {
	CACert   Certificates `json:"caCert,omitempty"`
	Insecure bool         `json:"insecure,omitempty"`
	// ChosenClusters makes the chosen clusters' jobs download too. OtherDrivers gives fetch to all other jobs.
	ChosenClusters bool `json:"chosenClusters,omitempty"`
	OtherDrivers   bool `json:"otherDrivers,omitempty"`
}

// Pushed is what rancher install knows of an image that it has chosen.
type Pushed struct {
	Digest  string `json:"digest,omitempty"`
	Version string `json:"version,omitempty"`
	// Elsewhere says that another run built the image, as for an air gap.
	Elsewhere bool `json:"elsewhere,omitempty"`
	// LacksWatcher names an image that is older than rancher watch. The chart has no watcher while that is its image.
	LacksWatcher string `json:"lacksWatcher,omitempty"`
}

// Read takes the values from the chart's ConfigMap. It skips keys that a later release has added.
func Read(config *corev1.ConfigMap) (*Values, error) {
	v := &Values{}
	if err := json.Unmarshal(JSONOf(config), v); err != nil {
		return nil, problem.New(problem.InstallAltered, "ConfigMap %s/%s does not hold the chart's values: %v",
			config.Namespace, config.Name, err)
	}
	return v, nil
}

// JSONOf is the text that Read reads.
func JSONOf(config *corev1.ConfigMap) []byte { return []byte(config.Data["values.json"]) }

// Ref reads a cluster's name: NAME in the usual workspace, or WORKSPACE/NAME.
func (name Text) Ref() spec.Ref {
	if workspace, cluster, isQualified := strings.Cut(string(name), "/"); isQualified {
		return spec.Ref{Namespace: workspace, Name: cluster}
	}
	return spec.Ref{Namespace: rancher.DefaultWorkspace, Name: string(name)}
}

// NameOf is the shortest way to write a cluster's name.
func NameOf(cluster spec.Ref) Text { return Text(rancher.ShortName(cluster)) }

func isNameOf(cluster spec.Ref) func(Text) bool {
	return func(name Text) bool { return name.Ref() == cluster }
}

// Chooses reports whether a cluster's jobs use this driver.
func (v *Values) Chooses(cluster spec.Ref) bool {
	isNamed := slices.ContainsFunc(v.Clusters, isNameOf(cluster))
	return (v.AllClusters || isNamed) && !slices.ContainsFunc(v.ExceptClusters, isNameOf(cluster))
}

// Choose adds a cluster.
func (v *Values) Choose(cluster spec.Ref) {
	v.ExceptClusters = slices.DeleteFunc(v.ExceptClusters, isNameOf(cluster))
	if !v.Chooses(cluster) {
		v.Clusters = append(v.Clusters, NameOf(cluster))
		slices.Sort(v.Clusters)
	}
}

// ChooseAll includes the clusters that are made later.
func (v *Values) ChooseAll() {
	v.AllClusters = true
	v.Clusters = nil
	v.ExceptClusters = nil
}

// Release gives a cluster back to the stock driver. Its overrides stay, in case it is chosen again.
func (v *Values) Release(cluster spec.Ref) {
	v.Clusters = slices.DeleteFunc(v.Clusters, isNameOf(cluster))
	if v.Chooses(cluster) {
		v.ExceptClusters = append(v.ExceptClusters, NameOf(cluster))
		slices.Sort(v.ExceptClusters)
	}
}

// Forget drops each mention of a cluster, and reports whether there was any.
func (v *Values) Forget(cluster spec.Ref) bool {
	mentions := func() int { return len(v.Clusters) + len(v.ExceptClusters) + len(v.Overrides) }
	before := mentions()
	v.Clusters = slices.DeleteFunc(v.Clusters, isNameOf(cluster))
	v.ExceptClusters = slices.DeleteFunc(v.ExceptClusters, isNameOf(cluster))
	maps.DeleteFunc(v.Overrides, func(name Text, _ Override) bool { return name.Ref() == cluster })
	return mentions() < before
}

func (v *Values) overrideOf(cluster spec.Ref) Override {
	if override, found := v.Overrides[NameOf(cluster)]; found {
		return override
	}
	return v.Overrides[Text(cluster.String())]
}

// ImageOf returns the image that a cluster's jobs take the driver from.
func (v *Values) ImageOf(cluster spec.Ref) Image {
	own := v.overrideOf(cluster).Image
	return Image{
		Repository: cmp.Or(own.Repository, v.Image.Repository),
		Tag:        cmp.Or(own.Tag, v.Image.Tag),
		PullPolicy: cmp.Or(own.PullPolicy, v.Image.PullPolicy),
	}
}

// IsPushed reports whether Pushed describes the image.
func (v *Values) IsPushed(image Image) bool {
	return v.Pushed.Digest != "" && strings.HasSuffix(string(image.Tag), "@"+v.Pushed.Digest)
}

// VersionOf is the driver's version in an image, or else the image's tag.
func (v *Values) VersionOf(image Image) string {
	if v.IsPushed(image) {
		return v.Pushed.Version
	}
	tag, _, _ := strings.Cut(string(image.Tag), "@")
	return tag
}
