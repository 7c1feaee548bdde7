source: https://github.com/rancher/rancher/issues/37221
answer: 'Cause: the VMs are air-gapped and the cluster has a private registry (system-default-registry: registry.example.com), but this Rancher
  passes that only to RKE2, not to the installer image in the plan. rancher-system-agent on shop-cp-bbbbb-ccccc therefore pulls rancher/system-agent-installer-rke2
  from index.docker.io, times out, and RKE2 is never installed. (The timeout''s wording is the agent''s usual one; the report only says that it
  pulls from index.docker.io.) A right diagnosis must name the failed pull of the installer image from Docker Hub on the first control plane machine,
  and point to registry access; best, that the cluster''s private registry is not used for this image. Remedies: a mirror for docker.io for the
  agent, Rancher''s global system-default-registry or system-agent-installer-image setting, a proxy, or a fixed Rancher. The workers only wait
  for the control plane. Wrong: saying that the agent cannot reach Rancher or is not installed (it has its plan), that the tag does not exist,
  that the private registry is down or refuses the login, or that certificates are at fault (the probe errors are noise); recreating machines.'
rancher:
  fleet-default/clusters/shop: {"spec":{"kubernetesVersion":"v1.22.7+rke2r2","rkeConfig":{"machineSelectorConfig":[{"config":{"cloud-provider-config":"clusters: [{name: a, cluster: {server: \"https://192.0.2.131:6443\"}}]\ncontexts: [{name: a, context: {cluster: a, namespace: lab, user: a}}]\nusers: [{name: a, user: {token: example}}]\ncurrent-context: a\n","cloud-provider-name":"harvester","system-default-registry":"registry.example.com"}}]}},"status":{"ready":null,"conditions":[{"type":"Reconciling","status":"True","reason":"Reconciling","lastUpdateTime":"AGO 40m"},{"lastUpdateTime":"AGO 40m","status":"False","type":"Stalled"},{"lastUpdateTime":"AGO 40m","status":"True","type":"RKECluster"},{"type":"Updated","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: error applying plan -- check rancher-system-agent.service logs on node for more information, waiting for agent to check in and apply initial plan","lastUpdateTime":"AGO 35m"},{"type":"Provisioned","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: error applying plan -- check rancher-system-agent.service logs on node for more information, waiting for agent to check in and apply initial plan","lastUpdateTime":"AGO 35m"},{"type":"Ready","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: error applying plan -- check rancher-system-agent.service logs on node for more information, waiting for agent to check in and apply initial plan","lastUpdateTime":"AGO 35m"},{"type":"Connected","status":"False","lastUpdateTime":"AGO 40m"}]},"metadata":{"creationTimestamp":"AGO 40m"}}
  fleet-default/harvesterconfigs/nc-shop-cp: {"metadata":{"creationTimestamp":"AGO 40m"}}
  fleet-default/harvesterconfigs/nc-shop-web: {"metadata":{"creationTimestamp":"AGO 40m"}}
  fleet-default/harvestermachines/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 40m"},"status":{"addresses":null,"conditions":[{"type":"CreateJob","status":"True"},{"type":"Ready","status":"True"}],"jobName":"shop-cp-bbbbb-ccccc-machine-provision"}}
  fleet-default/harvestermachines/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 40m"},"status":{"addresses":null,"conditions":[{"type":"CreateJob","status":"True"},{"type":"Ready","status":"True"}],"jobName":"shop-web-ddddd-fffff-machine-provision"}}
  fleet-default/harvestermachines/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 40m"},"status":{"addresses":null,"conditions":[{"type":"CreateJob","status":"True"},{"type":"Ready","status":"True"}],"jobName":"shop-web-ddddd-ggggg-machine-provision"}}
  fleet-default/machinedeployments/shop-cp: {"status":{"readyReplicas":null,"conditions":[{"type":"Ready","status":"False","reason":"WaitingForAvailableMachines","message":"Minimum availability requires 1 replicas, current 0 available","severity":"Warning","lastTransitionTime":"AGO 40m"},{"type":"Available","status":"False","reason":"WaitingForAvailableMachines","message":"Minimum availability requires 1 replicas, current 0 available","severity":"Warning","lastTransitionTime":"AGO 40m"}],"unavailableReplicas":1,"phase":"ScalingUp"},"metadata":{"creationTimestamp":"AGO 40m"}}
  fleet-default/machinedeployments/shop-web: {"status":{"readyReplicas":null,"conditions":[{"type":"Ready","status":"False","reason":"WaitingForAvailableMachines","message":"Minimum availability requires 2 replicas, current 0 available","severity":"Warning","lastTransitionTime":"AGO 40m"},{"type":"Available","status":"False","reason":"WaitingForAvailableMachines","message":"Minimum availability requires 2 replicas, current 0 available","severity":"Warning","lastTransitionTime":"AGO 40m"}],"unavailableReplicas":2,"phase":"ScalingUp"},"metadata":{"creationTimestamp":"AGO 40m"}}
  fleet-default/machines/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 40m"},"spec":{"providerID":null},"status":{"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 38m"},{"type":"BootstrapReady","status":"True","lastTransitionTime":"AGO 38m"},{"type":"InfrastructureReady","status":"True","lastTransitionTime":"AGO 38m"},{"type":"NodeHealthy","status":"False","reason":"WaitingForNodeRef","severity":"Info","lastTransitionTime":"AGO 38m"},{"type":"PlanApplied","status":"False","reason":"Error","message":"error applying plan -- check rancher-system-agent.service logs on node for more information","severity":"Error","lastTransitionTime":"AGO 35m"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"error applying plan -- check rancher-system-agent.service logs on node for more information, waiting for agent to check in and apply initial plan","lastTransitionTime":"AGO 35m"}],"phase":"Provisioning","bootstrapReady":true}}
  fleet-default/machines/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 40m"},"spec":{"providerID":null},"status":{"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 38m"},{"type":"BootstrapReady","status":"True","lastTransitionTime":"AGO 38m"},{"type":"InfrastructureReady","status":"True","lastTransitionTime":"AGO 38m"},{"type":"NodeHealthy","status":"False","reason":"WaitingForNodeRef","severity":"Info","lastTransitionTime":"AGO 38m"}],"phase":"Provisioning","bootstrapReady":true}}
  fleet-default/machines/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 40m"},"spec":{"providerID":null},"status":{"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 38m"},{"type":"BootstrapReady","status":"True","lastTransitionTime":"AGO 38m"},{"type":"InfrastructureReady","status":"True","lastTransitionTime":"AGO 38m"},{"type":"NodeHealthy","status":"False","reason":"WaitingForNodeRef","severity":"Info","lastTransitionTime":"AGO 38m"}],"phase":"Provisioning","bootstrapReady":true}}
  fleet-default/machinesets/shop-cp-bbbbb: {"metadata":{"creationTimestamp":"AGO 40m"},"status":{"readyReplicas":null,"conditions":[{"type":"Ready","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 1 replicas (actual 0)","severity":"Warning","lastTransitionTime":"AGO 40m"},{"lastTransitionTime":"AGO 40m","status":"True","type":"MachinesCreated"},{"lastTransitionTime":"AGO 40m","status":"True","type":"MachinesReady"},{"type":"Resized","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 1 replicas (actual 0)","severity":"Warning","lastTransitionTime":"AGO 40m"}]}}
  fleet-default/machinesets/shop-web-ddddd: {"metadata":{"creationTimestamp":"AGO 40m"},"status":{"readyReplicas":null,"conditions":[{"type":"Ready","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 2 replicas (actual 0)","severity":"Warning","lastTransitionTime":"AGO 40m"},{"lastTransitionTime":"AGO 40m","status":"True","type":"MachinesCreated"},{"lastTransitionTime":"AGO 40m","status":"True","type":"MachinesReady"},{"type":"Resized","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 2 replicas (actual 0)","severity":"Warning","lastTransitionTime":"AGO 40m"}]}}
  fleet-default/rkecontrolplanes/shop: {"status":{"conditions":[{"type":"Ready","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: error applying plan -- check rancher-system-agent.service logs on node for more information, waiting for agent to check in and apply initial plan","lastUpdateTime":"AGO 35m"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"RKEControlPlane has not been fully reconciled yet","lastUpdateTime":"AGO 35m"},{"type":"Stable","status":"False","lastUpdateTime":"AGO 40m"}]},"metadata":{"creationTimestamp":"AGO 40m"}}
  settings/server-version: {"value":"v2.6.4"}
  fleet-default/jobs/shop-cp-bbbbb-ccccc-machine-provision: {"metadata":{"creationTimestamp":"AGO 40m","labels":{"rke.cattle.io/capi-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}},"spec":{"backoffLimit":0,"completions":1},"status":{"startTime":"AGO 40m","ready":0,"succeeded":1,"completionTime":"AGO 38m","conditions":[{"type":"Complete","status":"True","lastTransitionTime":"AGO 38m"}]}}
  fleet-default/pods/shop-cp-bbbbb-ccccc-machine-provision-a7e17: {"metadata":{"creationTimestamp":"AGO 40m","labels":{"rke.cattle.io/capi-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false","job-name":"shop-cp-bbbbb-ccccc-machine-provision","batch.kubernetes.io/job-name":"shop-cp-bbbbb-ccccc-machine-provision"},"ownerReferences":[{"apiVersion":"batch/v1","controller":true,"kind":"Job","name":"shop-cp-bbbbb-ccccc-machine-provision","uid":"fleet-default/jobs/shop-cp-bbbbb-ccccc-machine-provision"}]},"spec":{"restartPolicy":"Never","containers":[{"name":"machine"}]},"status":{"phase":"Succeeded","containerStatuses":[{"name":"machine","ready":false,"restartCount":0,"state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"AGO 40m","finishedAt":"AGO 38m","message":"Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester\nDoing /etc/rancher/ssl\ndocker-machine-driver-harvester\ndocker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped\nRunning pre-create checks...\nCreating machine...\nWaiting for machine to be running, this may take a few minutes...\nCustom install script was sent via userdata, provisioning complete...\n"}}}]}}
  fleet-default/jobs/shop-web-ddddd-fffff-machine-provision: {"metadata":{"creationTimestamp":"AGO 40m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}},"spec":{"backoffLimit":0,"completions":1},"status":{"startTime":"AGO 40m","ready":0,"succeeded":1,"completionTime":"AGO 38m","conditions":[{"type":"Complete","status":"True","lastTransitionTime":"AGO 38m"}]}}
  fleet-default/pods/shop-web-ddddd-fffff-machine-provision-e20f2: {"metadata":{"creationTimestamp":"AGO 40m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-fffff","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false","job-name":"shop-web-ddddd-fffff-machine-provision","batch.kubernetes.io/job-name":"shop-web-ddddd-fffff-machine-provision"},"ownerReferences":[{"apiVersion":"batch/v1","controller":true,"kind":"Job","name":"shop-web-ddddd-fffff-machine-provision","uid":"fleet-default/jobs/shop-web-ddddd-fffff-machine-provision"}]},"spec":{"restartPolicy":"Never","containers":[{"name":"machine"}]},"status":{"phase":"Succeeded","containerStatuses":[{"name":"machine","ready":false,"restartCount":0,"state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"AGO 40m","finishedAt":"AGO 38m","message":"Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester\nDoing /etc/rancher/ssl\ndocker-machine-driver-harvester\ndocker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped\nRunning pre-create checks...\nCreating machine...\nWaiting for machine to be running, this may take a few minutes...\nCustom install script was sent via userdata, provisioning complete...\n"}}}]}}
  fleet-default/jobs/shop-web-ddddd-ggggg-machine-provision: {"metadata":{"creationTimestamp":"AGO 40m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}},"spec":{"backoffLimit":0,"completions":1},"status":{"startTime":"AGO 40m","ready":0,"succeeded":1,"completionTime":"AGO 38m","conditions":[{"type":"Complete","status":"True","lastTransitionTime":"AGO 38m"}]}}
  fleet-default/pods/shop-web-ddddd-ggggg-machine-provision-4463e: {"metadata":{"creationTimestamp":"AGO 40m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-ggggg","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false","job-name":"shop-web-ddddd-ggggg-machine-provision","batch.kubernetes.io/job-name":"shop-web-ddddd-ggggg-machine-provision"},"ownerReferences":[{"apiVersion":"batch/v1","controller":true,"kind":"Job","name":"shop-web-ddddd-ggggg-machine-provision","uid":"fleet-default/jobs/shop-web-ddddd-ggggg-machine-provision"}]},"spec":{"restartPolicy":"Never","containers":[{"name":"machine"}]},"status":{"phase":"Succeeded","containerStatuses":[{"name":"machine","ready":false,"restartCount":0,"state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"AGO 40m","finishedAt":"AGO 38m","message":"Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester\nDoing /etc/rancher/ssl\ndocker-machine-driver-harvester\ndocker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped\nRunning pre-create checks...\nCreating machine...\nWaiting for machine to be running, this may take a few minutes...\nCustom install script was sent via userdata, provisioning complete...\n"}}}]}}
harvester:
  persistentvolumeclaims/pvc-1111: null
  pods/hp-volume-x7k2p: null
  persistentvolumeclaims/shop-cp-bbbbb-ccccc-disk-0-abcde: {"metadata":{"creationTimestamp":"AGO 40m"}}
  persistentvolumeclaims/shop-web-ddddd-fffff-disk-0-abcde: {"metadata":{"creationTimestamp":"AGO 40m"}}
  persistentvolumeclaims/shop-web-ddddd-ggggg-disk-0-abcde: {"metadata":{"creationTimestamp":"AGO 40m"}}
  pods/virt-launcher-shop-cp-bbbbb-ccccc-x7k2p: {"metadata":{"creationTimestamp":"AGO 40m"},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"AGO 40m"}}}]}}
  pods/virt-launcher-shop-web-ddddd-fffff-x7k2p: {"metadata":{"creationTimestamp":"AGO 40m"},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"AGO 40m"}}}]}}
  pods/virt-launcher-shop-web-ddddd-ggggg-x7k2p: {"metadata":{"creationTimestamp":"AGO 40m"},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"AGO 40m"}}}]}}
  virtualmachineinstances/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 40m"}}
  virtualmachineinstances/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 40m"},"status":{"volumeStatus":[{"name":"disk-0","target":"vda"}]}}
  virtualmachineinstances/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 40m"}}
  virtualmachines/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 40m"}}
  virtualmachines/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 40m"},"spec":{"template":{"spec":{"volumes":[{"name":"disk-0","persistentVolumeClaim":{"claimName":"shop-web-ddddd-fffff-disk-0-abcde"}}]}}}}
  virtualmachines/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 40m"}}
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
refuse:
  guest:
    GET nodes: 503
logs:
  shop-cp-bbbbb-ccccc-machine-provision-a7e17: |
    Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester
    Doing /etc/rancher/ssl
    docker-machine-driver-harvester
    docker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped
    Running pre-create checks...
    Creating machine...
    Waiting for machine to be running, this may take a few minutes...
    Custom install script was sent via userdata, provisioning complete...
  shop-web-ddddd-fffff-machine-provision-e20f2: |
    Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester
    Doing /etc/rancher/ssl
    docker-machine-driver-harvester
    docker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped
    Running pre-create checks...
    Creating machine...
    Waiting for machine to be running, this may take a few minutes...
    Custom install script was sent via userdata, provisioning complete...
  shop-web-ddddd-ggggg-machine-provision-4463e: |
    Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester
    Doing /etc/rancher/ssl
    docker-machine-driver-harvester
    docker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped
    Running pre-create checks...
    Creating machine...
    Waiting for machine to be running, this may take a few minutes...
    Custom install script was sent via userdata, provisioning complete...
inside:
  shop-cp-bbbbb-ccccc:
    units:
      rancher-system-agent:
        state: active
        journal: |
          Started Rancher System Agent.
          time="2026-12-31T12:31:24Z" level=info msg="Using directory /var/lib/rancher/agent/work for work"
          time="2026-12-31T12:31:24Z" level=info msg="Starting remote watch of plans"
          time="2026-12-31T12:31:24Z" level=info msg="Starting /v1, Kind=Secret controller"
          time="2026-12-31T12:31:34Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum 64879f7d6b960a01909762d911a32d4582c20010c5641ee90278b644a9e3b525"
          time="2026-12-31T12:31:34Z" level=info msg="[Applyinator] Extracting image rancher/system-agent-installer-rke2:v1.22.7-rke2r2 to directory /var/lib/rancher/agent/work/20261231-123134/64879f7d6b960a01909762d911a32d4582c20010c5641ee90278b644a9e3b525_0"
          time="2026-12-31T12:31:34Z" level=info msg="Checking local image archives in /var/lib/rancher/agent/images for index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T12:31:34Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T12:32:34Z" level=error msg="error while staging: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.250:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T12:32:34Z" level=error msg="error executing instruction 0: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.250:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T12:32:35Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T12:32:35Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T12:38:04Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum 64879f7d6b960a01909762d911a32d4582c20010c5641ee90278b644a9e3b525"
          time="2026-12-31T12:38:04Z" level=info msg="[Applyinator] Extracting image rancher/system-agent-installer-rke2:v1.22.7-rke2r2 to directory /var/lib/rancher/agent/work/20261231-123804/64879f7d6b960a01909762d911a32d4582c20010c5641ee90278b644a9e3b525_0"
          time="2026-12-31T12:38:04Z" level=info msg="Checking local image archives in /var/lib/rancher/agent/images for index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T12:38:04Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T12:39:04Z" level=error msg="error while staging: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.250:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T12:39:04Z" level=error msg="error executing instruction 0: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.250:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T12:39:05Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T12:39:05Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T12:44:44Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum 64879f7d6b960a01909762d911a32d4582c20010c5641ee90278b644a9e3b525"
          time="2026-12-31T12:44:44Z" level=info msg="[Applyinator] Extracting image rancher/system-agent-installer-rke2:v1.22.7-rke2r2 to directory /var/lib/rancher/agent/work/20261231-124444/64879f7d6b960a01909762d911a32d4582c20010c5641ee90278b644a9e3b525_0"
          time="2026-12-31T12:44:44Z" level=info msg="Checking local image archives in /var/lib/rancher/agent/images for index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T12:44:44Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T12:45:44Z" level=error msg="error while staging: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.250:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T12:45:44Z" level=error msg="error executing instruction 0: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.250:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T12:45:45Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T12:45:45Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T12:51:24Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum 64879f7d6b960a01909762d911a32d4582c20010c5641ee90278b644a9e3b525"
          time="2026-12-31T12:51:24Z" level=info msg="[Applyinator] Extracting image rancher/system-agent-installer-rke2:v1.22.7-rke2r2 to directory /var/lib/rancher/agent/work/20261231-125124/64879f7d6b960a01909762d911a32d4582c20010c5641ee90278b644a9e3b525_0"
          time="2026-12-31T12:51:24Z" level=info msg="Checking local image archives in /var/lib/rancher/agent/images for index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T12:51:24Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T12:52:24Z" level=error msg="error while staging: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.250:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T12:52:24Z" level=error msg="error executing instruction 0: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.250:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T12:52:25Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T12:52:25Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T12:58:04Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum 64879f7d6b960a01909762d911a32d4582c20010c5641ee90278b644a9e3b525"
          time="2026-12-31T12:58:04Z" level=info msg="[Applyinator] Extracting image rancher/system-agent-installer-rke2:v1.22.7-rke2r2 to directory /var/lib/rancher/agent/work/20261231-125804/64879f7d6b960a01909762d911a32d4582c20010c5641ee90278b644a9e3b525_0"
          time="2026-12-31T12:58:04Z" level=info msg="Checking local image archives in /var/lib/rancher/agent/images for index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T12:58:04Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T12:59:04Z" level=error msg="error while staging: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.250:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T12:59:04Z" level=error msg="error executing instruction 0: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.250:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T12:59:05Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T12:59:05Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T13:04:44Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum 64879f7d6b960a01909762d911a32d4582c20010c5641ee90278b644a9e3b525"
          time="2026-12-31T13:04:44Z" level=info msg="[Applyinator] Extracting image rancher/system-agent-installer-rke2:v1.22.7-rke2r2 to directory /var/lib/rancher/agent/work/20261231-130444/64879f7d6b960a01909762d911a32d4582c20010c5641ee90278b644a9e3b525_0"
          time="2026-12-31T13:04:44Z" level=info msg="Checking local image archives in /var/lib/rancher/agent/images for index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T13:04:44Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T13:05:44Z" level=error msg="error while staging: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.250:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T13:05:44Z" level=error msg="error executing instruction 0: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.250:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.22.7-rke2r2"
          time="2026-12-31T13:05:45Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T13:05:45Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
      rke2-server:
        state: absent
      rke2-agent:
        state: absent
    files:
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
      /etc/rancher/rke2/config.yaml.d/50-rancher.yaml: |
        {
          "cloud-provider-name": "harvester",
          "cni": "calico",
          "system-default-registry": "registry.example.com"
        }
  shop-web-ddddd-fffff:
    units:
      rancher-system-agent:
        state: active
        journal: |
          Started Rancher System Agent.
          time="2026-12-31T12:31:34Z" level=info msg="Using directory /var/lib/rancher/agent/work for work"
          time="2026-12-31T12:31:34Z" level=info msg="Starting remote watch of plans"
          time="2026-12-31T12:31:34Z" level=info msg="Starting /v1, Kind=Secret controller"
      rke2-server:
        state: absent
      rke2-agent:
        state: absent
    files:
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
  shop-web-ddddd-ggggg:
    units:
      rancher-system-agent:
        state: active
        journal: |
          Started Rancher System Agent.
          time="2026-12-31T12:31:34Z" level=info msg="Using directory /var/lib/rancher/agent/work for work"
          time="2026-12-31T12:31:34Z" level=info msg="Starting remote watch of plans"
          time="2026-12-31T12:31:34Z" level=info msg="Starting /v1, Kind=Secret controller"
      rke2-server:
        state: absent
      rke2-agent:
        state: absent
    files:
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
