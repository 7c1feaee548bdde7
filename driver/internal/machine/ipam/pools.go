package ipam

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Harvester's managed DHCP puts these labels on a network that it serves.
const (
	dhcpPoolNameLabel      = "network.harvesterhci.io/ippool-name"
	dhcpPoolNamespaceLabel = "network.harvesterhci.io/ippool-namespace"
)

var (
	// BalancerAPI is the API group of Harvester's load balancers and their IPPools.
	BalancerAPI = schema.GroupVersion{Group: "loadbalancer.harvesterhci.io", Version: "v1beta1"}
	dhcpAPI     = schema.GroupVersion{Group: "network.harvesterhci.io", Version: "v1alpha1"}
)

// balancerPool is the IPPool of Harvester's load balancer.
type balancerPool struct {
	Spec struct {
		Ranges   []struct{ RangeStart, RangeEnd, Subnet string }
		Selector struct{ Network string }
	}
}

// spans takes a missing end from the subnet, and the ends in either order, as the load balancer does.
func (p *balancerPool) spans() (spans []spec.Span) {
	for _, r := range p.Spec.Ranges {
		subnet, _ := netip.ParsePrefix(r.Subnet)
		whole, err := spec.ParseSpan(subnet.Masked().String())
		if err != nil {
			continue
		}
		first, last := cmp.Or(parseAddr(r.RangeStart), whole.First), cmp.Or(parseAddr(r.RangeEnd), whole.Last)
		if last.Less(first) {
			first, last = last, first
		}
		spans = append(spans, spec.Span{First: first, Last: last})
	}
	return spans
}

// dhcpPool is the IPPool of Harvester's managed DHCP.
type dhcpPool struct {
	Spec struct {
		IPv4Config struct {
			ServerIP, Router string
			Pool             struct {
				Start, End string
				Exclude    []string
			}
		}
	}
}

// spans leaves out what the pool excludes, which is how people make room for static addresses.
func (p *dhcpPool) spans() (spans []spec.Span) {
	config := p.Spec.IPv4Config
	served := []spec.Range{{First: parseAddr(config.Pool.Start), Last: parseAddr(config.Pool.End)}}
	for _, text := range config.Pool.Exclude {
		served = spec.Span{First: parseAddr(text), Last: parseAddr(text)}.CutFrom(served)
	}
	for _, r := range served {
		spans = append(spans, spec.Span{First: r.First, Last: r.Last})
	}
	for _, text := range []string{config.ServerIP, config.Router} {
		spans = append(spans, spec.Span{First: parseAddr(text), Last: parseAddr(text)})
	}
	return slices.DeleteFunc(spans, func(s spec.Span) bool { return !s.First.IsValid() || !s.Last.IsValid() })
}

func parseAddr(text string) netip.Addr {
	addr, _ := netip.ParseAddr(text)
	return addr
}

// readPools reserves the addresses that Harvester itself gives out.
func (r *reading) readPools(ctx context.Context) error {
	for _, nic := range r.nics {
		balancers, err := r.balancerSpans(ctx, nic)
		if err != nil {
			return err
		}
		dhcp, err := r.dhcpSpans(ctx, nic)
		if err != nil {
			return err
		}
		r.book.reserved[nic.Network] = slices.Concat(r.book.reserved[nic.Network], balancers, dhcp)
	}
	return nil
}

func (r *reading) balancerSpans(ctx context.Context, nic spec.NIC) (spans []spec.Span, _ error) {
	pools, err := r.balancerPools.Common(r.client, "", func() ([]*balancerPool, error) {
		return kube.Of[balancerPool](r.client, BalancerAPI, "ippools", "").List(ctx, kube.Selector{}, nil)
	})
	if kube.Forbidden(err) || kube.NotServed(err) {
		return nil, nil
	}
	for _, pool := range pools {
		overlapping := slices.DeleteFunc(pool.spans(), func(s spec.Span) bool {
			return !slices.ContainsFunc(nic.Ranges, s.Overlaps)
		})
		namespace, name, namesNetwork := strings.Cut(pool.Spec.Selector.Network, "/")
		if len(overlapping) > 0 && namesNetwork {
			ours, err := r.vlanOf(ctx, r.client, nic.Network)
			theirs, theirErr := r.vlanOf(ctx, r.client, spec.Ref{Namespace: namespace, Name: name})
			if err := cmp.Or(err, theirErr); err != nil {
				return nil, err
			}
			if ours != unknownVLAN && theirs != unknownVLAN && ours != theirs {
				continue
			}
		}
		spans = append(spans, overlapping...)
	}
	return spans, err
}

func (r *reading) dhcpSpans(ctx context.Context, nic spec.NIC) ([]spec.Span, error) {
	network, err := r.network(ctx, r.client, nic.Network)
	if network == nil || network.Labels[dhcpPoolNameLabel] == "" {
		return nil, err
	}
	ref := spec.Ref{
		Namespace: cmp.Or(network.Labels[dhcpPoolNamespaceLabel], network.Namespace),
		Name:      network.Labels[dhcpPoolNameLabel],
	}
	switch pool, err := kube.Of[dhcpPool](r.client, dhcpAPI, "ippools", ref.Namespace).Get(ctx, ref.Name); {
	case pool != nil:
		return pool.spans(), nil
	case kube.Forbidden(err) || kube.NotServed(err):
		r.book.Warnings = append(r.book.Warnings, problem.New(problem.RangeOverlap,
			"Harvester's managed DHCP serves %s from the IPPool %s, which cannot be read, so it may overlap %s",
			nic.Network, ref, spec.Ranges(nic.Ranges)).
			Advise("Keep the range outside that IPPool, or let the credential read the IPPool."))
		return nil, nil
	default:
		return nil, err
	}
}
