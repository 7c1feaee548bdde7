package doctor

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/preflight"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

func TestWhatDiffersFromTheStockDriver(t *testing.T) {
	const otherForm = "not plain cloud-config"
	for name, c := range map[string]struct {
		options spec.Values
		want    string
	}{
		"nothing, for cloud-config":    {spec.Values{"user-data": "#cloud-config\npackages: [jq]\n"}, ""},
		"nor under the wrong header":   {spec.Values{"user-data": "#!/bin/sh\npackages: [jq]\n"}, ""},
		"a script":                     {spec.Values{"user-data": "#!/bin/sh\necho hello\n"}, otherForm},
		"a script after an option":     {spec.Values{"user-data": "#harvester spread: off\n#!/bin/sh\nls\n"}, otherForm},
		"an include with CRLF":         {spec.Values{"user-data": "#include\r\nhttps://example.com/a\r\n"}, otherForm},
		"MIME with lower-case headers": {spec.Values{"user-data": "content-type: text/x-shellscript\n\nls\n"}, otherForm},
		"Ignition":                     {spec.Values{"guest-os": "flatcar"}, "an Ignition config"},
		"an added option":              {spec.Values{"vm-labels": "a=b"}, "ignores: vm-labels"},
		"a range in network-info": {
			spec.Values{"network-info": `{"interfaces":[{"networkName":"a","ipRange":"192.0.2.5/24"}]}`}, "static addresses",
		},
		"a hot-pluggable disk": {
			spec.Values{"disk-info": `{"disks":[{"imageName":"a","size":9},{"size":1,"bus":"scsi","hotPlugAble":true}]}`},
			"disk-1 is deleted with its machine",
		},
	} {
		t.Run(name, func(t *testing.T) {
			found := strings.Join(differences(spec.ParseLeniently(c.options), preflight.Result{}), "\n")
			assert.Contains(t, found, c.want)
			assert.Equal(t, c.want == "", found == "", found)
		})
	}
}
