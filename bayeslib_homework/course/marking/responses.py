"""Read what was handed in, from saved files and from tables."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path

from bayeslib_homework.course import headings
from bayeslib_homework.course.headings import plain, tidy
from bayeslib_homework.course.marking.files import (
    TABLES,
    File,
    Sender,
    find_files,
    sender,
)
from bayeslib_homework.course.marking.review import reference
from bayeslib_homework.course.progress import progress
from bayeslib_homework.course.sheets.saved import Saved, read_saved
from bayeslib_homework.course.tables import read_table, unguarded

# The text of a table's cell or of a program, or that of each of a sheet's fields.
GivenAnswer = str | list[str]


@dataclass(frozen=True, slots=True)
class Response:
    """One saved file or one row of a table, or a file that is neither.

    `ref` depends on the content, so a decision about it survives a new download.
    `table` names the table that a row is from.
    """

    source: str
    ref: str
    id: str = ""
    name: str = ""
    answers: Mapping[str, GivenAnswer] = field(default_factory=dict)
    sender: Sender | None = None
    saved: Saved | None = None
    table: str = ""
    failure: str = ""


def text_of(answer: GivenAnswer) -> str:
    return answer if isinstance(answer, str) else "; ".join(answer)


def is_blank(answer: GivenAnswer) -> bool:
    return not tidy("".join(answer))


def read_responses(
    paths: Sequence[Path],
    skip: Set[Path],
    names: Sequence[str],
    notes: list[str],
    id_column: str | None = None,
    encoding: str | None = None,
) -> Iterator[Response]:
    """Yield the responses to the problems `names`, adding what to tell to `notes`."""
    for file in progress(find_files(paths, skip), "Reading", unit="file"):
        if file.table is None:
            yield _saved(file)
            continue
        try:
            rows, said = _rows(file.table, file.source, names, id_column, encoding)
        except ValueError as error:
            if file.table in paths:
                raise ValueError(f"{file.source}: {error}") from None
            yield _unreadable(file, str(error))
        else:
            notes += [f"{file.source}: {note}" for note in said]
            yield from rows


def _unreadable(file: File, failure: str) -> Response:
    who = sender(file.source)
    ref = reference(file.source.rpartition("/")[2], file.size, who and who.id)
    return Response(file.source, ref, sender=who, failure=failure)


def _saved(file: File) -> Response:
    if file.failure:
        return _unreadable(file, file.failure)
    try:
        saved = read_saved(file.content)
    except ValueError as error:
        if file.source.lower().endswith(TABLES):
            hint = " If it is a table of yours, name it on the command line."
            return _unreadable(file, f"{error}{hint}")
        return _unreadable(file, str(error))
    who = sender(file.source)
    ref = reference(saved.id, saved.fingerprint, saved.answers, who and who.id)
    return Response(file.source, ref, saved.id, saved.name, saved.answers, who, saved)


def _rows(
    path: Path,
    source: str,
    names: Sequence[str],
    id_column: str | None,
    encoding: str | None,
) -> tuple[list[Response], list[str]]:
    table = read_table(path, id_column=id_column, expected=names, encoding=encoding)
    header, notes = table.header, list(table.notes)
    columns = _problem_columns(header, names)
    id_at = headings.id_position(header, id_column)
    name_at = headings.matching(header, headings.FIRST, headings.LAST, headings.FULL)
    used = {id_at, *name_at, *columns.values()}
    if unused := [
        cell or f"column {at + 1}"
        for at, cell in enumerate(header)
        if at not in used and any(tidy(row.cells[at]) for row in table.rows)
    ]:
        notes.append(
            f"Not marked, as no problem is so named: {headings.listed(unused)}"
        )
    responses = []
    for row in table.rows:
        answers = {name: unguarded(row.cells[at]) for name, at in columns.items()}
        # The table that we write has a row for everyone, filled in or not.
        if not all(map(is_blank, answers.values())):
            id_ = tidy(row.cells[id_at])
            name = tidy(" ".join(unguarded(row.cells[at]) for at in name_at))
            ref = reference(id_, {name: tidy(text) for name, text in answers.items()})
            where = f"{source}, row {row.number}"
            responses.append(Response(where, ref, id_, name, answers, table=source))
    if empty := len(table.rows) - len(responses):
        notes.append(f"Rows with no answer, which count as no response: {empty}.")
    return responses, notes


def _problem_columns(header: Sequence[str], names: Sequence[str]) -> dict[str, int]:
    columns = {}
    for name in names:
        found = [at for at, cell in enumerate(header) if plain(cell) == plain(name)]
        if len(found) > 1:
            raise ValueError(f"{len(found)} columns are headed {name!r}; keep one.")
        if found:
            columns[name] = found[0]
    if not columns:
        raise ValueError(
            f"no column is headed by a problem's name ({headings.listed(names)}); the "
            f"columns are {headings.listed(header)[:300]}."
        )
    return columns
