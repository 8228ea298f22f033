"""What Stripe and Telegram have told us, stored under a unique key before it is acknowledged."""
