package diagnose_test

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/diagnose"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/golden"
)

// knownFixture is an entry of testdata/known.yaml: a state of the cluster, in which one object says a text.
type knownFixture struct {
	Given, Of, Text string
	// Also is any further change.
	Also fixture
}

func (c *cluster) event(api interface{ Put(key, patch string) }, kind, key, reason, message string) {
	namespace, name, _ := strings.Cut(key, "/")
	key = strings.TrimPrefix(namespace+"/events/"+name+".1", "lab/")
	api.Put(key, fmt.Sprintf(`{"type": "Warning", "reason": %q, "message": %q,
		"count": 9, "lastTimestamp": %q, "involvedObject": {"kind": %q, "name": %q}}`, reason, message, ago(time.Minute), kind, name))
}

func (c *cluster) workerHasNotJoined() {
	c.removeNode(web2)
	c.unjoin(web2, "waiting for agent to check in and apply initial plan")
}

func (c *cluster) workerIsBeingCreated() {
	c.removeNode(web2)
	c.unjoin(web2, "")
	c.rancher.Put("fleet-default/harvestermachines/"+web2, `{"status": {"conditions": null}}`)
}

// anyPod returns a component's, and adds one if the cluster has no such component.
func (c *cluster) anyPod(name string) pod {
	if !slices.ContainsFunc(c.pods, func(p pod) bool { return p.name == name }) {
		return c.addPod(component{"kube-system", "ReplicaSet", name}, cp)
	}
	return c.pod(name)
}

func (c *cluster) databaseWaitsOn(node string) {
	c.guest.Put("store/pods/db-0", fmt.Sprintf(`{"spec": {"nodeName": %q}, "status": {"phase": "Pending",
		"containerStatuses": [{"name": "main", "state": {"waiting": {"reason": "ContainerCreating"}}}]}}`, node))
}

func (c *cluster) unplugVolume() {
	c.harvester.Put("virtualmachines/"+web1, `{"spec": {"template": {"spec": {"volumes": null}}}}`)
	c.vmi(web1, `{"status": {"volumeStatus": null}}`)
}

func thrice(line string) string { return strings.Repeat(line+"\n", 3) }

// givens are the states that a fixture can start from. of is the component or service that says the text.
var givens = map[string]func(c *cluster, of, text string){
	"nothing": func(*cluster, string, string) {},
	"the cluster waits": func(c *cluster, of, text string) {
		c.rancher.Put("fleet-default/rkecontrolplanes/shop", fmt.Sprintf(`{"status": {"conditions": [{"type": %q,
			"status": "Unknown", "message": %q, "lastUpdateTime": %q}]}}`, cmp.Or(of, "Ready"), text, ago(time.Hour)))
	},
	"a machine waits": func(c *cluster, _, text string) { c.waits(cp, text, time.Hour) },
	"a removal waits": func(c *cluster, of, text string) {
		c.beginsToRemoveWeb1(time.Hour, "machines")
		c.rancher.Put("fleet-default/machines/"+web1, fmt.Sprintf(`{"status": {"v1beta2": {"conditions": [
			{"type": "Deleting", "status": "True", "reason": %q, "message": %q}]}}}`, of, text))
	},
	"a create has failed": func(c *cluster, _, text string) {
		c.workerIsBeingCreated()
		c.harvester.Remove("virtualmachines/" + web2)
		c.rancher.Put("fleet-default/harvestermachines/"+web2, fmt.Sprintf(`{"status": {"failureMessage": %q}}`, text))
	},
	"a VM does not start": func(c *cluster, of, text string) {
		c.workerIsBeingCreated()
		c.vmi(web2, `{"status": {"phase": "Scheduling", "conditions": null, "interfaces": null}}`)
		c.event(c.harvester, "Pod", "lab/virt-launcher-"+web2+"-x7k2p", of, text)
	},
	"a VM has a condition": func(c *cluster, of, text string) {
		kind, status, _ := strings.Cut(of, "=")
		c.nodeIs(web2, "silent")
		c.vmi(web2, fmt.Sprintf(`{"status": {"phase": %q, "conditions": [{"type": %q, "status": %q, "message": %q}]}}`,
			cmp.Or(map[string]string{"Paused": "Running"}[kind], "Scheduling"), kind, status, text))
	},
	"the install script prints": func(c *cluster, _, text string) {
		c.workerHasNotJoined()
		c.insides[web2] = inside{
			Units: map[string]unit{"rancher-system-agent": {State: "absent"}, "rke2-agent": {State: "absent"}},
			Files: map[string]string{"/var/log/cloud-init-output.log": "[INFO]  Using default agent var directory\n" + text + "\n"},
		}
	},
	"a service fails": func(c *cluster, of, text string) {
		c.workerHasNotJoined()
		c.insides[web2] = inside{Units: map[string]unit{of: {State: "activating", Restarts: 9, Journal: text}}}
	},
	"a service logs": func(c *cluster, of, text string) {
		c.workerHasNotJoined()
		c.insides[web2] = inside{Units: map[string]unit{of: {State: "active", Journal: text}}}
	},
	"a pod crashes": func(c *cluster, of, text string) { c.anyPod(of).is("crashing").logs(text) },
	"an update finds no node": func(c *cluster, of, text string) {
		next := c.addPod(component{"kube-system", "ReplicaSet", of}, web1).is("too-large", "Insufficient cpu", text)
		next.put(fmt.Sprintf(`{"metadata": {"ownerReferences": [{"kind": "ReplicaSet", "name": "%s-7c9d5f6b8", "controller": true}]}}`, of))
	},
	"a pod logs": func(c *cluster, of, text string) { c.anyPod(of).logs(thrice(text)) },
	"a pod is not created": func(c *cluster, of, text string) {
		p := c.anyPod(of).is("unmounted")
		reason, message, _ := strings.Cut(text, ": ")
		c.event(c.guest, "Pod", p.namespace+"/"+p.id, reason, message)
	},
	"an image is not pulled": func(c *cluster, of, text string) {
		c.anyPod(of).put(fmt.Sprintf(`{"status": {"phase": "Pending", "containerStatuses": [
			{"name": "main", "state": {"waiting": {"reason": "ErrImagePull", "message": %q}}}]}}`, text))
	},
	"a pod is kept off by taints": func(c *cluster, of, _ string) {
		for _, name := range c.machines {
			c.node(name, `{"spec": {"taints": [{"key": "node-role.kubernetes.io/etcd", "effect": "NoExecute"}]}}`)
		}
		c.anyPod(of).is("tainted")
	},
	"a volume is not attached": func(c *cluster, _, text string) {
		c.databaseWaitsOn(web1)
		c.unplugVolume()
		c.guest.Put("volumeattachments/csi-1111", fmt.Sprintf(`{"status": {"attached": false, "attachError": {"message": %q}}}`, text))
	},
	"a volume is not mounted": func(c *cluster, _, text string) {
		c.databaseWaitsOn(web1)
		c.event(c.guest, "Pod", "store/db-0", "FailedMount", `MountVolume.SetUp failed for volume "pvc-1111" : `+text)
	},
	"a volume is not detached": func(c *cluster, _, text string) {
		c.databaseWaitsOn(web2)
		c.guest.Put("volumeattachments/csi-1111", fmt.Sprintf(`{"metadata": {"deletionTimestamp": %q},
			"status": {"detachError": {"message": %q}}}`, ago(time.Hour), text))
	},
	"a claim is pending": func(c *cluster, _, text string) {
		c.guest.Put("store/persistentvolumeclaims/data", `{"status": {"phase": "Pending"}}`)
		if text != "" {
			c.event(c.guest, "PersistentVolumeClaim", "store/data", "ProvisioningFailed", text)
		}
	},
	"a claim does not grow": func(c *cluster, _, text string) {
		c.guest.Put("store/persistentvolumeclaims/data", `{"spec": {"resources": {"requests": {"storage": "20Gi"}}}}`)
		c.event(c.guest, "PersistentVolumeClaim", "store/data", "VolumeResizeFailed", text)
	},
	"a Service is pending": func(c *cluster, _, text string) {
		c.guest.Put("store/services/front", `{"metadata": {"annotations": null}, "status": null}`)
		if text != "" {
			c.event(c.guest, "Service", "store/front", "SyncLoadBalancerFailed", "Error syncing load balancer: "+text)
		}
	},
}

func diagnoseFixture(t *testing.T, f knownFixture) (string, []*diagnose.Finding) {
	c := newFurnishedCluster(t)
	require.Contains(t, givens, f.Given)
	givens[f.Given](c, f.Of, f.Text)
	c.hasSSH = false
	c.apply(f.Also)
	checks, findings := c.viaRancher()
	return reportOf(checks, findings), findings
}

func TestEachKnownCauseIsFoundInItsFixture(t *testing.T) {
	var fixtures map[string]knownFixture
	readYAML(t, "testdata/known.yaml", &fixtures)
	require.Len(t, fixtures, len(diagnose.KnownCauses()))
	for _, row := range diagnose.KnownCauses() {
		t.Run(row.Name, func(t *testing.T) {
			t.Parallel()
			require.Contains(t, fixtures, row.Name)
			f := fixtures[row.Name]
			report, findings := diagnoseFixture(t, f)
			if row.Is == "noise" || row.Is == "recovery" {
				assert.NotContains(t, report, "harmless")
				f.Of = strings.TrimSuffix(row.Match.ReplaceAllString(f.Of+": ", "Other: "), ": ")
				f.Text = row.Match.ReplaceAllString(f.Text, "other")
				report, _ = diagnoseFixture(t, f)
				assert.Contains(t, report, "harmless", "only the row may keep the text out")
				return
			}
			require.NotEmpty(t, findings, report)
			assert.Equal(t, row.Name, findings[0].KnownCause, report)
			assert.Len(t, findings, 1, report)
		})
	}
}

func TestTheTableIsWellFormed(t *testing.T) {
	source, err := os.ReadFile("observation.go")
	require.NoError(t, err)
	for _, row := range diagnose.KnownCauses() {
		assert.Regexp(t, `^https://`, row.Source, row.Name)
		assert.Contains(t, []string{"", "symptom", "noise", "recovery"}, string(row.Is), row.Name)
		assert.True(t, row.Code == "" || row.Code.IsKnown(), row.Name)
		assert.Equal(t, row.Is == "" || row.Is == "symptom", row.Means != "", row.Name)
		for _, awaited := range row.Awaits {
			assert.Contains(t, string(source), fmt.Sprintf("part = %q", awaited), row.Name)
		}
		for _, fact := range regexp.MustCompile(`\{([a-zA-Z]+)\}`).FindAllStringSubmatch(row.Means+row.Remedy, -1) {
			assert.Contains(t, row.Needs, fact[1], row.Name)
		}
	}
}

func TestTheFirstSentenceOfEachMeaningStandsAlone(t *testing.T) {
	const needsContext = `(?i)^(its?|this|that|they)\b|\b(there|those|these|the message|quoted)\b|[{|]`
	for _, row := range diagnose.KnownCauses() {
		first, _, _ := strings.Cut(row.Means, ". ")
		assert.NotRegexp(t, needsContext, first, row.Name)
	}
}

const knownCausesHead = `# Known causes

<!-- make docs writes this page from driver/internal/fleet/diagnose/known.yaml -->
When [diagnose](commands.md#diagnose) finds one of these texts, it adds the meaning and the remedy. Its JSON has the name as ` + "`knownCause`" + `.
A symptom is shown as the cause only if nothing that could produce it was found. Each name links to its source.
`

func TestTheManualListsTheKnownCauses(t *testing.T) {
	page, cell := knownCausesHead, strings.NewReplacer("|", `\|`, "<", "&lt;", "*", `\*`).Replace
	for _, section := range []struct{ origin, title string }{
		{"rancher", "In Rancher's conditions"}, {"job", "In a job of the stock driver"}, {"vm", "In a VM's status and events"},
		{"script", "In the output of Rancher's install script"}, {"service", "In a guest's logs"},
		{"pod", "In a system pod's status, events and log"}, {"volume", "On a volume's way"}, {"balancer", "In a Service's events"},
	} {
		page += "\n## " + section.title + "\n\n| Name | Text | Meaning | Remedy |\n|---|---|---|---|\n"
		for _, row := range diagnose.KnownCauses() {
			if string(row.In[0]) != section.origin {
				continue
			}
			meaning := map[string]string{
				"": row.Means, "symptom": "Symptom. " + row.Means, "noise": "Harmless, and never shown.",
				"recovery": "Earlier errors in that log are over.",
			}[string(row.Is)]
			page += fmt.Sprintf("| [%s](%s) | `%s` | %s | %s |\n", row.Name, row.Source,
				strings.ReplaceAll(row.Match.String(), "|", `\|`), cell(meaning), cell(row.Remedy))
		}
	}
	golden.Equal(t, "../../../../docs/known-causes.md", page)
}
