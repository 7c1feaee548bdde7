package spec

import (
	"encoding/json"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// NICEntry is an interface as network-info and the saved state spell it.
type NICEntry struct {
	NetworkName string   `json:"networkName"`
	MACAddress  string   `json:"macAddress"`
	Model       string   `json:"model"`
	Type        string   `json:"type"`
	IPRange     string   `json:"ipRange,omitempty"`
	Gateway     string   `json:"gateway,omitempty"`
	DNS         []string `json:"dns,omitempty"`
}

// NIC is a validated interface.
type NIC struct {
	Name    string
	Network Ref
	MAC     string // Lower case with colons, or empty.
	Model   string
	Ranges  []Range // At most one for each IP family. None means DHCP.
	DNS     []netip.Addr

	// Entry is the network-info entry that this came from, or nil for the single-network flags.
	Entry *NICEntry
}

// HasRanges reports whether the driver allocates any of the machine's addresses.
func (s *Spec) HasRanges() bool {
	return slices.ContainsFunc(s.NICs, func(nic NIC) bool { return len(nic.Ranges) > 0 })
}

func (r *reader) nics(namespace string) []NIC {
	var nics []NIC
	if r.text("network-info") == "" {
		nics = r.singleNIC(namespace)
	} else {
		nics = r.listedNICs(namespace)
	}
	if len(nics) > 0 && r.text("ip-range")+r.text("gateway")+r.text("dns") != "" {
		if len(nics[0].Ranges) > 0 {
			r.invalid("ip-range", "the first interface of --harvester-network-info has a range already").
				Advise("Give the range, gateway and DNS servers in one place.")
			return nics
		}
		r.addressing(&nics[0], addressingPlaces{"ip-range", "gateway", "dns"},
			NICEntry{IPRange: r.text("ip-range"), Gateway: r.text("gateway"), DNS: splitList(r.text("dns"))})
	}
	r.checkGateways(nics)
	return nics
}

func (r *reader) singleNIC(namespace string) []NIC {
	if r.text("network-name") == "" {
		r.invalid("network-info", "is required, or else --harvester-network-name")
		return nil
	}
	return []NIC{{
		Name:    "nic-0",
		Network: r.ref("network-name", r.text("network-name"), namespace, validation.IsDNS1123Subdomain),
		Model:   r.model("network-model", r.text("network-model")),
	}}
}

func (r *reader) listedNICs(namespace string) []NIC {
	if r.text("network-name") != "" {
		r.ignored("network-name", "is ignored, because --harvester-network-info is given")
	}
	var info struct {
		Interfaces []json.RawMessage `json:"interfaces"`
	}
	if !r.jsonOption("network-info", &info) {
		return nil
	}
	if len(info.Interfaces) == 0 {
		r.invalid("network-info", `lists nothing under "interfaces"`)
	}
	var nics []NIC
	eachEntry(r, "network-info interfaces", info.Interfaces, func(index int, where string, entry NICEntry) {
		nic := NIC{
			Name:    fmt.Sprintf("nic-%d", index),
			Network: r.ref(where+".networkName", entry.NetworkName, namespace, validation.IsDNS1123Subdomain),
			MAC:     r.mac(where+".macAddress", entry.MACAddress),
			Model:   r.model(where+".model", entry.Model),
			Entry:   &entry,
		}
		r.oneOf(where+".type", entry.Type, "bridge")
		r.addressing(&nic, addressingPlaces{where + ".ipRange", where + ".gateway", where + ".dns"}, entry)
		if nic.MAC != "" && slices.ContainsFunc(nics, func(earlier NIC) bool { return earlier.MAC == nic.MAC }) {
			r.invalid(where+".macAddress", "%s is given twice", nic.MAC)
		}
		nics = append(nics, nic)
	})
	return nics
}

func (r *reader) model(where, value string) string {
	return r.oneOf(where, value, "virtio", "e1000", "e1000e", "igb", "ne2k_pci", "pcnet", "rtl8139")
}

func (r *reader) mac(where, value string) string {
	if value = strings.TrimSpace(value); value == "" {
		return ""
	}
	const multicastBit = 1
	mac, err := net.ParseMAC(value)
	if err != nil || len(mac) != 6 || mac[0]&multicastBit != 0 {
		r.invalid(where, "%q is not a unicast MAC address such as 02:00:00:00:00:01", value)
		return ""
	}
	return mac.String()
}
