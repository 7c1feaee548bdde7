package spec

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	kubevirtv1 "kubevirt.io/api/core/v1"
)

// Spread is how firmly a pool's machines are kept on different hosts.
type Spread string

// The choices of spread.
const (
	SpreadSoft Spread = "soft"
	SpreadHard Spread = "hard"
	SpreadOff  Spread = "off"
)

// Placement is where the VM may run, and what happens when its host is drained.
type Placement struct {
	Affinity     *corev1.Affinity
	AffinityJSON string
	Spread       Spread
	// SpreadBy is a label of the hosts. It is empty for a spread over the hosts themselves.
	SpreadBy     string
	NodeSelector map[string]string
	Eviction     kubevirtv1.EvictionStrategy
	Maintenance  string
}

func (r *reader) placement() Placement {
	p := Placement{
		AffinityJSON: string(r.document("vm-affinity")),
		Spread:       Spread(r.choice("spread", string(SpreadSoft), string(SpreadHard), string(SpreadOff))),
		NodeSelector: r.labels("node-selector"),
		Eviction: kubevirtv1.EvictionStrategy(r.choice("eviction-strategy", "LiveMigrateIfPossible", "LiveMigrate",
			"None", "External")),
		Maintenance: r.choice("maintenance-strategy", "", "Migrate", "Shutdown", "ShutdownAndRestartAfterEnable",
			"ShutdownAndRestartAfterDisable"),
	}
	if key := r.text("spread-by"); key != "" && key != corev1.LabelHostname &&
		r.check("spread-by", key, validation.IsQualifiedName) {
		p.SpreadBy = key
	}
	if p.SpreadBy != "" && p.Spread == SpreadOff && r.fromDefaults["spread-by"] == "" {
		r.invalid("spread-by", "does nothing while --harvester-spread is off").Advise("Set spread to soft or hard.")
	}
	if p.AffinityJSON != "" {
		p.Affinity = &corev1.Affinity{}
		r.decodeJSON("vm-affinity", []byte(p.AffinityJSON), p.Affinity)
		if len(p.NodeSelector) == 0 {
			r.warnOfDroppedTerms(p.Affinity.NodeAffinity)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(p.NodeSelector)) {
		if strings.HasPrefix(key, "network.harvesterhci.io") || strings.HasPrefix(key, "cpumanager") {
			r.ignored("node-selector",
				"Harvester drops %s, because it sets such terms itself from the VM's networks and CPU pinning", key)
		}
	}
	return p
}

func (r *reader) warnOfDroppedTerms(affinity *corev1.NodeAffinity) {
	if affinity == nil || affinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return
	}
	for _, term := range affinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		if len(term.MatchExpressions) == 0 && len(term.MatchFields) > 0 {
			r.ignored("vm-affinity", "Harvester drops a required term that has only matchFields").
				Advise("Match the label kubernetes.io/hostname instead.")
		}
	}
}

// warnOfLoneSpread is for names such as web-1 and web-2. Rancher's are CLUSTER-POOL-xxxxx-yyyyy.
func (r *reader) warnOfLoneSpread(s *Spec) {
	if s.Placement.Spread == SpreadHard && PoolOf(s.Name, s.ClusterName) == s.Name {
		r.ignored("spread",
			"hard keeps %s apart from no other machine, because a pool is the machines whose names differ only in "+
				"their last two parts", s.Name).
			Advise("Name the machines like web-node-1 and web-node-2, or use --harvester-vm-affinity.")
	}
}
