"""Benchmarks: each figure is a ratio to a peer that runs beside it."""
