package cli

import (
	"bufio"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// addYes adds the flag --yes, which each command that calls confirm needs.
func addYes(flags *pflag.FlagSet) { flags.BoolP("yes", "y", false, "Do not ask for confirmation") }

// confirm asks the user a question. Any answer but yes, or none within ten minutes, returns an error.
func confirm(command *cobra.Command, question string) error {
	if yes, _ := command.Flags().GetBool("yes"); yes {
		return nil
	}
	ctx, cancel := context.WithTimeout(command.Context(), 10*time.Minute)
	defer cancel()
	fmt.Fprintf(command.ErrOrStderr(), "%s [y/N] ", question)
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(command.InOrStdin()).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-ctx.Done():
	}
	return problem.New(problem.Declined, "nothing was changed")
}
