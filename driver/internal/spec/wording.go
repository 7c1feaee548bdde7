package spec

import (
	"regexp"
	"slices"
	"strings"
)

// namesInRancher are for the options that Rancher's form, a cloud credential or the chart sets.
var namesInRancher = map[string]string{
	OptVMNamespace:           "the pool's Namespace",
	"cpu-count":              "the pool's CPUs",
	"memory-size":            "the pool's Memory",
	"reserved-memory-size":   "the pool's Reserved Memory",
	OptSSHUser:               "the pool's SSH User",
	"disk-info":              "the pool's Volumes",
	"network-info":           "the pool's Networks",
	OptUserData:              "the pool's User Data",
	"network-data":           "the pool's Network Data",
	OptKubeconfigContent:     "the cloud credential's kubeconfig",
	OptCACert:                "the chart's value harvester.caCert",
	OptInsecureSkipTLSVerify: "the chart's value harvester.insecureSkipTLSVerify",
	OptSiteDefaults:          "the chart's value defaults",
	OptClusterDefaults:       "the chart's value overrides",
}

var (
	flagInText     = regexp.MustCompile(`([.?] )?--harvester-([a-z0-9-]*[a-z0-9])`)
	withoutRancher = regexp.MustCompile(`(?m) ?Without Rancher, .*?(?:\.( )|$)`)
)

// InRancher rewrites a message for a reader who has Rancher and no command line.
// It names the form's field in place of each flag, and drops the sentences that begin with "Without Rancher,".
func InRancher(message string) string {
	return flagInText.ReplaceAllStringFunc(withoutRancher.ReplaceAllString(message, "$1"), func(match string) string {
		endOfSentence, name, _ := strings.Cut(match, "--harvester-")
		i := slices.IndexFunc(Options, func(option Option) bool { return option.Name == name })
		if i < 0 {
			return match
		}
		words := Options[i].nameInRancher()
		if endOfSentence != "" {
			words = "T" + words[1:]
		}
		return endOfSentence + words
	})
}

// nameInRancher begins with "the".
func (o Option) nameInRancher() string {
	switch {
	case namesInRancher[o.Name] != "":
		return namesInRancher[o.Name]
	case o.InComment:
		return "the option " + o.Name
	default:
		return "the pool's field " + o.Field()
	}
}
