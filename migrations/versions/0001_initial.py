"""The tables, the triggers that keep the proof append-only, and the reporting views."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

TIME = sa.DateTime(timezone=True)
NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

APPEND_ONLY = ("decisions", "check_results", "case_reasons", "audit_events", "activations")

VIEWS = {
    "report_cases": """
        SELECT c.id AS case_id, c.tenant, c.reference, c.submitted_at, c.finished_at, c.status, c.failure,
               c.verdict, d.verdict AS machine_verdict, d.risk, c.reviewer, c.document_type, c.policy,
               c.release, c.duplicate_of, c.retain_until, c.legal_hold IS NOT NULL AS legal_hold, c.erased_at
        FROM cases c LEFT JOIN decisions d ON d.case_id = c.id AND d.source = 'machine'""",
    "report_reasons": "SELECT case_id, reason FROM case_reasons",
    "report_checks": "SELECT case_id, capture, check_name, outcome, score, details FROM check_results",
    "report_decisions": """
        SELECT case_id, revision, source, actor, decided_at, verdict, reasons, risk, basis FROM decisions""",
    "report_audit": "SELECT sequence, at, tenant, actor, action, case_id, details, hash FROM audit_events",
    "report_personal": "SELECT case_id, fields, review_note FROM personal_data",
}


def upgrade() -> None:
    _create_tables()
    _forbid_changes()
    for name, query in VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {query}")


def _forbid_changes() -> None:
    if op.get_bind().dialect.name == "sqlite":
        for table in APPEND_ONLY:
            for change in ("update", "delete"):
                op.execute(
                    f"CREATE TRIGGER {table}_no_{change} BEFORE {change} ON {table} "
                    f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
                )
        return
    op.execute(
        "CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS "
        "$$ BEGIN RAISE EXCEPTION USING MESSAGE = TG_TABLE_NAME || ' is append-only'; END $$"
    )
    for table in APPEND_ONLY:
        op.execute(
            f"CREATE TRIGGER {table}_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
            "FOR EACH STATEMENT EXECUTE FUNCTION refuse_change()"
        )


def _create_tables() -> None:
    op.create_table(
        "activations",
        sa.Column("number", NUMBER, autoincrement=False, nullable=False),
        sa.Column("release", sa.Text(), nullable=False),
        sa.Column("previous", sa.Text(), nullable=False),
        sa.Column("activated_at", TIME, nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("number", name="pk_activations"),
    )
    op.create_table(
        "api_keys",
        sa.Column("secret_hash", sa.Text(), nullable=False),
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("revoked_at", TIME),
        sa.PrimaryKeyConstraint("secret_hash", name="pk_api_keys"),
    )
    op.create_index("ix_api_keys_tenant_name", "api_keys", ["tenant", "name"], unique=True)
    op.create_table(
        "audit_events",
        sa.Column("sequence", NUMBER, autoincrement=False, nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("tenant", sa.Text()),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("case_id", sa.Text()),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("sequence", name="pk_audit_events"),
    )
    op.create_index("ix_audit_events_case_id", "audit_events", ["case_id"])
    op.create_table(
        "cases",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("reference", sa.Text()),
        sa.Column("submitted_at", TIME, nullable=False),
        sa.Column("submitted_by", sa.Text(), nullable=False),
        sa.Column("idempotency_hash", sa.Text()),
        sa.Column("request_hash", sa.Text()),
        sa.Column("release", sa.Text(), nullable=False),
        sa.Column("policy", sa.Text(), nullable=False),
        sa.Column("cropped", sa.Boolean(), nullable=False),
        sa.Column("kinds", sa.JSON(), nullable=False),
        sa.Column("countries", sa.JSON(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("revision", NUMBER, nullable=False),
        sa.Column("finished_at", TIME),
        sa.Column("failure", sa.Text()),
        sa.Column("failure_detail", sa.Text()),
        sa.Column("verdict", sa.Text()),
        sa.Column("document_type", sa.Text()),
        sa.Column("duplicate_of", sa.Text()),
        sa.Column("reviewer", sa.Text()),
        sa.Column("retain_until", sa.Date()),
        sa.Column("retention_changed_at", TIME),
        sa.Column("legal_hold", sa.Text()),
        sa.Column("erased_at", TIME),
        sa.PrimaryKeyConstraint("id", name="pk_cases"),
        sa.UniqueConstraint("tenant", "idempotency_hash", name="uq_cases_tenant_idempotency_hash"),
    )
    op.create_index(
        "ix_cases_document_type_submitted_at_id",
        "cases",
        ["document_type", "submitted_at", "id"],
        postgresql_where=None,
        sqlite_where=None,
    )
    op.create_index(
        "ix_cases_policy_submitted_at_id",
        "cases",
        ["policy", "submitted_at", "id"],
        postgresql_where=None,
        sqlite_where=None,
    )
    op.create_index(
        "ix_cases_reference_submitted_at_id",
        "cases",
        ["reference", "submitted_at", "id"],
        postgresql_where=None,
        sqlite_where=None,
    )
    op.create_index(
        "ix_cases_retain_until",
        "cases",
        ["retain_until"],
        postgresql_where=sa.text("erased_at IS NULL"),
        sqlite_where=sa.text("erased_at IS NULL"),
    )
    op.create_index(
        "ix_cases_reviewer_submitted_at_id",
        "cases",
        ["reviewer", "submitted_at", "id"],
        postgresql_where=sa.text("reviewer IS NOT NULL"),
        sqlite_where=sa.text("reviewer IS NOT NULL"),
    )
    op.create_index(
        "ix_cases_status_submitted_at_id",
        "cases",
        ["status", "submitted_at", "id"],
        postgresql_where=None,
        sqlite_where=None,
    )
    op.create_index("ix_cases_submitted_at_id", "cases", ["submitted_at", "id"])
    op.create_index(
        "ix_cases_tenant_submitted_at_id",
        "cases",
        ["tenant", "submitted_at", "id"],
        postgresql_where=None,
        sqlite_where=None,
    )
    op.create_index(
        "ix_cases_verdict_submitted_at_id",
        "cases",
        ["verdict", "submitted_at", "id"],
        postgresql_where=None,
        sqlite_where=None,
    )
    op.create_table(
        "sweeps",
        sa.Column("id", NUMBER, nullable=False),
        sa.Column("case_id", sa.Text(), nullable=False),
        sa.Column("due_at", TIME, nullable=False),
        sa.Column("begun", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_sweeps"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_sweeps_due_at", "sweeps", ["due_at"])
    op.create_table(
        "tallies",
        sa.Column("measure", sa.Text(), nullable=False),
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("total", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("measure", "tenant", "day", "label", name="pk_tallies"),
    )
    op.create_table(
        "webhook_endpoints",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("removed_at", TIME),
        sa.PrimaryKeyConstraint("id", name="pk_webhook_endpoints"),
    )
    op.create_table(
        "captures",
        sa.Column("case_id", sa.Text(), nullable=False),
        sa.Column("position", NUMBER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("size", NUMBER, nullable=False),
        sa.Column("is_folder", sa.Boolean(), nullable=False),
        sa.Column("submitted_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], name="fk_captures_case_id"),
        sa.PrimaryKeyConstraint("case_id", "position", name="pk_captures"),
    )
    op.create_index("ix_captures_sha256_submitted_at", "captures", ["sha256", "submitted_at"])
    op.create_table(
        "case_reasons",
        sa.Column("case_id", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("submitted_at", TIME, nullable=False),
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], name="fk_case_reasons_case_id"),
        sa.PrimaryKeyConstraint("case_id", "reason", name="pk_case_reasons"),
    )
    op.create_index(
        "ix_case_reasons_reason_submitted_at_case_id", "case_reasons", ["reason", "submitted_at", "case_id"]
    )
    op.create_index(
        "ix_case_reasons_tenant_reason_submitted_at_case_id",
        "case_reasons",
        ["tenant", "reason", "submitted_at", "case_id"],
    )
    op.create_table(
        "check_results",
        sa.Column("case_id", sa.Text(), nullable=False),
        sa.Column("capture", NUMBER, nullable=False),
        sa.Column("check_name", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("score", sa.Double()),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], name="fk_check_results_case_id"),
        sa.PrimaryKeyConstraint("case_id", "capture", "check_name", name="pk_check_results"),
    )
    op.create_table(
        "decisions",
        sa.Column("case_id", sa.Text(), nullable=False),
        sa.Column("revision", NUMBER, nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("decided_at", TIME, nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("reasons", sa.JSON(), nullable=False),
        sa.Column("risk", sa.Double()),
        sa.Column("basis", sa.JSON(), nullable=False),
        sa.Column("result", sa.JSON()),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], name="fk_decisions_case_id"),
        sa.PrimaryKeyConstraint("case_id", "revision", name="pk_decisions"),
        sa.UniqueConstraint("case_id", "source", name="uq_decisions_case_id_source"),
    )
    op.create_table(
        "personal_data",
        sa.Column("case_id", sa.Text(), nullable=False),
        sa.Column("fields", sa.JSON(), nullable=False),
        sa.Column("review_note", sa.Text()),
        sa.Column("note_salt", sa.Text()),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], name="fk_personal_data_case_id"),
        sa.PrimaryKeyConstraint("case_id", name="pk_personal_data"),
    )
    op.create_table(
        "sign_ins",
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("key_hash", sa.Text(), nullable=False),
        sa.Column("expires_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["key_hash"], ["api_keys.secret_hash"], name="fk_sign_ins_key_hash"),
        sa.PrimaryKeyConstraint("token_hash", name="pk_sign_ins"),
    )
    op.create_table(
        "steps",
        sa.Column("case_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("queue", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("due_at", TIME),
        sa.Column("token", sa.Text()),
        sa.Column("tries", NUMBER, nullable=False),
        sa.Column("seconds", sa.Double()),
        sa.Column("output", sa.Text()),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], name="fk_steps_case_id"),
        sa.PrimaryKeyConstraint("case_id", "name", name="pk_steps"),
    )
    op.create_index("ix_steps_state_queue_due_at", "steps", ["state", "queue", "due_at"])
    op.create_table(
        "webhook_deliveries",
        sa.Column("id", NUMBER, nullable=False),
        sa.Column("event_id", sa.Text(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("endpoint_id", sa.Text(), nullable=False),
        sa.Column("case_id", sa.Text(), nullable=False),
        sa.Column("data", sa.JSON(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("pending_since", TIME, nullable=False),
        sa.Column("due_at", TIME, nullable=False),
        sa.Column("attempts", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], name="fk_webhook_deliveries_case_id"),
        sa.ForeignKeyConstraint(
            ["endpoint_id"], ["webhook_endpoints.id"], name="fk_webhook_deliveries_endpoint_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_webhook_deliveries"),
    )
    op.create_index("ix_webhook_deliveries_case_id", "webhook_deliveries", ["case_id"])
    op.create_index("ix_webhook_deliveries_event_id", "webhook_deliveries", ["event_id"])
    op.create_index(
        "ix_webhook_deliveries_state_endpoint_id_due_at",
        "webhook_deliveries",
        ["state", "endpoint_id", "due_at"],
    )
