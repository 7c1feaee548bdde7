package cloudinit

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// The stock driver parses all user data as YAML and serialises it again, which hides some mistakes. Existing pools have
// those mistakes, so this driver must tolerate them too.

// emptyDocuments are "---" lines at the end, with nothing but comments after them.
var emptyDocuments = regexp.MustCompile(`(?:\n---(?:[ \t]+(?:#.*)?)?(?:\n[ \t]*(?:#.*)?|\n\.\.\.)*)+\z`)

// withoutEmptyDocuments drops what cloud-init would refuse as a second document.
func withoutEmptyDocuments(text string) string { return emptyDocuments.ReplaceAllString(text, "\n") }

// isMislabelledConfig reports whether text is cloud-config whose first comment happens to be
// the header of another form.
func isMislabelledConfig(mediaType, text string) bool {
	if mediaType == "" || mediaType == spec.CloudConfigForm || mediaType == spec.JinjaForm {
		return false
	}
	root, _ := checkYAML(withoutEmptyDocuments(text), 0)
	if root == nil || root.Kind != yaml.MappingNode {
		return false
	}
	// A line of a real script can be YAML by chance, as in "echo step: one".
	hasModuleKey := false
	for pair := range slices.Chunk(root.Content, 2) {
		if !plainKey.MatchString(pair[0].Value) {
			return false
		}
		hasModuleKey = hasModuleKey || slices.Contains(moduleKeys, pair[0].Value)
	}
	return hasModuleKey || !strings.HasPrefix(strings.ReplaceAll(text, " ", ""), "#!/")
}

var plainKey = regexp.MustCompile(`^[\w-]+$`)

// moduleKeys are the top-level keys of cloud-init's common modules.
var moduleKeys = strings.Fields(`ansible apt bootcmd ca_certs ca-certs chpasswd device_aliases disable_root disk_setup
	final_message fqdn fs_setup groups growpart hostname keyboard locale manage_etc_hosts manage_resolv_conf mounts ntp
	package_reboot_if_required package_update package_upgrade packages password phone_home power_state preserve_hostname
	resolv_conf rh_subscription rsyslog runcmd snap ssh_authorized_keys ssh_keys ssh_pwauth swap timezone user users
	write_files yum_repos zypper`)

// outdentedLine returns the number of the first line that is indented less than the document's first key, or 0. This is
// a common mistake in a heredoc.
func outdentedLine(text string) int {
	indent := -1
	number := 0
	for line := range strings.Lines(text) {
		number++
		content := strings.TrimLeft(line, " ")
		switch depth := len(line) - len(content); {
		case strings.TrimSpace(content) == "" || strings.HasPrefix(content, "#") || strings.HasPrefix(line, "---"):
		case indent < 0:
			indent = depth
		case depth < indent:
			return number
		}
	}
	return 0
}
