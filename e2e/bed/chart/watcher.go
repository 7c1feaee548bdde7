package chart

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/local"
)

// WatcherAddress returns where the watcher's one ready pod serves its metrics.
func WatcherAddress(ctx context.Context, b *bed.Bed) (string, error) {
	var pods corev1.PodList
	if err := b.Admin.List(ctx, &pods, WatcherPods); err != nil {
		return "", err
	}
	if len(pods.Items) != 1 || !bed.IsReady(pods.Items[0]) {
		return "", errors.New("the watcher does not have one ready pod")
	}
	return pods.Items[0].Status.PodIP + ":9090", nil
}

// Metrics scrapes the watcher.
func Metrics(ctx context.Context, b *bed.Bed) (string, error) {
	address, err := WatcherAddress(ctx, b)
	if err != nil {
		return "", err
	}
	return local.Get("http://" + address + "/metrics")
}

// StartPrometheus runs a real one that scrapes the watcher each second. It has the chart's rules, but its alerts fire
// without their delays. It returns the URL that lists the alerts.
func StartPrometheus(ctx context.Context, b *bed.Bed) (alertsURL string, _ error) {
	watcher, addressErr := WatcherAddress(ctx, b)
	rules, rulesErr := os.ReadFile(filepath.Join(b.Root, "package", "chart", "files", "alerts.yaml"))
	dir := filepath.Join(b.Dir, "prometheus")
	err := errors.Join(addressErr, rulesErr, bed.WriteFiles(dir, map[string][]byte{
		"rules.yaml": regexp.MustCompile(`(?m)^ +for: .*\n`).ReplaceAll(rules, nil),
		"prometheus.yml": fmt.Appendf(nil, `{global: {scrape_interval: 1s, evaluation_interval: 1s},
  rule_files: [rules.yaml], scrape_configs: [{job_name: watcher, static_configs: [{targets: [%q]}]}]}`, watcher),
	}, 0o600))
	if err != nil {
		return "", err
	}
	address := fmt.Sprint("127.0.0.1:", local.FreePort())
	command := exec.Command(b.Tool("prometheus"),
		"--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address="+address)
	command.Dir, command.SysProcAttr = dir, bed.OwnGroup()
	stop, err := b.Launch("prometheus", command)
	context.AfterFunc(ctx, stop)
	return "http://" + address + "/api/v1/alerts", err
}
