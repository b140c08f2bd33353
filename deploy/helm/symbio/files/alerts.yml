# Used by docker-compose.yml as it is, and by the chart with the release's own `job`.
groups:
  - name: symbio
    rules:
      - alert: SymbioNotServing
        expr: |
          sum(symbio_ready{job="symbio", component=~"coordinator|all-in-one"} or vector(0)) < 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No server of the public API is ready.

      - alert: SymbioWorkerUnreachable
        expr: min by (job, worker) (symbio_connected_replicas{job="symbio"}) < 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A coordinator can reach no {{ $labels.worker }}.

      - alert: SymbioCallsFailing
        expr: |
          (
            sum by (job) (rate(symbio_calls_total{
              job="symbio", method=~"Classify|ClassifyStream.image|ModelInfer",
              code=~"INTERNAL|UNAVAILABLE|UNKNOWN|DATA_LOSS|FAILED_PRECONDITION"}[5m]))
            or 0 * count by (job) (up{job="symbio"})
          ) / sum by (job) (rate(symbio_calls_total{
            job="symbio", method=~"Classify|ClassifyStream.image|ModelInfer"}[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of images fail through no fault of theirs."

      - alert: SymbioOverloaded
        expr: |
          (
            sum by (job) (rate(symbio_calls_total{
              job="symbio", method=~"Classify|ClassifyStream.image|ModelInfer",
              code=~"RESOURCE_EXHAUSTED|DEADLINE_EXCEEDED"}[5m]))
            or 0 * count by (job) (up{job="symbio"})
          ) / sum by (job) (rate(symbio_calls_total{
            job="symbio", method=~"Classify|ClassifyStream.image|ModelInfer"}[5m])) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of images are refused or expire."
          description: Scale the service with the longest wait for a thread.

      - alert: SymbioSlow
        expr: |
          histogram_quantile(0.99, sum by (job, le) (
            rate(symbio_call_seconds_bucket{job="symbio", method=~"Classify|ModelInfer"}[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One call in a hundred takes {{ $value | humanizeDuration }} or longer.

      - alert: SymbioReplicaNotReady
        expr: (symbio_ready{job="symbio"} or up{job="symbio"}) < 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.component }} at {{ $labels.instance }} is down or not ready.
          description: Its /readyz and its log give the cause.

      - alert: SymbioRolloutStuck
        expr: max by (job) (symbio_rollout_faults{job="symbio"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A wanted model version or config cannot be loaded.
          description: The coordinator's log names the file. What served before still serves.

      - alert: SymbioVersionsDiffer
        expr: |
          max by (job, model, alias) (symbio_model_version{job="symbio"})
            - min by (job, model, alias) (symbio_model_version{job="symbio"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Coordinators serve different versions of {{ $labels.model }}.
