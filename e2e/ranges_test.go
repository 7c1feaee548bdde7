package e2e

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

// runsWithoutAgent is a guest that never reports anything.
func runsWithoutAgent(ctx context.Context, i *bed.VMI) { i.Run(ctx) }

// member is a machine of a pool that takes its address from ipRange.
func (f *fixture) member(name, ipRange string) *fixture {
	f.guest(runsWithoutAgent)
	machine := f.sibling(name)
	machine.Options["network-info"] = fmt.Sprintf(
		`{"interfaces":[{"networkName":"net-b","ipRange":%q,"gateway":"198.51.100.1"}]}`, ipRange)
	return machine
}

func (f *fixture) addressLeases() []corev1.ConfigMap {
	var list corev1.ConfigMapList
	require.NoError(f.t, f.Admin.List(f.ctx, &list, client.InNamespace(f.Namespace)))
	return list.Items
}

func TestRangesOnSeveralNICs(t *testing.T) {
	f := setUp(t)
	f.guest(runsWithoutAgent)
	f.Options["ip-family"] = "dual"
	f.Options["network-info"] = `{"interfaces":[
		{"networkName":"net-a","ipRange":"198.51.100.10/24, 2001:db8::10-2001:db8::10/64","gateway":"198.51.100.1,fe80::1","dns":["198.51.100.53"]},
		{"networkName":"net-b"},
		{"networkName":"net-b","ipRange":"203.0.113.0-203.0.113.1/24"}]}`
	f.Options["network-data"] = "version: 2"
	f.refused("cannot be combined with an address range")
	delete(f.Options, "network-data")
	f.create("is ready at 198.51.100.10")
	assert.Equal(t, "2001:db8::10", f.saved()["IPv6Address"])
	assert.Equal(t, "198.51.100.10\n", f.succeeds(f.Run(f.ctx, "ip")))

	nics := f.vmiSpec().Domain.Devices.Interfaces
	assert.YAMLEq(t, fmt.Sprintf(`{version: 1, config: [
		{type: physical, name: eth0, mac_address: %q, subnets: [
		  {type: static, address: 198.51.100.10/24, gateway: 198.51.100.1, dns_nameservers: [198.51.100.53]},
		  {type: static6, address: "2001:db8::10/64", gateway: "fe80::1"}]},
		{type: physical, name: eth1, mac_address: %q, subnets: [{type: dhcp4}]},
		{type: physical, name: eth2, mac_address: %q, subnets: [{type: static, address: 203.0.113.1/24}]}]}`,
		nics[0].MacAddress, nics[1].MacAddress, nics[2].MacAddress), string(f.secret().Data["networkdata"]))
	f.remove()
}

func TestAFullRangeLeavesNothing(t *testing.T) {
	f := setUp(t)
	f.guest(bed.Boots(0, "198.51.100.2"))
	f.create() // A VM that knows nothing of leases.
	first := f.member("demo-a-aaaaa-aaaaa", "198.51.100.1-198.51.100.3/24")
	first.create("is ready at 198.51.100.3")

	before := f.inventory()
	otherPool := f.sibling("other-b-bbbbb-bbbbb")
	otherPool.Options["network-info"] = `{"interfaces":[{"networkName":"net-a",` +
		`"ipRange":"192.0.2.7/24"},{"networkName":"net-b","ipRange":"198.51.100.2-198.51.100.3/25"}]}`
	otherPool.fails(otherPool.Create(f.ctx), "RangeFull", "198.51.100.2-198.51.100.3/25")
	f.holds(before...)
}

func TestAnAddressIsFreedOnlyWhenItsVMIsGone(t *testing.T) {
	f := setUp(t)
	first := f.member("demo-a-aaaaa-aaaaa", "198.51.100.10/24")
	second := f.member("demo-a-aaaaa-bbbbb", "198.51.100.10/24")
	f.Play(bed.Script{Guest: runsWithoutAgent, Shutdown: time.Hour})
	first.create()
	// In a foreground deletion the lease goes first.
	require.NoError(t, f.Admin.Delete(f.ctx, first.vm(), client.PropagationPolicy(metav1.DeletePropagationForeground)))
	f.eventually(func() bool { return len(f.addressLeases()) == 0 })
	f.fails(second.Create(f.ctx), "RangeFull")
	second.succeeds(second.Remove(f.ctx))

	first.changeVMI(func(vmi *kubevirtv1.VirtualMachineInstance) { vmi.Finalizers = nil })
	f.eventually(func() bool { return !slices.Contains(f.inventory(), "VirtualMachine/"+first.Name) })
	f.guest(runsWithoutAgent)
	second.create("is ready at 198.51.100.10")
	second.deleteVMByHand()
	f.eventually(func() bool { return len(f.addressLeases()) == 0 })
}

// anHourLater has the server tell a later time while it serves the project, after which each lease so far has expired.
func (f *fixture) anHourLater() {
	f.Intercept(func(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
		// It comes before the API server's own.
		w.Header().Set("Date", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat))
		forward.ServeHTTP(w, r)
	})
}

func TestTheLeaseOfAKilledJob(t *testing.T) {
	t.Parallel()
	for killedAt, reclaimed := range map[string]bool{"create virtualmachines": true, "patch configmaps": false} {
		t.Run(killedAt, func(t *testing.T) {
			f := setUp(t)
			killed := f.member("demo-a-aaaaa-aaaaa", "198.51.100.10/24")
			next := f.member("demo-a-aaaaa-bbbbb", "198.51.100.10/24")
			job, kill := context.WithCancel(f.ctx)
			defer kill()
			f.answer(killedAt, 1, func(_ http.ResponseWriter, r *http.Request, _ bed.Call, _ http.Handler) {
				kill()
				<-r.Context().Done()
			})
			f.fails(killed.Create(job))
			f.fails(next.Create(f.ctx), "RangeFull") // The job could still be at work.
			next.succeeds(next.Remove(f.ctx))

			f.anHourLater()
			require.Equal(t, reclaimed, next.Create(f.ctx).ExitCode == 0)
			killed.succeeds(killed.Remove(f.ctx))
			assert.Equal(t, reclaimed, len(f.addressLeases()) == 1, "rm frees only its own claim")
		})
	}
}

func TestAStalledJobGivesWayToTheOneThatTookItsAddress(t *testing.T) {
	f := setUp(t)
	stalled := f.member("demo-a-aaaaa-aaaaa", "198.51.100.10/24")
	next := f.member("demo-a-aaaaa-bbbbb", "198.51.100.10/24")
	f.answer("create virtualmachines", 1,
		func(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
			f.anHourLater()
			assert.NoError(t, next.Create(f.ctx).Err())
			forward.ServeHTTP(w, r)
		})
	f.fails(stalled.Create(f.ctx), "AddressLost")
	next.remove()
}

func TestAJobWhoseClockIsBehindKeepsItsAddress(t *testing.T) {
	f := setUp(t)
	slow := f.member("demo-a-aaaaa-aaaaa", "198.51.100.10/24")
	next := f.member("demo-a-aaaaa-bbbbb", "198.51.100.10/24")
	f.answer("create virtualmachines", 1,
		func(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
			// As an earlier release writes it, by a clock that is 15 minutes behind.
			lease := f.addressLeases()[0]
			assert.NoError(t, f.Change(f.ctx, &lease, func() {
				lease.Data["expires"] = time.Now().Add(-5 * time.Minute).UTC().Format(time.RFC3339)
			}))
			assert.Contains(t, next.Create(f.ctx).Output, "RangeFull")
			forward.ServeHTTP(w, r)
		})
	slow.create("is ready at 198.51.100.10")
}

// Not parallel: it needs the whole machine.
func TestFiftyMachinesOnARangeOfForty(t *testing.T) {
	f := newFixture(t)
	const ipRange = "198.51.100.10-198.51.100.49/24"
	pool := make([]*fixture, 50)
	results := make([]bed.Result, 50)
	var creating sync.WaitGroup
	for i := range pool {
		pool[i] = f.member(fmt.Sprintf("demo-web-aaaaa-%05d", i), ipRange)
		creating.Go(func() { results[i] = pool[i].Create(f.ctx) })
	}
	creating.Wait()

	addresses := map[any]*fixture{}
	refusals := 0
	for i, result := range results {
		if result.ExitCode == 0 {
			addresses[pool[i].saved()["IPAddress"]] = pool[i]
		} else {
			f.fails(result, "RangeFull")
			refusals++
		}
	}
	require.Len(t, addresses, 40)
	assert.Equal(t, 10, refusals)
	assert.Len(t, f.inventory(), 40*5, "a VM, instance, volume, Secret and address each")

	// The last free address of forty costs as many requests as the first of an empty range.
	requestsUntilCreated := func(machine *fixture) int {
		f.TakeCalls()
		machine.create()
		return slices.Index(names(f.TakeCalls()), "create virtualmachines")
	}
	f.succeeds(addresses["198.51.100.33"].Remove(f.ctx))
	assert.Equal(t, requestsUntilCreated(f.member("demo-new-aaaaa-aaaaa", "198.51.100.100-198.51.100.139/24")),
		requestsUntilCreated(f.member("demo-web-aaaaa-last1", ipRange)))
}

func TestSeveralRangesWithExclusions(t *testing.T) {
	f := setUp(t)
	f.guest(runsWithoutAgent)
	member := func(name string) *fixture {
		machine := f.sibling(name)
		machine.Options["network-info"] = `{"interfaces":[{"networkName":"net-a", "mtu": 9000,
			"ipRange": "198.51.100.10-198.51.100.13/24, 192.0.2.10/24", "gateway": "198.51.100.1, 192.0.2.1",
			"exclude": ["198.51.100.10", "198.51.100.12-198.51.100.13"], "dns": ["192.0.2.53"], "dnsSearch": ["corp.example.com"],
			"routes": [{"to": "203.0.113.0/24", "via": "192.0.2.2", "metric": 50}]}]}`
		return machine
	}
	member("demo-a-aaaaa-aaaaa").create("is ready at 198.51.100.11")
	second := member("demo-a-aaaaa-bbbbb")
	second.create("is ready at 192.0.2.10")
	assert.YAMLEq(t,
		fmt.Sprintf(`{version: 1, config: [{type: physical, name: eth0, mac_address: %q, mtu: 9000, subnets: [
		{type: static, address: 192.0.2.10/24, gateway: 192.0.2.1, dns_nameservers: [192.0.2.53], dns_search: [corp.example.com],
		 routes: [{network: 203.0.113.0/24, gateway: 192.0.2.2, metric: 50}]}]}]}`,
			second.vmiSpec().Domain.Devices.Interfaces[0].MacAddress), string(second.secret().Data["networkdata"]))
	f.fails(member("demo-a-aaaaa-ccccc").Create(f.ctx), "RangeFull")
}

func TestARangeOnAnOverlayNetworkIsRefused(t *testing.T) {
	f := setUp(t)
	overlay := f.Network("overlay", "mgmt")
	overlay.Labels["network.harvesterhci.io/type"] = "OverlayNetwork"
	f.add(overlay)
	f.Options["network-info"] = `{"interfaces":[{"networkName":"overlay"}]}`
	f.Options["ip-range"] = "198.51.100.10/24"
	f.refused("Unsupported", "is an overlay network")

	delete(f.Options, "ip-range")
	f.create()
}

func TestAVisibleVMOfAnotherNamespaceKeepsItsAddress(t *testing.T) {
	const ipRange = "198.51.100.240/24" // No other test uses it.
	first := setUp(t).member("demo-a-aaaaa-aaaaa", ipRange)
	first.create("is ready at 198.51.100.240")

	second := newFixture(t).member("demo-a-aaaaa-bbbbb", ipRange)
	second.mayDoAll()
	second.fails(second.Create(second.ctx), "RangeFull")
}

func TestWarningsOfOptionsThatDoHarm(t *testing.T) {
	f := setUp(t).sibling("web-1")
	f.guest(runsWithoutAgent)
	f.Options["spread"] = "hard"
	f.Options["address-from"] = "nic-1"
	f.Options["network-info"] = `{"interfaces":[
		{"networkName":"net-a","ipRange":"198.51.100.10/24","gateway":"198.51.100.1"},
		{"networkName":"net-b","ipRange":"192.0.2.10/24","gateway":"192.0.2.1"}]}`
	f.create("NoDNS", "--management-network="+f.Namespace+"/net-b", "IgnoredOption: --harvester-spread")
	assert.Regexp(t, `gateway: "192.0.2.1"\s+metric: 2001`, string(f.secret().Data["networkdata"]))
}
