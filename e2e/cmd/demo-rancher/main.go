// Command demo-rancher has Rancher's own controllers take a cluster to Ready, roll a pool, and delete it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/qemu"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/rancher"
)

const stepTimeout = 10 * time.Minute

var realGuest = flag.Bool("qemu", false, "boot a real guest, which checks in")

func main() {
	flag.Parse()
	if err := demonstrate(); err != nil {
		log.Fatal(err)
	}
}

func demonstrate() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	fmt.Println(
		"\nStarting Rancher's, Cluster API's, Harvester's and KubeVirt's own controllers on one API server (about a minute).")
	fmt.Println("This is not a Rancher or Harvester server: docs/testing.md names the stand-ins.")
	testBed, err := bed.Start()
	if err != nil {
		return err
	}
	defer testBed.Close()
	server, err := rancher.Start(ctx, testBed, *realGuest)
	if err != nil {
		return err
	}
	fmt.Println("Rancher has downloaded the driver's archive, checked its sum, and made a schema from its flags.")
	project, err := testBed.NewProject(ctx, "lab")
	if err != nil {
		return err
	}

	d := demo{
		server:  server,
		Cluster: server.Cluster("demo", project),
		pools:   []rancher.Pool{{Name: "cp", Quantity: 1, ControlPlane: true}},
	}
	if *realGuest {
		fmt.Println("The guest is a real Debian under QEMU, in a private network. It takes about two minutes to boot.")
		project.Play(bed.Script{Guest: server.Guests.Guest(qemu.Complete)})
	} else {
		fmt.Println("The guests are simulated: nothing boots, and a script reports an address.")
		project.Play(bed.Script{Guest: new(bed.LAN).Guest, Shutdown: time.Second})
		d.pools = append(d.pools, rancher.Pool{Name: "worker", Quantity: 1})
	}
	if d.rke2, err = d.StartRKE2(ctx); err != nil {
		return err
	}
	d.rke2.HoldAgents.Store(true)
	for _, step := range []func(context.Context) error{
		d.install, d.followStatus, d.provision, d.join, d.showCommands, d.roll, d.delete,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

type demo struct {
	*rancher.Cluster
	server *rancher.Rancher
	rke2   *rancher.RKE2
	pools  []rancher.Pool
}

func (d demo) show(ctx context.Context, args ...string) error {
	result := d.server.Tool(ctx, args...)
	fmt.Printf("\n$ %s %s\n%s", bed.DriverName, strings.Join(args, " "), result.Output)
	return result.Err()
}

func (d demo) install(ctx context.Context) error {
	return d.show(ctx, "rancher", "install", "--image", d.server.Registry.Host+"/site/driver:1",
		"--cluster", rancher.Namespace+"/"+d.Name)
}

func (d demo) followStatus(ctx context.Context) error {
	began := time.Now()
	return d.WatchStatus(ctx, func(status rancher.Status) {
		if status.Kind != "HarvesterMachine" { // Its Machine repeats what it says.
			fmt.Printf("[%4.0fs] %s\n", time.Since(began).Seconds(), status)
		}
	})
}

func (d demo) provision(ctx context.Context) error {
	fmt.Printf("\nCreating the Cluster %s. This is its status in Rancher, as it changes:\n\n", d.Name)
	if err := d.Create(ctx, d.pools...); err != nil {
		return err
	}
	var machines []string
	err := bed.Eventually(ctx, stepTimeout, func() (err error) {
		bed.Sleep(ctx, time.Second)
		machines, err = d.Provisioned(ctx, len(d.pools))
		return err
	})
	if err != nil {
		return err
	}
	log := d.Runs()[0].Output
	if !strings.Contains(log, "Using the built-in") {
		return errors.New("the job did not get its driver from the webhook:\n" + log)
	}
	objects, err := d.Project.Inventory(ctx)
	fmt.Printf("\nThe first job's log:\n\n%s\nIn Harvester:\n  %s\n", log, strings.Join(objects, "\n  "))
	if err != nil || !*realGuest {
		return err
	}
	return d.awaitCheckIn(ctx, machines[0])
}

func (d demo) awaitCheckIn(ctx context.Context, machine string) error {
	fmt.Print(
		"\ncloud-init now runs Rancher's bootstrap script. The agent in it is a stand-in, which only checks in.\n\n")
	return bed.Eventually(ctx, stepTimeout, func() error {
		bed.Sleep(ctx, 5*time.Second)
		plan, err := d.ReceivedPlan(ctx, machine)
		if err != nil {
			return err
		}
		fmt.Println("\nThe guest has checked in with its token, and holds this plan:")
		for _, file := range plan.Files {
			fmt.Println("  write", file.Path)
		}
		for _, instruction := range plan.Instructions {
			fmt.Println("  run", instruction.Name, instruction.Image)
		}
		return nil
	})
}

func (d demo) join(ctx context.Context) error {
	fmt.Print("\nRKE2 does not run here. A stand-in now answers Rancher's plans, and gives each running VM a node.\n\n")
	d.rke2.HoldAgents.Store(false)
	if _, err := d.AwaitReady(ctx); err != nil {
		return errors.Join(err, d.rke2.Err())
	}
	fmt.Println("\nThe cluster is Ready")
	fmt.Println("That is the stand-in's word. It proves the driver's side of Rancher's protocol,")
	fmt.Println("and nothing about RKE2, the cloud provider or CSI.")
	return nil
}

func (d demo) showCommands(ctx context.Context) error {
	return errors.Join(d.show(ctx, "rancher", "status"), d.show(ctx, "list", "--cluster", d.Name),
		d.show(ctx, "diagnose", "--cluster", d.Name))
}

func (d demo) roll(ctx context.Context) error {
	machines, err := d.AwaitReady(ctx)
	if err != nil {
		return err
	}
	// The last pool's name sorts last, and so does its machine's.
	pool, old := d.pools[len(d.pools)-1].Name, machines[len(machines)-1]
	fmt.Printf("\nGiving the pool %s a new image. Rancher adds a machine, and then removes %s.\n\n", pool, old)
	if err := d.Project.Create(ctx, d.Project.Image("next")); err != nil {
		return err
	}
	if err := d.SetField(ctx, pool, "diskInfo", d.DiskInfo("next")); err != nil {
		return err
	}
	if _, err := d.AwaitReady(ctx, old); err != nil {
		return errors.Join(err, d.rke2.Err())
	}
	fmt.Println("\nThe pool has rolled, and the cluster is Ready again.")
	return d.show(ctx, "list", "--cluster", d.Name)
}

func (d demo) delete(ctx context.Context) error {
	fmt.Printf("\nDeleting the Cluster %s.\n\n", d.Name)
	if err := d.Delete(ctx); err != nil {
		return err
	}
	if err := d.AwaitGone(ctx, stepTimeout); err != nil {
		return err
	}
	fmt.Println(
		"\nNothing is left: no VM, volume or Secret in Harvester, and no machine, job or Secret in Rancher's namespace.")
	if !*realGuest {
		fmt.Println(`The guests were simulated; "make demo-rancher GUEST=qemu" boots a real one, which checks in.`)
	}
	return nil
}
