package rig

import (
	"context"
	"strconv"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

// Reachable lets commands that log in to the guest reach the stand-in on loopback.
func (f *Fixture) Reachable() { f.Options["ssh-port"] = strconv.Itoa(f.ServeSSH(f.Ctx)) }

func (f *Fixture) Boot(guest bed.Guest) { f.Play(bed.Script{Guest: guest}) }

// Reports is a guest that runs and lists these interfaces.
func Reports(interfaces ...kubevirtv1.VirtualMachineInstanceNetworkInterface) bed.Guest {
	return func(ctx context.Context, i *bed.VMI) {
		i.Run(ctx)
		i.Report(ctx, interfaces...)
	}
}

// RunsWithoutAgent is a guest that never reports anything.
func RunsWithoutAgent(ctx context.Context, i *bed.VMI) { i.Run(ctx) }
