"""PAN's submission format: ``<language>/<author>.xml``, each with the verdict on one author."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar
from urllib.parse import quote
from xml.etree import ElementTree

from tamiz.formats.writers import Result, Writer

TRAIT = "hate_spreader"
#: The attribute of PAN's own files, which decides an author's folder.
LANGUAGE_FIELD = "lang"

_ERRORS = "errors.jsonl"
_LONGEST_FILE_NAME = 200
_SUBMISSION = re.compile(rb'<author id="[^"]*" lang="[^"]*" type="[01]" />\n')


@dataclass(frozen=True)
class SubmissionWriter(Writer):
    """PAN's format can't abstain, so an author with no verdict is listed with the errors."""

    is_streamed: ClassVar[bool] = False

    def check_target(self, target: Path) -> None:
        if target.exists() and not target.is_dir():
            raise NotADirectoryError("PAN's format is a folder, and this is a file")
        shown = (path for path in target.glob("*") if not path.name.startswith("."))
        if not all(map(_is_ours, shown)):
            raise FileExistsError("the folder holds more than an earlier submission")

    def prepare(self, results: list[Result], counts: Counter[str]) -> list[Result]:
        return [result if "error" in result else _checked(result) for result in results]

    def finish(self, pieces: Path, counts: Mapping[str, int]) -> Path:
        folder = pieces.with_name("submission")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        with pieces.open("rb") as lines:
            for line in lines:
                result = json.loads(line)
                if "error" in result:
                    with (folder / _ERRORS).open("ab") as errors:
                        errors.write(line)
                else:
                    _write_author(result, folder)
        return folder


def _checked(result: Result) -> Result:
    name, verdict = str(result["id"]), result[TRAIT]
    if verdict["flagged"] is None:
        code, message = "no_verdict", f"PAN's format can't abstain ({verdict['reason']})."
    elif result["id"] is None:
        code, message = "invalid_id", "The author has no id, which PAN's format needs."
    elif not name.isprintable() or len(quote(name, safe="")) > _LONGEST_FILE_NAME:
        code, message = "invalid_id", "The author's id can't be a file's name."
    else:
        return result
    error = {"code": code, "message": message}
    return {"id": result["id"], "error": error, "models": result["models"]}


def _write_author(result: Result, folder: Path) -> None:
    declared = str(result.get(LANGUAGE_FIELD)).lower()
    language = declared if declared in ("es", "en") else result["language"]
    name = str(result["id"])
    (folder / language).mkdir(exist_ok=True)
    path = folder / language / f"{quote(name, safe='')}.xml"
    # Authors of two folders may share an id, and a disk may ignore letter case.
    while path.exists():
        path = path.with_stem(f"{path.stem}+")
    flagged = str(int(result[TRAIT]["flagged"]))
    element = ElementTree.Element("author", id=name, lang=language, type=flagged)
    path.write_bytes(ElementTree.tostring(element) + b"\n")


def _is_ours(path: Path) -> bool:
    if path.is_symlink():
        return False
    if path.is_dir():
        return all(map(_is_ours, path.iterdir()))
    if path.name == _ERRORS:
        return True
    return path.suffix == ".xml" and bool(_SUBMISSION.fullmatch(path.read_bytes()))
