# The chart has this rule too, but the chart's copy is deleted with the chart. Apply this file separately, in a
# namespace that Prometheus reads rules from:
#   kubectl apply -n cattle-monitoring-system -f watcher-missing.yaml
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: harvester-driver-watcher-missing
spec:
  groups:
    - name: harvester-driver-watcher-missing
      rules:
        - alert: HarvesterWatcherMissing
          expr: absent(harvester_driver_last_look_timestamp_seconds)
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "Prometheus gets no metrics from the Harvester driver's watcher, so no other alert of the driver can fire"
            runbook_url: https://github.com/harvester-node-driver/docker-machine-driver-harvester/blob/main/docs/monitoring.md#harvesterwatchermissing
