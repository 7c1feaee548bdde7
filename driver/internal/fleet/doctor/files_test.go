package doctor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

const rightValues = `harvester-cloud-provider: {cloudConfigPath: /var/lib/rancher/rke2/etc/config-files/cloud-provider-config, global: {cattle: {clusterName: "shop"}}}`

// rightFile is a cluster as Rancher's form would make it.
const rightFile = `apiVersion: provisioning.cattle.io/v1
kind: Cluster
metadata: {name: shop}
spec:
  kubernetesVersion: v1.34.10+rke2r1
  rkeConfig:
    chartValues:
      ` + rightValues + `
    machineSelectorConfig:
      - config:
          cloud-provider-name: harvester
          cloud-provider-config: secret://fleet-default:provider
    machinePools:
      - {name: web, quantity: 3, machineConfigRef: {kind: HarvesterConfig, name: nc-web}}
---
apiVersion: v1
kind: Secret
metadata:
  name: provider
  annotations: {v2prov-secret-authorized-for-cluster: shop}
stringData:
  credential: |
    current-context: a
    contexts: [{name: a, context: {cluster: a, namespace: lab}}]
    clusters: [{name: a, cluster: {server: "https://192.0.2.5:6443"}}]
---
apiVersion: rke-machine-config.cattle.io/v1
kind: HarvesterConfig
metadata: {name: nc-web}
vmNamespace: lab
imageName: lab/ubuntu
diskSize: "20"
networkInfo: '{"interfaces": [{"networkName": "lab/a"}, {"networkName": "lab/b"}]}'
`

func examineOffline(t *testing.T, file string) problem.Report {
	f, err := fleet.ReadFiles(fleet.Files{Contents: [][]byte{[]byte(file)}, IsOffline: true}, fleet.Choice{})
	require.NoError(t, err)
	d := &Doctor{Fleet: f}
	checks := d.ExamineClusters(t.Context())
	for _, pool := range d.ExaminePools(t.Context()) {
		checks = append(checks, pool.Checks...)
	}
	return problem.Combine(checks)
}

func TestOneChangeToARightCluster(t *testing.T) {
	const (
		lastField = `diskSize: "20"`
		secondNIC = lastField + "\nuserData: '#harvester address-from: nic-1'"
		schema    = `dynamicSchemaSpec: '{"resourceFields": {"vmNamespace": {}, "imageName": {}, "diskSize": {}, "networkInfo": {}}}', quantity`
	)
	field := func(name, value string) []string {
		return []string{lastField, fmt.Sprintf("%s\n%s: %q", lastField, name, value)}
	}
	three := field("userData",
		"#harvester ip-range: 192.0.2.7-192.0.2.9/24\n#harvester gateway: 192.0.2.1\n#harvester dns: 192.0.2.1")
	noPath := []string{"cloudConfigPath: /var/lib/rancher/rke2/etc/config-files/cloud-provider-config, ", ""}
	moved := []string{"/var/lib/rancher/rke2", "/data", "chartValues:", "dataDirectories: {k8sDistro: /data}\n    chartValues:"}
	staticData := field("networkData", `{version: 2, ethernets: {eth0: {addresses: [192.0.2.9/24], gateway4: 192.0.2.1}}}`)
	for name, c := range map[string]struct {
		replaced         []string
		failure, warning string
	}{
		"none":                                      {},
		"no cloud-provider-config":                  {[]string{"cloud-provider-config: secret://fleet-default:provider", ""}, "no cloud-provider-config", ""},
		"K3s has no such provider":                  {[]string{"cloud-provider-config: secret://fleet-default:provider", "", "rke2r1", "k3s1"}, "", ""},
		"a slash in the reference":                  {[]string{"fleet-default:provider", "fleet-default/provider"}, "with a colon", ""},
		"the Secret is another cluster's":           {[]string{"for-cluster: shop", "for-cluster: bank"}, "for-cluster=bank,shop", ""},
		"the Secret has another key":                {[]string{"credential: |", "value: |"}, "nothing under the key credential", ""},
		"another namespace":                         {[]string{"namespace: lab}", "namespace: default}"}, "in namespace default, and those of pool web are in lab", ""},
		"a dotted key":                              {[]string{"chartValues:", "chartValues:\n      harvester-cloud-provider.cloudConfigPath: /a"}, "set only this: cloudConfigPath: VALUE", ""},
		"no clusterName":                            {[]string{`clusterName: "shop"`, ""}, "", `set only this: global: {cattle: {clusterName: "shop"}}`},
		"another cloudConfigPath":                   {[]string{"/var/lib/rancher/rke2/etc/config-files/", "/etc/"}, "set only this: cloudConfigPath: /var/lib/rancher/rke2/", ""},
		"a wrong name in extraArgs":                 {[]string{"global:", "extraArgs: [--cluster-name=bank], global:"}, "", "put --cluster-name=shop into the extraArgs"},
		"a command in the annotation":               {[]string{"for-cluster: shop", "for-cluster: a;$(b)"}, "for-cluster=a,b,shop", ""},
		"address-from another NIC":                  {[]string{lastField, secondNIC}, "put --management-network=lab/b into the extraArgs", ""},
		"that, with the right values":               {[]string{lastField, secondNIC, "global:", "extraArgs: [--management-network=lab/b], global:"}, "", ""},
		"one static address for three":              {staticData, "each of the pool's 3 machines gets the address 192.0.2.9", ""},
		"one static address for one":                {append([]string{"quantity: 3", "quantity: 1"}, staticData...), "", "the address 192.0.2.9"},
		"one MAC for three":                         {[]string{`"lab/a"`, `"lab/a", "macAddress": "02:00:00:00:00:01"`}, "the MAC address", ""},
		"a range of two for three":                  {field("userData", "#harvester ip-range: 192.0.2.8-192.0.2.9/24"), "has addresses for only 2 of the pool's 3", ""},
		"a range with one usable address":           {field("userData", "#harvester ip-range: 192.0.2.0-192.0.2.2/24\n#harvester gateway: 192.0.2.1\n#harvester dns: 192.0.2.1"), "has addresses for only 1 of", ""},
		"no room to roll":                           {three, "of the 4 machines that exist during a rolling update", ""},
		"that, with no surge":                       {append(three, "quantity: 3", "quantity: 3, rollingUpdate: {maxSurge: 0}"), "", ""},
		"address-from, where every NIC is reported": {[]string{lastField, secondNIC, "v1.34.10", "v1.34.3"}, "", ""},
		"no path on an old chart":                   {append(noPath, "v1.34.10", "v1.31.7"), "reads /etc/kubernetes/cloud-config", ""},
		"no path on a later one":                    {append(noPath, "v1.34.10", "v1.31.9"), "", ""},
		"a Secret that the chart ignores":           {[]string{"cloud-provider-config: secret://fleet-default:provider", "", "global:", "cloudConfig: {secretName: a}, global:", "v1.34.10", "v1.34.9"}, "no cloud-provider-config", ""},
		"a custom data directory":                   {moved, "under harvester-csi-driver, set only this: cloudConfig: {hostPath: /data/etc/config-files/}", ""},
		"that, with the CSI driver's path":          {append(moved[:2:2], "chartValues:", "dataDirectories: {k8sDistro: /data}\n    chartValues:\n      harvester-csi-driver: {cloudConfig: {hostPath: /data/etc/config-files}}"), "", ""},
		"a provider that calls itself":              {[]string{"192.0.2.5:6443", "127.0.0.1:6443"}, "127.0.0.1:6443, which in a guest", ""},
		"an address in a script":                    {field("userData", "#!/bin/sh\nip addr add 192.0.2.9/24 dev eth0"), "", "192.0.2.9 in its user data"},
		"memory in MiB":                             {field("memorySize", "16384"), "", "16384 GiB of memory"},
		"a field that Rancher drops":                {append(field("enableSecureBoot", "true"), "quantity", schema), "", "Rancher drops enableSecureBoot"},
		"that field, where it applies":              {field("enableSecureBoot", "true"), "needs --harvester-enable-efi", ""},
	} {
		t.Run(name, func(t *testing.T) {
			found := examineOffline(t, strings.NewReplacer(c.replaced...).Replace(rightFile))
			for wanted, list := range map[*string]problem.List{&c.failure: found.Errors, &c.warning: found.Warnings} {
				if *wanted == "" {
					assert.Empty(t, list)
				} else if assert.Len(t, list, 1) {
					assert.Contains(t, list[0].Error(), *wanted)
				}
			}
		})
	}
}

func TestOfflineAnOverlapAcrossNamespacesIsAWarning(t *testing.T) {
	pool := func(name, namespace string) string {
		return fmt.Sprintf(`{kind: HarvesterConfig, metadata: {name: %s}, vmNamespace: %s, imageName: a, diskSize: "20",
  networkName: lab/a, userData: "#harvester ip-range: 192.0.2.8-192.0.2.9/24"}`, name, namespace)
	}
	within := examineOffline(t, pool("a", "lab")+"\n---\n"+pool("b", "lab"))
	assert.NotContains(t, within.Warnings.Error(), "RangeOverlap")
	across := examineOffline(t, pool("a", "lab")+"\n---\n"+pool("b", "other"))
	assert.Empty(t, across.Errors)
	assert.ErrorContains(t, across.Warnings, "Harvester cannot be asked")
}

func TestARemedyLeavesAConfigPathAloneThatIsRight(t *testing.T) {
	found := examineOffline(t, strings.NewReplacer(
		"/var/lib/rancher/rke2/etc/config-files/cloud-provider-config", "/etc/kubernetes/cloud-config",
		"cloud-provider-config: secret://fleet-default:provider", "", `clusterName: "shop"`, "",
		`diskSize: "20"`, `diskSize: "20"`+"\nuserData: \"#cloud-config\\nwrite_files: [{path: /etc/kubernetes/cloud-config}]\"",
	).Replace(rightFile))
	require.Empty(t, found.Errors)
	require.Len(t, found.Warnings, 1)
	assert.Contains(t, found.Warnings[0].Remedy, "clusterName")
	assert.NotContains(t, found.Warnings[0].Remedy, "cloudConfigPath")
}

func TestAnUnknownVersionIsNamedAndFailsNothing(t *testing.T) {
	file := strings.NewReplacer(
		"v1.34.10", "v1.37.0",
		"diskSize", "userData: '#harvester address-from: nic-1'\ndiskSize",
	).Replace(rightFile)
	f, err := fleet.ReadFiles(fleet.Files{Contents: [][]byte{[]byte(file)}, IsOffline: true}, fleet.Choice{})
	require.NoError(t, err)
	check := (&Doctor{Fleet: f}).ExamineClusters(t.Context())[0]
	assert.Contains(t, check.Skipped, `"v1.37.0+rke2r1"`)
	assert.False(t, check.FailsStrictly(), check)
}
