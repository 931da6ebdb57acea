"""Keys read as a flora's do, in every format; and the pictures that a page may hold."""

import base64
import itertools
import random
import re
import shutil
import subprocess
from pathlib import Path

import docx
import pytest

from gicsolve import UnsupportedError, from_table, load, render, solve

SEDGES = """*NUMBER OF CHARACTERS 5
*CHARACTER TYPES 2,RN 4,IN
*DEPENDENT CHARACTERS 3,2:4
*CHARACTER RELIABILITIES 1,9 2,8 4,8
*KEY STATES 2,~5/5-20/20-50/50~
*CHARACTER LIST
#1. <flowering> stems <section>/ 1. <sharply> angled/ 2. round <or nearly so>/
#2. leaves <length>/ cm long/
#3. bristles <presence>/ 1. present/ 2. absent/
#4. bristles <number>/
#5. stems <colour>/ 1. green/ 2. brown/
*ITEM DESCRIPTIONS
# Carex una <L.>/ 1,1 2,3-30 3,2 5,1
# Carex una var. alta/ 1,1 2,60-80 3,2 5,1
# Scirpus/ 1,2 2,3-80 3,1 4,2-3 5,2
# Isolepis/ 1,2 2,3-80 3,1 4,4-6 5,2
# Ficinia/ 1,2 2,3-80 3,2 5,2
"""
ODD = ['say "hi"', "<b>&amp;", "back\\slash", "=1+1", "α ≤ ♂ Дуб"]


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sedges.delta").write_text(SEDGES)


@pytest.fixture
def odd():
    return solve(from_table({name: {"=t": name} for name in ODD}, literal="=t"))


def test_leads_are_statements_in_both_layouts():
    result = solve("sedges.delta", first="(flowering) stems (section)")
    assert re.sub(r" \.\.+ ", " … ", render(result, "key", layout="indented")).splitlines() == [
        "1. Stems (sharply) angled, green",
        "  2. Leaves up to 50 cm long (recorded 3–30) … Carex una L.",
        "  2. Leaves 50 cm long or more (recorded 60–80) … Carex una var. alta",
        "1. Stems round (or nearly so), brown",
        "  3. Bristles up to 3 (recorded 2–3) … Scirpus",
        "  3. Bristles 4 or more (recorded 4–6) … Isolepis",
        "  3. Bristles absent … Ficinia",
    ]
    markdown = render(result, "markdown")
    assert "| 2 (1). | Leaves up to 50 cm long (recorded 3–30) | *Carex una* L. |" in markdown
    assert "*Carex una* var. *alta*" in markdown
    assert r"\textit{Scirpus}" in render(result, "latex-key") and "<i>Scirpus</i>" in render(result, "html")


@pytest.mark.parametrize(
    ("states", "said"),
    [
        ("1. green <mostly>/ 2. brown/", "angled, green ."),
        ("1. green <pale>/ 2. green <dark>/", "angled, green (pale)"),
    ],
)
def test_a_second_character_keeps_only_the_comments_that_part_its_states(states, said):
    Path("sedges.delta").write_text(SEDGES.replace("1. green/ 2. brown/", states))
    assert said in render(solve("sedges.delta", first="(flowering) stems (section)"), "key")


def test_a_priced_two_way_key_says_once_that_one_look_serves():
    rows = {name: {"Colour": name} for name in ("red", "pink", "blue", "white")}
    colours = from_table(rows, two_way=True, costs={"Colour": 3})
    key = render(solve(colours), "key")
    assert "one observation answers them all" in key and re.findall(r"\[.*?\]", key) == ["[cost 3]"]
    assert "[same observation]" in render(solve(colours, errors=1, repeat=True), "key")


def test_whole_numbers_in_a_table_are_not_cut_at_halves():
    key = render(solve(from_table({"a": {"Ribs": "2-4"}, "b": {"Ribs": "5-9"}}, thresholds="Ribs")), "key")
    assert "Ribs up to 4 (recorded 2–4)" in key and "Ribs 5 or more (recorded 5–9)" in key


def test_the_key_for_word(odd):
    render(odd, output="key.docx", title=ODD[1])
    title, *leads = docx.Document("key.docx").paragraphs
    assert title.text == ODD[1]
    assert sorted(lead.text.split("\t")[1:] for lead in leads) == sorted([f"=t: {name} ", f" {name}"] for name in ODD)
    assert all(lead.runs[-1].italic and lead.style.name == "Key lead" for lead in leads)
    with pytest.raises(UnsupportedError, match="needs a file"):
        render(odd, "docx")


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs TeX and Poppler")
def test_pdflatex_prints_the_names(odd):
    render(odd, output="odd.key.tex")
    subprocess.run(["pdflatex", "-halt-on-error", "odd.key.tex"], check=True, capture_output=True)
    text = subprocess.run(["pdftotext", "odd.key.pdf", "-"], check=True, capture_output=True, text=True).stdout
    assert all(name in text for name in (*ODD[:4], "α", "≤"))


def test_only_pictures_within_the_folder_are_read(tmp_path):
    folder = tmp_path / "set"
    (folder / "images").mkdir(parents=True)
    for name, content in {
        "set/a b.png": "one",
        "set/images/c.jpg": "two",
        "set/d.txt": "private",
        "e.png": "private",
    }.items():
        Path(name).write_text(content)
    (folder / "link.png").symlink_to(tmp_path / "e.png")
    (folder / "text.png").symlink_to(folder / "d.txt")
    (folder / "up").symlink_to(tmp_path)
    outside = [
        "../e.png",
        "..\\e.png",
        "%2e%2e/e.png",
        "link.png",
        "up/e.png",
        f"{tmp_path}/e.png",
        (tmp_path / "e.png").as_uri(),
    ]
    others = "|".join([*outside, "d.txt", "text.png", "javascript:alert(1)"])
    (folder / "t.csv").write_text(f"Name,Leaf,Photo\nA,oval,a b.png|c.jpg\nB,lobed,{others}\n")
    with pytest.warns(RuntimeWarning, match="pictures left out"):
        page = render(solve(load(folder / "t.csv", image_column="Photo")), "html")
    assert [base64.b64decode(data) for data in re.findall(r"base64,([^\"]+)", page)] == [b"one", b"two"]
    assert "img-src data:;" in page and "javascript:" not in page


@pytest.mark.parametrize(
    "marked",
    [
        "*Poa annua* L.",
        "*Geum rivale* (L.) Á.Löve & D.Löve",
        "*Poa annua* L. var. *reptans* Hausskn.",
        "*Quercus* × *rosacea* Bechst.",
        "*Formica (Serviformica) fusca* Linnaeus, 1758",
        "*Motacilla alba alba* Linnaeus",
        "*Lesser spotted Woodpecker*",
    ],
)
def test_authors_in_a_table_stay_upright(marked):
    table = {marked.replace("*", ""): {"leaf": "flat"}, "other": {"leaf": "round"}}
    assert f"| {marked} |" in render(solve(from_table(table)), "markdown").replace("\\&", "&")


@pytest.mark.parametrize("seed", range(20))
def test_a_couplet_names_just_the_states_of_the_taxa_behind_it(seed):
    rng, colours = random.Random(seed), ["red", "tan", "blue", "pink", "grey"]
    table = {f"t{row}": {test: rng.sample(colours, rng.choice([1, 1, 1, 2])) for test in "abcd"} for row in range(7)}
    cells = {name: {test: "|".join(states) for test, states in row.items()} for name, row in table.items()}
    result = solve(from_table(cells, two_way=True), partial=True)
    leads = re.findall(r"^\| (\d*).*?\| (\w) ([^;|]+).*\| (.*) \|$", render(result, "markdown"), re.MULTILINE)
    steps, step = {}, ""
    for number, test, states, then in leads:
        step = number or step
        steps.setdefault(step, []).append((test, set(re.findall("|".join(colours), states)), then))

    def behind(then):
        if going := re.match(r"go to \*\*(\d+)", then):
            return {name for _, _, following in steps[going[1]] for name in behind(following)}
        return set(re.findall(r"t\d", then))

    def reached(step, specimen):
        (then,) = (then for test, states, then in steps[step] if specimen[test] in states)
        going = re.match(r"go to \*\*(\d+)", then)
        return reached(going[1], specimen) if going else behind(then)

    for test, states, then in itertools.chain(*steps.values()):
        assert states <= {state for name in behind(then) for state in table[name][test]}
    for name, row in table.items():
        for states in itertools.product(*row.values()):
            assert name in reached("1", dict(zip(row, states, strict=True)))
