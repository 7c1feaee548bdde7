package problem

// Codes are public: they never change or go away. Each has a meaning and a remedy.
//
// The meaning's first sentence must be clear without the message, since the Provisioning Log shows it alone.
// The remedy is a command to run or a field to change. A code with no remedy gets one where it is raised.
// A sentence that begins with "Without Rancher," is left out of what Rancher shows.

var (
	inputCodes      = &Group{Title: "Input"}
	connectionCodes = &Group{Title: "Connections"}
	answerCodes     = &Group{Title: "Harvester's answers"}
	lifecycleCodes  = &Group{Title: "A VM that does not start, or is not removed"}
	downloadCodes   = &Group{Title: "Downloads"}
	installCodes    = &Group{Title: "Rancher and the install"}
	clusterCodes    = &Group{Title: "A cluster that is stuck or broken"}
)

// Catalogue is every code, in the order of the manual.
var Catalogue = []*Group{
	inputCodes, connectionCodes, answerCodes, lifecycleCodes, downloadCodes, installCodes, clusterCodes,
}

// faultsOfTheWhole are the codes of a pool or cluster as a whole, in spite of which a machine is still created.
var faultsOfTheWhole = []Code{
	SharedByPool, RangeFull, RangeOverlap, CloudProviderConfig, CloudProviderValues, ManagementNetwork,
}

// replaceKubeconfig is for a job, which is not told the name of its cloud credential.
// Rancher's dashboard cannot renew a credential, and a machine keeps naming the one that it was made with.
const replaceKubeconfig = "In Rancher, put it into the machine's cloud credential with rancher credential; diagnose --cluster prints the command. Without Rancher, pass it with --update-config."

// Input.
var (
	InvalidOption = inputCodes.define("InvalidOption",
		"An option has a value that is malformed, past a limit, or in conflict with another option. The message names the option.",
		"")
	IgnoredOption = inputCodes.define("IgnoredOption",
		"An option, key or comment has no effect. This is a warning, and the message names it.",
		"")
	InvalidKubeconfig = inputCodes.define("InvalidKubeconfig",
		"The kubeconfig or cloud credential is missing, broken or incomplete.",
		"Download the kubeconfig again and pass its whole content, not its path, as text or base64.")
	InvalidUserData = inputCodes.define("InvalidUserData",
		"cloud-init or Ignition cannot read the user data. The message names the line. As a warning, it means that the line would be read, but probably not as you meant.",
		"")
	InvalidNetworkData = inputCodes.define("InvalidNetworkData",
		"cloud-init cannot read the network data. The message names the line. As a warning, it means that a tab or an unquoted MAC address may be misread.",
		"")
	CloudInitTooLarge = inputCodes.define("CloudInitTooLarge",
		"The user data and network data are too large for a Kubernetes Secret.",
		"Move large files out of --harvester-user-data: have the guest download them, or use #include.")
	InvalidSSHKey = inputCodes.define("InvalidSSHKey",
		"The SSH private key cannot be read.",
		"Pass the path of a private key in OpenSSH or PEM format.")
	InvalidState = inputCodes.define("InvalidState",
		"The machine's saved state is damaged, or was written by a later release of the driver.",
		"Use the driver version that created the machine, or a later one.")
	FixedHostname = inputCodes.define("FixedHostname",
		"The user data sets hostname or fqdn, so all of the pool's machines get the same name. This is a warning.",
		"Remove it from the user data: pool members would share the name, and the cloud provider finds VMs by node name.")
	NoDefaultRoute = inputCodes.define("NoDefaultRoute",
		"The guest has no default route. Kubernetes service addresses need one, even if it leads nowhere. As a warning, it means that static addresses have no gateway.",
		"Set --harvester-gateway, or the NIC's gateway: without a default route, Kubernetes service addresses are unreachable.")
	NoDNS = inputCodes.define("NoDNS",
		"The guest has no DNS server that knows a name which it needs. As a warning, it means that every NIC has a static address and none has a DNS server.",
		"Set --harvester-dns, the NIC's dns or the DHCP server's option, unless the user data or the image names a DNS server.")
	ManagementNetwork = inputCodes.define("ManagementNetwork",
		"The node's address is not on its first network, which is the only one that the cloud provider reports by default. At create, this is a warning.",
		"In the values of the harvester-cloud-provider chart, add --management-network with the nodes' network to extraArgs.")
	MixedInterfaceNames = inputCodes.define("MixedInterfaceNames",
		"The cluster's machines have, or may get, different names for their NICs on one network. Harvester's load balancer needs one name. This is a warning.",
		"Let a machine without a range or an MTU start first, or set --harvester-ip-range in all of the cluster's pools.")
	SmallMachine = inputCodes.define("SmallMachine",
		"The machine has less than the 2 CPUs and 4 GiB that RKE2 needs. This is a warning.",
		"RKE2 needs at least 2 CPUs and 4 GiB: raise --harvester-cpu-count or --harvester-memory-size.")
	LargeMachine = inputCodes.define("LargeMachine",
		"A size is so large that it was probably meant as MiB. This is a warning.",
		"Sizes are in GiB: write 16 for 16384 MiB.")
	CheckSkipped = inputCodes.define("CheckSkipped",
		"Some checks could not run. This is a warning, given when a pool is saved or its cluster is switched to this driver.",
		"Run doctor.")
	SharedByPool = inputCodes.define("SharedByPool",
		"The pool gives all of its machines something that only one may have, such as a MAC address. For a pool of one machine, this is a warning.",
		"")
	CloudProviderConfig = inputCodes.define("CloudProviderConfig",
		"The cluster's cloud-provider-config is missing, may not be used, or is for another namespace or server.",
		"")
	CloudProviderValues = inputCodes.define("CloudProviderValues",
		"The chart values of the cloud provider or the CSI driver are wrong or missing. The message gives the right values.",
		"")
	OnlyEtcdReplaced = inputCodes.define("OnlyEtcdReplaced",
		"A Terraform plan replaces the only machine that holds the cluster's etcd. This is a warning.",
		"Take an etcd snapshot to S3 first, or scale that pool to three machines.")
	CredentialExpires = inputCodes.define("CredentialExpires",
		"The token in the cloud credential will expire. This is a warning.",
		"Replace the token before then, with one that does not expire if Rancher allows that.")
	InsecureTLS = inputCodes.define("InsecureTLS",
		"A server's certificate is not verified. This is a warning.",
		"Pass the server's CA in --harvester-ca-cert, and remove the insecure setting.")
	Unexpected = inputCodes.define("Unexpected",
		"The driver has met an error that it has no code for.",
		"Turn on the debug log, with --debug or the chart's value debugJobs, try again, and report the output.")
)

// Connections.
var (
	UnknownCA = connectionCodes.define("UnknownCA",
		"A server's certificate is from a CA that is not trusted, or lacks an intermediate certificate.",
		"Pass the issuer's certificate in --harvester-ca-cert, or --ca-cert for fetch, and have the server send its full chain.")
	WrongCertificateName = connectionCodes.define("WrongCertificateName",
		"A server's certificate is for another name.",
		"Put a name that the certificate lists into the URL, or reissue the certificate for this name.")
	CertificateExpired = connectionCodes.define("CertificateExpired",
		"A server's certificate has expired, or is not yet valid.",
		"Renew the certificate, or correct this machine's clock.")
	TLSFailed = connectionCodes.define("TLSFailed",
		"The TLS handshake with a server has failed. The server may speak plain HTTP, or refuse the client certificate.",
		"Correct the URL's scheme and port, or the kubeconfig's client certificate.")
	DNSFailed = connectionCodes.define("DNSFailed",
		"A server's name does not resolve.",
		"Correct the name in the URL, or the DNS server where this runs.")
	ConnectionRefused = connectionCodes.define("ConnectionRefused",
		"A server has refused the connection, so nothing listens on that port.",
		"Correct the URL's host and port. In a job, Rancher's server-url must not be a loopback address.")
	ConnectionTimeout = connectionCodes.define("ConnectionTimeout",
		"A server has not answered in time, or its answer has stalled.",
		"Allow this host and port in the firewall, enable hairpin NAT, or set HTTPS_PROXY.")
	ConnectionFailed = connectionCodes.define("ConnectionFailed",
		"The connection to a server has broken, or there is no route to it.",
		"Correct the route to the server, or the load balancer in front of it.")
	ProxyFailed = connectionCodes.define("ProxyFailed",
		"The HTTP proxy is down, or refuses the connection.",
		"Correct HTTPS_PROXY, or add the server to NO_PROXY.")
	AnswerTooLarge = connectionCodes.define("AnswerTooLarge",
		"A server's answer is larger than the limit for one object or one list.",
		"Correct the URL: it must be that of a Kubernetes API or a registry, with no other server in between.")
	OutOfTime = connectionCodes.define("OutOfTime",
		"Time ran out during a request that had not failed.",
		"Raise --harvester-create-timeout, or for a removal or stop --harvester-remove-timeout.")
	ServerUnavailable = connectionCodes.define("ServerUnavailable",
		`Harvester, or Rancher's proxy in front of it, was unavailable until time ran out. It answered 429 or 5xx, as with "cluster agent disconnected".`,
		"Try again once Rancher shows the Harvester cluster as Active, under Virtualization Management.")
)

// Harvester's answers.
var (
	CredentialRejected = answerCodes.define("CredentialRejected",
		`The token in the cloud credential or kubeconfig has expired, or was revoked. Rancher then answers 401, or 403 for "system:unauthenticated".`,
		"Download a new kubeconfig for Harvester. "+replaceKubeconfig)
	ClusterForbidden = answerCodes.define("ClusterForbidden",
		"The user of the cloud credential or kubeconfig has no access to that Harvester.",
		"Make the user a member of a project in that Harvester, or download another user's kubeconfig. "+replaceKubeconfig)
	ClusterUnknown = answerCodes.define("ClusterUnknown",
		"The cloud credential or kubeconfig names a Harvester that Rancher does not know by that ID. This happens after a Harvester is imported again.",
		"Download that Harvester's kubeconfig again. "+replaceKubeconfig)
	Forbidden = answerCodes.define("Forbidden",
		"The credential's user lacks a right in Harvester, or the namespace is misspelt. As a warning, it means that a network cannot be read.",
		"Correct --harvester-vm-namespace, or make the credential's user a member of the project that holds it.")
	Denied = answerCodes.define("Denied",
		"An admission webhook or the API server's validation has refused the request.",
		"Change the option that sets the field which the message names. To see the VM that is sent, run the render command.")
	Conflict = answerCodes.define("Conflict",
		"A write kept conflicting with another writer's, or KubeVirt has refused a start or restart.",
		"Try again.")
	NotHarvester = answerCodes.define("NotHarvester",
		"The server that answered is not the machine's Harvester.",
		"Set the kubeconfig's server and context to the machine's Harvester cluster.")
	NameTaken = answerCodes.define("NameTaken",
		"Another VM or Secret already has the machine's name.",
		"Choose another machine name. Delete the other object only if you know that no one needs it.")
	ImageMissing = answerCodes.define("ImageMissing",
		"The VM image does not exist in Harvester.",
		"Name an image as namespace/name or namespace/display name.")
	ImageAmbiguous = answerCodes.define("ImageAmbiguous",
		"Several VM images have the display name that was given.",
		"Set imageName to one of those names.")
	ImageNotReady = answerCodes.define("ImageNotReady",
		"Harvester has not finished importing the VM image. This is a warning until time runs out.",
		"Wait for the import, or raise --harvester-create-timeout.")
	ImageFailed = answerCodes.define("ImageFailed",
		"Harvester has failed to import the VM image. As a warning, it means that Harvester once found the backing image missing, a condition that it never clears.",
		"Import the image again in Harvester.")
	DiskTooSmall = answerCodes.define("DiskTooSmall",
		"A disk is smaller than its image. The message gives the smallest size that works.",
		"")
	ClassMissing = answerCodes.define("ClassMissing",
		"The storage class does not exist in Harvester.",
		"Set storageClassName to a class that this lists: kubectl get storageclass")
	NetworkMissing = answerCodes.define("NetworkMissing",
		"The VM network does not exist in Harvester.",
		"Name a VM network as namespace/name.")
	KeyPairUnusable = answerCodes.define("KeyPairUnusable",
		"The Harvester SSH key does not exist, is not validated, or does not match the private key.",
		"Set --harvester-key-pair-name to a validated Harvester SSH key, and --harvester-ssh-private-key-path to its private key.")
	MACInUse = answerCodes.define("MACInUse",
		"Another VM already has the MAC address.",
		"Change macAddress in --harvester-network-info; in a pool, leave it empty.")
	Unsupported = answerCodes.define("Unsupported",
		"This Harvester, Rancher or network cannot do what an option asks for. The message says what to upgrade or remove.",
		"")
	RangeFull = answerCodes.define("RangeFull",
		"The address range has too few free addresses for the pool and its rolling updates.",
		"Widen --harvester-ip-range, or remove a machine. The list command shows how much of each range is used.")
	RangeOverlap = answerCodes.define("RangeOverlap",
		"Two pools can give out the same address, or two machines have the same address. As a warning, it means that this could not be ruled out.",
		"Give the pools ranges that do not overlap. Or put both on one VM network, in whose namespace both credentials may create ConfigMaps.")
	AddressLost = answerCodes.define("AddressLost",
		"The create job stalled for so long that its static address was released.",
		"Create the machine again.")
)

// A VM that does not start, or is not removed.
var (
	QuotaExceeded = lifecycleCodes.define("QuotaExceeded",
		"The project's quota in Harvester has no room for the machine. Harvester halts such a VM permanently, or creates no volume for it.",
		"Raise the project's quota, or lower --harvester-cpu-count, --harvester-memory-size or the disks' sizes.")
	Unschedulable = lifecycleCodes.define("Unschedulable",
		"No Harvester host can run the VM.",
		"Free resources on a host, lower --harvester-cpu-count or --harvester-memory-size, or relax --harvester-spread or --harvester-node-selector.")
	VolumeNotReady = lifecycleCodes.define("VolumeNotReady",
		"A volume of the VM has not been created, bound, cloned or attached.",
		"Read the PVC's events: kubectl -n <namespace> describe pvc")
	PodRefused = lifecycleCodes.define("PodRefused",
		"Harvester's Kubernetes has refused the VM's pod, because of a quota or a policy.",
		"Raise the namespace's quota, or exempt virt-launcher pods from the policy. To see the quota: kubectl -n <namespace> describe quota")
	InstanceRefused = lifecycleCodes.define("InstanceRefused",
		"KubeVirt cannot create the VM's instance. The driver gives up when an admission webhook has denied the instance for 12 s.",
		"Change the option that sets the field which the message names. To see the VM that is sent, run the render command.")
	LauncherImagePull = lifecycleCodes.define("LauncherImagePull",
		"The Harvester host cannot pull the virt-launcher image.",
		"Load the virt-launcher image on that Harvester host. To see its name: kubectl -n <namespace> describe pod -l harvesterhci.io/vmName=<vm>")
	CrashLoop = lifecycleCodes.define("CrashLoop",
		"The VM keeps failing to start. The driver gives up after three failures.",
		"Read the virt-launcher log: kubectl -n <namespace> logs -l harvesterhci.io/vmName=<vm>")
	VMPaused = lifecycleCodes.define("VMPaused",
		"The VM was paused, by a person or by a storage error.",
		"Unpause it in Harvester; a VM also pauses on storage errors.")
	VMStopped = lifecycleCodes.define("VMStopped",
		"The VM was halted or powered off.",
		"Start it in Harvester, and remove any power_state or poweroff from the user data.")
	VMMissing = lifecycleCodes.define("VMMissing",
		"The machine's VM does not exist.",
		"Remove the machine and create it again.")
	BootTimeout = lifecycleCodes.define("BootTimeout",
		"The VM has not started in time.",
		"Raise --harvester-create-timeout, or read the VM's events: kubectl -n <namespace> describe vm <vm>")
	GuestAgentMissing = lifecycleCodes.define("GuestAgentMissing",
		"The VM runs, but its qemu-guest-agent has not connected.",
		"Use an image with qemu-guest-agent, let the guest reach its package mirror, or set --harvester-wait-for=running. To see it boot: virtctl console -n <namespace> <vm>")
	NoAddress = lifecycleCodes.define("NoAddress",
		"The VM has reported no usable IP address. A link-local address does not count.",
		"Run a DHCP server on that network, or set --harvester-ip-range, --harvester-address-from or --harvester-ip-family.")
	StopTimeout = lifecycleCodes.define("StopTimeout",
		"The VM has not stopped in time.",
		"Raise --harvester-remove-timeout. Without Rancher, you can also use kill.")
	RemoveTimeout = lifecycleCodes.define("RemoveTimeout",
		"The VM or its instance still exists, although it was deleted.",
		"Bring back the VM's host, or see what else holds the VM, with kubectl describe vm,vmi. Then retry the removal.")
	VolumeAtRisk = lifecycleCodes.define("VolumeAtRisk",
		"The VM was not deleted, because Harvester would delete someone else's volume with it. Harvester refuses the update of the VM that would prevent this.",
		"Remove from the VM what Harvester's refusal names, often a deleted network, or remove the annotation. Then retry the removal.")
	OwnerUnknown = lifecycleCodes.define("OwnerUnknown",
		"A VM has the machine's name, but nothing shows that it belongs to the machine. The message gives the kubectl annotate command with which you decide.",
		"")
	Interrupted = lifecycleCodes.define("Interrupted",
		"The command was ended by Ctrl-C or SIGTERM.",
		"")
	OutputFailed = lifecycleCodes.define("OutputFailed",
		"The command could not write its results, for example because the disk is full.",
		"Make room there, and run the command again.")
	LeftInPlace = lifecycleCodes.define("LeftInPlace",
		"An object was left in Harvester, because it is not the machine's, is in use, or could not be deleted. This is a warning. Delete the object in Harvester if you no longer need it.",
		"")
)

// Downloads.
var (
	HTTPStatus = downloadCodes.define("HTTPStatus",
		"The download server has answered with an HTTP error, such as 404.",
		"Correct the URL, or wait until every Rancher replica has the file.")
	HTMLPage = downloadCodes.define("HTMLPage",
		"The download server has sent a web page instead of the driver.",
		"Correct the URL: Rancher answers with its web page for a file that it lacks, and so do login proxies.")
	Truncated = downloadCodes.define("Truncated",
		"The download has broken off, or the file is empty.",
		"Raise the timeouts and size limits of the proxy or load balancer in between.")
	ChecksumMismatch = downloadCodes.define("ChecksumMismatch",
		"The downloaded file has the wrong checksum. It is another file, or a cache has cut it short.",
		"Take the checksum of this very file, archive or binary, from the release's sha256sums.txt. All Rancher replicas must serve the same file.")
	WrongArchitecture = downloadCodes.define("WrongArchitecture",
		"The downloaded driver is for another CPU or operating system.",
		"Use the download for this machine.")
	InvalidArchive = downloadCodes.define("InvalidArchive",
		"The downloaded file is not a program, is damaged, or has no driver in its top folder.",
		"Use a bare binary, or a tar.gz or zip with the driver at its root.")
	DownloadTooLarge = downloadCodes.define("DownloadTooLarge",
		"The downloaded file is larger than the limit of fetch.",
		"Correct the URL: it must be that of a node driver.")
	FolderUnwritable = downloadCodes.define("FolderUnwritable",
		"A folder is missing, read-only or full.",
		"Choose another --output-dir, or let this user write there.")
)

// Rancher and the install.
var (
	NotRancher = installCodes.define("NotRancher",
		"The kubeconfig is for a cluster that Rancher does not run in.",
		"Pass the kubeconfig of the cluster that Rancher runs in, which it calls local, with --rancher-kubeconfig.")
	ClusterMissing = installCodes.define("ClusterMissing",
		"Rancher has no cluster of that name with a Harvester pool.",
		"Name a cluster that has a Harvester pool.")
	RegistryRefused = installCodes.define("RegistryRefused",
		"The registry has refused the login, or does not have the image.",
		"Run docker login for that registry, as a user with that right.")
	JobImageUnusable = installCodes.define("JobImageUnusable",
		"Rancher's cluster cannot pull or run the image of the job that creates or removes a machine.",
		"")
	HelmFailed = installCodes.define("HelmFailed",
		"Helm is not installed, has refused the values, or has failed to apply them.",
		"Fix the error that Helm reports, and run the command again.")
	WebhookDown = installCodes.define("WebhookDown",
		"The driver's webhook does not answer, so the jobs of the chosen clusters wait.",
		"Read the events and logs of the pods in the chart's namespace, by default harvester-driver.")
	InstallAltered = installCodes.define("InstallAltered",
		"A part of the driver's chart is missing, or was changed by hand.",
		"Run rancher install again.")
	InstallLost = installCodes.define("InstallLost",
		"The driver's chart is gone, and only the copy of its values is left. This happens when Rancher is restored from its backup.",
		"Run rancher install, which restores the same clusters and values. If you do not want the chart back, run rancher uninstall.")
	VariableTaken = installCodes.define("VariableTaken",
		"Fleet or your own Helm values manage the install, and would undo the command's change.",
		"")
	MachinesBusy = installCodes.define("MachinesBusy",
		"Undoing an earlier release's install now would make Rancher replace the machines that have not joined yet.",
		"Wait until they are done, or pass --force.")
	RolloutFailed = installCodes.define("RolloutFailed",
		"Rancher's new pods did not become ready after an earlier release's install was made or undone.",
		"Read the pods' events and logs: kubectl -n cattle-system describe pods")
	JobImageStale = installCodes.define("JobImageStale",
		"Rancher was upgraded, but still uses the job image of an earlier release's install.",
		"Run rancher install again.")
	Declined = installCodes.define("Declined",
		"The command's question was not answered with yes.",
		"Answer y, or pass --yes.")
)

// A cluster that is stuck or broken.
var (
	JobFailed = clusterCodes.define("JobFailed",
		"Rancher's job to create or remove a machine has failed. The job's output has no code of this driver.",
		"")
	JobNotStarted = clusterCodes.define("JobNotStarted",
		"Rancher's job to create or remove a machine cannot start.",
		"")
	DownloadFailed = clusterCodes.define("DownloadFailed",
		"Rancher's job could not download the node driver. The computer that runs diagnose can download it.",
		"Check that the job's pod reaches the node driver's URL, through any proxy, and that every replica there serves the same file. package/fetch-pod.yaml tests that. Or use rancher install, whose jobs download nothing.")
	NotJoined = clusterCodes.define("NotJoined",
		"A machine has not joined the cluster in the usual time. As a warning, it means that Rancher is adding or removing the machine, which has not yet taken longer than usual.",
		"Look inside the guest: run this command with --ssh.")
	RancherWaiting = clusterCodes.define("RancherWaiting",
		"Rancher has been waiting for longer than usual. It waits for the cluster, for a machine that has joined, or for a removal.",
		"")
	RancherError = clusterCodes.define("RancherError",
		"Rancher or Cluster API reports an error for the cluster, a pool or a machine.",
		"")
	PoolFailing = clusterCodes.define("PoolFailing",
		"The pool does not get its machines: new ones keep failing and being replaced, or none is created.",
		"")
	VMUnhealthy = clusterCodes.define("VMUnhealthy",
		"The VM runs, but KubeVirt reports that the VM or its pod is not healthy.",
		"")
	VolumeStuck = clusterCodes.define("VolumeStuck",
		"A workload's volume is not provisioned, attached, mounted, resized or released. The message says at which step it stops.",
		"")
	LoadBalancerStuck = clusterCodes.define("LoadBalancerStuck",
		"A Service of the type LoadBalancer gets no address, or cannot be updated or deleted.",
		"")
	HostDown = clusterCodes.define("HostDown",
		"A Harvester host does not answer, so its VMs are cut off.",
		`Have an admin of Harvester check the host's power and network, and bring it back. If it is lost, follow "A host is down" in the manual.`)
	GuestUnresponsive = clusterCodes.define("GuestUnresponsive",
		"A guest that used to work has stopped answering, although its VM runs.",
		"Look at its console in Harvester: it may be in emergency mode, or hung.")
	GuestAPIDown = clusterCodes.define("GuestAPIDown",
		"The cluster's Kubernetes API does not answer, although machines have joined the cluster.",
		"Run this command with --ssh, or with --guest-kubeconfig and the kubeconfig on a control-plane node.")
	ComponentUnhealthy = clusterCodes.define("ComponentUnhealthy",
		"A system component of the cluster is not healthy. The message quotes the end of its log.",
		"")
	HelmJobStuck = clusterCodes.define("HelmJobStuck",
		"A job that installs a system component has no pod, or has failed for good.",
		"")
	AddressConflict = clusterCodes.define("AddressConflict",
		"Several machines have the same IP address.",
		"Give each machine an address of its own. With DHCP, empty /etc/machine-id in the image, or set dhcp-identifier to mac in the network data. Then replace the machines, one at a time.")
	CNIAddressMismatch = clusterCodes.define("CNIAddressMismatch",
		"The CNI sends a node's traffic to an address that is not the node's.",
		"Have the CNI take the node's address, and restart its pod on that node. For Calico, set installation.calicoNetwork.nodeAddressAutodetectionV4 to {kubernetes: NodeInternalIP}.")
	StrictWithoutCA = clusterCodes.define("StrictWithoutCA",
		"Rancher's install script stops, because agent-tls-mode is strict and Rancher has no CA to give it.",
		"Set Rancher's agent-tls-mode to system-store, or put its CA into the cacerts setting. Then replace the machine.")
	CNIDeadlock = clusterCodes.define("CNIDeadlock",
		"The CNI and the cloud provider wait for each other. The CNI does not tolerate a taint that only the cloud provider removes, and the cloud provider needs the CNI. The message gives the toleration to add.",
		"")
	CloudProviderAbsent = clusterCodes.define("CloudProviderAbsent",
		"The nodes wait for harvester-cloud-provider, which is not installed.",
		"Set the cluster's cloud provider to Harvester, and read the log of the helm-install-harvester-cloud-provider job.")
	CloudProviderUnschedulable = clusterCodes.define("CloudProviderUnschedulable",
		"The cloud provider's pod has no node to run on.",
		"")
	CloudProviderCrashing = clusterCodes.define("CloudProviderCrashing",
		"The cloud provider keeps crashing, or logs why it fails.",
		"")
	RegistryUnreachable = clusterCodes.define("RegistryUnreachable",
		"The guest cannot reach the registry from which it pulls RKE2's images.",
		"Let the VM network reach the registry, or give the cluster a system-default-registry, a mirror or a proxy that it can reach.")
	CloudProviderCutOff = clusterCodes.define("CloudProviderCutOff",
		"The cloud provider cannot reach Harvester's VIP on port 6443.",
		"Allow TCP port 6443 from the VM network to Harvester's VIP, and check that this is the server in the cluster's cloud-provider-config.")
	NodeUninitialized = clusterCodes.define("NodeUninitialized",
		"The cloud provider has not initialized the node, which therefore keeps its taint.",
		"Read the cloud provider's log: kubectl -n kube-system logs deploy/harvester-cloud-provider")
	KubeletNotExternal = clusterCodes.define("KubeletNotExternal",
		"The node has no provider ID, because its kubelet was started without an external cloud provider.",
		"Start the kubelet with cloud-provider=external (RKE2: cloud-provider-name) on workers too, and replace the node.")
	NodeNameMismatch = clusterCodes.define("NodeNameMismatch",
		"The cloud provider cannot find a VM with the node's name.",
		"Remove hostname and fqdn from the user data, and keep all of a cluster's VMs in the cloud provider's namespace.")
	WrongProviderID = clusterCodes.define("WrongProviderID",
		"The node's providerID does not name its VM. It should be harvester:// followed by the VM's UID.",
		"A providerID cannot change: disable any other cloud controller, and replace the node.")
	ServiceNetworkUnreachable = clusterCodes.define("ServiceNetworkUnreachable",
		"The CNI cannot reach the Kubernetes API at its service address.",
		"")
	ControlPlaneTooSmall = clusterCodes.define("ControlPlaneTooSmall",
		"A control-plane machine has less than 2 CPUs or 4 GiB. This is a warning, unless the machine has run out of memory.",
		"Set the control-plane pool's CPUs to at least 2, and its memory to at least 4 GiB.")
	OutOfMemory = clusterCodes.define("OutOfMemory",
		"A node is short of memory, or has killed processes for lack of it.",
		"Raise the pool's memory.")
	DiskFull = clusterCodes.define("DiskFull",
		"A node is short of disk space.",
		"Free space in the guest, or give the pool a larger root disk.")
	NoInternalAddress = clusterCodes.define("NoInternalAddress",
		"The node has no IP address, or only an external one.",
		"Set --harvester-address-from, and the cloud provider's --management-network, to the network that nodes talk on.")
	NodeAddressMismatch = clusterCodes.define("NodeAddressMismatch",
		"The node has an IP address that its VM does not report.",
		"The address changed or node-ip is wrong: reserve the DHCP lease or use --harvester-ip-range, and replace the node.")
	NodeMissing = clusterCodes.define("NodeMissing",
		"The machine has no node in the cluster.",
		"Look inside the guest: run this command with --ssh, --ssh-key or --storage-path.")
	NodeNotReady = clusterCodes.define("NodeNotReady",
		"The node is not ready, or has another bad condition.",
		"")
	CloudInitFailed = clusterCodes.define("CloudInitFailed",
		"cloud-init reports errors in the guest.",
		"Read /var/log/cloud-init-output.log in the guest, which shows the step that failed.")
	InstallScriptFailed = clusterCodes.define("InstallScriptFailed",
		"Rancher's install script has failed in the guest, or keeps failing.",
		"")
	InstallScriptNotRun = clusterCodes.define("InstallScriptNotRun",
		"Rancher's install script has not run in the guest. Neither rancher-system-agent nor RKE2 or K3s is installed.",
		"Read /var/log/cloud-init-output.log in the guest: a command that comes before the script may hang.")
	RancherUnresolved = clusterCodes.define("RancherUnresolved",
		"The guest cannot resolve Rancher's name.",
		"Set --harvester-dns, or the DHCP server's DNS option, to a server that knows Rancher's name.")
	RancherUnreachable = clusterCodes.define("RancherUnreachable",
		"The guest cannot connect to Rancher, or gets an HTTP error from it.",
		"Allow the host and port of Rancher's server-url from the VM network in the firewall, or set HTTPS_PROXY in the cluster's agent variables.")
	RancherUnverified = clusterCodes.define("RancherUnverified",
		"The guest cannot verify Rancher's certificate.",
		"Make Rancher's cacerts setting match its certificate, and serve the full chain.")
	ClockSkew = clusterCodes.define("ClockSkew",
		"The guest's clock is wrong by more than two minutes.",
		"Add ntp to the user data, and set Harvester's ntp-servers setting.")
	PackageMissing = clusterCodes.define("PackageMissing",
		"The guest lacks a package that a node needs. It is qemu-guest-agent, iptables, apparmor-parser, or the package with the br_netfilter module.",
		"Add it to the image, or let the guest reach its package mirror.")
	ServiceFailed = clusterCodes.define("ServiceFailed",
		"rancher-system-agent, RKE2 or K3s has failed in the guest, or logs why it cannot continue.",
		"")
)
