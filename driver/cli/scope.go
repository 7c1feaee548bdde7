package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/install"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// fleetTimeout bounds a command that goes through a Rancher's clusters. Each part of its work has a shorter bound.
const fleetTimeout = 30 * time.Minute

// scope holds the flags that say where a command looks: in Rancher's clusters, or in one Harvester.
type scope struct {
	kubeconfig, context, namespace string
	rancherKubeconfig              string
	clusters                       []string
	all                            bool
}

// addFlags gives a command the flags that select a Harvester, or clusters in Rancher.
func (s *scope) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&s.kubeconfig, "kubeconfig", "", "Harvester's kubeconfig file; with --cluster or --all, Rancher's")
	flags.StringVar(&s.context, "context", "", "Context in the kubeconfig")
	flags.StringVarP(&s.namespace, "namespace", "n", "", "Namespace in Harvester; same as --harvester-vm-namespace")
	flags.StringVar(&s.rancherKubeconfig, "rancher-kubeconfig", "",
		"Kubeconfig file of the cluster that Rancher runs in")
	flags.StringSliceVar(&s.clusters, "cluster", nil, "A cluster in Rancher; repeatable")
	flags.BoolVar(&s.all, "all", false, "Every cluster in Rancher that has a Harvester pool")
	command.MarkFlagsMutuallyExclusive("cluster", "all")
	command.MarkFlagsMutuallyExclusive("kubeconfig", "rancher-kubeconfig")
	_ = command.RegisterFlagCompletionFunc("cluster", completeClusters(s.connectToRancher))
}

func (s *scope) inRancher() bool { return s.all || len(s.clusters) > 0 || s.rancherKubeconfig != "" }

func (s *scope) connectToRancher() (rancher.Server, error) {
	access := spec.Access{File: cmp.Or(s.rancherKubeconfig, s.kubeconfig), Context: s.context}
	client, err := kube.ConnectImpatiently(access, problem.Rancher)
	return rancher.Server{Client: client}, err
}

func readFleet(ctx context.Context, connect func() (rancher.Server, error), choice fleet.Choice) (*fleet.Fleet, error) {
	server, err := connect()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	return fleet.Read(ctx, server, choice, install.ReadDelivery)
}

// namespaces returns the chosen clusters' fleet and namespaces. Without Rancher, it returns no fleet, and the one
// namespace that the options name. A non-empty within selects only the pools in that namespace. Otherwise a namespace
// given with -n is looked for on each of the clusters' Harvesters, even if no pool uses it any more.
func (o *machineOptions) namespaces(ctx context.Context, within string) (*fleet.Fleet, []*fleet.Namespace, error) {
	f, err := o.readPools(ctx, nil, within)
	if err != nil {
		return nil, nil, err
	}
	places := fleet.Places(f.Chosen)
	if f.IsRanchers {
		for i := range places {
			places[i].Namespace = cmp.Or(o.given()[spec.OptVMNamespace], places[i].Namespace)
		}
		return f, fleet.Namespaces(places), nil
	}
	if _, report := spec.ParseSettings(o.given()); report.Err() != nil {
		return nil, nil, report.Err()
	}
	f.ConnectChosen(ctx)
	return nil, fleet.Namespaces(places), places[0].Credential.Err
}

func completeClusters(connect func() (rancher.Server, error)) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(command.Context(), 10*time.Second)
		defer cancel()
		// Shell completion cannot show an error.
		if server, err := connect(); err == nil {
			clusters, _ := server.Clusters(ctx)
			for _, c := range clusters {
				if strings.HasPrefix(c.String(), typed) {
					names = append(names, c.String())
				}
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}
