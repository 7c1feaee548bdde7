package fleet

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

type survey struct {
	Leftovers []struct {
		Kind, Name, Evidence string
		Bytes, AgeSeconds    int64
		Proven               bool
	}
	Skipped []string
}

func (s survey) names() (names []string) {
	for _, item := range s.Leftovers {
		names = append(names, item.Kind+"/"+item.Name)
	}
	return names
}

func (s *site) leftovers() (found survey) {
	s.T.Helper()
	s.runForJSON(0, &found, "leftovers")
	return found
}

// killedBeforeItsVM leaves a Secret and an address lease, as does a create that is still at work.
func killedBeforeItsVM(f *rig.Fixture) {
	f.Options["ip-range"] = "198.51.100.10/24"
	f.KillCreateBeforeItsVM()
}

func TestLeftoversAreFoundAndNothingElse(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	alive := s.machine("bbbbb")
	gone := s.machine("ccccc")
	forgotten := s.machine("ddddd")
	lostItsVM := s.machine("fffff")
	for _, machine := range []*rig.Fixture{alive, gone, forgotten, lostItsVM} {
		machine.MustCreate()
	}
	s.enrol(alive, joined)
	s.enrol(lostItsVM, joined)
	oursLeft := gone.Disk(0).Name
	gone.DeleteVMAsAKilledRemoval()
	lostItsVM.DeleteVMByHand()
	killed := s.machine("ggggg")
	killedBeforeItsVM(killed)

	const stockLeft, stockClone = "old-cp-m4n5p-r6s7t-disk-1-9zxpj", "old-cp-m4n5p-v8w9x-disk-0-k2j4h"
	setAside := s.PVC("old-cp-m4n5p-r6s7t-disk-2-aaaaa", nil)
	setAside.Annotations = map[string]string{rig.OurPrefix + "kept": "old-cp-m4n5p-r6s7t"}
	mounting := runningPod(s.Namespace, "reader", "")
	mounting.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "old-cp-m4n5p-r6s7t-disk-4-aaaaa"},
	}}}
	s.Play(bed.Script{NoStorage: true})
	s.Add(s.PVC(stockLeft, nil), &cdiv1.DataVolume{ObjectMeta: s.Meta(stockClone)},
		&corev1.Secret{ObjectMeta: s.Meta("old-cp-m4n5p-r6s7t-cloudinit")},
		// None of these may appear.
		s.PVC("my-data", nil), s.PVC("db-prod-mysql-node1-disk-0-abcde", nil),
		&corev1.Secret{ObjectMeta: s.Meta("my-vm-cloudinit")},
		s.PVC(alive.Name+"-disk-0-abcde", nil), setAside, mounting, s.PVC("old-cp-m4n5p-r6s7t-disk-4-aaaaa", nil),
		s.PVC("old-cp-m4n5p-r6s7t-disk-3-aaaaa", nil), s.Bystander("adopter", "old-cp-m4n5p-r6s7t-disk-3-aaaaa"))

	volumes := []string{"datavolume/" + stockClone, "vm/" + forgotten.Name, "volume/" + stockLeft, "volume/" + oursLeft}
	found := s.leftovers()
	require.Equal(t, volumes, found.names(), "a Secret or a claim this young may be of a create in progress")
	assert.EqualValues(t, 20<<30, found.Leftovers[3].Bytes)
	assert.Contains(t, found.Leftovers[3].Evidence, "this driver made it for "+gone.Name)

	s.AnHourLater()
	found = s.leftovers()
	digest := sha256.Sum256([]byte(s.Namespace + "/net-a"))
	lease := fmt.Sprintf("address-%x-198-51-100-10", digest[:8])
	require.ElementsMatch(t,
		append(volumes, "address-claim/"+lease, "secret/"+killed.Name+"-cloudinit",
			"secret/old-cp-m4n5p-r6s7t-cloudinit"), found.names())
	assert.Contains(t, found.Leftovers[0].Evidence, "198.51.100.10")
	assert.Regexp(t, "unproven +"+s.Namespace+"/volume/"+stockLeft+` +50Gi +6\dm +it is named after old-cp-m4n5p-r6s7t`,
		s.run(0, "leftovers").Stdout)
	alone := s.CLI("", "leftovers", s.KubeconfigFlag(), "-n", s.Namespace)
	assert.Contains(t, alone.Stdout, stockLeft)
	assert.NotContains(t, alone.Stdout, "/vm/")
	assert.Contains(t, alone.Stderr, "Not looked for: VMs that Rancher has forgotten")

	assert.Contains(t, s.run(1, "leftovers", "--delete").Stderr, "Declined")
	assert.Contains(t, s.run(1, "leftovers", "--delete", stockLeft, "my-data").Stderr,
		"my-data is not among the leftovers")
	assert.Contains(t, s.run(1, "leftovers", "--delete", forgotten.Name).Stderr, "never deletes")
	isGone := func(object string) bool { return !slices.Contains(s.Held(), object) }
	s.TakeCalls()
	require.Zero(t, s.CLI("", s.flags([]string{"leftovers", "--delete", "volume/" + stockLeft})...).ExitCode)
	assert.Equal(t, []string{"delete persistentvolumeclaims"}, rig.Names(rig.Writes(s.TakeCalls())))
	s.Eventually(func() bool { return isGone("PersistentVolumeClaim/" + stockLeft) })

	require.Zero(t, s.CLI("y\n", s.flags([]string{"leftovers", "--delete"})...).ExitCode)
	var deleted []string
	for _, call := range rig.Writes(s.TakeCalls()) {
		deleted = append(deleted, call.Name)
	}
	assert.ElementsMatch(t, []string{oursLeft, lease, killed.Name + "-cloudinit"}, deleted)
	s.Eventually(func() bool { return isGone("PersistentVolumeClaim/" + oursLeft) })

	unproven := strings.Fields(s.run(0, "leftovers", "-o", "name").Stdout)
	require.Equal(t, []string{
		s.Namespace + "/datavolume/" + stockClone, s.Namespace + "/secret/old-cp-m4n5p-r6s7t-cloudinit",
	}, unproven)
	require.Zero(t, s.CLI("", s.flags(append([]string{"leftovers", "--delete"}, unproven...))...).ExitCode)
	assert.Equal(t, []string{"vm/" + forgotten.Name}, s.leftovers().names())
}

func TestNoSweepTakesWhatWasKeptOrIsNeeded(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	detached, backedUp, ofProd := s.machine("bbbbb"), s.machine("ccccc"), s.Sibling("prod-web-x7k2p-ddddd")
	detached.Options["disk-info"] = rig.TwoDisks
	ofProd.Options["cluster-name"] = "prod"
	for _, machine := range []*rig.Fixture{detached, backedUp, ofProd} {
		machine.MustCreate()
	}
	left := rig.PVCs(detached.Disk(1).Name, backedUp.Disk(0).Name, ofProd.Disk(0).Name,
		"corp-prod-pgsql-srv01-disk-1-k2j4h")
	s.Add(s.PVC("corp-prod-pgsql-srv01-disk-1-k2j4h", nil))
	detached.ChangeVM(rig.Detach("disk-1"))
	detached.Succeeds(detached.Remove(s.Ctx))
	require.NoError(t, s.Admin.Delete(s.Ctx, backedUp.MustBackUp())) // Its VolumeSnapshot stays.
	backedUp.DeleteVMAsAKilledRemoval()
	ofProd.DeleteVMAsAKilledRemoval()
	s.Eventually(func() bool { return len(s.Held()) == len(left) })

	assert.Contains(t, s.run(0, "leftovers", "--delete", "--yes").Stdout, "the snapshot nightly-volume-")
	s.Holds(left...)

	alone := []string{"leftovers", s.KubeconfigFlag(), "-n", s.Namespace, "--delete", "--yes"}
	s.Answer("list volumesnapshots", -1, rig.WithText(http.StatusNotFound, "404 page not found"))
	assert.Equal(t, 1, s.CLI("", alone...).ExitCode)
	s.Holds(left...)
	s.Intercept(nil)
	assert.Contains(t, s.CLI("", alone...).Stdout, "Harvester is deleting "+s.Namespace+"/volume/prod-web")
}

func TestAMisspeltNamespaceIsNotCalledClean(t *testing.T) {
	f := rig.SetUp(t)
	assert.Contains(t, f.CLI("", "leftovers", f.KubeconfigFlag(), "-n", f.Namespace).Stdout, "No leftovers")
	f.MayDoAll()
	f.Eventually(func() bool {
		misspelt := f.CLI("", "leftovers", f.KubeconfigFlag(), "-n", "no-such")
		require.NotContains(t, misspelt.Stdout, "No leftovers")
		return misspelt.ExitCode == 1 && strings.Contains(misspelt.Stderr, "Harvester has no namespace no-such")
	})
}

func TestLeftoversLooksAgainBeforeItDeletes(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	const volume = "old-cp-m4n5p-r6s7t-disk-1-9zxpj"
	s.Add(s.PVC(volume, nil))
	s.Answer("list virtualmachines", 1, func(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
		answer := httptest.NewRecorder()
		forward.ServeHTTP(answer, r)
		assert.NoError(t, s.Project.Create(s.Ctx, s.Bystander("adopter", volume)))
		maps.Copy(w.Header(), answer.Header())
		_, _ = answer.Body.WriteTo(w)
	})
	assert.Contains(t, s.run(1, "leftovers", "--delete", volume).Stderr, "no longer showed it as a leftover")
}

func TestACSIVolumeAppearsOnlyWhenEveryPossibleOwnerWasRead(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	const (
		orphan   = "pvc-00000000-0000-0000-0000-000000000001"
		retained = "pvc-00000000-0000-0000-0000-000000000002"
		attached = "pvc-00000000-0000-0000-0000-000000000003"
	)
	machine := s.machine("bbbbb")
	machine.MustCreate()
	s.enrol(machine, joined)
	beingMade := s.inside.PVC("being-made", nil)
	s.Add(beingMade,
		&corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}, Spec: corev1.PersistentVolumeSpec{
			Capacity:    corev1.ResourceList{"storage": resource.MustParse("1Gi")},
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			PersistentVolumeSource: corev1.PersistentVolumeSource{
				CSI: &corev1.CSIPersistentVolumeSource{Driver: "driver.harvesterhci.io", VolumeHandle: retained},
			},
		}})
	s.Add(s.PVC(orphan, nil), s.PVC(retained, nil), s.PVC(attached, nil), s.PVC("pvc-"+string(beingMade.UID), nil))
	machine.ChangeVM(func(vm *kubevirtv1.VirtualMachine) { bed.Attach(vm, attached, true) })
	assert.Equal(t, []string{"csi-volume/" + orphan}, s.leftovers().names())

	isSkipped := func(reason string) {
		t.Helper()
		found := s.leftovers()
		assert.NotContains(t, found.names(), "csi-volume/"+orphan)
		assert.True(t, slices.ContainsFunc(found.Skipped, func(line string) bool {
			return strings.Contains(line, reason)
		}), found.Skipped)
	}
	assert.NotContains(t, s.CLI("", "leftovers", s.KubeconfigFlag(), "-n", s.Namespace).Stdout, orphan)
	s.inside.Answer("list persistentvolumes", -1,
		rig.WithText(http.StatusServiceUnavailable, "cluster agent disconnected"))
	isSkipped("cluster " + s.cluster + " could own them")
	s.inside.Intercept(nil)

	// A VM that someone made by hand may be a node of a custom cluster.
	custom := fleet.Object(fleet.Cluster, fleet.Workspace, s.cluster+"-custom", `{"spec":{}}`)
	s.Add(custom)
	assert.Len(t, s.leftovers().names(), 1)
	s.Add(s.Bystander("hand-made"))
	isSkipped(custom.GetName())
	require.NoError(t, s.Admin.Delete(s.Ctx, custom))
	assert.Len(t, s.leftovers().names(), 1)

	neighbour := fleet.ClusterObjects(fleet.Workspace, s.cluster+"-eu", s.Kubeconfig(), s.pool("web", nil))
	s.Add(neighbour...)
	isSkipped(s.cluster + "-eu could own them")
	require.NoError(t, s.Admin.Delete(s.Ctx, neighbour[len(neighbour)-1]))

	s.machine("ccccc").MustCreate()
	isSkipped("a cluster that this Rancher does not know")
}

// Harvester 1.4 has no CDI. The API server checks rights first, so a project member gets 403 for DataVolumes.
func TestAKindThatIsNotServedIsNoFault(t *testing.T) {
	f := rig.SetUp(t)
	f.Intercept(func(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
		r.URL.Path = strings.Replace(r.URL.Path, "/cdi.kubevirt.io/", "/absent.kubevirt.io/", 1)
		forward.ServeHTTP(w, r)
	})
	f.Add(f.PVC("archive", nil))
	result := f.CLI("", "leftovers", f.KubeconfigFlag(), "-n", f.Namespace)
	assert.Zero(t, result.ExitCode, both(result))
}
