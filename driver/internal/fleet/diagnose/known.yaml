# The known causes. For each observation, the first row that matches counts.
# Each row has a fixture of its name in testdata/known.yaml, and "make docs" lists the rows in docs/known-causes.md.
#
# in       Where to look: rancher (conditions), job (its output), vm (status and events in Harvester), script (Rancher's
#          install script), service (logs in the guest), pod (a system component), volume or balancer.
# of       A regular expression for the name of the component or service. Without it, any will do.
# match    A regular expression for one line of the object's messages, or for what diagnose itself has seen.
# needs    Further evidence: facts that the observation must have.
# repeats  How many lines must match, if more than one.
# is       Empty for a cause. A symptom is known to follow from other faults, so it stays behind any that it awaits.
#          Noise is never shown. A recovery cancels all earlier lines of a log.
# code     The code to report, if not the observation's own.
# means    What the text proves, and no more. Rancher's Provisioning Log shows the first sentence alone, to a reader who
#          sees no quoted evidence. So that sentence names its subject, and has no "there", "the message", "those",
#          leading "It" or "Its", {fact} or "|".
# remedy   What to do. {name} stands for a fact. Without a remedy, diagnose says where to read more.
# awaits   The parts whose faults can produce this text. observation.go lists them.
# source   The public report or source that shows all this.

# What Rancher says.

- name: etcd-must-be-restored
  in: [rancher]
  match: Restoration from etcd snapshot is required
  code: RancherError
  means: Every etcd machine has been replaced, so Rancher waits for a restore from a snapshot.
  remedy: >-
    Restore an etcd snapshot from the cluster's Snapshots tab in Rancher. Local snapshots were on the old VMs, so keep
    any of their disks that remain. A cluster that has never worked holds no data, and can be created again.
  source: https://github.com/harvester/harvester/issues/4358

- name: version-unknown
  in: [rancher]
  match: KDM release data is empty|error semver parsing kubernetes version
  code: RancherError
  means: Rancher has no data for the cluster's Kubernetes version, so it cannot plan the machines' setup.
  remedy: Choose a version that Rancher lists, or refresh its Kubernetes metadata.
  source: https://github.com/rancher/rancher/blob/v2.11.5/pkg/capr/planner/planner.go

- name: cluster-paused
  in: [rancher]
  match: CAPI cluster or RKEControlPlane is paused|^cluster \S+ is paused
  is: symptom
  means: >-
    The cluster is paused, either by a person or by an unfinished restore or rotation. Rancher creates and removes no
    machine until the pause ends.
  remedy: >-
    Read the phases in the status of: kubectl -n {workspace} get rkecontrolplane {cluster} -o yaml. If nothing is under way,
    copy any local snapshots off the machines that are being deleted, and set spec.paused to false:
    kubectl -n {workspace} edit clusters.cluster.x-k8s.io {cluster}
  needs: [workspace, cluster]
  source: https://github.com/rancher/rancher/blob/v2.11.5/pkg/capr/planner/planner.go

- name: provider-secret-refused
  in: [rancher]
  match: does not belong to cluster|no config could be found within the secret
  code: CloudProviderConfig
  means: Rancher cannot use a Secret that is named in the cluster's settings.
  remedy: >-
    Give that Secret the annotation v2prov-secret-authorized-for-cluster: {cluster}. For cloud-provider-config, its key
    must be "credential".
  needs: [cluster]
  source: https://github.com/rancher/rancher/blob/v2.11.5/pkg/capr/planner/config.go

- name: credential-deleted
  in: [rancher]
  match: secrets \S?"cc-\S+ not found
  awaits: [credential]
  means: A cloud credential of the cluster or its pools has been deleted, so Rancher cannot create or remove machines.
  remedy: >-
    Create the credential again with the command "rancher credential". Use the same name, which the machines still need.
  source: https://github.com/rancher/rancher/issues/52369

- name: role-missing
  in: [rancher]
  match: waiting for at least one control plane, etcd, and worker node
  is: symptom
  means: The cluster has no machine for one of the roles etcd, control plane and worker.
  remedy: Check that the pools, taken together, have at least one etcd, one control plane and one worker machine.
  source: https://github.com/rancher/rancher/blob/v2.11.5/pkg/capr/planner/planner.go

- name: drain-held
  in: [rancher]
  match: Drain not completed yet.*Pod
  needs: [workspace, machine]
  awaits: [running guest, node]
  means: A node cannot be drained, because some of its pods do not leave. The quoted message names the pods.
  remedy: >-
    Relax the pods' disruption budget, or move them by hand. To remove this machine without a drain, which kills its
    pods: kubectl -n {workspace} annotate machines.cluster.x-k8s.io {machine}
    machine.cluster.x-k8s.io/exclude-node-draining=true
  source: https://github.com/kubernetes-sigs/cluster-api/blob/v1.9.5/internal/controllers/machine/drain/drain.go

- name: upgrade-drain-refused
  in: [rancher]
  match: error draining machine.*cannot delete .*\(use --
  needs: [machine]
  means: The drain before an upgrade is not allowed to evict some of a node's pods. The quoted message names the pods.
  remedy: >-
    In the cluster's Upgrade Strategy, turn on the drain option that the quoted message names, for both the control
    plane and the workers. Evicted pods lose the data in their emptyDir volumes.
  source: https://github.com/rancher/rancher/issues/36969

- name: upgrade-drain-held
  in: [rancher]
  match: error draining machine|draining node$
  is: symptom
  needs: [machine, node]
  means: Rancher is draining a node before updating it, and a pod does not leave the node.
  remedy: >-
    In the guest cluster, look for a disruption budget that allows no eviction (kubectl get pdb -A) and for the pods that
    are left on node {node}. The cluster's Upgrade Strategy says which pods the drain may evict.
  source: https://github.com/rancher/rancher/blob/v2.11.5/pkg/capr/planner/drain.go

- name: removal-awaits-volumes
  in: [rancher]
  match: (?i)Waiting for node volumes to be detached
  is: symptom
  needs: [workspace, machine, node]
  awaits: [volume, csi]
  means: A machine's removal is waiting until its node has no attached volumes.
  remedy: >-
    In the guest cluster, look for node {node} in: kubectl get volumeattachments. Move the pods that use those volumes.
  source: https://github.com/harvester/harvester/issues/4636

- name: machines-joined-to-leaving-etcd
  in: [rancher]
  match: was still joined to deleting etcd machine
  is: symptom
  needs: [machine]
  means: >-
    Rancher cannot remove an etcd machine until the other machines have switched to another etcd machine. Its
    pre-terminate hook waits for the planner to switch them.
  remedy: >-
    Delete nothing. Search Rancher's log for the cluster's name, to see what stops the planner. Rancher 2.7.6 to 2.7.8
    stop there after a manual snapshot, and need an upgrade.
  source: https://github.com/rancher/rancher/issues/42709

- name: etcd-removal-held
  in: [rancher]
  match: pre-terminate.*rke-bootstrap-cleanup|PreTerminateDeleteHookSucceeded
  is: symptom
  needs: [machine, node]
  means: >-
    Rancher cannot remove an etcd machine until the removal of its etcd member is confirmed. Its pre-terminate hook
    holds the machine.
  remedy: >-
    Keep the other etcd machines running. RKE2 removes the member when node {node} has the annotation
    etcd.rke2.cattle.io/remove, and answers with etcd.rke2.cattle.io/removed-node-name. If the first annotation is
    missing, search Rancher's log for {machine}. If the second is missing, read the journal of rke2-server on the other
    etcd machines.
  source: https://github.com/rancher/rancher/issues/43097

- name: plan-failed
  in: [rancher]
  match: error applying plan|failure while applying plan
  is: symptom
  needs: [machine]
  awaits: [running guest]
  means: A step of Rancher's setup plan has failed on a machine. Only the guest's logs say which step.
  remedy: Read the journals of rancher-system-agent and RKE2 in the guest. With --ssh, this command reads them for you.
  source: https://github.com/rancher/rancher/blob/v2.11.5/pkg/controllers/capr/plansecret/plansecret.go

- name: cluster-agent-not-connected
  in: [rancher]
  match: waiting for cluster agent to connect|Cluster agent is not connected
  is: symptom
  awaits: [agent, dns, network, api]
  means: The pod cattle-cluster-agent has no connection to Rancher.
  remedy: >-
    Read that pod's state and log in the namespace cattle-system. This command reads them for you if you pass a
    control-plane node's kubeconfig as --guest-kubeconfig.
  source: https://github.com/rancher/rancher/issues/36716

- name: probe-certificates-a-year-old
  in: [rancher]
  match: 'waiting for probes: kube-(controller-manager|scheduler)(, kube-scheduler)?$'
  is: symptom
  needs: [olderThanAYear]
  means: >-
    Rancher's health checks of kube-controller-manager or kube-scheduler fail on a machine that is over a year old. The
    certificates for those checks last one year.
  remedy: Run this command with --ssh, which checks whether they have expired. Rancher's Rotate Certificates renews them.
  source: https://github.com/rancher/rancher/issues/41125

- name: probes-fail
  in: [rancher]
  match: 'waiting for probes: '
  is: symptom
  needs: [machine]
  means: Some Kubernetes components fail Rancher's health checks on a machine. The quoted message names them.
  remedy: >-
    Read those components' logs, and the journal of RKE2 or K3s in the guest. This command reads them for you if you
    pass --ssh, and a control-plane node's kubeconfig as --guest-kubeconfig.
  source: https://github.com/rancher/rancher/blob/v2.11.5/pkg/capr/planner/probe.go

- name: guest-api-unreachable-from-rancher
  in: [rancher]
  match: cluster agent disconnected|connection to the workload cluster is down|Failed to communicate with API server
  is: symptom
  awaits: [api, agent]
  means: Rancher cannot reach the guest cluster's API.
  source: https://github.com/kubernetes-sigs/cluster-api/blob/v1.9.5/internal/controllers/machine/machine_controller.go

- name: conditions-that-mean-nothing
  in: [rancher]
  match: '^(SystemUpgradeControllerReady|AgentTlsStrictCheck|UpToDate|MachinesUpToDate): |has not been fully reconciled yet|the object has been modified'
  is: noise
  source: https://github.com/rancher/rancher/pull/45909

# A job of the stock driver. This driver's own errors have codes.

- name: stock-credential-rejected
  in: [job]
  match: server has asked for the client to provide credentials|system:unauthenticated|Unauthorized 401|must authenticate
  code: CredentialRejected
  awaits: [credential]
  means: The token in a machine's cloud credential has expired, or was revoked.
  remedy: Download a new kubeconfig for Harvester, and put it into that same credential with the command "rancher credential".
  source: https://github.com/rancher/rancher/issues/44912

- name: stock-harvester-unknown
  in: [job]
  match: clusters\.management\.cattle\.io \S+ (not found|is forbidden)
  code: ClusterUnknown
  awaits: [credential]
  means: >-
    A machine's cloud credential points to a Harvester that Rancher no longer has under the same ID, or that the
    credential's user may not access.
  remedy: >-
    Download that Harvester's current kubeconfig, and put it into the same credential with the command "rancher
    credential".
  source: https://github.com/rancher/rancher/issues/53642

- name: stock-volume-in-two-vms
  in: [job]
  match: volume \S+ is already used by VM|PVC \S+ is already used by other VM
  code: Denied
  means: Harvester refuses to change a machine's VM, because another VM lists one of the same volumes.
  remedy: >-
    The guest cluster's VolumeAttachments show which VM uses the volume. In Harvester, detach the volume from the other
    VM. Do not delete the volume.
  source: https://github.com/harvester/harvester/issues/9500

- name: stock-refuses-settings
  in: [job]
  match: error setting machine configuration from flags provided
  code: InvalidOption
  means: The node driver rejects the pool's settings, before it contacts Harvester.
  remedy: >-
    In the pool's machine config, correct the setting that the quoted message names. Or switch the cluster to this
    driver, or to a later stock driver.
  source: https://github.com/harvester/harvester/issues/3443

- name: stock-quota-exceeded
  in: [job]
  match: insufficient resources due to resource quota|exceeded quota
  code: QuotaExceeded
  means: The namespace's quota in Harvester has no room for a new machine.
  remedy: Raise the quota, with room for one more machine during an update, or make the pool's machines smaller.
  source: https://github.com/harvester/harvester/issues/5433

- name: stock-denied
  in: [job]
  match: admission webhook .* denied the request
  code: Denied
  means: Harvester has refused a request from the node driver. The quoted message gives the reason.
  remedy: Fix the cause that the quoted message names, in the pool or in Harvester.
  source: https://github.com/harvester/harvester/issues/2252

- name: stock-learns-no-address
  in: [job]
  match: Too many retries waiting for get machine's ip
  is: symptom
  awaits: [vm, host]
  means: >-
    A new VM did not report an IP address in time. Either qemu-guest-agent did not run, or the guest got no address.
  remedy: >-
    Open the next VM's console in Harvester. If it has an address, put qemu-guest-agent into the image, or let the guest
    reach its package mirror. If it has none, check DHCP and the VLAN on that host.
  source: https://github.com/harvester/harvester/issues/7018

- name: stock-timeout
  in: [job]
  match: Too many retries waiting for|Maximum number of retries
  is: symptom
  awaits: [vm, host]
  means: The node driver timed out while waiting for a VM, and does not say why.
  source: https://github.com/harvester/harvester/issues/1519

- name: stock-option-warnings
  in: [job]
  match: Trying to access option which does not exist|CAUSE UNEXPECTED BEHAVIOR|Type assertion did not go smoothly|ELF 64-bit|^Doing /etc/rancher/ssl|^docker-machine-driver-harvester$
  is: noise
  source: https://github.com/rancher/rancher/issues/46609

# A VM in Harvester.

- name: vm-pod-has-ended
  in: [vm]
  match: has been terminating since
  needs: [hasEnded, namespace, pod]
  awaits: [host]
  means: >-
    A VM's pod in Harvester is stuck terminating, although all of its containers have ended. This happens, for example,
    when a volume cannot be unmounted.
  remedy: >-
    No guest runs in the pod any more, so it is safe to remove. In Harvester: kubectl -n {namespace} delete pod {pod}
    --force
  source: https://github.com/harvester/docs/blob/main/docs/troubleshooting/vm.md

- name: vm-held-by-finalizer
  in: [vm]
  match: was deleted at .* and is still there
  needs: [nothingRuns, namespace, vm]
  means: A deleted VM remains in Harvester only because of its finalizers. Its instance and pod are gone.
  remedy: >-
    Search the logs of Harvester's pods for {vm}, to see why the controller does not finish. You can remove a finalizer
    that no controller of this Harvester version knows: kubectl -n {namespace} edit vm {vm}
  source: https://github.com/harvester/harvester/issues/3572

- name: guest-in-emergency-mode
  in: [vm]
  match: (?i)emergency (mode|shell)|Kernel panic|UNEXPECTED INCONSISTENCY
  awaits: [host]
  means: A VM's console shows that its operating system has failed to boot.
  remedy: >-
    Open the VM's console in Harvester. If a file system is damaged, take a snapshot of the volume, and repair it or
    restore a backup. Keep the disks of etcd machines.
  source: https://github.com/harvester/harvester/issues/9134

- name: vm-pod-oom-killed
  in: [vm]
  match: which runs VM .* was OOM-killed
  means: >-
    A VM was killed because QEMU needed more memory than its pod's limit. The guest's own use of memory is not the
    cause.
  remedy: Raise the pool's reserved memory, or Harvester's setting additional-guest-memory-overhead-ratio.
  source: https://github.com/harvester/harvester/issues/2419

- name: longhorn-lacks-space
  in: [vm, volume]
  match: its replicas are not scheduled.*insufficient storage
  awaits: [host]
  means: No disk of Harvester's hosts has room for a replica of a volume.
  remedy: Free or add storage in Harvester, or use smaller disks or a class with fewer replicas.
  source: https://github.com/harvester/harvester/issues/5469

- name: vm-volume-not-ready
  in: [vm, volume]
  match: is not ready for workloads
  awaits: [host]
  means: >-
    Longhorn, Harvester's storage, refuses to attach a volume. The volume's replicas cannot be scheduled or have failed,
    or the volume is being restored.
  remedy: >-
    In Harvester, open the volume in Longhorn, where its conditions show the cause. Add disk space, correct the class's
    tags, or bring the replicas' hosts back.
  source: https://github.com/harvester/harvester/issues/1695

- name: vm-pod-over-quota
  in: [vm]
  match: 'is forbidden: exceeded quota'
  means: The namespace's quota in Harvester has no room for a VM's pod, which needs more memory than the VM itself.
  remedy: Raise the quota, with room for one more machine during an update, or make the pool's machines smaller.
  source: https://github.com/harvester/harvester/issues/5433

- name: vm-network-missing
  in: [vm]
  match: (?i)failed to locate network attachment definition|cannot find a network-attachment-definition
  code: NetworkMissing
  means: A VM uses a VM network that does not exist in Harvester.
  remedy: Create that network again in Harvester, or choose another for the pool.
  source: https://github.com/harvester/harvester/issues/759

- name: vm-fits-no-host
  in: [vm]
  match: no host can run VM .*Insufficient (memory|cpu)
  awaits: [host]
  means: >-
    A VM cannot start, because other VMs have reserved the CPU or memory that it needs on every host that it may use.
  remedy: Make room on a host, or lower the pool's CPUs or memory. A rolling update needs room for one more machine.
  source: https://github.com/harvester/harvester/issues/3136

- name: vm-lacks-device
  in: [vm]
  match: no host can run VM .*Insufficient \S+/
  awaits: [host]
  means: A VM needs a device that no Harvester host has free. The quoted message names the device.
  remedy: >-
    Free or enable such a device; a rolling update needs a spare one. For devices.kubevirt.io/kvm, turn on virtualization
    on the hosts.
  source: https://github.com/harvester/harvester/issues/3415

- name: vm-selects-no-host
  in: [vm]
  match: no host can run VM .*(affinity|selector)
  awaits: [host]
  means: >-
    A VM's scheduling rules match no Harvester host. Harvester adds a rule for the cluster network of each VM network.
  remedy: Check that the cluster network is set up on some host that the pool's own node and VM scheduling rules allow.
  source: https://github.com/harvester/docs/pull/827

- name: vm-paused-by-storage
  in: [vm]
  match: is paused.*IO error|VM Paused due to
  awaits: [host]
  means: Harvester has paused a VM, because one of its disks failed to read or write.
  remedy: Check that volume's health in Harvester, and let any rebuild finish. Then unpause the VM.
  source: https://github.com/harvester/harvester/issues/6804

# Rancher's install script, and the services in a guest.

- name: strict-without-ca
  in: [script, service, pod]
  match: >-
    strict CA verification with no CA checksum|empty while strict verify was enabled|Strict CA verification is enabled but
  code: StrictWithoutCA
  awaits: [Rancher's URL]
  means: Rancher's setting agent-tls-mode is strict, and Rancher has no CA to give its agents.
  remedy: >-
    Put Rancher's CA into its setting cacerts or, with a public certificate, set agent-tls-mode to system-store. Both hold
    for every cluster. A machine that has not joined must then be replaced.
  source: https://github.com/harvester/harvester/issues/7105

- name: ca-checksum-differs
  in: [script, pod]
  match: does not match given --ca-checksum
  code: RancherUnverified
  awaits: [Rancher's URL]
  means: >-
    The CA at Rancher's /cacerts differs from the CA that a node's agent was given. Either the CA has changed, or
    another server answers.
  remedy: >-
    Compare /cacerts, as the guest sees it, with Rancher's setting cacerts. After an intended change, follow Rancher's
    steps for updating its certificate.
  source: https://github.com/rancher/rancher/issues/36632

- name: script-cannot-reach-rancher
  in: [script]
  match: 000 received while|Error while connecting to Rancher
  is: symptom
  awaits: [Rancher's URL, guest]
  means: Rancher's install script on a machine gets no answer from Rancher, and keeps retrying.
  remedy: Let the VM network resolve and reach Rancher's server-url. The script then continues by itself.
  source: https://github.com/rancher/system-agent/blob/main/install.sh

- name: script-refused-by-rancher
  in: [script]
  match: '[45]\d\d received while downloading Rancher connection information'
  means: A machine reaches Rancher, but Rancher does not send the machine's connection data.
  remedy: Search the logs of Rancher and of capi-controller-manager for the machine's name.
  source: https://github.com/rancher/rancher/issues/46040

- name: image-not-pulled-by-service
  in: [service]
  of: rancher-system-agent|rke2|k3s
  match: failed to get image |failed to get runtime image
  code: RegistryUnreachable
  awaits: [guest]
  means: A machine cannot pull a container image. The quoted message has the registry's answer, or why there was none.
  remedy: >-
    Check that the image exists, and that the guest can reach its registry. Set the registry's mirror, login and CA
    under the cluster's Registries in Rancher, and any proxy in the cluster's agent variables.
  source: https://github.com/rancher/rancher/issues/33207

- name: agent-cannot-connect
  in: [service]
  of: rancher-system-agent
  match: error while connecting to Kubernetes cluster
  is: symptom
  awaits: [Rancher's URL]
  means: >-
    Rancher's agent on a machine cannot reach, verify or log in to Rancher. The "Kubernetes cluster" in the quoted
    message is Rancher.
  source: https://github.com/rancher/rancher/issues/45494

- name: etcd-member-has-another-address
  in: [service]
  match: not a member of the etcd cluster
  awaits: [guest]
  means: The etcd cluster has no member with a machine's name and current address.
  remedy: >-
    If the quoted member list has this machine under another address, give the VM that address again, and reserve it.
    Delete no etcd machine until the others are known to be healthy.
  source: https://github.com/harvester/harvester/issues/2099

- name: cis-profile-unprepared
  in: [service]
  match: unknown (user|group) etcd|invalid kernel parameter value
  means: >-
    The cluster has a CIS profile, and a machine lacks the etcd user, the etcd group or a kernel parameter that the
    profile requires.
  remedy: In the pool's user data, add the user and group etcd, and set the kernel parameters of rke2-cis-sysctl.conf.
  source: https://github.com/rancher/rancher/issues/38691

- name: service-has-no-default-route
  in: [service]
  match: no default routes found
  code: NoDefaultRoute
  awaits: [guest]
  means: A machine had no default route when one of its services started.
  remedy: Give the VM network a gateway, by DHCP or in the pool's settings. The gateway need not lead anywhere.
  source: https://github.com/rancher/rke2/issues/1572

- name: server-needs-webhook
  in: [service]
  of: rke2-server|k3s$
  match: failed calling webhook
  repeats: 3
  means: >-
    A control-plane machine cannot store an object, such as a new node's password, because an admission webhook does not
    answer.
  remedy: Get the webhook's pod running. If it waits for a worker that cannot join, let it run on a control-plane node.
  source: https://github.com/rancher/rancher/issues/41613

- name: node-name-taken
  in: [service]
  match: duplicate node name found
  means: The etcd cluster already has another member with a machine's hostname.
  remedy: >-
    Give each machine its own hostname: do not set one in the user data or the image.
  source: https://github.com/harvester/harvester/issues/11682

- name: node-password-rejected
  in: [service]
  match: Node password rejected
  is: symptom
  awaits: [api]
  means: >-
    The control plane rejects a node's password. Either another machine has the same hostname, or the server cannot
    store the password.
  remedy: >-
    Compare the machines' hostnames. The user data, the image or a dot in the pool's name can make them the same. If
    they differ, read the server's journal.
  source: https://github.com/rancher/rke2/issues/1916

- name: probe-certificates-expired
  in: [service]
  match: the certificate of kube-\S+ .*has expired
  means: >-
    The certificates that Rancher's health checks use on a control-plane machine have expired. RKE2 does not renew them.
  remedy: >-
    Use Rotate Certificates in Rancher. If that does not start, on one machine at a time move the .crt and .key out of that
    component's folder in /var/lib/rancher/*/server/tls, and restart its container.
  source: https://github.com/rancher/rancher/issues/41125

- name: certificate-out-of-date
  in: [service, pod]
  match: certificate has expired or is not yet valid
  awaits: [clock]
  means: >-
    A server's certificate has expired or is not yet valid, according to a machine's clock. The quoted message shows the
    time.
  remedy: >-
    If that time is wrong, set the guest's clock. Otherwise renew the certificate. RKE2 and K3s renew their own when you
    restart the servers, one at a time.
  source: https://github.com/rancher/rke2/issues/4372

- name: token-differs
  in: [service]
  match: encrypted with different token|token CA hash does not match
  means: A machine's cluster token does not match the data on its disk, or the server that it joins.
  remedy: Check that the image has nothing in /var/lib/rancher, and that a restored snapshot is this cluster's own.
  source: https://github.com/k3s-io/k3s/issues/4220

- name: server-settings-differ
  in: [service]
  match: critical configuration value mismatch
  means: >-
    A control-plane machine has a different value for a setting that all servers must share. An earlier line of its log
    names the setting.
  remedy: Set the setting back to the value that the cluster was created with.
  source: https://github.com/k3s-io/k3s/issues/6448

- name: argument-unknown
  in: [service, pod]
  match: 'unknown flag: --|flag provided but not defined'
  means: A component of the cluster does not start, because it was given an argument that it does not know.
  remedy: Remove or correct the argument in the cluster's settings in Rancher, or in the chart's values.
  source: https://github.com/spf13/pflag/blob/v1.0.10/errors.go

- name: cgroup-v1
  in: [service]
  match: not run on a host using cgroup v1
  means: The cluster's version of the kubelet needs cgroup v2, and a machine has cgroup v1.
  remedy: Use an image with cgroup v2, or add fail-cgroupv1=false to the cluster's kubelet arguments.
  source: https://github.com/NVIDIA/OpenShell/pull/360

- name: etcd-full
  in: [service, pod]
  match: 'mvcc: database space exceeded|alarm:NOSPACE'
  means: The etcd database has reached its quota, and accepts no writes.
  remedy: Take a snapshot. Then raise quota-backend-bytes, or compact and defragment one member at a time, and disarm the alarm.
  source: https://github.com/k3s-io/k3s/issues/4787

- name: no-space-left
  in: [service, script, pod]
  match: '(write|mkdir|open) \S+ no space left on device'
  code: DiskFull
  awaits: [guest]
  means: A file system on a machine has no free space or inodes. The quoted message has the path.
  remedy: Free space in the guest, or give the pool a larger root disk.
  source: https://github.com/rancher/rancher/issues/52800

- name: etcd-disk-slow
  in: [service, pod]
  of: etcd|k3s
  match: slow fdatasync
  repeats: 3
  means: >-
    The disk of an etcd machine has repeatedly taken over a second to sync, which stalls the API and makes components
    restart.
  remedy: Put the etcd machines' disks on faster storage. In Harvester, look for rebuilds and for a slow storage network.
  source: https://github.com/k3s-io/k3s/issues/2853

- name: cannot-reach-join-server
  in: [service]
  match: failed to get CA certs
  is: symptom
  awaits: [api, guest]
  means: >-
    A machine gets no answer from the control-plane server that it is joining. Despite the quoted message, no
    certificate is at fault.
  remedy: >-
    Check that the control-plane machines are running, and that this machine can reach their ports 9345 and 6443 through
    any firewall or proxy.
  source: https://github.com/rancher/rke2/issues/5651

- name: agent-probes-before-rke2-runs
  in: [service]
  match: for probe |etcd-snapshot list.*exit code. 127
  is: noise
  source: https://github.com/rancher/rke2/issues/5899

- name: systemd-repeats-that-a-unit-failed
  in: [service, script]
  match: '^\S+\.service: (Failed with result .exit-code.|Scheduled restart job|Consumed )|^(Failed to start|Starting|Stopped) \S+\.service'
  is: noise
  source: https://github.com/systemd/systemd/blob/0034ae26e8b158823f9f3603863ffe3703ebd226/src/core/job.c

- name: service-start-up-lines
  in: [service]
  match: not running in CIS mode|nm-cloud-setup\.service|no local image available|has been deprecated, This parameter
  is: noise
  source: https://github.com/rancher/rke2/issues/1246

- name: service-has-recovered
  in: [service]
  match: 'run\.sh\] finished with err: <nil> and exit code: 0|(rke2|k3s)( agent)? is up and running'
  is: recovery
  source: https://github.com/rancher/system-agent/blob/main/pkg/applyinator/applyinator.go

# The cloud provider.

- name: provider-config-not-mounted
  in: [pod]
  of: ^harvester-
  match: hostPath type check failed
  code: CloudProviderConfig
  awaits: [provider config]
  means: A node has no kubeconfig for Harvester at the path that the cloud provider or the CSI driver mounts.
  remedy: >-
    Rancher writes the cluster's cloud-provider-config, if it has one, to etc/config-files/cloud-provider-config in the
    data directory, which is usually /var/lib/rancher/rke2. Use that path in the values of the installed chart.
  source: https://github.com/rancher/rancher/issues/34969

- name: provider-port-taken
  in: [pod]
  of: ^harvester-cloud-provider
  match: '10258: bind: address already in use'
  means: >-
    Harvester's cloud provider cannot start, because another cloud controller runs on the same node. This is usually the
    one built into K3s or RKE2.
  remedy: 'Set disable-cloud-controller: true in the cluster''s machineGlobalConfig.'
  source: https://github.com/harvester/harvester/issues/2998

- name: provider-cut-off-on-pod-network
  in: [pod]
  of: ^harvester-cloud-provider
  match: kubevirt\.io/.*dial tcp
  needs: [usesPodNetwork]
  code: CloudProviderCutOff
  awaits: [network]
  means: The cloud provider cannot connect to Harvester through the pod network.
  remedy: >-
    Run the cloud provider with hostNetwork, as its chart does. Allow TCP port 6443 from the VM network to the quoted
    address.
  source: https://github.com/rancher/rancher/issues/36716

- name: provider-cut-off
  in: [pod]
  of: ^harvester-
  match: (kubevirt|harvesterhci)\.io/.*dial tcp
  code: CloudProviderCutOff
  awaits: [guest]
  means: The cloud provider or the CSI driver on a node cannot connect to Harvester.
  remedy: >-
    Allow TCP port 6443 from the VM network to the quoted address. If Harvester's VIP has changed, correct the server in
    the cluster's cloud-provider-config.
  source: https://github.com/rancher/rancher/issues/36716

- name: provider-has-no-namespace
  in: [pod]
  of: ^harvester-
  match: an empty namespace may not be set
  code: CloudProviderConfig
  means: The context in the cluster's cloud-provider-config has no namespace.
  remedy: Add the VMs' namespace to that context, and restart the pod.
  source: https://github.com/harvester/harvester/issues/6003

- name: provider-finds-no-vm
  in: [pod]
  of: ^harvester-cloud-provider
  match: instance metadata.*virtualmachines?(instances)?\.kubevirt\.io \S+ not found
  awaits: [provider config, node name]
  means: The cloud provider finds no VM with a node's name in the namespace of its kubeconfig.
  remedy: Check that the namespace in the cluster's cloud-provider-config is that of the VMs, in the same Harvester.
  source: https://github.com/harvester/harvester/issues/4947

- name: provider-token-rejected
  in: [pod]
  of: ^harvester-cloud-provider
  match: 'instance metadata.*(: Unauthorized|asked for the client to provide credentials)'
  code: CloudProviderConfig
  means: >-
    Harvester rejects the token in the cluster's cloud-provider-config. This token is separate from Rancher's cloud
    credential.
  remedy: Generate that kubeconfig again, set it in the cluster, and restart the pod.
  source: https://github.com/kubernetes/cloud-provider/blob/master/controllers/node/node_controller.go

- name: provider-lacks-right
  in: [pod, volume, balancer]
  of: ^(harvester-.*)?$
  match: is forbidden. User \S*system:serviceaccount:.* cannot
  awaits: [provider config]
  means: >-
    A service account of the cloud provider or the CSI driver lacks a permission. The quoted message names the account,
    the permission and the namespace.
  remedy: >-
    If it is the account of the cluster's cloud-provider-config, check that it is in the VMs' namespace, and bound there
    to Harvester's role harvesterhci.io:cloudprovider, and for volumes to harvesterhci.io:csi-driver. Then restart the
    pods.
  source: https://github.com/harvester/harvester/issues/2755

- name: provider-config-unusable
  in: [pod]
  of: ^harvester-cloud-provider
  match: could not init cloud provider
  code: CloudProviderConfig
  awaits: [provider config]
  means: The cloud provider's config file is not a usable kubeconfig.
  remedy: Set the cluster's cloud-provider-config to the whole kubeconfig, as plain text.
  source: https://github.com/harvester/cloud-provider-harvester/blob/master/main.go

- name: provider-lacks-node-address
  in: [pod]
  of: ^harvester-cloud-provider
  match: provided node ip for node .* is not valid|failed to find kubelet node IP from cloud provider
  code: ManagementNetwork
  awaits: [provider config, vm]
  means: A node's node-ip is not among the addresses that the cloud provider reads from its VM.
  remedy: >-
    Compare node-ip with the VM's addresses in Harvester. If it is on a later NIC, add
    --management-network=NAMESPACE/NETWORK to extraArgs in the values of harvester-cloud-provider. Otherwise correct
    node-ip.
  source: https://github.com/harvester/harvester/issues/3219

- name: provider-sees-other-vms
  in: [pod]
  of: ^harvester-cloud-provider
  match: >-
    failed to get guest agent info|Cannot retrieve GuestOSInfo|does not have guest agent connected|resync-topology.* not found|unable
    to decode an event from the watch stream
  is: noise
  source: https://github.com/harvester/harvester/issues/9502

# The other components of a guest cluster.

- name: cilium-operator-lacks-toleration
  in: [pod]
  of: ^cilium-operator
  awaits: [provider]
  match: has taints that it does not tolerate
  needs: [tolerations]
  means: Cilium cannot become ready, because its operator does not tolerate the nodes' taints.
  remedy: >-
    The operator lacks {tolerations}. In the cluster's chartValues, under rke2-cilium, set operator.tolerations to
    [{operator: Exists}].
  source: https://github.com/rancher/rke2/issues/8974

- name: typha-lacks-toleration
  in: [pod]
  of: ^calico-typha
  awaits: [provider]
  match: has taints that it does not tolerate
  needs: [tolerations]
  means: Calico cannot become ready, because its component Typha does not tolerate the nodes' taints.
  remedy: >-
    In the values of rke2-calico, add {tolerations} to installation.controlPlaneTolerations, beside the two existing
    tolerations.
  source: https://github.com/rancher/rancher/issues/36716

- name: update-repelled-by-old-pod
  in: [pod]
  match: anti-affinity rules|didn't have free ports
  needs: [blocksUpdate]
  means: >-
    A component's update is stuck: its new pod may not share a node with the old pod, which stops only once the new pod
    runs.
  remedy: Scale the old ReplicaSet to 0, or give the Deployment maxUnavailable 1, or add a node that it may run on.
  source: https://github.com/harvester/harvester/issues/5873

- name: image-pulls-throttled
  in: [pod]
  match: 429 Too Many Requests|toomanyrequests
  code: RegistryUnreachable
  means: An image registry is limiting how often the cluster's address may pull.
  remedy: Under the cluster's Registries in Rancher, give a login for that registry, or a mirror.
  source: https://github.com/rancher/turtles/issues/1408

- name: image-not-pulled
  in: [pod]
  match: is (ImagePullBackOff|ErrImagePull)$
  awaits: [guest]
  means: >-
    A node cannot pull the image of a system pod. The quoted message has the registry's answer, or why there was none.
  remedy: >-
    Check that the image exists, and that the nodes can reach its registry. Set the registry's mirror, login and CA
    under the cluster's Registries in Rancher.
  source: https://github.com/rancher/rke2/issues/5658

- name: agent-cannot-resolve-rancher
  in: [pod]
  of: ^cattle-cluster-agent
  match: Could not resolve host
  is: symptom
  awaits: [dns, network]
  means: The pod cattle-cluster-agent cannot resolve Rancher's hostname. Pods do not see the node's /etc/hosts.
  remedy: Put that name into the DNS server that the VMs use, or into CoreDNS with its hosts plugin.
  source: https://github.com/rancher/rancher/blob/v2.11.5/package/run.sh

- name: agent-cannot-reach-rancher
  in: [pod]
  of: ^cattle-cluster-agent
  match: /ping is not accessible
  is: symptom
  awaits: [network, Rancher's URL]
  means: The pod cattle-cluster-agent gets no valid answer from Rancher's server-url.
  remedy: >-
    Check that URL, any firewall or proxy on the way, and that the cluster's pod and service ranges do not include
    Rancher's address.
  source: https://github.com/rancher/rancher/issues/38807

- name: dns-loop
  in: [pod]
  match: 'plugin/loop: Loop'
  means: >-
    CoreDNS has a forwarding loop: the resolver that it takes from the node leads back to CoreDNS.
  remedy: Give the kubelet a resolv.conf with the real DNS servers, and restart CoreDNS.
  source: https://github.com/coredns/coredns/issues/2795

- name: dns-upstream-silent
  in: [pod]
  of: coredns
  match: 'plugin/errors: .* (A|AAAA): read udp .*i/o timeout'
  repeats: 3
  awaits: [network, guest]
  means: The DNS server to which CoreDNS forwards queries does not answer.
  remedy: Give the VMs a DNS server that works, and let the pods reach it.
  source: https://github.com/coredns/coredns/issues/4211

- name: iptables-missing
  in: [pod, service]
  match: failed to open iptables
  code: PackageMissing
  awaits: [packages]
  means: A machine has no iptables program.
  remedy: Install iptables on the node, and add it to the image or the pool's user data.
  source: https://github.com/harvester/harvester/issues/7407

- name: cni-token-rejected
  in: [pod, vm]
  match: 'connection is unauthorized|Multus:.*Unauthorized'
  awaits: [clock]
  means: The Kubernetes API rejects the token that the network plugin (CNI) has stored on a node.
  remedy: Restart the pod of Calico, Canal or Multus on that node, which writes a new token. Check the node's clock.
  source: https://github.com/rancher/rke2/issues/3425

- name: kernel-lacks-netfilter
  in: [pod]
  of: ^kube-proxy
  match: 'unknown option "--xor-mark"|nf_conntrack_max: no such file'
  means: A machine's kernel lacks a netfilter module that kube-proxy needs.
  remedy: Use another kernel, or install the package with its extra modules.
  source: https://github.com/rancher/rke2/issues/8042

- name: kube-vip-lacks-macvlan
  in: [pod]
  of: ^kube-vip
  match: could not add vip-\S+ operation not supported
  means: A machine's kernel has no macvlan module, which kube-vip needs to get an address by DHCP.
  remedy: Use an image with that module, or give the Service an address from an IPPool.
  source: https://github.com/harvester/harvester/issues/6418

- name: service-network-unreachable
  in: [pod]
  match: 'dial tcp \S+:443: connect: network is unreachable'
  is: symptom
  code: ServiceNetworkUnreachable
  awaits: [guest, api]
  means: A node has no route to the address of the Kubernetes service, for example because it has no default route.
  remedy: Run this command with --ssh, which checks the guest's default route.
  source: https://github.com/rancher/rke2/issues/1572

- name: csi-driver-not-connected
  in: [pod]
  of: ^harvester-csi-driver-controllers
  match: Still connecting
  repeats: 3
  is: symptom
  awaits: [csi]
  means: A controller pod of Harvester's CSI driver cannot connect to the CSI driver on its own node.
  source: https://github.com/harvester/harvester/issues/10786

- name: lost-leadership
  in: [pod, service]
  match: leaderelection lost|leader election lost
  is: symptom
  awaits: [api, guest]
  means: >-
    A component of the cluster could not renew its leader lease in time, because the Kubernetes API was slow or down.
  source: https://github.com/rancher/rancher/issues/36759

- name: cannot-connect-on-pod-network
  in: [pod]
  match: &no-connection dial (tcp|udp).*(i/o timeout|connection refused|no route to host|no such host)
  needs: [usesPodNetwork]
  is: symptom
  awaits: [running guest, api, network, dns]
  means: A system pod cannot connect to a server through the pod network. The quoted message has the address.
  source: https://github.com/rancher/rancher/issues/17952

- name: cannot-connect
  in: [pod, service]
  match: *no-connection
  is: symptom
  awaits: [running guest, api, kube-proxy]
  means: A component of the cluster cannot connect to a server. The quoted message has the address.
  source: https://github.com/rancher/rke2/issues/2074

- name: component-start-up-lines
  in: [pod]
  match: unable to read CA file from /etc/kubernetes/ssl/certs/serverca|You can ignore this message|failed to acquire lease
  is: noise
  source: https://github.com/rancher/rancher/blob/v2.11.5/cmd/agent/main.go

# Volumes.

- name: attachment-outlives-node
  in: [volume]
  match: is still attached to node \S+, which is gone
  needs: [attachment, noVMHasIt]
  means: >-
    A volume is held only by a VolumeAttachment for a node that no longer exists. No VM in Harvester has the volume any
    more.
  remedy: >-
    Release the volume in the guest cluster: kubectl patch volumeattachment {attachment} --type merge -p
    '{"metadata":{"finalizers":null}}' && kubectl delete volumeattachment {attachment} --ignore-not-found
  source: https://github.com/harvester/harvester/issues/5040

- name: attachment-is-stale
  in: [volume]
  match: is attached according to its VolumeAttachment, but is not plugged into
  awaits: [vm, host]
  means: Kubernetes wrongly believes that a volume is attached, so it does not ask Harvester to attach it again.
  remedy: Scale the workload to 0, wait until the VolumeAttachment has gone, and scale it up again.
  source: https://github.com/harvester/harvester/issues/10588

- name: volume-in-another-vm
  in: [volume]
  match: is still plugged into another VM|is already used by (other )?VM
  awaits: [vm, host]
  means: A volume is still listed by another VM, and Harvester attaches a volume to only one VM at a time.
  remedy: >-
    Check that the other VM does not have the volume mounted. Then detach the volume from that VM in Harvester. Do not
    delete the volume.
  source: https://github.com/harvester/harvester/issues/8066

- name: volume-missing-in-harvester
  in: [volume]
  match: has no PVC \S+ in Harvester
  awaits: [provider config]
  means: The PVC in Harvester that holds a volume's data was deleted, or is in a different namespace from the VMs.
  remedy: Look for a PVC of that name in Harvester's other namespaces. If there is none, restore it from a backup.
  source: https://github.com/harvester/harvester-csi-driver/blob/master/pkg/csi/controller_server.go

- name: volume-holds-removal
  in: [volume]
  match: ^volume .* is still attached to node \S+, where pod
  needs: [node, holdsRemoval]
  awaits: [running guest]
  means: >-
    A machine cannot be removed, because a pod on its node keeps a volume attached. A drain does not evict the pods of
    DaemonSets.
  remedy: Move or delete that pod, so that it leaves node {node}.
  source: https://github.com/harvester/harvester/issues/4636

- name: volume-held-by-another-pod
  in: [volume]
  match: waits for .* is still attached to node \S+, where pod
  is: symptom
  means: A pod waits for a volume that a pod on another node still uses. The volume can be on only one node at a time.
  remedy: >-
    If the other pod is running, give the workload the strategy Recreate. If it is terminating, bring its node back.
  source: https://github.com/harvester/harvester/issues/8066

- name: csi-unplugs-through-vmi
  in: [volume]
  match: VMI \S+ is owned by a VM
  means: Harvester's CSI driver detaches volumes in a way that Harvester 1.8 refuses.
  remedy: >-
    Upgrade the chart harvester-csi-driver to 0.1.28 or later, and restart its pods, which read Harvester's version only
    at start.
  source: https://github.com/harvester/harvester/issues/10243

- name: rwx-not-offered
  in: [volume]
  match: access mode MULTI_NODE_MULTI_WRITER is not supported
  means: >-
    Harvester's CSI driver does not offer ReadWriteMany volumes. The driver is too old, or could not list Harvester's
    NetworkFilesystems when it started.
  remedy: >-
    Look for "skip RWX volume support" in the log of harvester-csi-driver. Fix the cause in that line, and restart its
    pods.
  source: https://github.com/harvester/harvester/issues/9242

- name: nfs-unreachable
  in: [volume]
  match: mount\.nfs4?. (Network is unreachable|Connection timed out|No route to host)
  means: A node cannot reach the NFS export of a ReadWriteMany volume.
  remedy: In Harvester, use the storage network for RWX volumes, and give the VMs a NIC that reaches that network.
  source: https://github.com/harvester/harvester/issues/7158

- name: host-class-missing
  in: [volume]
  match: code = NotFound desc = storageclass
  means: A storage class of the cluster names a hostStorageClass that does not exist in Harvester.
  remedy: Create that class in Harvester, or recreate the guest cluster's class with the right name.
  source: https://github.com/harvester/harvester-csi-driver/blob/master/pkg/csi/controller_server.go

- name: expansion-needs-detach
  in: [volume]
  match: Online volume expansion is not supported|is not online expandable
  means: A volume cannot be expanded while it is attached.
  remedy: Scale the workload to 0 until the claim has grown.
  source: https://github.com/harvester/harvester-csi-driver/blob/master/pkg/csi/controller_server.go

- name: attach-does-not-settle
  in: [volume]
  match: Failed to wait the volume \S+ status to settled
  is: symptom
  means: >-
    The check that Harvester's CSI driver makes before attaching a volume fails. Either the volume is attached
    elsewhere, or the driver may not read its state.
  remedy: Look for the volume's name in the logs of the harvester-csi-driver pods, which give the reason.
  source: https://github.com/harvester/harvester/issues/6849

- name: csi-driver-silent
  in: [volume]
  match: timed out waiting for external-attacher|not found in the list of registered CSI drivers|does not contain driver
  is: symptom
  means: Harvester's CSI driver does not answer, or has not registered on a node.
  remedy: Read the logs of the pods of harvester-csi-driver and harvester-csi-driver-controllers, in kube-system.
  source: https://github.com/harvester/harvester/issues/10786

- name: hot-plug-not-ready
  in: [volume]
  match: The hot-plug volume \S+ is not ready
  is: symptom
  means: A VM does not report a hot-plugged volume as ready.
  remedy: >-
    In Harvester, read the events of the VM and of its hp-volume pod. The volume's storage class there must be migratable.
  source: https://github.com/harvester/harvester/issues/9347

- name: claim-has-no-class
  in: [volume]
  match: is pending, and has no storage class
  is: symptom
  means: A volume claim names no storage class, and the cluster has no default class.
  remedy: Name a class in the claim, or make one the default. The chart harvester-csi-driver brings the class "harvester".
  source: https://github.com/kubernetes/kubernetes/blob/v1.33.7/pkg/controller/volume/persistentvolume/pv_controller.go

# Load balancers.

- name: no-pool-matches-default-name
  in: [balancer]
  match: no match(ed|ing) IP ?[pP]ool.*Cluster:kubernetes\b
  means: >-
    No IPPool in Harvester matches a load balancer of the cluster. The cloud provider has not been told the cluster's
    name, and uses "kubernetes" instead.
  remedy: >-
    If the IPPool is for this cluster's name, set global.cattle.clusterName in the values of harvester-cloud-provider.
    This recreates each load balancer, perhaps with another address. Otherwise create an IPPool for the quoted network.
  source: https://github.com/harvester/harvester/issues/6218

- name: no-pool-matches
  in: [balancer]
  match: no match(ed|ing) IP ?[pP]ool
  means: No IPPool in Harvester matches the network and scope of a load balancer. The quoted message gives both.
  remedy: >-
    Create or correct an IPPool for that network and scope. To use DHCP instead, recreate the Service with the
    annotation cloudprovider.harvesterhci.io/ipam: dhcp.
  source: https://github.com/harvester/harvester/issues/5475

- name: pool-exhausted
  in: [balancer]
  match: no IP addresses available in range set
  means: The IPPool in Harvester has no free address for a load balancer.
  remedy: Extend the IPPool, or look in its status for addresses of load balancers that no Service uses any more.
  source: https://github.com/harvester/harvester/issues/8318

- name: address-booked-twice
  in: [balancer]
  match: duplicate allocation is not allowed
  means: >-
    An IPPool in Harvester has allocated an address to a load balancer, but the load balancer's status lacks the
    address.
  remedy: Recreate the Service, which allocates another address. From Harvester 1.6, this fixes itself.
  source: https://github.com/harvester/harvester/issues/7449

- name: balancer-has-wrong-cluster
  in: [balancer]
  match: 'guest cluster check: it has no running vm'
  means: No VM in Harvester has the cluster name that the cloud provider gives its load balancers.
  remedy: >-
    Set global.cattle.clusterName in the values of harvester-cloud-provider. This recreates each load balancer, perhaps
    with another address.
  source: https://github.com/harvester/harvester/issues/10123

- name: ipam-changed
  in: [balancer]
  match: can't change the IPAM
  means: The ipam annotation of a LoadBalancer Service has changed, which Harvester does not allow.
  remedy: Set the annotation back, or recreate the Service.
  source: https://github.com/harvester/load-balancer-harvester/blob/master/pkg/webhook/loadbalancer/validator.go

- name: harvester-grants-no-address
  in: [balancer]
  match: timeout waiting for IP address|wait ip timeout
  is: symptom
  means: Harvester has not given a load balancer an address in time. Only Harvester's own errors say why.
  remedy: >-
    If no such error is quoted here, read the log of the pod harvester-load-balancer in Harvester's namespace
    harvester-system.
  source: https://github.com/harvester/tests/issues/1012

- name: no-cloud-provider
  in: [balancer]
  match: gets no address
  needs: [withoutProvider]
  is: symptom
  means: >-
    A LoadBalancer Service gets no address, and the cluster does not run Harvester's cloud provider, which would assign
    one.
  remedy: Set the cluster's cloud provider to Harvester, or check the load balancer that you use in its place.
  source: https://github.com/harvester/cloud-provider-harvester/blob/master/pkg/cloud-controller-manager/loadbalancer.go

- name: kube-vip-absent
  in: [balancer]
  match: kube-vip has published none
  needs: [withoutKubeVIP]
  is: symptom
  means: The cluster runs no pod of kube-vip, which serves the addresses of LoadBalancer Services.
  remedy: Enable kube-vip in the values of harvester-cloud-provider, with tolerations for the control-plane nodes.
  source: https://github.com/harvester/harvester/issues/4891

- name: kube-vip-gets-no-lease
  in: [balancer]
  match: kube-vip has published none
  needs: [usesDHCP]
  is: symptom
  means: >-
    A LoadBalancer Service has no address until kube-vip gets a DHCP lease for it on the VM network. The lease uses a
    MAC address of its own.
  remedy: >-
    Read the log of kube-vip in kube-system. If it never mentions the Service, restart its pod. If its requests for a
    lease get no answer, check the DHCP server of the VM network.
  source: https://github.com/harvester/harvester/issues/6418
