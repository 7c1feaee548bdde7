package cloudinit

import (
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/decode"
)

// InstallScriptPath is where rancher-machine has the guest keep its install script.
const InstallScriptPath = "/usr/local/custom_script/install.sh"

// readRancherFile reads the cloud-config option's file, and takes rancher-machine's install script
// out of it. As list entries, the script would be lost to an empty "runcmd:" or "write_files:" or an
// "exit" in the user's data, and would run before the user's script parts.
func (r *partReader) readRancherFile(saved []byte) (parts []part, installScript []byte) {
	text, err := decode.UserData(saved)
	if err != nil {
		r.fail("", "%v", err)
		return nil, nil
	}
	root, _ := parseYAML(string(text), 0)
	files, commands := child(root, "write_files"), child(root, "runcmd")
	if scalar(lastEntry(files), "path") != InstallScriptPath || lastEntry(commands) == nil || lastEntry(commands).Value != "sh "+InstallScriptPath {
		return r.read(text), nil
	}
	installScript, err = decode.UserData(decode.Base64(scalar(lastEntry(files), "content")))
	if err != nil {
		r.fail("", "the install script %v", err)
		return nil, nil
	}
	for _, list := range []*yaml.Node{files, commands} {
		list.Content = list.Content[:len(list.Content)-1]
	}
	// cloud-init's schema refuses empty lists.
	var kept []*yaml.Node
	for pair := range slices.Chunk(root.Content, 2) {
		if pair[1] != files && pair[1] != commands || len(pair[1].Content) > 0 {
			kept = append(kept, pair...)
		}
	}
	root.Content = kept
	rest, err := yaml.Marshal(root)
	if err != nil {
		r.fail("", "%v", err)
	}
	return r.read(rest), installScript
}

func lastEntry(list *yaml.Node) *yaml.Node {
	if list == nil || list.Kind != yaml.SequenceNode || len(list.Content) == 0 {
		return nil
	}
	return list.Content[len(list.Content)-1]
}
