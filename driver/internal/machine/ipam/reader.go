package ipam

import (
	"context"
	"maps"
	"net/netip"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/guest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/status"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// readsAtOnce bounds the requests for a user of many namespaces.
const readsAtOnce = 8

// Reader finds the addresses that are in use, for create, doctor and list alike.
// It caches its reads across pools. Its zero value is ready to use.
type Reader struct {
	leases, vms, vmis kube.Memo[usage]
	namespaces        kube.Memo[[]string]
	secrets, unshared kube.Memo[[]netip.Addr]
	networks          kube.Memo[*kube.Network]
	balancerPools     kube.Memo[[]*balancerPool]
	mayLease          kube.Memo[bool]
}

// reading is one call of Read.
type reading struct {
	*Reader
	client    *kube.Client
	namespace string
	nics      []spec.NIC

	mutex sync.Mutex // Guards the book.
	book  Book
}

// Read returns the addresses that a machine with these NICs must avoid.
// It looks in every namespace that the credential can read.
func (r *Reader) Read(ctx context.Context, client *kube.Client, namespace string, nics []spec.NIC) (Book, error) {
	nics = slices.DeleteFunc(slices.Clone(nics), func(nic spec.NIC) bool { return len(nic.Ranges) == 0 })
	run := &reading{Reader: r, client: client, namespace: namespace, nics: nics, book: NewBook()}
	err := parallel.All(func() error { return run.readPools(ctx) }, func() error { return run.readUsage(ctx) }).First()
	return run.book, err
}

func (r *reading) readUsage(ctx context.Context) error {
	// The leases come first, since a shared one names another namespace that uses the network.
	if err := r.scan(ctx, &r.leases, r.readLeases, true); err != nil {
		return err
	}
	err := parallel.All(
		func() error { return r.scan(ctx, &r.vmis, r.readVMIs, false) },
		func() error { return r.scan(ctx, &r.vms, r.readVMs, true) },
	).First()
	if err != nil {
		return err
	}
	return r.readCopies(ctx)
}

// scan reads one kind in all namespaces or, if that is forbidden, in each known namespace that allows it.
// With isNeeded, the machine's own namespace must be readable.
func (r *reading) scan(
	ctx context.Context, memo *kube.Memo[usage], read func(context.Context, string) (usage, error), isNeeded bool,
) error {
	readOne := func(namespace string) error {
		found, err := memo.Common(r.client, namespace, func() (usage, error) { return read(ctx, namespace) })
		if err == nil {
			r.mutex.Lock()
			defer r.mutex.Unlock()
			r.book.used.merge(found)
		}
		return err
	}
	if err := readOne(""); !kube.Forbidden(err) {
		return err
	}
	namespaces, err := r.knownNamespaces(ctx)
	if err != nil {
		return err
	}
	return parallel.Try(namespaces, readsAtOnce, func(namespace string) error {
		mustRead := isNeeded && namespace == r.namespace
		if err := readOne(namespace); mustRead || !kube.Forbidden(err) {
			return err
		}
		return nil
	}).First()
}

func (r *reading) knownNamespaces(ctx context.Context) ([]string, error) {
	own, err := r.namespaces.Own(r.client, "", func() ([]string, error) {
		return r.client.OwnNamespaces(ctx, r.namespace)
	})
	if err != nil && !kube.Forbidden(err) {
		return nil, err
	}
	known := slices.Concat([]string{r.namespace}, own, SharedNamespaces(r.namespace, r.nics))
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, lease := range r.book.used.leases {
		known = append(known, NamespaceOfVM(lease))
	}
	// Some names come from ConfigMaps, so they may be any text.
	known = slices.DeleteFunc(known, func(name string) bool { return len(validation.IsDNS1123Label(name)) > 0 })
	return slices.Compact(slices.Sorted(slices.Values(known))), nil
}

func (r *reading) readLeases(ctx context.Context, namespace string) (usage, error) {
	found := newUsage()
	found.leasesReadIn[namespace] = true
	leases, err := r.client.ConfigMaps(namespace).List(ctx, Leases, func(lease *corev1.ConfigMap) bool {
		return addressOf(lease).IsValid()
	})
	for _, lease := range leases {
		found.leases[lease.UID] = lease
	}
	return found, err
}

// readVMs keeps no VM, so a large Harvester costs no memory.
func (r *reading) readVMs(ctx context.Context, namespace string) (usage, error) {
	found := newUsage()
	found.vmsReadAt[namespace] = r.client.ServerTime()
	_, err := r.client.VMs(namespace).List(ctx, kube.Selector{}, func(vm *kubevirtv1.VirtualMachine) bool {
		found.addVM(vm)
		return false
	})
	return found, err
}

func (r *reading) readVMIs(ctx context.Context, namespace string) (usage, error) {
	found := newUsage()
	_, err := r.client.VMIs(namespace).List(ctx, kube.Selector{}, func(vmi *kubevirtv1.VirtualMachineInstance) bool {
		for _, addr := range status.Reported(vmi) {
			found.addresses.Insert(addr)
		}
		return false
	})
	return found, err
}

// readCopies reads the addresses of restored and cloned VMs from their Secrets.
// Each costs a request, so it skips VMs that are both in another namespace and on other networks.
func (r *reading) readCopies(ctx context.Context) error {
	copies := r.book.used.copies
	return parallel.Try(slices.SortedFunc(maps.Keys(copies), spec.Ref.Compare), readsAtOnce, func(ref spec.Ref) error {
		sharesNetwork := func(nic spec.NIC) bool { return slices.Contains(copies[ref], nic.Network.String()) }
		if ref.Namespace != r.namespace && !slices.ContainsFunc(r.nics, sharesNetwork) {
			return nil
		}
		addresses, err := r.secrets.Common(r.client, ref.String(), func() ([]netip.Addr, error) {
			secret, err := r.client.Secrets(ref.Namespace).Get(ctx, ref.Name)
			if secret == nil {
				return nil, err
			}
			return guest.StaticAddresses(secret.Data), nil
		})
		if kube.Forbidden(err) {
			return nil
		}
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.book.used.addresses.Insert(addresses...)
		return err
	}).First()
}
