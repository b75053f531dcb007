import json

import pytest

from intaglio.errors import InputError
from intaglio.evaluation.converters import convert

QUAD = [(-5, 0), (90, 2), (88, 60), (1, 58)]


@pytest.fixture
def put(tmp_path):
    def put(name, content=None):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(json.dumps(content))

    return put


def via(name):
    xs, ys = zip(*QUAD, strict=True)
    regions = [
        {"region_attributes": {"field_name": "face"}, "shape_attributes": {"x": 1, "y": 2}},
        {
            "region_attributes": {"field_name": "doc_quad"},
            "shape_attributes": {"all_points_x": xs, "all_points_y": ys},
        },
    ]
    return {"_via_img_metadata": {f"{name}123": {"filename": name, "regions": regions}}}


def rows(*arguments, **options):
    return [(c.path.name, c.label, c.document_type, c.group, c.quad) for c in convert(*arguments, **options)]


def test_dlc_2021_groups_a_holders_original_with_its_copies(put, tmp_path):
    for name in ("03.or0001/000001.jpg", "03.or0001/000002.jpg", "03.re0002/000001.jpg", "03.re0002/._1.jpg"):
        put(f"clips/images/alb_id/{name}")
    put("clips/annotations/alb_id/03.or0001.json", via("000002.jpg"))
    assert rows("dlc-2021", tmp_path) == [
        ("000001.jpg", "genuine", "alb_id", "dlc/alb_id/03", None),
        ("000002.jpg", "genuine", "alb_id", "dlc/alb_id/03", QUAD),
        ("000001.jpg", "screen", "alb_id", "dlc/alb_id/03", None),
    ]
    assert len(rows("dlc-2021", tmp_path, every=2)) == 2
    assert [row[0] for row in rows("dlc-2021", tmp_path, clips=True)] == ["03.or0001", "03.re0002"]


def test_midv_holo_gives_clips_or_frames(put, tmp_path):
    put("images/origins/passport/psp01_03_02/img_0001.jpg")
    put("images/fraud/photo_replacement/ID/id10_01_01/img_0001.jpg")
    markup = {"document": {"templates": {"any": {"template_quad": QUAD}}}}
    put("markup/origins/passport/psp01_03_02/img_0001.jpg.json", markup)
    assert rows("midv-holo", tmp_path) == [
        ("id10_01_01", "portrait_replaced", "uto_id_10", "midv_holo/id10_01", None),
        ("psp01_03_02", "genuine", "uto_passport_01", "midv_holo/psp01_03", None),
    ]
    assert [row[-1] for row in rows("midv-holo", tmp_path, clips=False)] == [None, QUAD]


def test_midv_500_leaves_out_the_specimen(put, tmp_path):
    put("01_alb_id/images/01_alb_id.tif")
    put("01_alb_id/images/CA/CA01_01.tif")
    put("01_alb_id/ground_truth/CA/CA01_01.json", {"quad": QUAD})
    assert rows("midv-500", tmp_path) == [("CA01_01.tif", "genuine", "alb_id", "midv500/alb_id", QUAD)]


def test_midv_2020_is_labelled_by_its_archives(put, tmp_path):
    put("clips/images/alb_id/07/000001.jpg")
    put("clips/annotations/alb_id/07.json", via("000001.jpg"))
    put("scan_upright/images/alb_id/07.jpg")
    put("scan_upright/annotations/alb_id.json", via("07.jpg"))
    assert rows("midv-2020", tmp_path) == [
        ("000001.jpg", "genuine", "alb_id", "midv2020/alb_id/07", QUAD),
        ("07.jpg", "scan", "alb_id", "midv2020/alb_id/07", QUAD),
    ]
    put("download/images/alb_id/07.jpg")
    with pytest.raises(InputError, match="name it after its archive"):
        convert("midv-2020", tmp_path)


def test_another_layout_or_a_broken_annotation_is_named(put, tmp_path):
    put("clips/images/alb_id/03.or0001/000001.jpg")
    put("clips/annotations/alb_id/03.or0001.json", ["not", "VIA"])
    with pytest.raises(InputError, match="no picture in the layout of midv-500"):
        convert("midv-500", tmp_path)
    with pytest.raises(InputError, match=r"03\.or0001\.json is not an annotation"):
        convert("dlc-2021", tmp_path)
