"""Give points to one student's answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event

from bayeslib_homework.checking.feedback import Feedback
from bayeslib_homework.checking.number_key import NumberKey
from bayeslib_homework.checking.program_key import ProgramKey
from bayeslib_homework.course.ids import Student
from bayeslib_homework.course.marking.matching import counted, versions
from bayeslib_homework.course.marking.responses import (
    GivenAnswer,
    Response,
    is_blank,
    text_of,
)
from bayeslib_homework.course.marking.review import (
    EVERYONE,
    Decision,
    Decisions,
    Doubt,
    reference,
)
from bayeslib_homework.course.marking.running import Limits, run_program
from bayeslib_homework.problems.problem import Problem

PLACES = 4


@dataclass(frozen=True)
class Mark:
    """The result on one problem. `points` is None while it waits for a decision."""

    problem: Problem
    worth: float
    given: GivenAnswer = ""
    feedback: Feedback | None = None
    points: float | None = None
    decision: Decision | None = None
    doubt: Doubt | None = None

    @property
    def status(self) -> str:
        """The checker's status, or "waiting" or "decided" where a person comes in."""
        if self.points is None:
            return "waiting"
        if self.decision and self.decision.verb == "points":
            return "decided"
        return "blank" if self.feedback is None else self.feedback.status

    @property
    def mistake(self) -> str | None:
        return None if self.feedback is None else self.feedback.mistake


@dataclass(frozen=True)
class Script:
    """One student's marks, of which there are none if nothing of theirs counts."""

    student: Student
    marks: list[Mark]
    doubts: list[Doubt]

    @property
    def total(self) -> float | None:
        points = [mark.points for mark in self.marks if mark.points is not None]
        return round(sum(points), PLACES) if points else None


@dataclass(frozen=True)
class Marker:
    points: Mapping[str, float]
    decisions: Decisions
    limits: Limits
    cache: Path
    cancelled: Event = field(default_factory=Event)

    def mark(
        self, student: Student, problems: Sequence[Problem], handed_in: list[Response]
    ) -> Script:
        responses, doubts = counted(student, problems, handed_in, self.decisions)
        # A decision for the whole class gives nothing to those who handed nothing in.
        if not responses and student.id not in self.decisions.regraded:
            return Script(student, [], doubts)
        marks = [self._mark(student, problem, responses) for problem in problems]
        return Script(student, marks, doubts + [m.doubt for m in marks if m.doubt])

    def _mark(
        self, student: Student, problem: Problem, responses: list[Response]
    ) -> Mark:
        name = problem.name
        found = versions(responses, name)
        asked = not responses or any(name in r.answers for r in responses)
        ref = reference(sorted(found) if asked else None)
        decision = self.decisions.on_answer(student.id, name, ref)
        mark = Mark(problem, self.points[name], decision=decision)
        verb = decision.verb if decision else ""
        response = next(iter(found.values())) if len(found) == 1 else None
        if response:
            mark = replace(mark, given=response.answers[name])
        given = decision.value if decision and verb == "read" else mark.given
        reason = ""
        if is_blank(given) or _is_starter(problem, given):
            # With rival answers, the rows about the duplicates ask the question.
            mark = replace(mark, points=None if len(found) > 1 else 0.0)
            reason = "" if asked else "no column"
        else:
            feedback, reason = self._check(problem, given)
            earned = mark.worth * sum(feedback.parts) / len(feedback.parts)
            mark = replace(mark, feedback=feedback, points=round(earned, PLACES))
        if decision and verb == "points":
            return replace(mark, points=float(decision.value))
        if not reason or verb == "accept":
            return mark
        who = student if asked else Student(EVERYONE, "")
        source = response.source if response else ""
        detail = _detail(mark, reason)
        doubt = Doubt(who, reason, detail, source, ref, name, text_of(given))
        # A program that fails has its verdict, which stands unless a person changes it.
        stands = reason.startswith("program")
        return replace(mark, points=mark.points if stands else None, doubt=doubt)

    def _check(self, problem: Problem, given: GivenAnswer) -> tuple[Feedback, str]:
        """Return the verdict, and any reason for a person to look at it."""
        key = problem._key
        if isinstance(key, ProgramKey):
            source = given if isinstance(given, str) else "\n".join(given)
            run = run_program(key, source, self.limits, self.cache, self.cancelled)
            if run.imports_ours:
                return run.feedback, "imports bayeslib"
            return run.feedback, f"program: {run.fault}" if run.fault else ""
        feedback = _check_numbers(key, given)
        return feedback, "unreadable answer" if feedback.status == "unreadable" else ""


def _is_starter(problem: Problem, given: GivenAnswer) -> bool:
    return text_of(given).split() == (problem.starter or "").split()


def _check_numbers(key: NumberKey, given: GivenAnswer) -> Feedback:
    """Check a cell, or a sheet's fields, of which some may have been left empty."""
    if isinstance(given, str) or len(given) == 1:
        # In a spreadsheet, an apostrophe keeps 7/9 from becoming a date.
        return key.check(text_of(given).strip().removeprefix("'"))
    whole = key.check(given)
    if whole.status != "unreadable" or len(given) != key.answer.size:
        return whole
    # A field that is right by itself earns its share, whatever is in the others.
    parts = []
    for at, text in enumerate(given):
        alone = [text if other == at else "" for other in range(len(given))]
        parts.append(key.check(alone).parts[at])
    return replace(whole, parts=tuple(parts))


def _detail(mark: Mark, reason: str) -> str:
    choices = f"Decide: points (0 to {mark.worth:g})"
    if mark.feedback is None:
        return (
            "Some responses have no column or field for this problem. Head the column "
            f"with its name. Or {choices.lower()}, accept (as blank)."
        )
    said = mark.feedback.message[-350:].rstrip(".")
    if reason == "unreadable answer":
        choices += ", read ANSWER"
    elif reason == "imports bayeslib":
        said = f"It imports bayeslib, which holds the answers. {said}"
    return f"{said}. {choices}, accept ({mark.points:g})."
