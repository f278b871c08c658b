"""Undo and Redo for the user's choices of target, columns, classes and split."""

from artmap_studio.data.schema.plan import Plan

_MOST = 200


class History:
    """Plans that were left behind. They belong to one table, so it is cleared when another takes its place."""

    def __init__(self) -> None:
        self.before: list[Plan] = []
        self.after: list[Plan] = []

    def record(self, left: Plan) -> None:
        self.before, self.after = [*self.before[1 - _MOST :], left], []

    def undo(self, current: Plan) -> Plan:
        self.after.append(current)
        return self.before.pop()

    def redo(self, current: Plan) -> Plan:
        self.before.append(current)
        return self.after.pop()


def what_differs(one: Plan, other: Plan) -> str:
    """For a menu entry such as "Undo the change of target"."""
    if one.target != other.target:
        return "target"
    if one.split != other.split:
        return "split"
    return "columns" if one.columns != other.columns else "classes"
