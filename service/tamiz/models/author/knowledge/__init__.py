"""What the location and occupation models know before they see any data.

Only ``fit`` reads these files: a fitted model carries the tables compiled from them.
"""

from functools import cache

from tamiz.models.author.knowledge.compiler import Knowledge, compile_knowledge
from tamiz.models.author.knowledge.terms import country_terms, occupation_terms, region_terms

_TERMS = {"country": country_terms, "occupation": occupation_terms, "region": region_terms}

__all__ = ["Knowledge", "load_knowledge"]


@cache
def load_knowledge(trait: str) -> Knowledge:
    """Compile what is known of ``country``, ``region`` or ``occupation``."""
    return compile_knowledge(trait, _TERMS[trait]())
