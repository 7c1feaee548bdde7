package qemu

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/local"
)

// The images that a guest can boot.
const (
	Complete     = "complete.img"
	WithoutAgent = "bare.img"
	Ignition     = "ignition.img"
)

// With addresses that are not randomized, QEMU can reuse the code that it has translated for earlier processes.
const kernelArguments = "root=LABEL=root rw console=ttyS0 quiet mitigations=off norandmaps nokaslr init_on_alloc=0 cryptomgr.notests audit=0"

// Guest boots image with the seed, MACs and NICs of the VM object, and reports what the real guest agent says.
// Its disk lasts across restarts. CPUs, memory and other disks are not the VM's.
func (r *Runner) Guest(image string) bed.Guest {
	return func(ctx context.Context, i *bed.VMI) {
		if err := r.boot(ctx, i, image); err != nil && ctx.Err() == nil {
			i.Warn(ctx, "VirtualMachineInstance", i.VM.Name, "QEMU", err.Error())
			i.Crash(ctx, time.Second)
		}
	}
}

func (r *Runner) dirOf(vm *kubevirtv1.VirtualMachine) string {
	return filepath.Join(r.Dir, string(vm.UID)[:8])
}

// Console returns what a VM has written to its serial port.
func (r *Runner) Console(vm *kubevirtv1.VirtualMachine) string {
	text, _ := os.ReadFile(filepath.Join(r.dirOf(vm), "console"))
	return string(text)
}

// AwaitCloudInit waits until cloud-init has ended in the VM's present boot.
// It reads the console, since each login slows an emulated boot.
func (r *Runner) AwaitCloudInit(ctx context.Context, vm *kubevirtv1.VirtualMachine) error {
	return bed.Eventually(ctx, 8*time.Minute, func() error {
		bed.Sleep(ctx, time.Second)
		if !strings.Contains(r.Console(vm), "finished at") {
			return errors.New("cloud-init has not finished")
		}
		return nil
	})
}

func (r *Runner) boot(ctx context.Context, i *bed.VMI, image string) error {
	dir := r.dirOf(i.VM)
	disk := filepath.Join(dir, "disk.qcow2")
	agent := agent{filepath.Join(dir, "agent")}
	if os.Mkdir(dir, 0o700) == nil {
		if err := run("qemu-img", "create", "-f", "qcow2", "-F", "raw", "-b", filepath.Join(r.ImageDir, image),
			disk); err != nil {
			return err
		}
	}
	_ = os.Remove(filepath.Join(dir, "console")) // That of an earlier boot.
	seed, err := r.writeSeed(ctx, i.VM, dir)
	if err != nil {
		return err
	}
	args := []string{
		"-accel", "tcg", "-machine", "q35", "-m", "640", "-nodefaults", "-display", "none", "-no-reboot", "-serial",
		"file:" + filepath.Join(dir, "console"),
		"-kernel", filepath.Join(r.ImageDir, "kernel"), "-initrd", filepath.Join(r.ImageDir, "initrd"), "-append",
		kernelArguments,
		"-drive", "if=virtio,format=raw,readonly=on,file=" + seed, "-drive", "if=virtio,cache=unsafe,file=" + disk,
		"-device", "virtio-rng-pci",
		"-chardev", "socket,id=agent,server=on,wait=off,path=" + agent.socket, "-device", "virtio-serial", "-device",
		"virtserialport,chardev=agent,name=org.qemu.guest_agent.0",
	}
	nics := i.VM.Spec.Template.Spec.Domain.Devices.Interfaces
	for _, nic := range nics {
		tap := fmt.Sprintf("tap%d", r.taps.Add(1))
		if err := errors.Join(run("ip", "tuntap", "add", tap, "mode", "tap"),
			run("ip", "link", "set", tap, "master", bridge, "up")); err != nil {
			return err
		}
		model := strings.Replace(nic.Model, "virtio", "virtio-net-pci", 1)
		args = append(args, "-netdev", "tap,script=no,downscript=no,id="+tap+",ifname="+tap, "-device",
			model+",romfile=,netdev="+tap+",mac="+nic.MacAddress)
	}

	power, cut := context.WithCancel(i.PowerCut)
	defer cut()
	command := exec.CommandContext(power, "qemu-system-x86_64", args...)
	command.SysProcAttr = bed.OwnGroup()
	ended := make(chan error, 1)
	go func() { ended <- local.Execute(command).Err() }()
	i.Run(ctx)
	// Each question costs the emulated guest time, so they get rarer once it has answered.
	for pause := time.Second; ; {
		select {
		case err := <-ended:
			if err == nil {
				i.End(ctx, kubevirtv1.Succeeded)
			}
			return err
		case <-ctx.Done():
			const grace = 60 * time.Second
			defer time.AfterFunc(grace, cut).Stop()
			agent.shutDown()
			return <-ended
		case <-time.After(pause):
			if reported, err := agent.interfaces(nics); err == nil {
				i.Report(ctx, reported...)
				pause = 5 * time.Second
			}
		}
	}
}
