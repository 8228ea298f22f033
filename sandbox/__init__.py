"""Stand-ins for Telegram and Stripe, and the demo that runs the product on them."""
