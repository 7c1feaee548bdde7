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

// checkJobs finds the two kinds of stuck job that Rancher does not show.
func (r *run) checkJobs(ctx context.Context) error {
	var report problem.Report
	works, err := r.server.Works(ctx, "")
	report.Add(err)
	for _, machine := range slices.SortedFunc(maps.Keys(works), spec.Ref.Compare) {
		if job := works[machine].Job; job != nil && strings.Contains(job.Refusal, webhook.ChosenHook) {
			report.Fail(problem.JobNotStarted, "the job of %s waits for the webhook: %s", machine, job.Refusal).
				Advise("Once the webhook answers, the job starts by itself within minutes.")
		}
		if stuck := works[machine].Pod.StuckOnInit(r.server.ServerTime()); stuck != nil {
			report.Add(stuck)
		}
	}
	return report.Err()
}
