import io
import json
import unicodedata
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bluffsim.sim.errors import InputError
from bluffsim.sim.games.donut.deck import ASSUMED, MAX_CARDS, Face, check_deck, read_deck
from bluffsim.sim.variant_loader import ruleset

JOINERS = {"\u200c", "\u200d"}
HEADER = "number,animal,clothing,donut\n"
CLEAN = HEADER + "0,éléphant,bowtie,yes\n7,guinea pig,,no\n9999,dog,hat,no\n"
DECK = (Face(0, "éléphant", "bowtie", True), Face(7, "guinea pig", "", False), Face(9999, "dog", "hat", False))


@pytest.fixture
def read(tmp_path):
    def save_and_read(text, encoding="utf-8"):
        (tmp_path / "mine.csv").write_bytes(text.encode(encoding))
        return read_deck(tmp_path / "mine.csv")

    return save_and_read


def marked(yes, no):
    return CLEAN.replace(",yes", f",{yes}").replace(",no", f",{no}")


def of_size(cards):
    return HEADER + "".join(f"{n},animal {n},hat,no\n" for n in range(cards))


def test_the_assumed_deck():
    assert [face.number for face in ASSUMED] == list(range(1, 13))
    assert [face.clothing for face in ASSUMED] == ["glasses", "hat", "bowtie"] * 4
    assert [face.donut for face in ASSUMED] == [False, True] * 6
    assert {"dog", "crocodile"} < {face.animal for face in ASSUMED}
    assert read_deck(Path(__file__).parents[4] / "examples" / "deck.csv") == ASSUMED


FORMS = {
    "clean": CLEAN,
    "titles": 'sep=,\n"My" deck; by number, animal\nDonut\n\n' + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n , ,,\n"),
    "upper case": CLEAN.upper(),
    "spaces": CLEAN.replace(" ", "  ").replace(",", " ,\xa0").replace("\n", " \n "),
    "quotes": "".join(' "' + line.replace(",", '" , "') + '" \n' for line in CLEAN.splitlines()),
    "bow tie": CLEAN.replace("bowtie", "Bow tie"),
    "bow-tie": CLEAN.replace("bowtie", "bow-tie"),
    "none": CLEAN.replace(",,", ",None,"),
    "decimal": CLEAN.replace("7", "7.0"),
    "reordered": ",Donut?,Notes,Clothing,Animal,Number\n"
    ',no,"worn,\ntorn",hat,dog,9999\n,yes,,bowtie,éléphant,0\n,no,,,guinea pig,7',
    "empty cells dropped": HEADER + "0,éléphant,bowtie,x\n7,guinea pig\n9999,dog,hat\n",
    **{f"{y}/{n}": marked(y, n) for y, n in [("TRUE", "False"), (1, 0), ("X", ""), ("x", "no"), ("WAHR", "FALSCH")]},
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8"), (";", "cp1252"), ("\t", "utf-16")])
def test_every_form_gives_the_same_deck(read, form, delimiter, encoding):
    assert read(FORMS[form].replace(",", delimiter), encoding) == DECK


def test_names_that_look_alike_are_alike(read):
    assert read(unicodedata.normalize("NFD", CLEAN).replace("dog", "d\u200bog\u202e")) == DECK


@pytest.mark.parametrize("name", ["🐈\u200d⬛", "🐻\u200d❄\ufe0f", "لاک\u200cپشت"])
def test_a_name_keeps_the_joiners_that_shape_it(read, name):
    assert read(CLEAN.replace("dog", name))[-1].animal == name


FAULTS = {
    "row 5: the number 7 is repeated from row 3": CLEAN + "07,cat,hat,no",
    "row 7: the animal 'dog' is repeated from row 6": "Title\n\n" + CLEAN + "1, DOG,hat,no",
    "row 5: unknown clothing 'glases'. Did you mean 'glasses'": CLEAN + "1,cat,glases,no",
    "row 5: the donut is 'maybe'": CLEAN + "1,cat,hat,maybe",
    "row 5: the animal is empty": CLEAN + "1,,hat,no",
    "row 5: the number is empty": CLEAN + ",cat,hat,no",
    **{f"row 5: the number is '{n}'": CLEAN + f"{n},cat,hat,no" for n in ["1.5", "-1", "10000", "1.000", "one", "2²"]},
    "row 5: the animal .* control character": CLEAN + "1,\x1b[2Jcat,hat,no",
    "row 5: the animal .* longer than 40": CLEAN + f"1,{'a' * 41},hat,no",
    "row 5: there are more cells": CLEAN + "1,cat,hat,,yes",
    "row 5: only 3 of the 4 cells": CLEAN + "1,cat,hat",
    "row 5: a quotation mark": CLEAN + '1,"cat,hat,no\n2,cow,hat,no',
    "row 1: a quotation mark": '"My deck\n' + CLEAN,
    "row 2: a quotation mark": CLEAN.replace("donut", "donut,notes").replace("yes", 'yes,"').replace(",,no", ',,no,"'),
    "row 3: .*'x' could mean yes or no": marked("✓", "x"),
    "row 1: the column 'clothing' is missing": CLEAN.replace("clothing", "wears"),
    "row 1: the column 'number' is there twice": CLEAN.replace("donut", "donut,Number"),
    "no row has the headings": CLEAN.removeprefix(HEADER),
    "there is nothing": "\n",
    "there are too few cards: 2": of_size(2),
    "row 50: too many cards": of_size(MAX_CARDS + 1),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_is_named_with_its_file_and_row(read, cause):
    with pytest.raises(InputError, match=f"mine.csv', {cause}") as caught:
        read(FAULTS[cause])
    assert str(caught.value).isprintable()


def test_the_largest_deck(read):
    assert len(read(of_size(MAX_CARDS))) == 48


def test_a_deck_from_python_json_or_pandas():
    assert check_deck(reversed(DECK)) == DECK
    assert check_deck(json.loads(json.dumps(DECK))) == DECK
    assert check_deck(face._asdict() for face in DECK) == DECK
    assert check_deck(pd.read_csv(io.StringIO(marked(1, ""))).to_dict("records")) == DECK


def test_a_dataframe_is_a_deck():
    frame = pd.read_csv(io.StringIO(marked(1, "") + ",,,\n"))
    for form in (frame, frame.convert_dtypes(), frame.set_index("number"), frame.rename(columns=str.title)[::-1]):
        assert ruleset("number-bluff", {"deck": form}, 2).rules.deck == DECK
    with pytest.raises(InputError, match="In the deck: the column 'animal' is missing"):
        check_deck(frame.drop(columns="animal"))


@pytest.mark.parametrize(
    ("cards", "cause"),
    [
        ("deck.csv", "a list of cards"),
        (None, "a list of cards"),
        ([*DECK, DECK[0]], "card 4: the number 0 is repeated from card 1"),
        ([*DECK, (1, "cat", "hat")], "card 4: a card has four values"),
        ([*DECK, (True, "cat", "hat", True)], "card 4: the number is 'True'"),
        ([*DECK, (1, ["cat"], "hat", True)], "card 4: the animal must be a name"),
        ([*DECK, {"number": 1, "animal": "cat", "clothing": ""}], "card 4: the column 'donut' is missing"),
        ([(n, f"a{n}", "", False) for n in range(60)], "card 49: too many"),
    ],
)
def test_a_faulty_deck_from_python(cards, cause):
    with pytest.raises(InputError, match=cause):
        check_deck(cards)


@settings(derandomize=True, deadline=None, database=None)
@given(st.text())
def test_any_name_is_refused_or_survives_saving(name):
    try:
        deck = check_deck([*DECK, (1, name, "", False)])
    except InputError as error:
        assert str(error).isprintable()
    else:
        assert check_deck(json.loads(json.dumps(deck))) == deck
        assert not any(unicodedata.category(letter) in ("Cc", "Cf") for letter in set(deck[1].animal) - JOINERS)
