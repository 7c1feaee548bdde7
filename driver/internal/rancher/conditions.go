package rancher

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Condition is one of Rancher's, Cluster API's or Kubernetes'.
type Condition struct {
	Type     string `json:"type"`
	Status   string `json:"status"`
	Reason   string `json:"reason,omitempty"`
	Severity string `json:"severity,omitempty"`
	Message  string `json:"message,omitempty"`
	// Cluster API writes the first time, and Rancher the second.
	LastTransitionTime string `json:"lastTransitionTime,omitempty"`
	LastUpdateTime     string `json:"lastUpdateTime,omitempty"`
}

// Since is when the condition last changed, or the zero time. A new message counts as a change.
func (c Condition) Since() time.Time {
	since, _ := time.Parse(time.RFC3339, cmp.Or(c.LastTransitionTime, c.LastUpdateTime))
	return since
}

// IsError reports whether the condition is a failure, rather than a wait.
func (c Condition) IsError() bool { return c.Reason == "Error" || c.Severity == "Error" }

func (c Condition) String() string {
	return c.Type + ": " + cmp.Or(c.Message, c.Reason, "its status is "+c.Status)
}

var (
	// goodWhenFalse are the condition types for which True means trouble or work. For all others, True is good.
	goodWhenFalse = []string{
		"Reconciling", "Stalled", "Deleting", "Paused", "ScalingUp", "ScalingDown", "RollingOut", "Remediating",
		"Updating",
	}
	// vital are the types that count even when they give no reason.
	// Rancher sets others to false for what is switched off.
	vital = []string{"Ready", "Connected", "Provisioned", "Updated"}
)

func (c Condition) isTrue() bool { return c.Status == string(metav1.ConditionTrue) }

func (c Condition) isGood() bool {
	if c.Type == ProblemCondition { // Our own diagnosis is no evidence for the next one.
		return true
	}
	if slices.Contains(goodWhenFalse, c.Type) {
		return !c.isTrue()
	}
	isFalse := c.Status == string(metav1.ConditionFalse)
	isSwitchedOff := isFalse && c.Message+c.Reason == "" && !slices.Contains(vital, c.Type)
	return c.isTrue() || isSwitchedOff
}

// Conditions are the part of a status that has them. Cluster API also keeps those of its other version.
type Conditions struct {
	Conditions []Condition
	V1beta2    struct{ Conditions []Condition }
	Deprecated struct {
		V1beta1 struct{ Conditions []Condition }
	}
}

// Troubles returns each condition that is not in its good state, whatever its type.
func (c Conditions) Troubles() []Condition {
	all := slices.Concat(c.Conditions, c.V1beta2.Conditions, c.Deprecated.V1beta1.Conditions)
	return slices.DeleteFunc(all, Condition.isGood)
}

// Find returns the condition of a type, or the zero value.
func (c Conditions) Find(conditionType string) Condition {
	if i := slices.IndexFunc(c.Conditions, func(each Condition) bool { return each.Type == conditionType }); i >= 0 {
		return c.Conditions[i]
	}
	return Condition{}
}

// rawConditions keeps an object's conditions as they were read, with any field that is new to us.
type rawConditions struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct{ Conditions []json.RawMessage } `json:"status"`
}

// setCondition replaces the object's condition of that type, or removes it if wanted has no status.
// It reports whether the object exists.
func setCondition(
	ctx context.Context, objects kube.Resource[rawConditions], name string, wanted Condition,
) (exists bool, _ error) {
	wanted.LastUpdateTime = time.Now().UTC().Format(time.RFC3339)
	for {
		object, err := objects.Get(ctx, name)
		if object == nil {
			return false, err
		}
		conditions := slices.DeleteFunc(object.Status.Conditions, func(raw json.RawMessage) bool {
			var c Condition
			return json.Unmarshal(raw, &c) == nil && c.Type == wanted.Type
		})
		if wanted.Status != "" {
			conditions = append(conditions, toJSON(wanted))
		}
		// The patch replaces the whole list, so the version keeps it from undoing another controller's write.
		patch := VersionedPatch(object, "status", map[string]any{"conditions": conditions})
		object, err = objects.PatchStatus(ctx, name, patch)
		if !problem.Is(err, problem.Conflict) {
			return object != nil, err
		}
	}
}

// VersionedPatch sets one top-level field. It fails with a conflict if the object was written since it was read.
func VersionedPatch(object metav1.Object, field string, value any) []byte {
	metadata := map[string]any{"resourceVersion": object.GetResourceVersion()}
	return toJSON(map[string]any{"metadata": metadata, field: value})
}

// toJSON is for values that always encode.
func toJSON(value any) []byte {
	encoded, _ := json.Marshal(value)
	return encoded
}
