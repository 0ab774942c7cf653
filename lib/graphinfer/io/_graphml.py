"""GraphML, read as a stream so that an error can name its line.

networkx's reader leaves out default values, makes up a node for an edge's mistyped end, merges
nodes that share an id, and refuses arcs and edges in one file.
"""

import re
from typing import Any
from xml.parsers import expat

from graphinfer._arguments import some
from graphinfer.io._grid import clean
from graphinfer.io._options import Options
from graphinfer.io._receipt import Ledger
from graphinfer.io._ties import Ties, from_records, weight_of

_TYPES = {"int": int, "integer": int, "long": int, "float": float, "double": float}
Element = tuple[dict[str, str], dict[str, str], int]  # its XML attributes, its data, its line


def _elements(raw: bytes) -> dict[str, list[Element]]:
    """Return the elements that matter. Data belong to the key, node or edge that opened last."""
    found: dict[str, list[Element]] = {t: [] for t in ("key", "graph", "node", "edge", "hyperedge")}
    data: dict[str, str] = {}
    text: list[str] = []
    key, parser = "", expat.ParserCreate()

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal data, key
        text.clear()
        if tag == "data":
            key = attributes.get("key", "")
        elif tag in found:
            found[tag].append((attributes, data := {}, parser.CurrentLineNumber))

    def end(tag: str) -> None:
        nonlocal data
        if tag in ("data", "default", "y:NodeLabel"):
            if value := "".join(text).strip():
                data.setdefault(key if tag == "data" else tag, value)
        elif tag in found:
            data = {}
        text.clear()

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.buffer_text = text.append, True
    parser.Parse(raw, True)
    return found


def _keys(keys: list[Element], kind: str) -> dict[str, tuple[str, str, str | None]]:
    """Return the name, type and default of each key that nodes or edges may use."""
    return {
        key.get("id", ""): (key["attr.name"], key.get("attr.type", ""), data.get("default"))
        for key, data, _ in keys
        if "attr.name" in key and key.get("for", "all") in (kind, "all")
    }


def read_graphml(ledger: Ledger, raw: bytes, options: Options, id_key: str | None) -> Ties:
    try:
        found = _elements(raw)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise ledger.error(f"the XML is broken ({error}). Export it again.") from None
    if len(found["graph"]) != 1 or found["hyperedge"]:
        raise ledger.error(
            "expected GraphML with one graph, and no groups or hyperedges. "
            "Export the network flat, or as an edge list."
        )
    position: dict[str | None, int] = {}
    cleaned: dict[str, None] = {}
    for node, _, line in found["node"]:
        if not (id_ := clean(node.get("id", ""))) or id_ in cleaned:
            raise ledger.error(f"the id {id_!r} is blank or used twice. Correct it.", line)
        position[node["id"]], cleaned[id_] = len(position), None
    attributes = _attributes(ledger, found)
    ids = _names(ledger, list(cleaned), attributes, id_key)

    keys, wanted = _keys(found["key"], "edge"), options.columns.get("weight", "weight")
    weights = [key for key in keys if keys[key][0].lower() == wanted.lower()]
    others = [keys[key][0] for key in keys if key not in weights]
    if not weights and wanted.lower() not in ("weight", "none"):
        raise ledger.error(f"the edges have no attribute {wanted!r}. They have: {some(others)}.")
    if others:
        ledger.note(f"edge attributes not used: {some(others)}")
    default = next((keys[key][2] for key in weights), None) or "1"
    arcs = "true" if found["graph"][0][0].get("edgedefault") == "directed" else "false"
    records = []
    for edge, data, line in found["edge"]:
        text = default
        for key in weights:  # networkx has one key for whole weights and another for fractions.
            text = data.get(key, text)
        try:
            u, v = position[edge.get("source")], position[edge.get("target")]
        except KeyError as error:
            raise ledger.error(
                f"an edge ends at {error}, which is no node. Add it.", line
            ) from None
        arc = edge.get("directed", arcs) in ("true", "1")
        records.append((u, v, weight_of(text, ledger, line), line, arc))
    ties = from_records(ledger, ids, records)
    ties.attributes = attributes
    return ties


def _attributes(ledger: Ledger, found: dict[str, list[Element]]) -> list[dict[str, Any]]:
    keys = _keys(found["key"], "node") | {"y:NodeLabel": ("label", "string", None)}
    defaults = {key: default for key, (_, _, default) in keys.items() if default}
    nodes: list[dict[str, Any]] = []
    for _, data, line in found["node"]:
        nodes.append({})
        for key, text in (defaults | data).items():
            if key in keys:
                name, kind, _ = keys[key]
                try:
                    value = (
                        text.lower() in ("true", "1")
                        if kind == "boolean"
                        else _TYPES.get(kind, clean)(text)
                    )
                except ValueError:
                    problem = f"{text!r} is no {kind}, as {name!r} should be. Correct it."
                    raise ledger.error(problem, line) from None
                if value == value:  # igraph writes NaN for a missing value.
                    nodes[-1][name] = value
    return nodes


def _names(
    ledger: Ledger, ids: list[str], attributes: list[dict[str, Any]], id_key: str | None
) -> list[str]:
    """Return the ids. igraph and yEd number nodes n0, n1, ... and keep their names apart."""
    numbered = all(re.fullmatch(r"n\d+", id_) for id_ in ids)
    for key in [id_key] if id_key else ["name", "label", "id"] * numbered:
        values = (data.get(key, "") for data in attributes)
        names = [f"{value:.15g}" if isinstance(value, float) else str(value) for value in values]
        if all(names) and len(set(names)) == len(names):
            ledger.note(f"ids taken from the attribute {key!r}")
            return names
    if id_key and id_key.lower() != "none":
        raise ledger.error(f"the attribute {id_key!r} does not give each node an id of its own.")
    return ids
