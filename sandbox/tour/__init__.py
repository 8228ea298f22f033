"""Doorkeep's story, played in the terminal and checked against the stand-ins as it goes."""

from sandbox.tour.playing import play

__all__ = ["play"]
