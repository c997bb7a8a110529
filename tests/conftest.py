import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from handrail_sandbox.environment import KEY_VARIABLES
from support.site import Site

settings.register_profile(
    "handrail",
    derandomize=True,
    deadline=None,
    max_examples=150,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],  # it is timed, so load could trip it
)
settings.load_profile("handrail")

# A shell starts a background job with SIGINT ignored. The processes that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True, scope="session")
def private_environment(tmp_path_factory):
    """No test sees the developer's key, settings or runs, and none can fall back on the real API."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("HANDRAIL_", "OPENAI_")) or name in KEY_VARIABLES]:
            patch.delenv(name)
        patch.setenv("HANDRAIL_FORBID_REMOTE_MODELS", "1")
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def other_site():
    """A second origin, closed to a browser that started on `site`."""
    with Site() as server:
        yield server
