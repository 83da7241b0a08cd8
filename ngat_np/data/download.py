"""Find a data set's files, download those that are missing, and check every checksum."""

import hashlib
import os
import sys
import time
from pathlib import Path

from ngat_np.data import sources
from ngat_np.errors import InputError

TIMEOUT = (20, 60)  # seconds to connect, and then without an answer
PAUSES = (1, 4)  # seconds before the second try, and before the third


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

    # Not pooch's own retries: they also wait on a 404, and on a laptop that is offline.
    store = pooch.create(folder, url, registry={name: sources.SHA256[name]})
    downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=TIMEOUT)
    for pause in (*PAUSES, None):
        try:
            store.fetch(name, downloader=downloader)
        except (OSError, ValueError) as error:
            cause, may_pass = _cause(error, name)
            if pause is None or not may_pass:
                break
            time.sleep(pause)
        else:
            (folder / name).chmod(0o644)  # it was a temporary file, which only its owner may read
            return
    raise InputError(
        f"missing {', '.join(missing)}: cannot download from {url} into {folder} ({cause}).\n"
        "Put the files there, or name their folder with --data-dir or NGAT_DATA. "
        "Meanwhile, try the built-in graph: python -m ngat_np.train synthetic"
    )


def _cause(error: Exception, name: str) -> tuple[str, bool]:
    """What went wrong, and whether another try may go better."""
    from requests import exceptions
    from urllib3.exceptions import MaxRetryError

    if isinstance(error, exceptions.HTTPError) and error.response is not None:
        status = error.response.status_code
        return f"the server said {status} {error.response.reason}", status >= 500 or status == 429
    if isinstance(error, exceptions.SSLError) and "CERTIFICATE" in str(error):
        advice = "behind a proxy, set REQUESTS_CA_BUNDLE to the file of its certificate"
        return f"the server's certificate is not trusted; {advice}", False
    if isinstance(error, exceptions.SSLError):
        return "no secure connection could be made", True
    if isinstance(error, exceptions.RequestException):
        if error.args and isinstance(error.args[0], MaxRetryError):
            return "no connection", False
        return "the server stopped answering", True
    if isinstance(error, OSError):
        return f"the folder cannot be written to: {error.strerror or 'no permission'}", False
    return f"what arrived as {name} has the wrong checksum, and was not kept", True
