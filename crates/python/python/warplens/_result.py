"""What a run gives."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from . import _native, _notebook
from ._errors import refusals_as_errors
from ._report import Finding, Site, Totals, findings_of, sites_of, totals_of

View = Literal[
    "transactions", "banks", "tile", "caches", "timeline", "limits", "memory", "ordering"
]


@dataclass(frozen=True)
class Picture:
    """A static picture, which a notebook shows."""

    description: str
    svg: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it as an SVG file."""
        if Path(path).suffix.lower() != ".svg":
            raise ValueError(f"a picture is saved as .svg, not as {Path(path).name}")
        Path(path).write_text(self.svg, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg


class Result:
    """A finished run. Printed, it is the command line's report. In a notebook, it is a figure."""

    summary: str
    """What happened and why, in a sentence or two."""
    details: str
    """The printed report, with every access, finding, fix and counter."""
    totals: Totals
    sites: tuple[Site, ...]
    """Each access, in the order of the source."""
    findings: tuple[Finding, ...]
    stdout: str
    """What the kernel printed."""
    report: dict[str, Any]
    """The whole report, as `warplens run --json` gives it."""
    ptx: str | None
    """What Triton or Numba compiled the kernel to."""

    def __init__(
        self,
        program: _native.Program,
        outcome: _native.Outcome,
        ptx: str | None = None,
        programs_with_less_data: Sequence[_native.Program] = (),
    ) -> None:
        self._program = program
        self._programs_with_less_data = programs_with_less_data
        self._text = outcome.text
        self._picture = outcome.picture
        self.report = json.loads(outcome.report)
        self.summary = self.report["summary"]
        self.details = outcome.details
        self.totals = totals_of(self.report)
        self.sites = sites_of(self.report)
        self.findings = findings_of(self.report)
        self.stdout = self.report["stdout"]
        self.ptx = ptx

    def picture(
        self,
        view: View | None = None,
        *,
        line: int | None = None,
        step: int | None = None,
        theme: Literal["light", "dark", "auto"] = "light",
        width: int | None = None,
    ) -> Picture:
        """Draws the access on a line, a step of the run, or by default its chief problem."""
        request = {"view": view, "line": line, "step": step, "theme": theme, "width": width}
        with refusals_as_errors():
            drawn = self._program.draw(json.dumps(request))
        return Picture(drawn.description, drawn.svg)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a scenario file with the arrays' values, for the playground or the command."""
        with refusals_as_errors():
            text = self._program.scenario_file()
        Path(path).write_text(text, encoding="utf-8")

    def __str__(self) -> str:
        return self._text.rstrip()

    def __repr__(self) -> str:
        return f"<warplens.Result: {self.summary}>"

    def _repr_mimebundle_(
        self, include: Iterable[str] | None = None, exclude: Iterable[str] | None = None
    ) -> dict[str, str]:
        bundle = {"text/plain": str(self)}
        # A terminal asks for text alone, and should not wait for a figure.
        if not _notebook.is_terminal():
            html = _notebook.figure(self.summary, self._picture, lambda: self._attribute)
            bundle["text/html"] = html
            if self._picture:
                bundle["image/svg+xml"] = self._picture.svg
        return bundle

    @cached_property
    def _attribute(self) -> tuple[str, str] | None:
        """The live figure's scenario, with as little of the user's data as gives this result."""
        for program in self._programs_with_less_data:
            try:
                report = json.loads(program.run(False).report)
            except _native.Refusal:
                continue
            if _what_is_shown(report) == _what_is_shown(self.report):
                return program.compressed()
        return self._program.compressed()


def _what_is_shown(report: dict[str, Any]) -> list[object]:
    findings = [(it["kind"], it["message"]) for it in report["findings"]]
    return [findings, *(report[part] for part in ("sites", "caches", "stdout"))]
