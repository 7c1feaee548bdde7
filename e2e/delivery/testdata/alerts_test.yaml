# For promtool test rules. Each case shows that one alert fires after its delay, and that no other does.
rule_files: [rules.yaml]
tests:
  - name: a cause stands, and then clears
    interval: 1m
    input_series:
      - series: 'harvester_driver_last_look_timestamp_seconds'
        values: 0+60x200
      - series: 'harvester_driver_problem{workspace="w",cluster="shop",code="QuotaExceeded",pod="a"}'
        values: 1x9 stale
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 4m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 6m
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertstate="firing",alertname="HarvesterClusterProblem",workspace="w",cluster="shop",code="QuotaExceeded",severity="warning"}'}
      - expr: ALERTS{alertstate="firing"}
        eval_time: 11m
        exp_samples: []
  - name: a job waits
    interval: 1m
    input_series:
      - series: 'harvester_driver_last_look_timestamp_seconds'
        values: 0+60x200
      - series: 'harvester_driver_waiting_jobs{workspace="w",cluster="shop"}'
        values: 0x19 1x20
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 29m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 31m
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertstate="firing",alertname="HarvesterJobsWaiting",workspace="w",cluster="shop",severity="warning"}'}
  - name: the webhook is down
    interval: 1m
    input_series:
      - series: 'harvester_driver_last_look_timestamp_seconds'
        values: 0+60x200
      - series: 'harvester_driver_webhook_up'
        values: 1x9 0x10
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 14m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 16m
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertstate="firing",alertname="HarvesterWebhookDown",severity="critical"}'}
  - name: a Harvester cannot be read
    interval: 1m
    input_series:
      - series: 'harvester_driver_last_look_timestamp_seconds'
        values: 0+60x200
      - series: 'harvester_driver_failed_reads{workspace="w",cluster="shop"}'
        values: 0x19 1x20
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 34m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 36m
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertstate="firing",alertname="HarvesterClusterUnread",workspace="w",cluster="shop",severity="warning"}'}
  - name: a token expires a week and an hour after the start
    interval: 1m
    input_series:
      - series: 'harvester_driver_last_look_timestamp_seconds'
        values: 0+60x200
      - series: 'harvester_driver_credential_expiry_timestamp_seconds{workspace="w",cluster="shop"}'
        values: 608400x200
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 70m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 80m
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertstate="firing",alertname="HarvesterCredentialExpiring",workspace="w",cluster="shop",severity="warning"}'}
  - name: a range is full for longer than a rolling update takes
    interval: 1m
    input_series:
      - series: 'harvester_driver_last_look_timestamp_seconds'
        values: 0+60x200
      - series: 'harvester_driver_free_addresses{workspace="w",cluster="shop",pool="web"}'
        values: 1x69 0x100
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 129m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 131m
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertstate="firing",alertname="HarvesterRangeFull",workspace="w",cluster="shop",pool="web",severity="warning"}'}
  - name: the watcher completes no look
    interval: 1m
    input_series:
      - series: 'harvester_driver_last_look_timestamp_seconds'
        values: 0+60x10 600x40
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 29m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 33m
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertstate="firing",alertname="HarvesterWatcherStale",severity="warning"}'}
  - name: the watcher is gone
    interval: 1m
    input_series:
      - series: 'harvester_driver_last_look_timestamp_seconds'
        values: 0+60x10 stale
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 20m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 22m
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertstate="firing",alertname="HarvesterWatcherMissing",severity="warning"}'}
