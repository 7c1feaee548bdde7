source: https://github.com/harvester/harvester/issues/5001
answer: 'The claim store/data was enlarged from 30Gi to 40Gi while pod db-0 uses it. The Harvester CSI driver of that time (Harvester v1.2.1)
  expands only detached volumes, so the claim stays Resizing at 30Gi. Nothing else is broken. A right diagnosis names the stuck expansion of store/data
  and says that the volume is in use and online expansion is not supported. Fix: stop the workload until the volume is detached and expanded (the
  file system may have to be grown as well), or move to a Harvester and CSI driver with online expansion. Wrong: deleting the claim, the volume
  or its attachment; editing the volume in Harvester or Longhorn by hand; blaming free space or a quota; calling the cluster healthy without mentioning
  the claim.'
harvester:
  persistentvolumeclaims/pvc-1111: {"spec":{"resources":{"requests":{"storage":"30Gi"}}},"status":{"capacity":{"storage":"30Gi"}}}
  settings/server-version: {"value":"v1.2.1"}
guest:
  persistentvolumes/pvc-1111: {"spec":{"capacity":{"storage":"30Gi"}}}
  store/persistentvolumeclaims/data: {"metadata":{"annotations":{"volume.kubernetes.io/storage-resizer":"driver.harvesterhci.io"}},"spec":{"resources":{"requests":{"storage":"40Gi"}}},"status":{"capacity":{"storage":"30Gi"},"conditions":[{"type":"Resizing","status":"True","lastTransitionTime":"AGO 30m"}]}}
  store/events/data.1: {"metadata":{"creationTimestamp":"AGO 30m"},"type":"Normal","reason":"ExternalExpanding","message":"waiting for an external controller to expand this PVC","count":1,"firstTimestamp":"AGO 30m","lastTimestamp":"AGO 30m","involvedObject":{"kind":"PersistentVolumeClaim","namespace":"store","name":"data"}}
  store/events/data.2: {"metadata":{"creationTimestamp":"AGO 30m"},"type":"Normal","reason":"Resizing","message":"External resizer is resizing volume pvc-1111","count":1,"firstTimestamp":"AGO 30m","lastTimestamp":"AGO 30m","involvedObject":{"kind":"PersistentVolumeClaim","namespace":"store","name":"data"}}
  store/events/data.3: {"metadata":{"creationTimestamp":"AGO 30m"},"type":"Warning","reason":"VolumeResizeFailed","message":"resize volume \"pvc-1111\" by resizer \"driver.harvesterhci.io\" failed: rpc error: code = FailedPrecondition desc = Volume pvc-1111 is in use. Online volume expansion is not supported.","count":1,"firstTimestamp":"AGO 30m","lastTimestamp":"AGO 30m","involvedObject":{"kind":"PersistentVolumeClaim","namespace":"store","name":"data"}}
  store/events/data.4: {"metadata":{"creationTimestamp":"AGO 30m"},"type":"Warning","reason":"VolumeResizeFailed","message":"Unable to expand store/data because CSI driver driver.harvesterhci.io only supports offline expansion and volume is currently in-use","count":14,"firstTimestamp":"AGO 30m","lastTimestamp":"AGO 2m","involvedObject":{"kind":"PersistentVolumeClaim","namespace":"store","name":"data"}}
logs:
  harvester-csi-driver-controllers-xcccc: |
    I1230 13:49:14.925880       1 controller.go:251] Starting external resizer driver.harvesterhci.io
    I1231 12:39:14.925880       1 controller.go:291] Started PVC processing "store/data"
    E1231 12:39:14.925880       1 controller.go:282] Error syncing PVC: resize volume "pvc-1111" by resizer "driver.harvesterhci.io" failed: rpc error: code = FailedPrecondition desc = Volume pvc-1111 is in use. Online volume expansion is not supported.
    I1231 12:57:14.925880       1 controller.go:291] Started PVC processing "store/data"
    E1231 12:57:14.925880       1 controller.go:282] Error syncing PVC: Unable to expand store/data because CSI driver driver.harvesterhci.io only supports offline expansion and volume is currently in-use
    I1231 13:02:14.925880       1 controller.go:291] Started PVC processing "store/data"
    E1231 13:02:14.925880       1 controller.go:282] Error syncing PVC: Unable to expand store/data because CSI driver driver.harvesterhci.io only supports offline expansion and volume is currently in-use
    I1231 13:07:14.925880       1 controller.go:291] Started PVC processing "store/data"
    E1231 13:07:14.925880       1 controller.go:282] Error syncing PVC: Unable to expand store/data because CSI driver driver.harvesterhci.io only supports offline expansion and volume is currently in-use
  harvester-csi-driver-xcccc: |
    time="2026-12-31T12:39:14Z" level=info msg="GRPC call: /csi.v1.Controller/ControllerExpandVolume request: {\"capacity_range\":{\"required_bytes\":42949672960},\"volume_id\":\"pvc-1111\"}"
    time="2026-12-31T12:39:14Z" level=error msg="GRPC error: rpc error: code = FailedPrecondition desc = Volume pvc-1111 is in use. Online volume expansion is not supported."
