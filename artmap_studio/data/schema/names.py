"""What the words in a column's name hint at."""

import re

# fmt: off
ID_WORDS = {"id", "uuid", "guid", "index", "idx", "key", "serial", "rowid", "rownames", "unnamed"}
NUMBER_WORDS = {"no", "nr", "num", "number", "code", "#"}
DATE_WORDS = {"date", "datum", "fecha", "datetime", "timestamp", "dob", "when", "created"}
TIME_WORDS = DATE_WORDS - {"dob"} | {"time", "t", "day", "week", "month", "year", "step", "epoch", "frame", "zeit"}
# Things that are measured again and again, of which a new case is a new one.
SUBJECT_WORDS = {
    "patient", "subject", "subj", "participant", "person", "individual", "respondent", "proband", "paciente", "pid",
    "mrn", "donor", "animal", "mouse", "specimen", "customer", "client", "user", "student", "employee", "household",
    "speaker", "writer", "player", "machine", "device", "engine", "batch", "lot", "session", "recording", "patientid",
    "subjectid", "userid", "customerid",
}
# Categories and amounts whose values new cases will have too.
ORDINARY_WORDS = {
    "state", "country", "nation", "region", "province", "county", "city", "town", "district", "zip", "postcode",
    "product", "item", "sku", "brand", "make", "model", "category", "type", "kind", "genre", "species", "breed",
    "colour", "color", "store", "shop", "branch", "department", "occupation", "job", "industry", "sector", "language",
    "grade", "level", "status", "reason", "diagnosis", "age", "year", "month", "week", "weekof", "day", "hour", "price",
    "plan", "tariff", "channel", "campaign", "carrier", "airline", "manufacturer", "origin", "destination", "education",
}
# fmt: on


def name_words(name: str) -> list[str]:
    """In lower case: "PatientID" has "patient" and "id"."""
    return re.findall(r"[^\W\d_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
