package watch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/diagnose"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// causesIn gives each of a cluster's findings its line, once for each pool that has it.
func causesIn(c *fleet.Cluster, findings []*diagnose.Finding, sawOnlyRancher bool) causes {
	found := causes{}
	for _, finding := range findings {
		machinesByPool := map[string][]*fleet.Machine{}
		for _, pool := range c.Pools {
			machines := slices.DeleteFunc(slices.Clone(pool.Machines), func(m *fleet.Machine) bool {
				return !finding.Concerns(m.VMName) && !finding.Concerns(m.Name)
			})
			if len(machines) > 0 || slices.Contains(finding.Pools(), pool.Name) {
				machinesByPool[plainName(pool.Name)] = machines
			}
		}
		if len(machinesByPool) == 0 {
			machinesByPool[""] = nil
		}
		for pool, machines := range machinesByPool {
			key := cause{finding.Code, pool}
			found[key] = cmp.Or(found[key], key.String()+": "+describe(c, finding, machines, sawOnlyRancher))
		}
	}
	return found
}

// plainName is empty for a pool's name that could not be a label's value. No machine could have such a pool.
func plainName(name string) string {
	if len(validation.IsValidLabelValue(name)) > 0 {
		return ""
	}
	return name
}

// describe is for everyone with access to the cluster. It uses only this program's fixed sentences and the names of
// the cluster's own objects, so it cannot repeat a log, a secret, or the name of another team's cluster.
func describe(c *fleet.Cluster, finding *diagnose.Finding, machines []*fleet.Machine, sawOnlyRancher bool) string {
	summary, _, _ := strings.Cut(cmp.Or(finding.Meaning, finding.Code.Meaning()), ". ")
	sentences := []string{strings.TrimSuffix(summary, ".") + "."}

	var names []string
	for _, m := range machines {
		names = append(names, m.Name)
	}
	if len(names) > 0 {
		sentences = append(sentences, fmt.Sprintf("It was seen on %s.", problem.Some(names)))
	}
	if slices.ContainsFunc(machines, func(m *fleet.Machine) bool { return m.RemovalBegun }) {
		sentences = append(sentences, "Do not use Force Delete, which would leave the VM in Harvester.")
	}
	if remedy := webRemedies[finding.Code]; remedy != "" {
		return strings.Join(append(sentences, remedy), " ")
	}
	if sawOnlyRancher {
		sentences = append(sentences, "Harvester and the nodes were not checked.")
	}
	ask := "Ask an admin of Rancher to run: docker-machine-driver-harvester diagnose --cluster " + c.String()
	return strings.Join(append(sentences, ask), " ")
}

// webRemedies are those that a person with only the web pages can carry out, whatever the details of the fault are.
var webRemedies = map[problem.Code]string{
	problem.InvalidOption:      "Edit the pool, and correct the field that the failed machine's error names.",
	problem.InvalidUserData:    "Edit the pool, and correct its User Data.",
	problem.InvalidNetworkData: "Edit the pool, and correct its Network Data.",
	problem.CloudInitTooLarge:  "Edit the pool, and move large files out of its User Data.",
	problem.ImageMissing:       "Edit the pool, and choose an image that exists.",
	problem.ImageAmbiguous:     "Edit the pool, and choose its image again.",
	problem.ImageNotReady:      "Wait until Harvester shows the image as Active.",
	problem.ImageFailed:        "Import the image again in Harvester, or edit the pool and choose another image.",
	problem.DiskTooSmall:       "Edit the pool, and make its disk at least as large as the image's virtual size.",
	problem.ClassMissing:       "Edit the pool, and choose a storage class that exists.",
	problem.NetworkMissing:     "Edit the pool, and choose a network that exists.",
	problem.MACInUse:           "Edit the pool, and leave the MAC address empty.",
	problem.QuotaExceeded:      "Lower the pool's CPUs, memory, disk sizes or machine count, or ask the project's owner to raise the quota.",
	problem.Unschedulable:      "Lower the pool's CPUs or memory, relax its scheduling rules, or ask an admin of Harvester for more room.",
	problem.VMStopped:          "Start the VM in Harvester.",
	problem.VMPaused:           "Unpause the VM in Harvester. If it pauses again, ask an admin of Harvester to check its storage.",
	problem.GuestAgentMissing:  "Choose an image that has qemu-guest-agent, or a network from which the guest can install it.",
	problem.HostDown:           "Ask an admin of Harvester to bring the host back.",
	problem.OutOfMemory:        "Edit the pool, and raise its memory.",
}
