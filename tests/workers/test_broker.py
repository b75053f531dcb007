from queue_config.app import create_app
from queue_config.broker import Broker
from queue_config.settings import QueueSettings


def test_another_applications_celery_variable_does_not_redirect_messages(redis, monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "memory://")
    app = create_app(QueueSettings(broker_url=redis.url))
    assert app.connection_for_write().port == app.connection_for_read().port == redis.port


def test_a_case_under_way_goes_ahead_of_a_backlog_of_new_ones(redis):
    redis.client.flushall()
    broker = Broker(settings := QueueSettings(broker_url=redis.url))
    broker.wake([("new", "classify", "cpu", True), ("begun", "decide", "cpu", False)])
    assert broker.messages("cpu") == 2
    with create_app(settings).connection_for_read() as connection:
        taken = [connection.default_channel.basic_get("cpu", no_ack=True) for _ in range(2)]
    assert [message.headers["task"] for message in taken] == ["intaglio.decide", "intaglio.classify"]
