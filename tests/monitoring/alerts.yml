# SPDX-License-Identifier: GPL-2.0
#
# For "promtool test rules": which alerts fire, and when.
rule_files:
  - ../../tools/monitoring/alerts.yml

tests:
  - name: a healthy node, and problems that pass
    interval: 1m
    input_series:
      - {series: 'ipoib_subnet_manager_up{instance="a",device="ib0"}', values: 1x20}
      - {series: 'ipoib_read_errors{instance="a"}', values: 0x20}
      - {series: 'node_textfile_mtime_seconds{instance="a",file="/d/ipoib.prom"}', values: 0+60x20}
      - {series: 'node_textfile_mtime_seconds{instance="a",file="/d/apt.prom"}', values: 0x20}
      - {series: 'ipoib_finding{instance="a",check="no-carrier",severity="critical"}', values: 1 stale}
      - {series: 'ipoib_finding{instance="a",check="silent-peer",severity="warning"}', values: 1 1 1 stale}
    promql_expr_test:
      - {expr: 'max_over_time(ALERTS{alertstate="firing"}[20m])', eval_time: 20m, exp_samples: []}

  - name: one alert for a node's own fault, and one for all who share a fault
    interval: 1m
    input_series:
      - {series: 'ipoib_finding{instance="a",check="slow-link",severity="critical"}', values: 1x20}
      - {series: 'ipoib_finding{instance="a",check="silent-peer",severity="warning"}', values: 1x20}
      - {series: 'ipoib_finding{instance="b",check="silent-peer",severity="warning"}', values: 1x20}
      - {series: 'ipoib_finding{instance="b",check="no-subnet-manager",severity="warning"}', values: 1x20}
      - {series: 'ipoib_subnet_manager_up{instance="a",device="ib0"}', values: 0x20}
      - {series: 'ipoib_subnet_manager_up{instance="b",device="ib0"}', values: 0x20}
      - {series: 'ipoib_read_errors{instance="c"}', values: 1x20}
      - {series: 'node_textfile_mtime_seconds{instance="d",file="/d/ipoib.prom"}', values: 0x20}
    promql_expr_test:
      - expr: count by (alertname, check, instance) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="IPoIBNodeUnhealthy",check="slow-link",instance="a"}', value: 1}
          - {labels: '{alertname="IPoIBSubnetManagerLost"}', value: 1}
          - {labels: '{alertname="IPoIBWarning",check="silent-peer"}', value: 1}
          - {labels: '{alertname="IPoIBMetricsIncomplete",instance="c"}', value: 1}
          - {labels: '{alertname="IPoIBMetricsStale",instance="d"}', value: 1}
