import cv2
import numpy as np
import pytest

from benchmarks.papers import classification, recapture
from intaglio.errors import InputError
from intaglio.evaluation.labels import LabelledCapture, write_labels

QUAD = [(20, 20), (140, 20), (140, 140), (20, 140)]


def labelled(folder, pictures):
    """From each picture's pixels and row."""
    captures = []
    for number, (pixels, row) in enumerate(pictures):
        captures.append(LabelledCapture(path=folder / f"{number}.png", group=str(number), **row))
        cv2.imwrite(captures[-1].path, pixels)
    write_labels(folder / "captures.csv", captures)
    return folder / "captures.csv"


def texture(seed, blur):
    noise = np.random.default_rng(seed).random((160, 160), np.float32)
    return cv2.normalize(cv2.GaussianBlur(noise, (0, 0), blur), None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


def test_visual_words_tell_two_designs_apart(tmp_path, capsys):
    rows = [{"label": "genuine", "document_type": name, "quad": QUAD} for name in "ab"]
    data = labelled(tmp_path, [(np.roll(texture(n % 2, 4), n // 2, 0), rows[n % 2]) for n in range(10)])
    classification.main(data, k=[8], variant=[classification.Variant.SEGMENTED])
    assert capsys.readouterr().out.split()[-4::2] == ["100.0", "100.0"]
    with pytest.raises(InputError, match="cannot be split by conditions"):
        classification.main(data, split="conditions")


def test_segmenting_blacks_out_the_background_and_keeps_the_perspective():
    diamond = np.array([(80, 20), (140, 80), (80, 140), (20, 80)], np.float32)
    view = classification.view(
        np.full((200, 300, 3), 255, np.uint8), diamond, classification.Variant.SEGMENTED
    )
    assert view.shape == (320, 320, 3)
    assert (view > 127).mean() == pytest.approx(0.5, abs=0.02)


def test_ridge_histograms_tell_a_grid_from_a_scene(tmp_path, capsys):
    grid = (np.arange(160) % 6 > 1).astype(np.uint8)
    genuine = [(texture(n, 3), {"label": "genuine"}) for n in range(10)]
    screens = [(texture(n, 3) * grid, {"label": "screen"}) for n in range(10, 20)]
    recapture.main(labelled(tmp_path, genuine + screens), bins=[16], runs=1)
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[-2:]]
    assert [row[:2] for row in rows] == [["Meijering", "16"], ["Sato", "16"]]
    assert all(float(row[2]) <= 10 and float(row[4]) <= 10 for row in rows)
