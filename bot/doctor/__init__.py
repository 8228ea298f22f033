"""The checks behind `doorkeep doctor` and /doctor."""
