# Prometheus alerts, for a scrape job that is called readshape.
groups:
  - name: readshape
    rules:
      - alert: ReadshapeDown
        expr: up{job="readshape"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: ReadshapeThreadDead
        expr: readshape_problems{kind="thread_dead"} > 0
        labels: {severity: critical}
        annotations:
          summary: "A thread of {{ $labels.instance }} has died. Restart it."

      - alert: ReadshapeNotFollowing
        expr: readshape_problems{kind=~"source_unavailable|needs_setup|stream_failing|stream_behind"} > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is not following its source: {{ $labels.kind }}. Run `readshape status`."

      - alert: ReadshapeProblem
        expr: readshape_problems{kind!~"thread_dead|source_unavailable|needs_setup|stream_failing|stream_behind"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has a problem: {{ $labels.kind }}. Run `readshape status`."

      # Keep the threshold well below max_slot_wal_keep_size.
      - alert: ReadshapeHoldsLog
        expr: readshape_source_backlog{unit="bytes"} > 5e9
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "PostgreSQL keeps {{ $value | humanize }}B of log for {{ $labels.instance }}. Look for a long transaction."

      - alert: ReadshapeFailingRequests
        expr: >
          sum without (status) (rate(readshape_http_responses_total{status="5xx"}[5m]))
          > 0.01 * sum without (status) (rate(readshape_http_responses_total[5m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} fails more than one request in a hundred."
