"""Whether a case submitted now would be decided. `/readyz` and `intaglio doctor` both ask here."""

from collections.abc import Callable
from functools import partial

from redis import RedisError
from sqlalchemy.exc import DBAPIError

from db import schema
from db.errors import OUTAGES
from db.records import Records
from intaglio.errors import InputError
from queue_config.broker import Broker
from service.failures import explain

_REMEDIES = {
    "cpu": "no worker serves it; run `intaglio worker --queue cpu`",
    "gpu": "no worker serves it; run `intaglio worker --queue gpu`, which needs no GPU",
    "reconciler": "none is running, so no webhook goes out; run `intaglio reconciler`",
}


def problems(records: Records, broker: Broker | None) -> dict[str, str | None]:
    """For each part, what is wrong with it, or None."""
    found = {
        "database": _problem(partial(schema.require_current, records.database)),
        "media store": _problem(lambda: records.store.probe()),
    }
    if broker is None:
        return found
    try:
        served = broker.served()
    except RedisError as error:
        return found | {"broker": f"the broker is not available: {error}"}
    return (
        found
        | {"broker": None}
        | {
            duty if duty == "reconciler" else f"{duty} queue": None if reported else _REMEDIES[duty]
            for duty, reported in served.items()
        }
    )


def _problem(probe: Callable[[], None]) -> str | None:
    try:
        probe()
    except (InputError, DBAPIError, *OUTAGES) as error:
        return explain(error) or str(error)
    return None
