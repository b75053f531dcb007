import pytest

from intaglio.errors import InputError
from intaglio.evaluation.labels import LabelledCapture, read_labels, write_labels

CLEAN = """path,label,document_type,group,cropped,quad
in/a.jpg,genuine,uto_id,holder 1,0,"[[0, 0], [85, 0], [85, 54], [0, 54]]"
in/b é.jpg,print_gray,,holder 2,1,
"""
FORMS = {
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "semicolons": CLEAN.replace(", ", "|").replace(",", ";").replace("|", ", "),
    "tabs": CLEAN.replace(", ", "|").replace(",", "\t").replace("|", ", "),
    "case": CLEAN.replace("path,label,document_type", "Path,LABEL,Document Type")
    .replace("print_gray", "Print Gray")
    .replace("uto_id", "UTO_ID"),
    "spaces": CLEAN.replace(",", ", ").replace("genuine", "genuine\xa0"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,,,\n"),
    "title": 'Labels of March, 7" screens\n\n' + CLEAN,
    "windows paths": CLEAN.replace("in/", ".\\in\\"),
    "words for flags": CLEAN.replace("1,0,", "1,FALSE,").replace("2,1,", "2,yes,"),
    "flags from pandas": CLEAN.replace("1,0,", "1,0.0,").replace("2,1,", "2,1.0,"),
    "more columns": "".join(f"note,{line},\n" for line in CLEAN.splitlines()),
    "short row": CLEAN.replace("2,1,", "2,1"),
}


@pytest.fixture
def read(tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("a.jpg", "b é.jpg"):
        (tmp_path / "in" / name).touch()

    def read(text, encoding="utf-8"):
        (tmp_path / "captures.csv").write_bytes(text.encode(encoding))
        return read_labels(tmp_path / "captures.csv")

    return read


@pytest.mark.parametrize("text", [CLEAN, *FORMS.values()], ids=["clean", *FORMS])
def test_what_spreadsheets_save_reads_the_same(read, tmp_path, text):
    quad = [(0, 0), (85, 0), (85, 54), (0, 54)]
    assert read(text) == [
        LabelledCapture(
            path=tmp_path / "in/a.jpg", label="genuine", document_type="uto_id", group="holder 1", quad=quad
        ),
        LabelledCapture(path=tmp_path / "in/b é.jpg", label="print_gray", group="holder 2", cropped=True),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("genuine", "genuin", "row 2: 'genuin' is not a label; write genuine"),
        ("print_gray", "", "row 3: label is empty"),
        ("holder 2", "", "row 3: group is empty"),
        ("a.jpg", "c.jpg", "row 2: there is no file 'in/c.jpg'"),
        ("a.jpg", "c" * 5000, "row 2: there is no file"),
        ("a.jpg", "a\0", "row 2: there is no file"),
        ("2,1,", "2,maybe,", "row 3: cropped is 'maybe'"),
        ("[85, 54], ", "", "row 2: quad is not four corners"),
        ("85", "NaN", "row 2: quad is not four corners"),
        ('"', "", "row 2: more cells than the header has"),
        ("b é.jpg", "a.jpg", "row 3: row 2 gives this path another label"),
        ("group", "holder", "row 1: the header has no column named group"),
        ("cropped", "croped", "row 1: rename the column 'croped' to cropped"),
        ("quad", "label", "row 1: two columns are named label"),
        (CLEAN.partition("\n")[0], "", "has no header row"),
        (CLEAN.partition("\n")[2], "", "lists no captures"),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_is_named_with_its_row(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN.replace(old, new))


def test_another_encoding_is_refused_with_the_fix(read):
    with pytest.raises(InputError, match="save it as CSV UTF-8"):
        read(CLEAN, "cp1252")


def test_written_labels_read_back_and_hold_no_formula(read, tmp_path):
    captures = [capture.model_copy(update={"group": "=1+1"}) for capture in read(CLEAN)]
    (tmp_path / "other").mkdir()
    write_labels(tmp_path / "other/captures.csv", captures)
    assert read_labels(tmp_path / "other") == captures
    assert "../in/a.jpg,genuine,uto_id,'=1+1," in (tmp_path / "other/captures.csv").read_text()
