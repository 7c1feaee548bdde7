package image

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	dockerconfig "github.com/docker/cli/cli/config"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/trust"
)

// Access holds the settings for registries that Docker's own files do not provide.
type Access struct {
	// CACert holds more CAs to trust, as PEM.
	CACert string
	// Insecure allows an unverified certificate, and plain HTTP.
	Insecure bool
	// PullSecrets hold Docker config files. They are used only to read from a registry that the user has no login for.
	PullSecrets [][]byte
}

// dockerFolders are where Docker Engine, Docker Desktop and rootless Docker keep certs.d.
func dockerFolders() []string {
	home, _ := os.UserHomeDir()
	return []string{"/etc/docker", dockerconfig.Dir(), filepath.Join(home, ".config", "docker")}
}

// options returns the library's options. The user's own logins are tried before the pull secrets.
func (a Access) options(ctx context.Context, others pullSecrets) []remote.Option {
	return []remote.Option{
		remote.WithContext(ctx), remote.WithTransport(a), remote.WithUserAgent(driverName),
		remote.WithAuthFromKeychain(authn.NewMultiKeychain(authn.DefaultKeychain, others)),
	}
}

// RoundTrip trusts each host's CAs in Docker's certs.d.
// It also stops the library from falling back to plain HTTP, which it would do for any private address.
func (a Access) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" && !a.Insecure {
		return nil, errors.New("plain HTTP needs --registry-insecure")
	}
	trusted := []byte(a.CACert)
	for _, folder := range dockerFolders() {
		trusted = append(trusted, trust.Folder(filepath.Join(folder, "certs.d", request.URL.Host))...)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = &tls.Config{
		RootCAs:            trust.Pool(nil, trusted),
		InsecureSkipVerify: a.Insecure,
		MinVersion:         tls.VersionTLS12,
	}
	transport.ResponseHeaderTimeout = 2 * time.Minute
	transport.DisableKeepAlives = true // It serves only this request, and a push has few.
	response, err := debuglog.Transport{Next: transport}.RoundTrip(request)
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
