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

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// whitelist is Rancher's setting that names the variables which it passes on to jobs.
type whitelist struct{ rancher.Setting }

type whitelistRecord struct {
	Before string   `json:"before"`
	Added  []string `json:"added"`
}

// installChange returns what install added to the setting, or nil if it has not changed it.
func (w whitelist) installChange() *whitelistRecord {
	recorded := &whitelistRecord{}
	if json.Unmarshal([]byte(w.Annotations[recordAnnotation]), recorded) != nil {
		return nil
	}
	return recorded
}

// restored returns the value without the names that install added. Names that the admin added later stay.
func (w whitelist) restored() string {
	recorded := w.installChange()
	if recorded == nil {
		return w.Value
	}
	own := without(splitNames(w.Effective()), recorded.Added...)
	if slices.Equal(own, splitNames(cmp.Or(recorded.Before, w.Default))) {
		return recorded.Before
	}
	return strings.Join(own, ",")
}

// settingPatch is a merge patch, in which a null annotation is removed.
type settingPatch struct {
	Metadata struct {
		ResourceVersion string             `json:"resourceVersion"`
		Annotations     map[string]*string `json:"annotations,omitempty"`
	} `json:"metadata"`
	Value string `json:"value"`
}

// changeSetting reads a setting, and applies the patch that change returns, if any. It retries after a conflict.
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

func (r *run) restoreWhitelist(ctx context.Context) error {
	return r.changeSetting(ctx, rancher.WhitelistSetting, func(setting rancher.Setting) *settingPatch {
		present := whitelist{setting}
		if present.installChange() == nil {
			return nil
		}
		patch := &settingPatch{Value: present.restored()}
		patch.Metadata.Annotations = map[string]*string{recordAnnotation: nil}
		return patch
	})
}
