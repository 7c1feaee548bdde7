package rancher

import (
	"context"
	"net/url"
	"strings"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// CloudCredential returns the kubeconfig for Harvester that one holds.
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
		return nil, problem.New(problem.InvalidKubeconfig,
			"the cloud credential %s does not exist, and a machine keeps the one that it was made with", ref).
			Advise("Download that Harvester's kubeconfig from Rancher's Virtualization Management as harvester.yaml, "+
				"and make the Secret again: kubectl -n %s create secret generic %s --from-file=%s=harvester.yaml",
				ref.Namespace, ref.Name, problem.KubeconfigKey)
	}
	for key, value := range secret.Data {
		if strings.HasSuffix("-"+key, "-kubeconfigContent") && len(value) > 0 {
			return decode.Document(string(value)), nil
		}
	}
	return nil, problem.HarvesterThrough(ref.Namespace, ref.Name).
		New(problem.InvalidKubeconfig, "the cloud credential %s holds no kubeconfig", ref)
}

// NamesCA reports whether a kubeconfig brings its own. A job verifies any other with Rancher's cacerts too.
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

// GuestAccess is Rancher's own way into a cluster. Its kubeconfig names an address inside
// Rancher's cluster, so the server-url and its CA take that address's place.
func (s Server) GuestAccess(ctx context.Context, c spec.Ref, settings map[string]Setting) (spec.Access, error) {
	secret, err := s.Secrets(c.Namespace).Get(ctx, c.Name+"-kubeconfig")
	if err != nil {
		return spec.Access{}, err
	}
	if secret == nil {
		return spec.Access{}, problem.New(problem.InvalidKubeconfig, "Rancher has no kubeconfig for cluster %s yet",
			c.Name).Advise("Wait until its first machine has joined.")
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
