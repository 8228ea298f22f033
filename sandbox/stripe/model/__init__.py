"""What Stripe does, with no HTTP in it."""
