package cluster

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

func loadKubeconfig(access spec.Access, advice problem.Server) (*rest.Config, error) {
	file, err := readKubeconfig(access, advice)
	if err != nil {
		return nil, err
	}
	if len(file.Clusters) == 0 {
		return nil, problem.New(problem.InvalidKubeconfig, "no kubeconfig names a cluster").
			Advise("Pass %s, or set KUBECONFIG.", advice.KubeconfigOption)
	}
	contexts := slices.Sorted(maps.Keys(file.Contexts))
	file.CurrentContext = cmp.Or(access.Context, file.CurrentContext)
	if file.CurrentContext == "" && len(contexts) == 1 {
		file.CurrentContext = contexts[0]
	}
	switch exists := file.Contexts[file.CurrentContext] != nil; {
	case !exists && access.Context != "":
		return nil, problem.New(problem.InvalidOption, "--context: the kubeconfig has no context %q", access.Context).
			Suggest(access.Context, contexts)
	case !exists:
		return nil, advice.New(problem.InvalidKubeconfig,
			"the kubeconfig's current-context %q is not among its contexts", file.CurrentContext)
	}
	if access.Untrusted && usesThisComputer(file) {
		return nil, advice.New(problem.InvalidKubeconfig,
			"the kubeconfig that Rancher holds names a local file or a program, so it is not used here").
			Advise("Store one that has its token and certificates inline.")
	}
	if err := checkNamedFiles(file); err != nil {
		return nil, err
	}
	config, err := clientcmd.NewDefaultClientConfig(*file, nil).ClientConfig()
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "'proxy-url'") // Its password would follow.
		return nil, advice.New(problem.InvalidKubeconfig, "the kubeconfig is not usable: %s", reason)
	}
	config.BearerToken = strings.TrimSpace(config.BearerToken)
	return config, nil
}

// readKubeconfig follows kubectl's rules. client-go would do that too, but read each file with no limit.
func readKubeconfig(access spec.Access, advice problem.Server) (*clientcmdapi.Config, error) {
	if access.Kubeconfig != nil {
		return ParseKubeconfig(access.Kubeconfig, advice)
	}
	paths := []string{access.File}
	if access.File == "" {
		paths = clientcmd.NewDefaultClientConfigLoadingRules().Precedence
	}

	merged := clientcmdapi.NewConfig()
	for _, path := range slices.Backward(paths) { // The first file wins.
		content, err := bounded.ReadFile(path, decode.MaxBytes)
		if errors.Is(err, fs.ErrNotExist) && access.File == "" {
			continue
		} else if err != nil {
			return nil, problem.New(problem.InvalidKubeconfig, "the kubeconfig's file cannot be read: %v", err).
				Advise("Pass the path of a file.")
		}
		file, err := ParseKubeconfig(content, advice)
		if err != nil {
			return nil, err
		}
		folder, err := filepath.Abs(filepath.Dir(path))
		if err := cmp.Or(err, clientcmd.ResolvePaths(clientcmd.GetConfigFileReferences(file), folder)); err != nil {
			return nil, err
		}
		maps.Copy(merged.Clusters, file.Clusters)
		maps.Copy(merged.AuthInfos, file.AuthInfos)
		maps.Copy(merged.Contexts, file.Contexts)
		merged.CurrentContext = cmp.Or(file.CurrentContext, merged.CurrentContext)
	}
	return merged, nil
}

// ParseKubeconfig is client-go's Load, with limits, and with errors that quote nothing.
func ParseKubeconfig(content []byte, advice problem.Server) (*clientcmdapi.Config, error) {
	if err := decode.CheckYAML(content, decode.MaxBytes); err != nil {
		return nil, advice.New(problem.InvalidKubeconfig, "the kubeconfig %v", err)
	}
	file, err := clientcmd.Load(content)
	if err != nil {
		return nil, advice.New(problem.InvalidKubeconfig, "the text is not a kubeconfig%s",
			decode.WhereYAMLBreaks(err, string(content)))
	}
	return file, nil
}

// checkNamedFiles looks at the certificates and the token file of the chosen context, which client-go reads whole.
func checkNamedFiles(file *clientcmdapi.Config) error {
	chosen := file.Contexts[file.CurrentContext]
	cluster := cmp.Or(file.Clusters[chosen.Cluster], &clientcmdapi.Cluster{})
	user := cmp.Or(file.AuthInfos[chosen.AuthInfo], &clientcmdapi.AuthInfo{})
	for _, path := range []string{
		cluster.CertificateAuthority, user.ClientCertificate, user.ClientKey, user.TokenFile,
	} {
		info, err := os.Stat(path)
		if err == nil && (!info.Mode().IsRegular() || info.Size() > decode.MaxBytes) {
			return problem.New(problem.InvalidKubeconfig,
				"the kubeconfig names %s, which is no plain file of at most %d MiB", path, decode.MaxBytes>>20).
				Advise("Correct that path in the kubeconfig.")
		}
	}
	return nil
}

func usesThisComputer(file *clientcmdapi.Config) bool {
	for _, user := range file.AuthInfos {
		if user.Exec != nil || user.AuthProvider != nil {
			return true
		}
	}
	return slices.ContainsFunc(clientcmd.GetConfigFileReferences(file), func(path *string) bool { return *path != "" })
}
