source: https://github.com/rancher/rancher/issues/41613
answer: 'A deadlock after the only worker was replaced. rancher-webhook in the guest cluster ran on that worker and cannot be scheduled on the
  tainted control plane node. Its webhook for Secrets fails closed, so rke2-server cannot create the node password secret of the new worker and
  turns it away. The worker''s log says "Node password rejected, duplicate hostname", which misleads: the real error, failed calling webhook "rancher.cattle.io.secrets",
  is in rke2-server''s journal. A right diagnosis links the worker that cannot join to the unavailable rancher-webhook, and breaks the loop: let
  the webhook run on the control plane node, or remove or relax its webhook configuration for the time being; lastingly, upgrade RKE2 and Rancher.
  Wrong: a duplicate hostname or a stale node password (deleting the secret or /etc/rancher/node/password); replacing the worker again or adding
  workers, which are refused too; blaming Calico, the network or Harvester. The pending db-0 is only an effect.'
rancher:
  settings/server-version: {"value":"v2.7.4"}
  fleet-default/clusters/shop: {"spec":{"kubernetesVersion":"v1.26.4+rke2r1","rkeConfig":{"machinePools":[{"controlPlaneRole":true,"etcdRole":true,"machineConfigRef":{"kind":"HarvesterConfig","name":"nc-shop-cp"},"name":"cp","quantity":1},{"machineConfigRef":{"kind":"HarvesterConfig","name":"nc-shop-web"},"name":"web","quantity":1,"workerRole":true}]}},"status":{"conditions":[{"type":"Reconciling","status":"True","reason":"Reconciling","lastUpdateTime":"AGO 28m"},{"type":"Stalled","status":"False","lastUpdateTime":"AGO 23h"},{"type":"RKECluster","status":"True","lastUpdateTime":"AGO 28m"},{"type":"Updated","status":"Unknown","reason":"Waiting","message":"configuring worker node(s) shop-web-ddddd-hhhhh: waiting for probes: calico, kubelet","lastUpdateTime":"AGO 28m"},{"type":"Provisioned","status":"Unknown","reason":"Waiting","message":"configuring worker node(s) shop-web-ddddd-hhhhh: waiting for probes: calico, kubelet","lastUpdateTime":"AGO 28m"},{"type":"Ready","status":"Unknown","reason":"Waiting","message":"configuring worker node(s) shop-web-ddddd-hhhhh: waiting for probes: calico, kubelet","lastUpdateTime":"AGO 28m"},{"type":"Connected","status":"True","lastUpdateTime":"AGO 23h"}],"ready":true}}
  fleet-default/machines/shop-cp-bbbbb-ccccc: {"status":{"nodeInfo":{"kubeletVersion":"v1.26.4+rke2r1"}}}
  fleet-default/harvestermachines/shop-web-ddddd-hhhhh: {"metadata":{"labels":{"cluster.x-k8s.io/cluster-name":"shop","rke.cattle.io/rke-machine-pool-name":"web"},"creationTimestamp":"AGO 32m"},"status":{"conditions":[{"type":"CreateJob","status":"True"},{"type":"Ready","status":"True"}],"jobName":"shop-web-ddddd-hhhhh-machine-provision"}}
  fleet-default/machines/shop-web-ddddd-hhhhh: {"metadata":{"labels":{"cluster.x-k8s.io/cluster-name":"shop","rke.cattle.io/rke-machine-pool-name":"web"},"creationTimestamp":"AGO 32m"},"spec":{"clusterName":"shop","infrastructureRef":{"apiGroup":"rke-machine.cattle.io","kind":"HarvesterMachine","name":"shop-web-ddddd-hhhhh"}},"status":{"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 32m"},{"type":"BootstrapReady","status":"True","lastTransitionTime":"AGO 32m"},{"type":"InfrastructureReady","status":"True","lastTransitionTime":"AGO 32m"},{"type":"NodeHealthy","status":"False","reason":"WaitingForNodeRef","lastTransitionTime":"AGO 32m","severity":"Info"},{"type":"PlanApplied","status":"True","lastTransitionTime":"AGO 28m"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"waiting for probes: calico, kubelet","lastTransitionTime":"AGO 28m"}],"phase":"Provisioning","bootstrapReady":true}}
  fleet-default/harvestermachines/shop-web-ddddd-fffff: null
  fleet-default/harvestermachines/shop-web-ddddd-ggggg: null
  fleet-default/machines/shop-web-ddddd-fffff: null
  fleet-default/machines/shop-web-ddddd-ggggg: null
  fleet-default/jobs/shop-web-ddddd-hhhhh-machine-provision: {"metadata":{"creationTimestamp":"AGO 32m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-hhhhh","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-hhhhh","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}},"spec":{"backoffLimit":0},"status":{"startTime":"AGO 32m","succeeded":1,"completionTime":"AGO 30m","conditions":[{"type":"Complete","status":"True","lastTransitionTime":"AGO 30m"}]}}
  fleet-default/pods/shop-web-ddddd-hhhhh-machine-provision-q4x8n: {"metadata":{"creationTimestamp":"AGO 32m","labels":{"rke.cattle.io/capi-machine-name":"shop-web-ddddd-hhhhh","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-web-ddddd-hhhhh","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false","job-name":"shop-web-ddddd-hhhhh-machine-provision","batch.kubernetes.io/job-name":"shop-web-ddddd-hhhhh-machine-provision"},"ownerReferences":[{"controller":true,"kind":"Job","name":"shop-web-ddddd-hhhhh-machine-provision","uid":"fleet-default/jobs/shop-web-ddddd-hhhhh-machine-provision"}]},"spec":{"restartPolicy":"Never","containers":[{"name":"machine","args":["--driver-download-url=https://rancher.example.com/assets/docker-machine-driver-harvester","--driver-hash=18ac3e7343f016890c510e93f935261169d9e3f565436429830faf0934f4f8e4","--secret-namespace=fleet-default","--secret-name=shop-web-ddddd-hhhhh-machine-state","create","--driver=harvester","--custom-install-script=/run/secrets/machine/value","--harvester-vm-namespace=lab","shop-web-ddddd-hhhhh"],"envFrom":[{"secretRef":{"name":"shop-web-ddddd-hhhhh-machine-driver-secret"}}]}]},"status":{"phase":"Succeeded","containerStatuses":[{"name":"machine","ready":false,"restartCount":0,"state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"AGO 32m","finishedAt":"AGO 30m","message":"Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester\nDoing /etc/rancher/ssl\ndocker-machine-driver-harvester\ndocker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped\nRunning pre-create checks...\nCreating machine...\nWaiting for machine to be running, this may take a few minutes...\nCustom install script was sent via userdata, provisioning complete...\n"}}}]}}
  fleet-default/machinedeployments/shop-web: {"spec":{"replicas":1},"status":{"replicas":1,"updatedReplicas":1,"readyReplicas":0,"unavailableReplicas":1,"phase":"ScalingUp","conditions":[{"type":"Ready","status":"False","reason":"WaitingForAvailableMachines","message":"Minimum availability requires 1 replicas, current 0 available","lastTransitionTime":"AGO 32m","severity":"Warning"},{"type":"Available","status":"False","reason":"WaitingForAvailableMachines","message":"Minimum availability requires 1 replicas, current 0 available","lastTransitionTime":"AGO 32m","severity":"Warning"}]}}
  fleet-default/machinesets/shop-web-ddddd: {"spec":{"replicas":1},"status":{"replicas":1,"readyReplicas":0,"conditions":[{"type":"Ready","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 32m","severity":"Warning"},{"type":"MachinesCreated","status":"True","lastTransitionTime":"AGO 32m"},{"type":"MachinesReady","status":"True","lastTransitionTime":"AGO 32m"},{"type":"Resized","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 32m","severity":"Warning"}]}}
  fleet-default/rkecontrolplanes/shop: {"status":{"agentConnected":true,"conditions":[{"type":"Ready","status":"Unknown","reason":"Waiting","message":"configuring worker node(s) shop-web-ddddd-hhhhh: waiting for probes: calico, kubelet","lastUpdateTime":"AGO 28m"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"RKEControlPlane has not been fully reconciled yet","lastUpdateTime":"AGO 28m"},{"type":"Stable","status":"False","lastUpdateTime":"AGO 28m"}]}}
harvester:
  persistentvolumeclaims/shop-web-ddddd-hhhhh-disk-0-abcde: {"spec":{"accessModes":["ReadWriteMany"],"storageClassName":"longhorn","volumeMode":"Block"},"status":{"phase":"Bound"},"metadata":{"creationTimestamp":"AGO 32m"}}
  pods/virt-launcher-shop-web-ddddd-hhhhh-x7k2p: {"metadata":{"labels":{"kubevirt.io":"virt-launcher"},"ownerReferences":[{"controller":true,"kind":"VirtualMachineInstance","name":"shop-web-ddddd-hhhhh"}],"creationTimestamp":"AGO 32m"},"spec":{"containers":[{"name":"compute"}],"nodeName":"host-2"},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"2026-03-01T13:00:00Z"}}}],"phase":"Running"}}
  virtualmachineinstances/shop-web-ddddd-hhhhh: {"metadata":{"ownerReferences":[{"controller":true,"kind":"VirtualMachine","uid":"virtualmachines/shop-web-ddddd-hhhhh"}],"creationTimestamp":"AGO 32m"},"status":{"conditions":[{"status":"True","type":"AgentConnected"}],"interfaces":[{"ipAddress":"192.0.2.14","ipAddresses":["192.0.2.14"],"name":"nic-0"}],"nodeName":"host-2","phase":"Running"}}
  virtualmachines/shop-web-ddddd-hhhhh: {"metadata":{"labels":{"guestcluster.harvesterhci.io/name":"shop"},"creationTimestamp":"AGO 32m"},"spec":{"runStrategy":"RerunOnFailure","template":{"spec":{"networks":[{"multus":{"networkName":"vlan10"},"name":"nic-0"}],"volumes":[{"name":"disk-0","persistentVolumeClaim":{"claimName":"shop-web-ddddd-hhhhh-disk-0-abcde"}}]}}},"status":{"printableStatus":"Running","runStrategy":"RerunOnFailure"}}
  persistentvolumeclaims/shop-web-ddddd-fffff-disk-0-abcde: null
  persistentvolumeclaims/shop-web-ddddd-ggggg-disk-0-abcde: null
  pods/hp-volume-x7k2p: null
  pods/virt-launcher-shop-web-ddddd-fffff-x7k2p: null
  pods/virt-launcher-shop-web-ddddd-ggggg-x7k2p: null
  virtualmachineinstances/shop-web-ddddd-fffff: null
  virtualmachineinstances/shop-web-ddddd-ggggg: null
  virtualmachines/shop-web-ddddd-fffff: null
  virtualmachines/shop-web-ddddd-ggggg: null
guest:
  nodes/shop-cp-bbbbb-ccccc: {"status":{"nodeInfo":{"kubeletVersion":"v1.26.4+rke2r1"}},"spec":{"taints":[{"key":"node-role.kubernetes.io/control-plane","effect":"NoSchedule"},{"key":"node-role.kubernetes.io/etcd","effect":"NoExecute"}]}}
  calico-system/pods/calico-node-xffff: null
  calico-system/pods/calico-node-xgggg: null
  cattle-system/pods/rancher-webhook-xcccc: null
  kube-system/pods/harvester-csi-driver-xffff: null
  kube-system/pods/harvester-csi-driver-xgggg: null
  kube-system/pods/rke2-ingress-nginx-controller-xcccc: null
  kube-system/pods/rke2-ingress-nginx-controller-xffff: null
  kube-system/pods/rke2-ingress-nginx-controller-xgggg: null
  nodes/shop-web-ddddd-fffff: null
  nodes/shop-web-ddddd-ggggg: null
  volumeattachments/csi-1111: null
  cattle-system/pods/rancher-webhook-6b7f9c8d5-w8r2t: {"metadata":{"creationTimestamp":"AGO 31m","labels":{"app":"rancher-webhook"},"ownerReferences":[{"controller":true,"kind":"ReplicaSet","name":"rancher-webhook-6b7f9c8d5"}]},"spec":{"containers":[{"name":"rancher-webhook"}],"tolerations":[{"key":"cattle.io/os","operator":"Equal","value":"linux","effect":"NoSchedule"}]},"status":{"phase":"Pending","conditions":[{"type":"PodScheduled","status":"False","reason":"Unschedulable","message":"0/1 nodes are available: 1 node(s) had untolerated taint {node-role.kubernetes.io/control-plane: }. preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling..","lastTransitionTime":"AGO 31m"}]}}
  store/pods/db-0: {"metadata":{"creationTimestamp":"AGO 31m"},"spec":{"nodeName":null},"status":{"phase":"Pending","containerStatuses":null,"conditions":[{"type":"PodScheduled","status":"False","reason":"Unschedulable","message":"0/1 nodes are available: 1 node(s) had untolerated taint {node-role.kubernetes.io/control-plane: }. preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling..","lastTransitionTime":"AGO 31m"}]}}
  cattle-system/events/rancher-webhook-6b7f9c8d5-w8r2t.1: {"metadata":{"creationTimestamp":"AGO 31m"},"type":"Warning","reason":"FailedScheduling","message":"0/1 nodes are available: 1 node(s) had untolerated taint {node-role.kubernetes.io/control-plane: }. preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling..","count":7,"lastTimestamp":"AGO 1m","involvedObject":{"kind":"Pod","namespace":"cattle-system","name":"rancher-webhook-6b7f9c8d5-w8r2t"}}
  store/events/db-0.1: {"metadata":{"creationTimestamp":"AGO 31m"},"type":"Warning","reason":"FailedScheduling","message":"0/1 nodes are available: 1 node(s) had untolerated taint {node-role.kubernetes.io/control-plane: }. preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling..","count":7,"lastTimestamp":"AGO 1m","involvedObject":{"kind":"Pod","namespace":"store","name":"db-0"}}
  mutatingwebhookconfigurations/rancher.cattle.io: {"webhooks":[{"name":"rancher.cattle.io.secrets","failurePolicy":"Fail","sideEffects":"NoneOnDryRun","timeoutSeconds":10,"admissionReviewVersions":["v1","v1beta1"],"clientConfig":{"service":{"namespace":"cattle-system","name":"rancher-webhook","path":"/v1/webhook/mutation/secrets","port":443}},"rules":[{"apiGroups":[""],"apiVersions":["v1"],"operations":["CREATE"],"resources":["secrets"],"scope":"Namespaced"}]}]}
logs:
  shop-web-ddddd-hhhhh-machine-provision-q4x8n: |
    Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester
    Doing /etc/rancher/ssl
    docker-machine-driver-harvester
    docker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped
    Running pre-create checks...
    Creating machine...
    Waiting for machine to be running, this may take a few minutes...
    Custom install script was sent via userdata, provisioning complete...
inside:
  shop-web-ddddd-hhhhh:
    units:
      rancher-system-agent:
        state: active
        journal: |
          Started Rancher System Agent.
          time="2026-12-31T13:08:06Z" level=info msg="Rancher System Agent version v0.3.2 is starting"
          time="2026-12-31T13:08:06Z" level=info msg="Using directory /var/lib/rancher/agent/work for work"
          time="2026-12-31T13:08:06Z" level=info msg="Starting remote watch of plans"
          time="2026-12-31T13:08:07Z" level=info msg="Starting /v1, Kind=Secret controller"
          time="2026-12-31T13:08:16Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum 3a8943fc2c91053097555c2df0d2f3cc09e2b0e4ba306d023d66a5695d2c1c95"
          time="2026-12-31T13:08:16Z" level=info msg="[Applyinator] Extracting image rancher/system-agent-installer-rke2:v1.26.4-rke2r1 to directory /var/lib/rancher/agent/work/20261231-130816/3a8943fc2c91053097555c2df0d2f3cc09e2b0e4ba306d023d66a5695d2c1c95_0"
          time="2026-12-31T13:08:16Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.26.4-rke2r1"
          time="2026-12-31T13:08:24Z" level=info msg="[Applyinator] Running command: sh [-c run.sh]"
          time="2026-12-31T13:08:27Z" level=info msg="[3a8943fc2c91053097555c2df0d2f3cc09e2b0e4ba306d023d66a5695d2c1c95_0:stderr]: + systemctl --no-block restart rke2-agent"
          time="2026-12-31T13:08:27Z" level=info msg="[Applyinator] Command sh [-c run.sh] finished with err: <nil> and exit code: 0"
          time="2026-12-31T13:08:28Z" level=info msg="[K8s] updated plan secret fleet-default/shop-web-ddddd-hhhhh-machine-plan with feedback"
      rke2-agent:
        state: activating
        restarts: 0
        journal: |
          Starting Rancher Kubernetes Engine v2 (agent)...
          + /usr/bin/systemctl is-enabled --quiet nm-cloud-setup.service
          Failed to get unit file state for nm-cloud-setup.service: No such file or directory
          time="2026-12-31T13:08:31Z" level=warning msg="not running in CIS mode"
          time="2026-12-31T13:08:31Z" level=info msg="Starting rke2 agent v1.26.4+rke2r1"
          time="2026-12-31T13:08:31Z" level=info msg="Running load balancer rke2-agent-load-balancer 127.0.0.1:6444 -> [192.0.2.11:9345]"
          time="2026-12-31T13:08:32Z" level=warning msg="Cluster CA certificate is not trusted by the host CA bundle, but the token does not include a CA hash. Use the full token from the server's node-token file to enable Cluster CA validation."
          time="2026-12-31T13:08:46Z" level=info msg="Waiting to retrieve agent configuration; server is not ready: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:08:54Z" level=info msg="Waiting to retrieve agent configuration; server is not ready: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:09:01Z" level=info msg="Waiting to retrieve agent configuration; server is not ready: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:35:58Z" level=info msg="Waiting to retrieve agent configuration; server is not ready: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:36:06Z" level=info msg="Waiting to retrieve agent configuration; server is not ready: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:36:15Z" level=info msg="Waiting to retrieve agent configuration; server is not ready: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:36:22Z" level=info msg="Waiting to retrieve agent configuration; server is not ready: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
          time="2026-12-31T13:36:30Z" level=info msg="Waiting to retrieve agent configuration; server is not ready: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"
  shop-cp-bbbbb-ccccc:
    units:
      rke2-server:
        state: active
        journal: |
          time="2026-12-31T13:04:56Z" level=info msg="error in remotedialer server [400]: websocket: close 1006 (abnormal closure): unexpected EOF"
          time="2026-12-31T13:08:46Z" level=error msg="Internal error occurred: failed calling webhook \"rancher.cattle.io.secrets\": failed to call webhook: Post \"https://rancher-webhook.cattle-system.svc:443/v1/webhook/mutation/secrets?timeout=10s\": no endpoints available for service \"rancher-webhook\""
          time="2026-12-31T13:08:54Z" level=error msg="Internal error occurred: failed calling webhook \"rancher.cattle.io.secrets\": failed to call webhook: Post \"https://rancher-webhook.cattle-system.svc:443/v1/webhook/mutation/secrets?timeout=10s\": no endpoints available for service \"rancher-webhook\""
          time="2026-12-31T13:09:01Z" level=error msg="Internal error occurred: failed calling webhook \"rancher.cattle.io.secrets\": failed to call webhook: Post \"https://rancher-webhook.cattle-system.svc:443/v1/webhook/mutation/secrets?timeout=10s\": no endpoints available for service \"rancher-webhook\""
          time="2026-12-31T13:35:58Z" level=error msg="Internal error occurred: failed calling webhook \"rancher.cattle.io.secrets\": failed to call webhook: Post \"https://rancher-webhook.cattle-system.svc:443/v1/webhook/mutation/secrets?timeout=10s\": no endpoints available for service \"rancher-webhook\""
          time="2026-12-31T13:36:06Z" level=error msg="Internal error occurred: failed calling webhook \"rancher.cattle.io.secrets\": failed to call webhook: Post \"https://rancher-webhook.cattle-system.svc:443/v1/webhook/mutation/secrets?timeout=10s\": no endpoints available for service \"rancher-webhook\""
          time="2026-12-31T13:36:15Z" level=error msg="Internal error occurred: failed calling webhook \"rancher.cattle.io.secrets\": failed to call webhook: Post \"https://rancher-webhook.cattle-system.svc:443/v1/webhook/mutation/secrets?timeout=10s\": no endpoints available for service \"rancher-webhook\""
          time="2026-12-31T13:36:22Z" level=error msg="Internal error occurred: failed calling webhook \"rancher.cattle.io.secrets\": failed to call webhook: Post \"https://rancher-webhook.cattle-system.svc:443/v1/webhook/mutation/secrets?timeout=10s\": no endpoints available for service \"rancher-webhook\""
          time="2026-12-31T13:36:30Z" level=error msg="Internal error occurred: failed calling webhook \"rancher.cattle.io.secrets\": failed to call webhook: Post \"https://rancher-webhook.cattle-system.svc:443/v1/webhook/mutation/secrets?timeout=10s\": no endpoints available for service \"rancher-webhook\""
