import cv2
import numpy as np
import pytest

from intaglio.settings import Settings


@pytest.fixture(scope="session")
def picture():
    """Smooth, colorful and asymmetric, so that a wrong turn or matrix shows and compression does not."""
    colors = np.random.default_rng(0).integers(25, 215, (4, 6, 3), np.uint8)
    return cv2.resize(colors, (288, 192), interpolation=cv2.INTER_LINEAR)


@pytest.fixture
def settings(tmp_path):
    return Settings(home=tmp_path)


@pytest.fixture
def upload(tmp_path):
    def write(content, name="upload"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return write
