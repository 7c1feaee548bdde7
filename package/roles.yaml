# The least rights that the commands need in the cluster that Rancher runs in.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: harvester-driver-status # rancher status
rules:
  - {apiGroups: [management.cattle.io], resources: [settings], verbs: [list]}
  - {apiGroups: [management.cattle.io], resources: [nodedrivers], resourceNames: [harvester], verbs: [get]}
  - {apiGroups: [management.cattle.io], resources: [dynamicschemas], resourceNames: [harvesterconfig], verbs: [get]}
  - {apiGroups: [provisioning.cattle.io], resources: [clusters], verbs: [list]}
  - {apiGroups: [rke-machine-config.cattle.io], resources: [harvesterconfigs], verbs: [list]}
  - {apiGroups: [apps], resources: [deployments], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: harvester-driver-install # rancher install and uninstall, together with the role above
rules:
  - {apiGroups: [management.cattle.io], resources: [settings], resourceNames: [whitelist-envvars, machine-provision-image], verbs: [get, patch]}
  - {apiGroups: [apps], resources: [deployments], verbs: [get, watch, patch]}
  - {apiGroups: [cluster.x-k8s.io], resources: [machines], verbs: [list]}
  - {apiGroups: [""], resources: [nodes], verbs: [list]}
  - {apiGroups: [""], resources: [pods], verbs: [create, get, list, watch, delete]}
  - {apiGroups: [""], resources: [secrets], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: harvester-driver-list # list and leftovers
rules:
  - {apiGroups: [management.cattle.io], resources: [settings], verbs: [list]}
  - {apiGroups: [provisioning.cattle.io], resources: [clusters], verbs: [list]}
  - {apiGroups: [rke-machine-config.cattle.io], resources: [harvesterconfigs], verbs: [list]}
  - {apiGroups: [rke-machine.cattle.io], resources: [harvestermachines], verbs: [list]}
  - {apiGroups: [cluster.x-k8s.io], resources: [machines], verbs: [list]}
  - {apiGroups: [""], resources: [secrets], verbs: [get]} # Cloud credentials, and guest clusters' kubeconfigs.
  - {apiGroups: [apps], resources: [deployments], verbs: [list]} # Optional: the variables that jobs get.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: harvester-driver-examine # doctor and diagnose, together with the role above
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [list]} # Saved state and SSH keys.
  - {apiGroups: [""], resources: [pods], verbs: [list]} # Jobs, for diagnose.
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
