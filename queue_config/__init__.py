"""The Celery app, its queues and its limits. A message is a wake-up call that carries a case id."""

QUEUES = ("cpu", "gpu")
