package bed

import (
	"context"
	"reflect"
	"slices"

	"github.com/rancher/wrangler/v3/pkg/generic"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"kubevirt.io/kubevirt/pkg/testutils"
	virtconfig "kubevirt.io/kubevirt/pkg/virt-config"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// BystanderLabel marks an object that admission, the controllers and the host leave alone.
const BystanderLabel = "bed.test/bystander"

func (b *Bed) startCache(ctx context.Context) (err error) {
	b.cache, err = ctrlcache.New(b.config, ctrlcache.Options{
		Scheme: b.Admin.Scheme(), DefaultLabelSelector: must(labels.Parse("!" + BystanderLabel)),
	})
	if err != nil {
		return err
	}
	go func() { _ = b.cache.Start(ctx) }()
	b.cache.WaitForCacheSync(ctx)
	return nil
}

// liveCache gives Harvester's webhooks their caches. What the bed's cache lacks it reads from
// the API server, so that a test need not wait for what it has just created to be seen.
type liveCache[T k8sruntime.Object] struct {
	bed     *Bed
	list    client.ObjectList
	indexes map[string]generic.Indexer[T]
}

func (c liveCache[T]) Get(namespace, name string) (T, error) {
	object := reflect.New(reflect.TypeFor[T]().Elem()).Interface()
	key := client.ObjectKey{Namespace: namespace, Name: name}
	if c.bed.cache.Get(context.Background(), key, object.(client.Object)) == nil {
		return object.(T), nil
	}
	return object.(T), c.bed.Admin.Get(context.Background(), key, object.(client.Object))
}

func (c liveCache[T]) List(namespace string, selector labels.Selector) ([]T, error) {
	return c.from(client.InNamespace(namespace), client.MatchingLabelsSelector{Selector: selector})
}

func (c liveCache[T]) AddIndexer(name string, indexer generic.Indexer[T]) { c.indexes[name] = indexer }

func (c liveCache[T]) GetByIndex(name, key string) ([]T, error) {
	indexer := c.indexes[name]
	if indexer == nil {
		return nil, nil
	}
	all, err := c.from(client.UnsafeDisableDeepCopy)
	return slices.DeleteFunc(all, func(object T) bool {
		keys, _ := indexer(object)
		return !slices.Contains(keys, key)
	}), err
}

func (c liveCache[T]) from(options ...client.ListOption) (items []T, err error) {
	if c.list == nil {
		return nil, nil // The bed has no objects of this kind.
	}
	list := c.list.DeepCopyObject().(client.ObjectList)
	if err := c.bed.cache.List(context.Background(), list, options...); err != nil {
		return nil, err
	}
	err = meta.EachListItem(list, func(item k8sruntime.Object) error {
		items = append(items, item.(T))
		return nil
	})
	return items, err
}

func namespaced[T k8sruntime.Object](b *Bed, list client.ObjectList) generic.CacheInterface[T] {
	return liveCache[T]{b, list, map[string]generic.Indexer[T]{}}
}

func global[T k8sruntime.Object](b *Bed, list client.ObjectList) generic.NonNamespacedCacheInterface[T] {
	return &generic.NonNamespacedCache[T]{CacheInterface: namespaced[T](b, list)}
}

// kubevirtSettings holds the one KubeVirt object, with the settings of Harvester's chart.
type kubevirtSettings struct {
	generic.CacheInterface[*kubevirtv1.KubeVirt]
}

func (kubevirtSettings) Get(namespace, name string) (*kubevirtv1.KubeVirt, error) {
	kubevirt := &kubevirtv1.KubeVirt{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	kubevirt.Spec.Configuration.DeveloperConfiguration = &kubevirtv1.DeveloperConfiguration{
		FeatureGates: []string{
			"CPUManager", "DeclarativeHotplugVolumes", "ExpandDisks", "EnableVirtioFsConfigVolumes", "HostDevices",
		},
	}
	kubevirt.Spec.Configuration.VMRolloutStrategy = ptr.To(kubevirtv1.VMRolloutStrategyLiveUpdate)
	kubevirt.Status = kubevirtv1.KubeVirtStatus{Phase: kubevirtv1.KubeVirtPhaseDeployed, DefaultArchitecture: "amd64"}
	return kubevirt, nil
}

func kubevirtClusterConfig() *virtconfig.ClusterConfig {
	config, _, _ := testutils.NewFakeClusterConfigUsingKVConfig(&must(kubevirtSettings{}.Get(harvesterNamespace,
		"kubevirt")).Spec.Configuration)
	return config
}
