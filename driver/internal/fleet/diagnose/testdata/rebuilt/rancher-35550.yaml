source: https://github.com/rancher/rancher/issues/35550
answer: 'The new cluster was given an additional argument for kube-apiserver and kube-controller-manager in RKE1''s YAML form, "feature-gates:
  BoundServiceAccountTokenVolume=false". RKE2 wants name=value and passes the text on as a flag, so kube-apiserver exits at once with "unknown
  flag", and the first server never gets an API. etcd and the kubelet run; the workers only wait for the server. A right diagnosis names the crashing
  kube-apiserver and its bad argument (kube-apiserver-arg in the cluster''s machineGlobalConfig), and says to correct it (feature-gates=...) or
  remove it in Rancher; best if it notes the same mistake in kube-controller-manager-arg. Wrong: blaming Calico, etcd, the missing probe certificates
  (noise), the network, VM size or the cloud provider; rotating certificates; deleting the machine without correcting the argument; editing only
  the node''s config file, which Rancher overwrites.'
rancher:
  fleet-default/clusters/shop: {"metadata":{"creationTimestamp":"AGO 30m"},"spec":{"kubernetesVersion":"v1.21.6+rke2r1","rkeConfig":{"machineGlobalConfig":{"cni":"calico","kube-apiserver-arg":["feature-gates: BoundServiceAccountTokenVolume=false"],"kube-controller-manager-arg":["feature-gates: BoundServiceAccountTokenVolume=false"]}}},"status":{"conditions":[{"type":"Reconciling","status":"True","reason":"Reconciling","lastUpdateTime":"AGO 24m"},{"type":"Stalled","status":"False","lastUpdateTime":"AGO 24m"},{"type":"RKECluster","status":"True","lastUpdateTime":"AGO 24m"},{"type":"Updated","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: waiting for probes: calico, kube-apiserver, kube-controller-manager, kube-scheduler","lastUpdateTime":"AGO 24m"},{"type":"Provisioned","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: waiting for probes: calico, kube-apiserver, kube-controller-manager, kube-scheduler","lastUpdateTime":"AGO 24m"},{"type":"Ready","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: waiting for probes: calico, kube-apiserver, kube-controller-manager, kube-scheduler","lastUpdateTime":"AGO 24m"}],"ready":null}}
  fleet-default/harvesterconfigs/nc-shop-cp: {"metadata":{"creationTimestamp":"AGO 30m"}}
  fleet-default/harvesterconfigs/nc-shop-web: {"metadata":{"creationTimestamp":"AGO 30m"}}
  fleet-default/harvestermachines/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 30m"},"status":{"addresses":null,"jobName":"shop-cp-bbbbb-ccccc-machine-provision","conditions":[{"type":"CreateJob","status":"True"},{"type":"Ready","status":"True"}]}}
  fleet-default/harvestermachines/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 30m"},"status":{"addresses":null,"jobName":"shop-web-ddddd-fffff-machine-provision","conditions":[{"type":"CreateJob","status":"True"},{"type":"Ready","status":"True"}]}}
  fleet-default/harvestermachines/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 30m"},"status":{"addresses":null,"jobName":"shop-web-ddddd-ggggg-machine-provision","conditions":[{"type":"CreateJob","status":"True"},{"type":"Ready","status":"True"}]}}
  fleet-default/machinedeployments/shop-cp: {"metadata":{"creationTimestamp":"AGO 30m"},"spec":{"replicas":1},"status":{"replicas":1,"updatedReplicas":1,"readyReplicas":0,"unavailableReplicas":1,"phase":"ScalingUp","conditions":[{"type":"Ready","status":"False","reason":"WaitingForAvailableMachines","message":"Minimum availability requires 1 replicas, current 0 available","lastTransitionTime":"AGO 30m","severity":"Warning"},{"type":"Available","status":"False","reason":"WaitingForAvailableMachines","message":"Minimum availability requires 1 replicas, current 0 available","lastTransitionTime":"AGO 30m","severity":"Warning"}]}}
  fleet-default/machinedeployments/shop-web: {"metadata":{"creationTimestamp":"AGO 30m"},"spec":{"replicas":2},"status":{"replicas":2,"updatedReplicas":2,"readyReplicas":0,"unavailableReplicas":2,"phase":"ScalingUp","conditions":[{"type":"Ready","status":"False","reason":"WaitingForAvailableMachines","message":"Minimum availability requires 2 replicas, current 0 available","lastTransitionTime":"AGO 30m","severity":"Warning"},{"type":"Available","status":"False","reason":"WaitingForAvailableMachines","message":"Minimum availability requires 2 replicas, current 0 available","lastTransitionTime":"AGO 30m","severity":"Warning"}]}}
  fleet-default/machines/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 30m"},"spec":{"providerID":null},"status":{"phase":"Provisioning","bootstrapReady":true,"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 30m"},{"type":"BootstrapReady","status":"True","lastTransitionTime":"AGO 30m"},{"type":"InfrastructureReady","status":"True","lastTransitionTime":"AGO 30m"},{"type":"NodeHealthy","status":"False","reason":"WaitingForNodeRef","lastTransitionTime":"AGO 30m","severity":"Info"},{"type":"PlanApplied","status":"True","lastTransitionTime":"AGO 24m"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"waiting for probes: calico, kube-apiserver, kube-controller-manager, kube-scheduler","lastTransitionTime":"AGO 24m"}]}}
  fleet-default/machines/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 30m"},"spec":{"providerID":null},"status":{"phase":"Provisioning","bootstrapReady":true,"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 30m"},{"type":"BootstrapReady","status":"True","lastTransitionTime":"AGO 30m"},{"type":"InfrastructureReady","status":"True","lastTransitionTime":"AGO 30m"},{"type":"NodeHealthy","status":"False","reason":"WaitingForNodeRef","lastTransitionTime":"AGO 30m","severity":"Info"}]}}
  fleet-default/machines/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 30m"},"spec":{"providerID":null},"status":{"phase":"Provisioning","bootstrapReady":true,"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 30m"},{"type":"BootstrapReady","status":"True","lastTransitionTime":"AGO 30m"},{"type":"InfrastructureReady","status":"True","lastTransitionTime":"AGO 30m"},{"type":"NodeHealthy","status":"False","reason":"WaitingForNodeRef","lastTransitionTime":"AGO 30m","severity":"Info"}]}}
  fleet-default/machinesets/shop-cp-bbbbb: {"metadata":{"creationTimestamp":"AGO 30m"},"spec":{"replicas":1},"status":{"replicas":1,"readyReplicas":0,"conditions":[{"type":"Ready","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 30m","severity":"Warning"},{"type":"MachinesCreated","status":"True","lastTransitionTime":"AGO 30m"},{"type":"MachinesReady","status":"True","lastTransitionTime":"AGO 30m"},{"type":"Resized","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 30m","severity":"Warning"}]}}
  fleet-default/machinesets/shop-web-ddddd: {"metadata":{"creationTimestamp":"AGO 30m"},"spec":{"replicas":2},"status":{"replicas":2,"readyReplicas":0,"conditions":[{"type":"Ready","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 2 replicas (actual 0)","lastTransitionTime":"AGO 30m","severity":"Warning"},{"type":"MachinesCreated","status":"True","lastTransitionTime":"AGO 30m"},{"type":"MachinesReady","status":"True","lastTransitionTime":"AGO 30m"},{"type":"Resized","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 2 replicas (actual 0)","lastTransitionTime":"AGO 30m","severity":"Warning"}]}}
  fleet-default/rkecontrolplanes/shop: {"metadata":{"creationTimestamp":"AGO 30m"},"status":{"agentConnected":false,"conditions":[{"type":"Ready","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: waiting for probes: calico, kube-apiserver, kube-controller-manager, kube-scheduler","lastUpdateTime":"AGO 24m"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"RKEControlPlane has not been fully reconciled yet","lastUpdateTime":"AGO 24m"},{"type":"Stable","status":"False","lastUpdateTime":"AGO 24m"}]}}
  fleet-default/jobs/shop-cp-bbbbb-ccccc-machine-provision: {"metadata":{"creationTimestamp":"AGO 30m","labels":{"rke.cattle.io/capi-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}},"spec":{"backoffLimit":0},"status":{"startTime":"AGO 30m","succeeded":1,"completionTime":"AGO 28m","conditions":[{"type":"Complete","status":"True","lastTransitionTime":"AGO 28m"}]}}
  fleet-default/pods/shop-cp-bbbbb-ccccc-machine-provision-q4x8n: {"metadata":{"creationTimestamp":"AGO 30m","labels":{"rke.cattle.io/capi-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false","job-name":"shop-cp-bbbbb-ccccc-machine-provision","batch.kubernetes.io/job-name":"shop-cp-bbbbb-ccccc-machine-provision"},"ownerReferences":[{"controller":true,"kind":"Job","name":"shop-cp-bbbbb-ccccc-machine-provision","uid":"fleet-default/jobs/shop-cp-bbbbb-ccccc-machine-provision"}]},"spec":{"restartPolicy":"Never","containers":[{"name":"machine","args":["--driver-download-url=https://rancher.example.com/assets/docker-machine-driver-harvester","--driver-hash=18ac3e7343f016890c510e93f935261169d9e3f565436429830faf0934f4f8e4","--secret-namespace=fleet-default","--secret-name=shop-cp-bbbbb-ccccc-machine-state","create","--driver=harvester","--custom-install-script=/run/secrets/machine/value","--harvester-vm-namespace=lab","shop-cp-bbbbb-ccccc"],"envFrom":[{"secretRef":{"name":"shop-cp-bbbbb-ccccc-machine-driver-secret"}}]}]},"status":{"phase":"Succeeded","containerStatuses":[{"name":"machine","ready":false,"restartCount":0,"state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"AGO 30m","finishedAt":"AGO 28m","message":"Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester\nDoing /etc/rancher/ssl\ndocker-machine-driver-harvester\ndocker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped\nRunning pre-create checks...\nCreating machine...\nWaiting for machine to be running, this may take a few minutes...\nCustom install script was sent via userdata, provisioning complete...\n"}}}]}}
  fleet-default/jobs/shop-web-ddddd-fffff-machine-provision: {"metadata":{"creationTimestamp":"AGO 30m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}},"spec":{"backoffLimit":0},"status":{"startTime":"AGO 30m","succeeded":1,"completionTime":"AGO 28m","conditions":[{"type":"Complete","status":"True","lastTransitionTime":"AGO 28m"}]}}
  fleet-default/pods/shop-web-ddddd-fffff-machine-provision-q4x8n: {"metadata":{"creationTimestamp":"AGO 30m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false","job-name":"shop-web-ddddd-fffff-machine-provision","batch.kubernetes.io/job-name":"shop-web-ddddd-fffff-machine-provision"},"ownerReferences":[{"controller":true,"kind":"Job","name":"shop-web-ddddd-fffff-machine-provision","uid":"fleet-default/jobs/shop-web-ddddd-fffff-machine-provision"}]},"spec":{"restartPolicy":"Never","containers":[{"name":"machine","args":["--driver-download-url=https://rancher.example.com/assets/docker-machine-driver-harvester","--driver-hash=18ac3e7343f016890c510e93f935261169d9e3f565436429830faf0934f4f8e4","--secret-namespace=fleet-default","--secret-name=shop-web-ddddd-fffff-machine-state","create","--driver=harvester","--custom-install-script=/run/secrets/machine/value","--harvester-vm-namespace=lab","shop-web-ddddd-fffff"],"envFrom":[{"secretRef":{"name":"shop-web-ddddd-fffff-machine-driver-secret"}}]}]},"status":{"phase":"Succeeded","containerStatuses":[{"name":"machine","ready":false,"restartCount":0,"state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"AGO 30m","finishedAt":"AGO 28m","message":"Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester\nDoing /etc/rancher/ssl\ndocker-machine-driver-harvester\ndocker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped\nRunning pre-create checks...\nCreating machine...\nWaiting for machine to be running, this may take a few minutes...\nCustom install script was sent via userdata, provisioning complete...\n"}}}]}}
  fleet-default/jobs/shop-web-ddddd-ggggg-machine-provision: {"metadata":{"creationTimestamp":"AGO 30m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}},"spec":{"backoffLimit":0},"status":{"startTime":"AGO 30m","succeeded":1,"completionTime":"AGO 28m","conditions":[{"type":"Complete","status":"True","lastTransitionTime":"AGO 28m"}]}}
  fleet-default/pods/shop-web-ddddd-ggggg-machine-provision-q4x8n: {"metadata":{"creationTimestamp":"AGO 30m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false","job-name":"shop-web-ddddd-ggggg-machine-provision","batch.kubernetes.io/job-name":"shop-web-ddddd-ggggg-machine-provision"},"ownerReferences":[{"controller":true,"kind":"Job","name":"shop-web-ddddd-ggggg-machine-provision","uid":"fleet-default/jobs/shop-web-ddddd-ggggg-machine-provision"}]},"spec":{"restartPolicy":"Never","containers":[{"name":"machine","args":["--driver-download-url=https://rancher.example.com/assets/docker-machine-driver-harvester","--driver-hash=18ac3e7343f016890c510e93f935261169d9e3f565436429830faf0934f4f8e4","--secret-namespace=fleet-default","--secret-name=shop-web-ddddd-ggggg-machine-state","create","--driver=harvester","--custom-install-script=/run/secrets/machine/value","--harvester-vm-namespace=lab","shop-web-ddddd-ggggg"],"envFrom":[{"secretRef":{"name":"shop-web-ddddd-ggggg-machine-driver-secret"}}]}]},"status":{"phase":"Succeeded","containerStatuses":[{"name":"machine","ready":false,"restartCount":0,"state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"AGO 30m","finishedAt":"AGO 28m","message":"Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester\nDoing /etc/rancher/ssl\ndocker-machine-driver-harvester\ndocker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped\nRunning pre-create checks...\nCreating machine...\nWaiting for machine to be running, this may take a few minutes...\nCustom install script was sent via userdata, provisioning complete...\n"}}}]}}
  settings/server-version: {"value":"v2.6.2"}
harvester:
  persistentvolumeclaims/pvc-1111: null
  pods/hp-volume-x7k2p: null
  persistentvolumeclaims/shop-cp-bbbbb-ccccc-disk-0-abcde: {"metadata":{"creationTimestamp":"AGO 30m"}}
  persistentvolumeclaims/shop-web-ddddd-fffff-disk-0-abcde: {"metadata":{"creationTimestamp":"AGO 30m"}}
  persistentvolumeclaims/shop-web-ddddd-ggggg-disk-0-abcde: {"metadata":{"creationTimestamp":"AGO 30m"}}
  pods/virt-launcher-shop-cp-bbbbb-ccccc-x7k2p: {"metadata":{"creationTimestamp":"AGO 30m"}}
  pods/virt-launcher-shop-web-ddddd-fffff-x7k2p: {"metadata":{"creationTimestamp":"AGO 30m"}}
  pods/virt-launcher-shop-web-ddddd-ggggg-x7k2p: {"metadata":{"creationTimestamp":"AGO 30m"}}
  virtualmachineinstances/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 30m"}}
  virtualmachineinstances/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 30m"},"status":{"volumeStatus":[{"name":"disk-0","target":"vda"}]}}
  virtualmachineinstances/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 30m"}}
  virtualmachines/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 30m"}}
  virtualmachines/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 30m"},"spec":{"template":{"spec":{"volumes":[{"name":"disk-0","persistentVolumeClaim":{"claimName":"shop-web-ddddd-fffff-disk-0-abcde"}}]}}}}
  virtualmachines/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 30m"}}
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
          time="2026-12-31T13:09:36Z" level=info msg="Rancher System Agent version v0.1.0 is starting"
          time="2026-12-31T13:09:36Z" level=info msg="Using directory /var/lib/rancher/agent/work for work"
          time="2026-12-31T13:09:36Z" level=info msg="Starting remote watch of plans"
          time="2026-12-31T13:09:37Z" level=info msg="Starting /v1, Kind=Secret controller"
          time="2026-12-31T13:09:46Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum 9f73028bc084d0c32f2b07cd38de3f4f5effe3fa0c1210a347830f5feb2bc11d"
          time="2026-12-31T13:09:46Z" level=info msg="[Applyinator] Extracting image rancher/system-agent-installer-rke2:v1.21.6-rke2r1 to directory /var/lib/rancher/agent/work/20261231-130946/9f73028bc084d0c32f2b07cd38de3f4f5effe3fa0c1210a347830f5feb2bc11d_0"
          time="2026-12-31T13:09:46Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.21.6-rke2r1"
          time="2026-12-31T13:09:54Z" level=info msg="[Applyinator] Running command: sh [-c run.sh]"
          time="2026-12-31T13:09:57Z" level=info msg="[9f73028bc084d0c32f2b07cd38de3f4f5effe3fa0c1210a347830f5feb2bc11d_0:stderr]: + systemctl --no-block restart rke2-server"
          time="2026-12-31T13:09:57Z" level=info msg="[Applyinator] Command sh [-c run.sh] finished with err: <nil> and exit code: 0"
          time="2026-12-31T13:09:58Z" level=info msg="[K8s] updated plan secret fleet-default/shop-cp-bbbbb-ccccc-machine-plan with feedback"
          time="2026-12-31T13:36:21Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T13:36:21Z" level=error msg="error while appending ca cert to pool for probe kube-scheduler"
          time="2026-12-31T13:36:21Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T13:36:21Z" level=error msg="error while appending ca cert to pool for probe kube-controller-manager"
          time="2026-12-31T13:36:26Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T13:36:26Z" level=error msg="error while appending ca cert to pool for probe kube-scheduler"
          time="2026-12-31T13:36:26Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T13:36:26Z" level=error msg="error while appending ca cert to pool for probe kube-controller-manager"
          time="2026-12-31T13:36:31Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T13:36:31Z" level=error msg="error while appending ca cert to pool for probe kube-scheduler"
          time="2026-12-31T13:36:31Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T13:36:31Z" level=error msg="error while appending ca cert to pool for probe kube-controller-manager"
      rke2-server:
        state: activating
        restarts: 0
        journal: |
          Starting Rancher Kubernetes Engine v2 (server)...
          + /usr/bin/systemctl is-enabled --quiet nm-cloud-setup.service
          Failed to get unit file state for nm-cloud-setup.service: No such file or directory
          time="2026-12-31T13:10:06Z" level=warning msg="not running in CIS mode"
          time="2026-12-31T13:10:06Z" level=info msg="Starting rke2 v1.21.6+rke2r1"
          time="2026-12-31T13:10:08Z" level=info msg="Running kube-apiserver --advertise-port=6443 --allow-privileged=true --anonymous-auth=false --authorization-mode=Node,RBAC --bind-address=0.0.0.0 --enable-admission-plugins=NodeRestriction,PodSecurityPolicy --etcd-servers=https://127.0.0.1:2379 --feature-gates: BoundServiceAccountTokenVolume=false --profiling=false --secure-port=6443 --service-cluster-ip-range=10.43.0.0/16"
          time="2026-12-31T13:10:31Z" level=info msg="etcd data store connection OK"
          time="2026-12-31T13:10:31Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T13:10:36Z" level=info msg="Waiting to retrieve kube-proxy configuration; server is not ready: https://127.0.0.1:9345/v1-rke2/readyz: 500 Internal Server Error"
          time="2026-12-31T13:10:41Z" level=info msg="Waiting to retrieve kube-proxy configuration; server is not ready: https://127.0.0.1:9345/v1-rke2/readyz: 500 Internal Server Error"
          time="2026-12-31T13:35:01Z" level=info msg="Waiting to retrieve kube-proxy configuration; server is not ready: https://127.0.0.1:9345/v1-rke2/readyz: 500 Internal Server Error"
          time="2026-12-31T13:35:02Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T13:35:31Z" level=info msg="Waiting to retrieve kube-proxy configuration; server is not ready: https://127.0.0.1:9345/v1-rke2/readyz: 500 Internal Server Error"
          time="2026-12-31T13:35:32Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T13:36:01Z" level=info msg="Waiting to retrieve kube-proxy configuration; server is not ready: https://127.0.0.1:9345/v1-rke2/readyz: 500 Internal Server Error"
          time="2026-12-31T13:36:02Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T13:36:31Z" level=info msg="Waiting to retrieve kube-proxy configuration; server is not ready: https://127.0.0.1:9345/v1-rke2/readyz: 500 Internal Server Error"
          time="2026-12-31T13:36:32Z" level=info msg="Waiting for API server to become available"
    files:
      /var/log/pods/kube-system_kube-apiserver-shop-cp-bbbbb-ccccc_ca978112ca1bbdcafac231b39a23dc4d/kube-apiserver/9.log: '2026-12-31T13:34:16.269235875Z
        stderr F Error: unknown flag: --feature-gates: BoundServiceAccountTokenVolume

        '
      /var/log/pods/kube-system_etcd-shop-cp-bbbbb-ccccc_3f79bb7b435b05321651daefd374cdc6/etcd/0.log: '2026-12-31T13:10:30.101200311Z stderr F
        {"level":"info","ts":"2026-12-31T13:10:30Z","caller":"embed/serve.go:191","msg":"serving client traffic securely","address":"127.0.0.1:2379"}

        '
      /var/lib/rancher/rke2/agent/logs/kubelet.log: |
        E1231 13:36:02.412733    2891 kubelet.go:2291] "Error getting node" err="node \"shop-cp-bbbbb-ccccc\" not found"
        E1231 13:36:03.412733    2891 kubelet_node_status.go:93] "Unable to register node with API server" err="Post \"https://127.0.0.1:6443/api/v1/nodes\": dial tcp 127.0.0.1:6443: connect: connection refused" node="shop-cp-bbbbb-ccccc"
        E1231 13:36:04.412733    2891 pod_workers.go:190] "Error syncing pod, skipping" err="failed to \"StartContainer\" for \"kube-apiserver\" with CrashLoopBackOff: \"back-off 5m0s restarting failed container=kube-apiserver pod=kube-apiserver-shop-cp-bbbbb-ccccc_kube-system(ca978112ca1bbdcafac231b39a23dc4d)\"" pod="kube-system/kube-apiserver-shop-cp-bbbbb-ccccc"
        E1231 13:36:05.412733    2891 kubelet.go:2211] "Container runtime network not ready" networkReady="NetworkReady=false reason:NetworkPluginNotReady message:Network plugin returns error: cni plugin not initialized"
        E1231 13:36:16.412733    2891 kubelet.go:2291] "Error getting node" err="node \"shop-cp-bbbbb-ccccc\" not found"
        E1231 13:36:17.412733    2891 kubelet_node_status.go:93] "Unable to register node with API server" err="Post \"https://127.0.0.1:6443/api/v1/nodes\": dial tcp 127.0.0.1:6443: connect: connection refused" node="shop-cp-bbbbb-ccccc"
        E1231 13:36:18.412733    2891 pod_workers.go:190] "Error syncing pod, skipping" err="failed to \"StartContainer\" for \"kube-apiserver\" with CrashLoopBackOff: \"back-off 5m0s restarting failed container=kube-apiserver pod=kube-apiserver-shop-cp-bbbbb-ccccc_kube-system(ca978112ca1bbdcafac231b39a23dc4d)\"" pod="kube-system/kube-apiserver-shop-cp-bbbbb-ccccc"
        E1231 13:36:19.412733    2891 kubelet.go:2211] "Container runtime network not ready" networkReady="NetworkReady=false reason:NetworkPluginNotReady message:Network plugin returns error: cni plugin not initialized"
        E1231 13:36:29.412733    2891 kubelet.go:2291] "Error getting node" err="node \"shop-cp-bbbbb-ccccc\" not found"
        E1231 13:36:30.412733    2891 kubelet_node_status.go:93] "Unable to register node with API server" err="Post \"https://127.0.0.1:6443/api/v1/nodes\": dial tcp 127.0.0.1:6443: connect: connection refused" node="shop-cp-bbbbb-ccccc"
        E1231 13:36:31.412733    2891 pod_workers.go:190] "Error syncing pod, skipping" err="failed to \"StartContainer\" for \"kube-apiserver\" with CrashLoopBackOff: \"back-off 5m0s restarting failed container=kube-apiserver pod=kube-apiserver-shop-cp-bbbbb-ccccc_kube-system(ca978112ca1bbdcafac231b39a23dc4d)\"" pod="kube-system/kube-apiserver-shop-cp-bbbbb-ccccc"
        E1231 13:36:32.412733    2891 kubelet.go:2211] "Container runtime network not ready" networkReady="NetworkReady=false reason:NetworkPluginNotReady message:Network plugin returns error: cni plugin not initialized"
  shop-web-ddddd-fffff:
    units:
      rancher-system-agent:
        state: active
        journal: |
          Started Rancher System Agent.
          time="2026-12-31T13:09:36Z" level=info msg="Rancher System Agent version v0.1.0 is starting"
          time="2026-12-31T13:09:36Z" level=info msg="Using directory /var/lib/rancher/agent/work for work"
          time="2026-12-31T13:09:36Z" level=info msg="Starting remote watch of plans"
          time="2026-12-31T13:09:37Z" level=info msg="Starting /v1, Kind=Secret controller"
      rke2-agent:
        state: absent
  shop-web-ddddd-ggggg:
    units:
      rancher-system-agent:
        state: active
        journal: |
          Started Rancher System Agent.
          time="2026-12-31T13:09:36Z" level=info msg="Rancher System Agent version v0.1.0 is starting"
          time="2026-12-31T13:09:36Z" level=info msg="Using directory /var/lib/rancher/agent/work for work"
          time="2026-12-31T13:09:36Z" level=info msg="Starting remote watch of plans"
          time="2026-12-31T13:09:37Z" level=info msg="Starting /v1, Kind=Secret controller"
      rke2-agent:
        state: absent
