"""Applying the rules to a membership, and what members and creators can ask of one. Start reading at `review`."""
