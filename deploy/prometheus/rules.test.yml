# promtool test rules rules.test.yml. Each alert is shown firing, and silent just short of that.
rule_files:
  - rules.yml
evaluation_interval: 1m

tests:
  - name: down only when the last instance is gone
    interval: 1m
    input_series:
      - series: tamiz_model_info{job="tamiz", instance="a"}
        values: 1 1 stale
      - series: tamiz_model_info{job="tamiz", instance="b"}
        values: 1x9 stale
    alert_rule_test:
      - {eval_time: 11m, alertname: TamizDown}
      - eval_time: 12m
        alertname: TamizDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No Tamiz instance answers Prometheus.
              description: Read the last lines of its log, where a refused setting or model is named.

  - name: server errors, undiluted by probes and not counting the client's own
    interval: 1m
    input_series:
      - series: tamiz_requests_total{job="failing", route="/v1/tweets/score", status="200"}
        values: 0+980x20
      - series: tamiz_requests_total{job="failing", route="/v1alpha1/comments:analyze", status="500"}
        values: 0+20x20
      - series: tamiz_requests_total{job="failing", route="/readyz", status="200"}
        values: 0+9000x20
      - series: tamiz_requests_total{job="sound", route="/v1/tweets/score", status="422"}
        values: 0+991x20
      - series: tamiz_requests_total{job="sound", route="/v1/tweets/score", status="500"}
        values: 0+9x20
    alert_rule_test:
      - eval_time: 15m
        alertname: TamizServerErrors
        exp_alerts:
          - exp_labels: {job: failing, severity: critical}
            exp_annotations:
              summary: 2% of API requests fail with a 5xx status.
              description: Some clients publish a comment unchecked on any error. Find the request ids in the log.

  - name: slow single tweets, but not slow batches
    interval: 1m
    input_series:
      - series: tamiz_request_duration_seconds_bucket{job="slow", route="/v1/tweets/score", le="0.1"}
        values: 0+98x20
      - series: tamiz_request_duration_seconds_bucket{job="slow", route="/v1/tweets/score", le="0.5"}
        values: 0+100x20
      - series: tamiz_request_duration_seconds_bucket{job="slow", route="/v1/tweets/score", le="+Inf"}
        values: 0+100x20
      - series: tamiz_request_duration_seconds_bucket{job="bulk", route="/v1/tweets/score", le="0.1"}
        values: 0+100x20
      - series: tamiz_request_duration_seconds_bucket{job="bulk", route="/v1/tweets/score", le="+Inf"}
        values: 0+100x20
      - series: tamiz_request_duration_seconds_bucket{job="bulk", route="/v1/tweets/batch", le="0.5"}
        values: 0+300x20
      - series: tamiz_request_duration_seconds_bucket{job="bulk", route="/v1/tweets/batch", le="+Inf"}
        values: 0+300x20
    alert_rule_test:
      - eval_time: 15m
        alertname: TamizSlow
        exp_alerts:
          - exp_labels: {job: slow, severity: warning}
            exp_annotations:
              summary: Single tweets have a p99 of 300ms.
              description: Look for CPU throttling, and add replicas. Very long texts and span scores also take this long.

  - name: lasting refusals, but not a burst
    interval: 1m
    input_series:
      - series: tamiz_requests_total{job="full", route="/v1/tweets/batch", status="200"}
        values: 0+90x20
      - series: tamiz_requests_total{job="full", route="/v1/tweets/batch", status="429"}
        values: 0+10x20
      - series: tamiz_requests_total{job="burst", route="/v1/tweets/batch", status="200"}
        values: 0+90x20
      - series: tamiz_requests_total{job="burst", route="/v1/tweets/batch", status="429"}
        values: 0x15 100+100x4
    alert_rule_test:
      - eval_time: 20m
        alertname: TamizRefusingBulkWork
        exp_alerts:
          - exp_labels: {job: full, severity: warning}
            exp_annotations:
              summary: 10% of API requests get 429.
              description: Add replicas, or move the bulk work to a batch job.

  - name: flag rates that rise or fall after ten steady hours, but not on a handful of flags
    interval: 1m
    input_series:
      - series: tamiz_score_count{job="tamiz", model="rising"}
        values: 0+100x700
      - series: tamiz_flags_total{job="tamiz", model="rising"}
        values: 0+5x600 3025+25x99
      - series: tamiz_score_count{job="tamiz", model="falling"}
        values: 0+100x700
      - series: tamiz_flags_total{job="tamiz", model="falling"}
        values: 0+5x600 3000x99
      - series: tamiz_score_count{job="tamiz", model="busier"}
        values: 0+100x600 61000+1000x99
      - series: tamiz_flags_total{job="tamiz", model="busier"}
        values: 0+5x600 3050+50x99
      - series: tamiz_score_count{job="tamiz", model="quiet"}
        values: 0+1x700
      - series: tamiz_flags_total{job="tamiz", model="quiet"}
        values: 0+0.05x600 30.25+0.25x99
    alert_rule_test:
      - {eval_time: 10h, alertname: TamizFlagRateDrift}
      - eval_time: 11h30m
        alertname: TamizFlagRateDrift
        exp_alerts:
          - exp_labels: {job: tamiz, model: rising, severity: warning}
            exp_annotations:
              summary: rising flags at 3.3 times its rate of the last week.
              description: The traffic, the model or its threshold has changed. Read a sample of the tweets.
          - exp_labels: {job: tamiz, model: falling, severity: warning}
            exp_annotations:
              summary: falling flags at 0.0 times its rate of the last week.
              description: The traffic, the model or its threshold has changed. Read a sample of the tweets.

  - name: dropped log lines, for a quarter of an hour
    interval: 1m
    input_series:
      - series: tamiz_log_lines_dropped_total{job="tamiz", instance="a"}
        values: 0x4 90x30
    alert_rule_test:
      - eval_time: 6m
        alertname: TamizLogLinesDropped
        exp_alerts:
          - exp_labels: {job: tamiz, instance: a, severity: warning}
            exp_annotations:
              summary: a is dropping log lines.
              description: Requests are not affected. Check whatever reads its standard error, and that disk.
      - {eval_time: 25m, alertname: TamizLogLinesDropped}

  - name: a failed reload, for a quarter of an hour
    interval: 1m
    input_series:
      - series: tamiz_model_reloads_total{job="tamiz", instance="a", outcome="failure"}
        values: 0x4 1x30
      - series: tamiz_model_reloads_total{job="tamiz", instance="b", outcome="success"}
        values: 0x4 1x30
    alert_rule_test:
      - eval_time: 6m
        alertname: TamizReloadFailed
        exp_alerts:
          - exp_labels: {job: tamiz, instance: a, severity: warning}
            exp_annotations:
              summary: a could not load its new models.
              description: The old ones still serve, but a restart would fail. The log names the file.
      - {eval_time: 25m, alertname: TamizReloadFailed}

  - name: mixed versions that outlast a rollout
    interval: 1m
    input_series:
      - series: tamiz_model_info{job="tamiz", instance="a", model="vulgar", language="es", version="1"}
        values: 1x40
      - series: tamiz_model_info{job="tamiz", instance="b", model="vulgar", language="es", version="2"}
        values: 1x40
      - series: tamiz_model_info{job="tamiz", instance="a", model="vulgar", language="en", version="3"}
        values: 1x40
      - series: tamiz_model_info{job="tamiz", instance="b", model="vulgar", language="en", version="3"}
        values: 1x40
    alert_rule_test:
      - {eval_time: 20m, alertname: TamizMixedModelVersions}
      - eval_time: 35m
        alertname: TamizMixedModelVersions
        exp_alerts:
          - exp_labels: {job: tamiz, model: vulgar, language: es, severity: warning}
            exp_annotations:
              summary: Replicas serve 2 versions of vulgar-es.
              description: One text can get two scores. Finish or undo the rollout.
