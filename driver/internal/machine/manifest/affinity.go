package manifest

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// affinity returns the user's affinity, with the terms for the pool's spread and node-selector added.
func affinity(s *spec.Spec) *corev1.Affinity {
	var needed []corev1.NodeSelectorRequirement
	for _, key := range slices.Sorted(maps.Keys(s.Placement.NodeSelector)) {
		needed = append(needed, corev1.NodeSelectorRequirement{
			Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{s.Placement.NodeSelector[key]},
		})
	}
	// The scheduler would put any number of VMs on a host without the label.
	if s.Placement.SpreadBy != "" && s.Placement.Spread == spec.SpreadHard {
		needed = append(needed, corev1.NodeSelectorRequirement{
			Key: s.Placement.SpreadBy, Operator: corev1.NodeSelectorOpExists,
		})
	}
	if len(needed) == 0 {
		return spreadAffinity(s)
	}

	// A host need match only one of the required terms, so each term gets the requirements.
	// With a nodeSelector instead, Harvester would count the VM as unable to migrate, and refuse to upgrade.
	affinity := cmp.Or(spreadAffinity(s), &corev1.Affinity{})
	affinity.NodeAffinity = cmp.Or(affinity.NodeAffinity, &corev1.NodeAffinity{})
	required := cmp.Or(affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution, &corev1.NodeSelector{})
	affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = required
	if len(required.NodeSelectorTerms) == 0 {
		required.NodeSelectorTerms = []corev1.NodeSelectorTerm{{}}
	}
	for i := range required.NodeSelectorTerms {
		term := &required.NodeSelectorTerms[i]
		term.MatchExpressions = append(term.MatchExpressions, needed...)
	}
	return affinity
}

// spreadByRepeats is how often the spread-by term is repeated, so that it outweighs the per-host term.
// A weight is at most 100, which the per-host term already has, but the scheduler adds up the weights of all terms.
const spreadByRepeats = 20

// spreadAffinity returns the user's affinity, with the terms that spread the pool added.
// Soft terms are left out if they would work against the user's podAffinity.
func spreadAffinity(s *spec.Spec) *corev1.Affinity {
	drawsTogether := s.Placement.Affinity != nil && hasTerms(s.Placement.Affinity.PodAffinity)
	wouldWorkAgainstUser := s.Placement.Spread == spec.SpreadSoft && drawsTogether && s.Placement.SpreadBy == ""
	if s.Placement.Spread == spec.SpreadOff || wouldWorkAgainstUser {
		return s.Placement.Affinity.DeepCopy()
	}
	result := cmp.Or(s.Placement.Affinity.DeepCopy(), &corev1.Affinity{})
	result.PodAntiAffinity = cmp.Or(result.PodAntiAffinity, &corev1.PodAntiAffinity{})
	apart := result.PodAntiAffinity
	prefer := func(weight int32, term corev1.PodAffinityTerm) {
		apart.PreferredDuringSchedulingIgnoredDuringExecution = append(
			apart.PreferredDuringSchedulingIgnoredDuringExecution,
			corev1.WeightedPodAffinityTerm{Weight: weight, PodAffinityTerm: term})
	}

	key, value := poolMark(s)
	pool := map[string]string{key: value}
	samePool := podTerm(corev1.LabelHostname, pool)
	if s.Placement.Affinity == nil {
		anyNode := metav1.LabelSelectorRequirement{Key: CreatorLabel, Operator: metav1.LabelSelectorOpExists}
		prefer(100, podTerm(corev1.LabelHostname, nil, anyNode))
	} else {
		prefer(1, samePool)
	}
	if s.Placement.SpreadBy != "" {
		// A VM that migrates has two pods for a while, and must be free to stay in its zone.
		notItself := metav1.LabelSelectorRequirement{
			Key: VMNameLabel, Operator: metav1.LabelSelectorOpNotIn, Values: []string{s.Name},
		}
		samePool = podTerm(s.Placement.SpreadBy, pool, notItself)
		for range spreadByRepeats {
			prefer(100, samePool)
		}
	}
	if s.Placement.Spread == spec.SpreadHard {
		apart.RequiredDuringSchedulingIgnoredDuringExecution = append(
			apart.RequiredDuringSchedulingIgnoredDuringExecution, samePool)
	}
	return result
}

// SpreadsBesideAffinity reports whether the driver adds spread terms to a pool that has its own affinity.
func SpreadsBesideAffinity(s *spec.Spec) bool {
	return s.Placement.Affinity != nil && !reflect.DeepEqual(spreadAffinity(s), s.Placement.Affinity)
}

func hasTerms(together *corev1.PodAffinity) bool {
	if together == nil {
		return false
	}
	return len(together.RequiredDuringSchedulingIgnoredDuringExecution) > 0 ||
		len(together.PreferredDuringSchedulingIgnoredDuringExecution) > 0
}

// podTerm selects the pods that have the labels and meet the requirements, grouped by the hosts' label topologyKey.
func podTerm(
	topologyKey string, labels map[string]string, requirements ...metav1.LabelSelectorRequirement,
) corev1.PodAffinityTerm {
	selector := &metav1.LabelSelector{MatchLabels: labels, MatchExpressions: requirements}
	return corev1.PodAffinityTerm{TopologyKey: topologyKey, LabelSelector: selector}
}
