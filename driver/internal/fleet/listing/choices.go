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

// WithUsers adds the machines and pools that use each image. f may be nil, and then no pool is known.
func (c Choices) WithUsers(machines Listing, f *fleet.Fleet) Choices {
	type image struct{ harvester, name string }
	byName := map[image]*Choice{}
	for i, choice := range c.Items {
		byName[image{choice.Harvester, choice.Name}] = &c.Items[i]
	}
	for _, m := range machines.Machines {
		for _, volume := range m.Volumes {
			choice := byName[image{m.Harvester, volume.image}]
			if choice != nil && !slices.Contains(choice.Machines, m.Name) {
				choice.Machines = append(choice.Machines, m.Name)
			}
		}
	}
	for _, pool := range fleet.Pools(cmp.Or(f, &fleet.Fleet{}).Chosen) {
		for _, disk := range pool.Spec().Disks {
			choice := byName[image{pool.Credential.Server(), disk.Image.String()}]
			if choice != nil && !slices.Contains(choice.Pools, pool.String()) {
				choice.Pools = append(choice.Pools, pool.String())
			}
		}
	}
	// An image must not seem unused because its machines could not be read.
	report := problem.Report{Errors: c.Problems}
	for _, unread := range machines.Problems {
		if unread.Code != problem.RangeOverlap {
			report.Add(unread)
		}
	}
	c.Problems, c.OK = report.Errors, report.Err() == nil
	return c
}

// Kinds maps each kind of choice to the function that lists it.
var Kinds = map[string]func(ctx context.Context, client *kube.Client, namespace string) ([]Choice, error){
	Images: images, "networks": networks, "classes": classes,
}

// OfKind lists what each namespace's credential can see.
func OfKind(ctx context.Context, kind string, namespaces []*fleet.Namespace) Choices {
	found := make([][]Choice, len(namespaces))
	failures := make([]error, len(namespaces))
	fleet.EachNamespace(ctx, namespaces, func(ctx context.Context, i int) {
		failures[i] = namespaces[i].Read(func(client *kube.Client) (err error) {
			found[i], err = Kinds[kind](ctx, client, namespaces[i].Namespace)
			return err
		})
	})
	var report problem.Report
	choices := Choices{Items: []Choice{}, Problems: problem.List{}}
	for i, n := range namespaces {
		report.Add(failures[i])
		for _, choice := range found[i] {
			choice.Harvester = n.Server()
			choices.Items = append(choices.Items, choice)
		}
	}
	slices.SortFunc(choices.Items, func(a, b Choice) int {
		return strings.Compare(a.Harvester+" "+a.Name, b.Harvester+" "+b.Name)
	})
	choices.Items = slices.CompactFunc(choices.Items,
		func(a, b Choice) bool { return a.Harvester == b.Harvester && a.Name == b.Name })
	choices.OK = report.Err() == nil
	choices.Problems = append(choices.Problems, report.Errors...)
	return choices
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
