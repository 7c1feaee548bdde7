package trial

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// A running trial increments a heartbeat counter in its marker.
// A trial that misses beatsMissed heartbeats was killed. This needs no clocks to agree.
var (
	beatInterval = 5 * time.Second
	beatsMissed  = 6
)

const (
	beatAnnotation = manifest.Prefix + "beat"
	machineKey     = "machine"
	beatTimeout    = 10 * time.Second
	requestTimeout = time.Minute
)

// storedMachine is what a later run needs to remove the machine. It is kept in Harvester, so its keys never change.
type storedMachine struct {
	ID              string       `json:"id"`
	PVCs            []string     `json:"volumeClaims"`
	Disks           []storedDisk `json:"disks"`
	HasRanges       bool         `json:"hasRanges,omitempty"`
	LeaseNamespaces []string     `json:"leaseNamespaces,omitempty"`
}

type storedDisk struct {
	Name    string `json:"name"`
	SizeGiB int    `json:"size"`
	Image   string `json:"image,omitempty"`
	CDROM   bool   `json:"cdrom,omitempty"`
}

// markerStore reads and writes the markers of one namespace.
// A marker is a ConfigMap that has the name of a trial's machine. It is created first, and deleted last.
type markerStore struct {
	client *kube.Client
	spec   *spec.Spec
}

func (t *Trial) markers() markerStore { return markerStore{t.Exam.Client, t.Exam.Input.Spec} }

func (s markerStore) configMaps() kube.Resource[corev1.ConfigMap] {
	return s.client.ConfigMaps(s.spec.Namespace)
}

func (s markerStore) create(ctx context.Context, m ownership.SavedMachine) (*corev1.ConfigMap, error) {
	stored := storedMachine{ID: m.ID, PVCs: m.PVCs, HasRanges: m.HasRanges, LeaseNamespaces: m.LeaseNamespaces}
	for _, each := range m.Disks {
		stored.Disks = append(stored.Disks, storedDisk{each.Name, each.SizeGiB, each.Image.Name, each.CDROM})
	}
	text, _ := json.Marshal(stored) // Text and numbers always encode.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	return s.configMaps().CreateOrGet(ctx, &corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: metav1.ObjectMeta{Name: m.Name, Labels: map[string]string{manifest.TrialLabel: "true"}},
		Data:       map[string]string{machineKey: string(text)},
	})
}

// startHeartbeat beats until stop is called, so that it goes on during the clean-up after Ctrl-C.
func (s markerStore) startHeartbeat(ctx context.Context, marker *corev1.ConfigMap) (stop func()) {
	beats := 0
	beat := func() {
		beats++
		// A failed heartbeat is ignored, since the next one makes up for it.
		_ = s.annotate(context.WithoutCancel(ctx), marker, beatAnnotation, strconv.Itoa(beats), beatTimeout)
	}
	var heart wait.Group
	stopped := make(chan struct{})
	heart.Start(func() { wait.Until(beat, beatInterval, stopped) })
	return func() {
		close(stopped)
		heart.Wait()
	}
}

func (s markerStore) annotate(
	ctx context.Context, marker *corev1.ConfigMap, key, value string, timeout time.Duration,
) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	_, err := s.configMaps().Patch(ctx, marker, kube.Change{Annotations: map[string]string{key: value}})
	return err
}

// ended watches the markers' heartbeats, and returns the markers of trials that are over. others counts the rest.
func (s markerStore) ended(ctx context.Context, withKept bool) (ended []*corev1.ConfigMap, others int, _ error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout+time.Duration(beatsMissed)*beatInterval)
	defer cancel()
	markers := kube.Selector{Having: manifest.TrialLabel}
	all, err := s.configMaps().List(ctx, markers, nil)
	if err != nil {
		return nil, 0, err
	}
	var silent []*corev1.ConfigMap
	for _, marker := range all {
		if !manifest.IsKept(marker) {
			silent = append(silent, marker)
		} else if withKept {
			ended = append(ended, marker)
		}
	}
	isStillSilent := func(now *corev1.ConfigMap) bool {
		return slices.ContainsFunc(silent, func(before *corev1.ConfigMap) bool {
			return now.UID == before.UID && now.ResourceVersion == before.ResourceVersion
		})
	}
	for missed := 0; len(silent) > 0 && missed < beatsMissed; missed++ {
		if !bounded.Sleep(ctx, beatInterval) {
			return nil, 0, ctx.Err()
		}
		if silent, err = s.configMaps().List(ctx, markers, isStillSilent); err != nil {
			return nil, 0, err
		}
	}
	return append(ended, silent...), len(all) - len(ended) - len(silent), nil
}

// readMachine returns the machine that an earlier run's marker describes.
// Anyone in the namespace can write a marker, so it fails unless the machine is a trial's.
func (s markerStore) readMachine(ctx context.Context, earlier *corev1.ConfigMap) (m ownership.SavedMachine, _ error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	name, was := earlier.Name, &storedMachine{}
	isOfOtherMachine := func(pvc string) bool { return !strings.HasPrefix(pvc, name+"-") }
	isValid := json.Unmarshal([]byte(earlier.Data[machineKey]), was) == nil && was.ID != "" &&
		namePattern.MatchString(name) && !slices.ContainsFunc(was.PVCs, isOfOtherMachine)
	vm, err := s.client.VMs(s.spec.Namespace).Get(ctx, name)
	if err != nil {
		return m, err
	}
	isOrdinaryVM := vm != nil && vm.Labels[manifest.TrialLabel] == ""
	if !isValid || isOrdinaryVM {
		return m, problem.New(problem.LeftInPlace, "ConfigMap %s/%s does not describe a trial machine",
			earlier.Namespace, name).
			Advise("Nothing that it names was deleted. Delete the ConfigMap if you do not need it.")
	}
	m = ownership.SavedMachine{
		Name: name, ID: was.ID, PVCs: was.PVCs, HasRanges: was.HasRanges, LeaseNamespaces: was.LeaseNamespaces,
	}
	for _, each := range was.Disks {
		m.Disks = append(m.Disks,
			spec.Disk{Name: each.Name, SizeGiB: each.SizeGiB, Image: spec.Ref{Name: each.Image}, CDROM: each.CDROM})
	}
	return m, nil
}
