"""read_farms and read_satscan: dates, counts, filters, workbooks and coordinates."""

import re

import numpy as np
import pandas as pd
import pytest

import graphinfer as gi
from graphinfer._paths import DATA
from graphinfer.io import ReadError

TABLES = {
    "farms": "farm,type\nA,sow\nB,Sow\nC,sow\n",
    "shipments": "date,from,to,head\n2021-03-04,A,B,5\n",
    "cases": "farm,date\nA,2021-03-04\n",
}


def saved(folder, texts):
    for name, text in texts.items():
        (folder / f"{name}.csv").write_text(text, encoding="utf-8")
    return [folder / f"{name}.csv" for name in texts]


@pytest.fixture
def farms(tmp_path):
    return lambda *options, **texts: gi.io.read_farms(
        *saved(tmp_path, TABLES | texts), options=options
    )


@pytest.fixture
def satscan(tmp_path):
    def read(*options, **texts):
        paths = dict(zip(texts, saved(tmp_path, texts), strict=True))
        return gi.io.read_satscan(**paths, options=options)

    return read


def dated(*days):
    return "farm;date\n" + "".join(f"A;{day}\n" for day in days)


@pytest.mark.parametrize(
    ("days", "options"),
    [
        (["2021-03-04T23:30:00-05:00", "2021/3/25 08:00"], []),
        (["20210304", "25MAR2021"], []),
        (["Thursday, March 4th, 2021", "25-Mar-21"], []),
        (["4/3/21", "25/3/21"], []),
        (["3/4/2021 1:05 PM", "3/25/2021"], []),
        (["04.03.2021", "2021-03-25"], ["dates=day-first"]),
        (["21-03-04", "21-03-25"], ["dates=year-first"]),
        (["44259", "44280,75"], ["cases.dates=excel"]),
        (["42797", "42818"], ["dates=excel-1904"]),
        (["063 of 2021", "084 of 2021"], ["dates=%j of %Y"]),
    ],
)
def test_dates(farms, days, options):
    found = farms(*options, cases=dated(*days)).cases["date"]
    assert list(found) == [pd.Timestamp(2021, 3, 4), pd.Timestamp(2021, 3, 25)]


@pytest.mark.parametrize(
    ("days", "options", "message"),
    [
        (["04/03/2021", "2021-03-25"], [], "line 2.*day-first or a month-first"),
        (["21-03-04", "21-03-25"], [], "year-first"),
        (["03/25/2021"], ["dates=day-first"], "not a day-first date"),
        (["2021-03"], [], "not a date"),
        (["March 2021"], [], "not a date"),
        (["0221-03-04"], [], "not a date"),
        (["2021-03-04", "today"], [], "line 3.*not a date"),
        (["2021-03-04", ""], [], "line 3: the blank cell"),
        (["2021"], [], "dates=%Y"),
        (["2021"], ["dates=%Q"], "not a date format"),
    ],
)
def test_dates_that_are_refused(farms, days, options, message):
    with pytest.raises(ReadError, match=message):
        farms(*options, cases=dated(*days))


@pytest.mark.parametrize(
    ("separator", "counts", "expected"),
    [
        (";", ["1 200", "12,0"], [1200, 12]),
        (";", ["1.200.000", "1.200"], [1_200_000, 1200]),
        (";", ["1'200", "1.2e3"], [1200, 1200]),
        ("\t", ["1,200", "950"], [1200, 950]),
        ("\t", ["950,000", "12,000"], "thousands=,"),
        (",", ["2.000", "950"], "thousands=."),
        (",", ["2.5"], "not a whole number"),
        (",", ["1e30"], "too large"),
    ],
)
def test_head_counts(farms, separator, counts, expected):
    rows = [["date", "from", "to", "head"], *(["2021-03-04", "A", "B", n] for n in counts)]
    text = "\n".join(map(separator.join, rows))
    if isinstance(expected, str):
        with pytest.raises(ReadError, match=f"line 2.*{expected}"):
            farms(shipments=text)
    else:
        assert list(farms(shipments=text).shipments["head"]) == expected


def test_counts_under_an_unusual_name_are_not_overlooked(farms):
    text = "farm,date,Sample no,Tiere\nA,2021-03-04,17,3\n"
    with pytest.raises(ReadError, match='"cases.cases=Tiere" or "cases.cases=none"'):
        farms(cases=text)
    assert farms("cases.cases=Tiere", cases=text).cases["cases"].sum() == 3
    assert farms("cases.cases=none", cases=text).cases["cases"].sum() == 1


@pytest.mark.parametrize(("name", "yes", "no"), [("PRRS", "Pos", "Neg"), ("Infected", "yes", "no")])
def test_negative_results_are_not_counted(farms, name, yes, no):
    text = f"farm,date,{name}\nA,2021-03-04,{yes}\nB,2021-03-04,{no}\nC,2021-03-04,weak\n"
    with pytest.raises(ReadError, match=f"cases.keep.{name}={yes}"):
        farms(cases=text)
    both = farms(f"cases.keep.{name}={yes.upper()}", f"cases.{name}=weak", cases=text)
    assert list(both.cases["farm"]) == ["A", "C"]
    assert list(farms(f"cases.drop.{name}={no}", cases=text).cases["farm"]) == ["A", "C"]
    with pytest.raises(ReadError, match="put the table"):
        farms(f"{name}={yes}", cases=text)


def test_farms_outside_the_farm_table(farms):
    text = "date,from,to,head\n2021-03-04,a,PLANT,7\n2021-03-04,a,B,5\n"
    dropped = farms("unknown=drop", shipments=text)
    assert dropped.shipments.iloc[:, 1:].values.tolist() == [["A", "B", 5]]
    assert "not in the farm table (7 head)" in str(dropped.receipt)
    added = farms("unknown=add", shipments=text)
    assert list(added.farms["farm"]) == ["A", "B", "C", "PLANT"]
    assert list(added.farms["type"].fillna("?")) == ["sow", "sow", "sow", "?"]


def test_coordinates(farms):
    text = "farm,lat,lon\nA,4983000,500000\nB,,\n"
    with pytest.raises(ReadError, match='"farms.x=lon" and "farms.y=lat"'):
        farms(farms=text)
    found = farms("farms.x=lon", "farms.y=lat", farms=text).farms
    np.testing.assert_array_equal(found[["x", "y"]], [[500_000, 4_983_000], [np.nan, np.nan]])
    assert "latitude" not in found
    assert list(farms(farms="X,farm\n1,A\n2,B\n").farms) == ["farm"]
    assert list(farms(farms="farm,lat,lon\nA,1,−2.5\nB,1,2\n").farms["longitude"]) == [-2.5, 2]
    with pytest.raises(ReadError, match="no longitude column"):
        farms(farms="farm,lat\nA,1\nB,2\n")


def test_a_missing_column_is_named(farms):
    with pytest.raises(ReadError, match="line 2: there is no target.*'Whither'.*target=COLUMN"):
        farms(shipments="Report\ndate,from,Whither\n2021-03-04,A,B\n")
    numbered = farms("cases.farm=2", "cases.date=1", cases="2021-03-04,A\n2021-03-05,B\n")
    assert list(numbered.cases["farm"]) == ["A", "B"]


def test_every_missing_column_is_named_at_once(farms):
    with pytest.raises(ReadError) as caught:
        farms(shipments="date,Whence,Whither\n2021-03-04,A,B\n", cases="farm,Tag\nA,2021-03-04\n")
    options = ["shipments.source=COLUMN", "shipments.target=COLUMN", "cases.date=COLUMN"]
    assert re.findall('"(.*?)"', str(caught.value)) == options


def test_sheets_are_found_by_their_columns(tmp_path, farms):
    expected = farms()
    with pd.ExcelWriter(book := tmp_path / "book.xlsx", engine="openpyxl") as writer:
        for i, name in enumerate(["cases", "farms", "shipments"]):
            pd.read_csv(tmp_path / f"{name}.csv").to_excel(writer, sheet_name=f"Sheet{i}")
    mixed = gi.io.read_farms(book, cases=tmp_path / "cases.csv", options=["farms.sheet=Sheet1"])
    for found in (gi.io.read_farms(book), mixed):
        for name in TABLES:
            pd.testing.assert_frame_equal(getattr(found, name), getattr(expected, name))
    with pytest.raises(ReadError, match="shipments table is missing"):
        gi.io.read_farms(tmp_path / "farms.csv")


def test_example_workbook_agrees_with_another_reader():
    data = gi.io.read_farms(path := DATA / "examples" / "herd_book.xlsx")
    for name, frame in pd.read_excel(
        path, ["Farms", "Shipments", "Cases"], engine="openpyxl"
    ).items():
        found = getattr(data, name.lower())
        pd.testing.assert_frame_equal(found, frame[found.columns], check_dtype=False)


def test_satscan_adds_covariates_and_averages_times(satscan):
    data = satscan(
        cases='007 2 2021/1/5 male\n007  1 2021/1/9 female\n"New Town" 4 2022/2/1 male\n',
        population="007 2020 10 male\n007 2020 30 female\n007 2022 60 male\n"
        '"New Town" 2020 5.5 male\n7 2020 0 male\n',
        coordinates='7 45 -30\n007 45.5 -30\n"New Town" 46 -31\n',
    )
    assert data.locations.values.tolist() == [
        ["7", 0, 0, 45, -30],
        ["007", 3, 50, 45.5, -30],
        ["New Town", 4, 5.5, 46, -31],
    ]
    assert list(data.cases["time"]) == ["2021/1/5", "2021/1/9", "2022/2/1"]
    assert satscan(cases="id,count\na,1\na,2\n").locations.values.tolist() == [["a", 3]]


def test_satscan_files_with_headers(satscan):
    data = satscan(
        cases="Season,2021\ntime,cases,location\n2021,3,a\n",
        population="location,time,population\na,2021,50\n",
        coordinates="ID,Name,Lon,Lat\na,Ash,-30,45\n",
    )
    assert data.locations.values.tolist() == [["a", 3, 50, 45, -30]]


def test_satscan_neighbours_on_the_sphere_and_on_the_plane(satscan):
    # At 80 degrees north, 3 degrees east is nearer than 1 degree north.
    files = {"cases": "a 1\n", "coordinates": "a 80 0\nb 80 3\nc 81 0\nd 81 0.1\ne 80 3.1\n"}
    sphere = satscan(**files).graph(1)
    assert (list(sphere["a"]), sphere.nodes["a"]["cases"]) == (["b"], 1)
    assert list(satscan("coordinates=cartesian", **files).graph(1)["a"]) == ["c"]
    assert "x" in satscan(cases="a 1\n", coordinates="a 500 4000\n").locations


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"coordinates": "a -55 3\nb 50 -70\n"}, "coordinates=cartesian"),
        ({"coordinates": "a -120 35\n"}, "latitude before longitude"),
        ({"coordinates": "b 1 1\n"}, "line 1: 'a' is not listed"),
        ({"coordinates": "a 1 1\na 2 2\n"}, "line 2.*listed twice"),
        ({"coordinates": "a 1 1\nb 2 2\n", "population": "a 2020 5\n"}, "no row for 'b'"),
        ({"coordinates": "a 1 2 3\n"}, "more than two coordinates"),
        ({"population": "a 5\n"}, "no population column"),
        ({"cases": "a 1.5\n"}, "not a whole number"),
    ],
)
def test_satscan_faults(satscan, files, message):
    with pytest.raises(ReadError, match=message):
        satscan(**{"cases": "a 1\n"} | files)


def test_a_farm_named_like_a_total_is_a_farm(farms):
    text = "farm,size\nA,1\nB,2\nTotal Pork Ltd,3\n"
    assert len(farms(farms=text).farms) == 3
    assert len(farms(farms=text + "Total:,6\n").farms) == 3
