// Package credential verifies a new kubeconfig, and puts it into one of Rancher's cloud credentials.
package credential

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/retry"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Renewal is a change that has been verified, and not yet made.
type Renewal struct {
	Ref spec.Ref
	// Clusters have only the pools and machines that use the credential.
	Clusters []*fleet.Cluster
	// Server is Harvester's URL. Evidence shows that it is the same Harvester as before, and may be empty.
	Server, Evidence string
	// Removals are the failed removals of the machines that use this credential.
	Removals []retry.Stuck
	Warnings problem.List

	fleet      *fleet.Fleet
	credential *fleet.Credential
	// present is nil if the Secret does not exist.
	present    *corev1.Secret
	kubeconfig []byte
}

// Prove verifies the kubeconfig in saved for the named credential, and changes nothing. f is the whole fleet.
func Prove(ctx context.Context, f *fleet.Fleet, name string, saved []byte) (r *Renewal, err error) {
	r = &Renewal{fleet: f}
	if r.kubeconfig, err = readKubeconfig(saved); err != nil {
		return nil, err
	}
	stuck, err := retry.Find(ctx, f, nil)
	if err != nil {
		return nil, err
	}
	all, _ := f.AllCredentials(ctx) // Unused credentials matter only for a warning.
	if err := r.find(ctx, name, all, stuck); err != nil {
		return nil, err
	}
	before := harvesterRecord{id: r.credential.HarvesterID, server: kube.ServerOf(r.credential.Access.Kubeconfig)}
	f.TryWith(ctx, r.credential, r.kubeconfig)
	if problem.Is(r.credential.Err, problem.CredentialRejected) {
		return nil, problem.New(problem.CredentialRejected, "the token in the file given with --from was rejected, so nothing was changed").
			Advise("Download a new kubeconfig from Rancher's Virtualization Management.")
	} else if r.credential.Err != nil {
		failure := problem.From(r.credential.Err)
		failure.Seen = "with the kubeconfig given with --from, " + failure.Seen
		return nil, failure
	}
	r.Server = r.credential.Server()
	if r.Evidence, err = r.proveSameHarvester(ctx, before); err != nil {
		return nil, err
	}
	r.warnOfToken(all)
	return r, r.proveRights(ctx)
}

// readKubeconfig keeps only the current context of a file that has other users' tokens too.
func readKubeconfig(saved []byte) ([]byte, error) {
	text, err := decode.Text(saved)
	if err != nil {
		return nil, problem.New(problem.InvalidKubeconfig, "the file given with --from %v", err)
	}
	text = decode.Document(string(text))
	file, err := kube.ParseKubeconfig(text, fromFile)
	switch {
	case err != nil:
		return nil, err
	case len(file.Clusters) == 0: // With an empty kubeconfig, connecting would use this computer's own.
		return nil, problem.New(problem.InvalidKubeconfig, "the file given with --from is empty, or names no cluster")
	case len(file.AuthInfos) < 2:
		return text, nil
	}
	if clientcmdapi.MinifyConfig(file) != nil {
		return nil, problem.New(problem.InvalidKubeconfig, "the file given with --from has several users, and no current-context").
			Advise("Give the file that Rancher's Virtualization Management offers for that Harvester.")
	}
	return clientcmd.Write(*file)
}

var fromFile = problem.Server{Credential: "the file given with --from", KubeconfigOption: "--from"}

// find looks up the credential and what uses it. It refuses an unknown, unused name, which is probably a typo.
func (r *Renewal) find(ctx context.Context, name string, all []*fleet.Credential, stuck []retry.Stuck) (err error) {
	r.Ref = rancher.CredentialNamed(name)
	var known []string
	for _, c := range all {
		if known = append(known, c.Ref.Name); c.Ref == r.Ref {
			r.credential = c
		}
	}
	if i := slices.Index(known, name); r.credential == nil && i >= 0 { // It is in its cluster's workspace.
		r.credential, r.Ref = all[i], all[i].Ref
	}
	for _, c := range r.fleet.All {
		part := c.Within(func(place fleet.Place) bool { return place.Credential == r.credential })
		if len(part.Pools) > 0 {
			r.Clusters = append(r.Clusters, part)
		}
	}
	r.Removals = slices.DeleteFunc(stuck, func(s retry.Stuck) bool { return !s.Removes || s.Credential != r.Ref })
	if r.present, err = r.fleet.Server.Secrets(r.Ref.Namespace).Get(ctx, r.Ref.Name); err != nil {
		return err
	}
	if len(r.Clusters)+len(r.Removals) == 0 && (r.present == nil || !rancher.IsHarvesterCredential(r.present)) {
		return problem.New(problem.InvalidOption, "Rancher has no Harvester credential %s, and no cluster names it",
			r.Ref).SuggestOrList(r.Ref.Name, known)
	}
	if r.credential == nil {
		r.credential = &fleet.Credential{Ref: r.Ref}
	}
	return nil
}

func (r *Renewal) warnOfToken(all []*fleet.Credential) {
	if expiry := r.credential.Expiry().Warning; expiry != nil {
		r.Warnings.Add(expiry)
	}
	name := rancher.TokenName(r.kubeconfig)
	for _, other := range all {
		if other != r.credential && name != "" && rancher.TokenName(other.Access.Kubeconfig) == name {
			r.Warnings.Add(problem.New(problem.CredentialExpires, "the cloud credential %s has the same token as this file, and Rancher revokes that token if you delete or renew either credential", other.Ref).
				Advise("Download a separate kubeconfig for each credential."))
		}
	}
}

// IsNew reports whether the Secret must be created.
func (r *Renewal) IsNew() bool { return r.present == nil }

// Apply stores the kubeconfig, and then retries the removals that this driver runs. It returns their number.
func (r *Renewal) Apply(ctx context.Context) (retried int, _ error) {
	f := r.fleet
	version := f.Settings[rancher.VersionSetting].Effective()
	if err := f.Server.StoreCredential(ctx, r.Ref, r.present, r.kubeconfig, version); err != nil {
		return 0, err
	}
	ours := slices.DeleteFunc(slices.Clone(r.Removals), func(s retry.Stuck) bool {
		return f.DriverOf(s.Cluster) != fleet.ThisDriver
	})
	if err := retry.Each(ctx, f.Server, ours); err != nil {
		failure := problem.From(err)
		failure.Seen = fmt.Sprintf("%s has the new kubeconfig, but %s", r.Ref, failure.Seen)
		return 0, failure
	}
	return len(ours), nil
}
