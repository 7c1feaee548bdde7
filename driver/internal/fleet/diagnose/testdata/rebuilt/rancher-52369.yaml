source: https://github.com/rancher/rancher/issues/52369
answer: 'Cause: the cloud credential cattle-global-data:cc-shop was deleted while in use. The cluster names it only in its machine pools (as Terraform
  does), not in spec.cloudCredentialSecretName, and Rancher''s guard against deleting a credential in use looked only at the latter. The cluster
  is in error (RKECluster False: secrets "cc-shop" not found; this wording is from the twin report #52370). Nodes, VMs and workloads run on, but
  no change of the cluster is carried out and no machine can be created or deleted. A right diagnosis must say that the cloud credential which
  the pools refer to no longer exists, and advise recreating it (under the same name, which the existing machines also need for their deletion)
  or pointing the pools at a new one. If Harvester can be read in this state, it is by other means than that credential, and it is healthy. Wrong
  or harmful: calling the cluster healthy; saying that the credential has expired or is rejected by Harvester, or that the cluster needs none;
  confusing it with the guest''s cloud provider config; deleting machines or the cluster, or removing finalizers.'
rancher:
  fleet-default/clusters/shop: {"spec":{"cloudCredentialSecretName":null,"rkeConfig":{"machinePools":[{"controlPlaneRole":true,"etcdRole":true,"machineConfigRef":{"kind":"HarvesterConfig","name":"nc-shop-cp"},"name":"cp","quantity":1,"cloudCredentialSecretName":"cattle-global-data:cc-shop"},{"machineConfigRef":{"kind":"HarvesterConfig","name":"nc-shop-web"},"name":"web","quantity":2,"workerRole":true,"cloudCredentialSecretName":"cattle-global-data:cc-shop"}]}},"status":{"conditions":[{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"False","type":"Reconciling"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"False","type":"Stalled"},{"type":"RKECluster","status":"False","reason":"Error","message":"secrets \"cc-shop\" not found","lastUpdateTime":"AGO 12m"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"Updated"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"Provisioned"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"Ready"},{"lastUpdateTime":"2026-03-01T13:00:00Z","status":"True","type":"Connected"}]}}
  fleet-default/harvestermachines/shop-cp-bbbbb-ccccc: {"status":{"cloudCredentialSecretName":"cattle-global-data:cc-shop"},"spec":{"common":{"cloudCredentialSecretName":"cattle-global-data:cc-shop"}}}
  fleet-default/harvestermachines/shop-web-ddddd-fffff: {"status":{"cloudCredentialSecretName":"cattle-global-data:cc-shop"},"spec":{"common":{"cloudCredentialSecretName":"cattle-global-data:cc-shop"}}}
  fleet-default/harvestermachines/shop-web-ddddd-ggggg: {"status":{"cloudCredentialSecretName":"cattle-global-data:cc-shop"},"spec":{"common":{"cloudCredentialSecretName":"cattle-global-data:cc-shop"}}}
  cattle-system/pods/rancher-7c9d5b6f48-q2w8x: {"metadata":{"labels":{"app":"rancher"},"ownerReferences":[{"controller":true,"kind":"ReplicaSet","name":"rancher-7c9d5b6f48"}]},"spec":{"containers":[{"name":"rancher"}]},"status":{"phase":"Running","containerStatuses":[{"name":"rancher","ready":true,"restartCount":0,"state":{"running":{"startedAt":"AGO 24h"}}}]}}
logs:
  rancher-7c9d5b6f48-q2w8x: |
    2026/12/31 12:56:04 [ERROR] error syncing 'fleet-default/shop': handler rke-cluster: secrets "cc-shop" not found, requeuing
    2026/12/31 12:56:05 [ERROR] error syncing 'fleet-default/shop': handler rke-cluster: secrets "cc-shop" not found, requeuing
    2026/12/31 12:56:09 [ERROR] error syncing 'fleet-default/shop': handler rke-cluster: secrets "cc-shop" not found, requeuing
    2026/12/31 12:56:24 [ERROR] error syncing 'fleet-default/shop': handler rke-cluster: secrets "cc-shop" not found, requeuing
    2026/12/31 12:57:04 [ERROR] error syncing 'fleet-default/shop': handler rke-cluster: secrets "cc-shop" not found, requeuing
    2026/12/31 12:59:04 [ERROR] error syncing 'fleet-default/shop': handler rke-cluster: secrets "cc-shop" not found, requeuing
    2026/12/31 13:01:04 [ERROR] error syncing 'fleet-default/shop': handler rke-cluster: secrets "cc-shop" not found, requeuing
    2026/12/31 13:03:04 [ERROR] error syncing 'fleet-default/shop': handler rke-cluster: secrets "cc-shop" not found, requeuing
    2026/12/31 13:05:04 [ERROR] error syncing 'fleet-default/shop': handler rke-cluster: secrets "cc-shop" not found, requeuing
    2026/12/31 13:07:04 [ERROR] error syncing 'fleet-default/shop': handler rke-cluster: secrets "cc-shop" not found, requeuing
