// Package guest is the only place that chooses between cloud-init and Ignition. From a login, Rancher's install script
// and the machine's addresses, it builds the data of the machine's Secret and the VM's volume. It does no I/O.
package guest

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/guest/cloudinit"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/guest/ignition"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// The keys of the Secret, as KubeVirt reads them.
const (
	UserDataKey    = "userdata"
	NetworkDataKey = "networkdata"
)

// MaxBytes is the size limit that Check applies to a machine's data. The rest of a Secret's 1 MiB is reserved for the
// machine's key and addresses, which are added later.
const MaxBytes = 1_000_000

// Check finds what is wrong with a machine's user and network data, before it has a key or an address.
func Check(s *spec.Spec) problem.Report {
	_, report := secretData(s, spec.Login{}, spec.Links(s.NICs, exampleAddresses(s), s.Address), MaxBytes)
	if !s.Ignition && !problem.Is(report.Err(), problem.CloudInitTooLarge) {
		report.Merge(cloudinit.CheckNetworkData(s.NetworkData))
	}
	return report
}

func exampleAddresses(s *spec.Spec) spec.Allocation {
	addresses := spec.Allocation{}
	for _, nic := range s.NICs {
		for _, ranges := range nic.RangesByFamily() {
			first := netip.PrefixFrom(ranges[0].First, ranges[0].Subnet.Bits())
			addresses[nic.Name] = append(addresses[nic.Name], first)
		}
	}
	return addresses
}

// SecretData returns the data that the guest reads at its first boot.
func SecretData(s *spec.Spec, login spec.Login, links []spec.Link) (map[string][]byte, error) {
	data, report := secretData(s, login, links, corev1.MaxSecretSize)
	return data, report.Err()
}

func secretData(
	s *spec.Spec, login spec.Login, links []spec.Link, limit int,
) (data map[string][]byte, report problem.Report) {
	if s.Ignition {
		data, report = forIgnition(s, login, links)
	} else {
		data, report = forCloudInit(s, login, links)
	}
	if size := len(data[UserDataKey]) + len(data[NetworkDataKey]); size > limit {
		report.Add(tooLarge(s, size))
	}
	return data, report
}

func tooLarge(s *spec.Spec, size int) error {
	if s.Ignition {
		fault := problem.New(problem.CloudInitTooLarge, "the Ignition config takes %d bytes, but its Secret can hold only %d", size, MaxBytes)
		if !s.HasDHCP() {
			return fault.Advise("Compress large files, or download them in a systemd unit.")
		}
		return fault.Advise("Give large files by URL, or use ignition.config.merge.")
	}
	return problem.New(problem.CloudInitTooLarge,
		"user and network data take %d bytes even when compressed, but their Secret can hold only %d", size, MaxBytes)
}

func forCloudInit(s *spec.Spec, login spec.Login, links []spec.Link) (map[string][]byte, problem.Report) {
	if cannotBeCompressedEnough(s.UserData, s.CloudConfig, s.NetworkData) {
		fault := problem.New(problem.CloudInitTooLarge, "user and network data take far more than %d bytes even when compressed", MaxBytes)
		return nil, problem.Report{Errors: problem.List{fault}}
	}
	data := map[string][]byte{}
	var err error
	if s.ConfiguresNetwork() {
		data[NetworkDataKey], err = cloudinit.StaticNetworkData(links)
	} else if s.NetworkData != nil {
		data[NetworkDataKey] = s.NetworkData
	}
	userData, report := cloudinit.Compose(s, login, links, MaxBytes-len(data[NetworkDataKey]))
	report.Add(err)
	data[UserDataKey] = userData
	return data, report
}

// cannotBeCompressedEnough avoids parsing megabytes that could never be sent. It stops compressing as soon as
// the output is too large.
func cannotBeCompressedEnough(userData, cloudConfig, networkData []byte) bool {
	const hopeless = MaxBytes * 3 / 2
	if len(userData)+len(cloudConfig)+len(networkData) <= hopeless {
		return false
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	for _, document := range [][]byte{userData, cloudConfig} {
		for piece := range slices.Chunk(document, 64<<10) {
			_, _ = packer.Write(piece) // Writes to memory cannot fail.
			if packed.Len() > hopeless {
				return true
			}
		}
	}
	return packed.Len()+len(networkData) > hopeless // Network data is never compressed.
}

func forIgnition(s *spec.Spec, login spec.Login, links []spec.Link) (_ map[string][]byte, report problem.Report) {
	if len(s.UserData) > MaxBytes {
		report.Add(tooLarge(s, len(s.UserData)))
		return nil, report
	}
	if err := decode.CheckJSON(spec.WithoutLeadingComments(s.UserData)); err != nil {
		report.Fail(problem.InvalidUserData, "--harvester-user-data: %v", err)
		return nil, report
	}
	file, err := cloudinit.ReadRancherFile(s.CloudConfig)
	config, report := ignition.Compose(s, ignition.Additions{
		Login:         login,
		Hostname:      cmp.Or(file.Hostname, s.Name),
		InstallScript: file.InstallScript,
		Links:         links,
	})
	report.Add(err)
	if file.HasMore {
		report.Fail(problem.InvalidUserData, "--harvester-cloud-config: the file is for cloud-init, and this guest reads Ignition").
			Advise("Put the file's settings into an Ignition config in --harvester-user-data.")
	}
	return map[string][]byte{UserDataKey: config}, report
}

// VolumeSource returns the disk from which the guest reads the named Secret.
func VolumeSource(s *spec.Spec, secretName string) kubevirtv1.VolumeSource {
	secret := &corev1.LocalObjectReference{Name: secretName}
	if s.Ignition {
		return kubevirtv1.VolumeSource{
			CloudInitConfigDrive: &kubevirtv1.CloudInitConfigDriveSource{UserDataSecretRef: secret},
		}
	}
	seed := &kubevirtv1.CloudInitNoCloudSource{UserDataSecretRef: secret}
	if s.NetworkData != nil || s.ConfiguresNetwork() {
		seed.NetworkDataSecretRef = secret.DeepCopy()
	}
	return kubevirtv1.VolumeSource{CloudInitNoCloud: seed}
}

// HasLogin reports whether this driver wrote the user data. Such data always holds the machine's key.
func HasLogin(userData []byte) bool {
	return cloudinit.HasLogin(userData) || ignition.HasLogin(userData)
}

// StaticAddresses reads back the addresses that a Secret's data gives a guest.
func StaticAddresses(data map[string][]byte) []netip.Addr {
	networkData := slices.Concat(data[NetworkDataKey], data["networkData"]) // KubeVirt takes either key.
	return slices.Concat(cloudinit.StaticAddresses(networkData), ignition.StaticAddresses(data[UserDataKey]))
}
