# Its cluster may be a chosen one.
metadata:
  labels:
    rke.cattle.io/infra-machine-kind: HarvesterMachine
    rke.cattle.io/infra-machine-name: staging-web-aaaaa-zzzzz
spec:
  containers: [{name: machine}]
