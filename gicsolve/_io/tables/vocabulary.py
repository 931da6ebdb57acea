"""The words that tables use in their headings and cells, by what they suggest.

A word may raise a doubt, and may order its choices. It never gives a column its role.

The languages are those of most public keys: English, German, French, Spanish, Portuguese, Italian, Dutch, the Nordic
ones, Polish, Czech, Russian, Turkish, Indonesian, Chinese, Japanese and Korean. Letter case and accents do not count.
An entry is found anywhere in a heading, as whole words, unless it is marked:

    =word   only as the whole heading, apart from a unit in brackets or a language's code
    word*   with any ending
    *word   with any beginning, as in a German compound
"""

import re
import unicodedata
from functools import cache, lru_cache

from gicsolve._io.names import fold
from gicsolve._model.errors import InputError
from gicsolve._text.wording import NO_WORDS, YES_WORDS, quoted

LONGEST_HEADING = 200  # characters that are looked at
WORDS = {
    # What the rows or the columns are.
    "tests": """
        test, tests, =trait, =traits, trait name, =feature, =features, feature name, question, questions, =symptom,
        =symptoms, =attribute, =attributes, =check, =checks, =characters, character name, =characteristic,
        =characteristics, =property, =assay, =reaction, =residual, =merkmal, =merkmale, =frage, =prüfung,
        =caractère, =caractères, =critère, =carácter, =caracteres, =característica, =características,
        =prueba, =pruebas, =pregunta, =pergunta, =teste, =carattere, =caratteri, =domanda, =kenmerk, =kenmerken, =vraag,
        =egenskap, =cecha, =pytanie, =znak, =признак, =признаки, =тест, =вопрос, =özellik, =gejala,
        =pertanyaan, =测试, =測試, =特征, =検査, =形質, =質問, =검사
    """,
    # What stands before the numbers of tests, and of candidates. Single letters mean little by themselves.
    "test codes": "=t, =q, =r, =s, =g, =res, =arr, =mso, =sym, =residual, =signal, =alarm",
    "candidate codes": "=f, =d, =p, =k, =fm, =sp, =flt",
    "character": "=character, =char",  # of a taxon, or in a game
    "states": """
        =state, =states, character state*, =value, =values, =answer, =answers, =outcome, =outcomes, =result, =results,
        =option, =options, =zustand, =ausprägung, =état, =états, =estado, =estados, =stato, =состояние, =状态, =状態
    """,
    "name": """
        =name, =id, =species, =taxon, =candidate, =art, =espèce, =especie, =specie, =soort, =laji, =gatunek, =druh,
        =вид, =таксон, =spesies, =物种, =種, =종
    """,
    "naming": """
        name, names, id, identifier, synonym, synonyms, =latin, =scientific, =binomial, serial, accession, catalog,
        catalogue, part no, part nr, part number, artname, bezeichnung, nom, nombre, nome, naam, namn, navn, nimi,
        nazwa, název, jméno, название, имя, наименование, isim, adı, nama, 名称, 名前, 和名, 学名, 種名, 姓名, 이름
    """,
    "code": """
        id, =no, =nr, =num, =number, =code, =index, =row, =unnamed 0, =nummer, =numéro, =codigo, =kode, =kod, =lp,
        =номер, =编号, =序号, =番号, =번호
    """,
    "things": """
        =taxa, =fault, =failure, failure mode, =cause, =component, =part, =disease, =item, =organism, =strain, =animal,
        =plant, =specimen, =sample, =object, =person, =fehler, =panne, =fallo, =故障
    """,
    # What is no test.
    "class": """
        =class, =classes, class label, class name, class type, class id, target class, classification, =label, =labels,
        =target, diagnosis, prognosis, =disease, =outcome, =decision, =klasse, diagnose, =krankheit, =classe,
        diagnostic, =maladie, =clase, diagnóstico, =enfermedad, =doença, diagnosi, =malattia, =ziekte, =klasa,
        diagnoza, =choroba, =decyzja, =třída, =класс, диагноз, =болезнь, =заболевание, =sınıf, =hastalık, =kelas,
        diagnosa, =penyakit, clasificación, classificação, classificazione, klassifikation, классификация,
        =类别, =分类, 诊断, =疾病, 診断, =病名, 진단
    """,
    "kind": """
        =type, =kind, =category, =group, =typ, =gruppe, =kategorie, =groupe, =catégorie, =tipo, =grupo, =categoria,
        =gruppo, =groep, =grupa, =тип, =группа, =категория, =jenis, =kategori, =类型, =種類, =分類
    """,
    "group": """
        =family, =subfamily, =superfamily, =genus, =subgenus, =tribe, =subtribe, =supertribe, =order, =suborder,
        =phylum, =kingdom, =clade, =familie, =gattung, =ordnung, =famille, =genre, =ordre, =familia, =género, =orden,
        =ordem, =famiglia, =genere, =geslacht, =familj, =släkte, =rodzina, =rodzaj, =čeleď, =семейство, =род, =отряд,
        =科, =属, =目, =科名, =属名
    """,
    "remarks": """
        note, notes, comment, comments, remark, remarks, description, descriptions, reference, references, citation,
        url, help, bemerkung*, anmerkung*, kommentar*, beschreibung, hinweis*, quelle, remarque*, commentaire*, notas,
        observaciones, observações, comentario*, descripción, descrição, descrizione, commento, opmerking*,
        beschrijving, omschrijving, toelichting, beskrivning, beskrivelse, merknad*, kuvaus, uwagi, opis, poznámk*,
        popis, примечани*, комментари*, описание, açıklama, keterangan, catatan, deskripsi, 备注, 说明, 描述, 備考,
        説明, 비고, 설명
    """,
    "author": """
        author, authors, authority, authorship, autor, autores, autoría, auteur, autore, auktor, автор, 命名人, 命名者
    """,
    "source": """
        =source, =sources, =ref, =refs, link, links, image, images, img, photo, photos, picture, pictures, =details,
        =info, =page, =pages, repair*, remedy, =action, corrective action, =fix, solution, treatment, mttr, bild, foto,
        abhilfe, imagen, imagem, immagine, solución, solução, tratamiento, traitement, zdjęcie, фото, solusi, gambar,
        图片, 写真, 対策
    """,
    "weights": """
        prob, probability, likelihood, prevalence, incidence, lambda, λ, failures per, occurrences per, cases per,
        =prior, =priors, prior weight, failure rate*, fault rate*, base rate, failure freq*, fault freq*,
        failure count, relative freq*, relative abundance, *häufigkeit, *wahrscheinlichkeit, ausfallrate, probabilité,
        taux de, probabilidad*, probabilità, prevalencia, tasa de, =kans, waarschijnlijkheid, sannolikhet,
        prawdopodobieństwo, pravděpodobnost, вероятность, интенсивность отказов, olasılık, probabilitas, 故障率,
        失效率, 概率, 確率, 확률
    """,
    # These often head a real test too.
    "amounts": """
        prior, priors, failures, occurrence, occurrences, =rate, =frequency, =freq, =count, =share, =abundance, =fit,
        =counts, =obs, =observations, =sightings, =records, =reports, =incidents, =popularity, =isolates, =strains,
        =cases, =anzahl, =fréquence, =effectif, =frecuencia, =frequência, =frequenza, =frequentie, =aantal, =antal,
        =częstość, =liczba, =počet, =частота, =количество, =frekuensi, =jumlah, =bobot, =频率, =次数, =頻度, =件数,
        =빈도
    """,
    "lifetimes": "mtbf, mttf",
    "lifetimes in words": "between failure*, time to failure*, hours to failure*, =lifetime, service life",
    "swaps": """
        =swap, =replace, =replacement, swap time*, swap cost*, swap min*, replace time*, replacement time*,
        replacement cost*, time to swap, time to replace
    """,
    "price": """
        =cost, =costs, =price, =prices, test cost*, repair cost*, replacement cost*, =kosten, =preis, =coût, =prix,
        =costo, =coste, =precio, =custo, =preço, =prijs, =kostnad, =koszt, =cena, =стоимость, =цена, =maliyet, =biaya,
        =成本, =费用, =コスト, =費用, =비용
    """,
    "duration": """
        =time, test time, =duration, =effort, =seconds, =minutes, =min, =mins, =hours, =zeit, =dauer, =aufwand,
        =minuten, =temps, =durée, =tiempo, =duración, =tempo, =minutos, =tijd, =czas, =время, =waktu, =时间, =時間,
        =시간
    """,
    "total": """
        =total, =totals, grand total, =subtotal, =sum, =average, =mean, =count, =summe, =gesamt, =somme, =suma, =soma,
        =totale, =totaal, =totalt, =razem, =celkem, =итого, =всего, =сумма, =toplam, =合计, =总计, =合計, =합계
    """,
    "details": """
        =type, =kind, =group, =category, =section, =unit, =units, =difficulty, =reliability, =risk, =dependency,
        =method, =einheit, =gruppe, =unité, =unidad, =unidade, =eenheid, =jednostka, =единица, =单位, =単位
    """,
    # How tests are laid out.
    "signs": """
        symptom*, sign, signs, finding*, =features, =traits, =tags, =attributes, =abilities, =ingredients,
        symptôme*, síntoma*, sintom*, objaw*,
        příznak*, симптом*, признаки, belirti*, gejala, 症状, 증상
    """,
    "minimum": """
        min, minimum, minimal*, minimo, low, lo, lower, from, von, desde, van, od, от, мин, 最小, 下限, 최소
    """,
    "maximum": """
        max, maximum, maximal*, maximo, maks, high, hi, upper, to, bis, hasta, tot, do, до, макс, 最大, 上限, 최대
    """,
    "measure": """
        length, width, height, depth, diameter, size, mass, weight, temp, temperature, voltage, volt, volts, current,
        pressure, age, ratio, ph, legs, petals, number of, no of, mm, cm, kg, *länge, *breite, *höhe, *größe, gewicht,
        beine, longueur, largeur, hauteur, taille, poids, âge, pattes, longitud, largo, ancho, altura, tamaño, edad,
        patas, comprimento, largura, lunghezza, larghezza, *lengte, *breedte, *hoogte, *längd, długość, szerokość,
        wysokość, délka, длина, ширина, высота, размер, возраст, panjang, lebar, tinggi, umur, 长, 宽, 長, 幅, 길이
    """,
    "unit": "mm, cm, km, kg, mg, ml, inches, feet, lbs, celsius, volts, ohms",
    "colour": """
        colour, colours, color, colors, *farbe, *farben, couleur*, colores, cor, cores, colore, colori, *kleur, *färg,
        kolor, barva, цвет, renk, warna, 色, 색
    """,
    # What a cell may say.
    "varies": """
        =unknown, =unk, =variable, =various, =varies, =var, =any, =either, =depends, =it depends, =tbd, =ditto,
        =not known, =not tested, =not determined, =not recorded, =not sure, =no data, =unsure, =missing data,
        =unbekannt, =variabel, =inconnu, =inconnue, =desconocido, =desconhecido, =variável, =sconosciuto, =variabile,
        =onbekend, =okänd, =ukjent, =nieznany, =zmienny, =неизвестно, =нет данных, =bilinmiyor, =tidak diketahui,
        =未知, =不详, =不明, =不定, =모름
    """,
    "yes": """
        =positive, =pos, =pass, =positiv, =positif, =positivo, =positiva, =vorhanden, =presente, =sim, =vrai, =tak,
        =ano, =kyllä, =igen, =да, =есть, =evet, =ya, =是, =有, =はい, =あり, =예
    """,
    "no": """
        =negative, =neg, =fail, =negativ, =négatif, =negatif, =negativo, =negativa, =fehlend, =ausente, =assente, =não,
        =faux, =nie, =ne, =nej, =nei, =ei, =nem, =нет, =hayır, =tidak, =否, =无, =無, =いいえ, =なし, =아니오
    """,
    "several": """
        =multiple, =several, =mixed, =varied, =assorted, =diverse, =mehrere, =verschieden, =divers, =plusieurs, =varios,
        =varias, =vari, =różne, =разный, =разные, =多种, =多様
    """,
    "hedge": """
        sometimes, occasionally, usually, mostly, often, rarely, maybe, seldom, manchmal, meist, selten, oft, parfois,
        souvent, rarement, a veces, às vezes, raramente, soms, meestal, czasem, иногда, часто, редко, kadang, 有时,
        時々
    """,
}
MONTHS = (
    "jan ene gen",
    "feb fev",
    "mar mrz mrt",
    "apr avr abr",
    "may mai mei mag",
    "jun juin giu",
    "jul juil lug",
    "aug aou ago",
    "sep set",
    "oct okt out ott",
    "nov",
    "dec dez dic",
)  # how their names start
# The name of a species, such as Poa annua or E. coli, by the Latin ending of its second word.
BINOMIAL = re.compile(r"[A-Z](?:[a-z]+[ _]|\.[ _]?)[a-z]{2,}(?:a|ae|i|us|um|is|or|ns|es|ex|ix|er|on)\b.*")
_UNSPACED = re.compile("[\u1100-\u11ff\u2e80-\ud7ff]")  # scripts that put no spaces between words
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)")
# What may follow a heading: a unit in brackets or after "in", or the code of a language.
_AFTER_HEADING = re.compile(r" ?[(\[（%/\\].*|[ _](en|de|fr|es|pt|it|nl|ja|jp|zh|ru)$| in \w+$")


@lru_cache(maxsize=4096)
def plain_words(text: str) -> str:
    """Return the words of a text in lower case, without accents and signs.

    >>> plain_words("#Carácter_helpText2")
    'caracter help text 2'
    """
    letters = unicodedata.normalize("NFKD", _WORD_BREAK.sub(" ", text[:LONGEST_HEADING]))
    unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(re.findall(r"[^\W_]+", fold(unaccented)))


@cache
def _patterns(kind: str) -> tuple[frozenset[str], re.Pattern[str]]:
    """Return a kind's whole headings, and the pattern of its other entries."""
    whole, within = set(), []
    for entry in (entry.strip() for entry in WORDS[kind].split(",")):
        words = plain_words(entry)
        if entry.startswith("="):
            whole.add(words.replace(" ", ""))
        elif _UNSPACED.match(words):
            within.append(words)
        else:
            start = "" if entry.startswith("*") else r"\b"
            end = "" if entry.endswith("*") else r"\b"
            within.append(start + words + end)
    return frozenset(whole), re.compile("|".join(within) or "(?!)")


@lru_cache(maxsize=4096)
def suggests(text: str, *kinds: str) -> bool:
    """Tell whether a heading or a cell has a word of one of these kinds.

    >>> suggests("Failures per year", "weights"), suggests("Heart rate", "amounts"), suggests("RATE (%)", "amounts")
    (True, False, True)
    """
    words = plain_words(text)
    bare = plain_words(_AFTER_HEADING.sub("", text[:LONGEST_HEADING])).replace(" ", "")
    return any(bare in whole or within.search(words) for whole, within in map(_patterns, kinds))


def says_yes(word: str) -> bool:
    """Tell whether a cell says yes, in more languages than those in which it gives a blank its meaning."""
    return fold(word) in YES_WORDS or suggests(word, "yes")


def says_no(word: str) -> bool:
    return fold(word) in NO_WORDS or suggests(word, "no")


def refuse_lifetimes(heading: str, place: str) -> None:
    """Refuse priors under a heading such as MTBF, which would make the rarest fault the likeliest."""
    is_abbreviated = suggests(heading, "lifetimes") and not suggests(heading, "weights", "amounts")
    if is_abbreviated or (suggests(heading, "lifetimes in words") and not suggests(heading, "weights")):
        raise InputError(f"{quoted(heading)} is a time to failure; for priors give the rate, its inverse", place=place)


@lru_cache(maxsize=4096)
def month_of(word: str) -> int | None:
    """Return the number of a month, from 0."""
    name = plain_words(word)
    return next((month for month, starts in enumerate(MONTHS) if name.startswith(tuple(starts.split()))), None)
