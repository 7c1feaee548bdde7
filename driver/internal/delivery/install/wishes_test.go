package install

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// siteWith has the clusters shop and staging, and a chart with these values unless they are empty.
func siteWith(t *testing.T, present string) *site {
	pool := &rancher.Pool{Name: "web", Fields: spec.Fields{"imageName": "a", "diskSize": "9", "networkName": "b"}}
	s := &site{rancherPod: &rancherPod{}, chart: &chart{}, clusters: []*rancher.Cluster{
		{Namespace: "fleet-default", Name: "shop", Pools: []*rancher.Pool{pool}}, {Namespace: "fleet-default", Name: "staging"},
	}}
	if present != "" {
		s.chart.config = &corev1.ConfigMap{Data: map[string]string{"values.json": present}}
		s.chart.config.Annotations = map[string]string{formatAnnotation: "3"}
		s.chart.applied = []byte(present)
		var err error
		s.chart.values, err = values.Read(s.chart.config)
		require.NoError(t, err)
	}
	return s
}

func TestWishesChangeOnlyWhatTheyMention(t *testing.T) {
	const shop = `{"clusters":["shop"]}`
	for name, c := range map[string]struct {
		present string
		wishes  Wishes
		want    string
	}{
		"a first install is for all":           {"", Wishes{}, `{"allClusters":true}`},
		"but not one from a file":              {"", Wishes{File: []byte("debugJobs: true")}, `{"debugJobs":true}`},
		"a chart with no cluster stays so":     {`{}`, Wishes{}, `{}`},
		"a cluster is added":                   {shop, Wishes{Clusters: []string{"staging"}}, `{"clusters":["shop","staging"]}`},
		"one that is yet to be made":           {`{}`, Wishes{Clusters: []string{"lab/new"}}, `{"clusters":["lab/new"]}`},
		"an exception is taken back":           {`{"allClusters":true,"exceptClusters":["shop"]}`, Wishes{Clusters: []string{"shop"}}, `{"allClusters":true}`},
		"an empty default clears one":          {`{"defaults":{"spread":"off"}}`, Wishes{Defaults: map[string]string{"spread": ""}}, `{}`},
		"a fetch flag reaches other drivers":   {`{}`, Wishes{FetchInsecure: ptr.To(true)}, `{"fetch":{"insecure":true,"otherDrivers":true}}`},
		"and clearing it ends that":            {`{"fetch":{"insecure":true,"otherDrivers":true}}`, Wishes{FetchInsecure: ptr.To(false)}, `{}`},
		"the webhook's own values stay":        {`{"webhook":{"replicas":3}}`, Wishes{All: true}, `{"allClusters":true,"webhook":{"replicas":3}}`},
		"null in a file removes":               {`{"overrides":{"shop":{"image":{"tag":2}}}}`, Wishes{File: []byte("overrides: {shop: null}")}, `{}`},
		"a file from Windows, with YAML's off": {`{}`, Wishes{File: []byte("\ufeffdefaults:\r\n  spread: off\r\n")}, `{"defaults":{"spread":"off"}}`},
		"a file of comments":                   {shop, Wishes{File: []byte("# nothing\n")}, shop},
	} {
		t.Run(name, func(t *testing.T) {
			next, err := c.wishes.apply(siteWith(t, c.present))
			require.NoError(t, err)
			assert.JSONEq(t, c.want, toJSON(next))
		})
	}
}

func TestAnImageFromBeforeTheWatcherGetsNoneUntilItIsReplaced(t *testing.T) {
	s := siteWith(t, `{"image": {"repository": "r", "tag": "1"}}`)
	s.chart.config.Annotations = nil
	kept, err := Wishes{Clusters: []string{"shop"}}.apply(s)
	require.NoError(t, err)
	assert.False(t, kept.RunsWatcher())

	s = siteWith(t, toJSON(kept))
	for file, wanted := range map[string]bool{
		"debugJobs: true": false, "image: {tag: 2}": true, "{image: {tag: 2}, watch: {enabled: false}}": false,
	} {
		next, err := Wishes{File: []byte(file)}.apply(s)
		require.NoError(t, err)
		assert.Equal(t, wanted, next.RunsWatcher(), file)
	}
}

func TestWishesThatAreRefused(t *testing.T) {
	for says, c := range map[string]struct {
		present string
		wishes  Wishes
	}{
		"Did you mean staging?":   {"", Wishes{Clusters: []string{"stagign"}}},
		`unknown field "cluster"`: {"", Wishes{File: []byte("cluster: [shop]")}},
		"has a key twice":         {"", Wishes{File: []byte("debugJobs: true\ndebugJobs: false")}},
		"a no-break space":        {"", Wishes{File: []byte("image:\n  tag:\u00a01")}},
		"a second document":       {"", Wishes{File: []byte("debugJobs: true\n---\nclusters: [shop]")}},
		"or a later one":          {`{"fromALaterRelease":true}`, Wishes{}},
		"the limit is 64":         {"", Wishes{FetchCA: ptr.To(values.Certificates(make([]byte, maxCABytes+1)))}},
	} {
		t.Run(says, func(t *testing.T) {
			_, err := c.wishes.apply(siteWith(t, c.present))
			assert.ErrorContains(t, err, says)
		})
	}
}

func TestValuesAreTriedOnThePoolsThatGetThem(t *testing.T) {
	for more, c := range map[string]struct{ failure, warning string }{
		`"overrides":{"shop":{"options":{"ip-range":"192.0.2.5-192.0.2.9/24"}}}`:       {},
		`"overrides":{"shop":{"pools":{"web":{"options":{"ip-range":"192.0.2.5-"}}}}}`: {"in pool web of cluster shop", ""},
		`"overrides":{"shop":{"pools":{"wbe":{"options":{"mtu":"9000"}}}}}`:            {"", "for pool wbe, which cluster"},
		`"defaults":{"vm-labels":"harvesterhci.io/creator=me"}`:                        {"harvesterhci.io/creator", ""},
		`"overrides":{"shop":{"options":{"vm-labels":"harvesterhci.io/creator=me"}}}`:  {"harvesterhci.io/creator", ""},
		`"defaults":{"vm-labels":{"rack":12}}`:                                         {},
	} {
		t.Run(more, func(t *testing.T) {
			s := siteWith(t, `{"clusters":["shop"],`+more+`}`)
			report := s.checkValues(s.chart.values)
			report.Merge(s.checkPools(t.Context(), s.chart.values, doctor.Nothing))
			for wanted, list := range map[*string]problem.List{&c.failure: report.Errors, &c.warning: report.Warnings} {
				require.Equal(t, *wanted == "", len(list) == 0, list)
				assert.Contains(t, list.Error(), *wanted)
			}
		})
	}
}

func TestAPoolThatWouldGetNoMachineIsNamedBeforeItsClusterSwitches(t *testing.T) {
	s, next := siteWith(t, `{"clusters":["staging"]}`), &values.Values{AllClusters: true}
	assert.Empty(t, s.checkPools(t.Context(), next, doctor.Nothing))

	s.clusters[0].Pools[0].Fields["userData"] = "#harvester sprad: hard"
	report := s.checkPools(t.Context(), next, doctor.Nothing)
	require.NoError(t, report.Err())
	assert.ErrorContains(t, report.Warnings, "pool web of cluster shop has a fault that does not block the install: --harvester-user-data")

	assert.Empty(t, s.checkPools(t.Context(), s.chart.values, doctor.Nothing), "its cluster is not chosen")
}

func TestAFileOfValuesMeansWhatWasTyped(t *testing.T) {
	for file, want := range map[string]string{
		"image: {tag: 1.10}":                                                        `{"image":{"tag":"1.10"}}`,
		"image: {tag: 010}":                                                         `{"image":{"tag":"010"}}`,
		"clusters: [no, 1e3, 1_0]":                                                  `{"clusters":["no","1e3","1_0"]}`,
		"overrides: {1.10: {image: {tag: 2.0}}}":                                    `{"overrides":{"1.10":{"image":{"tag":"2.0"}}}}`,
		"defaults: {vm-labels: {y: yes, v: 1.10}}":                                  `{"defaults":{"vm-labels":"{\"v\":\"1.10\",\"y\":\"yes\"}"}}`,
		"defaults: {persistent-efi: yes}":                                           `{"defaults":{"persistent-efi":"true"}}`,
		"defaults: {vm-patch: {a: 1, b: true}}":                                     `{"defaults":{"vm-patch":"{\"a\":1,\"b\":true}"}}`,
		"debugJobs: yes\nwebhook: {replicas: 3, nodeSelector: {a: 1}}":              `{"debugJobs":true,"webhook":{"replicas":3,"nodeSelector":{"a":"1"}}}`,
		"overrides: {a: &o {options: {dns-search: [no], spread: no}}, b: {<<: *o}}": `{"overrides":{"a":{"options":{"dns-search":"no","spread":"off"}},"b":{"options":{"dns-search":"no","spread":"off"}}}}`,
	} {
		next, err := Wishes{File: []byte(file)}.apply(siteWith(t, "{}"))
		if assert.NoError(t, err, file) {
			assert.JSONEq(t, want, toJSON(next), file)
		}
	}
}

func TestAnEmptyValueClearsWhatAPoolWouldInherit(t *testing.T) {
	for _, nothing := range []string{`""`, `'""'`, `[]`} {
		s := siteWith(t, `{"clusters":["shop"],"defaults":{"vm-labels":"a=b"}}`)
		next, err := Wishes{File: []byte(`overrides: {shop: {
  options: {ip-range: 192.0.2.5-192.0.2.9/24, gateway: 192.0.2.1, vm-labels: ` + nothing + `},
  pools: {web: {options: {ip-range: ` + nothing + `}}}}}`)}.apply(s)
		require.NoError(t, err)
		stored := siteWith(t, toJSON(next)).chart.values
		parsed, report := spec.Parse("any", fleet.Of(s.clusters, stored.Delivery(nil)).All[0].Pools[0].Options)
		require.NoError(t, report.Err())
		assert.False(t, parsed.HasRanges(), nothing)
		assert.Empty(t, parsed.Labels, nothing)
	}
}

func TestAPrivateKeyBesideACAIsDropped(t *testing.T) {
	server := httptest.NewTLSServer(nil) // Only for its certificate.
	server.Close()
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	both := certificate + string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: []byte("secret")}))
	for _, given := range []string{both, base64.StdEncoding.EncodeToString([]byte(both))} {
		text := fmt.Sprintf(`{"harvester": {"caCert": %q}, "fetch": {"caCert": %[1]q}}`, given)
		for present, wishes := range map[string]Wishes{text: {}, "{}": {File: []byte(text)}} {
			next, err := wishes.apply(siteWith(t, present))
			require.NoError(t, err)
			assert.EqualValues(t, certificate, next.Harvester.CACert)
			assert.EqualValues(t, certificate, next.Fetch.CACert)
		}
	}
}
