import pytest

from handrail_sandbox.errors import ActionError
from support.site import Reply

UPLOAD = "<input id=f type=file multiple>"
NAMES = "[...f.files].map(file => file.name)"


@pytest.mark.parametrize("whole", [False, True], ids=["shell", "full"])
@pytest.mark.parametrize(
    ("link", "headers", "name"),
    [
        ("target=_blank", {"content-disposition": 'attachment; filename="march.csv"'}, "march.csv"),
        ("", {"content-type": "application/pdf"}, "report.pdf"),
    ],
)
async def test_a_download_is_kept_and_named(visit, site, tmp_path, link, headers, name, whole, chromium, full_chromium):
    site.page(Reply("%PDF-1.4 content", headers=headers), "/report.pdf")
    browser = await visit(f"<a href=/report.pdf {link}>Get</a>", process=full_chromium if whole else chromium)
    await browser.click_on("a")
    assert f'Downloaded "{name}"' in await browser.told()
    if whole and name.endswith(".pdf"):  # It is shown as well.
        await browser.keypress("alt+left")
    assert await browser.text() == "Get"
    await browser.__aexit__(None, None, None)
    assert {file.name: file.read_text() for file in (tmp_path / "downloads").iterdir()} == {name: "%PDF-1.4 content"}


async def test_downloads_stay_in_their_folder_and_overwrite_nothing(visit, tmp_path):
    browser = await visit("<a href='data:text/plain,x' download='../../a.txt'>Get</a>")
    await browser.click_on("a")
    await browser.click_on("a")
    assert [file.parent.name for file in tmp_path.rglob("*.txt")] == ["downloads", "downloads"]


async def test_a_chooser_gets_nothing_unless_the_user_listed_a_file(visit):
    browser = await visit(UPLOAD)
    await browser.click_on("input")
    assert "listed no file" in await browser.told()
    assert await browser.read(NAMES) == []


async def test_the_one_listed_file_is_attached(visit, tmp_path):
    (tmp_path / "a.txt").write_text("A")
    script = "Object.assign(document.createElement('input'), {type: 'file', onchange() { self.f = this }}).click()"
    browser = await visit(f'<button onclick="{script}">Attach</button>', upload=tmp_path / "a.txt")
    await browser.click_on("button")
    assert '"a.txt"' in await browser.told()
    assert await browser.read("f.files[0].text()") == "A"


async def test_the_model_picks_among_listed_files_only(visit, tmp_path):
    for name in ("a.txt", "b.txt", "private.txt"):
        (tmp_path / name).write_text(name)
    browser = await visit(UPLOAD, upload=[tmp_path / "a.txt", tmp_path / "b.txt"])
    assert (await browser.click_on("input")).interruption == "dialog"
    with pytest.raises(ActionError, match="not one of the listed"):
        await browser.type(f"{tmp_path}/private.txt\n")
    await browser.type("b.txt\n")
    assert await browser.read(NAMES) == ["b.txt"]
    await browser.click_on("input")
    await browser.click(640, 110)
    assert await browser.read(NAMES) == ["a.txt"]
