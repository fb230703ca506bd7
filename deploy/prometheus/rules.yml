# Ratios count the scoring routes only: probes always succeed and would dilute them.
groups:
  - name: tamiz-service
    rules:
      - record: job:tamiz_requests:rate5m
        expr: sum by (job) (rate(tamiz_requests_total{route=~"/v1.*|/batch"}[5m]))

      # "or 0" keeps a ratio defined before the first such answer has made its series.
      - record: job:tamiz_server_errors:ratio_rate5m
        expr: |
          sum by (job) (rate(tamiz_requests_total{route=~"/v1.*|/batch", status=~"5.."}[5m]))
            / job:tamiz_requests:rate5m
          or 0 * job:tamiz_requests:rate5m

      - record: job:tamiz_refusals:ratio_rate5m
        expr: |
          sum by (job) (rate(tamiz_requests_total{route=~"/v1.*|/batch", status="429"}[5m]))
            / job:tamiz_requests:rate5m
          or 0 * job:tamiz_requests:rate5m

      # Live moderation waits on these two routes. A batch takes as long as it is large.
      - record: job:tamiz_live_duration_seconds:p99_5m
        expr: |
          histogram_quantile(0.99, sum by (job, le) (
            rate(tamiz_request_duration_seconds_bucket{route=~"/v1/tweets/score|/v1alpha1/.*"}[5m])
          ))

      - alert: TamizDown
        expr: absent(tamiz_model_info)
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No Tamiz instance answers Prometheus.
          description: Read the last lines of its log, where a refused setting or model is named.

      - alert: TamizServerErrors
        expr: job:tamiz_server_errors:ratio_rate5m > 0.01
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value | humanizePercentage }} of API requests fail with a 5xx status."
          description: Some clients publish a comment unchecked on any error. Find the request ids in the log.

      - alert: TamizSlow
        expr: job:tamiz_live_duration_seconds:p99_5m > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Single tweets have a p99 of {{ $value | humanizeDuration }}."
          description: Look for CPU throttling, and add replicas. Very long texts and span scores also take this long.

      - alert: TamizLogLinesDropped
        expr: sum by (job, instance) (increase(tamiz_log_lines_dropped_total[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is dropping log lines."
          description: Requests are not affected. Check whatever reads its standard error, and that disk.

      - alert: TamizRefusingBulkWork
        expr: job:tamiz_refusals:ratio_rate5m > 0.05
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of API requests get 429."
          description: Add replicas, or move the bulk work to a batch job.

  - name: tamiz-models
    rules:
      - record: job_model:tamiz_flags:rate5m
        expr: sum by (job, model) (rate(tamiz_flags_total[5m]))

      - record: job_model:tamiz_scores:rate5m
        expr: sum by (job, model) (rate(tamiz_score_count[5m]))

      - record: job_model:tamiz_scores:increase1h
        expr: sum by (job, model) (increase(tamiz_score_count[1h]))

      # Long windows read the sums above, so their cost does not grow with the number of replicas.
      - record: job_model:tamiz_flags:ratio_rate1h
        expr: |
          sum_over_time(job_model:tamiz_flags:rate5m[1h])
            / sum_over_time(job_model:tamiz_scores:rate5m[1h])

      - record: job_model:tamiz_flags:ratio_rate7d
        expr: |
          sum_over_time(job_model:tamiz_flags:rate5m[7d])
            / sum_over_time(job_model:tamiz_scores:rate5m[7d])

      # Twice or half the usual rate, on at least 30 flags seen or expected: fewer could be chance.
      - alert: TamizFlagRateDrift
        expr: |
          (
            job_model:tamiz_flags:ratio_rate1h / job_model:tamiz_flags:ratio_rate7d > 2
            and job_model:tamiz_flags:ratio_rate1h * job_model:tamiz_scores:increase1h > 30
          ) or (
            job_model:tamiz_flags:ratio_rate1h / job_model:tamiz_flags:ratio_rate7d < 0.5
            and job_model:tamiz_flags:ratio_rate7d * job_model:tamiz_scores:increase1h > 30
          )
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.model }} flags at {{ $value | printf "%.1f" }} times its rate of the last week.'
          description: The traffic, the model or its threshold has changed. Read a sample of the tweets.

      - alert: TamizReloadFailed
        expr: sum by (job, instance) (increase(tamiz_model_reloads_total{outcome="failure"}[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} could not load its new models."
          description: The old ones still serve, but a restart would fail. The log names the file.

      - alert: TamizMixedModelVersions
        expr: |
          count by (job, model, language) (
            count by (job, model, language, version) (tamiz_model_info > 0)
          ) > 1
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "Replicas serve {{ $value }} versions of {{ $labels.model }}-{{ $labels.language }}."
          description: One text can get two scores. Finish or undo the rollout.
