"""The whole pipeline on the bytes of one upload."""

from datetime import date
from pathlib import Path
from tempfile import NamedTemporaryFile

from intaglio.findings import Submission
from intaglio.settings import Settings
from intaglio.steps import Job
from intaglio.verification import examine


def verify(content, release):
    with NamedTemporaryFile() as upload:
        Path(upload.name).write_bytes(content)
        submission = Submission(id="test", submitted_on=date(2030, 1, 1))
        return examine(Job(submission, release, Settings(), (Path(upload.name),))).result


def gist(result):
    return result.document and result.document.type, result.verdict, result.reasons
