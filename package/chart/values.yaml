# The driver's image, which the webhook and the jobs' init containers run. "rancher install --push-only" makes it.
image:
  repository: ""
  # It may end in @sha256:DIGEST.
  tag: ""
  pullPolicy: IfNotPresent

# Logins to its registry, as [{name: SECRET}]. Each must exist in this namespace, and in each cluster's workspace.
imagePullSecrets: []

# The clusters that use this driver: NAME for one in fleet-default, else WORKSPACE/NAME.
clusters: []
# Or all of them, also those made later, but for exceptClusters.
allClusters: false
exceptClusters: []

# While the webhook is down, only a machine's name, CLUSTER-POOL-..., tells whether its job must wait. "rancher install"
# notes here the pools whose names would mislead, so that a chosen cluster's jobs wait and all others run.
knownPools: {}
#  shop-eu: [web, control-plane]

# Options for every pool that does not set them itself.
defaults: {}
#  guest-packages: "off"

# What one cluster, or one of its pools, has otherwise.
overrides: {}
#  staging:
#    image: {tag: "2"}
#    options: {dns: 192.0.2.53}
#    pools:
#      web:
#        options: {ip-range: 192.0.2.10-192.0.2.29/24, gateway: 192.0.2.1}

# How jobs verify Harvester's API.
harvester:
  # More CAs, as PEM or base64, with no private key.
  caCert: ""
  insecureSkipTLSVerify: false

# For jobs that download their driver from Rancher's /assets. Rancher's checksum always counts.
fetch:
  caCert: ""
  insecure: false
  # All other provisioning jobs download through fetch. While the webhook is down, they run as Rancher wrote them.
  otherDrivers: false
  # The chosen clusters' jobs do too, and so run whichever Harvester driver Rancher serves.
  chosenClusters: false

# Jobs log each request and decision.
debugJobs: false

# The webhook's pods. Unless you set them: 2 replicas, with 10m of CPU and 64Mi, and limits of 1 CPU and 128Mi.
# The keys are replicas, resources, nodeSelector, tolerations, priorityClassName, hostNetwork and port, which is 9443.
# Set hostNetwork where the API server cannot reach pod addresses, as on EKS with an overlay. Each replica then needs a node.
webhook: {}

# The watcher, which reports each cluster's faults in Rancher, serves metrics, and retries stuck jobs.
# These are its defaults. It also takes resources, nodeSelector, tolerations and priorityClassName.
# watch:
#   enabled: true
#   interval: 30s
#   # Retry failed removals, and free create jobs that cannot finish.
#   repair: true
#   # Read Harvester and the guest clusters too. The watcher can then read every Secret, which amounts to admin of Rancher.
#   credentials: false
#   # These two need the Prometheus operator. Set the labels by which your Prometheus selects such objects.
#   serviceMonitor: {enabled: false, labels: {}}
#   prometheusRule: {enabled: false, labels: {}}
