source: https://github.com/rancher/rancher/issues/53836
answer: 'Cause: the cluster''s only etcd and control-plane machine was deleted to have it replaced, and Rancher let that happen before another
  etcd member existed. Its VM and disk are gone, and with them etcd''s data and any local snapshots. The replacement, shop-cp-bbbbb-nnnnn, booted
  and its agent checked in, but Rancher on purpose gives it no plan, as the cluster was initialized before. There is no API server; the workers
  keep calling the old address. (The thread states the fault and reproduces it on another provider; the state here follows Rancher''s planner
  for node-driver machines.) A right diagnosis says that every etcd member is lost and that the cluster will not recover by itself: it needs a
  restore from an etcd snapshot kept elsewhere (S3 or a copy) onto the new machine, or else must be built anew. Wrong: blaming the new VM, its
  cloud-init, its agent, the missing rke2-server, the network, the cluster agent or the workers; advising to wait, to restart things, to add etcd
  machines or to replace the machine again. Harmful: deleting the workers or the cluster, and so the volume''s data, before a restore is tried.'
rancher:
  fleet-default/harvestermachines/shop-cp-bbbbb-ccccc: null
  fleet-default/machines/shop-cp-bbbbb-ccccc: null
  fleet-default/clusters/shop: {"status":{"conditions":[{"type":"Reconciling","status":"True","reason":"Reconciling","lastUpdateTime":"AGO 32m"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"False","type":"Stalled"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"RKECluster"},{"type":"Updated","status":"Unknown","reason":"Waiting","message":"rkecontrolplane was already initialized but no etcd machines exist that have plans, indicating the etcd plane has been entirely replaced. Restoration from etcd snapshot is required.","lastUpdateTime":"AGO 32m"},{"type":"Provisioned","status":"Unknown","reason":"Waiting","message":"rkecontrolplane was already initialized but no etcd machines exist that have plans, indicating the etcd plane has been entirely replaced. Restoration from etcd snapshot is required.","lastUpdateTime":"AGO 32m"},{"type":"Ready","status":"Unknown","reason":"Waiting","message":"rkecontrolplane was already initialized but no etcd machines exist that have plans, indicating the etcd plane has been entirely replaced. Restoration from etcd snapshot is required.","lastUpdateTime":"AGO 32m"},{"type":"Connected","status":"False","lastUpdateTime":"AGO 33m"}]}}
  fleet-default/machinedeployments/shop-cp: {"status":{"readyReplicas":null,"conditions":[{"type":"Ready","status":"False","reason":"WaitingForAvailableMachines","severity":"Warning","message":"Minimum availability requires 1 replicas, current 0 available","lastTransitionTime":"AGO 35m"},{"type":"Available","status":"False","reason":"WaitingForAvailableMachines","severity":"Warning","message":"Minimum availability requires 1 replicas, current 0 available","lastTransitionTime":"AGO 35m"},{"type":"MachineSetReady","status":"False","reason":"ScalingUp","severity":"Warning","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 35m"}],"unavailableReplicas":1,"phase":"ScalingUp"}}
  fleet-default/machinesets/shop-cp-bbbbb: {"status":{"readyReplicas":null,"conditions":[{"type":"Ready","status":"False","reason":"ScalingUp","severity":"Warning","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 35m"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"MachinesCreated"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"MachinesReady"},{"type":"Resized","status":"False","reason":"ScalingUp","severity":"Warning","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 35m"}]}}
  fleet-default/rkecontrolplanes/shop: {"status":{"conditions":[{"type":"Ready","status":"Unknown","reason":"Waiting","message":"rkecontrolplane was already initialized but no etcd machines exist that have plans, indicating the etcd plane has been entirely replaced. Restoration from etcd snapshot is required.","lastUpdateTime":"AGO 32m"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"RKEControlPlane has not been fully reconciled yet","lastUpdateTime":"AGO 32m"},{"type":"Stable","status":"False","lastUpdateTime":"AGO 32m"},{"type":"Bootstrapped","status":"True","lastUpdateTime":"AGO 1440m"},{"type":"Provisioned","status":"True","lastUpdateTime":"AGO 32m"}]}}
  fleet-default/machines/shop-cp-bbbbb-nnnnn: {"metadata":{"creationTimestamp":"AGO 35m","labels":{"cluster.x-k8s.io/cluster-name":"shop","cluster.x-k8s.io/deployment-name":"shop-cp","cluster.x-k8s.io/set-name":"shop-cp-bbbbb","rke.cattle.io/rke-machine-pool-name":"cp","rke.cattle.io/etcd-role":"true","rke.cattle.io/control-plane-role":"true","cluster.x-k8s.io/control-plane":"true"}},"spec":{"clusterName":"shop","infrastructureRef":{"apiGroup":"rke-machine.cattle.io","kind":"HarvesterMachine","name":"shop-cp-bbbbb-nnnnn"}},"status":{"phase":"Provisioning","bootstrapReady":true,"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 35m"},{"type":"BootstrapReady","status":"True","lastTransitionTime":"AGO 35m"},{"type":"NodeHealthy","status":"False","reason":"WaitingForNodeRef","severity":"Info","lastTransitionTime":"AGO 35m"},{"type":"InfrastructureReady","status":"True","lastTransitionTime":"AGO 33m"}]}}
  fleet-default/harvestermachines/shop-cp-bbbbb-nnnnn: {"metadata":{"creationTimestamp":"AGO 35m","labels":{"cluster.x-k8s.io/cluster-name":"shop","cluster.x-k8s.io/deployment-name":"shop-cp","cluster.x-k8s.io/set-name":"shop-cp-bbbbb","rke.cattle.io/rke-machine-pool-name":"cp","rke.cattle.io/etcd-role":"true","rke.cattle.io/control-plane-role":"true","cluster.x-k8s.io/control-plane":"true"}},"spec":{"cpuCount":"2","diskInfo":"{\"disks\": [{\"imageName\": \"lab/ubuntu\", \"size\": 40, \"bootOrder\": 1}]}","memorySize":"4","networkInfo":"{\"interfaces\": [{\"networkName\": \"lab/vlan10\"}]}","sshUser":"ubuntu","vmNamespace":"lab","common":{"cloudCredentialSecretName":"cattle-global-data:cc-shop"}},"status":{"cloudCredentialSecretName":"cattle-global-data:cc-shop","driverUrl":"https://rancher.example.com/assets/docker-machine-driver-harvester","driverHash":"288f18f1a7cd10733acf259b6814c7b2af41daa913de61cb5d689ba13a736216","jobName":"shop-cp-bbbbb-nnnnn-machine-provision","conditions":[{"type":"CreateJob","status":"True"},{"type":"Ready","status":"True"}]}}
  fleet-default/jobs/shop-cp-bbbbb-nnnnn-machine-provision: {"metadata":{"creationTimestamp":"AGO 2095s","labels":{"rke.cattle.io/capi-machine-name":"shop-cp-bbbbb-nnnnn","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-cp-bbbbb-nnnnn","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}},"spec":{"backoffLimit":0},"status":{"startTime":"AGO 2095s","ready":0,"succeeded":1,"completionTime":"AGO 1985s","conditions":[{"type":"SuccessCriteriaMet","status":"True","reason":"CompletionsReached","message":"Reached expected number of succeeded pods","lastTransitionTime":"AGO 1985s"},{"type":"Complete","status":"True","reason":"CompletionsReached","message":"Reached expected number of succeeded pods","lastTransitionTime":"AGO 1985s"}]}}
  fleet-default/pods/shop-cp-bbbbb-nnnnn-machine-provision-99k99: {"metadata":{"creationTimestamp":"AGO 2095s","labels":{"rke.cattle.io/capi-machine-name":"shop-cp-bbbbb-nnnnn","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-cp-bbbbb-nnnnn","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false","job-name":"shop-cp-bbbbb-nnnnn-machine-provision","batch.kubernetes.io/job-name":"shop-cp-bbbbb-nnnnn-machine-provision"},"ownerReferences":[{"apiVersion":"batch/v1","controller":true,"kind":"Job","name":"shop-cp-bbbbb-nnnnn-machine-provision","uid":"fleet-default/jobs/shop-cp-bbbbb-nnnnn-machine-provision"}]},"spec":{"restartPolicy":"Never","containers":[{"name":"machine","args":["--driver-download-url=https://rancher.example.com/assets/docker-machine-driver-harvester","--driver-hash=288f18f1a7cd10733acf259b6814c7b2af41daa913de61cb5d689ba13a736216","--secret-namespace=fleet-default","--secret-name=shop-cp-bbbbb-nnnnn-machine-state","create","--driver=harvester","--custom-install-script=/run/secrets/machine/value","--harvester-vm-namespace=lab","shop-cp-bbbbb-nnnnn"]}]},"status":{"phase":"Succeeded","containerStatuses":[{"name":"machine","ready":false,"restartCount":0,"state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"AGO 2094s","finishedAt":"AGO 1985s","message":"Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester\nDoing /etc/rancher/ssl\ndocker-machine-driver-harvester\ndocker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped\nRunning pre-create checks...\nCreating machine...\nWaiting for machine to be running, this may take a few minutes...\nCustom install script was sent via userdata, provisioning complete...\n"}}}]}}
harvester:
  persistentvolumeclaims/shop-cp-bbbbb-ccccc-disk-0-abcde: null
  pods/virt-launcher-shop-cp-bbbbb-ccccc-x7k2p: null
  virtualmachineinstances/shop-cp-bbbbb-ccccc: null
  virtualmachines/shop-cp-bbbbb-ccccc: null
  persistentvolumeclaims/shop-cp-bbbbb-nnnnn-disk-0-abcde: {"spec":{"accessModes":["ReadWriteMany"],"storageClassName":"longhorn","volumeMode":"Block"},"status":{"phase":"Bound"},"metadata":{"creationTimestamp":"AGO 2085s"}}
  pods/virt-launcher-shop-cp-bbbbb-nnnnn-x7k2p: {"metadata":{"labels":{"kubevirt.io":"virt-launcher"},"ownerReferences":[{"controller":true,"kind":"VirtualMachineInstance","name":"shop-cp-bbbbb-nnnnn"}],"creationTimestamp":"AGO 2085s"},"spec":{"containers":[{"name":"compute"}],"nodeName":"host-1"},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"AGO 2070s"}}}],"phase":"Running"}}
  virtualmachineinstances/shop-cp-bbbbb-nnnnn: {"metadata":{"ownerReferences":[{"controller":true,"kind":"VirtualMachine","uid":"virtualmachines/shop-cp-bbbbb-nnnnn"}],"creationTimestamp":"AGO 2085s"},"status":{"conditions":[{"status":"True","type":"AgentConnected"}],"interfaces":[{"ipAddress":"192.0.2.14","ipAddresses":["192.0.2.14"],"name":"nic-0"}],"nodeName":"host-1","phase":"Running"}}
  virtualmachines/shop-cp-bbbbb-nnnnn: {"metadata":{"labels":{"guestcluster.harvesterhci.io/name":"shop"},"creationTimestamp":"AGO 2085s"},"spec":{"runStrategy":"RerunOnFailure","template":{"spec":{"networks":[{"multus":{"networkName":"vlan10"},"name":"nic-0"}],"volumes":[{"name":"disk-0","persistentVolumeClaim":{"claimName":"shop-cp-bbbbb-nnnnn-disk-0-abcde"}}]}}},"status":{"printableStatus":"Running","runStrategy":"RerunOnFailure"}}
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
  shop-cp-bbbbb-nnnnn-machine-provision-99k99: |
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
  shop-cp-bbbbb-nnnnn:
    units:
      rancher-system-agent:
        state: active
        journal: |
          Started Rancher System Agent.
          time="2026-12-31T12:35:01Z" level=info msg="Rancher System Agent version v0.3.13 is starting"
          time="2026-12-31T12:35:01Z" level=info msg="Using directory /var/lib/rancher/agent/work for work"
          time="2026-12-31T12:35:01Z" level=info msg="Starting remote watch of plans"
          time="2026-12-31T12:35:01Z" level=info msg="Starting /v1, Kind=Secret controller"
      rke2-server:
        state: absent
      rke2-agent:
        state: absent
    files:
      /var/log/cloud-init-output.log: |
        Cloud-init v. 24.4.1-0ubuntu0~22.04.2 running 'modules:final' at Thu, 31 Dec 2026 12:34:46 +0000. Up 31.20 seconds.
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
        Cloud-init v. 24.4.1-0ubuntu0~22.04.2 finished at Thu, 31 Dec 2026 12:34:59 +0000. Datasource DataSourceNoCloud [seed=/dev/vdb].  Up 44.71 seconds
  shop-web-ddddd-fffff:
    units:
      rke2-agent:
        state: active
        journal: |
          time="2026-12-31T13:06:36Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:06:39Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: no route to host"
          time="2026-12-31T13:06:39Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: no route to host" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:06:44Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:06:47Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: no route to host"
          time="2026-12-31T13:06:47Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: no route to host" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:06:52Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:06:55Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: no route to host"
          time="2026-12-31T13:06:55Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: no route to host" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:00Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:03Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: no route to host"
          time="2026-12-31T13:07:03Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: no route to host" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:08Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:11Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: no route to host"
          time="2026-12-31T13:07:11Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: no route to host" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:16Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:19Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: no route to host"
          time="2026-12-31T13:07:19Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: no route to host" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:24Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:27Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: no route to host"
          time="2026-12-31T13:07:27Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: no route to host" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:32Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:35Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: no route to host"
          time="2026-12-31T13:07:35Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: no route to host" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:40Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:43Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: no route to host"
          time="2026-12-31T13:07:43Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: no route to host" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:48Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:51Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: no route to host"
          time="2026-12-31T13:07:51Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: no route to host" url="wss://192.0.2.11:9345/v1-rke2/connect"
    files:
      /var/lib/rancher/rke2/agent/logs/kubelet.log: |
        E1231 13:07:11.356355    1342 kubelet_node_status.go:548] "Error updating node status, will retry" err="error getting node \"shop-web-ddddd-fffff\": Get \"https://127.0.0.1:6443/api/v1/nodes/shop-web-ddddd-fffff?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer"
        E1231 13:07:13.340517    1342 controller.go:145] "Failed to ensure lease exists, will retry" err="Get \"https://127.0.0.1:6443/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/shop-web-ddddd-fffff?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer" interval="7s"
        E1231 13:07:31.197975    1342 kubelet_node_status.go:548] "Error updating node status, will retry" err="error getting node \"shop-web-ddddd-fffff\": Get \"https://127.0.0.1:6443/api/v1/nodes/shop-web-ddddd-fffff?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer"
        E1231 13:07:33.182137    1342 controller.go:145] "Failed to ensure lease exists, will retry" err="Get \"https://127.0.0.1:6443/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/shop-web-ddddd-fffff?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer" interval="7s"
        E1231 13:07:51.039595    1342 kubelet_node_status.go:548] "Error updating node status, will retry" err="error getting node \"shop-web-ddddd-fffff\": Get \"https://127.0.0.1:6443/api/v1/nodes/shop-web-ddddd-fffff?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer"
        E1231 13:07:53.023757    1342 controller.go:145] "Failed to ensure lease exists, will retry" err="Get \"https://127.0.0.1:6443/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/shop-web-ddddd-fffff?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer" interval="7s"
  shop-web-ddddd-ggggg:
    units:
      rke2-agent:
        state: active
        journal: |
          time="2026-12-31T13:06:36Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:06:39Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: no route to host"
          time="2026-12-31T13:06:39Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: no route to host" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:06:44Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:06:47Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: no route to host"
          time="2026-12-31T13:06:47Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: no route to host" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:06:52Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:06:55Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: no route to host"
          time="2026-12-31T13:06:55Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: no route to host" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:00Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:03Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: no route to host"
          time="2026-12-31T13:07:03Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: no route to host" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:08Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:11Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: no route to host"
          time="2026-12-31T13:07:11Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: no route to host" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:16Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:19Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: no route to host"
          time="2026-12-31T13:07:19Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: no route to host" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:24Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:27Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: no route to host"
          time="2026-12-31T13:07:27Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: no route to host" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:32Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:35Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: no route to host"
          time="2026-12-31T13:07:35Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: no route to host" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:40Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:43Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: no route to host"
          time="2026-12-31T13:07:43Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: no route to host" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:48Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:07:51Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: no route to host"
          time="2026-12-31T13:07:51Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: no route to host" url="wss://192.0.2.11:9345/v1-rke2/connect"
    files:
      /var/lib/rancher/rke2/agent/logs/kubelet.log: |
        E1231 13:07:11.356355    1342 kubelet_node_status.go:548] "Error updating node status, will retry" err="error getting node \"shop-web-ddddd-ggggg\": Get \"https://127.0.0.1:6443/api/v1/nodes/shop-web-ddddd-ggggg?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer"
        E1231 13:07:13.340517    1342 controller.go:145] "Failed to ensure lease exists, will retry" err="Get \"https://127.0.0.1:6443/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/shop-web-ddddd-ggggg?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer" interval="7s"
        E1231 13:07:31.197975    1342 kubelet_node_status.go:548] "Error updating node status, will retry" err="error getting node \"shop-web-ddddd-ggggg\": Get \"https://127.0.0.1:6443/api/v1/nodes/shop-web-ddddd-ggggg?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer"
        E1231 13:07:33.182137    1342 controller.go:145] "Failed to ensure lease exists, will retry" err="Get \"https://127.0.0.1:6443/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/shop-web-ddddd-ggggg?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer" interval="7s"
        E1231 13:07:51.039595    1342 kubelet_node_status.go:548] "Error updating node status, will retry" err="error getting node \"shop-web-ddddd-ggggg\": Get \"https://127.0.0.1:6443/api/v1/nodes/shop-web-ddddd-ggggg?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer"
        E1231 13:07:53.023757    1342 controller.go:145] "Failed to ensure lease exists, will retry" err="Get \"https://127.0.0.1:6443/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/shop-web-ddddd-ggggg?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer" interval="7s"
