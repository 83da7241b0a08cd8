"""Build a Gradescope autograder. Run as a module, in /autograder, this is that autograder."""

import io
import json
import os
import shutil
import subprocess
import sys
import time
import traceback
import zipfile
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ngat_np.errors import InputError
from ngat_np.exercises.folder import GIVEN, MANIFEST, Folder, write_whole
from ngat_np.exercises.handins.archives import opened
from ngat_np.exercises.handins.exports import HandIn
from ngat_np.exercises.handins.grading import Grade, own_copy, student_seed, unpacked
from ngat_np.exercises.judging.confinement import PACKAGE, Rights
from ngat_np.exercises.judging.remote import LAST_RESORT, rights_for_grading
from ngat_np.exercises.judging.results import Results
from ngat_np.exercises.judging.submission import judge_submission

# Gradescope gives 0 points after 600 s. This much may go on exercises that hang, and each
# exercise costs a start of Python as well.
BUDGET, RESTART = 540, 5
TRUSTED = "trusted"  # a file in the zip
NOBODY = 65534  # the user without rights, on every Linux

SETUP = """\
#!/usr/bin/env bash
# Gradescope runs this once, to build the image. ngat_np itself comes with the zip.
set -euo pipefail
root="${AUTOGRADER_DIR:-/autograder}"

packages=(-r "$root/source/requirements.txt")
umask 022  # students' code may run as another user, who has to read all this

# ngat_np needs 3.11. Ubuntu 22.04 has 3.10, and its package python3.11 is a release candidate.
fit='import sys, ensurepip; v = sys.version_info; sys.exit(v < (3, 11) or v[3] != "final")'
for python in python3 python3.13 python3.12 python3.11; do
    if "$python" -c "$fit" 2>/dev/null && "$python" -m venv "$root/venv"; then
        "$root/venv/bin/python" -m pip install --quiet --no-cache-dir "${packages[@]}"
        exit
    fi
done

# No such Python: let uv fetch one. That needs only some pip, from the image's package manager.
if ! python3 -m pip --version >/dev/null 2>&1; then
    if command -v apt-get >/dev/null; then
        apt-get update
        DEBIAN_FRONTEND=noninteractive apt-get install -y python3-pip
    else
        "$(command -v dnf || command -v microdnf || command -v yum)" install -y python3-pip
    fi
fi
python3 -m pip install --quiet --target "$root/pip" pip  # an old pip cannot read uv's wheel
PYTHONPATH="$root/pip" python3 -m pip install --quiet --target "$root/uv" uv
export UV_PYTHON_INSTALL_DIR="$root/python" UV_NO_CACHE=1
"$root/uv/bin/uv" venv --clear --python 3.12 "$root/venv"
"$root/uv/bin/uv" pip install --quiet --python "$root/venv/bin/python" "${packages[@]}"
"""

RUN_AUTOGRADER = """\
#!/usr/bin/env bash
cd "${AUTOGRADER_DIR:-/autograder}" || exit
mkdir -p results
chmod go-rwx results  # students' code may run as another user
chmod go-w . source
# This stands if Python cannot even start.
echo '{"score": 0, "output": "The autograder did not start. Tell your instructor.", "tests": []}' \\
    >results/results.json
export PYTHONPATH="$PWD/source" OPENBLAS_NUM_THREADS=1
"${AUTOGRADER_PYTHON:-$PWD/venv/bin/python}" -m ngat_np.exercises.handins.gradescope
exit 0
"""


def fitted(folder: Folder) -> Folder:
    """The folder with a time limit so short that every exercise could hang."""
    longest = (BUDGET / len(folder.points) - RESTART) / LAST_RESORT
    return replace(folder, time_limit=min(folder.time_limit, max(1, int(longest))))


def requirements() -> str:
    """What the package needs, as it declares that, without its extras."""
    try:
        declared = metadata.requires("ngat_np") or []
    except metadata.PackageNotFoundError:
        raise InputError(
            "the autograder's packages are those of an installed ngat_np: run `pip install .`"
        ) from None
    return "".join(f"{line}\n" for line in declared if "extra ==" not in line)


def build(folder: Folder, path: Path, trusted: bool = False) -> None:
    """Write the zip. The package goes along, and the folder's exercise files do not."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, text in {"setup.sh": SETUP, "run_autograder": RUN_AUTOGRADER}.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100755 << 16  # Unix, executable
            archive.writestr(entry, text)
        archive.writestr("requirements.txt", requirements())
        if trusted:
            archive.writestr(TRUSTED, "Hand-ins run even where they cannot be confined.\n")
        archive.writestr(f"assignment/{MANIFEST}", fitted(folder).manifest())
        for file in sorted((folder.path / GIVEN).glob("*.py")):
            archive.write(file, f"assignment/{GIVEN}/{file.name}")
        for name, text in folder.given.items():
            archive.writestr(f"assignment/{GIVEN}/{name}.py", text)
        for file in sorted(PACKAGE.rglob("*.py")):
            archive.write(file, file.relative_to(PACKAGE.parent).as_posix())
    write_whole(path, data.getvalue())


def try_locally(path: Path, submission: Path) -> dict[str, Any]:
    """Lay the files out as Gradescope does, and run the autograder with this Python."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        root = Path(scratch)
        root.chmod(0o755)
        shutil.unpack_archive(path, root / "source", "zip")
        if submission.is_dir():
            shutil.copytree(submission, root / "submission", symlinks=True)
        else:
            (root / "submission").mkdir()
            shutil.copy(submission, root / "submission")
        settings = {"AUTOGRADER_DIR": scratch, "AUTOGRADER_PYTHON": sys.executable}
        command = ["bash", "source/run_autograder"]
        if os.name == "nt":  # there is no bash, so do the script's one step that matters
            command, settings = [sys.executable, "-m", __name__], {"PYTHONPATH": "source"}
        subprocess.run(command, cwd=root, env=os.environ | settings)
        return json.loads((root / "results/results.json").read_bytes())


def autograde(root: Path) -> None:
    """Grade root/submission. results.json is renewed after each exercise, in case of a kill."""
    start, folder = time.monotonic(), Folder.open(root / "source/assignment")
    users = _users(root / "submission_metadata.json")
    seed = student_seed(folder.seed, " ".join(sorted(email for email, _ in users)))
    folder = own_copy(folder, *(HandIn(known_as) for user in users for known_as in user))
    grade = Grade("", HandIn(""), seed, Results(), [])

    def save(*more: str) -> None:
        report = _report(folder, grade, more) | {"execution_time": round(time.monotonic() - start)}
        write_whole(root / "results/results.json", json.dumps(report, indent=2).encode())

    def progress(results: Results) -> None:
        grade.results.update(results)
        save("The autograder was stopped before its end. Tell your instructor.")

    try:
        rights = rights_for_grading((root / "source" / TRUSTED).exists())
        if not rights.confined and os.name == "posix" and os.geteuid() == 0:
            rights = Rights(user=NOBODY)
        with opened(root / "submission") as files:
            grade.hand_in.attempts["", 0] = files
            with unpacked(folder, grade.hand_in) as work:
                grade.remarks.extend(work.remarks)
                for path in (work.root, *work.root.rglob("*")):
                    path.chmod(0o755)  # for the user without rights
                progress(Results())
                names = list(folder.points)
                progress(judge_submission(folder, work.attempts, names, seed, rights, progress))
        save()
    except InputError as error:
        save(f"{error}.")
    except Exception as error:
        traceback.print_exc()  # only instructors see this
        save(f"The autograder failed with {type(error).__name__}. Tell your instructor.")


def _users(file: Path) -> list[tuple[str, str]]:
    """The address and the name of those whose work this is. A test run may name no one."""
    try:
        return [
            (user["email"], user.get("name") or "")
            for user in json.loads(file.read_bytes())["users"]
        ]
    except (OSError, ValueError, KeyError, TypeError):
        return []


def _report(folder: Folder, grade: Grade, more: tuple[str, ...]) -> dict[str, Any]:
    points = {name: x or 0 for name, x in grade.points(folder).items()}
    summary = [
        *more,
        *grade.remarks,
        grade.results.summary(),
        *(f"Flagged, for your instructor to look at: {flag}" for flag in grade.flags),
        f"The same tests at home: python -m ngat_np.exercises check . --seed {grade.seed}",
    ]
    tests = [
        {
            "name": f"{name} (flagged)" if result.flags else name,
            "score": points[name],
            "max_score": folder.points[name],
            "status": "passed" if result.passed and not result.undecided else "failed",
            "output": str(result),
        }
        for name, result in grade.results.items()
    ]
    return {
        "score": sum(points.values()),
        "output": "\n".join(summary),
        # What students' code prints or raises must not be read as markup.
        "output_format": "text",
        "test_output_format": "text",
        "extra_data": {"flags": grade.flags, "seed": grade.seed},
        "tests": tests,
    }


if __name__ == "__main__":
    autograde(Path.cwd())
