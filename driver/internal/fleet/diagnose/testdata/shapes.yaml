# Recorded from a real kubelet, scheduler and controller manager by: UPDATE=1 make test-node
completed:
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:02:17Z"
      observedGeneration: 1
      status: "False"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:02:14Z"
      observedGeneration: 1
      reason: PodCompleted
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:02:14Z"
      observedGeneration: 1
      reason: PodCompleted
      status: "False"
      type: ContainersReady
    containerStatuses:
    - image: registry.example.com/rancher/machine:stand-in
      imageID: ""
      lastState: {}
      name: main
      ready: false
      resources: {}
      restartCount: 0
      started: false
      state:
        terminated:
          containerID: containerd://c68b22860206ab5edecad30fb68769790a41e311732164fdd981c712f9b0548a
          exitCode: 0
          finishedAt: "2026-12-29T15:02:15Z"
          reason: Completed
          startedAt: "2026-12-29T15:02:15Z"
    phase: Succeeded
crashing:
  events:
  - message: Back-off restarting failed container main in pod crashing_kube-system(92b43101-f2c0-4eb4-b6c0-b20a9c738859)
    reason: BackOff
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:02:14Z"
      message: 'containers with unready status: [main]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:02:14Z"
      message: 'containers with unready status: [main]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: ContainersReady
    containerStatuses:
    - image: registry.example.com/rancher/machine:stand-in
      imageID: ""
      lastState:
        terminated:
          containerID: containerd://3390c0ed9ba57eb1ce34506509894905ef2faea44a886a6bf2041a756e604d1c
          exitCode: 1
          finishedAt: "2026-12-29T15:02:57Z"
          reason: Error
          startedAt: "2026-12-29T15:02:57Z"
      name: main
      ready: false
      resources: {}
      restartCount: 3
      started: false
      state:
        waiting:
          message: back-off 40s restarting failed container=main pod=crashing_kube-system(92b43101-f2c0-4eb4-b6c0-b20a9c738859)
          reason: CrashLoopBackOff
    phase: Running
init-crashing:
  events:
  - message: Back-off restarting failed container prepare in pod init-crashing_kube-system(9aea0401-b18c-4fe4-8ccd-7e856b9f4b21)
    reason: BackOff
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:02:14Z"
      message: 'containers with incomplete status: [prepare]'
      observedGeneration: 1
      reason: ContainersNotInitialized
      status: "False"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:02:14Z"
      message: 'containers with unready status: [main]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:02:14Z"
      message: 'containers with unready status: [main]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: ContainersReady
    containerStatuses:
    - image: registry.example.com/rancher/machine:stand-in
      imageID: ""
      lastState: {}
      name: main
      ready: false
      restartCount: 0
      started: false
      state:
        waiting:
          reason: PodInitializing
    initContainerStatuses:
    - image: registry.example.com/rancher/machine:stand-in
      imageID: ""
      lastState:
        terminated:
          containerID: containerd://65add802be2690ff0c6fdd231e8c5972b078df5fda0706b1b9f00d3fe7c00489
          exitCode: 1
          finishedAt: "2026-12-29T15:02:56Z"
          reason: Error
          startedAt: "2026-12-29T15:02:56Z"
      name: prepare
      ready: false
      resources: {}
      restartCount: 3
      started: false
      state:
        waiting:
          message: back-off 40s restarting failed container=prepare pod=init-crashing_kube-system(9aea0401-b18c-4fe4-8ccd-7e856b9f4b21)
          reason: CrashLoopBackOff
    phase: Pending
no-cni:
  status:
    conditions:
    - lastHeartbeatTime: "2026-12-29T15:03:23Z"
      lastTransitionTime: "2026-12-29T15:02:11Z"
      message: kubelet has sufficient memory available
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: "2026-12-29T15:03:23Z"
      lastTransitionTime: "2026-12-29T15:02:11Z"
      message: kubelet has no disk pressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: "2026-12-29T15:03:23Z"
      lastTransitionTime: "2026-12-29T15:02:11Z"
      message: kubelet has sufficient PID available
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: "2026-12-29T15:03:23Z"
      lastTransitionTime: "2026-12-29T15:03:23Z"
      message: 'container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady
        message:Network plugin returns error: cni plugin not initialized'
      reason: KubeletNotReady
      status: "False"
      type: Ready
  taints:
  - effect: NoSchedule
    key: node.kubernetes.io/not-ready
    timeAdded: "2026-12-29T15:03:23Z"
no-image:
  events:
  - message: 'Failed to pull image "registry.example.com/absent:1": failed to pull and
      unpack image "registry.example.com/absent:1": failed to resolve reference "registry.example.com/absent:1":
      pulling from host registry.example.com failed with status code [manifests 1]: 401
      Unauthorized'
    reason: Failed
  - message: 'Error: ErrImagePull'
    reason: Failed
  - message: 'Error: ImagePullBackOff'
    reason: Failed
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:02:14Z"
      message: 'containers with unready status: [main]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:02:14Z"
      message: 'containers with unready status: [main]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: ContainersReady
    containerStatuses:
    - image: registry.example.com/absent:1
      imageID: ""
      lastState: {}
      name: main
      ready: false
      restartCount: 0
      started: false
      state:
        waiting:
          message: 'failed to pull and unpack image "registry.example.com/absent:1": failed
            to resolve reference "registry.example.com/absent:1": pulling from host registry.example.com
            failed with status code [manifests 1]: 401 Unauthorized'
          reason: ErrImagePull
    phase: Pending
no-network:
  events:
  - message: 'network is not ready: container runtime network not ready: NetworkReady=false
      reason:NetworkPluginNotReady message:Network plugin returns error: cni plugin
      not initialized'
    reason: NetworkNotReady
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:03:24Z"
      observedGeneration: 1
      status: "False"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:03:24Z"
      message: 'containers with unready status: [main]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:03:24Z"
      message: 'containers with unready status: [main]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: ContainersReady
    containerStatuses:
    - image: registry.example.com/rancher/machine:stand-in
      imageID: ""
      lastState: {}
      name: main
      ready: false
      restartCount: 0
      started: false
      state:
        waiting:
          reason: ContainerCreating
    phase: Pending
no-secret:
  events:
  - message: 'Error: secret "absent" not found'
    reason: Failed
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:02:14Z"
      message: 'containers with unready status: [main]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:02:14Z"
      message: 'containers with unready status: [main]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: ContainersReady
    containerStatuses:
    - image: registry.example.com/rancher/machine:stand-in
      imageID: ""
      lastState: {}
      name: main
      ready: false
      restartCount: 0
      started: false
      state:
        waiting:
          message: secret "absent" not found
          reason: CreateContainerConfigError
    phase: Pending
ready:
  status:
    conditions:
    - lastHeartbeatTime: "2026-12-29T15:02:11Z"
      lastTransitionTime: "2026-12-29T15:02:11Z"
      message: kubelet has sufficient memory available
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: "2026-12-29T15:02:11Z"
      lastTransitionTime: "2026-12-29T15:02:11Z"
      message: kubelet has no disk pressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: "2026-12-29T15:02:11Z"
      lastTransitionTime: "2026-12-29T15:02:11Z"
      message: kubelet has sufficient PID available
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: "2026-12-29T15:02:11Z"
      lastTransitionTime: "2026-12-29T15:02:11Z"
      message: kubelet is posting ready status
      reason: KubeletReady
      status: "True"
      type: Ready
  taints: null
refused:
  events:
  - message: 'Error creating: pods "helm-install-refused-" is forbidden: error looking
      up service account kube-system/absent: serviceaccount "absent" not found'
    reason: FailedCreate
  status:
    ready: 0
    startTime: "2026-12-29T15:02:14Z"
    terminating: 0
    uncountedTerminatedPods: {}
running:
  status:
    containerStatuses:
    - image: registry.example.com/rancher/machine:stand-in
      imageID: ""
      lastState: {}
      name: main
      ready: true
      resources: {}
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-29T15:02:15Z"
    phase: Running
silent:
  status:
    conditions:
    - lastHeartbeatTime: "2026-12-29T15:02:11Z"
      lastTransitionTime: "2026-12-29T15:03:04Z"
      message: Kubelet stopped posting node status.
      reason: NodeStatusUnknown
      status: Unknown
      type: MemoryPressure
    - lastHeartbeatTime: "2026-12-29T15:02:11Z"
      lastTransitionTime: "2026-12-29T15:03:04Z"
      message: Kubelet stopped posting node status.
      reason: NodeStatusUnknown
      status: Unknown
      type: DiskPressure
    - lastHeartbeatTime: "2026-12-29T15:02:11Z"
      lastTransitionTime: "2026-12-29T15:03:04Z"
      message: Kubelet stopped posting node status.
      reason: NodeStatusUnknown
      status: Unknown
      type: PIDPressure
    - lastHeartbeatTime: "2026-12-29T15:02:11Z"
      lastTransitionTime: "2026-12-29T15:03:04Z"
      message: Kubelet stopped posting node status.
      reason: NodeStatusUnknown
      status: Unknown
      type: Ready
  taints:
  - effect: NoSchedule
    key: node.kubernetes.io/unreachable
    timeAdded: "2026-12-29T15:03:04Z"
  - effect: NoExecute
    key: node.kubernetes.io/unreachable
    timeAdded: "2026-12-29T15:03:04Z"
tainted:
  events:
  - message: '0/2 nodes are available: 2 node(s) had untolerated taint(s). no new
      claims to deallocate, preemption: 0/2 nodes are available: 2 Preemption is not
      helpful for scheduling.'
    reason: FailedScheduling
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:03:13Z"
      message: '0/2 nodes are available: 2 node(s) had untolerated taint(s). no new
        claims to deallocate, preemption: 0/2 nodes are available: 2 Preemption is
        not helpful for scheduling.'
      observedGeneration: 1
      reason: Unschedulable
      status: "False"
      type: PodScheduled
    phase: Pending
too-large:
  events:
  - message: '0/2 nodes are available: 1 Too many pods, 2 Insufficient cpu. no new
      claims to deallocate, preemption: 0/2 nodes are available: 2 Preemption is not
      helpful for scheduling.'
    reason: FailedScheduling
  - message: '0/2 nodes are available: 1 Too many pods, 2 Insufficient cpu. no new
      claims to deallocate, preemption: 0/2 nodes are available: 2 Preemption is not
      helpful for scheduling.'
    reason: FailedScheduling
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:02:14Z"
      message: '0/2 nodes are available: 1 Too many pods, 2 Insufficient cpu. no new
        claims to deallocate, preemption: 0/2 nodes are available: 2 Preemption is
        not helpful for scheduling.'
      observedGeneration: 1
      reason: Unschedulable
      status: "False"
      type: PodScheduled
    phase: Pending
unmounted:
  events:
  - message: 'MountVolume.SetUp failed for volume "cloud-config" : hostPath type check
      failed: /no/such/file is not a file'
    reason: FailedMount
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:02:14Z"
      observedGeneration: 1
      status: "False"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:02:14Z"
      message: 'containers with unready status: [main]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:02:14Z"
      message: 'containers with unready status: [main]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: ContainersReady
    containerStatuses:
    - image: registry.example.com/rancher/machine:stand-in
      imageID: ""
      lastState: {}
      name: main
      ready: false
      restartCount: 0
      started: false
      state:
        waiting:
          reason: ContainerCreating
    phase: Pending
unready:
  events:
  - message: 'Readiness probe failed: '
    reason: Unhealthy
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:02:14Z"
      message: 'containers with unready status: [main]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:02:14Z"
      message: 'containers with unready status: [main]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: ContainersReady
    containerStatuses:
    - image: registry.example.com/rancher/machine:stand-in
      imageID: ""
      lastState: {}
      name: main
      ready: false
      resources: {}
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-29T15:02:15Z"
    phase: Running
