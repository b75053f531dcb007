"""The deployment files must keep step with the code. No container engine is needed."""

import re
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from service.settings import ServiceSettings

DEPLOY = Path("deploy")
TEXT = "\n".join(
    path.read_text() for path in DEPLOY.rglob("*") if path.suffix == ".yaml" or path.name == "Dockerfile"
)


def commands():
    services = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"].values()
    yield from (service["command"] for service in services if service["image"].startswith("intaglio"))
    for resource in yaml.safe_load_all((DEPLOY / "kubernetes/processes.yaml").read_text()):
        if resource["kind"] == "Deployment":
            yield resource["spec"]["template"]["spec"]["containers"][0]["args"]


@pytest.mark.parametrize("command", list(commands()), ids=" ".join)
def test_every_container_runs_a_command_that_parses(command):
    from typer.main import get_command

    from service.cli import app

    name, *arguments = command
    assert get_command(app).commands[name].make_context(name, arguments).args == []


def test_every_dependency_is_pinned_to_a_version_that_the_project_allows():
    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    pins = dict(line.split("==") for line in (DEPLOY / "constraints.txt").read_text().splitlines()[1:])
    for needed in map(Requirement, project["dependencies"] + project["optional-dependencies"]["gpu"]):
        assert pins[canonicalize_name(needed.name)] in needed.specifier


def test_settings_and_metrics_are_named_as_in_the_code_and_every_setting_is_documented():
    settings = {f"INTAGLIO_{name.upper()}" for name in ServiceSettings.model_fields}
    assert set(re.findall(r"INTAGLIO_\w+", TEXT)) <= settings
    assert set(re.findall(r"INTAGLIO_\w+", Path("docs/settings.md").read_text())) == settings
    exported = Path("service/api/monitoring.py").read_text()
    assert all(f'"{name.removesuffix("_total")}"' in exported for name in re.findall(r"intaglio_\w+", TEXT))
