package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
)

// One fleet's size, and the delay of every request.
const (
	fleetClusters   = 30
	poolsOfCluster  = 3
	fleetMachines   = 400
	volumesOfEach   = 5 // Its disk, three of the CSI driver's, and one that an earlier machine has left.
	fleetRoundTrip  = 50 * time.Millisecond
	modelMachine    = "model-pool-x7k2p-q9z4m"
	modelsNamespace = "ours-model"
)

// site is a stand-in Rancher's fleet. Each cluster has its own namespace and credential in Harvester.
type site struct {
	*subject
	operator *bed.Project
	projects []*bed.Project
	// model is a real machine as JSON, of which the others are copies.
	model struct{ vm, vmi, state, key []byte }
}

func delayed(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
	time.Sleep(fleetRoundTrip)
	forward.ServeHTTP(w, r)
}

func (s *subject) newSite(ctx context.Context) (_ *site, err error) {
	if s.site != nil {
		return s.site, nil
	}
	f := &site{subject: s}
	if err = s.startRancher(ctx); err != nil {
		return nil, err
	}
	if f.operator, err = s.project(ctx, "operator"); err != nil {
		return nil, err
	}
	f.operator.Intercept(delayed)
	s.site = f
	return f, errors.Join(
		f.operator.Grant(ctx, "harvester-driver-list", "harvester-driver-examine"), f.makeModel(ctx),
		os.WriteFile(f.kubeconfig(), []byte(f.operator.Kubeconfig()), 0o600))
}

func (f *site) kubeconfig() string { return filepath.Join(f.Dir, "operator.kubeconfig") }

func (s *subject) fleetCommands(ctx context.Context) error {
	if s.name != "ours" {
		return nil
	}
	f, err := s.newSite(ctx)
	if err != nil {
		return err
	}
	for _, scale := range slices.Compact([]int{1, *fleetScale}) {
		if err := f.grow(ctx, scale); err != nil {
			return err
		}
		for _, command := range []string{"list", "leftovers", "doctor"} {
			for range 3 {
				if err := f.measureCommand(ctx, command, scale); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (f *site) makeModel(ctx context.Context) error {
	project, err := f.project(ctx, "model")
	if err != nil {
		return err
	}
	machine := f.machine(project, modelMachine)
	machine.Options["cluster-name"] = "model"
	if err := machine.Create(ctx).Err(); err != nil {
		return err
	}
	vm, err := machine.VM(ctx)
	vmi := &kubevirtv1.VirtualMachineInstance{}
	if err := cmp.Or(err, f.Admin.Get(ctx, client.ObjectKeyFromObject(vm), vmi)); err != nil {
		return err
	}
	var failures [4]error
	f.model.vm, failures[0] = json.Marshal(vm)
	f.model.vmi, failures[1] = json.Marshal(vmi)
	f.model.state, failures[2] = os.ReadFile(machine.File("config.json"))
	f.model.key, failures[3] = os.ReadFile(machine.File("id_rsa"))
	return errors.Join(failures[:]...)
}

func (f *site) grow(ctx context.Context, scale int) error {
	var filling errgroup.Group
	filling.SetLimit(8)
	for n := len(f.projects); n < scale*fleetClusters; n++ {
		project, err := f.project(ctx, fmt.Sprintf("fleet-%d", n))
		if err != nil {
			return err
		}
		project.Intercept(delayed)
		f.projects = append(f.projects, project)
		filling.Go(func() error { return f.addCluster(ctx, project, n) })
	}
	return filling.Wait()
}

func (f *site) addCluster(ctx context.Context, project *bed.Project, n int) error {
	cluster := fmt.Sprintf("shop%d", n)
	options := project.Machine("any").Options
	pools := make([]fleet.Pool, poolsOfCluster)
	for i := range pools {
		pools[i] = fleet.Pool{Name: fmt.Sprintf("pool%d", i), Fields: map[string]string{
			"vmNamespace": project.Namespace, "diskInfo": options["disk-info"], "networkInfo": options["network-info"],
		}}
	}
	pools[0].Fields["userData"] = "#cloud-config\n#harvester ip-range: 198.51.100.10-198.51.100.90/24\n" +
		"#harvester gateway: 198.51.100.1\n"
	if err := f.Create(ctx,
		fleet.ClusterObjects(fleet.Workspace, cluster, project.Kubeconfig(), pools...)...); err != nil {
		return err
	}
	for i := n * fleetMachines / fleetClusters; i < (n+1)*fleetMachines/fleetClusters; i++ {
		if err := f.addMachine(ctx, project, cluster, pools[i%len(pools)].Name, i); err != nil {
			return err
		}
	}
	return nil
}

// addMachine marks its objects as bystanders, which the bed's controllers do not see.
func (f *site) addMachine(ctx context.Context, project *bed.Project, cluster, pool string, i int) error {
	name := fmt.Sprintf("%s-%s-x7k2p-%05d", cluster, pool, i)
	rename := strings.NewReplacer(modelMachine, name, modelsNamespace, project.Namespace, `"model"`, `"`+cluster+`"`)
	vm := &kubevirtv1.VirtualMachine{}
	vmi := &kubevirtv1.VirtualMachineInstance{}
	if err := errors.Join(json.Unmarshal([]byte(rename.Replace(string(f.model.vm))), vm),
		json.Unmarshal([]byte(rename.Replace(string(f.model.vmi))), vmi)); err != nil {
		return err
	}
	marks := map[string]string{bed.BystanderLabel: "true"}
	objects := []client.Object{
		project.PVC(vm.Spec.Template.Spec.Volumes[1].PersistentVolumeClaim.ClaimName, marks),
		project.PVC(fmt.Sprintf("%s-%s-zzzzz-%05d-disk-0-9zxpj", cluster, pool, i), marks),
	}
	for len(objects) < volumesOfEach {
		pvc := project.PVC(fmt.Sprintf("pvc-%08d-0000-0000-0000-%012d", i, len(objects)), marks)
		bed.Attach(vm, pvc.Name, true)
		objects = append(objects, pvc)
	}
	for _, object := range []client.Object{vm, vmi} {
		object.GetLabels()[bed.BystanderLabel] = "true"
		object.SetResourceVersion("")
		object.SetFinalizers(nil)
	}
	if err := f.Create(ctx, append(objects, vm)...); err != nil {
		return err
	}
	vmi.OwnerReferences[0].UID = vm.UID
	files := map[string][]byte{"config.json": []byte(rename.Replace(string(f.model.state))), "id_rsa": f.model.key}
	return f.Create(ctx, append(f.rancher.MachineObjects(fleet.Machine{
		Cluster: cluster,
		Pool:    pool,
		Name:    name,
		Joined:  true,
		Files:   files,
	}), vmi)...)
}

func (f *site) measureCommand(ctx context.Context, name string, scale int) error {
	more := map[string][]string{"doctor": {"--details"}}[name]
	output, err := f.measure(ctx, fmt.Sprintf("%s of %d machines", name, scale*fleetMachines),
		append([]string{name, "--all"}, more...)...)
	// Each command has one line for each machine.
	marker := map[string]string{"list": " host-1 ", "leftovers": "/volume/", "doctor": " would delete the VM, "}[name]
	if lines := strings.Count(output, marker); err != nil || lines != scale*fleetMachines {
		return fmt.Errorf("%s printed %d of its lines: %w\n%.2000s", name, lines, err, output)
	}
	return nil
}

// measure runs one of the commands as the operator, and records what it cost.
func (f *site) measure(ctx context.Context, figure string, args ...string) (string, error) {
	countRequests := func() (count int) {
		for _, project := range append(f.projects, f.operator) {
			count += len(project.TakeCalls())
		}
		return count
	}
	countRequests()
	var output bytes.Buffer
	command := exec.CommandContext(ctx, filepath.Join(f.dir, bed.DriverName),
		append(args, "--rancher-kubeconfig", f.kubeconfig())...)
	command.Stdout = &output
	command.Stderr = &output
	began := time.Now()
	if err := command.Start(); err != nil {
		return "", err
	}
	peak := followPeak(usualInterval, func() int64 { return peakKiB(strconv.Itoa(command.Process.Pid), "bench") })
	err := command.Wait()
	f.recordTime(figure, time.Since(began), 0)
	f.record(figure+": CPU", "ms", (command.ProcessState.UserTime()+command.ProcessState.SystemTime()).Seconds()*1000)
	f.record(figure+": peak memory", "MiB", peak())
	f.record(figure+": requests", "", float64(countRequests()))
	return output.String(), err
}
