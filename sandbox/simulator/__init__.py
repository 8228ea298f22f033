"""Runs the product's rules, and two baselines, over one seeded population of failed renewals."""
