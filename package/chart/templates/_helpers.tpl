{{/* The webhook's objects have this name, whatever the release's is: the webhook and the commands find them by it. */}}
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

{{/* "rancher status" compares this on each object, and with the values, to find an edit or an upgrade that was cut short. */}}
{{- define "valuesSum" -}}
docker-machine-driver-harvester/values: {{ include "values" . | sha256sum | quote }}
docker-machine-driver-harvester/format: "3"
{{- end }}

{{- define "image" -}}
{{- $advice := "is missing: name the image that 'rancher install --push-only' has pushed" -}}
{{- $repository := required (print "image.repository " $advice) .Values.image.repository -}}
{{- printf "%s:%s" $repository (required (print "image.tag " $advice) .Values.image.tag | include "text") -}}
{{- end }}

{{/* What the webhook's pods and the watcher's share. It takes the chart's values, and the component's own. */}}
{{- define "pod" -}}
{{- $own := last . -}}
{{- with (first .).imagePullSecrets -}}
imagePullSecrets: {{ toJson . }}
{{ end -}}
{{- with $own.priorityClassName -}}
priorityClassName: {{ toJson . }}
{{ end -}}
{{- with $own.tolerations -}}
tolerations: {{ toJson . }}
{{ end -}}
nodeSelector: {{ merge (dict "kubernetes.io/os" "linux") ($own.nodeSelector | default dict) | toJson }}
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "container" -}}
image: {{ include "image" . | toJson }}
imagePullPolicy: {{ .Values.image.pullPolicy | default "IfNotPresent" }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* The watcher has a name label of its own, so that the webhook's Service and disruption budget leave its pod out. */}}
{{- define "watchMetadata" -}}
name: harvester-driver-watch
labels:
  app.kubernetes.io/name: harvester-driver-watch
  app.kubernetes.io/instance: {{ .Release.Name | quote }}
  app.kubernetes.io/managed-by: {{ .Release.Service | quote }}
{{- end }}

{{/* A cluster's name as WORKSPACE/NAME. */}}
{{- define "cluster" -}}
{{- $name := include "text" . -}}
{{- contains "/" $name | ternary $name (print "fleet-default/" $name) -}}
{{- end }}

{{/*
Whether a job may be of a chosen cluster, in CEL. No label of its pod names the cluster, but its machine's name begins
with the cluster's, of which Rancher keeps at least 50 characters.
*/}}
{{- define "mayBeChosen" -}}
{{- $terms := list -}}
{{- range .Values.clusters -}}
  {{- $parts := include "cluster" . | splitList "/" -}}
  {{- $terms = append $terms (list (first $parts) (printf "%s-" (last $parts) | trunc 50)) -}}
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

{{/*
Whether a job's machine is named like those of a pool that is not chosen, and of none that is, in CEL. Such a name is
CLUSTER-POOL and two random words, or else was cut at 63 characters. WaitsWhileDown in package values has the same rule.
*/}}
{{- define "looksUnchosen" -}}
{{- $named := list -}}
{{- range .Values.clusters }}{{ $named = append $named (include "cluster" .) }}{{ end -}}
{{- $excepted := list -}}
{{- range .Values.exceptClusters }}{{ $excepted = append $excepted (include "cluster" .) }}{{ end -}}
{{- $randomWords := "-[a-z0-9]{5,}-[a-z0-9]{5}" -}}
{{- $chosen := list -}}
{{- $unchosen := list -}}
{{- range $excepted -}}
  {{- $unchosen = append $unchosen (print (regexQuoteMeta .) "-[^-]+" $randomWords) -}}
{{- end -}}
{{- range $name, $pools := .Values.knownPools -}}
  {{- $cluster := include "cluster" $name -}}
  {{- range $pools -}}
    {{- $stem := print (base $cluster) "-" (include "text" .) -}}
    {{- $start := print (dir $cluster) "/" (trunc 50 $stem) | regexQuoteMeta -}}
    {{- $pattern := print $start (gt (len $stem) 50 | ternary ".*/cut" $randomWords) -}}
    {{- if and (or $.Values.allClusters (has $cluster $named)) (not (has $cluster $excepted)) -}}
      {{- $chosen = append $chosen $pattern -}}
    {{- else -}}
      {{- $unchosen = append $unchosen $pattern -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- if $unchosen -}}
'rke.cattle.io/infra-machine-name' in object.metadata.labels &&
[object.metadata.labels['rke.cattle.io/infra-machine-name']]
.map(name, request.namespace + '/' + name + (size(name) < 63 ? '' : '/cut'))
.all(machine, machine.matches({{ join "|" $unchosen | printf "^(?:%s)$" | toJson }}) &&
!machine.matches({{ join "|" $chosen | printf "^(?:%s)$" | toJson }}))
{{- else -}}
false
{{- end -}}
{{- end }}
