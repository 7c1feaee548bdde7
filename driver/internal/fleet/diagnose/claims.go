package diagnose

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func (j *judging) observeAbsentCSI() {
	isItsVolume := func(v *corev1.PersistentVolume) bool { return v.Spec.CSI != nil && v.Spec.CSI.Driver == csiDriver }
	isItsClaim := func(c *corev1.PersistentVolumeClaim) bool { return provisionerOf(c) == csiDriver }
	if !slices.ContainsFunc(j.guest.volumes, isItsVolume) && !slices.ContainsFunc(j.guest.claims, isItsClaim) {
		return
	}
	for _, component := range []string{csiComponent, csiComponent + "-controllers"} {
		if len(j.guest.podsOf(component)) == 0 {
			j.reviews[workloadCheck].see(observation{
				Problem: problem.New(problem.ComponentUnhealthy, "there is no %s pod", component).
					Advise("Check that the chart harvester-csi-driver is installed, and that its pods tolerate the nodes' taints."),
				kind: risk, name: component, part: csiPart, awaits: []part{csiPart},
			})
		}
	}
}

func awaitedByVolumes() []part { return []part{csiPart, providerConfigPart, apiPart} }

// observeClaims finds claims that get no volume or do not grow. It ignores the claims of other provisioners.
func (j *judging) observeClaims() {
	for _, claim := range j.guest.claims {
		name := claim.Namespace + "/" + claim.Name
		provisioner := provisionerOf(claim)
		event := j.guest.warnings.about("PersistentVolumeClaim", &claim.ObjectMeta)
		o := observation{
			name: name, part: volumePart, awaits: awaitedByVolumes(), said: describeEvent(event),
			origin: fromVolume, facts: facts{"volume": "pvc-" + string(claim.UID)},
		}
		isPending := claim.Status.Phase == corev1.ClaimPending && j.isOverdue(claim.CreationTimestamp, event != nil)
		wanted := claim.Spec.Resources.Requests.Storage()
		isTooSmall := claim.Status.Phase == corev1.ClaimBound && claim.Status.Capacity.Storage().Cmp(*wanted) < 0
		switch {
		case !j.asksAboutAll(), provisioner != csiDriver && provisioner != "":
			continue
		case isPending && provisioner == "" && claim.Spec.StorageClassName == nil:
			o.Problem = problem.New(problem.VolumeStuck, "claim %s is pending, and has no storage class", name)
		case isPending && (provisioner != "" || event != nil): // With neither, it waits for its first pod.
			o.Problem = problem.New(problem.VolumeStuck, "claim %s gets no volume", name)
		case isTooSmall && event != nil && j.isWithin(recentLog, kube.LastSeen(event)):
			o.Problem = problem.New(problem.VolumeStuck, "claim %s does not grow to %s", name, wanted)
		default:
			continue
		}
		o.log = errorsAbout(j.csiLog, true, name, cmp.Or(claim.Spec.VolumeName, o.facts["volume"]))
		o.kind = kindOf(o.said + o.log)
		o.Problem = readMore(o.Problem, "run in the guest cluster: kubectl -n %s describe pvc %s", claim.Namespace, claim.Name)
		j.reviews[workloadCheck].see(o)
	}
}
