import json

from intaglio.decision.personal import join, split
from intaglio.result import CaseResult
from tests.decision.made_up import clip, decided, photo


def holder(name):
    return {"personal": {"surname": name, "issuing_state": "UTO"}, "details": {"format": "TD3"}}


def test_the_holder_is_taken_out_everywhere_and_can_be_put_back():
    result = decided(clip(mrz=holder("ERIKSSON")), photo(mrz=holder("LINDQVIST")))
    public, personal = split(result)
    stored = public.model_dump_json()
    assert not any(word in stored for word in ("ERIKSSON", "LINDQVIST", "issuing_state"))
    assert public.checks["mrz"].details["format"] == "TD3"
    assert result.checks["mrz"].details["surname"] == "ERIKSSON"
    assert join(CaseResult.model_validate_json(stored), json.loads(json.dumps(personal))) == result


def test_an_erased_result_is_the_public_one():
    public, _ = split(decided(clip(mrz=holder("ERIKSSON"))))
    assert join(public, None) == public
    assert split(public) == (public, {})
