"""Months of Doorkeep under faults, decided by one seed and judged from outside. docs/faults.md describes it."""
