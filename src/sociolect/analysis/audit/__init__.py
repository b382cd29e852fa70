"""What a corpus holds, and what in it would mislead."""

from sociolect.analysis.audit.audit import Audit, check
from sociolect.analysis.audit.description import Description
from sociolect.analysis.audit.finding import Finding
from sociolect.analysis.audit.links import Overlap, overlap

__all__ = ["Audit", "Description", "Finding", "Overlap", "check", "overlap"]
