# Prometheus rules. Every API process reports the same figures, hence `max` and never `sum` over them.
groups:
  - name: intaglio
    rules:
      - alert: IntaglioUnreachable
        expr: absent(intaglio_oldest_case_seconds)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No API process answers, or the database is down."}
      - alert: IntaglioNotServed
        expr: max by (duty) (intaglio_served) == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Nothing serves {{ $labels.duty }}, or Redis is down. Run `intaglio doctor`."}
      - alert: IntaglioCaseWaiting
        expr: max(intaglio_oldest_case_seconds) > 120
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "A case has waited {{ $value | humanizeDuration }}. Add workers, or check the store."}
      - alert: IntaglioCasesFailing
        # The second half catches the first failure of its kind, for which there is no earlier sample.
        expr: >
          max by (failure) (increase(intaglio_failures_total{failure!="erased"}[15m])) > 0
          or (max by (failure) (intaglio_failures_total{failure!="erased"})
              unless max by (failure) (intaglio_failures_total offset 15m))
        labels: {severity: warning}
        annotations: {summary: "Cases fail with {{ $labels.failure }}. See `intaglio cases --status failed`."}
      - alert: IntaglioWebhooksLate
        expr: max(intaglio_webhook_lag_seconds) > 900
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "A webhook has waited {{ $value | humanizeDuration }}. See GET /v1/deliveries."}
      - alert: IntaglioWebhooksAbandoned
        expr: max(intaglio_webhooks{state="abandoned"}) > 0
        labels: {severity: warning}
        annotations: {summary: "Webhooks were given up after a day. Resend them."}
