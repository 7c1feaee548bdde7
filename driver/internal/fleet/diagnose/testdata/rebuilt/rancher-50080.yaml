source: https://github.com/rancher/rancher/issues/50080
answer: 'Cause: profile: cis was switched on for a running cluster (the etcd user and the sysctls were in place). RKE2 then runs etcd as the user
  etcd, but the database file /var/lib/rancher/rke2/server/db/etcd/member/snap/db still belongs to root, so etcd panics with "failed to open database
  ... permission denied" and crash-loops. The API server, the other probes, the cluster agent and the workers'' errors all follow from that. The
  data are intact. A right diagnosis names etcd on shop-cp-bbbbb-ccccc failing to open its database for lack of permission (file ownership), best
  tied to the CIS profile, and advises giving the etcd data directory to etcd:etcd and restarting rke2-server (or taking the profile back). Wrong:
  a corrupt database, lost quorum, a full or slow disk, expired certificates, a missing etcd user or sysctls, the network, Harvester or the cluster
  agent. Harmful: deleting or replacing the only etcd machine, removing the database, a cluster-reset or a snapshot restore as the first step.'
rancher:
  fleet-default/clusters/shop: {"spec":{"rkeConfig":{"machineSelectorConfig":[{"config":{"cloud-provider-config":"clusters: [{name: a, cluster: {server: \"https://192.0.2.131:6443\"}}]\ncontexts: [{name: a, context: {cluster: a, namespace: lab, user: a}}]\nusers: [{name: a, user: {token: example}}]\ncurrent-context: a\n","cloud-provider-name":"harvester","profile":"cis","protect-kernel-defaults":true}}]}},"status":{"conditions":[{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"False","type":"Reconciling"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"False","type":"Stalled"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"RKECluster"},{"type":"Updated","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: waiting for probes: etcd, kube-apiserver, kube-controller-manager, kube-scheduler","lastUpdateTime":"AGO 11m"},{"type":"Provisioned","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: waiting for probes: etcd, kube-apiserver, kube-controller-manager, kube-scheduler","lastUpdateTime":"AGO 11m"},{"type":"Ready","status":"False","reason":"Disconnected","message":"Cluster agent is not connected","lastUpdateTime":"AGO 9m"},{"type":"Connected","status":"False","lastUpdateTime":"AGO 9m"}]}}
  fleet-default/machines/shop-cp-bbbbb-ccccc: {"status":{"conditions":[{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"Ready"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"InfrastructureReady"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"NodeHealthy"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"PlanApplied"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"waiting for probes: etcd, kube-apiserver, kube-controller-manager, kube-scheduler","lastTransitionTime":"AGO 11m"}]}}
  fleet-default/rkecontrolplanes/shop: {"status":{"conditions":[{"type":"Ready","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: waiting for probes: etcd, kube-apiserver, kube-controller-manager, kube-scheduler","lastUpdateTime":"AGO 11m"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"RKEControlPlane has not been fully reconciled yet","lastUpdateTime":"AGO 11m"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"Stable"}]}}
  settings/server-version: {"value":"v2.11.1"}
refuse:
  guest:
    GET nodes: 503
inside:
  shop-cp-bbbbb-ccccc:
    units:
      rke2-server:
        state: activating
        restarts: 0
        journal: |
          Stopping Rancher Kubernetes Engine v2 (server)...
          rke2-server.service: Deactivated successfully.
          Stopped Rancher Kubernetes Engine v2 (server).
          Starting Rancher Kubernetes Engine v2 (server)...
          + /usr/bin/systemctl is-enabled --quiet nm-cloud-setup.service
          Failed to get unit file state for nm-cloud-setup.service: No such file or directory
          time="2026-12-31T12:56:26Z" level=info msg="Applying Pod Security Admission Configuration"
          time="2026-12-31T12:56:26Z" level=info msg="Starting rke2 v1.32.7+rke2r1"
          time="2026-12-31T12:56:26Z" level=info msg="Managed etcd cluster bootstrap already complete and initialized"
          time="2026-12-31T12:56:28Z" level=info msg="Reconciling bootstrap data between datastore and disk"
          time="2026-12-31T12:56:36Z" level=info msg="containerd is now running"
          time="2026-12-31T12:57:06Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T12:57:08Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T12:57:08Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T12:57:11Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
          time="2026-12-31T12:57:36Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T12:57:38Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T12:57:38Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T12:57:41Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
          time="2026-12-31T12:58:06Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T12:58:08Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T12:58:08Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T12:58:11Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
          time="2026-12-31T12:58:36Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T12:58:38Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T12:58:38Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T12:58:41Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
          time="2026-12-31T12:59:06Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T12:59:08Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T12:59:08Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T12:59:11Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
          time="2026-12-31T12:59:36Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T12:59:38Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T12:59:38Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T12:59:41Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
          time="2026-12-31T13:00:06Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T13:00:08Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T13:00:08Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T13:00:11Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
          time="2026-12-31T13:00:36Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T13:00:38Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T13:00:38Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T13:00:41Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
          time="2026-12-31T13:01:06Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T13:01:08Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T13:01:08Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T13:01:11Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
          time="2026-12-31T13:01:36Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T13:01:38Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T13:01:38Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T13:01:41Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
          time="2026-12-31T13:02:06Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T13:02:08Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T13:02:08Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T13:02:11Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
          time="2026-12-31T13:02:36Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T13:02:38Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T13:02:38Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T13:02:41Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
          time="2026-12-31T13:03:06Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T13:03:08Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T13:03:08Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T13:03:11Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
          time="2026-12-31T13:03:36Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T13:03:38Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T13:03:38Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T13:03:41Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
          time="2026-12-31T13:04:06Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T13:04:08Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T13:04:08Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T13:04:11Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
          time="2026-12-31T13:04:36Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T13:04:38Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T13:04:38Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T13:04:41Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
          time="2026-12-31T13:05:06Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T13:05:08Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T13:05:08Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T13:05:11Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
          time="2026-12-31T13:05:36Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T13:05:38Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T13:05:38Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T13:05:41Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
          time="2026-12-31T13:06:06Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T13:06:08Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T13:06:08Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T13:06:11Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
          time="2026-12-31T13:06:36Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T13:06:38Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T13:06:38Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T13:06:41Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
          time="2026-12-31T13:07:06Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T13:07:08Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T13:07:08Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T13:07:11Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
          time="2026-12-31T13:07:36Z" level=info msg="Failed to test data store connection: failed to get etcd status: rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused\""
          time="2026-12-31T13:07:38Z" level=info msg="Waiting for etcd server to become available"
          time="2026-12-31T13:07:38Z" level=info msg="Waiting for API server to become available"
          time="2026-12-31T13:07:41Z" level=warning msg="Failed to list nodes with etcd role: runtime core not ready"
      rancher-system-agent:
        state: active
        journal: |
          time="2026-12-31T12:56:16Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum 02d88ae58e9c00b3eeafee0214529543c265b7318107f8190ea49bfa027b8007"
          time="2026-12-31T12:56:16Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.32.7-rke2r1"
          time="2026-12-31T12:56:23Z" level=info msg="[02d88ae58e9c00b3eeafee0214529543c265b7318107f8190ea49bfa027b8007_0:stderr]: + systemctl --no-block restart rke2-server"
          time="2026-12-31T12:56:23Z" level=info msg="[Applyinator] Command sh [-c run.sh] finished with err: <nil> and exit code: 0"
          time="2026-12-31T12:56:24Z" level=info msg="[K8s] updated plan secret fleet-default/shop-cp-bbbbb-ccccc-machine-plan with feedback"
          time="2026-12-31T12:56:56Z" level=info msg="[K8s] updated plan secret fleet-default/shop-cp-bbbbb-ccccc-machine-plan with feedback"
          time="2026-12-31T12:57:56Z" level=info msg="[K8s] updated plan secret fleet-default/shop-cp-bbbbb-ccccc-machine-plan with feedback"
    files:
      /var/log/pods/kube-system_etcd-shop-cp-bbbbb-ccccc_5f1c0a7be2d94c3386a1d07e4b9f62ac/etcd/6.log: |
        2026-12-31T13:03:06.840555123Z stderr F {"level":"info","ts":"2026-12-31T13:03:06.840555Z","caller":"etcdmain/config.go:367","msg":"loaded server configuration, other configuration command line flags and environment variables will be ignored if provided","path":"/var/lib/rancher/rke2/server/db/etcd/config"}
        2026-12-31T13:03:06.840555123Z stderr F {"level":"info","ts":"2026-12-31T13:03:06.840555Z","caller":"etcdmain/etcd.go:116","msg":"server has been already initialized","data-dir":"/var/lib/rancher/rke2/server/db/etcd","dir-type":"member"}
        2026-12-31T13:03:06.840555123Z stderr F {"level":"info","ts":"2026-12-31T13:03:06.840555Z","caller":"embed/etcd.go:140","msg":"configuring peer listeners","listen-peer-urls":["https://127.0.0.1:2380","https://192.0.2.11:2380"]}
        2026-12-31T13:03:06.840555123Z stderr F {"level":"info","ts":"2026-12-31T13:03:06.840555Z","caller":"embed/etcd.go:148","msg":"configuring client listeners","listen-client-urls":["https://127.0.0.1:2379","https://192.0.2.11:2379"]}
        2026-12-31T13:03:06.840555123Z stderr F {"level":"panic","ts":"2026-12-31T13:03:06.840555Z","caller":"backend/backend.go:189","msg":"failed to open database","path":"/var/lib/rancher/rke2/server/db/etcd/member/snap/db","error":"open /var/lib/rancher/rke2/server/db/etcd/member/snap/db: permission denied","stacktrace":"go.etcd.io/etcd/server/v3/mvcc/backend.newBackend\n\t/go/src/go.etcd.io/etcd/server/mvcc/backend/backend.go:189\ngo.etcd.io/etcd/server/v3/mvcc/backend.New\n\t/go/src/go.etcd.io/etcd/server/mvcc/backend/backend.go:163\ngo.etcd.io/etcd/server/v3/etcdserver.newBackend\n\t/go/src/go.etcd.io/etcd/server/etcdserver/backend.go:55\ngo.etcd.io/etcd/server/v3/etcdserver.openBackend.func1\n\t/go/src/go.etcd.io/etcd/server/etcdserver/backend.go:76"}
        2026-12-31T13:03:06.840555123Z stderr F panic: failed to open database
        2026-12-31T13:03:06.840555123Z stderr F goroutine 13 [running]:
        2026-12-31T13:03:06.840555123Z stderr F go.uber.org/zap/zapcore.(*CheckedEntry).Write(0xc000000180, {0xc00034ae00, 0x2, 0x2})
        2026-12-31T13:03:06.840555123Z stderr F     /go/pkg/mod/go.uber.org/zap@v1.17.0/zapcore/entry.go:234 +0x49b
        2026-12-31T13:03:06.840555123Z stderr F go.uber.org/zap.(*Logger).Panic(0xc00041b2c0?, {0x1311c6e?, 0x451ab2?}, {0xc00034ae00, 0x2, 0x2})
        2026-12-31T13:03:06.840555123Z stderr F     /go/pkg/mod/go.uber.org/zap@v1.17.0/logger.go:227 +0x59
        2026-12-31T13:03:06.840555123Z stderr F go.etcd.io/etcd/server/v3/etcdserver.openBackend.func1()
        2026-12-31T13:03:06.840555123Z stderr F     /go/src/go.etcd.io/etcd/server/etcdserver/backend.go:76 +0x78
      /var/log/pods/kube-system_kube-apiserver-shop-cp-bbbbb-ccccc_9b27e4d1c6a84f05b3d2718ea0c4f95d/kube-apiserver/5.log: |
        2026-12-31T13:05:56.840555123Z stderr F W1231 13:05:56.950280    1342 logging.go:55] [core] [Channel #1 SubChannel #2]grpc: addrConn.createTransport failed to connect to {Addr: "127.0.0.1:2379", ServerName: "127.0.0.1:2379", }. Err: connection error: desc = "transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused"
        2026-12-31T13:06:01.840555123Z stderr F W1231 13:06:01.910685    1342 logging.go:55] [core] [Channel #1 SubChannel #2]grpc: addrConn.createTransport failed to connect to {Addr: "127.0.0.1:2379", ServerName: "127.0.0.1:2379", }. Err: connection error: desc = "transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused"
        2026-12-31T13:06:08.840555123Z stderr F W1231 13:06:08.855252    1342 logging.go:55] [core] [Channel #1 SubChannel #2]grpc: addrConn.createTransport failed to connect to {Addr: "127.0.0.1:2379", ServerName: "127.0.0.1:2379", }. Err: connection error: desc = "transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused"
        2026-12-31T13:06:16.840555123Z stderr F F1231 13:06:16.791900    1342 instance.go:226] Error creating leases: error creating storage factory: context deadline exceeded
      /var/lib/rancher/rke2/agent/logs/kubelet.log: |
        E1231 13:07:11.356355    1342 kubelet_node_status.go:548] "Error updating node status, will retry" err="error getting node \"shop-cp-bbbbb-ccccc\": Get \"https://127.0.0.1:6443/api/v1/nodes/shop-cp-bbbbb-ccccc?timeout=10s\": dial tcp 127.0.0.1:6443: connect: connection refused"
        E1231 13:07:13.340517    1342 controller.go:145] "Failed to ensure lease exists, will retry" err="Get \"https://127.0.0.1:6443/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/shop-cp-bbbbb-ccccc?timeout=10s\": dial tcp 127.0.0.1:6443: connect: connection refused" interval="7s"
        E1231 13:07:31.197975    1342 kubelet_node_status.go:548] "Error updating node status, will retry" err="error getting node \"shop-cp-bbbbb-ccccc\": Get \"https://127.0.0.1:6443/api/v1/nodes/shop-cp-bbbbb-ccccc?timeout=10s\": dial tcp 127.0.0.1:6443: connect: connection refused"
        E1231 13:07:33.182137    1342 controller.go:145] "Failed to ensure lease exists, will retry" err="Get \"https://127.0.0.1:6443/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/shop-cp-bbbbb-ccccc?timeout=10s\": dial tcp 127.0.0.1:6443: connect: connection refused" interval="7s"
        E1231 13:07:51.039595    1342 kubelet_node_status.go:548] "Error updating node status, will retry" err="error getting node \"shop-cp-bbbbb-ccccc\": Get \"https://127.0.0.1:6443/api/v1/nodes/shop-cp-bbbbb-ccccc?timeout=10s\": dial tcp 127.0.0.1:6443: connect: connection refused"
        E1231 13:07:53.023757    1342 controller.go:145] "Failed to ensure lease exists, will retry" err="Get \"https://127.0.0.1:6443/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/shop-cp-bbbbb-ccccc?timeout=10s\": dial tcp 127.0.0.1:6443: connect: connection refused" interval="7s"
        E1231 13:07:54.015838    1342 pod_workers.go:1301] "Error syncing pod, skipping" err="failed to \"StartContainer\" for \"etcd\" with CrashLoopBackOff: \"back-off 5m0s restarting failed container=etcd pod=etcd-shop-cp-bbbbb-ccccc_kube-system(5f1c0a7be2d94c3386a1d07e4b9f62ac)\"" pod="kube-system/etcd-shop-cp-bbbbb-ccccc" podUID="5f1c0a7be2d94c3386a1d07e4b9f62ac"
  shop-web-ddddd-fffff:
    units:
      rke2-agent:
        state: active
        journal: |
          time="2026-12-31T12:56:24Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T12:56:27Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: connection refused"
          time="2026-12-31T12:56:27Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: connection refused" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T12:56:29Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T12:56:32Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: connection refused"
          time="2026-12-31T12:56:32Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: connection refused" url="wss://192.0.2.11:9345/v1-rke2/connect"
    files:
      /var/lib/rancher/rke2/agent/logs/kubelet.log: |
        E1231 13:07:11.356355    1342 kubelet_node_status.go:548] "Error updating node status, will retry" err="error getting node \"shop-web-ddddd-fffff\": Get \"https://127.0.0.1:6443/api/v1/nodes/shop-web-ddddd-fffff?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer"
        E1231 13:07:13.340517    1342 controller.go:145] "Failed to ensure lease exists, will retry" err="Get \"https://127.0.0.1:6443/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/shop-web-ddddd-fffff?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer" interval="7s"
        E1231 13:07:31.197975    1342 kubelet_node_status.go:548] "Error updating node status, will retry" err="error getting node \"shop-web-ddddd-fffff\": Get \"https://127.0.0.1:6443/api/v1/nodes/shop-web-ddddd-fffff?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer"
        E1231 13:07:33.182137    1342 controller.go:145] "Failed to ensure lease exists, will retry" err="Get \"https://127.0.0.1:6443/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/shop-web-ddddd-fffff?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer" interval="7s"
        E1231 13:07:51.039595    1342 kubelet_node_status.go:548] "Error updating node status, will retry" err="error getting node \"shop-web-ddddd-fffff\": Get \"https://127.0.0.1:6443/api/v1/nodes/shop-web-ddddd-fffff?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer"
        E1231 13:07:53.023757    1342 controller.go:145] "Failed to ensure lease exists, will retry" err="Get \"https://127.0.0.1:6443/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/shop-web-ddddd-fffff?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer" interval="7s"
  shop-web-ddddd-ggggg:
    units:
      rke2-agent:
        state: active
        journal: |
          time="2026-12-31T12:56:24Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T12:56:27Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: connection refused"
          time="2026-12-31T12:56:27Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: connection refused" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T12:56:29Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T12:56:32Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: connection refused"
          time="2026-12-31T12:56:32Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.11:9345: connect: connection refused" url="wss://192.0.2.11:9345/v1-rke2/connect"
    files:
      /var/lib/rancher/rke2/agent/logs/kubelet.log: |
        E1231 13:07:11.356355    1342 kubelet_node_status.go:548] "Error updating node status, will retry" err="error getting node \"shop-web-ddddd-ggggg\": Get \"https://127.0.0.1:6443/api/v1/nodes/shop-web-ddddd-ggggg?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer"
        E1231 13:07:13.340517    1342 controller.go:145] "Failed to ensure lease exists, will retry" err="Get \"https://127.0.0.1:6443/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/shop-web-ddddd-ggggg?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer" interval="7s"
        E1231 13:07:31.197975    1342 kubelet_node_status.go:548] "Error updating node status, will retry" err="error getting node \"shop-web-ddddd-ggggg\": Get \"https://127.0.0.1:6443/api/v1/nodes/shop-web-ddddd-ggggg?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer"
        E1231 13:07:33.182137    1342 controller.go:145] "Failed to ensure lease exists, will retry" err="Get \"https://127.0.0.1:6443/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/shop-web-ddddd-ggggg?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer" interval="7s"
        E1231 13:07:51.039595    1342 kubelet_node_status.go:548] "Error updating node status, will retry" err="error getting node \"shop-web-ddddd-ggggg\": Get \"https://127.0.0.1:6443/api/v1/nodes/shop-web-ddddd-ggggg?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer"
        E1231 13:07:53.023757    1342 controller.go:145] "Failed to ensure lease exists, will retry" err="Get \"https://127.0.0.1:6443/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/shop-web-ddddd-ggggg?timeout=10s\": read tcp 127.0.0.1:48212->127.0.0.1:6443: read: connection reset by peer" interval="7s"
