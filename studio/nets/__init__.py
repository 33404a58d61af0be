"""Torch modules. Sequences are (batch, time, channels) throughout."""
