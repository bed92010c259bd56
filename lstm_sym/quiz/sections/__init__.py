"""A blueprint's sections, checked and turned into requests."""

from pathlib import Path
from typing import Any

from lstm_sym.errors import unknown
from lstm_sym.files import checked
from lstm_sym.quiz.blueprint import Blueprint
from lstm_sym.quiz.planning import Request
from lstm_sym.quiz.sections.generated import GeneratedSection, generated_request
from lstm_sym.quiz.sections.pools import PoolSection, pool_request
from lstm_sym.quiz.sections.questions import QuestionSection, question_request
from lstm_sym.quiz.sections.worked import CalculationSection, ProblemSection, calculation_request, problem_request


def request_of(table: object, folder: Path, overrides: dict[str, Any], exam: Blueprint) -> Request:
    """Checks one [[section]] of a blueprint, and turns it into a request for the planner.

    Its paths are relative to `folder`. `overrides` are options, which take the place of a generated section's keys.
    """
    if isinstance(table, dict):
        if "pool" in table or "pick" in table:
            return pool_request(checked(table, PoolSection), folder)
        if "question" in table:
            return question_request(checked(table, QuestionSection), folder)
        if "problem" in table:
            return problem_request(checked(table, ProblemSection), folder, exam.notation)
        if "steps" in table or "given" in table:
            return calculation_request(checked(table, CalculationSection), exam.decimals)
        for key in table:
            if key not in GeneratedSection.__struct_fields__:
                raise unknown("key", key, [*GeneratedSection.__struct_fields__, "question", "pool", "problem", "steps"])
        table = table | overrides
    # A cell file that an option names is relative to the current folder.
    return generated_request(checked(table, GeneratedSection), Path() if "cell" in overrides else folder)
