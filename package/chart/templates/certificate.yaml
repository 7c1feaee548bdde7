# The webhook fills this with its own certificate, and renews that. An upgrade leaves the data alone.
apiVersion: v1
kind: Secret
metadata:
  {{- include "namespaced" . | nindent 2 }}
type: Opaque
