"""Five papers' protocols, each a short declaration over the catalog and the engine."""

from bridge.studies.protocol import Study, setting
from bridge.studies.registry import STUDIES
from bridge.studies.running import study

__all__ = ["STUDIES", "Study", "setting", "study"]
