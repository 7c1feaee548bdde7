{{- $webhook := .Values.webhook | default dict }}
{{- $port := $webhook.port | default 9443 | int }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "namespaced" . | nindent 2 }}
spec:
  replicas: {{ $webhook.replicas | default 2 }}
  strategy:
    {{- if $webhook.hostNetwork }}
    # A new pod needs an old one's port.
    rollingUpdate: {maxUnavailable: 1, maxSurge: 0}
    {{- else }}
    rollingUpdate: {maxUnavailable: 0}
    {{- end }}
  selector:
    matchLabels: {app.kubernetes.io/name: harvester-driver}
  template:
    metadata:
      labels: {app.kubernetes.io/name: harvester-driver}
    spec:
      serviceAccountName: harvester-driver
      {{- if $webhook.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- include "pod" (list .Values $webhook) | nindent 6 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: harvester-driver}
      containers:
        - name: webhook
          {{- include "container" . | nindent 10 }}
          command: [/docker-machine-driver-harvester, rancher, webhook]
          args: ["--namespace={{ .Release.Namespace }}", "--listen=:{{ $port }}"]
          ports:
            - {name: https, containerPort: {{ $port }}}
          # It answers over TLS only once the API server has its certificate.
          readinessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /ready}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            tcpSocket: {port: https}
            initialDelaySeconds: 10
          {{- if $webhook.resources }}
          resources: {{ toJson $webhook.resources }}
          {{- else }}
          resources:
            requests: {cpu: 10m, memory: 64Mi}
            limits: {cpu: "1", memory: 128Mi}
          {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "namespaced" . | nindent 2 }}
spec:
  selector: {app.kubernetes.io/name: harvester-driver}
  ports:
    - {name: https, port: 443, targetPort: https}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "namespaced" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: harvester-driver}
