"""Scripts as YAML. Every scalar is read as text, so `007` and `no` stay what they are."""

import difflib
import re
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from handrail.rpa.script.migrations import migrated
from handrail.rpa.script.model import FORMAT, Location, Script
from handrail.rpa.script.steps import KINDS
from handrail.runs.journal import write_private
from handrail_sandbox.errors import UsageError

LARGEST = 20 * 2**20
_MARKS = ("optional", "commit", "form", "save")
_HEADER = "# A Handrail script. `handrail schema` prints its JSON schema.\n"
_OPEN_PROBLEMS = "# This is a draft. Put each of these right, then delete its line.\n"
_NO_REQUEST = "# No request can be held for this step, so the page's evidence decides.\n"


class _Mistake(Exception):
    def __init__(self, node: yaml.Node, message: str) -> None:
        super().__init__(f"line {node.start_mark.line + 1}: {message}")


def load_script(path: Path) -> Script:
    try:
        if path.stat().st_size > LARGEST:
            raise UsageError(f"{path} is larger than the {LARGEST // 2**20} MiB that a script may be.")
        root = yaml.compose(path.read_bytes(), yaml.BaseLoader)
        if not isinstance(root, yaml.MappingNode):
            raise UsageError(f"{path}, line 1: this is not a script. `handrail compile` writes one.")
        return _read(root)
    except OSError as error:
        raise UsageError(f"Cannot read the script {path}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        marks = [mark for mark in (error.context_mark, error.problem_mark) if mark]
        lines = " or ".join(dict.fromkeys(f"line {mark.line + 1}" for mark in reversed(marks)))
        raise UsageError(f"{path}, {lines}: {error.problem}. Put text that holds {{{{ or : in quotes.") from None
    except (yaml.YAMLError, RecursionError):
        raise UsageError(f"{path} is not YAML text. Save it as UTF-8.") from None
    except _Mistake as mistake:
        raise UsageError(f"{path}, {mistake}.") from None


def _read(root: yaml.MappingNode) -> Script:
    data = _data(root, set())
    if re.fullmatch("[0-9]{1,9}", str(data.get("format"))) and int(data["format"]) > FORMAT:
        message = f"it has format version {data['format']}, and this Handrail reads up to {FORMAT}. Upgrade Handrail"
        raise _Mistake(_node_at(root, ("format",)), message)
    try:
        script = Script.model_validate(migrated(data), by_name=False)
    except ValidationError as error:
        problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        name = next((part for part in reversed(problem["loc"]) if isinstance(part, str)), "")
        known = {field.alias or key for kind in (Script, *KINDS) for key, field in kind.model_fields.items()}
        hint = "".join(f". Did you mean {close}" for close in difflib.get_close_matches(name, known - {name}, 1))
        said = {"extra_forbidden": f"{name} does not belong here{hint}", "missing": f"{name} is missing"}
        message = said.get(problem["type"], f"{name}: {problem['msg'].removeprefix('Value error, ')}")
        raise _Mistake(_node_at(root, problem["loc"]), message) from None
    if script.problems:
        listed = "".join(f"\n- {problem}" for problem in script.problems)
        advice = "this is a draft with open problems. Put each right, then delete it from `problems`"
        raise _Mistake(_node_at(root, ("problems",)), f"{advice}:{listed.rstrip('.')}")
    for location, message in script.mistakes():
        raise _Mistake(_node_at(root, location), message)
    return script


def _data(node: yaml.Node, seen: set[int]) -> Any:
    if isinstance(node, yaml.ScalarNode):
        return node.value
    if id(node) in seen:
        raise _Mistake(node, "aliases are not supported. Write it out")
    seen.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        return [_data(item, seen) for item in node.value]
    mapping = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _Mistake(key, "put a value that starts with {{ in quotes")
        if key.value in mapping:
            raise _Mistake(key, f"{key.value} is given twice. Each step starts with a dash")
        mapping[key.value] = _data(value, seen)
    return mapping


def _node_at(node: yaml.Node, location: Location) -> yaml.Node:
    """The key or item nearest to a location. A step's location holds its verb twice: as a tag, then as a key."""
    mark, after_index = node, False
    for part in location:
        if isinstance(node, yaml.SequenceNode) and isinstance(part, int) and part < len(node.value):
            mark = node = node.value[part]
        elif isinstance(node, yaml.MappingNode) and not after_index:
            mark, node = next((pair for pair in node.value if pair[0].value == part), (mark, node))
        after_index = isinstance(part, int)
    return mark


class _Inline(dict[str, Any]):
    """A target, written on one line."""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(_Inline, lambda dumper, value: dumper.represent_mapping("tag:yaml.org,2002:map", value, True))
_Dumper.add_representer(
    str,
    lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, None if text.isprintable() else '"'),
)


def script_text(script: Script) -> str:
    """Return the script as YAML, with a comment on each commit that no request stands for."""
    parts = [_HEADER]
    for key, value in script.model_dump(mode="json", by_alias=True, exclude_defaults=True).items():
        if key not in ("setup", "steps"):
            parts += [_OPEN_PROBLEMS * (key == "problems"), _yaml({key: value})]
            continue
        parts.append(f"{key}:\n")
        for step in value:
            is_unseen = script.screen == "browser" and step.get("commit") and not step.get("save")
            parts += [_NO_REQUEST * bool(is_unseen), _yaml([_brief(step)])]
    return "".join(parts)


def _yaml(data: object) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100_000)


def save_script(script: Script, path: Path) -> None:
    if path.is_dir() or not path.parent.is_dir():
        raise UsageError(f"The script cannot be written to {path}. Name a file in a folder that exists.")
    write_private(path, script_text(script).encode())


def _brief(step: dict[str, Any]) -> dict[str, Any]:
    """The verb first and the marks last, with a lone name or text as a plain string."""
    brief = {}
    for key in sorted(step, key=lambda key: _MARKS.index(key) if key in _MARKS else -1):
        value = step[key]
        if key == "save":
            value = [save | ({"answer": _Inline(save["answer"])} if "answer" in save else {}) for save in value]
            value = value[0] if len(value) == 1 else value
        elif isinstance(value, dict):
            value = next(iter(value.values())) if list(value) in (["name"], ["text"]) else _Inline(value)
        brief[key] = value
    return brief
