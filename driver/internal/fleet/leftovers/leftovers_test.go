package leftovers

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

// site is the clusters dev and prod in one namespace, each with the root disk of a machine that is gone.
type site struct {
	t                 *testing.T
	harvester         *standin.API
	rancher           standin.Rancher
	guests            map[string]*standin.API
	devRoot, prodRoot string
	named             []string
}

const (
	stockDisk = "dev-web-x7k2p-ggggg-disk-0-abcde"
	csiVolume = "pvc-00000000-0000-0000-0000-000000000001"
	pvcs      = "persistentvolumeclaims/"
)

func newSite(t *testing.T) *site {
	s := &site{
		t: t, rancher: standin.StartRancher(t), guests: map[string]*standin.API{},
		harvester: standin.Start(t, map[string]string{pvcs + stockDisk: "{}", pvcs + csiVolume: "{}"}),
	}
	s.devRoot, s.prodRoot = s.addCluster("dev", "lab"), s.addCluster("prod", "lab")
	return s
}

func (s *site) addCluster(name, namespace string) (root string) {
	s.guests[name] = standin.Start(s.t, nil)
	s.rancher.AddCluster(name, s.harvester, standin.Pool{Name: "web", Fields: map[string]string{"vmNamespace": namespace}})
	s.rancher.AddGuest(name, s.guests[name])
	root = manifest.PVCName(name+"-web-x7k2p-bbbbb", "id", "disk-0")
	s.harvester.Put(strings.TrimPrefix(namespace+"/"+pvcs+root, "lab/"), fmt.Sprintf(
		`{"metadata": {"labels": {%q: "id", %q: %q}, "annotations": {%q: %q}}}`,
		manifest.MachineID, manifest.OwnClusterLabel, name, manifest.DeletingAnnotation, name+"-web-x7k2p-bbbbb"))
	return root
}

func (s *site) find() *Survey {
	client, err := kube.ConnectImpatiently(spec.Access{Kubeconfig: []byte(s.rancher.Kubeconfig())}, problem.Rancher)
	require.NoError(s.t, err)
	read := func(ctx context.Context) (*fleet.Fleet, []*fleet.Namespace, error) {
		f, err := fleet.Read(ctx, rancher.Server{Client: client}, fleet.Choice{Clusters: s.named}, noJobOptions)
		require.NoError(s.t, err)
		return f, fleet.Namespaces(fleet.Places(f.Chosen)), nil
	}
	survey, err := Find(s.t.Context(), Scope{Read: read, Everywhere: s.named == nil})
	require.NoError(s.t, err)
	return survey
}

func noJobOptions(context.Context, rancher.Server, map[string]rancher.Setting) (fleet.Delivery, error) {
	return fleet.Delivery{JobOptions: func(spec.Ref, string) spec.Values { return nil }}, nil
}

func listed(survey *Survey) (names []string) {
	for _, item := range survey.Items {
		names = append(names, item.Name)
	}
	return names
}

// sweep runs meanwhile between its two looks, and returns the names of what is gone.
func (s *site) sweep(meanwhile func(*site), names ...string) (gone []string, _ error) {
	before := s.harvester.Keys()
	survey := s.find()
	choice, err := survey.Choose(names)
	if err == nil {
		meanwhile(s)
		err = survey.Delete(s.t.Context(), choice, func(item *Item) {
			assert.Empty(s.t, s.harvester.Object(pvcs+item.Name), "it is told of, but still there")
		})
	}
	for _, key := range before {
		if !slices.Contains(s.harvester.Keys(), key) {
			gone = append(gone, key[strings.LastIndex(key, "/")+1:])
		}
	}
	return gone, err
}

func TestWhatADeletionTakes(t *testing.T) {
	var (
		nothing  = func(*site) {}
		refuses  = func(s *site) { s.harvester.Refuse("GET virtualmachinebackups", http.StatusForbidden) }
		forgives = func(s *site) { s.harvester.Refuse("GET virtualmachinebackups", 0) }
		example  = newSite(t)
	)
	dev, prod := example.devRoot, example.prodRoot
	for name, c := range map[string]struct {
		before, meanwhile func(*site)
		names, gone       []string
		fault             string
	}{
		"the proven ones":              {nothing, nothing, nil, []string{dev, prod}, ""},
		"those of the named cluster":   {func(s *site) { s.named = []string{"dev"} }, nothing, nil, []string{dev}, ""},
		"an unproven one, by its name": {nothing, nothing, []string{"volume/" + stockDisk}, []string{stockDisk}, ""},
		"nothing, for a wrong name":    {nothing, nothing, []string{stockDisk, "other"}, nil, "not among the leftovers"},
		"nothing, for a name that two have": {
			func(s *site) {
				s.addCluster("far", "away")
				s.harvester.Put("away/"+pvcs+stockDisk, "{}")
			},
			nothing, []string{stockDisk}, nil, "names both",
		},
		"nothing, for the name of a VM": {
			func(s *site) {
				s.harvester.Put("virtualmachines/dev-web-x7k2p-vvvvv", fmt.Sprintf(`{"metadata": {"labels": {%q: %q, %q: "dev-web-x7k2p-vvvvv"}}}`,
					manifest.CreatorLabel, manifest.Creator, manifest.VMNameLabel))
			}, nothing, []string{dev, "dev-web-x7k2p-vvvvv"}, nil, "never deletes",
		},
		"nothing after a failed read": {refuses, forgives, []string{stockDisk}, nil, "a read has failed"},
		"or if the second look fails": {nothing, refuses, []string{stockDisk}, nil, "a read has failed"},
		"or if a guest cannot be read": {
			func(s *site) { s.guests["prod"].Refuse("GET persistentvolumes", http.StatusForbidden) },
			nothing, nil, nil, "a read has failed",
		},
		"but all that is in another namespace": {
			func(s *site) {
				s.addCluster("far", "away")
				s.harvester.Refuse("GET pods in away", http.StatusForbidden)
			}, nothing, nil, []string{dev, prod}, "cannot list pods away",
		},
		"not one that gets a snapshot meanwhile": {
			nothing, func(s *site) {
				s.harvester.Put("volumesnapshots/new", `{"spec": {"source": {"persistentVolumeClaimName": "`+dev+`"}}}`)
			}, nil, []string{prod}, "a second check",
		},
		"nor one that a DataVolume clones": {
			func(s *site) {
				s.harvester.Put("datavolumes/copy", `{"spec": {"source": {"pvc": {"name": "`+dev+`"}}}}`)
			}, nothing, nil, []string{prod}, "",
		},
		"nor one that changes after the second look": {
			nothing, func(s *site) {
				s.harvester.Before(func(request string) {
					if request == "DELETE persistentvolumeclaims" {
						s.harvester.Put(pvcs+dev, "{}")
					}
				})
			}, []string{dev}, nil, "Conflict",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			c.before(s)
			gone, err := s.sweep(c.meanwhile, c.names...)
			assert.ElementsMatch(t, c.gone, gone)
			if c.fault == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, c.fault)
			}
		})
	}
}

func TestWhenACSIVolumeIsListed(t *testing.T) {
	const hasIt = `{"spec": {"csi": {"volumeHandle": "` + csiVolume + `"}}}`
	for name, c := range map[string]struct {
		arrange  func(*site)
		isListed bool
		skipped  string
	}{
		"no guest has it":  {func(*site) {}, true, ""},
		"a guest has a PV": {func(s *site) { s.guests["prod"].Put("persistentvolumes/a", hasIt) }, false, ""},
		"a guest is making it": {func(s *site) {
			s.guests["dev"].Put(pvcs+"a", `{"metadata": {"uid": "`+strings.TrimPrefix(csiVolume, "pvc-")+`"}}`)
		}, false, ""},
		"a guest whose pool has moved away has it": {func(s *site) {
			s.named = []string{"dev"}
			s.addCluster("moved", "away")
			s.guests["moved"].Put("persistentvolumes/a", hasIt)
		}, false, ""},
		"a guest of another namespace cannot be read": {func(s *site) {
			s.addCluster("far", "away")
			s.guests["far"].Refuse("GET persistentvolumes", http.StatusForbidden)
		}, true, ""},
		"a guest of this one cannot be read": {func(s *site) {
			s.guests["prod"].Refuse("GET persistentvolumes", http.StatusForbidden)
		}, false, "cluster prod could own them"},
		"a node of an unknown cluster is there": {func(s *site) {
			s.harvester.Put("virtualmachines/node", `{"metadata": {"labels": {"`+manifest.ClusterLabel+`": "other"}}}`)
		}, false, "VM node may be a node"},
		"a hand-made VM is there, and Rancher has a custom cluster": {func(s *site) {
			s.harvester.Put("virtualmachines/hand-made", "{}")
			s.rancher.Put("fleet-default/clusters/custom", "{}")
		}, false, "cluster custom could own them"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			c.arrange(s)
			survey := s.find()
			assert.Equal(t, c.isListed, slices.Contains(listed(survey), csiVolume))
			assert.Contains(t, strings.Join(survey.Skipped, "\n"), c.skipped)
			assert.Equal(t, c.skipped == "", len(survey.Skipped) == 0)
		})
	}
}

func TestANamespaceThatDoesNotExistIsNotClean(t *testing.T) {
	s := newSite(t)
	s.rancher.AddCluster("typo", s.harvester, standin.Pool{Name: "web", Fields: map[string]string{"vmNamespace": "lav"}})
	s.named = []string{"typo"}
	survey := s.find()
	assert.ErrorContains(t, survey.Problems, "Harvester has no namespace lav")
	assert.False(t, survey.OK || survey.IsComplete())

	s.harvester.Put("namespaces/lav", "{}")
	assert.True(t, s.find().IsComplete())
}
