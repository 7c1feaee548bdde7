package diagnose_test

import (
	"encoding/json"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

// fixture is a change to a cluster, as a YAML file gives it. In the file, "AGO 20m" stands for that time.
type fixture struct {
	// Source is the public report that it is rebuilt from, and Answer what a model who read that report would say.
	Source, Answer string
	// Each of these has a JSON merge patch by an object's key. Null removes the object.
	Rancher, Harvester, Guest map[string]json.RawMessage
	// Logs are by the names of pods, in any of the three.
	Logs map[string]string
	// Refuse has an HTTP status by API and request, as in guest: {GET nodes: 503}.
	Refuse map[string]map[string]int
	// Inside is by machine.
	Inside map[string]inside
}

var relativeTime = regexp.MustCompile(`AGO (\d[\dhms]*)`)

func readYAML[T any](t *testing.T, file string, target *T) {
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	text = relativeTime.ReplaceAllFunc(text, func(match []byte) []byte {
		passed, err := time.ParseDuration(string(match[len("AGO "):]))
		require.NoError(t, err)
		return []byte(ago(passed))
	})
	require.NoError(t, yaml.UnmarshalStrict(text, target))
}

func (c *cluster) applyFile(file string) {
	var f fixture
	readYAML(c.t, file, &f)
	c.apply(f)
}

func (c *cluster) apply(f fixture) {
	apis := map[string]*standin.API{"rancher": c.rancher.API, "harvester": c.harvester.API, "guest": c.guest}
	patches := map[string]map[string]json.RawMessage{"rancher": f.Rancher, "harvester": f.Harvester, "guest": f.Guest}
	for name, api := range apis {
		for key, patch := range patches[name] {
			if string(patch) == "null" {
				api.Remove(key)
			} else {
				api.Put(key, string(patch))
			}
		}
		for request, status := range f.Refuse[name] {
			api.Refuse(request, status)
		}
		for pod, log := range f.Logs {
			api.Logs[pod] = log
		}
	}
	for name, guest := range f.Inside {
		c.insides[name] = guest
	}
}
