import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from fixer.base.documents import load_document, parse_document
from fixer.base.errors import InputError
from fixer.base.files import MIB
from fixer.gcp.values import as_text

TEXT = st.text(st.characters(codec="utf-8"), max_size=8)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**17), 10**17) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)
LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9))


def read(text):
    return parse_document(text, "f").data


@given(VALUES, st.sampled_from([None, 2, "\t"]), st.booleans())
def test_any_json_is_read_as_json(value, indent, escaped):
    assert read(json.dumps(value, indent=indent, ensure_ascii=escaped)) == value


@given(st.dictionaries(TEXT, st.lists(TEXT, max_size=2), max_size=3))
def test_quoted_yaml_is_text(value):
    assert read(yaml.safe_dump(value, default_style='"')) == value


@given(st.from_regex(r"[-+]?[0-9][0-9_.:exo]{0,22}[0-9]", fullmatch=True))
def test_what_looks_like_a_number_keeps_its_spelling(typed):
    assert as_text(read(f"a: {typed}")["a"]) == typed


@given(st.text("ab1 \n\t:-[]{},&*!|>'\"#?<%\\\xa0\x07", max_size=20))
def test_any_text_is_read_or_refused_with_a_line(text):
    try:
        read(text)
    except InputError as error:
        assert str(error).split(":")[1].isdigit()


def test_only_plain_words_and_numbers_are_typed():
    words = ["yes", "no", "on", "001", "1.10", "1e3", "2024-01-01", "12:30"]
    assert read(f"[{', '.join(words)}, true, null, 7, 1.5, '7']") == [*words, True, None, 7, 1.5, "7"]


def test_anchors_merge_and_values_keep_their_lines():
    document = parse_document("a: &a {x: 1, y: 2}\nb:\n  <<: *a\n  y: 3\n", "f")
    assert (document.data["b"], document.place(["b", "y"])) == ({"x": 1, "y": 3}, "f:4")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a: 1\nb: 2\na: 3", 'f:3: "a" is already set on line 1'),
        ('\t{\n\t"a": 1,\n\t"a": 2}', 'f:3: "a" is already set on line 2'),
        ("a: 1\n---\nb: 2", "f:3: a second YAML document"),
        ("a: !!python/name:os.getcwd", "tags"),
        ("a: {b: ${c}}", "needs quotes"),
        ("a:\n\xa0\xa0b: 1", "f:2: .*non-breaking"),
        ("a:\n  b:\xa01", "f:2: .*non-breaking"),
        ("a: &a [*a]", "no earlier anchor"),
        pytest.param("[" * 100_000, "limit of 50", id="deep"),
        pytest.param(LAUGHS, "aliases expand past the limit", id="aliases"),
        pytest.param(f"a: &a {'[' * 30}{']' * 30}\nb: {'[' * 30}*a{']' * 30}", "limit of 50", id="deep by alias"),
    ],
)
def test_a_bad_document_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        read(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(("mark", "end"), [("", "\r\n"), ("\ufeff", "\r"), ("\ufeff", "\r\r\n")])
def test_encodings_and_line_ends_make_no_difference(write, encoding, mark, end):
    content = (mark + "a: |\n  é\n  b\n".replace("\n", end)).encode(encoding)
    assert load_document(write("f", content)).data == {"a": "é\nb\n"}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("a: 1\nb: é".encode("cp1252"), "f:2: not UTF-8"),
        ("a: 1".encode("utf-16")[:-1], "not whole UTF-16"),
        (b"abc\0", "binary"),
        pytest.param(b"#" * (MIB + 1), "limit of 1 MiB", id="large"),
    ],
)
def test_a_file_that_is_not_text_is_refused(write, content, words):
    with pytest.raises(InputError, match=words):
        load_document(write("f", content))
