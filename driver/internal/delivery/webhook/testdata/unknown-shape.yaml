# From a Rancher whose job has changed.
metadata:
  labels:
    rke.cattle.io/infra-machine-kind: HarvesterMachine
    rke.cattle.io/infra-machine-name: staging-web-aaaaa-bbbbb
spec:
  containers: [{name: renamed}]
