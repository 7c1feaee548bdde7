package ownership

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWithNoIDTheURLDecidesWhichHarvesterItIs(t *testing.T) {
	made := SavedMachine{CreatedOn: "https://old.example.com/k8s/clusters/c-abc"}
	for server, isSame := range map[string]bool{
		made.CreatedOn: true,
		"https://new.example.com/k8s/clusters/c-abc": true,
		"https://old.example.com/k8s/clusters/c-abd": false,
		"https://old.example.com/k8s/clusters/local": false,
	} {
		ask := func() (Harvester, error) { return Harvester{Server: server}, nil }
		assert.Equal(t, isSame, made.Confirm("lab", nil, Ruling{}, ask) == nil, server)
	}
}
