package image

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	dockerconfig "github.com/docker/cli/cli/config"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/trust"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Access holds the settings for registries that Docker's own files do not provide.
type Access struct {
	CACert string // PEM, base64, or the path of a file or folder.
	// Insecure allows an unverified certificate, and plain HTTP.
	Insecure bool
	// PullSecrets hold Docker config files. They are used only to read from a registry that the user has no login for.
	PullSecrets [][]byte
}

// Registries reads and pushes images.
type Registries struct {
	access     Access
	trusted    []byte
	transports sync.Map // By host.
}

// Open loads the CAs, and sends no request.
func Open(access Access) (*Registries, error) {
	r := &Registries{access: access}
	if access.CACert != "" {
		var err error
		if r.trusted, err = trust.Load(access.CACert); err != nil {
			return nil, problem.New(problem.InvalidOption, "--registry-ca-cert: %v", err)
		}
	}
	return r, nil
}

// dockerFolders are where Docker Engine, Docker Desktop and rootless Docker keep certs.d.
func dockerFolders() []string {
	home, _ := os.UserHomeDir()
	return []string{"/etc/docker", dockerconfig.Dir(), filepath.Join(home, ".config", "docker")}
}

// options returns the library's options. The user's own logins are tried before the pull secrets.
func (r *Registries) options(ctx context.Context, others pullSecrets) []remote.Option {
	return []remote.Option{
		remote.WithContext(ctx), remote.WithTransport(r), remote.WithUserAgent(driverName),
		remote.WithAuthFromKeychain(authn.NewMultiKeychain(authn.DefaultKeychain, others)),
	}
}

// tag returns a tag in target's repository, whose name ParseTarget has already validated.
func (r *Registries) tag(target name.Tag, tag string) name.Tag {
	repository := target.Context()
	if r.access.Insecure {
		repository, _ = name.NewRepository(repository.Name(), name.Insecure)
	}
	return repository.Tag(tag)
}

// RoundTrip trusts each host's CAs in Docker's certs.d.
// It also stops the library from falling back to plain HTTP, which it would do for any private address.
func (r *Registries) RoundTrip(request *http.Request) (*http.Response, error) {
	host := request.URL.Host
	if request.URL.Scheme != "https" && !r.access.Insecure {
		return nil, errors.New("plain HTTP needs --registry-insecure")
	}
	transport, known := r.transports.Load(host)
	if !known {
		trusted := slices.Clone(r.trusted)
		for _, folder := range dockerFolders() {
			trusted = append(trusted, trust.Folder(filepath.Join(folder, "certs.d", host))...)
		}
		fresh := http.DefaultTransport.(*http.Transport).Clone()
		fresh.TLSClientConfig = &tls.Config{
			RootCAs:            trust.Pool(nil, trusted),
			InsecureSkipVerify: r.access.Insecure,
			MinVersion:         tls.VersionTLS12,
		}
		fresh.ResponseHeaderTimeout = 2 * time.Minute
		transport, _ = r.transports.LoadOrStore(host, fresh)
	}
	response, err := debuglog.Transport{Next: transport.(*http.Transport)}.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	bounded.LimitBody(response, bounded.MaxObjectBytes) // No layer is ever read.
	return response, nil
}

type pullSecrets [][]byte

// Resolve reads only the logins themselves: a Secret must not make this program run a credential helper.
func (secrets pullSecrets) Resolve(target authn.Resource) (authn.Authenticator, error) {
	for _, secret := range secrets {
		file, err := dockerconfig.LoadFromReader(bytes.NewReader(secret))
		if err != nil {
			continue
		}
		for address, login := range file.AuthConfigs {
			host, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(address, "https://"), "http://"), "/")
			if registry, err := name.NewRegistry(host); err == nil && registry.RegistryStr() == target.RegistryStr() {
				return &authn.Basic{Username: login.Username, Password: login.Password}, nil
			}
		}
	}
	return authn.Anonymous, nil
}
