package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/download"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

func newFetch() *cobra.Command {
	var (
		request download.Request
		timeout time.Duration
	)
	command := &cobra.Command{
		Use:   "fetch URL",
		Short: "Download, verify and install a node driver",
		Long: `Fetch installs any node driver from a bare binary, a tar.gz or a zip, under the name that Rancher's
provisioning job would give it. It trusts the system's CAs, SSL_CERT_DIR and --ca-cert, and follows
HTTPS_PROXY and NO_PROXY. A failure leaves the output folder unchanged.`,
		Example: `  docker-machine-driver-harvester fetch \
    https://rancher.example.com/assets/docker-machine-driver-harvester \
    --sha256 "$SUM" --ca-cert ca.pem --output-dir /usr/local/bin`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx, cancel := context.WithTimeout(command.Context(), timeout)
			defer cancel()
			request.URL = args[0]
			request.Silence = min(30*time.Second, timeout/4)
			bar := &progressBar{output: command.ErrOrStderr(), label: "Downloading"}
			request.Progress = bar.show
			request.Notice = func(p *problem.Problem) {
				bar.clear()
				command.PrintErrln("Warning:", p)
			}
			installed, err := download.Install(ctx, request)
			bar.clear()
			return conclude(command, "Installed "+installed, err)
		},
	}
	flags := command.Flags()
	flags.StringVar(&request.SHA256, "sha256", "", "SHA-256 of the file at the URL")
	flags.StringVar(&request.CACert, "ca-cert", "", "More CAs to trust: a file, a folder, PEM or base64")
	flags.BoolVar(&request.Insecure, "insecure", false, "Do not verify the server's certificate; needs --sha256")
	flags.StringVar(&request.OutputDir, "output-dir", ".", "Folder to install into")
	flags.DurationVar(&timeout, "timeout", 10*time.Minute, "Longest time for all attempts together")
	flags.VisitAll(func(flag *pflag.Flag) {
		bind(flags, flag.Name, spec.Option{Name: "fetch-" + flag.Name}.Variable())
	})
	return command
}
