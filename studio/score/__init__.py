"""Scores in and out, as plain notes with syllables."""
