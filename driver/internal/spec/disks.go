package spec

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	kubevirtv1 "kubevirt.io/api/core/v1"
)

// DiskEntry is a disk as disk-info and the saved state spell it.
type DiskEntry struct {
	ImageName        string `json:"imageName"`
	StorageClassName string `json:"storageClassName"`
	Size             int    `json:"size"`
	BootOrder        uint   `json:"bootOrder"`
	Bus              string `json:"bus"`
	Type             string `json:"type"`
	HotPlugAble      bool   `json:"hotPlugAble"`
	AccessMode       string `json:"accessMode,omitempty"`
	VolumeMode       string `json:"volumeMode,omitempty"`
	Cache            string `json:"cache,omitempty"`
	Serial           string `json:"serial,omitempty"`
}

// Disk is a validated disk.
type Disk struct {
	Name         string
	Image        Ref // Its name may be a display name. Empty for a blank disk.
	Class        string
	DefaultClass bool // A blank disk that names no class gets Harvester's default.
	SizeGiB      int
	BootOrder    uint
	Bus          kubevirtv1.DiskBus
	CDROM        bool
	Hotpluggable bool
	AccessMode   corev1.PersistentVolumeAccessMode // Empty when the class decides, as is VolumeMode.
	VolumeMode   corev1.PersistentVolumeMode
	Cache        kubevirtv1.DriverCache
	Serial       string

	// Entry is the disk-info entry that this came from, or nil for the single-disk flags.
	Entry *DiskEntry
}

// DiskName names the disk at an index of disk-info.
func DiskName(index int) string { return fmt.Sprintf("disk-%d", index) }

// IsSystemDisk reports whether a disk is a CD-ROM, or the first disk that is made from an image. Any other disk may
// hold data that someone wants to keep.
func IsSystemDisk(all []Disk, disk Disk) bool {
	root := slices.IndexFunc(all, func(d Disk) bool { return d.Image.Name != "" && !d.CDROM })
	isRoot := root >= 0 && all[root].Name == disk.Name
	return disk.CDROM || isRoot
}

// SingleDiskName is the name that the stock driver gives the disk of the single-disk flags.
const SingleDiskName = "disk-1"

// A virtio disk shows the guest only 20 characters of its serial.
var diskSerial = regexp.MustCompile(`^[A-Za-z0-9_.+-]{0,20}$`)

func (r *reader) disks(namespace string) []Disk {
	if r.text("disk-info") == "" {
		return r.singleDisk(namespace)
	}
	r.warnOfOverridden(OptImageName, "disk-info")
	var info struct {
		Disks []json.RawMessage `json:"disks"`
	}
	if !r.jsonOption("disk-info", &info) {
		return nil
	}
	if len(info.Disks) == 0 {
		r.invalid("disk-info", `lists nothing under "disks"`)
	}
	entries := atMost(r, maxDisks, "disk-info disks", info.Disks)
	var disks []Disk
	eachEntry(r, "disk-info disks", entries, func(index int, where string, entry DiskEntry) {
		disk := r.disk(where, entry, namespace)
		disk.Name = DiskName(index)
		for _, earlier := range disks {
			if disk.BootOrder != 0 && disk.BootOrder == earlier.BootOrder {
				r.invalid(where+".bootOrder", "%d is also the boot order of %s", disk.BootOrder, earlier.Name)
			}
			if disk.Serial != "" && disk.Serial == earlier.Serial {
				r.invalid(where+".serial", "%q is also the serial of %s", disk.Serial, earlier.Name)
			}
		}
		disks = append(disks, disk)
	})
	if len(disks) > 0 {
		r.warnOfOverridden(OptDiskSize, "disk-info", "0", strconv.Itoa(disks[0].SizeGiB))
		r.warnOfOverridden(OptDiskBus, "disk-info", string(disks[0].Bus))
	}
	// Most likely a misspelt imageName, which would give a VM that never boots.
	namesSource := func(disk Disk) bool { return !disk.DefaultClass }
	if len(disks) > 0 && len(disks) == len(info.Disks) && !slices.ContainsFunc(disks, namesSource) {
		r.invalid("disk-info disks[0]", "needs imageName or storageClassName, because no disk has an image to boot from")
	}
	return disks
}

func (r *reader) singleDisk(namespace string) []Disk {
	if r.text("image-name") == "" {
		r.invalid("disk-info", "is required, unless --harvester-image-name and --harvester-disk-size are given")
		return nil
	}
	sizeGiB := 0
	if r.text("disk-size") == "0" { // The flag's default.
		r.invalid("disk-size", "is missing").Advise("Give the disk's size in GiB.")
	} else {
		sizeGiB = r.integer("disk-size", 1, maxDiskGiB)
	}
	return []Disk{{
		Name:      SingleDiskName,
		Image:     r.ref("image-name", r.text("image-name"), namespace, isImageName),
		SizeGiB:   sizeGiB,
		BootOrder: 1,
		Bus:       r.bus("disk-bus", r.text("disk-bus"), false),
	}}
}

var (
	accessModes = []string{"", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod", "ReadOnlyMany"}
	volumeModes = []string{"", "Block", "Filesystem"}
	cacheModes  = []string{"", "none", "writethrough", "writeback"}
)

func (r *reader) disk(where string, entry DiskEntry, namespace string) Disk {
	disk := Disk{
		Class:        strings.TrimSpace(entry.StorageClassName),
		SizeGiB:      entry.Size,
		BootOrder:    entry.BootOrder,
		CDROM:        r.oneOf(where+".type", entry.Type, "disk", "cd-rom") == "cd-rom",
		Hotpluggable: entry.HotPlugAble,
		AccessMode:   corev1.PersistentVolumeAccessMode(r.oneOf(where+".accessMode", entry.AccessMode, accessModes...)),
		VolumeMode:   corev1.PersistentVolumeMode(r.oneOf(where+".volumeMode", entry.VolumeMode, volumeModes...)),
		Cache:        kubevirtv1.DriverCache(r.oneOf(where+".cache", entry.Cache, cacheModes...)),
		Serial:       entry.Serial,
		Entry:        &entry,
	}
	disk.Bus = r.bus(where+".bus", entry.Bus, disk.CDROM)
	if strings.TrimSpace(entry.ImageName) != "" {
		disk.Image = r.ref(where+".imageName", entry.ImageName, namespace, isImageName)
	} else {
		disk.DefaultClass = disk.Class == ""
	}
	if disk.Class != "" && !r.check(where+".storageClassName", disk.Class, validation.IsDNS1123Subdomain) {
		disk.Class = ""
	}
	if disk.SizeGiB == 0 {
		r.invalid(where+".size", "is missing").Advise("Give the disk's size in GiB.")
	} else if disk.SizeGiB < 0 || disk.SizeGiB > maxDiskGiB {
		r.invalid(where+".size", "%d is not a size from 1 to %d GiB", disk.SizeGiB, maxDiskGiB)
	}
	if !diskSerial.MatchString(disk.Serial) {
		r.invalid(where+".serial", "%q must have at most 20 characters, and only letters, digits and _.+-", disk.Serial)
	}
	return disk
}

func (r *reader) bus(where, value string, cdrom bool) kubevirtv1.DiskBus {
	if cdrom {
		return kubevirtv1.DiskBus(r.oneOf(where, value, "sata", "scsi"))
	}
	return kubevirtv1.DiskBus(r.oneOf(where, value, "virtio", "sata", "scsi", "usb"))
}

// isImageName accepts any name that is not empty, because it may be an image's display name.
func isImageName(name string) []string {
	if name == "" {
		return []string{"a name must follow the namespace"}
	}
	return nil
}
