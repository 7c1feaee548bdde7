package cluster

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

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
		return nil, problem.New(problem.InvalidKubeconfig, "no kubeconfig names a cluster").Advise("Pass %s, or set KUBECONFIG.", advice.KubeconfigOption)
	}
	contexts := slices.Sorted(maps.Keys(file.Contexts))
	file.CurrentContext = cmp.Or(access.Context, file.CurrentContext)
	if file.CurrentContext == "" && len(contexts) == 1 {
		file.CurrentContext = contexts[0]
	}
	switch exists := file.Contexts[file.CurrentContext] != nil; {
	case !exists && access.Context != "":
		return nil, problem.New(problem.InvalidOption, "--context: the kubeconfig has no context %q", access.Context).Suggest(access.Context, contexts)
	case !exists:
		return nil, advice.New(problem.InvalidKubeconfig, "the kubeconfig's current-context %q is not among its contexts", file.CurrentContext)
	}
	if access.Untrusted && usesThisComputer(file) {
		return nil, advice.New(problem.InvalidKubeconfig, "the kubeconfig that Rancher holds names a local file or a program, so it is not used here").
			Advise("Store one that has its token and certificates inline.")
	}
	config, err := clientcmd.NewDefaultClientConfig(*file, nil).ClientConfig()
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "'proxy-url'") // Its password would follow.
		return nil, advice.New(problem.InvalidKubeconfig, "the kubeconfig is not usable: %s", reason)
	}
	config.BearerToken = strings.TrimSpace(config.BearerToken)
	return config, nil
}

func readKubeconfig(access spec.Access, advice problem.Server) (file *clientcmdapi.Config, err error) {
	if access.Kubeconfig != nil {
		file, err = clientcmd.Load(access.Kubeconfig)
	} else {
		rules := clientcmd.NewDefaultClientConfigLoadingRules()
		rules.MigrationRules, rules.ExplicitPath = nil, access.File
		file, err = rules.Load()
	}
	switch {
	case os.IsNotExist(err):
		// Not the path: it may be the content, with its token.
		return nil, problem.New(problem.InvalidKubeconfig, "the kubeconfig's file does not exist").Advise("Pass the path of a file.")
	case err != nil:
		return nil, advice.New(problem.InvalidKubeconfig, "the kubeconfig is not a kubeconfig, or is broken YAML%s", decode.WhereYAMLBreaks(err, string(access.Kubeconfig)))
	}
	return file, nil
}

func usesThisComputer(file *clientcmdapi.Config) bool {
	for _, user := range file.AuthInfos {
		if user.Exec != nil || user.AuthProvider != nil {
			return true
		}
	}
	return slices.ContainsFunc(clientcmd.GetConfigFileReferences(file), func(path *string) bool { return *path != "" })
}
