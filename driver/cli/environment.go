package cli

import (
	"io"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

const variableAnnotation = "variable"

// bind lets an environment variable stand in for a flag.
func bind(flags *pflag.FlagSet, name, variable string) {
	flag := flags.Lookup(name)
	flag.Usage += " [$" + variable + "]"
	flag.Annotations = map[string][]string{variableAnnotation: {variable}}
}

// applyVariables sets flags from their environment variables. They are not defaults, which the help would print.
func applyVariables(command *cobra.Command) error {
	var report problem.Report
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		for _, variable := range flag.Annotations[variableAnnotation] {
			value := os.Getenv(variable)
			if value == "" || flag.Changed {
				continue
			}
			if err := command.Flags().Set(flag.Name, value); err != nil {
				report.Fail(problem.InvalidOption, "%s: %q is not a %s", variable, value, flag.Value.Type())
			}
		}
	})
	return report.Err()
}

func isTerminal(writer io.Writer) bool {
	if guarded, isGuarded := writer.(*output); isGuarded {
		writer = guarded.to
	}
	file, isFile := writer.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}
