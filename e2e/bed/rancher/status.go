package rancher

import (
	"context"
	"strings"
	"sync"

	provisioningv1 "github.com/rancher/rancher/pkg/apis/provisioning.cattle.io/v1"
	"github.com/rancher/wrangler/v3/pkg/summary"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	toolscache "k8s.io/client-go/tools/cache"
	clusterv1 "sigs.k8s.io/cluster-api/api/v1beta1"
)

// Status is the state and message that Rancher's API gives its dashboard for one object.
type Status struct{ Kind, Name, State, Message string }

func (s Status) String() string {
	return strings.TrimSuffix(s.Kind+" "+s.Name+": "+s.State+": "+s.Message, ": ")
}

// WatchStatus calls each, one call at a time, for every change to the status of the cluster and its machines,
// until ctx ends.
func (c *Cluster) WatchStatus(ctx context.Context, each func(Status)) error {
	var (
		mutex sync.Mutex
		last  = map[string]Status{}
	)
	report := func(changed any, gone bool) {
		object, known := changed.(*unstructured.Unstructured)
		if !known || !c.has(object.GetName()) {
			return
		}
		// Rancher's API summarizes objects with this same function.
		summarized := summary.Summarize(object)
		status := Status{object.GetKind(), object.GetName(), summarized.State, strings.Join(summarized.Message, "; ")}
		if gone {
			status.State = "gone"
			status.Message = ""
		}
		mutex.Lock()
		defer mutex.Unlock()
		if key := status.Kind + "/" + status.Name; last[key] != status {
			last[key] = status
			each(status)
		}
	}

	factory := dynamicinformer.NewFilteredDynamicSharedInformerFactory(
		dynamic.NewForConfigOrDie(c.rancher.bed.Config()), 0, Namespace, nil)
	for _, resource := range []schema.GroupVersionResource{
		provisioningv1.SchemeGroupVersion.WithResource("clusters"),
		clusterv1.GroupVersion.WithResource("machines"),
		machineKind.GroupVersion().WithResource("harvestermachines"),
	} {
		_, err := factory.ForResource(resource).Informer().AddEventHandler(toolscache.ResourceEventHandlerFuncs{
			AddFunc:    func(object any) { report(object, false) },
			UpdateFunc: func(_, object any) { report(object, false) },
			DeleteFunc: func(object any) { report(object, true) },
		})
		if err != nil {
			return err
		}
	}
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())
	return nil
}
