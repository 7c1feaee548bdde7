# Helm values for Rancher's chart: provisioning jobs run the image from Dockerfile.machine.
# Helm replaces lists, so keep your own extraEnv entries here too.

# With a private CA: true, and the CA as cacerts.pem in the secret cattle-system/tls-ca.
privateCA: true

extraEnv:
  # Rancher puts its system-default-registry, if it has one, before this name.
  - name: CATTLE_MACHINE_PROVISION_IMAGE
    value: registry.example.com/rancher/machine:harvester
  # Rancher hands these of its own variables to every job.
  - name: CATTLE_WHITELIST_ENVVARS
    value: HTTP_PROXY,HTTPS_PROXY,NO_PROXY,HARVESTER_CA_CERT,HARVESTER_DRIVER_SOURCE,HARVESTER_FETCH_CA_CERT,HARVESTER_FETCH_INSECURE
  # More CAs, as PEM or base64: for other drivers' downloads, and for Harvester's API.
  # - name: HARVESTER_FETCH_CA_CERT
  #   valueFrom: {secretKeyRef: {name: tls-ca, key: cacerts.pem}}
  # - name: HARVESTER_CA_CERT
  #   valueFrom: {secretKeyRef: {name: tls-ca, key: cacerts.pem}}
  # Or download without verifying the server; Rancher's checksum is still checked.
  # - name: HARVESTER_FETCH_INSECURE
  #   value: "true"
