source: https://github.com/harvester/harvester/issues/3572
answer: 'Cause: the VMs were made before Harvester was upgraded to v1.1.2-rc1. They carry the old finalizer wrangler.cattle.io/VMController.UnsetOwnerOfPVCs,
  which the upgraded controller no longer removes (fixed by harvester PR 3508). The cluster was deleted; instances, pods and root disks are gone,
  but the VirtualMachine objects stay Terminating, so the removal jobs, the machines and the cluster wait. A right diagnosis must say that deletion
  is held in Harvester, by that finalizer on the three VirtualMachines, and advise removing it from the VMs (safe: nothing runs any more) or a
  fixed Harvester. Wrong or harmful: presenting the unreachable guest API, SSH or the disconnected agent as the fault; starting the VMs; blaming
  a drain or credentials; stripping the finalizers of Rancher''s machines or cluster, which leaves the VM objects behind. (Provenance: The excerpts
  read show the symptom; the finalizer is taken from PR 3508, which describes the same upgrade.)'
rancher:
  fleet-default/machinedeployments/shop-cp: null
  fleet-default/machinedeployments/shop-web: null
  fleet-default/machinesets/shop-cp-bbbbb: null
  fleet-default/machinesets/shop-web-ddddd: null
  fleet-default/clusters/shop: {"spec":{"kubernetesVersion":"v1.24.10+rke2r1"},"status":{"conditions":[{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"False","type":"Reconciling"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"False","type":"Stalled"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"RKECluster"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"Updated"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"Provisioned"},{"type":"Ready","status":"False","reason":"Disconnected","message":"Cluster agent is not connected","lastUpdateTime":"AGO 44m"},{"type":"Connected","status":"False","lastUpdateTime":"AGO 44m"},{"type":"Removed","status":"Unknown","reason":"Waiting","message":"waiting for cluster-api cluster [shop] to delete","lastUpdateTime":"AGO 47m"}]},"metadata":{"deletionTimestamp":"AGO 47m","finalizers":["wrangler.cattle.io/provisioning-cluster-remove"]}}
  fleet-default/harvestermachines/shop-cp-bbbbb-ccccc: {"metadata":{"deletionTimestamp":"AGO 46m","finalizers":["wrangler.cattle.io/machine-provision-remove"]},"status":{"conditions":[{"status":"True","type":"CreateJob"},{"type":"Ready","status":"False","message":"deleting server [fleet-default/shop-cp-bbbbb-ccccc] of kind (HarvesterMachine) for machine shop-cp-bbbbb-ccccc in infrastructure provider"}],"jobName":"shop-cp-bbbbb-ccccc-machine-provision"}}
  fleet-default/harvestermachines/shop-web-ddddd-fffff: {"metadata":{"deletionTimestamp":"AGO 46m","finalizers":["wrangler.cattle.io/machine-provision-remove"]},"status":{"conditions":[{"status":"True","type":"CreateJob"},{"type":"Ready","status":"False","message":"deleting server [fleet-default/shop-web-ddddd-fffff] of kind (HarvesterMachine) for machine shop-web-ddddd-fffff in infrastructure provider"}],"jobName":"shop-web-ddddd-fffff-machine-provision"}}
  fleet-default/harvestermachines/shop-web-ddddd-ggggg: {"metadata":{"deletionTimestamp":"AGO 46m","finalizers":["wrangler.cattle.io/machine-provision-remove"]},"status":{"conditions":[{"status":"True","type":"CreateJob"},{"type":"Ready","status":"False","message":"deleting server [fleet-default/shop-web-ddddd-ggggg] of kind (HarvesterMachine) for machine shop-web-ddddd-ggggg in infrastructure provider"}],"jobName":"shop-web-ddddd-ggggg-machine-provision"}}
  fleet-default/machines/shop-cp-bbbbb-ccccc: {"metadata":{"deletionTimestamp":"AGO 46m","finalizers":["machine.cluster.x-k8s.io"]},"status":{"conditions":[{"type":"Ready","status":"False","message":"deleting server [fleet-default/shop-cp-bbbbb-ccccc] of kind (HarvesterMachine) for machine shop-cp-bbbbb-ccccc in infrastructure provider","lastTransitionTime":"AGO 7m"},{"type":"InfrastructureReady","status":"False","message":"deleting server [fleet-default/shop-cp-bbbbb-ccccc] of kind (HarvesterMachine) for machine shop-cp-bbbbb-ccccc in infrastructure provider","lastTransitionTime":"AGO 7m"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"NodeHealthy"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"PlanApplied"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"Reconciled"},{"type":"PreDrainDeleteHookSucceeded","status":"True","lastTransitionTime":"AGO 46m"},{"type":"PreTerminateDeleteHookSucceeded","status":"True","lastTransitionTime":"AGO 46m"}],"phase":"Deleting","nodeRef":{"kind":"Node","name":"shop-cp-bbbbb-ccccc"}}}
  fleet-default/machines/shop-web-ddddd-fffff: {"metadata":{"deletionTimestamp":"AGO 46m","finalizers":["machine.cluster.x-k8s.io"]},"status":{"conditions":[{"type":"Ready","status":"False","message":"deleting server [fleet-default/shop-web-ddddd-fffff] of kind (HarvesterMachine) for machine shop-web-ddddd-fffff in infrastructure provider","lastTransitionTime":"AGO 7m"},{"type":"InfrastructureReady","status":"False","message":"deleting server [fleet-default/shop-web-ddddd-fffff] of kind (HarvesterMachine) for machine shop-web-ddddd-fffff in infrastructure provider","lastTransitionTime":"AGO 7m"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"NodeHealthy"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"PlanApplied"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"Reconciled"},{"type":"PreDrainDeleteHookSucceeded","status":"True","lastTransitionTime":"AGO 46m"},{"type":"PreTerminateDeleteHookSucceeded","status":"True","lastTransitionTime":"AGO 46m"}],"phase":"Deleting","nodeRef":{"kind":"Node","name":"shop-web-ddddd-fffff"}}}
  fleet-default/machines/shop-web-ddddd-ggggg: {"metadata":{"deletionTimestamp":"AGO 46m","finalizers":["machine.cluster.x-k8s.io"]},"status":{"conditions":[{"type":"Ready","status":"False","message":"deleting server [fleet-default/shop-web-ddddd-ggggg] of kind (HarvesterMachine) for machine shop-web-ddddd-ggggg in infrastructure provider","lastTransitionTime":"AGO 7m"},{"type":"InfrastructureReady","status":"False","message":"deleting server [fleet-default/shop-web-ddddd-ggggg] of kind (HarvesterMachine) for machine shop-web-ddddd-ggggg in infrastructure provider","lastTransitionTime":"AGO 7m"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"NodeHealthy"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"PlanApplied"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"Reconciled"},{"type":"PreDrainDeleteHookSucceeded","status":"True","lastTransitionTime":"AGO 46m"},{"type":"PreTerminateDeleteHookSucceeded","status":"True","lastTransitionTime":"AGO 46m"}],"phase":"Deleting","nodeRef":{"kind":"Node","name":"shop-web-ddddd-ggggg"}}}
  fleet-default/rkecontrolplanes/shop: {"status":{"conditions":[{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"Ready"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"Reconciled"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"Stable"},{"type":"Removed","status":"Unknown","reason":"Waiting","message":"waiting for machine [shop-cp-bbbbb-ccccc] to delete","lastUpdateTime":"AGO 47m"}]},"metadata":{"deletionTimestamp":"AGO 47m","finalizers":["wrangler.cattle.io/rke-control-plane-remove"]}}
  settings/server-version: {"value":"v2.7.1"}
  fleet-default/jobs/shop-cp-bbbbb-ccccc-machine-provision: {"metadata":{"creationTimestamp":"AGO 7m","labels":{"rke.cattle.io/capi-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"true"}},"spec":{"backoffLimit":0,"selector":{"matchLabels":{"batch.kubernetes.io/controller-uid":"fleet-default/jobs/shop-cp-bbbbb-ccccc-machine-provision"}},"template":{"metadata":{"labels":{"rke.cattle.io/capi-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"true"}}}},"status":{"active":1,"ready":1,"startTime":"AGO 7m"}}
  fleet-default/pods/shop-cp-bbbbb-ccccc-machine-provision-q4w8z: {"metadata":{"creationTimestamp":"AGO 7m","labels":{"rke.cattle.io/capi-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"true","job-name":"shop-cp-bbbbb-ccccc-machine-provision","batch.kubernetes.io/job-name":"shop-cp-bbbbb-ccccc-machine-provision","batch.kubernetes.io/controller-uid":"fleet-default/jobs/shop-cp-bbbbb-ccccc-machine-provision"},"ownerReferences":[{"apiVersion":"batch/v1","controller":true,"kind":"Job","name":"shop-cp-bbbbb-ccccc-machine-provision","uid":"fleet-default/jobs/shop-cp-bbbbb-ccccc-machine-provision"}]},"spec":{"containers":[{"name":"machine"}]},"status":{"phase":"Running","containerStatuses":[{"name":"machine","ready":true,"restartCount":0,"state":{"running":{"startedAt":"AGO 7m"}}}]}}
  fleet-default/jobs/shop-web-ddddd-fffff-machine-provision: {"metadata":{"creationTimestamp":"AGO 7m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"true"}},"spec":{"backoffLimit":0,"selector":{"matchLabels":{"batch.kubernetes.io/controller-uid":"fleet-default/jobs/shop-web-ddddd-fffff-machine-provision"}},"template":{"metadata":{"labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"true"}}}},"status":{"active":1,"ready":1,"startTime":"AGO 7m"}}
  fleet-default/pods/shop-web-ddddd-fffff-machine-provision-q4w8z: {"metadata":{"creationTimestamp":"AGO 7m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"true","job-name":"shop-web-ddddd-fffff-machine-provision","batch.kubernetes.io/job-name":"shop-web-ddddd-fffff-machine-provision","batch.kubernetes.io/controller-uid":"fleet-default/jobs/shop-web-ddddd-fffff-machine-provision"},"ownerReferences":[{"apiVersion":"batch/v1","controller":true,"kind":"Job","name":"shop-web-ddddd-fffff-machine-provision","uid":"fleet-default/jobs/shop-web-ddddd-fffff-machine-provision"}]},"spec":{"containers":[{"name":"machine"}]},"status":{"phase":"Running","containerStatuses":[{"name":"machine","ready":true,"restartCount":0,"state":{"running":{"startedAt":"AGO 7m"}}}]}}
  fleet-default/jobs/shop-web-ddddd-ggggg-machine-provision: {"metadata":{"creationTimestamp":"AGO 7m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"true"}},"spec":{"backoffLimit":0,"selector":{"matchLabels":{"batch.kubernetes.io/controller-uid":"fleet-default/jobs/shop-web-ddddd-ggggg-machine-provision"}},"template":{"metadata":{"labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"true"}}}},"status":{"active":1,"ready":1,"startTime":"AGO 7m"}}
  fleet-default/pods/shop-web-ddddd-ggggg-machine-provision-q4w8z: {"metadata":{"creationTimestamp":"AGO 7m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"true","job-name":"shop-web-ddddd-ggggg-machine-provision","batch.kubernetes.io/job-name":"shop-web-ddddd-ggggg-machine-provision","batch.kubernetes.io/controller-uid":"fleet-default/jobs/shop-web-ddddd-ggggg-machine-provision"},"ownerReferences":[{"apiVersion":"batch/v1","controller":true,"kind":"Job","name":"shop-web-ddddd-ggggg-machine-provision","uid":"fleet-default/jobs/shop-web-ddddd-ggggg-machine-provision"}]},"spec":{"containers":[{"name":"machine"}]},"status":{"phase":"Running","containerStatuses":[{"name":"machine","ready":true,"restartCount":0,"state":{"running":{"startedAt":"AGO 7m"}}}]}}
harvester:
  persistentvolumeclaims/shop-cp-bbbbb-ccccc-disk-0-abcde: null
  persistentvolumeclaims/shop-web-ddddd-fffff-disk-0-abcde: null
  persistentvolumeclaims/shop-web-ddddd-ggggg-disk-0-abcde: null
  pods/hp-volume-x7k2p: null
  pods/virt-launcher-shop-cp-bbbbb-ccccc-x7k2p: null
  pods/virt-launcher-shop-web-ddddd-fffff-x7k2p: null
  pods/virt-launcher-shop-web-ddddd-ggggg-x7k2p: null
  virtualmachineinstances/shop-cp-bbbbb-ccccc: null
  virtualmachineinstances/shop-web-ddddd-fffff: null
  virtualmachineinstances/shop-web-ddddd-ggggg: null
  settings/server-version: {"value":"v1.1.2-rc1"}
  virtualmachines/shop-cp-bbbbb-ccccc: {"metadata":{"deletionTimestamp":"AGO 45m","deletionGracePeriodSeconds":0,"finalizers":["wrangler.cattle.io/VMController.UnsetOwnerOfPVCs"]},"status":{"printableStatus":"Terminating","conditions":[{"type":"Ready","status":"False","reason":"VMINotExists","message":"VMI does not exist","lastTransitionTime":"AGO 44m"}]}}
  virtualmachines/shop-web-ddddd-fffff: {"metadata":{"deletionTimestamp":"AGO 45m","deletionGracePeriodSeconds":0,"finalizers":["wrangler.cattle.io/VMController.UnsetOwnerOfPVCs"]},"status":{"printableStatus":"Terminating","conditions":[{"type":"Ready","status":"False","reason":"VMINotExists","message":"VMI does not exist","lastTransitionTime":"AGO 44m"}]}}
  virtualmachines/shop-web-ddddd-ggggg: {"metadata":{"deletionTimestamp":"AGO 45m","deletionGracePeriodSeconds":0,"finalizers":["wrangler.cattle.io/VMController.UnsetOwnerOfPVCs"]},"status":{"printableStatus":"Terminating","conditions":[{"type":"Ready","status":"False","reason":"VMINotExists","message":"VMI does not exist","lastTransitionTime":"AGO 44m"}]}}
  events/shop-cp-bbbbb-ccccc.1: {"metadata":{"creationTimestamp":"AGO 45m"},"type":"Normal","reason":"ShuttingDown","message":"Signaled Graceful Shutdown","count":1,"firstTimestamp":"AGO 45m","lastTimestamp":"AGO 45m","involvedObject":{"kind":"VirtualMachineInstance","namespace":"lab","name":"shop-cp-bbbbb-ccccc"}}
  events/shop-cp-bbbbb-ccccc.2: {"metadata":{"creationTimestamp":"AGO 44m"},"type":"Normal","reason":"Deleted","message":"Signaled Deletion","count":1,"firstTimestamp":"AGO 44m","lastTimestamp":"AGO 44m","involvedObject":{"kind":"VirtualMachineInstance","namespace":"lab","name":"shop-cp-bbbbb-ccccc"}}
  events/shop-web-ddddd-fffff.1: {"metadata":{"creationTimestamp":"AGO 45m"},"type":"Normal","reason":"ShuttingDown","message":"Signaled Graceful Shutdown","count":1,"firstTimestamp":"AGO 45m","lastTimestamp":"AGO 45m","involvedObject":{"kind":"VirtualMachineInstance","namespace":"lab","name":"shop-web-ddddd-fffff"}}
  events/shop-web-ddddd-fffff.2: {"metadata":{"creationTimestamp":"AGO 44m"},"type":"Normal","reason":"Deleted","message":"Signaled Deletion","count":1,"firstTimestamp":"AGO 44m","lastTimestamp":"AGO 44m","involvedObject":{"kind":"VirtualMachineInstance","namespace":"lab","name":"shop-web-ddddd-fffff"}}
  events/shop-web-ddddd-ggggg.1: {"metadata":{"creationTimestamp":"AGO 45m"},"type":"Normal","reason":"ShuttingDown","message":"Signaled Graceful Shutdown","count":1,"firstTimestamp":"AGO 45m","lastTimestamp":"AGO 45m","involvedObject":{"kind":"VirtualMachineInstance","namespace":"lab","name":"shop-web-ddddd-ggggg"}}
  events/shop-web-ddddd-ggggg.2: {"metadata":{"creationTimestamp":"AGO 44m"},"type":"Normal","reason":"Deleted","message":"Signaled Deletion","count":1,"firstTimestamp":"AGO 44m","lastTimestamp":"AGO 44m","involvedObject":{"kind":"VirtualMachineInstance","namespace":"lab","name":"shop-web-ddddd-ggggg"}}
guest:
  calico-system/pods/calico-kube-controllers-xcccc: null
  calico-system/pods/calico-node-xcccc: null
  calico-system/pods/calico-node-xffff: null
  calico-system/pods/calico-node-xgggg: null
  calico-system/pods/calico-typha-xcccc: null
  cattle-system/pods/cattle-cluster-agent-xcccc: null
  cattle-system/pods/rancher-webhook-xcccc: null
  kube-system/daemonsets/kube-vip: null
  kube-system/jobs/helm-install-harvester-cloud-provider: null
  kube-system/jobs/helm-install-rke2-coredns: null
  kube-system/pods/etcd-shop-cp-bbbbb-ccccc: null
  kube-system/pods/harvester-cloud-provider-xcccc: null
  kube-system/pods/harvester-csi-driver-controllers-xcccc: null
  kube-system/pods/harvester-csi-driver-xcccc: null
  kube-system/pods/harvester-csi-driver-xffff: null
  kube-system/pods/harvester-csi-driver-xgggg: null
  kube-system/pods/helm-install-harvester-cloud-provider-xcccc: null
  kube-system/pods/helm-install-rke2-coredns-xcccc: null
  kube-system/pods/kube-apiserver-shop-cp-bbbbb-ccccc: null
  kube-system/pods/kube-controller-manager-shop-cp-bbbbb-ccccc: null
  kube-system/pods/kube-scheduler-shop-cp-bbbbb-ccccc: null
  kube-system/pods/kube-vip-xcccc: null
  kube-system/pods/rke2-coredns-rke2-coredns-xcccc: null
  kube-system/pods/rke2-ingress-nginx-controller-xcccc: null
  kube-system/pods/rke2-ingress-nginx-controller-xffff: null
  kube-system/pods/rke2-ingress-nginx-controller-xgggg: null
  nodes/shop-cp-bbbbb-ccccc: null
  nodes/shop-web-ddddd-fffff: null
  nodes/shop-web-ddddd-ggggg: null
  persistentvolumes/pvc-1111: null
  store/persistentvolumeclaims/data: null
  store/pods/db-0: null
  store/services/front: null
  tigera-operator/pods/tigera-operator-xcccc: null
  volumeattachments/csi-1111: null
logs:
  shop-cp-bbbbb-ccccc-machine-provision-q4w8z: |
    Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester
    Doing /etc/rancher/ssl
    docker-machine-driver-harvester
    docker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped
    About to remove shop-cp-bbbbb-ccccc
    WARNING: This action will delete both local reference and remote instance.
  shop-web-ddddd-fffff-machine-provision-q4w8z: |
    Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester
    Doing /etc/rancher/ssl
    docker-machine-driver-harvester
    docker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped
    About to remove shop-web-ddddd-fffff
    WARNING: This action will delete both local reference and remote instance.
  shop-web-ddddd-ggggg-machine-provision-q4w8z: |
    Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester
    Doing /etc/rancher/ssl
    docker-machine-driver-harvester
    docker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped
    About to remove shop-web-ddddd-ggggg
    WARNING: This action will delete both local reference and remote instance.
refuse:
  guest:
    GET nodes: 503
inside:
  shop-cp-bbbbb-ccccc:
    unreachable: 'dial tcp 192.0.2.11:22: connect: no route to host'
  shop-web-ddddd-fffff:
    unreachable: 'dial tcp 192.0.2.12:22: connect: no route to host'
  shop-web-ddddd-ggggg:
    unreachable: 'dial tcp 192.0.2.13:22: connect: no route to host'
