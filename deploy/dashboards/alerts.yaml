# Prometheus alert rules. One installation is one `job`. docs/platform-teams/troubleshooting.md says what to do about each.
groups:
  - name: bulkhead
    rules:
      - alert: BulkheadHasNoEnvoy
        expr: sum by (job) (bulkhead_connected_envoys) == 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "No Envoy is connected, so no change reaches traffic." }
      - alert: BulkheadEnvoyIsCutOff
        expr: envoy_control_plane_connected_state == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          { summary: "{{ $labels.instance }} has lost the controller, and serves an old configuration." }
      - alert: BulkheadHasNoLeader
        expr: sum by (job) (bulkhead_leader) == 0
        for: 2m
        labels: { severity: warning }
        annotations: { summary: "No replica leads, so no status is written." }
      - alert: BulkheadWatchIsStale
        expr: bulkhead_watch_silence_seconds > 120
        for: 1m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} does not see changes of {{ $labels.kind }} objects." }
      - alert: BulkheadStatusWritesFail
        expr: increase(contour_status_update_failed_total[5m]) > 0
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "The API server rejects status writes." }
      - alert: BulkheadStatusIsBehind
        expr: bulkhead_status_backlog > 100
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Status writes are not keeping up." }
      - alert: BulkheadEnvoyRefusedConfiguration
        expr: increase(bulkhead_envoy_refusals_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          { summary: "Envoy rejected a resource of type {{ $labels.type }}. Look for Ready=False/Failed." }
      - alert: BulkheadInternalError
        expr: increase(bulkhead_internal_errors_total[15m]) > 0
        labels: { severity: warning }
        annotations: { summary: "Bulkhead met a bug in its own code. The log has the details." }
      - alert: BulkheadCertificateExpiresSoon
        expr: (bulkhead_xds_certificate_expiry_timestamp_seconds > 0) - time() < 3 * 86400
        for: 1h
        labels: { severity: critical }
        annotations: { summary: "The xDS certificate of {{ $labels.instance }} expires within three days." }
      - alert: BulkheadRoutesAreDropped
        expr: max by (job, namespace, reason) (bulkhead_dropped_routes) > 0
        for: 30m
        labels: { severity: info }
        annotations:
          summary: "Routes in {{ $labels.namespace }} do not serve: {{ $labels.reason }}."
          description: "bulkhead status --namespace {{ $labels.namespace }} names each one."
      # A fault that has raised the alert above does not raise this one too.
      - alert: BulkheadObjectsAreBroken
        expr: >
          max by (job, namespace, kind, reason) (bulkhead_broken_objects) > 0
          unless on (job, namespace, reason) bulkhead_dropped_routes
        for: 30m
        labels: { severity: info }
        annotations:
          summary: "{{ $labels.kind }} objects{{ with $labels.namespace }} in {{ . }}{{ end }} have a fault: {{ $labels.reason }}."
          description: "bulkhead status {{ $labels.kind }} names each one."
      - alert: BulkheadRoutesHaveNoEndpoints
        expr: max by (job, namespace, kind) (bulkhead_objects_without_endpoints) > 0
        for: 30m
        labels: { severity: info }
        annotations:
          summary: "{{ $labels.kind }} objects in {{ $labels.namespace }} need a Service that has no ready endpoint."
          description: "bulkhead status --namespace {{ $labels.namespace }} names each one."
