from intaglio.evaluation.evaluation import judge_all
from intaglio.evaluation.metrics import measure
from intaglio.evaluation.report import worst_mistakes
from intaglio.evaluation.trials import Measured, Trial
from tests.decision.made_up import FRONT, PASSPORT, POLICIES, QUAD, changed, clip, photo
from tests.evaluation.made_up_trials import trials

SCREEN = {"screen_recapture": 0.9}
MIXED = [
    *trials(6, "genuine", photo()),
    *trials(1, "genuine", photo(deepqd=SCREEN)),
    *trials(1, "genuine", photo(quality={"blurred": 1})),
    *trials(2, "genuine", photo(deepqd={"screen_recapture": 0.6})),
    *trials(3, "screen", photo(recapture=SCREEN)),
    *trials(1, "screen", photo()),
    *trials(2, "print_gray", photo(color={"grayscale_copy": 1})),
]


def measured(data):
    return measure(judge_all(data, POLICIES["photo"]), ["passport", "other"])


def test_abstentions_stand_beside_the_error_rates():
    metrics = measured(MIXED)
    verdict = metrics.verdict
    assert {kind: rate.value for kind, rate in verdict.apcer.items()} == {"screen": 0.25, "print_gray": 0}
    assert (verdict.worst_apcer.value, verdict.bpcer.value, verdict.bona_fide_passed.value) == (
        0.25,
        0.1,
        0.6,
    )
    shares = {way: abstained.bona_fide.value for way, abstained in verdict.abstained.items()}
    assert shares == {"review": 0.2, "retry": 0.1, "failed": 0}
    assert metrics.confusion["genuine"] == {"accept": 6, "review": 2, "retry": 1, "reject": 1, "failed": 0}


def test_a_check_answers_only_for_its_own_attacks():
    checks = measured(MIXED).checks
    assert list(checks["color"].apcer) == ["print_gray"]
    screens = [checks[name].apcer["screen"].value for name in ("recapture", "deepqd", "recapture+deepqd")]
    assert screens == [0.25, 1, 0.25]
    assert checks["color"].eer.value == 0


def test_photos_do_not_dilute_the_hologram_checks_errors():
    hologram = measured(trials(1, "hologram_none", clip()) + trials(9, "hologram_none", photo())).checks[
        "hologram"
    ]
    assert (hologram.worst_apcer.value, hologram.abstained["skipped"].attacks.value) == (1, 0.9)


def test_an_attack_is_not_stopped_by_its_expiry_date_or_by_being_one_row():
    data = trials(1, "screen", photo(mrz={"document_expired": 1})) + trials(1, "screen", photo(FRONT))
    assert measured(data).verdict.worst_apcer.value == 1


def test_a_capture_that_could_not_be_processed_is_counted():
    metrics = measured([*MIXED, Trial(MIXED[0].capture, Measured(error="too large"))])
    assert metrics.confusion["genuine"]["failed"] == metrics.verdict.abstained["failed"].bona_fide.count == 1


def test_types_and_quads_are_held_against_the_labels():
    def row(capture, name, shift):
        return trials(1, "genuine", capture, document_type=name, quad=[(x + shift, y) for x, y in QUAD])

    metrics = measured(
        row(photo(), "passport", 23)
        + row(photo(), "passport", 25)
        + row(photo(changed(PASSPORT, name="other")), "passport", 100)
        + row(photo(None), "passport", 0)
        + row(photo(), "not_enrolled", 0)
    )
    assert {name: (rate.count, rate.captures) for name, rate in metrics.recognition} == {
        "type_right": (2, 4),
        "type_wrong": (1, 4),
        "corners_right": (2, 4),
        "located": (3, 4),
        "unknown_named": (1, 1),
        "unknown_located": (1, 1),
    }
    assert {name: of.captures for name, of in metrics.by_type.items()} == {"not_enrolled": 1, "passport": 4}


def test_the_worst_mistakes_come_first():
    mistakes = worst_mistakes(judge_all(MIXED, POLICIES["photo"]))
    assert [one.ending for one in mistakes] == ["accept", "reject", "review", "review", "retry"]
