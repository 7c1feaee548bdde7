package rancher

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// The keys of a cloud credential's Secret.
const (
	kubeconfigKey  = "harvestercredentialConfig-kubeconfigContent"
	clusterTypeKey = "harvestercredentialConfig-clusterType"
	clusterIDKey   = "harvestercredentialConfig-clusterId"
)

// CloudCredential returns the Harvester kubeconfig that a cloud credential holds.
func (s Server) CloudCredential(ctx context.Context, ref spec.Ref) ([]byte, error) {
	if ref.Name == "" {
		return nil, problem.New(problem.InvalidKubeconfig, "the pool has no cloud credential").
			Advise("Choose a Harvester cloud credential for the cluster in Rancher.")
	}
	secret, err := s.Secrets(ref.Namespace).Get(ctx, ref.Name)
	if err != nil {
		return nil, err
	}
	if secret == nil {
		return nil, problem.HarvesterThrough(ref.Namespace, ref.Name).New(problem.InvalidKubeconfig,
			"the cloud credential %s does not exist, and a machine keeps the one that it was made with", ref)
	}
	if kubeconfig := kubeconfigIn(secret); kubeconfig != nil {
		return kubeconfig, nil
	}
	return nil, problem.HarvesterThrough(ref.Namespace, ref.Name).
		New(problem.InvalidKubeconfig, "the cloud credential %s holds no kubeconfig", ref)
}

// isKubeconfigKey accepts any prefix, because Rancher ignores all before a key's last dash.
func isKubeconfigKey(key string) bool { return strings.HasSuffix("-"+key, "-kubeconfigContent") }

// kubeconfigIn returns the kubeconfig in a cloud credential's Secret, or nil.
func kubeconfigIn(secret *corev1.Secret) []byte {
	for key, value := range secret.Data {
		if isKubeconfigKey(key) && len(value) > 0 {
			return decode.Document(string(value))
		}
	}
	return nil
}

// CloudCredentials returns all of Rancher's global Harvester credentials, whether or not a cluster uses them.
func (s Server) CloudCredentials(ctx context.Context) ([]spec.Ref, error) {
	return listRefs(ctx, s.Secrets(credentialsNamespace), func(secret *corev1.Secret) bool {
		return len(secret.Data[kubeconfigKey]) > 0
	})
}

// NamesCA reports whether a kubeconfig has its own CA. Without one, a job also trusts Rancher's cacerts.
func NamesCA(kubeconfig []byte) bool {
	file, err := kube.ParseKubeconfig(kubeconfig, problem.Harvester)
	if err != nil {
		return false
	}
	for _, server := range file.Clusters {
		if len(server.CertificateAuthorityData) > 0 {
			return true
		}
	}
	return false
}

// AdditionalCAs returns the CAs that Rancher mounts in each job, beside the CAs in its settings.
func (s Server) AdditionalCAs(ctx context.Context) (certificates []byte, _ error) {
	secret, err := s.Secrets(SystemNamespace).Get(ctx, "tls-additional")
	return filesOf(secret), err
}

// filesOf returns the joined values of a Secret, which may be nil.
func filesOf(secret *corev1.Secret) (text []byte) {
	if secret == nil {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(secret.Data)) {
		text = append(append(text, secret.Data[key]...), '\n')
	}
	return text
}

// Expiry says when a cloud credential's token expires. It is the zero value if the token is not known to expire.
type Expiry struct {
	// At is the zero time if the token cannot be read.
	At      time.Time
	Warning *problem.Problem
}

// Expiry says when a token expires. From 2.12 on, Rancher makes its older kind of token permanent.
func (s Server) Expiry(ctx context.Context, ref spec.Ref, kubeconfig []byte, version string) Expiry {
	var at time.Time
	switch name := TokenName(kubeconfig); {
	case strings.HasPrefix(name, extPrefix):
		found := s.token(ctx, name)
		if found == nil {
			return Expiry{Warning: problem.New(problem.CredentialExpires,
				"the token in the cloud credential %s is of a kind that expires, by default after 30 days", ref)}
		}
		at, _ = time.Parse(time.RFC3339, found.Status.ExpiresAt) // A permanent token has no time.
	case keepsExpiry(version):
		secret, _ := s.Secrets(ref.Namespace).Get(ctx, ref.Name) // It has just been read.
		if secret == nil || TokenName(kubeconfigIn(secret)) != name {
			break
		}
		if milliseconds, err := strconv.ParseInt(secret.Annotations[expiryAnnotation], 10, 64); err == nil {
			at = time.UnixMilli(milliseconds)
		}
	}
	if at.IsZero() {
		return Expiry{}
	}
	return Expiry{at, problem.New(problem.CredentialExpires,
		"the token in the cloud credential %s expires at %s", ref, at.UTC().Format(time.RFC3339))}
}

// GuestAccess returns Rancher's own access to a cluster.
// The kubeconfig names an address inside Rancher's cluster, so server-url and its CA replace that address.
func (s Server) GuestAccess(ctx context.Context, c spec.Ref, settings map[string]Setting) (spec.Access, error) {
	secret, err := s.Secrets(c.Namespace).Get(ctx, c.Name+"-kubeconfig")
	if err != nil {
		return spec.Access{}, err
	}
	if secret == nil {
		return spec.Access{}, problem.New(problem.InvalidKubeconfig, "Rancher has no kubeconfig for cluster %s",
			c.Name).
			Advise("Rancher creates it when the first machine has joined. Until it exists, diagnose takes one as --guest-kubeconfig.")
	}
	access := spec.Access{Kubeconfig: append([]byte{}, secret.Data["value"]...), Untrusted: true}
	file, err := kube.ParseKubeconfig(access.Kubeconfig, problem.GuestThroughRancher)
	outside := settings[URLSetting].Effective()
	if err != nil || outside == "" {
		return access, nil // Connecting names what is wrong.
	}
	for _, server := range file.Clusters {
		if inside, err := url.Parse(server.Server); err == nil && strings.HasPrefix(inside.Path, "/k8s/clusters/") {
			server.Server = strings.TrimRight(outside, "/") + inside.Path
			server.CertificateAuthorityData = nil
			access.CACert = settings[CASetting].Effective()
		}
	}
	access.Kubeconfig, err = clientcmd.Write(*file)
	return access, err
}
