import pytest

from handrail import Agent, Browser, DriverError, UsageError, compile_run, replay, sync
from handrail.testing import Act, Emulator, Say
from handrail_drivers.actions import Type
from support.books import FIRST, TURNS, Books, invoices
from support.painted import NAME, SAVE, PaintedForm
from support.recorder import Looking
from support.shop import PAY

TURNS_ON_THE_FORM = [Act(NAME, Type(text="Ada"), SAVE), Say("Saved.")]
GUESTS = [{"guest": "Grace"}, {"guest": "Edsger"}]


@pytest.fixture
async def form_script(tmp_path):
    with Emulator(TURNS_ON_THE_FORM) as api:
        agent = Agent(PaintedForm(), approve="routine", runs_dir=tmp_path, **api.options)
        result = await agent.run("Add {{guest}}", {"guest": "Ada"})
    compile_run(result.run_dir, tmp_path / "form.yaml")
    return tmp_path / "form.yaml"


async def test_a_class_with_five_members_replays_from_an_instance_and_from_a_function(form_script, tmp_path):
    form = PaintedForm()
    first = await replay(form_script, data=GUESTS, driver=form, runs_dir=tmp_path)
    again = await replay(form_script, data=GUESTS, driver=lambda: PaintedForm(form.saved), batch="2", runs_dir=tmp_path)
    assert (first.status, again.status, form.saved) == ("completed", "completed", ["Grace", "Edsger"] * 2)


async def test_a_class_with_five_members_works_in_the_sync_api(form_script, tmp_path):
    form = PaintedForm()
    with Emulator(TURNS_ON_THE_FORM) as api:
        sync.Agent(form, approve="routine", runs_dir=tmp_path, **api.options).run("Add Ada")
    sync.replay(form_script, data=GUESTS, driver=form, runs_dir=tmp_path)
    assert form.saved == ["Ada", "Grace", "Edsger"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"driver": PaintedForm(), "workers": 2}, "screen of their own"),
        ({"driver": PaintedForm, "app": "true"}, "Give it to the driver"),
        ({"driver": lambda saved: PaintedForm(saved)}, "no arguments"),
        ({"driver": "form"}, "not a driver"),
        ({"driver": Browser}, "script is for a desktop"),
        ({"driver": PaintedForm, "temporal": "127.0.0.1:1"}, "build their own drivers"),
    ],
)
async def test_a_driver_that_cannot_replay_the_script_is_refused(form_script, tmp_path, options, cause):
    with pytest.raises(UsageError, match=cause):
        await replay(form_script, data=GUESTS, runs_dir=tmp_path, **options)


def test_an_object_that_lacks_a_member_is_refused_by_name():
    class Blind:
        size, describe, perform = PaintedForm.size, PaintedForm.describe, PaintedForm.perform

    with pytest.raises(UsageError, match="no settle, observe"):
        Agent(Blind(), api_key="k")


@pytest.mark.parametrize("journalled_as", ["browser", "counting"], ids=["now", "by class name in an older journal"])
async def test_a_subclass_of_browser_compiles_and_replays(site, chromium, tmp_path, journalled_as):
    performed = []

    class Counting(Browser):
        async def perform(self, action):
            performed.append(action)
            await super().perform(action)

    books, script = Books(site), tmp_path / "script.yaml"
    async with Counting(books.url, process=chromium) as browser:
        with Emulator(Looking(TURNS, browser)) as api:
            result = await Agent(browser, approve="routine", runs_dir=tmp_path, **api.options).run("Enter it", FIRST)
        (journal,) = result.run_dir.glob("*.jsonl")
        assert '"driver":"browser"' in journal.read_text()
        journal.write_text(journal.read_text().replace('"driver":"browser"', f'"driver":"{journalled_as}"'))
        compile_run(result.run_dir, script)
        await replay(script, data=invoices(1), driver=browser, runs_dir=tmp_path)
    performed.clear()
    await replay(script, data=invoices(2), driver=Counting, runs_dir=tmp_path)
    assert performed
    assert books.saved == [FIRST, *invoices(2)]


def test_a_subclass_of_the_async_browser_is_opened_and_run_from_the_sync_api(shop, tmp_path):
    class Named(Browser):
        pass

    with Emulator([Act(PAY), Say("Paid.")]) as api, sync.opened(Named(shop.url)) as browser:
        sync.Agent(browser, approve="routine", runs_dir=tmp_path, **api.options).run("Pay").raise_for_status()
    assert shop.paid == 1
    with pytest.raises(DriverError, match="not running"):
        assert browser.page


def test_the_methods_of_a_sync_subclass_are_the_ones_that_a_run_and_a_replay_call(shop, tmp_path):
    performed, script = [], tmp_path / "pay.yaml"

    class Counting(sync.Browser):
        def perform(self, action):
            performed.append(action.type)
            super().perform(action)

    turns = [Act(PAY), Say("Paid.")]
    with Emulator(turns) as api, sync.Chromium() as shared, Counting(shop.url, process=shared) as browser:
        result = sync.Agent(browser, approve="routine", runs_dir=tmp_path, **api.options).run("Pay")
    sync.compile_run(result.run_dir, script, expect="Paid")
    for driver in (Counting, lambda: Counting(shop.url)):
        assert sync.replay(script, driver=driver, runs_dir=tmp_path).status == "completed"
    assert (performed.count("click"), shop.paid) == (3, 3)
