"""The conversation. `buyer` and `creator` hear, `screens` says, and `dispatching` joins them up."""
