package problem

// Codes are public: they never change or go away. Each has a meaning, for the manual, and a remedy,
// which is a command to run or a field to change. A code with no remedy gets one where it is raised.

var (
	inputCodes       = &Group{Title: "Input"}
	connectionsCodes = &Group{Title: "Connections"}
	answersCodes     = &Group{Title: "Harvester's answers"}
	lifecycleCodes   = &Group{Title: "A VM that does not come up, or does not go"}
	downloadsCodes   = &Group{Title: "Downloads"}
	installCodes     = &Group{Title: "Rancher, and the install"}
	joiningCodes     = &Group{Title: "A cluster that is stuck or broken"}
)

// Catalogue is every code, in the order of the manual.
var Catalogue = []*Group{
	inputCodes, connectionsCodes, answersCodes, lifecycleCodes, downloadsCodes, installCodes, joiningCodes,
}

// faultsOfTheWhole are those for which Code.StopsCreate is false.
var faultsOfTheWhole = []Code{
	SharedByPool, RangeFull, RangeOverlap, CloudProviderConfig, CloudProviderValues, ManagementNetwork,
}

// Input.
var (
	InvalidOption = inputCodes.define("InvalidOption",
		"A value is malformed, past a limit, or conflicts with another. The message names the option to correct",
		"")
	IgnoredOption = inputCodes.define("IgnoredOption",
		"(warning) The option, key or comment that the message names has no effect",
		"")
	InvalidKubeconfig = inputCodes.define("InvalidKubeconfig",
		"The kubeconfig is absent, broken or incomplete",
		"Download the kubeconfig again and pass its whole content, not its path, as text or base64.")
	InvalidUserData = inputCodes.define("InvalidUserData",
		"cloud-init or Ignition could not read the line that the message names; or (warning) would not read it as "+
			"meant",
		"")
	InvalidNetworkData = inputCodes.define("InvalidNetworkData",
		"cloud-init could not read the line that the message names; or (warning) a tab or an unquoted MAC may be "+
			"misread",
		"")
	CloudInitTooLarge = inputCodes.define("CloudInitTooLarge",
		"The data does not fit a Secret",
		"Move large files out of --harvester-user-data: have the guest download them, or use #include.")
	InvalidSSHKey = inputCodes.define("InvalidSSHKey",
		"The private key cannot be read",
		"Pass the path of a private key in OpenSSH or PEM format.")
	InvalidState = inputCodes.define("InvalidState",
		"The saved state is damaged, or from a later release",
		"Use the driver version that created the machine, or a later one.")
	FixedHostname = inputCodes.define("FixedHostname",
		"(warning) User data sets hostname or fqdn",
		"Remove it from the user data: pool members would share the name, and the cloud provider finds VMs by node "+
			"name.")
	NoDefaultRoute = inputCodes.define("NoDefaultRoute",
		"Static addresses have no gateway (warning), or a guest has no default route. Service addresses need one, "+
			"even one that leads nowhere",
		"Set --harvester-gateway, or the NIC's gateway: without a default route, Kubernetes service addresses are "+
			"unreachable.")
	NoDNS = inputCodes.define("NoDNS",
		"The guest has no DNS server, or none that knows a name it needs; or (warning) every NIC is static, and "+
			"none has one",
		"Set --harvester-dns, the NIC's dns or the DHCP server's option, unless the user data or the image names a "+
			"DNS server.")
	ManagementNetwork = inputCodes.define("ManagementNetwork",
		"The node's address is not on its first network, the only one that the cloud provider reports unasked; a "+
			"warning at create",
		"Add --management-network=NAMESPACE/NETWORK to extraArgs in the values of the harvester-cloud-provider "+
			"chart.")
	MixedInterfaceNames = inputCodes.define("MixedInterfaceNames",
		"(warning) A cluster's machines have, or may get, different names for their NICs on one network",
		"Let a machine without a range or an MTU start first, "+
			"or set --harvester-ip-range in all of the cluster's pools.")
	SmallMachine = inputCodes.define("SmallMachine",
		"(warning) Below RKE2's 2 CPUs and 4 GiB",
		"RKE2 needs at least 2 CPUs and 4 GiB: raise --harvester-cpu-count or --harvester-memory-size.")
	LargeMachine = inputCodes.define("LargeMachine",
		"(warning) A size is so large that it was probably meant as MiB",
		"Sizes are in GiB: write 16 for 16384 MiB.")
	CheckSkipped = inputCodes.define("CheckSkipped",
		"(warning) A pool was saved, or its cluster switched, without some of its checks",
		"Run doctor.")
	SharedByPool = inputCodes.define("SharedByPool",
		"A pool gives all of its machines something that only one may have; a warning if it has only one",
		"")
	CloudProviderConfig = inputCodes.define("CloudProviderConfig",
		"The cluster's cloud-provider-config is missing, may not be used, or is for another namespace or address",
		"")
	CloudProviderValues = inputCodes.define("CloudProviderValues",
		"The values of the cloud provider's or the CSI driver's chart are wrong or lacking. The remedy has the right "+
			"ones",
		"")
	OnlyEtcdReplaced = inputCodes.define("OnlyEtcdReplaced",
		"(warning) A Terraform plan replaces the one machine that holds a cluster's etcd",
		"Take an etcd snapshot to S3 first, or scale that pool to three machines.")
	CredentialExpires = inputCodes.define("CredentialExpires",
		"(warning) The cloud credential holds a token that Rancher lets expire",
		"Replace the token before then, with one that does not expire if Rancher allows that.")
	InsecureTLS = inputCodes.define("InsecureTLS",
		"(warning) A certificate is not verified",
		"Pass the server's CA in --harvester-ca-cert or --ca-cert, and remove the insecure setting.")
	Unexpected = inputCodes.define("Unexpected",
		"A fault that the driver has no name for",
		"Run the command again with --debug, and report its output.")
)

// Connections.
var (
	UnknownCA = connectionsCodes.define("UnknownCA",
		"The issuer is not trusted, or an intermediate is missing",
		"Pass the issuer's certificate in --harvester-ca-cert or --ca-cert, and have the server send its full "+
			"chain.")
	WrongCertificateName = connectionsCodes.define("WrongCertificateName",
		"The certificate is for another name",
		"Put a name that the certificate lists into the URL, or reissue the certificate for this name.")
	CertificateExpired = connectionsCodes.define("CertificateExpired",
		"The certificate has expired, or is not yet valid",
		"Renew the certificate, or correct this machine's clock.")
	TLSFailed = connectionsCodes.define("TLSFailed",
		"Another TLS fault, such as plain HTTP or a refused client certificate",
		"Correct the URL's scheme and port, or the kubeconfig's client certificate. To see the handshake: curl -v "+
			"URL")
	DNSFailed = connectionsCodes.define("DNSFailed",
		"The name does not resolve",
		"Correct the name in the URL, or the DNS server where this runs. To test it: nslookup NAME")
	ConnectionRefused = connectionsCodes.define("ConnectionRefused",
		"Nothing listens there",
		"Correct the URL's host and port. In a job, Rancher's server-url must not be a loopback address.")
	ConnectionTimeout = connectionsCodes.define("ConnectionTimeout",
		"No answer, or a stalled one",
		"Allow this host and port in the firewall, enable hairpin NAT, or set HTTPS_PROXY. To test it: curl -v URL")
	ConnectionFailed = connectionsCodes.define("ConnectionFailed",
		"The connection broke, or there is no route",
		"Correct the route to the server, or the load balancer in front of it. To test it: curl -v URL")
	ProxyFailed = connectionsCodes.define("ProxyFailed",
		"The proxy is down or refuses",
		"Correct HTTPS_PROXY, or add the server to NO_PROXY.")
	AnswerTooLarge = connectionsCodes.define("AnswerTooLarge",
		"A server's answer is past the limit for one object or one list",
		"Correct the URL: it must be that of a Kubernetes API or a registry, with no other server in between.")
	OutOfTime = connectionsCodes.define("OutOfTime",
		"The command's time ran out during a request that had not failed",
		"Raise --harvester-create-timeout, or for rm and stop --harvester-remove-timeout.")
	ServerUnavailable = connectionsCodes.define("ServerUnavailable",
		"The server, or Rancher's proxy, answered 429 or 5xx until time ran out, as with \"cluster agent "+
			"disconnected\"",
		"Run the command again once Rancher shows the Harvester cluster as Active, under Virtualization "+
			"Management.")
)

// replaceKubeconfig is for a job, which is not told the name of its cloud credential.
// Rancher's dashboard cannot renew one, and a machine keeps naming the one that it was made with.
const replaceKubeconfig = "In Rancher, put it into the machine's cloud credential with rancher credential; " +
	"diagnose --cluster prints the command. Without Rancher, pass it with --update-config."

// Harvester's answers.
var (
	CredentialRejected = answersCodes.define("CredentialRejected",
		"The token has expired or was revoked. Rancher then answers 403 for \"system:unauthenticated\", or 401",
		"Download a new kubeconfig for Harvester. "+replaceKubeconfig)
	ClusterForbidden = answersCodes.define("ClusterForbidden",
		"Rancher knows the token's user, who has no access to that cluster",
		"Make the user a member of a project in that Harvester, or download another user's kubeconfig. "+
			replaceKubeconfig)
	ClusterUnknown = answersCodes.define("ClusterUnknown",
		"Rancher has no cluster with the ID in the kubeconfig's URL, as after a Harvester was imported again",
		"Download that Harvester's kubeconfig again. "+replaceKubeconfig)
	Forbidden = answersCodes.define("Forbidden",
		"The user lacks a right, or the namespace is misspelt; or (warning) a network cannot be read",
		"Correct --harvester-vm-namespace, or make the credential's user a member of the project that holds it.")
	Denied = answersCodes.define("Denied",
		"An admission webhook, or the API server's validation, refused the request",
		"Change the option behind the field that the message names. To see the VM that is sent, run the render "+
			"command.")
	Conflict = answersCodes.define("Conflict",
		"Another writer kept getting in between, or KubeVirt refuses this start or restart",
		"Run the command again.")
	NotHarvester = answersCodes.define("NotHarvester",
		"The answer did not come from the machine's Harvester",
		"Set the kubeconfig's server and context to the machine's Harvester cluster.")
	NameTaken = answersCodes.define("NameTaken",
		"Another VM or Secret has the name",
		"Choose another machine name. Delete the other object only if you know that no one needs it.")
	ImageMissing = answersCodes.define("ImageMissing",
		"No such image",
		"Name an image as namespace/name or namespace/display name.")
	ImageAmbiguous = answersCodes.define("ImageAmbiguous",
		"Two images have that display name",
		"Set imageName to one of those names.")
	ImageNotReady = answersCodes.define("ImageNotReady",
		"The import is not done; a warning until time runs out",
		"Wait for the import, or raise --harvester-create-timeout.")
	ImageFailed = answersCodes.define("ImageFailed",
		"The import failed; or (warning) Harvester once missed its backing image, and never clears that",
		"Import the image again in Harvester.")
	DiskTooSmall = answersCodes.define("DiskTooSmall",
		"The disk cannot hold its image. The message gives the least size",
		"")
	ClassMissing = answersCodes.define("ClassMissing",
		"No such storage class",
		"Set storageClassName to a class that this lists: kubectl get storageclass")
	NetworkMissing = answersCodes.define("NetworkMissing",
		"No such VM network",
		"Name a VM network as namespace/name.")
	KeyPairUnusable = answersCodes.define("KeyPairUnusable",
		"The key pair is absent, not validated, or not the private key's",
		"Set --harvester-key-pair-name to a validated Harvester SSH key, and --harvester-ssh-private-key-path to "+
			"its private key.")
	MACInUse = answersCodes.define("MACInUse",
		"The VM that it names has that MAC",
		"Change macAddress in --harvester-network-info; in a pool, leave it empty.")
	Unsupported = answersCodes.define("Unsupported",
		"This Harvester, Rancher or network cannot do what an option asks. The message says what to upgrade or "+
			"remove",
		"")
	RangeFull = answersCodes.define("RangeFull",
		"No address of the range is free, or it has too few for the pool and its rolling updates",
		"Widen --harvester-ip-range, or remove a machine. The list command shows the use of each range.")
	RangeOverlap = answersCodes.define("RangeOverlap",
		"Two pools can give out one address, or two machines have one; or (warning) that could not be ruled out",
		"Give the pools ranges that do not overlap. Or put both on one VM network, in whose namespace both "+
			"credentials may create ConfigMaps.")
	AddressLost = answersCodes.define("AddressLost",
		"The job stalled so long that its address was taken back",
		"Create the machine again.")
)

// A VM that does not come up, or does not go.
var (
	QuotaExceeded = lifecycleCodes.define("QuotaExceeded",
		"The project's quota is too small. Harvester halts such a VM for good, or makes no volume for it",
		"Raise the project's quota, or lower --harvester-cpu-count, --harvester-memory-size or the disks' sizes.")
	Unschedulable = lifecycleCodes.define("Unschedulable",
		"No host fits",
		"Free resources on a host, or lower --harvester-cpu-count or --harvester-memory-size, or relax "+
			"--harvester-spread or --harvester-node-selector.")
	VolumeNotReady = lifecycleCodes.define("VolumeNotReady",
		"A volume was not created, bound, cloned or attached",
		"Read the PVC's events: kubectl -n NAMESPACE describe pvc")
	PodRefused = lifecycleCodes.define("PodRefused",
		"The VM's pod was refused",
		"Raise the namespace's quota, or exempt virt-launcher pods from the policy. To see the quota: kubectl -n "+
			"NAMESPACE describe quota")
	InstanceRefused = lifecycleCodes.define("InstanceRefused",
		"KubeVirt cannot create the VMI; final when an admission webhook has denied it for 12 s",
		"Change the option behind the field that the message names. To see the VM that is sent, run the render "+
			"command.")
	LauncherImagePull = lifecycleCodes.define("LauncherImagePull",
		"The host cannot pull virt-launcher",
		"Load the virt-launcher image on that Harvester host. To see its name: kubectl -n NAMESPACE describe pod "+
			"-l harvesterhci.io/vmName=NAME")
	CrashLoop = lifecycleCodes.define("CrashLoop",
		"The VM fails to start; final after three times",
		"Read the virt-launcher log: kubectl -n NAMESPACE logs -l harvesterhci.io/vmName=NAME")
	VMPaused = lifecycleCodes.define("VMPaused",
		"The VM was paused, by hand or by a storage error",
		"Unpause it in Harvester; a VM also pauses on storage errors.")
	VMStopped = lifecycleCodes.define("VMStopped",
		"The VM was halted or powered off",
		"Start it in Harvester, and remove any power_state or poweroff from the user data.")
	VMMissing = lifecycleCodes.define("VMMissing",
		"The VM does not exist",
		"Remove the machine and create it again.")
	BootTimeout = lifecycleCodes.define("BootTimeout",
		"The VM did not run in time",
		"Raise --harvester-create-timeout, or read the VM's events: kubectl -n NAMESPACE describe vm NAME")
	GuestAgentMissing = lifecycleCodes.define("GuestAgentMissing",
		"The VM runs, but qemu-guest-agent never connected",
		"Use an image with qemu-guest-agent, let the guest reach its package mirror, or set "+
			"--harvester-wait-for=running. To see it boot: virtctl console -n NAMESPACE NAME")
	NoAddress = lifecycleCodes.define("NoAddress",
		"No usable address came, or only a link-local one",
		"Run a DHCP server on that network, or set --harvester-ip-range, --harvester-address-from or "+
			"--harvester-ip-family.")
	StopTimeout = lifecycleCodes.define("StopTimeout",
		"The VM did not stop in time",
		"Use kill, or raise --harvester-remove-timeout.")
	RemoveTimeout = lifecycleCodes.define("RemoveTimeout",
		"The VM, or its VMI, is still there",
		"Bring back the VM's host, or see what else holds the VM, with kubectl describe vm,vmi. Then retry the "+
			"removal.")
	VolumeAtRisk = lifecycleCodes.define("VolumeAtRisk",
		"Harvester would delete another volume with the VM, and refuses the update that prevents it",
		"Remove from the VM what Harvester's refusal names, often a deleted network, or remove the annotation. "+
			"Then retry the removal.")
	OwnerUnknown = lifecycleCodes.define("OwnerUnknown",
		"A VM has the machine's name, and nothing shows whether it is the machine's. The message gives the kubectl "+
			"annotate command that decides",
		"")
	Interrupted = lifecycleCodes.define("Interrupted",
		"A command was ended by Ctrl-C or SIGTERM",
		"")
	OutputFailed = lifecycleCodes.define("OutputFailed",
		"A command could not write its results, as on a full disk",
		"Make room there, and run the command again.")
	LeftInPlace = lifecycleCodes.define("LeftInPlace",
		"(warning) Something stays: it is not the machine's, is in use, or could not be undone. Delete it in "+
			"Harvester if you mean to",
		"")
)

// Downloads.
var (
	HTTPStatus = downloadsCodes.define("HTTPStatus",
		"The server refused, as with 404",
		"Correct the URL, or wait until every Rancher replica has the file.")
	HTMLPage = downloadsCodes.define("HTMLPage",
		"A web page came instead",
		"Correct the URL: Rancher answers with its web page for a file that it lacks, and so do login proxies.")
	Truncated = downloadsCodes.define("Truncated",
		"The transfer broke off, or the file is empty",
		"Raise the timeouts and size limits of the proxy or load balancer in between.")
	ChecksumMismatch = downloadsCodes.define("ChecksumMismatch",
		"Another file came, or only part of one that a cache had cut short",
		"Take the checksum of this very file, archive or binary, from the release's sha256sums.txt. All Rancher "+
			"replicas must serve the same file.")
	WrongArchitecture = downloadsCodes.define("WrongArchitecture",
		"The driver is for another CPU or system",
		"Use the download for this machine.")
	InvalidArchive = downloadsCodes.define("InvalidArchive",
		"The file is no program, is damaged, or lacks the driver at its root",
		"Use a bare binary, or a tar.gz or zip with the driver at its root.")
	DownloadTooLarge = downloadsCodes.define("DownloadTooLarge",
		"The file is past the size limit of fetch",
		"Correct the URL: it must be that of a node driver.")
	FolderUnwritable = downloadsCodes.define("FolderUnwritable",
		"The folder is absent, read-only or full",
		"Choose another --output-dir, or let this user write there.")
)

// Rancher, and the install.
var (
	NotRancher = installCodes.define("NotRancher",
		"The kubeconfig leads to a cluster that Rancher does not run in",
		"Pass the kubeconfig of the cluster that Rancher runs in, which it calls local, with --rancher-kubeconfig.")
	ClusterMissing = installCodes.define("ClusterMissing",
		"No cluster of that name has a Harvester pool",
		"Name a cluster that has a Harvester pool.")
	RegistryRefused = installCodes.define("RegistryRefused",
		"The registry refused the login, or lacks the image",
		"Run docker login for that registry, as a user with that right.")
	JobImageUnusable = installCodes.define("JobImageUnusable",
		"Rancher's cluster cannot pull or run the driver's image",
		"")
	HelmFailed = installCodes.define("HelmFailed",
		"Helm is missing, or has refused the values or failed to apply them",
		"Mend what Helm names, and run the command again.")
	WebhookDown = installCodes.define("WebhookDown",
		"The webhook does not answer, so the chosen clusters' jobs wait",
		"Read the events and logs of the pods in the chart's namespace, by default harvester-driver.")
	InstallAltered = installCodes.define("InstallAltered",
		"A part of the install is missing, or has been changed",
		"Run rancher install again.")
	InstallLost = installCodes.define("InstallLost",
		"Only the copy of the chart's values is left, as after a restore of Rancher from its backup",
		"Run rancher install, which restores the same clusters and values. "+
			"If the chart is to stay away, run rancher uninstall.")
	VariableTaken = installCodes.define("VariableTaken",
		"Fleet or your own Helm values own the install, and would undo a change",
		"")
	MachinesBusy = installCodes.define("MachinesBusy",
		"Undoing an earlier release's install would make Rancher replace machines that have not joined",
		"Wait until they are done, or pass --force.")
	RolloutFailed = installCodes.define("RolloutFailed",
		"Rancher's new pods did not become ready after an earlier release's install was made or undone",
		"Read the pods' events and logs: kubectl -n cattle-system describe pods")
	JobImageStale = installCodes.define("JobImageStale",
		"Rancher was upgraded, and still has the job image of an earlier release's install",
		"Run rancher install again.")
	Declined = installCodes.define("Declined",
		"The question was not answered with yes",
		"Answer y, or pass --yes.")
)

// A cluster that is stuck or broken.
var (
	JobFailed = joiningCodes.define("JobFailed",
		"Rancher's job failed, with no code of this driver's",
		"Read the job's whole log: kubectl -n fleet-default logs job/MACHINE-machine-provision")
	JobNotStarted = joiningCodes.define("JobNotStarted",
		"The job's pod cannot be scheduled or created",
		"Read the events of the job's pod: kubectl -n fleet-default describe pods")
	DownloadFailed = joiningCodes.define("DownloadFailed",
		"The job could not download the driver, and this computer can",
		"See that the job's pod reaches the node driver's URL, through any proxy, and that every replica there "+
			"serves the same file. package/fetch-pod.yaml tries that. Or use rancher install, whose jobs download nothing.")
	NotJoined = joiningCodes.define("NotJoined",
		"Rancher is still waiting for the machine; or (warning) is removing it",
		"Look inside the guest: run this command with --ssh.")
	RancherWaiting = joiningCodes.define("RancherWaiting",
		"Rancher has long been waiting for the cluster, for a machine that has joined it, or for a removal",
		"")
	RancherError = joiningCodes.define("RancherError",
		"Rancher or Cluster API reports an error for the cluster, a pool or a machine",
		"")
	PoolFailing = joiningCodes.define("PoolFailing",
		"A pool's new machines keep failing and being replaced, or it gets none",
		"")
	VMUnhealthy = joiningCodes.define("VMUnhealthy",
		"A VM runs, and KubeVirt reports that it or its pod is not healthy",
		"")
	VolumeStuck = joiningCodes.define("VolumeStuck",
		"A workload's volume is not provisioned, attached, mounted, resized or released. The message says at "+
			"which step it stops",
		"")
	LoadBalancerStuck = joiningCodes.define("LoadBalancerStuck",
		"A Service of the type LoadBalancer gets no address, or cannot be updated or deleted",
		"")
	HostDown = joiningCodes.define("HostDown",
		"A Harvester host does not answer, so its VMs are cut off",
		"Have an admin of Harvester check the host's power and network, and bring it back. If it is lost, follow "+
			"\"A host is down\" in the manual.")
	GuestUnresponsive = joiningCodes.define("GuestUnresponsive",
		"A guest that once worked has stopped answering, though its VM runs",
		"Look at its console in Harvester: it may be in emergency mode, or hung.")
	GuestAPIDown = joiningCodes.define("GuestAPIDown",
		"The guest cluster's API does not answer, though machines have joined it",
		"Run this command with --ssh, or with --guest-kubeconfig and the kubeconfig on a control-plane node.")
	ComponentUnhealthy = joiningCodes.define("ComponentUnhealthy",
		"A system component of the guest cluster is not healthy; the message has its own last words",
		"")
	HelmJobStuck = joiningCodes.define("HelmJobStuck",
		"A job that installs a system component has no pod, or has given up",
		"")
	AddressConflict = joiningCodes.define("AddressConflict",
		"Several machines have one address",
		"Give each its own. With DHCP, empty /etc/machine-id in the image, or set dhcp-identifier to mac in the "+
			"network data. Then replace the machines, one at a time.")
	CNIAddressMismatch = joiningCodes.define("CNIAddressMismatch",
		"The CNI sends a node's traffic to another address than the node's",
		"Have the CNI take the node's address, and restart its pod on that node. For Calico, set "+
			"installation.calicoNetwork.nodeAddressAutodetectionV4 to {kubernetes: NodeInternalIP}.")
	StrictWithoutCA = joiningCodes.define("StrictWithoutCA",
		"Rancher's install script stops: it must verify strictly, and has no CA",
		"Set Rancher's agent-tls-mode to system-store, or put its CA into the cacerts setting. Then replace the "+
			"machine.")
	CNIDeadlock = joiningCodes.define("CNIDeadlock",
		"The CNI does not tolerate the taint that only the cloud provider lifts, and that needs the CNI. The "+
			"message gives the toleration to add",
		"")
	CloudProviderAbsent = joiningCodes.define("CloudProviderAbsent",
		"Nodes wait for harvester-cloud-provider, which is not installed",
		"Set the cluster's cloud provider to Harvester, and read the log of the "+
			"helm-install-harvester-cloud-provider job.")
	CloudProviderUnschedulable = joiningCodes.define("CloudProviderUnschedulable",
		"The cloud provider has no node to run on",
		"")
	CloudProviderCrashing = joiningCodes.define("CloudProviderCrashing",
		"The cloud provider does not stay up, or logs why it fails",
		"")
	RegistryUnreachable = joiningCodes.define("RegistryUnreachable",
		"The guest cannot reach the registry from which a node pulls RKE2's images",
		"Let the VM network reach it, or give the cluster a system-default-registry, a mirror or a proxy that it can.")
	CloudProviderCutOff = joiningCodes.define("CloudProviderCutOff",
		"The cloud provider cannot reach Harvester's VIP on port 6443",
		"Allow TCP port 6443 from the VM network to Harvester's VIP, and check that this is the server in the "+
			"cluster's cloud-provider-config.")
	NodeUninitialized = joiningCodes.define("NodeUninitialized",
		"The node keeps the cloud provider's taint",
		"Read the cloud provider's log: kubectl -n kube-system logs deploy/harvester-cloud-provider")
	KubeletNotExternal = joiningCodes.define("KubeletNotExternal",
		"The kubelet never asked for a provider ID",
		"Start the kubelet with cloud-provider=external (RKE2: cloud-provider-name) on workers too, and replace "+
			"the node.")
	NodeNameMismatch = joiningCodes.define("NodeNameMismatch",
		"The cloud provider cannot find the node's VM by its name",
		"Remove hostname and fqdn from the user data, and keep all of a cluster's VMs in the cloud provider's "+
			"namespace.")
	WrongProviderID = joiningCodes.define("WrongProviderID",
		"The node's providerID is not harvester:// and the VM's UID",
		"A providerID cannot change: disable any other cloud controller, and replace the node.")
	ServiceNetworkUnreachable = joiningCodes.define("ServiceNetworkUnreachable",
		"The CNI cannot reach the Kubernetes service",
		"")
	ControlPlaneTooSmall = joiningCodes.define("ControlPlaneTooSmall",
		"A control-plane machine is below 2 CPUs or 4 GiB. It is a warning unless the machine has run out of "+
			"memory",
		"Set the control-plane pool's CPUs to at least 2, and its memory to at least 4 GiB.")
	OutOfMemory = joiningCodes.define("OutOfMemory",
		"Memory pressure, or OOM kills",
		"Raise the pool's memory.")
	DiskFull = joiningCodes.define("DiskFull",
		"A node is short of disk space",
		"Free space in the guest, or give the pool a larger root disk.")
	NoInternalAddress = joiningCodes.define("NoInternalAddress",
		"The node has no address, or only an external one",
		"Set --harvester-address-from, and the cloud provider's --management-network, to the network that nodes "+
			"talk on.")
	NodeAddressMismatch = joiningCodes.define("NodeAddressMismatch",
		"The VM does not report the node's address",
		"The address changed or node-ip is wrong: reserve the DHCP lease or use --harvester-ip-range, and replace "+
			"the node.")
	NodeMissing = joiningCodes.define("NodeMissing",
		"The machine has no node",
		"Look inside the guest: run this command with --ssh, --ssh-key or --storage-path.")
	NodeNotReady = joiningCodes.define("NodeNotReady",
		"The node is not ready, or has another bad condition",
		"")
	CloudInitFailed = joiningCodes.define("CloudInitFailed",
		"cloud-init reports errors",
		"Read /var/log/cloud-init-output.log in the guest, which shows the step that failed.")
	InstallScriptFailed = joiningCodes.define("InstallScriptFailed",
		"Rancher's install script has failed in the guest, or keeps failing",
		"")
	InstallScriptNotRun = joiningCodes.define("InstallScriptNotRun",
		"Neither rancher-system-agent nor RKE2 or K3s is installed",
		"Read /var/log/cloud-init-output.log in the guest: a command before it may hang.")
	RancherUnresolved = joiningCodes.define("RancherUnresolved",
		"The guest cannot resolve Rancher's name",
		"Set --harvester-dns, or the DHCP server's DNS option, to a server that knows Rancher's name.")
	RancherUnreachable = joiningCodes.define("RancherUnreachable",
		"The guest cannot connect to Rancher, or gets an HTTP error from it",
		"Allow the host and port of Rancher's server-url from the VM network in the firewall, or set HTTPS_PROXY "+
			"in the cluster's agent variables.")
	RancherUnverified = joiningCodes.define("RancherUnverified",
		"The guest cannot verify Rancher's certificate",
		"Make Rancher's cacerts setting match its certificate, and serve the full chain.")
	ClockSkew = joiningCodes.define("ClockSkew",
		"The guest's clock is over two minutes off",
		"Add ntp to the user data, and set Harvester's ntp-servers setting.")
	PackageMissing = joiningCodes.define("PackageMissing",
		"qemu-guest-agent, iptables, apparmor-parser or the package with br_netfilter is missing",
		"Add it to the image, or let the guest reach its package mirror.")
	ServiceFailed = joiningCodes.define("ServiceFailed",
		"rancher-system-agent, RKE2 or K3s failed, or logs why it cannot go on",
		"")
)
