package rancher

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Condition is one of Rancher's, Cluster API's or Kubernetes'.
type Condition struct {
	Type, Status, Reason, Severity, Message string
	// Cluster API writes the first time, and Rancher the second.
	LastTransitionTime, LastUpdateTime string
}

// Since is when the condition last changed, or the zero time. A new message counts as a change.
func (c Condition) Since() time.Time {
	since, _ := time.Parse(time.RFC3339, cmp.Or(c.LastTransitionTime, c.LastUpdateTime))
	return since
}

// IsError tells a failure from a wait.
func (c Condition) IsError() bool { return c.Reason == "Error" || c.Severity == "Error" }

func (c Condition) String() string {
	return c.Type + ": " + cmp.Or(c.Message, c.Reason, "its status is "+c.Status)
}

var (
	// goodWhenFalse are the types that tell of trouble or work by being true. All others do so by not being true.
	goodWhenFalse = []string{
		"Reconciling", "Stalled", "Deleting", "Paused", "ScalingUp", "ScalingDown", "RollingOut", "Remediating",
		"Updating",
	}
	// vital are the types that count even when they give no reason.
	// Rancher sets others to false for what is switched off.
	vital = []string{"Ready", "Connected", "Provisioned", "Updated"}
)

func (c Condition) isGood() bool {
	isTrue, isFalse := c.Status == string(metav1.ConditionTrue), c.Status == string(metav1.ConditionFalse)
	if slices.Contains(goodWhenFalse, c.Type) {
		return !isTrue
	}
	return isTrue || isFalse && c.Message+c.Reason == "" && !slices.Contains(vital, c.Type)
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
