"""Writes the files that come from the code: the option tables, the script schema and the type stubs."""

import runpy
import subprocess
import sys
from pathlib import Path
from typing import get_args, get_origin

from handrail import options
from handrail.core.drivers import flag
from handrail.rpa import options as rpa

DOCS = Path(__file__).parents[1] / "docs"
MARK = "<!-- `make docs` writes the rest of this page. -->\n"
GROUPS = {
    "Runs and the model": (options.StoreOptions, options.ModelOptions),
    "Guards": (options.ApprovalOptions, options.SecretOptions, options.LimitOptions, options.CheckOptions),
    "Replay": (rpa.ReplayOptions,),
}


def table(models):
    yield "| Flag | Default | Meaning |\n|---|---|---|"
    for name, field in (item for model in models for item in model.model_fields.items() if item[1].description):
        default = None if field.default_factory else field.default
        shown = ", ".join(map(str, default)) if isinstance(default, tuple) else "on" if default is True else default
        name = (
            f"`{flag(name)}`" + " …" * (get_origin(field.annotation) is tuple) + f", `--no-{name}`" * (default is True)
        )
        kinds = (field.annotation, *get_args(field.annotation))
        choices = ", ".join(f"`{word}`" for kind in kinds for word in get_args(kind) if isinstance(word, str))
        yield f"| {name} | {shown or ''} | {field.description}{choices and f' One of {choices}.'} |"


def pages():
    by_hand = (DOCS / "reference.md").read_text().partition(MARK)[0]
    tables = "".join(f"\n### {title}\n\n" + "\n".join(table(models)) + "\n" for title, models in GROUPS.items())
    schema = subprocess.check_output([sys.executable, "-m", "handrail", "schema"], text=True)
    stubs = runpy.run_path(Path(__file__).with_name("write_stubs.py"))["stubs"]()
    return {DOCS / "reference.md": by_hand + MARK + tables, DOCS / "script.schema.json": schema, **stubs}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
