"""Find a data set's files, download those that are missing, and check every checksum."""

import hashlib
import os
import sys
from pathlib import Path

from ngat_np.data import sources
from ngat_np.errors import InputError

TIMEOUT = (20, 60)  # seconds to connect, and then without an answer


def data_folder(data_dir: str | os.PathLike[str] | None) -> Path:
    """`data_dir`, or else $NGAT_DATA, or else the user's cache."""
    if chosen := data_dir or os.environ.get("NGAT_DATA"):
        return Path(chosen).expanduser()
    import pooch

    return pooch.os_cache("ngat_np")


def fetch(names: list[str], url: str, data_dir: str | os.PathLike[str] | None) -> list[Path]:
    """The paths of these files, each with the checksum that `sources` pins for it."""
    folder = data_folder(data_dir)
    for name in names:
        path = folder / name
        if not path.exists():
            _download(name, url, folder, [n for n in names if not (folder / n).exists()])
        elif hashlib.sha256(path.read_bytes()).hexdigest() != sources.SHA256[name]:
            raise InputError(
                f"{path} is damaged: its checksum is not the published file's.\n"
                f"Delete it and run again, or replace it with {url}{name}"
            )
    return [folder / name for name in names]


def _download(name: str, url: str, folder: Path, missing: list[str]) -> None:
    import pooch

    pooch.get_logger().setLevel("WARNING")  # it would report each try
    store = pooch.create(folder, url, registry={name: sources.SHA256[name]}, retry_if_failed=2)
    downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=TIMEOUT)
    try:
        store.fetch(name, downloader=downloader)
    except (OSError, ValueError) as error:
        raise InputError(
            f"missing {', '.join(missing)}: cannot download from {url} into {folder} "
            f"({_cause(error, name)}).\n"
            "Put the files there, or name their folder with --data-dir or NGAT_DATA. "
            "Meanwhile, try the built-in graph: python -m ngat_np.train synthetic"
        ) from None
    (folder / name).chmod(0o644)  # it was a temporary file, which only its owner may read


def _cause(error: Exception, name: str) -> str:
    from requests import exceptions
    from urllib3.exceptions import MaxRetryError

    if isinstance(error, exceptions.HTTPError) and error.response is not None:
        return f"the server said {error.response.status_code} {error.response.reason}"
    if isinstance(error, exceptions.SSLError) and "CERTIFICATE" in str(error):
        advice = "behind a proxy, set REQUESTS_CA_BUNDLE to the file of its certificate"
        return f"the server's certificate is not trusted; {advice}"
    if isinstance(error, exceptions.RequestException):
        unreached = error.args and isinstance(error.args[0], MaxRetryError)
        return "no connection" if unreached else "the server stopped answering"
    if isinstance(error, OSError):
        return f"the folder cannot be written to: {error.strerror or 'no permission'}"
    return f"what arrived as {name} has the wrong checksum, and was not kept"
