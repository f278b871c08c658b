"""Networks in few bits, for `classify`. Each number is rounded as far as the answers allow.

Rounding moves a row's log odds a little, which changes its class if it is near a border. The classifier's provenance
says how many rows are, and its calibration turns an error in a score into one in the log odds.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from artmap_studio.art.network import Network
from artmap_studio.base.job import Job
from artmap_studio.data.encoding.encoder import CategoryEncoding, Encoder, NumberEncoding
from artmap_studio.export.c.bits import Bits, best_low
from artmap_studio.export.c.ramps import TOLERANCE, packed_scale
from artmap_studio.export.trace import Term, evaluate, networks_of, trace_score
from artmap_studio.model.classifier import Classifier

_CHANGED = 3e-4  # the share of rows whose class rounding may change
_LEAST_BORDERLINE = 0.02  # new rows may be less clear than the held-out ones
_USUAL_BORDERLINE = 0.5  # on the high side, for a model that does not say
_MOST_STEPS = 1 << 23  # across a part's range: as many as a float32 has
_BUILDING_BITS = 160  # of the code that adds one part to another
_PROBES = 400  # made-up rows on which the effect of rounding is measured


@dataclass(frozen=True, eq=False)
class Part:
    """A score's table. Each number is `least`, plus `step` times its code, plus the one `back` places before."""

    name: str
    vector: bool
    start: int  # among a category's numbers
    least: float
    step: float
    back: int
    low: int  # bits of each code
    codes: np.ndarray  # (categories, count)

    @property
    def count(self) -> int:
        return self.codes.shape[1]


@dataclass(frozen=True)
class PackedNetwork:
    size: int
    unit: float  # of its features' levels
    parts: list[Part]

    @property
    def width(self) -> int:
        """A category's numbers."""
        return sum(part.count for part in self.parts)


@dataclass(frozen=True)
class Packed:
    data: bytes
    networks: list[PackedNetwork]
    level_bits: int
    label_bits: int
    keeps_ties: bool  # nothing is rounded, so scores that tie in the app may tie here too

    @property
    def builds_on_parts(self) -> bool:
        return any(part.back for network in self.networks for part in network.parts)


class _Probe:
    """Measures how far a change moves a network's scores, on made-up rows well away from each category's centre."""

    def __init__(self, network: Network) -> None:
        self.formula, self._rng = trace_score(network), np.random.default_rng(0)
        low, centre, high = network.family.extent(network.parts)
        noise = self._rng.standard_normal((-(-_PROBES // network.size), *centre.shape))
        self._x = np.clip(centre + noise * (high - low), 0, network.relevance)
        self._scores = evaluate(self.formula, self._x, {})

    def of_table(self, term: Term, changed: np.ndarray) -> float:
        return self._moved(evaluate(self.formula, self._x, {term: changed}))

    def of_features(self, step: float) -> float:
        noise = self._rng.uniform(-TOLERANCE * step, TOLERANCE * step, self._x.shape)
        return self._moved(evaluate(self.formula, self._x + noise, {}))

    def _moved(self, scores: np.ndarray) -> float:
        return math.sqrt(np.mean(np.square(np.nan_to_num(scores - self._scores, nan=1e30).clip(-1e30, 1e30))))


def pack(classifier: Classifier, job: Job) -> Packed:
    networks, encoder, packed = networks_of(classifier), classifier.encoder, []
    scale_numbers = sum(3 * len(feature.knots) for feature in encoder.features)
    for network, sharpness in zip(networks, classifier.calibration.sharpness, strict=True):
        job.check()
        with np.errstate(all="ignore"):  # a trial may round a divisor to 0
            packed.append(_rounded(network, scale_numbers, _allowed_error(classifier) / sharpness))
    typical = np.concatenate([own.relevance / each.unit for own, each in zip(networks, packed, strict=True)])
    level_bits, label_bits = best_low(typical.astype(np.int64))[0], best_low(np.arange(len(classifier.classes)))[0]
    bits = Bits()
    for network, each in zip(networks, packed, strict=True):
        _write_columns(bits, encoder, network.relevance.astype(float) / each.unit, level_bits, job)
        for category, label in enumerate(network.labels.tolist()):
            job.check()
            bits.whole(label, label_bits)
            for part in each.parts:
                for code in part.codes[category].tolist():
                    bits.whole(code, part.low)
    return Packed(bits.to_bytes(), packed, level_bits, label_bits, not _allowed_error(classifier))


def _allowed_error(classifier: Classifier) -> float:
    """In the log odds, from each network."""
    provenance = classifier.provenance
    if provenance.method != "refined":
        return 0.0  # ART's own categories overlap and nest, so that many rows are all but tied
    borderline = max(provenance.borderline or _USUAL_BORDERLINE, _LEAST_BORDERLINE)
    return _CHANGED / (borderline * math.sqrt(len(classifier.networks)))


def _rounded(network: Network, scale_numbers: int, allowed: float) -> PackedNetwork:
    """The tables and the features share the allowed error of a score by how many numbers they have."""
    probe = _Probe(network)
    tables = {term: np.asarray(term.value) for term in probe.formula.tables}
    each = allowed**2 / (scale_numbers + sum(table.size for table in tables.values()))
    parts: list[Part] = []
    before = np.zeros((0, 0))
    for term, table in tables.items():
        part, before = _part(probe, term, before, math.sqrt(each * table.size), sum(own.count for own in parts))
        parts.append(part)
    return PackedNetwork(network.size, _widest_step(probe.of_features, 1.0, math.sqrt(each * scale_numbers)), parts)


def _part(probe: _Probe, term: Term, before: np.ndarray, allowed: float, start: int) -> tuple[Part, np.ndarray]:
    """The part, and its numbers as they are read back. It builds on the part `before` it if that saves bits."""
    table = np.asarray(term.value)

    def coded(step: float, base: np.ndarray | float = 0.0) -> tuple[np.ndarray, float, np.ndarray]:
        least = _short_float(float(np.min(table - base)))
        codes = np.rint((table - base - least) / step).clip(0).astype(np.int64)
        return codes, least, base + least + step * codes

    step = _widest_step(lambda step: probe.of_table(term, coded(step)[2]), float(np.abs(table).max()), allowed)
    options = {0: coded(step)}
    if before.shape == table.shape and np.ptp(table - before) < np.ptp(table) * 2:
        options[table.shape[1]] = coded(step, before)
    back = min(options, key=lambda back: best_low(options[back][0])[1] + _BUILDING_BITS * bool(back))
    codes, least, numbers = options[back]
    name = probe.formula.tables[term]
    return Part(name, term.vector, start, least, step, back, best_low(codes)[0], codes), numbers


def _widest_step(error: Callable[[float], float], reach: float, allowed: float) -> float:
    """The error grows about as the step does. `reach` is the size of the largest number."""
    finest = _short_float(max(reach, 1e-20) / _MOST_STEPS)
    step = finest * (_MOST_STEPS >> 5) if allowed else finest
    while step > finest and (moved := error(step)) > allowed:
        step = _short_float(step * min(max(allowed / moved, 0.25), 0.95))
    return max(step, finest)


def _short_float(number: float) -> float:
    """Rounded down to what the first 16 bits of a float32 can hold."""
    mantissa, exponent = math.frexp(number if abs(number) > 1e-30 else 0.0)
    return math.ldexp(math.floor(mantissa * 256) / 256, exponent)


def _write_columns(bits: Bits, encoder: Encoder, tops: np.ndarray, level_bits: int, job: Job) -> None:
    """`tops` has each feature's highest level. What no column needs is left out, here and in the template."""
    numbers = [item for item in encoder.inputs if isinstance(item, NumberEncoding)]
    mixed = 0 < len(numbers) < len(encoder.inputs)
    has_codes, has_indicators = any(item.missing_codes for item in numbers), any(item.indicator for item in numbers)
    for item, span in zip(encoder.inputs, encoder.spans, strict=True):
        job.check()
        top, *others = tops[span].tolist()
        if mixed:
            bits.whole(isinstance(item, CategoryEncoding), 0)
        if isinstance(item, CategoryEncoding):
            bits.whole(len(item.values), 2)
            bits.whole((*item.values, "").index(""), 2)
            for level in (top, *others):
                bits.whole(round(level), level_bits)
            continue
        if has_codes:
            bits.whole(len(item.missing_codes), 0)
            for code in item.missing_codes:
                bits.real(code)
        bits.extend(packed_scale(item.knots, [top * level for level in item.levels]))
        bits.whole(round(top * float(np.interp(item.fill, item.knots, item.levels))), level_bits)
        if has_indicators:
            bits.whole(item.indicator, 0)
        for level in others:
            bits.whole(round(level), level_bits)
