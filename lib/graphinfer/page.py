"""What a chapter shows (sentences, figures, sliders and tables), and how it repeats a simulation.

Each output looks the same in JupyterLab, on the site, in a report and on a slide. Its plain-text
form is what the regression tests compare, and its metadata is what the commands collect.
"""

import base64
import html
import io
import re
from collections.abc import Callable, Iterable
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from PIL import Image

from graphinfer._arguments import choice
from graphinfer._resampling import Seed, generator, spread
from graphinfer._spreadsheet import to_csv
from graphinfer.plots import use_style

STATUSES = ("reproduced", "reproduced on synthetic data", "corrected", "not reproducible")
_DPI = 130


def _show(plain: str, rich: dict[str, str], **record: Any) -> None:
    metadata = {"graphinfer": record} if record else {}
    display({"text/plain": plain, **rich}, raw=True, metadata=metadata)


def setup() -> None:
    """Prepare a chapter: apply the book's figure style."""
    plt.get_backend()  # Loading Jupyter's backend resets the style, so let that happen first.
    use_style()


def each(task: Callable[[Any, Any], Any], cases: Iterable[Any], *, rng: Seed) -> list[Any]:
    """Return ``task(case, generator)`` for each case, computed in threads on every core.

    Each case has a random stream of its own, so the results do not depend on the number of cores.
    A task should return its results, and neither draw nor print.

    >>> each(lambda n, rng: len(rng.random(n)), [3, 5], rng=1)
    [3, 5]
    """
    cases = list(cases)
    jobs = list(zip(cases, generator(rng).spawn(len(cases)), strict=True))
    return list(spread(task, jobs, label="simulating"))


def text(value: Any) -> str:
    """Escape a user's id or name for `say`, so that it is not read as Markdown, HTML or TeX.

    >>> text("<b>")
    '&#60;b&#62;'
    """
    return re.sub(r"[^\w ,]|_", lambda found: f"&#{ord(found[0])};", str(value))


def say(markdown: str) -> None:
    """Show a paragraph of Markdown whose numbers come from this run."""
    _show(markdown, {"text/markdown": markdown})


def image(drawn: Any, alt: str, *, crop: bool = True) -> str:
    """Return a figure as an HTML image that needs no file, and close it."""
    drawn = drawn.figure
    raw, packed = io.BytesIO(), io.BytesIO()
    drawn.savefig(
        raw,
        format="png",
        dpi=_DPI,
        facecolor="white",
        bbox_inches="tight" if crop else None,
        pil_kwargs={"compress_level": 0},
    )
    plt.close(drawn)
    picture = Image.open(raw).convert("RGB")
    picture.save(packed, format="webp", quality=88, method=2)
    return (
        f'<img src="data:image/webp;base64,{base64.b64encode(packed.getvalue()).decode()}" '
        f'alt="{html.escape(alt)}" width="{round(picture.width * 110 / _DPI)}" '
        'class="dark-light" style="max-width:100%;height:auto">'
    )


def _frame(body: str, caption: str) -> dict[str, str]:
    return {
        "text/html": f'<figure class="gi-figure tex2jax_ignore">{body}'
        f"<figcaption>{html.escape(caption)}</figcaption></figure>"
    }


def figure(drawn: Any, caption: str, *, alt: str) -> None:
    """Show a matplotlib figure, or the figure of some axes, with a plain-text caption.

    Put a rounded number from the picture in the caption: regression tests compare no images.
    """
    _show(f"Figure: {caption}", _frame(image(drawn, alt), caption))


def slider(
    draw: Callable[[Any], Any], values: Iterable[Any], *, label: str, caption: str, alt: str
) -> None:
    """Show ``draw(value)``, a figure or axes, for each value, behind a slider.

    The frames are drawn now, so the slider works on a static page. Keep to about eight values,
    and to the same axis limits in every frame.
    """
    values = list(values)
    start = len(values) // 2
    frames = "".join(
        f'<div data-value="{html.escape(str(value))}"{"" if i == start else " hidden"}>'
        f"{image(draw(value), f'{alt} ({label} = {value})', crop=False)}</div>"
        for i, value in enumerate(values)
    )
    script = (
        "const box=this.closest('figure');"
        "box.querySelectorAll('[data-value]').forEach((frame,i)=>{frame.hidden=i!=this.value;"
        "if(!frame.hidden)box.querySelector('output').textContent=frame.dataset.value})"
    )
    control = (
        f'<label class="gi-slider">{html.escape(label)} <input type="range" min="0" '
        f'max="{len(values) - 1}" value="{start}" autocomplete="off" oninput="{script}"> '
        f"<output>{html.escape(str(values[start]))}</output></label>"
    )
    listed = ", ".join(map(str, values))
    _show(f"Slider over {label} = {listed}: {caption}", _frame(frames + control, caption))


def rounded(value: Any, digits: int) -> str:
    """Return a table's entry as text, with a number rounded to significant digits."""
    if isinstance(value, list | tuple | set | frozenset):
        items = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        return ", ".join(rounded(item, digits) for item in items)
    if value is None or value is pd.NA or value != value:
        return "–"
    if pd.api.types.is_float(value):
        return f"{value:,.0f}" if 10**digits <= abs(value) < 1e12 else f"{value + 0.0:.{digits}g}"
    if pd.api.types.is_integer(value) and abs(value) >= 10_000:  # Years keep their form.
        return f"{value:,}"
    return str(value)


def table(
    frame: pd.DataFrame | pd.Series,
    caption: str = "",
    *,
    name: str | None = None,
    digits: int = 3,
    rows: int = 30,
) -> None:
    """Show the first ``rows`` rows of a table, rounded to ``digits`` significant digits.

    With a ``name``, ``graphinfer run`` also saves the whole table, unrounded, as ``name.csv``.
    An unnamed index of whole numbers is left out.
    """
    frame = pd.DataFrame(frame)
    index = any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index)
    shown = frame.head(rows)
    if index:
        shown = shown.reset_index(names=[n or "" for n in frame.index.names], allow_duplicates=True)
    shown = shown.astype(object).map(rounded, digits=digits)
    if len(frame) > rows:
        caption = f"{caption} (The first {rows} of {len(frame):,} rows.)".strip()
    body = shown.to_html(index=False, border=0, escape=True)
    record = {} if name is None else {"table": {"name": name, "csv": to_csv(frame, index=index)}}
    _show(
        f"Table: {caption}\n{shown.to_csv(index=False, sep='|', lineterminator=chr(10))}",
        _frame(f'<div class="gi-table">{body}</div>', caption),
        **record,
    )


def headline(**values: Any) -> None:
    """Record a run's main results, which ``graphinfer sweep`` gathers. Nothing is shown."""
    plain = {key: getattr(value, "item", lambda v=value: v)() for key, value in values.items()}
    listed = ", ".join(f"{key} = {rounded(value, 3)}" for key, value in plain.items())
    finite = {
        key: None if isinstance(value, float) and not abs(value) < float("inf") else value
        for key, value in plain.items()
    }
    _show(f"Headline: {listed}", {"text/html": "<span></span>"}, headline=finite)


def claim(place: str, about: str, *, printed: str, ours: str, status: str) -> None:
    """Record one row of the replication report, which links back to this cell. Nothing is shown.

    ``place`` is where the source makes the claim ("Theorem 2.3.1") and ``about`` says what it
    concerns. ``printed`` is the source's value, and ``ours`` is built from this run's results.
    All are Markdown, with TeX between dollars.
    """
    choice("status", status, STATUSES)
    anchor = "claim-" + re.sub(r"[^a-z0-9]+", "-", f"{place} {about}".lower()).strip("-")
    row = {"place": place, "about": about, "printed": printed, "ours": ours, "status": status}
    _show(
        f"Claim: {place}, {about}: {ours} ({status})",
        {"text/html": f'<span id="{anchor}" class="gi-claim"></span>'},
        claim={**row, "anchor": anchor},
    )
