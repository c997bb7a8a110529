import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail import UsageError, events
from handrail.runs.journal import JOURNAL, Journal, read_journal
from handrail.runs.store import list_runs
from handrail.viewer.report import write_report
from handrail_drivers.actions import Click, Type
from handrail_drivers.notes import Note

FIRST = events.Started(at=1.7e9, run_id="a", task="Save", size=(1280, 800), driver="browser")
TEXT = st.text(st.characters(codec="utf-8") | st.sampled_from('\n\r\x00\x85\u2028{}"\\'), max_size=12)
ACTIONS = st.builds(Type, text=TEXT) | st.builds(Click, x=st.integers(0, 999), y=st.integers(0, 999))
NOTES = st.builds(Note, kind=st.just("hint"), message=st.just("It says {}."), data=st.tuples(TEXT))
EVENTS = st.one_of(
    st.builds(events.Decided, commentary=TEXT),
    st.builds(events.Observed, frame=TEXT, location=TEXT, notes=st.tuples(NOTES)),
    st.builds(events.ActionStarted, action=ACTIONS),
    st.builds(events.ActionFinished, error=TEXT),
    st.builds(events.ToolStarted, name=TEXT, arguments=TEXT),
    st.builds(events.ToolFinished, output=TEXT),
    st.builds(events.Finished, status=st.just("error"), text=TEXT),
).map(lambda event: event.model_copy(update={"at": FIRST.at}))
HISTORIES = st.lists(EVENTS, max_size=6).map(lambda rest: [FIRST, *rest])


def written(runs_dir, history):
    with Journal.create(Path(runs_dir)) as journal:
        for event in history:
            journal.record(event)
    return journal.folder


@given(HISTORIES)
def test_any_events_come_back_as_written_one_to_a_line(history):
    with tempfile.TemporaryDirectory() as runs_dir:
        folder = written(runs_dir, history)
        assert read_journal(folder) == history
        assert len((folder / JOURNAL).read_text("utf-8").splitlines()) == len(history)


@given(HISTORIES, st.data())
def test_a_journal_cut_at_any_byte_keeps_its_whole_lines_and_takes_more(history, data):
    with tempfile.TemporaryDirectory() as runs_dir:
        folder = written(runs_dir, history)
        content = (folder / JOURNAL).read_bytes()
        length = data.draw(st.integers(content.index(b"\n") + 1, len(content)))
        os.truncate(folder / JOURNAL, length)
        kept = history[: content[:length].count(b"\n")]
        assert read_journal(folder) == kept
        with Journal(folder) as journal:
            journal.record(FIRST)
        assert read_journal(folder) == [*kept, FIRST]


@given(HISTORIES, st.data())
def test_a_damaged_journal_gives_a_report_or_a_clear_error(history, data):
    with tempfile.TemporaryDirectory() as runs_dir:
        folder = written(runs_dir, history)
        content = (folder / JOURNAL).read_bytes()
        start = data.draw(st.integers(0, len(content)))
        end = start + data.draw(st.integers(0, 3))
        (folder / JOURNAL).write_bytes(content[:start] + data.draw(st.binary(max_size=3)) + content[end:])
        (listed,) = list_runs(Path(runs_dir))
        if listed.status == "unreadable":
            with pytest.raises(UsageError, match=r"damaged|holds nothing|Upgrade"):
                write_report(folder)
        else:
            assert "<title>" in write_report(folder).read_text("utf-8")
