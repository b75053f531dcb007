"""How fast each filter returns its first page, and whether an export stays flat, with many cases.

python -m benchmarks.queries [CASES]

It starts a PostgreSQL of its own, with default settings, and fills it with made-up rows.
"""

import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

from sqlalchemy import text

from db import exports, schema, search
from db.audit import MACHINE
from db.records import Records
from db.search import Filters
from db.settings import RecordSettings
from tests.rig.servers import Postgres

# Three years of one large tenant and a small one: 80% accepted, with a few rare values among the common.
FILL = (
    """
    INSERT INTO cases (id, tenant, reference, submitted_at, submitted_by, release, policy, cropped, kinds,
                       countries, status, revision, finished_at, verdict, document_type, reviewer)
    SELECT gen_random_uuid(), CASE WHEN random() < 0.01 THEN 'small' ELSE 'large' END, 'applicant-' || n / 2,
           at, 'shop', md5(''), CASE WHEN random() < 0.001 THEN 'strict' ELSE 'standard' END, false,
           '[]', '[]', CASE WHEN draw < 0.0005 THEN 'failed' ELSE 'decided' END, 1, at,
           CASE WHEN draw < 0.0005 THEN NULL WHEN draw < 0.005 THEN 'review' WHEN draw < 0.05 THEN 'reject'
                WHEN draw < 0.2 THEN 'retry' ELSE 'accept' END,
           'type_' || floor(200 * random() ^ 4),
           CASE WHEN draw BETWEEN 0.04 AND 0.05 THEN 'reviewer-' || mod(n, 7) END
    FROM (SELECT n, random() AS draw, timestamptz '2024-01-01' + interval '1095 days' * n / :cases AS at
          FROM generate_series(1, :cases) n) made
    """,
    """
    INSERT INTO case_reasons
    SELECT id, CASE verdict WHEN 'review' THEN 'uncertain' WHEN 'retry' THEN 'blurred'
                    ELSE CASE WHEN random() < 0.002 THEN 'document_swapped' ELSE 'screen_recapture' END END,
           submitted_at, tenant
    FROM cases WHERE verdict <> 'accept'
    """,
    """
    INSERT INTO decisions (case_id, revision, source, actor, decided_at, verdict, reasons, risk, basis,
                           result)
    SELECT id, 1, 'machine', 'intaglio', c.submitted_at, verdict, to_json(array_remove(ARRAY[reason], NULL)),
           random(), '{}', json_build_object('filler', repeat(id, 20))
    FROM cases c LEFT JOIN case_reasons ON case_id = id WHERE verdict IS NOT NULL
    """,
    "ANALYZE",
)

SEARCHES: list[dict[str, str]] = [
    {},
    {"reference": "applicant-4242"},
    {"reference": "nobody"},
    {"status": "failed"},
    {"status": "queued"},
    {"verdict": "accept"},
    {"verdict": "review", "order": "oldest"},
    {"reason": "screen_recapture"},
    {"reason": "document_swapped"},
    {"reason": "glare"},
    {"document_type": "type_0"},
    {"document_type": "type_199"},
    {"policy": "strict"},
    {"reviewer": "reviewer-3"},
    {"since": "2025-03-01", "until": "2025-04-01"},
    {"verdict": "reject", "reason": "screen_recapture", "until": "2024-06-01"},
    {"verdict": "reject", "document_type": "type_150"},
]


def main(cases: int) -> None:
    with Postgres() as server, tempfile.TemporaryDirectory() as home:
        database = Records(RecordSettings(home=Path(home), database_url=server.new_database())).database
        schema.migrate(database)
        for statement in FILL:
            with database.write() as session:
                # Checking a million foreign keys would take longer than the measurement.
                session.execute(text("SET LOCAL session_replication_role = replica"))
                session.execute(text(statement), {"cases": cases})

        print(f"{cases:,} cases. First page of 50, in ms: median and worst of 15, for each scope.")
        print(f"{'large tenant':>14}{'small tenant':>14}{'all tenants':>14}")
        for asked in SEARCHES:
            for tenant in ("large", "small", None):
                times = []
                for _ in range(15):
                    started = time.perf_counter()
                    with database.read() as session:
                        search.page(session, tenant, Filters.model_validate(asked))
                    times.append(1000 * (time.perf_counter() - started))
                print(f"{statistics.median(times):7.1f}{max(times):7.1f}", end="")
            print("  ", asked)

        rows, started = 0, time.perf_counter()
        for chunk in exports.export(database, MACHINE, None, Filters(), "csv"):
            rows, before = rows + chunk.count("\n"), rows
            if rows // (cases // 4) > before // (cases // 4) or not before:
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
                print(f"export: {rows:>9,} rows, {time.perf_counter() - started:4.0f} s, peak {peak:.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
