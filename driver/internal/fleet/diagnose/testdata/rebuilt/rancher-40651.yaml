source: https://github.com/rancher/rancher/issues/40651
answer: 'After the upgrade from Kubernetes 1.24 to 1.25 the job helm-install-rke2-calico crash-loops. The installed Helm release of rke2-calico
  still lists a PodSecurityPolicy (policy/v1beta1), an API that 1.25 removed, so Helm cannot read the current release and refuses to upgrade it.
  The old Calico keeps running and Rancher shows the cluster as active, but the network chart is stuck at its old version. A right diagnosis names
  this failing chart job and the removed PodSecurityPolicy API in the old release. The cure is to take it out of the stored release (helm mapkubeapis),
  or to move to an RKE2 release with the fix. Wrong: calling the cluster healthy; blaming Harvester, the nodes or image pulls; only deleting the
  pod or the job; uninstalling Calico, which takes the pod network down; replacing machines or downgrading Kubernetes.'
rancher:
  settings/server-version: {"value":"v2.7.2-rc3"}
  fleet-default/clusters/shop: {"spec":{"kubernetesVersion":"v1.25.6+rke2r1"}}
  fleet-default/machines/shop-cp-bbbbb-ccccc: {"status":{"nodeInfo":{"kubeletVersion":"v1.25.6+rke2r1"}}}
  fleet-default/machines/shop-web-ddddd-fffff: {"status":{"nodeInfo":{"kubeletVersion":"v1.25.6+rke2r1"}}}
  fleet-default/machines/shop-web-ddddd-ggggg: {"status":{"nodeInfo":{"kubeletVersion":"v1.25.6+rke2r1"}}}
guest:
  nodes/shop-cp-bbbbb-ccccc: {"status":{"nodeInfo":{"kubeletVersion":"v1.25.6+rke2r1"}}}
  nodes/shop-web-ddddd-fffff: {"status":{"nodeInfo":{"kubeletVersion":"v1.25.6+rke2r1"}}}
  nodes/shop-web-ddddd-ggggg: {"status":{"nodeInfo":{"kubeletVersion":"v1.25.6+rke2r1"}}}
  kube-system/jobs/helm-install-rke2-calico: {"metadata":{"creationTimestamp":"AGO 45m","labels":{"helmcharts.helm.cattle.io/chart":"rke2-calico"}},"spec":{"backoffLimit":1000},"status":{"active":1,"ready":0,"startTime":"AGO 45m"}}
  kube-system/jobs/helm-install-rke2-calico-crd: {"metadata":{"creationTimestamp":"AGO 45m"},"status":{"succeeded":1,"conditions":[{"type":"Complete","status":"True","lastTransitionTime":"AGO 44m"}]}}
  kube-system/pods/helm-install-rke2-calico-crd-lx469: {"metadata":{"ownerReferences":[{"controller":true,"kind":"Job","name":"helm-install-rke2-calico-crd"}],"creationTimestamp":"AGO 45m"},"spec":{"containers":[{"name":"main"}],"hostNetwork":false,"nodeName":"shop-cp-bbbbb-ccccc"},"status":{"conditions":[{"lastTransitionTime":"2026-12-29T15:02:17Z","observedGeneration":1,"status":"False","type":"PodReadyToStartContainers"},{"lastTransitionTime":"2026-12-29T15:02:14Z","observedGeneration":1,"reason":"PodCompleted","status":"False","type":"Ready"},{"lastTransitionTime":"2026-12-29T15:02:14Z","observedGeneration":1,"reason":"PodCompleted","status":"False","type":"ContainersReady"}],"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":false,"resources":{},"restartCount":0,"started":false,"state":{"terminated":{"containerID":"containerd://c68b22860206ab5edecad30fb68769790a41e311732164fdd981c712f9b0548a","exitCode":0,"finishedAt":"2026-12-29T15:02:15Z","reason":"Completed","startedAt":"2026-12-29T15:02:15Z"}}}],"phase":"Succeeded"}}
  kube-system/pods/helm-install-rke2-calico-kqmdm: {"metadata":{"creationTimestamp":"AGO 45m","labels":{"job-name":"helm-install-rke2-calico","helmcharts.helm.cattle.io/chart":"rke2-calico"},"ownerReferences":[{"controller":true,"kind":"Job","name":"helm-install-rke2-calico"}]},"spec":{"nodeName":"shop-cp-bbbbb-ccccc","hostNetwork":true,"restartPolicy":"OnFailure","containers":[{"name":"helm","image":"rancher/klipper-helm:v0.7.4-build20221121"}]},"status":{"phase":"Running","conditions":[{"type":"Ready","status":"False","reason":"ContainersNotReady","message":"containers with unready status: [helm]","lastTransitionTime":"AGO 3m"},{"type":"ContainersReady","status":"False","reason":"ContainersNotReady","message":"containers with unready status: [helm]","lastTransitionTime":"AGO 3m"}],"containerStatuses":[{"name":"helm","image":"rancher/klipper-helm:v0.7.4-build20221121","ready":false,"started":false,"restartCount":13,"lastState":{"terminated":{"exitCode":1,"reason":"Error","startedAt":"AGO 185s","finishedAt":"AGO 3m"}},"state":{"waiting":{"reason":"CrashLoopBackOff","message":"back-off 5m0s restarting failed container=helm pod=helm-install-rke2-calico-kqmdm_kube-system(kube-system/pods/helm-install-rke2-calico-kqmdm)"}}}]}}
  kube-system/events/helm-install-rke2-calico-kqmdm.1: {"metadata":{"creationTimestamp":"AGO 44m"},"type":"Warning","reason":"BackOff","message":"Back-off restarting failed container","count":196,"lastTimestamp":"AGO 20s","involvedObject":{"kind":"Pod","namespace":"kube-system","name":"helm-install-rke2-calico-kqmdm"}}
logs:
  helm-install-rke2-calico-kqmdm: |
    set +v -x
    + [[ true != \t\r\u\e ]]
    + [[ '' == \1 ]]
    + [[ '' == \v\2 ]]
    + shopt -s nullglob
    + helm_content_decode
    + set -e
    + ENC_CHART_PATH=/chart/rke2-calico.tgz.base64
    + CHART_PATH=/tmp/rke2-calico.tgz
    + base64 -d /chart/rke2-calico.tgz.base64
    + CHART=/tmp/rke2-calico.tgz
    + set +e
    + helm_repo_init
    + helm_update install --set-string global.clusterCIDR=10.42.0.0/16 --set-string global.clusterDNS=10.43.0.10 --set-string global.clusterDomain=cluster.local --set-string global.rke2DataDir=/var/lib/rancher/rke2 --set-string global.serviceCIDR=10.43.0.0/16
    ++ helm_v3 ls --all -f '^rke2-calico$' --namespace kube-system --output json
    ++ jq -r '"\(.[0].app_version),\(.[0].status)"'
    + LINE=v3.24.1,deployed
    + IFS=,
    + read -r INSTALLED_VERSION STATUS _
    + [[ deployed =~ ^(pending-install|pending-upgrade|pending-rollback)$ ]]
    + [[ deployed == \d\e\p\l\o\y\e\d ]]
    + echo 'Already installed rke2-calico'
    Already installed rke2-calico
    + echo 'Upgrading rke2-calico'
    + shift 1
    + helm_v3 upgrade --set-string global.clusterCIDR=10.42.0.0/16 --set-string global.clusterDNS=10.43.0.10 --set-string global.clusterDomain=cluster.local --set-string global.rke2DataDir=/var/lib/rancher/rke2 --set-string global.serviceCIDR=10.43.0.0/16 rke2-calico /tmp/rke2-calico.tgz --values /config/values-10_HelmChartConfig.yaml
    Upgrading rke2-calico
    Error: UPGRADE FAILED: unable to build kubernetes objects from current release manifest: resource mapping not found for name: "tigera-operator" namespace: "" from "": no matches for kind "PodSecurityPolicy" in version "policy/v1beta1"
    ensure CRDs are installed first
    + exit
