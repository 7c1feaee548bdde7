{{- /* The defaults are here, since "helm upgrade --reuse-values" does not read a new values.yaml. */}}
{{- $watch := .Values.watch | default dict }}
{{- $repairs := dig "repair" true $watch }}
{{- $readsCredentials := dig "credentials" false $watch }}
{{- $imageIsTooOld := eq (include "image" .) ((.Values.pushed).lacksWatcher | default "") }}
{{- if and (dig "enabled" true $watch) (not $imageIsTooOld) }}
{{- $rights := .Files.Get "files/watch-rights.yaml" | fromYaml }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "watchMetadata" . | nindent 2 }}
  namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "watchMetadata" . | nindent 2 }}
rules:
  {{- toYaml $rights.always | nindent 2 }}
  {{- if $repairs }}
  {{- toYaml $rights.repair | nindent 2 }}
  {{- end }}
  {{- if $readsCredentials }}
  {{- toYaml $rights.credentials | nindent 2 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "watchMetadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: harvester-driver-watch}
subjects:
  - {kind: ServiceAccount, name: harvester-driver-watch, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "watchMetadata" . | nindent 2 }}
  namespace: {{ .Release.Namespace | quote }}
spec:
  # Two watchers would report each cause twice.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: harvester-driver-watch}
  template:
    metadata:
      labels: {app.kubernetes.io/name: harvester-driver-watch}
    spec:
      serviceAccountName: harvester-driver-watch
      {{- include "pod" (list .Values $watch) | nindent 6 }}
      containers:
        - name: watch
          {{- include "container" . | nindent 10 }}
          command: [/docker-machine-driver-harvester, rancher, watch]
          args:
            - --listen=:9090
            - --interval={{ $watch.interval | default "30s" }}
            - --repair={{ $repairs }}
            - --credentials={{ $readsCredentials }}
          ports:
            - {name: metrics, containerPort: 9090}
          readinessProbe:
            httpGet: {port: metrics, path: /ready}
            periodSeconds: 5
          {{- if $watch.resources }}
          resources: {{ toJson $watch.resources }}
          {{- else }}
          resources:
            requests: {cpu: 20m, memory: 96Mi}
            limits: {cpu: "1", memory: 512Mi}
          {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "watchMetadata" . | nindent 2 }}
  namespace: {{ .Release.Namespace | quote }}
spec:
  selector: {app.kubernetes.io/name: harvester-driver-watch}
  ports:
    - {name: metrics, port: 9090, targetPort: metrics}
{{- if ($watch.serviceMonitor).enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "watchMetadata" . | nindent 2 }}
    {{- with $watch.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
  namespace: {{ .Release.Namespace | quote }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: harvester-driver-watch}
  endpoints:
    - {port: metrics, honorLabels: true}
{{- end }}
{{- if ($watch.prometheusRule).enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "watchMetadata" . | nindent 2 }}
    {{- with $watch.prometheusRule.labels }}{{ toYaml . | nindent 4 }}{{ end }}
  namespace: {{ .Release.Namespace | quote }}
spec:
  {{- .Files.Get "files/alerts.yaml" | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- end }}
