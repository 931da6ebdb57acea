"""A strategy drawn as a tree that grows to the right."""

from __future__ import annotations

import colorsys
from collections.abc import Iterator, Mapping

from rich.cells import cell_len

from gicsolve._text.outline import Outline

from .markup import escape_html
from .tree import TreeNode, caption_lines, label, trees

WIDTH = 56  # characters of a label
DEPTH = 24  # questions, below which a new tree starts
ROW, BOX, MARGIN, PADDING, FORK = 28, 22, 12, 7, 10  # pixels
LONGEST_TOOLTIP = 40 * WIDTH  # characters
INK, PALE_INK, LINE = "#1c2530", "#555f6b", "#9aa4b0"
# The fill and the outline of each kind of box.
QUESTION, LEAF = ("#e8f0fb", "#5b83b8"), ("#e3f2e6", "#4c9a5f")
LINK, MIXED, UNFINISHED = ("#ffffff", LINE), ("#eeeeee", "#777777"), ("#fff4dd", "#b9770e")
FIRST_HUE, GOLDEN_ANGLE = 0.78, 0.381966  # in turns of the colour wheel


def _pixels(text: str) -> int:
    """Estimate, generously, the text's width in a sans-serif font of 13 pixels."""

    def one(sign: str) -> float:
        if sign in "mwMW@%" or cell_len(sign) == 2:
            return 13
        if sign in " iljtfr.,:;'|!()[]":
            return 4.5
        return 9.5 if sign.isupper() or sign in "<=>+#&" else 7.6

    return round(sum(map(one, text)))


def colours(outline: Outline, leaf: int) -> tuple[str, str]:
    """Return a leaf's fill and outline. Each class has its own hue, a golden angle on from that of the class before."""
    node = outline.nodes[leaf]
    if node.unfinished:
        return UNFINISHED
    if len(node.classes) != 1:
        return MIXED if node.classes else LEAF
    hue = (FIRST_HUE + GOLDEN_ANGLE * outline.class_numbers[node.classes[0]]) % 1
    fill, stroke = (bytes(round(255 * c) for c in colorsys.hls_to_rgb(hue, light, 0.7)) for light in (0.85, 0.36))
    return f"#{fill.hex()}", f"#{stroke.hex()}"


def svg(outline: Outline) -> str:
    parts: list[str] = []
    right, bottom = 0, MARGIN
    if outline.warning:
        parts.append(f'<text x="{MARGIN}" y="{ROW}" fill="{UNFINISHED[1]}">{outline.warning}</text>')
        right, bottom = MARGIN + _pixels(outline.warning), MARGIN + ROW
    for caption in caption_lines(outline):
        bottom += BOX
        parts.append(f'<text x="{MARGIN}" y="{bottom - PADDING}" fill="{INK}">{escape_html(caption)}</text>')
        right = max(right, MARGIN + _pixels(caption))
    for root in trees(outline, DEPTH):
        middles, bottom = _heights(root, bottom)
        for part, end in _parts(outline, root, middles):
            parts.append(part)
            right = max(right, end)
        bottom += MARGIN
    size = f'width="{right + MARGIN}" height="{bottom}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {right + MARGIN} {bottom}" role="img" '
            'aria-label="The strategy as a tree" font-family="Helvetica, Arial, sans-serif" font-size="13">',
            f'<rect {size} fill="#ffffff"/>',
            *parts,
            "</svg>\n",
        ]
    )


def _heights(root: TreeNode, top: int) -> tuple[dict[TreeNode, float], int]:
    """Return the middle of each box, and the tree's bottom. Each end has a row, and a question is amid its branches."""
    places = list(root.subtree())
    ends = [place for place in places if not place.children]
    middles = {place: top + (row + 0.5) * ROW for row, place in enumerate(ends)}
    for place in reversed(places):
        if place.children:
            middles[place] = (middles[place.children[0]] + middles[place.children[-1]]) / 2
    return middles, top + len(ends) * ROW


def _parts(outline: Outline, root: TreeNode, middles: Mapping[TreeNode, float]) -> Iterator[tuple[str, int]]:
    """Yield each box together with the branch that leads to it, and the box's right edge."""
    starts = {root: (MARGIN, "")}  # each box's left edge, and its branch
    for place in root.subtree():
        left, branch = starts.pop(place)
        box, end = _box(outline, place, left, middles[place])
        yield f"<g>{branch}{box}</g>", end
        answers = [child.answer(WIDTH) for child in place.children]
        start = end + FORK + 2 * PADDING + max(map(_pixels, answers), default=0)
        for child, answer in zip(place.children, answers, strict=True):
            y = middles[child]
            line = f'<path d="M{end} {middles[place]}h{FORK}V{y}H{start}" fill="none" stroke="{LINE}"/>'
            text = f'<text x="{end + FORK + PADDING}" y="{y - 4}" fill="{PALE_INK}">{escape_html(answer)}</text>'
            starts[child] = (start, line + text)


def _box(outline: Outline, place: TreeNode, left: int, y: float) -> tuple[str, int]:
    """Return the box with its text, and its right edge. Beside a class, or several names, stands their number."""
    text, whole = label(outline, place, WIDTH), label(outline, place, LONGEST_TOOLTIP)
    node = outline.nodes[place.node]
    if place.is_reference:
        look = LINK
    elif place.node in outline.steps:
        look = QUESTION
    else:
        look = colours(outline, place.node)
    fill, stroke = look
    width = _pixels(text) + 2 * PADDING
    right = left + width
    box = (
        f'<rect x="{left}" y="{y - BOX / 2}" width="{width}" height="{BOX}" rx="{4 if look is QUESTION else 11}" '
        f'fill="{fill}" stroke="{stroke}"/>'
        f'<text x="{left + width / 2}" y="{y + 4.5}" text-anchor="middle" fill="{INK}">{escape_html(text)}</text>'
    )
    if whole != text:
        box += f"<title>{escape_html(whole)}</title>"
    if (node.classes or len(node.concepts) > 1) and not node.unfinished:
        count = f"n = {len(node.concepts):,}"
        box += f'<text x="{right + PADDING}" y="{y + 4.5}" fill="{PALE_INK}">{count}</text>'
        right += _pixels(count) + PADDING
    return box, right
