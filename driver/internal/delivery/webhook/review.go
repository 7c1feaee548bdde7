package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

const (
	// maxReviewBytes is above the 3 MiB that the API server takes for a pod.
	maxReviewBytes = 4 << 20
	// reviewTimeout is below the chart's timeoutSeconds, so that the cause reaches the Job's events.
	reviewTimeout = 8 * time.Second
	// poolTimeout is below the chart's timeoutSeconds too. After a timeout or an HTTP error,
	// the API server saves the pool unchecked.
	poolTimeout = 4 * time.Second
)

func (r *reviewer) routes() *http.ServeMux {
	jobs := newLimits(reviewTimeout, maxReviewBytes, 2*maxReviewBytes)
	// Only one pool is checked at a time, whatever its size, which leaves the memory to the jobs.
	pools := newLimits(poolTimeout, maxReviewBytes, 1)
	probes := newLimits(reviewTimeout, 1<<20, 1<<20)

	routes := http.NewServeMux()
	routes.Handle("POST /chosen", handler(jobs, r.podHook(r.forChosen, false)))
	routes.Handle("POST /others", handler(jobs, r.podHook(r.forOthers, true)))
	routes.Handle("POST /pools", handler(pools, r.reviewPool))
	routes.Handle("POST /probe", handler(probes, answerProbe))
	return routes
}

// limits bound the time and size of one review, and the bytes of all reviews in progress. Further reviews wait.
type limits struct {
	timeout               time.Duration
	maxBytes, bytesAtOnce int64
	inProgress            *semaphore.Weighted
}

func newLimits(timeout time.Duration, maxBytes, bytesAtOnce int64) limits {
	return limits{timeout, maxBytes, bytesAtOnce, semaphore.NewWeighted(bytesAtOnce)}
}

// review is an AdmissionReview whose object is decoded with it. Kubernetes' own type would read a pod's text twice.
type review[T any] struct {
	metav1.TypeMeta
	Request struct {
		UID               types.UID
		Kind              metav1.GroupVersionKind
		Operation         admissionv1.Operation
		Namespace         string
		UserInfo          struct{ Username string }
		Object, OldObject T
	}
}

// hook answers a review. It returns an error only for a request that is not meant for it.
type hook[T any] func(context.Context, review[T]) (*admissionv1.AdmissionResponse, error)

func handler[T any](limit limits, decide hook[T]) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		ctx, cancel := context.WithTimeout(request.Context(), limit.timeout)
		defer cancel()
		size := min(limit.maxBytes, limit.bytesAtOnce)
		if request.ContentLength >= 0 {
			size = min(size, request.ContentLength)
		}
		if limit.inProgress.Acquire(ctx, size) != nil {
			http.Error(w, "too many other reviews are under way", http.StatusServiceUnavailable)
			return
		}
		defer limit.inProgress.Release(size)

		var (
			asked    review[T]
			response *admissionv1.AdmissionResponse
		)
		text, err := bounded.ReadAll(request.Body, limit.maxBytes)
		if err == nil {
			err = json.Unmarshal(text, &asked)
		}
		if err == nil {
			response, err = decide(ctx, asked)
		}
		if err != nil {
			status := http.StatusBadRequest
			if errors.As(err, &bounded.TooLargeError{}) {
				status = http.StatusRequestEntityTooLarge
			}
			http.Error(w, "this hook cannot answer the AdmissionReview: "+problem.OneLine(err.Error()), status)
			return
		}
		response.UID = asked.Request.UID
		w.Header().Set("Content-Type", "application/json")
		// The API server reports an answer that does not arrive.
		_ = json.NewEncoder(w).Encode(admissionv1.AdmissionReview{TypeMeta: asked.TypeMeta, Response: response})
	}
}

// allow admits an object with a patch, which may be empty.
func allow(patch ...kube.PatchStep) *admissionv1.AdmissionResponse {
	response := &admissionv1.AdmissionResponse{Allowed: true}
	if len(patch) > 0 {
		response.Patch, response.PatchType = encode(patch), ptr.To(admissionv1.PatchTypeJSONPatch)
	}
	return response
}

func refuse(message string) *admissionv1.AdmissionResponse {
	return &admissionv1.AdmissionResponse{Result: &metav1.Status{Code: http.StatusBadRequest, Message: message}}
}

// encode is for values that always encode, such as text and Kubernetes' own types.
func encode(value any) []byte {
	encoded, _ := json.Marshal(value)
	return encoded
}
