package install

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	strictjson "sigs.k8s.io/json"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// maxCABytes stays clear of Linux's limit for one variable, past which no job would start.
const maxCABytes = 64 << 10

// Wishes are the changes that the user has asked for. Anything that they do not mention stays the same.
type Wishes struct {
	// File holds chart values, in which null removes a key. The other fields override it.
	File []byte
	// Clusters are added to the chosen ones, and All chooses all. So does a first install with neither, and no File.
	Clusters []string
	All      bool
	// Defaults are by name. An empty value clears one.
	Defaults map[string]string
	// These are nil unless their flag was given.
	FetchCA, HarvesterCA                        *values.Certificates
	FetchInsecure, HarvesterInsecure, DebugJobs *bool
}

func (w Wishes) isEmpty() bool { return toJSON(w) == toJSON(Wishes{}) }

func setIfGiven[T any](target, wish *T) {
	if wish != nil {
		*target = *wish
	}
}

// apply returns the site's values with the wishes applied. It does not change the image.
func (w Wishes) apply(s *site) (*values.Values, error) {
	v, err := s.chart.appliedValues()
	if err == nil {
		err = s.addEarlierInstall(v)
	}
	if err == nil && w.File != nil {
		v, err = withFile(v, w.File)
	}
	if err != nil {
		return nil, err
	}
	isFirst := s.chart.metadata() == nil && s.activeMarker() == nil
	choosesNone := len(w.Clusters) == 0 && w.File == nil
	if w.All || (isFirst && choosesNone) {
		v.ChooseAll()
	}
	var report problem.Report
	for _, name := range w.Clusters {
		report.Add(choose(v, s.clusters, name))
	}

	v.Defaults = maps.Collect(maps.All(v.Defaults))
	maps.Copy(v.Defaults, w.Defaults)
	maps.DeleteFunc(v.Defaults, func(_, value string) bool { return value == "" || value == spec.Nothing })
	setIfGiven(&v.Harvester.CACert, w.HarvesterCA)
	setIfGiven(&v.Harvester.Insecure, w.HarvesterInsecure)
	setIfGiven(&v.Fetch.CACert, w.FetchCA)
	setIfGiven(&v.Fetch.Insecure, w.FetchInsecure)
	setIfGiven(&v.DebugJobs, w.DebugJobs)
	if w.FetchCA != nil || w.FetchInsecure != nil {
		v.Fetch.OtherDrivers = v.Fetch.CACert != "" || v.Fetch.Insecure
	}
	if size := max(len(v.Harvester.CACert), len(v.Fetch.CACert)); size > maxCABytes {
		report.Fail(problem.InvalidOption, "the CAs have %d KiB, and the limit is %d", size>>10, maxCABytes>>10).
			Advise("Pass only your own CAs, not the system's bundle.")
	}
	v.NotePools(s.clusters)
	return v, report.Err()
}

// choose adds a cluster to the values. A cluster that does not exist yet must be named as WORKSPACE/NAME.
func choose(v *values.Values, clusters []*rancher.Cluster, name string) error {
	c, err := rancher.Find(clusters, name)
	switch workspace, future, _ := strings.Cut(name, "/"); {
	case err == nil:
		v.Choose(c.Ref())
	case len(validation.IsDNS1123Label(workspace))+len(validation.IsDNS1123Label(future)) == 0:
		v.Choose(values.Text(name).Ref())
		return nil
	case problem.Is(err, problem.ClusterMissing):
		problem.From(err).Remedy += fmt.Sprintf(" For a cluster that you are about to create, write %s/%s.", rancher.DefaultWorkspace, cmp.Or(future, name))
	}
	return err
}

// ReadValues reads a file of the chart's values.
func ReadValues(saved []byte) (*values.Values, error) { return withFile(&values.Values{}, saved) }

// withFile merges as Helm does: maps are joined, and a list is replaced.
func withFile(present *values.Values, saved []byte) (*values.Values, error) {
	changes, err := values.FileToJSON(saved)
	if err != nil {
		return nil, problem.New(problem.InvalidOption, "the file given with --values %v", err)
	}
	if string(changes) == "null" {
		return present, nil
	}
	where := "the file given with --values" + decode.WhitespaceHint(string(saved))
	if err := requireKnownKeys(changes, where, "Use the keys of the chart's values.yaml."); err != nil {
		return nil, err
	}
	merged, err := jsonpatch.MergePatch([]byte(toJSON(present)), changes)
	if err != nil {
		return nil, err
	}
	v := &values.Values{}
	return v, strictjson.UnmarshalCaseSensitivePreserveInts(merged, v)
}

func requireKnownKeys(text []byte, where, advice string) error {
	faults, err := strictjson.UnmarshalStrict(text, &values.Values{})
	if err == nil && len(faults) == 0 {
		return nil
	}
	return problem.New(problem.InvalidOption, "%s: %v", where, append(faults, err)[0]).Advise("%s", advice)
}

// changes returns a line for each value that differs, with its path.
func changes(before, after *values.Values) (lines []string) {
	was, is := flatten(before), flatten(after)
	for _, path := range sets.List(sets.KeySet(was).Union(sets.KeySet(is))) {
		switch {
		case was[path] == is[path], strings.HasPrefix(path, "pushed."):
		case is[path] == "":
			lines = append(lines, fmt.Sprintf("Chart: remove %s, which was %s", path, abridge(was[path])))
		case was[path] == "":
			lines = append(lines, fmt.Sprintf("Chart: set %s=%s", path, abridge(is[path])))
		default:
			lines = append(lines,
				fmt.Sprintf("Chart: set %s=%s, which was %s", path, abridge(is[path]), abridge(was[path])))
		}
	}
	return lines
}

func flatten(v *values.Values) map[string]string {
	flat := map[string]string{}
	var walk func(path string, value values.Text)
	walk = func(path string, value values.Text) {
		var members map[string]values.Text
		if strictjson.UnmarshalCaseSensitivePreserveInts([]byte(value), &members) != nil {
			flat[problem.OneLine(path[1:])] = string(value)
		}
		for key, member := range members {
			walk(path+"."+key, member)
		}
	}
	walk("", values.Text(toJSON(v)))
	return flat
}

func abridge(value string) string {
	if certificates := strings.Count(value, "BEGIN CERTIFICATE"); certificates > 0 {
		return fmt.Sprintf("(certificates: %d)", certificates)
	}
	return problem.OneLine(value)
}
