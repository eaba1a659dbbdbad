"""Ascend C on a CPU."""
