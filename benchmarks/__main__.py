"""Run benchmark modules and store their rows: ``python -m benchmarks [MODULE ...]``.

A module is a file in ``speed/`` or ``studies/`` with a function ``rows()`` that yields `Row`,
or dictionaries of text for a table with columns of its own.
Name one as ``speed.scan``, or a whole folder as ``speed``. With no name, all of them run.
"""

import json
import os
import platform
import sys
from dataclasses import asdict
from datetime import date
from importlib import import_module
from pathlib import Path

from benchmarks.harness import ONE_THREAD

HERE = Path(__file__).resolve().parent


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.split(":")[1].strip() for line in lines if line.startswith("model name")]
    cpu = names[0] if names else platform.processor()
    return f"{cpu}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"


def main(wanted: list[str]) -> None:
    os.environ.update(ONE_THREAD)
    paths = sorted([*HERE.glob("speed/[a-z]*.py"), *HERE.glob("studies/[a-z]*.py")])
    known = [f"{path.parent.name}.{path.stem}" for path in paths]
    for name in wanted:
        if name not in (*known, "speed", "studies"):
            sys.exit(f"There is no benchmark {name!r}. Choose from: {', '.join(known)}.")
    for name in known:
        if wanted and name not in wanted and name.split(".")[0] not in wanted:
            continue
        module = import_module(f"benchmarks.{name}")
        rows, details = [], []
        for row in module.rows():
            if isinstance(row, dict):
                details.append(row)
                continue
            rows.append({**asdict(row), "ratio": row.ratio, "met": row.met})
            beside = f", {row.ratio:.3g}x {row.peer}" if row.ratio else ""
            missed = f"  MISSED {row.target}" if row.met is not None and not row.met else ""
            print(f"{name}: {row.job}: {row.ours:.3g} {row.unit}{beside}{missed}", flush=True)
        result = {
            "about": module.__doc__,
            "date": date.today().isoformat(),
            "hardware": hardware(),
            "rows": rows,
            **({"details": details} if details else {}),
        }
        text = json.dumps(result, indent=1, default=lambda value: value.item())
        (HERE / "results" / f"{name}.json").write_text(text + "\n")


if __name__ == "__main__":
    main(sys.argv[1:])
