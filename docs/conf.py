"""Settings for Sphinx, which builds the manual: sphinx-build --fail-on-warning docs build/manual"""

import re

import gicsolve
from gicsolve._io.reading import OPTIONS as READING_OPTIONS
from gicsolve._model.options import spell_options
from gicsolve._model.spelling import on_command_line

project = "gicsolve"
release = gicsolve.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_click"]

html_theme = "furo"
html_title = f"gicsolve {release}"
html_show_copyright = False
html_copy_source = False
html_show_search_summary = False  # a browser will not fetch them for a site that is opened from disk
html_static_path = ["manual.css"]
html_css_files = ["manual.css"]
highlight_language = "text"
smartquotes_action = "D"  # dashes only, as a quoted word is often a string to type
myst_heading_anchors = 4  # with GitHub's names, so that a link works in both places

default_role = "literal"
add_module_names = False
autodoc_typehints = "none"
autodoc_member_order = "bysource"
autodoc_class_signature = "separated"
autodoc_default_options = {"exclude-members": "__init__, __new__"}
napoleon_custom_sections = [("Keywords", "params_style")]
napoleon_use_param = False
napoleon_use_ivar = True
napoleon_attr_annotations = False  # they would show the private modules of their types

SAVED_FILE = re.compile(r'^```(\w+) title="([^"]+)"\n', re.MULTILINE)
LISTS_READING_OPTIONS = "describe"  # the one command under which the reference lists them


def caption_files(app, page, source):
    """Show the name above each block that the examples save as a file."""

    def captioned(found):
        language = "json" if found[1] == "json" else "text"
        return f"```{{code-block}} {language}\n:caption: {found[2]}\n\n"

    source[0] = SAVED_FILE.sub(captioned, source[0])


def escape_signs(lines):
    """Keep |C|, h* and --flag from being read as markup. Docstrings and help are plain text, but for backticks."""
    is_example = False
    for number, line in enumerate(lines):
        is_example = line.lstrip().startswith(">>>") or (is_example and bool(line))
        if not is_example and not line.startswith(".. "):
            lines[number] = re.sub(r"(`[^`]*`)|[|*]|-(?=-)", lambda found: found[1] or f"\\{found[0]}", line)


def prepare_docstring(app, kind, name, documented, options, lines):
    if documented is gicsolve.Reading:
        lines += ["", "Keywords:"]
        lines += [f"    {keyword}: {declared.about.help}" for keyword, declared in READING_OPTIONS.items()]
    escape_signs(lines)


def spell_flags(lines):
    spelling = on_command_line.set(True)
    lines[:] = map(spell_options, lines)
    on_command_line.reset(spelling)


def prepare_options(app, context, lines):
    """Leave out the options for reading a table, which most commands share, and point to their one list."""
    shared = [each for each in context.command.params if each.name in {*READING_OPTIONS, "no_name"}]
    takes_all = len(shared) > len(READING_OPTIONS) / 2
    if takes_all and context.command.name != LISTS_READING_OPTIONS:
        flags = {each.opts[0] for each in shared}
        blocks = re.split(r"^(?=\.\. option:: )", "\n".join(lines), flags=re.MULTILINE)
        own_blocks = [block for block in blocks if flags.isdisjoint(block.partition("\n")[0].replace(",", " ").split())]
        lines[:] = "".join(own_blocks).splitlines()
        lines += ["", f"It also takes the options for reading an instance: see `gicsolve {LISTS_READING_OPTIONS}`.", ""]
    spell_flags(lines)
    escape_signs(lines)


def setup(app):
    app.connect("source-read", caption_files)
    app.connect("autodoc-process-docstring", prepare_docstring, priority=400)  # before napoleon adds its own markup
    app.connect("sphinx-click-process-description", lambda app, context, lines: escape_signs(lines))
    app.connect("sphinx-click-process-arguments", lambda app, context, lines: lines.clear())  # the usage shows them
    app.connect("sphinx-click-process-options", prepare_options)
