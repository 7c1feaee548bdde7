{{- range $name, $_ := .Values.overrides }}
{{- if hasKey $.Values.overrides (print "fleet-default/" $name) }}
{{- fail (printf "overrides has both %s and fleet-default/%s, which are one cluster" $name $name) }}
{{- end }}
{{- end }}
# The webhook reads this for each job, so a change restarts nothing.
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "namespaced" . | nindent 2 }}
  annotations:
    {{- include "valuesSum" . | nindent 4 }}
data:
  values.json: {{ include "values" . | toJson }}
