"""What the caller wants of a file, as each step of reading needs to know it."""

from collections.abc import Sequence
from dataclasses import dataclass

from artmap_studio.base.job import Job
from artmap_studio.data.options import ReadOptions
from artmap_studio.data.words import name_key


@dataclass(frozen=True)
class Request:
    """See `reading.read_table`."""

    options: ReadOptions
    expected: Sequence[str]
    every_row: bool
    job: Job

    def needs(self, column: str) -> bool:
        """Whether the column may be used, rather than only carried through."""
        return not self.expected or name_key(column) in map(name_key, self.expected)
