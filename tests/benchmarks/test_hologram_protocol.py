from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch

from benchmarks.papers._chromaticity import holographic_shares
from benchmarks.papers._thresholds import cumulative, flagged, whole_video
from benchmarks.papers.hologram import attribution_maps, folds_by_holder
from intaglio.evaluation.labels import LabelledCapture


def test_the_baseline_counts_pixels_whose_hue_changes_and_not_colored_ink():
    frames = np.full((6, 20, 20, 3), 120, np.uint8)
    frames[:, :2, :2] = (200, 40, 40)
    assert holographic_shares(frames)[-1].max() == 0
    for moment, frame in enumerate(frames):
        frame[-2:, -2:] = np.roll((200, 40, 40), moment)
    assert holographic_shares(frames)[-1] == pytest.approx(0.01)


def test_the_cumulative_decision_keeps_a_peak_but_not_one_in_the_first_frames():
    running = [np.array([9, 0, 0, 0, 1, 3, 2]), np.array([4, 1])]
    assert whole_video(running).tolist() == [2, 1]
    assert cumulative(running).tolist() == [3, 1]


def test_held_out_clips_have_no_say_in_the_threshold():
    scores, genuine = np.array([1.0, 3, 5, 9]), np.array([False, True, False, True])
    assert flagged(scores, genuine, np.array([True, True, False, False])).tolist() == [
        True,
        False,
        False,
        False,
    ]


def test_each_fold_has_one_holder_of_each_type_with_all_their_clips():
    rows = [(kind, f"{kind}{holder}") for kind in "abc" for holder in range(5) for _ in range(2)]
    captures = [LabelledCapture(path=Path("x"), label="genuine", document_type=k, group=g) for k, g in rows]
    dealt = set(zip(rows, folds_by_holder(captures), strict=True))
    assert len(dealt) == 15
    assert set(Counter((kind, fold) for (kind, _), fold in dealt).values()) == {1}


def test_integrated_gradients_mark_the_pixels_that_a_network_reads():
    class TopLeft(torch.nn.Module):
        def forward(self, pixels):
            return pixels[:, :4, :4].flatten(1)

    heat = attribution_maps(np.full((3, 16, 16, 3), 100, np.uint8), TopLeft())[16:].sum(axis=2)
    assert heat[:4, :4].min() > 500
    assert heat[4:].max() < 20
