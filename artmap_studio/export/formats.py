"""The one list of export formats. It imports nothing heavy: a format's module loads when it is used."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from artmap_studio.base.errors import UserError
from artmap_studio.base.files import atomic_write
from artmap_studio.base.job import Job

if TYPE_CHECKING:
    from artmap_studio.data.dataset import Sources
    from artmap_studio.model.classifier import Classifier
    from artmap_studio.model.run import Run


@dataclass(frozen=True)
class Format:
    name: str  # for --format
    title: str
    suffixes: tuple[str, ...]  # the usual one first
    help: str

    @property
    def suffix(self) -> str:
        return self.suffixes[0]


FORMATS = {
    item.name: item
    for item in (
        Format("excel", "Excel workbook", (".xlsx",), "Type or paste rows and get their classes. No macros."),
        Format("json", "Model file", (".json",), "Opens in ARTMAP Studio, with artmap predict and with load_model."),
        Format("python", "Python module", (".py",), "One file with no dependencies; call predict(row)."),
        Format("c", "C header", (".h",), "One C99 header, small enough for a microcontroller."),
        Format("onnx", "ONNX model", (".onnx",), "Standard operators only, with an input for each column."),
        Format(
            "rules",
            "Rules",
            (".csv", ".xlsx", ".txt", ".md", ".html"),
            "The categories, or a checklist's card, to read or print.",
        ),
    )
}


def format_for(path: Path) -> Format | None:
    """The format that a file's name suggests. For .xlsx that is the rules."""
    return next((item for item in reversed(FORMATS.values()) if path.suffix.lower() in item.suffixes), None)


def export_model(classifier: Classifier, name: str, path: Path, job: Job | None = None) -> None:
    """Write the classifier, with its encoding, in one of FORMATS. The file is replaced whole or not at all."""
    job = job or Job()
    job.report("Exporting")
    # Plain imports, so that bundlers find these modules.
    if name == "json":
        from artmap_studio.model.modelfile import save_model

        return save_model(classifier, path)
    if name == "rules":
        from artmap_studio.export.rules import save_rules

        return save_rules(classifier, path, job)
    if name == "excel":
        from artmap_studio.export.excel.workbook import workbook

        content = workbook(classifier, job)
    elif name == "python":
        from artmap_studio.export.python import python_module

        content = python_module(classifier).encode()
    elif name == "c":
        from artmap_studio.export.c.header import c_header

        content = c_header(classifier, path.stem, job).encode()
    elif name == "onnx":
        from artmap_studio.export.onnx.model import onnx_model

        content = onnx_model(classifier).SerializeToString()
    else:
        raise UserError(f"There is no export format {name!r}. Choose from {', '.join(FORMATS)}.")
    job.check()
    with atomic_write(path) as file:
        file.write(content)
    return None


def export_run(run: Run, sources: Sources, name: str, path: Path, all_rows: bool, job: Job) -> None:
    """As `export_model`, with the run's rows to learn from first, if asked."""
    classifier = run.classifier
    if all_rows or (name in ("rules", "json") and not (classifier.profiles or classifier.checklist)):
        from artmap_studio.model.profiling import with_profiles
        from artmap_studio.model.training.finishing import learn_from_all_rows
        from artmap_studio.model.training.trainer import dataset_of

        dataset = dataset_of(run, sources, job)
        if all_rows:
            job.report("Learning from all rows")
            classifier = learn_from_all_rows(run, dataset, job)
        classifier = with_profiles(classifier, dataset.train)
    export_model(classifier.trained_on(sources), name, path, job)
