"""The judge of a run. It sees the stand-ins and what people did, and imports nothing of the product."""

from sandbox.chaos.checker.checker import Checker
from sandbox.chaos.checker.evidence import Code, Deeds, Offer, Promise, Violation

__all__ = ["Checker", "Code", "Deeds", "Offer", "Promise", "Violation"]
