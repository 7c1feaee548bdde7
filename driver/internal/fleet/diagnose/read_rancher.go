package diagnose

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// fleetRun is one diagnosis of the chosen clusters. What all of them need is read once.
type fleetRun struct {
	Request
	rancherView
	fleet              *fleet.Fleet
	doctor             *doctor.Doctor
	jobErr, scalingErr error
	namespaces         map[fleet.Where]*namespaceRead
	ranchersLog        func() string
	// logins are by the VMs' names.
	logins   map[string]login
	loginErr error
	// downloads has the outcome of each download that was retried.
	downloads sync.Map
}

// namespaceRead has a view or an error.
type namespaceRead struct {
	view *harvesterView
	err  error
}

// RunFleet diagnoses each of the chosen clusters, in their order. Rancher gives access to all the other sources.
// For a fleet that is offline, it reads only Rancher's objects, and no Secret or log.
func RunFleet(ctx context.Context, f *fleet.Fleet, request Request) []Diagnosis {
	r := &fleetRun{
		Request: request, fleet: f, doctor: &doctor.Doctor{Fleet: f, Has: doctor.Reads},
		rancherView: rancherView{jobWarnings: warnings{}, witnessed: request.Witnessed},
		ranchersLog: sync.OnceValue(func() string { return readRanchersLog(ctx, f.Server) }),
	}
	if f.IsOffline {
		r.doctor.Has, r.ranchersLog = doctor.Nothing, func() string { return "" }
	}
	clusters, names := r.choose()
	if names.Err() != nil {
		return []Diagnosis{{Checks: []problem.Check{names}}}
	}
	together(
		func() { r.jobErr = r.readJobs(ctx, clusters) },
		func() { r.scaling, r.scalingErr = f.Server.Scaling(ctx) },
		func() { r.readHarvesters(ctx, clusters) },
		func() { r.readLogins(ctx, clusters) })

	diagnoses := make([]Diagnosis, len(clusters))
	harvesterOf := func(c *fleet.Cluster) string { return c.Pools[0].Credential.Harvester() }
	fleet.Each(ctx, clusters, harvesterOf, func(ctx context.Context, i int) {
		s := r.snapshotOf(ctx, clusters[i])
		checks, findings := conclude(observe(s))
		for _, finding := range findings {
			finding.Cluster = clusters[i].String()
			for _, each := range append([]*Finding{finding}, finding.Consequences...) {
				each.Seen, each.Remedy = spec.InRancher(each.Seen), spec.InRancher(each.Remedy)
			}
		}
		diagnoses[i] = Diagnosis{clusters[i].String(), checks, findings, s.gaps()}
	})
	return diagnoses
}

// ownersWithoutMachine finds a cluster's machines in Cluster API whose HarvesterMachine does not exist.
func ownersWithoutMachine(f *fleet.Fleet, c *fleet.Cluster) []*rancher.Machine {
	return filter(f.Owners, func(owner *rancher.Machine) bool {
		isOwned := func(m *rancher.HarvesterMachine) bool {
			return m.Namespace == owner.Namespace && m.Name == owner.Spec.Infrastructure.Name
		}
		isInCluster := owner.Namespace == c.Namespace && owner.Spec.ClusterName == c.Name
		return isInCluster && owner.OnHarvester() && !slices.ContainsFunc(f.Machines, isOwned)
	})
}

// together runs reads that keep their own errors.
func together(reads ...func()) {
	parallel.Each(reads, parallel.Unlimited, func(_ int, read func()) { read() })
}

// choose leaves out the clusters that have none of the named machines.
func (r *fleetRun) choose() (clusters []*fleet.Cluster, check problem.Check) {
	check.Name = "machines"
	var known []string
	for _, c := range r.fleet.Chosen {
		for _, machine := range fleet.Machines(c) {
			known = append(known, machine.Name, machine.VMName)
		}
		if len(r.Names) == 0 || slices.ContainsFunc(fleet.Machines(c), r.isNamed) {
			clusters = append(clusters, c)
		}
	}
	for _, name := range r.Names {
		if !slices.Contains(known, name) {
			check.Fail(problem.InvalidOption,
				"Rancher has no machine %s in the selected clusters; it replaces a failed machine at once", name).
				Advise("Leave the name out.").Suggest(name, known)
		}
	}
	if len(r.fleet.Chosen) == 0 {
		check.Fail(problem.ClusterMissing, "Rancher has no cluster with a Harvester pool that matches the flags")
	}
	if r.GuestKubeconfig != nil && len(clusters) > 1 {
		check.Fail(problem.InvalidOption, "--guest-kubeconfig is for one cluster").Advise("Name it with --cluster.")
	}
	return clusters, check
}

func (r *fleetRun) isNamed(m *fleet.Machine) bool {
	return slices.Contains(r.Names, m.Name) || slices.Contains(r.Names, m.VMName)
}

func (r *fleetRun) readHarvesters(ctx context.Context, clusters []*fleet.Cluster) {
	if r.fleet.IsOffline {
		return
	}
	var places []fleet.Place
	wanted := map[string]bool{}
	for _, machine := range fleet.Machines(clusters...) {
		places = append(places, machine.Place)
		wanted[machine.VMName], wanted[machine.Name] = true, true
	}
	namespaces := fleet.Namespaces(places)
	r.namespaces = map[fleet.Where]*namespaceRead{}
	for _, n := range namespaces {
		r.namespaces[n.Where] = &namespaceRead{}
	}
	names, _ := r.fleet.Server.ClusterNames(ctx) // Without them, a Harvester goes by its URL.
	isWanted := func(vm *kubevirtv1.VirtualMachine) bool { return wanted[vm.Name] }
	fleet.EachNamespace(ctx, namespaces, func(ctx context.Context, i int) {
		n, read := namespaces[i], r.namespaces[namespaces[i].Where]
		read.err = n.Read(func(client *kube.Client) (err error) {
			read.view, err = readNamespace(ctx, client, n.Namespace, isWanted)
			return err
		})
		title := strings.TrimSpace("Harvester " + cmp.Or(names[path.Base(n.Server())], n.Server()))
		if read.err == nil {
			read.view.title = title
		} else if name := names[path.Base(n.Server())]; name != "" {
			cause := problem.From(read.err)
			read.err = problem.New(cause.Code, "%s: %s", title, cause.Seen).Advise("%s", cause.Remedy).Because(cause)
		}
	})
}

func (r *fleetRun) readLogins(ctx context.Context, clusters []*fleet.Cluster) {
	if !r.SSH {
		return
	}
	r.logins = map[string]login{}
	r.loginErr = r.fleet.EachSaved(ctx, fleet.Machines(clusters...), func(machine *fleet.Machine, saved fleet.Saved) {
		if state := saved.State; state != nil && saved.PrivateKey != nil {
			l := login{state.IPAddress, state.SSHUser, state.SSHPort, saved.PrivateKey}
			r.logins[machine.VMName], r.logins[machine.Name] = l, l // An old VM may have kept the dots of its name.
		}
	})
}

func (r *fleetRun) snapshotOf(ctx context.Context, c *fleet.Cluster) *snapshot {
	s := newSnapshot()
	s.setClock(r.fleet.Server.Client)
	s.rancher, s.rancherView = c, r.rancherView
	s.noteRead(jobCheck, r.jobErr, readInPart)
	s.noteRead(poolCheck, r.scalingErr, readInPart)
	for _, pool := range c.Pools {
		for _, m := range pool.Machines {
			r.addMachine(ctx, s, pool, m)
		}
	}
	s.ownersWithoutMachine = ownersWithoutMachine(r.fleet, c)
	shouldHaveVM := func(m *machine) bool { return m.harvester != nil && (m.VM != nil || m.inRancher.Created) }
	if !slices.ContainsFunc(s.asked(), shouldHaveVM) && s.reads[vmCheck].Err() == nil {
		s.reads[vmCheck].Skip("no machine has a VM to look at")
	}
	together(func() { r.readGuestCluster(ctx, s, c) }, func() { r.examine(ctx, s, c) })
	for _, node := range attachNodes(s.machines, s.guest.allNodes()) {
		// Ignore another driver's node while it works. The node of a removed machine also remains for a moment.
		staysUninitialized := isUninitialized(node) && !s.isWithin(startingTime, node.CreationTimestamp.Time)
		staysNotReady := !isReady(node) && !s.isWithin(startingTime, readiness(node).LastTransitionTime.Time)
		if staysUninitialized || staysNotReady {
			s.machines = append(s.machines, &machine{name: node.Name, node: node, isForeign: true})
		}
	}
	s.readDetails(ctx)
	isBusy := func(m *machine) bool { return m.inRancher != nil && (m.inRancher.Leaving || !m.inRancher.Joined) }
	if len(c.Troubles)+len(s.ownersWithoutMachine) > 0 || slices.ContainsFunc(s.machines, isBusy) {
		s.ranchersLog = r.ranchersLog()
	}
	r.visitTroubled(ctx, s)
	return s
}

func (r *fleetRun) addMachine(ctx context.Context, s *snapshot, pool *fleet.Pool, m *fleet.Machine) {
	added := &machine{
		name: m.VMName, namespace: m.Namespace, isNamed: r.isNamed(m),
		policy: r.fleet.SpecOf(pool.Cluster, m).Address, inRancher: &rancherMachine{m, pool.Name, r.jobOf(ctx, m)},
	}
	s.machines = append(s.machines, added)
	if r.fleet.IsOffline {
		return
	}
	read := r.namespaces[m.Where()]
	added.harvester = read.view
	// The namespace may have been read, or not, with another cluster's credential. This machine's jobs need their own.
	if own := m.Credential.Err; own != nil && !errors.Is(read.err, own) {
		s.reads[vmCheck].Add(own)
	} else {
		s.reads[vmCheck].Add(read.err)
	}
	if read.view != nil {
		if read.view.vm(m.VMName).VM == nil && read.view.vm(m.Name).VM != nil { // Rancher once kept the dots of a name.
			added.name = m.Name
		}
		added.Snapshot = read.view.vm(added.name)
		s.noteHarvester(read.view)
	}
}

// examine runs doctor's checks.
func (r *fleetRun) examine(ctx context.Context, s *snapshot, c *fleet.Cluster) {
	s.clusterFaults = problem.Combine(r.doctor.ExamineCluster(ctx, c)).Errors
	s.poolFaults = map[string]problem.List{}
	for _, pool := range c.Pools {
		s.poolFaults[pool.Name] = r.doctor.Examine(ctx, pool).Faults()
	}
}

// readGuestCluster reads the guest cluster. Until a machine has joined, it is normal that the API does not answer.
func (r *fleetRun) readGuestCluster(ctx context.Context, s *snapshot, c *fleet.Cluster) {
	if r.fleet.IsOffline {
		s.reads[nodeCheck].Skip("the cluster's kubeconfig cannot be read from here")
		return
	}
	if r.GuestKubeconfig != nil {
		s.readGivenCluster(ctx, r.GuestKubeconfig)
		return
	}
	client, err := r.fleet.Guest(ctx, c.Ref())
	if err == nil {
		err = s.readGuestCluster(ctx, client)
	}
	switch hasJoined := slices.ContainsFunc(s.machines, (*machine).hasWorked) && c.Deleted == nil; {
	case err == nil:
	case hasJoined && isOutage(err):
		s.guestErr = err
	case hasJoined && !kube.Forbidden(err):
		s.reads[nodeCheck].Add(err)
	default:
		s.reads[nodeCheck].Skip("%s; you can pass a control-plane node's kubeconfig as --guest-kubeconfig",
			problem.From(err).Seen)
	}
}

func (r *fleetRun) visitTroubled(ctx context.Context, s *snapshot) {
	switch {
	case !r.SSH:
		s.reads[visitCheck].Skip("no --ssh is given")
	case r.loginErr != nil:
		s.reads[visitCheck].Skip("%s", problem.From(r.loginErr).Seen)
	default:
		s.reads[visitCheck].Skip("no running machine is known to be in trouble; to check one anyway, add its name to the command")
		s.visit(ctx, r.Request, s.machinesToVisit(), func(name string) (login, error) {
			if saved, found := r.logins[name]; found {
				return saved, nil
			}
			return login{}, errors.New("its create job has saved no key")
		})
	}
}
