"""What we know of each model: its price, and whether it takes the native computer tool."""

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
    "muse-spark-1.3": Price(1.25, 0.15, 4.25),
    "muse-wonder-1.0": Price(4.00, 0.20, 20.00),
    "muse-spark-1.3-contributor": Price(0.10, 0.002, 0.20),
}
WITHOUT_NATIVE_TOOL = frozenset({"muse-wonder-1.0"})
