package doctor

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

const (
	providerChart = "harvester-cloud-provider"
	csiChart      = "harvester-csi-driver"
	networkFlag   = "--management-network="
	nameFlag      = "--cluster-name="
	// oldConfigPath is the default of rancher.OldPathChart.
	oldConfigPath    = "/etc/kubernetes/cloud-config"
	kubeconfigAdvice = "The manual's \"The cloud provider's kubeconfig\" shows how to get one"
)

// chartValues are the values of the cloud provider's and the CSI driver's charts that decide whether nodes are
// initialised and volumes are attached.
type chartValues struct {
	CloudConfigPath string
	CloudConfig     struct{ SecretName, HostPath string }
	ExtraArgs       []string
	Global          struct{ Cattle struct{ ClusterName string } }
}

// flag returns the value of the last entry in extraArgs that begins with prefix.
func (v chartValues) flag(prefix string) (value string) {
	for _, arg := range v.ExtraArgs {
		if rest, found := strings.CutPrefix(arg, prefix); found {
			value = strings.Trim(rest, `"'`)
		}
	}
	return value
}

// providerReview is the check of one cluster's cloud provider.
type providerReview struct {
	problem.Check
	cluster *rancher.Cluster
	chart   rancher.ProviderChart
	values  chartValues
}

// checkProvider reads a cluster's settings as Rancher's planner and the cloud provider's chart would.
func checkProvider(ctx context.Context, f *fleet.Fleet, c *fleet.Cluster, check problem.Check) []problem.Check {
	r := &providerReview{Check: check, cluster: c.Cluster}
	if len(c.Unknown) > 0 {
		r.Excuse("these values are unknown until apply: %s", strings.Join(c.Unknown, ", "))
		return only(r.Check)
	}
	hasProvider := func(pool *rancher.Pool) bool { return c.Setup.ProviderOf(pool).IsHarvester }
	if !slices.ContainsFunc(c.Cluster.Pools, hasProvider) {
		r.Figures = "the cluster does not use Harvester's cloud provider"
		return only(r.Check)
	}
	if r.chart, _ = c.Setup.ProviderChart(); r.chart == rancher.UnknownChart {
		r.Excuse("this release does not know which chart Kubernetes %q ships, so what depends on that was not checked", c.Setup.Version)
	}
	r.readValues()
	secrets := f.Secrets(ctx)
	for _, pool := range c.Pools {
		var s *spec.Spec // It stays nil for a pool whose fields are not known.
		if pool.Options != nil && !isUnknown(pool.Unknown, "vmNamespace", "network", "userData") {
			s = pool.Spec()
		} else if !pool.Removed {
			r.Excuse("not all fields of pool %s are known", pool.Name)
		}
		switch {
		case pool.Removed:
		case hasProvider(pool.Pool):
			r.checkConfig(pool.Pool, s, secrets)
			r.checkNetwork(pool.Pool, s)
		default:
			r.Warn(problem.CloudProviderConfig,
				"no selector gives pool %s the cloud-provider-name harvester, so its nodes get no providerID", pool.Name).
				Advise("Set cloud-provider-name in an entry of machineSelectorConfig that has no machineLabelSelector.")
		}
	}
	return only(r.Check)
}

// setValue returns a remedy that changes only one of a chart's values, since the others may be correct.
func setValue(chart, format string, args ...any) string {
	return fmt.Sprintf("In the cluster's rkeConfig.chartValues, under %s, set only this: %s",
		chart, fmt.Sprintf(format, args...))
}

// setFlag returns a remedy that changes only one entry of extraArgs.
func setFlag(flag, value string) string {
	return fmt.Sprintf("In the cluster's rkeConfig.chartValues, put %s%s into the extraArgs of %s, in place of any other value of that flag.", flag, value, providerChart)
}

func (r *providerReview) readValues() {
	all := r.cluster.Setup.ChartValues
	var own map[string]json.RawMessage
	text := all[providerChart]
	if text != nil && cmp.Or(json.Unmarshal(text, &own), json.Unmarshal(text, &r.values)) != nil {
		r.Fail(problem.CloudProviderValues, "the values of %s do not have the types that the chart expects", providerChart).
			Advise("In the cluster's rkeConfig.chartValues, make them a map in which cloudConfigPath is text, extraArgs a list, and global and cloudConfig are maps.")
	}
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(all)), slices.Sorted(maps.Keys(own))) {
		isDottedChart := strings.HasPrefix(key, providerChart+".")
		isDottedValue := own[key] != nil && strings.Contains(key, ".")
		if isDottedChart || isDottedValue {
			steps := strings.Split(strings.TrimPrefix(key, providerChart+"."), ".")
			nested := strings.Join(steps, ": {") + ": VALUE" + strings.Repeat("}", len(steps)-1)
			r.Fail(problem.CloudProviderValues, "the key %q of chartValues has no effect, because a dot in a key does not create a nested value", key).
				Advise("Remove it. %s", setValue(providerChart, "%s", nested))
		}
	}
	if r.chart == rancher.OldPathChart || r.chart == rancher.EveryNICChart {
		r.values.ExtraArgs, r.values.CloudConfig.SecretName = nil, "" // Those charts ignore both.
	}
	if name := cmp.Or(r.values.flag(nameFlag), r.values.Global.Cattle.ClusterName); name != r.cluster.Name {
		remedy := setValue(providerChart, "global: {cattle: {clusterName: %q}}", r.cluster.Name)
		if r.values.flag(nameFlag) != "" {
			remedy = setFlag(nameFlag, r.cluster.Name)
		}
		r.Warn(problem.CloudProviderValues,
			"global.cattle.clusterName is %s, so Harvester treats this cluster's load balancers as those of cluster %q",
			cmp.Or(name, "not set"), cmp.Or(name, "kubernetes")).
			Advise("Changing the name recreates each load balancer, perhaps with another address. %s", remedy)
	}
}

func (r *providerReview) checkConfig(pool *rancher.Pool, s *spec.Spec, secrets rancher.SecretReader) {
	provider, written := r.cluster.Setup.ProviderOf(pool), r.cluster.Setup.ProviderConfigPath()
	read := cmp.Or(r.values.CloudConfigPath, rancher.Setup{}.ProviderConfigPath())
	if r.chart == rancher.OldPathChart {
		read = cmp.Or(r.values.CloudConfigPath, oldConfigPath)
	}
	isInUserData := s != nil && bytes.Contains(s.UserData, []byte(read))
	isSupplied := slices.Contains(provider.Files, read) || isInUserData
	switch hasOwnKubeconfig := isSupplied || r.values.CloudConfig.SecretName != ""; {
	case hasOwnKubeconfig && provider.Config == "":
		r.Excuse("the cloud provider's kubeconfig comes from the user data, a file or a Secret in the guest, and was not read")
		return
	case s == nil && (provider.Config == "" || read != written):
		return // The pool's user data is unknown, and may provide the kubeconfig.
	case provider.Config == "":
		r.Errors.Add(problem.New(problem.CloudProviderConfig,
			"the cluster has the cloud-provider-name harvester, but no cloud-provider-config").
			Advise("Rancher's form creates this kubeconfig, but Rancher's API and Terraform do not. %s for the pools' namespace. Set it as cloud-provider-config, next to cloud-provider-name.", kubeconfigAdvice))
		return
	case hasOwnKubeconfig, read == written, r.chart == rancher.UnknownChart && r.values.CloudConfigPath == "":
	default:
		r.Errors.Add(problem.New(problem.CloudProviderValues,
			"the cloud provider of %s reads %s, and Rancher writes its kubeconfig to %s",
			r.cluster.Setup.Version, read, written).
			Advise("%s", setValue(providerChart, "cloudConfigPath: %s", written)))
	}
	r.checkCSIPath(path.Dir(written))

	kubeconfig, err := provider.Kubeconfig(r.cluster.Name, secrets)
	var target kube.Target
	if err == nil {
		target, err = ProviderTarget(kubeconfig)
	}
	switch {
	case errors.Is(err, fleet.ErrSecretUnseen):
		r.Excuse("the Secret of the cloud-provider-config is not available, and was not read")
	case kube.Forbidden(err):
		r.Skip("%s", problem.From(err).Seen)
	case err != nil:
		r.Add(err)
	case s != nil && s.Namespace != target.Namespace:
		r.Fail(problem.CloudProviderConfig,
			"the cloud provider looks for VMs in namespace %s, and those of pool %s are in %s",
			target.Namespace, pool.Name, s.Namespace).
			Advise("Keep all pools in one namespace, and give the cloud provider a kubeconfig for it. %s.", kubeconfigAdvice)
	}
}

// checkCSIPath checks where the CSI driver looks for its kubeconfig. With a custom data directory, Rancher's form
// updates only the cloud provider's path.
func (r *providerReview) checkCSIPath(written string) {
	var values chartValues
	_ = json.Unmarshal(r.cluster.Setup.ChartValues[csiChart], &values) // Without values, the defaults hold.
	usual := path.Dir(rancher.Setup{}.ProviderConfigPath())
	isDisabled := bytes.Contains(r.cluster.Setup.MachineGlobalConfig["disable"], []byte(csiChart))
	hostPath := path.Clean(cmp.Or(values.CloudConfig.HostPath, usual))
	looksInUsual := values.CloudConfig.SecretName == "" && hostPath == usual
	if written != usual && looksInUsual && !isDisabled {
		r.Errors.Add(problem.New(problem.CloudProviderValues,
			"the CSI driver looks for its kubeconfig in %s, but Rancher writes it to %s", usual, written).
			Advise("%s", setValue(csiChart, "cloudConfig: {hostPath: %s/}", written)))
	}
}

// ProviderTarget returns the server and namespace that the cloud provider uses with a kubeconfig.
func ProviderTarget(kubeconfig []byte) (kube.Target, error) {
	target, err := kube.TargetOf(kubeconfig)
	if err != nil {
		reason := problem.From(err).Seen
		return target, problem.New(problem.CloudProviderConfig, "in the cloud-provider-config, %s", reason).
			Advise("It must be the kubeconfig itself, not base64 or JSON text in quotes.")
	}
	if server, err := url.Parse(target.Server); err == nil {
		if address := net.ParseIP(server.Hostname()); address.IsLoopback() || server.Hostname() == "localhost" {
			return target, problem.New(problem.CloudProviderConfig,
				"the cloud-provider-config has the server %s, which in a guest points to the guest itself, not to Harvester", server.Host).
				Advise("Replace that host with Harvester's VIP.")
		}
	}
	return target, nil
}

func (r *providerReview) checkNetwork(pool *rancher.Pool, s *spec.Spec) {
	if r.chart != rancher.OneNetworkChart || s == nil || len(s.NICs) == 0 {
		return
	}
	reported, own := s.NICs[0].Network.String(), s.AddressNetwork()
	if given := r.values.flag(networkFlag); strings.Contains(given, "/") {
		reported = given
	} else if given != "" {
		reported = metav1.NamespaceDefault + "/" + given
	}
	wrongNetwork := func(format string, args ...any) *problem.Problem {
		right := cmp.Or(own, spec.Ref{Namespace: "NAMESPACE", Name: "NETWORK"})
		return problem.New(problem.ManagementNetwork, format, args...).
			Advise("%s", setFlag(networkFlag, right.String()))
	}
	switch isOn := func(nic spec.NIC) bool { return nic.Network.String() == reported }; {
	case !slices.ContainsFunc(s.NICs, isOn):
		r.Errors.Add(wrongNetwork(
			"the cloud provider reports only addresses on %s, and pool %s has no NIC there", reported, pool.Name))
	case !s.Address.Chosen(), own.String() == reported:
	case own.Name != "":
		r.Errors.Add(wrongNetwork(
			"the nodes of pool %s take their address from %s, and the cloud provider reports only %s",
			pool.Name, own, reported))
	case r.values.flag(networkFlag) == "":
		r.Warnings.Add(wrongNetwork(
			"the cloud provider reports only %s, and address-from of pool %s may be on another network",
			reported, pool.Name))
	}
}
