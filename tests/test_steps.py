from dataclasses import replace
from datetime import date

from intaglio import steps
from intaglio.checks import deepqd
from intaglio.findings import CaptureFacts, Submission
from intaglio.observation import Observation
from intaglio.settings import Settings
from tests.rig.documents import artwork, observed, shoot


def test_cases_that_share_a_batch_each_get_their_own_answers(sample_release):
    genuine, screen = (
        observed(shoot(artwork(), label)[0], sample_release) for label in ("genuine", "screen")
    )
    (still,) = genuine.stills
    too_small = genuine.model_copy(
        update={"stills": (still.model_copy(update={"patches": still.patches[:0]}),)}
    )
    empty = steps.Job(Submission(id="", submitted_on=date(2030, 1, 1)), sample_release, Settings())
    cases = [(too_small, screen), (Observation(facts=CaptureFacts(file=0)),), (genuine, screen)]
    jobs, run = [replace(empty, observations=case) for case in cases], steps.checking_in_batches(deepqd.CHECK)

    def found(outputs):
        return [[(one.capture, one.measurement.details) for one in output.findings] for output in outputs]

    together = found(run(jobs))
    assert together == found(run([job])[0] for job in jobs)
    assert [[capture for capture, _ in case] for case in together] == [[1], [], [0, 1]]
    assert together[2][0][1] != together[2][1][1]
