"""The measures by name. This module is light, so that the command line can list them."""

from typing import NamedTuple


class Kind(NamedTuple):
    title: str
    options: tuple[str, ...] = ()  # those that change its value
    cpsat: bool = False


MEASURES = {
    "vc": Kind("VC dimension"),
    "littlestone": Kind("Littlestone dimension"),
    "teaching": Kind("teaching cost", ("goal",), cpsat=True),
    "recursive-teaching": Kind("recursive teaching dimension", ("goal",), cpsat=True),
    "fixed-set": Kind("fixed-set cost", ("goal",), cpsat=True),
    "star": Kind("star number", ("centre",), cpsat=True),
    "disagreement": Kind("disagreement coefficient", ("radius", "centre")),
    "splitting": Kind("splitting index", ("radius", "tau"), cpsat=True),
    "testing": Kind("testing index", ("radius", "tau"), cpsat=True),
    "covering": Kind("covering number", ("radius",), cpsat=True),
    "packing": Kind("packing number", ("radius",)),
    "budgeted": Kind("budgeted cost", ("delta",)),
    "risk": Kind("least risk ν"),
}
