// Package saved is the state that rancher-machine stores for a machine.
package saved

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"strconv"
	"strings"

	"github.com/rancher/machine/libmachine/drivers"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/sshkey"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/status"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// version is the format of State. The stock driver's state has none, and reads as 0.
const version = 1

// State is what rancher-machine stores. It has every field of the stock driver's, under the
// same name and with the same value, so that users can switch back; that driver ignores the rest.
type State struct {
	drivers.BaseDriver

	KubeConfigContent string
	VMNamespace       string
	VMAffinity        string
	ClusterType       string
	ClusterID         string
	ClusterName       string
	ServerVersion     string

	CPU                int
	CPUModel           string
	MemorySize         string
	ReservedMemorySize string
	DiskSize           string
	DiskBus            string
	ImageName          string
	DiskInfo           *diskInfo

	KeyPairName          string
	SSHPrivateKeyPath    string
	SSHPublicKey         string
	SSHPassword          string
	AddUserToDockerGroup bool

	NetworkType  string
	NetworkName  string
	NetworkModel string
	NetworkInfo  *networkInfo

	CloudConfig string
	UserData    string
	NetworkData string

	EnableEFI             bool
	EnableSecureBoot      bool
	VGPUInfo              *vgpuInfo
	CPUPinning            bool
	IsolateEmulatorThread bool
	EnableTPM             bool

	// PrivateIPAddress is read by Rancher, which makes it the node-ip.
	PrivateIPAddress string `json:",omitempty"`

	StateVersion    int         `json:",omitempty"`
	MachineID       string      `json:",omitempty"`
	VolumeClaims    []string    `json:",omitempty"`
	HasRanges       bool        `json:",omitempty"`
	LeaseNamespaces []string    `json:",omitempty"`
	CreatedOn       string      `json:",omitempty"`
	HarvesterID     string      `json:",omitempty"`
	Options         spec.Values `json:",omitempty"`
	// Refused marks a machine for which nothing was ever written to Harvester.
	Refused bool `json:",omitempty"`
}

type (
	diskInfo struct {
		Disks []spec.DiskEntry `json:"disks"`
	}
	networkInfo struct {
		Interfaces []spec.NICEntry `json:"interfaces"`
	}
	vgpuInfo struct {
		Requests []spec.VGPU `json:"vGPURequests"`
	}
)

// Describe fills the state for a new machine.
func (d *State) Describe(s *spec.Spec, machineID string) {
	given := s.Given
	d.SSHUser = s.SSH.User
	d.SSHPort = s.SSH.Port
	d.SSHPassword = s.SSH.Password
	d.KeyPairName = given[spec.OptKeyPairName]
	d.SSHPrivateKeyPath = s.SSH.PrivateKeyPath
	d.KubeConfigContent = string(s.Access.Kubeconfig)
	d.VMNamespace = s.Namespace
	d.VMAffinity = s.Placement.AffinityJSON
	d.ClusterType = given[spec.OptClusterType]
	d.ClusterID = given[spec.OptClusterID]
	d.ClusterName = s.ClusterName
	d.CPU = s.CPU.Count
	d.CPUModel = s.CPU.Model
	d.CPUPinning = s.CPU.Pinned
	d.IsolateEmulatorThread = s.CPU.IsolateEmulatorThread
	d.MemorySize = fmt.Sprintf("%dGi", s.MemoryGiB)
	if s.ReservedMemoryMiB > 0 {
		d.ReservedMemorySize = fmt.Sprintf("%dMi", s.ReservedMemoryMiB)
	}
	d.DiskSize = given[spec.OptDiskSize]
	d.DiskBus = given[spec.OptDiskBus]
	d.ImageName = given[spec.OptImageName]
	d.NetworkType = given[spec.OptNetworkType]
	d.NetworkName = given[spec.OptNetworkName]
	d.NetworkModel = given[spec.OptNetworkModel]
	d.CloudConfig = s.CloudConfigPath
	d.UserData = string(s.UserData)
	d.NetworkData = string(s.NetworkData)
	d.EnableEFI = s.Firmware.EFI
	d.EnableSecureBoot = s.Firmware.SecureBoot
	d.EnableTPM = s.Firmware.TPM

	for _, disk := range s.Disks {
		d.VolumeClaims = append(d.VolumeClaims, manifest.PVCName(s.Name, machineID, disk.Name))
		if disk.Entry != nil {
			d.DiskInfo = cmp.Or(d.DiskInfo, &diskInfo{})
			d.DiskInfo.Disks = append(d.DiskInfo.Disks, *disk.Entry)
		}
	}
	for _, nic := range s.NICs {
		if nic.Entry != nil {
			d.NetworkInfo = cmp.Or(d.NetworkInfo, &networkInfo{})
			d.NetworkInfo.Interfaces = append(d.NetworkInfo.Interfaces, *nic.Entry)
		}
	}
	if len(s.VGPUs) > 0 {
		d.VGPUInfo = &vgpuInfo{s.VGPUs}
	}

	d.StateVersion = version
	d.MachineID = machineID
	d.HasRanges = s.HasRanges()
	d.LeaseNamespaces = ipam.SharedNamespaces(s.Namespace, s.NICs)
	d.Options = spec.Values{}
	for _, option := range spec.Options {
		if value := given[option.Name]; option.Saved && value != "" {
			d.Options[option.Name] = value
		}
	}
}

// Settings reads the state's options.
func (d *State) Settings() (spec.Settings, error) {
	if d.StateVersion > version {
		return spec.Settings{}, problem.New(problem.InvalidState,
			"the machine was saved in format %d, and this driver reads up to %d", d.StateVersion, version)
	}
	if d.MachineName == "" {
		return spec.Settings{}, problem.New(problem.InvalidState, "the machine's saved state has no MachineName").
			Advise("Set Driver.MachineName in its config.json to the name of the VM.")
	}
	values := spec.Values{spec.OptKubeconfigContent: d.KubeConfigContent, spec.OptVMNamespace: d.VMNamespace}
	maps.Copy(values, d.Options)
	settings, report := spec.ParseSettings(values)
	return settings, report.Err()
}

// publicKey also looks in the machine's folder, where the stock driver leaves the key of a create that failed.
func (d *State) publicKey() string {
	if d.SSHPublicKey != "" || d.StorePath == "" {
		return strings.TrimSpace(d.SSHPublicKey)
	}
	stored, _ := bounded.ReadFile(d.ResolveStorePath("id_rsa.pub"), sshkey.MaxBytes)
	return strings.TrimSpace(string(stored))
}

// RenewKubeconfig remembers where the machine was, if the new kubeconfig points elsewhere.
func (d *State) RenewKubeconfig(content []byte) {
	if d.CreatedOn == "" && d.KubeConfigContent != "" {
		if before := kube.ServerOf(decode.Base64(d.KubeConfigContent)); before != kube.ServerOf(content) {
			d.CreatedOn = before
		}
	}
	d.KubeConfigContent = string(content)
}

// SavedMachine returns what a removal can rely on. inRancher means that Rancher chose the machine's name.
func (d *State) SavedMachine(inRancher bool) ownership.SavedMachine {
	record := ownership.SavedMachine{
		Name:            d.MachineName,
		ClusterName:     d.ClusterName,
		ID:              d.MachineID,
		NameIsUnique:    inRancher && spec.HasDrawnSuffix(d.MachineName),
		PublicKey:       d.publicKey(),
		KeyIsShared:     d.SSHPrivateKeyPath != "" || d.KeyPairName != "",
		PVCs:            d.VolumeClaims,
		KnownAddresses:  strings.Fields(d.IPAddress + " " + d.IPv6Address),
		HasRanges:       d.HasRanges,
		LeaseNamespaces: d.LeaseNamespaces,
		HarvesterID:     d.HarvesterID,
		CreatedOn:       d.CreatedOn,
	}
	if d.DiskInfo == nil {
		size, _ := strconv.Atoi(strings.TrimSuffix(d.DiskSize, "Gi"))
		record.Disks = []spec.Disk{{Name: spec.SingleDiskName, SizeGiB: size, Image: spec.Ref{Name: d.ImageName}}}
		return record
	}
	for i, entry := range d.DiskInfo.Disks {
		record.Disks = append(record.Disks, spec.Disk{
			Name: spec.DiskName(i), SizeGiB: entry.Size, Image: spec.Ref{Name: entry.ImageName},
			CDROM: strings.EqualFold(entry.Type, "cd-rom"),
		})
	}
	return record
}

// SetAddresses saves no more than was asked for, because Rancher makes IPv6Address and PrivateIPAddress the node-ip.
func (d *State) SetAddresses(addresses status.Addresses, policy spec.AddressPolicy) {
	// With wait-for running, any address may be missing. The saved address is then kept.
	save := func(field *string, address netip.Addr) {
		if address.IsValid() {
			*field = address.String()
		}
	}
	save(&d.IPAddress, addresses.Primary(policy.Family))
	if policy.Family != spec.IPv4 {
		save(&d.IPv6Address, addresses.IPv6)
	}
	choseIPv4 := policy.Family == spec.IPv4 && policy.Chosen()
	if policy.Family == spec.Dual || choseIPv4 {
		save(&d.PrivateIPAddress, addresses.IPv4)
	}
}
