"""What the creator learns: history as it happens, the figures drawn from it, and exports."""
