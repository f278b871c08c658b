"""The model file: versioned JSON, described in docs/model-format.md."""

import json
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from artmap_studio.art.network import Network
from artmap_studio.base.errors import UserError, require
from artmap_studio.base.files import unreadable, write_text
from artmap_studio.base.pacing import paced
from artmap_studio.data.encoding import Encoder
from artmap_studio.data.words import is_text
from artmap_studio.model.classifier import Classifier, Provenance

FORMAT = "artmap-studio-model"
FORMAT_VERSION = 1
LARGEST_FILE = 2**30  # bytes


def classifier_to_json(classifier: Classifier) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "target": classifier.target,
        "classes": list(classifier.classes),
        "provenance": asdict(classifier.provenance),
        "encoding": classifier.encoder.to_json(),
        "sharpness": classifier.sharpness,
        "least_score": classifier.least_score,
        **classifier.network.to_json(),
    }


def classifier_from_json(data: Any, name: str) -> Classifier:
    """Anything but a whole, valid model gives a UserError about `name`."""
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise UserError(f"{name} is not an ARTMAP Studio model.")
    version = data.get("format_version")
    if type(version) is int and version > FORMAT_VERSION:
        raise UserError(
            f"{name} was saved by a newer ARTMAP Studio, in format version {version}; this one reads up to "
            f"{FORMAT_VERSION}. Update ARTMAP Studio to open it."
        )
    try:
        require(type(version) is int and version == FORMAT_VERSION, "its format_version is unknown")
        target, classes, sharpness, least = (data[key] for key in ("target", "classes", "sharpness", "least_score"))
        require(isinstance(classes, list) and all(map(is_text, [target, *classes])), "its labels are not text")
        require(len(set(classes)) == len(classes) > 1, "it needs two or more different classes")
        require(_is_number(sharpness) and _is_number(least) and sharpness > 0, "its calibration is not valid")
        encoder = Encoder.from_json(data["encoding"])
        network = Network.from_json(data, len(encoder.features), len(classes))
        provenance = _provenance(data["provenance"])
        return Classifier(target, tuple(classes), encoder, network, float(sharpness), float(least), provenance)
    except KeyError as error:
        raise UserError(f"{name} is damaged: {error} is missing.") from error
    except (TypeError, IndexError, OverflowError) as error:
        raise UserError(f"{name} is damaged: an entry is of the wrong kind.") from error
    except ValueError as error:
        raise UserError(f"{name} is damaged: {str(error).rstrip('.')}.") from error


def save_model(classifier: Classifier, path: Path) -> None:
    """One line for each entry and each category, so that the file can be read and compared."""

    def line(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    data = classifier_to_json(classifier)
    categories = ",\n".join(f"    {line(category)}" for category in paced(data.pop("categories")))
    entries = "".join(f"  {line(key)}: {line(value)},\n" for key, value in data.items())
    write_text(path, f'{{\n{entries}  "categories": [\n{categories}\n  ]\n}}\n')


def read_model(path: Path) -> Classifier:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise UserError(f"{path.name} is too large to be a model: the limit is {LARGEST_FILE >> 20:,} MB.")
        content = path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from error
    if content.startswith(b"PK"):
        raise UserError(f"{path.name} is not a model file. If it is a project, export its model as JSON first.")
    try:
        data = json.loads(content, object_hook=lambda entry: entry)  # at each call, other threads get a turn
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path.name} is damaged or is not a model: it is not valid JSON ({error}).") from error
    return classifier_from_json(data, path.name)


def _provenance(data: Any) -> Provenance:
    made = Provenance(**{item.name: data[item.name] for item in fields(Provenance)})
    width = made.array_width
    require(width is None or (type(width) is int and width > 0), "its array_width is not valid")
    accuracies = (made.validation_accuracy, made.test_accuracy)
    valid = is_text(made.method) and is_text(made.fitted_on) and isinstance(made.rows, dict)
    valid = valid and all(type(count) is int for count in (made.seed, *made.rows.values()))
    valid = valid and all(value is None or (_is_number(value) and 0 <= value <= 1) for value in accuracies)
    require(valid and all(map(is_text, made.rows)), "its provenance is not valid")
    return made


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e38
