package leftovers

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/inventory"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// search finds the namespaces that no pool uses any more, such as a deleted cluster's.
type search struct {
	mutex   sync.Mutex // Guards what follows.
	places  []fleet.Place
	skipped []string
}

func (s *search) skip(format string, args ...any) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.skipped = append(s.skipped, fmt.Sprintf(format, args...))
}

func (s *search) add(c *fleet.Credential, namespaces []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, namespace := range namespaces {
		s.places = append(s.places, fleet.Place{Credential: c, Namespace: namespace})
	}
}

// searchBeyond returns the namespaces that are not among the known ones, and says what it could not search.
func searchBeyond(
	ctx context.Context, f *fleet.Fleet, known []*fleet.Namespace,
) (more []*fleet.Namespace, skipped []string) {
	s := &search{}
	credentials, err := f.AllCredentials(ctx)
	if err != nil {
		s.skip("what only the cloud credentials of deleted clusters can see: %s", problem.From(err).Seen)
	}
	byHarvester := map[string][]*fleet.Credential{}
	for _, c := range credentials {
		isReported := func(n *fleet.Namespace) bool { return slices.Contains(n.Credentials, c) }
		if c.Err == nil {
			byHarvester[c.Harvester()] = append(byHarvester[c.Harvester()], c)
		} else if !slices.ContainsFunc(known, isReported) {
			s.skip("what only the cloud credential %s can see: %s", c.Ref, problem.From(c.Err).Seen)
		}
	}
	parallel.Each(slices.Collect(maps.Values(byHarvester)), parallel.Unlimited,
		func(_ int, ofOneHarvester []*fleet.Credential) { s.inHarvester(ctx, ofOneHarvester) })

	more = slices.DeleteFunc(fleet.Namespaces(s.places), func(found *fleet.Namespace) bool {
		return slices.ContainsFunc(known, func(n *fleet.Namespace) bool { return n.Where == found.Where })
	})
	return more, slices.Compact(slices.Sorted(slices.Values(s.skipped)))
}

// inHarvester searches one whole Harvester if a credential may.
// Otherwise it adds the namespaces of each credential's projects.
func (s *search) inHarvester(ctx context.Context, credentials []*fleet.Credential) {
	server := credentials[0].Server()
	each := func(credentials []*fleet.Credential, work func(context.Context, int)) {
		fleet.Each(ctx, credentials, (*fleet.Credential).Harvester, work)
	}
	seesAll := make([]bool, len(credentials))
	each(credentials, func(ctx context.Context, i int) {
		// After an error, assume that the credential cannot see all namespaces.
		seesAll[i], _ = credentials[i].Client.Allowed(ctx,
			authorizationv1.ResourceAttributes{Verb: "list", Resource: "persistentvolumeclaims"})
	})
	if i := slices.Index(seesAll, true); i >= 0 {
		each(credentials[i:i+1], func(ctx context.Context, _ int) {
			namespaces, err := inventory.TracedNamespaces(ctx, credentials[i].Client)
			s.add(credentials[i], namespaces)
			if err != nil {
				s.skip("on %s, some namespaces that no pool uses: %s", server, problem.From(err).Seen)
			}
		})
		return
	}
	s.skip("on %s, the namespaces outside the projects of the cloud credentials; to search them, pass an admin's --kubeconfig", server)
	each(credentials, func(ctx context.Context, i int) {
		namespaces, err := credentials[i].Client.OwnNamespaces(ctx, metav1.NamespaceDefault)
		s.add(credentials[i], namespaces)
		if err != nil {
			s.skip("on %s, the other namespaces of the cloud credential %s: %s",
				server, credentials[i].Ref, problem.From(err).Seen)
		}
	})
}
