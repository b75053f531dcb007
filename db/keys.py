"""API keys and console sign-ins. Both are long random tokens, so a plain hash protects them."""

import hashlib
import re
import secrets

from sqlalchemy import bindparam, delete, select
from sqlalchemy.exc import IntegrityError

from db import audit
from db.audit import Actor
from db.database import Database, now
from db.errors import NotFound
from db.tables import Key, SignIn
from intaglio.errors import InputError

SIGN_IN_SECONDS = 8 * 3600

_LIVE = select(Key).where(Key.secret_hash == bindparam("hash"), Key.revoked_at.is_(None))


def checked_name(what: str, name: str) -> str:
    if not re.fullmatch(r"\w[\w.@ -]{0,63}", name):
        raise InputError(f"a {what}'s name has up to 64 letters, digits, spaces and any of . _ @ -")
    return name


def create(database: Database, actor: Actor, tenant: str, name: str, role: str) -> str:
    """Returns the key, which is not stored."""
    secret = f"itg_{secrets.token_urlsafe(32)}"
    key = Key(
        secret_hash=_hash(secret),
        tenant=checked_name("tenant", tenant),
        name=checked_name("key", name),
        role=role,
    )
    try:
        with database.write() as session:
            key.created_at = now(session)
            session.add(key)
            audit.log(session, actor, "key.created", tenant=tenant, name=name, role=role)
    except IntegrityError:
        raise InputError(f"tenant {tenant} has, or had, a key named {name}; choose another name") from None
    return secret


def revoke(database: Database, actor: Actor, tenant: str, name: str) -> None:
    with database.write() as session:
        key = session.scalar(select(Key).where(Key.tenant == tenant, Key.name == name))
        if key is None:
            raise NotFound(f"tenant {tenant} has no key named {name}")
        key.revoked_at = key.revoked_at or now(session)
        audit.log(session, actor, "key.revoked", tenant=tenant, name=name)


def every(database: Database) -> list[Key]:
    with database.read() as session:
        return list(session.scalars(select(Key).order_by(Key.tenant, Key.name)))


def by_secret(database: Database, secret: str) -> Key | None:
    with database.read() as session:
        return session.scalar(_LIVE, {"hash": _hash(secret)})


def sign_in(database: Database, key: Key) -> str:
    """Returns the token for the cookie."""
    token = secrets.token_urlsafe(32)
    with database.write() as session:
        session.execute(delete(SignIn).where(SignIn.expires_at < now(session)))
        session.add(
            SignIn(
                token_hash=_hash(token), key_hash=key.secret_hash, expires_at=now(session, SIGN_IN_SECONDS)
            )
        )
        audit.log(session, Actor(key.name, key.tenant), "console.signed_in")
    return token


def by_sign_in(database: Database, token: str) -> Key | None:
    with database.read() as session:
        live = (SignIn.token_hash == _hash(token), SignIn.expires_at > now(session), Key.revoked_at.is_(None))
        return session.scalar(select(Key).join(SignIn).where(*live))


def sign_out(database: Database, token: str) -> None:
    with database.write() as session:
        session.execute(delete(SignIn).where(SignIn.token_hash == _hash(token)))


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
