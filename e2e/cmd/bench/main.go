// Command bench measures the driver, and optionally a peer, through rancher-machine on the test bed.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

var (
	peer       = flag.String("peer", "", "another harvester driver binary to measure in the same run")
	rounds     = flag.Int("rounds", 20, "samples for each timed figure")
	machines   = flag.Int("machines", 100, "machines to create at once")
	bystanders = flag.Int("bystanders", 5000, "other VMs, and as many claims, in the crowded namespace")
	fleetScale = flag.Int("fleet-scale", 10, "how many times larger the second fleet is")
	watchLooks = flag.Int("looks", 1000, "looks over which the watcher's memory is followed")
	only       = flag.String("only", "", "measure only the parts with this in their name")
	longBoot   = flag.Duration("long-boot", 200*time.Second, "the boot that shows whether requests grow with time")
)

func main() {
	flag.Parse()
	if err := benchmark(); err != nil {
		log.Fatal(err)
	}
}

func benchmark() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	testBed, err := bed.Start()
	if err != nil {
		return err
	}
	defer testBed.Close()
	subjects := []*subject{{Bed: testBed, name: "ours", dir: filepath.Join(testBed.Dir, "ours")}}
	err = install(filepath.Join(testBed.Root, "bin", bed.DriverName), subjects[0].dir)
	if *peer != "" {
		subjects = append(subjects, &subject{Bed: testBed, name: "peer", dir: filepath.Join(testBed.Dir, "peer")})
		err = errors.Join(err, install(*peer, subjects[1].dir))
	}
	if err != nil {
		return err
	}

	fmt.Printf("Simulated guests on the test bed; %s/%s, %d CPUs.\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	var failures []error // One part that fails must not cost the figures of the others.
	// The crowds come last, because they stay.
	for _, part := range []struct {
		name    string
		measure func(*subject, context.Context) error
	}{
		{"bounds", (*subject).bounds},
		{"a plan", (*subject).plan},
		{"one machine at a time", (*subject).lifecycles},
		{"the webhook", (*subject).webhook},
		{"final failures", (*subject).finalFailures},
		{"a slow link", (*subject).slowLink},
		{"a long boot", (*subject).longBoot},
		{"many machines at once", (*subject).manyAtOnce},
		{"a crowded namespace", (*subject).crowdedNamespace},
		{"the watcher", (*subject).watcher},
		{"a fleet", (*subject).fleetCommands},
		{"a guest cluster", (*subject).guestCluster},
	} {
		if !strings.Contains(part.name, *only) {
			continue
		}
		for _, s := range subjects {
			fmt.Fprintf(os.Stderr, "Measuring %s: %s\n", s.name, part.name)
			if err := part.measure(s, ctx); err != nil && s.name == "ours" {
				fmt.Fprintf(os.Stderr, "It failed: %.300v\n", err)
				failures = append(failures, fmt.Errorf("%s: %w", part.name, err))
			} else if err != nil {
				fmt.Fprintf(os.Stderr, "The peer failed: %.300v\n", err)
			}
		}
	}
	return errors.Join(append(failures, printFigures(subjects))...)
}

// install writes a driver in small pieces, as a job's download does. Linux may cache the
// linker's own output in pages of 2 MiB, and then counts all of one that a process has touched.
func install(binary, dir string) error {
	content, err := os.ReadFile(binary)
	if err := errors.Join(err, os.Mkdir(dir, 0o755)); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(dir, bed.DriverName), os.O_CREATE|os.O_WRONLY, 0o755)
	if err != nil {
		return err
	}
	for piece := range slices.Chunk(content, 32<<10) {
		_, writeErr := file.Write(piece)
		err = errors.Join(err, writeErr)
	}
	return errors.Join(err, file.Close())
}
