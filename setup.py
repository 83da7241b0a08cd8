"""Puts the course into the wheel, for `python -m ngat_np.course`. All else is in pyproject.toml."""

import runpy
import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

CONTENTS = runpy.run_path("ngat_np/course/contents.py")


class BuildWithCourse(build_py):
    def run(self) -> None:
        super().run()
        book = Path(self.build_lib, "ngat_np", CONTENTS["IN_WHEEL"])
        shutil.rmtree(book, ignore_errors=True)  # an earlier build's
        for path in CONTENTS["course_files"](Path()):
            (book / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, book / path)


setup(cmdclass={"build_py": BuildWithCourse})
