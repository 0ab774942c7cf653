"""From tables to networks, and the synthetic system that stands in for real tables."""

import datetime

import numpy as np
import pandas as pd
import pytest
from scipy import optimize

import graphinfer as gi


def tables():
    farms = pd.DataFrame(
        {
            "farm": ["007", "7", "NA", "idle"],
            "type": ["sow", "Sow ", "finisher", "finisher"],
            "herd_size": [100, 300, 200, 200],
            "latitude": [60.0, 60.0, 60.03, 61.0],
            "longitude": [179.99, -179.99, 179.99, 0.0],
        }
    )
    shipments = pd.DataFrame(
        [
            ("2021-01-03", "007", "7", 10),
            ("2021-12-31", "007", "7", 20),
            ("2021-04-01", "7", "NA", 5),
            ("2023-01-01", "NA", "007", 7),
            ("2021-05-05", "NA", "NA", 90),
            ("2021-05-06", "idle", "7", 0),
        ],
        columns=["date", "source", "target", "head"],
    )
    cases = pd.DataFrame(
        [("7", "2021-02-01", 2), ("7", "2021-03-01", 1), ("idle", "2023-01-01", 5)],
        columns=["farm", "date", "cases"],
    )
    return {"farms": farms, "shipments": shipments, "cases": cases}


def build(**options):
    return gi.scan.farm_network(*tables().values(), **options)


def test_head_adds_up_and_no_farm_or_period_is_lost():
    network = build()
    edges = {period: list(g.edges(data="weight")) for period, g in network.slices.items()}
    assert edges == {
        "2021": [("007", "7", 30), ("7", "NA", 5)],
        "2022": [],
        "2023": [("NA", "007", 7)],
    }
    assert all(list(graph) == ["007", "7", "NA", "idle"] for graph in network.slices.values())
    assert network.cases[network.cases > 0].to_dict() == {("7", "2021"): 3, ("idle", "2023"): 5}
    assert network.max_weight == 30
    assert "which are kept: 'idle'" in str(network)
    assert "Periods with no shipments: '2022'" in str(network)


def test_columns_are_found_in_any_letter_case():
    typed = [t.rename(columns=lambda c: c.replace("_", " ").title()) for t in tables().values()]
    pd.testing.assert_series_equal(gi.scan.farm_network(*typed).expected, build().expected)


def test_the_receipt_accounts_for_every_row():
    receipt = build().receipt.set_index(["table", "outcome"])
    assert receipt.loc["shipments"].T.to_dict("list") == {
        "given": [6, 132],
        "no animals": [1, 0],
        "within one farm": [1, 90],
        "used": [4, 42],
    }
    assert receipt.loc["cases", "amount"].tolist() == [8, 8]


@pytest.mark.parametrize(
    ("period", "spelling"),
    [("year", "%Y"), ("quarter", None), ("month", "%Y-%m"), ("week", "%G-W%V")],
)
def test_periods_match_the_calendar(period, spelling):
    days = pd.date_range("1968-12-20", "1971-01-10")
    cases = pd.DataFrame({"farm": "7", "date": days, "cases": 1})
    given = tables()
    network = gi.scan.farm_network(given["farms"], given["shipments"][:0], cases, period=period)
    names = days.strftime(spelling) if spelling else days.to_period("Q").astype(str)
    assert network.cases["7"].to_dict() == names.value_counts().to_dict()
    assert list(network.slices) == sorted(set(names))


def test_every_form_of_date_gives_the_local_day():
    given = tables()
    late = pd.to_datetime(given["shipments"]["date"]) + datetime.timedelta(hours=23)
    for dates in (late, late.dt.date, late.dt.tz_localize("Etc/GMT+6"), late.astype(str)):
        given["shipments"]["date"] = dates
        assert gi.scan.farm_network(**given).slices["2021"].size("head") == 35


def test_airborne_links_cross_the_date_line_in_both_directions_and_every_period():
    network = build(airborne_km=1.2)
    assert network.close_pairs.to_numpy().tolist() == [
        ["007", "7", pytest.approx(0.02 * 111.195 * np.cos(np.radians(60)), rel=1e-4), True]
    ]
    assert network.slices["2021"].edges["007", "7"] == {"weight": 130, "head": 30, "airborne": True}
    assert dict(network.slices["2022"].degree(weight="weight"))["7"] == 200
    assert build(airborne_km=1.1).close_pairs.empty


def test_close_pairs_match_the_haversine_formula_and_skip_farms_with_no_place():
    random, given = np.random.default_rng(1), tables()
    north, east = random.uniform(-1.5, 1.5, 80), random.uniform(-3, 3, 80)
    north[3] = np.nan
    given["farms"] = pd.DataFrame(
        {
            "farm": ["007", "7", "NA", "idle", *range(100, 176)],
            "latitude": np.degrees(north),
            "longitude": np.degrees(east),
        }
    )
    half = np.sin((north[:, None] - north) / 2) ** 2
    half += np.outer(np.cos(north), np.cos(north)) * np.sin((east[:, None] - east) / 2) ** 2
    km = (2 * 6371.0088 * np.arcsin(np.sqrt(half)))[np.triu_indices(80, 1)]
    network = gi.scan.farm_network(**given, airborne_km=5000)
    assert network.close_pairs["km"].to_numpy() == pytest.approx(km[km <= 5000])
    assert "no airborne link: 'idle'" in str(network)


def test_projected_coordinates_need_their_unit():
    given = tables()
    given["farms"] = given["farms"][["farm"]].assign(x=[0, 3000, 9000, 5e4], y=[0, 4000, 0, 0])
    with pytest.raises(ValueError, match="xy_unit"):
        gi.scan.farm_network(**given, airborne_km=5)
    close = gi.scan.farm_network(**given, airborne_km=5, xy_unit="m").close_pairs
    assert close["km"].tolist() == [5]


def test_expected_counts_by_hand():
    assert build().expected.xs("2021", level="period").to_numpy() == pytest.approx(
        np.array([0.75, 2.25, 2.5, 2.5]) * 3 / 8
    )
    assert build(adjust=[]).expected.to_numpy() == pytest.approx(np.full(12, 8 / 12))
    assert build(adjust=["herd_size"]).expected["7"].tolist() == pytest.approx([1, 1, 1])


def test_expected_counts_are_the_poisson_regression():
    data = gi.datasets.pig_farms(rng=3)
    network = gi.scan.farm_network(data.farms, data.shipments, data.cases)
    rows = network.cases.reset_index().join(network.farms, on="farm")
    design = pd.get_dummies(rows[["type", "period"]]).to_numpy(float)
    herd, seen = rows["herd_size"].to_numpy() / 2000, rows["cases"].to_numpy()

    def loss(beta):
        mean = herd * np.exp(design @ beta)
        return mean.sum() - seen @ design @ beta, design.T @ (mean - seen)

    beta = optimize.minimize(loss, np.zeros(design.shape[1]), jac=True).x
    assert network.expected.to_numpy() == pytest.approx(herd * np.exp(design @ beta), abs=1e-4)


@pytest.mark.parametrize(
    ("table", "column", "value", "message"),
    [
        ("cases", "farm", "F9", r"not in the farm table: 'F9' \(row 0\)"),
        ("cases", "farm", "0007", "meant to be '007'"),
        ("cases", "farm", None, "'farm' is missing"),
        ("cases", "cases", np.nan, "not the same as 0"),
        ("cases", "cases", -1, "negative"),
        ("cases", "date", "03/04/2021", "written as 2021-03-31"),
        ("cases", "date", "2021-02-30", "real date"),
        ("cases", "date", 44256, "real date"),
        ("shipments", "target", "F9", "'target' has farms that are not"),
        ("shipments", "head", 1.2, "thousands mark"),
        ("shipments", "head", "1.200", "not text"),
        ("farms", "farm", "7", "lists a farm twice"),
        ("farms", "herd_size", np.nan, "leave 'herd_size' out of adjust"),
        ("farms", "latitude", 4_983_000, "out of range"),
    ],
)
def test_a_row_that_would_be_miscounted_is_refused(table, column, value, message):
    given = tables()
    given[table][column] = [value, *given[table][column][1:]]
    with pytest.raises(ValueError, match=message):
        gi.scan.farm_network(**given, airborne_km=1)


def test_a_repeated_farm_does_not_double_its_cases_and_the_tables_are_not_altered():
    given = tables()
    given["farms"] = pd.concat([given["farms"], given["farms"][1:2]])
    before = {name: table.copy() for name, table in given.items()}
    assert gi.scan.farm_network(**given).cases.equals(build().cases)
    assert all(given[name].equals(before[name]) for name in given)


def test_no_cases_is_no_error():
    given = tables()
    given["cases"] = pd.DataFrame(columns=["farm", "date", "cases"])
    network = gi.scan.farm_network(**given)
    assert (network.expected == 0).all()
    assert "There are no cases." in network.notes


def test_a_study_past_the_limit_is_refused():
    given = tables()
    given["farms"] = pd.DataFrame({"farm": ["007", "7", "NA", "idle", *range(100, 2000)]})
    given["cases"].loc[0, "date"] = "1921-01-01"
    with pytest.raises(ValueError, match="from 1921-01-01 to 2023-01-01"):
        gi.scan.farm_network(**given, period="week")


def test_the_synthetic_system_meets_its_calibration_on_average():
    systems = [gi.datasets.pig_farms(rng=seed).comparison for seed in range(12)]
    mean = sum(table["synthetic"] for table in systems) / len(systems)
    wanted = systems[0].query("calibrated")["published"]
    assert mean[wanted.index].to_dict() == pytest.approx(wanted.to_dict(), rel=0.15)
    exact = ["farms", "years", "shipment records", "pairs within a mile"]
    for table in systems:
        assert table.loc[exact, "synthetic"].tolist() == [204, 8, 38_792, 43]
        assert table.loc["pairs within a mile that trade", "synthetic"] == 9


def test_the_synthetic_system_follows_its_seed():
    first, again, other = (gi.datasets.pig_farms(rng=seed) for seed in (4, 4, 5))
    for name in ("farms", "shipments", "cases"):
        assert getattr(first, name).equals(getattr(again, name))
        assert not getattr(first, name).equals(getattr(other, name))
    assert first.farms["type"].nunique() == 5
