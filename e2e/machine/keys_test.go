package machine

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/harvester/harvester/pkg/builder"
	harvesterutil "github.com/harvester/harvester/pkg/util"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

// constantsOf returns the string constants of one of the driver's packages, which this module cannot import.
func constantsOf(t *testing.T, name string) map[string]string {
	files, err := filepath.Glob(filepath.Join(rig.TestBed.Root, "driver", "internal", name, "*.go"))
	require.NoError(t, err)
	constants := map[string]string{}
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(`(?m)^(?:const |\t)(\w+) += "(.*)"$`).
			FindAllStringSubmatch(string(source), -1) {
			constants[match[1]] = match[2]
		}
	}
	return constants
}

// The driver retypes these, because Harvester's packages would add 25 MB to it.
func TestRetypedKeysAreHarvestersOwn(t *testing.T) {
	t.Parallel()
	assert.Subset(t, constantsOf(t, "machine/manifest"), map[string]string{
		"CreatorLabel":             harvesterutil.LabelVMCreator,
		"Creator":                  harvesterutil.VirtualMachineCreatorNodeDriver,
		"VMNameLabel":              harvesterutil.LabelVMName,
		"maintenanceLabel":         harvesterutil.LabelMaintainModeStrategy,
		"PVCTemplatesAnnotation":   harvesterutil.AnnotationVolumeClaimTemplates,
		"RemovedPVCsAnnotation":    harvesterutil.RemovedPVCsAnnotationKey,
		"ImageAnnotation":          harvesterutil.AnnotationImageID,
		"QuotaAnnotation":          harvesterutil.AnnotationInsufficientResourceQuota,
		"MACsAnnotation":           harvesterutil.AnnotationMacAddressName,
		"reservedMemoryAnnotation": harvesterutil.AnnotationReservedMemory,
		"LonghornProvisioner":      harvesterutil.CSIProvisionerLonghorn,
		"sshNamesAnnotation":       builder.AnnotationKeyVirtualMachineSSHNames,
		"waitForLeaseAnnotation":   builder.AnnotationKeyVirtualMachineWaitForLeaseInterfaceNames,
		"NetworkTypeLabel":         builder.LabelKeyNetworkType,
	})
	assert.Subset(t, constantsOf(t, "machine/preflight"), map[string]string{
		"lvmProvisioner":         harvesterutil.CSIProvisionerLVM,
		"modesAnnotation":        harvesterutil.AnnotationStorageProfileVolumeModeAccessModes,
		"defaultClassAnnotation": harvesterutil.AnnotationIsDefaultStorageClassName,
	})
}
