// Package preflight looks at what a machine needs from Harvester, before anything is written.
package preflight

import (
	"cmp"
	"context"
	"sync"

	harvesterv1 "github.com/harvester/harvester/pkg/apis/harvesterhci.io/v1beta1"
	"golang.org/x/crypto/ssh"
	utilversion "k8s.io/apimachinery/pkg/util/version"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/input"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/sshkey"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Result is what Harvester says of a machine that is about to be created.
type Result struct {
	Facts         manifest.Facts
	ServerVersion string
	HarvesterID   string
	// FreeAddresses are examples, found only for a preview.
	FreeAddresses spec.Allocation
	// Importing lists images that create must wait for; the facts lack their classes until then.
	Importing []spec.Ref
	Checks    []problem.Check
}

type inspector struct {
	input.Input
	client *kube.Client
	shared *Shared
	// count is how many machines there must be room for.
	count int

	// mutex guards the parts of result that several steps write. Each other part is written by only one step.
	mutex  sync.Mutex
	result Result
}

type step struct {
	name string
	run  func(context.Context, *problem.Check)
}

// Depth is how much Inspect looks at.
type Depth int

const (
	// ForCreate checks everything that the machine refers to.
	ForCreate Depth = iota
	// ForPreview also finds free addresses.
	ForPreview
	// ForDoctor also makes the slower checks that create leaves to Harvester.
	ForDoctor
)

// Inspect runs its checks in parallel, and writes nothing. count is the number of machines that the pool will add.
func (s *Shared) Inspect(ctx context.Context, client *kube.Client, in input.Input, depth Depth, count int) Result {
	i := &inspector{Input: in, client: client, shared: s, count: count}
	i.result.Facts.Volumes = map[string]manifest.Volume{}
	i.result.Facts.OnOverlay = map[string]bool{}
	checks := runAtOnce(ctx, i.steps(depth))
	i.checkOverlays(checks)
	if depth == ForDoctor { // This step needs the disks' classes, so it runs after the others.
		checks = append(checks, runAtOnce(ctx, []step{{quotaCheck, i.quota}})...)
	}
	i.result.Checks = checks
	return i.result
}

// Skip lists the checks that Inspect would make for doctor, as skipped.
func Skip(in input.Input, reason string) (checks []problem.Check) {
	for _, s := range (&inspector{Input: in}).steps(ForDoctor) {
		checks = append(checks, problem.Check{Name: s.name, Skipped: reason})
	}
	return append(checks, problem.Check{Name: quotaCheck, Skipped: reason})
}

func (i *inspector) steps(depth Depth) []step {
	steps := []step{{"Harvester version", i.version}, {"machine name", i.nameIsFree}}
	for _, disk := range i.Spec.Disks {
		steps = append(steps, step{disk.Name + " image and class", func(ctx context.Context, check *problem.Check) {
			i.disk(ctx, check, disk)
		}})
	}
	for _, nic := range i.Spec.NICs {
		steps = append(steps, step{nic.Name + NetworkCheck, func(ctx context.Context, check *problem.Check) {
			i.network(ctx, check, nic)
		}})
	}
	if i.Spec.SSH.KeyPair.Name != "" {
		steps = append(steps, step{"key pair", i.keyPair})
	}
	if i.Spec.ClusterName != "" && (depth == ForDoctor || i.Spec.NamesInterfaces()) {
		steps = append(steps, step{InterfacesCheck, i.interfaces})
	}
	if depth == ForDoctor {
		steps = append(steps, step{CreateRightsCheck, i.mayCreate}, step{"permissions to remove", i.mayRemove})
	}
	if depth >= ForPreview && i.Spec.HasRanges() {
		steps = append(steps, step{"free addresses", i.freeAddresses})
	}
	return steps
}

func runAtOnce(ctx context.Context, steps []step) []problem.Check {
	checks := make([]problem.Check, len(steps))
	parallel.Each(steps, parallel.Unlimited, func(n int, s step) {
		checks[n].Name = s.name
		s.run(ctx, &checks[n])
	})
	for _, check := range checks {
		logCheck(check)
	}
	return checks
}

func logCheck(check problem.Check) {
	fields := debuglog.Fields{"check": check.Name}
	switch {
	case len(check.Errors) > 0:
		debuglog.Decision("a check failed", check.Errors[0].Seen, fields)
	case check.Skipped != "":
		debuglog.Decision("a check was skipped", check.Skipped, fields)
	default:
		debuglog.Decision("a check passed", cmp.Or(check.Figures, "Harvester shows no fault"), fields)
	}
}

// note changes a part of the result that several steps write.
func (i *inspector) note(change func(*Result)) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	change(&i.result)
}

// readable reports whether an optional read worked. Being forbidden only skips the check.
func readable(check *problem.Check, err error) bool {
	if kube.Forbidden(err) {
		check.Skip("%s", problem.From(err).Seen)
	} else {
		check.Add(err)
	}
	return err == nil
}

func (i *inspector) version(ctx context.Context, check *problem.Check) {
	setting, err := i.client.ServerVersion(ctx)
	if !readable(check, err) {
		return
	}
	if setting != nil {
		i.result.ServerVersion = cmp.Or(setting.Value, setting.Default)
		i.result.HarvesterID = string(setting.UID)
	}
	text := i.result.ServerVersion
	version, err := utilversion.ParseGeneric(text)
	if err != nil {
		check.Skip("server-version is %q, so the newest Harvester is assumed", text)
	}
	i.result.Facts.Server = version

	firmware := i.Spec.Firmware
	if (firmware.PersistentEFI || firmware.PersistentTPM) && !(manifest.Facts{Server: version}).Since(5) {
		check.Fail(problem.Unsupported, "persistent EFI and TPM state need Harvester 1.5, and this is %s", text)
	}
}

func (i *inspector) nameIsFree(ctx context.Context, check *problem.Check) {
	vm, err := i.client.VMs(i.Spec.Namespace).Get(ctx, i.Spec.Name)
	check.Add(err)
	if vm != nil {
		check.Fail(problem.NameTaken, "VM %s/%s exists already", vm.Namespace, vm.Name)
	}
}

func (i *inspector) keyPair(ctx context.Context, check *problem.Check) {
	ref := i.Spec.SSH.KeyPair
	keyPairs := i.client.KeyPairs(ref.Namespace)
	pair, err := keyPairs.Get(ctx, ref.Name)
	if !readable(check, err) {
		return
	}
	if pair == nil {
		check.Fail(problem.KeyPairUnusable, "there is no SSH key %s", ref).SuggestOrList(ref.Name, keyPairs.Names(ctx))
		return
	}
	public, _, _, _, err := ssh.ParseAuthorizedKey([]byte(pair.Spec.PublicKey))
	if err != nil || !harvesterv1.KeyPairValidated.IsTrue(pair) {
		check.Fail(problem.KeyPairUnusable, "Harvester has not validated the SSH key %s", ref)
	} else if i.Key != nil && sshkey.Line(public) != i.Key.Public {
		check.Fail(problem.KeyPairUnusable,
			"the key named by --harvester-ssh-private-key-path is not the private half of the SSH key %s", ref)
	}
}
