# Helm values for Rancher's chart: provisioning jobs run the image from Dockerfile.machine.
# Helm replaces lists, so keep your own extraEnv entries here too.
extraEnv:
  # If Rancher has a system-default-registry, push the image there and LEAVE THE REGISTRY OUT
  # of this name. Rancher always puts it in front, and every driver's jobs would fail to pull.
  - name: CATTLE_MACHINE_PROVISION_IMAGE
    value: registry.example.com/rancher/machine:harvester
  # Rancher hands these of its own variables to every job.
  - name: CATTLE_WHITELIST_ENVVARS
    value: HTTP_PROXY,HTTPS_PROXY,NO_PROXY,HARVESTER_CA_CERT,HARVESTER_INSECURE_SKIP_TLS_VERIFY,HARVESTER_DRIVER_SOURCE,HARVESTER_FETCH_CA_CERT,HARVESTER_FETCH_INSECURE,HARVESTER_SITE_DEFAULTS
  # More CAs, as PEM or base64: for other drivers' downloads, and for Harvester's API. The Secret must exist.
  # - name: HARVESTER_FETCH_CA_CERT
  #   valueFrom: {secretKeyRef: {name: tls-ca, key: cacerts.pem}}
  # - name: HARVESTER_CA_CERT
  #   valueFrom: {secretKeyRef: {name: tls-ca, key: cacerts.pem}}
  # Or download without verifying the server; Rancher's checksum is still checked.
  # - name: HARVESTER_FETCH_INSECURE
  #   value: "true"
