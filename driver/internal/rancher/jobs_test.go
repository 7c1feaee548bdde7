package rancher

import (
	"cmp"
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func TestWhichJobsAreStuckOnTheirInitContainer(t *testing.T) {
	initially := func(state string) string {
		return `"initContainerStatuses":[{"name":"harvester-driver","state":` + state + `}]`
	}
	for name, c := range map[string]struct {
		status string
		age    time.Duration
		want   problem.Code
	}{
		"one that has got past it": {initially(`{"terminated":{"exitCode":0}}`), time.Hour, ""},
		"one that has just begun":  {initially(`{"running":{}}`), time.Minute, ""},
		"one that never ends":      {initially(`{"running":{}}`), time.Hour, problem.JobNotStarted},
		"one that was killed":      {initially(`{"terminated":{"exitCode":137}}`), 0, problem.JobNotStarted},
		"one that was evicted":     {`"phase":"Failed","reason":"Evicted"`, 0, problem.JobNotStarted},
		"one that cannot pull":     {initially(`{"waiting":{"reason":"ImagePullBackOff"}}`), 0, problem.JobImageUnusable},
	} {
		t.Run(name, func(t *testing.T) {
			pod := &corev1.Pod{}
			require.NoError(t, json.Unmarshal([]byte(`{"spec":{"nodeName":"a","initContainers":[{"name":"harvester-driver"}]},
				"status":{`+c.status+`}}`), pod))
			stuck := JobPod{pod}.StuckOnInit(pod.CreationTimestamp.Add(c.age))
			assert.Equal(t, c.want, cmp.Or(stuck, &problem.Problem{}).Code)
		})
	}
}
