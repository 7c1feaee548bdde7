package trial

import (
	"cmp"
	"context"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// deleteOnceGone waits until a removed machine's objects are gone, and then deletes its marker.
// Remove alone returns as soon as they are being deleted.
func (s markerStore) deleteOnceGone(ctx context.Context, marker *corev1.ConfigMap, m ownership.SavedMachine) error {
	waiting, cancel := context.WithTimeout(ctx, s.spec.RemoveTimeout)
	defer cancel()
	var left remains
	err := wait.PollUntilContextCancel(waiting, time.Second, true, func(ctx context.Context) (bool, error) {
		now, err := s.remainsOf(ctx, m)
		if err == nil {
			left = now
		}
		return !left.isGoing, err
	})
	if err != nil && !left.isGoing {
		return err
	}
	if left.isGoing {
		return problem.New(problem.LeftInPlace, "Harvester is still deleting %s", strings.Join(left.names, ", ")).
			Advise("Run this command with --clean.")
	}
	closing, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := s.configMaps().Delete(closing, marker); err != nil || len(left.names) == 0 {
		return err
	}
	return problem.New(problem.LeftInPlace, "the removal kept %s", strings.Join(left.names, ", ")).
		Advise("The warnings above say why. If you do not need these objects, delete them in Harvester.")
}

// remains are a machine's objects that still exist. isGoing means that at least one is not marked as kept.
type remains struct {
	names   []string
	isGoing bool
}

func addRemains[T any](left *remains, kind string, objects ...*T) {
	for _, each := range objects {
		if object, _ := any(each).(metav1.Object); each != nil {
			left.names = append(left.names, kind+" "+object.GetNamespace()+"/"+object.GetName())
			left.isGoing = left.isGoing || !manifest.IsKept(object)
		}
	}
}

func (s markerStore) remainsOf(ctx context.Context, m ownership.SavedMachine) (left remains, failure error) {
	namespace := s.spec.Namespace
	vm, vmErr := s.client.VMs(namespace).Get(ctx, m.Name)
	addRemains(&left, "VM", vm)
	vmi, vmiErr := s.client.VMIs(namespace).Get(ctx, m.Name)
	addRemains(&left, "VMI", vmi)
	secret, secretErr := s.client.Secrets(namespace).Get(ctx, manifest.SecretName(m.Name))
	addRemains(&left, "Secret", secret)
	failure = cmp.Or(vmErr, vmiErr, secretErr)
	for _, name := range m.PVCs {
		pvc, err := s.client.PVCs(namespace).Get(ctx, name)
		addRemains(&left, "volume", pvc)
		failure = cmp.Or(failure, err)
	}
	if !m.HasRanges {
		return left, failure
	}
	for _, leaseNamespace := range append([]string{namespace}, m.LeaseNamespaces...) {
		leases, err := s.client.ConfigMaps(leaseNamespace).List(ctx,
			kube.Selector{Labels: labels.Set{manifest.MachineID: m.ID}}, nil)
		addRemains(&left, "address lease", leases...)
		if !kube.Forbidden(err) { // Without rights there, the machine has no lease there.
			failure = cmp.Or(failure, err)
		}
	}
	return left, failure
}
