import pickle
from fractions import Fraction

import pytest

from loopcheck.errors import InputError
from loopcheck.inputs.documents import Schema, read_document
from loopcheck.inputs.parameters import exact, override, parse_value


class Size(Schema):
    markets: int


class Model(Schema):
    names: list[str]
    size: Size
    rate: float = 0


CLEAN = "format: 1\nnames: [no, 7]\nsize:\n  markets: 2\nrate: 1e-6\n"


def read(tmp_path, text, written="utf-8", **options):
    (tmp_path / "m.yml").write_bytes(text.encode(written))
    return read_document(tmp_path / "m.yml", Model, **options)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("size", "Size"),
        CLEAN.replace(" ", "\xa0"),
    ],
)
def test_reads_files_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text).data == Model(names=["no", "7"], size=Size(markets=2), rate=1e-6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("markets", "market"), r"line 4, size > market: unknown key .* Did you mean 'markets'"),
        (CLEAN.replace("2", "two"), r"line 4, size > markets: 'two' does not fit"),
        (CLEAN + "rate: 2\n", r"line 6.*'rate' is repeated"),
        (CLEAN + "Rate: 2\n", "given twice"),
        (CLEAN.replace("format: 1", "format: 2"), "unknown format '2'"),
        (CLEAN.replace("  markets", "\tmarkets"), "line 4.*not valid YAML"),
        ("names: []\n", "'size' is missing"),
        ("", "no keys"),
        ("names: &loop [*loop]\n", "more than 500,000 values"),
        ("names: !!python/object/apply:print [1]\n", "not valid YAML"),
        ("names: " + "[" * 5000, "not valid YAML"),
        ("# " + "x" * 2**21, "larger than 2 MiB"),
    ],
    ids=range(12),
)
def test_errors_give_the_place(tmp_path, text, message):
    with pytest.raises(InputError, match=message) as caught:
        read(tmp_path, text)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_another_encoding_must_be_named(tmp_path):
    text = CLEAN.replace("no", "九台")
    with pytest.raises(InputError, match="--encoding"):
        read(tmp_path, text, "gb18030")
    assert read(tmp_path, text, "gb18030", encoding="gb18030").data.names[0] == "九台"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("4", 4),
        ("-.5", -0.5),
        ("0,5", 0.5),
        ("1e3", 1000.0),
        ("true", True),
        ("[1, 2]", [1, 2]),
        ("007", "007"),
        ("NaN", "NaN"),
    ],
)
def test_command_line_values_get_their_types(text, value):
    assert (parse_value(text), type(parse_value(text))) == (value, type(value))


def test_numbers_are_exact():
    assert [exact(each) for each in (0.1, "1/3", "−0,25")] == [
        Fraction(1, 10),
        Fraction(1, 3),
        Fraction(-1, 4),
    ]
    for bad in (True, None, float("nan"), "1/0", "two"):
        with pytest.raises(InputError):
            exact(bad)


def test_an_unknown_parameter_suggests_the_nearest():
    assert override({"theta": 0, "r": 1}, {"theta": 4}) == {"theta": 4, "r": 1}
    with pytest.raises(InputError, match="Did you mean 'theta'"):
        override({"theta": 0, "r": 1}, {"thetta": 4})
