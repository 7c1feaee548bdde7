source: https://github.com/harvester/harvester/issues/5873
answer: 'On a one-node cluster, an upgrade of the harvester-cloud-provider chart cannot finish. The Deployment starts the new pod before it stops
  the old one, and a required pod anti-affinity keeps the new pod off the only node, where the old one runs. The old pod still works, so the cluster
  is otherwise healthy. A right diagnosis names the new, Pending cloud provider pod and the anti-affinity against its own old pod on a single
  node. Fix: remove the old pod or scale its ReplicaSet to zero, set maxUnavailable to 1 (or Recreate), or add a second node. Wrong: saying that
  the cloud provider is down or its credential bad; blaming taints, resources or the image; replacing the machine; deleting only the Pending pod.'
rancher:
  fleet-default/harvesterconfigs/nc-shop-web: null
  fleet-default/harvestermachines/shop-web-ddddd-fffff: null
  fleet-default/harvestermachines/shop-web-ddddd-ggggg: null
  fleet-default/machinedeployments/shop-web: null
  fleet-default/machines/shop-web-ddddd-fffff: null
  fleet-default/machines/shop-web-ddddd-ggggg: null
  fleet-default/machinesets/shop-web-ddddd: null
  fleet-default/clusters/shop: {"spec":{"rkeConfig":{"machinePools":[{"controlPlaneRole":true,"etcdRole":true,"machineConfigRef":{"kind":"HarvesterConfig","name":"nc-shop-cp"},"name":"cp","quantity":1,"workerRole":true}]}}}
  fleet-default/machines/shop-cp-bbbbb-ccccc: {"metadata":{"labels":{"rke.cattle.io/control-plane-role":"true","rke.cattle.io/worker-role":"true"}}}
harvester:
  persistentvolumeclaims/pvc-1111: null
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
  calico-system/pods/calico-node-xffff: null
  calico-system/pods/calico-node-xgggg: null
  kube-system/pods/harvester-csi-driver-xffff: null
  kube-system/pods/harvester-csi-driver-xgggg: null
  kube-system/pods/rke2-ingress-nginx-controller-xffff: null
  kube-system/pods/rke2-ingress-nginx-controller-xgggg: null
  nodes/shop-web-ddddd-fffff: null
  nodes/shop-web-ddddd-ggggg: null
  persistentvolumes/pvc-1111: null
  store/persistentvolumeclaims/data: null
  store/pods/db-0: null
  volumeattachments/csi-1111: null
  kube-system/pods/harvester-cloud-provider-xcccc: {"metadata":{"labels":{"app.kubernetes.io/instance":"harvester-cloud-provider","app.kubernetes.io/name":"harvester-cloud-provider"}},"spec":{"containers":[{"name":"main","image":"rancher/harvester-cloud-provider:v0.2.0"}],"affinity":{"podAntiAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":[{"labelSelector":{"matchExpressions":[{"key":"app.kubernetes.io/name","operator":"In","values":["harvester-cloud-provider"]}]},"topologyKey":"kubernetes.io/hostname"}]}}}}
  kube-system/pods/harvester-cloud-provider-5674f58bf5-x48k4: {"metadata":{"labels":{"app.kubernetes.io/instance":"harvester-cloud-provider","app.kubernetes.io/name":"harvester-cloud-provider"},"ownerReferences":[{"controller":true,"kind":"ReplicaSet","name":"harvester-cloud-provider-5674f58bf5"}],"creationTimestamp":"AGO 35m"},"spec":{"hostNetwork":true,"affinity":{"podAntiAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":[{"labelSelector":{"matchExpressions":[{"key":"app.kubernetes.io/name","operator":"In","values":["harvester-cloud-provider"]}]},"topologyKey":"kubernetes.io/hostname"}]}},"containers":[{"name":"main","image":"rancher/harvester-cloud-provider:v0.2.1"}],"tolerations":[{"key":"node-role.kubernetes.io/control-plane","effect":"NoSchedule","operator":"Exists"},{"key":"node-role.kubernetes.io/etcd","effect":"NoExecute","operator":"Exists"},{"key":"node.cloudprovider.kubernetes.io/uninitialized","value":"true","effect":"NoSchedule","operator":"Equal"}]},"status":{"phase":"Pending","conditions":[{"type":"PodScheduled","status":"False","reason":"Unschedulable","message":"0/1 nodes are available: 1 node(s) didn't match pod anti-affinity rules. preemption: 0/1 nodes are available: 1 No preemption victims found for incoming pod..","lastTransitionTime":"AGO 35m"}]}}
  kube-system/events/harvester-cloud-provider-5674f58bf5-x48k4.1: {"metadata":{"creationTimestamp":"AGO 35m"},"type":"Warning","reason":"FailedScheduling","message":"0/1 nodes are available: 1 node(s) didn't match pod anti-affinity rules. preemption: 0/1 nodes are available: 1 No preemption victims found for incoming pod..","count":9,"firstTimestamp":"AGO 35m","lastTimestamp":"AGO 3m","involvedObject":{"kind":"Pod","namespace":"kube-system","name":"harvester-cloud-provider-5674f58bf5-x48k4"}}
  kube-system/deployments/harvester-cloud-provider: {"metadata":{"generation":2,"labels":{"app.kubernetes.io/instance":"harvester-cloud-provider","app.kubernetes.io/name":"harvester-cloud-provider"}},"spec":{"replicas":1,"selector":{"matchLabels":{"app.kubernetes.io/instance":"harvester-cloud-provider","app.kubernetes.io/name":"harvester-cloud-provider"}},"strategy":{"type":"RollingUpdate","rollingUpdate":{"maxSurge":"25%","maxUnavailable":"25%"}},"template":{"metadata":{"labels":{"app.kubernetes.io/instance":"harvester-cloud-provider","app.kubernetes.io/name":"harvester-cloud-provider"}},"spec":{"hostNetwork":true,"affinity":{"podAntiAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":[{"labelSelector":{"matchExpressions":[{"key":"app.kubernetes.io/name","operator":"In","values":["harvester-cloud-provider"]}]},"topologyKey":"kubernetes.io/hostname"}]}},"containers":[{"name":"main","image":"rancher/harvester-cloud-provider:v0.2.1"}]}}},"status":{"observedGeneration":2,"replicas":2,"updatedReplicas":1,"readyReplicas":1,"availableReplicas":1,"unavailableReplicas":1,"conditions":[{"type":"Available","status":"True","reason":"MinimumReplicasAvailable","message":"Deployment has minimum availability.","lastTransitionTime":"AGO 23h"},{"type":"Progressing","status":"False","reason":"ProgressDeadlineExceeded","message":"ReplicaSet \"harvester-cloud-provider-5674f58bf5\" has timed out progressing.","lastTransitionTime":"AGO 25m"}]}}
  cattle-system/pods/helm-operation-7tq2d: {"metadata":{"creationTimestamp":"AGO 35m"},"spec":{"nodeName":"shop-cp-bbbbb-ccccc","restartPolicy":"Never","containers":[{"name":"helm"},{"name":"proxy"}]},"status":{"phase":"Failed","containerStatuses":[{"name":"helm","ready":false,"restartCount":0,"state":{"terminated":{"exitCode":123,"reason":"Error","startedAt":"AGO 35m","finishedAt":"AGO 25m"}}},{"name":"proxy","ready":false,"restartCount":0,"state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"AGO 35m","finishedAt":"AGO 25m"}}}]}}
logs:
  helm-operation-7tq2d: |
    helm upgrade --history-max=5 --install=true --namespace=kube-system --timeout=10m0s --version=103.0.2+up0.2.4 --wait=true harvester-cloud-provider /home/shell/helm/harvester-cloud-provider-103.0.2-up0.2.4.tgz
    checking 7 resources for changes
    Patch Deployment "harvester-cloud-provider" in namespace kube-system
    beginning wait for 7 resources with timeout of 10m0s
    Deployment is not ready: kube-system/harvester-cloud-provider. 0 out of 1 expected pods are ready
    Deployment is not ready: kube-system/harvester-cloud-provider. 0 out of 1 expected pods are ready
    Deployment is not ready: kube-system/harvester-cloud-provider. 0 out of 1 expected pods are ready
    Deployment is not ready: kube-system/harvester-cloud-provider. 0 out of 1 expected pods are ready
    Error: UPGRADE FAILED: context deadline exceeded
  harvester-cloud-provider-xcccc: |
    I1230 13:49:14.925880       1 serving.go:348] Generated self-signed cert in-memory
    W1230 13:49:14.925880       1 client_config.go:618] Neither --kubeconfig nor --master was specified.  Using the inClusterConfig.  This might not work.
    I1230 13:49:14.925880       1 leaderelection.go:258] successfully acquired lease kube-system/cloud-controller-manager
    I1230 13:49:14.925880       1 controllermanager.go:301] Started "cloud-node"
    I1230 13:49:14.925880       1 controllermanager.go:301] Started "service"
    I1230 15:29:14.925880       1 event.go:294] "Event occurred" object="store/front" fieldPath="" kind="Service" apiVersion="v1" type="Normal" reason="EnsuredLoadBalancer" message="Ensured load balancer"
