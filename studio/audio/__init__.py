"""Samples in and out: files, loudness and analysis."""
