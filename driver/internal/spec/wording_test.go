package spec

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func TestInRancher(t *testing.T) {
	for message, want := range map[string]string{
		"Lower --harvester-cpu-count or --harvester-memory-size.": "Lower the pool's CPUs or the pool's Memory.",
		"Set --harvester-wait-for=running.":                       "Set the option wait-for=running.",
		"It is full. --harvester-ssh-port is wrong":               "It is full. The pool's field sshPort is wrong",
		"Wait. Without Rancher, use kill.":                        "Wait.",
		"Wait. Without Rancher, use kill. Then go on.\nNext":      "Wait. Then go on.\nNext",
		"Wait. Without Rancher, run: a.b -c\n(2) Next":            "Wait.\n(2) Next",
		"there is no flag --harvester-cpus":                       "there is no flag --harvester-cpus",
	} {
		assert.Equal(t, want, InRancher(message))
	}
}

func TestNoRemedyNamesAFlagInRancher(t *testing.T) {
	for _, group := range problem.Catalogue {
		for _, entry := range group.Entries {
			assert.NotRegexp(t, "--harvester-|--update-config", InRancher(entry.Remedy), entry.Code)
		}
	}
	for name := range namesInRancher {
		assert.True(t, slices.ContainsFunc(Options, func(option Option) bool { return option.Name == name }), name)
	}
}
