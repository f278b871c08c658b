"""The model file: versioned JSON, described in docs/model-format.md."""

import json
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from artmap_studio.art.families.contract import LearningRules
from artmap_studio.art.network import Network
from artmap_studio.base.errors import UserError, require
from artmap_studio.base.files import unreadable, write_text
from artmap_studio.base.pacing import paced
from artmap_studio.base.stored import from_stored, to_stored
from artmap_studio.checklist.lists import AnyNetwork, Checklist
from artmap_studio.data.encoding.encoder import Encoder
from artmap_studio.data.words import is_text
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.classifier import Classifier, Learning, Provenance
from artmap_studio.model.decision import Calibration, Decision
from artmap_studio.model.profiles.records import Profiles

FORMAT = "artmap-studio-model"
FORMAT_VERSION = 2
LARGEST_FILE = 2**30  # bytes


def classifier_to_json(classifier: Classifier) -> dict[str, Any]:
    classifier = classifier.standalone()
    decision = classifier.decision
    pairs = zip(classifier.networks, classifier.calibration.sharpness, strict=True)
    networks = [{"sharpness": sharpness, **network.to_json()} for network, sharpness in pairs]
    if len(networks) > 1:
        categories = [category for network in networks for category in network["categories"]]
        voters = [network | {"categories": len(network["categories"])} for network in networks]
        networks = [{"voters": voters, "categories": categories}]
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "target": classifier.target,
        "classes": list(classifier.classes),
        "provenance": {
            key: list(value) if isinstance(value, tuple) else value
            for key, value in to_stored(classifier.provenance).items()
        },
        "encoding": classifier.encoder.to_json(),
        "offsets": list(classifier.calibration.offsets),
        "saturation": classifier.calibration.saturation,
        "decision": to_stored(decision) | {"shifts": list(decision.shifts), "costs": list(map(list, decision.costs))},
        "least_score": classifier.least_score,
        **({"profiles": classifier.profiles.to_json()} if classifier.profiles else {}),
        **({"learning": _learning_to_json(classifier.learning)} if classifier.learning else {}),
        **networks[0],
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
        require(type(version) is int and version >= 1, "its format_version is unknown")
        target, classes, (least,) = data["target"], data["classes"], _numbers([data["least_score"]])
        require(isinstance(classes, list) and all(map(is_text, [target, *classes])), "its labels are not text")
        encoder, entries = Encoder.from_json(data["encoding"]), _network_entries(data)
        networks: tuple[AnyNetwork, ...]
        if data.get("family") == "checklist":
            checklist = Checklist.from_json(data, encoder)
            encoder, networks = checklist.encoder, (checklist,)
        else:
            networks = tuple(Network.from_json(entry, len(encoder.features), len(classes)) for entry in entries)
        offsets, decision = (
            (_numbers(data["offsets"]), _decision(data["decision"])) if version != 1 else ((), Decision())
        )
        calibration = Calibration(
            _numbers([entry["sharpness"] for entry in entries]), offsets, *_numbers([data.get("saturation", 0)])
        )
        provenance = _provenance(data["provenance"])
        classifier = Classifier(target, tuple(classes), encoder, networks, calibration, least, provenance, decision)
        if "profiles" in data:
            classifier = replace(classifier, profiles=Profiles.from_json(data["profiles"]))
        if "learning" in data:
            classifier = replace(classifier, learning=_learning(data["learning"]))
        classifier.check()
        return classifier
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


def _network_entries(data: Any) -> list[Any]:
    """A vote lists its voters, each with the number of the categories that are its own, in order."""
    if "voters" not in data:
        return [data]
    sizes = [voter["categories"] for voter in data["voters"]]
    fits = all(type(size) is int and size > 0 for size in sizes) and sum(sizes) == len(data["categories"])
    require(fits, "its voters do not share out its categories")
    spans = zip(data["voters"], pairwise(accumulate(sizes, initial=0)), strict=True)
    return [voter | {"categories": data["categories"][start:end]} for voter, (start, end) in spans]


def _learning_to_json(learning: Learning) -> dict[str, Any]:
    return to_stored(learning.rules) | {"counts": list(learning.counts)}


def _learning(data: Any) -> Learning:
    rules = LearningRules(**from_stored(LearningRules, data))
    return Learning(Settings.for_rules(rules, {}).rules, tuple(data["counts"]))  # the settings refuse bad values


def _decision(data: Any) -> Decision:
    rule, positive, (certainty,) = data["rule"], data["positive"], _numbers([data["certainty"]])
    require(is_text(rule) and (positive is None or type(positive) is int), "its decision is not valid")
    return Decision(rule, positive, _numbers(data["shifts"]), tuple(map(_numbers, data["costs"])), certainty)


def _numbers(values: Any) -> tuple[float, ...]:
    require(all(map(_is_number, values)), "its calibration or decision holds what is not a number")
    return tuple(map(float, values))


def _provenance(data: Any) -> Provenance:
    made = Provenance(**from_stored(Provenance, data))
    width = made.array_width
    require(width is None or (type(width) is int and width > 0), "its array_width is not valid")
    found = made.test_sensitivities
    require(isinstance(found, list | tuple) and len(found) in (0, 2) and None not in found, "its scores are not valid")
    accuracies = (made.validation_accuracy, made.test_accuracy, *found)
    valid = is_text(made.method) and is_text(made.fitted_on) and isinstance(made.rows, dict)
    valid = valid and all(type(count) is int for count in (made.seed, *made.rows.values()))
    valid = valid and all(value is None or (_is_number(value) and 0 <= value <= 1) for value in accuracies)
    require(valid and all(map(is_text, made.rows)), "its provenance is not valid")
    require(
        made.borderline is None or (_is_number(made.borderline) and made.borderline > 0), "its borderline is not valid"
    )
    require(all(map(is_text, made.fingerprints)), "its fingerprints are not text")
    texts = isinstance(made.caveats, list | tuple) and all(map(is_text, (made.split, *made.caveats)))
    require(texts, "its caveats are not text")
    names = isinstance(made.renamed, dict) and all(map(is_text, (*made.renamed, *made.renamed.values())))
    require(names, "its class names are not text")
    require(made.label_type in ("text", "integer", "float", "boolean"), "its label_type is unknown")
    return replace(
        made, fingerprints=tuple(made.fingerprints), caveats=tuple(made.caveats), test_sensitivities=tuple(found)
    )


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e38
