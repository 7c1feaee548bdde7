# The least rights that the commands need in the cluster that Rancher runs in.
# rancher install and uninstall need cluster-admin: the chart has a ClusterRole and a webhook.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: harvester-driver-status # rancher status. With the right to create pods, it also calls the webhook.
rules:
  - {apiGroups: [management.cattle.io], resources: [settings], verbs: [list]}
  - {apiGroups: [management.cattle.io], resources: [features], resourceNames: [multi-cluster-management], verbs: [get]}
  - {apiGroups: [management.cattle.io], resources: [nodedrivers], resourceNames: [harvester], verbs: [get]}
  - {apiGroups: [management.cattle.io], resources: [dynamicschemas], resourceNames: [harvesterconfig], verbs: [get]}
  - {apiGroups: [provisioning.cattle.io], resources: [clusters], verbs: [list]}
  - {apiGroups: [rke-machine-config.cattle.io], resources: [harvesterconfigs], verbs: [list]}
  - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations], resourceNames: [harvester-driver], verbs: [get]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [harvester-driver], verbs: [get]}
  - {apiGroups: [apps], resources: [deployments], verbs: [get, list]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list]}
  - {apiGroups: [""], resources: [pods, events], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: harvester-driver-list # list, leftovers, render and try
rules:
  - {apiGroups: [management.cattle.io], resources: [settings], verbs: [list]}
  - {apiGroups: [provisioning.cattle.io], resources: [clusters], verbs: [list]}
  - {apiGroups: [rke-machine-config.cattle.io], resources: [harvesterconfigs], verbs: [list]}
  - {apiGroups: [rke-machine.cattle.io], resources: [harvestermachines], verbs: [list]}
  - {apiGroups: [cluster.x-k8s.io], resources: [machines], verbs: [list]}
  - {apiGroups: [""], resources: [secrets], verbs: [get]} # Cloud credentials, and guest clusters' kubeconfigs.
  # The driver that jobs run, and the options that they get from the chart and from Rancher's own variables.
  - {apiGroups: [management.cattle.io], resources: [nodedrivers], resourceNames: [harvester], verbs: [get]}
  - {apiGroups: [management.cattle.io], resources: [dynamicschemas], resourceNames: [harvesterconfig], verbs: [get]}
  - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations], resourceNames: [harvester-driver], verbs: [get]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [harvester-driver], verbs: [get]}
  - {apiGroups: [apps], resources: [deployments], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: harvester-driver-examine # doctor and diagnose, together with the role above
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [list]} # Saved state and SSH keys.
  - {apiGroups: [""], resources: [pods, events], verbs: [list]} # Jobs, for diagnose.
  - {apiGroups: [batch], resources: [jobs], verbs: [list]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]} # Those of the jobs, Rancher and Cluster API.
  - {apiGroups: [cluster.x-k8s.io], resources: [machinedeployments, machinesets], verbs: [list]}
  - {apiGroups: [rke.cattle.io], resources: [rkecontrolplanes], verbs: [list]}
  - {apiGroups: [ext.cattle.io], resources: [tokens], verbs: [get]} # When a credential lapses.
