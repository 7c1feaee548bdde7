package driver

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/rancher/machine/libmachine/drivers"
	"github.com/rancher/machine/libmachine/mcnflag"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// GetCreateFlags lists the flags, from which Rancher also builds its schema.
func (d *Driver) GetCreateFlags() []mcnflag.Flag {
	flags := make([]mcnflag.Flag, len(spec.Options))
	for i, option := range spec.Options {
		switch option.Kind {
		case spec.Int:
			value, _ := strconv.Atoi(option.Default)
			flags[i] = mcnflag.IntFlag{
				Name:   option.Flag(),
				EnvVar: option.Variable(),
				Usage:  option.Usage,
				Value:  value,
			}
		case spec.Bool:
			flags[i] = mcnflag.BoolFlag{Name: option.Flag(), EnvVar: option.Variable(), Usage: option.Usage}
		case spec.String:
			flags[i] = mcnflag.StringFlag{
				Name:   option.Flag(),
				EnvVar: option.Variable(),
				Usage:  option.Usage,
				Value:  option.Default,
			}
		}
	}
	return flags
}

func valuesOf(flags drivers.DriverOptions) spec.Values {
	values := spec.Values{}
	for _, option := range spec.Options {
		switch option.Kind {
		case spec.Int:
			values[option.Name] = strconv.Itoa(flags.Int(option.Flag()))
		case spec.Bool:
			values[option.Name] = strconv.FormatBool(flags.Bool(option.Flag()))
		case spec.String:
			values[option.Name] = flags.String(option.Flag())
		}
	}
	return values
}

// renewedValues reads rancher-machine's own arguments and environment, which the plugin inherits:
// --update-config never calls SetConfigFromFlags.
func renewedValues(args []string, getenv func(string) string) spec.Values {
	if _, asked := flagValue(args, "update-config"); !asked {
		return nil
	}
	values := spec.Values{}
	for _, option := range spec.Options {
		given, _ := flagValue(args, option.Flag())
		if value := cmp.Or(given, getenv(option.Variable())); value != "" && option.Renewable {
			values[option.Name] = value
		}
	}
	return values
}

// inRanchersJob reports whether rancher-machine keeps the state in a Secret, as it does for a machine pool.
func inRanchersJob(args []string) bool {
	_, found := flagValue(args, "secret-name")
	return found
}

func flagValue(args []string, name string) (value string, found bool) {
	for i, arg := range args {
		key, inline, hasInline := strings.Cut(arg, "=")
		switch {
		case key != "--"+name && key != "-"+name:
		case hasInline || i+1 == len(args):
			return inline, true
		default:
			return args[i+1], true
		}
	}
	return "", false
}
