"""python -m ngat_np.exercises: the commands for students and instructors."""

import argparse
from collections.abc import Callable
from inspect import signature
from pathlib import Path
from tempfile import gettempdir

from ngat_np import cli, exercises
from ngat_np.data import DATASETS, load
from ngat_np.errors import InputError
from ngat_np.exercises.folder import MANIFEST, NOTEBOOK, Folder, write_whole
from ngat_np.exercises.handins import gradescope, grading
from ngat_np.exercises.handins.grade_book import GradeBook
from ngat_np.exercises.handins.journal import Journal
from ngat_np.exercises.judging.remote import rights_for_grading

FEEDBACK = "feedback"  # the folder for drawings
TRUSTED = "run the hand-ins even where this system cannot confine them"


def main(argv: list[str] | None = None) -> int:
    """Run a command and return its exit status."""
    parser = cli.Parser("exercises", "Write the backward passes, and learn what went wrong.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND", parser_class=cli.Parser)

    def command(function: Callable[..., int | None], folder: str) -> Callable[..., object]:
        text = function.__doc__
        sub = commands.add_parser(function.__name__.strip("_"), help=text, description=text)
        sub.set_defaults(command=function)
        if folder:
            sub.add_argument("folder", type=Path, metavar="DIR", help=folder)
        return sub.add_argument

    several = {"nargs": "+", "action": "extend", "default": []}
    add = command(_new, "the folder to write")
    add("--only", metavar="NAME[=POINTS]", help=", ".join(exercises.names()), **several)
    add("--add", metavar="FILE[=POINTS]", help="a file with a forward of your own", **several)
    add("--seed", type=int, metavar="S", help="picks the test graphs (0)")
    add("--solutions", action="store_true", help="fill in the backward passes")
    add("--notebook", action="store_true", help="one notebook, in place of a file an exercise")
    add("--variant", metavar="STUDENT", help="an attention score of this student's own")
    add("--roster", type=Path, metavar="FILE", help="a handout with one for each of its students")
    add("--id-column", metavar="NAME", help="the roster's column of names or ids")

    add = command(_check, "a folder of exercises, or the notebook")
    add("name", nargs="?", metavar="NAME", help="only this exercise")
    add("--seed", type=int, metavar="S", help="other test graphs than the folder's")

    add = command(_hint, "")
    add("name", metavar="NAME", help="the exercise; run this in its folder if it is an added one")
    add("step", nargs="?", type=int, default=1, metavar="STEP", help="1, 2 or 3 (1)")

    add = command(_train, "a folder of exercises, or the notebook")
    add("dataset", nargs="?", default="synthetic", help=f"{', '.join(DATASETS)} (the first)")
    add("--model", default="p-ngat", metavar="NAME", help="p-ngat or np-ngat (the first)")
    add("--epochs", type=int, default=100, metavar="N", help="epochs of each run (100)")
    add("--data-dir", metavar="DIR", help="folder of the data sets ($NGAT_DATA, or your cache)")

    add = command(_grade, "your own copy of the folder that was handed out")
    add("submissions", type=Path, metavar="SUBMISSIONS", help="an export, zipped or unpacked")
    add("--out", type=Path, default=Path("grades.csv"), metavar="FILE", help="(grades.csv)")
    add("--feedback", type=Path, metavar="DIR", help="write each student's full report here")
    add("--roster", type=Path, metavar="FILE", help="a grade book to fill a copy of, for upload")
    add("--column", metavar="NAME", help="the grade book's column for the marks, if it has several")
    add("--id-column", metavar="NAME", help="its column of the students' ids or names")
    add("--group-column", metavar="NAME", help="its column of groups, whose members share a mark")
    add("--out-of", type=float, metavar="N", help="the full mark in its column, if it does not say")
    add("--trusted", action="store_true", help=TRUSTED)

    add = command(_gradescope, "your own copy of the folder that was handed out")
    add("--out", type=Path, default=Path("autograder.zip"), metavar="FILE", help="(autograder.zip)")
    add("--try", dest="submission", type=Path, metavar="DIR", help="run it here on a submission")
    add("--trusted", action="store_true", help=TRUSTED)
    return cli.run(lambda args: args.command(args), parser, argv)


def _new(args: argparse.Namespace) -> None:
    """Write a folder of exercises. No file is ever overwritten."""
    known = signature(exercises.new).parameters.keys() - {"folder"}
    options = {name: x for name, x in vars(args).items() if name in known}
    print(exercises.new(args.folder, **options))


def _check(args: argparse.Namespace) -> int:
    """Judge the exercises, and name the likely mistakes."""
    results = exercises.check(args.folder, args.name, seed=args.seed)
    home = Folder.open(args.folder).home
    for name, result in results.items():
        print(result)
        drawing = home / FEEDBACK / f"{name}.png"
        if figure := result.figure():
            drawing.parent.mkdir(exist_ok=True)
            figure.savefig(drawing)
            print(f"  Drawing: {drawing}")
        elif drawing.exists():
            drawing.unlink()
    print(*results.totals(), sep="\n")
    return int(not results.passed)


def _hint(args: argparse.Namespace) -> None:
    """Give one of three hints."""
    in_folder = Path(MANIFEST).exists() or Path(NOTEBOOK).exists()
    print(exercises.hint(args.name, args.step, folder="." if in_folder else None))
    if args.step < 3:
        print(f"Next: python -m ngat_np.exercises hint {args.name} {args.step + 1}")


def _train(args: argparse.Namespace) -> None:
    """Train NGAT with your own functions, beside the reference."""
    data = load(args.dataset, args.data_dir)
    comparison = exercises.train(args.folder, data, model=args.model, epochs=args.epochs)
    print(comparison)
    curves = Folder.open(args.folder).home / FEEDBACK / "training.png"
    curves.parent.mkdir(exist_ok=True)
    comparison.figure().savefig(curves)
    print(f"Curves          {curves}")


def _grade(args: argparse.Namespace) -> None:
    """Grade submissions into a CSV file. Their code runs confined."""
    folder = Folder.open(args.folder)
    options = {
        name: getattr(args, name) for name in ("id_column", "group_column", "column", "out_of")
    }
    for name, value in options.items():
        if value is not None and not args.roster:
            raise InputError(
                f"--{name.replace('_', '-')} is about the grade book, so it needs --roster"
            )
    upload = args.out.with_name(
        f"{args.out.stem}_upload{args.roster.suffix if args.roster else ''}"
    )
    _make_way(args.out)
    journal = Journal(args.out.with_name(f"{args.out.name}.progress"))
    if args.roster and not journal.path.exists():
        _make_way(upload)

    with grading.students_of(folder, args.submissions) as (hand_ins, strays):
        book = GradeBook(args.roster, hand_ins, **options) if args.roster else None
        private = [args.folder, args.submissions, args.out, args.roster, args.feedback]
        rights = rights_for_grading(args.trusted, *filter(None, private), Path(gettempdir()))
        if not rights.confined:
            cli.note("The hand-ins are not confined here, and run with your rights.")
        grades = grading.grade_all(folder, hand_ins, journal, rights)
    notes = [f"{grade.student}: {' '.join(grade.remarks)}" for grade in grades if grade.remarks]
    notes += [f"Not graded, since no name tells whose it is: {name}" for name in strays]
    notes += grading.to_decide(folder, grades)
    if args.feedback:
        notes += grading.write_reports(grades, args.feedback)
    if book:
        totals = [grade.total(folder) if grade.results.keys() else None for grade in grades]
        notes += book.fill(totals, sum(folder.points.values()))
        write_whole(upload, book.encoded())
    write_whole(args.out, grading.table_of(folder, grades))
    journal.path.unlink(missing_ok=True)

    for note in notes:
        cli.note(note)
    flagged = sum(bool(grade.flags) for grade in grades)
    resumed = f" {journal.reused} were done before the last run stopped." if journal.reused else ""
    print(f"Wrote {args.out}: {len(grades)} graded, {flagged} flagged.{resumed}")
    if book:
        print(f"Wrote {upload}, with the marks under {book.header[book.column]!r}.")


def _gradescope(args: argparse.Namespace) -> None:
    """Build an autograder to upload to Gradescope."""
    folder = Folder.open(args.folder)
    _make_way(args.out)
    if args.submission and not args.submission.exists():
        raise InputError(f"there is no submission {args.submission}")
    gradescope.build(folder, args.out, args.trusted)
    total, limit = sum(folder.points.values()), gradescope.fitted(folder).time_limit
    print(f"Wrote {args.out}: {total:g} points, and at most {limit:g} s for each exercise.")
    if args.submission:
        report = gradescope.try_locally(args.out, args.submission)
        for test in report["tests"]:
            print(f"{test['score']:4g} of {test['max_score']:<4g} {test['name']}")
        print(f"{report['score']:4g} of {total:<4g} in all\n{report['output']}")


def _make_way(out: Path) -> None:
    if out.exists():
        raise InputError(f"{out} is there already; remove it, or choose another name with --out")
    out.parent.mkdir(parents=True, exist_ok=True)


if __name__ == "__main__":
    raise SystemExit(main())
