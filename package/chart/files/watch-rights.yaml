# The rules of the watcher's ClusterRole. docs/monitoring.md explains them.
always:
  - {apiGroups: [management.cattle.io], resources: [settings], verbs: [list]}
  - {apiGroups: [provisioning.cattle.io], resources: [clusters], verbs: [get, list]}
  - {apiGroups: [rke.cattle.io], resources: [rkecontrolplanes], verbs: [list]}
  - {apiGroups: [rke-machine-config.cattle.io], resources: [harvesterconfigs], verbs: [list]}
  - {apiGroups: [rke-machine.cattle.io], resources: [harvestermachines], verbs: [get, list, watch]}
  - {apiGroups: [cluster.x-k8s.io], resources: [machines, machinesets, machinedeployments], verbs: [list]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  # These tell which driver a cluster's jobs run.
  - {apiGroups: [management.cattle.io], resources: [nodedrivers], resourceNames: [harvester], verbs: [get]}
  - {apiGroups: [management.cattle.io], resources: [dynamicschemas], resourceNames: [harvesterconfig], verbs: [get]}
  - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations], resourceNames: [harvester-driver], verbs: [get]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [harvester-driver], verbs: [get]}
  - {apiGroups: [apps], resources: [deployments], verbs: [list]}
  # The three places in which it reports a cause.
  - {apiGroups: [""], resources: [configmaps], resourceNames: [provisioning-log], verbs: [get, patch]}
  - {apiGroups: [provisioning.cattle.io], resources: [clusters/status], verbs: [patch]}
  - {apiGroups: [""], resources: [events], verbs: [list, create]}
repair:
  - {apiGroups: [rke-machine.cattle.io], resources: [harvestermachines/status], verbs: [patch]}
  - {apiGroups: [batch], resources: [jobs], verbs: [get, watch, delete]}
credentials:
  - {apiGroups: [""], resources: [secrets, pods/log], verbs: [get]}
  - {apiGroups: [ext.cattle.io], resources: [tokens], verbs: [get]}
