"""A task with its variables filled in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from handrail.safety.placeholders import PlaceholderMatch, find_placeholders, replace_placeholders
from handrail.safety.secrets import Secret, Secrets
from handrail_sandbox.errors import UsageError

LONGEST_TASK = 200_000
_VARIABLE_NAME = re.compile(r"\w[\w .-]*")


@dataclass(frozen=True)
class Task:
    text: str
    template: str
    variables: dict[str, str]

    @classmethod
    def read(cls, template: str, given: Mapping[str, object], secrets: Secrets) -> Self:
        if not template.strip():
            raise UsageError("The task is empty. Say what the agent should do.")
        variables = {name: str(value) for name, value in given.items()}
        for name, value in variables.items():
            if not _VARIABLE_NAME.fullmatch(name.strip()) or name in secrets.all:
                raise UsageError(f"{name!r} cannot name a variable. Use letters, digits and _, and no secret's name.")
            if any(isinstance(part, Secret) for part in secrets.split(value)):
                raise UsageError(
                    f"The value of {name} holds a secret's placeholder, which the model would type as one."
                )
        named = [found.name for found in find_placeholders(template) if _is_variable(found)]
        for name in (name for name in named if variables and name not in variables and name not in secrets.all):
            raise UsageError(
                f"The task names {{{{{name}}}}}, which has no value. Give --var {name}=VALUE or --secret {name}."
            )
        whole = "\n".join([template, *(f"{name}: {{{{{name}}}}}" for name in variables if name not in named)])
        text = replace_placeholders(
            whole, lambda found: variables.get(found.name, found.source) if _is_variable(found) else found.source
        )
        if len(text) > LONGEST_TASK:
            raise UsageError(f"The task has {len(text):,} characters, and the limit is {LONGEST_TASK:,}.")
        if re.search("[\ud800-\udfff]", text):
            raise UsageError("The task is not valid UTF-8. Check the terminal's encoding.")
        return cls(secrets.redact(text), secrets.redact(template) if variables else "", secrets.redact_data(variables))


def _is_variable(found: PlaceholderMatch) -> bool:
    """A task has no filters, and braces around anything but a name are plain text."""
    return not found.filter and bool(_VARIABLE_NAME.fullmatch(found.name))
