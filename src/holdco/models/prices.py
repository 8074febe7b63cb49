"""What a call cost, and the most that it can cost before it is sent."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import ceil, lcm
from typing import Any

from holdco.amounts import Dimension
from holdco.company.faults import Fault, FaultKind
from holdco.models.port import ModelFault, Request, Usage
from holdco.transcript import Message, Picture, Reply, ToolResult
from holdco.workspace.model_schema import Model

# Tokens that a provider adds of its own: its instructions on tool use, and the frame around each part.
REQUEST_ALLOWANCE_TOKENS = 1024
PART_ALLOWANCE_TOKENS = 64
LIKELY_BYTES_PER_TOKEN = 3

# A picture costs a token for each square of it. Other servers may use smaller squares, or enlarge it first.
_USUAL_SQUARE_PIXELS, _SMALLEST_SQUARE_PIXELS = 27, 16
_ENLARGED_PICTURE_TOKENS = 4096
_MINI_PICTURE_TOKENS = 50_000  # gpt-4o-mini counts some thirty times as many as its peers

_CACHE_SHARES = (Fraction(1, 10), Fraction(5, 4), Fraction(2))  # of the input price: read, 5m, 1h
_LISTED_KEYS = ("input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok")
_PLAIN_TENTHS = 10
_US_ONLY_TENTHS = 11


@dataclass(frozen=True, slots=True)
class Tier:
    """The rates for every token of a call whose input is longer than `above` tokens."""

    above: int
    input: int
    output: int
    cache_read: int
    cache_write_5m: int
    cache_write_1h: int


@dataclass(frozen=True, slots=True)
class Rates:
    tiers: tuple[Tier, ...]  # longest input first; the last one covers any call
    divisor: int  # a rate divided by this is micro-dollars per token

    def cost(self, usage: Usage) -> int:
        """Micro-dollars, rounded up."""
        length = usage.total - usage.output
        tier = next(tier for tier in self.tiers if length > tier.above)
        amount = (
            usage.input * tier.input
            + usage.output * tier.output
            + usage.cache_read * tier.cache_read
            + usage.cache_write_5m * tier.cache_write_5m
            + usage.cache_write_1h * tier.cache_write_1h
        )
        return self._micros(amount, _US_ONLY_TENTHS if usage.us_only else _PLAIN_TENTHS)

    def worst_case(self, input_tokens: int, output_tokens: int) -> int:
        """Micro-dollars. An account can pin inference to the US unasked; no request asks for a 1h cache."""
        amount = max(
            input_tokens * max(tier.input, tier.cache_read, tier.cache_write_5m) + output_tokens * tier.output
            for tier in self.tiers
            if input_tokens > tier.above
        )
        return self._micros(amount, _US_ONLY_TENTHS)

    def _micros(self, amount: int, tenths: int) -> int:
        return -(-amount * tenths // (self.divisor * _PLAIN_TENTHS))


# Dollars per million tokens, in Tier's order, by the input length above which they apply.
_PriceList = dict[int, Sequence[float | Decimal | None]]


def rates_for(model: Model) -> Rates:
    """Blocks for a moment the first time that it needs the price list. Keep the result."""
    prices: _PriceList
    if price := model.price:
        prices = {
            -1: (price.input, price.output, price.cache_read, price.cache_write_5m, price.cache_write_1h)
        }
    elif model.provider == "script":
        prices = {-1: (0, 0, 0, 0, 0)}
    else:
        prices = _listed(model)
    exact = {above: _exact(prices[above]) for above in sorted(prices, reverse=True)}
    divisor = lcm(*(rate.denominator for rates in exact.values() for rate in rates))
    tiers = (Tier(above, *(int(rate * divisor) for rate in rates)) for above, rates in exact.items())
    return Rates(tuple(tiers), divisor)


def window_of(model: Model) -> int | None:
    """Tokens that it can read at once, by the price list. context_tokens may be less, and binds no server."""
    import genai_prices

    try:
        found = genai_prices.calc_price(genai_prices.Usage(), model.name, provider_id=model.provider)
    except LookupError:
        return model.context_tokens
    return found.model.context_window or model.context_tokens


def _exact(figures: Sequence[float | Decimal | None]) -> list[Fraction]:
    # Through the text, so that 0.1 is a tenth and not the float nearest to it.
    plain = [Fraction(str(figure)) for figure in figures[:2]]
    cached = zip(figures[2:], _CACHE_SHARES, strict=True)
    return plain + [plain[0] * share if figure is None else Fraction(str(figure)) for figure, share in cached]


def _listed(model: Model) -> _PriceList:
    import genai_prices
    from genai_prices.types import TieredPrices

    def at(price: TieredPrices | Decimal | None, above: int) -> Decimal | None:
        if not isinstance(price, TieredPrices):
            return price
        return next((tier.price for tier in reversed(price.tiers) if tier.start <= above), price.base)

    try:
        found = genai_prices.calc_price(genai_prices.Usage(), model.name, provider_id=model.provider)
    except LookupError:
        raise _unpriced(model) from None
    listed = [getattr(found.model_price, key) for key in _LISTED_KEYS]
    if not all(listed[:2]):
        raise _unpriced(model)
    starts = {tier.start for price in listed if isinstance(price, TieredPrices) for tier in price.tiers}
    return {above: [at(price, above) for price in listed] for above in {-1, *starts}}


def _unpriced(model: Model) -> ModelFault:
    sentence = (
        f"The price of {model.label} is not known. Check its name in holding.toml, or give it a price "
        "there in dollars per million tokens, such as price = { input = 2, output = 10 }."
    )
    return ModelFault(Fault(FaultKind.SETUP, sentence))


@dataclass(frozen=True, slots=True)
class Size:
    counted_tokens: int  # what the model reported for everything up to its last reply
    new_bytes: int  # of the messages since
    new_parts: int
    head_bytes: int  # of the system prompt and the tools
    new_pictures: list[Picture]


def worst_case(request: Request, model: Model, rates: Rates) -> dict[Dimension, int]:
    """What a call has to reserve."""
    pictures = measure(request, model.label).new_pictures if model.takes_pictures else []
    input_tokens = input_bound(request, model.label) + sum(_picture_bound(each, model) for each in pictures)
    if model.extra_body:  # a server's template can put it in the prompt
        input_tokens += len(json.dumps(model.extra_body))
    return {
        Dimension.USD: rates.worst_case(input_tokens, model.max_output_tokens),
        Dimension.TOKENS: input_tokens + model.max_output_tokens,
        Dimension.CALLS: 1,
        Dimension.HOURS: max(1, round(model.timeout_seconds * 1000)),
    }


def overflow(request: Request, model: Model) -> Fault | None:
    """Some servers drop the front of a prompt that is too long, and say nothing. So this is asked first."""
    if not model.context_tokens:
        return None
    size = measure(request, model.label)
    uncounted = size.new_bytes + (0 if size.counted_tokens else size.head_bytes)
    likely = size.counted_tokens + ceil(uncounted / LIKELY_BYTES_PER_TOKEN)
    if model.takes_pictures:
        likely += sum(_squares(each, _USUAL_SQUARE_PIXELS) for each in size.new_pictures)
    if likely + model.max_output_tokens <= model.context_tokens:
        return None
    sentence = (
        f"{model.label} has context_tokens = {model.context_tokens}, and the call needs about "
        f"{likely:,} for its prompt and {model.max_output_tokens:,} for the reply."
    )
    return Fault(FaultKind.CONTEXT_FULL, sentence)


def _picture_bound(picture: Picture, model: Model) -> int:
    if model.provider == "anthropic" and not model.base_url:
        return _squares(picture, _USUAL_SQUARE_PIXELS) + PART_ALLOWANCE_TOKENS
    least = _MINI_PICTURE_TOKENS if "4o-mini" in model.name else _ENLARGED_PICTURE_TOKENS
    return _squares(picture, _SMALLEST_SQUARE_PIXELS) + least


def _squares(picture: Picture, pixels: int) -> int:
    return ceil(picture.width / pixels) * ceil(picture.height / pixels)


def input_bound(request: Request, model_label: str) -> int:
    """No token is shorter than a byte. The head always counts, as an edit or a grant can grow it mid-run."""
    size = measure(request, model_label)
    allowance = REQUEST_ALLOWANCE_TOKENS + (size.new_parts + len(request.tools)) * PART_ALLOWANCE_TOKENS
    return size.counted_tokens + size.new_bytes + size.head_bytes + allowance


def measure(request: Request, model_label: str) -> Size:
    counted_tokens = new_bytes = new_parts = 0
    pictures: list[Picture] = []
    for message in reversed(request.messages):
        if isinstance(message, Reply):
            new_parts += len(message.blocks)
            if message.context_tokens and message.model == model_label:
                counted_tokens = message.context_tokens
                break
        elif isinstance(message, ToolResult) and message.pictures:
            pictures += message.pictures
            new_parts += 1  # the words that introduce them, or stand in for them
        new_bytes += _message_bytes(message)
        new_parts += 1
    head_bytes = _text_bytes(request.system) + _tools_bytes(request.tools)
    return Size(counted_tokens, new_bytes, new_parts, head_bytes, pictures)


def _message_bytes(message: Message) -> int:
    if isinstance(message, Reply):
        return len(json.dumps(message.blocks))
    return _text_bytes(message.text) + (len(message.call_id) if isinstance(message, ToolResult) else 0)


def _text_bytes(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="surrogatepass"))


# By identity. An entry holds its tuple, so that no other object can take the same id.
_measured_tools: dict[int, tuple[object, int]] = {}
_MOST_MEASURED_TOOLS = 1024


def _tools_bytes(tools: Sequence[dict[str, Any]]) -> int:
    if known := _measured_tools.get(id(tools)):
        return known[1]
    size = len(json.dumps(list(tools)))
    if isinstance(tools, tuple):
        if len(_measured_tools) >= _MOST_MEASURED_TOOLS:
            _measured_tools.clear()
        _measured_tools[id(tools)] = (tools, size)
    return size
