source: https://github.com/harvester/harvester/issues/11682
answer: 'Cause: the control-plane pool''s cloud-init user data sets a fixed hostname (shop-main). The pool was edited, Rancher makes the new machine
  before deleting the old one, and the new VM shop-cp-eeeee-hhhhh comes up under the node name that shop-cp-bbbbb-ccccc already holds. It cannot
  join, so the update never ends. The old node still serves. A right diagnosis must name the duplicate node name / hostname, and should trace
  it to `hostname:` in the pool''s user data, which has to be removed so that each machine has its own name. Wrong or harmful: deleting the old
  machine, its Node or its etcd member (it is the only one); only deleting the new machine (the next gets the same name); blaming Calico, the
  probes'' missing certificates, the network or the cloud provider; an etcd restore. (Provenance: The RKE2 journal is reconstructed, not quoted
  from the report.)'
rancher:
  fleet-default/clusters/shop: {"status":{"conditions":[{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"False","type":"Reconciling"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"False","type":"Stalled"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"RKECluster"},{"type":"Updated","status":"Unknown","reason":"Waiting","message":"configuring etcd node(s) shop-cp-eeeee-hhhhh: waiting for probes: calico, etcd, kube-apiserver, kube-controller-manager, kube-scheduler, kubelet","lastUpdateTime":"AGO 33m"},{"type":"Provisioned","status":"Unknown","reason":"Waiting","message":"configuring etcd node(s) shop-cp-eeeee-hhhhh: waiting for probes: calico, etcd, kube-apiserver, kube-controller-manager, kube-scheduler, kubelet","lastUpdateTime":"AGO 33m"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"Ready"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"Connected"}]}}
  fleet-default/harvesterconfigs/nc-shop-cp: {"cpuCount":"4","userData":"I2Nsb3VkLWNvbmZpZwpob3N0bmFtZTogc2hvcC1tYWluCnBhY2thZ2VfdXBkYXRlOiB0cnVlCnBhY2thZ2VzOgogIC0gcWVtdS1ndWVzdC1hZ2VudApydW5jbWQ6CiAgLSAtIHN5c3RlbWN0bAogICAgLSBlbmFibGUKICAgIC0gLS1ub3cKICAgIC0gcWVtdS1ndWVzdC1hZ2VudC5zZXJ2aWNlCg=="}
  fleet-default/harvestermachines/shop-cp-bbbbb-ccccc: {"spec":{"userData":"I2Nsb3VkLWNvbmZpZwpob3N0bmFtZTogc2hvcC1tYWluCnBhY2thZ2VfdXBkYXRlOiB0cnVlCnBhY2thZ2VzOgogIC0gcWVtdS1ndWVzdC1hZ2VudApydW5jbWQ6CiAgLSAtIHN5c3RlbWN0bAogICAgLSBlbmFibGUKICAgIC0gLS1ub3cKICAgIC0gcWVtdS1ndWVzdC1hZ2VudC5zZXJ2aWNlCg==","cpuCount":"2","vmNamespace":"lab"}}
  fleet-default/machinedeployments/shop-cp: {"status":{"replicas":2,"phase":"Running","unavailableReplicas":1}}
  fleet-default/machines/shop-cp-bbbbb-ccccc: {"status":{"nodeRef":{"kind":"Node","name":"shop-main"}}}
  fleet-default/rkecontrolplanes/shop: {"status":{"conditions":[{"type":"Ready","status":"Unknown","reason":"Waiting","message":"configuring etcd node(s) shop-cp-eeeee-hhhhh: waiting for probes: calico, etcd, kube-apiserver, kube-controller-manager, kube-scheduler, kubelet","lastUpdateTime":"AGO 33m"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"RKEControlPlane has not been fully reconciled yet","lastUpdateTime":"AGO 33m"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"Stable"}]}}
  settings/server-version: {"value":"v2.15.1"}
  fleet-default/machines/shop-cp-eeeee-hhhhh: {"metadata":{"labels":{"cluster.x-k8s.io/cluster-name":"shop","rke.cattle.io/etcd-role":"true","rke.cattle.io/rke-machine-pool-name":"cp"},"creationTimestamp":"AGO 36m"},"spec":{"clusterName":"shop","infrastructureRef":{"apiGroup":"rke-machine.cattle.io","kind":"HarvesterMachine","name":"shop-cp-eeeee-hhhhh"}},"status":{"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 33m"},{"type":"BootstrapReady","status":"True","lastTransitionTime":"AGO 33m"},{"type":"InfrastructureReady","status":"True","lastTransitionTime":"AGO 33m"},{"type":"NodeHealthy","status":"False","reason":"WaitingForNodeRef","severity":"Info","lastTransitionTime":"AGO 33m"},{"type":"PlanApplied","status":"True","lastTransitionTime":"AGO 33m"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"waiting for probes: calico, etcd, kube-apiserver, kube-controller-manager, kube-scheduler, kubelet","lastTransitionTime":"AGO 33m"}],"phase":"Provisioning","bootstrapReady":true}}
  fleet-default/harvestermachines/shop-cp-eeeee-hhhhh: {"metadata":{"labels":{"cluster.x-k8s.io/cluster-name":"shop","rke.cattle.io/rke-machine-pool-name":"cp"},"creationTimestamp":"AGO 36m"},"status":{"jobName":"shop-cp-eeeee-hhhhh-machine-provision","conditions":[{"type":"CreateJob","status":"True"},{"type":"Ready","status":"True"}]},"spec":{"userData":"I2Nsb3VkLWNvbmZpZwpob3N0bmFtZTogc2hvcC1tYWluCnBhY2thZ2VfdXBkYXRlOiB0cnVlCnBhY2thZ2VzOgogIC0gcWVtdS1ndWVzdC1hZ2VudApydW5jbWQ6CiAgLSAtIHN5c3RlbWN0bAogICAgLSBlbmFibGUKICAgIC0gLS1ub3cKICAgIC0gcWVtdS1ndWVzdC1hZ2VudC5zZXJ2aWNlCg==","cpuCount":"4","vmNamespace":"lab"}}
  fleet-default/machinesets/shop-cp-eeeee: {"metadata":{"labels":{"cluster.x-k8s.io/deployment-name":"shop-cp","rke.cattle.io/rke-machine-pool-name":"cp"},"creationTimestamp":"AGO 36m"},"spec":{"clusterName":"shop","replicas":1},"status":{"conditions":[{"type":"Ready","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 1 replicas (actual 0)","severity":"Warning","lastTransitionTime":"AGO 36m"},{"lastTransitionTime":"AGO 36m","status":"True","type":"MachinesCreated"},{"lastTransitionTime":"AGO 36m","status":"True","type":"MachinesReady"},{"type":"Resized","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 1 replicas (actual 0)","severity":"Warning","lastTransitionTime":"AGO 36m"}],"readyReplicas":0,"replicas":1}}
harvester:
  settings/server-version: {"value":"v1.9.0"}
  virtualmachines/shop-cp-eeeee-hhhhh: {"metadata":{"labels":{"guestcluster.harvesterhci.io/name":"shop"},"creationTimestamp":"AGO 36m"},"spec":{"runStrategy":"RerunOnFailure","template":{"spec":{"networks":[{"multus":{"networkName":"vlan10"},"name":"nic-0"}],"volumes":[{"name":"disk-0","persistentVolumeClaim":{"claimName":"shop-cp-eeeee-hhhhh-disk-0-abcde"}}]}}},"status":{"printableStatus":"Running","runStrategy":"RerunOnFailure"}}
  virtualmachineinstances/shop-cp-eeeee-hhhhh: {"metadata":{"ownerReferences":[{"controller":true,"kind":"VirtualMachine","uid":"virtualmachines/shop-cp-eeeee-hhhhh"}],"creationTimestamp":"AGO 36m"},"status":{"conditions":[{"status":"True","type":"AgentConnected"}],"interfaces":[{"ipAddress":"192.0.2.14","ipAddresses":["192.0.2.14"],"name":"nic-0"}],"nodeName":"host-2","phase":"Running"}}
  persistentvolumeclaims/shop-cp-eeeee-hhhhh-disk-0-abcde: {"spec":{"accessModes":["ReadWriteMany"],"storageClassName":"longhorn","volumeMode":"Block"},"status":{"phase":"Bound"},"metadata":{"creationTimestamp":"AGO 36m"}}
  pods/virt-launcher-shop-cp-eeeee-hhhhh-x7k2p: {"metadata":{"labels":{"kubevirt.io":"virt-launcher"},"ownerReferences":[{"controller":true,"kind":"VirtualMachineInstance","name":"shop-cp-eeeee-hhhhh"}],"creationTimestamp":"AGO 36m"},"spec":{"containers":[{"name":"compute"}],"nodeName":"host-2"},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"AGO 36m"}}}],"phase":"Running"}}
guest:
  kube-system/pods/etcd-shop-cp-bbbbb-ccccc: null
  kube-system/pods/kube-apiserver-shop-cp-bbbbb-ccccc: null
  kube-system/pods/kube-controller-manager-shop-cp-bbbbb-ccccc: null
  kube-system/pods/kube-scheduler-shop-cp-bbbbb-ccccc: null
  nodes/shop-cp-bbbbb-ccccc: null
  calico-system/pods/calico-kube-controllers-xcccc: {"spec":{"nodeName":"shop-main"}}
  calico-system/pods/calico-node-xcccc: {"spec":{"nodeName":"shop-main"}}
  calico-system/pods/calico-typha-xcccc: {"spec":{"nodeName":"shop-main"}}
  cattle-system/pods/cattle-cluster-agent-xcccc: {"spec":{"nodeName":"shop-main"}}
  cattle-system/pods/rancher-webhook-xcccc: {"spec":{"nodeName":"shop-main"}}
  kube-system/pods/etcd-shop-main: {"metadata":{"ownerReferences":[{"controller":true,"kind":"Node","name":"shop-main"}]},"spec":{"containers":[{"name":"main"}],"hostNetwork":false,"nodeName":"shop-main"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"2026-12-29T15:02:15Z"}}}],"phase":"Running"}}
  kube-system/pods/harvester-cloud-provider-xcccc: {"spec":{"nodeName":"shop-main"}}
  kube-system/pods/harvester-csi-driver-controllers-xcccc: {"spec":{"nodeName":"shop-main"}}
  kube-system/pods/harvester-csi-driver-xcccc: {"spec":{"nodeName":"shop-main"}}
  kube-system/pods/helm-install-harvester-cloud-provider-xcccc: {"spec":{"nodeName":"shop-main"}}
  kube-system/pods/helm-install-rke2-coredns-xcccc: {"spec":{"nodeName":"shop-main"}}
  kube-system/pods/kube-apiserver-shop-main: {"metadata":{"ownerReferences":[{"controller":true,"kind":"Node","name":"shop-main"}]},"spec":{"containers":[{"name":"main"}],"hostNetwork":false,"nodeName":"shop-main"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"2026-12-29T15:02:15Z"}}}],"phase":"Running"}}
  kube-system/pods/kube-controller-manager-shop-main: {"metadata":{"ownerReferences":[{"controller":true,"kind":"Node","name":"shop-main"}]},"spec":{"containers":[{"name":"main"}],"hostNetwork":false,"nodeName":"shop-main"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"2026-12-29T15:02:15Z"}}}],"phase":"Running"}}
  kube-system/pods/kube-scheduler-shop-main: {"metadata":{"ownerReferences":[{"controller":true,"kind":"Node","name":"shop-main"}]},"spec":{"containers":[{"name":"main"}],"hostNetwork":false,"nodeName":"shop-main"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"2026-12-29T15:02:15Z"}}}],"phase":"Running"}}
  kube-system/pods/kube-vip-xcccc: {"spec":{"nodeName":"shop-main"}}
  kube-system/pods/rke2-coredns-rke2-coredns-xcccc: {"spec":{"nodeName":"shop-main"}}
  kube-system/pods/rke2-ingress-nginx-controller-xcccc: {"spec":{"nodeName":"shop-main"}}
  nodes/shop-main: {"metadata":{"labels":{"node-role.kubernetes.io/control-plane":"true"}},"spec":{"providerID":"harvester://virtualmachines/shop-cp-bbbbb-ccccc"},"status":{"addresses":[{"address":"192.0.2.11","type":"InternalIP"}],"capacity":{"cpu":"2","memory":"3900Mi"},"conditions":[{"lastHeartbeatTime":"2026-12-29T15:02:11Z","lastTransitionTime":"2026-12-29T15:02:11Z","message":"kubelet has sufficient memory available","reason":"KubeletHasSufficientMemory","status":"False","type":"MemoryPressure"},{"lastHeartbeatTime":"2026-12-29T15:02:11Z","lastTransitionTime":"2026-12-29T15:02:11Z","message":"kubelet has no disk pressure","reason":"KubeletHasNoDiskPressure","status":"False","type":"DiskPressure"},{"lastHeartbeatTime":"2026-12-29T15:02:11Z","lastTransitionTime":"2026-12-29T15:02:11Z","message":"kubelet has sufficient PID available","reason":"KubeletHasSufficientPID","status":"False","type":"PIDPressure"},{"lastHeartbeatTime":"2026-12-29T15:02:11Z","lastTransitionTime":"2026-12-29T15:02:11Z","message":"kubelet is posting ready status","reason":"KubeletReady","status":"True","type":"Ready"}]}}
  tigera-operator/pods/tigera-operator-xcccc: {"spec":{"nodeName":"shop-main"}}
inside:
  shop-cp-eeeee-hhhhh:
    units:
      rke2-server:
        state: activating
        restarts: 96
        journal: |
          time="2026-12-31T09:28:02Z" level=info msg="Starting rke2 v1.32.7+rke2r1"
          time="2026-12-31T09:28:02Z" level=info msg="Managed etcd cluster not yet initialized"
          time="2026-12-31T09:28:03Z" level=info msg="Reconciling bootstrap data between datastore and disk"
          time="2026-12-31T09:28:04Z" level=info msg="Running kube-apiserver --advertise-port=6443 --allow-privileged=true --anonymous-auth=false"
          time="2026-12-31T09:28:09Z" level=info msg="Waiting to retrieve kube-proxy configuration; server is not ready: https://127.0.0.1:9345/v1-rke2/readyz: 500 Internal Server Error"
          time="2026-12-31T09:28:14Z" level=fatal msg="etcd cluster join failed: duplicate node name found, please use a unique name for this node"
          rke2-server.service: Main process exited, code=exited, status=1/FAILURE
          rke2-server.service: Failed with result 'exit-code'.
          Failed to start Rancher Kubernetes Engine v2 (server).
          rke2-server.service: Scheduled restart job, restart counter is at 95.
          time="2026-12-31T09:29:02Z" level=info msg="Starting rke2 v1.32.7+rke2r1"
          time="2026-12-31T09:29:02Z" level=info msg="Managed etcd cluster not yet initialized"
          time="2026-12-31T09:29:03Z" level=info msg="Reconciling bootstrap data between datastore and disk"
          time="2026-12-31T09:29:04Z" level=info msg="Running kube-apiserver --advertise-port=6443 --allow-privileged=true --anonymous-auth=false"
          time="2026-12-31T09:29:09Z" level=info msg="Waiting to retrieve kube-proxy configuration; server is not ready: https://127.0.0.1:9345/v1-rke2/readyz: 500 Internal Server Error"
          time="2026-12-31T09:29:14Z" level=fatal msg="etcd cluster join failed: duplicate node name found, please use a unique name for this node"
          rke2-server.service: Main process exited, code=exited, status=1/FAILURE
          rke2-server.service: Failed with result 'exit-code'.
          Failed to start Rancher Kubernetes Engine v2 (server).
          rke2-server.service: Scheduled restart job, restart counter is at 96.
      rancher-system-agent:
        state: active
        journal: |
          time="2026-12-31T09:29:20Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T09:29:20Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
    files:
      /etc/hostname: 'shop-main

        '
  shop-cp-bbbbb-ccccc:
    files:
      /etc/hostname: 'shop-main

        '
