"""Measuring the real `doorkeep serve` between the stand-ins. docs/performance.md gives the methods."""
