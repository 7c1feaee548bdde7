package qemu

import (
	"encoding/json"
	"fmt"
	"net"
	"strings"
	"time"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

// agent talks to qemu-guest-agent.
type agent struct{ socket string }

func (a agent) ask(command string, answer any) error {
	connection, err := net.Dial("unix", a.socket)
	if err != nil {
		return err
	}
	defer connection.Close()
	_ = connection.SetDeadline(time.Now().Add(3 * time.Second))
	fmt.Fprintf(connection, `{"execute":%q}`+"\n", command)
	return json.NewDecoder(connection).Decode(answer)
}

// shutDown gets no answer: the agent is gone before it could give one.
func (a agent) shutDown() { _ = a.ask("guest-shutdown", &struct{}{}) }

// interfaces matches the guest's devices with the VM's NICs by MAC, as KubeVirt does.
func (a agent) interfaces(
	nics []kubevirtv1.Interface,
) (reported []kubevirtv1.VirtualMachineInstanceNetworkInterface, _ error) {
	var answer struct {
		Return []struct {
			Name      string
			MAC       string `json:"hardware-address"`
			Addresses []struct {
				Address string `json:"ip-address"`
			} `json:"ip-addresses"`
		}
	}
	if err := a.ask("guest-network-get-interfaces", &answer); err != nil {
		return nil, err
	}
	for _, device := range answer.Return {
		var name string
		var addresses []string
		for _, nic := range nics {
			if strings.EqualFold(nic.MacAddress, device.MAC) {
				name = nic.Name
			}
		}
		for _, address := range device.Addresses {
			addresses = append(addresses, address.Address)
		}
		if device.Name != "lo" {
			reported = append(reported, bed.NIC(name, addresses...))
		}
	}
	return reported, nil
}
