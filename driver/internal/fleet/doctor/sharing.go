package doctor

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/guest/cloudinit"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// addressInScript matches an address that user data sets through systemd-networkd, NetworkManager,
// sysconfig or the ip command.
var addressInScript = regexp.MustCompile(
	`(?:\b[Aa]ddress\d*(?:=|%3D)|IPADDR=['"]?|\bip +a(?:ddr(?:ess)?)? +add +)((?:\d+\.){3}\d+)(?:/|%2F)\d`)

// Singular is a setting that only one machine may have, such as a fixed IP or MAC address.
type Singular struct {
	What, Remedy string
	// IsGuessed marks a setting that was only found by searching the text of the user data.
	IsGuessed bool
}

// Singulars returns the settings in a machine's options that only one machine may have.
func Singulars(s *spec.Spec) (found []Singular) {
	const useRange = "Use --harvester-ip-range, which gives each machine its own address."
	add := func(remedy, format string, args ...any) {
		found = append(found, Singular{What: fmt.Sprintf(format, args...), Remedy: remedy})
	}
	for _, address := range cloudinit.StaticAddresses(s.NetworkData) {
		add(useRange, "the address %s of network-data", address)
	}
	for _, key := range slices.Sorted(maps.Keys(s.Annotations)) {
		if manifest.IsAddressAnnotation(key) {
			add(useRange, "the annotation %s", key)
		}
	}
	for _, nic := range s.NICs {
		if nic.MAC != "" {
			add("Leave macAddress empty.", "the MAC address %s", nic.MAC)
		}
	}
	for _, what := range manifest.PatchedSingulars(s) {
		add("Remove that from --harvester-vm-patch.", "%s, from vm-patch", what)
	}
	for line := range bytes.Lines(s.UserData) {
		// The pattern is slow on megabytes.
		has := func(word string) bool { return bytes.Contains(line, []byte(word)) }
		if !has("ddress") && !has("IPADDR") && !has(" add ") {
			continue
		}
		if match := addressInScript.FindSubmatch(line); match != nil {
			return append(found, Singular{fmt.Sprintf("the address %s in its user data", match[1]), useRange, true})
		}
	}
	return found
}

func checkSharing(_ context.Context, e *Exam, check problem.Check) []problem.Check {
	s, quantity := e.Input.Spec, e.count()
	if e.Pool.HasCluster() {
		quantity = e.Pool.Quantity
	} else if isFlags := e.Pool.Config == ""; isFlags && quantity == 1 {
		return nil
	}
	for _, singular := range Singulars(s) {
		if quantity > 1 && !singular.IsGuessed {
			check.Fail(problem.SharedByPool, "each of the pool's %d machines gets %s", quantity, singular.What).
				Advise("%s", singular.Remedy)
		} else {
			check.Warn(problem.SharedByPool, "each machine gets %s, so a replacement will conflict with the old machine while both run", singular.What).
				Advise("%s", singular.Remedy)
		}
	}
	fixesHostname := slices.ContainsFunc(problem.Combine(e.Checks).Warnings, func(p *problem.Problem) bool {
		return p.Code == problem.FixedHostname
	})
	if fixesHostname && quantity > 1 {
		check.Fail(problem.SharedByPool, "each of the pool's %d machines gets the same hostname", quantity).
			Advise("Remove hostname and fqdn from the user data.")
	}
	for _, nic := range s.NICs {
		for _, ranges := range nic.RangesByFamily() {
			switch usable := ipam.NewBook().Free(nic, ranges); {
			case usable < quantity:
				check.Fail(problem.RangeFull, "%s has addresses for only %d of the pool's %d machines", ranges, usable, quantity)
			case usable < quantity+e.Pool.Surge && quantity > 0:
				check.Fail(problem.RangeFull,
					"%s has addresses for only %d of the %d machines that exist during a rolling update",
					ranges, usable, quantity+e.Pool.Surge).
					Advise("Widen the range, or give the pool a rollingUpdate with maxSurge 0 and maxUnavailable 1.")
			}
		}
	}
	return only(check)
}
