package leftovers

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestOnlyRanchersNamesAreTakenForMachines(t *testing.T) {
	j := newJudge(holdings{}, known{pools: map[string][]string{"shop-web": {"disk-0"}}})
	for name, isMachine := range map[string]bool{
		"old-cp-x7k2p-q9z4m":        true,
		"old-cp-1f3a9e0c-q9z4m":     true, // Rancher 2.6 to 2.8.
		"old-cp-5d8b7c9f64-q9z4m":   true,
		"shop-web-24567-89245":      true, // Its pool vouches for it.
		"build-farm-10001-20002":    false,
		"db-prod-mysql-node1":       false,
		"shop-web":                  false,
		"shop-web-x7k2p-q9z4m-copy": false,
		"x7k2p-q9z4m":               false,
	} {
		assert.Equal(t, isMachine, j.namedByRancher(name) != "", name)
	}
}

func TestADiskThatSomeoneAddedToAMachineIsNoLeftover(t *testing.T) {
	pvcs := map[string]*corev1.PersistentVolumeClaim{}
	for _, disk := range []string{"disk-0", "disk-1", "disk-2"} {
		name := "shop-web-x7k2p-q9z4m-" + disk + "-abcde"
		pvcs[name] = &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: name}}
	}
	var found []string
	for _, item := range newJudge(holdings{pvcs: pvcs}, known{
		pools: map[string][]string{"shop-web": {"disk-0", "disk-1"}},
	}).parts() {
		found = append(found, item.Name)
	}
	assert.ElementsMatch(t, []string{"shop-web-x7k2p-q9z4m-disk-0-abcde", "shop-web-x7k2p-q9z4m-disk-1-abcde"}, found)
}
