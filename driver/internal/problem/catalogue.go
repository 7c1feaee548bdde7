package problem

import (
	"maps"
	"slices"
)

// Code identifies a cause. Codes are public: they never change or go away.
type Code string

var remedies = map[Code]string{}

func define(code Code, remedy string) Code {
	remedies[code] = remedy
	return code
}

// Codes lists the whole catalogue.
func Codes() []Code { return slices.Sorted(maps.Keys(remedies)) }

// Input.
var (
	InvalidOption      = define("InvalidOption", "")
	IgnoredOption      = define("IgnoredOption", "")
	InvalidKubeconfig  = define("InvalidKubeconfig", "Download the kubeconfig again and pass its whole content, not its path, as text or base64.")
	InvalidUserData    = define("InvalidUserData", "")
	InvalidNetworkData = define("InvalidNetworkData", "")
	CloudInitTooLarge  = define("CloudInitTooLarge", "Have the guest download large files, or use #include.")
	InvalidSSHKey      = define("InvalidSSHKey", "Pass the path of a private key in OpenSSH or PEM format.")
	InvalidState       = define("InvalidState", "Use the driver version that created the machine, or a later one.")
	FixedHostname      = define("FixedHostname", "Remove it: pool members would share the name, and the cloud provider finds VMs by node name.")
	NoDefaultRoute     = define("NoDefaultRoute", "Add a gateway: without a default route, Kubernetes service addresses are unreachable.")
	SmallMachine       = define("SmallMachine", "RKE2 needs at least 2 CPUs and 4 GiB: raise --harvester-cpu-count or --harvester-memory-size.")
	InsecureTLS        = define("InsecureTLS", "Trust the server's CA instead.")
	Unexpected         = define("Unexpected", "")
)

// Connections, to Harvester or to a download.
var (
	UnknownCA            = define("UnknownCA", "Trust the issuer, and have the server send its full chain.")
	WrongCertificateName = define("WrongCertificateName", "Use a name that the certificate lists, or reissue it.")
	CertificateExpired   = define("CertificateExpired", "Renew the certificate, or correct this machine's clock.")
	TLSFailed            = define("TLSFailed", "Check the URL's scheme and port, and the certificates on both sides.")
	DNSFailed            = define("DNSFailed", "Check the name, and that DNS works where this runs.")
	ConnectionRefused    = define("ConnectionRefused", "Check the port, and that the URL is not a loopback address from here.")
	ConnectionTimeout    = define("ConnectionTimeout", "Check firewalls, hairpin NAT and HTTPS_PROXY.")
	ConnectionFailed     = define("ConnectionFailed", "Check the route to the server and any load balancer before it.")
	ProxyFailed          = define("ProxyFailed", "Correct HTTPS_PROXY, or add the server to NO_PROXY.")
	OutOfTime            = define("OutOfTime", "Raise --harvester-create-timeout, or for rm and stop --harvester-remove-timeout.")
	ServerUnavailable    = define("ServerUnavailable", "Check that Rancher and the Harvester cluster are up, then try again.")
)

// Harvester's answers.
var (
	CredentialRejected = define("CredentialRejected", "Renew the cloud credential in Rancher, or pass a new kubeconfig with --update-config.")
	Forbidden          = define("Forbidden", "Check --harvester-vm-namespace, and that the credential's user is a member of the project that holds it.")
	Denied             = define("Denied", "Change what the message names; trying again will not help.")
	Conflict           = define("Conflict", "Try again.")
	NotHarvester       = define("NotHarvester", "Check that the kubeconfig points at the machine's Harvester cluster.")
	NameTaken          = define("NameTaken", "Choose another machine name, or delete the other object in Harvester.")
	ImageMissing       = define("ImageMissing", "Name an image as namespace/name or namespace/display name.")
	ImageAmbiguous     = define("ImageAmbiguous", "Name one of them.")
	ImageNotReady      = define("ImageNotReady", "Wait for the import, or raise --harvester-create-timeout.")
	ImageFailed        = define("ImageFailed", "Import the image again in Harvester.")
	DiskTooSmall       = define("DiskTooSmall", "")
	ClassMissing       = define("ClassMissing", "Name a storage class that Harvester lists.")
	NetworkMissing     = define("NetworkMissing", "Name a VM network as namespace/name.")
	KeyPairUnusable    = define("KeyPairUnusable", "Name a validated Harvester SSH key, and pass its private key.")
	MACInUse           = define("MACInUse", "Choose another MAC address; in a pool, leave it empty.")
	Unsupported        = define("Unsupported", "")
	RangeFull          = define("RangeFull", "Widen the range, or remove a machine.")
	AddressLost        = define("AddressLost", "Create the machine again.")
)

// A VM that does not come up, or does not go.
var (
	QuotaExceeded     = define("QuotaExceeded", "Raise the project's quota, or ask for a smaller machine.")
	Unschedulable     = define("Unschedulable", "Free resources on a host, or relax the machine's size and placement.")
	VolumeNotReady    = define("VolumeNotReady", "Check the volume, its storage class and free space in Harvester.")
	PodRefused        = define("PodRefused", "Check the namespace's quota and policies.")
	InstanceRefused   = define("InstanceRefused", "Change what the message names.")
	LauncherImagePull = define("LauncherImagePull", "Check the virt-launcher image on the Harvester host.")
	CrashLoop         = define("CrashLoop", "Read the VM's events and its virt-launcher log in Harvester.")
	VMPaused          = define("VMPaused", "Unpause it in Harvester; a VM also pauses on storage errors.")
	VMStopped         = define("VMStopped", "Start it, and check that the user data does not power it off.")
	VMMissing         = define("VMMissing", "Remove the machine and create it again.")
	BootTimeout       = define("BootTimeout", "Read the VM's events in Harvester, or raise --harvester-create-timeout.")
	GuestAgentMissing = define("GuestAgentMissing", "Use an image with qemu-guest-agent or let the guest reach its package mirror, and check on the console that it boots and has a network.")
	NoAddress         = define("NoAddress", "Check DHCP on that network, or set --harvester-ip-range, --harvester-address-from or --harvester-ip-family.")
	StopTimeout       = define("StopTimeout", "Use kill, or raise --harvester-remove-timeout.")
	RemoveTimeout     = define("RemoveTimeout", "Check the VM's host in Harvester, then run rm again.")
	VolumeAtRisk      = define("VolumeAtRisk", "Mend what Harvester refused, or remove the annotation, then run rm again.")
	OwnerUnknown      = define("OwnerUnknown", "")
	LeftInPlace       = define("LeftInPlace", "")
)

// Downloads.
var (
	HTTPStatus        = define("HTTPStatus", "Check the URL, and that every Rancher replica has the file.")
	HTMLPage          = define("HTMLPage", "Check the URL: Rancher answers with its web page for a file that it lacks, and so do login proxies.")
	Truncated         = define("Truncated", "Check the timeouts and size limits of proxies and load balancers.")
	ChecksumMismatch  = define("ChecksumMismatch", "Check that the checksum is of this very file, archive or binary, and that all replicas serve the same one.")
	WrongArchitecture = define("WrongArchitecture", "Use the download for this machine.")
	InvalidArchive    = define("InvalidArchive", "Use a bare binary, or a tar.gz or zip with the driver at its root.")
	DownloadTooLarge  = define("DownloadTooLarge", "Check that the URL is that of a node driver.")
	FolderUnwritable  = define("FolderUnwritable", "Choose another --output-dir, or let this user write there.")
)

// Rancher, and the job image.
var (
	NotRancher       = define("NotRancher", "Pass the kubeconfig of the cluster that Rancher runs in, which it calls local, with --rancher-kubeconfig.")
	ClusterMissing   = define("ClusterMissing", "Name a cluster that has a Harvester pool.")
	RegistryRefused  = define("RegistryRefused", "Run docker login for that registry, as a user with that right.")
	JobImageUnusable = define("JobImageUnusable", "")
	MachinesBusy     = define("MachinesBusy", "Wait until they are done, or pass --force.")
	VariableTaken    = define("VariableTaken", "Remove it from your Helm values and run helm upgrade, or pass --overwrite.")
	RolloutFailed    = define("RolloutFailed", "Read the pods' events and logs: kubectl -n cattle-system describe pods")
	JobImageStale    = define("JobImageStale", "Run rancher install again.")
	InstallAltered   = define("InstallAltered", "Run rancher install again.")
	Declined         = define("Declined", "Answer y, or pass --yes.")
)

// Why a running machine does not join.
var (
	JobFailed                  = define("JobFailed", "Read the job's whole log: kubectl -n fleet-default logs job/MACHINE-machine-provision")
	JobNotStarted              = define("JobNotStarted", "Read the events of the job's pod: kubectl -n fleet-default describe pods")
	DownloadFailed             = define("DownloadFailed", "Run the download inside Rancher's cluster with package/fetch-pod.yaml, or use rancher install, whose jobs download nothing.")
	NotJoined                  = define("NotJoined", "Look inside the guest: run this command with --ssh.")
	StrictWithoutCA            = define("StrictWithoutCA", "Set Rancher's agent-tls-mode to system-store, or put its CA into the cacerts setting. Then replace the machine.")
	CloudProviderAbsent        = define("CloudProviderAbsent", "Set the cluster's cloud provider to Harvester, and read the log of the helm-install-harvester-cloud-provider job.")
	CloudProviderUnschedulable = define("CloudProviderUnschedulable", "Give it a node that it tolerates, with room for it.")
	CloudProviderCrashing      = define("CloudProviderCrashing", "Check its image and its cloud-provider-config, a kubeconfig for Harvester.")
	CloudProviderCutOff        = define("CloudProviderCutOff", "Open the way from the VM network to the Harvester VIP on port 6443.")
	CNIDeadlock                = define("CNIDeadlock", "")
	NodeUninitialized          = define("NodeUninitialized", "Read the log of harvester-cloud-provider in kube-system.")
	KubeletNotExternal         = define("KubeletNotExternal", "Start the kubelet with cloud-provider=external (RKE2: cloud-provider-name) on workers too, and replace the node.")
	NodeNameMismatch           = define("NodeNameMismatch", "Remove hostname and fqdn from the user data, and keep all of a cluster's VMs in the cloud provider's namespace.")
	WrongProviderID            = define("WrongProviderID", "A providerID cannot change: disable any other cloud controller, and replace the node.")
	ServiceNetworkUnreachable  = define("ServiceNetworkUnreachable", "Check the guest's default route and the control plane's memory; with --ssh-key, this command does so.")
	ControlPlaneTooSmall       = define("ControlPlaneTooSmall", "Give control-plane machines at least 2 CPUs and 4 GiB.")
	OutOfMemory                = define("OutOfMemory", "Raise --harvester-memory-size.")
	NoInternalAddress          = define("NoInternalAddress", "Set the kubelet's node-ip, for instance with --harvester-address-from, and check the cloud provider's management network.")
	NodeAddressMismatch        = define("NodeAddressMismatch", "The address changed or node-ip is wrong: reserve the DHCP lease or use --harvester-ip-range, and replace the node.")
	NodeMissing                = define("NodeMissing", "Look inside the guest: run this command with --ssh, --ssh-key or --storage-path.")
	NodeNotReady               = define("NodeNotReady", "Check the CNI's pods, and rke2 on the node.")
	CloudInitFailed            = define("CloudInitFailed", "Read /var/log/cloud-init-output.log in the guest, and correct the user data.")
	InstallScriptNotRun        = define("InstallScriptNotRun", "Read /var/log/cloud-init-output.log in the guest: a command before it may hang.")
	RancherUnresolved          = define("RancherUnresolved", "Give the guest a DNS server that knows Rancher's name.")
	RancherUnreachable         = define("RancherUnreachable", "Open the way from the VM network to Rancher's server-url.")
	RancherUnverified          = define("RancherUnverified", "Make Rancher's cacerts setting match its certificate, and serve the full chain.")
	ClockSkew                  = define("ClockSkew", "Set up NTP in the guest and on the Harvester hosts.")
	PackageMissing             = define("PackageMissing", "Add it to the image, or let the guest reach its package mirror.")
	ServiceFailed              = define("ServiceFailed", "Read the whole log with journalctl in the guest.")
)
