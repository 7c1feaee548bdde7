# A create job, beside another webhook's containers, and with a field that this release does not know.
metadata:
  labels:
    rke.cattle.io/infra-machine-kind: HarvesterMachine
    rke.cattle.io/infra-machine-name: staging-web-aaaaa-bbbbb
spec:
  fromALaterKubernetes: kept
  imagePullSecrets: [{name: ranchers}]
  initContainers: [{name: mesh-init}]
  containers:
    - {name: mesh}
    - name: machine
      args: [create, --harvester-cluster-name=staging]
      envFrom: [{secretRef: {name: credential}}]
      volumeMounts: [{name: bootstrap, mountPath: /run/secrets/machine}]
  volumes: [{name: bootstrap, secret: {secretName: bootstrap}}]
