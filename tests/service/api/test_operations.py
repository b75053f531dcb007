import pytest
from prometheus_client.parser import text_string_to_metric_families

from queue_config.broker import Broker
from tests.rig.cases import decide, fail, submit


def test_readiness_names_the_queue_that_nobody_serves(client, records):
    broker, stranger = Broker(records.settings), client()
    broker.report_for("cpu")
    broker.report_for("reconciler")
    answer = stranger.get("/readyz")
    assert answer.status_code == 503
    assert [part for part, fine in answer.json()["parts"].items() if not fine] == ["gpu queue"]
    broker.report_for("gpu")
    assert stranger.get("/readyz").status_code == 200


def test_metrics_count_what_the_database_holds(client, records, names_resolve_here):
    client("admin").post("/v1/webhooks", json={"url": "https://platform.example/hook"})
    for _ in range(2):
        decide(records, submit(records), "reject", ["printed_copy"])
    fail(records, submit(records))
    submit(records)
    families = text_string_to_metric_families(client("monitor").get("/metrics").text)
    metrics = {
        (sample.name, *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }
    assert metrics["intaglio_queue_depth", "cpu"] == 1
    assert metrics["intaglio_verdicts_total", "default", "reject"] == 2
    assert metrics["intaglio_failures_total", "processing_error", "default"] == 1
    assert [
        metrics["intaglio_step_seconds_bucket", bound, "classify"] for bound in ("0.1", "0.3", "+Inf")
    ] == [0, 2, 2]
    assert metrics["intaglio_step_seconds_sum", "classify"] == pytest.approx(0.4)
    assert metrics["intaglio_webhooks", "pending"] == 3
    assert metrics["intaglio_webhook_lag_seconds",] > metrics["intaglio_oldest_case_seconds",] > 0


def test_an_admin_registers_endpoints_and_sees_and_resends_their_deliveries(
    client, records, names_resolve_here
):
    admin = client("admin")
    assert (
        admin.post("/v1/webhooks", json={"url": "https://intranet.example/"}).json()["code"]
        == "target_refused"
    )
    endpoint = admin.post("/v1/webhooks", json={"url": "https://platform.example/hook"}).json()
    assert endpoint.pop("secret").startswith("whsec_")
    assert admin.get("/v1/webhooks").json() == [endpoint]
    case = decide(records, submit(records))
    (delivery,) = admin.get("/v1/deliveries", params={"case_id": case}).json()
    assert admin.post(f"/v1/deliveries/{delivery['id']}/resend").json()["event_id"] == f"{case}-1"
    assert admin.delete(f"/v1/webhooks/{endpoint['id']}").status_code == 204
    assert admin.get("/v1/webhooks").json() == admin.get("/v1/deliveries").json() == []
