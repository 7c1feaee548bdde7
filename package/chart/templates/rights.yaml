apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "namespaced" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "namespaced" . | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [harvester-driver], verbs: [get, patch]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [harvester-driver], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "namespaced" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: harvester-driver}
subjects:
  - {kind: ServiceAccount, name: harvester-driver, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "metadata" . | nindent 2 }}
rules:
  # Only its machine tells a job's cluster and pool.
  - {apiGroups: [rke-machine.cattle.io], resources: [harvestermachines], verbs: [get, watch]}
  # To check a pool that is saved: whose it is, and the other pools' ranges.
  - {apiGroups: [provisioning.cattle.io], resources: [clusters], verbs: [list]}
  - {apiGroups: [rke-machine-config.cattle.io], resources: [harvesterconfigs], verbs: [list]}
  # To hand the API server its certificate.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [harvester-driver]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "metadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: harvester-driver}
subjects:
  - {kind: ServiceAccount, name: harvester-driver, namespace: {{ .Release.Namespace | quote }}}
