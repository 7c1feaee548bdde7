package problem

import (
	"fmt"
	"strings"
)

// Server holds the wording and remedies for one kind of Kubernetes API. Its remedies override the catalogue's.
type Server struct {
	// Credential is what messages call the source of its token.
	Credential string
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
	Credential:       "the kubeconfig",
	KubeconfigOption: "--harvester-kubeconfig-content",
	CAOption:         "--harvester-ca-cert or the kubeconfig's certificate-authority-data",
	NamespaceAdvice:  "Correct --harvester-vm-namespace.",
}

// HarvesterThrough is a Harvester that is reached with the cloud credential in a known Secret.
func HarvesterThrough(namespace, secret string) Server {
	replace := fmt.Sprintf("as harvester.yaml, and run: docker-machine-driver-harvester rancher credential %s "+
		"--from harvester.yaml", strings.TrimPrefix(namespace+"/"+secret, "cattle-global-data/"))
	download := "Download that Harvester's kubeconfig from Rancher's Virtualization Management " + replace

	server := Harvester
	server.Credential = fmt.Sprintf("the cloud credential %s/%s", namespace, secret)
	server.remedies = map[Code]string{
		InvalidKubeconfig:  download,
		CredentialRejected: download,
		ClusterUnknown:     download,
		ClusterForbidden: "Make that user a member of a project in that Harvester. " +
			"Or download another user's kubeconfig " + replace,
	}
	return server
}

// GuestCluster is a cluster whose nodes are machines.
var GuestCluster = Server{
	Credential:       "the guest cluster's kubeconfig",
	KubeconfigOption: "--guest-kubeconfig",
	CAOption:         "the kubeconfig's certificate-authority-data",
	remedies: map[Code]string{
		CredentialRejected: "Download the guest cluster's kubeconfig again.",
		ClusterUnknown:     "Download the guest cluster's kubeconfig again.",
		ClusterForbidden:   "Use the kubeconfig of a member of the guest cluster.",
		Forbidden:          "Use a kubeconfig that may read the guest cluster's nodes and pods.",
		NotHarvester:       "Set --guest-kubeconfig to the kubeconfig of the guest cluster.",
		ServerUnavailable:  "Run the command again once the guest cluster's API is up.",
	},
}

const (
	passGuestKubeconfig = "Download the cluster's kubeconfig from Rancher, and pass it to diagnose with --guest-kubeconfig."
	waitForGuestCluster = "Wait until Rancher shows the cluster as Active, or pass --guest-kubeconfig to diagnose."
)

// GuestThroughRancher is a guest cluster, reached with the kubeconfig that Rancher holds for it.
var GuestThroughRancher = Server{
	Credential: "Rancher's kubeconfig for the guest cluster",
	CAOption:   "Rancher's cacerts setting",
	remedies: map[Code]string{
		CredentialRejected: passGuestKubeconfig,
		ClusterForbidden:   passGuestKubeconfig,
		ClusterUnknown:     passGuestKubeconfig,
		Forbidden:          passGuestKubeconfig,
		NotHarvester:       passGuestKubeconfig,
		ServerUnavailable:  waitForGuestCluster,
		OutOfTime:          waitForGuestCluster,
	},
}

// Rancher is the cluster that Rancher runs in.
var Rancher = Server{
	Credential:       "the kubeconfig",
	KubeconfigOption: "--rancher-kubeconfig",
	CAOption:         "the kubeconfig's certificate-authority-data",
	remedies: map[Code]string{
		InvalidKubeconfig:  "Download the kubeconfig of Rancher's local cluster again.",
		CredentialRejected: "Download the kubeconfig of Rancher's local cluster again.",
		ClusterUnknown:     "Download the kubeconfig of Rancher's local cluster again.",
		ClusterForbidden:   "Use the kubeconfig of a user who has access to Rancher's local cluster.",
		Forbidden:          "Use a kubeconfig with the rights that package/roles.yaml lists for this command.",
		NotHarvester:       "Set --rancher-kubeconfig to the kubeconfig of the cluster that Rancher runs in.",
		ServerUnavailable:  "Run the command again once Rancher's cluster is up.",
		OutOfTime:          "Run the command again.",
	},
}

// New describes a fault of this server.
func (s Server) New(code Code, format string, args ...any) *Problem {
	return s.Readvise(New(code, format, args...))
}

// Readvise gives p this server's own remedy for its code, if there is one.
func (s Server) Readvise(p *Problem) *Problem {
	if remedy, differs := s.remedies[p.Code]; differs {
		p.Remedy = remedy
	}
	return p
}
