"""The parts of cloning: the reference, the first guess at its style, and the fit."""
