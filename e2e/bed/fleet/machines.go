package fleet

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Machine is one of a pool's.
type Machine struct {
	Workspace, Cluster, Pool, Name string
	// Creating says that its create job has not ended.
	Joined, Creating bool
	// Files are what rancher-machine has saved, by their base names.
	Files map[string][]byte
	// Failure is what Rancher says of a job that has failed.
	Failure string
}

// MachineObjects describes Cluster API's Machine, the HarvesterMachine, and the Secret with the saved state.
func (f *Fleet) MachineObjects(m Machine) []client.Object {
	workspace := cmp.Or(m.Workspace, Workspace)
	group := `"apiVersion":"rke-machine.cattle.io/v1"`
	providerID := ""
	if f.Machine.Version == "v1beta2" {
		group = `"apiGroup":"rke-machine.cattle.io"`
	}
	if m.Joined {
		providerID = "harvester://" + m.Name
	}
	machine := Object(f.Machine, workspace, m.Name,
		`{"spec":{"clusterName":%q,"providerID":%q,"infrastructureRef":{%s,"kind":"HarvesterMachine","name":%q}}}`,
		m.Cluster, providerID, group, m.Name)
	status := `{"conditions":[{"type":"CreateJob","status":"True"}]}`
	if m.Creating {
		status = `{}`
	}
	if m.Failure != "" {
		status = fmt.Sprintf(
			`{"conditions":[{"type":"CreateJob","status":"False","reason":"CreateError","message":%s}]}`,
			toJSON(m.Failure))
	}
	infrastructure := Object(HarvesterMachine, workspace, m.Name, `{"spec":{},"status":%s}`, status)
	labels := map[string]string{
		"cluster.x-k8s.io/cluster-name": m.Cluster, "rke.cattle.io/rke-machine-pool-name": m.Pool,
	}
	machine.SetLabels(labels)
	infrastructure.SetLabels(labels)

	state := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: workspace, Name: m.Name + "-machine-state"},
		Type:       "rke.cattle.io/machine-state",
	}
	if m.Files != nil {
		state.Data = map[string][]byte{"extractedConfig": pack(m.Name, m.Files)}
	}
	return []client.Object{machine, infrastructure, state}
}

// pack cannot fail, since it writes to memory.
func pack(machine string, files map[string][]byte) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for name, content := range files {
		_ = archive.WriteHeader(&tar.Header{
			Name: "machine/machines/" + machine + "/" + name,
			Mode: 0o600,
			Size: int64(len(content)),
		})
		_, _ = archive.Write(content)
	}
	_ = cmp.Or(archive.Close(), zipped.Close())
	return packed.Bytes()
}
