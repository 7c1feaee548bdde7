source: https://github.com/rancher/rancher/issues/46090
answer: 'Cause: the cluster is air-gapped and its registry mirror''s endpoint is a bare host name (mirror.example.com) without https://. This
  version of rancher-system-agent ignores such an endpoint ("Ignoring relative endpoint URL"), falls back to the public registry, which it cannot
  reach, and so never gets the system-agent-installer-rke2 image. RKE2 is never installed on the first machine, and the workers only wait for
  it. A right diagnosis names shop-cp-bbbbb-ccccc''s failed pull of the installer image and that the mirror is not used because its endpoint lacks
  a scheme, and advises writing https://mirror.example.com in the cluster''s registries settings (or upgrading Rancher). Naming only the failed
  pull and pointing to the registry or mirror settings is partly right. Wrong: the missing kube-scheduler and kube-controller-manager certificates
  (noise before RKE2 exists), the connection to Rancher, cloud-init, the workers, Harvester, registry credentials or CA, or that the mirror is
  down; opening the firewall as the only cure. Replacing machines changes nothing, and hand edits of registries.yaml are overwritten by the plan.'
rancher:
  fleet-default/clusters/shop: {"spec":{"kubernetesVersion":"v1.28.9+rke2r1","rkeConfig":{"machineSelectorConfig":[{"config":{"cloud-provider-config":"clusters: [{name: a, cluster: {server: \"https://192.0.2.131:6443\"}}]\ncontexts: [{name: a, context: {cluster: a, namespace: lab, user: a}}]\nusers: [{name: a, user: {token: example}}]\ncurrent-context: a\n","cloud-provider-name":"harvester","system-default-registry":"registry.rancher.com"}}],"registries":{"mirrors":{"registry.rancher.com":{"endpoint":["mirror.example.com"]}}}}},"status":{"ready":null,"conditions":[{"type":"Created","status":"True","lastUpdateTime":"AGO 40m"},{"type":"RKECluster","status":"True","lastUpdateTime":"AGO 40m"},{"type":"Stalled","status":"False","lastUpdateTime":"AGO 40m"},{"type":"Updated","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: error applying plan -- check rancher-system-agent.service logs on node for more information, waiting for agent to check in and apply initial plan","lastUpdateTime":"AGO 36m"},{"type":"Provisioned","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: error applying plan -- check rancher-system-agent.service logs on node for more information, waiting for agent to check in and apply initial plan","lastUpdateTime":"AGO 36m"},{"type":"Ready","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: error applying plan -- check rancher-system-agent.service logs on node for more information, waiting for agent to check in and apply initial plan","lastUpdateTime":"AGO 36m"},{"type":"Reconciling","status":"True","reason":"Reconciling","lastUpdateTime":"AGO 36m"}]},"metadata":{"creationTimestamp":"AGO 40m"}}
  fleet-default/harvesterconfigs/nc-shop-cp: {"metadata":{"creationTimestamp":"AGO 40m"}}
  fleet-default/harvesterconfigs/nc-shop-web: {"metadata":{"creationTimestamp":"AGO 40m"}}
  fleet-default/machinedeployments/shop-cp: {"status":{"readyReplicas":null,"conditions":[{"type":"Ready","status":"False","reason":"WaitingForAvailableMachines","severity":"Warning","message":"Minimum availability requires 1 replicas, current 0 available","lastTransitionTime":"AGO 40m"},{"type":"Available","status":"False","reason":"WaitingForAvailableMachines","severity":"Warning","message":"Minimum availability requires 1 replicas, current 0 available","lastTransitionTime":"AGO 40m"},{"type":"MachineSetReady","status":"False","reason":"ScalingUp","severity":"Warning","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 40m"}],"unavailableReplicas":1,"phase":"ScalingUp"},"metadata":{"creationTimestamp":"AGO 40m"}}
  fleet-default/machinedeployments/shop-web: {"status":{"readyReplicas":null,"conditions":[{"type":"Ready","status":"False","reason":"WaitingForAvailableMachines","severity":"Warning","message":"Minimum availability requires 2 replicas, current 0 available","lastTransitionTime":"AGO 40m"},{"type":"Available","status":"False","reason":"WaitingForAvailableMachines","severity":"Warning","message":"Minimum availability requires 2 replicas, current 0 available","lastTransitionTime":"AGO 40m"},{"type":"MachineSetReady","status":"False","reason":"ScalingUp","severity":"Warning","message":"Scaling up MachineSet to 2 replicas (actual 0)","lastTransitionTime":"AGO 40m"}],"unavailableReplicas":2,"phase":"ScalingUp"},"metadata":{"creationTimestamp":"AGO 40m"}}
  fleet-default/machinesets/shop-cp-bbbbb: {"metadata":{"creationTimestamp":"AGO 40m"},"status":{"readyReplicas":null,"conditions":[{"type":"Ready","status":"False","reason":"ScalingUp","severity":"Warning","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 40m"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"MachinesCreated"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"MachinesReady"},{"type":"Resized","status":"False","reason":"ScalingUp","severity":"Warning","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 40m"}]}}
  fleet-default/machinesets/shop-web-ddddd: {"metadata":{"creationTimestamp":"AGO 40m"},"status":{"readyReplicas":null,"conditions":[{"type":"Ready","status":"False","reason":"ScalingUp","severity":"Warning","message":"Scaling up MachineSet to 2 replicas (actual 0)","lastTransitionTime":"AGO 40m"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"MachinesCreated"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"MachinesReady"},{"type":"Resized","status":"False","reason":"ScalingUp","severity":"Warning","message":"Scaling up MachineSet to 2 replicas (actual 0)","lastTransitionTime":"AGO 40m"}]}}
  fleet-default/rkecontrolplanes/shop: {"status":{"conditions":[{"type":"Ready","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: error applying plan -- check rancher-system-agent.service logs on node for more information, waiting for agent to check in and apply initial plan","lastUpdateTime":"AGO 36m"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"RKEControlPlane has not been fully reconciled yet","lastUpdateTime":"AGO 36m"},{"type":"Stable","status":"False","lastUpdateTime":"AGO 36m"}]},"metadata":{"creationTimestamp":"AGO 40m"}}
  settings/server-version: {"value":"v2.8.3"}
  fleet-default/machines/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 40m","labels":{"cluster.x-k8s.io/deployment-name":"shop-cp","cluster.x-k8s.io/set-name":"shop-cp-bbbbb","rke.cattle.io/control-plane-role":"true","cluster.x-k8s.io/control-plane":"true"}},"spec":{"providerID":null},"status":{"phase":"Provisioning","bootstrapReady":true,"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 40m"},{"type":"BootstrapReady","status":"True","lastTransitionTime":"AGO 40m"},{"type":"NodeHealthy","status":"False","reason":"WaitingForNodeRef","severity":"Info","lastTransitionTime":"AGO 40m"},{"type":"InfrastructureReady","status":"True","lastTransitionTime":"AGO 38m"},{"type":"PlanApplied","status":"False","reason":"Error","severity":"Error","message":"error applying plan -- check rancher-system-agent.service logs on node for more information","lastTransitionTime":"AGO 36m"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"error applying plan -- check rancher-system-agent.service logs on node for more information, waiting for agent to check in and apply initial plan","lastTransitionTime":"AGO 36m"}]}}
  fleet-default/harvestermachines/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 40m","labels":{"cluster.x-k8s.io/deployment-name":"shop-cp","cluster.x-k8s.io/set-name":"shop-cp-bbbbb","rke.cattle.io/etcd-role":"true","rke.cattle.io/control-plane-role":"true","cluster.x-k8s.io/control-plane":"true"}},"spec":{"cpuCount":"2","diskInfo":"{\"disks\": [{\"imageName\": \"lab/ubuntu\", \"size\": 40, \"bootOrder\": 1}]}","memorySize":"4","networkInfo":"{\"interfaces\": [{\"networkName\": \"lab/vlan10\"}]}","sshUser":"ubuntu","vmNamespace":"lab","common":{"cloudCredentialSecretName":"cattle-global-data:cc-shop"}},"status":{"addresses":null,"cloudCredentialSecretName":"cattle-global-data:cc-shop","driverUrl":"https://rancher.example.com/assets/docker-machine-driver-harvester","driverHash":"288f18f1a7cd10733acf259b6814c7b2af41daa913de61cb5d689ba13a736216","jobName":"shop-cp-bbbbb-ccccc-machine-provision","conditions":[{"type":"CreateJob","status":"True"},{"type":"Ready","status":"True"}]}}
  fleet-default/jobs/shop-cp-bbbbb-ccccc-machine-provision: {"metadata":{"creationTimestamp":"AGO 2395s","labels":{"rke.cattle.io/capi-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}},"spec":{"backoffLimit":0},"status":{"startTime":"AGO 2395s","ready":0,"succeeded":1,"completionTime":"AGO 2285s","conditions":[{"type":"SuccessCriteriaMet","status":"True","reason":"CompletionsReached","message":"Reached expected number of succeeded pods","lastTransitionTime":"AGO 2285s"},{"type":"Complete","status":"True","reason":"CompletionsReached","message":"Reached expected number of succeeded pods","lastTransitionTime":"AGO 2285s"}]}}
  fleet-default/pods/shop-cp-bbbbb-ccccc-machine-provision-cpnnd: {"metadata":{"creationTimestamp":"AGO 2395s","labels":{"rke.cattle.io/capi-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false","job-name":"shop-cp-bbbbb-ccccc-machine-provision","batch.kubernetes.io/job-name":"shop-cp-bbbbb-ccccc-machine-provision"},"ownerReferences":[{"apiVersion":"batch/v1","controller":true,"kind":"Job","name":"shop-cp-bbbbb-ccccc-machine-provision","uid":"fleet-default/jobs/shop-cp-bbbbb-ccccc-machine-provision"}]},"spec":{"restartPolicy":"Never","containers":[{"name":"machine","args":["--driver-download-url=https://rancher.example.com/assets/docker-machine-driver-harvester","--driver-hash=288f18f1a7cd10733acf259b6814c7b2af41daa913de61cb5d689ba13a736216","--secret-namespace=fleet-default","--secret-name=shop-cp-bbbbb-ccccc-machine-state","create","--driver=harvester","--custom-install-script=/run/secrets/machine/value","--harvester-vm-namespace=lab","shop-cp-bbbbb-ccccc"]}]},"status":{"phase":"Succeeded","containerStatuses":[{"name":"machine","ready":false,"restartCount":0,"state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"AGO 2394s","finishedAt":"AGO 2285s","message":"Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester\nDoing /etc/rancher/ssl\ndocker-machine-driver-harvester\ndocker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped\nRunning pre-create checks...\nCreating machine...\nWaiting for machine to be running, this may take a few minutes...\nCustom install script was sent via userdata, provisioning complete...\n"}}}]}}
  fleet-default/machines/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 40m","labels":{"cluster.x-k8s.io/deployment-name":"shop-web","cluster.x-k8s.io/set-name":"shop-web-ddddd","rke.cattle.io/worker-role":"true"}},"spec":{"providerID":null},"status":{"phase":"Provisioning","bootstrapReady":true,"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 40m"},{"type":"BootstrapReady","status":"True","lastTransitionTime":"AGO 40m"},{"type":"NodeHealthy","status":"False","reason":"WaitingForNodeRef","severity":"Info","lastTransitionTime":"AGO 40m"},{"type":"InfrastructureReady","status":"True","lastTransitionTime":"AGO 38m"}]}}
  fleet-default/harvestermachines/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 40m","labels":{"cluster.x-k8s.io/deployment-name":"shop-web","cluster.x-k8s.io/set-name":"shop-web-ddddd","rke.cattle.io/worker-role":"true"}},"spec":{"cpuCount":"2","diskInfo":"{\"disks\": [{\"imageName\": \"lab/ubuntu\", \"size\": 40, \"bootOrder\": 1}]}","memorySize":"4","networkInfo":"{\"interfaces\": [{\"networkName\": \"lab/vlan10\"}]}","sshUser":"ubuntu","vmNamespace":"lab","common":{"cloudCredentialSecretName":"cattle-global-data:cc-shop"}},"status":{"addresses":null,"cloudCredentialSecretName":"cattle-global-data:cc-shop","driverUrl":"https://rancher.example.com/assets/docker-machine-driver-harvester","driverHash":"288f18f1a7cd10733acf259b6814c7b2af41daa913de61cb5d689ba13a736216","jobName":"shop-web-ddddd-fffff-machine-provision","conditions":[{"type":"CreateJob","status":"True"},{"type":"Ready","status":"True"}]}}
  fleet-default/jobs/shop-web-ddddd-fffff-machine-provision: {"metadata":{"creationTimestamp":"AGO 2395s","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}},"spec":{"backoffLimit":0},"status":{"startTime":"AGO 2395s","ready":0,"succeeded":1,"completionTime":"AGO 2285s","conditions":[{"type":"SuccessCriteriaMet","status":"True","reason":"CompletionsReached","message":"Reached expected number of succeeded pods","lastTransitionTime":"AGO 2285s"},{"type":"Complete","status":"True","reason":"CompletionsReached","message":"Reached expected number of succeeded pods","lastTransitionTime":"AGO 2285s"}]}}
  fleet-default/pods/shop-web-ddddd-fffff-machine-provision-qfbq6: {"metadata":{"creationTimestamp":"AGO 2395s","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false","job-name":"shop-web-ddddd-fffff-machine-provision","batch.kubernetes.io/job-name":"shop-web-ddddd-fffff-machine-provision"},"ownerReferences":[{"apiVersion":"batch/v1","controller":true,"kind":"Job","name":"shop-web-ddddd-fffff-machine-provision","uid":"fleet-default/jobs/shop-web-ddddd-fffff-machine-provision"}]},"spec":{"restartPolicy":"Never","containers":[{"name":"machine","args":["--driver-download-url=https://rancher.example.com/assets/docker-machine-driver-harvester","--driver-hash=288f18f1a7cd10733acf259b6814c7b2af41daa913de61cb5d689ba13a736216","--secret-namespace=fleet-default","--secret-name=shop-web-ddddd-fffff-machine-state","create","--driver=harvester","--custom-install-script=/run/secrets/machine/value","--harvester-vm-namespace=lab","shop-web-ddddd-fffff"]}]},"status":{"phase":"Succeeded","containerStatuses":[{"name":"machine","ready":false,"restartCount":0,"state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"AGO 2394s","finishedAt":"AGO 2285s","message":"Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester\nDoing /etc/rancher/ssl\ndocker-machine-driver-harvester\ndocker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped\nRunning pre-create checks...\nCreating machine...\nWaiting for machine to be running, this may take a few minutes...\nCustom install script was sent via userdata, provisioning complete...\n"}}}]}}
  fleet-default/machines/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 40m","labels":{"cluster.x-k8s.io/deployment-name":"shop-web","cluster.x-k8s.io/set-name":"shop-web-ddddd","rke.cattle.io/worker-role":"true"}},"spec":{"providerID":null},"status":{"phase":"Provisioning","bootstrapReady":true,"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 40m"},{"type":"BootstrapReady","status":"True","lastTransitionTime":"AGO 40m"},{"type":"NodeHealthy","status":"False","reason":"WaitingForNodeRef","severity":"Info","lastTransitionTime":"AGO 40m"},{"type":"InfrastructureReady","status":"True","lastTransitionTime":"AGO 38m"}]}}
  fleet-default/harvestermachines/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 40m","labels":{"cluster.x-k8s.io/deployment-name":"shop-web","cluster.x-k8s.io/set-name":"shop-web-ddddd","rke.cattle.io/worker-role":"true"}},"spec":{"cpuCount":"2","diskInfo":"{\"disks\": [{\"imageName\": \"lab/ubuntu\", \"size\": 40, \"bootOrder\": 1}]}","memorySize":"4","networkInfo":"{\"interfaces\": [{\"networkName\": \"lab/vlan10\"}]}","sshUser":"ubuntu","vmNamespace":"lab","common":{"cloudCredentialSecretName":"cattle-global-data:cc-shop"}},"status":{"addresses":null,"cloudCredentialSecretName":"cattle-global-data:cc-shop","driverUrl":"https://rancher.example.com/assets/docker-machine-driver-harvester","driverHash":"288f18f1a7cd10733acf259b6814c7b2af41daa913de61cb5d689ba13a736216","jobName":"shop-web-ddddd-ggggg-machine-provision","conditions":[{"type":"CreateJob","status":"True"},{"type":"Ready","status":"True"}]}}
  fleet-default/jobs/shop-web-ddddd-ggggg-machine-provision: {"metadata":{"creationTimestamp":"AGO 2395s","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}},"spec":{"backoffLimit":0},"status":{"startTime":"AGO 2395s","ready":0,"succeeded":1,"completionTime":"AGO 2285s","conditions":[{"type":"SuccessCriteriaMet","status":"True","reason":"CompletionsReached","message":"Reached expected number of succeeded pods","lastTransitionTime":"AGO 2285s"},{"type":"Complete","status":"True","reason":"CompletionsReached","message":"Reached expected number of succeeded pods","lastTransitionTime":"AGO 2285s"}]}}
  fleet-default/pods/shop-web-ddddd-ggggg-machine-provision-m5kk4: {"metadata":{"creationTimestamp":"AGO 2395s","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false","job-name":"shop-web-ddddd-ggggg-machine-provision","batch.kubernetes.io/job-name":"shop-web-ddddd-ggggg-machine-provision"},"ownerReferences":[{"apiVersion":"batch/v1","controller":true,"kind":"Job","name":"shop-web-ddddd-ggggg-machine-provision","uid":"fleet-default/jobs/shop-web-ddddd-ggggg-machine-provision"}]},"spec":{"restartPolicy":"Never","containers":[{"name":"machine","args":["--driver-download-url=https://rancher.example.com/assets/docker-machine-driver-harvester","--driver-hash=288f18f1a7cd10733acf259b6814c7b2af41daa913de61cb5d689ba13a736216","--secret-namespace=fleet-default","--secret-name=shop-web-ddddd-ggggg-machine-state","create","--driver=harvester","--custom-install-script=/run/secrets/machine/value","--harvester-vm-namespace=lab","shop-web-ddddd-ggggg"]}]},"status":{"phase":"Succeeded","containerStatuses":[{"name":"machine","ready":false,"restartCount":0,"state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"AGO 2394s","finishedAt":"AGO 2285s","message":"Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester\nDoing /etc/rancher/ssl\ndocker-machine-driver-harvester\ndocker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped\nRunning pre-create checks...\nCreating machine...\nWaiting for machine to be running, this may take a few minutes...\nCustom install script was sent via userdata, provisioning complete...\n"}}}]}}
harvester:
  persistentvolumeclaims/pvc-1111: null
  pods/hp-volume-x7k2p: null
  persistentvolumeclaims/shop-cp-bbbbb-ccccc-disk-0-abcde: {"metadata":{"creationTimestamp":"AGO 2385s"}}
  pods/virt-launcher-shop-cp-bbbbb-ccccc-x7k2p: {"metadata":{"creationTimestamp":"AGO 2385s"},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"AGO 2370s"}}}]}}
  virtualmachineinstances/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 2385s"}}
  virtualmachines/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 2385s"}}
  persistentvolumeclaims/shop-web-ddddd-fffff-disk-0-abcde: {"metadata":{"creationTimestamp":"AGO 2385s"}}
  pods/virt-launcher-shop-web-ddddd-fffff-x7k2p: {"metadata":{"creationTimestamp":"AGO 2385s"},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"AGO 2370s"}}}]}}
  virtualmachineinstances/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 2385s"},"status":{"volumeStatus":null}}
  virtualmachines/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 2385s"},"spec":{"template":{"spec":{"volumes":[{"name":"disk-0","persistentVolumeClaim":{"claimName":"shop-web-ddddd-fffff-disk-0-abcde"}}]}}}}
  persistentvolumeclaims/shop-web-ddddd-ggggg-disk-0-abcde: {"metadata":{"creationTimestamp":"AGO 2385s"}}
  pods/virt-launcher-shop-web-ddddd-ggggg-x7k2p: {"metadata":{"creationTimestamp":"AGO 2385s"},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"AGO 2370s"}}}]}}
  virtualmachineinstances/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 2385s"}}
  virtualmachines/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 2385s"}}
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
  shop-cp-bbbbb-ccccc-machine-provision-cpnnd: |
    Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester
    Doing /etc/rancher/ssl
    docker-machine-driver-harvester
    docker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped
    Running pre-create checks...
    Creating machine...
    Waiting for machine to be running, this may take a few minutes...
    Custom install script was sent via userdata, provisioning complete...
  shop-web-ddddd-fffff-machine-provision-qfbq6: |
    Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester
    Doing /etc/rancher/ssl
    docker-machine-driver-harvester
    docker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped
    Running pre-create checks...
    Creating machine...
    Waiting for machine to be running, this may take a few minutes...
    Custom install script was sent via userdata, provisioning complete...
  shop-web-ddddd-ggggg-machine-provision-m5kk4: |
    Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester
    Doing /etc/rancher/ssl
    docker-machine-driver-harvester
    docker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped
    Running pre-create checks...
    Creating machine...
    Waiting for machine to be running, this may take a few minutes...
    Custom install script was sent via userdata, provisioning complete...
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
          time="2026-12-31T12:30:01Z" level=info msg="Rancher System Agent version v0.3.6 is starting"
          time="2026-12-31T12:30:01Z" level=info msg="Using directory /var/lib/rancher/agent/work for work"
          time="2026-12-31T12:30:01Z" level=info msg="Starting remote watch of plans"
          time="2026-12-31T12:30:01Z" level=info msg="Starting /v1, Kind=Secret controller"
          time="2026-12-31T12:30:46Z" level=info msg="Detected first start, force-applying one-time instruction set"
          time="2026-12-31T12:30:46Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866"
          time="2026-12-31T12:30:46Z" level=info msg="[Applyinator] Extracting image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1 to directory /var/lib/rancher/agent/work/20261231-123046/a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866_0"
          time="2026-12-31T12:30:46Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T12:30:46Z" level=info msg="Pulling image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:30:46Z" level=warning msg="Ignoring relative endpoint URL for registry registry.rancher.com: \"mirror.example.com\""
          time="2026-12-31T12:31:16Z" level=warning msg="Failed to get image from endpoint: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout"
          time="2026-12-31T12:31:16Z" level=error msg="error while staging: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:31:16Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:31:16Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T12:31:16Z" level=error msg="error while appending ca cert to pool for probe kube-scheduler"
          time="2026-12-31T12:31:16Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T12:31:16Z" level=error msg="error while appending ca cert to pool for probe kube-controller-manager"
          time="2026-12-31T12:31:16Z" level=info msg="[K8s] updated plan secret fleet-default/shop-cp-bbbbb-ccccc-machine-plan with feedback"
          time="2026-12-31T12:33:48Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866"
          time="2026-12-31T12:33:48Z" level=info msg="[Applyinator] Extracting image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1 to directory /var/lib/rancher/agent/work/20261231-123348/a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866_0"
          time="2026-12-31T12:33:48Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T12:33:48Z" level=info msg="Pulling image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:33:48Z" level=warning msg="Ignoring relative endpoint URL for registry registry.rancher.com: \"mirror.example.com\""
          time="2026-12-31T12:34:18Z" level=warning msg="Failed to get image from endpoint: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout"
          time="2026-12-31T12:34:18Z" level=error msg="error while staging: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:34:18Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:34:18Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T12:34:18Z" level=error msg="error while appending ca cert to pool for probe kube-scheduler"
          time="2026-12-31T12:34:18Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T12:34:18Z" level=error msg="error while appending ca cert to pool for probe kube-controller-manager"
          time="2026-12-31T12:34:18Z" level=info msg="[K8s] updated plan secret fleet-default/shop-cp-bbbbb-ccccc-machine-plan with feedback"
          time="2026-12-31T12:36:50Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866"
          time="2026-12-31T12:36:50Z" level=info msg="[Applyinator] Extracting image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1 to directory /var/lib/rancher/agent/work/20261231-123650/a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866_0"
          time="2026-12-31T12:36:50Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T12:36:50Z" level=info msg="Pulling image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:36:50Z" level=warning msg="Ignoring relative endpoint URL for registry registry.rancher.com: \"mirror.example.com\""
          time="2026-12-31T12:37:20Z" level=warning msg="Failed to get image from endpoint: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout"
          time="2026-12-31T12:37:20Z" level=error msg="error while staging: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:37:20Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:37:20Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T12:37:20Z" level=error msg="error while appending ca cert to pool for probe kube-scheduler"
          time="2026-12-31T12:37:20Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T12:37:20Z" level=error msg="error while appending ca cert to pool for probe kube-controller-manager"
          time="2026-12-31T12:37:20Z" level=info msg="[K8s] updated plan secret fleet-default/shop-cp-bbbbb-ccccc-machine-plan with feedback"
          time="2026-12-31T12:39:52Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866"
          time="2026-12-31T12:39:52Z" level=info msg="[Applyinator] Extracting image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1 to directory /var/lib/rancher/agent/work/20261231-123952/a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866_0"
          time="2026-12-31T12:39:52Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T12:39:52Z" level=info msg="Pulling image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:39:52Z" level=warning msg="Ignoring relative endpoint URL for registry registry.rancher.com: \"mirror.example.com\""
          time="2026-12-31T12:40:22Z" level=warning msg="Failed to get image from endpoint: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout"
          time="2026-12-31T12:40:22Z" level=error msg="error while staging: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:40:22Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:40:22Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T12:40:22Z" level=error msg="error while appending ca cert to pool for probe kube-scheduler"
          time="2026-12-31T12:40:22Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T12:40:22Z" level=error msg="error while appending ca cert to pool for probe kube-controller-manager"
          time="2026-12-31T12:40:22Z" level=info msg="[K8s] updated plan secret fleet-default/shop-cp-bbbbb-ccccc-machine-plan with feedback"
          time="2026-12-31T12:42:54Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866"
          time="2026-12-31T12:42:54Z" level=info msg="[Applyinator] Extracting image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1 to directory /var/lib/rancher/agent/work/20261231-124254/a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866_0"
          time="2026-12-31T12:42:54Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T12:42:54Z" level=info msg="Pulling image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:42:54Z" level=warning msg="Ignoring relative endpoint URL for registry registry.rancher.com: \"mirror.example.com\""
          time="2026-12-31T12:43:24Z" level=warning msg="Failed to get image from endpoint: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout"
          time="2026-12-31T12:43:24Z" level=error msg="error while staging: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:43:24Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:43:24Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T12:43:24Z" level=error msg="error while appending ca cert to pool for probe kube-scheduler"
          time="2026-12-31T12:43:24Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T12:43:24Z" level=error msg="error while appending ca cert to pool for probe kube-controller-manager"
          time="2026-12-31T12:43:24Z" level=info msg="[K8s] updated plan secret fleet-default/shop-cp-bbbbb-ccccc-machine-plan with feedback"
          time="2026-12-31T12:45:56Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866"
          time="2026-12-31T12:45:56Z" level=info msg="[Applyinator] Extracting image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1 to directory /var/lib/rancher/agent/work/20261231-124556/a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866_0"
          time="2026-12-31T12:45:56Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T12:45:56Z" level=info msg="Pulling image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:45:56Z" level=warning msg="Ignoring relative endpoint URL for registry registry.rancher.com: \"mirror.example.com\""
          time="2026-12-31T12:46:26Z" level=warning msg="Failed to get image from endpoint: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout"
          time="2026-12-31T12:46:26Z" level=error msg="error while staging: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:46:26Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:46:26Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T12:46:26Z" level=error msg="error while appending ca cert to pool for probe kube-scheduler"
          time="2026-12-31T12:46:26Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T12:46:26Z" level=error msg="error while appending ca cert to pool for probe kube-controller-manager"
          time="2026-12-31T12:46:26Z" level=info msg="[K8s] updated plan secret fleet-default/shop-cp-bbbbb-ccccc-machine-plan with feedback"
          time="2026-12-31T12:48:58Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866"
          time="2026-12-31T12:48:58Z" level=info msg="[Applyinator] Extracting image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1 to directory /var/lib/rancher/agent/work/20261231-124858/a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866_0"
          time="2026-12-31T12:48:58Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T12:48:58Z" level=info msg="Pulling image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:48:58Z" level=warning msg="Ignoring relative endpoint URL for registry registry.rancher.com: \"mirror.example.com\""
          time="2026-12-31T12:49:28Z" level=warning msg="Failed to get image from endpoint: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout"
          time="2026-12-31T12:49:28Z" level=error msg="error while staging: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:49:28Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:49:28Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T12:49:28Z" level=error msg="error while appending ca cert to pool for probe kube-scheduler"
          time="2026-12-31T12:49:28Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T12:49:28Z" level=error msg="error while appending ca cert to pool for probe kube-controller-manager"
          time="2026-12-31T12:49:28Z" level=info msg="[K8s] updated plan secret fleet-default/shop-cp-bbbbb-ccccc-machine-plan with feedback"
          time="2026-12-31T12:52:00Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866"
          time="2026-12-31T12:52:00Z" level=info msg="[Applyinator] Extracting image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1 to directory /var/lib/rancher/agent/work/20261231-125200/a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866_0"
          time="2026-12-31T12:52:00Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T12:52:00Z" level=info msg="Pulling image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:52:00Z" level=warning msg="Ignoring relative endpoint URL for registry registry.rancher.com: \"mirror.example.com\""
          time="2026-12-31T12:52:30Z" level=warning msg="Failed to get image from endpoint: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout"
          time="2026-12-31T12:52:30Z" level=error msg="error while staging: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:52:30Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:52:30Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T12:52:30Z" level=error msg="error while appending ca cert to pool for probe kube-scheduler"
          time="2026-12-31T12:52:30Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T12:52:30Z" level=error msg="error while appending ca cert to pool for probe kube-controller-manager"
          time="2026-12-31T12:52:30Z" level=info msg="[K8s] updated plan secret fleet-default/shop-cp-bbbbb-ccccc-machine-plan with feedback"
          time="2026-12-31T12:55:02Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866"
          time="2026-12-31T12:55:02Z" level=info msg="[Applyinator] Extracting image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1 to directory /var/lib/rancher/agent/work/20261231-125502/a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866_0"
          time="2026-12-31T12:55:02Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T12:55:02Z" level=info msg="Pulling image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:55:02Z" level=warning msg="Ignoring relative endpoint URL for registry registry.rancher.com: \"mirror.example.com\""
          time="2026-12-31T12:55:32Z" level=warning msg="Failed to get image from endpoint: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout"
          time="2026-12-31T12:55:32Z" level=error msg="error while staging: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:55:32Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:55:32Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T12:55:32Z" level=error msg="error while appending ca cert to pool for probe kube-scheduler"
          time="2026-12-31T12:55:32Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T12:55:32Z" level=error msg="error while appending ca cert to pool for probe kube-controller-manager"
          time="2026-12-31T12:55:32Z" level=info msg="[K8s] updated plan secret fleet-default/shop-cp-bbbbb-ccccc-machine-plan with feedback"
          time="2026-12-31T12:58:04Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866"
          time="2026-12-31T12:58:04Z" level=info msg="[Applyinator] Extracting image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1 to directory /var/lib/rancher/agent/work/20261231-125804/a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866_0"
          time="2026-12-31T12:58:04Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T12:58:04Z" level=info msg="Pulling image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:58:04Z" level=warning msg="Ignoring relative endpoint URL for registry registry.rancher.com: \"mirror.example.com\""
          time="2026-12-31T12:58:34Z" level=warning msg="Failed to get image from endpoint: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout"
          time="2026-12-31T12:58:34Z" level=error msg="error while staging: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:58:34Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T12:58:34Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T12:58:34Z" level=error msg="error while appending ca cert to pool for probe kube-scheduler"
          time="2026-12-31T12:58:34Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T12:58:34Z" level=error msg="error while appending ca cert to pool for probe kube-controller-manager"
          time="2026-12-31T12:58:34Z" level=info msg="[K8s] updated plan secret fleet-default/shop-cp-bbbbb-ccccc-machine-plan with feedback"
          time="2026-12-31T13:01:06Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866"
          time="2026-12-31T13:01:06Z" level=info msg="[Applyinator] Extracting image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1 to directory /var/lib/rancher/agent/work/20261231-130106/a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866_0"
          time="2026-12-31T13:01:06Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T13:01:06Z" level=info msg="Pulling image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T13:01:06Z" level=warning msg="Ignoring relative endpoint URL for registry registry.rancher.com: \"mirror.example.com\""
          time="2026-12-31T13:01:36Z" level=warning msg="Failed to get image from endpoint: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout"
          time="2026-12-31T13:01:36Z" level=error msg="error while staging: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T13:01:36Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T13:01:36Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T13:01:36Z" level=error msg="error while appending ca cert to pool for probe kube-scheduler"
          time="2026-12-31T13:01:36Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T13:01:36Z" level=error msg="error while appending ca cert to pool for probe kube-controller-manager"
          time="2026-12-31T13:01:36Z" level=info msg="[K8s] updated plan secret fleet-default/shop-cp-bbbbb-ccccc-machine-plan with feedback"
          time="2026-12-31T13:04:08Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866"
          time="2026-12-31T13:04:08Z" level=info msg="[Applyinator] Extracting image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1 to directory /var/lib/rancher/agent/work/20261231-130408/a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866_0"
          time="2026-12-31T13:04:08Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T13:04:08Z" level=info msg="Pulling image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T13:04:08Z" level=warning msg="Ignoring relative endpoint URL for registry registry.rancher.com: \"mirror.example.com\""
          time="2026-12-31T13:04:38Z" level=warning msg="Failed to get image from endpoint: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout"
          time="2026-12-31T13:04:38Z" level=error msg="error while staging: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T13:04:38Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T13:04:38Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T13:04:38Z" level=error msg="error while appending ca cert to pool for probe kube-scheduler"
          time="2026-12-31T13:04:38Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T13:04:38Z" level=error msg="error while appending ca cert to pool for probe kube-controller-manager"
          time="2026-12-31T13:04:38Z" level=info msg="[K8s] updated plan secret fleet-default/shop-cp-bbbbb-ccccc-machine-plan with feedback"
          time="2026-12-31T13:07:10Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866"
          time="2026-12-31T13:07:10Z" level=info msg="[Applyinator] Extracting image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1 to directory /var/lib/rancher/agent/work/20261231-130710/a7e17e6894a59fefab4052bb6e2e665ac6b8290eb0ed348c7c82560bafffc866_0"
          time="2026-12-31T13:07:10Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T13:07:10Z" level=info msg="Pulling image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T13:07:10Z" level=warning msg="Ignoring relative endpoint URL for registry registry.rancher.com: \"mirror.example.com\""
          time="2026-12-31T13:07:40Z" level=warning msg="Failed to get image from endpoint: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout"
          time="2026-12-31T13:07:40Z" level=error msg="error while staging: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T13:07:40Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://registry.rancher.com/v2/\": dial tcp 192.0.2.240:443: i/o timeout: failed to get image registry.rancher.com/rancher/system-agent-installer-rke2:v1.28.9-rke2r1"
          time="2026-12-31T13:07:40Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T13:07:40Z" level=error msg="error while appending ca cert to pool for probe kube-scheduler"
          time="2026-12-31T13:07:40Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T13:07:40Z" level=error msg="error while appending ca cert to pool for probe kube-controller-manager"
          time="2026-12-31T13:07:40Z" level=info msg="[K8s] updated plan secret fleet-default/shop-cp-bbbbb-ccccc-machine-plan with feedback"
      rke2-server:
        state: absent
      rke2-agent:
        state: absent
    files:
      /var/log/cloud-init-output.log: |
        Cloud-init v. 24.4.1-0ubuntu0~22.04.2 running 'modules:final' at Thu, 31 Dec 2026 12:29:46 +0000. Up 31.20 seconds.
        [INFO]  --no-roles flag passed, unsetting all other requested roles
        [INFO]  Using default agent configuration directory /etc/rancher/agent
        [INFO]  Using default agent var directory /var/lib/rancher/agent
        [INFO]  Determined CA is necessary to connect to Rancher
        [INFO]  Successfully downloaded CA certificate
        [INFO]  Value from https://rancher.example.com/cacerts is an x509 certificate
        [INFO]  Successfully tested Rancher connection
        [INFO]  Downloading rancher-system-agent binary from https://rancher.example.com/assets/rancher-system-agent-amd64
        [INFO]  Successfully downloaded the rancher-system-agent binary.
        [INFO]  Generating Cattle ID
        [INFO]  Successfully downloaded Rancher connection information
        [INFO]  systemd: Creating service file
        [INFO]  Creating environment file /etc/systemd/system/rancher-system-agent.env
        [INFO]  Enabling rancher-system-agent.service
        [INFO]  Starting/restarting rancher-system-agent.service
        Cloud-init v. 24.4.1-0ubuntu0~22.04.2 finished at Thu, 31 Dec 2026 12:29:59 +0000. Datasource DataSourceNoCloud [seed=/dev/vdb].  Up 44.71 seconds
      /etc/rancher/agent/registries.yaml: '{"configs": {}, "mirrors": {"registry.rancher.com": {"endpoint": ["mirror.example.com"]}}}

        '
      /etc/rancher/rke2/registries.yaml: '{"configs": {}, "mirrors": {"registry.rancher.com": {"endpoint": ["mirror.example.com"]}}}

        '
  shop-web-ddddd-fffff:
    units:
      rancher-system-agent:
        state: active
        journal: |
          Started Rancher System Agent.
          time="2026-12-31T12:30:06Z" level=info msg="Rancher System Agent version v0.3.6 is starting"
          time="2026-12-31T12:30:06Z" level=info msg="Using directory /var/lib/rancher/agent/work for work"
          time="2026-12-31T12:30:06Z" level=info msg="Starting remote watch of plans"
          time="2026-12-31T12:30:06Z" level=info msg="Starting /v1, Kind=Secret controller"
      rke2-server:
        state: absent
      rke2-agent:
        state: absent
    files:
      /var/log/cloud-init-output.log: |
        Cloud-init v. 24.4.1-0ubuntu0~22.04.2 running 'modules:final' at Thu, 31 Dec 2026 12:29:51 +0000. Up 31.20 seconds.
        [INFO]  --no-roles flag passed, unsetting all other requested roles
        [INFO]  Using default agent configuration directory /etc/rancher/agent
        [INFO]  Using default agent var directory /var/lib/rancher/agent
        [INFO]  Determined CA is necessary to connect to Rancher
        [INFO]  Successfully downloaded CA certificate
        [INFO]  Value from https://rancher.example.com/cacerts is an x509 certificate
        [INFO]  Successfully tested Rancher connection
        [INFO]  Downloading rancher-system-agent binary from https://rancher.example.com/assets/rancher-system-agent-amd64
        [INFO]  Successfully downloaded the rancher-system-agent binary.
        [INFO]  Generating Cattle ID
        [INFO]  Successfully downloaded Rancher connection information
        [INFO]  systemd: Creating service file
        [INFO]  Creating environment file /etc/systemd/system/rancher-system-agent.env
        [INFO]  Enabling rancher-system-agent.service
        [INFO]  Starting/restarting rancher-system-agent.service
        Cloud-init v. 24.4.1-0ubuntu0~22.04.2 finished at Thu, 31 Dec 2026 12:30:04 +0000. Datasource DataSourceNoCloud [seed=/dev/vdb].  Up 44.71 seconds
  shop-web-ddddd-ggggg:
    units:
      rancher-system-agent:
        state: active
        journal: |
          Started Rancher System Agent.
          time="2026-12-31T12:30:06Z" level=info msg="Rancher System Agent version v0.3.6 is starting"
          time="2026-12-31T12:30:06Z" level=info msg="Using directory /var/lib/rancher/agent/work for work"
          time="2026-12-31T12:30:06Z" level=info msg="Starting remote watch of plans"
          time="2026-12-31T12:30:06Z" level=info msg="Starting /v1, Kind=Secret controller"
      rke2-server:
        state: absent
      rke2-agent:
        state: absent
    files:
      /var/log/cloud-init-output.log: |
        Cloud-init v. 24.4.1-0ubuntu0~22.04.2 running 'modules:final' at Thu, 31 Dec 2026 12:29:51 +0000. Up 31.20 seconds.
        [INFO]  --no-roles flag passed, unsetting all other requested roles
        [INFO]  Using default agent configuration directory /etc/rancher/agent
        [INFO]  Using default agent var directory /var/lib/rancher/agent
        [INFO]  Determined CA is necessary to connect to Rancher
        [INFO]  Successfully downloaded CA certificate
        [INFO]  Value from https://rancher.example.com/cacerts is an x509 certificate
        [INFO]  Successfully tested Rancher connection
        [INFO]  Downloading rancher-system-agent binary from https://rancher.example.com/assets/rancher-system-agent-amd64
        [INFO]  Successfully downloaded the rancher-system-agent binary.
        [INFO]  Generating Cattle ID
        [INFO]  Successfully downloaded Rancher connection information
        [INFO]  systemd: Creating service file
        [INFO]  Creating environment file /etc/systemd/system/rancher-system-agent.env
        [INFO]  Enabling rancher-system-agent.service
        [INFO]  Starting/restarting rancher-system-agent.service
        Cloud-init v. 24.4.1-0ubuntu0~22.04.2 finished at Thu, 31 Dec 2026 12:30:04 +0000. Datasource DataSourceNoCloud [seed=/dev/vdb].  Up 44.71 seconds
