"""Benchmarks and the models that judge them. Nothing in the product imports this."""
