package listing

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/preflight"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Choices are the images, networks or classes that a pool may name.
type Choices struct {
	OK       bool         `json:"ok"`
	Items    []Choice     `json:"items"`
	Problems problem.List `json:"problems"`
}

// Choice is one image, network or class. Name is in the form that the options accept.
type Choice struct {
	Harvester string `json:"harvester"`
	Name      string `json:"name"`
	Detail    string `json:"detail"`
	// For an image, Machines have a disk that was made from it, and Pools would make their next machines from it.
	Machines []string `json:"machines,omitempty"`
	Pools    []string `json:"pools,omitempty"`
}

// Images is the only kind for which the machines and pools that use a choice are listed.
const Images = "images"

// Kinds maps each kind of choice to the function that lists it.
var Kinds = map[string]func(ctx context.Context, client *kube.Client, namespace string) ([]Choice, error){
	Images: images, "networks": networks, "classes": classes,
}

// OfKind lists what each namespace's credential can see. f may be nil, and then no pool is known.
func OfKind(ctx context.Context, kind string, f *fleet.Fleet, namespaces []*fleet.Namespace) Choices {
	found := make([][]Choice, len(namespaces))
	checks := make([]problem.Check, len(namespaces))
	fleet.EachNamespace(ctx, namespaces, func(ctx context.Context, i int) {
		checks[i].Add(namespaces[i].Read(func(client *kube.Client) (err error) {
			found[i], err = Kinds[kind](ctx, client, namespaces[i].Namespace)
			return err
		}))
	})
	items := []Choice{}
	for i, n := range namespaces {
		for _, choice := range found[i] {
			choice.Harvester = n.Server()
			items = append(items, choice)
		}
	}
	slices.SortFunc(items, func(a, b Choice) int { return strings.Compare(a.key(), b.key()) })
	items = slices.CompactFunc(items, func(a, b Choice) bool { return a.key() == b.key() })
	report := problem.Combine(checks)
	if kind == Images {
		listed := Of(ctx, f, namespaces)
		addUsers(items, listed.Machines, f)
		// An image must not seem unused because its machines could not be read.
		isAboutAddresses := func(p *problem.Problem) bool { return p.Code == problem.RangeOverlap }
		report.Errors.Add(slices.DeleteFunc(listed.Problems, isAboutAddresses)...)
	}
	return Choices{OK: report.Err() == nil, Items: items, Problems: append(problem.List{}, report.Errors...)}
}

func (c Choice) key() string { return c.Harvester + " " + c.Name }

// addUsers adds to each image the machines and pools that use it.
func addUsers(images []Choice, machines []*Machine, f *fleet.Fleet) {
	machinesOf, poolsOf := map[string][]string{}, map[string][]string{}
	for _, m := range machines {
		for _, volume := range m.Volumes {
			key := Choice{Harvester: m.Harvester, Name: volume.image}.key()
			machinesOf[key] = append(machinesOf[key], m.Name)
		}
	}
	for _, pool := range fleet.Pools(cmp.Or(f, &fleet.Fleet{}).Chosen) {
		for _, disk := range pool.Spec().Disks {
			key := Choice{Harvester: pool.Credential.Server(), Name: disk.Image.String()}.key()
			poolsOf[key] = append(poolsOf[key], pool.String())
		}
	}
	for i, image := range images {
		images[i].Machines = slices.Compact(machinesOf[image.key()])
		images[i].Pools = slices.Compact(poolsOf[image.key()])
	}
}

// listUsable lists all namespaces if the user may. Otherwise it lists the pool's namespace and harvester-public.
func listUsable[T any](
	ctx context.Context, kind func(namespace string) kube.Resource[T], namespace string,
) ([]*T, error) {
	visible, err := kube.ListVisible(ctx, kind(namespace), kube.Selector{}, nil)
	if err != nil {
		return nil, err
	}
	public, err := kind("harvester-public").List(ctx, kube.Selector{}, nil)
	if kube.Forbidden(err) {
		err = nil
	}
	return append(visible, public...), err // OfKind drops the repeats.
}

func images(ctx context.Context, client *kube.Client, namespace string) (choices []Choice, _ error) {
	found, err := listUsable(ctx, client.Images, namespace)
	for _, image := range found {
		detail := fmt.Sprintf("%s, needs %d GiB", image.Spec.DisplayName, preflight.LeastGiB(image))
		if ready, err := preflight.ImageState(image); err != nil {
			detail += ", failed"
		} else if !ready {
			detail += ", being imported"
		}
		choices = append(choices, Choice{Name: image.Namespace + "/" + image.Name, Detail: problem.OneLine(detail)})
	}
	return choices, err
}

func networks(ctx context.Context, client *kube.Client, namespace string) (choices []Choice, _ error) {
	found, err := listUsable(ctx, client.Networks, namespace)
	for _, network := range found {
		if network.Namespace == "harvester-system" { // Harvester's own, for storage and migration.
			continue
		}
		detail := "on " + network.Labels[manifest.ClusterNetworkLabel]
		if vlan := network.Labels[manifest.VLANLabel]; vlan != "" {
			detail = "VLAN " + vlan + " " + detail
		}
		choices = append(choices, Choice{Name: network.Namespace + "/" + network.Name, Detail: detail})
	}
	return choices, err
}

func classes(ctx context.Context, client *kube.Client, _ string) (choices []Choice, _ error) {
	found, err := client.Classes().List(ctx, kube.Selector{}, nil)
	for _, class := range found {
		if class.Parameters["backingImage"] != "" { // Harvester makes one for each image.
			continue
		}
		detail := class.Provisioner
		if preflight.IsDefaultClass(class) {
			detail += ", the default"
		}
		choices = append(choices, Choice{Name: class.Name, Detail: detail})
	}
	return choices, err
}
