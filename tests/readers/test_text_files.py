import gzip
import unicodedata
from pathlib import Path

import pytest
from own_tables import EDGES, NODES, assert_is_the_sample, read

import ngat_np as ng


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def header(change):
    return lambda text: change(text.partition("\n")[0]) + "\n" + text.partition("\n")[2]


def with_row_numbers(text):
    return "".join(f"{k - 1 if k else ''},{line}\n" for k, line in enumerate(text.splitlines()))


SAVED_AS = {
    "clean": str,
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no last newline": str.rstrip,
    "empty rows": lambda text: "\n,\n" + text.replace("\n", "\n\n \t\n,\n"),
    "stray spaces": each_line(lambda line: " " + line.replace(",", " ,  ") + " "),
    "quoted": each_line(lambda line: '"' + line.replace(",", '", "') + '"'),
    "trailing separator": each_line(lambda line: line + ","),
    "empty first column": each_line(lambda line: "," + line),
    "capitals": header(str.upper),
    "Gephi": header(str.title),
    "comments": lambda text: "# made on Monday, by hand\n% id, source, target, topic\n" + text,
    "header as a comment": lambda text: "# " + text,
    "Excel's hint": lambda text: "sep=;\n" + text.replace(",", ";"),
    "row numbers": with_row_numbers,
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_reads_the_same_however_it_is_saved(way):
    assert_is_the_sample(read(SAVED_AS[way](EDGES), SAVED_AS[way](NODES)))


def test_ids_that_look_the_same_are_the_same():
    assert_is_the_sample(read(unicodedata.normalize("NFD", EDGES).replace(" ", "\xa0")))


def test_gzip():
    Path("e.csv.gz").write_bytes(gzip.compress(EDGES.encode()))
    Path("n.csv.gz").write_bytes(gzip.compress(NODES.encode()))
    assert_is_the_sample(ng.from_tables("e.csv.gz", "n.csv.gz", "topic"))
    Path("e.csv.gz").write_bytes(gzip.compress(EDGES.encode())[:-12])
    with pytest.raises(ng.InputError, match="e.csv.gz is not a whole gzip file"):
        ng.from_tables("e.csv.gz", "n.csv.gz", "topic")


@pytest.mark.parametrize("title", ["My club\n", "My club,,\n\n", "Saved on Monday, by me\n"])
@pytest.mark.parametrize("file", ["edges", "nodes"])
def test_a_title_is_skipped(title, file):
    texts = {"edges": EDGES, "nodes": NODES}
    data = read(**texts | {file: title + texts[file]})
    assert_is_the_sample(data)
    assert f"1 line of title or comment in {file}.csv" in str(data.notes)


def test_a_title_that_may_be_data_is_asked_about():
    with pytest.raises(ng.InputError, match="(?s)edges.csv, line 1: .*title.*--skip-titles"):
        read("e,g\n" + EDGES)
    assert_is_the_sample(read("e,g\n" + EDGES, skip_titles=True))


def test_a_line_within_quotes_is_no_comment():
    nodes = 'id,about,topic\na,"one\n# red",p\n# gone\nb,red,q\nc,,p\n'
    assert read("a,b\n", nodes, text="about").encodings[0]["terms"] == ["red"]


def test_a_class_given_as_the_label_is_not_taken_for_a_late_header():
    with pytest.raises(ng.InputError, match="no column 'sport'.*its header has 'id', 'age'"):
        read(label="sport")


@pytest.mark.parametrize(
    "nodes, message",
    [
        ("", "nodes.csv is empty"),
        ("id,topic\n", "lists no nodes"),
        (NODES + "h,1,2,music,extra\n", "line 9 has more cells than the header"),
        (NODES + "\n" * 70 + "h,1,2,\n" * 70 + "i,1,2,3,4\n", "line 149: 5 cells"),
        (NODES.replace("Zoë", '"Zoë'), "line 5: a double quote is never closed"),
        (NODES.replace("Zoë", '"Zoë').replace("e,38", 'e",38'), "line 5, column 'id'.*quote"),
        (NODES.replace("income", "age"), "columns 2 and 3 are both called 'age'"),
    ],
)
def test_a_broken_table_is_named_with_its_line(nodes, message):
    with pytest.raises(ng.InputError, match=message):
        read(nodes=nodes)


def test_lines_are_counted_as_an_editor_counts_them():
    nodes = '\nid,x,note,topic\n\na,1,"two\nlines",p\n\nb,2,,q\nc,oops,,p\n'
    with pytest.raises(ng.InputError, match="line 8, column 'x'"):
        read("a,b\n", nodes)


def test_a_row_that_ends_early_is_read_unless_its_cells_may_have_shifted():
    assert_is_the_sample(read(nodes=NODES.replace("870.1,", "870.1")))
    with pytest.raises(ng.InputError, match="line 3 has 2 cells of 3"):
        read("a,b\n", "id,x,topic\na,5,0\nb,1\nc,7,1\nd,8,0\n")


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_another_encoding_is_named(encoding):
    read()
    Path("nodes.csv").write_bytes(NODES.encode(encoding))
    with pytest.raises(ng.InputError, match="nodes.csv is not .*UTF-8"):
        ng.from_tables("edges.csv", "nodes.csv", "topic")


def test_a_file_too_large_is_refused_before_it_is_parsed(monkeypatch):
    read()
    monkeypatch.delattr("pandas.read_csv")
    Path("n.csv.gz").write_bytes(gzip.compress(b"id,topic\n" + b"1,2\n" * 500_000))
    with pytest.raises(
        ng.InputError, match=r"(?s)n.csv.gz needs about \d+ MB.* 10 MB.*max_memory="
    ):
        ng.from_tables("edges.csv", "n.csv.gz", "topic", max_memory=0.01)
