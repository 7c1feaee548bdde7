package rancher

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Setup is what Rancher's planner gives a cluster's nodes, beside their machines.
type Setup struct {
	// Version is Kubernetes', such as v1.34.1+rke2r1.
	Version        string          `json:"-"`
	AgentVariables []corev1.EnvVar `json:"-"`
	// ChartValues are by the charts' names.
	ChartValues     map[string]json.RawMessage
	DataDirectories struct{ K8sDistro string }
	Registries      struct {
		Mirrors map[string]Mirror
		Configs map[string]RegistryTrust
	}

	MachineGlobalConfig   map[string]json.RawMessage
	MachineSelectorConfig []SelectorConfig
	MachineSelectorFiles  []SelectorFiles
}

// The parts of a Setup.
type (
	Mirror        struct{ Endpoint []string }
	RegistryTrust struct {
		CABundle           []byte
		InsecureSkipVerify bool
	}
	Selecting      struct{ MachineLabelSelector *metav1.LabelSelector }
	SelectorConfig struct {
		Selecting
		Config map[string]json.RawMessage
	}
	SelectorFiles struct {
		Selecting
		FileSources []FileSources
	}
	FileSources struct{ Secret, ConfigMap FileSource }
	FileSource  struct{ Items []struct{ Path string } }
)

func (s Selecting) selects(pool *Pool) bool {
	selector, err := metav1.LabelSelectorAsSelector(s.MachineLabelSelector)
	return s.MachineLabelSelector == nil || (err == nil && selector.Matches(pool.labels))
}

// Provider is the cloud provider, as one pool's nodes get it.
type Provider struct {
	IsHarvester bool
	// Config is its cloud-provider-config: a kubeconfig, or a reference to a Secret.
	Config string
	// Files are the paths of machineSelectorFiles.
	Files []string
}

// ProviderOf merges the configs as the planner does: the last that selects the pool wins.
func (s Setup) ProviderOf(pool *Pool) (provider Provider) {
	config := map[string]json.RawMessage{}
	maps.Copy(config, s.MachineGlobalConfig)
	for _, entry := range s.MachineSelectorConfig {
		if entry.selects(pool) {
			maps.Copy(config, entry.Config)
		}
	}
	var name string
	// What is absent, or is no text, counts as empty.
	_ = json.Unmarshal(config["cloud-provider-name"], &name)
	_ = json.Unmarshal(config["cloud-provider-config"], &provider.Config)
	provider.IsHarvester = name == "harvester" && !strings.Contains(s.Version, "k3s") // K3s has no such chart.
	for _, entry := range s.MachineSelectorFiles {
		for _, source := range entry.FileSources {
			for _, item := range slices.Concat(source.Secret.Items, source.ConfigMap.Items) {
				if entry.selects(pool) {
					provider.Files = append(provider.Files, item.Path)
				}
			}
		}
	}
	return provider
}

// ProviderConfigPath is where the planner writes the cloud-provider-config.
func (s Setup) ProviderConfigPath() string {
	return path.Join(cmp.Or(s.DataDirectories.K8sDistro, "/var/lib/rancher/rke2"),
		"etc/config-files/cloud-provider-config")
}

// ProviderChart is a generation of the chart of Harvester's cloud provider, as RKE2 ships it.
type ProviderChart int

const (
	// UnknownChart is that of a Kubernetes version that this release does not know.
	UnknownChart ProviderChart = iota
	// OldPathChart, up to 0.2.900, reads its kubeconfig from /etc/kubernetes/cloud-config by default.
	OldPathChart
	// EveryNICChart reads it from where Rancher writes it. Like the one before, it reports the addresses of every NIC.
	EveryNICChart
	// OneNetworkChart, from 0.2.1400, reports one network, and has the values extraArgs and cloudConfig.secretName.
	OneNetworkChart
)

// chartsSince has the patch and release of RKE2 with which each minor version got EveryNICChart and OneNetworkChart.
// It is from rancher/rke2's charts/chart_versions.yaml.
var chartsSince = map[int][][]int{
	30: {{13, 1}}, 31: {{9, 1}}, 32: {{5, 1}}, 33: {{1, 1}, {13, 2}}, 34: {{0, 1}, {10, 1}}, 35: {{0, 1}, {7, 1}},
	36: {{0, 1}, {3, 1}},
}

// ProviderChart returns the chart that the cluster's version ships. isLater says that the version is newer than known.
func (s Setup) ProviderChart() (chart ProviderChart, isLater bool) {
	var minor, patch, release int
	if _, err := fmt.Sscanf(s.Version, "v1.%d.%d+rke2r%d", &minor, &patch, &release); err != nil {
		return UnknownChart, false
	} else if minor > slices.Max(slices.Collect(maps.Keys(chartsSince))) {
		return UnknownChart, true
	}
	chart = OldPathChart
	for _, since := range chartsSince[minor] {
		if slices.Compare([]int{patch, release}, since) >= 0 {
			chart++
		}
	}
	return chart, false
}

// SecretReader returns nil for a Secret that does not exist.
type SecretReader func(spec.Ref) (*corev1.Secret, error)

const authorizedAnnotation = "v2prov-secret-authorized-for-cluster"

var clusterNames = regexp.MustCompile(`[A-Za-z0-9._-]+`)

// Kubeconfig resolves the config, and refuses what the planner would.
func (p Provider) Kubeconfig(cluster string, read SecretReader) ([]byte, error) {
	reference, isReference := strings.CutPrefix(p.Config, "secret://")
	if !isReference {
		return []byte(p.Config), nil
	}
	parts := strings.Split(reference, ":")
	if len(parts) != 2 || slices.Contains(parts, "") {
		return nil, problem.New(problem.CloudProviderConfig,
			"its cloud-provider-config, %q, names no Secret", p.Config).
			Advise("Write secret://NAMESPACE:NAME, with a colon.")
	}
	ref := spec.Ref{Namespace: parts[0], Name: parts[1]}
	switch secret, err := read(ref); {
	case err != nil:
		return nil, err
	case secret == nil:
		return nil, problem.New(problem.CloudProviderConfig,
			"the Secret %s of its cloud-provider-config does not exist", ref).
			Advise("Create the Secret, with the kubeconfig under the key credential, and the annotation %s=%s.",
				authorizedAnnotation, cluster)
	case !slices.Contains(strings.Split(secret.Annotations[authorizedAnnotation], ","), cluster):
		// Only names go into the command, which a shell will read.
		names := clusterNames.FindAllString(secret.Annotations[authorizedAnnotation], -1)
		allowed := strings.Join(append(names, cluster), ",")
		return nil, problem.New(problem.CloudProviderConfig,
			"Rancher does not let cluster %s use the Secret %s", cluster, ref).
			Advise("Run: kubectl -n %s annotate --overwrite secret %s %s=%s",
				ref.Namespace, ref.Name, authorizedAnnotation, allowed)
	default:
		kubeconfig := cmp.Or(secret.StringData["credential"], string(secret.Data["credential"]))
		if kubeconfig == "" {
			return nil, problem.New(problem.CloudProviderConfig, "the Secret %s has nothing under the key credential", ref).
				Advise("Put the cloud provider's kubeconfig there.")
		}
		return []byte(kubeconfig), nil
	}
}

// SecretReader returns a reader that reads each Secret once. It is not safe for concurrent use.
func (s Server) SecretReader(ctx context.Context) SecretReader {
	read := map[spec.Ref]*corev1.Secret{}
	return func(ref spec.Ref) (_ *corev1.Secret, err error) {
		if read[ref] == nil {
			read[ref], err = s.Secrets(ref.Namespace).Get(ctx, ref.Name)
		}
		return read[ref], err
	}
}
