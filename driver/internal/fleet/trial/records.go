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

// A run counts up in its record while it lives. One that has missed six counts was killed. No clock is compared.
var (
	beatInterval = 5 * time.Second
	beatsMissed  = 6
)

const (
	beatAnnotation = manifest.Prefix + "beat"
	recordKey      = "machine"
	beatTimeout    = 10 * time.Second
	requestTimeout = time.Minute
)

// stored is what a later run needs to remove the machine. It is kept in Harvester, so its keys never change.
type stored struct {
	ID              string   `json:"id"`
	PVCs            []string `json:"volumeClaims"`
	Disks           []disk   `json:"disks"`
	HasRanges       bool     `json:"hasRanges,omitempty"`
	LeaseNamespaces []string `json:"leaseNamespaces,omitempty"`
}

type disk struct {
	Name    string `json:"name"`
	SizeGiB int    `json:"size"`
	Image   string `json:"image,omitempty"`
	CDROM   bool   `json:"cdrom,omitempty"`
}

// record is a ConfigMap with its machine's name. It is made before all else, and deleted last.
type record struct {
	*corev1.ConfigMap
	machine     stored
	stopBeating func()
}

// records are those of one namespace.
type records struct {
	client *kube.Client
	spec   *spec.Spec
}

func (t *Trial) records() records { return records{t.Exam.Client, t.Exam.Input.Spec} }

func (r records) store() kube.Resource[corev1.ConfigMap] {
	return r.client.ConfigMaps(r.spec.Namespace)
}

func (r records) open(ctx context.Context, m ownership.Record) (*record, error) {
	own := &record{machine: stored{ID: m.ID, PVCs: m.PVCs, HasRanges: m.HasRanges, LeaseNamespaces: m.LeaseNamespaces}}
	for _, each := range m.Disks {
		own.machine.Disks = append(own.machine.Disks, disk{each.Name, each.SizeGiB, each.Image.Name, each.CDROM})
	}
	text, _ := json.Marshal(own.machine) // Text and numbers always encode.
	ctx = context.WithoutCancel(ctx)     // The clean-up after Ctrl-C is a part of the run.
	writing, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var err error
	own.ConfigMap, err = r.store().CreateOrGet(writing, &corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: metav1.ObjectMeta{Name: m.Name, Labels: map[string]string{manifest.TrialLabel: "true"}},
		Data:       map[string]string{recordKey: string(text)},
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
		// The next one makes up for one that fails.
		_, _ = r.store().Patch(ctx, own, change)
	}
	heart.Go(func() { wait.Until(beat, beatInterval, beating.Done()) })
	own.stopBeating = func() {
		stop()
		heart.Wait()
	}
	return own, nil
}

func (r records) markKept(ctx context.Context, own *record) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	_, err := r.store().Patch(ctx, own, kube.Change{Annotations: map[string]string{manifest.KeptAnnotation: "true"}})
	return err
}

// ended watches the records until it knows of each whether its run lives. It counts those that it does not return.
func (r records) ended(ctx context.Context, withKept bool) (ended []*record, others int, _ error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout+time.Duration(beatsMissed)*beatInterval)
	defer cancel()
	list := func() ([]*corev1.ConfigMap, error) {
		return r.store().List(ctx, kube.Selector{Having: manifest.TrialLabel}, nil)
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
			ended = append(ended, &record{ConfigMap: config})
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
		ended = append(ended, &record{ConfigMap: config})
	}
	return ended, len(all) - len(ended), nil
}

// proven reads an earlier run's record. Anyone in the namespace can write one, so it counts only for a trial's machine.
func (r records) proven(ctx context.Context, earlier *record) (m ownership.Record, _ error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	name, was := earlier.Name, &earlier.machine
	isAnothers := func(pvc string) bool { return !strings.HasPrefix(pvc, name+"-") }
	isValid := json.Unmarshal([]byte(earlier.Data[recordKey]), was) == nil && was.ID != "" &&
		namePattern.MatchString(name) && !slices.ContainsFunc(was.PVCs, isAnothers)
	vm, err := r.client.VMs(r.spec.Namespace).Get(ctx, name)
	if err != nil {
		return m, err
	}
	isOrdinaryVM := vm != nil && vm.Labels[manifest.TrialLabel] == ""
	if !isValid || isOrdinaryVM {
		return m, problem.New(problem.LeftInPlace, "ConfigMap %s/%s does not describe a trial machine",
			earlier.Namespace, name).
			Advise("Nothing that it names was deleted. Delete the ConfigMap if you do not need it.")
	}
	m = ownership.Record{
		Name: name, ID: was.ID, PVCs: was.PVCs, HasRanges: was.HasRanges, LeaseNamespaces: was.LeaseNamespaces,
	}
	for _, each := range was.Disks {
		m.Disks = append(m.Disks,
			spec.Disk{Name: each.Name, SizeGiB: each.SizeGiB, Image: spec.Ref{Name: each.Image}, CDROM: each.CDROM})
	}
	return m, nil
}
