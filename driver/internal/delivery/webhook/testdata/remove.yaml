# A remove job may have no volume at all.
metadata:
  labels:
    rke.cattle.io/infra-machine-kind: HarvesterMachine
    rke.cattle.io/infra-machine-name: staging-web-aaaaa-bbbbb
spec:
  containers: [{name: machine}]
