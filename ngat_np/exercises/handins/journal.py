"""The results so far, on disk, so that a `grade` that was killed goes on where it stopped."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from ngat_np.exercises.folder import GIVEN, Folder
from ngat_np.exercises.judging.results import Result, Results


class Journal:
    """A line for each student. It counts only while the files and the settings stay the same."""

    def __init__(self, path: Path) -> None:
        self.path, self.reused, self.kept = path, 0, dict[str, list[dict]]()
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError):  # the last line may have been cut short
                self.kept |= json.loads(line)

    def get(self, digest: str) -> Results | None:
        """What was found for this very hand-in, if anything."""
        if digest not in self.kept:
            return None
        self.reused += 1
        return Results({plain["name"]: Result.from_plain(plain) for plain in self.kept[digest]})

    def put(self, digest: str, results: Results) -> None:
        """Note one student's results."""
        with self.path.open("a", encoding="ascii") as file:
            file.write("\n" + json.dumps({digest: [r.plain() for r in results.values()]}))


def digest_of(folder: Folder, seed: int, files: Path) -> str:
    """A checksum of all that a student's results depend on."""
    digest = hashlib.sha256(f"{seed} {folder.manifest()}".encode())
    for root in (folder.path / GIVEN, files):
        for file in sorted(path for path in root.rglob("*") if path.is_file()):
            digest.update(ascii(file.relative_to(root).parts).encode() + file.read_bytes())
    return digest.hexdigest()
