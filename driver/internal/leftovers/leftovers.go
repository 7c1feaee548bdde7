// Package leftovers finds what machines that are gone have left in Harvester. Its JSON keys and kinds are public.
package leftovers

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/inventory"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Kind is that of a leftover.
type Kind string

// The kinds. A VM is only ever shown.
const (
	Volume       Kind = "volume"
	CSIVolume    Kind = "csi-volume"
	DataVolume   Kind = "datavolume"
	Secret       Kind = "secret"
	AddressLease Kind = "address-claim"
	VM           Kind = "vm"
)

// Item is one leftover.
type Item struct {
	Harvester  string    `json:"harvester"`
	Namespace  string    `json:"namespace"`
	Kind       Kind      `json:"kind"`
	Name       string    `json:"name"`
	Bytes      int64     `json:"bytes"`
	Created    time.Time `json:"created"`
	AgeSeconds int64     `json:"ageSeconds"`
	Evidence   string    `json:"evidence"`
	Deleted    bool      `json:"deleted,omitempty"`

	// seen has the UID and version of the object that was judged.
	seen   metav1.ObjectMeta
	client *cluster.Client
}

func newItem(kind Kind, object metav1.Object, bytes int64, evidence string, now time.Time) *Item {
	created := object.GetCreationTimestamp().UTC()
	return &Item{
		Namespace: object.GetNamespace(), Kind: kind, Name: object.GetName(), Bytes: bytes, Evidence: evidence,
		Created: created, AgeSeconds: max(0, int64(now.Sub(created).Seconds())),
		seen: metav1.ObjectMeta{
			Name:            object.GetName(),
			UID:             object.GetUID(),
			ResourceVersion: object.GetResourceVersion(),
		},
	}
}

// Survey is what one look has found. OK is false if there is a problem.
type Survey struct {
	OK    bool    `json:"ok"`
	Items []*Item `json:"leftovers"`
	// Skipped says what could not be looked for, and why.
	Skipped  []string     `json:"skipped"`
	Problems problem.List `json:"problems"`
}

// finder is one look. Its fleet is nil when there is no Rancher to ask.
type finder struct {
	fleet *fleet.Fleet
	known known
	csi   *csiOwners
}

// Find looks through namespaces. f may be nil. A namespace that cannot be read spoils only its own rows.
func Find(ctx context.Context, f *fleet.Fleet, namespaces []*fleet.Namespace) Survey {
	finder := finder{fleet: f}
	survey := Survey{Items: []*Item{}, Skipped: []string{}}
	if f == nil {
		survey.Skipped = append(survey.Skipped, "VMs that Rancher has forgotten: that needs --rancher-kubeconfig")
	} else {
		finder.known = knownTo(f)
		finder.csi = newCSIOwners(f)
	}
	parts := make([]Survey, len(namespaces))
	failures := make([]error, len(namespaces))
	fleet.EachNamespace(ctx, namespaces, func(ctx context.Context, i int) {
		failures[i] = namespaces[i].Read(func(client *cluster.Client) (err error) {
			parts[i], err = finder.look(ctx, client, namespaces[i])
			return err
		})
	})
	var report problem.Report
	for i, part := range parts {
		report.Add(failures[i])
		survey.Items = append(survey.Items, part.Items...)
		survey.Skipped = append(survey.Skipped, part.Skipped...)
	}
	report.Add(finder.dropNewMachines(ctx, &survey))
	slices.SortFunc(survey.Items, func(a, b *Item) int {
		return cmp.Or(strings.Compare(a.Harvester, b.Harvester), strings.Compare(a.ID(), b.ID()))
	})
	survey.OK = report.Err() == nil
	survey.Problems = append(problem.List{}, report.Errors...)
	return survey
}

// ID is how the user names an item.
func (item *Item) ID() string { return item.Namespace + "/" + string(item.Kind) + "/" + item.Name }

func knownTo(f *fleet.Fleet) known {
	k := known{machines: f.VMNames, pools: map[string][]string{}}
	for _, c := range f.All {
		for _, pool := range c.Pools {
			name := rancher.VMName(c.Name + "-" + pool.Name)
			parsed := spec.ParseLeniently(pool.Fields.Values())
			for _, disk := range parsed.Disks {
				k.pools[name] = append(k.pools[name], disk.Name)
			}
		}
	}
	return k
}

func (f finder) look(ctx context.Context, client *cluster.Client, n *fleet.Namespace) (part Survey, _ error) {
	held, skipped, err := read(ctx, client, n.Namespace)
	if err != nil {
		return part, err
	}
	j := newJudge(held, f.known)
	part.Items = j.parts()
	if f.fleet != nil {
		part.Items = append(part.Items, j.forgotten()...)
	}
	if detached := j.detachedCSIVolumes(); len(detached) > 0 {
		items, reason := f.csi.unowned(ctx, n, j, detached)
		part.Items = append(part.Items, items...)
		if reason != "" {
			skipped = append(skipped, fmt.Sprintf("%d detached CSI volumes: %s", len(detached), reason))
		}
	}
	for _, reason := range skipped {
		part.Skipped = append(part.Skipped, "in "+n.Namespace+", "+reason)
	}
	for _, item := range part.Items {
		item.Harvester = client.Server
		item.client = client
		debuglog.Decision("a leftover", item.Evidence, debuglog.Fields{"name": item.ID()})
	}
	return part, nil
}

// read returns the kinds that the user may not list as skipped.
func read(ctx context.Context, client *cluster.Client, namespace string) (h holdings, skipped []string, _ error) {
	var (
		reading       errgroup.Group
		addressLeases []*corev1.ConfigMap
		optionalErrs  [3]error
	)
	isCloudInit := func(secret *corev1.Secret) bool { return strings.HasSuffix(secret.Name, manifest.SecretSuffix) }
	reading.Go(func() (err error) {
		h.pvcs, err = inventory.ByName(ctx, client.PVCs(namespace), nil)
		return err
	})
	reading.Go(func() (err error) {
		h.mounted, err = readMounted(ctx, client, namespace)
		return err
	})
	reading.Go(func() error {
		h.secrets, optionalErrs[0] = inventory.ByName(ctx, client.Secrets(namespace), isCloudInit)
		return nil
	})
	reading.Go(func() error {
		addressLeases, optionalErrs[1] = ipam.ReadLeases(ctx, client, namespace)
		return nil
	})
	reading.Go(func() error {
		// Before 1.5, Harvester has no such kind.
		h.dataVolumes, optionalErrs[2] = inventory.ByName(ctx, client.DataVolumes(namespace), nil)
		if cluster.NotServed(optionalErrs[2]) {
			optionalErrs[2] = nil
		}
		return nil
	})
	if err := reading.Wait(); err != nil {
		return h, nil, err
	}
	for i, kind := range []string{"Secrets", "address leases", "DataVolumes"} {
		if cluster.Forbidden(optionalErrs[i]) {
			skipped = append(skipped, kind+": the credential may not list them")
		} else if optionalErrs[i] != nil {
			return h, nil, optionalErrs[i]
		}
	}
	h.now = client.ServerTime()
	var err error
	h.vms, err = inventory.ByName(ctx, client.VMs(namespace), nil)
	h.addresses = ipam.NewBook(addressLeases, ipam.UsageOf(maps.Values(h.vms)), nil, h.now).Leases()
	return h, skipped, err
}

// readMounted also covers a VMI that no VM owns, since that has a pod.
func readMounted(ctx context.Context, client *cluster.Client, namespace string) (map[string]bool, error) {
	mounted := map[string]bool{}
	_, err := client.Pods(namespace).List(ctx, cluster.Selector{}, func(pod *corev1.Pod) bool {
		for _, volume := range pod.Spec.Volumes {
			if source := volume.PersistentVolumeClaim; source != nil {
				mounted[source.ClaimName] = true
			}
		}
		return false
	})
	return mounted, err
}

// dropNewMachines asks Rancher again, since it may have made a machine while Harvester was being read.
func (f finder) dropNewMachines(ctx context.Context, survey *Survey) error {
	if !slices.ContainsFunc(survey.Items, func(item *Item) bool { return item.Kind == VM }) {
		return nil
	}
	machines, err := f.fleet.Server.HarvesterMachines(ctx)
	names := fleet.VMNames(machines)
	survey.Items = slices.DeleteFunc(survey.Items, func(item *Item) bool {
		return item.Kind == VM && (err != nil || names[item.Name])
	})
	return err
}
