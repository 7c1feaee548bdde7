package ipam

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// vlan identifies a layer-2 segment. VM networks of one Harvester with equal values reach each other directly.
type vlan struct {
	clusterNetwork, id string
	// nonVLAN is set instead of the fields above for a network that is not a plain VLAN.
	nonVLAN spec.Ref
}

// unknownVLAN is the value for a network that cannot be read.
var unknownVLAN vlan

// vlanOf reads the labels that Harvester's network controller sets, or else the config that they come from.
func (r *Reader) vlanOf(ctx context.Context, client *kube.Client, ref spec.Ref) (vlan, error) {
	network, err := r.network(ctx, client, ref)
	if network == nil {
		return unknownVLAN, err
	}
	var config struct {
		Bridge string
		VLAN   int
	}
	_ = json.Unmarshal([]byte(network.Spec.Config), &config) // If the config is malformed, the labels decide.
	id := network.Labels[manifest.VLANLabel]
	if id == "" && (config.Bridge != "" || network.Labels[manifest.NetworkTypeLabel] == "UntaggedNetwork") {
		id = strconv.Itoa(config.VLAN)
	}
	if id == "" {
		return vlan{nonVLAN: ref}, nil
	}
	bridge := strings.TrimSuffix(config.Bridge, "-br")
	return vlan{clusterNetwork: cmp.Or(network.Labels[manifest.ClusterNetworkLabel], bridge), id: id}, nil
}

// network returns nil if the network does not exist or may not be read.
func (r *Reader) network(ctx context.Context, client *kube.Client, ref spec.Ref) (*kube.Network, error) {
	if ref.Namespace == "" || ref.Name == "" {
		return nil, nil
	}
	network, err := r.networks.Common(client, ref.String(), func() (*kube.Network, error) {
		return client.Networks(ref.Namespace).Get(ctx, ref.Name)
	})
	if kube.Forbidden(err) {
		return nil, nil
	}
	return network, err
}
