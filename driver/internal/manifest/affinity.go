package manifest

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// affinity is the user's own, with the terms that spread the pool. The soft ones are the stock driver's.
func affinity(s *spec.Spec) *corev1.Affinity {
	if s.Placement.Spread == spec.SpreadOff {
		return s.Placement.Affinity.DeepCopy()
	}
	result := cmp.Or(s.Placement.Affinity.DeepCopy(), &corev1.Affinity{})
	result.PodAntiAffinity = cmp.Or(result.PodAntiAffinity, &corev1.PodAntiAffinity{})
	apart := result.PodAntiAffinity

	samePool := perHost(metav1.LabelSelector{MatchLabels: map[string]string{machineSetLabel: machineSet(s)}})
	preferred := corev1.WeightedPodAffinityTerm{Weight: 1, PodAffinityTerm: samePool}
	if s.Placement.Affinity == nil {
		anyNode := metav1.LabelSelectorRequirement{Key: CreatorLabel, Operator: metav1.LabelSelectorOpExists}
		preferred = corev1.WeightedPodAffinityTerm{Weight: 100, PodAffinityTerm: perHost(metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{anyNode}})}
	}
	apart.PreferredDuringSchedulingIgnoredDuringExecution = append(apart.PreferredDuringSchedulingIgnoredDuringExecution, preferred)
	if s.Placement.Spread == spec.SpreadHard {
		apart.RequiredDuringSchedulingIgnoredDuringExecution = append(apart.RequiredDuringSchedulingIgnoredDuringExecution, samePool)
	}
	return result
}

func perHost(selector metav1.LabelSelector) corev1.PodAffinityTerm {
	return corev1.PodAffinityTerm{LabelSelector: &selector, TopologyKey: corev1.LabelHostname}
}
