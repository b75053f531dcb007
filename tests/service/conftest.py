import sys
import threading
from types import SimpleNamespace

import httpx
import pytest


@pytest.fixture
def intaglio(records, monkeypatch, capsys):
    """Runs the command in this process, on `records`."""
    from service.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["intaglio", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=ending.value.code, out=out, err=err)

    return run


@pytest.fixture
def address(records):
    """The web application on a loopback port. No worker runs, and no webhook is sent."""
    import uvicorn

    from service.api.app import create_app
    from service.supervisor import free_port
    from tests.rig.servers import HOST, eventually

    application, port = create_app(records.settings), free_port(HOST)
    server = uvicorn.Server(
        uvicorn.Config(application, HOST, port, log_config=None, timeout_graceful_shutdown=1)
    )
    (thread := threading.Thread(target=server.run)).start()
    eventually(lambda: server.started)
    yield f"http://{HOST}:{port}"
    server.should_exit = True
    thread.join()
    application.state.service.records.database.engine.dispose()


@pytest.fixture
def key(records):
    """Makes a key of a role."""
    from db import keys
    from tests.rig.cases import OPERATOR

    def make(role, tenant="default", name=None):
        return keys.create(records.database, OPERATOR, tenant, name or role, role)

    return make


@pytest.fixture
def client(address, key):
    """Makes an HTTP client with a key of a role."""

    def make(*who):
        headers = {"Authorization": f"Bearer {key(*who)}"} if who else {}
        return httpx.Client(base_url=address, headers=headers, trust_env=False, verify=False, timeout=60)

    return make


@pytest.fixture
def names_resolve_here(monkeypatch):
    """Webhook hosts are looked up in this table, so that no test asks a name server."""
    from ipaddress import ip_address

    from workers import addresses

    table = {"platform.example": "93.184.215.14", "intranet.example": "10.0.0.7"}

    def resolve(host):
        if host not in table:
            raise addresses.TargetRefused("the host's name does not resolve")
        return [ip_address(table[host])]

    monkeypatch.setattr(addresses, "resolve", resolve)
