"""Exports as each system lays them out, and the grade books that go back."""

import csv
import errno
import io
import shutil
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from ngat_np import exercises
from ngat_np.exercises.__main__ import main
from ngat_np.exercises.handins import archives, grading

pytestmark = pytest.mark.usefixtures("no_worker")

LINEAR = "def linear_backward(g, c): return g @ c.w.T, c.x.T @ g\n"
RELU = "def relu_backward(g, cache): return g * (cache.out > 0)\n"
BAD_RELU = "def relu_backward(g, cache): return g\n"
TRY = "HW 1_{}_attempt_2027-01-{}-23-58-01{}"


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


BOTH = zipped({"hw\\01_linear.py": LINEAR, "hw\\02_relu.py": RELU, "__MACOSX/hw/02_relu.py": "\0"})
MOODLE = {
    "Zoë Adler_11_assignsubmission_file/01_linear.py": LINEAR,
    "Zoë Adler_11_assignsubmission_onlinetext/onlinetext.html": "<p>Sorry</p>",
    "Bo Li_12_assignsubmission_file_/work.zip": BOTH,
    "Bo Li_13_assignsubmission_file_02_relu.py": RELU,
    "Cy Dunn_14_assignsubmission_onlinetext/onlinetext.html": "<p>By mail</p>",
}
CANVAS = {
    "adlerzoë_LATE_102_9003_02_relu-1.py": "from mine import relu_backward\n",
    "adlerzoë_LATE_102_9004_mine-2.py": RELU,
    "libo_103_9005_hw.zip": BOTH,
    "dunncy_104_text.html": "By mail",
}
BLACKBOARD = {
    TRY.format("z_adler", "08", ".txt"): "Name: Zoë Adler (z_adler)\r\nAssignment: HW 1\r\n",
    TRY.format("z_adler", "08", "_01_linear.py"): LINEAR,
    TRY.format("z_adler", "08", "_02_relu.py"): BAD_RELU,
    TRY.format("z_adler", "09", "_02_relu.py"): RELU,
    TRY.format("bli", "09", "_01_linear.py"): LINEAR,
}
DRIVE = {
    "Homework - GNN/Zoë Adler/01_linear (1).py": LINEAR,
    "Homework - GNN/Zoë Adler/02_relu.py": BAD_RELU,
    "Homework - GNN/Zoë Adler/02_relu (1).py": RELU,
    "Homework - GNN/Bo Li - 02_relu.py": RELU,
    "Homework - GNN/01_linear - Bo Li.py": LINEAR,
    "Homework - GNN/Cy Dunn.zip": zipped({"linear_final.py": LINEAR, "relu.py": RELU}),
    "Homework - GNN/01_linear (2).py": LINEAR,
}


@pytest.fixture
def grade(tmp_path):
    """Grade an export, and give the rows by student."""
    exercises.new(tmp_path / "hw", only=["linear=2", "relu=1.5"])

    def run(files, *options, as_zip=True, status=0):
        export = tmp_path / f"export{len(list(tmp_path.glob('export*')))}"
        for name, data in {"": zipped(files)}.items() if as_zip else files.items():
            (export / name).parent.mkdir(parents=True, exist_ok=True)
            (export / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        out = tmp_path / "grades.csv"
        out.unlink(missing_ok=True)
        command = ["grade", tmp_path / "hw", export, "--out", out, "--trusted", *options]
        assert main(list(map(str, command))) == status
        lines = out.read_text("utf-8-sig").splitlines() if out.exists() else []
        return {row["student"]: row for row in csv.DictReader(lines)}

    return run


@pytest.mark.parametrize("as_zip", [True, False])
@pytest.mark.parametrize(
    ("files", "totals", "listed"),
    [
        (MOODLE, {"Zoë Adler": 2, "Bo Li (12)": 3.5, "Bo Li (13)": 1.5, "Cy Dunn": 0}, ["online"]),
        (CANVAS, {"adlerzoë": 1.5, "libo": 3.5, "dunncy": 0}, ["dunncy_104_text.html"]),
        (BLACKBOARD, {"Zoë Adler": 3.5, "bli": 2}, ["linear is taken from an earlier hand-in"]),
        (DRIVE, {"Zoë Adler": 3.5, "Bo Li": 3.5, "Cy Dunn": 1.5}, ["linear_final", "linear (2)"]),
    ],
    ids=["Moodle", "Canvas", "Blackboard", "Drive"],
)
def test_a_student_gets_one_row_and_the_rest_is_listed(
    grade, capsys, files, totals, listed, as_zip
):
    rows = grade(files, as_zip=as_zip)
    assert {student: float(row["total"]) for student, row in rows.items()} == totals
    said = capsys.readouterr().err
    assert all(words in said for words in listed), said


def test_a_class_of_one_is_no_wrapper_and_an_empty_folder_has_a_row(grade):
    assert list(grade({"ann/hw/relu.py": RELU})) == ["ann"]
    assert list(grade({"ann/relu.py": RELU, "ann/a/x.py": "", "ann/b/y.py": ""})) == ["ann"]
    rows = grade({"ann/": "", "ann/relu.py": RELU, "bob/": ""})
    assert list(rows) == ["ann", "bob"] and "No exercise's file" in rows["bob"]["notes"]
    assert list(grade({"all/export.zip": zipped(CANVAS)})) == ["adlerzoë", "dunncy", "libo"]


def test_files_that_bear_no_name_are_given_to_no_one(grade, capsys):
    grade({"HW/01_linear.py": LINEAR, "HW/01_linear (1).py": LINEAR}, status=2)
    assert "whose these are: 01_linear (1).py, 01_linear.py" in capsys.readouterr().err


@pytest.mark.parametrize(
    "names",
    [
        ("libo_103_1_relu.py", "libo_LATE_103_2_relu-1.py"),
        (TRY.format("bli", "08", "_relu.py"), TRY.format("bli", "09", "_relu.py")),
        ("Bo Li_12_assignsubmission_file/relu.py", "Li Bo_12_assignsubmission_file_relu.py"),
        ("bo/relu.py", "bo (1)/relu.py"),
    ],
)
def test_the_seed_stays_with_a_late_or_second_hand_in(grade, names):
    (first,), (second,) = (grade({name: RELU}).values() for name in names)
    assert first["seed"] == second["seed"]
    assert second["late"] == ("late" if "LATE" in names[1] else "")


def test_a_plain_folder_has_the_seed_of_the_first_release():
    assert grading.student_seed(0, grading.HandIn("ann").key) == 5150387


WORKSHEET = (
    "\ufeffIdentifier,Full name,Grade,Maximum Grade,Last modified (grade)\n"
    "Participant 11,Zoë Adler,{},7.00,-\nParticipant 13,Bo Li,{},7.00,-\n"
    "Participant 12,Bo Li,{},7.00,-\nParticipant 14,Cy Dunn,,7.00,-\n"
)
GRADEBOOK = (
    "Student;ID;SIS Login ID;Section;HW 1 (71);HW 10 (80);Current Score\r\n"
    "    Points Possible;;;;3,50;9,00;(read only)\r\n"
    "Adler, Zoë;102;za;A;{};4,00;1\r\nLi, Bo;103;bl;A;{};;2\r\n"
)
CENTRE = (
    '"Last Name"\t"First Name"\t"Username"\t"Total [Total Pts: up to 9 Score] |1"\t'
    '"HW 1 [Total Pts: 3.5 Score] |2"\r\n"Adler"\t"Zoë"\t"z_adler"\t""\t"{}"\r\n'
    '"Li"\t"Bo"\t"bli"\t""\t"{}"\r\n'
)
SHEET = "Marks of 2027\n\nlast name,first name,HW\nAdler,Zoe,{}\nLi,Bo,{}\nDunn,Cy,{}\nDunn,Cy,\n"


@pytest.mark.parametrize(
    ("files", "book", "encoding", "flags", "marks", "said"),
    [
        (MOODLE, WORKSHEET, "utf-8", [], [4, 3, 7], "scaled from 3.5 to 7"),
        (
            CANVAS,
            GRADEBOOK,
            "utf-8",
            ["--column", "hw 1"],
            ["1,5", "3,5"],
            "no one row is theirs: dunncy",
        ),
        (BLACKBOARD, CENTRE, "utf-16", [], [3.5, 2], ""),
        (
            DRIVE,
            SHEET,
            "utf-8",
            ["--column", "HW", "--out-of", 7],
            [7, 7, ""],
            "is theirs: Cy Dunn",
        ),
    ],
    ids=["Moodle", "Canvas", "Blackboard", "names"],
)
def test_the_grade_book_comes_back_with_only_the_marks_changed(
    grade, tmp_path, capsys, files, book, encoding, flags, marks, said
):
    (tmp_path / "book.csv").write_bytes(book.format("", "", "").encode(encoding))
    grade(files, "--roster", tmp_path / "book.csv", *flags)
    assert (tmp_path / "grades_upload.csv").read_bytes() == book.format(*marks).encode(encoding)
    assert said in capsys.readouterr().err


def test_a_groups_mark_goes_to_its_members_and_the_excused_stay_so(grade, tmp_path):
    book = "Identifier,Group,Grade\nP 5,Red,{0}\nP 6,Blue,\nP 7,Red,{0}\nP 8,Red,EX\n"
    (tmp_path / "book.csv").write_text(book.format(""))
    grade(
        {"Red_6_assignsubmission_file/relu.py": RELU},
        "--roster",
        tmp_path / "book.csv",
        "--out-of",
        7,
    )
    assert (tmp_path / "grades_upload.csv").read_text() == book.format(3)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (GRADEBOOK.encode(), "--column which column gets"),
        (GRADEBOOK.encode("cp1252"), "not CSV in UTF-8"),
        (b"a,b\n1,2\n", "--id-column"),
        (b"", "--id-column"),
    ],
)
def test_a_grade_book_that_cannot_be_filled_is_refused(grade, tmp_path, capsys, data, message):
    (tmp_path / "book.csv").write_bytes(data)
    assert not grade(CANVAS, "--roster", tmp_path / "book.csv", status=2)
    assert message in capsys.readouterr().err


def test_a_stopped_run_goes_on_and_grades_again_only_what_changed(grade, tmp_path, monkeypatch):
    judged, judge = [], grading.judge_submission

    def stop_at_the_third(*args):
        judged.append(args)
        if len(judged) == 3:
            raise KeyboardInterrupt
        return judge(*args)

    files = {"a/relu.py": BAD_RELU, "b/relu.py": BAD_RELU, "c/relu.py": RELU}
    monkeypatch.setattr(grading, "judge_submission", stop_at_the_third)
    assert not grade(files, status=130)
    with (tmp_path / "grades.csv.progress").open("a") as journal:
        journal.write('\n{"cut sho')
    rows = grade(files | {"b/relu.py": RELU}, "--feedback", tmp_path / "back")
    assert [row["total"] for row in rows.values()] == ["0", "1.5", "1.5"] and len(judged) == 5
    assert "<- wrong" in (tmp_path / "back/a.txt").read_text("utf-8")
    assert not (tmp_path / "grades.csv.progress").exists()


EMPTY = (
    'def relu_backward(g, cache):\n    """Return d_x."""\n    raise NotImplementedError  # here\n'
)


@pytest.mark.parametrize(
    "files",
    [
        {"ann/relu.py": RELU, "ann/02_relu.py": RELU},
        {"ann/relu.py": RELU, "ann (1)/relu.py": EMPTY},
        {"ann/Copy of 02_relu.py": RELU},
        {"ann/02_relu.py": BAD_RELU, "ann/02_relu-Copy1.py": RELU},
        {"ann - Copy of 02_relu.py": RELU},
        {"ann/relu.py": '"""Tries:"""\r\n' + "# no # not this\r\n" * 200 + RELU},
    ],
    ids=[
        "twice the same",
        "then an empty one",
        "a copy",
        "a duplicate",
        "a copy by name",
        "many comments",
    ],
)
def test_a_right_answer_gets_its_points(grade, files):
    assert {name: row["total"] for name, row in grade(files).items()} == {"ann": "1.5"}


@pytest.mark.parametrize("work", ["relu_final.py", "mine/02_relu.py"])
def test_work_beside_the_empty_handout_is_listed(grade, capsys, work):
    grade({"ann/01_linear.py": LINEAR, "ann/02_relu.py": EMPTY, f"ann/{work}": RELU})
    assert f"ann: Not understood: {work}." in capsys.readouterr().err


def test_canvas_names_in_any_script(grade):
    rows = grade({"शर्माप्रिया_102_1_relu.py": RELU, "o'neil-li_LATE_103_2_relu.py": RELU})
    assert {row["id"]: row["total"] for row in rows.values()} == {"102": "1.5", "103": "1.5"}


def test_marks_are_scaled_to_a_row_of_points(grade, tmp_path):
    (book := tmp_path / "book.csv").write_text("Name,Essay\nPoints,7\nAnn,\n")
    grade({"ann/relu.py": RELU}, "--roster", book, "--column", "Essay")
    assert (tmp_path / "grades_upload.csv").read_text() == "Name,Essay\nPoints,7\nAnn,3\n"


FRENCH = (
    "Identifiant,Nom complet,Groupe,Note,Note maximale\n"
    'Participant 11,Zoë Adler,Groupe 1,{},"70,00"\nParticipant 12,Bo Li,Groupe 2,{},"70,00"\n'
)
GERMAN = FRENCH.replace(
    "Identifiant,Nom complet,Groupe,Note,Note maximale",
    "ID,Vollständiger Name,Gruppe,Bewertung,Bestwertung",
)


@pytest.mark.parametrize("book", [FRENCH, GERMAN], ids=["French", "German"])
def test_a_book_in_another_language_is_filled_only_as_the_flags_say(grade, tmp_path, capsys, book):
    (path := tmp_path / "book.csv").write_text(book.format("", ""), "utf-8")
    ids, _, groups, marks, _ = book.partition("\n")[0].split(",")
    files, upload = (
        {"Zoë Adler_11_assignsubmission_file/relu.py": RELU},
        tmp_path / "grades_upload.csv",
    )
    options = {"--column": marks, "--id-column": ids, "--out-of": 70}
    for missing in options:
        given = [word for pair in options.items() if pair[0] != missing for word in pair]
        grade(files, "--roster", path, *given, status=2)
        assert missing in capsys.readouterr().err and not upload.exists()
    flags = ["--roster", path, *(word for pair in options.items() for word in pair)]
    grade(files, *flags)
    assert upload.read_text("utf-8") == book.format(30, "")
    upload.unlink()
    group = {"Groupe 1_12_assignsubmission_file/relu.py": RELU}  # Bo has that number too
    grade(group, *flags, status=2)
    grade(group, *flags, "--group-column", groups)
    assert upload.read_text("utf-8") == book.format(30, "")


@pytest.mark.parametrize(
    "book",
    [
        "Name,HW\nAnn,\n",
        "Name,HW,Sur\nAnn,,20\nBo,,20\n",
        "Name,HW\nMax.,20\nAnn,\n",
        "Name,HW (20)\nAnn,\n",
    ],
)
def test_a_full_mark_that_is_not_stated_is_asked_for(grade, tmp_path, capsys, book):
    (tmp_path / "book.csv").write_text(book)
    grade({"ann/relu.py": RELU}, "--roster", tmp_path / "book.csv", "--column", "HW", status=2)
    assert "--out-of" in capsys.readouterr().err


def test_a_canvas_group_named_with_digits(grade, tmp_path, capsys):
    files = {
        "7_102_9003_02_relu.py": RELU,
        "104_9004_02_relu.py": RELU,
        "8_LATE_105_9_relu.py": RELU,
    }
    book = (
        "Student,ID,Team,HW (1)\nPoints Possible,,,3.5\nAda,102,7,{0}\nBo,103,7,{1}\nCy,104,,{0}\n"
    )
    (path := tmp_path / "book.csv").write_text(book.format("", ""))
    rows = grade(files, "--roster", path)
    assert {name: row["id"] for name, row in rows.items()} == {"7": "102", "104": "104", "8": "105"}
    said, upload = capsys.readouterr().err, tmp_path / "grades_upload.csv"
    assert "--group-column: 7 (sent by Ada)" in said and "No hand-in was found for: Bo" in said
    assert upload.read_text() == book.format(1.5, "")
    upload.unlink()
    grade(files, "--roster", path, "--group-column", "team")
    assert upload.read_text() == book.format(1.5, 1.5)


def test_a_flagged_answer_is_left_for_the_instructor(grade, tmp_path, capsys):
    (book := tmp_path / "book.csv").write_text("Name,Grade\nAnn,\nBo,\n")
    copied = "from ngat_np.ops.linear import linear_backward"
    rows = grade(
        {"ann/linear.py": copied, "ann/relu.py": RELU, "bo/relu.py": RELU},
        "--roster",
        book,
        "--out-of",
        3.5,
    )
    assert [rows["ann"][key] for key in ("total", "linear", "relu")] == ["", "", "1.5"]
    assert (tmp_path / "grades_upload.csv").read_text() == "Name,Grade\nAnn,\nBo,1.5\n"
    assert "For you to decide: ann. Mark: 1.5 of 3.5, and 2 for" in capsys.readouterr().err


def test_each_student_has_a_report_and_one_with_comments_is_kept(grade, tmp_path):
    reports = tmp_path / "reports"
    grade({"a?b/relu.py": BAD_RELU, "a*b/relu.py": BAD_RELU}, "--feedback", reports)
    with (reports / "a_b.txt").open("a") as report:
        report.write("See me.\n")
    for _ in range(2):
        grade({"a?b/relu.py": RELU, "a*b/relu.py": RELU}, "--feedback", reports)
    texts = {file.name: file.read_text("utf-8") for file in reports.iterdir()}
    assert texts.pop("a_b.txt").endswith("See me.\n") and set(texts) == {
        "a_b.new.txt",
        "a_b #2.txt",
    }
    assert all("relu: passed" in text for text in texts.values())


def test_a_full_disk_stops_the_grading_and_lowers_no_mark(grade, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:  # as the student's own code meets it
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
        assert not grade({"ann/relu.py": "raise OSError(28, 'full')"}, status=2)
    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(OSError, match="No space"):
        archives.unpack([archives.File(("relu.py",), 0, bytes)], tmp_path)


def test_the_notes_tell_namesakes_apart(grade, tmp_path, capsys):
    (book := tmp_path / "book.csv").write_text(
        "Identifier,Full name,Grade\nP 12,Bo Li,5\nP 7,Bo Li,"
    )
    grade(MOODLE, "--roster", book, "--out-of", 7)
    said = capsys.readouterr().err
    assert "replaced: Bo Li (12) (5)" in said and "No hand-in was found for: Bo Li P 7" in said


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"], ids=["Mac", "Windows"])
def test_a_zip_file_that_does_not_state_its_encoding(grade, encoding):
    name = "Jörg".encode(encoding)
    blank = "x" * len(name)
    export = zipped({f"{blank}/relu.py": RELU, "Bo/relu.py": RELU}).replace(blank.encode(), name)
    assert grade({"export.zip": export})["Jörg"]["total"] == "1.5"


def test_a_call_of_the_solution_that_the_worker_does_not_see_is_flagged(grade):
    head = (
        "import sys, concurrent.futures as f\nfrom ngat_np.ops.linear import linear_backward as b\n"
        "def linear_backward(*args):\n    "
    )
    bodies = {
        "thread": "with f.ThreadPoolExecutor() as pool: return pool.submit(b, *args).result()",
        "untraced": "sys.settrace(None); return b(*args)",
    }
    files = {f"{name}/linear.py": head + body for name, body in bodies.items()}
    rows = grade(files | {"zoe/linear.py": LINEAR})
    assert [row["total"] for row in rows.values()] == ["", "", "2"]
    assert all("package's own solution" in rows[name]["flags"] for name in bodies)


def test_ids_that_were_saved_as_floats(grade, tmp_path):
    book = "Student,ID,HW (1)\nPoints Possible,,7.0\nBo Li,103.0,{}\nBo Li,104.0,\n"
    (tmp_path / "book.csv").write_text(book.format(""))
    grade({"libo_103_1_relu.py": RELU}, "--roster", tmp_path / "book.csv")
    assert (tmp_path / "grades_upload.csv").read_text() == book.format(3)
