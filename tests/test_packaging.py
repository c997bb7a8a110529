import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ("agent/handrail", "drivers/handrail_drivers", "sandbox/handrail_sandbox")


def test_the_wheel_holds_every_asset_and_runs_beside_a_users_own_modules(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        shipped = set(wheel.namelist())
    for package in map(ROOT.joinpath, PACKAGES):
        files = [path for path in package.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
        assert {f"{package.name}/py.typed", *(str(path.relative_to(package.parent)) for path in files)} <= shipped
    for name in ("agent", "drivers", "sandbox"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the user module was imported')")
    program = "import handrail, handrail.cli.main as cli; assert '/site/' in handrail.__file__; cli.main()"
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    output = subprocess.check_output([sys.executable, "-c", program, "demo", "--json"], cwd=tmp_path, env=environment)
    assert json.loads(output)["status"] == "completed"
