package webhook

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// poolTimeout is below the chart's timeoutSeconds. After either, the pool is saved unchecked.
const poolTimeout = 4 * time.Second

// ownWriters are Rancher, which copies and adopts configs, and its backup operator, which restores them.
var ownWriters = regexp.MustCompile(`^system:serviceaccount:(cattle-system:[^:]*rancher|cattle-resources-system:)`)

// reviewPool validates a HarvesterConfig. After any HTTP error, the API server saves it unchecked.
func (r *reviewer) reviewPool(w http.ResponseWriter, request *http.Request) {
	ctx, cancel := context.WithTimeout(request.Context(), poolTimeout)
	defer cancel()
	if r.poolTurn.Acquire(ctx, 1) != nil {
		http.Error(w, "other pools are being checked", http.StatusServiceUnavailable)
		return
	}
	defer r.poolTurn.Release(1)

	var review admissionv1.AdmissionReview
	err := json.NewDecoder(http.MaxBytesReader(w, request.Body, maxReviewBytes)).Decode(&review)
	if err != nil || review.Request == nil || review.Request.Kind.Kind != spec.ConfigKind {
		http.Error(w, "this is not an AdmissionReview of a "+spec.ConfigKind, http.StatusBadRequest)
		return
	}
	response := &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
	if saved, isChange := changeIn(review.Request); isChange {
		found := r.checkPool(ctx, saved)
		for _, each := range found.Warnings {
			response.Warnings = append(response.Warnings, "Harvester driver: "+spec.InRancher(each.Error()))
		}
		if err := found.Err(); err != nil {
			response.Allowed = false
			response.Result = &metav1.Status{Code: http.StatusBadRequest, Message: spec.InRancher(err.Error())}
			refusal := fmt.Sprintf("%s %s is refused: %s", spec.ConfigKind, saved.Ref, found.Errors[0].Code)
			r.log.Print(problem.OneLine(refusal))
		}
	}
	answer(w, review.TypeMeta, response)
}

// changeIn returns the edit in a request. It ignores edits that change no machine, or that no user made.
func changeIn(request *admissionv1.AdmissionRequest) (_ edit, isChange bool) {
	var object kube.Named
	fields, _, err := spec.ReadFields(request.Object.Raw)
	before, _, _ := spec.ReadFields(request.OldObject.Raw) // A new one has none.
	isSame := before != nil && maps.Equal(before.Flags(), fields.Flags()) &&
		slices.Equal(before.Unknown(), fields.Unknown())
	isUnreadable := err != nil || json.Unmarshal(request.Object.Raw, &object) != nil
	if isUnreadable || isSame || object.DeletionTimestamp != nil || ownWriters.MatchString(request.UserInfo.Username) {
		return edit{}, false
	}
	return edit{spec.Ref{Namespace: request.Namespace, Name: object.Name}, before, fields}, true
}

func (r *reviewer) checkPool(ctx context.Context, saved edit) (unchecked problem.Report) {
	v, err := r.facts.values(ctx)
	if err == nil {
		var clusters []*rancher.Cluster
		if clusters, err = r.facts.server.ClustersWith(ctx, whileSmall()); err == nil {
			return saved.judge(ctx, v, clusters)
		}
	}
	unchecked.Warn(problem.CheckSkipped, "the pool was not checked: %s", problem.From(err).Seen)
	return unchecked
}

// whileSmall returns a filter that drops oversized pools, and all pools past the total that the pod can hold.
func whileSmall() func(spec.Fields) bool {
	total := 0
	return func(fields spec.Fields) bool {
		if !isSmall(fields) {
			return false
		}
		total += sizeOf(fields)
		return total <= maxAllPoolsBytes
	}
}
