package inventory

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
)

// Case is a machine, with what has been read to decide on its removal.
type Case struct {
	Machine ownership.SavedMachine
	World   ownership.World
}

// Decide returns the fate of the volumes that ReadVolumes has read.
func (c *Case) Decide() ownership.Decision { return ownership.DecideVolumes(c.Machine, c.World) }

// ReadVMs reads the VM that has each machine's name, and the evidence of who owns it.
func (s Source) ReadVMs(ctx context.Context, cases ...*Case) error {
	names := map[string]bool{}
	for _, c := range cases {
		names[c.Machine.Name] = true
	}
	vms, err := named(ctx, s.VMs, names)
	if err != nil {
		return err
	}
	for _, c := range cases {
		c.World = ownership.World{VM: vms[c.Machine.Name]}
	}
	return s.ReadEvidence(ctx, cases...)
}

// ReadEvidence reads the cloud-init Secret and the VMI of each VM whose owner is in doubt without them.
func (s Source) ReadEvidence(ctx context.Context, cases ...*Case) error {
	inDoubt := func() []*Case {
		return slices.DeleteFunc(slices.Clone(cases), func(c *Case) bool {
			return c.World.VM == nil || c.Machine.JudgeVM(c.World).Fate == ownership.Delete
		})
	}
	names := map[string]bool{}
	for _, c := range inDoubt() {
		names[manifest.UserDataSecret(c.World.VM)] = true
	}
	delete(names, "")
	secrets, err := named(ctx, s.Secrets, names)
	if err != nil && !kube.Forbidden(err) {
		return err
	}
	for _, c := range inDoubt() {
		c.World.CloudInit = secrets[manifest.UserDataSecret(c.World.VM)]
	}

	clear(names)
	for _, c := range inDoubt() {
		names[c.Machine.Name] = true
	}
	vmis, err := named(ctx, s.VMIs, names)
	for _, c := range cases {
		c.World.VMI = vmis[c.Machine.Name]
	}
	return err
}

// ReadVolumes reads the PVCs that matter to the cases, and what uses them.
// Each case's VM must be the machine's own, or nil.
func (s Source) ReadVolumes(ctx context.Context, cases ...*Case) error {
	if err := s.readPVCs(ctx, cases); err != nil {
		return err
	}
	return s.readUsers(ctx, cases)
}

// ReadWhatRemains is ReadVolumes for after the VM's deletion. It needs only one request if Harvester has cleaned up.
func (s Source) ReadWhatRemains(ctx context.Context, c *Case) error {
	err := s.readPVCs(ctx, []*Case{c})
	needsAction := func(volume ownership.Volume) bool {
		needsDeletion := volume.Fate == ownership.Delete && volume.PVC.DeletionTimestamp == nil
		return volume.NeedsMark || needsDeletion
	}
	if err != nil || !slices.ContainsFunc(c.Decide().Volumes, needsAction) {
		return err
	}
	return s.readUsers(ctx, []*Case{c})
}

func (s Source) readPVCs(ctx context.Context, cases []*Case) error {
	if err := s.readRestores(ctx, cases); err != nil {
		return err
	}
	wanted := tiedCases{}
	for _, c := range cases {
		c.World.PVCs = nil
		wanted.add(c, c.Machine.TiesToPVCs(c.World))
	}
	pvcs, err := s.PVCs.List(ctx, kube.Selector{}, func(pvc *corev1.PersistentVolumeClaim) bool {
		return len(wanted.of(ownership.TiesOfPVC(pvc))) > 0
	})
	if kube.Forbidden(err) && len(cases) == 1 {
		return s.readNamedPVCs(ctx, cases[0], err)
	}
	for _, pvc := range pvcs {
		for _, c := range wanted.of(ownership.TiesOfPVC(pvc)) {
			c.World.PVCs = append(c.World.PVCs, pvc)
		}
	}
	return err
}

// readNamedPVCs gets PVCs one by one, for a credential that may not list them.
// It fails for a restored VM, whose restore may own other PVCs that would be deleted with the VM.
func (s Source) readNamedPVCs(ctx context.Context, c *Case, forbidden error) error {
	if len(c.World.Restores) > 0 {
		return forbidden
	}
	for _, name := range c.Machine.PVCNames(c.World.VM) {
		pvc, err := s.PVCs.Get(ctx, name)
		if err != nil {
			return err
		}
		if pvc != nil {
			c.World.PVCs = append(c.World.PVCs, pvc)
		}
	}
	return nil
}

func (s Source) readRestores(ctx context.Context, cases []*Case) error {
	if !slices.ContainsFunc(cases, func(c *Case) bool { return c.World.VM != nil && manifest.Restored(c.World.VM) }) {
		return nil
	}
	restores, err := s.Restores.List(ctx, kube.Selector{}, nil)
	if err != nil {
		return err
	}
	unedited := map[string]bool{}
	_, err = s.Backups.List(ctx, kube.Selector{}, func(backup *kube.Backup) bool {
		for _, pvc := range backup.PVCs() {
			unedited[pvc] = unedited[pvc] || !manifest.SavedInForm(&backup.Status.Source.Metadata)
		}
		return false
	})
	if err != nil && !kube.Forbidden(err) {
		return err
	}
	for _, c := range cases {
		c.World.BackedUpUnedited = unedited
		c.World.Restores = slices.DeleteFunc(slices.Clone(restores), func(restore *kube.Named) bool {
			return !manifest.HasOwner(restore, c.World.VM)
		})
	}
	return nil
}

// readUsers reads the other VMs that may need the machines' volumes and Secrets.
func (s Source) readUsers(ctx context.Context, cases []*Case) error {
	wanted := tiedCases{}
	for _, c := range cases {
		wanted.add(c, c.Machine.TiesToVMs(c.World))
	}
	vms, err := s.VMs.List(ctx, kube.Selector{}, func(vm *kubevirtv1.VirtualMachine) bool {
		return len(wanted.of(ownership.TiesOfVM(vm))) > 0
	})
	if err != nil && !kube.Forbidden(err) {
		return err
	}
	for _, c := range cases {
		c.World.VMs, c.World.VMsUnknown = nil, err != nil
	}
	for _, vm := range vms {
		for _, c := range wanted.of(ownership.TiesOfVM(vm)) {
			c.World.VMs = append(c.World.VMs, vm)
		}
	}
	return nil
}

// tiedCases indexes cases by their ties, to find the cases that an object matters to.
type tiedCases map[ownership.Tie][]*Case

func (t tiedCases) add(c *Case, ties []ownership.Tie) {
	for _, tie := range ties {
		t[tie] = append(t[tie], c)
	}
}

func (t tiedCases) of(ties []ownership.Tie) (cases []*Case) {
	for _, tie := range ties {
		for _, c := range t[tie] {
			if !slices.Contains(cases, c) {
				cases = append(cases, c)
			}
		}
	}
	return cases
}
