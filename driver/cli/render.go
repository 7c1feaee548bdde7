package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func newRender() *cobra.Command {
	var (
		options     machineOptions
		showSecrets bool
	)
	command := &cobra.Command{
		Use:   "render [NAME]",
		Short: "Print the VM and Secret that create would make",
		Long: `Render reads images and storage classes from Harvester, and changes nothing. The machine's ID, the PVC
suffixes, generated MACs, an address from a range and a new SSH key differ in each create.`,
		Example: `  docker-machine-driver-harvester render prod-web-test-1 -f pool.yaml
  docker-machine-driver-harvester render --cluster shop --pool web
  docker-machine-driver-harvester render vm1 --harvester-image-name ubuntu --harvester-disk-size 40 \
    --harvester-network-name vlan10 --show-secrets`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx, cancel := context.WithTimeout(command.Context(), commandTimeout)
			defer cancel()
			d := &doctor.Doctor{Machine: cmp.Or(args...)}
			if !options.offline {
				d.Has = doctor.Connection
			}
			exam, err := options.examineOne(ctx, command, d)
			if err != nil {
				return err
			}
			checks := exam.Checks
			// A program that asks for JSON reads the checklist too, but it must not end up in a YAML file.
			faults := command.ErrOrStderr()
			if options.wantsJSON() {
				faults = command.OutOrStdout()
			}
			if slices.ContainsFunc(exam.Faults(), func(p *problem.Problem) bool { return p.Code.StopsCreate() }) {
				return report{Checks: checks}.show(faults, options.wantsJSON())
			}
			objects, found := exam.Preview(ctx, showSecrets)
			checks = append(checks, problem.Check{Name: "Harvester", Report: found})
			if found.Err() != nil {
				return report{Checks: checks}.show(faults, options.wantsJSON())
			}
			for _, p := range append(exam.Faults(), problem.Combine(checks).Warnings...) {
				fmt.Fprintln(command.ErrOrStderr(), "Warning:", p)
			}
			printSources(command.ErrOrStderr(), exam.Sources)
			if options.offline {
				fmt.Fprintln(command.ErrOrStderr(), "This was offline: classes, volume modes and addresses are examples.")
			}
			return writeObjects(command.OutOrStdout(), options.wantsJSON(), objects.VM, objects.Secret)
		},
	}
	command.Flags().BoolVar(&showSecrets, "show-secrets", false, "Print the cloud-init data, with any passwords in it")
	command.Flags().BoolVar(&options.offline, "offline", false, "Do not contact Harvester, and use example values for what it would report")
	options.addPoolFlags(command, "yaml")
	_ = command.Flags().MarkHidden("all")
	return command
}

func writeObjects(output io.Writer, asJSON bool, objects ...k8sruntime.Object) error {
	if asJSON {
		list := metav1.List{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "List"}}
		for _, object := range objects {
			list.Items = append(list.Items, k8sruntime.RawExtension{Object: object})
		}
		return writeJSON(output, list)
	}
	// Kubernetes' own YAML encoder would fold a script that holds a tab into one escaped string.
	encoder := yaml.NewEncoder(output)
	encoder.SetIndent(2)
	for _, object := range objects {
		fields, err := k8sruntime.DefaultUnstructuredConverter.ToUnstructured(object)
		if err == nil {
			err = encoder.Encode(fields)
		}
		if err != nil {
			return err
		}
	}
	return encoder.Close()
}
