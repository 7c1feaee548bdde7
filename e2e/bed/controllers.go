package bed

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	harvesterconfig "github.com/harvester/harvester/pkg/config"
	"github.com/harvester/harvester/pkg/controller/master/backup"
	"github.com/harvester/harvester/pkg/controller/master/pvc"
	"github.com/harvester/harvester/pkg/controller/master/virtualmachine"
	controllerindexes "github.com/harvester/harvester/pkg/indexeres"
	"github.com/harvester/harvester/pkg/util/indexeres"
	"github.com/rancher/wrangler/v3/pkg/generic"
	corev1 "k8s.io/api/core/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"
	"kubevirt.io/client-go/kubecli"
	kubevirtlog "kubevirt.io/client-go/log"
	"kubevirt.io/kubevirt/pkg/controller"
	instancetype "kubevirt.io/kubevirt/pkg/instancetype/controller/vm"
	networkcontrollers "kubevirt.io/kubevirt/pkg/network/controllers"
	"kubevirt.io/kubevirt/pkg/virt-controller/watch/vm"
)

const controllerWorkers = 8

// startHarvesterControllers runs Harvester's own VM, VMI, PVC and restore controllers.
func (b *Bed) startHarvesterControllers(ctx context.Context) error {
	ctx, scaled, err := harvesterconfig.SetupScaled(ctx, b.controllersConfig(), &generic.FactoryOptions{})
	if err != nil {
		return err
	}
	management := scaled.Management
	management.CoreFactory.Core().V1().Pod().Cache().AddIndexer(indexeres.PodByVMNameIndex, indexeres.PodByVMName)
	management.HarvesterFactory.Harvesterhci().V1beta1().VirtualMachineBackup().Cache().
		AddIndexer(controllerindexes.VMBackupBySourceVMNameIndex, controllerindexes.VMBackupBySourceVMName)
	err = errors.Join(
		virtualmachine.Register(ctx, management, harvesterconfig.Options{}),
		pvc.Register(ctx, management, harvesterconfig.Options{}),
		backup.RegisterRestore(ctx, management, harvesterconfig.Options{}))
	if err != nil {
		return err
	}
	return management.Start(controllerWorkers)
}

// startKubeVirtController runs KubeVirt's own VM controller, which creates and deletes VMIs.
func (b *Bed) startKubeVirtController(ctx context.Context) error {
	kubevirtlog.Log.SetIOWriter(io.Discard)
	client, err := kubecli.GetKubevirtClientFromRESTConfig(b.controllersConfig())
	if err != nil {
		return err
	}
	events := record.NewBroadcaster(record.WithContext(ctx))
	events.StartRecordingToSink(&typedcore.EventSinkImpl{Interface: client.CoreV1().Events("")})
	informers := controller.NewKubeInformerFactory(client.RestClient(), client, nil, harvesterNamespace)
	vms, err := vm.NewController(
		informers.VMI(), informers.VirtualMachine(), informers.DataVolume(), informers.DummyDataSource(),
		informers.KubeVirt(),
		informers.Namespace(), informers.PersistentVolumeClaim(), informers.ControllerRevision(),
		events.NewRecorder(b.Admin.Scheme(), corev1.EventSource{Component: "virtualmachine-controller"}),
		client, kubevirtClusterConfig(),
		networkcontrollers.NewVMController(client.GeneratedKubeVirtClient()),
		vm.NewFirmwareController(client.GeneratedKubeVirtClient()),
		instancetype.NewControllerStub(), nil, nil)
	if err != nil {
		return err
	}
	informers.Start(ctx.Done())
	informers.WaitForCacheSync(ctx.Done())
	go vms.Run(controllerWorkers, ctx.Done())
	return nil
}

// controllersConfig is the administrator's access, less the bystanders, and with the faults of each project's script.
func (b *Bed) controllersConfig() *rest.Config {
	config := b.Config()
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return controllersTransport{b, next} })
	return config
}

type controllersTransport struct {
	bed  *Bed
	next http.RoundTripper
}

func (t controllersTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	call := identify(request)
	if project := t.bed.project(call.namespace); project != nil {
		if refusal := project.script().RefuseControllers(call); refusal != nil {
			answer := httptest.NewRecorder()
			WriteStatus(answer, refusal)
			return answer.Result(), nil
		}
	}
	if call.Verb == "list" || call.Verb == "watch" {
		request = request.Clone(request.Context())
		query := request.URL.Query()
		query.Set("labelSelector", strings.TrimPrefix(query.Get("labelSelector")+",!"+BystanderLabel, ","))
		request.URL.RawQuery = query.Encode()
	}
	return t.next.RoundTrip(request)
}
