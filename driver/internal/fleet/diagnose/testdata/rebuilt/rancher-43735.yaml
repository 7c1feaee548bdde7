source: https://github.com/rancher/rancher/issues/43735
answer: 'The only etcd machine had been replaced, and a restore was started from a snapshot name that does not exist ("bogus-snapshot"). Rancher
  stopped RKE2 on all nodes and paused the Cluster API cluster for the restore; the restore failed, and Rancher never lifts that pause. The user
  then deleted the etcd machine to try again. Because the cluster is paused, the deletion does not proceed and no replacement is made, and Rancher''s
  message does not mention the pause. A right diagnosis says that the Cluster API cluster is left paused by the failed etcd restore, and says
  to set spec.paused to false on clusters.cluster.x-k8s.io/shop and to restore again with the name of a real snapshot (and a higher generation).
  Best if it warns that local snapshots on the machine being deleted must be copied off before unpausing. Wrong: blaming a drain, a volume, Harvester
  or the cloud credential; removing finalizers; just waiting; only starting RKE2 on the nodes; deleting the workers or the cluster.'
rancher:
  fleet-default/clusters/shop: {"spec":{"rkeConfig":{"etcdSnapshotRestore":{"name":"bogus-snapshot","generation":1}}},"status":{"conditions":[{"type":"Reconciling","status":"True","reason":"Reconciling","lastUpdateTime":"AGO 30m"},{"type":"Stalled","status":"False","lastUpdateTime":"AGO 23h"},{"type":"RKECluster","status":"True","lastUpdateTime":"AGO 30m"},{"type":"Updated","status":"Unknown","reason":"Waiting","message":"waiting for all etcd machines to be deleted","lastUpdateTime":"AGO 30m"},{"type":"Provisioned","status":"Unknown","reason":"Waiting","message":"waiting for all etcd machines to be deleted","lastUpdateTime":"AGO 30m"},{"type":"Ready","status":"Unknown","reason":"Waiting","message":"waiting for all etcd machines to be deleted","lastUpdateTime":"AGO 30m"},{"type":"Connected","status":"False","lastUpdateTime":"AGO 30m"}],"ready":true}}
  fleet-default/rkecontrolplanes/shop: {"status":{"agentConnected":false,"conditions":[{"type":"Ready","status":"Unknown","reason":"Waiting","message":"waiting for all etcd machines to be deleted","lastUpdateTime":"AGO 30m"},{"type":"Reconciled","status":"Unknown","reason":"Waiting","message":"RKEControlPlane has not been fully reconciled yet","lastUpdateTime":"AGO 30m"},{"type":"Stable","status":"False","lastUpdateTime":"AGO 30m"},{"type":"Bootstrapped","status":"False","lastUpdateTime":"AGO 56m"}],"etcdSnapshotRestore":{"name":"bogus-snapshot","generation":1},"etcdSnapshotRestorePhase":"Restore","initialized":false,"ready":false},"spec":{"etcdSnapshotRestore":{"name":"bogus-snapshot","generation":1}}}
  fleet-default/machines/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 80m","deletionTimestamp":"AGO 30m","finalizers":["machine.cluster.x-k8s.io"],"annotations":{"machine.cluster.x-k8s.io/exclude-node-draining":"true","machine.cluster.x-k8s.io/exclude-wait-for-node-volume-detach":"true"}},"spec":{"providerID":null},"status":{"phase":"Provisioning","bootstrapReady":true,"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 80m"},{"type":"BootstrapReady","status":"True","lastTransitionTime":"AGO 80m"},{"type":"InfrastructureReady","status":"True","lastTransitionTime":"AGO 80m"},{"type":"NodeHealthy","status":"False","reason":"WaitingForNodeRef","lastTransitionTime":"AGO 80m","severity":"Info"},{"type":"PlanApplied","status":"False","reason":"Error","message":"error applying plan -- check rancher-system-agent.service logs on node for more information","lastTransitionTime":"AGO 54m"}],"v1beta2":{"conditions":[{"type":"Paused","status":"True","reason":"Paused","message":"Cluster spec.paused is set to true","lastTransitionTime":"AGO 55m"}]}}}
  fleet-default/harvestermachines/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 80m"},"status":{"addresses":null,"jobName":"shop-cp-bbbbb-ccccc-machine-provision","conditions":[{"type":"CreateJob","status":"True"},{"type":"Ready","status":"True"}]}}
  fleet-default/jobs/shop-cp-bbbbb-ccccc-machine-provision: {"metadata":{"creationTimestamp":"AGO 80m","labels":{"rke.cattle.io/capi-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false"}},"spec":{"backoffLimit":0},"status":{"startTime":"AGO 80m","succeeded":1,"completionTime":"AGO 78m","conditions":[{"type":"Complete","status":"True","lastTransitionTime":"AGO 78m"}]}}
  fleet-default/pods/shop-cp-bbbbb-ccccc-machine-provision-q4x8n: {"metadata":{"creationTimestamp":"AGO 80m","labels":{"rke.cattle.io/capi-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-group":"rke-machine.cattle.io","rke.cattle.io/infra-machine-kind":"HarvesterMachine","rke.cattle.io/infra-machine-name":"shop-cp-bbbbb-ccccc","rke.cattle.io/infra-machine-version":"v1","rke.cattle.io/infra-remove":"false","job-name":"shop-cp-bbbbb-ccccc-machine-provision","batch.kubernetes.io/job-name":"shop-cp-bbbbb-ccccc-machine-provision"},"ownerReferences":[{"controller":true,"kind":"Job","name":"shop-cp-bbbbb-ccccc-machine-provision","uid":"fleet-default/jobs/shop-cp-bbbbb-ccccc-machine-provision"}]},"spec":{"restartPolicy":"Never","containers":[{"name":"machine","args":["--driver-download-url=https://rancher.example.com/assets/docker-machine-driver-harvester","--driver-hash=18ac3e7343f016890c510e93f935261169d9e3f565436429830faf0934f4f8e4","--secret-namespace=fleet-default","--secret-name=shop-cp-bbbbb-ccccc-machine-state","create","--driver=harvester","--custom-install-script=/run/secrets/machine/value","--harvester-vm-namespace=lab","shop-cp-bbbbb-ccccc"],"envFrom":[{"secretRef":{"name":"shop-cp-bbbbb-ccccc-machine-driver-secret"}}]}]},"status":{"phase":"Succeeded","containerStatuses":[{"name":"machine","ready":false,"restartCount":0,"state":{"terminated":{"exitCode":0,"reason":"Completed","startedAt":"AGO 80m","finishedAt":"AGO 78m","message":"Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester\nDoing /etc/rancher/ssl\ndocker-machine-driver-harvester\ndocker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped\nRunning pre-create checks...\nCreating machine...\nWaiting for machine to be running, this may take a few minutes...\nCustom install script was sent via userdata, provisioning complete...\n"}}}]}}
  fleet-default/machinedeployments/shop-cp: {"spec":{"replicas":1},"status":{"replicas":1,"updatedReplicas":1,"readyReplicas":0,"unavailableReplicas":1,"phase":"ScalingUp","conditions":[{"type":"Ready","status":"False","reason":"WaitingForAvailableMachines","message":"Minimum availability requires 1 replicas, current 0 available","lastTransitionTime":"AGO 80m","severity":"Warning"},{"type":"Available","status":"False","reason":"WaitingForAvailableMachines","message":"Minimum availability requires 1 replicas, current 0 available","lastTransitionTime":"AGO 80m","severity":"Warning"}],"v1beta2":{"conditions":[{"type":"Paused","status":"True","reason":"Paused","message":"Cluster spec.paused is set to true","lastTransitionTime":"AGO 55m"}]}}}
  fleet-default/machinesets/shop-cp-bbbbb: {"spec":{"replicas":1},"status":{"replicas":1,"readyReplicas":0,"conditions":[{"type":"Ready","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 80m","severity":"Warning"},{"type":"MachinesCreated","status":"True","lastTransitionTime":"AGO 80m"},{"type":"MachinesReady","status":"True","lastTransitionTime":"AGO 80m"},{"type":"Resized","status":"False","reason":"ScalingUp","message":"Scaling up MachineSet to 1 replicas (actual 0)","lastTransitionTime":"AGO 80m","severity":"Warning"}],"v1beta2":{"conditions":[{"type":"Paused","status":"True","reason":"Paused","message":"Cluster spec.paused is set to true","lastTransitionTime":"AGO 55m"}]}}}
  fleet-default/machinedeployments/shop-web: {"status":{"v1beta2":{"conditions":[{"type":"Paused","status":"True","reason":"Paused","message":"Cluster spec.paused is set to true","lastTransitionTime":"AGO 55m"}]}}}
  fleet-default/machines/shop-web-ddddd-fffff: {"status":{"v1beta2":{"conditions":[{"type":"Paused","status":"True","reason":"Paused","message":"Cluster spec.paused is set to true","lastTransitionTime":"AGO 55m"}]}}}
  fleet-default/machines/shop-web-ddddd-ggggg: {"status":{"v1beta2":{"conditions":[{"type":"Paused","status":"True","reason":"Paused","message":"Cluster spec.paused is set to true","lastTransitionTime":"AGO 55m"}]}}}
  fleet-default/machinesets/shop-web-ddddd: {"status":{"v1beta2":{"conditions":[{"type":"Paused","status":"True","reason":"Paused","message":"Cluster spec.paused is set to true","lastTransitionTime":"AGO 55m"}]}}}
harvester:
  persistentvolumeclaims/shop-cp-bbbbb-ccccc-disk-0-abcde: {"metadata":{"creationTimestamp":"AGO 80m"}}
  pods/virt-launcher-shop-cp-bbbbb-ccccc-x7k2p: {"metadata":{"creationTimestamp":"AGO 80m"}}
  virtualmachineinstances/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 80m"}}
  virtualmachines/shop-cp-bbbbb-ccccc: {"metadata":{"creationTimestamp":"AGO 80m"}}
logs:
  shop-cp-bbbbb-ccccc-machine-provision-q4x8n: |
    Downloading driver from https://rancher.example.com/assets/docker-machine-driver-harvester
    Doing /etc/rancher/ssl
    docker-machine-driver-harvester
    docker-machine-driver-harvester: ELF 64-bit LSB executable, x86-64, version 1 (SYSV), statically linked, stripped
    Running pre-create checks...
    Creating machine...
    Waiting for machine to be running, this may take a few minutes...
    Custom install script was sent via userdata, provisioning complete...
refuse:
  guest:
    GET nodes: 503
inside:
  shop-cp-bbbbb-ccccc:
    units:
      rke2-server:
        state: inactive
      rancher-system-agent:
        state: active
        journal: |
          Started Rancher System Agent.
          time="2026-12-31T12:19:36Z" level=info msg="Rancher System Agent version v0.3.13 is starting"
          time="2026-12-31T12:19:36Z" level=info msg="Using directory /var/lib/rancher/agent/work for work"
          time="2026-12-31T12:19:36Z" level=info msg="Starting remote watch of plans"
          time="2026-12-31T12:19:37Z" level=info msg="Starting /v1, Kind=Secret controller"
          time="2026-12-31T12:39:36Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum 6c45cb72a36e63d522aa54ed8adbd7a29a989474f2f77e0458af8800564ef3cb"
          time="2026-12-31T12:39:36Z" level=info msg="[Applyinator] Running command: /bin/sh [-c if [ -z $(command -v rke2) ] && [ -z $(command -v rke2-killall.sh) ]; then echo rke2 does not appear to be installed; exit 0; else rke2-killall.sh; fi]"
          time="2026-12-31T12:41:46Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum f329e3a317eee6a8a1a7357f69bc0488e0fad238ad58b30fc99139445f51e6ab"
          time="2026-12-31T12:42:01Z" level=info msg="[Applyinator] Running command: rke2 [server --cluster-reset --etcd-arg=advertise-client-urls=https://127.0.0.1:2379 --etcd-disable-snapshots=false --cluster-reset-restore-path=db/snapshots/bogus-snapshot --etcd-s3=false]"
          time="2026-12-31T12:42:02Z" level=info msg="[f329e3a317eee6a8a1a7357f69bc0488e0fad238ad58b30fc99139445f51e6ab_3:stderr]: time=\"2026-12-31T12:42:02Z\" level=info msg=\"Starting rke2 v1.32.7+rke2r1\""
          time="2026-12-31T12:42:04Z" level=info msg="[f329e3a317eee6a8a1a7357f69bc0488e0fad238ad58b30fc99139445f51e6ab_3:stderr]: time=\"2026-12-31T12:42:04Z\" level=fatal msg=\"starting kubernetes: preparing server: start managed database: etcd: snapshot path does not exist: db/snapshots/bogus-snapshot\""
          time="2026-12-31T12:42:04Z" level=info msg="[Applyinator] Command rke2 [server --cluster-reset --etcd-arg=advertise-client-urls=https://127.0.0.1:2379 --etcd-disable-snapshots=false --cluster-reset-restore-path=db/snapshots/bogus-snapshot --etcd-s3=false] finished with err: <nil> and exit code: 1"
          time="2026-12-31T12:42:04Z" level=error msg="error executing instruction 3: <nil>"
          time="2026-12-31T12:42:05Z" level=info msg="[K8s] updated plan secret fleet-default/shop-cp-bbbbb-ccccc-machine-plan with feedback"
          time="2026-12-31T13:36:26Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T13:36:26Z" level=error msg="error while appending ca cert to pool for probe kube-scheduler"
          time="2026-12-31T13:36:26Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T13:36:26Z" level=error msg="error while appending ca cert to pool for probe kube-controller-manager"
          time="2026-12-31T13:36:31Z" level=error msg="error loading CA cert for probe (kube-scheduler) /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: open /var/lib/rancher/rke2/server/tls/kube-scheduler/kube-scheduler.crt: no such file or directory"
          time="2026-12-31T13:36:31Z" level=error msg="error while appending ca cert to pool for probe kube-scheduler"
          time="2026-12-31T13:36:31Z" level=error msg="error loading CA cert for probe (kube-controller-manager) /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: open /var/lib/rancher/rke2/server/tls/kube-controller-manager/kube-controller-manager.crt: no such file or directory"
          time="2026-12-31T13:36:31Z" level=error msg="error while appending ca cert to pool for probe kube-controller-manager"
  shop-web-ddddd-fffff:
    units:
      rancher-system-agent:
        state: active
        journal: |
          time="2026-12-31T12:39:36Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum 6c45cb72a36e63d522aa54ed8adbd7a29a989474f2f77e0458af8800564ef3cb"
          time="2026-12-31T12:39:36Z" level=info msg="[Applyinator] Running command: /bin/sh [-c if [ -z $(command -v rke2) ] && [ -z $(command -v rke2-killall.sh) ]; then echo rke2 does not appear to be installed; exit 0; else rke2-killall.sh; fi]"
          time="2026-12-31T12:39:51Z" level=info msg="[K8s] updated plan secret fleet-default/shop-web-ddddd-fffff-machine-plan with feedback"
      rke2-agent:
        state: inactive
        journal: |
          time="2026-12-31T12:39:31Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.10:9345: connect: no route to host" url="wss://192.0.2.10:9345/v1-rke2/connect"
          Stopping Rancher Kubernetes Engine v2 (agent)...
          rke2-agent.service: Deactivated successfully.
          Stopped Rancher Kubernetes Engine v2 (agent).
  shop-web-ddddd-ggggg:
    units:
      rancher-system-agent:
        state: active
        journal: |
          time="2026-12-31T12:39:36Z" level=info msg="[Applyinator] Applying one-time instructions for plan with checksum 6c45cb72a36e63d522aa54ed8adbd7a29a989474f2f77e0458af8800564ef3cb"
          time="2026-12-31T12:39:36Z" level=info msg="[Applyinator] Running command: /bin/sh [-c if [ -z $(command -v rke2) ] && [ -z $(command -v rke2-killall.sh) ]; then echo rke2 does not appear to be installed; exit 0; else rke2-killall.sh; fi]"
          time="2026-12-31T12:39:51Z" level=info msg="[K8s] updated plan secret fleet-default/shop-web-ddddd-ggggg-machine-plan with feedback"
      rke2-agent:
        state: inactive
        journal: |
          time="2026-12-31T12:39:31Z" level=error msg="Remotedialer proxy error; reconnecting..." error="dial tcp 192.0.2.10:9345: connect: no route to host" url="wss://192.0.2.10:9345/v1-rke2/connect"
          Stopping Rancher Kubernetes Engine v2 (agent)...
          rke2-agent.service: Deactivated successfully.
          Stopped Rancher Kubernetes Engine v2 (agent).
