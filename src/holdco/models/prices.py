"""A model's rates, and what a call cost at them."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import lcm

from holdco.company.faults import Fault, FaultKind
from holdco.models.port import ModelFault, Usage
from holdco.workspace.model_schema import Model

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
