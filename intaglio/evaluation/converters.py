"""Labels for the public data sets, in the layouts in which they are downloaded."""

import json
import os
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from intaglio.errors import InputError
from intaglio.evaluation.labels import Label, LabelledCapture
from intaglio.findings import Corners

_PICTURES = {".jpg", ".jpeg", ".png", ".tif", ".tiff"}
_DLC_KINDS: dict[str, Label] = {"or": "genuine", "cc": "print_color", "cg": "print_gray", "re": "screen"}
_HOLO_KINDS: dict[str, Label] = {
    "origins": "genuine",
    "fraud/copy_without_holo": "hologram_none",
    "fraud/pseudo_holo_copy": "hologram_static",
    "fraud/photo_holo_copy": "hologram_photocopy",
    "fraud/photo_replacement": "portrait_replaced",
}
# By the word that the archive's name starts with. Its templates are flat artwork.
_MIDV_2020_KINDS: dict[str, Label] = {
    "photo": "genuine",
    "clip": "genuine",
    "scan": "scan",
    "template": "scan",
}


class Layout(NamedTuple):
    example: str
    pattern: str
    """Matches a picture's whole path. Its group `frame` is set for a frame of a clip."""
    describe: Callable[[Path, re.Match[str]], LabelledCapture]
    clips: bool = False
    """Whether a row is a clip unless the user chooses."""


def convert(name: str, root: Path, clips: bool | None = None, every: int = 1) -> list[LabelledCapture]:
    """A row for every `every`th frame of each clip, or with `clips` one for its folder."""
    layout = LAYOUTS[name]
    captures = []
    for pictures in _folders_of_pictures(root.resolve()):
        found = [(p, match) for p in pictures if (match := re.fullmatch(layout.pattern, p.as_posix()))]
        is_clip = bool(found and found[0][1]["frame"])
        if is_clip and (layout.clips if clips is None else clips):
            first = layout.describe(*found[0])
            captures.append(first.model_copy(update={"path": first.path.parent, "quad": None}))
        else:
            captures += [layout.describe(*picture) for picture in found[:: every if is_clip else 1]]
    if not captures:
        raise InputError(f"{root} holds no picture in the layout of {name}, such as {layout.example}")
    return captures


def _folders_of_pictures(root: Path) -> Iterator[list[Path]]:
    for folder, folders, files in os.walk(root, followlinks=True):
        folders.sort()
        paths = (Path(folder, name) for name in sorted(files) if not name.startswith("."))
        yield [path for path in paths if path.suffix.lower() in _PICTURES]


def _annotation(file: str, read: Callable[[Any], Any]) -> Any:
    """None where the file is missing, as it is for some frames and clips."""
    try:
        return read(json.loads(Path(file).read_bytes()))
    except FileNotFoundError:
        return None
    except ValueError, LookupError, TypeError, AttributeError:
        raise InputError(f"{file} is not an annotation of this data set; download it again") from None


@lru_cache(maxsize=1)
def _via_quads(file: str) -> dict[str, Corners]:
    def read(project: Any) -> dict[str, Corners]:
        return {
            entry["filename"]: list(zip(shape["all_points_x"], shape["all_points_y"], strict=True))
            for entry in project["_via_img_metadata"].values()
            for region in entry["regions"]
            if region["region_attributes"].get("field_name") == "doc_quad"
            and len((shape := region["shape_attributes"])["all_points_x"]) == 4
        }

    return _annotation(file, read) or {}


def _dlc_2021(path: Path, at: re.Match[str]) -> LabelledCapture:
    return LabelledCapture(
        path=path,
        label=_DLC_KINDS[at["kind"]],
        document_type=at["type"],
        group=f"dlc/{at['type']}/{at['holder']}",
        quad=_via_quads(f"{at['root']}/annotations/{at['type']}/{at['clip']}.json").get(path.name),
    )


def _midv_holo(path: Path, at: re.Match[str]) -> LabelledCapture:
    def read(markup: Any) -> Corners | None:
        return next((t["template_quad"] for t in markup["document"].get("templates", {}).values()), None)

    return LabelledCapture(
        path=path,
        label=_HOLO_KINDS[at["kind"]],
        document_type=f"uto_{'id' if at['form'] == 'id' else 'passport'}_{at['template']}",
        group=f"midv_holo/{at['holder']}",
        quad=_annotation(f"{at['root']}/markup/{at['inner']}.json", read),
    )


def _midv_500(path: Path, at: re.Match[str]) -> LabelledCapture:
    return LabelledCapture(
        path=path,
        label="genuine",
        document_type=at["type"],
        # There is one physical document of each type, and MIDV-2019 films the same ones.
        group=f"midv500/{at['type']}",
        quad=_annotation(f"{at['root']}/ground_truth/{at['clip']}/{path.stem}.json", lambda t: t.get("quad")),
    )


def _midv_2020(path: Path, at: re.Match[str]) -> LabelledCapture:
    words = re.split(r"[^a-z]+", Path(at["root"]).name.lower())
    labels = {label for start, label in _MIDV_2020_KINDS.items() for word in words if word.startswith(start)}
    if len(labels) != 1:
        raise InputError(
            f"cannot tell whether {at['root']} holds photos or scans; name it after its archive: "
            "photo, clips, scan_upright, scan_rotated or templates"
        )
    annotated = f"{at['type']}/{at['holder']}" if at["frame"] else at["type"]
    return LabelledCapture(
        path=path,
        label=labels.pop(),
        document_type=at["type"],
        group=f"midv2020/{at['type']}/{at['holder']}",
        quad=_via_quads(f"{at['root']}/annotations/{annotated}.json").get(path.name),
    )


_MIDV_500 = Layout(
    "01_alb_id/images/CA/CA01_01.tif",
    r"(?P<root>.*/\d\d_(?P<type>[^/]+))/images/(?P<clip>[A-Z]{2})/(?P<frame>[^/]+)",
    _midv_500,
)
LAYOUTS = {
    "dlc-2021": Layout(
        "clips/images/alb_id/00.or0001/000001.jpg",
        r"(?P<root>.*)/images/(?P<type>[^/]+)/(?P<clip>(?P<holder>\d\d)\.(?P<kind>or|cc|cg|re)\d+)/(?P<frame>[^/]+)",
        _dlc_2021,
    ),
    "midv-holo": Layout(
        "images/origins/passport/psp01_01_01/img_0001.jpg",
        rf"(?P<root>.*)/images/(?P<inner>(?P<kind>{'|'.join(_HOLO_KINDS)})/(ID|passport)/"
        r"(?P<holder>(?P<form>id|psp)(?P<template>\d\d)_\d\d)_\d\d/(?P<frame>[^/]+))",
        _midv_holo,
        clips=True,
    ),
    "midv-500": _MIDV_500,
    "midv-2019": _MIDV_500,
    "midv-2020": Layout(
        "photo/images/alb_id/00.jpg",
        r"(?P<root>.*)/images/(?P<type>[^/]+)/(?P<holder>\d\d)(\.\w+|/(?P<frame>[^/]+))",
        _midv_2020,
    ),
}
