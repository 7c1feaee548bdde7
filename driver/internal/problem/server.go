package problem

// Server is what to advise about one kind of Kubernetes API, where the catalogue's remedies would not do.
type Server struct {
	// CAOption is how the user adds a trusted CA for it.
	CAOption string
	// NamespaceAdvice is for a namespace that does not exist.
	NamespaceAdvice string
	remedies        map[Code]string
}

// Harvester is the server that the catalogue's own remedies are written for.
var Harvester = Server{
	CAOption:        "--harvester-ca-cert or the kubeconfig's certificate-authority-data",
	NamespaceAdvice: "Check --harvester-vm-namespace.",
}

// GuestCluster is a cluster whose nodes are machines.
var GuestCluster = Server{
	CAOption: "the kubeconfig's certificate-authority-data",
	remedies: map[Code]string{
		CredentialRejected: "Download the guest cluster's kubeconfig again.",
		Forbidden:          "Use a kubeconfig that may read the guest cluster's nodes and pods.",
		NotHarvester:       "Check that the kubeconfig points at the guest cluster.",
		ServerUnavailable:  "Check that the guest cluster's API is up, then try again.",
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
