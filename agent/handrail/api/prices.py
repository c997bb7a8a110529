"""What we know of each model: its price, and whether it takes the native computer tool."""

import re
from typing import NamedTuple


class Price(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    cached_input: float
    output: float

    def of(self, input_tokens: int, cached_tokens: int, output_tokens: int) -> float:
        fresh = max(input_tokens - cached_tokens, 0)
        return (fresh * self.input + cached_tokens * self.cached_input + output_tokens * self.output) / 1e6


DEFAULT_MODEL = "muse-spark-1.3"
PRICES = {
    "muse-spark-1.1": Price(1.25, 0.15, 4.25),
    "muse-spark-1.2": Price(1.25, 0.15, 4.25),
    "muse-spark-1.3": Price(1.25, 0.15, 4.25),
    "muse-spark-1.2-contributor": Price(0.10, 0.002, 0.20),
    "muse-spark-1.3-contributor": Price(0.10, 0.002, 0.20),
    "muse-wonder-1.0": Price(4.00, 0.20, 20.00),
    "muse-ember-1.1": Price(0.07, 0.002, 0.35),  # from third-party catalogues
}
WEB_SEARCH_USD = 2.50 / 1000
_WITH_NATIVE_TOOL = re.compile(r"(muse-spark-1\.[123](-contributor)?|gpt-5\.[45](-mini|-pro)?)(-\d[\d-]*)?")


def bare_name(model: str) -> str:
    """Return a model's name without the prefix that a gateway adds, as in `openai/gpt-5.5`."""
    return model.rpartition("/")[2].lower()


def takes_native_tool(model: str) -> bool:
    """Whether a model is known to take the computer tool. Some servers drop a tool that they lack, with no error."""
    return bool(_WITH_NATIVE_TOOL.fullmatch(bare_name(model)))
