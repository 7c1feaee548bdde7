package webhook

import (
	"context"
	"errors"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// ProbeHook is called only for an Event with probeLabel. It lets a user who may not create pods test the webhook.
const ProbeHook = "probe.harvester-driver.local"

const (
	probeLabel  = "docker-machine-driver-harvester/probe"
	probeAnswer = "The webhook has answered"
)

// ErrNotCalled says that the API server has no hook for the probe.
var ErrNotCalled = errors.New("the API server does not call the webhook")

// Probe has the API server call the webhook, in a dry run of an Event. It fails with WebhookDown if no answer comes.
func Probe(ctx context.Context, server rancher.Server) error {
	event, err := server.Events(rancher.SystemNamespace).DryRun(ctx, &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Name: "probe", Labels: map[string]string{probeLabel: "true"}},
		InvolvedObject: corev1.ObjectReference{Namespace: rancher.SystemNamespace},
	})
	switch {
	case err != nil && strings.Contains(err.Error(), ProbeHook):
		return problem.New(problem.WebhookDown, "%s", problem.From(err).Seen)
	case err == nil && event.Message != probeAnswer:
		return ErrNotCalled
	default:
		return err
	}
}

func answerProbe(context.Context, review[struct{}]) (*admissionv1.AdmissionResponse, error) {
	return allow(kube.PatchStep{Operation: "add", Path: "/message", Value: probeAnswer}), nil
}
