package install

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

func TestOnlyOurOwnAbandonedRevisionIsDropped(t *testing.T) {
	const record = `{"metadata": {"creationTimestamp": %q,
		"labels": {"owner": "helm", "name": "harvester-driver", "version": "2", "status": "pending-upgrade", %q: %q}}}`
	for name, c := range map[string]struct {
		age       time.Duration
		ours      string
		isDropped bool
	}{
		"abandoned":      {time.Hour, "2", true},
		"still running":  {time.Second, "2", false},
		"someone else's": {time.Hour, "1", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			api := standin.Start(t, map[string]string{
				"secrets/v2": fmt.Sprintf(record, standin.Now.Add(-c.age).Format(time.RFC3339), revisionLabel, c.ours),
			})
			client, err := kube.Connect(spec.Access{Kubeconfig: []byte(api.Kubeconfig())}, problem.Rancher)
			require.NoError(t, err)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			r := &run{server: rancher.Server{Client: client}}
			r.Say = func(line string) {
				if line == "Waiting up to a minute for an earlier run of this command" {
					cancel()
				}
			}
			_, err = r.settleRelease(ctx, &chart{namespace: standin.Namespace})
			assert.Equal(t, c.isDropped, err == nil, err)
			assert.Equal(t, c.isDropped, api.Object("secrets/v2") == "")
		})
	}
}
