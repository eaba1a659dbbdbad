"""Helpers for tests of extensions."""
