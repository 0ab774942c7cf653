"""Read options: "name=value" strings, which are the same in Python and on the command line."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from graphinfer._arguments import suggestion
from graphinfer.io._receipt import ReadError

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "bar": "|", "none": ""}
#: Each setting with its possible values. None stands for any text.
SETTINGS: dict[str, Collection[str] | None] = {
    "comments": ("yes", "no"),
    "coordinates": ("degrees", "cartesian"),
    "dates": ("day-first", "month-first", "year-first", "excel", "excel-1904"),
    "decimal": (".", ","),
    "directed": ("yes", "no"),
    "encoding": None,
    "header": ("yes", "no"),
    "labels": None,
    "layout": ("edges", "matrix"),
    "repeats": ("sum", "mean", "max"),
    "separator": SEPARATORS,
    "sheet": None,
    "spellings": ("merge", "keep"),
    "thousands": (".", ","),
    "threshold": None,
    "unknown": ("drop", "add"),
}
_SYNONYMS = {"true": "yes", "false": "no"} | {mark: name for name, mark in SEPARATORS.items()}


@dataclass
class Options:
    """The options that apply to one table."""

    table: str
    settings: dict[str, str] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    filters: dict[tuple[str, str], list[str]] = field(default_factory=dict)  # by (verb, column)

    def get(self, name: str) -> str | None:
        return self.settings.get(name)

    def advice(self, *options: str, joint: str = "or") -> str:
        """Spell out options for an error message, ready to be pasted."""
        quoted = f" {joint} ".join(f'"{self.table}.{option}"' for option in options)
        return f"the read option{'s' * (joint == 'and' and len(options) > 1)} {quoted}"


def _setting(name: str, value: str) -> str:
    allowed = SETTINGS[name]
    if allowed is None or (name == "dates" and "%" in value):
        return value
    for spelling in (value.lower().replace("_", "-"), _SYNONYMS.get(value.lower())):
        if spelling is not None and spelling in allowed:
            return spelling
    raise ReadError(
        f"The read option {name!r} must be one of {', '.join(map(repr, allowed))}, "
        f"not {value!r}.{suggestion(value, allowed)}"
    )


def parse(options: Iterable[str], roles: Mapping[str, Collection[str]]) -> dict[str, Options]:
    """Share out the options among tables, given the roles of each table's columns.

    An option that names no table goes to all that it fits. A filter goes to the main table, if
    there is one.
    """
    tables = {table: Options(table) for table in roles}
    given = [options] if isinstance(options, str) else list(map(str, options))
    for option in sorted(given, key=lambda text: "." in text.partition("=")[0]):
        name, _, value = (part.strip() for part in option.partition("="))
        if "=" not in option or not name:
            raise ReadError(f'A read option has the form "name=value", not {option!r}.')
        scope, dot, rest = name.partition(".")
        scoped = bool(dot) and scope.lower() in tables
        name, chosen = (rest, [scope.lower()]) if scoped else (name, list(tables))
        key = name.lower()
        if key in SETTINGS:
            for table in chosen:
                tables[table].settings[key] = _setting(key, value)
        elif owners := [table for table in chosen if key in roles[table]]:
            for table in owners:
                tables[table].columns[key] = value
        elif scoped or "edges" in tables or len(tables) == 1:
            verb, _, column = name.partition(".")
            where = (verb.lower(), column) if verb.lower() in ("keep", "drop") else ("keep", name)
            tables[chosen[0]].filters.setdefault(where, []).append(value)
        else:
            known = [*SETTINGS, *(f"{table}.{role}" for table in roles for role in roles[table])]
            raise ReadError(
                f"There is no read option {name!r}.{suggestion(name, known)} To filter rows, put "
                f'the table ({", ".join(tables)}) first, as in "cases.{option}".'
            )
    return tables
