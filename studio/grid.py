"""The time grid that plans, envelopes and audio share."""

SAMPLE_RATE = 24_000
CONTENT_RATE = 40  # frames a second of durations and content
PITCH_RATE = 80  # of F0, energy and the trunk's output
ENVELOPE_RATE = 160

CONTENT_HOP = SAMPLE_RATE // CONTENT_RATE
PITCH_HOP = SAMPLE_RATE // PITCH_RATE
ENVELOPE_HOP = SAMPLE_RATE // ENVELOPE_RATE

STYLE_SIZE = 256
TIMBRE = slice(0, 128)  # the half of a style that steers the decoder
PROSODY = slice(128, 256)  # the half that steers duration, F0 and energy
