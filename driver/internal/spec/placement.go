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
	// SpreadBy is the host label whose values the machines are spread across. If empty, they are spread across hosts.
	SpreadBy     string
	NodeSelector map[string]string
	Eviction     kubevirtv1.EvictionStrategy
	Maintenance  string
}

var (
	evictionStrategies    = []string{"LiveMigrateIfPossible", "LiveMigrate", "None", "External"}
	maintenanceStrategies = []string{
		"", "Migrate", "Shutdown", "ShutdownAndRestartAfterEnable", "ShutdownAndRestartAfterDisable",
	}
)

func (r *reader) placement() Placement {
	p := Placement{
		AffinityJSON: string(r.document("vm-affinity")),
		Spread:       Spread(r.choice("spread", string(SpreadSoft), string(SpreadHard), string(SpreadOff))),
		NodeSelector: r.labels("node-selector"),
		Eviction:     kubevirtv1.EvictionStrategy(r.choice("eviction-strategy", evictionStrategies...)),
		Maintenance:  r.choice("maintenance-strategy", maintenanceStrategies...),
	}
	spreadBy := r.text("spread-by")
	isOtherLabel := spreadBy != "" && spreadBy != corev1.LabelHostname
	if isOtherLabel && r.check("spread-by", spreadBy, validation.IsQualifiedName) {
		p.SpreadBy = spreadBy
	}
	isDefault := r.sources["spread-by"] == OptSiteDefaults || r.sources["spread-by"] == OptClusterDefaults
	if p.SpreadBy != "" && p.Spread == SpreadOff && !isDefault {
		r.invalid("spread-by", "does nothing while --harvester-spread is off").
			Advise("Set --harvester-spread to soft or hard.")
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
			r.ignored("node-selector", "Harvester drops %s, because it sets such terms itself from the VM's networks and CPU pinning", key)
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

// warnOfSpreadWithoutPool warns of a hard spread for a name such as web-1, from which no pool can be derived. Rancher's
// names always have a pool: CLUSTER-POOL-xxxxx-yyyyy.
func (r *reader) warnOfSpreadWithoutPool(s *Spec) {
	if s.Placement.Spread == SpreadHard && PoolOf(s.Name, s.ClusterName) == s.Name {
		r.ignored("spread", "hard has no effect on %s: machines are kept apart only if their names have three or more parts, and differ only in the last two", s.Name).
			Advise("Use --harvester-vm-affinity instead. Without Rancher, you can also name the machines like web-node-1 and web-node-2.")
	}
}
