"""Reading a folder of specimens as enrollments.

    NAME.jpg, or NAME_front.jpg and NAME_back.jpg    the specimens, in any picture format
    STEM.json                                        a `Description`
    STEM.mask.png                                    the hologram's mask
    STEM.genuine*.mp4                                genuine clips

STEM is the specimen's file name without its extension.
"""

from glob import escape
from pathlib import Path

from pydantic import ValidationError

from intaglio.documents.enrollment import Description, Enrollment
from intaglio.errors import InputError

_PICTURES = {".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".heic", ".heif", ".avif", ".bmp", ".pdf"}


def read_folder(folder: Path) -> list[Enrollment]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    specimens: dict[str, list[Path]] = {}
    for path in sorted(folder.iterdir()):
        if (
            path.suffix.lower() in _PICTURES
            and not path.name.startswith(".")
            and not path.stem.endswith(".mask")
        ):
            specimens.setdefault(path.stem, []).append(path)
    if not specimens:
        raise InputError(f"{folder} holds no pictures")
    return [_enrollment(folder, stem, tuple(paths)) for stem, paths in specimens.items()]


def _enrollment(folder: Path, stem: str, specimens: tuple[Path, ...]) -> Enrollment:
    notes, mask = folder / f"{stem}.json", folder / f"{stem}.mask.png"
    try:
        said = Description.model_validate_json(notes.read_text("utf-8-sig") if notes.exists() else "{}")
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(": ".join(map(str, (notes, *first["loc"], first["msg"])))) from None
    name, _, side = stem.rpartition("_")
    if name and side in ("front", "back"):
        said = said.model_copy(update={"side": side})
    else:
        name = stem
    genuine = tuple(sorted(folder.glob(f"{escape(stem)}.genuine*")))
    return Enrollment(name, specimens, said, mask if mask.exists() else None, genuine)
