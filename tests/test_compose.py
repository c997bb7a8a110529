from pathlib import Path

import pytest
import yaml

COMPOSE = yaml.safe_load((Path(__file__).parents[1] / "compose.yaml").read_text())


@pytest.mark.parametrize("service", ["agent", "worker"])
def test_runs_outlast_their_container(service):
    assert "runs:/runs" in COMPOSE["services"][service]["volumes"]
    assert "runs" in COMPOSE["volumes"]
