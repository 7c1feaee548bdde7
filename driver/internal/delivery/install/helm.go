package install

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	packaged "github.com/harvester-node-driver/docker-machine-driver-harvester/package"
)

const (
	// revisionLabel has the number of a revision that this program started. Helm copies labels to later revisions.
	revisionLabel = "docker-machine-driver-harvester/revision"
	// abandonedAfter is far longer than Helm takes for this chart, since it is not asked to wait.
	abandonedAfter = time.Minute
)

// helm runs the helm on the PATH. output may be nil.
func (r *run) helm(ctx context.Context, c *chart, output io.Writer, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	args = append(args, "--namespace="+c.namespace, "--kubeconfig="+r.Kubeconfig, "--kube-context="+r.Context)
	debuglog.Decision("running helm", "it applies the chart", debuglog.Fields{"arguments": strings.Join(args, " ")})
	command := exec.CommandContext(ctx, "helm", args...)
	// These variables would point Helm at another cluster than this program read, or store its records elsewhere.
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "HELM_KUBE") || strings.HasPrefix(variable, "HELM_DRIVER=")
	})
	// When told to stop, Helm marks the revision as failed. When killed, it leaves it pending.
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.WaitDelay = cleanupTimeout
	var complaints bytes.Buffer
	command.Stdout = output
	command.Stderr = &complaints
	switch err := command.Run(); {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return problem.New(problem.HelmFailed, "there is no helm on the PATH").Advise("Install Helm 3.13 or later.")
	default:
		// Helm prints its warnings before its error.
		said := complaints.String()
		said = said[max(0, strings.LastIndex(said, "Error: ")):]
		return problem.New(problem.HelmFailed, "helm %s: %v: %s", args[0], err, r.server.Redact(said))
	}
}

// helmWith runs a Helm command on the embedded chart, with the values v.
func (r *run) helmWith(ctx context.Context, c *chart, v *values.Values, args ...string) error {
	folder, err := os.MkdirTemp("", "harvester-driver-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	file := filepath.Join(folder, "values.json")
	if err := errors.Join(os.CopyFS(folder, packaged.Chart), os.WriteFile(file, []byte(toJSON(v)), 0o600)); err != nil {
		return err
	}
	return r.helm(ctx, c, nil, append(args, c.release(), filepath.Join(folder, "chart"), "--values="+file)...)
}

// applyChart does not wait for the webhook. Helm keeps fields that someone added to an object, unless replaces is set.
func (r *run) applyChart(ctx context.Context, c *chart, v *values.Values, replaces bool) error {
	last, err := r.settleRelease(ctx, c)
	if err == nil && last.status() == "uninstalling" { // Helm cannot upgrade such a release.
		err, last = r.removeChart(ctx, c), revision{}
	}
	var version strings.Builder
	if err = cmp.Or(err, r.helm(ctx, c, &version, "version", "--short")); err != nil {
		return err
	}
	label := fmt.Sprintf("--labels=%s=%d", revisionLabel, last.number()+1)
	args := []string{"upgrade", "--install", "--create-namespace", label}
	if strings.HasPrefix(version.String(), "v3.") {
		args = append(args, fmt.Sprint("--force=", replaces))
	} else { // With server-side apply, any field that someone has changed is a conflict.
		args = append(args, fmt.Sprint("--force-replace=", replaces), "--server-side=false")
	}
	return r.helmWith(ctx, c, v, args...)
}

func (r *run) removeChart(ctx context.Context, c *chart) error {
	return r.helm(ctx, c, nil, "uninstall", c.release(), "--ignore-not-found")
}

// recoverValues asks Helm for the values if the ConfigMap was edited or deleted, and there is no intact backup.
func (r *run) recoverValues(ctx context.Context, c *chart) error {
	if c.registration == nil || isIntact(c.config) || isIntact(c.backup) {
		return nil
	}
	last, err := r.lastRevision(ctx, c)
	if err != nil || last.status() != "deployed" {
		return err
	}
	var text bytes.Buffer
	if err := r.helm(ctx, c, &text, "get", "values", c.release(), "--output=json"); err != nil {
		return err
	}
	var given values.Values // Without "global", which Rancher's own installer adds.
	err = json.Unmarshal(text.Bytes(), &given)
	c.applied = []byte(toJSON(given))
	return err
}

// revision is Helm's record of one revision of a release. The zero value means that there is none.
type revision struct{ corev1.Secret }

func (r revision) status() string { return r.Labels["status"] }

func (r revision) number() int {
	number, _ := strconv.Atoi(r.Labels["version"])
	return number
}

func (r *run) lastRevision(ctx context.Context, c *chart) (last revision, _ error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	ofRelease := kube.Selector{Labels: map[string]string{"owner": "helm", "name": c.release()}}
	records, err := r.server.Secrets(c.namespace).List(ctx, ofRelease, nil)
	for _, record := range records {
		if found := (revision{*record}); found.number() > last.number() {
			last = found
		}
	}
	return last, err
}

// settleRelease returns the last revision once it is no longer pending. A killed run leaves a pending record that
// blocks Helm, so settleRelease deletes that record, but only if this program started the run.
func (r *run) settleRelease(ctx context.Context, c *chart) (revision, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*abandonedAfter)
	defer cancel()
	for isFirst := true; ; isFirst = false {
		last, err := r.lastRevision(ctx, c) // It fails once the time is up.
		switch {
		case err != nil || !strings.HasPrefix(last.status(), "pending"):
			return last, err
		case last.Labels[revisionLabel] != last.Labels["version"]:
			return last, problem.New(problem.Conflict, "another run of Helm is changing release %s", c.release()).
				// A rollback would also take clusters out, and fails for a first install.
				Advise("Wait for it. If it was killed, drop its record and try again: kubectl -n %s delete secret %s",
					c.namespace, last.Name)
		case r.server.ServerTime().Sub(last.CreationTimestamp.Time) > abandonedAfter:
			r.Say("Dropping Helm's record of an earlier run, which was killed")
			if err := r.server.Secrets(c.namespace).DeleteUnchanged(ctx, &last.Secret); err != nil {
				return last, err
			}
		case isFirst:
			r.Say("Waiting up to a minute for an earlier run of this command")
		}
		bounded.Sleep(ctx, time.Second)
	}
}
