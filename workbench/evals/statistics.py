"""Summaries of a few noisy measurements. Every interval is two-sided, at 95%."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

CONFIDENCE = 0.95


class Interval(NamedTuple):
    low: float
    high: float


class Spread(NamedTuple):
    """`stddev` is the sample's, and 0 for a single value."""

    mean: float
    stddev: float
    min: float
    max: float


def wilson(successes: int, total: int) -> Interval:
    """The Wilson score interval of a proportion. With no observations, anything is possible."""
    if not total:
        return Interval(0.0, 1.0)
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    centre = (successes + z * z / 2) / (total + z * z)
    reach = z * math.sqrt(successes * (total - successes) / total + z * z / 4) / (total + z * z)
    return Interval(centre - reach if successes else 0.0, centre + reach if successes < total else 1.0)


def spread(values: Sequence[float]) -> Spread:
    """Of one value or more."""
    return Spread(fmean(values), stdev(values) if len(values) > 1 else 0.0, min(values), max(values))


def paired_interval(differences: Sequence[float]) -> Interval | None:
    """Student's t interval for the mean of paired differences (candidate minus baseline). None for under two pairs."""
    if len(differences) < 2:
        return None
    mean, stddev, *_ = spread(differences)
    reach = t_critical(len(differences) - 1) * stddev / math.sqrt(len(differences))
    return Interval(mean - reach, mean + reach)


def t_critical(degrees: int) -> float:
    """The t beyond which 5% of Student's distribution lies, both tails together."""
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _t_within(angle, degrees) < CONFIDENCE else (low, angle)
    return math.sqrt(degrees) * math.tan(low)


def _t_within(angle: float, degrees: int) -> float:
    """P(|T| < √degrees · tan(angle)), by the finite series of Abramowitz and Stegun 26.7.3 and 26.7.4."""
    odd, cosine = degrees % 2, math.cos(angle)
    term, series = cosine if odd else 1.0, 0.0
    for power in range(odd, degrees - 1, 2):
        series += term
        term *= cosine * cosine * (power + 1) / (power + 2)
    return (angle + math.sin(angle) * series) * 2 / math.pi if odd else math.sin(angle) * series
