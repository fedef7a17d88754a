# SPDX-License-Identifier: GPL-2.0
#
# Prometheus's alert rules for the output of "ipoibctl metrics". A fault of one node raises an
# alert for that node. A fault that every node sees raises one alert for the cluster.
groups:
  - name: ipoib
    rules:
      - alert: IPoIBNodeUnhealthy
        expr: ipoib_finding{severity="critical"} == 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} has the problem {{ $labels.check }}"
          description: Drain the node. "ipoibctl doctor" there names the remedy.

      - alert: IPoIBSubnetManagerLost
        expr: count(min by (instance) (ipoib_subnet_manager_up) == 0)
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} nodes get no answer from their subnet manager"
          description: Known peers still work, but new ones do not. Check it with sminfo.

      - alert: IPoIBWarning
        expr: count by (check) (count by (check, instance) (ipoib_finding{severity="warning", check!="no-subnet-manager"}))
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} nodes have the problem {{ $labels.check }}"
          description: The series ipoib_finding names the nodes, and "ipoibctl doctor" the remedy.

      - alert: IPoIBMetricsStale
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?ipoib.prom"} > 300
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} no longer writes its IPoIB metrics"
          description: Run "systemctl status ipoibctl-metrics.timer ipoibctl-metrics" there.

      - alert: IPoIBMetricsIncomplete
        expr: ipoib_read_errors > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "ipoibctl cannot read everything on {{ $labels.instance }}"
          description: Run "ipoibctl doctor" there, which prints the error.
