// Command demo takes one machine through its life on the test bed.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/qemu"
)

func main() {
	real := flag.Bool("qemu", false, "boot a real guest")
	flag.Parse()
	if err := demonstrate(*real); err != nil {
		log.Fatal(err)
	}
}

type demo struct {
	*bed.Machine
	realGuest bool
}

func demonstrate(realGuest bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	fmt.Println("\nStarting the test bed: a real Kubernetes API server with Harvester's and KubeVirt's admission.")
	fmt.Println("It is a stand-in, not a Harvester or Rancher server.")
	testBed, err := bed.Start()
	if err != nil {
		return err
	}
	defer testBed.Close()
	project, err := testBed.NewProject(ctx, "lab")
	if err != nil {
		return err
	}
	d := demo{project.Machine("demo-web-aaaaa-bbbbb"), realGuest}
	for _, step := range []func(context.Context) error{
		d.prepareGuest, d.create, d.command("status"), d.command("ip"), d.showVM, d.logIn,
		d.command("stop"), d.command("status"), d.command("start"), d.command("rm", "-y"), d.showLeftovers,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (d demo) prepareGuest(ctx context.Context) error {
	if !d.realGuest {
		fmt.Println("The guest is simulated: nothing boots, and a script reports a loopback address.")
		d.Play(bed.Script{Guest: bed.Boots(2*time.Second, "127.0.0.1"), Shutdown: time.Second})
		d.Options["ssh-port"] = strconv.Itoa(d.ServeSSH(ctx))
		return nil
	}
	fmt.Println("The guest is a real Debian under QEMU, in a private network. Each boot takes about a minute.")
	runner, err := qemu.Start(ctx, d.Bed)
	if err == nil {
		d.Play(bed.Script{Guest: runner.Guest(qemu.Complete)})
		d.Options["ssh-user"] = "ops"
	}
	return err
}

func show(command *exec.Cmd, typed ...string) error {
	fmt.Printf("\n$ rancher-machine %s\n", strings.Join(typed, " "))
	command.Stdout = os.Stdout
	command.Stderr = os.Stdout
	return command.Run()
}

func (d demo) create(ctx context.Context) error {
	return show(d.CreateCommand(ctx), "create -d harvester --custom-install-script=install.sh \\\n   ",
		strings.Join(d.Flags(), " \\\n    "), d.Name)
}

func (d demo) command(args ...string) func(context.Context) error {
	args = append(args, d.Name)
	return func(ctx context.Context) error { return show(d.Command(ctx, args...), args...) }
}

func (d demo) showVM(ctx context.Context) error {
	vm, err := d.VM(ctx)
	if err != nil {
		return err
	}
	vm.ManagedFields = nil
	document, err := k8syaml.Marshal(vm)
	fmt.Printf("\nThe VirtualMachine, as admission left it:\n\n%s", document)
	_, listErr := d.list(ctx)
	return errors.Join(err, listErr)
}

func (d demo) logIn(ctx context.Context) error {
	if !d.realGuest {
		return nil
	}
	fmt.Println("\nWaiting for cloud-init to create the SSH user.")
	if err := bed.Eventually(ctx, 4*time.Minute, func() error {
		bed.Sleep(ctx, 2*time.Second)
		return d.SSH(ctx, "sudo true").Err()
	}); err != nil {
		return err
	}
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return show(d.Command(ctx, "ssh", d.Name, "id; uname -a"), "ssh", d.Name, "'id; uname -a'")
	}
	fmt.Println("Type exit to go on with the demo.")
	shell := d.Command(ctx, "ssh", d.Name)
	shell.Stdin = os.Stdin
	shell.SysProcAttr = nil        // Only the foreground group may read the terminal.
	_ = show(shell, "ssh", d.Name) // Its exit code is that of the user's last command.
	return nil
}

func (d demo) list(ctx context.Context) ([]string, error) {
	objects, err := d.Inventory(ctx)
	fmt.Printf("\nVMs, VMIs, volumes, Secrets and ConfigMaps in namespace %s: %d\n", d.Namespace, len(objects))
	for _, object := range objects {
		fmt.Println(" ", object)
	}
	return objects, err
}

func (d demo) showLeftovers(ctx context.Context) error {
	objects, err := d.list(ctx)
	if err != nil || len(objects) > 0 {
		return errors.Join(err, errors.New("something is left"))
	}
	fmt.Println("Nothing is left.")
	if !d.realGuest {
		fmt.Println("The guest was simulated; \"make demo GUEST=qemu\" boots a real one.")
	}
	return nil
}
