package install

import (
	"context"
	"fmt"
	"slices"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// goingBack returns the clusters that have this driver now, and would not with the next values.
func (s *site) goingBack(next *values.Values) []*rancher.Cluster {
	inForce, _ := s.inForce() // Defaults that cannot be read must not block the switch.
	applied, err := s.chart.appliedValues()
	getsThis := func(v *values.Values, c *rancher.Cluster) bool {
		return v.Chooses(c.Ref()) && (!v.Fetch.ChosenClusters || s.servesThisDriver())
	}
	return slices.DeleteFunc(slices.Clone(s.clusters), func(c *rancher.Cluster) bool {
		hasThis := getsThis(inForce, c) || (err == nil && getsThis(applied, c))
		return !hasThis || getsThis(next, c)
	})
}

// showGoingBack prints what the stock driver would do differently for each cluster that goes back to it, and reports
// whether there are losses. A Harvester that is down must not block the switch.
func (r *run) showGoingBack(ctx context.Context, s *site, next *values.Values) (hasLosses bool) {
	var choice fleet.Choice
	for _, c := range s.goingBack(next) {
		choice.Clusters = append(choice.Clusters, c.Ref().String())
		r.Show(fmt.Sprintf("Cluster %s will have the stock driver", c))
		for _, pool := range c.Pools {
			if !next.Chooses(c.Ref()) && next.WaitsWhileDown(c.Ref(), pool.Name) {
				r.Show(fmt.Sprintf("Cluster %s, pool %s: its jobs still wait while the webhook is down, since the names of its machines cannot be told from those of a chosen cluster", c, pool.Name))
			}
		}
	}
	if len(choice.Clusters) == 0 {
		return false
	}
	r.Say("Checking what the stock driver would do differently")
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	f, err := fleet.Read(ctx, r.server, choice, ReadDelivery)
	if err != nil {
		r.Show("No pool or volume could be checked: " + problem.From(err).Seen)
		return true
	}
	for _, exam := range (&doctor.Doctor{Fleet: f, Has: doctor.DryRun}).ExamineWithRemovals(ctx) {
		for _, loss := range exam.Losses() {
			r.Show(problem.OneLine(fmt.Sprintf("Cluster %s, pool %s: %s", exam.Pool.Cluster, exam.Name, loss)))
			hasLosses = true
		}
	}
	if !hasLosses {
		r.Say("Nothing would be lost")
	}
	return hasLosses
}
