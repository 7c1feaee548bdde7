package trial

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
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

// runMarker is the ConfigMap that marks one trial. It has the machine's name, is created first, and is deleted last.
type runMarker struct {
	*corev1.ConfigMap
	machine     storedMachine
	stopBeating func()
}

// markerStore reads and writes the markers of one namespace.
type markerStore struct {
	client *kube.Client
	spec   *spec.Spec
}

func (t *Trial) markers() markerStore { return markerStore{t.Exam.Client, t.Exam.Input.Spec} }

func (s markerStore) configMaps() kube.Resource[corev1.ConfigMap] {
	return s.client.ConfigMaps(s.spec.Namespace)
}

func (s markerStore) open(ctx context.Context, m ownership.SavedMachine) (*runMarker, error) {
	own := &runMarker{machine: storedMachine{
		ID: m.ID, PVCs: m.PVCs, HasRanges: m.HasRanges, LeaseNamespaces: m.LeaseNamespaces,
	}}
	for _, each := range m.Disks {
		disk := storedDisk{each.Name, each.SizeGiB, each.Image.Name, each.CDROM}
		own.machine.Disks = append(own.machine.Disks, disk)
	}
	text, _ := json.Marshal(own.machine) // Text and numbers always encode.
	ctx = context.WithoutCancel(ctx)     // The heartbeat must go on during the clean-up after Ctrl-C.
	writing, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var err error
	own.ConfigMap, err = s.configMaps().CreateOrGet(writing, &corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: metav1.ObjectMeta{Name: m.Name, Labels: map[string]string{manifest.TrialLabel: "true"}},
		Data:       map[string]string{machineKey: string(text)},
	})
	if err != nil {
		return nil, err
	}
	beating, stop := context.WithCancel(ctx)
	var (
		heart sync.WaitGroup
		beats int
	)
	beat := func() {
		ctx, cancel := context.WithTimeout(ctx, beatTimeout)
		defer cancel()
		beats++
		change := kube.Change{Annotations: map[string]string{beatAnnotation: strconv.Itoa(beats)}}
		// A failed heartbeat is ignored, since the next one makes up for it.
		_, _ = s.configMaps().Patch(ctx, own, change)
	}
	heart.Go(func() { wait.Until(beat, beatInterval, beating.Done()) })
	own.stopBeating = func() {
		stop()
		heart.Wait()
	}
	return own, nil
}

func (s markerStore) markKept(ctx context.Context, own *runMarker) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	change := kube.Change{Annotations: map[string]string{manifest.KeptAnnotation: "true"}}
	_, err := s.configMaps().Patch(ctx, own, change)
	return err
}

// ended watches the markers' heartbeats, and returns the markers of trials that are over. others counts the rest.
func (s markerStore) ended(ctx context.Context, withKept bool) (ended []*runMarker, others int, _ error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout+time.Duration(beatsMissed)*beatInterval)
	defer cancel()
	list := func() ([]*corev1.ConfigMap, error) {
		return s.configMaps().List(ctx, kube.Selector{Having: manifest.TrialLabel}, nil)
	}
	all, err := list()
	if err != nil {
		return nil, 0, err
	}
	var silent []*corev1.ConfigMap
	for _, config := range all {
		if !manifest.IsKept(config) {
			silent = append(silent, config)
		} else if withKept {
			ended = append(ended, &runMarker{ConfigMap: config})
		}
	}
	for missed := 0; len(silent) > 0 && missed < beatsMissed; missed++ {
		if !bounded.Sleep(ctx, beatInterval) {
			return nil, 0, ctx.Err()
		}
		now, err := list()
		if err != nil {
			return nil, 0, err
		}
		silent = slices.DeleteFunc(silent, func(before *corev1.ConfigMap) bool {
			return !slices.ContainsFunc(now, func(config *corev1.ConfigMap) bool {
				return config.UID == before.UID && config.ResourceVersion == before.ResourceVersion
			})
		})
	}
	for _, config := range silent {
		ended = append(ended, &runMarker{ConfigMap: config})
	}
	return ended, len(all) - len(ended), nil
}

// readMachine returns the machine that an earlier run's marker describes.
// Anyone in the namespace can write a marker, so it fails unless the machine is a trial's.
func (s markerStore) readMachine(ctx context.Context, earlier *runMarker) (m ownership.SavedMachine, _ error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	name, was := earlier.Name, &earlier.machine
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
