package spec

import (
	"encoding/json"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// NICEntry is an interface as network-info and the saved state spell it.
type NICEntry struct {
	NetworkName string       `json:"networkName"`
	MACAddress  string       `json:"macAddress"`
	Model       string       `json:"model"`
	Type        string       `json:"type"`
	IPRange     string       `json:"ipRange,omitempty"`
	Gateway     string       `json:"gateway,omitempty"`
	DNS         []string     `json:"dns,omitempty"`
	DNSSearch   []string     `json:"dnsSearch,omitempty"`
	Exclude     []string     `json:"exclude,omitempty"`
	Routes      []RouteEntry `json:"routes,omitempty"`
	MTU         int          `json:"mtu,omitempty"`
}

// NIC is a validated interface.
type NIC struct {
	Name    string
	Network Ref
	MAC     string // Lower case with colons, or empty.
	Model   string
	// Interface is the NIC's name in the guest, used if the driver must name it. It is ethN, unless the cluster's
	// other machines use another name.
	Interface string
	MTU       int // Zero leaves it to the guest.
	// Ranges are the user's ranges minus the exclusions. A NIC with no ranges uses DHCP.
	Ranges    []Range
	DNS       []netip.Addr
	DNSSearch []string
	Routes    []Route

	// Entry is the network-info entry that this came from, or nil for the single-network flags.
	Entry *NICEntry
}

// HasRanges reports whether the driver allocates any of the machine's addresses.
func (s *Spec) HasRanges() bool {
	return slices.ContainsFunc(s.NICs, func(nic NIC) bool { return len(nic.Ranges) > 0 })
}

// HasDHCP reports whether any NIC has no range.
func (s *Spec) HasDHCP() bool {
	return slices.ContainsFunc(s.NICs, func(nic NIC) bool { return len(nic.Ranges) == 0 })
}

// ConfiguresNetwork reports whether the driver writes the guest's network settings.
func (s *Spec) ConfiguresNetwork() bool {
	return s.HasRanges() || slices.ContainsFunc(s.NICs, func(nic NIC) bool { return nic.MTU != 0 })
}

// NamesInterfaces reports whether the driver names the guest's NICs, as cloud-init's network data must.
func (s *Spec) NamesInterfaces() bool { return s.ConfiguresNetwork() && !s.Ignition }

// PlainInterfaceName returns ethN, the name for a NIC whose name in the image is unknown.
func PlainInterfaceName(index int) string { return fmt.Sprintf("eth%d", index) }

func (r *reader) nics(namespace string) []NIC {
	var nics []NIC
	if r.text("network-info") == "" {
		nics = r.singleNIC(namespace)
	} else {
		nics = r.listedNICs(namespace)
	}
	if len(nics) > 0 {
		r.firstNICOptions(&nics[0])
		r.warnOfStaticOnly(nics)
	}
	for i := range nics {
		nics[i].Interface = PlainInterfaceName(i)
	}
	return nics
}

// firstNICOptions applies ip-range, mtu and the related options. They are an alternative to the same settings in
// the first entry of network-info.
func (r *reader) firstNICOptions(nic *NIC) {
	entry := NICEntry{
		IPRange:   r.text("ip-range"),
		Gateway:   r.text("gateway"),
		DNS:       splitList(r.text("dns")),
		DNSSearch: splitList(r.text("dns-search")),
		Exclude:   splitList(spacedHyphen.ReplaceAllString(r.text("exclude"), "-")),
	}
	r.jsonOption("routes", &entry.Routes)
	if r.cleared["ip-range"] { // Clearing the range also clears the gateway, DNS, exclusions and routes.
		entry = NICEntry{}
	}
	if len(nic.Ranges) == 0 {
		r.addressing(nic, entry, func(option string) string { return option })
	} else if entry.IPRange != "" || entry.needsRange() {
		r.invalid("ip-range", "the first interface of --harvester-network-info has a range already").
			Advise("Give the range, gateway, DNS settings, exclusions and routes in one place.")
	}
	if text := r.text("mtu"); text != "" && nic.MTU != 0 {
		r.invalid("mtu", "the first interface of --harvester-network-info has an MTU already").
			Advise("Remove one of the two.")
	} else if text != "" {
		nic.MTU = r.mtu("mtu", text, *nic)
	}
}

func (r *reader) mtu(where, text string, nic NIC) int {
	const leastIPv4, leastIPv6, most = 576, 1280, 65535
	least := leastIPv4
	if slices.ContainsFunc(nic.Ranges, func(addresses Range) bool { return addresses.First.Is6() }) {
		least = leastIPv6
	}
	return r.wholeNumber(where, text, least, most)
}

func (r *reader) singleNIC(namespace string) []NIC {
	if r.text("network-name") == "" {
		r.invalid("network-info", "is required, unless --harvester-network-name is given")
		return nil
	}
	return []NIC{{
		Name:    "nic-0",
		Network: r.ref("network-name", r.text("network-name"), namespace, validation.IsDNS1123Subdomain),
		Model:   r.model("network-model", r.text("network-model")),
	}}
}

func (r *reader) listedNICs(namespace string) []NIC {
	r.warnOfOverridden(OptNetworkName, "network-info")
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
		r.addressing(&nic, entry, func(option string) string { return where + "." + camelCase(option) })
		if entry.MTU != 0 {
			nic.MTU = r.mtu(where+".mtu", strconv.Itoa(entry.MTU), nic)
		}
		if nic.MAC != "" && slices.ContainsFunc(nics, func(earlier NIC) bool { return earlier.MAC == nic.MAC }) {
			r.invalid(where+".macAddress", "%s is given twice", nic.MAC)
		}
		nics = append(nics, nic)
	})
	if len(nics) > 0 {
		r.warnOfOverridden(OptNetworkModel, "network-info", nics[0].Model)
	}
	return nics
}

func (r *reader) model(where, value string) string {
	return r.oneOf(where, value, "virtio", "e1000", "e1000e", "igb", "ne2k_pci", "pcnet", "rtl8139")
}

func (r *reader) mac(where, value string) string {
	value = strings.TrimSpace(value)
	if value == "" {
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
