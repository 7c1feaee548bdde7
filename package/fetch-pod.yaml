# Downloads a driver as a provisioning job would, and names what is wrong. It changes nothing in
# Rancher. Fill in the three marked values from a failed job; docs/install.md shows how.
apiVersion: v1
kind: Pod
metadata:
  name: driver-fetch
  namespace: fleet-default
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  securityContext:
    runAsUser: 1000
    runAsGroup: 1000
  containers:
    - name: fetch
      image: registry.example.com/rancher/machine:harvester # Your job image.
      command: [/opt/harvester-driver/docker-machine-driver-harvester, fetch]
      args:
        - https://rancher.example.com/assets/docker-machine-driver-harvester # The job's --driver-download-url.
      env:
        - name: HARVESTER_FETCH_SHA256
          value: "" # The job's --driver-hash.
        - name: HARVESTER_FETCH_OUTPUT_DIR
          value: /home/machine
        - name: SSL_CERT_DIR
          value: /etc/rancher/ssl
      envFrom:
        - configMapRef: {name: driver-fetch-variables, optional: true}
      volumeMounts:
        - {name: certificates, mountPath: /etc/rancher/ssl, readOnly: true}
      terminationMessagePolicy: FallbackToLogsOnError
  volumes:
    - name: certificates
      configMap: {name: driver-fetch-certificates, optional: true}
