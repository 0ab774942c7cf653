"""read_roster on class lists."""

import pytest

from graphinfer.io import ReadError, read_roster


@pytest.fixture
def roster(tmp_path):
    def read(text, *options):
        (tmp_path / "class.txt").write_text(text, encoding="utf-8")
        return read_roster(tmp_path / "class.txt", options=options)

    return read


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("Ann Lee\n\nSum Yi\n", [], ["Ann Lee", "Sum Yi"]),
        ("Name\nAnn Lee\nBo Ray\n", [], ["Ann Lee", "Bo Ray"]),
        ("Lee, Ann\nLee, Bo\n", [], ["Lee Ann", "Lee Bo"]),
        ("Surname;First name\nLee;Ann\nLee;Bo\n", [], ["Ann Lee", "Bo Lee"]),
        ("Autumn\nName,Email,Student ID\nAnn,a@x,007\nAnn,b@x,7\n", [], ["007", "7"]),
        ("Ann,007\nBo,7\n", [], ["007", "7"]),
        ("Ann,1\nBo,1\n", [], ["Ann", "Bo"]),
        ("Wer,Matrikel\nAnn,007\nBo,7\n", [], ["007", "7"]),
        ("Ann Lee\nCy\nDi\nBo Ray, Jr.\n", [], ["Ann Lee", "Cy", "Di", "Bo Ray, Jr."]),
        ("Name,Note\nAnn\nBo\nCy\n", [], ["Ann", "Bo", "Cy"]),
        ("Name\tNote\nAnn\nBo\nCy\n", [], ["Ann", "Bo", "Cy"]),
        ("Vorname;Nachname\nAnn;Lee\n", ["header=yes"], ["Ann Lee"]),
        ("Kennung\nalee1\nbray2\n", [], ["alee1", "bray2"]),
        ("alee\nbray2\ncli3\n", ["header=no"], ["alee", "bray2", "cli3"]),
        ("Last name\nLee\nRay\n", [], ["Lee", "Ray"]),
        ("Matrikel\n007\n008\n", [], ["007", "008"]),
        ("Class of 2027\n\nAnn\nBo\n", ["header=yes"], ["Ann", "Bo"]),
        ("id,Wer,Group\n1,Ann,A\n2,Bo,B\n", ["name=Wer", "Group=B"], ["Bo"]),
    ],
)
def test_rosters(roster, text, options, expected):
    assert roster(text, *options) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ann Lee\nBo\nann lee\n", "line 3: 'ann lee' is listed twice"),
        ("id,name\n1,Ann\n,Bo\n", "line 3.*missing"),
        ("id,name\n", "no students"),
        ("Class of 2027\n\nAnn\nBo\n", "line 1.*header or data"),
        ("Ann Lee,alee\nBo Ray,bray\nCy Ray,cray2\n", "line 1.*header or data"),
        ("Vorname;Nachname\nAnn;Lee\nBo;Ray\n", "line 1.*header or data"),
        ("Ann Lee\nRay, Bo\nLi, Cy\nWu, Di\n", "line 1.*a title or a student"),
        ("Prénom\nAnn\nBo\n", "line 1.*header or data"),
        ("alee\nbray2\ncli3\n", "line 1.*header or data"),
        ("a@x.org, b@x.org, c@x.org\n", "one student on each line"),
        ("\n".join(f"s{i}" for i in range(2001)), "2,000 students"),
    ],
    ids=[
        "twice",
        "blank",
        "empty",
        "title",
        "doubt",
        "German",
        "one name unlike the rest",
        "French",
        "logins",
        "one line",
        "many",
    ],
)
def test_faults(roster, text, message):
    with pytest.raises(ReadError, match=message):
        roster(text)
