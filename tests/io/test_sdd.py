"""SDD data sets: their XML, their statistics, and their trees of characters and of taxa."""

import math
import random

import pytest
from table_samples import cells, mutate, read, stop

from gicsolve import InputError, export, solve
from gicsolve._model.legend import Caption

SDD = """<?xml version="1.0" encoding="UTF-8"?>
<Datasets xmlns="http://rs.tdwg.org/UBIF/2006/"><Dataset xml:lang="en">
<TaxonNames><TaxonName id="t2"><Representation><Label>Bruna</Label></Representation></TaxonName></TaxonNames>
<DescriptiveConcepts><DescriptiveConcept id="d"><ConceptStates>
 <StateDefinition id="red"><Representation><Label>red</Label></Representation></StateDefinition>
</ConceptStates></DescriptiveConcept></DescriptiveConcepts>
<Characters>
 <CategoricalCharacter id="w"><Representation><Label xml:lang="fr">ailes</Label><Label>wings</Label>
  </Representation><States>
  <StateDefinition id="w1"><Representation><Label>present</Label></Representation></StateDefinition>
  <StateDefinition id="w2"><Representation><Label>absent</Label></Representation></StateDefinition>
 </States></CategoricalCharacter>
 <CategoricalCharacter id="c"><Representation><Label>colour</Label></Representation><States>
  <StateReference ref="red"/>
  <StateDefinition id="black"><Representation><Label>black</Label></Representation></StateDefinition>
 </States></CategoricalCharacter>
 <QuantitativeCharacter id="l"><Representation><Label>length</Label></Representation>
  <MeasurementUnit><Label role="Abbrev">m</Label></MeasurementUnit>
  <Default><MeasurementUnitPrefix>milli</MeasurementUnitPrefix></Default></QuantitativeCharacter>
 <TextCharacter id="n"><Representation><Label>notes</Label></Representation></TextCharacter>
</Characters>
<CharacterTrees><CharacterTree id="tree"><Nodes>
 <Node id="top"><DependencyRules><InapplicableIf><State ref="w2"/></InapplicableIf></DependencyRules></Node>
 <CharNode><Parent ref="top"/><Character ref="c"/></CharNode>
 <CharNode><DependencyRules><OnlyApplicableIf><State ref="w1"/></OnlyApplicableIf></DependencyRules>
  <Character ref="l"/></CharNode>
</Nodes></CharacterTree></CharacterTrees>
<CodedDescriptions>
 <CodedDescription id="1"><Representation><Label>&lt;i&gt;Alba&lt;/i&gt;</Label></Representation><SummaryData>
  <Categorical ref="w"><State ref="w1"/></Categorical><Categorical ref="c"><State ref="red"/></Categorical>
  <Quantitative ref="l"><Measure type="Min" value="1"/><Measure type="UMethUpper" value="4"/>
   <Measure type="Max" value="6.0"/><Measure type="N" value="90"/></Quantitative></SummaryData></CodedDescription>
 <CodedDescription id="2"><Scope><TaxonName ref="t2"/></Scope><SummaryData>
  <Categorical ref="w"><State ref="w2"/></Categorical></SummaryData></CodedDescription>
 <CodedDescription id="3"><Representation><Label>Cana</Label></Representation><SummaryData>
  <Categorical ref="w"><State ref="w1"/></Categorical>
  <Categorical ref="c"><Status code="DataUnavailable"/></Categorical>
  <Quantitative ref="l"><Measure type="Mean" value="1"/><Measure type="SD" value="0.1"/>
   <MeasurementUnitPrefix>centi</MeasurementUnitPrefix></Quantitative></SummaryData></CodedDescription>
</CodedDescriptions></Dataset></Datasets>
"""
NO_WINGS = "not applicable: wings absent"


def test_sdd():
    instance = read(SDD)
    assert (instance.concepts, instance.points) == (("Alba", "Bruna", "Cana"), ("wings", "colour", "length <= 6.0 mm"))
    assert cells(instance, "colour") == ["red", NO_WINGS, "red|black"]
    assert cells(instance, "length <= 6.0 mm") == ["yes", NO_WINGS, "no"]
    assert "two standard deviations" in instance.notes[1] and "1 text character left out" in instance.notes[1]
    report = '<Nodes><CharNode><Parent ref="gone"/><Character ref="c"/></CharNode></Nodes>'
    assert read(SDD.replace("<CharacterTrees>", f"<CharacterTrees><CharacterTree>{report}</CharacterTree>")) == instance
    assert read(SDD.replace("UTF-8", "UTF-16").encode("utf-16")) == instance
    assert "cannot be states" in stop(SDD, states="length")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("<Datasets", '<!DOCTYPE Datasets [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><Datasets', "line 2: a DOCTYPE"),
        ("<Datasets", '<!DOCTYPE Datasets SYSTEM "other.dtd"><Datasets', "line 2: a DOCTYPE"),
        ("<TaxonNames>", '<include xmlns="http://www.w3.org/2001/XInclude" href="other.xml"/><TaxonNames>', "includes"),
        ("<TaxonNames>", "<a>" * 100_000, "line 3: the XML is nested"),
        ("Bruna", "&b;", "line 3: not valid XML"),
        ('<State ref="red"/>', '<State ref="w1"/>', "the state 'w1' is not one of 'colour'"),
        ('<Character ref="l"/>', '<Character ref="x"/>', "no character with the id 'x'"),
        ('<Node id="top">', '<Node id="top"><Parent ref="top"/>', "below itself"),
        ('value="6.0"', 'value="1e999999"', "not a number"),
    ],
    ids=range(9),
)
def test_hostile_or_faulty_xml_is_refused(old, new, message):
    assert message in stop(SDD.replace(old, new))


def test_the_declared_encoding_is_used():
    text = SDD.replace("Cana", "Caña")
    assert read(text.replace("UTF-8", "ISO-8859-1").encode("latin-1")) == read(text)
    message = stop(text.encode("latin-1"))
    assert "line 35" in message and "--encoding" in message
    assert read(text.encode("latin-1"), encoding="latin-1") == read(text)
    japanese = SDD.replace("Cana", "ネコ").replace("UTF-8", "Shift_JIS").encode("cp932")
    assert "--encoding" in stop(japanese) and "--encoding" in stop(SDD.replace("UTF-8", "western"))
    assert "ネコ" in read(japanese, encoding="cp932").concepts


def labelled(tag, key, label, inside=""):
    return f'<{tag} id="{key}"><Representation><Label>{label}</Label></Representation>{inside}</{tag}>'


def categorical(key, label, *states):
    definitions = "".join(labelled("StateDefinition", f"{key}{n}", state) for n, state in enumerate(states, 1))
    return labelled("CategoricalCharacter", key, label, f"<States>{definitions}</States>")


def scored(key, *numbers, model="OrSet"):
    states = "".join(f'<State ref="{key}{number}"/>' for number in numbers)
    return f'<Categorical ref="{key}" statemodel="{model}">{states}</Categorical>'


def dataset(characters, taxa, more=""):
    """Each taxon is given by the XML of its summary, or of its samples."""
    names = "".join(labelled("TaxonName", name, name) for name in taxa)
    descriptions = ""
    for name, data in taxa.items():
        data = data if data.startswith("<SampleData") else f"<SummaryData>{data}</SummaryData>"
        descriptions += f'<CodedDescription><Scope><TaxonName ref="{name}"/></Scope>{data}</CodedDescription>'
    return (
        f"<Datasets><Dataset><TaxonNames>{names}</TaxonNames><Characters>{characters}</Characters>{more}"
        f"<CodedDescriptions>{descriptions}</CodedDescriptions></Dataset></Datasets>"
    )


def statistics(prefix="", **measures):
    """A measure is a value, or a parameter and a value."""
    inside = f"<MeasurementUnitPrefix>{prefix}</MeasurementUnitPrefix>"
    for kind, value in measures.items():
        if isinstance(value, tuple):
            inside += f'<PMeasure type="{kind}" par="{value[0]}" value="{value[1]}"/>'
        else:
            inside += f'<Measure type="{kind}" value="{value}"/>'
    return f'<Quantitative ref="q">{inside}</Quantitative>'


def reach(data, unit="m", prefix="milli", **options):
    """The whole numbers up to 30 at which a taxon with these data cannot be told from one with just that number."""
    default = f"<Default><MeasurementUnitPrefix>{prefix}</MeasurementUnitPrefix></Default>"
    units = f"<MeasurementUnit><Label>{unit}</Label></MeasurementUnit>{default}"
    taxa = {"it": data} | {f"at {number}": statistics(Min=number, Max=number) for number in range(31)}
    instance = read(dataset(labelled("QuantitativeCharacter", "q", "size", units), taxa), once="size", **options)
    own, *others = [set(cell.split("|")) for cell in cells(instance, "size")]
    numbers = [number for number, answers in enumerate(others) if answers & own]
    assert numbers == list(range(numbers[0], numbers[-1] + 1))
    return numbers[0], numbers[-1]


ANYWHERE = (0, 30)


@pytest.mark.parametrize(
    ("measures", "expected"),
    [
        ({"Min": 8, "UMethLower": 9, "UMethUpper": 12, "SD": 9}, (8, 12)),
        ({"Mean": 10, "SD": 2, "ConfIntervalLower": (95, 9), "ConfIntervalUpper": (95, 11)}, (6, 14)),
        ({"Mean": 10, "ConfIntervalLower": (95, 9), "ConfIntervalUpper": (95, 11)}, ANYWHERE),
        ({"Mean": 10, "Var": 9}, (4, 16)),
        ({"prefix": "centi", "Mean": 1, "Var": 0.09}, (4, 16)),
        ({"prefix": "centi", "Mean": 1, "CV": 0.1}, (8, 12)),
        ({"Mean": 10, "SEMean": 0.5, "N": 36}, (4, 16)),
        ({"SDRangeLower": (1, 9), "SDRangeUpper": (1, 11)}, (8, 12)),
        ({"PercLower": (5, 7), "PercUpper": (95, 13)}, (7, 13)),
        ({"Median": 10, "PercLower": (25, 9), "PercUpper": (75, 11)}, ANYWHERE),
        ({"Mean": 10, "Max": 12}, ANYWHERE),
        ({"Mean": 10}, ANYWHERE),
    ],
)
def test_statistics_give_the_range_of_the_specimens(measures, expected):
    assert reach(statistics(**measures)) == expected


def test_a_bare_mean_parts_taxa_only_with_a_tolerance():
    size = labelled("QuantitativeCharacter", "q", "size")
    text = dataset(size + categorical("c", "cap", "red"), {"a": statistics(Mean=10), "b": statistics(Mean=12)})
    assert len(read(text).concepts) == 1
    assert solve(read(text, tolerance="5%")).value == 1
    assert solve(read(text, tolerance="20%")).value == math.inf


def test_units():
    units = "".join(
        f'<SamplingUnit><Quantitative ref="q" value="{n}" unitprefix="centi"/></SamplingUnit>' for n in "12"
    )
    sample = f"<SampleData><SamplingEvent>{units}</SamplingEvent></SampleData>"
    assert reach(sample) == reach(sample, unit="mm", prefix="") == (10, 20)
    assert reach(statistics("centi", Min=0.1, Max=0.2), unit="m²") == (10, 20)


def test_between_holds_the_middle_states_and_never_holds_none():
    never = '<ModifierClass>Frequency</ModifierClass><ProportionRange lowerestimate="0" upperestimate="0"/>'
    modifiers = f"<Modifiers>{labelled('Modifier', 'never', 'never', never)}</Modifiers>"
    not_wide = '<Categorical ref="w"><State ref="w2"/><State ref="w3"><Modifier ref="never"/></State></Categorical>'
    taxa = {"a": scored("w", 1, 3, model="Between"), "b": scored("w", 1, 3), "c": not_wide}
    instance = read(dataset(categorical("w", "leaf", "narrow", "oval", "wide"), taxa, modifiers))
    assert cells(instance, "leaf") == ["narrow|oval|wide", "narrow|wide", "oval"]


def test_groups_name_their_characters_and_may_hold_their_controls():
    characters = categorical("f", "fruit", "seen", "lacking")
    characters += categorical("c", "colour", "red", "blue") + categorical("p", "colour", "red", "blue")
    concepts = labelled("DescriptiveConcept", "k1", "Fruit") + labelled("DescriptiveConcept", "k2", "Petal")
    rule = '<DependencyRules><InapplicableIf><State ref="f2"/></InapplicableIf></DependencyRules>'
    nodes = (
        f'<Node id="1"><DescriptiveConcept ref="k1"/>{rule}</Node><Node id="2"><DescriptiveConcept ref="k2"/></Node>'
    )
    nodes += "".join(f'<CharNode><Parent ref="{n}"/><Character ref="{c}"/></CharNode>' for n, c in ("1f", "1c", "2p"))
    trees = f"<CharacterTrees><CharacterTree><Nodes>{nodes}</Nodes></CharacterTree></CharacterTrees>"
    taxa = {"a": scored("f", 1) + scored("c", 2), "b": scored("f", 2)}
    instance = read(dataset(characters, taxa, f"<DescriptiveConcepts>{concepts}</DescriptiveConcepts>{trees}"))
    assert instance.query_names == ("fruit", "Fruit: colour", "Petal: colour")
    assert cells(instance, "Fruit: colour") == ["blue", "not applicable: fruit lacking"]


def test_a_genus_gives_way_to_its_species():
    parents = {"Ida": None, "Ida alba": "Ida", "Ida nana": "Ida", "Oda rubra": None, "Oda rubra minor": "Oda rubra"}
    nodes = ""
    for name, parent in parents.items():
        above = f'<Parent ref="{parent}"/>' if parent else ""
        nodes += f'<Node id="{name}">{above}<TaxonName ref="{name}"/></Node>'
    hierarchy = f"<TaxonHierarchies><TaxonHierarchy><Nodes>{nodes}</Nodes></TaxonHierarchy></TaxonHierarchies>"
    data = [scored("w", 1), scored("s", 1), scored("s", 2), scored("w", 2) + scored("s", 1), scored("s", 2)]
    characters = categorical("w", "wings", "two", "four") + categorical("s", "size", "big", "small")
    instance = read(dataset(characters, dict(zip(parents, data, strict=True)), hierarchy))
    assert instance.concepts == ("Ida alba", "Ida nana", "Oda rubra", "Oda rubra minor")
    assert cells(instance, "wings") == ["two", "two", "four", "four"]


def test_the_legend_holds_the_wording_and_the_images():
    media = '<MediaObject id="m"><Type>Image</Type><Source href="img/red.png"/></MediaObject>'
    media += '<MediaObject id="s"><Type>Sound</Type><Source href="call.mp3"/></MediaObject>'
    shown = '<MediaObject ref="m"/><MediaObject ref="s"/></Representation>'
    authority = "<CanonicalAuthorship><Simple>L.</Simple></CanonicalAuthorship>"
    text = SDD.replace("</Dataset>", f"<MediaObjects>{media}</MediaObjects></Dataset>")
    text = text.replace("red</Label></Representation>", f"red</Label><Detail>as blood</Detail>{shown}")
    text = text.replace("Bruna</Label></Representation>", f"Bruna L.</Label>{shown}{authority}")
    text = text.replace("<Default>", "<Assumptions><ValuesAreInteger>true</ValuesAreInteger></Assumptions><Default>")
    legend = read(text).legend
    assert legend.characters["colour"].states["red"] == Caption("red", "as blood", ("img/red.png",))
    assert legend.taxa["Bruna L."] == Caption("Bruna", "L.", ("img/red.png",))
    assert legend.characters["length"].is_count


def test_damaged_data_sets_are_read_or_refused(rounds=200):
    rng, loaded = random.Random(0), 0
    for _ in range(rounds):
        words = SDD.split('"')
        words[rng.randrange(len(words))] = rng.choice(words)
        try:
            export(read(rng.choice([mutate(SDD.encode(), rng), '"'.join(words)])))
            loaded += 1
        except InputError as error:
            assert "t.data" in error.place
    assert 0 < loaded < rounds


def test_a_bare_mean_that_leaves_nothing_to_ask_names_the_way_on():
    text = dataset(labelled("QuantitativeCharacter", "q", "size"), {"a": statistics(Mean=10), "b": statistics(Mean=12)})
    with pytest.raises(InputError, match=r"nothing to ask.*same value of 'size'.*give --tolerance"):
        read(text)
