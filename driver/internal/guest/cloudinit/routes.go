package cloudinit

import (
	_ "embed"
	"fmt"
	"net/netip"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

//go:embed guest/routes.sh
var routesScript string

// routeParts returns a boothook that sets the routes, or nil if there are none. A boothook runs at every boot, before
// the user's packages and commands.
func routeParts(s *spec.Spec, links []spec.Link) []part {
	var calls strings.Builder
	call := func(function string, r spec.Route, nic string) {
		family, metric := 4, ""
		if r.Via.Is6() {
			family = 6
		}
		if r.Metric != nil {
			metric = fmt.Sprint(" ", *r.Metric)
		}
		fmt.Fprintf(&calls, "%s %d %s %s %s%s\n", function, family, r.To, r.Via, nic, metric)
	}
	for i, link := range links {
		if i > 0 && s.ConfiguresNetwork() {
			fmt.Fprintf(&calls, "rank %s %d\n", link.Interface, spec.LaterMetric(i))
			if len(link.Subnets) == 0 {
				fmt.Fprintf(&calls, "rank_lease %s %d\n", link.Interface, spec.LaterMetric(i))
			}
		}
		for _, static := range link.Subnets {
			if static.Gateway.IsValid() {
				everywhere := netip.PrefixFrom(static.Gateway, 0).Masked()
				call("route", spec.Route{To: everywhere, Via: static.Gateway}, link.Interface)
			} else if static.Spare != nil {
				call("spare", *static.Spare, link.Interface)
			}
			for _, r := range static.Routes {
				call("route", r, link.Interface)
			}
		}
	}
	if calls.Len() == 0 {
		return nil
	}
	// A route that cannot be added is in cloud-init's log, and must not fail the boot.
	return []part{newPart(spec.BoothookForm, "harvester-routes", "#!/bin/sh\n"+routesScript+calls.String()+"exit 0\n")}
}
