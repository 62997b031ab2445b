import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public reference data, which is not part of the project."""
    folder = os.environ.get("UNDERTOLD_TEST_DATA")
    if not folder:
        pytest.skip("set UNDERTOLD_TEST_DATA to the folder of public reference data")
    return Path(folder).resolve()


def pytest_runtest_setup(item):
    if item.get_closest_marker("models") and os.environ.get("UNDERTOLD_TEST_MODELS") != "1":
        pytest.skip("set UNDERTOLD_TEST_MODELS=1 to download pretrained models")
