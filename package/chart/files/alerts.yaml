# The rules of the chart's PrometheusRule. A Prometheus without the operator can read this file as it is.
groups:
  - name: harvester-driver
    rules:
      - alert: HarvesterClusterProblem
        expr: max by (workspace, cluster, code) (harvester_driver_problem) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Cluster {{ $labels.workspace }}/{{ $labels.cluster }} has the problem {{ $labels.code }}; its Provisioning Log says what to do"
          runbook_url: https://github.com/harvester-node-driver/docker-machine-driver-harvester/blob/main/docs/monitoring.md#harvesterclusterproblem
      - alert: HarvesterJobsWaiting
        expr: max by (workspace, cluster) (harvester_driver_waiting_jobs) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Jobs that create or remove machines of cluster {{ $labels.workspace }}/{{ $labels.cluster }} do not start"
          runbook_url: https://github.com/harvester-node-driver/docker-machine-driver-harvester/blob/main/docs/monitoring.md#harvesterjobswaiting
      - alert: HarvesterWebhookDown
        expr: max(harvester_driver_webhook_up) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The API server gets no answer from the Harvester driver's webhook, so the chosen clusters' jobs wait"
          runbook_url: https://github.com/harvester-node-driver/docker-machine-driver-harvester/blob/main/docs/monitoring.md#harvesterwebhookdown
      - alert: HarvesterClusterUnread
        expr: max by (workspace, cluster) (harvester_driver_failed_reads) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The watcher cannot read all of cluster {{ $labels.workspace }}/{{ $labels.cluster }}, and may miss a problem"
          runbook_url: https://github.com/harvester-node-driver/docker-machine-driver-harvester/blob/main/docs/monitoring.md#harvesterclusterunread
      - alert: HarvesterCredentialExpiring
        expr: min by (workspace, cluster) (harvester_driver_credential_expiry_timestamp_seconds) - time() < 7 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "A cloud credential of cluster {{ $labels.workspace }}/{{ $labels.cluster }} expires within a week, or has expired"
          runbook_url: https://github.com/harvester-node-driver/docker-machine-driver-harvester/blob/main/docs/monitoring.md#harvestercredentialexpiring
      - alert: HarvesterRangeFull
        expr: max by (workspace, cluster, pool) (harvester_driver_free_addresses) == 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Pool {{ $labels.pool }} of cluster {{ $labels.workspace }}/{{ $labels.cluster }} has no free address for another machine"
          runbook_url: https://github.com/harvester-node-driver/docker-machine-driver-harvester/blob/main/docs/monitoring.md#harvesterrangefull
      - alert: HarvesterWatcherStale
        expr: time() - max(harvester_driver_last_look_timestamp_seconds) > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The Harvester driver's watcher cannot read Rancher, so its other metrics are out of date"
          runbook_url: https://github.com/harvester-node-driver/docker-machine-driver-harvester/blob/main/docs/monitoring.md#harvesterwatcherstale
      - alert: HarvesterWatcherMissing
        expr: absent(harvester_driver_last_look_timestamp_seconds)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Prometheus gets no metrics from the Harvester driver's watcher, so no other alert of the driver can fire"
          runbook_url: https://github.com/harvester-node-driver/docker-machine-driver-harvester/blob/main/docs/monitoring.md#harvesterwatchermissing
