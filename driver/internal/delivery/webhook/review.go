package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

const (
	// maxReviewBytes is above the 3 MiB that the API server takes for a pod.
	maxReviewBytes = 4 << 20
	// maxBytesAtOnce bounds the memory of all reviews together. Further ones wait.
	maxBytesAtOnce = 2 * maxReviewBytes
	// reviewTimeout is below the chart's timeoutSeconds, so that the cause reaches the Job's events.
	reviewTimeout = 8 * time.Second
)

// reviewer answers the API server.
type reviewer struct {
	facts *facts
	log   *log.Logger
	room  *semaphore.Weighted
	// poolTurn lets one pool be checked at a time, which leaves the memory to the jobs.
	poolTurn *semaphore.Weighted
}

func newHandler(known *facts, logger *log.Logger) *http.ServeMux {
	r := &reviewer{
		facts: known, log: logger, room: semaphore.NewWeighted(maxBytesAtOnce), poolTurn: semaphore.NewWeighted(1),
	}
	routes := http.NewServeMux()
	routes.Handle("POST /chosen", r.handler(forChosen, false))
	routes.Handle("POST /others", r.handler(forOthers, true))
	routes.HandleFunc("POST /pools", r.reviewPool)
	routes.HandleFunc("POST /probe", answerProbe)
	return routes
}

// handler serves one rule. If the rule cannot decide, the pod is allowed only with failsOpen.
func (r *reviewer) handler(decide rule, failsOpen bool) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		ctx, cancel := context.WithTimeout(request.Context(), reviewTimeout)
		defer cancel()
		size := request.ContentLength
		if size < 0 || size > maxReviewBytes {
			size = maxReviewBytes
		}
		if r.room.Acquire(ctx, size) != nil {
			http.Error(w, "too many large reviews are under way", http.StatusServiceUnavailable)
			return
		}
		defer r.room.Release(size)

		review, err := readReview(http.MaxBytesReader(w, request.Body, maxReviewBytes))
		if tooLarge := (*http.MaxBytesError)(nil); errors.As(err, &tooLarge) {
			http.Error(w, fmt.Sprintf("the review is larger than the limit of %d MiB", maxReviewBytes>>20),
				http.StatusRequestEntityTooLarge)
			return
		} else if err != nil {
			message := "this is not an AdmissionReview of a new pod: " + problem.OneLine(err.Error())
			http.Error(w, message, http.StatusBadRequest)
			return
		}

		pod := review.Request.Object
		decided, err := decide(ctx, r.facts, pod)
		response := &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: err == nil || failsOpen}
		if err != nil {
			decided.reason = "it cannot be given the Harvester driver: " + problem.From(err).Seen
			message := "the job waits, since " + decided.reason
			response.Result = &metav1.Status{Code: http.StatusBadRequest, Message: message}
		} else if len(decided.patch) > 0 {
			response.Patch, _ = json.Marshal(decided.patch) // Kubernetes' own types always encode.
			response.PatchType = ptr.To(admissionv1.PatchTypeJSONPatch)
		}
		r.log.Print(problem.OneLine(
			fmt.Sprintf("job of %s/%s: %s", pod.Namespace, pod.Labels[rancher.JobMachineLabel], decided.reason)))
		answer(w, review.TypeMeta, response)
	}
}

func answer(w http.ResponseWriter, kind metav1.TypeMeta, response *admissionv1.AdmissionResponse) {
	w.Header().Set("Content-Type", "application/json")
	// The API server reports an answer that does not arrive.
	_ = json.NewEncoder(w).Encode(admissionv1.AdmissionReview{TypeMeta: kind, Response: response})
}

// podReview is an AdmissionReview whose pod is decoded with it. Kubernetes' own type would read the pod's text twice.
type podReview struct {
	metav1.TypeMeta
	Request struct {
		UID       types.UID
		Kind      metav1.GroupVersionKind
		Operation admissionv1.Operation
		Namespace string
		Object    *corev1.Pod
	}
}

func readReview(body io.Reader) (review podReview, _ error) {
	text, err := io.ReadAll(body)
	if err == nil {
		err = json.Unmarshal(text, &review)
	}
	switch request := review.Request; {
	case err != nil:
		return review, err
	case review.APIVersion != admissionv1.SchemeGroupVersion.String() || request.UID == "":
		return review, errors.New("it needs the apiVersion admission.k8s.io/v1, and a request with a uid")
	case request.Kind.Kind != "Pod" || request.Operation != admissionv1.Create || request.Object == nil:
		return review, errors.New("its request does not create a Pod")
	default:
		request.Object.Namespace = request.Namespace // A new pod may have none of its own.
		return review, nil
	}
}
