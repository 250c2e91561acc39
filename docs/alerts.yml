# Example alerts for Bobbin's /metrics. Name this file under rule_files in prometheus.yml.
groups:
  - name: bobbin
    rules:
      - alert: BobbinPoolNearlyExhausted
        expr: bobbin_pool_uids{state="free"} / ignoring (state) bobbin_pool_size < 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Less than a tenth of the pool on {{ $labels.instance }} is free. 'bobbin pool ls' shows who holds the rest."

      - alert: BobbinPoolExhausted
        expr: increase(bobbin_pool_timeouts_total[15m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "Containers on {{ $labels.instance }} were aborted for want of a uid. Enlarge the pool."

      - alert: BobbinUidQuarantined
        # Each retry takes the uid out of that state for a moment.
        expr: avg_over_time(bobbin_pool_uids{state="quarantined"}[5m]) > 0.5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A uid on {{ $labels.instance }} cannot be claimed or verified clean. 'bobbin status' says why."

      - alert: BobbinHeartbeatLate
        expr: bobbin_heartbeat_age_seconds > 60
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The ResourceManager does not answer {{ $labels.instance }}. By default it gives a node up after 10 minutes."

      - alert: BobbinUnhealthy
        expr: bobbin_healthy == 0 and bobbin_heartbeat_age_seconds <= 60
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} takes no new work. 'bobbin status' says why."

      - alert: BobbinDiskDead
        expr: bobbin_disk_state{state="dead"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The disk of {{ $labels.dir }} on {{ $labels.instance }} has failed."

      - alert: BobbinStartsRefused
        # A node that is not ready refuses starts too, which their callers try again.
        expr: sum without (reason) (increase(bobbin_starts_refused_total{reason!="not-ready"}[10m])) >= 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps refusing to start containers. 'bobbin ps --outcome refused' says whose, and why."
