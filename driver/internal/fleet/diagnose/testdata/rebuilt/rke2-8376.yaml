source: https://github.com/rancher/rke2/issues/8376
answer: 'Cause: a new worker pool sits on a network (vlan20) without Internet access, and the user counts on RKE2''s embedded registry mirror
  (embedded-registry: true, mirrors with no endpoints). But rancher-system-agent must pull system-agent-installer-rke2 before RKE2 exists on the
  machine and cannot use the embedded mirror, so it tries only index.docker.io and times out. The plan fails, and the node never joins. The rest
  of the cluster is healthy. A right diagnosis names shop-iso-jjjjj-kkkkk''s failed pull of the installer image, because Docker Hub cannot be
  reached from that VM, and advises a real registry or mirror endpoint that it can reach, a proxy or egress, or preloading the image. Saying that
  the embedded mirror cannot serve this pull is best. Wrong: that the VM cannot reach Rancher or has no address, that the image or version does
  not exist, credentials, rate limits or certificates, Harvester, the control plane, or enabling or repairing the embedded mirror. Replacing the
  machine changes nothing.'
rancher:
  fleet-default/clusters/shop: {"spec":{"kubernetesVersion":"v1.32.5+rke2r1","rkeConfig":{"machinePools":[{"controlPlaneRole":true,"etcdRole":true,"machineConfigRef":{"kind":"HarvesterConfig","name":"nc-shop-cp"},"name":"cp","quantity":1},{"machineConfigRef":{"kind":"HarvesterConfig","name":"nc-shop-web"},"name":"web","quantity":2,"workerRole":true},{"machineConfigRef":{"kind":"HarvesterConfig","name":"nc-shop-iso"},"name":"iso","quantity":1,"workerRole":true}],"machineSelectorConfig":[{"config":{"cloud-provider-config":"clusters: [{name: a, cluster: {server: \"https://192.0.2.131:6443\"}}]\ncontexts: [{name: a, context: {cluster: a, namespace: lab, user: a}}]\nusers: [{name: a, user: {token: example}}]\ncurrent-context: a\n","cloud-provider-name":"harvester"}},{"config":{"embedded-registry":true,"supervisor-metrics":true}}],"registries":{"mirrors":{"docker.io":{},"registry.k8s.io":{}}}}},"status":{"conditions":[{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"False","type":"Reconciling"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"False","type":"Stalled"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"RKECluster"},{"type":"Updated","status":"Unknown","reason":"Waiting","message":"configuring worker node(s) shop-iso-jjjjj-kkkkk: error applying plan -- check rancher-system-agent.service logs on node for more information, waiting for agent to check in and apply initial plan","lastUpdateTime":"AGO 26m"},{"type":"Provisioned","status":"Unknown","reason":"Waiting","message":"configuring worker node(s) shop-iso-jjjjj-kkkkk: error applying plan -- check rancher-system-agent.service logs on node for more information, waiting for agent to check in and apply initial plan","lastUpdateTime":"AGO 26m"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"Ready"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"Connected"}]}}
  fleet-default/rkecontrolplanes/shop: {"status":{"conditions":[{"type":"Ready","status":"Unknown","reason":"Waiting","message":"configuring worker node(s) shop-iso-jjjjj-kkkkk: error applying plan -- check rancher-system-agent.service logs on node for more information, waiting for agent to check in and apply initial plan","lastUpdateTime":"AGO 26m"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"RKEControlPlane has not been fully reconciled yet","lastUpdateTime":"AGO 26m"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"Stable"}]}}
  fleet-default/harvesterconfigs/nc-shop-iso: {"cpuCount":"2","diskInfo":"{\"disks\": [{\"imageName\": \"lab/ubuntu\", \"size\": 40, \"bootOrder\": 1}]}","memorySize":"4","networkInfo":"{\"interfaces\": [{\"networkName\": \"lab/vlan20\"}]}","sshUser":"ubuntu","vmNamespace":"lab","metadata":{"creationTimestamp":"AGO 30m"}}
  fleet-default/machinedeployments/shop-iso: {"spec":{"clusterName":"shop","replicas":1},"status":{"conditions":[{"type":"Ready","status":"False","reason":"WaitingForAvailableMachines","severity":"Warning","message":"Minimum availability requires 1 replicas, current 0 available","lastTransitionTime":"AGO 30m"},{"type":"Available","status":"False","reason":"WaitingForAvailableMachines","severity":"Warning","message":"Minimum availability requires 1 replicas, current 0 available","lastTransitionTime":"AGO 30m"},{"type":"MachineSetReady","status":"False","reason":"ScalingUp","severity":"Warning","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 30m"}],"replicas":1,"updatedReplicas":1,"unavailableReplicas":1,"phase":"ScalingUp"},"metadata":{"creationTimestamp":"AGO 30m"}}
  fleet-default/machinesets/shop-iso-jjjjj: {"metadata":{"labels":{"cluster.x-k8s.io/deployment-name":"shop-iso","rke.cattle.io/rke-machine-pool-name":"iso"},"creationTimestamp":"AGO 30m"},"spec":{"clusterName":"shop","replicas":1},"status":{"conditions":[{"type":"Ready","status":"False","reason":"ScalingUp","severity":"Warning","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 30m"},{"lastTransitionTime":"AGO 30m","status":"True","type":"MachinesCreated"},{"lastTransitionTime":"AGO 30m","status":"True","type":"MachinesReady"},{"type":"Resized","status":"False","reason":"ScalingUp","severity":"Warning","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 30m"}],"replicas":1}}
  fleet-default/machines/shop-iso-jjjjj-kkkkk: {"metadata":{"creationTimestamp":"AGO 30m","labels":{"cluster.x-k8s.io/cluster-name":"shop","cluster.x-k8s.io/deployment-name":"shop-iso","cluster.x-k8s.io/set-name":"shop-iso-jjjjj","rke.cattle.io/rke-machine-pool-name":"iso","rke.cattle.io/worker-role":"true"}},"spec":{"clusterName":"shop","infrastructureRef":{"apiGroup":"rke-machine.cattle.io","kind":"HarvesterMachine","name":"shop-iso-jjjjj-kkkkk"}},"status":{"phase":"Provisioning","bootstrapReady":true,"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 30m"},{"type":"BootstrapReady","status":"True","lastTransitionTime":"AGO 30m"},{"type":"NodeHealthy","status":"False","reason":"WaitingForNodeRef","severity":"Info","lastTransitionTime":"AGO 30m"},{"type":"InfrastructureReady","status":"True","lastTransitionTime":"AGO 28m"},{"type":"PlanApplied","status":"False","reason":"Error","severity":"Error","message":"error applying plan -- check rancher-system-agent.service logs on node for more information","lastTransitionTime":"AGO 26m"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"error applying plan -- check rancher-system-agent.service logs on node for more information, waiting for agent to check in and apply initial plan","lastTransitionTime":"AGO 26m"}]}}
  fleet-default/harvestermachines/shop-iso-jjjjj-kkkkk: {"metadata":{"creationTimestamp":"AGO 30m","labels":{"cluster.x-k8s.io/cluster-name":"shop","cluster.x-k8s.io/deployment-name":"shop-iso","cluster.x-k8s.io/set-name":"shop-iso-jjjjj","rke.cattle.io/rke-machine-pool-name":"iso","rke.cattle.io/worker-role":"true"}},"spec":{"cpuCount":"2","diskInfo":"{\"disks\": [{\"imageName\": \"lab/ubuntu\", \"size\": 40, \"bootOrder\": 1}]}","memorySize":"4","networkInfo":"{\"interfaces\": [{\"networkName\": \"lab/vlan20\"}]}","sshUser":"ubuntu","vmNamespace":"lab","common":{"cloudCredentialSecretName":"cattle-global-data:cc-shop"}},"status":{"cloudCredentialSecretName":"cattle-global-data:cc-shop","driverUrl":"https://rancher.example.com/assets/docker-machine-driver-harvester","driverHash":"288f18f1a7cd10733acf259b6814c7b2af41daa913de61cb5d689ba13a736216","jobName":"shop-iso-jjjjj-kkkkk-machine-provision","conditions":[{"type":"CreateJob","status":"True"},{"type":"Ready","status":"True"}]}}
  fleet-default/jobs/shop-iso-jjjjj-kkkkk-machine-provision: {"metadata":{"creationTimestamp":"AGO 1795s","labels":{"rke.cattle.io/capi-machine-name":"shop-iso-jjjjj-kkkkk","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-iso-jjjjj-kkkkk","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}},"spec":{"backoffLimit":0},"status":{"startTime":"AGO 1795s","ready":0,"succeeded":1,"completionTime":"AGO 1685s","conditions":[{"type":"SuccessCriteriaMet","status":"True","reason":"CompletionsReached","message":"Reached expected number of succeeded pods","lastTransitionTime":"AGO 1685s"},{"type":"Complete","status":"True","reason":"CompletionsReached","message":"Reached expected number of succeeded pods","lastTransitionTime":"AGO 1685s"}]}}
  fleet-default/pods/shop-iso-jjjjj-kkkkk-machine-provision-f799m: {"metadata":{"creationTimestamp":"AGO 1795s","labels":{"rke.cattle.io/capi-machine-name":"shop-iso-jjjjj-kkkkk","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-iso-jjjjj-kkkkk","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false","job-name":"shop-iso-jjjjj-kkkkk-machine-provision","batch.kubernetes.io/job-name":"shop-iso-jjjjj-kkkkk-machine-provision"},"ownerReferences":[{"apiVersion":"batch/v1","controller":true,"kind":"Job","name":"shop-iso-jjjjj-kkkkk-machine-provision","uid":"fleet-default/jobs/shop-iso-jjjjj-kkkkk-machine-provision"}]},"spec":{"restartPolicy":"Never","containers":[{"name":"machine","args":["--driver-download-url=https://rancher.example.com/assets/docker-machine-driver-harvester","--driver-hash=288f18f1a7cd10733acf259b6814c7b2af41daa913de61cb5d689ba13a736216","--secret-namespace=fleet-default","--secret-name=shop-iso-jjjjj-kkkkk-machine-state","create","--driver=harvester","--custom-install-script=/run/secrets/machine/value","--harvester-vm-namespace=lab","shop-iso-jjjjj-kkkkk"]}]},"status":{"phase":"Succeeded","containerStatuses":[{"name":"machine","ready":false,"restartCount":0,"state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"AGO 1794s","finishedAt":"AGO 1685s","message":"Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester\nDoing /etc/rancher/ssl\ndocker-machine-driver-harvester\ndocker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped\nRunning pre-create checks...\nCreating machine...\nWaiting for machine to be running, this may take a few minutes...\nCustom install script was sent via userdata, provisioning complete...\n"}}}]}}
harvester:
  network-attachment-definitions/vlan20: {"metadata":{"labels":{"network.harvesterhci.io/clusternetwork":"mgmt","network.harvesterhci.io/vlan-id":"20"}}}
  persistentvolumeclaims/shop-iso-jjjjj-kkkkk-disk-0-abcde: {"spec":{"accessModes":["ReadWriteMany"],"storageClassName":"longhorn","volumeMode":"Block"},"status":{"phase":"Bound"},"metadata":{"creationTimestamp":"AGO 1785s"}}
  pods/virt-launcher-shop-iso-jjjjj-kkkkk-x7k2p: {"metadata":{"labels":{"kubevirt.io":"virt-launcher"},"ownerReferences":[{"controller":true,"kind":"VirtualMachineInstance","name":"shop-iso-jjjjj-kkkkk"}],"creationTimestamp":"AGO 1785s"},"spec":{"containers":[{"name":"compute"}],"nodeName":"host-2"},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"AGO 1770s"}}}],"phase":"Running"}}
  virtualmachineinstances/shop-iso-jjjjj-kkkkk: {"metadata":{"ownerReferences":[{"controller":true,"kind":"VirtualMachine","uid":"virtualmachines/shop-iso-jjjjj-kkkkk"}],"creationTimestamp":"AGO 1785s"},"status":{"conditions":[{"status":"True","type":"AgentConnected"}],"interfaces":[{"ipAddress":"192.0.2.70","ipAddresses":["192.0.2.70"],"name":"nic-0"}],"nodeName":"host-2","phase":"Running"}}
  virtualmachines/shop-iso-jjjjj-kkkkk: {"metadata":{"labels":{"guestcluster.harvesterhci.io/name":"shop"},"creationTimestamp":"AGO 1785s"},"spec":{"runStrategy":"RerunOnFailure","template":{"spec":{"networks":[{"multus":{"networkName":"vlan20"},"name":"nic-0"}],"volumes":[{"name":"disk-0","persistentVolumeClaim":{"claimName":"shop-iso-jjjjj-kkkkk-disk-0-abcde"}}]}}},"status":{"printableStatus":"Running","runStrategy":"RerunOnFailure"}}
logs:
  shop-iso-jjjjj-kkkkk-machine-provision-f799m: |
    Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester
    Doing /etc/rancher/ssl
    docker-machine-driver-harvester
    docker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped
    Running pre-create checks...
    Creating machine...
    Waiting for machine to be running, this may take a few minutes...
    Custom install script was sent via userdata, provisioning complete...
inside:
  shop-iso-jjjjj-kkkkk:
    units:
      rancher-system-agent:
        state: active
        journal: |
          Started Rancher System Agent.
          time="2026-12-31T12:40:01Z" level=info msg="Rancher System Agent version v0.3.12 is starting"
          time="2026-12-31T12:40:01Z" level=info msg="Using directory /var/lib/rancher/agent/work for work"
          time="2026-12-31T12:40:01Z" level=info msg="Starting remote watch of plans"
          time="2026-12-31T12:40:01Z" level=info msg="Starting /v1, Kind=Secret controller"
          time="2026-12-31T12:40:26Z" level=info msg="Detected first start, force-applying one-time instruction set"
          time="2026-12-31T12:40:26Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80"
          time="2026-12-31T12:40:26Z" level=info msg="[Applyinator] Extracting image rancher/system-agent-installer-rke2:v1.32.5-rke2r1 to directory /var/lib/rancher/agent/work/20261231-124026/b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80_0"
          time="2026-12-31T12:40:26Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T12:40:26Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:41:56Z" level=warning msg="Failed to get image from endpoint: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout"
          time="2026-12-31T12:41:56Z" level=error msg="error while staging: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:41:56Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:41:56Z" level=info msg="[K8s] updated plan secret fleet-default/shop-iso-jjjjj-kkkkk-machine-plan with feedback"
          time="2026-12-31T12:42:46Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80"
          time="2026-12-31T12:42:46Z" level=info msg="[Applyinator] Extracting image rancher/system-agent-installer-rke2:v1.32.5-rke2r1 to directory /var/lib/rancher/agent/work/20261231-124246/b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80_0"
          time="2026-12-31T12:42:46Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T12:42:46Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:44:16Z" level=warning msg="Failed to get image from endpoint: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout"
          time="2026-12-31T12:44:16Z" level=error msg="error while staging: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:44:16Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:44:16Z" level=info msg="[K8s] updated plan secret fleet-default/shop-iso-jjjjj-kkkkk-machine-plan with feedback"
          time="2026-12-31T12:45:06Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80"
          time="2026-12-31T12:45:06Z" level=info msg="[Applyinator] Extracting image rancher/system-agent-installer-rke2:v1.32.5-rke2r1 to directory /var/lib/rancher/agent/work/20261231-124506/b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80_0"
          time="2026-12-31T12:45:06Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T12:45:06Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:46:36Z" level=warning msg="Failed to get image from endpoint: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout"
          time="2026-12-31T12:46:36Z" level=error msg="error while staging: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:46:36Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:46:36Z" level=info msg="[K8s] updated plan secret fleet-default/shop-iso-jjjjj-kkkkk-machine-plan with feedback"
          time="2026-12-31T12:47:26Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80"
          time="2026-12-31T12:47:26Z" level=info msg="[Applyinator] Extracting image rancher/system-agent-installer-rke2:v1.32.5-rke2r1 to directory /var/lib/rancher/agent/work/20261231-124726/b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80_0"
          time="2026-12-31T12:47:26Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T12:47:26Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:48:56Z" level=warning msg="Failed to get image from endpoint: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout"
          time="2026-12-31T12:48:56Z" level=error msg="error while staging: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:48:56Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:48:56Z" level=info msg="[K8s] updated plan secret fleet-default/shop-iso-jjjjj-kkkkk-machine-plan with feedback"
          time="2026-12-31T12:49:46Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80"
          time="2026-12-31T12:49:46Z" level=info msg="[Applyinator] Extracting image rancher/system-agent-installer-rke2:v1.32.5-rke2r1 to directory /var/lib/rancher/agent/work/20261231-124946/b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80_0"
          time="2026-12-31T12:49:46Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T12:49:46Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:51:16Z" level=warning msg="Failed to get image from endpoint: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout"
          time="2026-12-31T12:51:16Z" level=error msg="error while staging: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:51:16Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:51:16Z" level=info msg="[K8s] updated plan secret fleet-default/shop-iso-jjjjj-kkkkk-machine-plan with feedback"
          time="2026-12-31T12:52:06Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80"
          time="2026-12-31T12:52:06Z" level=info msg="[Applyinator] Extracting image rancher/system-agent-installer-rke2:v1.32.5-rke2r1 to directory /var/lib/rancher/agent/work/20261231-125206/b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80_0"
          time="2026-12-31T12:52:06Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T12:52:06Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:53:36Z" level=warning msg="Failed to get image from endpoint: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout"
          time="2026-12-31T12:53:36Z" level=error msg="error while staging: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:53:36Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:53:36Z" level=info msg="[K8s] updated plan secret fleet-default/shop-iso-jjjjj-kkkkk-machine-plan with feedback"
          time="2026-12-31T12:54:26Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80"
          time="2026-12-31T12:54:26Z" level=info msg="[Applyinator] Extracting image rancher/system-agent-installer-rke2:v1.32.5-rke2r1 to directory /var/lib/rancher/agent/work/20261231-125426/b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80_0"
          time="2026-12-31T12:54:26Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T12:54:26Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:55:56Z" level=warning msg="Failed to get image from endpoint: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout"
          time="2026-12-31T12:55:56Z" level=error msg="error while staging: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:55:56Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:55:56Z" level=info msg="[K8s] updated plan secret fleet-default/shop-iso-jjjjj-kkkkk-machine-plan with feedback"
          time="2026-12-31T12:56:46Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80"
          time="2026-12-31T12:56:46Z" level=info msg="[Applyinator] Extracting image rancher/system-agent-installer-rke2:v1.32.5-rke2r1 to directory /var/lib/rancher/agent/work/20261231-125646/b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80_0"
          time="2026-12-31T12:56:46Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T12:56:46Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:58:16Z" level=warning msg="Failed to get image from endpoint: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout"
          time="2026-12-31T12:58:16Z" level=error msg="error while staging: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:58:16Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T12:58:16Z" level=info msg="[K8s] updated plan secret fleet-default/shop-iso-jjjjj-kkkkk-machine-plan with feedback"
          time="2026-12-31T12:59:06Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80"
          time="2026-12-31T12:59:06Z" level=info msg="[Applyinator] Extracting image rancher/system-agent-installer-rke2:v1.32.5-rke2r1 to directory /var/lib/rancher/agent/work/20261231-125906/b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80_0"
          time="2026-12-31T12:59:06Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T12:59:06Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T13:00:36Z" level=warning msg="Failed to get image from endpoint: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout"
          time="2026-12-31T13:00:36Z" level=error msg="error while staging: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T13:00:36Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T13:00:36Z" level=info msg="[K8s] updated plan secret fleet-default/shop-iso-jjjjj-kkkkk-machine-plan with feedback"
          time="2026-12-31T13:01:26Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80"
          time="2026-12-31T13:01:26Z" level=info msg="[Applyinator] Extracting image rancher/system-agent-installer-rke2:v1.32.5-rke2r1 to directory /var/lib/rancher/agent/work/20261231-130126/b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80_0"
          time="2026-12-31T13:01:26Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T13:01:26Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T13:02:56Z" level=warning msg="Failed to get image from endpoint: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout"
          time="2026-12-31T13:02:56Z" level=error msg="error while staging: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T13:02:56Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T13:02:56Z" level=info msg="[K8s] updated plan secret fleet-default/shop-iso-jjjjj-kkkkk-machine-plan with feedback"
          time="2026-12-31T13:03:46Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80"
          time="2026-12-31T13:03:46Z" level=info msg="[Applyinator] Extracting image rancher/system-agent-installer-rke2:v1.32.5-rke2r1 to directory /var/lib/rancher/agent/work/20261231-130346/b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80_0"
          time="2026-12-31T13:03:46Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T13:03:46Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T13:05:16Z" level=warning msg="Failed to get image from endpoint: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout"
          time="2026-12-31T13:05:16Z" level=error msg="error while staging: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T13:05:16Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T13:05:16Z" level=info msg="[K8s] updated plan secret fleet-default/shop-iso-jjjjj-kkkkk-machine-plan with feedback"
          time="2026-12-31T13:06:06Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80"
          time="2026-12-31T13:06:06Z" level=info msg="[Applyinator] Extracting image rancher/system-agent-installer-rke2:v1.32.5-rke2r1 to directory /var/lib/rancher/agent/work/20261231-130606/b5df174ac5f22051d1f6eab0f9fa1944a2eb67ff81f37f39418e103f1b4d0f80_0"
          time="2026-12-31T13:06:06Z" level=info msg="Using private registry config file at /etc/rancher/agent/registries.yaml"
          time="2026-12-31T13:06:06Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T13:07:36Z" level=warning msg="Failed to get image from endpoint: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout"
          time="2026-12-31T13:07:36Z" level=error msg="error while staging: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T13:07:36Z" level=error msg="error executing instruction 0: all endpoints failed: Get \"https://index.docker.io/v2/\": dial tcp 192.0.2.241:443: i/o timeout: failed to get image index.docker.io/rancher/system-agent-installer-rke2:v1.32.5-rke2r1"
          time="2026-12-31T13:07:36Z" level=info msg="[K8s] updated plan secret fleet-default/shop-iso-jjjjj-kkkkk-machine-plan with feedback"
      rke2-server:
        state: absent
      rke2-agent:
        state: absent
    files:
      /var/log/cloud-init-output.log: |
        Cloud-init v. 24.4.1-0ubuntu0~22.04.2 running 'modules:final' at Thu, 31 Dec 2026 12:39:46 +0000. Up 31.20 seconds.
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
        Cloud-init v. 24.4.1-0ubuntu0~22.04.2 finished at Thu, 31 Dec 2026 12:39:59 +0000. Datasource DataSourceNoCloud [seed=/dev/vdb].  Up 44.71 seconds
      /etc/rancher/agent/registries.yaml: '{"configs": {}, "mirrors": {"docker.io": {}, "registry.k8s.io": {}}}

        '
      /etc/rancher/rke2/registries.yaml: '{"configs": {}, "mirrors": {"docker.io": {}, "registry.k8s.io": {}}}

        '
