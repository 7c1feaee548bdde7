package cloudinit

import (
	"bytes"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// InstallScriptPath is where rancher-machine has the guest keep its install script.
const InstallScriptPath = "/usr/local/custom_script/install.sh"

// RancherFile is the cloud-config option's file, into which rancher-machine writes a hostname and its install script.
type RancherFile struct {
	InstallScript []byte
	// Rest is the file without that script.
	Rest     []byte
	Hostname string
	// HasMore says that Rest holds anything but the hostname.
	HasMore bool
}

// ReadRancherFile takes the install script out of the file. If it stayed in runcmd and write_files, an empty "runcmd:"
// or "write_files:" or an "exit" in the user's data would drop it, and it would run before the user's script parts.
func ReadRancherFile(saved []byte) (RancherFile, error) {
	refuse := func(format string, err error) (RancherFile, error) {
		return RancherFile{}, problem.New(problem.InvalidUserData, "--harvester-cloud-config: "+format, err)
	}
	text, err := decode.UserData(saved)
	if err != nil {
		return refuse("%v", err)
	}
	if spec.IsIgnitionConfig(text) {
		return RancherFile{}, problem.New(problem.InvalidUserData, "--harvester-cloud-config: the file is an Ignition config").
			Advise("Pass the content in --harvester-user-data.")
	}
	root, _ := parseYAML(string(text), 0)
	files := child(root, "write_files")
	commands := child(root, "runcmd")
	runsScript := lastEntry(commands) != nil && lastEntry(commands).Value == "sh "+InstallScriptPath
	if scalar(lastEntry(files), "path") != InstallScriptPath || !runsScript {
		return RancherFile{Rest: text, HasMore: len(bytes.TrimSpace(text)) > 0}, nil
	}

	file := RancherFile{Hostname: scalar(root, "hostname")}
	if file.InstallScript, err = decode.UserData(decode.Base64(scalar(lastEntry(files), "content"))); err != nil {
		return refuse("the install script %v", err)
	}
	for _, list := range []*yaml.Node{files, commands} {
		list.Content = list.Content[:len(list.Content)-1]
	}
	var kept []*yaml.Node
	for pair := range slices.Chunk(root.Content, 2) {
		key := pair[0]
		value := pair[1]
		// cloud-init's schema refuses empty lists.
		if emptied := (value == files || value == commands) && len(value.Content) == 0; !emptied {
			kept = append(kept, key, value)
			file.HasMore = file.HasMore || key.Value != "hostname"
		}
	}
	root.Content = kept
	if file.Rest, err = yaml.Marshal(root); err != nil {
		return refuse("%v", err)
	}
	return file, nil
}

func lastEntry(list *yaml.Node) *yaml.Node {
	if list == nil || list.Kind != yaml.SequenceNode || len(list.Content) == 0 {
		return nil
	}
	return list.Content[len(list.Content)-1]
}
