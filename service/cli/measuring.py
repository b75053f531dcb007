"""Commands that measure a release on labelled captures, and set its thresholds from them."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from intaglio.errors import InputError

if TYPE_CHECKING:
    from db.records import Records
    from intaglio.evaluation.labels import LabelledCapture
    from intaglio.evaluation.tables import Table
    from intaglio.evaluation.trials import Trial
    from intaglio.releases import Release

Data = Annotated[Path, typer.Argument(help="A CSV of labelled captures, or a folder with captures.csv.")]
ReleaseId = Annotated[str | None, typer.Option("--release", help="By default the active one.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Processes to examine with; by default one a core.")]
Cache = Annotated[bool, typer.Option(help="Reuse what this bundle and catalog measured before.")]
Part = Literal["train", "calibration", "test", "all"]


def _rate(text: str) -> float:
    rate = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    if not 0 < rate < 1:
        raise typer.BadParameter("write a share such as 0.05, or 5%")
    return rate


def evaluate(
    data: Data,
    policy: str = "standard",
    release_id: ReleaseId = None,
    split: Annotated[Part, typer.Option(help="The part of the data to measure on.")] = "all",
    as_json: Annotated[bool, typer.Option("--json", help="The figures are under `metrics`.")] = False,
    report: Annotated[Path | None, typer.Option(dir_okay=False, help="Also write this HTML page.")] = None,
    include_seen: Annotated[
        bool,
        typer.Option("--include-seen", help="Keep groups that trained the bundle or set the thresholds."),
    ] = False,
    mock_mrz: Annotated[
        bool, typer.Option("--mock-mrz", help="Do not hold mrz_invalid against mock documents.")
    ] = False,
    jobs: Jobs = None,
    cache: Cache = True,
) -> None:
    """Measure error rates on labelled captures (ISO/IEC 30107-3)."""
    from intaglio.evaluation import evaluation, selection, tables
    from intaglio.evaluation.labels import read_labels
    from intaglio.evaluation.report import write_report
    from intaglio.reasons import Reason

    captures = read_labels(data)
    records, release = _open(release_id)
    release.policy(policy)
    if report and not report.parent.is_dir():
        raise InputError(f"there is no folder {report.parent} to write the report in")
    trained = selection.trained_groups(release.bundle)
    chosen = selection.for_evaluation(captures, trained, release.policies.groups, split, include_seen)
    trials = _examine(chosen.captures, records, release, jobs, cache)
    done = evaluation.evaluate(chosen, trials, release, policy, [Reason.MRZ_INVALID] if mock_mrz else [])
    if as_json:
        print(json.dumps(done.as_json()))
    else:
        _say([f"Release {release.id}, policy {policy}: {len(trials)} captures in {done.groups} groups."])
        _show(tables.tables(done.metrics))
        _say(["", tables.LEGEND, *done.notes])
    if report:
        write_report(report, done, records.settings)


def calibrate(
    data: Data,
    apcer: Annotated[
        float | None, typer.Option(parser=_rate, metavar="SHARE", help="Of each kind of attack, may pass.")
    ] = None,
    bpcer: Annotated[
        float | None, typer.Option(parser=_rate, metavar="SHARE", help="Of bona fide, may be rejected.")
    ] = None,
    confidence: Annotated[
        float | None, typer.Option(parser=_rate, metavar="SHARE", help="That the targets hold.")
    ] = None,
    policy: Annotated[list[str] | None, typer.Option(help="Only this one; may be repeated.")] = None,
    release_id: ReleaseId = None,
    split: Annotated[Part | None, typer.Option(help="By default all but the test part.")] = None,
    best_effort: Annotated[
        bool, typer.Option("--best-effort", help="Set thresholds even if the sample cannot vouch for them.")
    ] = False,
    activate: Annotated[
        bool, typer.Option("--activate", help="Make the new release the active one.")
    ] = False,
    out: Annotated[Path | None, typer.Option(file_okay=False, help="Also write the policies here.")] = None,
    jobs: Jobs = None,
    cache: Cache = True,
) -> None:
    """Set thresholds for target error rates, as a new release. Targets default to each policy's own."""
    from db import releases
    from intaglio.decision.policy import write_policies
    from intaglio.evaluation import calibration, changes, evaluation, selection
    from intaglio.evaluation.labels import read_labels
    from service.cli.terminal import operator

    captures = read_labels(data)
    records, release = _open(release_id)
    active = releases.active(records)
    named = {name: release.policy(name) for name in policy or ()}
    targets = calibration.targets(release.policies, named, apcer, bpcer, confidence)
    chosen = selection.for_calibration(captures, selection.trained_groups(release.bundle), split)
    trials = _examine(chosen.captures, records, release, jobs, cache)
    found = calibration.calibrate(trials, release.policies, release.manifest.bundle, targets)
    _say([f"Release {release.id}: {len(trials)} captures.", *chosen.notes, *evaluation.failures(trials)])
    _say(found.notes)
    _show([changes.shortfall_table(found.shortfalls)])
    if not found.changed:
        raise InputError(
            "no check has scores of both bona fide captures and its attacks; nothing was changed"
        )
    if found.shortfalls and not best_effort:
        raise InputError(
            "too few groups for the target, so nothing was changed; add the captures listed above, relax "
            "--apcer or --bpcer, choose a --policy, or pass --best-effort"
        )

    # The active release may have another bundle, and then has other scores.
    present = trials if active == release else _examine(chosen.captures, records, active, jobs, cache)
    _show(changes.comparison(present, active.policies, trials, found.policies, targets))
    with records.shelf.folders.draft() as draft:
        write_policies(draft, found.policies)
        policies = records.shelf.folders.put(draft)
    calibrated = records.shelf.revise(release, policies=policies)
    releases.share(records, calibrated)
    if out:
        write_policies(out, found.policies)
    later = f"intaglio releases activate {calibrated.id}"

    def replacing(current: Release) -> Release:
        if current != active:
            raise InputError(f"another release was activated meanwhile; to replace it, run `{later}`")
        return calibrated

    if activate:
        releases.activate(records, replacing, actor=operator(), note=f"calibrated on {len(trials)} captures")
        _say(["", f"Release {calibrated.id} is active."])
    else:
        measure = f"intaglio evaluate {data} --release {calibrated.id}"
        _say(
            ["", f"Release {calibrated.id} is ready, and not active yet. Next:", f"  {measure}", f"  {later}"]
        )


def convert(
    layout: Literal["midv-holo", "dlc-2021", "midv-500", "midv-2019", "midv-2020"],
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="The unpacked data set.")],
    out: Annotated[Path | None, typer.Option(help="By default captures.csv in the folder.")] = None,
    clips: Annotated[
        bool | None, typer.Option("--clips/--frames", help="A row for each; clips by default for MIDV-Holo.")
    ] = None,
    every: Annotated[int, typer.Option(min=1, help="Take every Nth frame of a clip.")] = 1,
    force: Annotated[bool, typer.Option("--force", help="Replace the CSV if it exists.")] = False,
) -> None:
    """Write the labels of a public data set as a CSV."""
    from intaglio.evaluation import converters
    from intaglio.evaluation.labels import DEFAULT_NAME, write_labels

    out = out or folder / DEFAULT_NAME
    if out.exists() and not force:
        raise InputError(f"{out} exists; choose another --out, or pass --force")
    captures = converters.convert(layout, folder, clips, every)
    write_labels(out, captures)
    _say(
        [f"Wrote {len(captures)} captures in {len({capture.group for capture in captures})} groups to {out}"]
    )


def _open(release_id: str | None) -> tuple[Records, Release]:
    from db import releases
    from db.records import Records

    records = Records.open()
    return records, releases.named(records, release_id) if release_id else releases.active(records)


def _examine(
    captures: Sequence[LabelledCapture],
    records: Records,
    release: Release,
    jobs: int | None,
    cache: bool,
) -> list[Trial]:
    from intaglio.evaluation.examining import examine_all
    from service.cli.terminal import progress

    with progress() as report:
        return examine_all(captures, release, records.settings, jobs=jobs, reuse=cache, progress=report)


def _say(lines: Iterable[str]) -> None:
    from service.cli.terminal import plain

    for line in lines:
        print(plain(line))


def _show(tables: Iterable[Table]) -> None:
    from service.cli.terminal import print_table

    for table in tables:
        if table.rows:
            _say(["", table.title])
            print_table(table.headers, table.rows)
