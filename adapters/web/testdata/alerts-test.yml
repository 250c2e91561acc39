# For "promtool test rules". Each alert has an instance of its own, and "fine" and "no-pool" must raise none.
rule_files: [../../../docs/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'bobbin_pool_size{instance="fine"}', values: 64x20}
      - {series: 'bobbin_pool_uids{instance="fine",state="free"}', values: 7x14 0x5}
      - {series: 'bobbin_pool_uids{instance="fine",state="quarantined"}', values: 0x16 1 1 0 0}
      - {series: 'bobbin_pool_timeouts_total{instance="fine"}', values: 3x20}
      - {series: 'bobbin_heartbeat_age_seconds{instance="fine"}', values: 1x19 61}
      - {series: 'bobbin_healthy{instance="fine"}', values: 1x19 0}
      - {series: 'bobbin_disk_state{instance="fine",dir="/d",state="dead"}', values: 0x20}
      - {series: 'bobbin_starts_refused_total{instance="fine",reason="not-ready"}', values: 0+9x20}
      - {series: 'bobbin_starts_refused_total{instance="fine",reason="token"}', values: 0x15 1x4}
      - {series: 'bobbin_pool_size{instance="no-pool"}', values: 0x20}
      - {series: 'bobbin_pool_uids{instance="no-pool",state="free"}', values: 0x20}

      - {series: 'bobbin_pool_size{instance="low"}', values: 64x20}
      - {series: 'bobbin_pool_uids{instance="low",state="free"}', values: 6x20}
      - {series: 'bobbin_pool_timeouts_total{instance="empty"}', values: 0x15 2x4}
      - {series: 'bobbin_pool_uids{instance="dirty",state="quarantined"}', values: 1x17 0 1 1}
      - {series: 'bobbin_heartbeat_age_seconds{instance="late"}', values: 0+60x20}
      - {series: 'bobbin_healthy{instance="late"}', values: 0x20}
      - {series: 'bobbin_heartbeat_age_seconds{instance="sick"}', values: 1x20}
      - {series: 'bobbin_healthy{instance="sick"}', values: 0x20}
      - {series: 'bobbin_disk_state{instance="broken",dir="/d",state="dead"}', values: 1x20}
      - {series: 'bobbin_starts_refused_total{instance="picky",reason="token"}', values: 0+1x20}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="BobbinPoolNearlyExhausted",instance="low"}', value: 1}
          - {labels: '{alertname="BobbinPoolExhausted",instance="empty"}', value: 1}
          - {labels: '{alertname="BobbinUidQuarantined",instance="dirty"}', value: 1}
          - {labels: '{alertname="BobbinHeartbeatLate",instance="late"}', value: 1}
          - {labels: '{alertname="BobbinUnhealthy",instance="sick"}', value: 1}
          - {labels: '{alertname="BobbinDiskDead",instance="broken"}', value: 1}
          - {labels: '{alertname="BobbinStartsRefused",instance="picky"}', value: 1}
