package webhook

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// The webhook makes its own certificate, because "helm template" and Fleet cannot keep one that a chart has made.
const (
	lifetime    = 10 * 365 * 24 * time.Hour
	renewBefore = lifetime / 10
	// previousKey holds the certificate before this one, which the other replica may still serve.
	previousKey = "previous.crt"
)

// Registration is the object that has the API server call the webhook.
type Registration = admissionregistrationv1.MutatingWebhookConfiguration

var registrationAPI = admissionregistrationv1.SchemeGroupVersion

// Registrations gives access to the registration of the hooks for jobs.
func Registrations(client *kube.Client) kube.Resource[Registration] {
	return kube.Of[Registration](client, registrationAPI, "mutatingwebhookconfigurations", "")
}

// PoolRegistrations gives access to the registration of the hook for pools, which is alike in all that is read of it.
func PoolRegistrations(client *kube.Client) kube.Resource[Registration] {
	return kube.Of[Registration](client, registrationAPI, "validatingwebhookconfigurations", "")
}

// HostIn is the name by which the API server knows the webhook of a namespace.
func HostIn(namespace string) string { return values.Name + "." + namespace + ".svc" }

// usable returns the Secret's certificate, or nil if that is due to be replaced.
func usable(data map[string][]byte, host string, now time.Time) *tls.Certificate {
	pair, err := tls.X509KeyPair(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return nil
	}
	itself := x509.NewCertPool()
	itself.AddCert(pair.Leaf)
	_, err = pair.Leaf.Verify(x509.VerifyOptions{DNSName: host, Roots: itself, CurrentTime: now})
	if err != nil || pair.Leaf.NotAfter.Sub(now) < renewBefore {
		return nil
	}
	return &pair
}

// renewed returns a Secret's data with a new certificate.
func renewed(data map[string][]byte, host string, now time.Time) (map[string][]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: values.Name},
		DNSNames:    []string{host},
		NotBefore:   now.Add(-24 * time.Hour), // Clocks differ.
		NotAfter:    now.Add(lifetime),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	privateKey, err := x509.MarshalPKCS8PrivateKey(key)
	return map[string][]byte{
		corev1.TLSCertKey:       pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		corev1.TLSPrivateKeyKey: pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: privateKey}),
		previousKey:             data[corev1.TLSCertKey],
	}, err
}

// keepCertificate returns the certificate to serve, after storing it in the Secret and the registrations.
func keepCertificate(ctx context.Context, client *kube.Client, namespace string) (*tls.Certificate, error) {
	host := HostIn(namespace)
	secret, err := client.Secrets(namespace).Get(ctx, values.Name)
	if err != nil {
		return nil, err
	}
	if secret == nil {
		return nil, problem.New(problem.InstallAltered, "Secret %s/%s is gone", namespace, values.Name)
	}
	if usable(secret.Data, host, time.Now()) == nil {
		data, err := renewed(secret.Data, host, time.Now())
		if err != nil {
			return nil, err
		}
		// If two replicas renew at once, the version makes one fail. That one uses the other's certificate next time.
		secret, err = client.Secrets(namespace).SendPatch(ctx, values.Name, types.MergePatchType,
			rancher.VersionedPatch(secret, "data", data))
		if err != nil {
			return nil, err
		}
	}
	bundle := append(bytes.Clone(secret.Data[corev1.TLSCertKey]), secret.Data[previousKey]...)
	if err := register(ctx, Registrations(client), namespace, bundle); err != nil {
		return nil, err
	}
	// A failure here blocks no job: the API server skips the check of pools while it cannot call it.
	_ = register(ctx, PoolRegistrations(client), namespace, bundle)
	return usable(secret.Data, host, time.Now()), nil
}

// register writes the certificates into each hook, unless the hooks lead to another namespace.
func register(ctx context.Context, registrations kube.Resource[Registration], namespace string, bundle []byte) error {
	registration, err := registrations.Get(ctx, values.Name)
	if err != nil {
		return err
	}
	if registration == nil {
		return problem.New(problem.InstallAltered, "there is no webhook configuration %s", values.Name)
	}
	var hooks []any
	isCurrent := true
	for _, hook := range registration.Webhooks {
		if service := hook.ClientConfig.Service; service != nil && service.Namespace != namespace {
			return problem.New(problem.InstallAltered, "the API server calls the webhook in %s, not this one", service.Namespace)
		}
		isCurrent = isCurrent && bytes.Equal(hook.ClientConfig.CABundle, bundle)
		hooks = append(hooks, map[string]any{"name": hook.Name, "clientConfig": map[string]any{"caBundle": bundle}})
	}
	if !isCurrent {
		_, err = registrations.SendPatch(ctx, values.Name, types.StrategicMergePatchType,
			rancher.VersionedPatch(registration, "webhooks", hooks))
	}
	return err
}
