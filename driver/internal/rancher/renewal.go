package rancher

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

const (
	creatorAnnotation = "field.cattle.io/creatorId"
	// expiryAnnotation has milliseconds. Only Rancher 2.11 writes it, since later ones make the token permanent.
	expiryAnnotation = "rancher.io/expiration-timestamp"
	// noCreator has every right already, so that Rancher gives the credential to no one new.
	noCreator = "system:admin"
)

func keepsExpiry(version string) bool { return strings.HasPrefix(version, "v2.11.") }

// CredentialNamed parses NAME for a global credential, NAMESPACE/NAME, or NAMESPACE:NAME as a cluster writes it.
func CredentialNamed(text string) spec.Ref {
	if namespace, name, isQualified := strings.Cut(strings.Replace(text, ":", "/", 1), "/"); isQualified {
		return spec.Ref{Namespace: namespace, Name: name}
	}
	return spec.Ref{Namespace: credentialsNamespace, Name: text}
}

// IsHarvesterCredential reports whether a Secret is a Harvester credential, even if its kubeconfig is empty.
func IsHarvesterCredential(secret *corev1.Secret) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(secret.Data)), func(key string) bool {
		return isKubeconfigKey(key) || key == clusterTypeKey
	})
}

var importedID = regexp.MustCompile(`/k8s/clusters/([a-z0-9-]+)`)

// ImportedID returns the cluster ID in a URL of Rancher's proxy, or "".
func ImportedID(server string) string {
	if match := importedID.FindStringSubmatch(server); match != nil {
		return match[1]
	}
	return ""
}

// ImportedIDIn returns the cluster ID that a credential's Secret stores. The Secret may be nil.
func ImportedIDIn(secret *corev1.Secret) string {
	return string(cmp.Or(secret, &corev1.Secret{}).Data[clusterIDKey])
}

// TokenName returns the name of a kubeconfig's token, if Rancher issued it. The name is not secret.
func TokenName(kubeconfig []byte) string {
	file, err := kube.ParseKubeconfig(kubeconfig, problem.Harvester)
	if err != nil {
		return ""
	}
	for _, user := range file.AuthInfos {
		if name, _, isRanchers := strings.Cut(user.Token, ":"); isRanchers {
			return name
		}
	}
	return ""
}

// token has the fields of both of Rancher's kinds of token.
type token struct {
	metav1.ObjectMeta `json:"metadata"`
	UserID            string
	TTL               int64
	Spec              struct{ UserID string }
	Status            struct{ ExpiresAt string }
}

// extPrefix begins the name of a token of the newer kind.
const extPrefix = "ext/"

// token returns the named token, or nil if it cannot be read. Only its owner and admins may read it.
func (s Server) token(ctx context.Context, name string) *token {
	api := managementAPI
	if strings.HasPrefix(name, extPrefix) {
		api = schema.GroupVersion{Group: "ext.cattle.io", Version: "v1"}
	}
	if name == "" {
		return nil
	}
	found, _ := kube.Of[token](s.Client, api, "tokens", "").Get(ctx, strings.TrimPrefix(name, extPrefix))
	return found
}

// StoreCredential puts a kubeconfig into a cloud credential. present is its Secret, or nil to create the Secret.
// version is Rancher's version.
func (s Server) StoreCredential(
	ctx context.Context, ref spec.Ref, present *corev1.Secret, kubeconfig []byte, version string,
) error {
	owner := cmp.Or(s.token(ctx, TokenName(kubeconfig)), &token{})
	secret := renewedCredential(ref, present, kubeconfig, owner)
	if owner.TTL > 0 && keepsExpiry(version) {
		expiry := owner.CreationTimestamp.Add(time.Duration(owner.TTL) * time.Millisecond)
		secret.Annotations[expiryAnnotation] = strconv.FormatInt(expiry.UnixMilli(), 10)
	}
	if present == nil {
		_, err := s.Secrets(ref.Namespace).Create(ctx, secret)
		return err
	}
	unversioned := present.DeepCopy()
	unversioned.ResourceVersion = "" // Puts the version into the patch, to detect a concurrent change.
	patch, err := jsonpatch.CreateMergePatch(toJSON(unversioned), toJSON(secret))
	if err == nil {
		_, err = s.Secrets(ref.Namespace).SendPatch(ctx, ref.Name, types.MergePatchType, patch)
	}
	return err
}

// renewedCredential always has annotations: Rancher 2.12 to 2.15 crash on a credential with none.
func renewedCredential(ref spec.Ref, present *corev1.Secret, kubeconfig []byte, owner *token) *corev1.Secret {
	secret := cmp.Or(present.DeepCopy(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{
		Namespace: ref.Namespace, Name: ref.Name, Labels: map[string]string{"cattle.io/creator": "norman"},
	}})
	annotations := map[string]string{
		creatorAnnotation:               cmp.Or(owner.UserID, owner.Spec.UserID, noCreator),
		"field.cattle.io/name":          ref.Name,
		"provisioning.cattle.io/driver": "harvester",
	}
	data := map[string][]byte{clusterTypeKey: []byte("external")}
	maps.Copy(annotations, secret.Annotations)
	maps.Copy(data, secret.Data)
	secret.Annotations, secret.Data = annotations, data
	delete(secret.Annotations, expiryAnnotation)
	delete(secret.Annotations, corev1.LastAppliedConfigAnnotation) // It holds the old token.
	// Rancher gives a job each such key, in no order.
	maps.DeleteFunc(secret.Data, func(key string, _ []byte) bool { return isKubeconfigKey(key) })
	secret.Data[kubeconfigKey] = kubeconfig
	if id := ImportedID(kube.ServerOf(kubeconfig)); id != "" {
		secret.Data[clusterTypeKey], secret.Data[clusterIDKey] = []byte("imported"), []byte(id)
	}
	return secret
}
