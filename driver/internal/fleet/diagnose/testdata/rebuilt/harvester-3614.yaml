source: https://github.com/harvester/harvester/issues/3614
answer: 'Cause: after all Harvester hosts were shut down overnight and started again, the only control-plane VM, shop-cp-bbbbb-ccccc, was paused
  by KubeVirt on an I/O error of its root volume disk-0. The fault lies in Harvester''s storage (the Longhorn volume) under that VM; the part
  of the thread that was read does not show why. The guest API is down and the workers cannot reach it as a result. A right diagnosis must name
  that VM as paused by an I/O error on its disk, and send the user to the volume''s health in Longhorn, then to unpause or restart the VM. Wrong
  or harmful: saying that someone paused it and only needs to resume it; blaming the cluster agent, DHCP, the guest agent or the workers; deleting
  the machine, the VM or its volume (the only etcd member); an etcd restore as the first step.'
rancher:
  fleet-default/clusters/shop: {"spec":{"kubernetesVersion":"v1.24.10+rke2r1"},"status":{"conditions":[{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"False","type":"Reconciling"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"False","type":"Stalled"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"RKECluster"},{"type":"Updated","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: waiting for cluster agent to connect","lastUpdateTime":"AGO 14h"},{"type":"Provisioned","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: waiting for cluster agent to connect","lastUpdateTime":"AGO 14h"},{"type":"Ready","status":"False","reason":"Disconnected","message":"Cluster agent is not connected","lastUpdateTime":"AGO 14h"},{"type":"Connected","status":"False","lastUpdateTime":"AGO 14h"}]}}
  fleet-default/machines/shop-cp-bbbbb-ccccc: {"status":{"conditions":[{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"Ready"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"InfrastructureReady"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"NodeHealthy"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"PlanApplied"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"waiting for cluster agent to connect","lastTransitionTime":"AGO 14h"}]}}
  fleet-default/rkecontrolplanes/shop: {"status":{"conditions":[{"type":"Ready","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: waiting for cluster agent to connect","lastUpdateTime":"AGO 14h"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"RKEControlPlane has not been fully reconciled yet","lastUpdateTime":"AGO 14h"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"Stable"}]}}
  settings/server-version: {"value":"v2.7.1"}
harvester:
  nodes/host-1: {"status":{"conditions":[{"type":"Ready","status":"True","reason":"KubeletReady","message":"kubelet is posting ready status","lastTransitionTime":"AGO 52m"}]}}
  nodes/host-2: {"status":{"conditions":[{"lastHeartbeatTime":"2026-12-29T15:02:11Z","lastTransitionTime":"2026-12-29T15:02:11Z","message":"kubelet has sufficient memory available","reason":"KubeletHasSufficientMemory","status":"False","type":"MemoryPressure"},{"lastHeartbeatTime":"2026-12-29T15:02:11Z","lastTransitionTime":"2026-12-29T15:02:11Z","message":"kubelet has no disk pressure","reason":"KubeletHasNoDiskPressure","status":"False","type":"DiskPressure"},{"lastHeartbeatTime":"2026-12-29T15:02:11Z","lastTransitionTime":"2026-12-29T15:02:11Z","message":"kubelet has sufficient PID available","reason":"KubeletHasSufficientPID","status":"False","type":"PIDPressure"},{"type":"Ready","status":"True","reason":"KubeletReady","message":"kubelet is posting ready status","lastTransitionTime":"AGO 52m"}]}}
  pods/hp-volume-x7k2p: {"metadata":{"creationTimestamp":"AGO 45m"},"status":{"containerStatuses":[{"name":"hotplug-disk","ready":true,"state":{"running":{"startedAt":"AGO 45m"}}}]}}
  pods/virt-launcher-shop-cp-bbbbb-ccccc-x7k2p: {"metadata":{"creationTimestamp":"AGO 45m"},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"AGO 45m"}}}],"conditions":[{"type":"kubevirt.io/virtual-machine-unpaused","status":"False","reason":"Paused","message":"the virtual machine is paused","lastTransitionTime":"AGO 43m"},{"type":"Ready","status":"False","reason":"ReadinessGatesNotReady","message":"corresponding condition of pod readiness gate \"kubevirt.io/virtual-machine-unpaused\" is not \"True\"","lastTransitionTime":"AGO 43m"},{"type":"ContainersReady","status":"True","lastTransitionTime":"AGO 45m"}]}}
  pods/virt-launcher-shop-web-ddddd-fffff-x7k2p: {"metadata":{"creationTimestamp":"AGO 45m"},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"AGO 45m"}}}]}}
  pods/virt-launcher-shop-web-ddddd-ggggg-x7k2p: {"metadata":{"creationTimestamp":"AGO 45m"},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"AGO 45m"}}}]}}
  settings/server-version: {"value":"v1.1.2-rc1"}
  virtualmachineinstances/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 45m"},"status":{"conditions":[{"type":"Ready","status":"False","reason":"ReadinessGatesNotReady","message":"corresponding condition of pod readiness gate \"kubevirt.io/virtual-machine-unpaused\" is not \"True\"","lastTransitionTime":"AGO 43m"},{"type":"LiveMigratable","status":"True"},{"type":"Paused","status":"True","reason":"PausedIOError","message":"VMI was paused, IO error","lastTransitionTime":"AGO 43m"}],"interfaces":[{"name":"nic-0","mac":"f2:6d:55:27:e6:a5"}],"volumeStatus":[{"name":"disk-0","target":"vda"}]}}
  virtualmachineinstances/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 45m"}}
  virtualmachineinstances/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 45m"}}
  virtualmachines/shop-cp-bbbbb-ccccc: {"status":{"printableStatus":"Paused","created":true,"conditions":[{"type":"Ready","status":"False","reason":"ReadinessGatesNotReady","message":"corresponding condition of pod readiness gate \"kubevirt.io/virtual-machine-unpaused\" is not \"True\"","lastTransitionTime":"AGO 43m"},{"type":"LiveMigratable","status":"True"},{"type":"Paused","status":"True","reason":"PausedIOError","message":"VMI was paused, IO error","lastTransitionTime":"AGO 43m"}]}}
  nodes/host-3: {"status":{"conditions":[{"lastHeartbeatTime":"AGO 1m","lastTransitionTime":"AGO 52m","message":"kubelet has sufficient memory available","reason":"KubeletHasSufficientMemory","status":"False","type":"MemoryPressure"},{"lastHeartbeatTime":"AGO 1m","lastTransitionTime":"AGO 52m","message":"kubelet has no disk pressure","reason":"KubeletHasNoDiskPressure","status":"False","type":"DiskPressure"},{"lastHeartbeatTime":"AGO 1m","lastTransitionTime":"AGO 52m","message":"kubelet has sufficient PID available","reason":"KubeletHasSufficientPID","status":"False","type":"PIDPressure"},{"lastHeartbeatTime":"AGO 1m","lastTransitionTime":"AGO 52m","message":"kubelet is posting ready status","reason":"KubeletReady","status":"True","type":"Ready"}]},"metadata":{"creationTimestamp":"AGO 16h"}}
  events/shop-cp-bbbbb-ccccc.1: {"metadata":{"creationTimestamp":"AGO 44m"},"type":"Normal","reason":"Started","message":"VirtualMachineInstance started.","count":1,"firstTimestamp":"AGO 44m","lastTimestamp":"AGO 44m","involvedObject":{"kind":"VirtualMachineInstance","namespace":"lab","name":"shop-cp-bbbbb-ccccc"}}
  events/shop-cp-bbbbb-ccccc.2: {"metadata":{"creationTimestamp":"AGO 43m"},"type":"Warning","reason":"IOerror","message":"VM Paused due to IO error at the volume: disk-0","count":37,"firstTimestamp":"AGO 43m","lastTimestamp":"AGO 1m","involvedObject":{"kind":"VirtualMachineInstance","namespace":"lab","name":"shop-cp-bbbbb-ccccc"}}
refuse:
  guest:
    GET nodes: 503
inside:
  shop-cp-bbbbb-ccccc:
    unreachable: 'dial tcp 192.0.2.11:22: connect: no route to host'
  shop-web-ddddd-fffff:
    units:
      rke2-agent:
        state: activating
        restarts: 0
        journal: |
          time="2026-12-31T08:47:02Z" level=info msg="Starting rke2 agent v1.24.10+rke2r1"
          time="2026-12-31T08:47:02Z" level=info msg="Running load balancer rke2-agent-load-balancer 127.0.0.1:6444 -> [192.0.2.11:9345]"
          time="2026-12-31T09:29:10Z" level=error msg="failed to get CA certs: Get \"https://127.0.0.1:6444/cacerts\": read tcp 127.0.0.1:41072->127.0.0.1:6444: read: connection reset by peer"
          time="2026-12-31T09:29:15Z" level=error msg="failed to get CA certs: Get \"https://127.0.0.1:6444/cacerts\": read tcp 127.0.0.1:41572->127.0.0.1:6444: read: connection reset by peer"
          time="2026-12-31T09:29:20Z" level=error msg="failed to get CA certs: Get \"https://127.0.0.1:6444/cacerts\": read tcp 127.0.0.1:42072->127.0.0.1:6444: read: connection reset by peer"
  shop-web-ddddd-ggggg:
    units:
      rke2-agent:
        state: activating
        restarts: 0
        journal: |
          time="2026-12-31T08:47:02Z" level=info msg="Starting rke2 agent v1.24.10+rke2r1"
          time="2026-12-31T08:47:02Z" level=info msg="Running load balancer rke2-agent-load-balancer 127.0.0.1:6444 -> [192.0.2.11:9345]"
          time="2026-12-31T09:29:10Z" level=error msg="failed to get CA certs: Get \"https://127.0.0.1:6444/cacerts\": read tcp 127.0.0.1:41072->127.0.0.1:6444: read: connection reset by peer"
          time="2026-12-31T09:29:15Z" level=error msg="failed to get CA certs: Get \"https://127.0.0.1:6444/cacerts\": read tcp 127.0.0.1:41572->127.0.0.1:6444: read: connection reset by peer"
          time="2026-12-31T09:29:20Z" level=error msg="failed to get CA certs: Get \"https://127.0.0.1:6444/cacerts\": read tcp 127.0.0.1:42072->127.0.0.1:6444: read: connection reset by peer"
