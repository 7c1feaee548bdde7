package e2e

import (
	"bufio"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/rpc"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rancher/machine/libmachine/drivers/plugin/localbinary"
	rpcdriver "github.com/rancher/machine/libmachine/drivers/rpc"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

const (
	machineName = "demo-web-aaaaa-bbbbb"
	waitTimeout = 60 * time.Second

	harvestersCleanup = "wrangler.cattle.io/VMController.CleanupPVCAndSnapshot"
)

// fixture is one machine in a project of its own, with assertions.
type fixture struct {
	*bed.Machine
	t   *testing.T
	ctx context.Context
}

// setUp also makes the test parallel. A table with short timeouts leaves out t.Parallel at its top,
// so that its cases share the cores only with each other.
func setUp(t *testing.T) *fixture {
	t.Parallel()
	return newFixture(t)
}

func newFixture(t *testing.T) *fixture {
	return fixtureIn(t, fmt.Sprintf("project-%d", projects.Add(1)))
}

func fixtureIn(t *testing.T, namespace string) *fixture {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	t.Cleanup(cancel)
	project, err := testBed.NewProject(ctx, namespace)
	require.NoError(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			left, _ := project.Inventory(context.Background())
			t.Logf("in the project: %v\nlast requests: %v", left, project.TakeCalls())
			if vm, err := project.Machine(machineName).VM(context.Background()); err == nil {
				status, _ := json.Marshal(vm.Status)
				t.Logf("the VM's status: %s", status)
			}
		}
	})
	return &fixture{project.Machine(machineName), t, ctx}
}

// sibling is another machine in the same project.
func (f *fixture) sibling(name string) *fixture { return &fixture{f.Project.Machine(name), f.t, f.ctx} }

func (f *fixture) succeeds(result bed.Result, texts ...string) string {
	f.t.Helper()
	require.NoError(f.t, result.Err())
	return f.says(result, texts)
}

// fails also checks that the texts are within what Rancher shows.
func (f *fixture) fails(result bed.Result, texts ...string) string {
	f.t.Helper()
	require.NotZero(f.t, result.ExitCode, result.Output)
	result.Output = result.Output[max(0, len(result.Output)-4096):]
	return f.says(result, texts)
}

func (f *fixture) says(result bed.Result, texts []string) string {
	f.t.Helper()
	for _, text := range texts {
		require.Contains(f.t, result.Output, text)
	}
	for _, unwanted := range []string{
		f.Token(), "panic", "the driver crashed", "Trying to access option", "Closing plugin",
	} {
		require.NotContains(f.t, result.Output, unwanted)
	}
	return result.Output
}

func (f *fixture) create(texts ...string) string {
	f.t.Helper()
	output := f.succeeds(f.Create(f.ctx), texts...)
	f.awaitControllers()
	return output
}

// awaitControllers waits until KubeVirt and Harvester have caught up with a VM that runs. The driver goes by the VMI.
func (f *fixture) awaitControllers() {
	f.t.Helper()
	f.eventually(func() bool {
		vm := f.vm()
		runs := vm.Status.Ready && vm.Status.PrintableStatus == kubevirtv1.VirtualMachineStatusRunning
		return runs && len(vm.Status.StateChangeRequests) == 0 && slices.Contains(vm.Finalizers, harvestersCleanup)
	})
}

// refused expects create to fail before any write.
func (f *fixture) refused(texts ...string) string {
	f.t.Helper()
	f.TakeCalls()
	output := f.fails(f.Create(f.ctx), texts...)
	require.Empty(f.t, writes(f.TakeCalls()))
	return output
}

func writes(calls []bed.Call) []bed.Call {
	return slices.DeleteFunc(calls, func(call bed.Call) bool {
		return slices.Contains([]string{"get", "list", "watch"}, call.Verb)
	})
}

// remove expects rm to succeed, and the project then to hold only what is named.
func (f *fixture) remove(left ...string) string {
	f.t.Helper()
	output := f.succeeds(f.Remove(f.ctx))
	f.holds(left...)
	return output
}

func (f *fixture) inventory() []string {
	names, err := f.Inventory(f.ctx)
	require.NoError(f.t, err)
	return names
}

func (f *fixture) holds(names ...string) {
	f.t.Helper()
	require.ElementsMatch(f.t, names, f.inventory())
}

func (f *fixture) eventually(done func() bool) {
	f.t.Helper()
	require.Eventually(f.t, done, waitTimeout, 25*time.Millisecond)
}

func (f *fixture) add(objects ...client.Object) {
	f.t.Helper()
	require.NoError(f.t, f.Bed.Create(f.ctx, objects...))
}

func (f *fixture) vm() *kubevirtv1.VirtualMachine {
	f.t.Helper()
	vm, err := f.VM(f.ctx)
	require.NoError(f.t, err)
	return vm
}

func (f *fixture) vmi() *kubevirtv1.VirtualMachineInstance {
	f.t.Helper()
	vmi := &kubevirtv1.VirtualMachineInstance{}
	require.NoError(f.t, f.Admin.Get(f.ctx, client.ObjectKey{Namespace: f.Namespace, Name: f.Name}, vmi))
	return vmi
}

func (f *fixture) vmiSpec() kubevirtv1.VirtualMachineInstanceSpec {
	return f.vm().Spec.Template.Spec
}

func (f *fixture) changeVM(change func(*kubevirtv1.VirtualMachine)) {
	f.t.Helper()
	vm := f.vm()
	require.NoError(f.t, f.Change(f.ctx, vm, func() { change(vm) }))
}

func (f *fixture) changeVMI(change func(*kubevirtv1.VirtualMachineInstance)) {
	f.t.Helper()
	vmi := &kubevirtv1.VirtualMachineInstance{ObjectMeta: f.Meta(f.Name)}
	require.NoError(f.t, f.Change(f.ctx, vmi, func() { change(vmi) }))
}

// deleteVMByHand is kubectl delete, which leaves the PVCs.
func (f *fixture) deleteVMByHand() {
	f.t.Helper()
	require.NoError(f.t, f.Admin.Delete(f.ctx, f.vm()))
	f.eventually(func() bool { return !slices.Contains(f.inventory(), "VirtualMachine/"+f.Name) })
}

// PVC reads the PVC of the machine's disk at an index of disk-info.
func (f *fixture) pvc(index int) *corev1.PersistentVolumeClaim {
	f.t.Helper()
	pvc := &corev1.PersistentVolumeClaim{}
	name := f.vmiSpec().Volumes[1+index].PersistentVolumeClaim.ClaimName
	require.NoError(f.t, f.Admin.Get(f.ctx, client.ObjectKey{Namespace: f.Namespace, Name: name}, pvc))
	return pvc
}

func (f *fixture) secret() *corev1.Secret {
	f.t.Helper()
	secret := &corev1.Secret{}
	require.NoError(f.t,
		f.Admin.Get(f.ctx, client.ObjectKey{Namespace: f.Namespace, Name: f.Name + "-cloudinit"}, secret))
	return secret
}

// saved returns the driver's part of what rancher-machine stored.
func (f *fixture) saved() map[string]any {
	f.t.Helper()
	var host struct{ Driver map[string]any }
	require.NoError(f.t, json.Unmarshal(f.read(f.File("config.json")), &host))
	return host.Driver
}

func (f *fixture) read(file string) []byte {
	f.t.Helper()
	content, err := os.ReadFile(file)
	require.NoError(f.t, err)
	return content
}

func (f *fixture) write(name string, content []byte) string {
	f.t.Helper()
	file := filepath.Join(f.Store, name)
	require.NoError(f.t, os.MkdirAll(filepath.Dir(file), 0o755))
	require.NoError(f.t, os.WriteFile(file, content, 0o644))
	return file
}

// reachable lets commands that log in to the guest reach the stand-in on loopback.
func (f *fixture) reachable() { f.Options["ssh-port"] = strconv.Itoa(f.ServeSSH(f.ctx)) }

func (f *fixture) guest(guest bed.Guest) { f.Play(bed.Script{Guest: guest}) }

// reports is a guest that runs and lists these interfaces.
func reports(interfaces ...kubevirtv1.VirtualMachineInstanceNetworkInterface) bed.Guest {
	return func(ctx context.Context, i *bed.VMI) {
		i.Run(ctx)
		i.Report(ctx, interfaces...)
	}
}

// answer has handler take the first requests that are named like "create virtualmachines",
// or all of them if times is negative. It returns a count of those that were seen.
func (f *fixture) answer(request string, times int, handler bed.Interceptor) *atomic.Int32 {
	seen := &atomic.Int32{}
	f.Intercept(func(w http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
		if strings.HasPrefix(call.String()+"$", request) {
			if n := int(seen.Add(1)); times < 0 || n <= times {
				handler(w, r, call, forward)
				return
			}
		}
		forward.ServeHTTP(w, r)
	})
	return seen
}

func withStatus(code int, message string) bed.Interceptor {
	return func(w http.ResponseWriter, _ *http.Request, _ bed.Call, _ http.Handler) {
		bed.WriteStatus(w, &apierrors.StatusError{
			ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: int32(code), Message: message},
		})
	}
}

func withText(code int, text string) bed.Interceptor {
	return func(w http.ResponseWriter, _ *http.Request, _ bed.Call, _ http.Handler) { http.Error(w, text, code) }
}

func asRancher(refusal error) bed.Interceptor {
	return func(w http.ResponseWriter, _ *http.Request, _ bed.Call, _ http.Handler) {
		bed.RefuseAsRancher(w, refusal)
	}
}

// takeEffect lets a request do its work unheard. A watch has none to do, and would never end.
func takeEffect(r *http.Request, call bed.Call, forward http.Handler) {
	if call.Verb != "watch" {
		forward.ServeHTTP(httptest.NewRecorder(), r)
	}
}

func loseReply(_ http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
	takeEffect(r, call, forward)
	panic(http.ErrAbortHandler)
}

func toBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// plugin starts the driver as rancher-machine does, with the saved state, for
// the calls that rancher-machine would refuse to make or follow with SSH.
func (f *fixture) plugin() *rpcdriver.RPCClientDriver {
	f.t.Helper()
	command := f.Program(f.ctx, filepath.Join(f.DriverDir, bed.DriverName))
	command.Env = append(command.Env, localbinary.PluginEnvKey+"="+localbinary.PluginEnvVal)
	output, err := command.StdoutPipe()
	require.NoError(f.t, err)
	require.NoError(f.t, command.Start())
	go func() {
		<-f.ctx.Done()
		_ = command.Wait()
	}()
	address, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(f.t, err)
	connection, err := rpc.DialHTTP("tcp", strings.TrimSpace(address))
	require.NoError(f.t, err)
	driver := &rpcdriver.RPCClientDriver{Client: rpcdriver.NewInternalClient(connection)}
	go func() {
		for bed.Sleep(f.ctx, time.Second) {
			_ = driver.Client.Call(rpcdriver.HeartbeatMethod, struct{}{}, nil)
		}
	}()
	saved, err := json.Marshal(f.saved())
	require.NoError(f.t, err)
	require.NoError(f.t, driver.SetConfigRaw(saved))
	return driver
}

// refuse fails the controllers' first requests that are named like "create virtualmachineinstances",
// or all of them if times is negative.
func refuse(request string, times int, message string) func(bed.Call) *apierrors.StatusError {
	var seen atomic.Int32
	return func(call bed.Call) *apierrors.StatusError {
		if !strings.HasPrefix(call.String()+"$", request) {
			return nil
		}
		if times >= 0 && int(seen.Add(1)) > times {
			return nil
		}
		return &apierrors.StatusError{
			ErrStatus: metav1.Status{
				Status:  metav1.StatusFailure,
				Code:    http.StatusInternalServerError,
				Message: message,
			},
		}
	}
}
