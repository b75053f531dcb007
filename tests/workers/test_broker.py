from queue_config.app import create_app
from queue_config.settings import QueueSettings


def test_another_applications_celery_variable_does_not_redirect_messages(redis, monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "memory://")
    app = create_app(QueueSettings(broker_url=redis.url))
    assert app.connection_for_write().port == app.connection_for_read().port == redis.port
