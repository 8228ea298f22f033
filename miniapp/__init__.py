"""The payment pages. One page serves checkout, repair and a change of card: billing says which it is."""

from miniapp.app import application
from miniapp.hosts import Hosts
from miniapp.site import Site

__all__ = ["Hosts", "Site", "application"]
