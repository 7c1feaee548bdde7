package install

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/ptr"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// whitelist is Rancher's setting that names the variables which it passes on to jobs.
//
// Install changes the setting, and not Rancher's variable for it.
// Rancher would keep that variable's value after its removal.
type whitelist struct{ rancher.Setting }

type whitelistRecord struct {
	Before string   `json:"before"`
	Added  []string `json:"added"`
}

// record returns nil if install has not changed the setting.
func (w whitelist) record() *whitelistRecord {
	recorded := &whitelistRecord{}
	if json.Unmarshal([]byte(w.Annotations[recordAnnotation]), recorded) != nil {
		return nil
	}
	return recorded
}

func (w whitelist) added() []string { return ptr.Deref(w.record(), whitelistRecord{}).Added }

// adding returns the value and the record with which the setting has the admin's names,
// and beyond those only the needed ones.
func (w whitelist) adding(needed []string) (string, *whitelistRecord) {
	before := w.Value
	own := without(splitNames(w.Effective()), w.added()...)
	if recorded := w.record(); recorded != nil {
		before = strings.Join(own, ",")
		if unedited := slices.Equal(own, splitNames(cmp.Or(recorded.Before, w.Default))); unedited {
			before = recorded.Before
		}
	}
	added := without(slices.Sorted(slices.Values(needed)), own...)
	if len(added) == 0 {
		return before, nil
	}
	return strings.Join(union(own, added...), ","), &whitelistRecord{Before: before, Added: added}
}

// settingPatch is a merge patch, in which a null annotation is removed.
type settingPatch struct {
	Metadata struct {
		ResourceVersion string             `json:"resourceVersion"`
		Annotations     map[string]*string `json:"annotations,omitempty"`
	} `json:"metadata"`
	Value string `json:"value"`
}

// changeSetting writes what change returns for the setting as it then is, unless that is nil.
func (r *run) changeSetting(ctx context.Context, name string, change func(rancher.Setting) *settingPatch) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	isConflict := func(err error) bool { return problem.Is(err, problem.Conflict) }
	return retry.OnError(wait.Backoff{Steps: 3}, isConflict, func() error {
		setting, err := r.server.SettingObjects().Get(ctx, name)
		if err != nil || setting == nil {
			return err
		}
		patch := change(*setting)
		if patch == nil {
			return nil
		}
		patch.Metadata.ResourceVersion = setting.ResourceVersion
		_, err = r.server.SettingObjects().SendPatch(ctx, name, types.MergePatchType, []byte(toJSON(patch)))
		return err
	})
}

// setWhitelist leaves only the needed names in it, beside the admin's own.
func (r *run) setWhitelist(ctx context.Context, needed []string) error {
	return r.changeSetting(ctx, rancher.WhitelistSetting, func(setting rancher.Setting) *settingPatch {
		present := whitelist{setting}
		value, recorded := present.adding(needed)
		if value == setting.Value && toJSON(recorded) == toJSON(present.record()) {
			return nil
		}
		patch := &settingPatch{Value: value}
		patch.Metadata.Annotations = map[string]*string{recordAnnotation: nil}
		if recorded != nil {
			patch.Metadata.Annotations[recordAnnotation] = ptr.To(toJSON(recorded))
		}
		return patch
	})
}
