source: https://github.com/rancher/rancher/issues/50987
answer: 'A new cluster has etcd snapshots to S3 switched on, and spec.rkeConfig.etcd.s3.cloudCredentialName names a secret ("no-such-secret")
  that does not exist. Rancher''s planner fails while it renders the etcd machine''s plan, so no machine ever gets a plan. Rancher drops that
  error from the status: the conditions keep an older, misleading message and the machines just wait for a node. The error is only in the Rancher
  server''s log. A right diagnosis names the missing S3 credential of the etcd snapshot settings, and says to create it, correct the name or turn
  S3 off. Partial credit: the VMs and their agents are fine and Rancher has sent no plan, so the fault is in Rancher''s planner; read Rancher''s
  log. Wrong: blaming the Harvester cloud credential, the VMs'' network, cloud-init, the agent or a failed RKE2 install; deleting machines or
  the cluster (replacements stop at the same place).'
rancher:
  fleet-default/clusters/shop: {"metadata":{"creationTimestamp":"AGO 35m"},"status":{"conditions":[{"type":"Reconciling","status":"True","reason":"Reconciling","lastUpdateTime":"AGO 34m"},{"type":"Stalled","status":"False","lastUpdateTime":"AGO 34m"},{"type":"RKECluster","status":"True","lastUpdateTime":"AGO 34m"},{"type":"Updated","status":"Unknown","reason":"Waiting","message":"waiting for viable init node","lastUpdateTime":"AGO 34m"},{"type":"Provisioned","status":"Unknown","reason":"Waiting","message":"waiting for viable init node","lastUpdateTime":"AGO 34m"},{"type":"Ready","status":"Unknown","reason":"Waiting","message":"waiting for viable init node","lastUpdateTime":"AGO 34m"}],"ready":null},"spec":{"rkeConfig":{"etcd":{"disableSnapshots":false,"snapshotRetention":5,"snapshotScheduleCron":"0 */5 * * *","s3":{"bucket":"anything","cloudCredentialName":"no-such-secret","endpoint":"s3.example.com"}}}}}
  fleet-default/harvesterconfigs/nc-shop-cp: {"metadata":{"creationTimestamp":"AGO 35m"}}
  fleet-default/harvesterconfigs/nc-shop-web: {"metadata":{"creationTimestamp":"AGO 35m"}}
  fleet-default/harvestermachines/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 35m"},"status":{"addresses":null,"jobName":"shop-cp-bbbbb-ccccc-machine-provision","conditions":[{"type":"CreateJob","status":"True"},{"type":"Ready","status":"True"}]}}
  fleet-default/harvestermachines/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 35m"},"status":{"addresses":null,"jobName":"shop-web-ddddd-fffff-machine-provision","conditions":[{"type":"CreateJob","status":"True"},{"type":"Ready","status":"True"}]}}
  fleet-default/harvestermachines/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 35m"},"status":{"addresses":null,"jobName":"shop-web-ddddd-ggggg-machine-provision","conditions":[{"type":"CreateJob","status":"True"},{"type":"Ready","status":"True"}]}}
  fleet-default/machinedeployments/shop-cp: {"metadata":{"creationTimestamp":"AGO 35m"},"spec":{"replicas":1},"status":{"replicas":1,"updatedReplicas":1,"readyReplicas":0,"unavailableReplicas":1,"phase":"ScalingUp","conditions":[{"type":"Ready","status":"False","reason":"WaitingForAvailableMachines","message":"Minimum availability requires 1 replicas, current 0 available","lastTransitionTime":"AGO 35m","severity":"Warning"},{"type":"Available","status":"False","reason":"WaitingForAvailableMachines","message":"Minimum availability requires 1 replicas, current 0 available","lastTransitionTime":"AGO 35m","severity":"Warning"}]}}
  fleet-default/machinedeployments/shop-web: {"metadata":{"creationTimestamp":"AGO 35m"},"spec":{"replicas":2},"status":{"replicas":2,"updatedReplicas":2,"readyReplicas":0,"unavailableReplicas":2,"phase":"ScalingUp","conditions":[{"type":"Ready","status":"False","reason":"WaitingForAvailableMachines","message":"Minimum availability requires 2 replicas, current 0 available","lastTransitionTime":"AGO 35m","severity":"Warning"},{"type":"Available","status":"False","reason":"WaitingForAvailableMachines","message":"Minimum availability requires 2 replicas, current 0 available","lastTransitionTime":"AGO 35m","severity":"Warning"}]}}
  fleet-default/machines/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 35m"},"spec":{"providerID":null},"status":{"phase":"Provisioning","bootstrapReady":true,"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 35m"},{"type":"BootstrapReady","status":"True","lastTransitionTime":"AGO 35m"},{"type":"InfrastructureReady","status":"True","lastTransitionTime":"AGO 35m"},{"type":"NodeHealthy","status":"False","reason":"WaitingForNodeRef","lastTransitionTime":"AGO 35m","severity":"Info"}]}}
  fleet-default/machines/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 35m"},"spec":{"providerID":null},"status":{"phase":"Provisioning","bootstrapReady":true,"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 35m"},{"type":"BootstrapReady","status":"True","lastTransitionTime":"AGO 35m"},{"type":"InfrastructureReady","status":"True","lastTransitionTime":"AGO 35m"},{"type":"NodeHealthy","status":"False","reason":"WaitingForNodeRef","lastTransitionTime":"AGO 35m","severity":"Info"}]}}
  fleet-default/machines/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 35m"},"spec":{"providerID":null},"status":{"phase":"Provisioning","bootstrapReady":true,"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 35m"},{"type":"BootstrapReady","status":"True","lastTransitionTime":"AGO 35m"},{"type":"InfrastructureReady","status":"True","lastTransitionTime":"AGO 35m"},{"type":"NodeHealthy","status":"False","reason":"WaitingForNodeRef","lastTransitionTime":"AGO 35m","severity":"Info"}]}}
  fleet-default/machinesets/shop-cp-bbbbb: {"metadata":{"creationTimestamp":"AGO 35m"},"spec":{"replicas":1},"status":{"replicas":1,"readyReplicas":0,"conditions":[{"type":"Ready","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 35m","severity":"Warning"},{"type":"MachinesCreated","status":"True","lastTransitionTime":"AGO 35m"},{"type":"MachinesReady","status":"True","lastTransitionTime":"AGO 35m"},{"type":"Resized","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 35m","severity":"Warning"}]}}
  fleet-default/machinesets/shop-web-ddddd: {"metadata":{"creationTimestamp":"AGO 35m"},"spec":{"replicas":2},"status":{"replicas":2,"readyReplicas":0,"conditions":[{"type":"Ready","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 2 replicas (actual 0)","lastTransitionTime":"AGO 35m","severity":"Warning"},{"type":"MachinesCreated","status":"True","lastTransitionTime":"AGO 35m"},{"type":"MachinesReady","status":"True","lastTransitionTime":"AGO 35m"},{"type":"Resized","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 2 replicas (actual 0)","lastTransitionTime":"AGO 35m","severity":"Warning"}]}}
  fleet-default/rkecontrolplanes/shop: {"metadata":{"creationTimestamp":"AGO 35m"},"status":{"agentConnected":false,"conditions":[{"type":"Ready","status":"Unknown","reason":"Waiting","message":"waiting for viable init node","lastUpdateTime":"AGO 34m"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"RKEControlPlane has not been fully reconciled yet","lastUpdateTime":"AGO 34m"},{"type":"Stable","status":"False","lastUpdateTime":"AGO 34m"}]}}
  fleet-default/jobs/shop-cp-bbbbb-ccccc-machine-provision: {"metadata":{"creationTimestamp":"AGO 35m","labels":{"rke.cattle.io/capi-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}},"spec":{"backoffLimit":0},"status":{"startTime":"AGO 35m","succeeded":1,"completionTime":"AGO 33m","conditions":[{"type":"Complete","status":"True","lastTransitionTime":"AGO 33m"}]}}
  fleet-default/pods/shop-cp-bbbbb-ccccc-machine-provision-q4x8n: {"metadata":{"creationTimestamp":"AGO 35m","labels":{"rke.cattle.io/capi-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false","job-name":"shop-cp-bbbbb-ccccc-machine-provision","batch.kubernetes.io/job-name":"shop-cp-bbbbb-ccccc-machine-provision"},"ownerReferences":[{"controller":true,"kind":"Job","name":"shop-cp-bbbbb-ccccc-machine-provision","uid":"fleet-default/jobs/shop-cp-bbbbb-ccccc-machine-provision"}]},"spec":{"restartPolicy":"Never","containers":[{"name":"machine","args":["--driver-download-url=https://rancher.example.com/assets/docker-machine-driver-harvester","--driver-hash=18ac3e7343f016890c510e93f935261169d9e3f565436429830faf0934f4f8e4","--secret-namespace=fleet-default","--secret-name=shop-cp-bbbbb-ccccc-machine-state","create","--driver=harvester","--custom-install-script=/run/secrets/machine/value","--harvester-vm-namespace=lab","shop-cp-bbbbb-ccccc"],"envFrom":[{"secretRef":{"name":"shop-cp-bbbbb-ccccc-machine-driver-secret"}}]}]},"status":{"phase":"Succeeded","containerStatuses":[{"name":"machine","ready":false,"restartCount":0,"state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"AGO 35m","finishedAt":"AGO 33m","message":"Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester\nDoing /etc/rancher/ssl\ndocker-machine-driver-harvester\ndocker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped\nRunning pre-create checks...\nCreating machine...\nWaiting for machine to be running, this may take a few minutes...\nCustom install script was sent via userdata, provisioning complete...\n"}}}]}}
  fleet-default/jobs/shop-web-ddddd-fffff-machine-provision: {"metadata":{"creationTimestamp":"AGO 35m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}},"spec":{"backoffLimit":0},"status":{"startTime":"AGO 35m","succeeded":1,"completionTime":"AGO 33m","conditions":[{"type":"Complete","status":"True","lastTransitionTime":"AGO 33m"}]}}
  fleet-default/pods/shop-web-ddddd-fffff-machine-provision-q4x8n: {"metadata":{"creationTimestamp":"AGO 35m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false","job-name":"shop-web-ddddd-fffff-machine-provision","batch.kubernetes.io/job-name":"shop-web-ddddd-fffff-machine-provision"},"ownerReferences":[{"controller":true,"kind":"Job","name":"shop-web-ddddd-fffff-machine-provision","uid":"fleet-default/jobs/shop-web-ddddd-fffff-machine-provision"}]},"spec":{"restartPolicy":"Never","containers":[{"name":"machine","args":["--driver-download-url=https://rancher.example.com/assets/docker-machine-driver-harvester","--driver-hash=18ac3e7343f016890c510e93f935261169d9e3f565436429830faf0934f4f8e4","--secret-namespace=fleet-default","--secret-name=shop-web-ddddd-fffff-machine-state","create","--driver=harvester","--custom-install-script=/run/secrets/machine/value","--harvester-vm-namespace=lab","shop-web-ddddd-fffff"],"envFrom":[{"secretRef":{"name":"shop-web-ddddd-fffff-machine-driver-secret"}}]}]},"status":{"phase":"Succeeded","containerStatuses":[{"name":"machine","ready":false,"restartCount":0,"state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"AGO 35m","finishedAt":"AGO 33m","message":"Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester\nDoing /etc/rancher/ssl\ndocker-machine-driver-harvester\ndocker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped\nRunning pre-create checks...\nCreating machine...\nWaiting for machine to be running, this may take a few minutes...\nCustom install script was sent via userdata, provisioning complete...\n"}}}]}}
  fleet-default/jobs/shop-web-ddddd-ggggg-machine-provision: {"metadata":{"creationTimestamp":"AGO 35m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}},"spec":{"backoffLimit":0},"status":{"startTime":"AGO 35m","succeeded":1,"completionTime":"AGO 33m","conditions":[{"type":"Complete","status":"True","lastTransitionTime":"AGO 33m"}]}}
  fleet-default/pods/shop-web-ddddd-ggggg-machine-provision-q4x8n: {"metadata":{"creationTimestamp":"AGO 35m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false","job-name":"shop-web-ddddd-ggggg-machine-provision","batch.kubernetes.io/job-name":"shop-web-ddddd-ggggg-machine-provision"},"ownerReferences":[{"controller":true,"kind":"Job","name":"shop-web-ddddd-ggggg-machine-provision","uid":"fleet-default/jobs/shop-web-ddddd-ggggg-machine-provision"}]},"spec":{"restartPolicy":"Never","containers":[{"name":"machine","args":["--driver-download-url=https://rancher.example.com/assets/docker-machine-driver-harvester","--driver-hash=18ac3e7343f016890c510e93f935261169d9e3f565436429830faf0934f4f8e4","--secret-namespace=fleet-default","--secret-name=shop-web-ddddd-ggggg-machine-state","create","--driver=harvester","--custom-install-script=/run/secrets/machine/value","--harvester-vm-namespace=lab","shop-web-ddddd-ggggg"],"envFrom":[{"secretRef":{"name":"shop-web-ddddd-ggggg-machine-driver-secret"}}]}]},"status":{"phase":"Succeeded","containerStatuses":[{"name":"machine","ready":false,"restartCount":0,"state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"AGO 35m","finishedAt":"AGO 33m","message":"Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester\nDoing /etc/rancher/ssl\ndocker-machine-driver-harvester\ndocker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped\nRunning pre-create checks...\nCreating machine...\nWaiting for machine to be running, this may take a few minutes...\nCustom install script was sent via userdata, provisioning complete...\n"}}}]}}
  cattle-system/pods/rancher-7d9c8b6f54-k2m9p: {"metadata":{"labels":{"app":"rancher"},"ownerReferences":[{"controller":true,"kind":"ReplicaSet","name":"rancher-7d9c8b6f54"}]},"spec":{"containers":[{"name":"rancher"}]},"status":{"phase":"Running","containerStatuses":[{"name":"rancher","ready":true,"restartCount":0,"state":{"running":{"startedAt":"AGO 24h"}}}]}}
harvester:
  persistentvolumeclaims/pvc-1111: null
  pods/hp-volume-x7k2p: null
  persistentvolumeclaims/shop-cp-bbbbb-ccccc-disk-0-abcde: {"metadata":{"creationTimestamp":"AGO 35m"}}
  persistentvolumeclaims/shop-web-ddddd-fffff-disk-0-abcde: {"metadata":{"creationTimestamp":"AGO 35m"}}
  persistentvolumeclaims/shop-web-ddddd-ggggg-disk-0-abcde: {"metadata":{"creationTimestamp":"AGO 35m"}}
  pods/virt-launcher-shop-cp-bbbbb-ccccc-x7k2p: {"metadata":{"creationTimestamp":"AGO 35m"}}
  pods/virt-launcher-shop-web-ddddd-fffff-x7k2p: {"metadata":{"creationTimestamp":"AGO 35m"}}
  pods/virt-launcher-shop-web-ddddd-ggggg-x7k2p: {"metadata":{"creationTimestamp":"AGO 35m"}}
  virtualmachineinstances/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 35m"}}
  virtualmachineinstances/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 35m"},"status":{"volumeStatus":[{"name":"disk-0","target":"vda"}]}}
  virtualmachineinstances/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 35m"}}
  virtualmachines/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 35m"}}
  virtualmachines/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 35m"},"spec":{"template":{"spec":{"volumes":[{"name":"disk-0","persistentVolumeClaim":{"claimName":"shop-web-ddddd-fffff-disk-0-abcde"}}]}}}}
  virtualmachines/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 35m"}}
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
  shop-cp-bbbbb-ccccc-machine-provision-q4x8n: |
    Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester
    Doing /etc/rancher/ssl
    docker-machine-driver-harvester
    docker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped
    Running pre-create checks...
    Creating machine...
    Waiting for machine to be running, this may take a few minutes...
    Custom install script was sent via userdata, provisioning complete...
  shop-web-ddddd-fffff-machine-provision-q4x8n: |
    Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester
    Doing /etc/rancher/ssl
    docker-machine-driver-harvester
    docker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped
    Running pre-create checks...
    Creating machine...
    Waiting for machine to be running, this may take a few minutes...
    Custom install script was sent via userdata, provisioning complete...
  shop-web-ddddd-ggggg-machine-provision-q4x8n: |
    Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester
    Doing /etc/rancher/ssl
    docker-machine-driver-harvester
    docker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped
    Running pre-create checks...
    Creating machine...
    Waiting for machine to be running, this may take a few minutes...
    Custom install script was sent via userdata, provisioning complete...
  rancher-7d9c8b6f54-k2m9p: |
    2026/12/31 13:01:38 [INFO] [planner] rkecluster fleet-default/shop: waiting for infrastructure ready
    2026/12/31 13:01:41 [INFO] [planner] rkecluster fleet-default/shop: waiting for at least one control plane, etcd, and worker node to be registered
    2026/12/31 13:02:26 [INFO] [planner] rkecluster fleet-default/shop: waiting for viable init node
    2026/12/31 13:03:41 [ERROR] [planner] rkecluster fleet-default/shop: error during plan processing: failed to lookup etcdSnapshotCloudCredentialName: secrets "no-such-secret" not found
    2026/12/31 13:03:41 [ERROR] error syncing 'fleet-default/shop': handler planner: failed to lookup etcdSnapshotCloudCredentialName: secrets "no-such-secret" not found, requeuing
    2026/12/31 13:03:46 [ERROR] [planner] rkecluster fleet-default/shop: error during plan processing: failed to lookup etcdSnapshotCloudCredentialName: secrets "no-such-secret" not found
    2026/12/31 13:03:46 [ERROR] error syncing 'fleet-default/shop': handler planner: failed to lookup etcdSnapshotCloudCredentialName: secrets "no-such-secret" not found, requeuing
    2026/12/31 13:03:56 [ERROR] [planner] rkecluster fleet-default/shop: error during plan processing: failed to lookup etcdSnapshotCloudCredentialName: secrets "no-such-secret" not found
    2026/12/31 13:03:56 [ERROR] error syncing 'fleet-default/shop': handler planner: failed to lookup etcdSnapshotCloudCredentialName: secrets "no-such-secret" not found, requeuing
    2026/12/31 13:04:56 [ERROR] [planner] rkecluster fleet-default/shop: error during plan processing: failed to lookup etcdSnapshotCloudCredentialName: secrets "no-such-secret" not found
    2026/12/31 13:04:56 [ERROR] error syncing 'fleet-default/shop': handler planner: failed to lookup etcdSnapshotCloudCredentialName: secrets "no-such-secret" not found, requeuing
    2026/12/31 13:05:05 [ERROR] error syncing '_all_': handler user-controllers-controller: userControllersController: failed to set peers for key _all_: failed to start user controllers for cluster c-m-shop: ClusterUnavailable 503: cluster not found, requeuing
    2026/12/31 13:11:36 [ERROR] [planner] rkecluster fleet-default/shop: error during plan processing: failed to lookup etcdSnapshotCloudCredentialName: secrets "no-such-secret" not found
    2026/12/31 13:11:36 [ERROR] error syncing 'fleet-default/shop': handler planner: failed to lookup etcdSnapshotCloudCredentialName: secrets "no-such-secret" not found, requeuing
    2026/12/31 13:21:36 [ERROR] [planner] rkecluster fleet-default/shop: error during plan processing: failed to lookup etcdSnapshotCloudCredentialName: secrets "no-such-secret" not found
    2026/12/31 13:21:36 [ERROR] error syncing 'fleet-default/shop': handler planner: failed to lookup etcdSnapshotCloudCredentialName: secrets "no-such-secret" not found, requeuing
    2026/12/31 13:31:36 [ERROR] [planner] rkecluster fleet-default/shop: error during plan processing: failed to lookup etcdSnapshotCloudCredentialName: secrets "no-such-secret" not found
    2026/12/31 13:31:36 [ERROR] error syncing 'fleet-default/shop': handler planner: failed to lookup etcdSnapshotCloudCredentialName: secrets "no-such-secret" not found, requeuing
    2026/12/31 13:31:45 [ERROR] error syncing '_all_': handler user-controllers-controller: userControllersController: failed to set peers for key _all_: failed to start user controllers for cluster c-m-shop: ClusterUnavailable 503: cluster not found, requeuing
    2026/12/31 13:33:36 [ERROR] [planner] rkecluster fleet-default/shop: error during plan processing: failed to lookup etcdSnapshotCloudCredentialName: secrets "no-such-secret" not found
    2026/12/31 13:33:36 [ERROR] error syncing 'fleet-default/shop': handler planner: failed to lookup etcdSnapshotCloudCredentialName: secrets "no-such-secret" not found, requeuing
    2026/12/31 13:35:36 [ERROR] [planner] rkecluster fleet-default/shop: error during plan processing: failed to lookup etcdSnapshotCloudCredentialName: secrets "no-such-secret" not found
    2026/12/31 13:35:36 [ERROR] error syncing 'fleet-default/shop': handler planner: failed to lookup etcdSnapshotCloudCredentialName: secrets "no-such-secret" not found, requeuing
refuse:
  guest:
    GET nodes: 503
inside:
  shop-cp-bbbbb-ccccc:
    units:
      rancher-system-agent:
        state: active
        journal: |
          Started Rancher System Agent.
          time="2026-12-31T13:04:26Z" level=info msg="Rancher System Agent version v0.3.13 is starting"
          time="2026-12-31T13:04:26Z" level=info msg="Using directory /var/lib/rancher/agent/work for work"
          time="2026-12-31T13:04:26Z" level=info msg="Starting remote watch of plans"
          time="2026-12-31T13:04:27Z" level=info msg="Starting /v1, Kind=Secret controller"
      rke2-server:
        state: absent
  shop-web-ddddd-fffff:
    units:
      rancher-system-agent:
        state: active
        journal: |
          Started Rancher System Agent.
          time="2026-12-31T13:04:26Z" level=info msg="Rancher System Agent version v0.3.13 is starting"
          time="2026-12-31T13:04:26Z" level=info msg="Using directory /var/lib/rancher/agent/work for work"
          time="2026-12-31T13:04:26Z" level=info msg="Starting remote watch of plans"
          time="2026-12-31T13:04:27Z" level=info msg="Starting /v1, Kind=Secret controller"
      rke2-agent:
        state: absent
  shop-web-ddddd-ggggg:
    units:
      rancher-system-agent:
        state: active
        journal: |
          Started Rancher System Agent.
          time="2026-12-31T13:04:26Z" level=info msg="Rancher System Agent version v0.3.13 is starting"
          time="2026-12-31T13:04:26Z" level=info msg="Using directory /var/lib/rancher/agent/work for work"
          time="2026-12-31T13:04:26Z" level=info msg="Starting remote watch of plans"
          time="2026-12-31T13:04:27Z" level=info msg="Starting /v1, Kind=Secret controller"
      rke2-agent:
        state: absent
