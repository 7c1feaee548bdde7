// Package spec turns the options that users give into a validated description of a machine.
// It does no I/O.
package spec

import (
	"slices"
	"strings"
)

// Kind is an option's type in rancher-machine and in Rancher's schema.
type Kind string

// Every option that the stock driver lacks is a String with no default, because a new Int or Bool would make Rancher
// replace the nodes of existing pools.
const (
	String Kind = "string"
	Int    Kind = "int"
	Bool   Kind = "bool"
)

// Option is one row of the table behind the plugin's flags, the CLI's flags and the reference page.
type Option struct {
	Name    string
	Kind    Kind
	Default string
	Usage   string
	// InComment options can also be set by a "#harvester name: value" line of user data.
	InComment bool
	// Structured options hold JSON or YAML.
	Structured bool
	// Saved options are kept under Options in the machine's state, for the commands after create.
	Saved bool
	// Renewable options may change with --update-config. The other options identify the machine, so a stray environment
	// variable must not change them.
	Renewable bool
}

// Flag is the option's name on a command line.
func (o Option) Flag() string { return "harvester-" + o.Name }

// Variable is the option's name in the environment.
func (o Option) Variable() string { return strings.ToUpper(strings.ReplaceAll(o.Flag(), "-", "_")) }

// Field is the option's name in Rancher's HarvesterConfig.
func (o Option) Field() string { return camelCase(o.Name) }

func camelCase(name string) string {
	words := strings.Split(name, "-")
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	return strings.Join(words, "")
}

// Values holds options as text, by Option.Name. An empty value is an option not given.
type Values map[string]string

func text(name, usage string) Option { return Option{Name: name, Kind: String, Usage: usage} }

// toggle is for the stock driver's booleans. Terraform lacks them all, so a comment can set them.
func toggle(name, usage string) Option {
	return Option{Name: name, Kind: Bool, Default: "false", Usage: usage, InComment: true}
}

func commentable(name, usage string) Option {
	return Option{Name: name, Kind: String, Usage: usage, InComment: true}
}

func (o Option) structured() Option {
	o.Structured = true
	return o
}

func (o Option) saved() Option {
	o.Saved = true
	return o
}

func (o Option) renewable() Option {
	o.Renewable = true
	return o
}

const stockOptions = 32

func isStockOption(name string) bool {
	return slices.ContainsFunc(Options[:stockOptions], func(option Option) bool { return option.Name == name })
}

// Options lists every option. The first 32 are the stock driver's, in its order. rancher-machine
// hands its script to the first flag that looks like user data, which must be cloud-config.
var Options = []Option{
	text(OptKubeconfigContent, "Kubeconfig for Harvester, as text or base64. If empty, KUBECONFIG or ~/.kube/config is used").renewable(),
	text(OptClusterType, "Set by Rancher's cloud credential; no effect"),
	text(OptClusterID, "Set by Rancher's cloud credential; no effect"),
	text(OptClusterName, "Name of the guest cluster; Rancher sets it"),
	{Name: OptVMNamespace, Kind: String, Default: "default", Usage: "Namespace of the VM"},
	{Name: "cpu-count", Kind: Int, Default: "2", Usage: "Number of CPUs"},
	{Name: "memory-size", Kind: Int, Default: "4", Usage: "Memory in GiB"},
	{Name: OptDiskSize, Kind: Int, Default: "0", Usage: "Size in GiB of the only disk; ignored if disk-info is set"},
	text(OptDiskBus, "Bus of the only disk; ignored if disk-info is set"),
	text(OptImageName, "Image of the only disk; ignored if disk-info is set"),
	text("disk-info", `Disks as JSON: {"disks":[{"imageName":"ns/image","size":40,"bootOrder":1}]}`).structured(),
	{
		Name:    OptSSHUser,
		Kind:    String,
		Default: "root",
		Usage:   "User that gets the machine's key and sudo; created if the image lacks it",
	},
	{Name: OptSSHPort, Kind: Int, Default: "22", Usage: "Port on which the guest's SSH server listens"},
	text("ssh-password", "Password of the SSH user"),
	text(OptKeyPairName, "Harvester SSH key to use; needs ssh-private-key-path"),
	text(OptSSHPrivateKeyPath, "Private key to use instead of a new one"),
	text(OptNetworkType, "Accepted; no effect"),
	text(OptNetworkName, "Network of the only NIC; ignored if network-info is set"),
	text(OptNetworkModel, "Model of the only NIC; ignored if network-info is set"),
	text("network-info", `NICs as JSON: {"interfaces":[{"networkName":"ns/network"}]}`).structured(),
	text(OptCloudConfig, "Path of a cloud-init file; rancher-machine passes its install script in it"),
	text(OptUserData, "cloud-init user data in any form, or an Ignition config, as text or base64").structured(),
	text("network-data", "cloud-init network data, version 1 or 2, as text or base64").structured(),
	text("vm-affinity", "Kubernetes affinity as JSON or base64").structured(),
	toggle("enable-efi", "Boot with EFI"),
	toggle("enable-secure-boot", "Boot with secure boot; needs enable-efi"),
	commentable("vgpu-info", `vGPUs as JSON: {"vGPURequests":[{"name":"gpu","deviceName":"nvidia.com/TYPE"}]}`).structured(),
	toggle("cpu-pinning", "Give the VM dedicated host CPUs"),
	toggle("isolate-emulator-thread", "Give the emulator a CPU of its own; needs cpu-pinning"),
	toggle("enable-tpm", "Add a TPM"),
	{
		Name:    "reserved-memory-size",
		Kind:    Int,
		Default: "-1",
		Usage:   "MiB of memory kept back from the guest; -1 or 0 leaves it to Harvester",
	},
	commentable("cpu-model", "CPU model, such as host-passthrough"),

	text(OptCACert, "More CAs to trust for Harvester: PEM, base64, or the path of a file or folder").saved().renewable(),
	text(OptInsecureSkipTLSVerify, "true turns off verification of Harvester's certificate").saved().renewable(),
	text(OptSiteDefaults, "Defaults for all pools, as k=v,k=v or JSON. Only for this driver's own options that a comment can set"),
	commentable("create-timeout", "Timeout for create, start and restart; 15m if empty").saved(),
	commentable("remove-timeout", "Timeout for rm, stop and kill; 10m if empty").saved().renewable(),
	commentable("guest-os", "linux (if empty), flatcar or coreos. Ignition is used for flatcar and coreos, and whenever the user data is an Ignition config"),
	commentable("guest-packages", "auto (if empty) installs the packages that RKE2 needs and the image lacks; off installs nothing"),
	commentable(OptIPRange, "Static addresses for the first NIC: FIRST-LAST/PREFIX, comma-separated. A machine takes one in each IP family"),
	commentable("gateway", "Gateway for ip-range, one for each subnet"),
	commentable("dns", "DNS servers for ip-range, comma-separated"),
	commentable("dns-search", "DNS search domains for ip-range, comma-separated"),
	commentable("exclude", "Addresses of ip-range that no machine takes: ADDRESS, FIRST-LAST or CIDR, comma-separated"),
	commentable("routes", `Routes for ip-range as JSON: [{"to":"203.0.113.0/24","via":"198.51.100.2","metric":50}]`),
	commentable(OptMTU, "MTU of the first NIC, in the guest"),
	commentable("wait-for", "What create, start and restart wait for: address (if empty), or running for a guest with no agent").saved(),
	commentable("address-from", "NIC (nic-1) or CIDR that gives the machine's address; the first NIC if empty").saved(),
	commentable("ip-family", "ipv4, ipv6 or dual; ipv4 if empty, unless address-from or the range is IPv6 only").saved(),
	commentable(OptVMLabels, "Labels for the VM and its VMI: k=v,k=v or JSON"),
	commentable(OptVMAnnotations, "Annotations for the VM and its VMI: k=v,k=v or JSON"),
	commentable("host-devices", "PCI and USB devices to pass through: RESOURCE or NAME=RESOURCE, comma-separated"),
	commentable("spread", "Keeps a pool's machines on different hosts: soft (if empty), hard or off"),
	commentable("spread-by", "Host label whose values the machines are spread across, such as topology.kubernetes.io/zone"),
	commentable("node-selector", "Labels that the host must have: k=v,k=v or JSON"),
	commentable("eviction-strategy", "LiveMigrateIfPossible (if empty), LiveMigrate, None or External"),
	commentable("maintenance-strategy", "Migrate, Shutdown, ShutdownAndRestartAfterEnable or ShutdownAndRestartAfterDisable"),
	commentable("ssh-authorized-keys", "More public keys for the SSH user, one per line or comma-separated"),
	commentable("persistent-efi", "true keeps EFI variables across restarts, and implies enable-efi"),
	commentable("persistent-tpm", "true keeps TPM state across restarts, and implies enable-tpm"),
	commentable("vm-patch", "JSON or YAML merge patch, applied last to the VirtualMachine"),
	text(OptClusterDefaults, "Defaults for one cluster, which override site-defaults. They may also set ip-range and the other network options"),
	text(optHostDeviceInfo, `Same as host-devices, in the format of newer stock drivers: {"hostDevices":[{"name":"a","deviceName":"vendor/TYPE"}]}`).structured(),
}
