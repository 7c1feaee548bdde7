// Package rancher reads what Rancher holds: its settings, clusters, pools, machines and their saved state.
package rancher

import (
	"cmp"
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Namespaces that every Rancher has.
const (
	SystemNamespace  = "cattle-system"
	DefaultWorkspace = "fleet-default"
)

var managementAPI = schema.GroupVersion{Group: "management.cattle.io", Version: "v3"}

// Server is the cluster that Rancher runs in.
type Server struct{ *kube.Client }

// RefOf names an object.
func RefOf(object metav1.Object) spec.Ref {
	return spec.Ref{Namespace: object.GetNamespace(), Name: object.GetName()}
}

// listRefs names the objects that keep accepts.
func listRefs[T any](ctx context.Context, kind kube.Resource[T], keep func(*T) bool) (refs []spec.Ref, _ error) {
	objects, err := kind.List(ctx, kube.Selector{}, keep)
	for _, object := range objects {
		refs = append(refs, RefOf(any(object).(metav1.Object)))
	}
	return refs, err
}

// Setting is one of Rancher's global settings.
type Setting struct {
	metav1.ObjectMeta `json:"metadata"`
	Value             string `json:"value"`
	Default           string `json:"default"`
}

// Effective is the value that Rancher acts on.
func (s Setting) Effective() string { return cmp.Or(s.Value, s.Default) }

// The settings that decide how a job runs.
const (
	VersionSetting     = "server-version"
	ImageSetting       = "machine-provision-image"
	RegistrySetting    = "system-default-registry"
	PullSecretsSetting = "system-default-registry-pull-secrets" // Since Rancher 2.15.
	URLSetting         = "server-url"
	CASetting          = "cacerts"
	InternalCASetting  = "internal-cacerts"
	AgentTLSSetting    = "agent-tls-mode"
	WhitelistSetting   = "whitelist-envvars"
)

// SettingObjects is for changing a setting.
func (s Server) SettingObjects() kube.Resource[Setting] {
	return kube.Of[Setting](s.Client, managementAPI, "settings", "")
}

// Settings returns all settings, by name.
func (s Server) Settings(ctx context.Context) (map[string]Setting, error) {
	listed, err := s.SettingObjects().List(ctx, kube.Selector{}, nil)
	settings := map[string]Setting{}
	for _, setting := range listed {
		settings[setting.Name] = *setting
	}
	return settings, s.requireKind(err)
}

// requireKind explains the 404 with which any other cluster answers for one of Rancher's kinds.
func (s Server) requireKind(err error) error {
	if problem.Is(err, problem.NotHarvester) {
		return problem.New(problem.NotRancher, "%s has no Rancher: %s", s.Server, problem.From(err).Seen)
	}
	return err
}

// ignoreMissingKind is for a kind that Rancher makes only while its Harvester driver is active.
func ignoreMissingKind(err error) error {
	if kube.NotServed(err) {
		return nil
	}
	return err
}

// NodeDriver is Rancher's own Harvester driver.
type NodeDriver struct {
	Spec struct {
		URL string `json:"url"`
	} `json:"spec"`
}

// HarvesterDriver returns nil if Rancher has none.
func (s Server) HarvesterDriver(ctx context.Context) (*NodeDriver, error) {
	return kube.Of[NodeDriver](s.Client, managementAPI, "nodedrivers", "").Get(ctx, "harvester")
}

// Schema is what Rancher has learnt of a driver's flags.
type Schema struct {
	Spec struct {
		Fields map[string]struct {
			Default struct {
				Text string `json:"stringValue"`
			} `json:"default"`
		} `json:"resourceFields"`
	} `json:"spec"`
}

// HarvesterSchema returns nil if Rancher's Harvester driver is not active.
func (s Server) HarvesterSchema(ctx context.Context) (*Schema, error) {
	return kube.Of[Schema](s.Client, managementAPI, "dynamicschemas", "").Get(ctx, "harvesterconfig")
}

// Provisions is false for a Rancher whose multi-cluster management is off, such as the one inside Harvester.
func (s Server) Provisions(ctx context.Context) (bool, error) {
	type feature struct {
		Spec   struct{ Value *bool }
		Status struct {
			Default     bool
			LockedValue *bool
		}
	}
	found, err := kube.Of[feature](s.Client, managementAPI, "features", "").Get(ctx, "multi-cluster-management")
	if found == nil {
		return true, ignoreMissingKind(err)
	}
	return *cmp.Or(found.Status.LockedValue, found.Spec.Value, &found.Status.Default), nil
}
