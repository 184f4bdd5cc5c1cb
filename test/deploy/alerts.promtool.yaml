rule_files: [../../deploy/dashboards/alerts.yaml]
tests:
  - name: a healthy installation raises nothing, whichever replica has the Envoys
    interval: 1m
    input_series:
      - { series: 'bulkhead_connected_envoys{job="b",instance="1"}', values: 0x90 }
      - { series: 'bulkhead_connected_envoys{job="b",instance="2"}', values: 2x90 }
      - { series: 'bulkhead_leader{job="b",instance="1"}', values: 1x90 }
      - { series: 'bulkhead_leader{job="b",instance="2"}', values: 0x90 }
      - { series: 'bulkhead_watch_silence_seconds{job="b",instance="1",kind="Secret"}', values: 40x90 }
      - {
          series: 'bulkhead_xds_certificate_expiry_timestamp_seconds{job="b",instance="1"}',
          values: 31536000x90,
        }
      - {
          series: 'bulkhead_xds_certificate_expiry_timestamp_seconds{job="insecure",instance="1"}',
          values: 0x90,
        }
      - { series: 'bulkhead_envoy_refusals_total{job="b",instance="1",type="routes"}', values: 3x90 }
      - { series: 'envoy_control_plane_connected_state{job="e",instance="1"}', values: 1x40 0 1x49 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 90m, exp_samples: [] }

  - name: each trouble raises its alert
    interval: 1m
    input_series:
      - { series: 'bulkhead_connected_envoys{job="b"}', values: 0x90 }
      - { series: 'envoy_control_plane_connected_state{job="e"}', values: 0x90 }
      - { series: 'bulkhead_leader{job="b"}', values: 0x90 }
      - { series: 'bulkhead_watch_silence_seconds{job="b"}', values: 0+60x90 }
      - { series: 'contour_status_update_failed_total{job="b"}', values: 0+1x90 }
      - { series: 'bulkhead_status_backlog{job="b"}', values: 500x90 }
      - { series: 'bulkhead_envoy_refusals_total{job="b"}', values: 0x85 1x5 }
      - { series: 'bulkhead_internal_errors_total{job="b"}', values: 0x85 1x5 }
      - { series: 'bulkhead_xds_certificate_expiry_timestamp_seconds{job="b"}', values: 86400x90 }
      - { series: 'bulkhead_dropped_routes{job="b"}', values: 1x90 }
      - { series: 'bulkhead_broken_objects{job="b",reason="Other"}', values: 1x90 }
      - { series: 'bulkhead_objects_without_endpoints{job="b"}', values: 1x90 }
    promql_expr_test:
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 90m
        exp_samples: [{ labels: "{}", value: 12 }]
