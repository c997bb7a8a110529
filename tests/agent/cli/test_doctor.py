import shutil

from handrail.cli.doctor import doctor


def test_a_complete_machine_passes_without_a_key(capsys):
    assert doctor() == 0
    verdicts = [line.split()[0] for line in capsys.readouterr().out.splitlines() if not line.startswith(" ")]
    assert verdicts == ["optional"] + ["ok"] * 9


def test_each_missing_program_comes_with_the_command_that_installs_it(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    assert doctor() == 1
    printed = capsys.readouterr().out
    for packages in ("chromium", "xvfb", "openbox", "bubblewrap", "x11vnc novnc"):
        assert f"install {packages}" in printed


def test_bubblewrap_is_not_needed_where_confinement_is_off(tmp_path, monkeypatch, capsys):
    (tmp_path / "bwrap").symlink_to(shutil.which("false"))
    monkeypatch.setenv("PATH", f"{tmp_path}:/usr/bin:/bin")
    assert doctor() == 1
    assert "sysctl" in capsys.readouterr().out
    monkeypatch.setenv("HANDRAIL_CONFINE", "false")
    assert doctor() == 0
