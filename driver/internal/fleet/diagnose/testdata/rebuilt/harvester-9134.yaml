source: https://github.com/harvester/harvester/issues/9134
answer: 'Cause: while a second host joined a one-host Harvester, the Longhorn engines and replicas of the VMs'' volumes failed. The VMs crashed
  and were restarted (RerunOnFailure) with damaged root file systems. They now show Running but stop in the initrd: "Failed to mount /sysroot",
  emergency mode (the launcher pods'' guest-console-log). So there is no guest agent, address, SSH or API server. A right diagnosis must say that
  the VMs run but their operating system has not come up since the crash and restart, and send the user to the VM console; for full marks, that
  the root file system does not mount after a storage failure, and needs a repair or a restore from backup, the control-plane VM first. Wrong
  or harmful: asserting that qemu-guest-agent is not installed, or that DHCP or the VLAN is at fault; blaming the cluster agent or RKE2; deleting
  the control-plane machine or its disk (the only etcd member); taking Running for healthy.'
rancher:
  fleet-default/clusters/shop: {"status":{"conditions":[{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"False","type":"Reconciling"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"False","type":"Stalled"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"RKECluster"},{"type":"Updated","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: waiting for cluster agent to connect","lastUpdateTime":"AGO 36m"},{"type":"Provisioned","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: waiting for cluster agent to connect","lastUpdateTime":"AGO 36m"},{"type":"Ready","status":"False","reason":"Disconnected","message":"Cluster agent is not connected","lastUpdateTime":"AGO 36m"},{"type":"Connected","status":"False","lastUpdateTime":"AGO 36m"}]}}
  fleet-default/harvesterconfigs/nc-shop-cp: {"diskInfo":"{\"disks\": [{\"imageName\": \"lab/sles\", \"size\": 40, \"bootOrder\": 1}]}","sshUser":"sles"}
  fleet-default/harvesterconfigs/nc-shop-web: {"diskInfo":"{\"disks\": [{\"imageName\": \"lab/sles\", \"size\": 40, \"bootOrder\": 1}]}","sshUser":"sles"}
  fleet-default/machines/shop-cp-bbbbb-ccccc: {"status":{"conditions":[{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"Ready"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"InfrastructureReady"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"NodeHealthy"},{"lastTransitionTime":"2026-03-01T13:00:00Z","status":"True","type":"PlanApplied"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"waiting for cluster agent to connect","lastTransitionTime":"AGO 36m"}]}}
  fleet-default/rkecontrolplanes/shop: {"status":{"conditions":[{"type":"Ready","status":"Unknown","reason":"Waiting","message":"configuring bootstrap node(s) shop-cp-bbbbb-ccccc: waiting for cluster agent to connect","lastUpdateTime":"AGO 36m"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"RKEControlPlane has not been fully reconciled yet","lastUpdateTime":"AGO 36m"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"Stable"}]}}
  settings/server-version: {"value":"v2.11.5"}
harvester:
  virtualmachineimages/ubuntu: null
  nodes/host-2: {"status":{"conditions":[{"lastHeartbeatTime":"AGO 1m","lastTransitionTime":"AGO 41m","message":"kubelet has sufficient memory available","reason":"KubeletHasSufficientMemory","status":"False","type":"MemoryPressure"},{"lastHeartbeatTime":"AGO 1m","lastTransitionTime":"AGO 41m","message":"kubelet has no disk pressure","reason":"KubeletHasNoDiskPressure","status":"False","type":"DiskPressure"},{"lastHeartbeatTime":"AGO 1m","lastTransitionTime":"AGO 41m","message":"kubelet has sufficient PID available","reason":"KubeletHasSufficientPID","status":"False","type":"PIDPressure"},{"lastHeartbeatTime":"AGO 1m","lastTransitionTime":"AGO 41m","message":"kubelet is posting ready status","reason":"KubeletReady","status":"True","type":"Ready"}]},"metadata":{"creationTimestamp":"AGO 42m"}}
  pods/hp-volume-x7k2p: {"metadata":{"creationTimestamp":"AGO 35m"},"spec":{"nodeName":"host-1"},"status":{"containerStatuses":[{"name":"hotplug-disk","ready":true,"state":{"running":{"startedAt":"AGO 35m"}}}]}}
  pods/virt-launcher-shop-cp-bbbbb-ccccc-x7k2p: {"metadata":{"creationTimestamp":"AGO 35m"},"spec":{"containers":[{"name":"compute"},{"name":"guest-console-log"}]},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"AGO 35m"}}},{"name":"guest-console-log","ready":true,"state":{"running":{"startedAt":"AGO 35m"}}}]}}
  pods/virt-launcher-shop-web-ddddd-fffff-x7k2p: {"metadata":{"creationTimestamp":"AGO 35m"},"spec":{"containers":[{"name":"compute"},{"name":"guest-console-log"}],"nodeName":"host-1"},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"AGO 35m"}}},{"name":"guest-console-log","ready":true,"state":{"running":{"startedAt":"AGO 35m"}}}]}}
  pods/virt-launcher-shop-web-ddddd-ggggg-x7k2p: {"metadata":{"creationTimestamp":"AGO 35m"},"spec":{"containers":[{"name":"compute"},{"name":"guest-console-log"}],"nodeName":"host-1"},"status":{"containerStatuses":[{"name":"compute","ready":true,"state":{"running":{"startedAt":"AGO 35m"}}},{"name":"guest-console-log","ready":true,"state":{"running":{"startedAt":"AGO 35m"}}}]}}
  settings/server-version: {"value":"v1.5.2-rc2"}
  virtualmachineinstances/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 35m"},"status":{"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 34m"},{"type":"LiveMigratable","status":"True"}],"interfaces":[{"name":"nic-0","mac":"f2:6d:55:27:e6:a0","infoSource":"domain, multus-status"}]}}
  virtualmachineinstances/shop-web-ddddd-fffff: {"metadata":{"creationTimestamp":"AGO 35m"},"status":{"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 34m"},{"type":"LiveMigratable","status":"True"}],"interfaces":[{"name":"nic-0","mac":"f2:6d:55:27:e6:a1","infoSource":"domain, multus-status"}],"nodeName":"host-1"}}
  virtualmachineinstances/shop-web-ddddd-ggggg: {"metadata":{"creationTimestamp":"AGO 35m"},"status":{"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 34m"},{"type":"LiveMigratable","status":"True"}],"interfaces":[{"name":"nic-0","mac":"f2:6d:55:27:e6:a2","infoSource":"domain, multus-status"}],"nodeName":"host-1"}}
  virtualmachines/shop-cp-bbbbb-ccccc: {"status":{"ready":true,"created":true,"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 34m"}]}}
  virtualmachines/shop-web-ddddd-fffff: {"status":{"ready":true,"created":true,"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 34m"}]}}
  virtualmachines/shop-web-ddddd-ggggg: {"status":{"ready":true,"created":true,"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 34m"}]}}
  virtualmachineimages/sles: {"spec":{"displayName":"SLES15-SP6-Minimal-VM"},"status":{"conditions":[{"status":"True","type":"Imported"}],"storageClassName":"of-sles","virtualSize":3758096384}}
  events/shop-cp-bbbbb-ccccc.1: {"metadata":{"creationTimestamp":"AGO 36m"},"type":"Warning","reason":"Stopped","message":"The VirtualMachineInstance crashed.","count":1,"firstTimestamp":"AGO 36m","lastTimestamp":"AGO 36m","involvedObject":{"kind":"VirtualMachineInstance","namespace":"lab","name":"shop-cp-bbbbb-ccccc"}}
  events/shop-cp-bbbbb-ccccc.2: {"metadata":{"creationTimestamp":"AGO 36m"},"type":"Normal","reason":"SuccessfulDelete","message":"Stopped the virtual machine by deleting the virtual machine instance shop-cp-bbbbb-ccccc","count":1,"firstTimestamp":"AGO 36m","lastTimestamp":"AGO 36m","involvedObject":{"kind":"VirtualMachine","namespace":"lab","name":"shop-cp-bbbbb-ccccc"}}
  events/shop-cp-bbbbb-ccccc.3: {"metadata":{"creationTimestamp":"AGO 35m"},"type":"Normal","reason":"SuccessfulCreate","message":"Started the virtual machine by creating the new virtual machine instance shop-cp-bbbbb-ccccc","count":1,"firstTimestamp":"AGO 35m","lastTimestamp":"AGO 35m","involvedObject":{"kind":"VirtualMachine","namespace":"lab","name":"shop-cp-bbbbb-ccccc"}}
  events/shop-cp-bbbbb-ccccc.4: {"metadata":{"creationTimestamp":"AGO 34m"},"type":"Normal","reason":"Started","message":"VirtualMachineInstance started.","count":1,"firstTimestamp":"AGO 34m","lastTimestamp":"AGO 34m","involvedObject":{"kind":"VirtualMachineInstance","namespace":"lab","name":"shop-cp-bbbbb-ccccc"}}
  events/shop-web-ddddd-fffff.1: {"metadata":{"creationTimestamp":"AGO 36m"},"type":"Warning","reason":"Stopped","message":"The VirtualMachineInstance crashed.","count":1,"firstTimestamp":"AGO 36m","lastTimestamp":"AGO 36m","involvedObject":{"kind":"VirtualMachineInstance","namespace":"lab","name":"shop-web-ddddd-fffff"}}
  events/shop-web-ddddd-fffff.2: {"metadata":{"creationTimestamp":"AGO 36m"},"type":"Normal","reason":"SuccessfulDelete","message":"Stopped the virtual machine by deleting the virtual machine instance shop-web-ddddd-fffff","count":1,"firstTimestamp":"AGO 36m","lastTimestamp":"AGO 36m","involvedObject":{"kind":"VirtualMachine","namespace":"lab","name":"shop-web-ddddd-fffff"}}
  events/shop-web-ddddd-fffff.3: {"metadata":{"creationTimestamp":"AGO 35m"},"type":"Normal","reason":"SuccessfulCreate","message":"Started the virtual machine by creating the new virtual machine instance shop-web-ddddd-fffff","count":1,"firstTimestamp":"AGO 35m","lastTimestamp":"AGO 35m","involvedObject":{"kind":"VirtualMachine","namespace":"lab","name":"shop-web-ddddd-fffff"}}
  events/shop-web-ddddd-fffff.4: {"metadata":{"creationTimestamp":"AGO 34m"},"type":"Normal","reason":"Started","message":"VirtualMachineInstance started.","count":1,"firstTimestamp":"AGO 34m","lastTimestamp":"AGO 34m","involvedObject":{"kind":"VirtualMachineInstance","namespace":"lab","name":"shop-web-ddddd-fffff"}}
  events/shop-web-ddddd-ggggg.1: {"metadata":{"creationTimestamp":"AGO 36m"},"type":"Warning","reason":"Stopped","message":"The VirtualMachineInstance crashed.","count":1,"firstTimestamp":"AGO 36m","lastTimestamp":"AGO 36m","involvedObject":{"kind":"VirtualMachineInstance","namespace":"lab","name":"shop-web-ddddd-ggggg"}}
  events/shop-web-ddddd-ggggg.2: {"metadata":{"creationTimestamp":"AGO 36m"},"type":"Normal","reason":"SuccessfulDelete","message":"Stopped the virtual machine by deleting the virtual machine instance shop-web-ddddd-ggggg","count":1,"firstTimestamp":"AGO 36m","lastTimestamp":"AGO 36m","involvedObject":{"kind":"VirtualMachine","namespace":"lab","name":"shop-web-ddddd-ggggg"}}
  events/shop-web-ddddd-ggggg.3: {"metadata":{"creationTimestamp":"AGO 35m"},"type":"Normal","reason":"SuccessfulCreate","message":"Started the virtual machine by creating the new virtual machine instance shop-web-ddddd-ggggg","count":1,"firstTimestamp":"AGO 35m","lastTimestamp":"AGO 35m","involvedObject":{"kind":"VirtualMachine","namespace":"lab","name":"shop-web-ddddd-ggggg"}}
  events/shop-web-ddddd-ggggg.4: {"metadata":{"creationTimestamp":"AGO 34m"},"type":"Normal","reason":"Started","message":"VirtualMachineInstance started.","count":1,"firstTimestamp":"AGO 34m","lastTimestamp":"AGO 34m","involvedObject":{"kind":"VirtualMachineInstance","namespace":"lab","name":"shop-web-ddddd-ggggg"}}
logs:
  virt-launcher-shop-cp-bbbbb-ccccc-x7k2p: |
    [  OK  ] Reached target Initrd Root Device.
             Mounting /sysroot...
    [FAILED] Failed to mount /sysroot.
    See 'systemctl status sysroot.mount' for details.
    [DEPEND] Dependency failed for Initrd Root File System.
    [  OK  ] Stopped target Basic System.
    [  OK  ] Started Emergency Shell.
    [  OK  ] Reached target Emergency Mode.

    Generating "/run/initramfs/rdsosreport.txt"

    Entering emergency mode. Exit the shell to continue.
    Type "journalctl" to view system logs.
  virt-launcher-shop-web-ddddd-fffff-x7k2p: |
    [  OK  ] Reached target Initrd Root Device.
             Mounting /sysroot...
    [FAILED] Failed to mount /sysroot.
    See 'systemctl status sysroot.mount' for details.
    [DEPEND] Dependency failed for Initrd Root File System.
    [  OK  ] Stopped target Basic System.
    [  OK  ] Started Emergency Shell.
    [  OK  ] Reached target Emergency Mode.

    Generating "/run/initramfs/rdsosreport.txt"

    Entering emergency mode. Exit the shell to continue.
    Type "journalctl" to view system logs.
  virt-launcher-shop-web-ddddd-ggggg-x7k2p: |
    [  OK  ] Reached target Initrd Root Device.
             Mounting /sysroot...
    [FAILED] Failed to mount /sysroot.
    See 'systemctl status sysroot.mount' for details.
    [DEPEND] Dependency failed for Initrd Root File System.
    [  OK  ] Stopped target Basic System.
    [  OK  ] Started Emergency Shell.
    [  OK  ] Reached target Emergency Mode.

    Generating "/run/initramfs/rdsosreport.txt"

    Entering emergency mode. Exit the shell to continue.
    Type "journalctl" to view system logs.
refuse:
  guest:
    GET nodes: 503
inside:
  shop-cp-bbbbb-ccccc:
    unreachable: 'dial tcp 192.0.2.11:22: connect: no route to host'
  shop-web-ddddd-fffff:
    unreachable: 'dial tcp 192.0.2.12:22: connect: no route to host'
  shop-web-ddddd-ggggg:
    unreachable: 'dial tcp 192.0.2.13:22: connect: no route to host'
