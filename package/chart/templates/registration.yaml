{{- $mayBeChosen := include "mayBeChosen" . }}
{{- $looksUnchosen := include "looksUnchosen" . }}
{{- $waits := printf "(%s) && !(%s)" $mayBeChosen $looksUnchosen }}
# The webhook writes each caBundle itself. All hooks are always here, so that an upgrade keeps those.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "metadata" . | nindent 2 }}
  annotations:
    {{- include "valuesSum" . | nindent 4 }}
    # By this, "rancher status" finds a condition that someone has changed.
    docker-machine-driver-harvester/condition: {{ sha256sum $waits | quote }}
webhooks:
  # While the webhook is down, these jobs wait. The stock driver would ignore their options, and its rm deletes attached volumes.
  - name: chosen.harvester-driver.local
    failurePolicy: Fail
    timeoutSeconds: 10
    clientConfig:
      service: {namespace: {{ .Release.Namespace | quote }}, name: harvester-driver, path: /chosen}
    objectSelector:
      matchLabels: {rke.cattle.io/infra-machine-kind: HarvesterMachine}
    matchConditions:
      - name: may-be-of-a-chosen-cluster
        expression: {{ toJson $waits }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE], scope: Namespaced}
    sideEffects: None
    admissionReviewVersions: [v1]
  # These do not wait. While the webhook is up it still decides on them, since a name can mislead.
  - name: unchosen.harvester-driver.local
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig:
      service: {namespace: {{ .Release.Namespace | quote }}, name: harvester-driver, path: /chosen}
    objectSelector:
      matchLabels: {rke.cattle.io/infra-machine-kind: HarvesterMachine}
    matchConditions:
      - name: named-like-a-pool-that-is-not-chosen
        expression: {{ printf "(%s) && (%s)" $mayBeChosen $looksUnchosen | toJson }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE], scope: Namespaced}
    sideEffects: None
    admissionReviewVersions: [v1]
  - name: others.harvester-driver.local
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig:
      service: {namespace: {{ .Release.Namespace | quote }}, name: harvester-driver, path: /others}
    objectSelector:
      matchExpressions:
        - {key: rke.cattle.io/infra-machine-kind, operator: Exists}
    matchConditions:
      - name: fetch-for-other-drivers
        expression: {{ (.Values.fetch).otherDrivers | default false | toJson | quote }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE], scope: Namespaced}
    sideEffects: None
    admissionReviewVersions: [v1]
  # The watcher may not create pods, so it tests the webhook with a dry run of an Event that has this label.
  - name: probe.harvester-driver.local
    failurePolicy: Fail
    timeoutSeconds: 5
    clientConfig:
      service: {namespace: {{ .Release.Namespace | quote }}, name: harvester-driver, path: /probe}
    objectSelector:
      matchLabels: {docker-machine-driver-harvester/probe: "true"}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [events], operations: [CREATE], scope: Namespaced}
    sideEffects: None
    admissionReviewVersions: [v1]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  {{- include "metadata" . | nindent 2 }}
webhooks:
  # While the webhook is down, pools are saved unchecked.
  - name: pools.harvester-driver.local
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig:
      service: {namespace: {{ .Release.Namespace | quote }}, name: harvester-driver, path: /pools}
    matchConditions:
      - name: a-cluster-is-chosen
        expression: {{ or .Values.allClusters .Values.clusters | empty | not | toJson | quote }}
    rules:
      - apiGroups: [rke-machine-config.cattle.io]
        apiVersions: [v1]
        resources: [harvesterconfigs]
        operations: [CREATE, UPDATE]
        scope: Namespaced
    sideEffects: None
    admissionReviewVersions: [v1]
