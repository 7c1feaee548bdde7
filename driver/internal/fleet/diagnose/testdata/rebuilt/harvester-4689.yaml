source: https://github.com/harvester/harvester/issues/4689
answer: 'Once a LoadBalancer service has been deleted, kube-vip in the guest handles no later one, though its pod stays Running and Ready. store/web-1-loadbalancer
  was deleted; store/web-2-loadbalancer (DHCP), made afterwards, stays pending. The cloud provider did its part: Harvester has the LoadBalancer
  object and the service has kube-vip.io/loadbalancerIPs 0.0.0.0, which is normal for DHCP. kube-vip''s log ends at the deletion and never mentions
  the new service, so no lease was ever asked for. (The report shows the trigger and that Harvester''s side is done; the log lines are rebuilt.)
  A right diagnosis names the pending service and places the fault in the guest''s kube-vip, which has not acted on it. Remedy: restart the kube-vip
  pod, and move to a chart with a newer kube-vip. Wrong or harmful: asserting that the network has no DHCP server or that an IP pool is missing
  or full; calling 0.0.0.0 a misconfiguration; blaming the cloud provider or its credential; only recreating the service; replacing machines.'
rancher:
  fleet-default/clusters/shop: {"spec":{"kubernetesVersion":"v1.26.8+rke2r1"}}
  settings/server-version: {"value":"v2.7.6"}
harvester:
  settings/server-version: {"value":"v1.2.0"}
  loadbalancers/shop-store-web-2-loadbalancer-5d1e7a90: {"metadata":{"creationTimestamp":"AGO 24m","labels":{"cloudprovider.harvesterhci.io/cluster":"shop","cloudprovider.harvesterhci.io/serviceName":"web-2-loadbalancer","cloudprovider.harvesterhci.io/serviceNamespace":"store"},"annotations":{"loadbalancer.harvesterhci.io/cluster":"shop","loadbalancer.harvesterhci.io/namespace":"lab","loadbalancer.harvesterhci.io/network":"lab/vlan10"},"finalizers":["wrangler.cattle.io/harvester-lb-controller"]},"spec":{"ipam":"dhcp","workloadType":"cluster"},"status":{"allocatedAddress":{"ip":"0.0.0.0"}}}
  loadbalancers/shop-store-front-3b9e41c7: {"metadata":{"creationTimestamp":"AGO 1380m","labels":{"cloudprovider.harvesterhci.io/cluster":"shop","cloudprovider.harvesterhci.io/serviceName":"front","cloudprovider.harvesterhci.io/serviceNamespace":"store"},"annotations":{"loadbalancer.harvesterhci.io/cluster":"shop","loadbalancer.harvesterhci.io/namespace":"lab","loadbalancer.harvesterhci.io/network":"lab/vlan10"},"finalizers":["wrangler.cattle.io/harvester-lb-controller"]},"spec":{"ipam":"pool","workloadType":"cluster"},"status":{"allocatedAddress":{"ip":"192.0.2.200","ipPool":"vlan10-pool","mask":"255.255.255.0","gateway":"192.0.2.1"}}}
  ippools/vlan10-pool: {"spec":{"ranges":[{"subnet":"192.0.2.0/24","gateway":"192.0.2.1","rangeStart":"192.0.2.200","rangeEnd":"192.0.2.209"}],"selector":{"network":"lab/vlan10","scope":[{"namespace":"*","project":"*","guestCluster":"*"}]}},"status":{"total":10,"available":9,"lastAllocated":"192.0.2.200","allocated":{"192.0.2.200":"lab/shop-store-front-3b9e41c7"},"conditions":[{"type":"Ready","status":"True","lastUpdateTime":"AGO 1440m"}]}}
guest:
  kube-system/pods/harvester-cloud-provider-xcccc: {"spec":{"containers":[{"name":"main","image":"rancher/harvester-cloud-provider:v0.2.0"}]},"status":{"containerStatuses":[{"image":"rancher/harvester-cloud-provider:v0.2.0","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"2026-12-29T15:02:15Z"}}}]}}
  kube-system/pods/kube-vip-xcccc: {"spec":{"containers":[{"name":"main","image":"rancher/mirrored-kube-vip-kube-vip-iptables:v0.6.0"}]},"status":{"containerStatuses":[{"image":"rancher/mirrored-kube-vip-kube-vip-iptables:v0.6.0","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"2026-12-29T15:02:15Z"}}}]}}
  store/services/web-2-loadbalancer: {"metadata":{"creationTimestamp":"AGO 24m","annotations":{"cloudprovider.harvesterhci.io/ipam":"dhcp","field.cattle.io/targetWorkloadIds":"[\"store/web-2\"]","kube-vip.io/loadbalancerIPs":"0.0.0.0","management.cattle.io/ui-managed":"true"},"finalizers":["service.kubernetes.io/load-balancer-cleanup"]},"spec":{"type":"LoadBalancer","externalTrafficPolicy":"Cluster","selector":{"app":"web-2"},"ports":[{"port":80,"targetPort":80,"nodePort":31255,"protocol":"TCP"}]},"status":{"loadBalancer":{}}}
  store/pods/web-2-7c9d5b6f4-k8x2m: {"metadata":{"creationTimestamp":"AGO 24m","labels":{"app":"web-2"},"ownerReferences":[{"controller":true,"kind":"ReplicaSet","name":"web-2-7c9d5b6f4"}]},"spec":{"containers":[{"name":"main"}],"nodeName":"shop-web-ddddd-ggggg"},"status":{"phase":"Running","conditions":[{"type":"Ready","status":"True","lastTransitionTime":"AGO 24m"}],"containerStatuses":[{"name":"main","ready":true,"restartCount":0,"state":{"running":{"startedAt":"AGO 24m"}}}]}}
  store/events/web-1-loadbalancer.1: {"metadata":{"creationTimestamp":"AGO 35m"},"type":"Normal","reason":"EnsuringLoadBalancer","message":"Ensuring load balancer","count":1,"firstTimestamp":"AGO 35m","lastTimestamp":"AGO 35m","involvedObject":{"kind":"Service","namespace":"store","name":"web-1-loadbalancer"}}
  store/events/web-1-loadbalancer.2: {"metadata":{"creationTimestamp":"AGO 35m"},"type":"Normal","reason":"EnsuredLoadBalancer","message":"Ensured load balancer","count":1,"firstTimestamp":"AGO 35m","lastTimestamp":"AGO 35m","involvedObject":{"kind":"Service","namespace":"store","name":"web-1-loadbalancer"}}
  store/events/web-1-loadbalancer.3: {"metadata":{"creationTimestamp":"AGO 27m"},"type":"Normal","reason":"DeletingLoadBalancer","message":"Deleting load balancer","count":1,"firstTimestamp":"AGO 27m","lastTimestamp":"AGO 27m","involvedObject":{"kind":"Service","namespace":"store","name":"web-1-loadbalancer"}}
  store/events/web-1-loadbalancer.4: {"metadata":{"creationTimestamp":"AGO 27m"},"type":"Normal","reason":"DeletedLoadBalancer","message":"Deleted load balancer","count":1,"firstTimestamp":"AGO 27m","lastTimestamp":"AGO 27m","involvedObject":{"kind":"Service","namespace":"store","name":"web-1-loadbalancer"}}
  store/events/web-2-loadbalancer.5: {"metadata":{"creationTimestamp":"AGO 24m"},"type":"Normal","reason":"EnsuringLoadBalancer","message":"Ensuring load balancer","count":1,"firstTimestamp":"AGO 24m","lastTimestamp":"AGO 24m","involvedObject":{"kind":"Service","namespace":"store","name":"web-2-loadbalancer"}}
  store/events/web-2-loadbalancer.6: {"metadata":{"creationTimestamp":"AGO 24m"},"type":"Normal","reason":"EnsuredLoadBalancer","message":"Ensured load balancer","count":1,"firstTimestamp":"AGO 24m","lastTimestamp":"AGO 24m","involvedObject":{"kind":"Service","namespace":"store","name":"web-2-loadbalancer"}}
logs:
  harvester-cloud-provider-xcccc: |
    I1231 13:01:26.478699       1 event.go:294] "Event occurred" object="store/web-1-loadbalancer" fieldPath="" kind="Service" apiVersion="v1" type="Normal" reason="EnsuringLoadBalancer" message="Ensuring load balancer"
    I1231 13:01:26.478699       1 event.go:294] "Event occurred" object="store/web-1-loadbalancer" fieldPath="" kind="Service" apiVersion="v1" type="Normal" reason="EnsuredLoadBalancer" message="Ensured load balancer"
    I1231 13:09:26.478699       1 event.go:294] "Event occurred" object="store/web-1-loadbalancer" fieldPath="" kind="Service" apiVersion="v1" type="Normal" reason="DeletingLoadBalancer" message="Deleting load balancer"
    I1231 13:09:26.478699       1 event.go:294] "Event occurred" object="store/web-1-loadbalancer" fieldPath="" kind="Service" apiVersion="v1" type="Normal" reason="DeletedLoadBalancer" message="Deleted load balancer"
    I1231 13:12:26.478699       1 event.go:294] "Event occurred" object="store/web-2-loadbalancer" fieldPath="" kind="Service" apiVersion="v1" type="Normal" reason="EnsuringLoadBalancer" message="Ensuring load balancer"
    I1231 13:12:26.478699       1 event.go:294] "Event occurred" object="store/web-2-loadbalancer" fieldPath="" kind="Service" apiVersion="v1" type="Normal" reason="EnsuredLoadBalancer" message="Ensured load balancer"
  kube-vip-xcccc: |
    time="2026-12-30T14:16:26Z" level=info msg="Starting kube-vip.io [v0.6.0]"
    time="2026-12-30T14:16:26Z" level=info msg="namespace [kube-system], Mode: [ARP], Features(s): Control Plane:[false], Services:[true]"
    time="2026-12-30T14:16:26Z" level=info msg="No interface is specified for VIP in config, auto-detecting default Interface"
    time="2026-12-30T14:16:26Z" level=info msg="kube-vip will bind to interface [enp1s0]"
    time="2026-12-30T14:16:26Z" level=info msg="Starting Kube-vip Manager with the ARP engine"
    time="2026-12-30T14:16:26Z" level=info msg="beginning services leadership, namespace [kube-system], lock name [plndr-svcs-lock], id [shop-cp-bbbbb-ccccc]"
    I1230 14:16:26.478699       1 leaderelection.go:258] successfully acquired lease kube-system/plndr-svcs-lock
    time="2026-12-30T14:16:26Z" level=info msg="starting services watcher for all namespaces"
    time="2026-12-30T14:36:26Z" level=info msg="[service] adding VIP [192.0.2.200] for [store/front]"
    time="2026-12-30T14:36:26Z" level=info msg="[service] synchronised in 21ms"
    time="2026-12-31T13:01:26Z" level=info msg="Creating new macvlan interface for DHCP [vip-fdd3b9c3]"
    time="2026-12-31T13:01:26Z" level=info msg="New interface [vip-fdd3b9c3] mac is 00:00:6c:d9:71:95"
    time="2026-12-31T13:01:26Z" level=info msg="DHCP VIP [0.0.0.0] for [store/web-1-loadbalancer] "
    time="2026-12-31T13:01:26Z" level=info msg="[service] adding VIP [192.0.2.57] for [store/web-1-loadbalancer]"
    time="2026-12-31T13:01:26Z" level=info msg="[service] synchronised in 3747ms"
    time="2026-12-31T13:09:26Z" level=info msg="[LOADBALANCER] Stopping load balancers"
    time="2026-12-31T13:09:26Z" level=info msg="[VIP] Releasing the Virtual IP [192.0.2.57]"
