from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.paths import SHARED

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def shared() -> Path:
    """The folder of outside test data; a test that asks for it skips where it is absent."""
    if not SHARED.is_dir():
        pytest.skip("the shared test data is not beside the checkout")
    return SHARED
