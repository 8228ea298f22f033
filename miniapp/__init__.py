"""The pages: a storefront, an account page, a dashboard, and one for checkout, repair and a change of card."""

from miniapp.app import application
from miniapp.hosts import Hosts
from miniapp.shop import storefront
from miniapp.site import Site

__all__ = ["Hosts", "Site", "application", "storefront"]
