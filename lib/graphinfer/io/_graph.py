"""`read_graph`: tell a file's format, add the node table, and build the graph."""

import re
from collections.abc import Iterable
from os.path import splitext

import networkx as nx
import numpy as np

from graphinfer._arguments import choice, some
from graphinfer.io import _files, _labels, _text, _workbooks
from graphinfer.io._files import FilePath
from graphinfer.io._graphml import read_graphml
from graphinfer.io._grid import Grid
from graphinfer.io._headers import find_header, plain
from graphinfer.io._layouts import EDGES, read_grid
from graphinfer.io._nodes import NODES, read_nodes
from graphinfer.io._options import Options, parse
from graphinfer.io._pajek import read_pajek
from graphinfer.io._receipt import Ledger, ReadError, receipt
from graphinfer.io._ties import Ties, build, simplify

_FOREIGN = r"\.(gml|gexf|gdf|dot|gv|dl|json|mtx|adjlist|npy|npz|mat|rds|rda|rdata|pkl|parquet|pdf)"
# What ends a line of networkx's write_edgelist: the separator, then a dict of the edge's data.
_EDGE_DICT = re.compile(
    r"([ \t,;])\{(?=['}])(?:.*'weight': (?:np\.\w+\()?([^,)}]*))?.*\}$", re.MULTILINE
)
_NODE_SHEETS = "nodes? nodelist nodetable vertices vertex (node)?attributes actors people"


def read_graph(
    path: FilePath,
    nodes: FilePath | None = None,
    *,
    directed: bool | None = None,
    weighted: bool = True,
    options: Iterable[str] = (),
) -> nx.Graph:
    """Read a network from an edge list, an adjacency matrix, GraphML or Pajek.

    Ids are text, so ``007``, ``7`` and ``NA`` are three nodes. Repeated ties are merged, and
    self-loops and zero weights are dropped. ``G.graph["receipt"]`` is the `Receipt` of all this.

    Parameters
    ----------
    path : path
        The network. A table may be delimited text, gzipped or not, or a workbook.
    nodes : path, optional
        A table of every node, which keeps the isolated ones and gives the nodes their order. Its
        other columns become attributes: ``int``, ``float`` or ``str``, and absent where blank. A
        workbook's sheet named "nodes" is used without being asked for.
    directed : bool, optional
        By default, GraphML and Pajek are as they declare, a matrix is directed unless it is
        symmetric, and an edge list is undirected.
    weighted : bool
        If False, weights only decide which ties exist, and the edges carry none.
    options : list of str
        Read options, such as ``["source=Origin", "threshold=0.5"]``. The guide to files lists
        them. The option ``directed`` overrides the argument.

    Returns
    -------
    networkx.Graph or networkx.DiGraph

    Raises
    ------
    ReadError
        If a file is faulty or ambiguous, or holds more than 250 MB, 5 million rows or 30 million
        cells.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "ties.csv")
    ...     _ = path.write_text("From;To;Weight\\n007;7;1,5\\n7;NA;2\\n")
    ...     G = read_graph(path)
    >>> list(G.edges(data="weight"))
    [('007', '7', 1.5), ('7', 'NA', 2.0)]
    """
    choice("directed", directed, (None, True, False))
    choice("weighted", weighted, (True, False))
    tables = parse(options, {"edges": EDGES.names, "nodes": NODES.names})
    for_edges, for_nodes = tables["edges"], tables["nodes"]
    if directed is not None:
        for_edges.settings.setdefault("directed", "yes" if directed else "no")
    if for_nodes.get("sheet") == for_edges.get("sheet"):  # A bare sheet= means the edges' sheet.
        for_nodes.settings.pop("sheet", None)

    ties, node_grid = _read_ties(path, for_edges, for_nodes)
    if nodes is not None:
        ledger, raw = _files.load(nodes)
        # One column of names with spaces in them must not be split at the spaces.
        whole = ".csv" in ledger.name.lower() or (" " in "".join(ties.ids) and b'"' not in raw)
        grids = _files.grids_of(ledger, raw, for_nodes, spaces=not whole)
        node_grid = _workbooks.pick(ledger, grids, for_nodes, _holds_nodes)
    if node_grid is not None:
        _add_nodes(ties, node_grid, for_edges, for_nodes)
    elif for_nodes.filters:
        raise ReadError("A read option filters the nodes, but there is no node table. Give one.")
    elif not ties.lists_nodes:
        ties.ends, ties.ids = _labels.unify(ties.ends, ties.ids, ties.lines, ties.ledger, for_edges)
        ties.ledger.note("no node table, so isolated nodes cannot be known")
    if not ties.ids:
        raise ties.ledger.error("there are no nodes and no ties in it. Export it again.")

    wanted = {"yes": True, "no": False, None: ties.directed}[for_edges.get("directed")]
    if ties.directed and not wanted:
        ties.ledger.note("direction dropped: a tie in either direction links a pair")
    ties.directed = wanted
    simplify(ties, for_edges, weighted=weighted)
    kind = "directed" if ties.directed else "undirected"
    alone = len(ties.ids) - np.count_nonzero(np.bincount(ties.ends.ravel()))
    among = f"among {len(ties.ids):,} nodes" + (f", {alone:,} of them isolated" if alone else "")
    ties.ledger.count(len(ties.ends), f"used as {kind} edges {among}")
    graph = build(ties)
    graph.graph["receipt"] = receipt(ties.ledger, *([node_grid.ledger] if node_grid else []))
    return graph


def _holds_nodes(grid: Grid) -> bool:
    return bool(re.fullmatch(_NODE_SHEETS.replace(" ", "|"), plain(grid.sheet)))


def _read_ties(path: FilePath, options: Options, for_nodes: Options) -> tuple[Ties, Grid | None]:
    """Return a file's ties, and its sheet of nodes if it has one."""
    ledger, raw = _files.load(path)
    if re.fullmatch(_FOREIGN, suffix := splitext(ledger.name.lower().removesuffix(".gz"))[1]):
        raise ledger.error(
            f"{suffix} files are not read. Save the network as an edge list, an adjacency matrix, "
            "GraphML or Pajek."
        )
    if _workbooks.is_workbook(raw):
        return _read_workbook(ledger, _workbooks.sheets(ledger, raw), options, for_nodes)
    if re.search(rb"<\?xml |<graphml", raw[:1000].replace(b"\0", b"")):
        _refuse_filters(ledger, options)
        return read_graphml(ledger, raw, options, options.get("labels")), None
    text = _text.decode(ledger, raw, options)
    top = text[:10_000]
    if "*" in top and re.search(r"^\s*\*vertices\b", top, re.IGNORECASE | re.MULTILINE):
        _refuse_filters(ledger, options)
        return read_pajek(ledger, text), None
    if "{" in top and (found := _EDGE_DICT.search(top)):
        weight = rf"{found[1]}\2" if "'weight':" in text else ""
        text = _EDGE_DICT.sub(weight, text)
    return read_grid(_text.text_grid(ledger, text, options), options), None


def _refuse_filters(ledger: Ledger, options: Options) -> None:
    for _, name in options.filters:
        raise ledger.error(f"{name!r} is no read option for this format. Remove it.")


def _read_workbook(
    ledger: Ledger, grids: list[Grid], options: Options, for_nodes: Options
) -> tuple[Ties, Grid | None]:
    node_grid = None
    if len(grids) > 1 and (for_nodes.get("sheet") or any(map(_holds_nodes, grids))):
        node_grid = _workbooks.pick(ledger, grids, for_nodes, _holds_nodes)
    others = [grid for grid in grids if grid is not node_grid]
    edge_grid = _workbooks.pick(
        ledger,
        others,
        options,
        lambda grid: plain(grid.sheet) in ("edges", "edgelist", "links", "ties", "matrix"),
        lambda grid: find_header(grid, EDGES, options) is not None,
        lambda grid: grid.codes.shape[1] > 1,
    )
    if unread := [grid.sheet for grid in others if grid is not edge_grid]:
        edge_grid.ledger.note(f"sheets not read: {some(unread)}")
    return read_grid(edge_grid, options), node_grid


def _add_nodes(ties: Ties, grid: Grid, for_edges: Options, for_nodes: Options) -> None:
    """Put the ties on the nodes of a node table, in its order."""
    nodes = read_nodes(grid, for_nodes, set(ties.ids))
    ids = list(nodes)
    if not ties.labelled and set(ids) != set(ties.ids):
        if len(ids) != len(ties.ids):
            raise grid.ledger.error(
                f"it lists {len(ids):,} nodes, but the matrix has {len(ties.ids):,} rows and no "
                "labels. List one node for each row, in the same order."
            )
        ties.ids = list(ids)
        ties.ledger.note(f"rows labelled in the order of {grid.ledger.name}")
    position = _labels.match(
        ties.ends, ties.ids, ids, grid.ledger.name, ties.lines, ties.ledger, for_edges
    )
    attributes = [nodes.get(node, {}) for node in ids]
    for at, own in zip(position, ties.attributes, strict=False):
        if at >= 0:
            attributes[at] = own | attributes[at]
    ties.ids, ties.ends, ties.attributes = ids, position[ties.ends], attributes
    ties.drop((ties.ends < 0).any(axis=1), "dropped: an end is not in the node table")
