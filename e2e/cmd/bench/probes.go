package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
)

// subject is a driver under measurement.
type subject struct {
	*bed.Bed
	name, dir string
	figures   []*figure
	// rancher writes Rancher's objects, once a part has needed them.
	rancher *fleet.Fleet
	site    *site
}

const machineName = "demo-web-aaaaa-bbbbb"

func (s *subject) project(ctx context.Context, name string) (*bed.Project, error) {
	return s.NewProject(ctx, s.name+"-"+name)
}

func (s *subject) startRancher(ctx context.Context) (err error) {
	if s.rancher == nil {
		s.rancher, err = fleet.Start(ctx, s.Bed, "v1beta2")
	}
	return err
}

func (s *subject) machine(project *bed.Project, name string) *bed.Machine {
	machine := project.Machine(name)
	machine.DriverDir = s.dir
	return machine
}

// run is what one run of rancher-machine cost.
type run struct {
	began, ended, lastProgress time.Time
	peakMiB                    float64 // The largest of its plugins, on Linux.
	err                        error
}

func measure(command *exec.Cmd) (r run) {
	output, err := command.StdoutPipe()
	var errorText bytes.Buffer
	command.Stderr = &errorText
	r.began = time.Now()
	r.err = cmp.Or(err, command.Start())
	if r.err != nil {
		return r
	}
	peak := followPeak(usualInterval, func() int64 { return childrensPeakKiB(command.Process.Pid) })
	for lines := bufio.NewScanner(output); lines.Scan(); {
		r.lastProgress = time.Now()
	}
	if err := command.Wait(); err != nil {
		r.err = fmt.Errorf("%w: %s", err, &errorText)
	}
	r.ended = time.Now()
	r.peakMiB = peak()
	return r
}

const usualInterval = 20 * time.Millisecond

// followPeak reads a figure in KiB until the returned function is called, which gives the largest in MiB.
func followPeak(interval time.Duration, read func() int64) func() float64 {
	var peak atomic.Int64
	exited := make(chan struct{})
	go func() {
		for {
			select {
			case <-exited:
				return
			case <-time.After(interval):
				peak.Store(max(peak.Load(), read()))
			}
		}
	}()
	return func() float64 {
		close(exited)
		return float64(peak.Load()) / 1024
	}
}

// peakKiB is 0 between fork and exec, when a process still shows its parent's name and memory.
func peakKiB(process, parent string) (kibibytes int64) {
	status, _ := os.ReadFile("/proc/" + process + "/status")
	if match := highWaterMark.FindSubmatch(status); match != nil && !bytes.Contains(status, []byte(parent)) {
		kibibytes, _ = strconv.ParseInt(string(match[1]), 10, 64)
	}
	return kibibytes
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s+(\d+)`)

func childrensPeakKiB(parent int) (peak int64) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			peak = max(peak, peakKiB(child, "rancher-machine"))
		}
	}
	return peak
}

// watchDeletions returns a function that waits for a machine's VM, VMI, PVC and
// Secret to be deleted, and tells when the API server announced the last.
func watchDeletions(ctx context.Context, project *bed.Project) (func() time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	var (
		watching sync.WaitGroup
		times    [4]time.Time
	)
	for i, list := range []client.ObjectList{
		&kubevirtv1.VirtualMachineList{}, &kubevirtv1.VirtualMachineInstanceList{},
		&corev1.PersistentVolumeClaimList{}, &corev1.SecretList{},
	} {
		watcher, err := project.Admin.Watch(ctx, list, client.InNamespace(project.Namespace),
			&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
		if err != nil {
			cancel()
			return nil, err
		}
		if project.Admin.List(ctx, list, client.InNamespace(project.Namespace)) == nil && meta.LenList(list) == 0 {
			continue // A peer may have no Secret.
		}
		watching.Go(func() {
			for event := range watcher.ResultChan() {
				if event.Type == watch.Deleted {
					times[i] = time.Now()
					return
				}
			}
		})
	}
	return func() time.Time {
		defer cancel()
		watching.Wait()
		return slices.MaxFunc(times[:], time.Time.Compare)
	}, nil
}
