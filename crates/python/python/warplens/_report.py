"""The parts of the JSON report that scripts read most, with their types."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Part = TypeVar("Part", bound="DataclassInstance")


def from_json(kind: type[Part], given: Mapping[str, Any], **nested: object) -> Part:
    """Fills a dataclass from the keys that it has fields for."""
    known = {field.name: given[field.name] for field in fields(kind) if field.name in given}
    return kind(**known | nested)


@dataclass(frozen=True)
class Figures:
    """The cost of some requests. What does not apply to their memory or device is 0."""

    requests: int
    """Accesses by a warp that has an active lane."""
    lanes: int
    transactions: int
    lines: int
    sectors: int
    bytes_used: int
    bytes_moved: int
    ideal_transactions: int
    ideal_bytes_moved: int
    wavefronts: int
    """Passes over the banks of shared memory."""
    conflicts: int
    ideal_wavefronts: int
    l1_hits: int


@dataclass(frozen=True)
class BulkFigures:
    """What some bulk or tensor copies moved. They make no requests."""

    copies: int
    shared_bytes: int
    bytes_used: int
    """In global memory, as the lines and the sectors are."""
    lines: int
    sectors: int


@dataclass(frozen=True)
class Totals:
    """The figures of the whole run, by the kind of access."""

    global_load: Figures
    global_store: Figures
    global_atomic: Figures
    shared_load: Figures
    shared_store: Figures
    shared_atomic: Figures
    shared_async_store: Figures
    constant_load: Figures
    texture_load: Figures
    local_load: Figures
    local_store: Figures
    remote_load: Figures
    """From the shared memory of another block of the cluster."""
    remote_store: Figures
    remote_atomic: Figures
    bulk: Mapping[str, BulkFigures]
    """Under `load`, `store`, `reduction` and `cluster`, as far as there are any."""
    stale_reads: int


@dataclass(frozen=True)
class Site(Figures):
    """One access in the source, to one array."""

    text: str
    space: str
    op: str
    width: int
    """The bytes that each lane accesses in one request."""
    array: str
    line: int
    column: int
    file: str | None = None
    remote: bool = False
    """Whether it goes to the shared memory of another block of the cluster."""


@dataclass(frozen=True)
class Fix:
    """A cure that was checked by running it."""

    title: str
    source: str
    """The whole new text."""
    verified: str
    file: str | None = None


@dataclass(frozen=True)
class Finding:
    """A waste, a fault or an assumption, with its place."""

    kind: str
    severity: str
    message: str
    line: int
    column: int
    file: str | None = None
    cure: str | None = None
    fix: Fix | None = None


def totals_of(report: Mapping[str, Any]) -> Totals:
    given = report["totals"]
    nothing = dict.fromkeys((field.name for field in fields(Figures)), 0)
    kinds = [field.name for field in fields(Totals) if field.type is Figures]
    parts = {kind: from_json(Figures, given.get(kind, nothing)) for kind in kinds}
    bulk = {kind: from_json(BulkFigures, it) for kind, it in given.get("bulk", {}).items()}
    return from_json(Totals, given | parts, bulk=bulk)


def sites_of(report: Mapping[str, Any]) -> tuple[Site, ...]:
    arrays = report["arrays"]
    return tuple(from_json(Site, it, array=arrays[it["array"]]["name"]) for it in report["sites"])


def findings_of(report: Mapping[str, Any]) -> tuple[Finding, ...]:
    return tuple(
        from_json(Finding, it, fix=from_json(Fix, it["fix"]) if "fix" in it else None)
        for it in report["findings"]
    )
