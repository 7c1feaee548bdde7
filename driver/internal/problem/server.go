package problem

// Server is what to advise about one kind of Kubernetes API, where the catalogue's remedies would not do.
type Server struct {
	// KubeconfigOption is how the user names its kubeconfig.
	KubeconfigOption string
	// CAOption is how the user adds a trusted CA for it.
	CAOption string
	// NamespaceAdvice is for a namespace that does not exist.
	NamespaceAdvice string
	remedies        map[Code]string
}

// Harvester is the server that the catalogue's own remedies are written for.
var Harvester = Server{
	KubeconfigOption: "--harvester-kubeconfig-content",
	CAOption:         "--harvester-ca-cert or the kubeconfig's certificate-authority-data",
	NamespaceAdvice:  "Correct --harvester-vm-namespace.",
}

// GuestCluster is a cluster whose nodes are machines.
var GuestCluster = Server{
	KubeconfigOption: "--guest-kubeconfig",
	CAOption:         "the kubeconfig's certificate-authority-data",
	remedies: map[Code]string{
		CredentialRejected: "Download the guest cluster's kubeconfig again.",
		Forbidden:          "Use a kubeconfig that may read the guest cluster's nodes and pods.",
		NotHarvester:       "Set --guest-kubeconfig to the kubeconfig of the guest cluster.",
		ServerUnavailable:  "Run the command again once the guest cluster's API is up.",
	},
}

const (
	passGuestKubeconfig = "Download the cluster's kubeconfig from Rancher, " +
		"and pass it to diagnose with --guest-kubeconfig."
	waitForGuestCluster = "Wait until Rancher shows the cluster as Active, or pass --guest-kubeconfig to diagnose."
)

// GuestThroughRancher is a guest cluster, reached with the kubeconfig that Rancher holds for it.
var GuestThroughRancher = Server{
	CAOption: "Rancher's cacerts setting",
	remedies: map[Code]string{
		CredentialRejected: passGuestKubeconfig,
		Forbidden:          passGuestKubeconfig,
		NotHarvester:       passGuestKubeconfig,
		ServerUnavailable:  waitForGuestCluster,
		OutOfTime:          waitForGuestCluster,
	},
}

// Rancher is the cluster that Rancher runs in.
var Rancher = Server{
	KubeconfigOption: "--rancher-kubeconfig",
	CAOption:         "the kubeconfig's certificate-authority-data",
	remedies: map[Code]string{
		InvalidKubeconfig:  "Download the kubeconfig of Rancher's local cluster again.",
		CredentialRejected: "Download the kubeconfig of Rancher's local cluster again.",
		Forbidden:          "Use a kubeconfig with the rights that package/roles.yaml lists for this command.",
		NotHarvester:       "Set --rancher-kubeconfig to the kubeconfig of the cluster that Rancher runs in.",
		ServerUnavailable:  "Run the command again once Rancher's cluster is up.",
		OutOfTime:          "Run the command again.",
	},
}

// New describes a fault of this server.
func (s Server) New(code Code, format string, args ...any) *Problem {
	p := New(code, format, args...)
	if remedy, differs := s.remedies[code]; differs {
		p.Remedy = remedy
	}
	return p
}
