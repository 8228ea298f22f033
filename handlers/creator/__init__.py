"""What only a creator can ask. Every handler here is given the `creator_id` of whoever is asking."""
