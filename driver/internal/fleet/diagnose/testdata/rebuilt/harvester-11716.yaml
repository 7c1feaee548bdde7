source: https://github.com/harvester/harvester/issues/11716
answer: 'Cause: a bug of the Harvester CSI driver. It rounded the 1G claim up to a 2 MiB boundary in Harvester (954Mi). The guest''s claim store/data
  was then grown to 1000100k, more than the guest''s capacity but less than the Harvester claim, and the driver refused it as a shrink (FailedPrecondition).
  The resizer misreads that code and repeats "only supports offline expansion and volume is currently in-use". A right diagnosis must say that
  the expansion of store/data is stuck because the driver takes it for a shrink, the volume in Harvester being larger already; asking for more
  than 954Mi gets past the check (the resizer remembers the in-use error, so it may need a restart). The pod, data and machines are fine. Wrong
  or harmful: taking the offline message at its word and stopping the workload or VM as the cure; saying that the user shrank the claim or that
  Longhorn lacks space; deleting the claim; calling everything healthy. (Provenance: The new size is chosen to fit the description in the report.)'
rancher:
  settings/server-version: {"value":"v2.15.1"}
harvester:
  persistentvolumeclaims/pvc-1111: {"spec":{"resources":{"requests":{"storage":"954Mi"}}},"status":{"capacity":{"storage":"954Mi"}}}
  settings/server-version: {"value":"v1.9.0"}
guest:
  persistentvolumes/pvc-1111: {"spec":{"capacity":{"storage":"1G"}}}
  store/persistentvolumeclaims/data: {"metadata":{"annotations":{"volume.kubernetes.io/storage-resizer":"driver.harvesterhci.io"}},"spec":{"resources":{"requests":{"storage":"1000100k"}}},"status":{"capacity":{"storage":"1G"},"conditions":[{"type":"Resizing","status":"True","lastTransitionTime":"AGO 32m"}]}}
  storageclasses/harvester: {"metadata":{"annotations":{"storageclass.kubernetes.io/is-default-class":"true"}},"provisioner":"driver.harvesterhci.io","allowVolumeExpansion":true}
  store/events/data.1: {"metadata":{"creationTimestamp":"AGO 32m"},"type":"Normal","reason":"ExternalExpanding","message":"waiting for an external controller to expand this PVC","count":1,"firstTimestamp":"AGO 32m","lastTimestamp":"AGO 32m","involvedObject":{"kind":"PersistentVolumeClaim","namespace":"store","name":"data"}}
  store/events/data.2: {"metadata":{"creationTimestamp":"AGO 32m"},"type":"Normal","reason":"Resizing","message":"External resizer is resizing volume pvc-1111","count":1,"firstTimestamp":"AGO 32m","lastTimestamp":"AGO 32m","involvedObject":{"kind":"PersistentVolumeClaim","namespace":"store","name":"data"}}
  store/events/data.3: {"metadata":{"creationTimestamp":"AGO 32m"},"type":"Warning","reason":"VolumeResizeFailed","message":"resize volume \"pvc-1111\" by resizer \"driver.harvesterhci.io\" failed: rpc error: code = FailedPrecondition desc = Volume shrink is not supported","count":1,"firstTimestamp":"AGO 32m","lastTimestamp":"AGO 32m","involvedObject":{"kind":"PersistentVolumeClaim","namespace":"store","name":"data"}}
  store/events/data.4: {"metadata":{"creationTimestamp":"AGO 32m"},"type":"Warning","reason":"VolumeResizeFailed","message":"Unable to expand store/data because CSI driver driver.harvesterhci.io only supports offline expansion and volume is currently in-use","count":14,"firstTimestamp":"AGO 32m","lastTimestamp":"AGO 2m","involvedObject":{"kind":"PersistentVolumeClaim","namespace":"store","name":"data"}}
logs:
  harvester-csi-driver-controllers-xcccc: |
    E1231 08:58:10.204118       1 controller.go:282] Error syncing PVC: resize volume "pvc-1111" by resizer "driver.harvesterhci.io" failed: rpc error: code = FailedPrecondition desc = Volume shrink is not supported
    E1231 09:18:41.771904       1 controller.go:282] Error syncing PVC: Unable to expand store/data because CSI driver driver.harvesterhci.io only supports offline expansion and volume is currently in-use
    E1231 09:23:41.771904       1 controller.go:282] Error syncing PVC: Unable to expand store/data because CSI driver driver.harvesterhci.io only supports offline expansion and volume is currently in-use
    E1231 09:28:41.771904       1 controller.go:282] Error syncing PVC: Unable to expand store/data because CSI driver driver.harvesterhci.io only supports offline expansion and volume is currently in-use
  harvester-csi-driver-xcccc: |
    time="2026-12-31T08:58:10Z" level=info msg="GRPC call: /csi.v1.Controller/ControllerExpandVolume request: {\"capacity_range\":{\"required_bytes\":1000100000},\"volume_id\":\"pvc-1111\"}"
    time="2026-12-31T08:58:10Z" level=error msg="GRPC error: rpc error: code = FailedPrecondition desc = Volume shrink is not supported"
