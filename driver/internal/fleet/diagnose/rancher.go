package diagnose

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/status"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// fleetRun is one diagnosis of the chosen clusters. What all of them need is read once.
type fleetRun struct {
	Request
	fleet *fleet.Fleet
	// machines are those that were asked about.
	machines map[*fleet.Cluster][]*fleet.Machine
	jobs     map[string]workspaceJobs
	vms      map[fleet.Where]namespaceVMs
	// downloads has the outcome of each that was tried again.
	downloads sync.Map
}

type workspaceJobs struct {
	pods map[spec.Ref]rancher.JobPod
	err  error
}

type namespaceVMs struct {
	byName map[string]status.Snapshot
	err    error
}

// RunFleet is Run for clusters of Rancher's, which gives all the sources.
// With several, each check begins with its cluster's name.
func RunFleet(ctx context.Context, f *fleet.Fleet, request Request) (checks []problem.Check, findings []*Finding) {
	r := &fleetRun{Request: request, fleet: f, machines: map[*fleet.Cluster][]*fleet.Machine{}}
	clusters, names := r.choose()
	if names.Err() != nil {
		return []problem.Check{names}, nil
	}
	r.readJobs(ctx, clusters)
	r.readVMs(ctx)
	logins, loginErr := r.readLogins(ctx)

	checksOf := make([][]problem.Check, len(clusters))
	findingsOf := make([][]*Finding, len(clusters))
	fleet.Each(ctx, clusters, func(c *fleet.Cluster) string {
		return c.Pools[0].Credential.Harvester()
	}, func(ctx context.Context, i int) {
		checksOf[i], findingsOf[i] = conclude(r.diagnose(ctx, clusters[i], logins, loginErr))
	})
	for i, c := range clusters {
		for _, check := range checksOf[i] {
			if len(clusters) > 1 {
				check.Name = c.String() + ": " + check.Name
			}
			checks = append(checks, check)
		}
		for _, finding := range findingsOf[i] {
			finding.Cluster = c.String()
			findings = append(findings, finding)
		}
	}
	return checks, findings
}

// choose leaves out the clusters that have none of the named machines.
func (r *fleetRun) choose() (clusters []*fleet.Cluster, check problem.Check) {
	check.Name = "machines"
	var known []string
	for _, c := range r.fleet.Chosen {
		for _, machine := range c.Machines() {
			known = append(known, machine.Name, machine.VMName)
			if len(r.Names) == 0 || slices.Contains(r.Names, machine.Name) || slices.Contains(r.Names, machine.VMName) {
				r.machines[c] = append(r.machines[c], machine)
			}
		}
		if len(r.Names) == 0 || len(r.machines[c]) > 0 {
			clusters = append(clusters, c)
		}
	}
	for _, name := range r.Names {
		if !slices.Contains(known, name) {
			check.Fail(problem.InvalidOption,
				"Rancher has no machine %s there; it replaces one that has failed at once", name).
				Advise("Leave the name out.").Suggest(name, known)
		}
	}
	if len(r.fleet.Chosen) == 0 {
		check.Fail(problem.ClusterMissing, "Rancher has no cluster with a Harvester pool there")
	}
	if r.GuestKubeconfig != nil && len(clusters) > 1 {
		check.Fail(problem.InvalidOption, "--guest-kubeconfig is for one cluster").Advise("Name it with --cluster.")
	}
	return clusters, check
}

func (r *fleetRun) allMachines() []*fleet.Machine {
	return slices.Concat(slices.Collect(maps.Values(r.machines))...)
}

func (r *fleetRun) readJobs(ctx context.Context, clusters []*fleet.Cluster) {
	r.jobs = map[string]workspaceJobs{}
	for _, c := range clusters {
		if _, read := r.jobs[c.Namespace]; !read {
			pods, err := r.fleet.Server.JobPods(ctx, c.Namespace)
			r.jobs[c.Namespace] = workspaceJobs{pods, err}
		}
	}
}

func (r *fleetRun) readVMs(ctx context.Context) {
	var places []fleet.Place
	wanted := map[string]bool{}
	for _, machine := range r.allMachines() {
		places = append(places, machine.Place)
		wanted[machine.VMName] = true
	}
	namespaces := fleet.Namespaces(places)
	found := make([]namespaceVMs, len(namespaces))
	fleet.EachNamespace(ctx, namespaces, func(ctx context.Context, i int) {
		found[i].byName = map[string]status.Snapshot{}
		found[i].err = namespaces[i].Read(func(client *kube.Client) error {
			snapshots, err := readVMs(ctx, client, namespaces[i].Namespace, func(vm *kubevirtv1.VirtualMachine) bool {
				return wanted[vm.Name]
			})
			for _, snapshot := range snapshots {
				found[i].byName[snapshot.VM.Name] = snapshot
			}
			return err
		})
	})
	r.vms = map[fleet.Where]namespaceVMs{}
	for i, n := range namespaces {
		r.vms[n.Where] = found[i]
	}
}

// readLogins returns them by the VMs' names.
func (r *fleetRun) readLogins(ctx context.Context) (map[string]login, error) {
	logins := map[string]login{}
	if !r.SSH {
		return logins, nil
	}
	return logins, r.fleet.EachSaved(ctx, r.allMachines(), func(machine *fleet.Machine, saved fleet.Saved) {
		if state := saved.State; state != nil && saved.PrivateKey != nil {
			logins[machine.VMName] = login{
				IPAddress: state.IPAddress,
				SSHUser:   state.SSHUser,
				SSHPort:   state.SSHPort,
				key:       saved.PrivateKey,
			}
		}
	})
}

func (r *fleetRun) diagnose(ctx context.Context, c *fleet.Cluster, logins map[string]login, loginErr error) []*review {
	machines := r.machines[c]
	jobCheck := newReview(jobCheckName)
	vmCheck := newReview(vmCheckName)
	nodeCheck := newReview(nodeCheckName)
	logCheck := newReview(logCheckName)
	if err := r.jobs[c.Namespace].err; err != nil {
		jobCheck.Skip("only the conditions were read: %s", problem.From(err).Seen)
	}
	if len(machines) == 0 {
		jobCheck.find("", problem.NotJoined, "cluster %s has no machine on Harvester", c).
			Advise("Set a pool's quantity above 0, or read the cluster's conditions in Rancher.")
	}
	guestCluster := r.readGuestCluster(ctx, c, &nodeCheck.Check, &logCheck.Check)

	var subjects []subject
	for _, machine := range machines {
		jobIsOver := r.judgeJob(ctx, jobCheck, machine)
		// Another cluster's credential may have read the namespace, and this machine's jobs need their own.
		held := r.vms[machine.Where()]
		vmCheck.Add(machine.Credential.Err)
		vmCheck.Add(held.err)
		s := subject{
			name:      machine.VMName,
			namespace: machine.Namespace,
			sawVMs:    held.err == nil,
			Snapshot:  held.byName[machine.VMName],
		}
		// The fields are the machine's own, which may be older than its pool's.
		parsed := spec.ParseLeniently(r.fleet.MachineOptions(c, machine))
		s.policy = parsed.Address
		s.joined = machine.Joined
		if machine.DeletionTimestamp == nil && (jobIsOver || s.VM != nil) {
			subjects = append(subjects, s)
		}
	}
	attachNodes(subjects, guestCluster)
	judgeSubjects(subjects, guestCluster, vmCheck, nodeCheck)
	reviews := []*review{jobCheck, vmCheck, nodeCheck, logCheck}

	if !r.SSH {
		return append(reviews, skippedVisit("no --ssh is given"))
	}
	if loginErr != nil {
		return append(reviews, skippedVisit(problem.From(loginErr).Seen))
	}
	subjects = r.worthAVisit(subjects, reviews)
	if len(subjects) == 0 {
		return append(reviews, skippedVisit("no running machine is stuck; name one to look inside it"))
	}
	return append(reviews, visitGuests(ctx, r.Request, subjects, func(name string) (login, error) {
		if saved, found := logins[name]; found {
			return saved, nil
		}
		return login{}, errors.New("its create job has saved no key")
	})...)
}

// readGuestCluster takes one that does not answer for normal until a machine has joined it.
func (r *fleetRun) readGuestCluster(
	ctx context.Context, c *fleet.Cluster, check, logCheck *problem.Check,
) *clusterView {
	if r.GuestKubeconfig != nil {
		return readGivenCluster(ctx, r.GuestKubeconfig, check, logCheck)
	}
	logCheck.Skip("it needs the guest cluster")
	client, err := r.fleet.Guest(ctx, c.Ref())
	var view *clusterView
	if err == nil {
		view, err = readCluster(ctx, client, logCheck)
	}
	hasJoined := slices.ContainsFunc(c.Machines(), func(m *fleet.Machine) bool { return m.Joined })
	switch {
	case err == nil:
	case hasJoined && !kube.Forbidden(err):
		check.Add(err)
	default:
		check.Skip("%s; --guest-kubeconfig can take the one on a control-plane node", problem.From(err).Seen)
	}
	return view
}

// worthAVisit keeps the machines that were named, or else those that run and have a finding.
func (r *fleetRun) worthAVisit(subjects []subject, reviews []*review) []subject {
	troubled := map[string]bool{}
	for _, v := range reviews {
		for _, f := range v.findings {
			troubled[f.Machine] = troubled[f.Machine] || !f.incidental
		}
	}
	return slices.DeleteFunc(subjects, func(s subject) bool {
		isDown := s.sawVMs && (s.VMI == nil || !s.VMI.IsRunning())
		return len(r.Names) == 0 && (!troubled[s.name] || isDown)
	})
}
