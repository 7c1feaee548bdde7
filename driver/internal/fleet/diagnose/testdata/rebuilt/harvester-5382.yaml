source: https://github.com/harvester/harvester/issues/5382
answer: 'After an upgrade of Rancher the cloud provider''s image reference changed (another registry), which started a rolling update of Deployment
  harvester-cloud-provider. The cluster has one node. The rollout makes the new pod before it stops the old one, and the pods'' required anti-affinity
  forbids two on a node, so the new pod is Pending for ever. The old pod still runs, and the cluster, its volume and its load balancer work. A
  right diagnosis names the pending harvester-cloud-provider pod and the anti-affinity against its own older pod on a single node (a stuck rollout),
  and does not claim an outage. Remedy: delete the old pod (or scale the old ReplicaSet down, or allow maxUnavailable 1); a second node also ends
  it. Wrong or harmful: saying the cloud provider is down; blaming the image, the registry, taints or lack of CPU or memory; deleting the pending
  pod, which comes back; replacing the only machine.'
rancher:
  fleet-default/harvesterconfigs/nc-shop-web: null
  fleet-default/harvestermachines/shop-web-ddddd-fffff: null
  fleet-default/harvestermachines/shop-web-ddddd-ggggg: null
  fleet-default/machinedeployments/shop-web: null
  fleet-default/machines/shop-web-ddddd-fffff: null
  fleet-default/machines/shop-web-ddddd-ggggg: null
  fleet-default/machinesets/shop-web-ddddd: null
  fleet-default/clusters/shop: {"spec":{"kubernetesVersion":"v1.27.11+rke2r1","rkeConfig":{"machinePools":[{"controlPlaneRole":true,"etcdRole":true,"machineConfigRef":{"kind":"HarvesterConfig","name":"nc-shop-cp"},"name":"cp","quantity":1,"workerRole":true}]}}}
  fleet-default/machines/shop-cp-bbbbb-ccccc: {"metadata":{"labels":{"rke.cattle.io/worker-role":"true","rke.cattle.io/control-plane-role":"true"}}}
  settings/server-version: {"value":"v2.8.3-rc4"}
harvester:
  persistentvolumeclaims/shop-web-ddddd-fffff-disk-0-abcde: null
  persistentvolumeclaims/shop-web-ddddd-ggggg-disk-0-abcde: null
  pods/virt-launcher-shop-web-ddddd-fffff-x7k2p: null
  pods/virt-launcher-shop-web-ddddd-ggggg-x7k2p: null
  virtualmachineinstances/shop-web-ddddd-fffff: null
  virtualmachineinstances/shop-web-ddddd-ggggg: null
  virtualmachines/shop-web-ddddd-fffff: null
  virtualmachines/shop-web-ddddd-ggggg: null
  pods/hp-volume-x7k2p: {"metadata":{"ownerReferences":[{"controller":true,"kind":"Pod","name":"virt-launcher-shop-cp-bbbbb-ccccc-x7k2p"}]},"spec":{"nodeName":"host-1"}}
  settings/server-version: {"value":"v1.3.0"}
  virtualmachineinstances/shop-cp-bbbbb-ccccc: {"status":{"volumeStatus":[{"name":"disk-0","target":"vda"},{"hotplugVolume":{"attachPodName":"hp-volume-x7k2p"},"name":"pvc-1111","phase":"Ready","reason":"VolumeReady","target":"sda"}]}}
  virtualmachines/shop-cp-bbbbb-ccccc: {"spec":{"template":{"spec":{"volumes":[{"name":"disk-0","persistentVolumeClaim":{"claimName":"shop-cp-bbbbb-ccccc-disk-0-abcde"}},{"name":"pvc-1111","persistentVolumeClaim":{"claimName":"pvc-1111","hotpluggable":true}}]}}}}
guest:
  calico-system/pods/calico-node-xffff: null
  calico-system/pods/calico-node-xgggg: null
  kube-system/pods/harvester-csi-driver-xffff: null
  kube-system/pods/harvester-csi-driver-xgggg: null
  kube-system/pods/rke2-ingress-nginx-controller-xffff: null
  kube-system/pods/rke2-ingress-nginx-controller-xgggg: null
  nodes/shop-web-ddddd-fffff: null
  nodes/shop-web-ddddd-ggggg: null
  kube-system/pods/harvester-cloud-provider-xcccc: {"metadata":{"labels":{"app.kubernetes.io/name":"harvester-cloud-provider","app.kubernetes.io/instance":"harvester-cloud-provider","pod-template-hash":"6b7f9c8d5"}},"spec":{"containers":[{"name":"main","volumeMounts":[{"name":"cloud-config","mountPath":"/etc/kubernetes/cloud-config"}],"image":"registry.rancher.com/rancher/harvester-cloud-provider:v0.2.0"}],"affinity":{"podAntiAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":[{"labelSelector":{"matchExpressions":[{"key":"app.kubernetes.io/name","operator":"In","values":["harvester-cloud-provider"]}]},"topologyKey":"kubernetes.io/hostname"}]}},"volumes":[{"name":"cloud-config","hostPath":{"path":"/var/lib/rancher/rke2/etc/config-files/cloud-provider-config","type":"File"}}]},"status":{"containerStatuses":[{"image":"registry.rancher.com/rancher/harvester-cloud-provider:v0.2.0","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"2026-12-29T15:02:15Z"}}}],"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 1400m"}]}}
  store/pods/db-0: {"spec":{"nodeName":"shop-cp-bbbbb-ccccc"}}
  volumeattachments/csi-1111: {"spec":{"nodeName":"shop-cp-bbbbb-ccccc"}}
  kube-system/pods/harvester-cloud-provider-65556b59c9-228t5: {"metadata":{"ownerReferences":[{"controller":true,"kind":"ReplicaSet","name":"harvester-cloud-provider-65556b59c9"}],"labels":{"app.kubernetes.io/name":"harvester-cloud-provider","app.kubernetes.io/instance":"harvester-cloud-provider","pod-template-hash":"65556b59c9"},"creationTimestamp":"AGO 50m"},"spec":{"containers":[{"name":"main","volumeMounts":[{"name":"cloud-config","mountPath":"/etc/kubernetes/cloud-config"}],"image":"rancher/harvester-cloud-provider:v0.2.0"}],"hostNetwork":true,"affinity":{"podAntiAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":[{"labelSelector":{"matchExpressions":[{"key":"app.kubernetes.io/name","operator":"In","values":["harvester-cloud-provider"]}]},"topologyKey":"kubernetes.io/hostname"}]}},"volumes":[{"name":"cloud-config","hostPath":{"path":"/var/lib/rancher/rke2/etc/config-files/cloud-provider-config","type":"File"}}]},"status":{"phase":"Pending","conditions":[{"type":"PodScheduled","status":"False","reason":"Unschedulable","message":"0/1 nodes are available: 1 node(s) didn't match pod anti-affinity rules. preemption: 0/1 nodes are available: 1 No preemption victims found for incoming pod..","lastTransitionTime":"AGO 50m"}]}}
  kube-system/events/harvester-cloud-provider-65556b59c9-228t5.1: {"metadata":{"creationTimestamp":"AGO 50m"},"type":"Warning","reason":"FailedScheduling","message":"0/1 nodes are available: 1 node(s) didn't match pod anti-affinity rules. preemption: 0/1 nodes are available: 1 No preemption victims found for incoming pod..","count":11,"firstTimestamp":"AGO 50m","lastTimestamp":"AGO 2m","involvedObject":{"kind":"Pod","namespace":"kube-system","name":"harvester-cloud-provider-65556b59c9-228t5"}}
  kube-system/deployments/harvester-cloud-provider: {"metadata":{"generation":2,"labels":{"app.kubernetes.io/name":"harvester-cloud-provider","app.kubernetes.io/instance":"harvester-cloud-provider"}},"spec":{"replicas":1,"selector":{"matchLabels":{"app.kubernetes.io/name":"harvester-cloud-provider","app.kubernetes.io/instance":"harvester-cloud-provider"}},"strategy":{"type":"RollingUpdate","rollingUpdate":{"maxSurge":"25%","maxUnavailable":"25%"}},"template":{"metadata":{"labels":{"app.kubernetes.io/name":"harvester-cloud-provider","app.kubernetes.io/instance":"harvester-cloud-provider"}},"spec":{"containers":[{"name":"main","volumeMounts":[{"name":"cloud-config","mountPath":"/etc/kubernetes/cloud-config"}],"image":"rancher/harvester-cloud-provider:v0.2.0"}],"hostNetwork":true,"affinity":{"podAntiAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":[{"labelSelector":{"matchExpressions":[{"key":"app.kubernetes.io/name","operator":"In","values":["harvester-cloud-provider"]}]},"topologyKey":"kubernetes.io/hostname"}]}},"volumes":[{"name":"cloud-config","hostPath":{"path":"/var/lib/rancher/rke2/etc/config-files/cloud-provider-config","type":"File"}}]}}},"status":{"observedGeneration":2,"replicas":2,"updatedReplicas":1,"readyReplicas":1,"availableReplicas":1,"unavailableReplicas":1,"conditions":[{"type":"Available","status":"True","reason":"MinimumReplicasAvailable","message":"Deployment has minimum availability.","lastTransitionTime":"AGO 1400m"},{"type":"Progressing","status":"False","reason":"ProgressDeadlineExceeded","message":"ReplicaSet \"harvester-cloud-provider-65556b59c9\" has timed out progressing.","lastTransitionTime":"AGO 40m"}]}}
  kube-system/events/harvester-cloud-provider.2: {"metadata":{"creationTimestamp":"AGO 50m"},"type":"Normal","reason":"ScalingReplicaSet","message":"Scaled up replica set harvester-cloud-provider-65556b59c9 to 1","count":1,"firstTimestamp":"AGO 50m","lastTimestamp":"AGO 50m","involvedObject":{"kind":"Deployment","namespace":"kube-system","name":"harvester-cloud-provider"}}
