import json
import os
import site
import subprocess
import sys
import venv
from pathlib import Path


def test_the_built_wheel_works_outside_the_checkout_from_a_folder_with_its_own_db(tmp_path, photo):
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, "."], check=True)
    venv.create(own := tmp_path / "venv", symlinks=True)
    subprocess.run(
        [*pip, "--python", own, "install", "--no-deps", "--no-compile", *tmp_path.glob("*.whl")], check=True
    )
    # The dependencies are borrowed, without the checkout (which only a .pth file names) or PyTorch.
    packages = next(own.glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    (packages / "torch.py").write_text("raise ImportError('the base install has no PyTorch')")
    (tmp_path / "db").mkdir()
    (tmp_path / "db/__init__.py").write_text("raise SystemExit('the wrong db')")

    def run(program, *arguments):
        unreachable = {"INTAGLIO_DATABASE_URL": "sqlite:////no/such/folder/db"} if "demo" in arguments else {}
        environment = os.environ | {"INTAGLIO_HOME": "kept"} | unreachable
        done = subprocess.run(
            [own / "bin" / program, *arguments], cwd=tmp_path, env=environment, capture_output=True
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    assert Path(run("python", "-Pc", "import db; print(db.__file__)").strip()).is_relative_to(own)
    shown = run("intaglio", "demo", "--keep", "kept")
    assert all(word in shown for word in ("accept", "grayscale_copy", "screen_recapture", "hologram_absent"))
    case = json.loads(run("intaglio", "verify", photo, "--json", "--report", "case.html"))
    assert (case["verdict"], case["reasons"][0]) == ("reject", "grayscale_copy")
    assert "Rejected" in (tmp_path / "case.html").read_text()
