package kube

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
)

// Start asks KubeVirt to start a VM.
func (c *Client) Start(ctx context.Context, namespace, name string) error {
	return c.call(ctx, c.VMs(namespace).action("start", name), func(ctx context.Context) error {
		return c.kubevirt.VirtualMachines(namespace).Start(ctx, name, &kubevirtv1.StartOptions{})
	})
}

// Stop asks KubeVirt to shut a VM down, or with force to cut its power.
func (c *Client) Stop(ctx context.Context, namespace, name string, force bool) error {
	options := &kubevirtv1.StopOptions{}
	if force {
		options.GracePeriod = ptr.To[int64](0)
	}
	return c.call(ctx, c.VMs(namespace).action("stop", name), func(ctx context.Context) error {
		return c.kubevirt.VirtualMachines(namespace).Stop(ctx, name, options)
	})
}

// Restart asks KubeVirt to replace a VM's VMI.
func (c *Client) Restart(ctx context.Context, namespace, name string) error {
	return c.call(ctx, c.VMs(namespace).action("restart", name), func(ctx context.Context) error {
		return c.kubevirt.VirtualMachines(namespace).Restart(ctx, name, &kubevirtv1.RestartOptions{})
	})
}

// Allowed asks whether the user may do something. The API server does not store the review.
func (c *Client) Allowed(ctx context.Context, action authorizationv1.ResourceAttributes) (bool, error) {
	reviews := Resource[authorizationv1.SelfSubjectAccessReview]{
		c, authorizationv1.SchemeGroupVersion, "selfsubjectaccessreviews", "",
	}
	review, err := reviews.Create(ctx, &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &action},
	})
	return err == nil && review.Status.Allowed, err
}

// OwnNamespaces returns the namespaces that the user's roles name. Project members may not list namespaces, but Rancher
// gives them such a role. The API server does not store the review.
func (c *Client) OwnNamespaces(ctx context.Context, anyNamespace string) (names []string, _ error) {
	reviews := Resource[authorizationv1.SelfSubjectRulesReview]{
		c, authorizationv1.SchemeGroupVersion, "selfsubjectrulesreviews", "",
	}
	review, err := reviews.DryRun(ctx, &authorizationv1.SelfSubjectRulesReview{
		Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: anyNamespace},
	})
	if err != nil {
		return nil, err
	}
	for _, rule := range review.Status.ResourceRules {
		if slices.Contains(rule.Resources, "namespaces") {
			names = append(names, rule.ResourceNames...)
		}
	}
	return names, nil
}

// Log returns the end of a container's current or previous log. If within is set, older lines are left out.
func (c *Client) Log(
	ctx context.Context, pod *corev1.Pod, container string, previous bool, within time.Duration,
) (string, error) {
	pods := c.Pods(pod.Namespace)
	request := pods.request(http.MethodGet).Name(pod.Name).SubResource("log").Param("container", container).
		Param("previous", strconv.FormatBool(previous)).Param("tailLines", "200").Param("limitBytes", "262144")
	if within > 0 {
		request.Param("sinceSeconds", strconv.Itoa(int(within.Seconds())))
	}
	// One attempt: the nodes that get diagnosed are often out of the API server's reach.
	text, err := request.Timeout(10 * time.Second).DoRaw(ctx)
	if err != nil {
		return "", c.explain(pods.action("read the log of", pod.Name), err)
	}
	return string(text), nil
}
