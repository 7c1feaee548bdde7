package install

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// showUndo prints each change that undoEarlierInstall will make.
func (r *run) showUndo(s *site) {
	owned, _ := s.recordedVariables()
	for _, name := range owned {
		action := "remove"
		if s.record.Replaced[name] != nil {
			action = "put back your own"
		}
		r.Show(fmt.Sprintf("Deployment %s: %s %s", s.deployment, action, name))
	}
	list := s.whitelist()
	if restored := restoredWhitelist(list); restored != list.Value {
		r.Show(fmt.Sprintf("Setting %s: %q becomes %q",
			rancher.WhitelistSetting, list.Effective(), cmp.Or(restored, list.Default)))
	}
}

// checkUndo refuses a change of the job image while Rancher still holds a job, of any node driver.
// Rancher would run that job again, and replace a machine that is about to join.
func (r *run) checkUndo(ctx context.Context, s *site) error {
	if !s.owns(imageVariable) {
		return nil
	}
	if s.deployment.Spec.Paused || s.deployment.replicas() == 0 {
		return problem.New(problem.Unsupported, "Deployment %s is paused or has no replicas, so it would not roll out", s.deployment).
			Advise("Resume it, or scale it up.")
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	machines, err := r.server.Machines(ctx)
	var busy []string
	for _, machine := range machines {
		if machine.Busy() {
			busy = append(busy, machine.Name)
		}
	}
	if len(busy) == 0 {
		return err
	}
	slices.Sort(busy)
	return r.refuseUnless(r.Force || r.DryRun, problem.New(problem.MachinesBusy,
		"with its own job image back, Rancher would replace machines that have not joined, and restart removals: %s",
		strings.Join(busy, ", ")))
}

// undoEarlierInstall restores Rancher's Deployment and settings, and returns a sentence with the outcome.
func (r *run) undoEarlierInstall(ctx context.Context, s *site) (outcome string, err error) {
	if s.isInHelmValues() {
		return "Rancher still has the job image of an earlier release. " + removeFromHelmValues, nil
	}
	if !r.Force { // Much time may have passed since the first check.
		if err := r.checkUndo(ctx, s); err != nil {
			return "", err
		}
	}
	outcome = "Rancher is as it was before the earlier release's install" + s.keptVariables() + "."
	if s.record == nil {
		return outcome, r.restoreSetting(ctx, rancher.WhitelistSetting, restoredWhitelist)
	}
	// An emptied record stays until the end, since it tells a second run that there is work left.
	emptied := toJSON(deploymentRecord{Format: recordFormat, ImageSetting: s.record.ImageSetting})
	d, err := r.patchRancher(ctx, s.deployment, emptied, s.undoSteps())
	if err != nil {
		return "", err
	}
	// Restore the whitelist last: an old pod that stopped passing on the cluster list would choose every cluster.
	if !r.Wait && d.pendingRollout() != "" {
		return "Rancher is restarting. Once it has, run the command again to restore the whitelist.", nil
	}
	if d, err = r.awaitRollout(ctx, d, s.deployment.rolloutFailedAt(), problem.RolloutFailed); err != nil {
		return "", err
	}
	if err := r.restoreSetting(ctx, rancher.WhitelistSetting, restoredWhitelist); err != nil {
		return "", err
	}
	// Rancher copies its variable into the setting, and leaves it there when the variable goes.
	err = r.restoreSetting(ctx, rancher.ImageSetting, func(setting rancher.Setting) string {
		if isOurs := strings.Contains(setting.Value, "@sha256:"); isOurs {
			return cmp.Or(d.rancherEnv().value(imageVariable), s.record.ImageSetting)
		}
		return setting.Value
	})
	if err == nil {
		_, err = r.patchRancher(ctx, d, "", nil)
	}
	return outcome, err
}

func (p *rancherPod) keptVariables() string {
	_, edited := p.recordedVariables()
	if len(edited) == 0 {
		return ""
	}
	return ", except for " + strings.Join(edited, " and ") + ", which someone has changed since"
}

// undoSteps returns a JSON patch that removes the install's variables and restores the admin's. Edited variables stay.
func (p *rancherPod) undoSteps() (steps []kube.PatchStep) {
	owned, _ := p.recordedVariables()
	for _, name := range slices.Backward(owned) { // A removal shifts the entries after it.
		path := fmt.Sprintf("/spec/template/spec/containers/%d/env/%d",
			p.deployment.rancherContainer(), p.env.index(name))
		step := kube.PatchStep{Operation: "remove", Path: path}
		if original := p.record.Replaced[name]; original != nil {
			step = kube.PatchStep{Operation: "replace", Path: path, Value: original}
		}
		steps = append(steps, step)
	}
	return steps
}

// patchRancher applies the steps and replaces the record, in one write. An empty record is removed.
// It fails if the spec or annotations have changed since d was read, because both raise the generation.
func (r *run) patchRancher(
	ctx context.Context, d *deployment, record string, steps []kube.PatchStep,
) (*deployment, error) {
	if d.Annotations[recordAnnotation] == record {
		return d, nil
	}
	// Kubernetes counts revisions in an annotation without raising the generation, so only ours is written.
	path := "/metadata/annotations/" + strings.ReplaceAll(recordAnnotation, "/", "~1")
	recordStep := kube.PatchStep{Operation: "replace", Path: path, Value: record}
	if record == "" {
		recordStep = kube.PatchStep{Operation: "remove", Path: path}
	}
	patch := toJSON(append([]kube.PatchStep{
		{Operation: "test", Path: "/metadata/uid", Value: d.UID},
		{Operation: "test", Path: "/metadata/generation", Value: d.Generation},
		recordStep,
	}, steps...))

	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	written, err := deployments(r.server, d.Namespace).SendPatch(ctx, d.Name, types.JSONPatchType, []byte(patch))
	if err == nil {
		return written, nil
	}
	switch now, _ := deployments(r.server, d.Namespace).Get(ctx, d.Name); {
	case now == nil || now.Generation == d.Generation:
		return nil, err
	case now.Annotations[recordAnnotation] == record: // Only the reply was lost.
		return now, nil
	default:
		return nil, problem.New(problem.Conflict, "someone else changed Deployment %s meanwhile", d).
			Advise("Run the command again.")
	}
}

// restoreSetting gives a setting the value that restored returns, and removes its record. It retries after a conflict.
func (r *run) restoreSetting(ctx context.Context, name string, restored func(rancher.Setting) string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	isConflict := func(err error) bool { return problem.Is(err, problem.Conflict) }
	return retry.OnError(wait.Backoff{Steps: 3}, isConflict, func() error {
		setting, err := r.server.SettingObjects().Get(ctx, name)
		if setting == nil || (restored(*setting) == setting.Value && readWhitelistRecord(*setting) == nil) {
			return err
		}
		patch := fmt.Appendf(nil, `{"metadata": {"resourceVersion": %q, "annotations": {%q: null}}, "value": %s}`,
			setting.ResourceVersion, recordAnnotation, toJSON(restored(*setting)))
		_, err = r.server.SettingObjects().SendPatch(ctx, name, types.MergePatchType, patch)
		return err
	})
}
