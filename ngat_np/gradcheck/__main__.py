"""python -m ngat_np.gradcheck: a table of every gradient check on both backends."""

import argparse
from functools import partial
from typing import Any

from ngat_np import cli
from ngat_np.backend import BACKENDS, Backend, get_backend
from ngat_np.cli import model_file, settings_flags
from ngat_np.diagnosis.models.check import check_model
from ngat_np.errors import InputError, choose
from ngat_np.gradcheck import Report
from ngat_np.models import Model
from ngat_np.training.checks import all_checks


def main(argv: list[str] | None = None) -> int:
    """Print the table. The exit status is 1 if a check fails."""
    parser = cli.Parser("gradcheck", "Check every backward against finite differences.")
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="ops, models or FILE.py:CLASS (all)"
    )
    parser.add_argument("--backend", choices=BACKENDS, help="only this one (default: both)")
    settings_flags.add_set(parser)
    return cli.run(_report, parser, argv)


def _report(args: argparse.Namespace) -> int:
    checks = all_checks()
    files = list(filter(model_file.names_a_file, args.names))
    if args.set and (not files or files != args.names):
        raise InputError("--set is for models of your own, so name only those, as FILE.py:CLASS")
    for name in files:
        model = model_file.load(name)
        checks[name] = partial(_check, model, settings_flags.given(args, model))
    names = [name if name in checks else choose("check", name, checks) for name in args.names]
    names = names or list(checks)
    asked = [args.backend] if args.backend else BACKENDS
    backends = list(dict.fromkeys(get_backend(name).name for name in asked))  # what really runs
    failures = []
    with cli.compile_notice(backends[0]):
        print(f"{'worst relative error':26}" + "".join(f"{name:>16}" for name in backends))
        for name in names:
            reports = {backend: checks[name](get_backend(backend)) for backend in backends}
            cells = [f"{r.error:.1e} {'ok' if r else 'FAILED'}" for r in reports.values()]
            print(f"{name:26}" + "".join(f"{cell:>16}" for cell in cells), flush=True)
            failures += [f"{name} on {b}: {r}" for b, r in reports.items() if not r]
    print("\n".join(failures) or f"All {len(names) * len(backends)} checks are under 1e-6.")
    return int(bool(failures))


def _check(model: type[Model], settings: dict[str, Any], ops: Backend) -> Report:
    return check_model(model, backend=ops, **settings)


if __name__ == "__main__":
    raise SystemExit(main())
