"""Helpers for building extensions."""
