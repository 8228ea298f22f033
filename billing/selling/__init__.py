"""What is on sale, at what price and to whom: offers, plans, promo codes and gifts."""
