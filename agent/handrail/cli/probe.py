"""`handrail probe`."""

from dataclasses import asdict

import typer

from handrail.cli.ending import EXIT_CODES, AsJson, errors_explained, print_json, run_async
from handrail.cli.flags import Given, with_flags
from handrail.options import ModelOptions, StoreOptions


@with_flags(Options=StoreOptions, Model=ModelOptions)
def probe(given: Given, as_json: AsJson = False) -> None:
    """Check what Handrail assumes of the API against a live endpoint. It needs a key, and spends a few cents."""
    from handrail.options import AgentOptions
    from handrail.safety.terminal import console, one_line
    from handrail.testing.probe import probe

    with errors_explained(as_json):
        settings = AgentOptions.read(**given)
        address = settings.endpoint().base_url
        console.print(f"Trying {settings.model} at {address}, for about 20 turns.", soft_wrap=True)
        findings, results = run_async(probe(**given))
    cost = sum(result.cost_usd or 0 for result in results) if settings.known_price else None
    status = "completed" if all(finding.holds for finding in findings) else "failed"
    status = "error" if all(result.status == "error" and not result.steps for result in results) else status
    if as_json:
        runs = [result.run_dir for result in results]
        print_json({"status": status, "findings": list(map(asdict, findings)), "cost_usd": cost, "runs": runs})
    for finding in () if as_json else findings:
        verdict = {True: "holds", False: "FAILS", None: "not tried"}[finding.holds]
        print(f"{finding.name:18}{verdict:11}{one_line(finding.detail)}")
    spent = "" if cost is None else f"Spent ${cost:.3f}. "
    console.print(f"{spent}Runs: {', '.join(result.run_id for result in results)}", style="dim", soft_wrap=True)
    raise typer.Exit(EXIT_CODES[status])
