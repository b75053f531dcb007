"""Print constraints.txt: the installed version of everything that the images need.

Run it on Linux x86-64, in an environment in which the tests pass.
"""

from importlib.metadata import distribution

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

pins: dict[str, str] = {}
seen, pending = set(), [("intaglio", ""), ("intaglio", "gpu")]
while pending:
    name, extra = pending.pop()
    for needed in map(Requirement, distribution(name).requires or ()):
        if needed.marker is None or needed.marker.evaluate({"extra": extra}):
            pins[canonicalize_name(needed.name)] = distribution(needed.name).version
            more = {(needed.name, wanted) for wanted in ("", *needed.extras)} - seen
            seen |= more
            pending += more

print("# Made by deploy/pin.py")
for name, version in sorted(pins.items()):
    print(f"{name}=={version}")
