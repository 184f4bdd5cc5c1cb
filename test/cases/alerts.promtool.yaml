# Written by alerts.test.ts.
rule_files:
  - ../../deploy/dashboards/alerts.yaml
tests:
  - name: nothing is wrong
    interval: 1m
    input_series: []
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples: []
  - name: an HTTPProxy with a missing Service
    interval: 1m
    input_series:
      - series: bulkhead_broken_objects{kind="HTTPProxy",namespace="web",reason="ServiceUnresolvedReference"}
        values: 1+0x35
      - series: bulkhead_dropped_routes{namespace="web",reason="ServiceUnresolvedReference"}
        values: 1+0x35
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="BulkheadRoutesAreDropped",namespace="web",reason="ServiceUnresolvedReference"}'
            value: 1
  - name: an HTTPProxy with a bad Secret
    interval: 1m
    input_series:
      - series: bulkhead_broken_objects{kind="HTTPProxy",namespace="web",reason="SecretNotValid"}
        values: 1+0x35
      - series: bulkhead_dropped_routes{namespace="web",reason="HostNotServing"}
        values: 1+0x35
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="BulkheadRoutesAreDropped",namespace="web",reason="HostNotServing"}'
            value: 1
          - labels: '{alertname="BulkheadObjectsAreBroken",kind="HTTPProxy",namespace="web",reason="SecretNotValid"}'
            value: 1
  - name: an HTTPProxy that lost a conflict
    interval: 1m
    input_series:
      - series: bulkhead_broken_objects{kind="HTTPProxy",namespace="web",reason="DuplicateVhost"}
        values: 1+0x35
      - series: bulkhead_dropped_routes{namespace="web",reason="DuplicateVhost"}
        values: 1+0x35
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="BulkheadRoutesAreDropped",namespace="web",reason="DuplicateVhost"}'
            value: 1
  - name: an HTTPProxy with a broken policy
    interval: 1m
    input_series:
      - series: bulkhead_broken_objects{kind="HTTPProxy",namespace="web",reason="RoutePolicyNotValid"}
        values: 1+0x35
      - series: bulkhead_broken_objects{kind="RoutePolicy",namespace="web",reason="SecretNotValid"}
        values: 1+0x35
      - series: bulkhead_dropped_routes{namespace="web",reason="RoutePolicyNotValid"}
        values: 1+0x35
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="BulkheadRoutesAreDropped",namespace="web",reason="RoutePolicyNotValid"}'
            value: 1
          - labels: '{alertname="BulkheadObjectsAreBroken",kind="RoutePolicy",namespace="web",reason="SecretNotValid"}'
            value: 1
  - name: an HTTPProxy with a mistyped parent
    interval: 1m
    input_series:
      - series: bulkhead_broken_objects{kind="HTTPProxy",namespace="web",reason="ParentNotFound"}
        values: 1+0x35
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="BulkheadObjectsAreBroken",kind="HTTPProxy",namespace="web",reason="ParentNotFound"}'
            value: 1
  - name: an HTTPProxy without endpoints
    interval: 1m
    input_series:
      - series: bulkhead_objects_without_endpoints{kind="HTTPProxy",namespace="web"}
        values: 1+0x35
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="BulkheadRoutesHaveNoEndpoints",kind="HTTPProxy",namespace="web"}'
            value: 1
  - name: an Ingress with a missing Service
    interval: 1m
    input_series:
      - series: bulkhead_broken_objects{kind="Ingress",namespace="web",reason="ServiceUnresolvedReference"}
        values: 1+0x35
      - series: bulkhead_dropped_routes{namespace="web",reason="ServiceUnresolvedReference"}
        values: 1+0x35
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="BulkheadRoutesAreDropped",namespace="web",reason="ServiceUnresolvedReference"}'
            value: 1
  - name: an Ingress with a bad Secret
    interval: 1m
    input_series:
      - series: bulkhead_broken_objects{kind="Ingress",namespace="web",reason="SecretNotValid"}
        values: 1+0x35
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="BulkheadObjectsAreBroken",kind="Ingress",namespace="web",reason="SecretNotValid"}'
            value: 1
  - name: an Ingress that lost a conflict
    interval: 1m
    input_series:
      - series: bulkhead_broken_objects{kind="Ingress",namespace="web",reason="RouteConflict"}
        values: 1+0x35
      - series: bulkhead_dropped_routes{namespace="web",reason="RouteConflict"}
        values: 1+0x35
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="BulkheadRoutesAreDropped",namespace="web",reason="RouteConflict"}'
            value: 1
  - name: an Ingress with a broken policy
    interval: 1m
    input_series:
      - series: bulkhead_broken_objects{kind="Ingress",namespace="web",reason="RoutePolicyNotValid"}
        values: 1+0x35
      - series: bulkhead_broken_objects{kind="RoutePolicy",namespace="web",reason="SecretNotValid"}
        values: 1+0x35
      - series: bulkhead_dropped_routes{namespace="web",reason="RoutePolicyNotValid"}
        values: 1+0x35
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="BulkheadRoutesAreDropped",namespace="web",reason="RoutePolicyNotValid"}'
            value: 1
          - labels: '{alertname="BulkheadObjectsAreBroken",kind="RoutePolicy",namespace="web",reason="SecretNotValid"}'
            value: 1
  - name: an Ingress on a host that is not granted
    interval: 1m
    input_series:
      - series: bulkhead_broken_objects{kind="Ingress",namespace="web",reason="HostNotGranted"}
        values: 1+0x35
      - series: bulkhead_dropped_routes{namespace="web",reason="HostNotGranted"}
        values: 1+0x35
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="BulkheadRoutesAreDropped",namespace="web",reason="HostNotGranted"}'
            value: 1
  - name: an Ingress without endpoints
    interval: 1m
    input_series:
      - series: bulkhead_objects_without_endpoints{kind="Ingress",namespace="web"}
        values: 1+0x35
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="BulkheadRoutesHaveNoEndpoints",kind="Ingress",namespace="web"}'
            value: 1
  - name: an HTTPRoute with a missing Service
    interval: 1m
    input_series:
      - series: bulkhead_broken_objects{kind="HTTPRoute",namespace="web",reason="BackendNotFound"}
        values: 1+0x35
      - series: bulkhead_dropped_routes{namespace="web",reason="BackendNotFound"}
        values: 1+0x35
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="BulkheadRoutesAreDropped",namespace="web",reason="BackendNotFound"}'
            value: 1
  - name: an HTTPRoute on a listener with a bad Secret
    interval: 1m
    input_series:
      - series: bulkhead_broken_objects{kind="Gateway",namespace="web",reason="InvalidCertificateRef"}
        values: 1+0x35
      - series: bulkhead_broken_objects{kind="HTTPRoute",namespace="web",reason="ListenerNotServing"}
        values: 1+0x35
      - series: bulkhead_dropped_routes{namespace="web",reason="ListenerNotServing"}
        values: 1+0x35
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="BulkheadRoutesAreDropped",namespace="web",reason="ListenerNotServing"}'
            value: 1
          - labels: '{alertname="BulkheadObjectsAreBroken",kind="Gateway",namespace="web",reason="InvalidCertificateRef"}'
            value: 1
  - name: an HTTPRoute that lost a conflict
    interval: 1m
    input_series:
      - series: bulkhead_broken_objects{kind="HTTPRoute",namespace="web",reason="RouteOverridden"}
        values: 1+0x35
      - series: bulkhead_dropped_routes{namespace="web",reason="RouteOverridden"}
        values: 1+0x35
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="BulkheadRoutesAreDropped",namespace="web",reason="RouteOverridden"}'
            value: 1
  - name: an HTTPRoute with a broken policy
    interval: 1m
    input_series:
      - series: bulkhead_broken_objects{kind="HTTPRoute",namespace="web",reason="RoutePolicyNotValid"}
        values: 1+0x35
      - series: bulkhead_broken_objects{kind="RoutePolicy",namespace="web",reason="SecretNotValid"}
        values: 1+0x35
      - series: bulkhead_dropped_routes{namespace="web",reason="RoutePolicyNotValid"}
        values: 1+0x35
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="BulkheadRoutesAreDropped",namespace="web",reason="RoutePolicyNotValid"}'
            value: 1
          - labels: '{alertname="BulkheadObjectsAreBroken",kind="RoutePolicy",namespace="web",reason="SecretNotValid"}'
            value: 1
  - name: an HTTPRoute with a mistyped parent
    interval: 1m
    input_series:
      - series: bulkhead_broken_objects{kind="HTTPRoute",namespace="web",reason="ParentNotFound"}
        values: 1+0x35
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="BulkheadObjectsAreBroken",kind="HTTPRoute",namespace="web",reason="ParentNotFound"}'
            value: 1
  - name: an HTTPRoute with a mistyped listener
    interval: 1m
    input_series:
      - series: bulkhead_broken_objects{kind="HTTPRoute",namespace="web",reason="NoMatchingParent"}
        values: 1+0x35
      - series: bulkhead_dropped_routes{namespace="web",reason="NoMatchingParent"}
        values: 1+0x35
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="BulkheadRoutesAreDropped",namespace="web",reason="NoMatchingParent"}'
            value: 1
  - name: an HTTPRoute without endpoints
    interval: 1m
    input_series:
      - series: bulkhead_objects_without_endpoints{kind="HTTPRoute",namespace="web"}
        values: 1+0x35
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="BulkheadRoutesHaveNoEndpoints",kind="HTTPRoute",namespace="web"}'
            value: 1
  - name: a TCPRoute with a missing Service
    interval: 1m
    input_series:
      - series: bulkhead_broken_objects{kind="TCPRoute",namespace="web",reason="BackendNotFound"}
        values: 1+0x35
      - series: bulkhead_dropped_routes{namespace="web",reason="BackendNotFound"}
        values: 1+0x35
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="BulkheadRoutesAreDropped",namespace="web",reason="BackendNotFound"}'
            value: 1
  - name: a policy with a mistyped target
    interval: 1m
    input_series:
      - series: bulkhead_broken_objects{kind="RoutePolicy",namespace="web",reason="TargetNotFound"}
        values: 1+0x35
    promql_expr_test:
      - expr: count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="BulkheadObjectsAreBroken",kind="RoutePolicy",namespace="web",reason="TargetNotFound"}'
            value: 1
