"""What a calibration would change, as tables."""

from collections import Counter
from collections.abc import Collection, Sequence

from intaglio.decision.policy import PolicySet, Thresholds
from intaglio.evaluation.calibration import Shortfall
from intaglio.evaluation.evaluation import judge_all
from intaglio.evaluation.metrics import Judged, verdict_figures
from intaglio.evaluation.tables import Table, percent
from intaglio.evaluation.trials import Trial


def shortfall_table(shortfalls: Sequence[Shortfall]) -> Table:
    policies: dict[Shortfall, list[str]] = {}
    for shortfall in shortfalls:
        policies.setdefault(shortfall._replace(policy=""), []).append(shortfall.policy)
    return Table(
        "The sample cannot support the target. Each further capture must be of a new group.",
        ("policy", "check", "label", "groups", "needed", "more captures"),
        [
            (", ".join(names), s.checks, s.label, *map(str, (s.groups, s.needed, s.needed - s.groups)))
            for s, names in policies.items()
        ],
    )


def comparison(
    old_trials: Sequence[Trial],
    old: PolicySet,
    new_trials: Sequence[Trial],
    new: PolicySet,
    names: Collection[str],
) -> list[Table]:
    """The named policies of two releases, each with its own trials of the same captures."""
    bands, rates, moves = [], [], []
    for name in (name for name in names if name in old.policies):
        was, now = old.policies[name], new.policies[name]
        bands += [(name, c, _band(was.thresholds[c]), _band(t), t.basis) for c, t in now.thresholds.items()]
        before, after = judge_all(old_trials, was), judge_all(new_trials, now)
        rates.append((name, *map("{} -> {}".format, _headline(before), _headline(after), strict=True)))
        moved = Counter((a.capture.label, a.ending, b.ending) for a, b in zip(before, after, strict=True))
        moves += [(name, *move, str(count)) for move, count in sorted(moved.items()) if move[1] != move[2]]
    return [
        Table(
            "Uncertain band, in raw scores: a check passes below it and fails above it",
            ("policy", "check", "active", "new", "basis"),
            bands,
        ),
        Table(
            "On the calibration captures, in percent; `evaluate` gives fair figures",
            ("policy", "worst APCER", "BPCER", "bona fide in review", "bona fide accepted"),
            rates,
        ),
        Table("Verdicts that would change", ("policy", "label", "active", "new", "captures"), moves),
    ]


def _headline(judged: Sequence[Judged]) -> list[str]:
    figures = verdict_figures(judged)
    review = figures.abstained["review"].bona_fide
    return [percent(rate) for rate in (figures.worst_apcer, figures.bpcer, review, figures.bona_fide_passed)]


def _band(thresholds: Thresholds) -> str:
    # Raw, since probabilities on two different curves cannot be compared.
    low, high = (thresholds.curve.raw(at) for at in (thresholds.pass_below, thresholds.fail_from))
    return f"{low:.4g} up, never fails" if thresholds.fail_from > 1 else f"{low:.4g} to {high:.4g}"
