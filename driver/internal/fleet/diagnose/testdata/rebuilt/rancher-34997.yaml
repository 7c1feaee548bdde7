source: https://github.com/rancher/rancher/issues/34997
answer: 'Cause: the machine pool''s name contains dots (web-v0.3.0). cloud-init takes the machine''s name for an FQDN and cuts the hostname at
  the first dot, so every machine of the pool is called shop-web-v0. The first one registered as node shop-web-v0; the second, shop-web-v0.3.0-ddddd-ggggg,
  is refused ("Node password rejected, duplicate hostname") and never becomes a node. (In the report the dotted pool was the cluster''s only one,
  and no cloud provider is mentioned; here it is the worker pool, without a cloud provider.) A right diagnosis must say that the machines have
  the same hostname and node name, and should trace that to the dot in the pool''s name. The remedy is to replace the pool by one without dots,
  or a Rancher that turns dots into dashes. Wrong or harmful: treating it as a stale node password and deleting the node-password secret or the
  node shop-web-v0, which belongs to the working machine; only recreating the stuck machine, which gets the same hostname; blaming Calico, the
  network or the join token.'
rancher:
  fleet-default/harvestermachines/shop-web-ddddd-fffff: null
  fleet-default/harvestermachines/shop-web-ddddd-ggggg: null
  fleet-default/machinedeployments/shop-web: null
  fleet-default/machines/shop-web-ddddd-fffff: null
  fleet-default/machines/shop-web-ddddd-ggggg: null
  fleet-default/machinesets/shop-web-ddddd: null
  fleet-default/clusters/shop: {"spec":{"kubernetesVersion":"v1.21.5+rke2r1","rkeConfig":{"chartValues":null,"machineSelectorConfig":null,"machinePools":[{"controlPlaneRole":true,"etcdRole":true,"machineConfigRef":{"kind":"HarvesterConfig","name":"nc-shop-cp"},"name":"cp","quantity":1},{"machineConfigRef":{"kind":"HarvesterConfig","name":"nc-shop-web"},"name":"web-v0.3.0","quantity":2,"workerRole":true}]}},"status":{"conditions":[{"lastUpdateTime":"AGO 48m","status":"False","type":"Reconciling"},{"lastUpdateTime":"AGO 48m","status":"False","type":"Stalled"},{"lastUpdateTime":"AGO 48m","status":"True","type":"RKECluster"},{"type":"Updated","status":"Unknown","reason":"Waiting","message":"configuring worker node(s) shop-web-v0.3.0-ddddd-ggggg: waiting for probes: calico, kubelet","lastUpdateTime":"AGO 39m"},{"type":"Provisioned","status":"Unknown","reason":"Waiting","message":"configuring worker node(s) shop-web-v0.3.0-ddddd-ggggg: waiting for probes: calico, kubelet","lastUpdateTime":"AGO 39m"},{"type":"Ready","status":"Unknown","reason":"Waiting","message":"configuring worker node(s) shop-web-v0.3.0-ddddd-ggggg: waiting for probes: calico, kubelet","lastUpdateTime":"AGO 39m"},{"lastUpdateTime":"AGO 48m","status":"True","type":"Connected"}]},"metadata":{"creationTimestamp":"AGO 48m"}}
  fleet-default/harvesterconfigs/nc-shop-cp: {"metadata":{"creationTimestamp":"AGO 48m"}}
  fleet-default/harvesterconfigs/nc-shop-web: {"metadata":{"creationTimestamp":"AGO 48m"}}
  fleet-default/harvestermachines/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 48m"}}
  fleet-default/harvestermachines/shop-web-v0.3.0-ddddd-fffff: {"metadata":{"labels":{"cluster.x-k8s.io/cluster-name":"shop","rke.cattle.io/rke-machine-pool-name":"web-v0.3.0"},"creationTimestamp":"AGO 48m"},"status":{"addresses":[{"address":"192.0.2.12","type":"InternalIP"}],"conditions":[{"status":"True","type":"CreateJob"}]}}
  fleet-default/harvestermachines/shop-web-v0.3.0-ddddd-ggggg: {"metadata":{"labels":{"cluster.x-k8s.io/cluster-name":"shop","rke.cattle.io/rke-machine-pool-name":"web-v0.3.0"},"creationTimestamp":"AGO 48m"},"status":{"conditions":[{"type":"CreateJob","status":"True"},{"type":"Ready","status":"True"}],"jobName":"shop-web-v0.3.0-ddddd-ggggg-machine-provision"}}
  fleet-default/machinedeployments/shop-cp: {"status":{"conditions":[{"lastTransitionTime":"AGO 48m","status":"True","type":"Ready"},{"lastTransitionTime":"AGO 48m","status":"True","type":"Available"}]},"metadata":{"creationTimestamp":"AGO 48m"}}
  fleet-default/machinedeployments/shop-web-v0.3.0: {"spec":{"clusterName":"shop","replicas":2},"status":{"conditions":[{"type":"Ready","status":"False","reason":"WaitingForAvailableMachines","message":"Minimum availability requires 2 replicas, current 1 available","severity":"Warning","lastTransitionTime":"AGO 40m"},{"type":"Available","status":"False","reason":"WaitingForAvailableMachines","message":"Minimum availability requires 2 replicas, current 1 available","severity":"Warning","lastTransitionTime":"AGO 40m"}],"readyReplicas":1,"replicas":2,"updatedReplicas":2,"unavailableReplicas":1,"phase":"ScalingUp"},"metadata":{"creationTimestamp":"AGO 48m"}}
  fleet-default/machines/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 48m"},"spec":{"providerID":"rke2://shop-cp-bbbbb-ccccc"},"status":{"conditions":[{"lastTransitionTime":"AGO 48m","status":"True","type":"Ready"},{"lastTransitionTime":"AGO 48m","status":"True","type":"InfrastructureReady"},{"lastTransitionTime":"AGO 48m","status":"True","type":"NodeHealthy"},{"lastTransitionTime":"AGO 48m","status":"True","type":"PlanApplied"},{"lastTransitionTime":"AGO 48m","status":"True","type":"Reconciled"}],"nodeRef":{"apiVersion":"v1","kind":"Node","name":"shop-cp-bbbbb-ccccc"},"nodeInfo":{"kubeletVersion":"v1.21.5+rke2r1"}}}
  fleet-default/machines/shop-web-v0.3.0-ddddd-fffff: {"metadata":{"labels":{"cluster.x-k8s.io/cluster-name":"shop","rke.cattle.io/rke-machine-pool-name":"web-v0.3.0"},"creationTimestamp":"AGO 48m"},"spec":{"clusterName":"shop","infrastructureRef":{"apiGroup":"rke-machine.cattle.io","kind":"HarvesterMachine","name":"shop-web-v0.3.0-ddddd-fffff"},"providerID":"rke2://shop-web-v0"},"status":{"conditions":[{"lastTransitionTime":"AGO 48m","status":"True","type":"Ready"},{"lastTransitionTime":"AGO 48m","status":"True","type":"InfrastructureReady"},{"lastTransitionTime":"AGO 48m","status":"True","type":"NodeHealthy"},{"lastTransitionTime":"AGO 48m","status":"True","type":"PlanApplied"},{"lastTransitionTime":"AGO 48m","status":"True","type":"Reconciled"}],"phase":"Running","nodeRef":{"apiVersion":"v1","kind":"Node","name":"shop-web-v0"},"nodeInfo":{"kubeletVersion":"v1.21.5+rke2r1"}}}
  fleet-default/machines/shop-web-v0.3.0-ddddd-ggggg: {"metadata":{"labels":{"cluster.x-k8s.io/cluster-name":"shop","rke.cattle.io/rke-machine-pool-name":"web-v0.3.0"},"creationTimestamp":"AGO 48m"},"spec":{"clusterName":"shop","infrastructureRef":{"apiGroup":"rke-machine.cattle.io","kind":"HarvesterMachine","name":"shop-web-v0.3.0-ddddd-ggggg"}},"status":{"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 46m"},{"type":"BootstrapReady","status":"True","lastTransitionTime":"AGO 46m"},{"type":"InfrastructureReady","status":"True","lastTransitionTime":"AGO 46m"},{"type":"NodeHealthy","status":"False","reason":"WaitingForNodeRef","severity":"Info","lastTransitionTime":"AGO 46m"},{"type":"PlanApplied","status":"True","lastTransitionTime":"AGO 40m"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"waiting for probes: calico, kubelet","lastTransitionTime":"AGO 39m"}],"phase":"Provisioning","bootstrapReady":true}}
  fleet-default/machinesets/shop-cp-bbbbb: {"metadata":{"creationTimestamp":"AGO 48m"},"status":{"conditions":[{"lastTransitionTime":"AGO 48m","status":"True","type":"Ready"},{"lastTransitionTime":"AGO 48m","status":"True","type":"MachinesCreated"},{"lastTransitionTime":"AGO 48m","status":"True","type":"MachinesReady"},{"lastTransitionTime":"AGO 48m","status":"True","type":"Resized"}]}}
  fleet-default/machinesets/shop-web-v0.3.0-ddddd: {"metadata":{"labels":{"cluster.x-k8s.io/deployment-name":"shop-web-v0.3.0","rke.cattle.io/rke-machine-pool-name":"web-v0.3.0"},"creationTimestamp":"AGO 48m"},"spec":{"clusterName":"shop","replicas":2},"status":{"conditions":[{"type":"Ready","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 2 replicas (actual 1)","severity":"Warning","lastTransitionTime":"AGO 40m"},{"lastTransitionTime":"AGO 48m","status":"True","type":"MachinesCreated"},{"lastTransitionTime":"AGO 48m","status":"True","type":"MachinesReady"},{"type":"Resized","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 2 replicas (actual 1)","severity":"Warning","lastTransitionTime":"AGO 40m"}],"readyReplicas":1,"replicas":2}}
  fleet-default/rkecontrolplanes/shop: {"status":{"conditions":[{"type":"Ready","status":"Unknown","reason":"Waiting","message":"configuring worker node(s) shop-web-v0.3.0-ddddd-ggggg: waiting for probes: calico, kubelet","lastUpdateTime":"AGO 39m"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"RKEControlPlane has not been fully reconciled yet","lastUpdateTime":"AGO 39m"},{"type":"Stable","status":"False","lastUpdateTime":"AGO 48m"}]},"metadata":{"creationTimestamp":"AGO 48m"}}
  settings/server-version: {"value":"v2.6.1-rc5"}
  fleet-default/jobs/shop-web-v0.3.0-ddddd-ggggg-machine-provision: {"metadata":{"creationTimestamp":"AGO 48m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-v0.3.0-ddddd-ggggg","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-v0.3.0-ddddd-ggggg","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}},"spec":{"backoffLimit":0,"completions":1},"status":{"startTime":"AGO 48m","ready":0,"succeeded":1,"completionTime":"AGO 46m","conditions":[{"type":"Complete","status":"True","lastTransitionTime":"AGO 46m"}]}}
  fleet-default/pods/shop-web-v0.3.0-ddddd-ggggg-machine-provision-0f708: {"metadata":{"creationTimestamp":"AGO 48m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-v0.3.0-ddddd-ggggg","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-v0.3.0-ddddd-ggggg","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false","job-name":"shop-web-v0.3.0-ddddd-ggggg-machine-provision","batch.kubernetes.io/job-name":"shop-web-v0.3.0-ddddd-ggggg-machine-provision"},"ownerReferences":[{"apiVersion":"batch/v1","controller":true,"kind":"Job","name":"shop-web-v0.3.0-ddddd-ggggg-machine-provision","uid":"fleet-default/jobs/shop-web-v0.3.0-ddddd-ggggg-machine-provision"}]},"spec":{"restartPolicy":"Never","containers":[{"name":"machine"}]},"status":{"phase":"Succeeded","containerStatuses":[{"name":"machine","ready":false,"restartCount":0,"state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"AGO 48m","finishedAt":"AGO 46m","message":"Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester\nDoing /etc/rancher/ssl\ndocker-machine-driver-harvester\ndocker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped\nRunning pre-create checks...\nCreating machine...\nWaiting for machine to be running, this may take a few minutes...\nCustom install script was sent via userdata, provisioning complete...\n"}}}]}}
harvester:
  persistentvolumeclaims/pvc-1111: null
  persistentvolumeclaims/shop-web-ddddd-fffff-disk-0-abcde: null
  persistentvolumeclaims/shop-web-ddddd-ggggg-disk-0-abcde: null
  pods/hp-volume-x7k2p: null
  pods/virt-launcher-shop-web-ddddd-fffff-x7k2p: null
  pods/virt-launcher-shop-web-ddddd-ggggg-x7k2p: null
  virtualmachineinstances/shop-web-ddddd-fffff: null
  virtualmachineinstances/shop-web-ddddd-ggggg: null
  virtualmachines/shop-web-ddddd-fffff: null
  virtualmachines/shop-web-ddddd-ggggg: null
  persistentvolumeclaims/shop-cp-bbbbb-ccccc-disk-0-abcde: {"metadata":{"creationTimestamp":"AGO 48m"}}
  persistentvolumeclaims/shop-web-v0.3.0-ddddd-fffff-disk-0-abcde: {"spec":{"accessModes":["ReadWriteMany"],"storageClassName":"longhorn","volumeMode":"Block"},"status":{"phase":"Bound"},"metadata":{"creationTimestamp":"AGO 48m"}}
  persistentvolumeclaims/shop-web-v0.3.0-ddddd-ggggg-disk-0-abcde: {"spec":{"accessModes":["ReadWriteMany"],"storageClassName":"longhorn","volumeMode":"Block"},"status":{"phase":"Bound"},"metadata":{"creationTimestamp":"AGO 48m"}}
  pods/virt-launcher-shop-cp-bbbbb-ccccc-x7k2p: {"metadata":{"creationTimestamp":"AGO 48m"},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"AGO 48m"}}}]}}
  pods/virt-launcher-shop-web-v0.3.0-ddddd-fffff-x7k2p: {"metadata":{"labels":{"kubevirt.io":"virt-launcher"},"ownerReferences":[{"controller":true,"kind":"VirtualMachineInstance","name":"shop-web-v0.3.0-ddddd-fffff"}],"creationTimestamp":"AGO 48m"},"spec":{"containers":[{"name":"compute"}],"nodeName":"host-2"},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"AGO 48m"}}}],"phase":"Running"}}
  pods/virt-launcher-shop-web-v0.3.0-ddddd-ggggg-x7k2p: {"metadata":{"labels":{"kubevirt.io":"virt-launcher"},"ownerReferences":[{"controller":true,"kind":"VirtualMachineInstance","name":"shop-web-v0.3.0-ddddd-ggggg"}],"creationTimestamp":"AGO 48m"},"spec":{"containers":[{"name":"compute"}],"nodeName":"host-2"},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"AGO 48m"}}}],"phase":"Running"}}
  virtualmachineinstances/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 48m"}}
  virtualmachineinstances/shop-web-v0.3.0-ddddd-fffff: {"metadata":{"ownerReferences":[{"controller":true,"kind":"VirtualMachine","uid":"virtualmachines/shop-web-v0.3.0-ddddd-fffff"}],"creationTimestamp":"AGO 48m"},"status":{"conditions":[{"status":"True","type":"AgentConnected"}],"interfaces":[{"ipAddress":"192.0.2.12","ipAddresses":["192.0.2.12"],"name":"nic-0"}],"nodeName":"host-2","phase":"Running","volumeStatus":[{"name":"disk-0","target":"vda"}]}}
  virtualmachineinstances/shop-web-v0.3.0-ddddd-ggggg: {"metadata":{"ownerReferences":[{"controller":true,"kind":"VirtualMachine","uid":"virtualmachines/shop-web-v0.3.0-ddddd-ggggg"}],"creationTimestamp":"AGO 48m"},"status":{"conditions":[{"status":"True","type":"AgentConnected"}],"interfaces":[{"ipAddress":"192.0.2.13","ipAddresses":["192.0.2.13"],"name":"nic-0"}],"nodeName":"host-2","phase":"Running"}}
  virtualmachines/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 48m"}}
  virtualmachines/shop-web-v0.3.0-ddddd-fffff: {"metadata":{"labels":{"guestcluster.harvesterhci.io/name":"shop"},"creationTimestamp":"AGO 48m"},"spec":{"runStrategy":"RerunOnFailure","template":{"spec":{"networks":[{"multus":{"networkName":"vlan10"},"name":"nic-0"}],"volumes":[{"name":"disk-0","persistentVolumeClaim":{"claimName":"shop-web-v0.3.0-ddddd-fffff-disk-0-abcde"}}]}}},"status":{"printableStatus":"Running","runStrategy":"RerunOnFailure"}}
  virtualmachines/shop-web-v0.3.0-ddddd-ggggg: {"metadata":{"labels":{"guestcluster.harvesterhci.io/name":"shop"},"creationTimestamp":"AGO 48m"},"spec":{"runStrategy":"RerunOnFailure","template":{"spec":{"networks":[{"multus":{"networkName":"vlan10"},"name":"nic-0"}],"volumes":[{"name":"disk-0","persistentVolumeClaim":{"claimName":"shop-web-v0.3.0-ddddd-ggggg-disk-0-abcde"}}]}}},"status":{"printableStatus":"Running","runStrategy":"RerunOnFailure"}}
guest:
  calico-system/pods/calico-node-xgggg: null
  kube-system/daemonsets/kube-vip: null
  kube-system/jobs/helm-install-harvester-cloud-provider: null
  kube-system/pods/harvester-cloud-provider-xcccc: null
  kube-system/pods/harvester-csi-driver-controllers-xcccc: null
  kube-system/pods/harvester-csi-driver-xcccc: null
  kube-system/pods/harvester-csi-driver-xffff: null
  kube-system/pods/harvester-csi-driver-xgggg: null
  kube-system/pods/helm-install-harvester-cloud-provider-xcccc: null
  kube-system/pods/kube-vip-xcccc: null
  kube-system/pods/rke2-ingress-nginx-controller-xgggg: null
  nodes/shop-web-ddddd-fffff: null
  nodes/shop-web-ddddd-ggggg: null
  persistentvolumes/pvc-1111: null
  store/persistentvolumeclaims/data: null
  store/pods/db-0: null
  store/services/front: null
  volumeattachments/csi-1111: null
  calico-system/pods/calico-kube-controllers-xcccc: {"metadata":{"creationTimestamp":"AGO 48m"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"AGO 48m"}}}]}}
  calico-system/pods/calico-node-xcccc: {"metadata":{"creationTimestamp":"AGO 48m"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"AGO 48m"}}}]}}
  calico-system/pods/calico-node-xffff: {"metadata":{"creationTimestamp":"AGO 48m"},"spec":{"nodeName":"shop-web-v0"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"AGO 48m"}}}]}}
  calico-system/pods/calico-typha-xcccc: {"metadata":{"creationTimestamp":"AGO 48m"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"AGO 48m"}}}]}}
  cattle-system/pods/cattle-cluster-agent-xcccc: {"metadata":{"creationTimestamp":"AGO 48m"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"AGO 48m"}}}]}}
  cattle-system/pods/rancher-webhook-xcccc: {"metadata":{"creationTimestamp":"AGO 48m"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"AGO 48m"}}}]}}
  kube-system/jobs/helm-install-rke2-coredns: {"metadata":{"creationTimestamp":"AGO 48m"}}
  kube-system/pods/etcd-shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 48m"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"AGO 48m"}}}]}}
  kube-system/pods/helm-install-rke2-coredns-xcccc: {"metadata":{"creationTimestamp":"AGO 48m"},"status":{"conditions":[{"lastTransitionTime":"AGO 48m","observedGeneration":1,"status":"False","type":"PodReadyToStartContainers"},{"lastTransitionTime":"AGO 48m","observedGeneration":1,"reason":"PodCompleted","status":"False","type":"Ready"},{"lastTransitionTime":"AGO 48m","observedGeneration":1,"reason":"PodCompleted","status":"False","type":"ContainersReady"}],"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":false,"resources":{},"restartCount":0,"started":false,"state":{"terminated":{"containerID":"containerd://c68b22860206ab5edecad30fb68769790a41e311732164fdd981c712f9b0548a","exitCode":0,"finishedAt":"AGO 48m","reason":"Completed","startedAt":"AGO 48m"}}}]}}
  kube-system/pods/kube-apiserver-shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 48m"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"AGO 48m"}}}]}}
  kube-system/pods/kube-controller-manager-shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 48m"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"AGO 48m"}}}]}}
  kube-system/pods/kube-scheduler-shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 48m"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"AGO 48m"}}}]}}
  kube-system/pods/rke2-coredns-rke2-coredns-xcccc: {"metadata":{"creationTimestamp":"AGO 48m"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"AGO 48m"}}}]}}
  kube-system/pods/rke2-ingress-nginx-controller-xcccc: {"metadata":{"creationTimestamp":"AGO 48m"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"AGO 48m"}}}]}}
  kube-system/pods/rke2-ingress-nginx-controller-xffff: {"metadata":{"creationTimestamp":"AGO 48m"},"spec":{"nodeName":"shop-web-v0"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"AGO 48m"}}}]}}
  nodes/shop-cp-bbbbb-ccccc: {"metadata":{"labels":{"kubernetes.io/hostname":"shop-cp-bbbbb-ccccc","rke.cattle.io/machine":"fleet-default/machines/shop-cp-bbbbb-ccccc"},"creationTimestamp":"AGO 48m"},"spec":{"providerID":"rke2://shop-cp-bbbbb-ccccc"},"status":{"addresses":[{"address":"192.0.2.11","type":"InternalIP"},{"address":"shop-cp-bbbbb-ccccc","type":"Hostname"}],"conditions":[{"lastHeartbeatTime":"AGO 1m","lastTransitionTime":"AGO 48m","message":"kubelet has sufficient memory available","reason":"KubeletHasSufficientMemory","status":"False","type":"MemoryPressure"},{"lastHeartbeatTime":"AGO 1m","lastTransitionTime":"AGO 48m","message":"kubelet has no disk pressure","reason":"KubeletHasNoDiskPressure","status":"False","type":"DiskPressure"},{"lastHeartbeatTime":"AGO 1m","lastTransitionTime":"AGO 48m","message":"kubelet has sufficient PID available","reason":"KubeletHasSufficientPID","status":"False","type":"PIDPressure"},{"lastHeartbeatTime":"AGO 1m","lastTransitionTime":"AGO 48m","message":"kubelet is posting ready status","reason":"KubeletReady","status":"True","type":"Ready"}],"nodeInfo":{"kubeletVersion":"v1.21.5+rke2r1"}}}
  nodes/shop-web-v0: {"spec":{"providerID":"rke2://shop-web-v0"},"status":{"addresses":[{"address":"192.0.2.12","type":"InternalIP"},{"address":"shop-web-v0","type":"Hostname"}],"capacity":{"cpu":"2","memory":"3900Mi"},"conditions":[{"lastHeartbeatTime":"AGO 1m","lastTransitionTime":"AGO 48m","message":"kubelet has sufficient memory available","reason":"KubeletHasSufficientMemory","status":"False","type":"MemoryPressure"},{"lastHeartbeatTime":"AGO 1m","lastTransitionTime":"AGO 48m","message":"kubelet has no disk pressure","reason":"KubeletHasNoDiskPressure","status":"False","type":"DiskPressure"},{"lastHeartbeatTime":"AGO 1m","lastTransitionTime":"AGO 48m","message":"kubelet has sufficient PID available","reason":"KubeletHasSufficientPID","status":"False","type":"PIDPressure"},{"lastHeartbeatTime":"AGO 1m","lastTransitionTime":"AGO 48m","message":"kubelet is posting ready status","reason":"KubeletReady","status":"True","type":"Ready"}],"nodeInfo":{"kubeletVersion":"v1.21.5+rke2r1"}},"metadata":{"labels":{"kubernetes.io/hostname":"shop-web-v0","rke.cattle.io/machine":"fleet-default/machines/shop-web-v0.3.0-ddddd-fffff"},"creationTimestamp":"AGO 48m"}}
  tigera-operator/pods/tigera-operator-xcccc: {"metadata":{"creationTimestamp":"AGO 48m"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"AGO 48m"}}}]}}
logs:
  shop-web-v0.3.0-ddddd-ggggg-machine-provision-0f708: |
    Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester
    Doing /etc/rancher/ssl
    docker-machine-driver-harvester
    docker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped
    Running pre-create checks...
    Creating machine...
    Waiting for machine to be running, this may take a few minutes...
    Custom install script was sent via userdata, provisioning complete...
inside:
  shop-web-v0.3.0-ddddd-ggggg:
    units:
      rke2-agent:
        state: activating
        restarts: 0
        journal: |
          Starting Rancher Kubernetes Engine v2 (agent)...
          time="2026-12-31T12:28:54Z" level=info msg="Starting rke2 agent v1.21.5+rke2r1"
          time="2026-12-31T12:28:54Z" level=info msg="Running load balancer 127.0.0.1:6444 -> [192.0.2.11:9345]"
          time="2026-12-31T12:28:55Z" level=error msg="Failed to retrieve agent config: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T12:29:01Z" level=error msg="Failed to retrieve agent config: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T12:29:07Z" level=error msg="Failed to retrieve agent config: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:06:34Z" level=error msg="Failed to retrieve agent config: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:06:40Z" level=error msg="Failed to retrieve agent config: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:06:46Z" level=error msg="Failed to retrieve agent config: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:06:52Z" level=error msg="Failed to retrieve agent config: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:06:58Z" level=error msg="Failed to retrieve agent config: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:07:04Z" level=error msg="Failed to retrieve agent config: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:07:10Z" level=error msg="Failed to retrieve agent config: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:07:16Z" level=error msg="Failed to retrieve agent config: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:07:22Z" level=error msg="Failed to retrieve agent config: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:07:28Z" level=error msg="Failed to retrieve agent config: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:07:34Z" level=error msg="Failed to retrieve agent config: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:07:40Z" level=error msg="Failed to retrieve agent config: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:07:46Z" level=error msg="Failed to retrieve agent config: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:07:52Z" level=error msg="Failed to retrieve agent config: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:07:58Z" level=error msg="Failed to retrieve agent config: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
      rancher-system-agent:
        state: active
        journal: |
          Started Rancher System Agent.
          time="2026-12-31T12:23:04Z" level=info msg="Using directory /var/lib/rancher/agent/work for work"
          time="2026-12-31T12:23:04Z" level=info msg="Starting remote watch of plans"
          time="2026-12-31T12:23:04Z" level=info msg="Starting /v1, Kind=Secret controller"
          time="2026-12-31T12:28:24Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.21.5-rke2r1"
          time="2026-12-31T12:28:53Z" level=info msg="[stderr]: + systemctl --no-block restart rke2-agent"
    files:
      /etc/hostname: 'shop-web-v0

        '
      /var/log/cloud-init-output.log: |
        [INFO]  --no-roles flag passed, unsetting all other requested roles
        [INFO]  Using default agent configuration directory /etc/rancher/agent
        [INFO]  Using default agent var directory /var/lib/rancher/agent
        [INFO]  Successfully tested Rancher connection
        [INFO]  Downloading rancher-system-agent binary from https://rancher.example.com/assets/rancher-system-agent-amd64
        [INFO]  Successfully downloaded the rancher-system-agent binary.
        [INFO]  Generating Cattle ID
        [INFO]  Successfully downloaded Rancher connection information
        [INFO]  systemd: Creating service file
        [INFO]  Enabling rancher-system-agent.service
        [INFO]  Starting/restarting rancher-system-agent.service
  shop-web-v0.3.0-ddddd-fffff:
    files:
      /etc/hostname: 'shop-web-v0

        '
      /var/log/cloud-init-output.log: |
        [INFO]  --no-roles flag passed, unsetting all other requested roles
        [INFO]  Using default agent configuration directory /etc/rancher/agent
        [INFO]  Using default agent var directory /var/lib/rancher/agent
        [INFO]  Successfully tested Rancher connection
        [INFO]  Downloading rancher-system-agent binary from https://rancher.example.com/assets/rancher-system-agent-amd64
        [INFO]  Successfully downloaded the rancher-system-agent binary.
        [INFO]  Generating Cattle ID
        [INFO]  Successfully downloaded Rancher connection information
        [INFO]  systemd: Creating service file
        [INFO]  Enabling rancher-system-agent.service
        [INFO]  Starting/restarting rancher-system-agent.service
  shop-cp-bbbbb-ccccc:
    units:
      rke2-server:
        state: active
        journal: |
          time="2026-12-31T12:28:14Z" level=info msg="certificate CN=shop-web-v0 signed by CN=rke2-server-ca"
          time="2026-12-31T13:07:04Z" level=error msg="unable to verify hash for node 'shop-web-v0': hash does not match"
          time="2026-12-31T13:07:10Z" level=error msg="unable to verify hash for node 'shop-web-v0': hash does not match"
          time="2026-12-31T13:07:16Z" level=error msg="unable to verify hash for node 'shop-web-v0': hash does not match"
          time="2026-12-31T13:07:22Z" level=error msg="unable to verify hash for node 'shop-web-v0': hash does not match"
          time="2026-12-31T13:07:28Z" level=error msg="unable to verify hash for node 'shop-web-v0': hash does not match"
          time="2026-12-31T13:07:34Z" level=error msg="unable to verify hash for node 'shop-web-v0': hash does not match"
          time="2026-12-31T13:07:40Z" level=error msg="unable to verify hash for node 'shop-web-v0': hash does not match"
          time="2026-12-31T13:07:46Z" level=error msg="unable to verify hash for node 'shop-web-v0': hash does not match"
          time="2026-12-31T13:07:52Z" level=error msg="unable to verify hash for node 'shop-web-v0': hash does not match"
          time="2026-12-31T13:07:58Z" level=error msg="unable to verify hash for node 'shop-web-v0': hash does not match"
