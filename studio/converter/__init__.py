"""The parts of conversion: the pitch, and one stretch of a recording in another voice."""
