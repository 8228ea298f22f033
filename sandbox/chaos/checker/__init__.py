"""The judge of a run. It sees the stand-ins and what people did, and imports nothing of the product."""

from sandbox.chaos.checker.checker import Checker
from sandbox.chaos.checker.evidence import Deeds, Promise, Violation
from sandbox.chaos.checker.shop import Code, Offer, Shop

__all__ = ["Checker", "Code", "Deeds", "Offer", "Promise", "Shop", "Violation"]
