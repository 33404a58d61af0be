"""Melisma, an open voice studio."""
