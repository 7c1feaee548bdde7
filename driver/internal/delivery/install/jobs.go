package install

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/webhook"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// checkJobs finds the two kinds of stuck job of which Rancher shows nothing.
func (r *run) checkJobs(ctx context.Context) error {
	var report problem.Report
	jobs, err := r.server.Jobs(ctx, "")
	report.Add(err)
	for _, machine := range slices.SortedFunc(maps.Keys(jobs), spec.Ref.Compare) {
		if refusal := jobs[machine].Refusal; strings.Contains(refusal, webhook.ChosenHook) {
			report.Fail(problem.JobNotStarted, "the job of %s waits for the webhook: %s", machine, refusal).
				Advise("Once the webhook answers, the job starts by itself within minutes.")
		}
	}
	pods, err := r.server.JobPods(ctx, "")
	report.Add(err)
	for _, machine := range slices.SortedFunc(maps.Keys(pods), spec.Ref.Compare) {
		if stuck := pods[machine].StuckOnInit(r.server.ServerTime()); stuck != nil {
			report.Add(stuck)
		}
	}
	return report.Err()
}
