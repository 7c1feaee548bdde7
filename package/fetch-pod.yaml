# Downloads a driver as a provisioning job would, and names what is wrong. It changes nothing in
# Rancher. Fill in the four marked values; docs/troubleshooting.md shows how.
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
  initContainers:
    - name: deliver
      image: registry.example.com/site/driver:1 # The driver's image.
      args: [rancher, deliver, /opt/harvester-driver]
      volumeMounts:
        - {name: driver, mountPath: /opt/harvester-driver}
  containers:
    - name: fetch
      image: rancher/machine:TAG # The job's image, which has the public CAs that a job trusts.
      command: [/opt/harvester-driver/docker-machine-driver-harvester, fetch]
      args:
        - https://rancher.example.com/assets/docker-machine-driver-harvester # The job's --driver-download-url.
      env:
        - name: HARVESTER_FETCH_SHA256
          value: "" # The job's --driver-hash.
      envFrom:
        - configMapRef: {name: driver-fetch-variables, optional: true}
      volumeMounts:
        - {name: driver, mountPath: /opt/harvester-driver, readOnly: true}
        - {name: certificates, mountPath: /etc/rancher/ssl, readOnly: true}
      terminationMessagePolicy: FallbackToLogsOnError
  volumes:
    - {name: driver, emptyDir: {}}
    - name: certificates
      configMap: {name: driver-fetch-certificates, optional: true}
