package kube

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

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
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
	file.CurrentContext = cmp.Or(access.Context, currentContext(file))
	switch exists := file.Contexts[file.CurrentContext] != nil; {
	case !exists && access.Context != "":
		return nil, problem.New(problem.InvalidOption, "--context: the kubeconfig has no context %q", access.Context).
			Suggest(access.Context, slices.Sorted(maps.Keys(file.Contexts)))
	case !exists:
		return nil, advice.New(problem.InvalidKubeconfig, "the kubeconfig's current-context is not among its contexts")
	}
	if access.Untrusted && namesLocalFileOrProgram(file) {
		return nil, advice.New(problem.InvalidKubeconfig,
			"the kubeconfig that Rancher holds names a local file or a program, so it is not used here").
			Advise("Store a kubeconfig that has its token and certificates inline.")
	}
	if err := checkNamedFiles(file); err != nil {
		return nil, err
	}
	config, err := clientcmd.NewDefaultClientConfig(*file, nil).ClientConfig()
	if err != nil {
		return nil, advice.New(problem.InvalidKubeconfig, "the kubeconfig is not usable%s", knownReasons(err))
	}
	config.BearerToken = strings.TrimSpace(config.BearerToken)
	return config, nil
}

// currentContext falls back to a kubeconfig's only context.
func currentContext(file *clientcmdapi.Config) string {
	if names := slices.Collect(maps.Keys(file.Contexts)); file.CurrentContext == "" && len(names) == 1 {
		return names[0]
	}
	return file.CurrentContext
}

// readKubeconfig follows kubectl's rules.
func readKubeconfig(access spec.Access, advice problem.Server) (*clientcmdapi.Config, error) {
	if access.Kubeconfig != nil {
		return ParseKubeconfig(access.Kubeconfig, advice)
	}
	if access.File != "" {
		return readFile(access.File, advice)
	}
	// client-go would merge the files too, but it reads with no size limit, and its errors quote the text.
	// The first file that defines a name wins, so it is read last.
	merged := clientcmdapi.NewConfig()
	for _, path := range slices.Backward(clientcmd.NewDefaultClientConfigLoadingRules().Precedence) {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		file, err := readFile(path, advice)
		if err != nil {
			return nil, err
		}
		maps.Copy(merged.Clusters, file.Clusters)
		maps.Copy(merged.AuthInfos, file.AuthInfos)
		maps.Copy(merged.Contexts, file.Contexts)
		merged.CurrentContext = cmp.Or(file.CurrentContext, merged.CurrentContext)
	}
	return merged, nil
}

func readFile(path string, advice problem.Server) (*clientcmdapi.Config, error) {
	content, err := bounded.ReadFile(path, decode.MaxBytes)
	if err != nil {
		return nil, problem.New(problem.InvalidKubeconfig, "the kubeconfig's file cannot be read: %v", err).
			Advise("Pass the path of a file.")
	}
	file, err := ParseKubeconfig(content, advice)
	if err != nil {
		return nil, err
	}
	folder, err := filepath.Abs(filepath.Dir(path))
	return file, cmp.Or(err, clientcmd.ResolvePaths(clientcmd.GetConfigFileReferences(file), folder))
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

// checkNamedFiles checks the current context's certificate and token files, which client-go reads with no size limit.
func checkNamedFiles(file *clientcmdapi.Config) error {
	chosen := file.Contexts[file.CurrentContext]
	cluster := cmp.Or(file.Clusters[chosen.Cluster], &clientcmdapi.Cluster{})
	user := cmp.Or(file.AuthInfos[chosen.AuthInfo], &clientcmdapi.AuthInfo{})
	hasCertificate := user.ClientCertificate != "" || len(user.ClientCertificateData) > 0
	for _, named := range []struct{ key, path, inlineKey string }{
		{"certificate-authority", cluster.CertificateAuthority, "certificate-authority-data"},
		{"client-certificate", user.ClientCertificate, "client-certificate-data"},
		{"client-key", user.ClientKey, "client-key-data"},
		{"tokenFile", user.TokenFile, "token"},
	} {
		info, err := os.Stat(named.path)
		if err == nil && (!info.Mode().IsRegular() || info.Size() > decode.MaxBytes) {
			return problem.New(problem.InvalidKubeconfig,
				"the kubeconfig's %s names no plain file of at most %d MiB", named.key, decode.MaxBytes>>20).
				Advise("Correct that path in the kubeconfig.")
		}
		isUnused := (named.key == "tokenFile" && user.Token != "") || (named.key == "client-key" && !hasCertificate)
		if err != nil && named.path != "" && !isUnused {
			return problem.New(problem.InvalidKubeconfig, "the kubeconfig's %s names no file", named.key).
				Advise("Correct the path. If the value is the content and not a path, rename the key to %s.", named.inlineKey)
		}
	}
	return nil
}

// safeReasons are the fixed parts of client-go's errors. The rest quotes the kubeconfig, and may hold a secret.
var safeReasons = []string{
	"no server found", "no server defined", "invalid 'proxy-url'",
	"certificate-authority-data and certificate-authority are both specified",
	"client-cert-data and client-cert are both specified", "client-key-data and client-key are both specified",
	"client-key-data or client-key must be specified", "more than one authentication method",
	"permission denied", "unable to parse bytes as PEM block", "failed to find any PEM data",
	"PEM inputs may have been switched", "found a certificate rather than a key", "private key does not match",
	"no Auth Provider found", "authProvider cannot be provided in combination with an exec plugin",
	"command must be specified", "apiVersion must be specified", "invalid apiVersion", "interactiveMode",
	"failed with exit code", "not found", "no such file", "decoding stdout", "cannot support interactive mode",
}

// knownReasons returns ": " and the safeReasons that err contains, or "" if it contains none.
func knownReasons(err error) string {
	found := slices.DeleteFunc(slices.Clone(safeReasons), func(reason string) bool {
		return !strings.Contains(err.Error(), reason)
	})
	if len(found) == 0 {
		return ""
	}
	return ": " + strings.Join(found, "; ")
}

func namesLocalFileOrProgram(file *clientcmdapi.Config) bool {
	for _, user := range file.AuthInfos {
		if user.Exec != nil || user.AuthProvider != nil {
			return true
		}
	}
	return slices.ContainsFunc(clientcmd.GetConfigFileReferences(file), func(path *string) bool { return *path != "" })
}
