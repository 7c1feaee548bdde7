package doctor

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/preflight"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

var certificateCodes = []problem.Code{
	problem.UnknownCA, problem.WrongCertificateName, problem.CertificateExpired, problem.TLSFailed,
}

// checkConnection reports how far the first request got: to the connection, the certificate or the credential.
func checkConnection(ctx context.Context, e *Exam, _ problem.Check) []problem.Check {
	connection := problem.Check{Name: "connection"}
	certificate := problem.Check{Name: "certificate"}
	credential := problem.Check{Name: "credential"}
	tried := e.Pool.Credential
	e.doctor.Fleet.Connect(ctx, tried)
	e.Input.Spec.Access = tried.Access
	isConnected := tried.Client != nil
	switch {
	case isConnected && tried.Err == nil:
		e.Client = tried.Client
		if tried.Expiry != nil && tried.Expiry().Warning != nil {
			credential.Warnings.Add(tried.Expiry().Warning)
		}
	case isConnected && problem.Is(tried.Err, problem.CredentialRejected, problem.ClusterForbidden):
		credential.Add(tried.Err)
	case isConnected && problem.Is(tried.Err, certificateCodes...):
		certificate.Add(tried.Err)
		credential.Skip("the certificate check failed")
	default:
		connection.Add(tried.Err)
		certificate.Skip("the connection check failed")
		credential.Skip("the connection check failed")
	}
	if certificate.Status() == problem.Passed && tried.Client.Insecure {
		certificate.Skip("verification is turned off")
	}
	return []problem.Check{connection, certificate, credential}
}

// checkResources is the pre-create check, with the slower checks that create leaves to Harvester.
func checkResources(ctx context.Context, e *Exam, _ problem.Check) []problem.Check {
	switch in := e.Input; {
	case e.Client == nil:
		e.inspected.Checks = preflight.Skip(in, "Harvester cannot be asked")
	case !in.Spec.Addressable():
		e.inspected.Checks = preflight.Skip(in, "the machine's name or namespace is not valid")
	default:
		e.inspected = e.doctor.shared.Inspect(ctx, e.Client, in, preflight.ForDoctor, e.count())
	}
	e.Differences = differences(e.Input.Spec, e.inspected)
	if lacked := e.Pool.Fields.LackedByStock(); len(lacked) > 0 && e.doctor.Fleet.IsRanchers {
		e.Differences = append(e.Differences, "the stock driver refuses the pool, because it has no flag for the fields "+strings.Join(lacked, ", "))
	}
	e.warnOfMixedInterfaceNames()
	return e.inspected.Checks
}

// warnOfMixedInterfaceNames warns if this pool's first NIC will be eth0, while another pool of the cluster keeps its
// image's NIC name, and no machine shows yet what that name is.
func (e *Exam) warnOfMixedInterfaceNames() {
	s, checks, shown := e.Input.Spec, e.inspected.Checks, e.inspected.Facts.Interfaces
	at := slices.IndexFunc(checks, func(check problem.Check) bool { return check.Name == preflight.InterfacesCheck })
	if at < 0 || !s.NamesInterfaces() || cmp.Or(shown[s.NICs[0].Name], s.NICs[0].Interface) != s.NICs[0].Interface {
		return
	}
	for _, pool := range fleet.Pools(e.doctor.Fleet.All) {
		isSibling := e.doctor.Fleet.IsRanchers && pool.Cluster == e.Pool.Cluster && pool.Pool != e.Pool.Pool
		isShown := shown != nil && len(pool.Machines) > 0
		if !isSibling || isShown || pool.Options == nil {
			continue
		}
		if other := pool.Spec(); !other.NamesInterfaces() && other.NetworkData == nil {
			checks[at].Warn(problem.MixedInterfaceNames,
				"this pool's first NIC is eth0, while pool %s keeps its image's NIC name, often enp1s0; if the names differ, Harvester's load balancer cannot choose a network", pool.Name)
			return
		}
	}
}

// checkOverlaps asks Harvester only where two ranges overlap.
func checkOverlaps(ctx context.Context, e *Exam, check problem.Check) []problem.Check {
	d, f := e.doctor, e.doctor.Fleet
	isAlone := !f.IsRanchers && len(f.All) == 1 && len(f.All[0].Pools) == 1
	isUnreachable := d.Has >= Connection && e.Client == nil
	if !e.Input.Spec.HasRanges() || isAlone || isUnreachable || isUnknown(e.Pool.Unknown, "vmNamespace") {
		return nil
	}
	// The claimants are shared by all pools, so this pool's deadline must not apply. Each
	// connection has its own timeout.
	d.findClaimants.Do(func() { d.claimants = f.Claimants(context.WithoutCancel(ctx)) })
	check.Report = d.shared.Addresses.CheckOverlaps(ctx, f.Claimant(ctx, e.Pool, e.Input.Spec.NICs), d.claimants)
	return only(check)
}
