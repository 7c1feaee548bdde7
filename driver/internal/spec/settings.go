package spec

import (
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Settings are the options that every command needs, not only create.
type Settings struct {
	Namespace     string
	Access        Access
	CreateTimeout time.Duration
	RemoveTimeout time.Duration
	Address       AddressPolicy
}

// Access is how to reach Harvester.
type Access struct {
	Kubeconfig []byte // Empty for the usual KUBECONFIG rules.
	// File and Context are kubectl's --kubeconfig and --context. Both may be empty.
	File, Context string
	CACert        string // As given: PEM, base64 or a path.
	Insecure      bool
	// Untrusted marks a kubeconfig that someone else has written. It may name no local file and no program.
	Untrusted bool
}

// From applies kubectl's --kubeconfig and --context. A file overrides the kubeconfig in the options.
func (a Access) From(file, context string) Access {
	a.File, a.Context = file, context
	if file != "" {
		a.Kubeconfig = nil
	}
	return a
}

const (
	defaultCreateTimeout = 15 * time.Minute
	defaultRemoveTimeout = 10 * time.Minute
)

// ParseSettings reads only the options that commands on an existing machine need.
func ParseSettings(given Values) (Settings, problem.Report) {
	r := newReader(given)
	return r.settings(), r.report
}

func (r *reader) settings() Settings {
	s := Settings{
		Namespace: r.text("vm-namespace"),
		Access: Access{
			Kubeconfig: r.document("kubeconfig-content"),
			CACert:     r.text("ca-cert"),
			Insecure:   r.boolean("insecure-skip-tls-verify"),
		},
		CreateTimeout: r.duration("create-timeout", defaultCreateTimeout),
		RemoveTimeout: r.duration("remove-timeout", defaultRemoveTimeout),
		Address:       r.addressPolicy(),
	}
	r.check("vm-namespace", s.Namespace, validation.IsDNS1123Label)
	return s
}
