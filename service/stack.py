"""`intaglio up`: the whole service on one machine."""

import fcntl
import secrets
import shlex
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx

from db import keys, schema
from db.audit import MACHINE
from db.records import Records
from intaglio.errors import InputError
from queue_config import QUEUES
from service import flower, supervisor
from service.roles import DEFAULT_TENANT, Role
from service.settings import ServiceSettings
from service.supervisor import Child, free_port
from workers import logs

LOOPBACK = "127.0.0.1"
TRIAL_KEY = "intaglio-up-"
INSTALLERS = {
    "apt-get": "sudo apt-get install redis-server",
    "dnf": "sudo dnf install valkey",
    "pacman": "sudo pacman -S valkey",
    "apk": "sudo apk add valkey",
    "brew": "brew install valkey",
}


def redis_program() -> str:
    if program := shutil.which("redis-server") or shutil.which("valkey-server"):
        return program
    install = next((line for tool, line in INSTALLERS.items() if shutil.which(tool)), INSTALLERS["apt-get"])
    raise InputError(f"`intaglio up` needs Redis or Valkey on PATH, or INTAGLIO_BROKER_URL; run: {install}")


def run(settings: ServiceSettings, host: str, port: int, flower_port: int | None) -> None:
    logs.configure()
    records, stopping = Records(settings), supervisor.stop_on_signal()
    with ExitStack() as running:
        running.enter_context(_alone(settings.home))
        free_port(host, port)
        flower_port = free_port(LOOPBACK, flower_port) if flower_port else _usual_flower_port(port)
        brokers = [] if settings.broker_url else [running.enter_context(_private_redis(settings))]
        schema.migrate(records.database)
        records.store.probe()
        key = running.enter_context(_trial_key(records)) if host == LOOPBACK else "$KEY"
        password = flower.password(settings)

        commands = {
            "the API": ["api", "--host", host, "--port", str(port)],
            **{f"the {queue} worker": ["worker", "--queue", queue] for queue in QUEUES},
            "the reconciler": ["reconciler"],
            "Flower": ["flower", "--port", str(flower_port)],
        }
        # -P keeps the working folder, which may have a `db` of its own, off the children's path.
        program, environment = [sys.executable, "-P", "-m", "service"], settings.environment()
        children = [Child(name, program + command, environment) for name, command in commands.items()]
        for child in children:
            child.start()
        running.callback(supervisor.stop, children)

        reachable = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)
        address = str(httpx.URL(scheme="http", host=reachable, port=port))
        print("Starting...", file=sys.stderr)
        if _supervise(brokers + children, stopping, until=lambda: _ready(address)):
            shown = "in INTAGLIO_FLOWER_PASSWORD" if settings.flower_password else password
            _welcome(address, key, f"http://{LOOPBACK}:{flower_port}  (user admin, password {shown})")
            _supervise(brokers + children, stopping, until=lambda: False)


def _supervise(children: list[Child], stopping: threading.Event, until: Callable[[], bool]) -> bool:
    while not stopping.wait(0.3):
        for child in children:
            child.revive()
        if until():
            return True
    return False


def _ready(address: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"{address}/readyz", trust_env=False, verify=False).is_success
    return False


def _welcome(address: str, key: str, flower_login: str) -> None:
    from intaglio.samples import SAMPLES

    sample = shlex.quote(f"captures=@{SAMPLES[0].path}")
    print(
        f"Intaglio is up. Ctrl-C stops it.\n"
        f"  Console  {address}/console\n"
        f"  API      {address}/docs\n"
        f"  Flower   {flower_login}\n"
        f"For a key that lasts, and to review: intaglio keys create NAME --role admin\n"
        f"Try it:\n"
        f"  curl -H \"Authorization: Bearer {key}\" -F {sample} '{address}/v1/cases?wait=30'",
        flush=True,
    )


def _usual_flower_port(api_port: int) -> int:
    with suppress(InputError):
        return free_port(LOOPBACK, 0 if api_port == 5555 else 5555)
    return free_port(LOOPBACK)


@contextmanager
def _alone(home: Path) -> Iterator[None]:
    with (home / "up.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"`intaglio up` is already running for {home}") from None
        yield


@contextmanager
def _private_redis(settings: ServiceSettings) -> Iterator[Child]:
    """It keeps nothing on disk, because the database can say what every message said."""
    program, port, password = redis_program(), free_port(LOOPBACK), secrets.token_hex(16)
    # In a file, because other users can read a command line.
    config = settings.home / "redis.conf"
    config.write_text(f'bind {LOOPBACK}\nport {port}\nrequirepass {password}\nsave ""\nlogfile /dev/null\n')
    redis = Child("Redis", [program, str(config)], {})
    redis.start()
    try:
        with settings.private_broker_file.open("w") as address:
            print(f"redis://:{password}@{LOOPBACK}:{port}/0", end="", file=address, flush=True)
            fcntl.flock(address, fcntl.LOCK_EX)
            yield redis
    finally:
        settings.private_broker_file.unlink()
        supervisor.stop([redis])


@contextmanager
def _trial_key(records: Records) -> Iterator[str]:
    """For the printed `curl` line. It may end up in a log, so it lasts only as long as this run."""

    def revoke() -> None:
        for key in keys.every(records.database):
            if key.name.startswith(TRIAL_KEY) and not key.revoked_at:
                keys.revoke(records.database, MACHINE, key.tenant, key.name)

    revoke()
    try:
        yield keys.create(
            records.database, MACHINE, DEFAULT_TENANT, TRIAL_KEY + secrets.token_hex(4), Role.PLATFORM
        )
    finally:
        revoke()
