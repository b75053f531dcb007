import os
import re
import subprocess
from pathlib import Path

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from db import outcomes, schema
from db.grants import grant_reading
from db.records import Records
from db.tables import Table
from intaglio.errors import InputError
from tests.rig.cases import OPERATOR, SURNAME, decide, submit
from tests.rig.cluster import PROGRAM
from workers.settings import WorkerSettings


def test_the_migrations_make_the_tables_that_the_code_describes(records):
    assert schema.revision(records.database) == schema.REVISION
    with records.database.read() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), Table.metadata) == []


def test_racing_migrations_take_turns(backend, postgres, tmp_path):
    settings = WorkerSettings(
        home=tmp_path, database_url=postgres.new_database() if backend != "sqlite" else None
    )
    racers = [
        subprocess.Popen([*PROGRAM, "migrate"], env=os.environ | settings.environment()) for _ in range(3)
    ]
    assert [racer.wait() for racer in racers] == [0, 0, 0]
    assert schema.revision(Records(settings).database) == schema.REVISION


def test_a_shared_database_is_not_migrated_behind_its_operators_back(postgres, tmp_path):
    with pytest.raises(InputError, match="intaglio migrate"):
        Records.open(WorkerSettings(home=tmp_path, database_url=postgres.new_database()))


@pytest.mark.parametrize("backend", ["sqlite"])
def test_a_database_from_a_newer_version_is_left_alone(records):
    with records.database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(InputError, match="newer version"):
        Records.open(records.settings)


@pytest.mark.parametrize("backend", ["postgresql"])
def test_the_documented_queries_work_for_a_reader_who_can_do_nothing_else(records):
    case = decide(records, submit(records, reference="applicant-1042"), "reject", ["screen_recapture"])
    outcomes.review(records, OPERATOR, case, outcomes.Judgment(verdict="accept", note="seen in person"))
    role = f'reader "{case[:8]}"; 100%'
    grant_reading(records.database, OPERATOR, role, personal=False)
    queries = re.findall(r"```sql\n(.*?)```", Path("docs/compliance.md").read_text(), re.DOTALL)
    assert len(queries) >= 3
    with psycopg.connect(records.settings.database_url.replace("+psycopg", ""), autocommit=True) as reader:
        reader.execute("SELECT set_config('role', %s, false)", [role])
        for query in queries:
            rows = reader.execute(query).fetchall()
            assert rows
            assert SURNAME not in str(rows)
        for statement in (
            "SELECT * FROM report_personal",
            "SELECT * FROM api_keys",
            "DELETE FROM report_reasons",
        ):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                reader.execute(statement)
        grant_reading(records.database, OPERATOR, role, personal=True)
        assert SURNAME in str(reader.execute("SELECT * FROM report_personal").fetchall())
