# One fixture for each row of ../known.yaml. given is one of the states in known_test.go, in which the object `of` says the text.
# also is any further change, in the form of fixture_test.go. In a fixture of noise, the word "harmless" must not reach the report.
etcd-must-be-restored:
  given: the cluster waits
  text: rkecontrolplane was already initialized but no etcd machines exist that have plans, indicating the etcd plane has been entirely replaced. Restoration from etcd snapshot is required.
version-unknown: {given: the cluster waits, text: KDM release data is empty for v1.99.1+rke2r1}
cluster-paused: {given: the cluster waits, text: CAPI cluster or RKEControlPlane is paused}
provider-secret-refused:
  given: the cluster waits
  text: the secret 'secret://fleet-default:config' provided within the cloud-provider-config does not belong to cluster 'shop'
credential-deleted: {given: the cluster waits, of: RKECluster, text: 'secrets "cc-abcde" not found'}
role-missing: {given: the cluster waits, text: "waiting for at least one control plane, etcd, and worker node to be registered"}
drain-held:
  given: a removal waits
  text: "Drain not completed yet (started at 2026-03-02T11:00:00Z):\n* Pod store/db-0: cannot evict pod as it would violate the pod's disruption budget."
upgrade-drain-refused:
  given: a machine waits
  text: "error draining machine a: cannot delete Pods with local storage (use --delete-emptydir-data to override): store/db-0"
upgrade-drain-held: {given: a machine waits, text: draining node}
removal-awaits-volumes: {given: a removal waits, text: Waiting for Node volumes to be detached (started at 2026-03-02T11:00:00Z)}
machines-joined-to-leaving-etcd:
  given: a removal waits
  also:
    rancher: {cattle-system/pods/rancher-1: {metadata: {labels: {app: rancher}}, spec: {containers: [{name: rancher}]}}}
    logs: {rancher-1: "[ERROR] [rkebootstrap] machine fleet-default/a was still joined to deleting etcd machine fleet-default/shop-web-ddddd-fffff"}
etcd-removal-held:
  given: a removal waits
  text: "Waiting for pre-terminate hooks to succeed (hooks: pre-terminate.delete.hook.machine.cluster.x-k8s.io/rke-bootstrap-cleanup)"
plan-failed: {given: a machine waits, text: error applying plan -- check rancher-system-agent.service logs on node for more information}
cluster-agent-not-connected: {given: a machine waits, text: waiting for cluster agent to connect}
probe-certificates-a-year-old:
  given: a machine waits
  text: "waiting for probes: kube-controller-manager, kube-scheduler"
  also: {rancher: {fleet-default/harvestermachines/shop-cp-bbbbb-ccccc: {metadata: {creationTimestamp: AGO 9000h}}}}
probes-fail: {given: a machine waits, text: "waiting for probes: etcd, kube-apiserver"}
guest-api-unreachable-from-rancher:
  given: the cluster waits
  text: 'Failed to communicate with API server during namespace check: Get "https://192.0.2.1/api": context deadline exceeded'
conditions-that-mean-nothing: {given: the cluster waits, of: SystemUpgradeControllerReady, text: unable to find bundle harmless}

stock-credential-rejected: {given: a create has failed, text: 'Error with pre-create check: "the server has asked for the client to provide credentials"'}
stock-harvester-unknown: {given: a create has failed, text: 'Error with pre-create check: "clusters.management.cattle.io \"c-abcde\" not found"'}
stock-volume-in-two-vms: {given: a create has failed, text: 'admission webhook "validator.harvesterhci.io" denied the request: the volume pvc-1111 is already used by VM lab/a'}
stock-refuses-settings: {given: a create has failed, text: "error setting machine configuration from flags provided: missing section: network"}
stock-quota-exceeded:
  given: a create has failed
  text: 'Error creating machine: admission webhook "validator.harvesterhci.io" denied the request: storage insufficient resources due to resource quota'
stock-denied:
  given: a create has failed
  text: 'Error creating machine: admission webhook "virtualmachine-validator.kubevirt.io" denied the request: Running and RunStrategy are mutually exclusive'
stock-learns-no-address: {given: a create has failed, text: "Error creating machine: Too many retries waiting for get machine's ip."}
stock-timeout: {given: a create has failed, text: "Error creating machine: Too many retries waiting for SSH to be available."}
stock-option-warnings: {given: a create has failed, text: "Trying to access option which does not exist: harmless\nit has failed"}

vm-pod-has-ended:
  given: nothing
  also:
    harvester:
      pods/virt-launcher-shop-web-ddddd-ggggg-x7k2p:
        metadata: {deletionTimestamp: AGO 1h}
        status: {containerStatuses: [{name: compute, state: {terminated: {exitCode: 0}}}]}
vm-held-by-finalizer:
  given: a removal waits
  also:
    harvester:
      virtualmachines/shop-web-ddddd-fffff: {metadata: {deletionTimestamp: AGO 1h, finalizers: [example.com/old]}}
      virtualmachineinstances/shop-web-ddddd-fffff: null
      pods/virt-launcher-shop-web-ddddd-fffff-x7k2p: null
guest-in-emergency-mode:
  given: nothing
  also:
    guest: {nodes/shop-web-ddddd-ggggg: {status: {conditions: [{type: Ready, status: Unknown}]}}}
    harvester:
      virtualmachineinstances/shop-web-ddddd-ggggg: {status: {conditions: null}}
      pods/virt-launcher-shop-web-ddddd-ggggg-x7k2p: {status: {containerStatuses: [{name: guest-console-log, ready: true}]}}
    logs: {virt-launcher-shop-web-ddddd-ggggg-x7k2p: Entering emergency mode. Exit the shell to continue.}
vm-pod-oom-killed:
  given: nothing
  also:
    harvester:
      pods/virt-launcher-shop-web-ddddd-ggggg-x7k2p:
        status: {phase: Failed, containerStatuses: [{name: compute, state: {terminated: {exitCode: 137, reason: OOMKilled, finishedAt: AGO 3m}}}]}
longhorn-lacks-space:
  given: a VM does not start
  of: FailedAttachVolume
  text: volume pvc-2222 is not ready for workloads
  also:
    harvester:
      persistentvolumeclaims/shop-web-ddddd-ggggg-disk-0-abcde: {spec: {volumeName: pvc-2222}}
      longhorn-system/volumes/pvc-2222:
        status: {robustness: faulted, conditions: [{type: Scheduled, status: "False", message: "precheck new replica failed: insufficient storage"}]}
vm-volume-not-ready:
  given: a VM does not start
  of: FailedAttachVolume
  text: 'AttachVolume.Attach failed for volume "pvc-2222" : rpc error: code = Aborted desc = volume pvc-2222 is not ready for workloads'
vm-pod-over-quota: {given: a VM has a condition, of: Synchronized=False, text: 'pods "virt-launcher-a" is forbidden: exceeded quota: project'}
vm-network-missing: {given: a VM has a condition, of: Synchronized=False, text: "failed to render launch manifest: failed to locate network attachment definition lab/vlan10"}
vm-fits-no-host: {given: a VM has a condition, of: PodScheduled=False, text: "0/2 nodes are available: 2 Insufficient memory."}
vm-lacks-device: {given: a VM has a condition, of: PodScheduled=False, text: "0/2 nodes are available: 2 Insufficient devices.kubevirt.io/kvm."}
vm-selects-no-host: {given: a VM has a condition, of: PodScheduled=False, text: "0/2 nodes are available: 2 node(s) didn't match Pod's node affinity/selector."}
vm-paused-by-storage: {given: a VM has a condition, of: Paused=True, text: "VMI was paused, low-level IO error detected"}

strict-without-ca:
  given: the install script prints
  text: "[FATAL]  Aborting system-agent installation due to requested strict CA verification with no CA checksum provided"
ca-checksum-differs: {given: the install script prints, text: "[ERROR]  Configured cacerts checksum (1382) does not match given --ca-checksum (543e)"}
script-cannot-reach-rancher:
  given: the install script prints
  text: "curl: (28) Connection timed out\n[ERROR]  000 received while testing Rancher connection. Sleeping for 5 seconds and trying again"
script-refused-by-rancher:
  given: the install script prints
  text: "[ERROR]  500 received while downloading Rancher connection information. Sleeping for 5 seconds and trying again"
image-not-pulled-by-service:
  given: a service fails
  of: rke2-agent
  text: 'level=fatal msg="failed to get runtime image registry.example.com/rancher/rke2-runtime:v1.32.7-rke2r1: all endpoints failed"'
agent-cannot-connect:
  given: a service fails
  of: rancher-system-agent
  text: 'level=fatal msg="error while connecting to Kubernetes cluster: x509: certificate signed by unknown authority"'
etcd-member-has-another-address:
  given: a service logs
  of: rke2-server
  text: 'level=info msg="Failed to test data store connection: this server is a not a member of the etcd cluster. Found [a=https://192.0.2.15:2380], expect: a=192.0.2.13"'
cis-profile-unprepared: {given: a service fails, of: rke2-server, text: 'level=fatal msg="missing required: user: unknown user etcd"'}
service-has-no-default-route: {given: a service fails, of: rke2-agent, text: 'level=fatal msg="no default routes found in \"/proc/net/route\""'}
server-needs-webhook:
  given: a service logs
  of: rke2-agent
  also:
    inside:
      shop-cp-bbbbb-ccccc:
        units:
          rke2-server:
            journal: |
              level=error msg="unable to verify password for node a: failed calling webhook \"rancher.cattle.io.secrets\""
              level=error msg="unable to verify password for node a: failed calling webhook \"rancher.cattle.io.secrets\""
              level=error msg="unable to verify password for node a: failed calling webhook \"rancher.cattle.io.secrets\""
node-name-taken: {given: a service fails, of: rke2-server, text: 'level=fatal msg="etcd cluster join failed: duplicate node name found, please use a unique name"'}
node-password-rejected: {given: a service fails, of: rke2-agent, text: 'level=info msg="Waiting to retrieve agent configuration; server is not ready: Node password rejected"'}
probe-certificates-expired:
  given: a machine waits
  text: "waiting for probes: kube-scheduler"
  also: {inside: {shop-cp-bbbbb-ccccc: {expiredCertificates: [kube-scheduler]}}}
certificate-out-of-date:
  given: a service fails
  of: rke2-agent
  text: 'level=error msg="CA cert validation failed: x509: certificate has expired or is not yet valid: current time 2026-03-02T12:00:00Z is after 2026-02-16T12:45:20Z"'
token-differs: {given: a service fails, of: rke2-server, text: 'level=fatal msg="bootstrap data already found and encrypted with different token"'}
server-settings-differ: {given: a service fails, of: rke2-server, text: 'level=fatal msg="critical configuration value mismatch between servers"'}
argument-unknown:
  given: a service fails
  of: rke2-agent
  text: 'level=error msg="Kubelet exited: exit status 1"'
  also:
    inside:
      shop-web-ddddd-ggggg:
        units: {rke2-agent: {state: activating}}
        files: {/var/lib/rancher/rke2/agent/logs/kubelet.log: "Error: failed to parse kubelet flag: unknown flag: --max-pod\n"}
cgroup-v1: {given: a service fails, of: k3s, text: 'Error: failed to validate kubelet configuration, error: kubelet is configured to not run on a host using cgroup v1'}
etcd-full: {given: a pod logs, of: kube-apiserver, text: 'E0302 11:59:00.0 1 status.go:71] etcdserver: mvcc: database space exceeded'}
no-space-left: {given: a service fails, of: rke2-agent, text: 'level=fatal msg="write /var/lib/rancher/rke2/data/bin: no space left on device"'}
etcd-disk-slow: {given: a pod logs, of: etcd, text: '{"level":"warn","msg":"slow fdatasync","took":"7.45s","expected-duration":"1s"}'}
cannot-reach-join-server: {given: a service fails, of: rke2-agent, text: 'level=error msg="failed to get CA certs: connection reset by peer"'}
agent-probes-before-rke2-runs: {given: a service logs, of: rancher-system-agent, text: 'level=error msg="error while appending ca cert to pool for probe harmless"'}
systemd-repeats-that-a-unit-failed: {given: a service fails, of: rke2-server, text: 'Failed to start rke2-server.service - harmless.'}
service-start-up-lines: {given: a service logs, of: rancher-system-agent, text: 'level=error msg="Failed to load runtime image harmless: no local image available"'}
service-has-recovered:
  given: a service logs
  of: rancher-system-agent
  text: |
    level=error msg="error while staging: failed to get image harmless"
    level=info msg="[Applyinator] Command sh [-c run.sh] finished with err: <nil> and exit code: 0"

provider-config-not-mounted:
  given: a pod is not created
  of: harvester-cloud-provider
  text: 'FailedMount: MountVolume.SetUp failed for volume "cloud-config" : hostPath type check failed: /etc/kubernetes/cloud-config is not a file'
provider-port-taken: {given: a pod crashes, of: harvester-cloud-provider, text: "failed to create listener: listen tcp 0.0.0.0:10258: bind: address already in use"}
provider-cut-off-on-pod-network:
  given: a pod logs
  of: harvester-cloud-provider
  text: &cut-off 'E0302 11:59:00.0 1 node_controller.go:244] Get "https://192.0.2.131:6443/apis/kubevirt.io/v1/namespaces/lab": dial tcp 192.0.2.131:6443: i/o timeout'
  also: {guest: {kube-system/pods/harvester-cloud-provider-xcccc: {spec: {hostNetwork: false}}}}
provider-cut-off: {given: a pod logs, of: harvester-cloud-provider, text: *cut-off}
provider-has-no-namespace: {given: a pod logs, of: harvester-cloud-provider, text: "E0302 11:59:00.0 failed to get instance metadata for node a: an empty namespace may not be set"}
provider-finds-no-vm: {given: a pod logs, of: harvester-cloud-provider, text: 'E0302 11:59:00.0 failed to get instance metadata for node a: virtualmachines.kubevirt.io "a" not found, requeuing'}
provider-token-rejected: {given: a pod logs, of: harvester-cloud-provider, text: "E0302 11:59:00.0 failed to get instance metadata for node a: Unauthorized, requeuing"}
provider-lacks-right:
  given: a claim is pending
  text: 'rpc error: code = Internal desc = persistentvolumeclaims is forbidden: User "system:serviceaccount:lab:shop" cannot create resource "persistentvolumeclaims"'
provider-config-unusable: {given: a pod crashes, of: harvester-cloud-provider, text: 'F0302 11:59:00.0 could not init cloud provider "harvester": invalid configuration'}
provider-lacks-node-address: {given: a pod logs, of: harvester-cloud-provider, text: 'E0302 11:59:00.0 provided node ip for node "a" is not valid: failed to get node address'}
provider-sees-other-vms: {given: a pod logs, of: harvester-cloud-provider, text: 'level=error msg="failed to get guest agent info" name=harmless'}

cilium-operator-lacks-toleration: {given: a pod is kept off by taints, of: cilium-operator}
typha-lacks-toleration: {given: a pod is kept off by taints, of: calico-typha}
update-repelled-by-old-pod: {given: an update finds no node, of: harvester-cloud-provider, text: node(s) didn't match pod anti-affinity rules}
image-pulls-throttled: {given: an image is not pulled, of: calico-node, text: 'failed to pull and unpack image "registry.example.com/calico": 429 Too Many Requests'}
image-not-pulled: {given: an image is not pulled, of: calico-node, text: 'failed to pull and unpack image "registry.example.com/calico": x509: certificate signed by unknown authority'}
agent-cannot-resolve-rancher: {given: a pod crashes, of: cattle-cluster-agent, text: "ERROR: https://rancher.example.com/ping is not accessible (Could not resolve host: rancher.example.com)"}
agent-cannot-reach-rancher: {given: a pod crashes, of: cattle-cluster-agent, text: "ERROR: https://rancher.example.com/ping is not accessible (Failed to connect: Connection timed out)"}
dns-loop: {given: a pod crashes, of: rke2-coredns-rke2-coredns, text: '[FATAL] plugin/loop: Loop (127.0.0.1:34614 -> :53) detected for zone "."'}
dns-upstream-silent: {given: a pod logs, of: rke2-coredns-rke2-coredns, text: "[ERROR] plugin/errors: 2 example.com. A: read udp 10.42.0.5:36807->192.0.2.53:53: i/o timeout"}
iptables-missing: {given: a pod is not created, of: rke2-ingress-nginx-controller, text: 'FailedCreatePodSandBox: plugin type="portmap" failed (add): failed to open iptables'}
cni-token-rejected: {given: a pod is not created, of: rancher-webhook, text: 'FailedCreatePodSandBox: plugin type="calico" failed (add): error getting ClusterInformation: connection is unauthorized: Unauthorized'}
kernel-lacks-netfilter: {given: a pod logs, of: kube-proxy, text: 'ip6tables-restore v1.8.9 (nf_tables): unknown option "--xor-mark"'}
kube-vip-lacks-macvlan: {given: a pod logs, of: kube-vip, text: 'level=error msg="could not add vip-1d547c95: operation not supported"'}
service-network-unreachable: {given: a pod crashes, of: calico-node, text: "[ERROR] dial tcp 10.43.0.1:443: connect: network is unreachable"}
csi-driver-not-connected:
  given: a pod crashes
  of: harvester-csi-driver-controllers
  text: |
    W0302 11:58:40.0 1 connection.go:183] "Still connecting" address="unix:///csi/csi.sock"
    W0302 11:58:50.0 1 connection.go:183] "Still connecting" address="unix:///csi/csi.sock"
    W0302 11:59:00.0 1 connection.go:183] "Still connecting" address="unix:///csi/csi.sock"
lost-leadership: {given: a pod crashes, of: kube-scheduler, text: 'E0302 11:59:00.0 1 server.go:310] "leaderelection lost"'}
cannot-connect: {given: a service fails, of: rke2-agent, text: 'level=fatal msg="dial tcp 192.0.2.11:9345: connect: no route to host"'}
cannot-connect-on-pod-network: {given: a pod crashes, of: calico-kube-controllers, text: "[FATAL] Failed to initialize: dial tcp 10.43.0.1:443: i/o timeout"}
component-start-up-lines: {given: a pod logs, of: cattle-cluster-agent, text: 'level=error msg="unable to read CA file from /etc/kubernetes/ssl/certs/serverca: harmless"'}

attachment-outlives-node:
  given: a volume is not detached
  text: "rpc error: code = Internal desc = Failed to remove volume pvc-1111 from node shop-web-ddddd-zzzzz: not found"
  also:
    guest: {volumeattachments/csi-1111: {spec: {nodeName: shop-web-ddddd-zzzzz}}}
    harvester: &unplugged
      virtualmachines/shop-web-ddddd-fffff: {spec: {template: {spec: {volumes: null}}}}
      virtualmachineinstances/shop-web-ddddd-fffff: {status: {volumeStatus: null}}
attachment-is-stale: {given: a volume is not mounted, text: The hot-plug volume pvc-1111 is not ready, also: {harvester: *unplugged}}
volume-in-another-vm:
  given: a volume is not attached
  text: Failed to wait the volume pvc-1111 status to settled
  also: {harvester: {virtualmachines/old-one: {spec: {template: {spec: {volumes: [{name: pvc-1111, persistentVolumeClaim: {claimName: pvc-1111}}]}}}}}}
volume-missing-in-harvester: {given: a volume is not attached, text: "Failed to get PVC pvc-1111: not found", also: {harvester: {persistentvolumeclaims/pvc-1111: null}}}
volume-holds-removal: {given: a removal waits, of: WaitingForVolumeDetach, text: Waiting for Node volumes to be detached}
volume-held-by-another-pod:
  given: nothing
  also:
    guest:
      store/pods/db-1:
        spec: {nodeName: shop-web-ddddd-ggggg, volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}
        status: {phase: Pending}
csi-unplugs-through-vmi: {given: a volume is not detached, text: "failed to remove volume pvc-1111 from VMI a: VMI lab/a is owned by a VM"}
rwx-not-offered: {given: a claim is pending, text: "rpc error: code = InvalidArgument desc = access mode MULTI_NODE_MULTI_WRITER is not supported"}
nfs-unreachable: {given: a volume is not mounted, text: "Could not mount 10.53.8.44:/pvc-9 for global path: stderr mount.nfs: Network is unreachable"}
host-class-missing: {given: a claim is pending, text: 'rpc error: code = NotFound desc = storageclasses.storage.k8s.io "fast" not found'}
expansion-needs-detach: {given: a claim does not grow, text: Volume pvc-1111 is in use. Online volume expansion is not supported.}
attach-does-not-settle: {given: a volume is not attached, text: "rpc error: code = DeadlineExceeded desc = Failed to wait the volume pvc-1111 status to settled"}
csi-driver-silent: {given: a volume is not mounted, text: driver name driver.harvesterhci.io not found in the list of registered CSI drivers}
hot-plug-not-ready:
  given: a volume is not mounted
  text: "rpc error: code = Aborted desc = The hot-plug volume pvc-1111 is not ready"
  also: {harvester: {virtualmachineinstances/shop-web-ddddd-fffff: {status: {volumeStatus: [{name: pvc-1111, phase: Bound}]}}}}
claim-has-no-class:
  given: a claim is pending
  also: {guest: {store/persistentvolumeclaims/data: {metadata: {annotations: null}, spec: {storageClassName: null}}}}

no-pool-matches-default-name:
  given: a Service is pending
  text: timeout waiting for IP address
  also:
    harvester:
      loadbalancers/kubernetes-store-front-5c1e9a7b:
        metadata: {labels: {cloudprovider.harvesterhci.io/serviceName: front}}
        status: {conditions: [{type: Ready, status: "False", message: "no matched IPPool with requirement &{Namespace:lab Cluster:kubernetes}"}]}
no-pool-matches: {given: a Service is pending, text: "timeout waiting for IP address, message: no matched IPPool with requirement &{Network:lab/vlan10 Cluster:shop}"}
pool-exhausted: {given: a Service is pending, text: "timeout waiting for IP address, message: no IP addresses available in range set: 192.0.2.50-192.0.2.59"}
address-booked-twice: {given: a Service is pending, text: "192.0.2.50 has been allocated to lab/shop-store-front-8c40671d, duplicate allocation is not allowed"}
balancer-has-wrong-cluster: {given: a Service is pending, text: "create loadbalancer lab/kubernetes-store-front failed with guest cluster check: it has no running vm"}
ipam-changed: {given: a Service is pending, text: "update loadbalancer lab/shop-store-front failed: can't change the IPAM from dhcp to pool"}
harvester-grants-no-address: {given: a Service is pending, text: "update load balancer IP of service store/front failed, error: timeout waiting for IP address"}
no-cloud-provider:
  given: a Service is pending
  also:
    guest:
      kube-system/pods/harvester-cloud-provider-xcccc: null
      nodes/shop-cp-bbbbb-ccccc: &embedded {spec: {providerID: "rke2://a"}}
      nodes/shop-web-ddddd-fffff: *embedded
      nodes/shop-web-ddddd-ggggg: *embedded
kube-vip-absent: {given: nothing, also: {guest: {store/services/front: {status: null}, kube-system/pods/kube-vip-xcccc: null}}}
kube-vip-gets-no-lease:
  given: nothing
  also: {guest: {store/services/front: {metadata: {annotations: {kube-vip.io/loadbalancerIPs: 0.0.0.0}}, status: null}}}
