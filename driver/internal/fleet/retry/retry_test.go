package retry_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/retry"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

const failed = `{"conditions": [{"type": "Failed", "status": "True"}]}`

func addJob(r standin.Rancher, machine string, removes bool, status string) {
	r.Put("fleet-default/jobs/"+machine+"-machine-provision", fmt.Sprintf(`{"metadata": {"labels": {
		%q: "HarvesterMachine", %q: %q, %q: "%t"}}, "status": %s}`,
		rancher.JobKindLabel, rancher.JobMachineLabel, machine, rancher.JobRemovesLabel, removes, status))
}

func start(t *testing.T) (standin.Rancher, rancher.Server) {
	r := standin.StartRancher(t)
	for _, cluster := range []string{"shop", "shop-eu"} {
		r.AddCluster(cluster, r.API, standin.Pool{Name: "web", Fields: map[string]string{}})
		r.AddMachine(cluster, "web", cluster+"-failed")
		addJob(r, cluster+"-failed", true, failed)
	}
	client, err := kube.ConnectImpatiently(spec.Access{Kubeconfig: []byte(r.Kubeconfig())}, problem.Rancher)
	require.NoError(t, err)
	return r, rancher.Server{Client: client}
}

func read(t *testing.T, server rancher.Server, clusters ...string) *fleet.Fleet {
	noDelivery := func(context.Context, rancher.Server, map[string]rancher.Setting) (fleet.Delivery, error) {
		return fleet.Delivery{JobOptions: func(spec.Ref, string) spec.Values { return nil }}, nil
	}
	f, err := fleet.Read(t.Context(), server, fleet.Choice{Clusters: clusters, StaysInRancher: true}, noDelivery)
	require.NoError(t, err)
	return f
}

func TestOnlyAJobThatWillNotGoOnIsRetried(t *testing.T) {
	r, server := start(t)
	for _, name := range []string{"shop-joined", "shop-running", "shop-not-created", "shop-cut-short"} {
		r.AddMachine("shop", "web", name)
	}
	addJob(r, "shop-running", true, `{"active": 1}`)
	addJob(r, "shop-not-created", false, failed)
	r.Put("fleet-default/harvestermachines/shop-cut-short", `{"metadata": {"deletionTimestamp": "2026-03-01T00:00:00Z"},
		"status": {"conditions": [{"type": "DeleteJob", "status": "False"}]}}`)

	found, err := retry.Find(t.Context(), read(t, server, "shop"), nil)
	require.NoError(t, err)
	assert.Equal(t, "[fleet-default/shop-cut-short, whose job is gone fleet-default/shop-failed, whose remove job has failed]", fmt.Sprint(found))

	_, err = retry.Find(t.Context(), read(t, server), []string{"shop-faild"})
	assert.ErrorContains(t, err, "Did you mean shop-failed")
}

func TestTheStatusIsResetBeforeTheJobGoes(t *testing.T) {
	r, server := start(t)
	found, err := retry.Find(t.Context(), read(t, server), []string{"shop-failed"})
	require.NoError(t, err)
	require.Len(t, found, 1)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var writes []string
	r.Before(func(request string) {
		if !strings.HasPrefix(request, "GET") {
			writes = append(writes, request)
		} else if len(writes) == 3 {
			cancel()
		}
	})
	require.Error(t, found[0].Retry(ctx, server), "no new job has been seen")
	assert.Equal(t, []string{"PATCH harvestermachines", "DELETE jobs", "PATCH harvestermachines"}, writes)
}

func TestAMachineThatHasGoneMeanwhileIsNoFault(t *testing.T) {
	r, server := start(t)
	found, err := retry.Find(t.Context(), read(t, server), []string{"shop-failed"})
	require.NoError(t, err)
	r.Remove("fleet-default/harvestermachines/shop-failed")
	assert.NoError(t, retry.Each(t.Context(), server, found))
}

func TestACreateThatHasLostItsPodIsFoundUnlessItsMachineHasJoined(t *testing.T) {
	r, server := start(t)
	const begun = `"conditions": [{"type": "CreateJob", "status": "Unknown"}]`
	const joined = `{"status": {"addresses": [{"address": "192.0.2.1"}], ` + begun + `}`
	for name, machine := range map[string]string{
		"evicted": `{"status": {` + begun + `}}`, "rejected": `{"status": {` + begun + `}}`,
		"failing": `{"status": {` + begun + `}}`, "joined": joined + `}`,
		"leaving": joined + `, "metadata": {"deletionTimestamp": "2026-03-01T00:00:00Z"}}`,
	} {
		r.AddMachine("shop-eu", "web", name)
		r.Put("fleet-default/harvestermachines/"+name, machine)
		addJob(r, name, false, failed)
	}
	for name, status := range map[string]string{
		"rejected": `"reason": "Evicted"`, "failing": `"containerStatuses": [{"state": {"terminated": {"exitCode": 1}}}]`,
	} {
		r.Put("fleet-default/pods/"+name, fmt.Sprintf(`{"metadata": {"labels": {%q: "HarvesterMachine", %q: %q}},
			"status": {"phase": "Failed", %s}}`, rancher.JobKindLabel, rancher.JobMachineLabel, name, status))
	}
	found, err := retry.Find(t.Context(), read(t, server, "shop-eu"), nil)
	require.NoError(t, err)
	var names []string
	for _, stuck := range found {
		names = append(names, stuck.Machine.Name)
	}
	assert.Equal(t, []string{"evicted", "leaving", "rejected", "shop-eu-failed"}, names)
}
