"""A private Redis, PostgreSQL and S3 server."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psycopg
import redis
from obstore.exceptions import BaseError
from obstore.store import S3Store

from service.supervisor import free_port

HOST = "127.0.0.1"


def program(name: str) -> str | None:
    own = Path(sys.prefix, "programs")
    folders = [own / "bin", own / "s3/bin", *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)]
    return shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))


def eventually[Answer](probe: Callable[[], Answer | None], seconds: float = 120) -> Answer:
    """The first true answer. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (answer := probe()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.1)
    return answer


class Server:
    command: list[str]
    environment: dict[str, str] = {}
    user: str | None = None
    stop_signal = signal.SIGKILL

    def __enter__(self) -> Self:
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="intaglio-server-")), free_port(HOST)
        self.prepare()
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        shutil.rmtree(self.folder)

    def prepare(self) -> None:
        raise NotImplementedError

    def ping(self) -> object:
        raise NotImplementedError

    def start(self) -> None:
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self.command,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                user=self.user,
                env=os.environ | self.environment,
            )
        eventually(self._answers)

    def kill(self) -> None:
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    def _answers(self) -> bool:
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(redis.RedisError, psycopg.OperationalError, BaseError, OSError):
            self.ping()
            return True
        return False


def _needed(name: str) -> str:
    path = program(name)
    assert path, f"{name} is missing; `make test` installs it"
    return path


class Redis(Server):
    def prepare(self) -> None:
        self.command = [_needed("redis-server"), "--bind", HOST, "--port", str(self.port), "--save", ""]
        self.url = f"redis://{HOST}:{self.port}/0"
        self.client: Any = redis.Redis.from_url(self.url)

    def ping(self) -> object:
        return self.client.ping()


class Postgres(Server):
    # PostgreSQL refuses to run as root. SIGQUIT is its crash: no checkpoint, and recovery at the next start.
    user = "nobody" if os.geteuid() == 0 else None
    stop_signal = signal.SIGQUIT

    def prepare(self) -> None:
        if self.user:
            shutil.chown(self.folder, self.user)
        initdb = [
            _needed("initdb"),
            "-D",
            "data",
            "-U",
            "intaglio",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
        ]
        subprocess.run(initdb, cwd=self.folder, user=self.user, check=True, capture_output=True)
        self.command = [_needed("postgres"), "-D", "data", "-h", HOST, "-p", str(self.port), "-k", "", "-F"]

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://intaglio@{HOST}:{self.port}/{database}"

    def ping(self) -> None:
        psycopg.connect(self.url()).close()

    def new_database(self, template: str = "template1") -> str:
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    def drop(self, url: str) -> None:
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")


class S3(Server):
    """SeaweedFS, as in deploy/compose.yaml: keys from the environment, the bucket made on first use."""

    def prepare(self) -> None:
        # Keys are always given: without them, the client would go and ask a cloud's metadata service.
        self.environment = {
            "AWS_ENDPOINT": f"http://{HOST}:{self.port}",
            "AWS_ALLOW_HTTP": "true",
            "AWS_ACCESS_KEY_ID": "tests",
            "AWS_SECRET_ACCESS_KEY": "tests-secret",
            "AWS_REGION": "us-east-1",
        }
        parts = [
            f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
        ]
        ports = {part: free_port(HOST) for part in parts} | {"s3.port": self.port}
        options = f"-dir=. -ip={HOST} -ip.bind={HOST} -master.telemetry=false -s3 -s3.port.iceberg=0"
        self.command = [_needed("weed"), "server", *options.split()]
        self.command += [f"-{part}={port}" for part, port in ports.items()]

    def objects(self) -> S3Store:
        config: Any = {
            name.lower(): value for name, value in self.environment.items() if name != "AWS_ALLOW_HTTP"
        }
        return S3Store(
            "media",
            config=config,
            client_options={"allow_http": True, "timeout": "2s"},
            retry_config={"max_retries": 0},
        )

    def ping(self) -> None:
        self.objects().put("probe", bytes(2**12))
