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

# A manner is a style followed by three habits, which add up like the style when manners are mixed.
PITCH, RANGE, PACE = range(STYLE_SIZE, STYLE_SIZE + 3)  # logs of factors on F0, its excursions, and speed
HABITS = slice(PITCH, PACE + 1)
MANNER_SIZE = STYLE_SIZE + 3
