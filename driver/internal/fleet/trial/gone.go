package trial

import (
	"cmp"
	"context"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// closeOnceGone deletes the record of a machine that was removed, when Harvester has nothing of it any more.
// A removal is content with what is going.
func (r records) closeOnceGone(ctx context.Context, own *record) error {
	waiting, cancel := context.WithTimeout(ctx, r.spec.RemoveTimeout)
	defer cancel()
	var left remains
	err := wait.PollUntilContextCancel(waiting, time.Second, true, func(ctx context.Context) (bool, error) {
		now, err := r.remainsOf(ctx, own)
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
	if err := r.store().Delete(closing, own); err != nil || len(left.names) == 0 {
		return err
	}
	return problem.New(problem.LeftInPlace, "the removal kept %s", strings.Join(left.names, ", ")).
		Advise("The warnings above say why. If you do not need these objects, delete them in Harvester.")
}

// remains are a machine's objects. isGoing says that not all of them are to stay.
type remains struct {
	names   []string
	isGoing bool
}

func note[T any](left *remains, kind string, objects ...*T) {
	for _, each := range objects {
		if object, _ := any(each).(metav1.Object); each != nil {
			left.names = append(left.names, kind+" "+object.GetNamespace()+"/"+object.GetName())
			left.isGoing = left.isGoing || !manifest.IsKept(object)
		}
	}
}

func (r records) remainsOf(ctx context.Context, own *record) (left remains, failure error) {
	namespace := r.spec.Namespace
	vm, err := r.client.VMs(namespace).Get(ctx, own.Name)
	note(&left, "VM", vm)
	failure = cmp.Or(failure, err)
	vmi, err := r.client.VMIs(namespace).Get(ctx, own.Name)
	note(&left, "VMI", vmi)
	failure = cmp.Or(failure, err)
	secret, err := r.client.Secrets(namespace).Get(ctx, manifest.SecretName(own.Name))
	note(&left, "Secret", secret)
	failure = cmp.Or(failure, err)
	for _, name := range own.machine.PVCs {
		pvc, err := r.client.PVCs(namespace).Get(ctx, name)
		note(&left, "volume", pvc)
		failure = cmp.Or(failure, err)
	}
	if !own.machine.HasRanges {
		return left, failure
	}
	for _, place := range append([]string{namespace}, own.machine.LeaseNamespaces...) {
		leases, err := r.client.ConfigMaps(place).List(ctx,
			kube.Selector{Labels: labels.Set{manifest.MachineID: own.machine.ID}}, nil)
		note(&left, "address lease", leases...)
		if !kube.Forbidden(err) { // Then it has made none there.
			failure = cmp.Or(failure, err)
		}
	}
	return left, failure
}
