package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/local"
)

const (
	watchInterval = 30 * time.Second
	// recording is a healthy cluster "shop" with three pools, as Rancher's own controllers have written it.
	recording = "driver/internal/fleet/diagnose/testdata/life/rolled.jsonl"
)

var recordedAddress = regexp.MustCompile(`192\.0\.2\.\d+`)

// watchedSite is a Rancher of its own, filled with copies of the recording.
type watchedSite struct {
	*subject
	bed      *bed.Bed
	watcher  *bed.Project
	clusters int
	// objects are the recording's as JSON. Those of one machine are apart, and are copied for each.
	objects, ofMachine []string
	machine            string
}

func (s *subject) watcher(ctx context.Context) (err error) {
	if s.name != "ours" {
		return nil
	}
	w := &watchedSite{subject: s}
	if w.bed, err = bed.Start(); err != nil {
		return err
	}
	defer w.bed.Close()
	if err := errors.Join(w.start(ctx), w.readRecording()); err != nil {
		return err
	}
	for _, scale := range slices.Compact([]int{1, *fleetScale}) {
		if err := w.grow(ctx, scale); err != nil {
			return err
		}
		looks := 10
		if scale == 1 {
			looks = *watchLooks
		}
		if err := w.measure(ctx, fmt.Sprintf("watcher of %d machines", scale*fleetMachines), looks); err != nil {
			return err
		}
	}
	return nil
}

// start adds Rancher's kinds, and a user with the rights that the chart gives the watcher by default.
func (w *watchedSite) start(ctx context.Context) error {
	records, err := fleet.Start(ctx, w.bed, "v1beta1")
	if err != nil {
		return err
	}
	if w.watcher, err = w.bed.NewProject(ctx, "watcher"); err != nil {
		return err
	}
	var rights struct{ Always, Repair []rbacv1.PolicyRule }
	err = errors.Join(records.AddScalingKinds(ctx),
		bed.DecodeFile(filepath.Join(w.Root, "package/chart/files/watch-rights.yaml"), &rights))
	role := &rbacv1.ClusterRole{Rules: slices.Concat(rights.Always, rights.Repair)}
	role.Name = "watch"
	return errors.Join(err, w.bed.Create(ctx, append(fleet.RancherObjects(), role)...), w.watcher.Grant(ctx, role.Name))
}

func (w *watchedSite) readRecording() error {
	text, err := os.ReadFile(filepath.Join(w.Root, recording))
	for line := range strings.Lines(string(text)) {
		var entry struct {
			API, Key string
			Object   json.RawMessage
		}
		err = errors.Join(err, json.Unmarshal([]byte(line), &entry))
		if entry.API != "rancher" {
			continue
		}
		switch kind, name := filepath.Base(filepath.Dir(entry.Key)), filepath.Base(entry.Key); kind {
		case "jobs", "pods", "events": // Rancher deletes a job soon after its machine has joined.
		case "machines", "harvestermachines":
			if strings.HasPrefix(name, "shop-web-") {
				w.machine, w.ofMachine = name, append(w.ofMachine, string(entry.Object))
			}
		default:
			w.objects = append(w.objects, string(entry.Object))
		}
	}
	return err
}

func (w *watchedSite) grow(ctx context.Context, scale int) error {
	var filling errgroup.Group
	filling.SetLimit(8)
	for ; w.clusters < scale*fleetClusters; w.clusters++ {
		n, texts := w.clusters, slices.Clone(w.objects)
		for i := n * fleetMachines / fleetClusters; i < (n+1)*fleetMachines/fleetClusters; i++ {
			for _, text := range w.ofMachine {
				text = recordedAddress.ReplaceAllString(text, fmt.Sprintf("198.18.%d.%d", i/250, 1+i%250))
				texts = append(texts, strings.ReplaceAll(text, w.machine, fmt.Sprintf("shop-web-x7k2p-%05d", i)))
			}
		}
		for _, text := range texts {
			filling.Go(func() error { return w.store(ctx, strings.ReplaceAll(text, "shop", fmt.Sprint("shop", n))) })
		}
	}
	return filling.Wait()
}

func (w *watchedSite) store(ctx context.Context, text string) error {
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON([]byte(text)); err != nil {
		return err
	}
	object.SetOwnerReferences(nil) // The garbage collector would not find the owners.
	status := object.Object["status"]
	if err := w.bed.Admin.Create(ctx, object); err != nil || object.GetKind() != "Cluster" {
		return err
	}
	object.Object["status"] = status
	return w.bed.Admin.Status().Update(ctx, object)
}

// measure has the watcher look without a pause, and works out its share of a core at the usual interval.
func (w *watchedSite) measure(ctx context.Context, figure string, looks int) error {
	address, kubeconfig := fmt.Sprint("127.0.0.1:", local.FreePort()), filepath.Join(w.bed.Dir, "watcher.kubeconfig")
	if err := os.WriteFile(kubeconfig, []byte(w.watcher.Kubeconfig()), 0o600); err != nil {
		return err
	}
	command := exec.Command(filepath.Join(w.dir, bed.DriverName),
		"rancher", "watch", "--rancher-kubeconfig", kubeconfig, "--listen", address, "--interval", "1ms")
	stop, err := w.bed.Launch("watch", command)
	defer stop()
	var metrics string
	value := func(name string) float64 {
		match := regexp.MustCompile(`(?m)^` + name + ` (\S+)$|\z`).FindStringSubmatch(metrics)
		number, _ := strconv.ParseFloat(match[1], 64)
		return number
	}
	const count, cpu = "harvester_driver_looks_total", "process_cpu_seconds_total"
	var firstCount, firstCPU float64
	for w.watcher.TakeCalls(); err == nil && value(count) < float64(looks) && bed.Sleep(ctx, time.Second); {
		metrics, err = local.Get("http://" + address + "/metrics")
		if firstCount == 0 {
			firstCount, firstCPU = value(count), value(cpu)
		}
		if quarter := int(value(count)) * 4 / looks; looks >= 100 && quarter < 4 {
			w.record(fmt.Sprintf("%s: memory in looks %d to %d", figure, quarter*looks/4, (quarter+1)*looks/4),
				"MiB", value("process_resident_memory_bytes")/(1<<20))
		}
	}
	if complete := strings.Count(metrics, `workspace="fleet-default"} 0`); err != nil || complete != 2*w.clusters {
		return errors.Join(err, fmt.Errorf("the watcher has not read each cluster:\n%s", w.bed.LogTail("watch")))
	}
	perLook := (value(cpu) - firstCPU) / (value(count) - firstCount)
	w.record(figure+": CPU of one look", "ms", perLook*1000)
	w.record(figure+": share of one core", "%", 100*perLook/watchInterval.Seconds())
	w.record(figure+": peak memory", "MiB", float64(peakKiB(strconv.Itoa(command.Process.Pid), "bench"))/1024)
	calls := w.watcher.TakeCalls()
	w.record(figure+": requests of one look", "", float64(len(calls))/value(count))
	writes := slices.DeleteFunc(calls, func(call bed.Call) bool { return !call.Writes() })
	w.record(figure+": writes", "", float64(len(writes)))
	return nil
}
