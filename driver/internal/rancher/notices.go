package rancher

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// ProblemCondition is the type of the watcher's condition on a Cluster. Rancher's summary of a cluster ignores a type
// that it does not know, unless the reason is "Error".
const ProblemCondition = "HarvesterProblem"

// SetProblems writes the watcher's condition. An empty message removes the condition.
func (s Server) SetProblems(ctx context.Context, cluster spec.Ref, reason problem.Code, message string) error {
	wanted := Condition{Type: ProblemCondition, Reason: string(reason), Message: message}
	if message != "" {
		wanted.Status = string(metav1.ConditionTrue)
	}
	clusters := kube.Of[rawConditions](s.Client, provisioningAPI, "clusters", cluster.Namespace)
	_, err := setCondition(ctx, clusters, cluster.Name, wanted)
	return err
}

// ClustersWithProblems returns the clusters that have the watcher's condition, even with no Harvester pool left.
func (s Server) ClustersWithProblems(ctx context.Context) ([]spec.Ref, error) {
	return listRefs(ctx, s.clusterObjects(), func(c *clusterObject) bool {
		return c.Status.Find(ProblemCondition).Type != ""
	})
}

// Notice is one line for the people who use a cluster.
type Notice struct {
	Code    problem.Code
	Text    string
	IsFault bool
}

const (
	provisioningLog = "provisioning-log"
	// maxLogBytes is the size to which Rancher trims that log.
	maxLogBytes = 10_000
)

// AppendToLog adds notices to a cluster's Provisioning Log. It does nothing for a cluster that has no such log.
func (s Server) AppendToLog(ctx context.Context, c *Cluster, notices []Notice) error {
	if c.ID == "" || len(notices) == 0 {
		return nil
	}
	lines, now := "", time.Now().UTC().Format(time.RFC3339)
	for _, notice := range notices {
		level := "INFO "
		if notice.IsFault {
			level = "ERROR"
		}
		lines += fmt.Sprintf("%s [%s] Harvester driver: %s\n", now, level, notice.Text)
	}
	for {
		log, err := s.ConfigMaps(c.ID).Get(ctx, provisioningLog)
		// The lines are there already if the reply to an earlier attempt was lost.
		if log == nil || strings.Contains(log.Data["log"], lines) {
			return err
		}
		// The version keeps the patch from dropping a line that Rancher has just written.
		patch := VersionedPatch(log, "data", map[string]any{"log": appendLines(log.Data["log"], lines)})
		_, err = s.ConfigMaps(c.ID).SendPatch(ctx, provisioningLog, types.MergePatchType, patch)
		if !problem.Is(err, problem.Conflict) {
			return err
		}
	}
}

// appendLines drops the oldest lines of a log that is full.
func appendLines(log, lines string) string {
	if log != "" && !strings.HasSuffix(log, "\n") {
		log += "\n"
	}
	for log += lines; len(log) > maxLogBytes; {
		_, log, _ = strings.Cut(log, "\n")
	}
	return log
}

// AddEvent puts a notice among the cluster's Recent Events.
func (s Server) AddEvent(ctx context.Context, c *Cluster, notice Notice) error {
	now := metav1.Now()
	event := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("%s.%x", c.Name, now.UnixNano())},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: provisioningAPI.String(), Kind: "Cluster", Namespace: c.Namespace, Name: c.Name, UID: c.UID,
		},
		Source: corev1.EventSource{Component: "harvester-driver-watch"},
		Type:   corev1.EventTypeNormal, Reason: string(notice.Code), Message: notice.Text,
		FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}
	if notice.IsFault {
		event.Type = corev1.EventTypeWarning
	}
	_, err := s.Events(c.Namespace).CreateOrGet(ctx, event)
	return err
}
