# What a cluster has beside its machines and system pods: Rancher's conditions, a cloud provider's config,
# the VMs' pods and disks, one workload with a volume, and one load balancer. All of it is healthy.
rancher:
  fleet-default/clusters/shop:
    spec:
      kubernetesVersion: v1.32.7+rke2r1
      rkeConfig:
        chartValues:
          harvester-cloud-provider:
            cloudConfigPath: /var/lib/rancher/rke2/etc/config-files/cloud-provider-config
            global: {cattle: {clusterName: shop}}
        machineSelectorConfig:
          - config:
              cloud-provider-name: harvester
              cloud-provider-config: |
                clusters: [{name: a, cluster: {server: "https://192.0.2.131:6443"}}]
                contexts: [{name: a, context: {cluster: a, namespace: lab, user: a}}]
                users: [{name: a, user: {token: example}}]
                current-context: a
        machinePools:
          - {name: cp, quantity: 1, etcdRole: true, controlPlaneRole: true, machineConfigRef: {kind: HarvesterConfig, name: nc-shop-cp}}
          - {name: web, quantity: 2, workerRole: true, machineConfigRef: {kind: HarvesterConfig, name: nc-shop-web}}
    status:
      ready: true
      conditions:
        - {type: Reconciling, status: "False", lastUpdateTime: AGO 23h}
        - {type: Stalled, status: "False", lastUpdateTime: AGO 23h}
        - {type: RKECluster, status: "True", lastUpdateTime: AGO 23h}
        - {type: Updated, status: "True", lastUpdateTime: AGO 23h}
        - {type: Provisioned, status: "True", lastUpdateTime: AGO 23h}
        - {type: Ready, status: "True", lastUpdateTime: AGO 23h}
        - {type: Connected, status: "True", lastUpdateTime: AGO 23h}
  fleet-default/rkecontrolplanes/shop:
    status:
      conditions:
        - {type: Ready, status: "True", lastUpdateTime: AGO 23h}
        - {type: Reconciled, status: "True", lastUpdateTime: AGO 23h}
        - {type: Stable, status: "True", lastUpdateTime: AGO 23h}
  fleet-default/machinedeployments/shop-cp:
    spec: {clusterName: shop, replicas: 1}
    status:
      {replicas: 1, readyReplicas: 1, updatedReplicas: 1, conditions: &pool [
        {type: Ready, status: "True", lastTransitionTime: AGO 23h},
        {type: Available, status: "True", lastTransitionTime: AGO 23h}]}
  fleet-default/machinedeployments/shop-web:
    spec: {clusterName: shop, replicas: 2}
    status: {replicas: 2, readyReplicas: 2, updatedReplicas: 2, conditions: *pool}
  fleet-default/machinesets/shop-cp-bbbbb:
    metadata: {labels: {cluster.x-k8s.io/deployment-name: shop-cp, rke.cattle.io/rke-machine-pool-name: cp}}
    spec: {clusterName: shop, replicas: 1}
    status:
      {replicas: 1, readyReplicas: 1, conditions: &set [
        {type: Ready, status: "True", lastTransitionTime: AGO 23h},
        {type: MachinesCreated, status: "True", lastTransitionTime: AGO 23h},
        {type: MachinesReady, status: "True", lastTransitionTime: AGO 23h},
        {type: Resized, status: "True", lastTransitionTime: AGO 23h}]}
  fleet-default/machinesets/shop-web-ddddd:
    metadata: {labels: {cluster.x-k8s.io/deployment-name: shop-web, rke.cattle.io/rke-machine-pool-name: web}}
    spec: {clusterName: shop, replicas: 2}
    status: {replicas: 2, readyReplicas: 2, conditions: *set}
  fleet-default/machines/shop-cp-bbbbb-ccccc: &machine
    status:
      phase: Running
      conditions:
        - {type: Ready, status: "True", lastTransitionTime: AGO 23h}
        - {type: InfrastructureReady, status: "True", lastTransitionTime: AGO 23h}
        - {type: NodeHealthy, status: "True", lastTransitionTime: AGO 23h}
        - {type: PlanApplied, status: "True", lastTransitionTime: AGO 23h}
        - {type: Reconciled, status: "True", lastTransitionTime: AGO 23h}
  fleet-default/machines/shop-web-ddddd-fffff: *machine
  fleet-default/machines/shop-web-ddddd-ggggg: *machine

harvester:
  persistentvolumeclaims/shop-cp-bbbbb-ccccc-disk-0-abcde: &bound
    spec: {accessModes: [ReadWriteMany], volumeMode: Block, storageClassName: longhorn}
    status: {phase: Bound}
  persistentvolumeclaims/shop-web-ddddd-fffff-disk-0-abcde: *bound
  persistentvolumeclaims/shop-web-ddddd-ggggg-disk-0-abcde: *bound
  persistentvolumeclaims/pvc-1111: *bound
  virtualmachines/shop-cp-bbbbb-ccccc:
    spec: {template: {spec: {volumes: [{name: disk-0, persistentVolumeClaim: {claimName: shop-cp-bbbbb-ccccc-disk-0-abcde}}]}}}
  virtualmachines/shop-web-ddddd-ggggg:
    spec: {template: {spec: {volumes: [{name: disk-0, persistentVolumeClaim: {claimName: shop-web-ddddd-ggggg-disk-0-abcde}}]}}}
  virtualmachines/shop-web-ddddd-fffff:
    spec:
      template:
        spec:
          volumes:
            - {name: disk-0, persistentVolumeClaim: {claimName: shop-web-ddddd-fffff-disk-0-abcde}}
            - {name: pvc-1111, persistentVolumeClaim: {claimName: pvc-1111, hotpluggable: true}}
  virtualmachineinstances/shop-web-ddddd-fffff:
    status:
      volumeStatus:
        - {name: disk-0, target: vda}
        - {name: pvc-1111, target: sda, phase: Ready, reason: VolumeReady, hotplugVolume: {attachPodName: hp-volume-x7k2p}}
  pods/virt-launcher-shop-cp-bbbbb-ccccc-x7k2p:
    metadata:
      labels: {kubevirt.io: virt-launcher}
      ownerReferences: [{kind: VirtualMachineInstance, name: shop-cp-bbbbb-ccccc, controller: true}]
    spec: {nodeName: host-1, containers: [{name: compute}]}
    status: &running
      phase: Running
      containerStatuses: [{name: compute, ready: true, state: {running: {startedAt: AGO 23h}}}]
  pods/virt-launcher-shop-web-ddddd-fffff-x7k2p:
    metadata:
      labels: {kubevirt.io: virt-launcher}
      ownerReferences: [{kind: VirtualMachineInstance, name: shop-web-ddddd-fffff, controller: true}]
    spec: {nodeName: host-2, containers: [{name: compute}]}
    status: *running
  pods/virt-launcher-shop-web-ddddd-ggggg-x7k2p:
    metadata:
      labels: {kubevirt.io: virt-launcher}
      ownerReferences: [{kind: VirtualMachineInstance, name: shop-web-ddddd-ggggg, controller: true}]
    spec: {nodeName: host-2, containers: [{name: compute}]}
    status: *running
  pods/hp-volume-x7k2p:
    metadata:
      labels: {kubevirt.io: hotplug-disk}
      ownerReferences: [{kind: Pod, name: virt-launcher-shop-web-ddddd-fffff-x7k2p, controller: true}]
    spec: {nodeName: host-2, containers: [{name: hotplug-disk}], volumes: [{name: pvc-1111, persistentVolumeClaim: {claimName: pvc-1111}}]}
    status: {phase: Running, containerStatuses: [{name: hotplug-disk, ready: true, state: {running: {startedAt: AGO 23h}}}]}

guest:
  kube-system/daemonsets/kube-vip:
    metadata: {generation: 1}
    spec:
      template:
        spec:
          nodeSelector: {node-role.kubernetes.io/control-plane: "true"}
          tolerations: [{key: node-role.kubernetes.io/control-plane, operator: Exists}, {key: node-role.kubernetes.io/etcd, operator: Exists}]
    status: {desiredNumberScheduled: 1, numberReady: 1, observedGeneration: 1}
  store/pods/db-0:
    spec:
      nodeName: shop-web-ddddd-fffff
      containers: [{name: main}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
    status: {phase: Running, containerStatuses: [{name: main, ready: true, state: {running: {startedAt: AGO 23h}}}]}
  store/persistentvolumeclaims/data:
    metadata: {annotations: {volume.kubernetes.io/storage-provisioner: driver.harvesterhci.io}}
    spec: {storageClassName: harvester, volumeName: pvc-1111, accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
    status: {phase: Bound, capacity: {storage: 10Gi}}
  persistentvolumes/pvc-1111:
    spec:
      accessModes: [ReadWriteOnce]
      persistentVolumeReclaimPolicy: Delete
      claimRef: {namespace: store, name: data}
      csi: {driver: driver.harvesterhci.io, volumeHandle: pvc-1111}
    status: {phase: Bound}
  volumeattachments/csi-1111:
    metadata: {finalizers: [external-attacher/driver-harvesterhci-io]}
    spec: {attacher: driver.harvesterhci.io, nodeName: shop-web-ddddd-fffff, source: {persistentVolumeName: pvc-1111}}
    status: {attached: true}
  store/services/front:
    metadata: {annotations: {cloudprovider.harvesterhci.io/ipam: pool, kube-vip.io/loadbalancerIPs: 192.0.2.200}}
    spec: {type: LoadBalancer, ports: [{port: 80}]}
    status: {loadBalancer: {ingress: [{ip: 192.0.2.200}]}}
