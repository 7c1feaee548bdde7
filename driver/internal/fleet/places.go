package fleet

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/trust"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

const (
	// greetingTimeout is the longest wait for a Harvester that does not answer.
	greetingTimeout = 15 * time.Second
	// taskTimeout bounds the work on one namespace, pool or cluster.
	taskTimeout = 2 * time.Minute
	// atOnce limits the tasks for each Harvester, so that a slow Harvester does not hold up the others.
	atOnce = 16
)

// Credential is a kubeconfig for a Harvester, and the result of connecting with it.
// Before Connect, only Ref is set for a credential of Rancher's, and only Access for any other.
type Credential struct {
	Ref    spec.Ref
	Access spec.Access
	// Client is nil if there is no usable kubeconfig. Err is nil only if Harvester has accepted it.
	Client *kube.Client
	Err    error
	// HarvesterID is empty if it may not be read.
	HarvesterID string

	tried sync.Once
	// Expiry is set for a credential of Rancher's that has a Client.
	Expiry func() rancher.Expiry
}

// try connects to Harvester, and asks which one it is.
func (c *Credential) try(ctx context.Context, access spec.Access) {
	ctx, cancel := context.WithTimeout(ctx, greetingTimeout)
	defer cancel()
	c.Access = access
	c.Client, c.Err = kube.ConnectImpatiently(access, c.Advice())
	if c.Err != nil {
		c.Client = nil
		return
	}
	setting, err := c.Client.ServerVersion(ctx)
	switch {
	case setting != nil:
		c.HarvesterID = string(setting.UID)
	case problem.Is(err, problem.OutOfTime):
		c.Err = problem.New(problem.ConnectionTimeout, "%s did not answer in %s", c.Client.Server, greetingTimeout)
	case !kube.Forbidden(err):
		c.Err = err
	}
}

// Advice names the credential's Secret, where it has one.
func (c *Credential) Advice() problem.Server {
	if c.Ref.Name == "" {
		return problem.Harvester
	}
	return problem.HarvesterThrough(c.Ref.Namespace, c.Ref.Name)
}

// Server is the Harvester's URL, if that is known.
func (c *Credential) Server() string {
	if c.Client == nil {
		return ""
	}
	return c.Client.Server
}

// Harvester returns a key that is the same for all credentials of one Harvester, as far as that is known.
func (c *Credential) Harvester() string { return cmp.Or(c.HarvesterID, c.Server(), c.Ref.String()) }

// credentialsOf returns the clusters' distinct credentials.
func credentialsOf(clusters []*Cluster) (credentials []*Credential) {
	for _, place := range Places(clusters) {
		if !slices.Contains(credentials, place.Credential) {
			credentials = append(credentials, place.Credential)
		}
	}
	return credentials
}

// AllCredentials tries and returns all credentials. With an error, those that no cluster uses may be missing.
func (f *Fleet) AllCredentials(ctx context.Context) ([]*Credential, error) {
	all := credentialsOf(f.All)
	refs, err := f.Server.CloudCredentials(ctx)
	for _, ref := range refs {
		if !slices.ContainsFunc(all, func(c *Credential) bool { return c.Ref == ref }) {
			all = append(all, &Credential{Ref: ref})
		}
	}
	f.connectEach(ctx, all)
	return all, err
}

// ConnectChosen tries the credentials of the chosen clusters, all at once.
func (f *Fleet) ConnectChosen(ctx context.Context) { f.connectEach(ctx, credentialsOf(f.Chosen)) }

func (f *Fleet) connectEach(ctx context.Context, credentials []*Credential) {
	parallel.Each(credentials, 4*atOnce, func(_ int, c *Credential) { f.Connect(ctx, c) })
}

// Connect tries a credential once.
func (f *Fleet) Connect(ctx context.Context, c *Credential) {
	c.tried.Do(func() {
		switch {
		case f.IsOffline:
			c.Err = problem.New(problem.CheckSkipped, "Harvester cannot be asked from here")
		case !f.IsRanchers:
			c.try(ctx, c.Access)
		default:
			kubeconfig, err := f.Server.CloudCredential(ctx, c.Ref)
			if c.Err = err; err == nil {
				f.TryWith(ctx, c, kubeconfig)
			}
		}
	})
}

// TryWith connects c with the given kubeconfig. It trusts the same CAs as a job, and stores nothing.
func (f *Fleet) TryWith(ctx context.Context, c *Credential, kubeconfig []byte) {
	c.Expiry = sync.OnceValue(func() rancher.Expiry {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), greetingTimeout)
		defer cancel()
		return f.Server.Expiry(ctx, c.Ref, kubeconfig, f.Settings[rancher.VersionSetting].Effective())
	})
	access := spec.Access{Kubeconfig: kubeconfig, Untrusted: true}
	access.Insecure, _ = strconv.ParseBool(cmp.Or(f.given[spec.OptInsecureSkipTLSVerify],
		f.JobOptions(spec.Ref{}, "")[spec.OptInsecureSkipTLSVerify]))
	c.Client, c.HarvesterID = nil, ""
	if access.CACert, c.Err = f.trustedBy(ctx, kubeconfig, f.given[spec.OptCACert]); c.Err == nil {
		c.try(ctx, access)
	}
}

func (f *Fleet) trustedBy(ctx context.Context, kubeconfig []byte, given string) (string, error) {
	certificates := trust.Inline(f.JobOptions(spec.Ref{}, "")[spec.OptCACert])
	if !rancher.NamesCA(kubeconfig) {
		// If that cannot be read and is needed, connecting says that a CA is unknown.
		f.readCAs.Do(func() { f.additionalCAs, _ = f.Server.AdditionalCAs(ctx) })
		for _, source := range []string{
			f.Settings[rancher.CASetting].Effective(), f.Settings[rancher.InternalCASetting].Effective(),
			string(f.additionalCAs),
		} {
			certificates = append(certificates, trust.Inline(source)...)
		}
	}
	if given == "" {
		return string(certificates), nil
	}
	more, err := trust.Load(given)
	if err != nil {
		return "", problem.New(problem.InvalidOption, "--harvester-ca-cert: %v", err)
	}
	return string(append(certificates, more...)), nil
}

// Places returns the places of the clusters' pools and machines, with duplicates.
func Places(clusters []*Cluster) (places []Place) {
	for _, pool := range Pools(clusters) {
		places = append(places, pool.Place)
		for _, machine := range pool.Machines {
			places = append(places, machine.Place)
		}
	}
	return places
}

// Where identifies one namespace of one Harvester.
type Where struct{ Harvester, Namespace string }

// Where is the same for all places that lead to one namespace.
func (p Place) Where() Where { return Where{p.Credential.Harvester(), p.Namespace} }

// Namespace is a namespace in Harvester, with each credential that leads there.
type Namespace struct {
	Where
	Credentials []*Credential
}

// Namespaces returns the distinct namespaces of the places, in order.
func Namespaces(places []Place) (namespaces []*Namespace) {
	known := map[Where]*Namespace{}
	for _, place := range places {
		n := known[place.Where()]
		if n == nil {
			n = &Namespace{Where: place.Where()}
			known[n.Where] = n
			namespaces = append(namespaces, n)
		}
		if !slices.Contains(n.Credentials, place.Credential) {
			n.Credentials = append(n.Credentials, place.Credential)
		}
	}
	return namespaces
}

// Server is the URL by which the user knows the namespace's Harvester.
func (n *Namespace) Server() string { return n.Credentials[0].Server() }

// Read calls read with each working credential in turn, until one has access.
// It returns a credential's own error only if none of them works.
func (n *Namespace) Read(read func(*kube.Client) error) error {
	err := n.Credentials[0].Err
	for _, c := range n.Credentials {
		if c.Err != nil {
			continue
		}
		if err = read(c.Client); !kube.Forbidden(err) {
			break
		}
	}
	return err
}

// Each calls work for every item, with a timeout for each call and a limit on concurrent calls for each Harvester.
func Each[T any](ctx context.Context, items []T, harvester func(T) string, work func(ctx context.Context, index int)) {
	indexes := map[string][]int{}
	for i, item := range items {
		indexes[harvester(item)] = append(indexes[harvester(item)], i)
	}
	parallel.Each(slices.Collect(maps.Values(indexes)), parallel.Unlimited, func(_ int, ofOneHarvester []int) {
		parallel.Each(ofOneHarvester, atOnce, func(_, i int) {
			ctx, cancel := context.WithTimeout(ctx, taskTimeout)
			defer cancel()
			work(ctx, i)
		})
	})
}

// EachNamespace is Each for namespaces.
func EachNamespace(ctx context.Context, namespaces []*Namespace, work func(ctx context.Context, index int)) {
	Each(ctx, namespaces, func(n *Namespace) string { return n.Harvester }, work)
}
