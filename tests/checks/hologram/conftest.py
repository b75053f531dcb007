import pytest

from intaglio.releases import Shelf


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return Shelf(tmp_path_factory.mktemp("home")).default().bundle
