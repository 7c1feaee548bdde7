package standin

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"testing"
)

// Rancher is a stand-in for the cluster that Rancher runs in.
type Rancher struct{ *API }

// Pool is a machine pool, with the fields of its HarvesterConfig.
type Pool struct {
	Name   string
	Fields map[string]string
}

// StartRancher starts a Rancher that has no cluster yet.
func StartRancher(t *testing.T) Rancher {
	return Rancher{Start(t, map[string]string{"settings/server-version": `{"value": "v2.13.0"}`})}
}

// SecretWith is a Secret that has one key.
func SecretWith(key, value string) string {
	return fmt.Sprintf(`{"data": {%q: %q}}`, key, base64.StdEncoding.EncodeToString([]byte(value)))
}

// AddCluster also adds its cloud credential, cc-NAME, which leads to harvester.
func (r Rancher) AddCluster(name string, harvester *API, pools ...Pool) {
	r.Put("cattle-global-data/secrets/cc-"+name,
		SecretWith("harvestercredentialConfig-kubeconfigContent", harvester.Kubeconfig()))
	var entries []json.RawMessage
	for _, pool := range pools {
		config := "nc-" + name + "-" + pool.Name
		fields, _ := json.Marshal(pool.Fields)
		r.Put("fleet-default/harvesterconfigs/"+config, string(fields))
		entries = append(entries, fmt.Appendf(nil,
			`{"name": %q, "machineConfigRef": {"kind": "HarvesterConfig", "name": %q}}`, pool.Name, config))
	}
	list, _ := json.Marshal(entries)
	r.Put("fleet-default/clusters/"+name, fmt.Sprintf(
		`{"spec": {"cloudCredentialSecretName": "cattle-global-data:cc-%s", "rkeConfig": {"machinePools": %s}}}`,
		name, list))
}

// AddGuest gives a cluster the API of its own nodes.
func (r Rancher) AddGuest(cluster string, guest *API) {
	r.Put("fleet-default/secrets/"+cluster+"-kubeconfig", SecretWith("value", guest.Kubeconfig()))
}

// AddMachine adds a machine that has joined its cluster.
func (r Rancher) AddMachine(cluster, pool, name string) {
	labels := fmt.Sprintf(`"metadata": {"labels": {
		"cluster.x-k8s.io/cluster-name": %q, "rke.cattle.io/rke-machine-pool-name": %q}}`, cluster, pool)
	r.Put("fleet-default/harvestermachines/"+name,
		`{`+labels+`, "status": {"conditions": [{"type": "CreateJob", "status": "True"}]}}`)
	r.Put("fleet-default/machines/"+name, fmt.Sprintf(`{%s, "spec": {"clusterName": %q, "providerID": "harvester://1",
		"infrastructureRef": {"apiGroup": "rke-machine.cattle.io", "kind": "HarvesterMachine", "name": %q}}}`,
		labels, cluster, name))
}

// AddState stores what rancher-machine saves for a machine, whose driver's part is given.
func (r Rancher) AddState(machine string, driver []byte) {
	archive := StateArchive(fmt.Appendf(nil, `{"Driver": %s}`, driver))
	r.Put("fleet-default/secrets/"+machine+"-machine-state", SecretWith("extractedConfig", string(archive)))
	r.Put("fleet-default/secrets/"+machine+"-machine-state", `{"type": "rke.cattle.io/machine-state"}`)
}

// StateArchive packs a config.json as rancher-machine does.
func StateArchive(config []byte) []byte {
	var archive bytes.Buffer
	packer := gzip.NewWriter(&archive)
	files := tar.NewWriter(packer)
	// Writing to memory cannot fail.
	_ = files.WriteHeader(&tar.Header{Name: "machines/web-1/config.json", Size: int64(len(config))})
	_, _ = files.Write(config)
	_ = errors.Join(files.Close(), packer.Close())
	return archive.Bytes()
}
