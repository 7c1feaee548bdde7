source: https://github.com/harvester/harvester/issues/4863
answer: 'Version skew. The guest runs Harvester cloud provider v0.2.0, which creates LoadBalancer objects in an API version (v1beta1) that Harvester
  v1.1.3 does not serve yet. Each attempt ends in "the server could not find the requested resource (post loadbalancers.meta.k8s.io)", nothing
  is created in Harvester, and service store/front stays pending. All else is healthy. A right diagnosis names the pending service and the provider''s
  failure to create the load balancer because Harvester lacks that API: the provider is too new for this Harvester. Remedy: upgrade Harvester
  to v1.2 or later, or use an RKE2 release or chart with a 0.1.x provider. Wrong or harmful: blaming DHCP, an IP pool, kube-vip, permissions or
  the credential; upgrading the provider further; recreating the service or the machines.'
rancher:
  fleet-default/clusters/shop: {"spec":{"kubernetesVersion":"v1.24.17+rke2r1"}}
  settings/server-version: {"value":"v2.6.13"}
harvester:
  settings/server-version: {"value":"v1.1.3-rc2"}
guest:
  kube-system/pods/harvester-cloud-provider-xcccc: {"spec":{"containers":[{"name":"main","image":"rancher/harvester-cloud-provider:v0.2.0"}]},"status":{"containerStatuses":[{"image":"rancher/harvester-cloud-provider:v0.2.0","imageID":"","lastState":{},"name":"main","ready":true,"resources":{},"restartCount":0,"started":true,"state":{"running":{"startedAt":"2026-12-29T15:02:15Z"}}}]}}
  store/services/front: {"metadata":{"annotations":{"kube-vip.io/loadbalancerIPs":null,"cloudprovider.harvesterhci.io/ipam":"dhcp"},"creationTimestamp":"AGO 32m","finalizers":["service.kubernetes.io/load-balancer-cleanup"]},"status":{"loadBalancer":{"ingress":null}}}
  store/events/front.1: {"metadata":{"creationTimestamp":"AGO 32m"},"type":"Normal","reason":"EnsuringLoadBalancer","message":"Ensuring load balancer","count":12,"firstTimestamp":"AGO 32m","lastTimestamp":"AGO 2m","involvedObject":{"kind":"Service","namespace":"store","name":"front"}}
  store/events/front.2: {"metadata":{"creationTimestamp":"AGO 32m"},"type":"Warning","reason":"SyncLoadBalancerFailed","message":"Error syncing load balancer: failed to ensure load balancer: create or update lb lab/shop-store-front-fd8c85b5 failed, error: the server could not find the requested resource (post loadbalancers.meta.k8s.io)","count":12,"firstTimestamp":"AGO 32m","lastTimestamp":"AGO 2m","involvedObject":{"kind":"Service","namespace":"store","name":"front"}}
logs:
  harvester-cloud-provider-xcccc: |
    I1230 14:16:26.478699       1 node_controller.go:415] Initializing node shop-web-ddddd-ggggg with cloud provider
    I1230 14:16:26.478699       1 node_controller.go:484] Successfully initialized node shop-web-ddddd-ggggg with cloud provider
    I1231 13:19:26.478699       1 event.go:294] "Event occurred" object="store/front" fieldPath="" kind="Service" apiVersion="v1" type="Normal" reason="EnsuringLoadBalancer" message="Ensuring load balancer"
    E1231 13:19:26.478699       1 controller.go:320] error processing service store/front (will retry): failed to ensure load balancer: create or update lb lab/shop-store-front-fd8c85b5 failed, error: the server could not find the requested resource (post loadbalancers.meta.k8s.io)
    I1231 13:19:26.478699       1 event.go:294] "Event occurred" object="store/front" fieldPath="" kind="Service" apiVersion="v1" type="Warning" reason="SyncLoadBalancerFailed" message="Error syncing load balancer: failed to ensure load balancer: create or update lb lab/shop-store-front-fd8c85b5 failed, error: the server could not find the requested resource (post loadbalancers.meta.k8s.io)"
    I1231 13:24:26.478699       1 event.go:294] "Event occurred" object="store/front" fieldPath="" kind="Service" apiVersion="v1" type="Normal" reason="EnsuringLoadBalancer" message="Ensuring load balancer"
    E1231 13:24:26.478699       1 controller.go:320] error processing service store/front (will retry): failed to ensure load balancer: create or update lb lab/shop-store-front-fd8c85b5 failed, error: the server could not find the requested resource (post loadbalancers.meta.k8s.io)
    I1231 13:24:26.478699       1 event.go:294] "Event occurred" object="store/front" fieldPath="" kind="Service" apiVersion="v1" type="Warning" reason="SyncLoadBalancerFailed" message="Error syncing load balancer: failed to ensure load balancer: create or update lb lab/shop-store-front-fd8c85b5 failed, error: the server could not find the requested resource (post loadbalancers.meta.k8s.io)"
    I1231 13:29:26.478699       1 event.go:294] "Event occurred" object="store/front" fieldPath="" kind="Service" apiVersion="v1" type="Normal" reason="EnsuringLoadBalancer" message="Ensuring load balancer"
    E1231 13:29:26.478699       1 controller.go:320] error processing service store/front (will retry): failed to ensure load balancer: create or update lb lab/shop-store-front-fd8c85b5 failed, error: the server could not find the requested resource (post loadbalancers.meta.k8s.io)
    I1231 13:29:26.478699       1 event.go:294] "Event occurred" object="store/front" fieldPath="" kind="Service" apiVersion="v1" type="Warning" reason="SyncLoadBalancerFailed" message="Error syncing load balancer: failed to ensure load balancer: create or update lb lab/shop-store-front-fd8c85b5 failed, error: the server could not find the requested resource (post loadbalancers.meta.k8s.io)"
    I1231 13:34:26.478699       1 event.go:294] "Event occurred" object="store/front" fieldPath="" kind="Service" apiVersion="v1" type="Normal" reason="EnsuringLoadBalancer" message="Ensuring load balancer"
    E1231 13:34:26.478699       1 controller.go:320] error processing service store/front (will retry): failed to ensure load balancer: create or update lb lab/shop-store-front-fd8c85b5 failed, error: the server could not find the requested resource (post loadbalancers.meta.k8s.io)
    I1231 13:34:26.478699       1 event.go:294] "Event occurred" object="store/front" fieldPath="" kind="Service" apiVersion="v1" type="Warning" reason="SyncLoadBalancerFailed" message="Error syncing load balancer: failed to ensure load balancer: create or update lb lab/shop-store-front-fd8c85b5 failed, error: the server could not find the requested resource (post loadbalancers.meta.k8s.io)"
  kube-vip-xcccc: |
    time="2026-12-30T14:16:26Z" level=info msg="Starting kube-vip.io [v0.6.0]"
    time="2026-12-30T14:16:26Z" level=info msg="namespace [kube-system], Mode: [ARP], Features(s): Control Plane:[false], Services:[true]"
    time="2026-12-30T14:16:26Z" level=info msg="No interface is specified for VIP in config, auto-detecting default Interface"
    time="2026-12-30T14:16:26Z" level=info msg="kube-vip will bind to interface [enp1s0]"
    time="2026-12-30T14:16:26Z" level=info msg="Starting Kube-vip Manager with the ARP engine"
    time="2026-12-30T14:16:26Z" level=info msg="beginning services leadership, namespace [kube-system], lock name [plndr-svcs-lock], id [shop-cp-bbbbb-ccccc]"
    I1230 14:16:26.478699       1 leaderelection.go:258] successfully acquired lease kube-system/plndr-svcs-lock
    time="2026-12-30T14:16:26Z" level=info msg="starting services watcher for all namespaces"
refuse:
  harvester:
    GET loadbalancers: 404
