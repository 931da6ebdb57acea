"""Doubts that a table's structure raises in any language, and the options that read such tables rightly."""

import math
from fractions import Fraction

import pytest
from table_samples import advised_options, cells, read, stop

from gicsolve import solve

BITS = ["0,0,0", "1,0,0", "0,1,0", "0,0,1", "1,1,0", "1,0,1", "0,1,1", "1,1,1"]


def table(header, *columns):
    """A table of columns, of which BITS stands for three."""
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=False))]) + "\n"


NAMES = ["ash", "box", "elm", "fir", "lime", "oak", "pine", "yew"]
COLOURS = ["red", "tan", "grey", "red", "tan", "grey", "red", "tan"]
SIZES = ["big", "big", "wee", "mid", "wee", "mid", "mid", "big"]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (table("a1,a2,a3,vika", BITS, "PPQQRRSS"), {"class_column": "vika"}),
        (table("a1,a2,a3,vika", BITS, "01101001"), {"class_column": "vika"}),
        (table("vika,pop,hum,ash", "PPQQPPQQ", BITS), {"class_column": "vika"}),
        (table("hue,size,pop,hum,ash,pelaa", COLOURS, SIZES, BITS, "kekekkee"), {"class_column": "pelaa"}),
        (table("x,t1,t2,t3,kpl", NAMES[:4], BITS, [3, 70, 1, 12]), {"prior_column": "kpl"}),
        (
            table("x,osa,kpl,t1,t2,t3", NAMES, "AABBCCDD", [9, 2] * 2 + [4] * 4, BITS),
            {"ignore": ["osa"], "prior_column": "kpl"},
        ),
        (table("x,t1,t2,t3,Type", NAMES, BITS, "12312312"), {"class_column": "Type"}),
        (table("x,t1,t2,muu", NAMES[:5], "01010", "00110", ["suo", "aho", "tie", "oja", "lehto"]), {"ignore": ["muu"]}),
        (table("x,Auteur,t1,t2,t3", NAMES, ["Roy", "Roy", "Gay", "Rey"] * 2, BITS), {"ignore": ["Auteur"]}),
        (table("x,t1,t2,t3,DESCRIPCIÓN breve", NAMES[:4], BITS, ["a", "", "b", ""]), {"ignore": ["DESCRIPCIÓN breve"]}),
        ("cm,coat,bug\n1-3,bald,asp\n2-5,furry,bee\n7-9,bald,cod\n", {"name_column": "bug", "thresholds": ["cm"]}),
        ("input test,a,b\n00,x,\n01,,x\n", {"transpose": True}),
        ("x,Poa annua,Poa alpina,Zea dura\nawns,1,0,0\nhairs,1,1,0\n", {"transpose": True}),
        (table("x,oire 1,oire 2", NAMES, "aaabb", "bcdcd"), {"signs": ["oire 1", "oire 2"]}),
        (
            'x,Symptômes,Docteur\nflu,"a, b",gp\ncold,"b; c",gp\npox,"a, d",vet\n',
            {"signs": ["Symptômes"], "ignore": ["Docteur"]},
        ),
        ("x,Flügel von,Flügel bis\nbee,2,4\nfly,3,5\n", {"ranges": ["Flügel von", "Flügel bis"]}),
        ("x,hue\na,red\nb,tan bis red\nc,tan\n", {"means": {"tan bis red": "tan|red"}}),
        ("x,when\na,Nov-Feb\nb,Jan\n", {"means": {"Nov-Feb": "nov|dec|Jan|feb"}}),
        ("x,p,q,r\na,on,on,pois\nb,ehkä,pois,on\nc,pois,pois,on\n", {"unknown": ["ehkä"]}),
        (
            table("x,Group,Class,hue,size", NAMES, "AABBAABB", "PQRSPQRS", COLOURS, SIZES),
            {"ignore": ["Group"], "class_column": "Class"},
        ),
        (table("x,p,q,r", "abcdefghijkl", "123412341234", "112233112233", [*range(2, 12), 1, 1]), {"states": ["r"]}),
        (
            'x,mm\na,5±2\nb,"(8, 9]"\nc,3-5(7)\n',
            {"thresholds": ["mm"], "means": {"5±2": "3 to 7", "(8, 9]": "8 to 9", "3-5(7)": "3 to 7"}},
        ),
        ("x,p,Remarks\na,0,checked\nb,1,checked\nc,1,old\n", {"ignore": ["Remarks"]}),
        ("x,hue\na,red\nb,-\nc,tan\n", {"unknown": ["-"]}),
        (table("x,p,q,r", NAMES, "15253", "51415", "12554"), {"means": {"2": "1|5", "3": "1|5", "4": "1|5"}}),
        ("x,p,q\na,0.98,0.02\nb,0.01,0.9\nc,0.4,0.99\n", {"percent": (0.15, 0.85)}),
        ("x,mm\na,[3-5]\nb,9\n", {"thresholds": ["mm"]}),
        ("x,hue\na,#CALC!\nb,#WERT!\nc,red\n", {"na": "unknown"}),
        ("x,wings,hue\na,none,NA\nb,none,NA\nc,two,red\nd,four,tan\n", {"na": "inapplicable"}),
        ("x,p,q,hue\na,x,,red\nb,,x,\nc,,,tan\n", {"blank": "no", "means": {"hue:": "?"}}),
        ("x,p,q,Memo\na,y,big,wet, shady\nb,n,big,dry\nc,y,wee,\n", {"ignore": ["Memo"]}),
    ],
)
def test_the_first_choices_give_the_table_that_was_meant(text, options):
    assert advised_options(text) == options
    read(text, **options)


@pytest.mark.parametrize(
    "text",
    [
        table("x,t1,t2,t3,t4", NAMES, BITS, "01230123"),
        table("x,pop,hum,ash,Legs", NAMES, BITS, "02460246"),
        table("x,hue,pop,hum,ash", NAMES, COLOURS, BITS),
        table("x1,x2,x3,x4", BITS, "01101001"),
        table("x,p,q,r", NAMES, "00120100", "01002010", "10001002"),
        table("x,T1,T2,T3", NAMES, "aabbccaa", "abbccaab", "aabcbcca"),
        table("x,p,q,r", NAMES, "abab", "abca", "baab"),
        table("x,p,q,r", NAMES, ["red", "tan", "red"], ["red", "tan", "grey"], ["tan", "grey", "red"]),
        "Character,Hat,Beard\nAnn,yes,no\nBob,no,yes\n",
        "x,p,q\na,+,-\nb,++,+\nc,-,-\n",
        "x,hue\na,dark red\nb,red\nc,pale blue\n",
    ],
)
def test_a_plain_table_needs_no_option(text):
    assert len(read(text).points) == text.splitlines()[0].count(",") + text.startswith("x1")


def test_a_stray_separator_is_not_taken_for_part_of_the_last_column():
    text = "x,p,q,Memo\na,y,big,wet\nb, the second,n,big,dry\nc,y,wee,\n"
    assert "line 3: it has 5 cells" in stop(text, ignore="Memo")
    assert "--skip-lines 1" not in stop("Name,Signs,Memo\na,p,q,wet\nb,q,r,dry\nc,p,s,dry\n")


def test_one_sign_to_a_row_is_not_one_test():
    text = "Disease,Symptom\nflu,fever\nflu,cough\ncold,cough\ncold,sneezing\n"
    assert "--signs Symptom" in stop(text, class_column=1)
    assert read(text, class_column=1, states=2).points == ("Symptom",)


def test_a_spreadsheet_s_twelfth_is_a_twelfth():
    assert read("x,p\na,0\nb,1\nCost,0.08333333333333333\n", cost_row="Cost").queries[0].cost == Fraction(1, 12)


def test_naming_the_tests():
    text = table("Taxon,T1,T2,T3,Memo,Size [mm]", NAMES, BITS, COLOURS, "12121212")
    assert read(text, tests="t*") == read(text, ignore="Memo,6")
    assert read(text, tests="t*").concepts[0] == "ash"
    assert read(text, tests=["T?", "size [*"], ignore="T2").points == ("T1", "T3", "Size [mm]")
    assert read(text, tests="2-3", states="Memo").points == ("T1", "T2", "Memo")
    assert "unknown column 'q*'" in stop(text, tests="q*")
    assert "no column is left" in stop(text, tests=[])
    counted = table("x,t1,t2,t3,tally", NAMES[:4], BITS, [3, 70, 1, 12])
    assert "--prior tally" in stop(counted, tests="t*")
    assert len(read(counted, tests="t?,tally").points) == 4


def test_giving_words_their_meaning(cli, tmp_path):
    text = "x,hue,eye,mm\na,rusty,rusty,long\nb,red,red,2\nc,tan|rusty,tan,4\n"
    instance = read(text, thresholds="mm", means={"hue:Rusty": ["red", "brown"], "long": "8-9"})
    assert cells(instance, "hue") == ["red|brown", "red", "red|brown|tan"]
    assert (cells(instance, "eye")[0], cells(instance, "mm <= 4")) == ("rusty", ["no", "yes", "yes"])
    assert cells(read(text, ignore="mm", means={"rusty": None}), "eye")[0] == "red|tan"
    (tmp_path / "t.csv").write_text(text)
    shown = cli("describe", tmp_path / "t.csv", "--means", "rusty=red|tan", "--means", "long=>=9", "--json").json
    assert shown["columns"][2]["reading"] == "2 answers: 'red', 'tan'; 1 with several"


def test_joining_ranges():
    apart = "x,min wing (mm),hue,max wing (mm)\na,1,red,4\nb,3,red,6\nc,7,red,7\nd,2,tan,\n"
    whole = "x,wing (mm),hue\na,1-4,red\nb,3-6,red\nc,7,red\nd,?,tan\n"
    assert read(apart, ranges="2,4", once="wing (mm)") == read(whole, once=2)
    assert solve(read(apart, ranges=[2, 4], measurements="thresholds")).inseparable == (("a", "b"),)
    assert "runs backwards" in stop(apart, ranges="4,2", measurements="once")
    assert "expected pairs" in stop(apart, ranges="2")


def test_lists_of_signs():
    slots = "x,s1,s2\na,Cold,hum\nb,hum,-\nc,glow,?\n"
    instance = read(slots, signs="s*")
    assert [cells(instance, test) for test in instance.points] == [
        ["yes", "no", "yes|no"],
        ["yes", "yes", "yes|no"],
        ["no", "no", "yes"],
    ]
    assert instance.points == ("Cold", "hum", "glow")
    assert read('x,s\na,"Cold, hum"\nb,HUM\nc,glow|?\n', signs="s") == instance
    assert read('x,s\na,"ache (dull, deep); hum"\nb,hum\n', signs="s").points == ("ache (dull, deep)", "hum")


@pytest.mark.parametrize(
    ("tolerance", "value"),
    [("4%", 1), ("5%", math.inf), (0.49, 1), (0.5, math.inf), ({"*": 9, "mm": "0.1"}, 1), ({"m*": "1/2"}, math.inf)],
)
def test_a_tolerance_widens_both_ends(tolerance, value):
    assert solve(read("x,mm\na,8-10\nb,11\n", thresholds="mm", tolerance=tolerance)).value == value


def test_a_tolerance_is_exact_and_needs_a_measurement(cli, tmp_path):
    (tmp_path / "t.csv").write_text("x,mm,hue\na,10,red\nb,20,tan\n")
    shown = cli("solve", tmp_path / "t.csv", "--thresholds=mm", "--without=hue", "--tolerance=10%", "--json")
    assert "mm <= 11" in shown.out
    assert "'hue' is not read as a measurement" in cli("solve", tmp_path / "t.csv", "--tolerance=hue=1").err
    assert "negative" in stop("x,mm\na,1\nb,2\n", once="mm", tolerance=-1)


def test_merging_never_changes_an_average():
    rows = ["1,0,0,A", "0,1,0,B", *["0,0,1,C"] * 7, "0,0,0,D"]
    merged = read(table("t1,t2,t3,k", rows), class_column="k")
    apart = read(table("t1,t2,t3,k,own", rows, range(10)), class_column="k", states="own", without="own")
    assert (len(merged.concepts), len(apart.concepts)) == (4, 10)
    assert solve(merged, minimize="average").value == solve(apart, minimize="average").value == Fraction(15, 10)
    assert read(table("t1,t2,t3", BITS)).priors is None


YES_NO = ["yes", "no"] * 4
HAS = ["claws|fur|tail", "fur|horns", "beak|claws|wings", "fins|scales|tail", "claws|scales", "beak|fins"]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        # A third word, whatever the other tests are like.
        (table("x,hue,size,swims", NAMES, COLOURS, SIZES, ["semi", *YES_NO]), {"unknown": ["semi"]}),
        (table("x,hue,size,nada", NAMES, COLOURS, SIZES, ["meio", "sim", "não"]), {"unknown": ["meio"]}),
        ("x,p,q,r\na,semi,no,yes\nb,yes,semi,no\nc,no,no,no\n", {"unknown": ["semi"]}),
        ("x,p,q,r\na,half,no,yes\nb,yes,yes,no\nc,yes,no,no\n", {"unknown": ["half"]}),
        (table("x,p,q,r,s", NAMES, BITS, "01901001"), {"unknown": ["9"]}),
        (table("x,p,q,r,s", NAMES, BITS, [0, 1, 0.5, 1, 0]), {"percent": (0.15, 0.85)}),
        (table("x,hue", NAMES, ["red", "tan", "grey", "blue", "pink", "mixed"]), {"unknown": ["mixed"]}),
        (table("x,p,q,r,s", NAMES, BITS, ["1", "1 and 0", *"1111"]), {"unknown": ["1 and 0"]}),
        # NA that another test explains, or does not.
        ("x,ring,ring loose\na,no,NA\nb,yes,no\nc,yes,yes\n", {"na": "inapplicable"}),
        ("x,gram,indole\na,-,NA\nb,-,NA\nc,-,NA\nd,+,+\ne,+,-\n", {"na": "unknown"}),
        (
            "x,wings,hue,size\na,none,NA,big\nb,none,NA,wee\nc,two,red,NA\nd,four,tan,big\n",
            {"na": "inapplicable", "unknown": ["size=NA"]},
        ),
        # What a row has, and what it may be.
        (table("x,osat,hue", NAMES, HAS, COLOURS), {"signs": ["osat"], "ignore": ["hue"]}),
        (table("x,Symptoms", NAMES, [*HAS, "unknown"]), {"signs": ["Symptoms"], "unknown": ["unknown"]}),
        ('x,items\na,"1,12,3"\nb,"4,6"\nc,"1,4,9"\n', {"signs": ["items"]}),
        (table("x,Symptoms,hoito", NAMES, HAS, [*HAS[:5], HAS[0]]), {"signs": ["Symptoms"], "ignore": ["hoito"]}),
        (
            table("x,hue", NAMES, ["red", "tan", "red-tan", "tan-red-tan", "tan&red", "red-jet"]),
            {"means": {"red-tan": "red|tan", "tan-red-tan": "tan|red", "tan&red": "tan|red", "red-jet": "red|jet"}},
        ),
        ("x,cells\na,single/pairs\nb,single/chains\nc,clusters\n", {"lists": ["cells"]}),
        ("x;p;q\na;-1;0\nb;-1,+1;1\nc;0;1\n", {"lists": ["p"]}),
        ("x,taste\na,mild\nb,hot\nc,sour|[mild-hot]\n", {"means": {"sour|[mild-hot]": "sour|mild|hot"}}),
        ("x,when\na,Dec-Jan\nb,Jan\nc,always\n", {"means": {"Dec-Jan": "dec|Jan"}}),
        # Counts and rates beside tests of many states.
        (table("x,hue,size,kpl", NAMES, COLOURS, SIZES, [3, 70, 1, 12, 3, 25]), {"prior_column": "kpl"}),
        (table("x,osuus,hue,size", NAMES, [0.004, 0.03, 0.2, 0.01], COLOURS, SIZES), {"prior_column": "osuus"}),
        (table("x,hue,osuus,size", NAMES, COLOURS, [0.33, 0.33, 0.33], SIZES), {"prior_column": "osuus"}),
        (
            table("x,p,q,r", NAMES[:4], [1.5, 2, 3, 4], [7, 2.5, 3, 4], [0, 17, 5, 23]),
            {"thresholds": ["r", "p", "q"]},
        ),
        # Remarks that repeat, or that are short.
        (
            table("x,p,vinkki", "abcdefghijkl", "01" * 6, [f"Try the other {tree} first" for tree in NAMES * 2]),
            {"ignore": ["vinkki"]},
        ),
        (table("x,hue,size,p,muu", "abcdef", COLOURS, SIZES, YES_NO, NAMES), {"ignore": ["muu"]}),
        (
            table("p,q,r,vanha,Class", BITS, ["flu", "pox", "gout"] * 3, ["flu", "pox", "gout", "flu"] * 2),
            {"class_column": "Class", "ignore": ["vanha"]},
        ),
        # The outline.
        (",f1,f2,f3\nr1,1,0,1\nr2,0,1,1\n", {"transpose": True}),
        (",fuse,bulb,cord\nTest 1,1,0,1\nTest 2,0,1,1\n", {"transpose": True}),
        (
            table("tauti,hue,size", ["flu", "pox", "flu", "gout", "cold", "pox"], COLOURS, SIZES),
            {"class_column": "tauti"},
        ),
        (
            table("x,p,q,r,s", [*NAMES[:6], "key"], [*BITS[:6], "pink,gas,clot"], "v0v1v0w"),
            {"skip_lines": [8], "unknown": ["v"]},
        ),
    ],
)
def test_a_cell_or_column_is_known_by_its_company(text, options):
    assert advised_options(text) == options
    read(text, **options)


@pytest.mark.parametrize(
    "text",
    [
        table("x,hue,size,beard", NAMES, COLOURS, SIZES, ["no", "red", "grey"]),
        table("x,hue,size,spines", NAMES, COLOURS, SIZES, ["0", "1", "many"]),
        table("x,hue,size,Weight", NAMES, COLOURS, SIZES, [3, 70, 1, 12]),
        table("x,hue,size,year", NAMES, COLOURS, SIZES, [1990, 2004, 1875, 2020]),
        table("x,size,hue", NAMES, SIZES, ["red|tan", "red|grey", "tan", "grey|tan", "red|tan|pink"]),
        table("x,hue,p,q,r", NAMES, ["red", "Red", "tan", "TAN", "tan."], BITS),
        "x,leaves\na,single\nb,multiple\n",
        ",t1,t2,t3\nf1,1,0,1\nf2,0,1,1\n",
        ",x1,x2,x3\ns1,1,0,1\ns2,0,1,1\n",
    ],
)
def test_what_only_resembles_those_needs_no_option(text):
    assert len(read(text).points) == text.splitlines()[0].count(",")


ROWS = [f"{tree}{end}" for end in ("a", "o") for tree in NAMES]
PAIRS = [f"{tree} bark" for tree in NAMES]
LINKS = [f"{row}.jpg" for row in ROWS]
CREDITS = [f"{row} took this one" for row in ROWS[:9]] * 2


@pytest.mark.parametrize(
    ("text", "options"),
    [
        # Free text: it is sparse, or short, or comes again.
        (table("x,kaava,p,q,r", ROWS, [*NAMES, *[""] * 8], BITS * 2), {"ignore": ["kaava"]}),
        (table("x,hoito,p,q,r", ROWS, [*PAIRS, *["rest"] * 8], BITS * 2), {"ignore": ["hoito"]}),
        (table("x,neuvo,p,q,r", ROWS, CREDITS[:8] * 2, BITS * 2), {"ignore": ["neuvo"]}),
        (
            table("x,p,q,r,kuva,lupa,kiitos", ROWS, BITS * 2, LINKS, ["free", "paid"] * 8, CREDITS),
            {"ignore": ["kuva", "kiitos", "lupa"]},
        ),
        (
            table("x,koodi,p,q,r", [f"r{n}z" for n in range(400)], [f"k{min(n, 150)}" for n in range(400)], BITS * 50),
            {"ignore": ["koodi"]},
        ),
        # Labels among the tests.
        (table("x,hue,heimo,size", NAMES, COLOURS, ["Rosaceae", "Pinaceae"] * 4, SIZES), {"ignore": ["heimo"]}),
        (table("x,hue,Class,size", NAMES, COLOURS, "PQRSTUPQ", SIZES), {"ignore": ["Class"]}),
        (table("p,q,r,vika", BITS * 3, CREDITS[:8] * 3), {"class_column": "vika"}),
        ("a,b,c,otus\n1,2,3,cat\n1,2,4,cat\n5,3,3,dog\n", {"class_column": "otus"}),
        (
            table(
                "p,q,r,eka,toka,Class",
                BITS,
                ["flu", "pox", "gout", "rash", "itch"] * 2,
                ["flu", "rash", "itch"] * 3,
                ["flu", "pox", "gout"] * 3,
            ),
            {"class_column": "Class", "ignore": ["eka", "toka"]},
        ),
        # Cells.
        ("x,p,q\na,+,-\nb,+ (rapid),+\nc,-,-\n", {"means": {"+ (rapid)": "+"}}),
        ("x,eats\na,omnivoro\nb,Omnívoro\nc,herbívoro\n", {"means": {"Omnívoro": "omnivoro"}}),
        ("x,shape\na,rod\nb,rods\nc,ball\n", {"means": {"rods": "rod"}}),
        ("x,hue\na,red\nb,tan\nc,red (tan)\n", {"means": {"red (tan)": "red|tan"}}),
        ("x,p,moves\na,+,swims\nb,-,glides\nc,-,v (slow)\n", {"unknown": ["v (slow)"]}),
        (table("x,hue,height_cm,size", NAMES, COLOURS, [90, 100, 120, 250], SIZES), {"thresholds": ["height_cm"]}),
        (table("x,Colours,size", NAMES, [has.replace("|", ";") for has in HAS], SIZES), {"lists": ["Colours"]}),
    ],
)
def test_remarks_and_labels_are_known_wherever_they_stand(text, options):
    assert advised_options(text) == options
    read(text, **options)


@pytest.mark.parametrize(
    "text",
    [
        table("x,p,q,r,jalat", ROWS, BITS * 2, "0246" * 4),
        table("x,hue,p,q,r", ROWS, [*NAMES, *["red"] * 8], BITS * 2),
        table("x,hue,size", NAMES, ["light blue", "light blue", "blue", "blue", "light"], SIZES),
        "x,lamp,beep\na,off,none\nb,slow,one beep a second\nc,fast,two beeps a second\nd,on,one long beep\n",
        "x,lamp\na,blink (slow)\nb,blink (fast)\n",
    ],
)
def test_varied_words_and_small_counts_are_still_tests(text):
    assert len(read(text).points) == text.splitlines()[0].count(",")


def test_a_guessed_column_of_names_may_be_the_only_test():
    text = "Seen,Cause\nspots,rust\nwilt,drought\nholes,slugs\n"
    assert "to ask it add --no-name" in stop(text, class_column="Cause")
    assert read(text, class_column="Cause", name_column=False).points == ("Seen",)


def test_sentences_are_no_lists_of_signs():
    told = [f'"It began with my {row}, and then it got worse"' for row in ROWS[:8]]
    assert advised_options(table("x,Symptoms,p,q,r", ROWS, told * 2, BITS * 2)) == {"ignore": ["Symptoms"]}


def test_where_two_readings_are_likely_each_has_its_line():
    assert "add --na unknown" in stop("x,ring,ring loose\na,no,NA\nb,yes,no\nc,yes,yes\n")
    assert "add --lists osat" in stop(table("x,osat,hue", NAMES, HAS, COLOURS))
