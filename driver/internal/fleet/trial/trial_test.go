package trial

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

func TestMain(m *testing.M) {
	beatInterval = 100 * time.Millisecond
	os.Exit(m.Run())
}

// site is a stand-in Harvester whose guests are at a closed port of loopback.
type site struct {
	*standin.Harvester
	t *testing.T
	// onBoot runs when a VM has been made.
	onBoot atomic.Pointer[func()]
}

func newSite(t *testing.T) *site {
	s := &site{Harvester: standin.StartHarvester(t), t: t}
	s.Before(func(request string) {
		for _, key := range s.Keys() {
			name, isVM := strings.CutPrefix(key, "virtualmachines/")
			instance := "virtualmachineinstances/" + name
			switch runs := s.Object(instance) != ""; {
			case !isVM:
			case request == "PATCH secrets" && s.Boot(name, "127.0.0.1"):
				if hook := s.onBoot.Swap(nil); hook != nil {
					(*hook)()
				}
			case request == "PUT virtualmachines" && !runs:
				s.Run(name, "127.0.0.1")
			case request == "PUT virtualmachines", request == "DELETE virtualmachines":
				s.Remove(instance)
			}
		}
	})
	return s
}

func (s *site) trial(more spec.Values) *Trial {
	closed, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(s.t, err)
	require.NoError(s.t, closed.Close())
	values := spec.Values{
		"kubeconfig-content": s.Kubeconfig(), "vm-namespace": "lab", "image-name": "ubuntu", "disk-size": "20",
		"network-name": "vlan10", "cluster-name": "shop", "ssh-port": strconv.Itoa(closed.Addr().(*net.TCPAddr).Port),
		"remove-timeout": "3s",
	}
	maps.Copy(values, more)
	f, err := fleet.ReadFiles(fleet.Files{}, fleet.Choice{Options: values})
	require.NoError(s.t, err)
	d := &doctor.Doctor{Fleet: f, Has: doctor.Connection, Machine: NewName()}
	return &Trial{Doctor: d, Exam: d.Examine(s.t.Context(), f.All[0].Pools[0]), Log: machine.NewLog(s.t.Output())}
}

func (s *site) run(ctx context.Context, run *Trial) {
	require.True(s.t, run.Admit(ctx), run.Checks)
	run.Run(ctx)
}

// kept leaves a machine, and returns its name.
func (s *site) kept() string {
	s.t.Setenv("TMPDIR", s.t.TempDir())
	run := s.trial(spec.Values{"vm-labels": "team=web", "spread": "hard"})
	run.Keep = true
	s.run(s.t.Context(), run)
	require.Empty(s.t, problem.Combine(run.Checks).Errors, run.Checks)
	require.FileExists(s.t, strings.Fields(run.Login)[2])
	return run.Exam.Input.Spec.Name
}

func (s *site) asIfKilled(name string) {
	s.Put("configmaps/"+name, `{"metadata": {"annotations": {"`+manifest.KeptAnnotation+`": null}}}`)
}

func passed(run *Trial) (names []string) {
	for _, check := range run.Checks {
		if check.Err() == nil && check.Skipped == "" && check.Took > 0 {
			names = append(names, check.Name)
		}
	}
	return names
}

func TestATrialGoesThroughEachStageAndLeavesNothing(t *testing.T) {
	s := newSite(t)
	before, run := s.Keys(), s.trial(nil)
	s.run(t.Context(), run)
	assert.Equal(t, []string{"VMs left by earlier runs", "pre-create check", "create", "stop", "start", "remove", "nothing is left"}, passed(run))
	assert.Empty(t, problem.Combine(run.Checks).Errors)
	assert.Equal(t, before, s.Keys())
}

func TestCtrlCCleansUpEvenWithKeep(t *testing.T) {
	s := newSite(t)
	before, run := s.Keys(), s.trial(nil)
	run.Keep = true
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s.onBoot.Store((*func())(&interrupt))
	s.run(ctx, run)
	found := problem.Combine(run.Checks)
	assert.EqualError(t, found.Err(), "Interrupted: the run was interrupted.")
	assert.Equal(t, before, s.Keys())
}

func TestTheVMIsAMemberOfNothing(t *testing.T) {
	s := newSite(t)
	name := s.kept()
	var vm kubevirtv1.VirtualMachine
	require.NoError(t, json.Unmarshal([]byte(s.Object("virtualmachines/"+name)), &vm))
	assert.Equal(t, map[string]string{manifest.VMNameLabel: name}, vm.Spec.Template.ObjectMeta.Labels)
	assert.Nil(t, vm.Spec.Template.Spec.Affinity.PodAntiAffinity)
	assert.NotContains(t, s.Object("virtualmachines/"+name), "shop")
}

func TestWhatALiveMachineHasIsRefused(t *testing.T) {
	s := newSite(t)
	for name, values := range map[string]spec.Values{
		"a MAC":      {"network-info": `{"interfaces": [{"networkName": "vlan10", "macAddress": "02:00:00:00:00:01"}]}`},
		"an address": {"network-data": `{version: 2, ethernets: {eth0: {addresses: [192.0.2.9/24]}}}`},
	} {
		run := s.trial(values)
		assert.False(t, run.Admit(context.Background()), name)
		found := problem.Combine(run.Checks)
		assert.ErrorContains(t, found.Err(), "SharedByPool", name)
	}
}

func TestWhatALaterRunRemoves(t *testing.T) {
	for name, c := range map[string]struct {
		change       func(s *site, machine string)
		withKept     bool
		removesTheVM bool
	}{
		"not what was kept":      {func(*site, string) {}, false, false},
		"that too, with --clean": {func(*site, string) {}, true, true},
		"what a killed run left": {(*site).asIfKilled, false, true},
		"not the VM of a live run": {func(s *site, machine string) {
			s.asIfKilled(machine)
			s.Before(func(string) { s.Put("configmaps/"+machine, `{}`) })
		}, true, false},
		"not a VM that a person has taken over": {func(s *site, machine string) {
			s.Put("virtualmachines/"+machine, `{"metadata": {"labels": {"`+manifest.TrialLabel+`": null}}}`)
		}, true, false},
		"nothing for a record that names another's volume": {func(s *site, machine string) {
			s.Put("configmaps/"+machine, `{"data": {"machine": "{\"id\": \"a\", \"volumeClaims\": [\"db-disk-0\"]}"}}`)
		}, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			empty, machine := s.Keys(), s.kept()
			c.change(s, machine)
			wanted := s.Keys()
			if c.removesTheVM {
				wanted = empty
			}
			s.trial(nil).sweep(t.Context(), c.withKept)
			assert.Equal(t, wanted, s.Keys())
		})
	}
}

func TestARemovalThatFailsKeepsTheRecordForTheNextRun(t *testing.T) {
	s := newSite(t)
	s.Refuse("DELETE virtualmachines", http.StatusForbidden)
	run := s.trial(nil)
	s.run(t.Context(), run)
	assert.NotContains(t, passed(run), "nothing is left")
	assert.True(t, slices.Contains(s.Keys(), "configmaps/"+run.Exam.Input.Spec.Name))
}

func TestTheVMEndsOnlyOnceBesideAProviderThatMayCrash(t *testing.T) {
	withProvider := func(version string) []*fleet.Cluster {
		pool := &rancher.Pool{}
		return []*fleet.Cluster{{
			Cluster: &rancher.Cluster{Name: "bank", Pools: []*rancher.Pool{pool}, Setup: rancher.Setup{
				Version:             version,
				MachineGlobalConfig: map[string]json.RawMessage{"cloud-provider-name": []byte(`"harvester"`)},
			}},
			Pools: []*fleet.Pool{{Pool: pool, Place: fleet.Place{Namespace: "lab"}}},
		}}
	}
	for version, mayCrash := range map[string]bool{
		"": true, "v1.32.5+rke2r1": true, "v1.33.13+rke2r1": true, "v1.33.13+rke2r2": false, "v1.34.9+rke2r1": true,
		"v1.35.10+rke2r1": false, "v1.37.0+rke2r1": false, "v1.32.5+k3s1": false,
	} {
		t.Run(version, func(t *testing.T) {
			s := newSite(t)
			s.Put("virtualmachines/bank-1", fmt.Sprintf(`{"metadata": {"labels": {%q: %q, %q: "bank"}}}`,
				manifest.CreatorLabel, manifest.Creator, manifest.ClusterLabel))
			run := s.trial(nil)
			if version != "" { // Else Rancher was not asked.
				run.Doctor.Fleet.All = withProvider(version)
			}
			require.True(t, run.Admit(t.Context()))
			assert.Equal(t, mayCrash, strings.Contains(run.Hazard, "cluster bank may crash"))
			s.Remove("virtualmachines/bank-1")
			if version == "" {
				run.Run(t.Context())
				assert.Equal(t, []string{"VMs left by earlier runs", "pre-create check", "create", "remove", "nothing is left"}, passed(run))
			}
		})
	}
}
