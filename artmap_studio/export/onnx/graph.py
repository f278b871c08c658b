"""A graph in the making, and traced formulas as its nodes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from artmap_studio.export.trace import Formula, Term

_OPERATORS = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Div", "minimum": "Min", "maximum": "Max", "sqrt": "Sqrt",
              "exp": "Exp", "log": "Log", "mixed": "MatMul", "array": "Identity"}  # fmt: skip


class Graph:
    """Collects nodes. Values are names, and no name is used twice, whatever the columns are called."""

    def __init__(self, inputs: tuple[str, ...]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._names = set(inputs)

    def name(self, wanted: str) -> str:
        while wanted in self._names:
            wanted += "_"
        self._names.add(wanted)
        return wanted

    def constant(self, value: Any, kind: type, name: str = "constant") -> str:
        name = self.name(f"{name}_{len(self.constants)}")
        self.constants.append(numpy_helper.from_array(np.array(value, kind), name))
        return name

    def add(self, operator: str, *inputs: str, name: str = "", **attributes: Any) -> str:
        name = self.name(name or f"{operator.lower()}_{len(self.nodes)}")
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def unsqueeze(self, value: str, axis: int) -> str:
        return self.add("Unsqueeze", value, self.constant([axis], np.int64))

    def sum(self, value: str, axis: int, keep: bool) -> str:
        return self.add("ReduceSum", value, self.constant([axis], np.int64), keepdims=int(keep))

    def cast(self, value: str, kind: type, name: str = "") -> str:
        return self.add("Cast", value, to=helper.np_dtype_to_tensor_dtype(np.dtype(kind)), name=name)

    def traced(self, formula: Formula, inputs: Mapping[str, str], kind: type, axis: int) -> str:
        """The formula's result. Its vectors lie along `axis`, which is the last."""
        names: dict[Term, str] = {}
        for step in formula.steps:
            for term in step.operands:
                if term not in names:
                    names[term] = self.constant(term.value, kind, formula.tables.get(term, "number"))
            operands = [names[term] for term in step.operands]
            if step.operation == "input":
                names[step] = inputs[step.name]
            elif step.operation == "total":
                names[step] = self.sum(operands[0], axis, keep=True)
            elif step.operation == "highest":
                names[step] = self.add("ReduceMax", operands[0], axes=[axis])
            else:
                names[step] = self.add(_OPERATORS[step.operation], *operands)
        return names[formula.result]
