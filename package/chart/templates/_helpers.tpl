{{/* Every object has this name, whatever the release's: the webhook and the commands find them by it. */}}
{{- define "metadata" -}}
name: harvester-driver
labels:
  app.kubernetes.io/name: harvester-driver
  app.kubernetes.io/instance: {{ .Release.Name | quote }}
  app.kubernetes.io/managed-by: {{ .Release.Service | quote }}
{{- end }}

{{- define "namespaced" -}}
{{ include "metadata" . }}
namespace: {{ .Release.Namespace | quote }}
{{- end }}

{{/* A name or tag that YAML has read as a number. toString would write a million as 1e+06. */}}
{{- define "text" }}{{ toJson . | trimAll "\"" }}{{ end }}

{{- define "values" }}{{ omit .Values "global" | toJson }}{{ end }}

{{/* "rancher status" compares this on the ConfigMap and the registration, to find an upgrade that was cut short. */}}
{{- define "valuesSum" -}}
docker-machine-driver-harvester/values: {{ include "values" . | sha256sum | quote }}
{{- end }}

{{/*
Whether a job may be of a chosen cluster, in CEL. No label of its pod names the cluster, but its machine's name begins
with the cluster's, of which Rancher keeps at least 50 characters.
*/}}
{{- define "mayBeChosen" -}}
{{- $terms := list -}}
{{- range .Values.clusters -}}
  {{- $parts := include "text" . | splitList "/" -}}
  {{- $workspace := eq (len $parts) 2 | ternary (first $parts) "fleet-default" -}}
  {{- $start := printf "%s-" (last $parts) | trunc 50 -}}
  {{- $terms = append $terms (list $workspace $start) -}}
{{- end -}}
{{- if .Values.allClusters -}}
true
{{- else if $terms -}}
'rke.cattle.io/infra-machine-name' in object.metadata.labels && {{ toJson $terms }}.exists(cluster,
request.namespace == cluster[0] && object.metadata.labels['rke.cattle.io/infra-machine-name'].startsWith(cluster[1]))
{{- else -}}
false
{{- end -}}
{{- end }}
