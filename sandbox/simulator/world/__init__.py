"""Members, their banks and Stripe's schedule. Nothing here knows of the product or its policies."""
