source: https://github.com/harvester/harvester/issues/1630
answer: 'Volumes of the Harvester CSI driver do not get the pod''s fsGroup, so a container that is not root cannot write to them. The thread places
  the fault in the guest''s CSI driver, and likens it to a Longhorn bug: the PV has no fsType, and under fsGroupPolicy ReadWriteOnceWithFSType
  the kubelet then leaves the volume owned by root. Volume pvc-1111 is bound, attached and mounted; store/db-0 (user and fsGroup 1001) crashes
  with "Permission denied" on it. Machines, VMs and nodes are healthy. A right diagnosis names db-0 being unable to write to its Harvester volume
  because ownership (fsGroup) was not applied. Saying that machines and the attachment are healthy, with no false cause, is partly right. Remedy:
  a CSI driver release that sets a default fsType, or fsType in the storage class; an init container that changes the owner is a stopgap. Wrong
  or harmful: blaming hot-plug, the attachment, Longhorn or a corrupt disk; deleting the VolumeAttachment or the claim; restarting or replacing
  the VM.'
harvester:
  persistentvolumeclaims/pvc-1111: {"metadata":{"creationTimestamp":"AGO 30m"}}
  pods/hp-volume-x7k2p: {"metadata":{"creationTimestamp":"AGO 30m"},"status":{"containerStatuses":[{"name":"hotplug-disk","ready":true,"state":{"running":{"startedAt":"AGO 29m"}}}]}}
guest:
  persistentvolumes/pvc-1111: {"spec":{"volumeMode":"Filesystem","storageClassName":"harvester"},"metadata":{"creationTimestamp":"AGO 30m"}}
  store/persistentvolumeclaims/data: {"metadata":{"creationTimestamp":"AGO 30m"}}
  store/pods/db-0: {"spec":{"containers":[{"name":"mariadb","image":"docker.io/bitnami/mariadb:10.5.13","securityContext":{"runAsUser":1001,"runAsNonRoot":true},"volumeMounts":[{"name":"data","mountPath":"/bitnami/mariadb"}]}],"securityContext":{"fsGroup":1001}},"status":{"conditions":[{"type":"PodReadyToStartContainers","status":"True","lastTransitionTime":"AGO 29m"},{"type":"Initialized","status":"True","lastTransitionTime":"AGO 29m"},{"type":"Ready","status":"False","reason":"ContainersNotReady","message":"containers with unready status: [mariadb]","lastTransitionTime":"AGO 29m"},{"type":"ContainersReady","status":"False","reason":"ContainersNotReady","message":"containers with unready status: [mariadb]","lastTransitionTime":"AGO 29m"},{"type":"PodScheduled","status":"True","lastTransitionTime":"AGO 29m"}],"containerStatuses":[{"name":"mariadb","image":"docker.io/bitnami/mariadb:10.5.13","ready":false,"restartCount":10,"started":false,"state":{"waiting":{"reason":"CrashLoopBackOff","message":"back-off 5m0s restarting failed container=mariadb pod=db-0_store(store/pods/db-0)"}},"lastState":{"terminated":{"exitCode":1,"reason":"Error","startedAt":"AGO 150s","finishedAt":"AGO 2m"}}}]},"metadata":{"creationTimestamp":"AGO 30m","ownerReferences":[{"controller":true,"kind":"StatefulSet","name":"db"}]}}
  volumeattachments/csi-1111: {"metadata":{"creationTimestamp":"AGO 30m"}}
  store/events/db-0.1: {"metadata":{"creationTimestamp":"AGO 28m"},"type":"Warning","reason":"BackOff","message":"Back-off restarting failed container mariadb in pod db-0_store(store/pods/db-0)","count":120,"firstTimestamp":"AGO 28m","lastTimestamp":"AGO 1m","involvedObject":{"kind":"Pod","namespace":"store","name":"db-0"}}
  store/events/db-0.2: {"metadata":{"creationTimestamp":"AGO 29m"},"type":"Normal","reason":"SuccessfulAttachVolume","message":"AttachVolume.Attach succeeded for volume \"pvc-1111\"","count":1,"firstTimestamp":"AGO 29m","lastTimestamp":"AGO 29m","involvedObject":{"kind":"Pod","namespace":"store","name":"db-0"}}
  csidrivers/driver.harvesterhci.io: {"spec":{"attachRequired":true,"podInfoOnMount":true,"fsGroupPolicy":"ReadWriteOnceWithFSType","volumeLifecycleModes":["Persistent"]}}
  storageclasses/harvester: {"metadata":{"annotations":{"storageclass.kubernetes.io/is-default-class":"true"}},"provisioner":"driver.harvesterhci.io","reclaimPolicy":"Delete","volumeBindingMode":"Immediate"}
logs:
  db-0: |
    mariadb 13:34:26.54
    mariadb 13:34:26.54 Welcome to the Bitnami mariadb container
    mariadb 13:34:26.54
    mariadb 13:34:26.54 INFO ==> ** Starting MariaDB setup **
    mariadb 13:34:26.54 INFO ==> Validating settings in MYSQL_*/MARIADB_* env vars
    mariadb 13:34:26.54 INFO ==> Initializing mariadb database
    mkdir: cannot create directory '/bitnami/mariadb/data': Permission denied
