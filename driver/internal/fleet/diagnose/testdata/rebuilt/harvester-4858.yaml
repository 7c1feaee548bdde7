source: https://github.com/harvester/harvester/issues/4858
answer: 'Cause: the Harvester cloud provider was removed and installed again from Rancher''s chart catalogue with the chart''s default cloudConfigPath,
  /etc/kubernetes/cloud-config. On these RKE2 nodes the file is at /var/lib/rancher/rke2/etc/config-files/cloud-provider-config. The pod cannot
  mount it and stays in ContainerCreating, so new nodes and load balancers would not be served. The cluster''s own chartValues and cloud-provider-config
  are right; the hand-installed release does not use them. A right diagnosis must say that the cloud provider does not start because it mounts
  the wrong path, and advise setting the release''s cloudConfigPath to the RKE2 path. Wrong or harmful: saying that the cluster has no cloud config
  or that its credential is bad or must be made again; blaming Longhorn or the CSI driver; only restarting the pod; replacing machines.'
rancher:
  fleet-default/clusters/shop: {"spec":{"kubernetesVersion":"v1.24.14+rke2r1"}}
  settings/server-version: {"value":"v2.7.9"}
guest:
  kube-system/pods/harvester-cloud-provider-xcccc: null
  kube-system/pods/harvester-cloud-provider-7c9d5f6b8-r8m4t: {"metadata":{"creationTimestamp":"AGO 24m","labels":{"app.kubernetes.io/name":"harvester-cloud-provider"},"ownerReferences":[{"controller":true,"kind":"ReplicaSet","name":"harvester-cloud-provider-7c9d5f6b8"}]},"spec":{"hostNetwork":true,"nodeName":"shop-cp-bbbbb-ccccc","containers":[{"name":"main","args":["--cloud-config=/etc/kubernetes/cloud-config"],"volumeMounts":[{"name":"cloud-config","mountPath":"/etc/kubernetes/cloud-config"}]}],"volumes":[{"name":"cloud-config","hostPath":{"path":"/etc/kubernetes/cloud-config","type":"File"}}]},"status":{"phase":"Pending","conditions":[{"type":"PodScheduled","status":"True","lastTransitionTime":"AGO 24m"},{"type":"PodReadyToStartContainers","status":"False","lastTransitionTime":"AGO 24m"},{"type":"Ready","status":"False","reason":"ContainersNotReady","message":"containers with unready status: [main]","lastTransitionTime":"AGO 24m"},{"type":"ContainersReady","status":"False","reason":"ContainersNotReady","message":"containers with unready status: [main]","lastTransitionTime":"AGO 24m"}],"containerStatuses":[{"name":"main","ready":false,"started":false,"restartCount":0,"state":{"waiting":{"reason":"ContainerCreating"}}}]}}
  kube-system/deployments/harvester-cloud-provider: {"metadata":{"creationTimestamp":"AGO 24m","annotations":{"meta.helm.sh/release-name":"harvester-cloud-provider"}},"spec":{"replicas":1},"status":{"replicas":1,"updatedReplicas":1,"unavailableReplicas":1,"conditions":[{"type":"Available","status":"False","reason":"MinimumReplicasUnavailable","message":"Deployment does not have minimum availability.","lastTransitionTime":"AGO 24m"},{"type":"Progressing","status":"False","reason":"ProgressDeadlineExceeded","message":"ReplicaSet \"harvester-cloud-provider-7c9d5f6b8\" has timed out progressing.","lastTransitionTime":"AGO 14m"}]}}
  kube-system/events/harvester-cloud-provider-7c9d5f6b8-r8m4t.1: {"metadata":{"creationTimestamp":"AGO 24m"},"type":"Warning","reason":"FailedMount","message":"MountVolume.SetUp failed for volume \"cloud-config\" : hostPath type check failed: /etc/kubernetes/cloud-config is not a file","count":20,"firstTimestamp":"AGO 24m","lastTimestamp":"AGO 1m","involvedObject":{"kind":"Pod","namespace":"kube-system","name":"harvester-cloud-provider-7c9d5f6b8-r8m4t"}}
  kube-system/events/harvester-cloud-provider-7c9d5f6b8-r8m4t.2: {"metadata":{"creationTimestamp":"AGO 22m"},"type":"Warning","reason":"FailedMount","message":"Unable to attach or mount volumes: unmounted volumes=[cloud-config], unattached volumes=[cloud-config kube-api-access-rt5wf]: timed out waiting for the condition","count":10,"firstTimestamp":"AGO 22m","lastTimestamp":"AGO 2m","involvedObject":{"kind":"Pod","namespace":"kube-system","name":"harvester-cloud-provider-7c9d5f6b8-r8m4t"}}
inside:
  shop-cp-bbbbb-ccccc:
    files:
      /var/lib/rancher/rke2/etc/config-files/cloud-provider-config: |
        clusters: [{name: a, cluster: {server: "https://192.0.2.131:6443"}}]
        contexts: [{name: a, context: {cluster: a, namespace: lab, user: a}}]
        users: [{name: a, user: {token: example}}]
        current-context: a
  shop-web-ddddd-fffff:
    files:
      /var/lib/rancher/rke2/etc/config-files/cloud-provider-config: |
        clusters: [{name: a, cluster: {server: "https://192.0.2.131:6443"}}]
        contexts: [{name: a, context: {cluster: a, namespace: lab, user: a}}]
        users: [{name: a, user: {token: example}}]
        current-context: a
  shop-web-ddddd-ggggg:
    files:
      /var/lib/rancher/rke2/etc/config-files/cloud-provider-config: |
        clusters: [{name: a, cluster: {server: "https://192.0.2.131:6443"}}]
        contexts: [{name: a, context: {cluster: a, namespace: lab, user: a}}]
        users: [{name: a, user: {token: example}}]
        current-context: a
