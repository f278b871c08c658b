"""About how much flash `classify` takes, without a compiler. The tables are counted, and the code is estimated.

The figures for the code are those of arm-none-eabi-gcc 12 with -Os, and benchmarks/small_c.py checks them.
"""

from dataclasses import dataclass

from artmap_studio.base.job import Job
from artmap_studio.data.encoding.encoder import CategoryEncoding
from artmap_studio.export.c.checklist import tests_of
from artmap_studio.export.c.header import needs_arithmetic, small_decision
from artmap_studio.export.c.packing import pack
from artmap_studio.export.trace import Formula, networks_of, trace_score
from artmap_studio.model.classifier import Classifier

_CHECKLIST_CODE, _NETWORK_CODE, _CATEGORY_CODE, _SOFT_FLOAT = 220, 510, 130, 360
_STEP, _LOOP = 8, 20  # for each step of a formula, and more for one that takes a loop
_VOTER = 120
_FUNCTIONS = {"sqrt": 40, "exp": 100, "log": 120}
_TEST = _LIST = _PART = 8


@dataclass(frozen=True)
class Flash:
    """Bytes on a Cortex-M4F, and on a Cortex-M0, which has no floating-point unit."""

    with_fpu: int
    without_fpu: int


def flash(classifier: Classifier, job: Job | None = None) -> Flash:
    classifier = classifier.standalone()
    formulas = list(map(trace_score, networks_of(classifier)))
    if checklist := classifier.checklist:
        tests = sum(len(tests_of(condition, classifier.encoder)) for condition in checklist.conditions())
        size = _CHECKLIST_CODE + _TEST * tests + _LIST * checklist.size
    else:
        packed = pack(classifier, job or Job())
        size = _NETWORK_CODE + len(packed.data) + _PART * sum(len(network.parts) for network in packed.networks)
        size += _VOTER * (len(formulas) - 1)
        size += _CATEGORY_CODE * any(isinstance(item, CategoryEncoding) for item in classifier.encoder.inputs)
    if not needs_arithmetic(classifier):
        return Flash(size, size)
    for stage in small_decision(classifier).values():
        formulas.append(stage)
        size += 4 * sum(table.size for table in stage.values.values())
    operations = {step.operation for formula in formulas for step in formula.steps}
    size += sum(map(_code, formulas)) + sum(_FUNCTIONS.get(operation, 0) for operation in operations)
    return Flash(size, size + _SOFT_FLOAT)


def _code(formula: Formula) -> int:
    loops = sum(step.operation in ("total", "highest", "mixed") for step in formula.steps) + formula.result.vector
    return _STEP * len(formula.steps) + _LOOP * loops
