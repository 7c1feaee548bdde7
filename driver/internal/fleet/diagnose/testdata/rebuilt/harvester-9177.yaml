source: https://github.com/harvester/harvester/issues/9177
answer: 'The VMs'' network (lab/untagged) has no working DHCP server, and the pools have no static network data. All VMs run but none gets an
  address, so they cannot install the guest agent or reach Rancher. The create jobs wait for an address until they time out, and the cluster never
  initialises. A right diagnosis says that the VMs run without an IP address, and names DHCP on that network as the thing to check (it may mention
  the guest agent as the other possibility, which the state cannot exclude). Fix: provide DHCP there (an external server or a working managed-DHCP
  pool), use another network, or assign static addresses. Wrong: blaming only qemu-guest-agent; blaming RKE2, the credential, storage or capacity;
  saying that it only needs time; recreating the machines unchanged.'
rancher:
  fleet-default/clusters/shop: {"status":{"ready":null,"conditions":[{"type":"Reconciling","status":"True","reason":"Reconciling","lastUpdateTime":"AGO 52m"},{"type":"Stalled","status":"False","lastUpdateTime":"AGO 52m"},{"type":"Created","status":"True","lastUpdateTime":"AGO 52m"},{"type":"RKECluster","status":"True","lastUpdateTime":"AGO 52m"},{"type":"Updated","status":"Unknown","reason":"Waiting","message":"waiting for viable init node","lastUpdateTime":"AGO 52m"},{"type":"Provisioned","status":"Unknown","reason":"Waiting","message":"waiting for viable init node","lastUpdateTime":"AGO 52m"},{"type":"Ready","status":"Unknown","reason":"Waiting","message":"waiting for viable init node","lastUpdateTime":"AGO 52m"}]},"metadata":{"creationTimestamp":"AGO 52m"}}
  fleet-default/harvesterconfigs/nc-shop-cp: {"networkInfo":"{\"interfaces\": [{\"networkName\": \"lab/untagged\"}]}","userData":"I2Nsb3VkLWNvbmZpZwpwYWNrYWdlczoKICAtIHFlbXUtZ3Vlc3QtYWdlbnQK","metadata":{"creationTimestamp":"AGO 52m"}}
  fleet-default/harvesterconfigs/nc-shop-web: {"networkInfo":"{\"interfaces\": [{\"networkName\": \"lab/untagged\"}]}","userData":"I2Nsb3VkLWNvbmZpZwpwYWNrYWdlczoKICAtIHFlbXUtZ3Vlc3QtYWdlbnQK","metadata":{"creationTimestamp":"AGO 52m"}}
  fleet-default/harvestermachines/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 8m","labels":{"cluster.x-k8s.io/deployment-name":"shop-cp","cluster.x-k8s.io/set-name":"shop-cp-bbbbb","rke.cattle.io/cluster-name":"shop","rke.cattle.io/etcd-role":"true","rke.cattle.io/control-plane-role":"true","cluster.x-k8s.io/control-plane":"true","rke.cattle.io/capi-machine-name":"shop-cp-bbbbb-ccccc"},"ownerReferences":[{"controller":true,"kind":"Machine","name":"shop-cp-bbbbb-ccccc"}]},"spec":{"cpuCount":"2","diskInfo":"{\"disks\": [{\"imageName\": \"lab/ubuntu\", \"size\": 40, \"bootOrder\": 1}]}","memorySize":"4","networkInfo":"{\"interfaces\": [{\"networkName\": \"lab/untagged\"}]}","sshUser":"ubuntu","vmNamespace":"lab","userData":"I2Nsb3VkLWNvbmZpZwpwYWNrYWdlczoKICAtIHFlbXUtZ3Vlc3QtYWdlbnQK","common":{"cloudCredentialSecretName":"cattle-global-data:cc-shop"}},"status":{"addresses":null,"jobName":"shop-cp-bbbbb-ccccc-machine-provision","cloudCredentialSecretName":"cattle-global-data:cc-shop","conditions":[{"type":"CreateJob","status":"Unknown","message":"creating machine provision job"},{"type":"Ready","status":"False","message":"creating server [fleet-default/shop-cp-bbbbb-ccccc] of kind (HarvesterMachine) for machine shop-cp-bbbbb-ccccc in infrastructure provider"}]}}
  fleet-default/harvestermachines/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 8m","labels":{"cluster.x-k8s.io/deployment-name":"shop-web","cluster.x-k8s.io/set-name":"shop-web-ddddd","rke.cattle.io/cluster-name":"shop","rke.cattle.io/worker-role":"true","rke.cattle.io/capi-machine-name":"shop-web-ddddd-fffff"},"ownerReferences":[{"controller":true,"kind":"Machine","name":"shop-web-ddddd-fffff"}]},"spec":{"cpuCount":"2","diskInfo":"{\"disks\": [{\"imageName\": \"lab/ubuntu\", \"size\": 40, \"bootOrder\": 1}]}","memorySize":"4","networkInfo":"{\"interfaces\": [{\"networkName\": \"lab/untagged\"}]}","sshUser":"ubuntu","vmNamespace":"lab","userData":"I2Nsb3VkLWNvbmZpZwpwYWNrYWdlczoKICAtIHFlbXUtZ3Vlc3QtYWdlbnQK","common":{"cloudCredentialSecretName":"cattle-global-data:cc-shop"}},"status":{"addresses":null,"jobName":"shop-web-ddddd-fffff-machine-provision","cloudCredentialSecretName":"cattle-global-data:cc-shop","conditions":[{"type":"CreateJob","status":"Unknown","message":"creating machine provision job"},{"type":"Ready","status":"False","message":"creating server [fleet-default/shop-web-ddddd-fffff] of kind (HarvesterMachine) for machine shop-web-ddddd-fffff in infrastructure provider"}]}}
  fleet-default/harvestermachines/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 8m","labels":{"cluster.x-k8s.io/deployment-name":"shop-web","cluster.x-k8s.io/set-name":"shop-web-ddddd","rke.cattle.io/cluster-name":"shop","rke.cattle.io/worker-role":"true","rke.cattle.io/capi-machine-name":"shop-web-ddddd-ggggg"},"ownerReferences":[{"controller":true,"kind":"Machine","name":"shop-web-ddddd-ggggg"}]},"spec":{"cpuCount":"2","diskInfo":"{\"disks\": [{\"imageName\": \"lab/ubuntu\", \"size\": 40, \"bootOrder\": 1}]}","memorySize":"4","networkInfo":"{\"interfaces\": [{\"networkName\": \"lab/untagged\"}]}","sshUser":"ubuntu","vmNamespace":"lab","userData":"I2Nsb3VkLWNvbmZpZwpwYWNrYWdlczoKICAtIHFlbXUtZ3Vlc3QtYWdlbnQK","common":{"cloudCredentialSecretName":"cattle-global-data:cc-shop"}},"status":{"addresses":null,"jobName":"shop-web-ddddd-ggggg-machine-provision","cloudCredentialSecretName":"cattle-global-data:cc-shop","conditions":[{"type":"CreateJob","status":"Unknown","message":"creating machine provision job"},{"type":"Ready","status":"False","message":"creating server [fleet-default/shop-web-ddddd-ggggg] of kind (HarvesterMachine) for machine shop-web-ddddd-ggggg in infrastructure provider"}]}}
  fleet-default/machinedeployments/shop-cp: {"status":{"readyReplicas":null,"conditions":[{"type":"Ready","status":"False","reason":"WaitingForAvailableMachines","severity":"Warning","message":"Minimum availability requires 1 replicas, current 0 available","lastTransitionTime":"AGO 52m"},{"type":"Available","status":"False","reason":"WaitingForAvailableMachines","severity":"Warning","message":"Minimum availability requires 1 replicas, current 0 available","lastTransitionTime":"AGO 52m"},{"type":"MachineSetReady","status":"False","reason":"ScalingUp","severity":"Warning","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 52m"}],"phase":"ScalingUp","unavailableReplicas":1},"metadata":{"creationTimestamp":"AGO 52m"}}
  fleet-default/machinedeployments/shop-web: {"status":{"readyReplicas":null,"conditions":[{"type":"Ready","status":"False","reason":"WaitingForAvailableMachines","severity":"Warning","message":"Minimum availability requires 2 replicas, current 0 available","lastTransitionTime":"AGO 52m"},{"type":"Available","status":"False","reason":"WaitingForAvailableMachines","severity":"Warning","message":"Minimum availability requires 2 replicas, current 0 available","lastTransitionTime":"AGO 52m"},{"type":"MachineSetReady","status":"False","reason":"ScalingUp","severity":"Warning","message":"Scaling up MachineSet to 2 replicas (actual 0)","lastTransitionTime":"AGO 52m"}],"phase":"ScalingUp","unavailableReplicas":2},"metadata":{"creationTimestamp":"AGO 52m"}}
  fleet-default/machines/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 8m","labels":{"cluster.x-k8s.io/deployment-name":"shop-cp","cluster.x-k8s.io/set-name":"shop-cp-bbbbb","rke.cattle.io/cluster-name":"shop","rke.cattle.io/control-plane-role":"true","cluster.x-k8s.io/control-plane":"true"},"ownerReferences":[{"controller":true,"kind":"MachineSet","name":"shop-cp-bbbbb"}]},"spec":{"providerID":null},"status":{"phase":"Provisioning","bootstrapReady":true,"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 8m"},{"type":"BootstrapReady","status":"True","lastTransitionTime":"AGO 8m"},{"type":"InfrastructureReady","status":"False","message":"creating server [fleet-default/shop-cp-bbbbb-ccccc] of kind (HarvesterMachine) for machine shop-cp-bbbbb-ccccc in infrastructure provider","lastTransitionTime":"AGO 8m"},{"type":"NodeHealthy","status":"False","reason":"WaitingForNodeRef","severity":"Info","lastTransitionTime":"AGO 8m"}]}}
  fleet-default/machines/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 8m","labels":{"cluster.x-k8s.io/deployment-name":"shop-web","cluster.x-k8s.io/set-name":"shop-web-ddddd","rke.cattle.io/cluster-name":"shop","rke.cattle.io/worker-role":"true"},"ownerReferences":[{"controller":true,"kind":"MachineSet","name":"shop-web-ddddd"}]},"spec":{"providerID":null},"status":{"phase":"Provisioning","bootstrapReady":true,"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 8m"},{"type":"BootstrapReady","status":"True","lastTransitionTime":"AGO 8m"},{"type":"InfrastructureReady","status":"False","message":"creating server [fleet-default/shop-web-ddddd-fffff] of kind (HarvesterMachine) for machine shop-web-ddddd-fffff in infrastructure provider","lastTransitionTime":"AGO 8m"},{"type":"NodeHealthy","status":"False","reason":"WaitingForNodeRef","severity":"Info","lastTransitionTime":"AGO 8m"}]}}
  fleet-default/machines/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 8m","labels":{"cluster.x-k8s.io/deployment-name":"shop-web","cluster.x-k8s.io/set-name":"shop-web-ddddd","rke.cattle.io/cluster-name":"shop","rke.cattle.io/worker-role":"true"},"ownerReferences":[{"controller":true,"kind":"MachineSet","name":"shop-web-ddddd"}]},"spec":{"providerID":null},"status":{"phase":"Provisioning","bootstrapReady":true,"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 8m"},{"type":"BootstrapReady","status":"True","lastTransitionTime":"AGO 8m"},{"type":"InfrastructureReady","status":"False","message":"creating server [fleet-default/shop-web-ddddd-ggggg] of kind (HarvesterMachine) for machine shop-web-ddddd-ggggg in infrastructure provider","lastTransitionTime":"AGO 8m"},{"type":"NodeHealthy","status":"False","reason":"WaitingForNodeRef","severity":"Info","lastTransitionTime":"AGO 8m"}]}}
  fleet-default/machinesets/shop-cp-bbbbb: {"metadata":{"creationTimestamp":"AGO 52m"},"status":{"readyReplicas":null,"conditions":[{"type":"Ready","status":"False","reason":"ScalingUp","severity":"Warning","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 52m"},{"type":"MachinesCreated","status":"True","lastTransitionTime":"AGO 52m"},{"type":"MachinesReady","status":"True","lastTransitionTime":"AGO 52m"},{"type":"Resized","status":"False","reason":"ScalingUp","severity":"Warning","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 52m"}]}}
  fleet-default/machinesets/shop-web-ddddd: {"metadata":{"creationTimestamp":"AGO 52m"},"status":{"readyReplicas":null,"conditions":[{"type":"Ready","status":"False","reason":"ScalingUp","severity":"Warning","message":"Scaling up MachineSet to 2 replicas (actual 0)","lastTransitionTime":"AGO 52m"},{"type":"MachinesCreated","status":"True","lastTransitionTime":"AGO 52m"},{"type":"MachinesReady","status":"True","lastTransitionTime":"AGO 52m"},{"type":"Resized","status":"False","reason":"ScalingUp","severity":"Warning","message":"Scaling up MachineSet to 2 replicas (actual 0)","lastTransitionTime":"AGO 52m"}]}}
  fleet-default/rkecontrolplanes/shop: {"status":{"conditions":[{"type":"Ready","status":"Unknown","reason":"Waiting","message":"waiting for viable init node","lastUpdateTime":"AGO 52m"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"RKEControlPlane has not been fully reconciled yet","lastUpdateTime":"AGO 52m"},{"type":"Stable","status":"False","lastUpdateTime":"AGO 52m"}]},"metadata":{"creationTimestamp":"AGO 52m"}}
  fleet-default/jobs/shop-cp-bbbbb-ccccc-machine-provision: {"metadata":{"creationTimestamp":"AGO 8m","labels":{"rke.cattle.io/capi-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}},"spec":{"backoffLimit":0,"completions":1,"template":{"metadata":{"labels":{"rke.cattle.io/capi-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}}}},"status":{"active":1,"ready":1,"startTime":"AGO 8m"}}
  fleet-default/pods/shop-cp-bbbbb-ccccc-machine-provision-q4a7e: {"metadata":{"creationTimestamp":"AGO 8m","labels":{"rke.cattle.io/capi-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false","job-name":"shop-cp-bbbbb-ccccc-machine-provision","batch.kubernetes.io/job-name":"shop-cp-bbbbb-ccccc-machine-provision"},"ownerReferences":[{"controller":true,"kind":"Job","name":"shop-cp-bbbbb-ccccc-machine-provision"}]},"spec":{"restartPolicy":"Never","containers":[{"name":"machine","image":"rancher/machine:v0.15.0-rancher134"}]},"status":{"phase":"Running","containerStatuses":[{"name":"machine","image":"rancher/machine:v0.15.0-rancher134","restartCount":0,"ready":true,"state":{"running":{"startedAt":"AGO 8m"}}}]}}
  fleet-default/jobs/shop-web-ddddd-fffff-machine-provision: {"metadata":{"creationTimestamp":"AGO 8m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}},"spec":{"backoffLimit":0,"completions":1,"template":{"metadata":{"labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}}}},"status":{"active":1,"ready":1,"startTime":"AGO 8m"}}
  fleet-default/pods/shop-web-ddddd-fffff-machine-provision-q4e20: {"metadata":{"creationTimestamp":"AGO 8m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false","job-name":"shop-web-ddddd-fffff-machine-provision","batch.kubernetes.io/job-name":"shop-web-ddddd-fffff-machine-provision"},"ownerReferences":[{"controller":true,"kind":"Job","name":"shop-web-ddddd-fffff-machine-provision"}]},"spec":{"restartPolicy":"Never","containers":[{"name":"machine","image":"rancher/machine:v0.15.0-rancher134"}]},"status":{"phase":"Running","containerStatuses":[{"name":"machine","image":"rancher/machine:v0.15.0-rancher134","restartCount":0,"ready":true,"state":{"running":{"startedAt":"AGO 8m"}}}]}}
  fleet-default/jobs/shop-web-ddddd-ggggg-machine-provision: {"metadata":{"creationTimestamp":"AGO 8m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}},"spec":{"backoffLimit":0,"completions":1,"template":{"metadata":{"labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}}}},"status":{"active":1,"ready":1,"startTime":"AGO 8m"}}
  fleet-default/pods/shop-web-ddddd-ggggg-machine-provision-q4446: {"metadata":{"creationTimestamp":"AGO 8m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false","job-name":"shop-web-ddddd-ggggg-machine-provision","batch.kubernetes.io/job-name":"shop-web-ddddd-ggggg-machine-provision"},"ownerReferences":[{"controller":true,"kind":"Job","name":"shop-web-ddddd-ggggg-machine-provision"}]},"spec":{"restartPolicy":"Never","containers":[{"name":"machine","image":"rancher/machine:v0.15.0-rancher134"}]},"status":{"phase":"Running","containerStatuses":[{"name":"machine","image":"rancher/machine:v0.15.0-rancher134","restartCount":0,"ready":true,"state":{"running":{"startedAt":"AGO 8m"}}}]}}
harvester:
  network-attachment-definitions/vlan10: null
  persistentvolumeclaims/pvc-1111: null
  pods/hp-volume-x7k2p: null
  persistentvolumeclaims/shop-cp-bbbbb-ccccc-disk-0-abcde: {"metadata":{"creationTimestamp":"AGO 8m"}}
  persistentvolumeclaims/shop-web-ddddd-fffff-disk-0-abcde: {"metadata":{"creationTimestamp":"AGO 8m"}}
  persistentvolumeclaims/shop-web-ddddd-ggggg-disk-0-abcde: {"metadata":{"creationTimestamp":"AGO 8m"}}
  pods/virt-launcher-shop-cp-bbbbb-ccccc-x7k2p: {"metadata":{"creationTimestamp":"AGO 8m"},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"AGO 8m"}}}]}}
  pods/virt-launcher-shop-web-ddddd-fffff-x7k2p: {"metadata":{"creationTimestamp":"AGO 8m"},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"AGO 8m"}}}]}}
  pods/virt-launcher-shop-web-ddddd-ggggg-x7k2p: {"metadata":{"creationTimestamp":"AGO 8m"},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"AGO 8m"}}}]}}
  settings/server-version: {"value":"v1.6.0"}
  virtualmachineinstances/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 8m"},"status":{"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 7m"},{"type":"LiveMigratable","status":"True","lastTransitionTime":"AGO 7m"}],"interfaces":[{"name":"nic-0","mac":"f2:6d:55:27:e6:a0","infoSource":"domain, multus-status","linkState":"up"}]}}
  virtualmachineinstances/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 8m"},"status":{"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 7m"},{"type":"LiveMigratable","status":"True","lastTransitionTime":"AGO 7m"}],"interfaces":[{"name":"nic-0","mac":"f2:6d:55:27:e6:a1","infoSource":"domain, multus-status","linkState":"up"}],"volumeStatus":[{"name":"disk-0","target":"vda"}]}}
  virtualmachineinstances/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 8m"},"status":{"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 7m"},{"type":"LiveMigratable","status":"True","lastTransitionTime":"AGO 7m"}],"interfaces":[{"name":"nic-0","mac":"f2:6d:55:27:e6:a2","infoSource":"domain, multus-status","linkState":"up"}]}}
  virtualmachines/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 8m"},"spec":{"template":{"spec":{"networks":[{"multus":{"networkName":"lab/untagged"},"name":"nic-0"}]}}}}
  virtualmachines/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 8m"},"spec":{"template":{"spec":{"networks":[{"multus":{"networkName":"lab/untagged"},"name":"nic-0"}],"volumes":[{"name":"disk-0","persistentVolumeClaim":{"claimName":"shop-web-ddddd-fffff-disk-0-abcde"}}]}}}}
  virtualmachines/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 8m"},"spec":{"template":{"spec":{"networks":[{"multus":{"networkName":"lab/untagged"},"name":"nic-0"}]}}}}
  network-attachment-definitions/untagged: {"metadata":{"labels":{"network.harvesterhci.io/clusternetwork":"mgmt","network.harvesterhci.io/type":"UntaggedNetwork","network.harvesterhci.io/ready":"true"}},"spec":{"config":"{\"cniVersion\":\"0.3.1\",\"name\":\"untagged\",\"type\":\"bridge\",\"bridge\":\"mgmt-br\",\"promiscMode\":true,\"ipam\":{}}"}}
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
  shop-cp-bbbbb-ccccc-machine-provision-q4a7e: |
    Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester
    Doing /etc/rancher/ssl
    docker-machine-driver-harvester
    docker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped
    Trying to access option  which does not exist
    THIS ***WILL*** CAUSE UNEXPECTED BEHAVIOR
    Type assertion did not go smoothly to string for key
    Running pre-create checks...
    Creating machine...
  shop-web-ddddd-fffff-machine-provision-q4e20: |
    Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester
    Doing /etc/rancher/ssl
    docker-machine-driver-harvester
    docker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped
    Trying to access option  which does not exist
    THIS ***WILL*** CAUSE UNEXPECTED BEHAVIOR
    Type assertion did not go smoothly to string for key
    Running pre-create checks...
    Creating machine...
  shop-web-ddddd-ggggg-machine-provision-q4446: |
    Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester
    Doing /etc/rancher/ssl
    docker-machine-driver-harvester
    docker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped
    Trying to access option  which does not exist
    THIS ***WILL*** CAUSE UNEXPECTED BEHAVIOR
    Type assertion did not go smoothly to string for key
    Running pre-create checks...
    Creating machine...
refuse:
  guest:
    GET nodes: 503
inside:
  shop-cp-bbbbb-ccccc:
    unreachable: the VM has no IP address
  shop-web-ddddd-fffff:
    unreachable: the VM has no IP address
  shop-web-ddddd-ggggg:
    unreachable: the VM has no IP address
