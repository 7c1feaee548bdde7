# It gets fetch, and none of the options.
metadata:
  labels:
    rke.cattle.io/infra-machine-kind: Amazonec2Machine
    rke.cattle.io/infra-machine-name: staging-aws-aaaaa-bbbbb
spec:
  containers: [{name: machine}]
