package values

import (
	"maps"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// The variables of a job that are not driver options.
const (
	// SourceVariable tells the job's script where to take the driver from.
	SourceVariable        = "HARVESTER_DRIVER_SOURCE"
	FetchCAVariable       = "HARVESTER_FETCH_CA_CERT"
	FetchInsecureVariable = "HARVESTER_FETCH_INSECURE"
)

// The values of SourceVariable.
const (
	BuiltIn  = "built-in"
	Download = "download"
)

// Job is what the webhook adds to a job's pod.
type Job struct {
	Image     Image
	Variables map[string]string
}

func ifSet(isSet bool) string {
	if isSet {
		return "true"
	}
	return ""
}

func withoutEmpty(pairs map[string]string) map[string]string {
	maps.DeleteFunc(pairs, func(_, value string) bool { return value == "" })
	return pairs
}

// OptionsOf returns the driver's options for the jobs of a pool, whether or not its cluster is chosen yet.
func (v *Values) OptionsOf(cluster spec.Ref, pool string) spec.Values {
	override := v.overrideOf(cluster)
	options := spec.Values{
		spec.OptCACert:                string(v.Harvester.CACert),
		spec.OptInsecureSkipTLSVerify: ifSet(v.Harvester.Insecure),
		spec.OptSiteDefaults:          v.Defaults.String(),
		spec.OptClusterDefaults:       override.Options.String(),
	}
	maps.Copy(options, override.Pools[pool].Options)
	return withoutEmpty(options)
}

// JobOf returns the job of a pool in a chosen cluster.
func (v *Values) JobOf(cluster spec.Ref, pool string) Job {
	job := v.OtherJob()
	job.Image = v.ImageOf(cluster)
	if !v.Fetch.ChosenClusters {
		job.Variables[SourceVariable] = BuiltIn
	}
	for name, value := range v.OptionsOf(cluster, pool) {
		job.Variables[spec.Option{Name: name}.Variable()] = value
	}
	return job
}

// OtherJob returns the job of any other machine, which only downloads its driver through fetch.
func (v *Values) OtherJob() Job {
	return Job{Image: v.Image, Variables: withoutEmpty(map[string]string{
		SourceVariable:          Download,
		FetchCAVariable:         string(v.Fetch.CACert),
		FetchInsecureVariable:   ifSet(v.Fetch.Insecure),
		debuglog.DriverVariable: ifSet(v.DebugJobs),
	})}
}

// Delivery describes clusters whose jobs all get these values, which override the options in Rancher's variables.
func (v *Values) Delivery(fromRancher spec.Values) fleet.Delivery {
	return fleet.Delivery{
		DriverOf: func(spec.Ref) fleet.Driver { return fleet.ThisDriver },
		JobOptions: func(cluster spec.Ref, pool string) spec.Values {
			options := maps.Collect(maps.All(fromRancher))
			maps.Copy(options, v.OptionsOf(cluster, pool))
			return options
		},
	}
}
