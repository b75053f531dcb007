import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode, checks

from tests.rig.cases import decide, submit

EXAMPLES = 15


@pytest.mark.parametrize("backend", ["postgresql"])
def test_no_request_gets_a_server_error_or_an_answer_outside_the_schema(
    address, client, records, names_resolve_here
):
    admin, known = client("admin"), decide(records, submit(records))
    document = admin.get("/openapi.json").json()
    # With no worker here, 503 is the right answer to readiness, and a wait would only pass time.
    del document["paths"]["/readyz"]
    schema = schemathesis.openapi.from_dict(document)
    for operation in (found.ok() for found in schema.get_all_operations()):
        requests = operation.as_strategy() | operation.as_strategy(GenerationMode.NEGATIVE)

        @settings(
            max_examples=EXAMPLES,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(requests, st.booleans())
        def answered_properly(case, aim_at_a_real_case):
            if aim_at_a_real_case and "case_id" in (case.path_parameters or {}):
                case.path_parameters["case_id"] = known
            if case.method == "POST" and case.query:
                case.query.pop("wait", None)
            answer = case.call(
                address, headers={"Authorization": admin.headers["authorization"]}, allow_redirects=False
            )
            case.validate_response(answer, [checks.not_a_server_error, checks.response_schema_conformance])

        answered_properly()
