package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// ownWriters are Rancher, which copies and adopts configs, and its backup operator, which restores them.
var ownWriters = regexp.MustCompile(`^system:serviceaccount:(cattle-system:[^:]*rancher|cattle-resources-system:)`)

// poolReview is the review of a HarvesterConfig.
type poolReview = review[runtime.RawExtension]

func (r *reviewer) reviewPool(ctx context.Context, asked poolReview) (*admissionv1.AdmissionResponse, error) {
	if asked.Request.Kind.Kind != spec.ConfigKind {
		return nil, errors.New("its request does not save a " + spec.ConfigKind)
	}
	saved, isChange := changeIn(asked)
	if !isChange {
		return allow(), nil
	}
	found, response := r.checkPool(ctx, saved), allow()
	if err := found.Err(); err != nil {
		response = refuse(spec.InRancher(err.Error()))
		refusal := fmt.Sprintf("%s %s is refused: %s", spec.ConfigKind, saved.Ref, found.Errors[0].Code)
		r.log.Print(problem.OneLine(refusal))
	}
	for _, each := range found.Warnings {
		response.Warnings = append(response.Warnings, "Harvester driver: "+spec.InRancher(each.Error()))
	}
	return response, nil
}

// changeIn returns the edit in a request. It ignores edits that change no machine, or that no user made.
func changeIn(asked poolReview) (_ edit, isChange bool) {
	request := asked.Request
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
	v, err := r.values(ctx)
	if err == nil {
		var clusters []*rancher.Cluster
		if clusters, err = r.server.ClustersWith(ctx, whileSmall()); err == nil {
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
