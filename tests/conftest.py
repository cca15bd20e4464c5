import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def samples():
    """The folder of real sample data, which is not part of the repository."""
    folder = os.environ.get("PEDSPEC_SAMPLES")
    if not folder:
        pytest.skip("PEDSPEC_SAMPLES is not set")
    return Path(folder)
