package credential

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/inventory"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/preflight"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// harvesterRecord says which Harvester the credential used to lead to. Its id or server may be empty.
type harvesterRecord struct {
	name       string
	id, server string
	// machine is set for a machine's saved state.
	machine   *ownership.SavedMachine
	namespace string
}

// records returns the machines' records. The old credential is a fallback, since it may hold a wrong kubeconfig.
func (r *Renewal) records(ctx context.Context, before harvesterRecord) (found []harvesterRecord, _ error) {
	err := r.fleet.EachSaved(ctx, fleet.Machines(r.Clusters...), func(m *fleet.Machine, saved fleet.Saved) {
		if saved.State == nil || saved.State.Refused {
			return
		}
		machine := saved.State.SavedMachine(true)
		server := cmp.Or(machine.CreatedOn, kube.ServerOf(decode.Base64(saved.State.KubeConfigContent)))
		found = append(found, harvesterRecord{"machine " + m.Name, machine.HarvesterID, server, &machine, m.Namespace})
	})
	slices.SortFunc(found, func(a, b harvesterRecord) int { return cmp.Compare(a.name, b.name) })
	if slices.ContainsFunc(found, func(a harvesterRecord) bool { return a.id != "" || a.server != "" }) {
		return found, err
	}
	if id := rancher.ImportedIDIn(r.present); before.server == "" && id != "" && rancher.ImportedID(r.Server) != "" {
		before.server = "/k8s/clusters/" + id
	}
	before.name = "the credential"
	return append(found, before), err
}

// proveSameHarvester returns the evidence, which is empty if there is none either way.
// An ID is decisive. A URL may change, as after a new import, so finding a machine's own VM outweighs the URL.
func (r *Renewal) proveSameHarvester(ctx context.Context, before harvesterRecord) (string, error) {
	records, err := r.records(ctx, before)
	if err != nil {
		return "", err
	}
	another := func(record harvesterRecord) error {
		return problem.New(problem.NotHarvester,
			"the kubeconfig given with --from leads to %s, but %s belongs to another Harvester, %s",
			r.Server, record.name, cmp.Or(record.server, "whose ID is "+record.id)).
			Advise("Download the original Harvester's kubeconfig. To use a different Harvester, create a new credential in Rancher.")
	}
	i := slices.IndexFunc(records, func(record harvesterRecord) bool { return record.id != "" })
	if i >= 0 && r.credential.HarvesterID != "" {
		if records[i].id != r.credential.HarvesterID {
			return "", another(records[i])
		}
		return "its ID matches the record of " + records[i].name, nil
	}
	var doubt error
	for _, record := range records {
		switch {
		case ownership.SameCluster(record.server, r.Server):
			return "its address matches the record of " + record.name, nil
		case record.server != "":
			doubt = another(record)
		}
	}
	for _, record := range records {
		if record.machine != nil && r.hasOwnVM(ctx, record) {
			return "it has the VM of " + record.name, nil
		}
	}
	return "", doubt
}

func (r *Renewal) hasOwnVM(ctx context.Context, record harvesterRecord) bool {
	found := &inventory.Case{Machine: *record.machine}
	err := inventory.Of(r.credential.Client, record.namespace).ReadVMs(ctx, found)
	return err == nil && found.World.VM != nil && record.machine.JudgeVM(found.World).Fate == ownership.Delete
}

// proveRights checks the rights that each pool needs to create and remove machines, and each machine to be removed.
func (r *Renewal) proveRights(ctx context.Context) error {
	var (
		shared   preflight.Shared
		checks   []problem.Check
		client   = r.credential.Client
		examiner = &doctor.Doctor{Fleet: r.fleet, Has: doctor.Reads}
	)
	for _, pool := range fleet.Pools(r.Clusters) {
		if !pool.Removed && pool.Credential == r.credential {
			for _, check := range examiner.Examine(ctx, pool).Checks {
				// The pool's other faults are not the kubeconfig's.
				check.Errors = slices.DeleteFunc(check.Errors,
					func(p *problem.Problem) bool { return p.Code != problem.Forbidden })
				if check.Name != preflight.CreateRightsCheck {
					check.Skipped = ""
				}
				checks = append(checks, check)
			}
		}
		for _, m := range pool.Machines {
			s := r.fleet.SpecOf(pool.Cluster, m)
			s.Namespace = m.Namespace
			checks = append(checks, shared.CheckRightsToRemove(ctx, client, s))
		}
	}
	var report problem.Report
	for _, check := range checks {
		if check.Skipped != "" {
			check.Fail(problem.Forbidden, "its rights cannot be checked: %s", check.Skipped)
		}
		for _, fault := range check.Errors {
			isKnown := func(known *problem.Problem) bool { return strings.HasSuffix(known.Seen, fault.Seen) }
			if !slices.ContainsFunc(report.Errors, isKnown) {
				report.Fail(fault.Code, "with the kubeconfig given with --from, %s", fault.Seen).
					Advise("%s", fault.Remedy)
			}
		}
	}
	return report.Err()
}
