"""Every public function is timed by the survey, and shown by a chapter or a guide."""

import inspect
import re
from pathlib import Path

import pytest

import graphinfer as gi
from benchmarks.survey import SUBJECTS, cases

ROOT = Path(__file__).resolve().parents[2]
each_subject = pytest.mark.parametrize("subject", SUBJECTS)


def functions(subject):
    module = getattr(gi, subject)
    return {name for name in module.__all__ if inspect.isfunction(getattr(module, name))}


def test_the_survey_has_every_subject():
    assert set(SUBJECTS) == set(gi.__all__) - {"plots", "read_graph"}


@each_subject
def test_the_survey_times_every_function(subject):
    names = [case.name for case in cases(subject)]
    assert len(set(names)) == len(names)
    assert {f"{subject}.{name}" for name in functions(subject)} <= {n.split(",")[0] for n in names}


@each_subject
def test_the_book_uses_every_function(subject):
    sources = [*ROOT.glob("notebooks/*.py"), *ROOT.glob("book/guides/*.md")]
    words = set(re.findall(r"\w+", " ".join(path.read_text("utf-8") for path in sources)))
    assert functions(subject) <= words
