"""Text and documents, turned into sentences of phonemes."""
