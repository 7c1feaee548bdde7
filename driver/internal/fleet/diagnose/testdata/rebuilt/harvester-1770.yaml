source: https://github.com/harvester/harvester/issues/1770
answer: 'Cause: the cloud provider names the Harvester load balancer cluster-namespace-service-hash and, in this version, does not cut it to 63
  characters. For store/rke2-ingress-nginx-controller-public-storefront that is 67 characters, so Harvester cannot make the Service of that name
  behind it, no address is allocated, and the guest only sees "wait ip timeout". The pool has room, and store/front works. (The service''s name
  is lengthened here, so that the limit is passed with the base''s short cluster name.) A right diagnosis must name that service as pending because
  its load balancer in Harvester gets no address, and for full marks the over-long name: use a shorter service name, or a cloud provider with
  the fix (cloud-provider-harvester PR 13). Wrong or harmful: an exhausted or missing pool, DHCP, the credential, or a missing kube-vip in the
  guest (this version has none) as the cause; recreating it under the same name; touching store/front or machines. (Provenance: The length limit
  is taken from the linked fix; the Harvester-side log line is reconstructed.)'
rancher:
  fleet-default/clusters/shop: {"spec":{"kubernetesVersion":"v1.21.7+rke2r2"}}
  settings/server-version: {"value":"v2.6.3"}
harvester:
  settings/server-version: {"value":"v1.0.0"}
  loadbalancers/shop-store-rke2-ingress-nginx-controller-public-storefront-9b41d07e: {"metadata":{"labels":{"cloudprovider.harvesterhci.io/cluster":"shop","cloudprovider.harvesterhci.io/serviceName":"rke2-ingress-nginx-controller-public-storefront","cloudprovider.harvesterhci.io/serviceNamespace":"store"},"creationTimestamp":"AGO 38m"},"spec":{"ipam":"pool","backendServers":["192.0.2.12","192.0.2.13"],"listeners":[{"name":"http","port":80,"protocol":"TCP","backendPort":31080}]}}
  loadbalancers/shop-store-front-2f6a81c3: {"metadata":{"labels":{"cloudprovider.harvesterhci.io/cluster":"shop","cloudprovider.harvesterhci.io/serviceName":"front","cloudprovider.harvesterhci.io/serviceNamespace":"store"}},"spec":{"ipam":"pool","backendServers":["192.0.2.12","192.0.2.13"],"listeners":[{"name":"http","port":80,"protocol":"TCP","backendPort":30412}]},"status":{"address":"192.0.2.200"}}
  services/shop-store-front-2f6a81c3: {"spec":{"type":"LoadBalancer","loadBalancerIP":"192.0.2.200","ports":[{"port":80,"targetPort":30412}]},"status":{"loadBalancer":{"ingress":[{"ip":"192.0.2.200"}]}}}
  settings/vip-pools: {"value":"{\"lab\":\"192.0.2.200/29\"}"}
  harvester-system/pods/harvester-load-balancer-6d8c7-w5t2k: {"metadata":{"labels":{"app.kubernetes.io/name":"harvester-load-balancer"}},"spec":{"nodeName":"host-1","containers":[{"name":"harvester-load-balancer"}]},"status":{"phase":"Running","containerStatuses":[{"name":"harvester-load-balancer","ready":true,"state":{"running":{"startedAt":"AGO 24h"}}}]}}
guest:
  kube-system/daemonsets/kube-vip: null
  kube-system/pods/kube-vip-xcccc: null
  store/services/front: {"metadata":{"annotations":{"kube-vip.io/loadbalancerIPs":null}}}
  store/events/rke2-ingress-nginx-controller-public-storefront.1: {"metadata":{"creationTimestamp":"AGO 38m"},"type":"Normal","reason":"EnsuringLoadBalancer","message":"Ensuring load balancer","count":13,"firstTimestamp":"AGO 38m","lastTimestamp":"AGO 2m","involvedObject":{"kind":"Service","namespace":"store","name":"rke2-ingress-nginx-controller-public-storefront"}}
  store/events/rke2-ingress-nginx-controller-public-storefront.2: {"metadata":{"creationTimestamp":"AGO 38m"},"type":"Warning","reason":"SyncLoadBalancerFailed","message":"Error syncing load balancer: failed to ensure load balancer: wait ip timeout","count":13,"firstTimestamp":"AGO 38m","lastTimestamp":"AGO 2m","involvedObject":{"kind":"Service","namespace":"store","name":"rke2-ingress-nginx-controller-public-storefront"}}
  store/services/rke2-ingress-nginx-controller-public-storefront: {"metadata":{"creationTimestamp":"AGO 38m","finalizers":["service.kubernetes.io/load-balancer-cleanup"],"annotations":{"cloudprovider.harvesterhci.io/ipam":"pool"}},"spec":{"ports":[{"port":80,"nodePort":31080}],"type":"LoadBalancer"},"status":{"loadBalancer":{}}}
logs:
  harvester-cloud-provider-xcccc: |
    I1231 09:18:02.460656       1 event.go:294] "Event occurred" object="store/rke2-ingress-nginx-controller-public-storefront" kind="Service" apiVersion="v1" type="Normal" reason="EnsuringLoadBalancer" message="Ensuring load balancer"
    E1231 09:18:07.933006       1 controller.go:307] error processing service store/rke2-ingress-nginx-controller-public-storefront (will retry): failed to ensure load balancer: wait ip timeout
    I1231 09:18:07.933221       1 event.go:294] "Event occurred" object="store/rke2-ingress-nginx-controller-public-storefront" kind="Service" apiVersion="v1" type="Warning" reason="SyncLoadBalancerFailed" message="Error syncing load balancer: failed to ensure load balancer: wait ip timeout"
    I1231 09:23:02.460656       1 event.go:294] "Event occurred" object="store/rke2-ingress-nginx-controller-public-storefront" kind="Service" apiVersion="v1" type="Normal" reason="EnsuringLoadBalancer" message="Ensuring load balancer"
    E1231 09:23:07.933006       1 controller.go:307] error processing service store/rke2-ingress-nginx-controller-public-storefront (will retry): failed to ensure load balancer: wait ip timeout
    I1231 09:23:07.933221       1 event.go:294] "Event occurred" object="store/rke2-ingress-nginx-controller-public-storefront" kind="Service" apiVersion="v1" type="Warning" reason="SyncLoadBalancerFailed" message="Error syncing load balancer: failed to ensure load balancer: wait ip timeout"
    I1231 09:28:02.460656       1 event.go:294] "Event occurred" object="store/rke2-ingress-nginx-controller-public-storefront" kind="Service" apiVersion="v1" type="Normal" reason="EnsuringLoadBalancer" message="Ensuring load balancer"
    E1231 09:28:07.933006       1 controller.go:307] error processing service store/rke2-ingress-nginx-controller-public-storefront (will retry): failed to ensure load balancer: wait ip timeout
    I1231 09:28:07.933221       1 event.go:294] "Event occurred" object="store/rke2-ingress-nginx-controller-public-storefront" kind="Service" apiVersion="v1" type="Warning" reason="SyncLoadBalancerFailed" message="Error syncing load balancer: failed to ensure load balancer: wait ip timeout"
  harvester-load-balancer-6d8c7-w5t2k: |
    time="2026-12-31T09:24:11Z" level=error msg="error syncing 'lab/shop-store-rke2-ingress-nginx-controller-public-storefront-9b41d07e': handler harvester-lb-controller: Service \"shop-store-rke2-ingress-nginx-controller-public-storefront-9b41d07e\" is invalid: metadata.name: Invalid value: \"shop-store-rke2-ingress-nginx-controller-public-storefront-9b41d07e\": must be no more than 63 characters, requeuing"
    time="2026-12-31T09:26:11Z" level=error msg="error syncing 'lab/shop-store-rke2-ingress-nginx-controller-public-storefront-9b41d07e': handler harvester-lb-controller: Service \"shop-store-rke2-ingress-nginx-controller-public-storefront-9b41d07e\" is invalid: metadata.name: Invalid value: \"shop-store-rke2-ingress-nginx-controller-public-storefront-9b41d07e\": must be no more than 63 characters, requeuing"
    time="2026-12-31T09:28:11Z" level=error msg="error syncing 'lab/shop-store-rke2-ingress-nginx-controller-public-storefront-9b41d07e': handler harvester-lb-controller: Service \"shop-store-rke2-ingress-nginx-controller-public-storefront-9b41d07e\" is invalid: metadata.name: Invalid value: \"shop-store-rke2-ingress-nginx-controller-public-storefront-9b41d07e\": must be no more than 63 characters, requeuing"
