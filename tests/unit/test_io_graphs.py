"""read_graph on the forms that people and programs write."""

import gc
import gzip
import re
import zipfile

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest

import graphinfer as gi
from graphinfer.io import ReadError


@pytest.fixture(params=["short", "long"])
def save(tmp_path, request, monkeypatch):
    """Save a file. Each test runs twice, once with its text split as a long file's would be."""
    if request.param == "long":
        monkeypatch.setattr("graphinfer.io._text.SHORT", 0)

    def save(content, name="edges.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def ties(G):
    return {(u, v): w for u, v, w in G.edges(data="weight")}


def same(G, H):
    return G.is_directed() == H.is_directed() and dict(G.adjacency()) == dict(H.adjacency())


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "text",
    [
        "FROM ,TO ,Weight (kg)\na,b,1.5\nb,c,2",
        "weight,target,source\r1.5,b,a\r2,c,b\r",
        "sep=;\nsource;target;weight\na;b;1,5\n\n  \nb;c;2\n;;\n",
        'source,target,weight\na,b,"1,5"\nb,c,2\n',
        "source|target|weight|\na|b|1.5|\nb|c|2|\n",
        "```csv\nsource,target,weight\n,,kg\na,b,15e-1\nb,c,２\n```\n",
        "% KONECT\n  a   b\t1.5 # first\n#second\nb c 2\n",
        "#target,source,weight\nb,a,1.5\nc,b,2\n",
        "Exported by,Ann\nDate,today\n\nsource,target,weight\na,b,1.5\nb,c,2\nTotal,,3.5\n",
        "source,target,weight\na,b,1.5\nsource,target,weight\nb,c,2\nSource: our survey\n",
        '"from" "to" "weight"\n"1" "a" "b" 1.5\n"2" "b" "c" 2\n',
        ",source,target,weight\n0,a,b,1.5\n1,b,c,2\n",
        "sender,to,weight\na,b,1.5\nb,c,2\n",
        "Giver,Taker,Strength\na,b,1.5\nb,c,2\n",
        "source,from,to,weight\nsurvey,a,b,1.5\nsurvey,b,c,2\n",
        "Source,Target,Type,Id,Label,Weight\na,b,Undirected,0,,1.5\nb,c,Undirected,1,,2\n",
        "My title\na,b,1.5\nb,c,2\n",
        "a b {'weight': 1.5, 'colour': 'red'}\nb c {'weight': np.float64(2.0)}\n",
        "a,b,{'weight': 1.5}\nb,c,{'weight': 2}\n",
        "a\tb\t{'weight': 1.5}\nb\tc\t{'weight': 2}\n",
        "Ties, as of 3 May, 2021\nfrom to w\na b 1.5\nb c 2\n",
        "Ties of 1,200 pupils\nfrom to w\na b 1.5\nb c 2\n",
        "from to w\na b 1,5\nb c 2,0\n",
        "Title\n" * 9 + "from;to;w\na;b;1,5\nb;c;2",
        ",C,B,A\na,0,1.5,0\nb,2,0,1.5\nc,0,2,0\n",
        ",a,b,c\na,,,\nb,1.5,,\nc,0,2,\n",
        "id;a;b;c\na;-;1,5;0\nb;1,5;-;2\nc;0;2;-\n",
        "Title\n,a,b,c,Total\na,0,1.5,0,1.5\nb,1.5,0,2,3.5\nc,0,2,0,2\nTotal,1.5,3.5,2,7\n",
        '"a" "b" "c"\n"a" 0 1.5 0\n"b" 1.5 0 2\n"c" 0 2 0\n',
        "a,0,1.5,0\nb,1.5,0,2\nc,0,2,0\n",
        '% note\n*Network x\n*vertices 3\n1 a 0.1 0.2\n2 "b"\n3 c\n*edges\n1 2 1.5 c Blue\n2 3 2\n',
    ],
)
def test_spellings_of_one_graph(save, text):
    G = gi.read_graph(save(text))
    assert (list(G), G.is_directed()) == (["a", "b", "c"], False)
    assert ties(G) == {("a", "b"): 1.5, ("b", "c"): 2}


@pytest.mark.parametrize(
    ("text", "message", "options", "expected"),
    [
        (
            "giver,taker\na,b\nb,c\n",
            "line 1.*header or data",
            ["header=yes"],
            {"ab": None, "bc": None},
        ),
        ("x,y\na,b\n", "header or data", ["header=no"], {"xy": None, "ab": None}),
        ("u,v\nv,w\nw,u\n", "header or data", ["header=no"], {"uv": None, "vw": None, "uw": None}),
        (
            "from,to\nb,a\nA,c\n",
            "line 3.*'A' and 'a'",
            ["spellings=merge"],
            {"ba": None, "ac": None},
        ),
        ("from,to\n1,2\n2.0,3\n", "'2.0' and '2'", ["spellings=merge"], {"12": None, "23": None}),
        ("from,to\na,A\n", "letter case", ["spellings=keep"], {"aA": None}),
        ("from,to,friend\na,b,1\na,c,0\n", "'friend'", ["weight=friend"], {"ab": 1}),
        ("from,to,w\na,b,?\n", "line 2.*missing value", ["weight=none"], {"ab": None}),
        ("from;to;w\na;b;1.200\n", "1200.*1.2,", ["thousands=."], {"ab": 1200}),
        ("from;to;w\na;b;1,200\n", "1200.*1.2,", ["decimal=,"], {"ab": 1.2}),
        ("a,b,1\nb,a,4\n", "line 2.*weight 4 here", ["repeats=sum"], {"ab": 5}),
        ("a,b,1\na,b,4\n", "repeats=mean", ["repeats=mean"], {"ab": 2.5}),
        ("a,b,4\na,b,1\nb,c,3\n", "repeats=max", ["repeats=max"], {"ab": 4, "bc": 3}),
        (
            "1 2 0,5\n2 3 1,5\n",
            "spaces or at the comma",
            ["separator=space"],
            {"12": 0.5, "23": 1.5},
        ),
        ('"a"  "b"  1,5 \n', "spaces or at the comma", ["separator=space"], {"ab": 1.5}),
        ("1\t2 3\n2\t3 4\n", "spaces or at the tab", ["separator=space"], {"12": 3, "23": 4}),
        ("a,b,-1\nb,c,0.5\nc,d,2\n", "line 1.*negative", ["threshold=0.5"], {"cd": 2}),
        (
            "1 2 5 99\n2 3 6 99\n",
            "no source column",
            ["source=1", "target=2", "weight=3"],
            {"12": 5, "23": 6},
        ),
        ("p,q,r\nb,a,x\n", "header or data", ["source=q", "target=p"], {"ab": None}),
        ("from,to,kind\na,b,x\nc,,y\n", "line 3.*target missing", ["kind=X"], {"ab": None}),
        (
            "0 1 1\n1 0 0\n1 0 0\n",
            "edge list or an adjacency",
            ["layout=matrix"],
            {"12": None, "13": None},
        ),
        ("1 .5\n.5 1\n", "edge list or an adjacency", ["layout=matrix"], {"12": 0.5}),
    ],
)
def test_ambiguity_is_refused_and_an_option_settles_it(save, text, message, options, expected):
    with pytest.raises(ReadError, match=message):
        gi.read_graph(save(text))
    G = gi.read_graph(save(text), options=options)
    assert {u + v: w for (u, v), w in ties(G).items()} == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from,to,w\na,b,1\nb,c,1,5\n", "line 3.*more cells"),
        ("from,to\n" + "a,b\n" * 99 + "a,b,c,d,e\n", "line 101: the row .*more"),
        ('from,to\na,b\n"b,c\nc,d\n', "line 3.*never closed"),
        ('from,to\n"a,b\nb,"c\nc,d\n', "line 2"),
        ('# x\n\nfrom,to,w,note\na,b,1,"two\nlines"\nb,c,x,\n', "line 6: 'x'"),
        ("1 2 3\n  \n\n# x\n2 3 y\n", "line 5: 'y'"),
        ("a,b,c,name\n0,1,0,a\n1,0,1,b\n0,1,0,c\n", "labels in the last column"),
        ("0 1 0 a\n1 0 1 b\n0 1 0 c\n", "labels in the last column"),
        ("from,to,w\na,b,inf\n", "line 2.*not a number"),
        ("from,to,w\na,b,1_0\n", "line 2.*not a number"),
        ("from;to;w\na;b;1,5\nb;c;2,5\nc;d;3.5\n", "line 4: '3.5'"),
        ("Gene1,Gene2\nGene7,Gene9\n", "header or data"),
        ("hub,1\n1,2\n", "header or data"),
        ("from,to\na,2.76123E+14\n", "line 2.*rounded"),
        ("from,to\na,#N/A\n", "line 2.*#N/A"),
        ("from,to,to\na,b,c\n", "could each be the target"),
        ("from,to\n", "no nodes"),
        ("just some words\n", "not a number"),
        (",a,b,c\na,0,1,1\nb,1,0,NA\nc,1,1,0\n", "line 3.*'NA' between 'b' and 'c'"),
        (",a,b,x\na,0,1,1\nb,1,0,1\nc,1,1,0\n", "different labels: 'c', 'x'"),
        ("*Vertices 2\n*Edges\n1 3\n", "line 3: '3' is not a vertex"),
        ("*Vertices 2\n1 a\n2 a\n", "labelled 'a'"),
        (",a,b,c\na,0,x,1\nb,1,0,1\nc,1,1,0\n", "line 2.*'x' between 'a' and 'b'"),
        ("from,to\nOak Tree Farm,a\nOak Tree Farm,\n", "line 3.*target missing"),
        (",a,b,c,note\na,0,1,1,x\nb,1,0,1,y\nc,1,1,0,z\n", "3 rows and 4 columns"),
        ("*Vertices 3\n*Matrix\n0 1 0\n1 0 1\n", "2 of its 3 rows"),
        ("*Vertices 999999999\n", "limit"),
        (
            "<graphml><graph>\n<node id='a'/>\n<edge source='a' target='b'/></graph></graphml>",
            "line 3.*'b'",
        ),
        ("<graphml>\n<graph></graphml>", "broken.*line 2"),
        (b"\x1f\x8bnot gzip", "cannot be opened"),
        (b"PK\x03\x04not a workbook", "not a workbook"),
        (b"\x81\x8d\x8f\x90" * 9, "encoding=NAME"),
    ],
)
def test_faults_are_named(save, text, message):
    with pytest.raises(ReadError, match=f"edges.csv.*{message}"):
        gi.read_graph(save(text))


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("treshold=1", "Did you mean 'threshold'"),
        ("source=Form", "Did you mean 'from'"),
        ("repeats=add", "must be one of"),
        ("threshold=high", "must be a number"),
        ("threshold=1", "no weights"),
        ("directed", "name=value"),
        ("from=z", "no row has 'z'"),
        ("nodes.team=a", "no node table"),
    ],
)
def test_bad_options(save, option, message):
    with pytest.raises(ReadError, match=message):
        gi.read_graph(save("from,to\na,b\n"), options=[option])


def test_data_that_look_like_a_header_or_a_comment(save):
    assert gi.read_graph(save("g h\nh i\ni j\nj k\n")).number_of_edges() == 4
    assert gi.read_graph(save("i j 1\nj k 2\nk l 3\n")).number_of_edges() == 3
    assert list(gi.read_graph(save("from,to\n#a,#b\n%c,#a\n"))) == ["#a", "#b", "%c"]
    assert gi.read_graph(save("from,to\nsum,a\na,b\nTotal,a\n")).number_of_edges() == 3
    assert gi.read_graph(save("P7,P2\nP3,P4\n")).number_of_edges() == 2
    assert gi.read_graph(save("# tags\n#a #b\nc #a\n#b d\n")).number_of_edges() == 3


@pytest.mark.parametrize(
    "name", ["脊勒涤婪", "Мати", "Zoë", "Ÿ", "é" * 15 + "x", "x" * 500, "=1+1"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_late_id_arrives_whole(save, name, encoding):
    text = "from,to\n" + "a,b\n" * 70 + f"b,{name}\n{name}y,a\n"
    assert list(gi.read_graph(save(text.encode(encoding)))) == ["a", "b", name, name + "y"]


def test_encodings_and_invisible_differences(save):
    path = save("from,to\nМати,Пим\n".encode("cp1251"))
    assert list(gi.read_graph(path, options=["encoding=cp1251"])) == ["Мати", "Пим"]
    assert len(gi.read_graph(save("from,to\n\u00e9,b\ne\u0301,b\u00a0\n"))) == 2


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_round_trip_through_other_writers(tmp_path, seed, directed):
    rng = np.random.default_rng(seed)
    G = nx.gnm_random_graph(25, 140, seed, directed)
    # Ids of many lengths, which share their first 8 or 16 bytes.
    G = nx.relabel_nodes(G, {i: "n" * int(rng.integers(20)) + f"x{i}" for i in G})
    nx.set_edge_attributes(G, {edge: rng.uniform(0.1, 9) for edge in G.edges}, "weight")
    writers = {
        "a.txt": nx.write_edgelist,
        "b.txt.gz": nx.write_weighted_edgelist,
        "c.graphml": nx.write_graphml,
        "d.net": nx.write_pajek,
        "e.csv": lambda G, path: nx.to_pandas_edgelist(G).to_csv(path, sep=";", decimal=","),
        "f.tsv": lambda G, path: nx.to_pandas_adjacency(G).to_csv(path, sep="\t"),
    }
    for name, write in writers.items():
        write(G, tmp_path / name)
        H = gi.read_graph(tmp_path / name, directed=directed if name[0] in "abe" else None)
        assert same(G, H), name
        u, v = next(iter(H.edges))
        assert H[u][v] is (H.pred if directed else H.adj)[v][u]
        assert not directed or dict(H.pred) == dict(G.pred)
    np.savetxt(tmp_path / "g.txt", nx.to_numpy_array(G))
    (tmp_path / "nodes.csv").write_text("id\n" + "\n".join(G))
    assert same(G, gi.read_graph(tmp_path / "g.txt", tmp_path / "nodes.csv"))
    assert gc.isenabled()


def test_a_long_edge_list_agrees_with_networkx(tmp_path):
    G = nx.relabel_nodes(nx.gnm_random_graph(500, 5000, seed=1), "node-{}".format)
    nx.set_edge_attributes(G, {edge: i + 0.5 for i, edge in enumerate(G.edges)}, "weight")
    nx.write_weighted_edgelist(G, path := tmp_path / "edges.txt")
    assert same(gi.read_graph(path), nx.read_weighted_edgelist(path))


def test_matrices_with_numbers_for_labels(tmp_path, save):
    A = nx.to_numpy_array(nx.path_graph(5), dtype=int)
    for index in (True, False):
        pd.DataFrame(A).to_csv(tmp_path / "m.csv", index=index)
        assert list(gi.read_graph(tmp_path / "m.csv").edges) == list(
            zip("0123", "1234", strict=True)
        )
    from_r = '"","V1","V2","V3"\n"1",0,1,0\n"2",1,0,1\n"3",0,1,0\n'
    assert list(gi.read_graph(save(from_r)).edges) == [("1", "2"), ("2", "3")]


@pytest.mark.parametrize("form", ["gi|{}", "a;{}", "({0},{0})"])
def test_ids_may_hold_another_separator(save, form):
    pairs = [(form.format(i), form.format(i + 1)) for i in range(4)]
    assert list(gi.read_graph(save("\n".join(map("\t".join, pairs)))).edges) == pairs
    spaced = save("source target\n" + "\n".join(map(" ".join, pairs)))
    with pytest.raises(ReadError, match="split at the spaces or at the"):
        gi.read_graph(spaced)
    assert list(gi.read_graph(spaced, options=["separator=space"]).edges) == pairs


@pytest.mark.parametrize("text", ["a,b\nSource: survey, 2020\n", "a b 1\nNote: wave 2\nNote: ok"])
def test_a_footnote_that_the_separator_splits_is_no_tie(save, text):
    G = gi.read_graph(save(text), options=["header=no"])
    assert list(G) == ["a", "b"]
    assert "notes under the table" in str(G.graph["receipt"])


def test_direction_and_weights_can_be_dropped(save):
    path = save(",a,b,c\na,0,2,0\nb,5,0,0\nc,0,1,0\n")
    assert ties(gi.read_graph(path)) == {("a", "b"): 2, ("b", "a"): 5, ("c", "b"): 1}
    G = gi.read_graph(path, directed=False, weighted=False)
    assert list(G.edges(data=True)) == [("a", "b", {}), ("b", "c", {})]
    assert gi.read_graph(save(",a,b\na,0,1\nb,1,0\n"), directed=True).number_of_edges() == 2


def test_dense_weights_need_a_threshold_before_they_are_dropped(tmp_path):
    np.savetxt(path := tmp_path / "m.txt", np.add.outer(range(5), range(5)))
    with pytest.raises(ReadError, match="every pair has a weight"):
        gi.read_graph(path, weighted=False)
    assert gi.read_graph(path, weighted=False, options=["threshold=5"]).number_of_edges() == 2


def test_pajek_lists_and_mixed_sections(save):
    G = gi.read_graph(save("*Vertices 4\r\n*Arcslist\r\n1 2 3\r\n*Edges\r\n2 3\r\n", "g.net"))
    assert (len(G), set(G.edges)) == (4, {("1", "2"), ("1", "3"), ("2", "3"), ("3", "2")})
    assert ties(gi.read_graph(save("*Vertices 2\n*Matrix\n0 3\n0 0\n"))) == {("1", "2"): 3}


def test_graphml_in_the_manner_of_igraph_and_yed(save):
    text = """<?xml version="1.0"?><graphml xmlns="http://graphml.graphdrawing.org/xmlns">
    <key id="n" for="node" attr.name="name" attr.type="string"/><key id="g" for="node"/>
    <key id="a" for="node" attr.name="age" attr.type="double"><default>9</default></key>
    <key id="w" for="edge" attr.name="Weight" attr.type="double"><default>2</default></key>
    <graph edgedefault="undirected">
    <node id="n0">{}<data key="a">NaN</data></node><node id="n1">{}</node>
    <edge source="n0" target="n1"/></graph></graphml>"""
    yed = '<data key="g"><y:ShapeNode> <y:NodeLabel>{}</y:NodeLabel> </y:ShapeNode></data>'
    for form in ('<data key="n">{}</data>', yed):
        G = gi.read_graph(save(text.format(form.format("R&amp;D"), form.format("007"))))
        assert ties(G) == {("R&D", "007"): 2}
        assert dict(G.nodes(data="age")) == {"R&D": None, "007": 9}


def test_node_attributes_are_typed(save):
    nodes = save(
        "id;name;age;score;zip;region;grade\n1;b;30;1,5;007;NA;9\n2;a;NA;2;120;EU;K\n"
        "3;Lone Wolf;41;;5;;10\n3;Lone Wolf;41;;5;;10\n",
        "nodes.csv",
    )
    G = gi.read_graph(save("from,to\nA,b\n"), nodes)
    assert list(G.edges) == [("b", "a")]
    assert repr(dict(G.nodes(data=True))) == repr(
        {
            "b": {"id": 1, "age": 30, "score": 1.5, "zip": "007", "region": "NA", "grade": "9"},
            "a": {"id": 2, "score": 2.0, "zip": "120", "region": "EU", "grade": "K"},
            "Lone Wolf": {"id": 3, "age": 41, "zip": "5", "grade": "10"},
        }
    )
    assert "'grade': text, because of 'K' on line 3" in str(G.graph["receipt"])


@pytest.mark.parametrize(
    "text",
    [
        "a\nb\nNew York\n",
        "Name\na\nb\nNew York\n",
        "Pupil,age\na,1\nb,2\nNew York,3\nTotal,6\n",
        "Kid,role,age\na,person,1\nb,person,1\nNew York,place,2\n",
        "id,team\na,x\nb,x\nNew York,\n\nExported on Monday by Ann\n",
    ],
)
def test_node_lists(save, text):
    G = gi.read_graph(save("from,to\na,b\n"), save(text, "nodes.csv"))
    assert list(G) == ["a", "b", "New York"]


def test_a_node_list_is_not_split_inside_its_names(save):
    nodes = save("Ann Lee\nBo Ray\nCy Ray, Jr.\n", "nodes.txt")
    G = gi.read_graph(save("from,to\nAnn Lee,Bo Ray\n"), nodes)
    assert list(G) == ["Ann Lee", "Bo Ray", "Cy Ray, Jr."]
    assert list(gi.read_graph(save("a b\n"), save("a\nb\nNew York\n", "n.txt")))[2] == "New York"


def test_repeats_are_told_from_mirrored_ties(save):
    path = save("a,b,0\nb,a,2\nb,a,2\na,b,2\nb,c,1\n")
    G = gi.read_graph(path)
    assert ties(G) == {("a", "b"): 2, ("b", "c"): 1}
    assert re.search("2  merged: duplicates.*\n *1  merged: mirrored", str(G.graph["receipt"]))


def test_nodes_that_the_table_lacks(save):
    files = save("from,to\na,b\nb,c\n"), save("id,team\na,x\nb,x\nd,y\n", "nodes.csv")
    G = gi.read_graph(*files, options=["unknown=drop", "nodes.team=x"])
    assert (list(G), list(G.edges)) == (["a", "b"], [("a", "b")])
    assert list(gi.read_graph(*files, options=["unknown=add"])) == ["a", "b", "d", "c"]
    with pytest.raises(ReadError, match="line 3.*'X' and 'x'"):
        gi.read_graph(files[0], save("id,team\na,x\nb,X\nc,x\n", "nodes.csv"))


def test_tree_with_a_root_row(save):
    G = gi.read_graph(save("node,parent\nr,\na,r\nb,a\n"), directed=True)
    assert list(G.edges) == [("r", "a"), ("a", "b")]


def test_workbook_sheets(tmp_path):
    top = ["from", "to", "weight"]
    path = workbook(
        tmp_path / "waves.xlsx",
        One=[top, [1, "007", 1.125]],
        Two=[[], [None, *top], [None, 1, 2, "x"]],
        Nodes=[["id"], [1], [2], ["007"]],
    )
    with pytest.raises(ReadError, match="which sheet.*'One', 'Two'"):
        gi.read_graph(path)
    with pytest.raises(ReadError, match="sheet 'Two', row 3: 'x'"):
        gi.read_graph(path, options=["sheet=two"])
    G = gi.read_graph(path, options=["sheet=One", "decimal=,"])
    assert (len(G), ties(G)) == (3, {("1", "007"): 1.125})


@pytest.mark.parametrize("save", ["short"], indirect=True)
def test_limits(tmp_path, save, monkeypatch):
    with open(huge := tmp_path / "huge.csv", "wb") as file:
        file.truncate(250_000_001)
    with pytest.raises(ReadError, match="250,000,000 bytes"):
        gi.read_graph(huge)
    with pytest.raises(ReadError, match="5,000,000 rows"):
        gi.read_graph(save("1,2\n" * 5_001_000))
    with pytest.raises(ReadError, match="30,000,000 cells"):
        gi.read_graph(save("1," * 6000 + "\n" + "1,2\n" * 6000))

    small = workbook(tmp_path / "small.xlsx", One=[["from", "to"], [1, 2]])
    with zipfile.ZipFile(small) as old, zipfile.ZipFile(tmp_path / "far.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(b'ref="A1:B2"', b'ref="A1:XFD1048576"', old.read(name)))
    with pytest.raises(ReadError, match="reaches to XFD1048576"):
        gi.read_graph(tmp_path / "far.xlsx")

    monkeypatch.setattr("graphinfer.io._files.MAX_BYTES", 1000)
    with pytest.raises(ReadError, match="1,000 bytes"):
        gi.read_graph(save(gzip.compress(b"1,2\n" * 1000)))


def test_files_that_are_not_read(tmp_path, save):
    with pytest.raises(ReadError, match="absent.csv.*cannot be opened"):
        gi.read_graph(tmp_path / "absent.csv")
    with pytest.raises(ReadError, match=r"\.mtx files are not read"):
        gi.read_graph(save("3 3 1\n1 2 1\n", "g.mtx"))


@pytest.mark.parametrize("mark", [";", "|", " | ", "\t"])
def test_decimal_commas_and_a_footnote_do_not_make_the_comma_the_separator(save, mark):
    text = "4 7 1,5\n1 3 2,5\n7 8 0,5\n".replace(" ", mark) + "Source: survey, 2020"
    assert ties(gi.read_graph(save(text))) == {("4", "7"): 1.5, ("1", "3"): 2.5, ("7", "8"): 0.5}


def test_a_footnote_does_not_settle_spaces_against_commas(save):
    with pytest.raises(ReadError, match="at the spaces or at the comma"):
        gi.read_graph(save("4 6 1,5\n2 8 1,5\nSource: survey, 2020"))


def test_a_comment_after_an_id_does_not_make_a_new_node(save):
    path = save("from,to\nA,B\nB,Pen # 3\nC,A # checked\n")
    with pytest.raises(ReadError, match="line 4.*'A # checked'.*comment"):
        gi.read_graph(path)
    assert set(gi.read_graph(path, options=["comments=no"])) == {*"ABC", "Pen # 3", "A # checked"}


def test_the_commas_of_footnotes_are_no_separators(save):
    text = '"Ray, Al" "Li, Bo" 1\n"Li, Bo" "Po, Ed" 2\n\nNote: a, b\nNote: c, d\nNote: e, f\n'
    assert set(gi.read_graph(save(text))) == {"Ray, Al", "Li, Bo", "Po, Ed"}


def test_a_mark_that_the_header_lacks_belongs_to_the_ids(save):
    G = gi.read_graph(save("source,target\ngi|5,gi|6\ngi|2,gi|5\ngi|1,gi|3\n"))
    assert ties(G).keys() == {("gi|5", "gi|6"), ("gi|5", "gi|2"), ("gi|1", "gi|3")}
