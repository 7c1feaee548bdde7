package ownership

import (
	"bytes"
	"encoding/base64"
	"slices"

	"golang.org/x/crypto/ssh"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/guest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/status"
)

// evidence is what ties a VM to a machine, or to another one.
type evidence struct {
	// id is in the VM's annotation. Harvester's form and templates keep it; a clone,
	// and a restore as a new VM, drop it.
	id string
	// cluster is in the VM's labels, which only a restore as a new VM drops.
	cluster string
	// fromDriver says that a node driver made this VM, or the one that it is a copy of.
	fromDriver bool
	// madeForName means that the node driver made the VM for a machine of exactly this name.
	madeForName bool
	restored    bool

	// The cloud-init data survives every copy, but a user can rewrite it.
	cloudInitRead bool
	hasKey        bool
	hasID         bool
	// hasAnotherLogin says that this driver wrote the data, for a machine with another key.
	hasAnotherLogin bool

	reportsAddress bool
}

func (m SavedMachine) examine(w World) evidence {
	vm := w.VM
	e := evidence{
		id:       vm.Annotations[manifest.MachineID],
		cluster:  vm.Labels[manifest.ClusterLabel],
		restored: manifest.Restored(vm),
	}
	// Harvester's form replaces the creator label on the VM and the name label on the VMI template, but keeps
	// each on the other object.
	e.fromDriver = manifest.FromNodeDriver(vm)
	e.madeForName = e.fromDriver && vm.Labels[manifest.VMNameLabel] == m.Name

	var userData []byte
	userData, e.cloudInitRead = manifest.UserData(vm, w.CloudInit)
	e.hasID = m.ID != "" && bytes.Contains(userData, []byte(m.ID))
	if key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(m.PublicKey)); err == nil {
		// Not the whole line: YAML may break it at a space.
		e.hasKey = bytes.Contains(userData, base64.StdEncoding.AppendEncode(nil, key.Marshal()))
	}
	e.hasAnotherLogin = guest.HasLogin(userData) && !e.hasKey

	for _, address := range status.Reported(w.VMI) {
		if manifest.HasOwner(w.VMI, vm) && slices.Contains(m.KnownAddresses, address.String()) {
			e.reportsAddress = true
		}
	}
	return e
}

// JudgeVM says whether the VM with the machine's name is the machine's (Delete), another's (Keep), or unknown.
// With the VM alone in w, it can already say Delete; any other answer needs the VMI and the cloud-init Secret too.
func (m SavedMachine) JudgeVM(w World) Ruling {
	ruling := m.weigh(m.examine(w))
	if ruling.Fate != Unknown {
		return ruling
	}
	switch w.VM.Annotations[manifest.OwnerAnnotation] {
	case manifest.Take:
		return Ruling{Delete, "the user has said to take it"}
	case manifest.Leave:
		return Ruling{Keep, "the user has said to leave it"}
	default:
		return ruling
	}
}

func (m SavedMachine) weigh(e evidence) Ruling {
	var (
		hasOwnKey       = e.hasKey && !m.KeyIsShared
		hasOwnCloudInit = e.hasID || hasOwnKey
		hasAnotherID    = m.ID != "" && e.id != "" && e.id != m.ID
		inOtherCluster  = m.ClusterName != "" && e.cluster != "" && e.cluster != m.ClusterName
		neitherHasID    = m.ID == "" && e.id == ""
	)
	isMachineOrRestore := e.madeForName || e.restored
	switch {
	case m.ID != "" && e.id == m.ID:
		return Ruling{Delete, "it has the machine's ID"}
	case hasAnotherID && hasOwnCloudInit:
		return Ruling{Unknown, "it has another machine's ID, but this machine's cloud-init"}
	case hasAnotherID:
		return Ruling{Keep, "it has another machine's ID"}
	case hasOwnCloudInit:
		return Ruling{Delete, "its cloud-init holds the machine's key"}
	case inOtherCluster:
		return Ruling{Keep, "it belongs to cluster " + e.cluster}
	case m.NameIsUnique && e.madeForName && e.id == "":
		return Ruling{Delete, "a node driver made it under this name, which Rancher never gives twice"}
	case e.hasAnotherLogin:
		return Ruling{Keep, "its cloud-init was written for another machine"}
	case neitherHasID && e.hasKey && e.reportsAddress && isMachineOrRestore:
		return Ruling{Delete, "it has the machine's address, and the key that the user supplied"}
	case e.hasKey:
		return Ruling{Unknown, "its cloud-init holds the machine's key, but the user supplied that key, so other VMs may have it too"}
	case !e.cloudInitRead:
		return Ruling{Unknown, "its cloud-init Secret cannot be read"}
	case e.restored:
		return Ruling{Unknown, "it was restored from a backup, and its cloud-init lacks the machine's key"}
	case e.fromDriver || e.id != "":
		return Ruling{Unknown, "a node driver made it, but its cloud-init lacks the machine's key"}
	default:
		return Ruling{Keep, "it has none of the machine's marks"}
	}
}
