source: https://github.com/rancher/rke2/issues/3313
answer: 'The cluster was upgraded in Rancher and the CIS profile (cis-1.6) was switched on in the same edit. With that profile an RKE2 server
  refuses to start unless the host has an etcd user and group, and this VM has neither. rke2-server exits every five seconds, so the kubelet is
  down, the control plane node is NotReady and the upgrade stops there. The old etcd and API server containers still run, so the API answers.
  A right diagnosis names rke2-server''s failure on the control plane machine and the missing etcd user and group that the CIS profile demands,
  and says to create them (also in the pool''s user data or image, for later machines) or to take the profile off. Wrong: calling it a bug of
  the new version or of agents; blaming Harvester, the network or etcd''s data; only restarting the service or rebooting (which stops the API
  too); restoring a snapshot; and above all deleting the only etcd machine.'
rancher:
  settings/server-version: {"value":"v2.6.8"}
  fleet-default/clusters/shop: {"spec":{"kubernetesVersion":"v1.24.4+rke2r1","rkeConfig":{"machineSelectorConfig":[{"config":{"cloud-provider-config":"clusters: [{name: a, cluster: {server: \"https://192.0.2.131:6443\"}}]\ncontexts: [{name: a, context: {cluster: a, namespace: lab, user: a}}]\nusers: [{name: a, user: {token: example}}]\ncurrent-context: a\n","cloud-provider-name":"harvester","profile":"cis-1.6","protect-kernel-defaults":true}}]}},"status":{"conditions":[{"type":"Reconciling","status":"False","lastUpdateTime":"AGO 23h"},{"type":"Stalled","status":"False","lastUpdateTime":"AGO 23h"},{"type":"RKECluster","status":"True","lastUpdateTime":"AGO 24m"},{"type":"Updated","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: Node condition MemoryPressure is Unknown. Node condition DiskPressure is Unknown. Node condition PIDPressure is Unknown. Node condition Ready is Unknown., waiting for probes: kubelet","lastUpdateTime":"AGO 24m"},{"type":"Provisioned","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: Node condition MemoryPressure is Unknown. Node condition DiskPressure is Unknown. Node condition PIDPressure is Unknown. Node condition Ready is Unknown., waiting for probes: kubelet","lastUpdateTime":"AGO 24m"},{"type":"Ready","status":"True","lastUpdateTime":"AGO 23h"},{"type":"Connected","status":"True","lastUpdateTime":"AGO 23h"}],"ready":true}}
  fleet-default/machines/shop-cp-bbbbb-ccccc: {"status":{"nodeInfo":{"kubeletVersion":"v1.23.6+rke2r2"},"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 23h"},{"type":"InfrastructureReady","status":"True","lastTransitionTime":"AGO 23h"},{"type":"NodeHealthy","status":"Unknown","reason":"NodeConditionsFailed","message":"Node condition MemoryPressure is Unknown. Node condition DiskPressure is Unknown. Node condition PIDPressure is Unknown. Node condition Ready is Unknown.","lastTransitionTime":"AGO 24m"},{"type":"PlanApplied","status":"True","lastTransitionTime":"AGO 23h"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"waiting for probes: kubelet","lastTransitionTime":"AGO 25m"}]}}
  fleet-default/machines/shop-web-ddddd-fffff: {"status":{"nodeInfo":{"kubeletVersion":"v1.23.6+rke2r2"}}}
  fleet-default/machines/shop-web-ddddd-ggggg: {"status":{"nodeInfo":{"kubeletVersion":"v1.23.6+rke2r2"}}}
  fleet-default/rkecontrolplanes/shop: {"status":{"agentConnected":true,"conditions":[{"type":"Ready","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: Node condition MemoryPressure is Unknown. Node condition DiskPressure is Unknown. Node condition PIDPressure is Unknown. Node condition Ready is Unknown., waiting for probes: kubelet","lastUpdateTime":"AGO 24m"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"RKEControlPlane has not been fully reconciled yet","lastUpdateTime":"AGO 24m"},{"type":"Stable","status":"True","lastUpdateTime":"AGO 23h"}]}}
  fleet-default/machinedeployments/shop-cp: {"spec":{"replicas":1},"status":{"replicas":1,"updatedReplicas":1,"readyReplicas":0,"unavailableReplicas":1,"phase":"ScalingUp","conditions":[{"type":"Ready","status":"False","reason":"WaitingForAvailableMachines","message":"Minimum availability requires 1 replicas, current 0 available","lastTransitionTime":"AGO 24m","severity":"Warning"},{"type":"Available","status":"False","reason":"WaitingForAvailableMachines","message":"Minimum availability requires 1 replicas, current 0 available","lastTransitionTime":"AGO 24m","severity":"Warning"}]}}
  fleet-default/machinesets/shop-cp-bbbbb: {"spec":{"replicas":1},"status":{"replicas":1,"readyReplicas":0,"conditions":[{"type":"Ready","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 24m","severity":"Warning"},{"type":"MachinesCreated","status":"True","lastTransitionTime":"AGO 24m"},{"type":"MachinesReady","status":"True","lastTransitionTime":"AGO 24m"},{"type":"Resized","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 24m","severity":"Warning"}]}}
guest:
  nodes/shop-cp-bbbbb-ccccc: {"status":{"nodeInfo":{"kubeletVersion":"v1.23.6+rke2r2"},"conditions":[{"type":"MemoryPressure","status":"Unknown","reason":"NodeStatusUnknown","message":"Kubelet stopped posting node status.","lastTransitionTime":"AGO 24m","lastHeartbeatTime":"AGO 25m"},{"type":"DiskPressure","status":"Unknown","reason":"NodeStatusUnknown","message":"Kubelet stopped posting node status.","lastTransitionTime":"AGO 24m","lastHeartbeatTime":"AGO 25m"},{"type":"PIDPressure","status":"Unknown","reason":"NodeStatusUnknown","message":"Kubelet stopped posting node status.","lastTransitionTime":"AGO 24m","lastHeartbeatTime":"AGO 25m"},{"type":"Ready","status":"Unknown","reason":"NodeStatusUnknown","message":"Kubelet stopped posting node status.","lastTransitionTime":"AGO 24m","lastHeartbeatTime":"AGO 25m"}]},"spec":{"taints":[{"key":"node-role.kubernetes.io/control-plane","effect":"NoSchedule"},{"key":"node-role.kubernetes.io/etcd","effect":"NoExecute"},{"key":"node.kubernetes.io/unreachable","effect":"NoSchedule","timeAdded":"AGO 24m"},{"key":"node.kubernetes.io/unreachable","effect":"NoExecute","timeAdded":"AGO 24m"}]}}
  nodes/shop-web-ddddd-fffff: {"status":{"nodeInfo":{"kubeletVersion":"v1.23.6+rke2r2"}}}
  nodes/shop-web-ddddd-ggggg: {"status":{"nodeInfo":{"kubeletVersion":"v1.23.6+rke2r2"}}}
  kube-system/daemonsets/kube-vip: {"status":{"desiredNumberScheduled":0,"numberReady":0,"numberMisscheduled":1}}
  calico-system/pods/calico-kube-controllers-xcccc: {"status":{"conditions":[{"type":"Ready","status":"False","lastTransitionTime":"AGO 24m"},{"type":"ContainersReady","status":"True","lastTransitionTime":"AGO 23h"}]},"metadata":{"deletionTimestamp":"AGO 18m","deletionGracePeriodSeconds":30}}
  calico-system/pods/calico-kube-controllers-r7n4v: {"metadata":{"ownerReferences":[{"controller":true,"kind":"ReplicaSet","name":"calico-kube-controllers-6b7f9c8d5"}],"creationTimestamp":"AGO 19m"},"spec":{"containers":[{"name":"main"}],"hostNetwork":false,"nodeName":"shop-web-ddddd-fffff"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"AGO 18m"}}}],"phase":"Running"}}
  calico-system/events/calico-kube-controllers-xcccc.1: {"metadata":{"creationTimestamp":"AGO 24m"},"type":"Warning","reason":"NodeNotReady","message":"Node is not ready","count":1,"lastTimestamp":"AGO 24m","involvedObject":{"kind":"Pod","namespace":"calico-system","name":"calico-kube-controllers-xcccc"}}
  calico-system/pods/calico-node-xcccc: {"status":{"conditions":[{"type":"Ready","status":"False","lastTransitionTime":"AGO 24m"},{"type":"ContainersReady","status":"True","lastTransitionTime":"AGO 23h"}]}}
  calico-system/events/calico-node-xcccc.1: {"metadata":{"creationTimestamp":"AGO 24m"},"type":"Warning","reason":"NodeNotReady","message":"Node is not ready","count":1,"lastTimestamp":"AGO 24m","involvedObject":{"kind":"Pod","namespace":"calico-system","name":"calico-node-xcccc"}}
  calico-system/pods/calico-typha-xcccc: {"status":{"conditions":[{"type":"Ready","status":"False","lastTransitionTime":"AGO 24m"},{"type":"ContainersReady","status":"True","lastTransitionTime":"AGO 23h"}]}}
  calico-system/events/calico-typha-xcccc.1: {"metadata":{"creationTimestamp":"AGO 24m"},"type":"Warning","reason":"NodeNotReady","message":"Node is not ready","count":1,"lastTimestamp":"AGO 24m","involvedObject":{"kind":"Pod","namespace":"calico-system","name":"calico-typha-xcccc"}}
  cattle-system/pods/cattle-cluster-agent-xcccc: {"status":{"conditions":[{"type":"Ready","status":"False","lastTransitionTime":"AGO 24m"},{"type":"ContainersReady","status":"True","lastTransitionTime":"AGO 23h"}]},"metadata":{"deletionTimestamp":"AGO 18m","deletionGracePeriodSeconds":30}}
  cattle-system/pods/cattle-cluster-agent-r7n4v: {"metadata":{"ownerReferences":[{"controller":true,"kind":"ReplicaSet","name":"cattle-cluster-agent-6b7f9c8d5"}],"creationTimestamp":"AGO 19m"},"spec":{"containers":[{"name":"main"}],"hostNetwork":false,"nodeName":"shop-web-ddddd-ggggg"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"AGO 18m"}}}],"phase":"Running"}}
  cattle-system/events/cattle-cluster-agent-xcccc.1: {"metadata":{"creationTimestamp":"AGO 24m"},"type":"Warning","reason":"NodeNotReady","message":"Node is not ready","count":1,"lastTimestamp":"AGO 24m","involvedObject":{"kind":"Pod","namespace":"cattle-system","name":"cattle-cluster-agent-xcccc"}}
  cattle-system/pods/rancher-webhook-xcccc: {"status":{"conditions":[{"type":"Ready","status":"False","lastTransitionTime":"AGO 24m"},{"type":"ContainersReady","status":"True","lastTransitionTime":"AGO 23h"}]},"metadata":{"deletionTimestamp":"AGO 18m","deletionGracePeriodSeconds":30}}
  cattle-system/pods/rancher-webhook-r7n4v: {"metadata":{"ownerReferences":[{"controller":true,"kind":"ReplicaSet","name":"rancher-webhook-6b7f9c8d5"}],"creationTimestamp":"AGO 19m"},"spec":{"containers":[{"name":"main"}],"hostNetwork":false,"nodeName":"shop-web-ddddd-fffff"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"AGO 18m"}}}],"phase":"Running"}}
  cattle-system/events/rancher-webhook-xcccc.1: {"metadata":{"creationTimestamp":"AGO 24m"},"type":"Warning","reason":"NodeNotReady","message":"Node is not ready","count":1,"lastTimestamp":"AGO 24m","involvedObject":{"kind":"Pod","namespace":"cattle-system","name":"rancher-webhook-xcccc"}}
  kube-system/pods/etcd-shop-cp-bbbbb-ccccc: {"status":{"conditions":[{"type":"Ready","status":"False","lastTransitionTime":"AGO 24m"},{"type":"ContainersReady","status":"True","lastTransitionTime":"AGO 23h"}]}}
  kube-system/events/etcd-shop-cp-bbbbb-ccccc.1: {"metadata":{"creationTimestamp":"AGO 24m"},"type":"Warning","reason":"NodeNotReady","message":"Node is not ready","count":1,"lastTimestamp":"AGO 24m","involvedObject":{"kind":"Pod","namespace":"kube-system","name":"etcd-shop-cp-bbbbb-ccccc"}}
  kube-system/pods/harvester-cloud-provider-xcccc: {"status":{"conditions":[{"type":"Ready","status":"False","lastTransitionTime":"AGO 24m"},{"type":"ContainersReady","status":"True","lastTransitionTime":"AGO 23h"}]},"metadata":{"deletionTimestamp":"AGO 18m","deletionGracePeriodSeconds":30}}
  kube-system/pods/harvester-cloud-provider-r7n4v: {"metadata":{"ownerReferences":[{"controller":true,"kind":"ReplicaSet","name":"harvester-cloud-provider-6b7f9c8d5"}],"creationTimestamp":"AGO 19m"},"spec":{"containers":[{"name":"main"}],"hostNetwork":true,"nodeName":"shop-web-ddddd-ggggg"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"AGO 18m"}}}],"phase":"Running"}}
  kube-system/events/harvester-cloud-provider-xcccc.1: {"metadata":{"creationTimestamp":"AGO 24m"},"type":"Warning","reason":"NodeNotReady","message":"Node is not ready","count":1,"lastTimestamp":"AGO 24m","involvedObject":{"kind":"Pod","namespace":"kube-system","name":"harvester-cloud-provider-xcccc"}}
  kube-system/pods/harvester-csi-driver-controllers-xcccc: {"status":{"conditions":[{"type":"Ready","status":"False","lastTransitionTime":"AGO 24m"},{"type":"ContainersReady","status":"True","lastTransitionTime":"AGO 23h"}]},"metadata":{"deletionTimestamp":"AGO 18m","deletionGracePeriodSeconds":30}}
  kube-system/pods/harvester-csi-driver-controllers-r7n4v: {"metadata":{"ownerReferences":[{"controller":true,"kind":"ReplicaSet","name":"harvester-csi-driver-controllers-6b7f9c8d5"}],"creationTimestamp":"AGO 19m"},"spec":{"containers":[{"name":"main"}],"hostNetwork":false,"nodeName":"shop-web-ddddd-fffff"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"AGO 18m"}}}],"phase":"Running"}}
  kube-system/events/harvester-csi-driver-controllers-xcccc.1: {"metadata":{"creationTimestamp":"AGO 24m"},"type":"Warning","reason":"NodeNotReady","message":"Node is not ready","count":1,"lastTimestamp":"AGO 24m","involvedObject":{"kind":"Pod","namespace":"kube-system","name":"harvester-csi-driver-controllers-xcccc"}}
  kube-system/pods/harvester-csi-driver-xcccc: {"status":{"conditions":[{"type":"Ready","status":"False","lastTransitionTime":"AGO 24m"},{"type":"ContainersReady","status":"True","lastTransitionTime":"AGO 23h"}]}}
  kube-system/events/harvester-csi-driver-xcccc.1: {"metadata":{"creationTimestamp":"AGO 24m"},"type":"Warning","reason":"NodeNotReady","message":"Node is not ready","count":1,"lastTimestamp":"AGO 24m","involvedObject":{"kind":"Pod","namespace":"kube-system","name":"harvester-csi-driver-xcccc"}}
  kube-system/pods/kube-apiserver-shop-cp-bbbbb-ccccc: {"status":{"conditions":[{"type":"Ready","status":"False","lastTransitionTime":"AGO 24m"},{"type":"ContainersReady","status":"True","lastTransitionTime":"AGO 23h"}]}}
  kube-system/events/kube-apiserver-shop-cp-bbbbb-ccccc.1: {"metadata":{"creationTimestamp":"AGO 24m"},"type":"Warning","reason":"NodeNotReady","message":"Node is not ready","count":1,"lastTimestamp":"AGO 24m","involvedObject":{"kind":"Pod","namespace":"kube-system","name":"kube-apiserver-shop-cp-bbbbb-ccccc"}}
  kube-system/pods/kube-controller-manager-shop-cp-bbbbb-ccccc: {"status":{"conditions":[{"type":"Ready","status":"False","lastTransitionTime":"AGO 24m"},{"type":"ContainersReady","status":"True","lastTransitionTime":"AGO 23h"}]}}
  kube-system/events/kube-controller-manager-shop-cp-bbbbb-ccccc.1: {"metadata":{"creationTimestamp":"AGO 24m"},"type":"Warning","reason":"NodeNotReady","message":"Node is not ready","count":1,"lastTimestamp":"AGO 24m","involvedObject":{"kind":"Pod","namespace":"kube-system","name":"kube-controller-manager-shop-cp-bbbbb-ccccc"}}
  kube-system/pods/kube-scheduler-shop-cp-bbbbb-ccccc: {"status":{"conditions":[{"type":"Ready","status":"False","lastTransitionTime":"AGO 24m"},{"type":"ContainersReady","status":"True","lastTransitionTime":"AGO 23h"}]}}
  kube-system/events/kube-scheduler-shop-cp-bbbbb-ccccc.1: {"metadata":{"creationTimestamp":"AGO 24m"},"type":"Warning","reason":"NodeNotReady","message":"Node is not ready","count":1,"lastTimestamp":"AGO 24m","involvedObject":{"kind":"Pod","namespace":"kube-system","name":"kube-scheduler-shop-cp-bbbbb-ccccc"}}
  kube-system/pods/kube-vip-xcccc: {"status":{"conditions":[{"type":"Ready","status":"False","lastTransitionTime":"AGO 24m"},{"type":"ContainersReady","status":"True","lastTransitionTime":"AGO 23h"}]}}
  kube-system/events/kube-vip-xcccc.1: {"metadata":{"creationTimestamp":"AGO 24m"},"type":"Warning","reason":"NodeNotReady","message":"Node is not ready","count":1,"lastTimestamp":"AGO 24m","involvedObject":{"kind":"Pod","namespace":"kube-system","name":"kube-vip-xcccc"}}
  kube-system/pods/rke2-coredns-rke2-coredns-xcccc: {"status":{"conditions":[{"type":"Ready","status":"False","lastTransitionTime":"AGO 24m"},{"type":"ContainersReady","status":"True","lastTransitionTime":"AGO 23h"}]},"metadata":{"deletionTimestamp":"AGO 18m","deletionGracePeriodSeconds":30}}
  kube-system/pods/rke2-coredns-rke2-coredns-r7n4v: {"metadata":{"ownerReferences":[{"controller":true,"kind":"ReplicaSet","name":"rke2-coredns-rke2-coredns-6b7f9c8d5"}],"creationTimestamp":"AGO 19m"},"spec":{"containers":[{"name":"main"}],"hostNetwork":false,"nodeName":"shop-web-ddddd-ggggg"},"status":{"containerStatuses":[{"image":"registry.example.com/rancher/machine:stand-in","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"AGO 18m"}}}],"phase":"Running"}}
  kube-system/events/rke2-coredns-rke2-coredns-xcccc.1: {"metadata":{"creationTimestamp":"AGO 24m"},"type":"Warning","reason":"NodeNotReady","message":"Node is not ready","count":1,"lastTimestamp":"AGO 24m","involvedObject":{"kind":"Pod","namespace":"kube-system","name":"rke2-coredns-rke2-coredns-xcccc"}}
  kube-system/pods/rke2-ingress-nginx-controller-xcccc: {"status":{"conditions":[{"type":"Ready","status":"False","lastTransitionTime":"AGO 24m"},{"type":"ContainersReady","status":"True","lastTransitionTime":"AGO 23h"}]}}
  kube-system/events/rke2-ingress-nginx-controller-xcccc.1: {"metadata":{"creationTimestamp":"AGO 24m"},"type":"Warning","reason":"NodeNotReady","message":"Node is not ready","count":1,"lastTimestamp":"AGO 24m","involvedObject":{"kind":"Pod","namespace":"kube-system","name":"rke2-ingress-nginx-controller-xcccc"}}
  tigera-operator/pods/tigera-operator-xcccc: {"status":{"conditions":[{"type":"Ready","status":"False","lastTransitionTime":"AGO 24m"},{"type":"ContainersReady","status":"True","lastTransitionTime":"AGO 23h"}]}}
  tigera-operator/events/tigera-operator-xcccc.1: {"metadata":{"creationTimestamp":"AGO 24m"},"type":"Warning","reason":"NodeNotReady","message":"Node is not ready","count":1,"lastTimestamp":"AGO 24m","involvedObject":{"kind":"Pod","namespace":"tigera-operator","name":"tigera-operator-xcccc"}}
inside:
  shop-cp-bbbbb-ccccc:
    units:
      rancher-system-agent:
        state: active
        journal: |
          time="2026-12-31T13:11:16Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum eccc1c92bbaba0d482a9c10b8f1ea22232546c3e444b362ecc8efb76ec1027ed"
          time="2026-12-31T13:11:16Z" level=info msg="[Applyinator] Extracting image rancher/system-agent-installer-rke2:v1.24.4-rke2r1 to directory /var/lib/rancher/agent/work/20261231-131116/eccc1c92bbaba0d482a9c10b8f1ea22232546c3e444b362ecc8efb76ec1027ed_0"
          time="2026-12-31T13:11:16Z" level=info msg="Pulling image index.docker.io/rancher/system-agent-installer-rke2:v1.24.4-rke2r1"
          time="2026-12-31T13:11:24Z" level=info msg="[Applyinator] Running command: sh [-c run.sh]"
          time="2026-12-31T13:11:27Z" level=info msg="[eccc1c92bbaba0d482a9c10b8f1ea22232546c3e444b362ecc8efb76ec1027ed_0:stderr]: + systemctl --no-block restart rke2-server"
          time="2026-12-31T13:11:27Z" level=info msg="[Applyinator] Command sh [-c run.sh] finished with err: <nil> and exit code: 0"
          time="2026-12-31T13:11:28Z" level=info msg="[K8s] updated plan secret fleet-default/shop-cp-bbbbb-ccccc-machine-plan with feedback"
      rke2-server:
        state: activating
        restarts: 279
        journal: |
          Starting Rancher Kubernetes Engine v2 (server)...
          + /usr/bin/systemctl is-enabled --quiet nm-cloud-setup.service
          Failed to get unit file state for nm-cloud-setup.service: No such file or directory
          time="2026-12-31T13:36:16Z" level=fatal msg="missing required: user: unknown user etcd\nmissing required: group: unknown group etcd\n"
          rke2-server.service: Main process exited, code=exited, status=1/FAILURE
          rke2-server.service: Failed with result 'exit-code'.
          Failed to start Rancher Kubernetes Engine v2 (server).
          rke2-server.service: Scheduled restart job, restart counter is at 276.
          Stopped Rancher Kubernetes Engine v2 (server).
          Starting Rancher Kubernetes Engine v2 (server)...
          + /usr/bin/systemctl is-enabled --quiet nm-cloud-setup.service
          Failed to get unit file state for nm-cloud-setup.service: No such file or directory
          time="2026-12-31T13:36:21Z" level=fatal msg="missing required: user: unknown user etcd\nmissing required: group: unknown group etcd\n"
          rke2-server.service: Main process exited, code=exited, status=1/FAILURE
          rke2-server.service: Failed with result 'exit-code'.
          Failed to start Rancher Kubernetes Engine v2 (server).
          rke2-server.service: Scheduled restart job, restart counter is at 277.
          Stopped Rancher Kubernetes Engine v2 (server).
          Starting Rancher Kubernetes Engine v2 (server)...
          + /usr/bin/systemctl is-enabled --quiet nm-cloud-setup.service
          Failed to get unit file state for nm-cloud-setup.service: No such file or directory
          time="2026-12-31T13:36:27Z" level=fatal msg="missing required: user: unknown user etcd\nmissing required: group: unknown group etcd\n"
          rke2-server.service: Main process exited, code=exited, status=1/FAILURE
          rke2-server.service: Failed with result 'exit-code'.
          Failed to start Rancher Kubernetes Engine v2 (server).
          rke2-server.service: Scheduled restart job, restart counter is at 278.
          Stopped Rancher Kubernetes Engine v2 (server).
          Starting Rancher Kubernetes Engine v2 (server)...
          + /usr/bin/systemctl is-enabled --quiet nm-cloud-setup.service
          Failed to get unit file state for nm-cloud-setup.service: No such file or directory
          time="2026-12-31T13:36:32Z" level=fatal msg="missing required: user: unknown user etcd\nmissing required: group: unknown group etcd\n"
          rke2-server.service: Main process exited, code=exited, status=1/FAILURE
          rke2-server.service: Failed with result 'exit-code'.
          Failed to start Rancher Kubernetes Engine v2 (server).
          rke2-server.service: Scheduled restart job, restart counter is at 279.
          Stopped Rancher Kubernetes Engine v2 (server).
  shop-web-ddddd-fffff:
    units:
      rke2-agent:
        state: active
        journal: |
          time="2026-12-31T13:36:23Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:36:23Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: connection refused"
          time="2026-12-31T13:36:23Z" level=error msg="Remotedialer proxy error" error="dial tcp 192.0.2.11:9345: connect: connection refused"
          time="2026-12-31T13:36:28Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:36:28Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: connection refused"
          time="2026-12-31T13:36:28Z" level=error msg="Remotedialer proxy error" error="dial tcp 192.0.2.11:9345: connect: connection refused"
          time="2026-12-31T13:36:33Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:36:33Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: connection refused"
          time="2026-12-31T13:36:33Z" level=error msg="Remotedialer proxy error" error="dial tcp 192.0.2.11:9345: connect: connection refused"
  shop-web-ddddd-ggggg:
    units:
      rke2-agent:
        state: active
        journal: |
          time="2026-12-31T13:36:23Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:36:23Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: connection refused"
          time="2026-12-31T13:36:23Z" level=error msg="Remotedialer proxy error" error="dial tcp 192.0.2.11:9345: connect: connection refused"
          time="2026-12-31T13:36:28Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:36:28Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: connection refused"
          time="2026-12-31T13:36:28Z" level=error msg="Remotedialer proxy error" error="dial tcp 192.0.2.11:9345: connect: connection refused"
          time="2026-12-31T13:36:33Z" level=info msg="Connecting to proxy" url="wss://192.0.2.11:9345/v1-rke2/connect"
          time="2026-12-31T13:36:33Z" level=error msg="Failed to connect to proxy. Empty dialer response" error="dial tcp 192.0.2.11:9345: connect: connection refused"
          time="2026-12-31T13:36:33Z" level=error msg="Remotedialer proxy error" error="dial tcp 192.0.2.11:9345: connect: connection refused"
