"""Finds the query that `first` names."""

from gicsolve._model.errors import InputError
from gicsolve._model.instance import Instance, query_index
from gicsolve._model.spelling import option
from gicsolve._text.wording import quoted, some

from .names import Finder, fold


def first_query(instance: Instance, name: str | None) -> int | None:
    """Return the place of the query that must come first, which may be named in any letter case.

    A question of a test that is observed whole stands for that test.
    """
    if name is None:
        return None
    names = [*instance.query_names, *instance._whole_names]
    finder = Finder(names, "test", instance.name)
    if finder.get(name) is None:
        for test in instance.declared_tests:
            questions = [question for question in test.question_names if question in names]
            if questions and fold(test.name) == fold(str(name)):
                cause = f"{quoted(test.name)} is asked in parts; name one of its questions: {some(questions, 8)}"
                raise InputError(cause, place=f"{instance.name}: {option('first')}")
    return query_index(instance, names[finder.one(name, "first")])
