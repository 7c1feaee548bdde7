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

// affinity is the user's own, with the pool's spread and node-selector.
func affinity(s *spec.Spec) *corev1.Affinity {
	return requireHostLabels(spreadAffinity(s), s.Placement.NodeSelector)
}

// requireHostLabels adds the labels to each required term, since a host need match only one of those.
// With a nodeSelector instead, Harvester would count the VM as unable to migrate, and refuse to upgrade.
func requireHostLabels(affinity *corev1.Affinity, labels map[string]string) *corev1.Affinity {
	if len(labels) == 0 {
		return affinity
	}
	affinity = cmp.Or(affinity, &corev1.Affinity{})
	affinity.NodeAffinity = cmp.Or(affinity.NodeAffinity, &corev1.NodeAffinity{})
	required := cmp.Or(affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution, &corev1.NodeSelector{})
	affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = required
	if len(required.NodeSelectorTerms) == 0 {
		required.NodeSelectorTerms = []corev1.NodeSelectorTerm{{}}
	}
	for i := range required.NodeSelectorTerms {
		term := &required.NodeSelectorTerms[i]
		for _, key := range slices.Sorted(maps.Keys(labels)) {
			hasLabel := corev1.NodeSelectorRequirement{
				Key:      key,
				Operator: corev1.NodeSelectorOpIn,
				Values:   []string{labels[key]},
			}
			term.MatchExpressions = append(term.MatchExpressions, hasLabel)
		}
	}
	return affinity
}

// spreadAffinity is the user's own, with the terms that spread the pool.
// The soft ones never work against the user's podAffinity.
func spreadAffinity(s *spec.Spec) *corev1.Affinity {
	drawsTogether := s.Placement.Affinity != nil && hasTerms(s.Placement.Affinity.PodAffinity)
	wouldWorkAgainstUser := s.Placement.Spread == spec.SpreadSoft && drawsTogether
	if s.Placement.Spread == spec.SpreadOff || wouldWorkAgainstUser {
		return s.Placement.Affinity.DeepCopy()
	}
	result := cmp.Or(s.Placement.Affinity.DeepCopy(), &corev1.Affinity{})
	result.PodAntiAffinity = cmp.Or(result.PodAntiAffinity, &corev1.PodAntiAffinity{})
	apart := result.PodAntiAffinity

	samePool := perHost(metav1.LabelSelector{MatchLabels: map[string]string{machineSetLabel: machineSet(s)}})
	preferred := corev1.WeightedPodAffinityTerm{Weight: 1, PodAffinityTerm: samePool}
	if s.Placement.Affinity == nil {
		anyNode := metav1.LabelSelectorRequirement{Key: CreatorLabel, Operator: metav1.LabelSelectorOpExists}
		preferred = corev1.WeightedPodAffinityTerm{
			Weight: 100,
			PodAffinityTerm: perHost(metav1.LabelSelector{
				MatchExpressions: []metav1.LabelSelectorRequirement{anyNode},
			}),
		}
	}
	apart.PreferredDuringSchedulingIgnoredDuringExecution = append(
		apart.PreferredDuringSchedulingIgnoredDuringExecution, preferred)
	if s.Placement.Spread == spec.SpreadHard {
		apart.RequiredDuringSchedulingIgnoredDuringExecution = append(
			apart.RequiredDuringSchedulingIgnoredDuringExecution, samePool)
	}
	return result
}

// SpreadsBesideAffinity reports a pool that has an affinity of its own, and is spread all the same.
func SpreadsBesideAffinity(s *spec.Spec) bool {
	return s.Placement.Affinity != nil && !reflect.DeepEqual(spreadAffinity(s), s.Placement.Affinity)
}

func hasTerms(together *corev1.PodAffinity) bool {
	return together != nil && len(together.RequiredDuringSchedulingIgnoredDuringExecution)+
		len(together.PreferredDuringSchedulingIgnoredDuringExecution) > 0
}

func perHost(selector metav1.LabelSelector) corev1.PodAffinityTerm {
	return corev1.PodAffinityTerm{LabelSelector: &selector, TopologyKey: corev1.LabelHostname}
}
