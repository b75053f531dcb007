"""Flower, always behind a login and unable to change anything."""

import secrets

from queue_config.app import create_app
from service.settings import ServiceSettings
from service.supervisor import free_port
from workers import logs


def password(settings: ServiceSettings) -> str:
    """INTAGLIO_FLOWER_PASSWORD, or one that is made once and kept in the home."""
    if settings.flower_password:
        return settings.flower_password
    file = settings.home / "flower-password"
    if not file.exists():
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.write_text(secrets.token_hex(12))
    return file.read_text().strip()


def serve(settings: ServiceSettings, host: str, port: int) -> None:
    from flower import urls
    from flower.app import Flower
    from flower.options import default_options as options

    logs.configure()
    options.address, options.port = host, free_port(host, port)
    options.basic_auth, options.read_only = [f"admin:{password(settings)}"], True
    options.max_tasks, options.purge_offline_workers = 10_000, 300
    options.tasks_columns = "name,args,state,received,runtime,worker"
    # Flower would serve its own metrics without the login.
    urls.handlers[:] = [
        handler for handler in urls.handlers if not (isinstance(handler, tuple) and handler[0] == "/metrics")
    ]
    application = Flower(capp=create_app(settings, consuming=True), options=options, **urls.settings)
    application.start_http_server()
    application.start()
