package spec

import (
	"cmp"
	"regexp"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Spec describes one machine, with defaults applied and old flags normalised.
type Spec struct {
	Settings
	Name        string
	ClusterName string

	CPU               CPU
	MemoryGiB         int
	ReservedMemoryMiB int // Harvester decides unless it is positive.
	Firmware          Firmware
	Disks             []Disk
	NICs              []NIC
	VGPUs             []VGPU
	HostDevices       []HostDevice

	Placement   Placement
	Labels      map[string]string
	Annotations map[string]string
	Patch       []byte // A JSON merge patch.

	SSH             SSH
	CloudConfigPath string
	CloudConfig     []byte // That file's content, in which rancher-machine passes its install script.
	UserData        []byte
	NetworkData     []byte
	GuestPackages   bool
	GuestOS         GuestOS
	// Ignition says that the guest is set up by Ignition, and not by cloud-init.
	Ignition bool

	// IsTrial marks a temporary test machine, which belongs to no pool.
	IsTrial bool

	// Given holds the options that the spec was parsed from, including those set in comments.
	Given Values
	// sources is the reader's field of that name.
	sources map[string]string
}

// What SourceOf returns, besides OptSiteDefaults and OptClusterDefaults.
const (
	Given       = "a flag, field or variable"
	fromComment = "a comment in the user data"
)

// SourceOf says where an option's value comes from. It returns "" for an option that has its default.
func (s *Spec) SourceOf(option Option) string {
	if s.Given[option.Name] != option.Default {
		return cmp.Or(s.sources[option.Name], Given)
	}
	return s.sources[option.Name]
}

// IgnoredByStock names the options of this machine that the stock driver would not apply.
func (s *Spec) IgnoredByStock() (names []string) {
	for _, option := range Options {
		isAdded := option.InComment && !isStockOption(option.Name) && s.Given[option.Name] != ""
		if isAdded || s.sources[option.Name] == fromComment {
			names = append(names, option.Name)
		}
	}
	return names
}

// CPU is the guest's processor.
type CPU struct {
	Count                 int
	Model                 string
	Pinned                bool
	IsolateEmulatorThread bool
}

// Firmware is how the guest boots.
type Firmware struct {
	EFI, SecureBoot, PersistentEFI bool
	TPM, PersistentTPM             bool
}

// SSH is how users and Rancher log in.
type SSH struct {
	User           string
	Port           int
	Password       string
	KeyPair        Ref
	PrivateKeyPath string
	AuthorizedKeys []string
}

// Ref names an object in Harvester.
type Ref struct{ Namespace, Name string }

func (r Ref) String() string { return r.Namespace + "/" + r.Name }

// Compare sorts by namespace, and then by name.
func (r Ref) Compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.Namespace, other.Namespace), cmp.Compare(r.Name, other.Name))
}

// The minimum that RKE2 needs.
const (
	MinimumCPUs      = 2
	MinimumMemoryGiB = 4
)

// These limits are far above any real machine. They keep a typo from overflowing a Kubernetes quantity.
const (
	maxCPUs      = 4096
	maxMemoryGiB = 1 << 16
	maxDiskGiB   = 1 << 20
	maxEntries   = 256
	// maxDisks is KubeVirt's limit, less the cloud-init disk.
	maxDisks = maxEntries - 1
)

// Parse validates the options of the named machine. The spec is complete only
// when the report holds no error.
func Parse(name string, given Values) (*Spec, problem.Report) {
	r := newReader(given)
	s := &Spec{Name: name, Given: r.values, UserData: r.userData, sources: r.sources}
	s.Settings = r.settings()
	s.ClusterName = r.text("cluster-name")
	r.check("cluster-name", s.ClusterName, validation.IsValidLabelValue)
	if !isMachineName(name) {
		r.report.Fail(problem.InvalidOption, "the machine name %q is not a valid VM name", name).
			Advise("Use at most 63 lower-case letters, digits, '-' and '.', with a letter or digit at each end.")
	}

	r.compute(s)
	s.Firmware = r.firmware()
	s.Disks = r.disks(s.Namespace)
	r.warnOfMebibytes(s)
	s.NICs = r.nics(s.Namespace)
	r.reportNotes(s)
	r.resolveIPFamily(s)
	r.warnOfManagementNetwork(s)
	s.VGPUs = r.vgpus()
	s.HostDevices = append(r.hostDevices(), r.hostDeviceInfo()...)
	s.Placement = r.placement()
	r.warnOfSpreadWithoutPool(s)
	s.Labels = r.labels("vm-labels")
	s.Annotations = r.pairs("vm-annotations")
	s.Patch = r.patch()
	s.SSH = r.ssh(s.Namespace)
	s.CloudConfigPath = r.text("cloud-config")
	s.NetworkData = r.networkData(s)
	s.GuestPackages = r.choice("guest-packages", "auto", "off") == "auto"
	r.guest(s)
	return s, r.report
}

// ParseLeniently is Parse for commands that only describe a pool. It ignores errors, which doctor reports.
func ParseLeniently(given Values) *Spec {
	s, _ := Parse("any", given)
	return s
}

func isMachineName(name string) bool {
	return len(validation.IsDNS1123Subdomain(name)) == 0 && len(name) <= validation.LabelValueMaxLength
}

// Addressable reports whether the name and namespace are valid in an API request, whatever else is wrong.
func (s *Spec) Addressable() bool {
	return isMachineName(s.Name) && len(validation.IsDNS1123Label(s.Namespace)) == 0
}

var cpuModel = regexp.MustCompile(`^[\w.+-]*$`)

func (r *reader) compute(s *Spec) {
	s.CPU = CPU{
		Count:                 r.integer("cpu-count", 1, maxCPUs),
		Model:                 r.text("cpu-model"),
		Pinned:                r.boolean("cpu-pinning"),
		IsolateEmulatorThread: r.boolean("isolate-emulator-thread"),
	}
	if !cpuModel.MatchString(s.CPU.Model) {
		r.invalidUnlessStock("cpu-model", "%q is not the name of a CPU model, such as host-passthrough", s.CPU.Model)
	}
	r.needs("isolate-emulator-thread", s.CPU.IsolateEmulatorThread, "cpu-pinning", s.CPU.Pinned)
	s.MemoryGiB = r.integer("memory-size", 1, maxMemoryGiB)
	s.ReservedMemoryMiB = r.integer("reserved-memory-size", -1, cmp.Or(s.MemoryGiB, maxMemoryGiB)*1024-1)
	areValid := s.CPU.Count > 0 && s.MemoryGiB > 0
	isSmall := s.CPU.Count < MinimumCPUs || s.MemoryGiB < MinimumMemoryGiB
	if areValid && isSmall {
		r.report.Warn(problem.SmallMachine, "the machine has %d CPU and %d GiB", s.CPU.Count, s.MemoryGiB)
	}
}

// warnOfMebibytes warns of sizes so large that the user probably meant MiB and not GiB.
func (r *reader) warnOfMebibytes(s *Spec) {
	const memory, disk = 1 << 10, 10 << 10
	if s.MemoryGiB >= memory {
		r.report.Warn(problem.LargeMachine, "--harvester-memory-size: the machine has %d GiB of memory", s.MemoryGiB)
	}
	for _, each := range s.Disks {
		if each.SizeGiB >= disk {
			r.report.Warn(problem.LargeMachine, "%s has %d GiB", each.Name, each.SizeGiB)
		}
	}
}

func (r *reader) firmware() Firmware {
	f := Firmware{
		EFI:           r.boolean("enable-efi"),
		SecureBoot:    r.boolean("enable-secure-boot"),
		PersistentEFI: r.boolean("persistent-efi"),
		TPM:           r.boolean("enable-tpm"),
		PersistentTPM: r.boolean("persistent-tpm"),
	}
	r.needs("enable-secure-boot", f.SecureBoot, "enable-efi", f.EFI)
	f.EFI = f.EFI || f.PersistentEFI
	f.TPM = f.TPM || f.PersistentTPM
	return f
}
