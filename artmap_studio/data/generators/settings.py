"""What a generator is asked for. Nothing heavy is imported."""

from dataclasses import dataclass

from artmap_studio.base.errors import UserError
from artmap_studio.base.settings import Declared, setting
from artmap_studio.data.limits import MAX_CLASSES, MAX_ROWS, MIN_ROWS, check_shape

GENERATORS = {
    "gaussian": "Gaussian classes",
    "circle": "Circle in a square",
    "g4c25": "G4C-25",
    "g6c15": "G6C-15",
    "iris": "Noisy iris",
    "waveform": "Waveform",
}
_GAUSSIAN = {"generator": ("gaussian",)}


@dataclass(frozen=True)
class GeneratorSettings(Declared):
    # fmt: off
    generator: str = setting("gaussian", "Kind of data", "What to generate.", choices=GENERATORS)
    rows: int = setting(
        5000, "Rows", "How many rows to make. The classes share them equally.", low=MIN_ROWS, high=MAX_ROWS)
    dimensions: int = setting(
        2, "Features", "The dimension of the data. Features are independent within a class.", low=1, high=10_000,
        only=_GAUSSIAN)
    classes: int = setting(2, "Classes", "How many classes.", low=2, high=MAX_CLASSES, only=_GAUSSIAN)
    overlap: float = setting(
        0.1, "Overlap", "The share of rows that even the best possible classifier gets wrong (the Bayes error).",
        low=0.000001, high=0.99, only=_GAUSSIAN)
    noise: float = setting(
        0.1, "Noise", "The standard deviation of the noise on each measurement, in centimetres.", low=0.001, high=5.0,
        only={"generator": ("iris",)})
    seed: int = setting(
        0, "Seed", "The same seed gives the same rows; another gives fresh rows from the same distribution.",
        low=0, high=2**31 - 1)
    # fmt: on

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.generator == "waveform":
            check_shape(self.title, self.rows, 22)
        if self.generator != "gaussian":
            return
        check_shape(self.title, self.rows, self.dimensions + 1)
        if self.rows < self.classes:
            raise UserError(f"{self.classes:,} classes need at least as many rows, not {self.rows:,}.")
        if self.overlap > (guessing := 1 - 1 / self.classes):
            raise UserError(
                f"The overlap of {self.classes} classes can be {guessing:.4g} at most, which is the error of guessing."
            )

    @property
    def title(self) -> str:
        if self.generator == "gaussian":
            return f"{self.classes} Gaussians, {self.dimensions}-D, {self.overlap * 100:g}% overlap"
        return GENERATORS[self.generator]
