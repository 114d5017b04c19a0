"""One entry per method: its original, twin and naive default, and how they relate."""

from bridge.catalog.entry import Entry, Step
from bridge.catalog.registry import entries, entry_for, entry_named, prototype
from bridge.catalog.translate import default, has_twin, originals_in, replace_originals, twin

__all__ = [
    "Entry",
    "Step",
    "default",
    "entries",
    "entry_for",
    "entry_named",
    "has_twin",
    "originals_in",
    "prototype",
    "replace_originals",
    "twin",
]
