"""The formats of `autograder.zip`. One is picked here, and nothing asks again which it was."""

import shlex
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.engine.bundle import Bundle


def load_bundle(path: Path) -> "Bundle":
    from autograder.formats.imported import unpacked  # Each kernel imports this package, and needs no intake.

    if remedy := _how_to_make_one_from(path):
        raise UserError(remedy)
    try:
        return bundle_from(unpacked(path), path.name)
    except OSError as error:
        raise UserError(f"Cannot read the bundle {path}: {error.strerror}.") from error
    except (zipfile.BadZipFile, msgspec.DecodeError) as error:
        raise UserError(f"{path} is not an autograder.zip: {error}.") from error


def _how_to_make_one_from(path: Path) -> str:
    command = f"`ltgrade import {shlex.quote(str(path))} --out DIR`"
    if path.is_file() and path.suffix == ".ipynb":
        return (
            f"{path} is a notebook, not a bundle. If it is an otter master or an nbgrader source, run "
            f"{command}, and pass DIR/autograder.zip."
        )
    if not path.is_dir():
        return ""
    remedy = f"If it holds otter tests or an nbgrader source, run {command}, and pass DIR/autograder.zip."
    if zips := sorted(path.glob("*autograder*.zip")):
        remedy = f"Pass {zips[-1]}."
    return f"{path} is a folder, not a bundle. {remedy}"


def bundle_from(files: dict[str, bytes], zip_name: str = "") -> "Bundle":
    from autograder.formats.native.bundle import MANIFEST_NAME, NativeBundle

    if MANIFEST_NAME in files:
        return NativeBundle(files)
    from autograder.formats.nbgrader.assignment import ASSIGNMENT_NAME

    if ASSIGNMENT_NAME in files:
        from autograder.formats.nbgrader.bundle import NbgraderBundle

        return NbgraderBundle(files)
    from autograder.formats.otter.bundle import OtterBundle

    return OtterBundle(files, zip_name)
