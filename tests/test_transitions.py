import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import studio
from studio.nets.director import INDICATOR, PROMPT, WIDTH, WORD, BiasedBlock, templates
from studio.pitch import unbroken
from studio.plan import durations_of, whole_frames
from studio.settings import TRANSITIONS
from studio.transitions.student import by_token

PARTS = ("We moved the chairs", "into the hall behind us", "and waited by the door.")
MOODS = ("sad", "happy", "neutral")
LINE = " ".join(f"[{mood}] {words}" for mood, words in zip(MOODS, PARTS, strict=True))
SPANS = ((0, 4), (4, 9), (9, 14))


def seconds(take, first, last):
    return take.words[last - 1].end - take.words[first].start


def semitones(take, first, last):
    f0 = take.f0[round(take.words[first].start * 160) : round(take.words[last - 1].end * 160)]
    return 12 * np.log2(f0[f0 > 0]).mean()


def level(take, first, last):
    start, end = take.words[first].start, take.words[last - 1].end
    return 20 * np.log10(take.audio[round(start * 24000) : round(end * 24000)].std())


@pytest.fixture(scope="module")
def takes():
    return {way: studio.say(LINE, "silas", transitions=way) for way in TRANSITIONS}


def test_each_of_the_teachers_segments_is_planned_as_the_whole_line_in_its_emotion_would_be(takes):
    for mood, span in zip(MOODS, SPANS, strict=True):
        whole = studio.say(" ".join(PARTS), "silas", emotion=mood)
        assert seconds(takes["teacher"], *span) == pytest.approx(seconds(whole, *span), abs=0.09)
        assert semitones(takes["teacher"], *span) == pytest.approx(semitones(whole, *span), abs=1)


def test_the_student_is_nearer_its_teacher_than_a_cross_fade_is():
    lines = [LINE, LINE.replace("happy", "angry"), LINE.replace("neutral", "happy:1.5")]
    cases = [(line, voice) for line in lines for voice in ("silas", "milo", "wren")]
    pitches = {
        way: np.concatenate([by_token(studio.say(*case, transitions=way).plans[0])[:, 1] for case in cases])
        for way in TRANSITIONS
    }
    student, faded = (np.abs(pitches[way] - pitches["teacher"]).mean() for way in ("student", "cross-fade"))
    assert student < 0.9 * faded


@pytest.mark.parametrize("way", ["teacher", "student"])
def test_pitch_does_not_leap_where_the_emotion_changes(way):
    take = studio.say("[happy] We were all alone [sad] on a warm morning.", "jasper", transitions=way)
    plan = take.plans[0]
    at = 4 * plan.durations[: plan.symbols.index("ˈOn") + 3].sum()
    tune = 12 * np.log2(unbroken(plan.f0))
    fall = tune[at] - np.median(tune[at + 40 : at + 100])
    assert fall > 6
    assert np.ptp(tune[at - 4 : at + 4]) < 0.4 * fall


@pytest.mark.parametrize("voice", ["wren", "silas"])
def test_sad_words_are_softer_than_happy_ones_and_still_heard(voice):
    take = studio.say("[happy] I got your letter this morning, [sad] and then I saw the price.", voice)
    assert 2 < level(take, 0, 6) - level(take, 6, 12) < 8


def test_the_student_shows_where_it_looked(takes):
    (seen,), take = takes["student"].attention, takes["student"]
    assert seen.labels[:5] == (
        "prompt [sad:1]",
        "prompt [happy:1]",
        "prompt [neutral]",
        "indicators",
        "words [sad:1]",
    )
    assert (seen.start, seen.end) == pytest.approx((take.words[0].start, take.words[-1].end), abs=0.01)
    assert seen.bias.shape == seen.weights.shape and np.allclose(seen.weights.sum(0), 1, atol=1e-4)
    assert not takes["teacher"].attention and not studio.say("[sad] One mood only.").attention


def test_the_bias_multiplies_the_attention_which_then_sums_to_one_again():
    torch.manual_seed(0)
    kinds, labels = (
        torch.tensor([[PROMPT, PROMPT, INDICATOR, WORD, WORD]]),
        torch.eye(2)[[0, 1, 1, 0, 1]][None],
    )
    patterns = templates(kinds, labels, torch.tensor([[0.0, 0, 2, 1, 2]]))
    assert patterns[0, 4, :, 1].tolist() == [0, 1, 0, 0, 0] and patterns[0, 3, :, 3].tolist() == [
        0,
        0,
        0,
        1,
        0,
    ]
    block, x = BiasedBlock(), torch.randn(1, 5, WIDTH)
    block.block.project.weight.data.zero_()  # so that the attention is even
    weights, bias = block(x, x, kinds > 0, patterns)[1]
    assert torch.allclose(weights, bias / bias.sum(-1, keepdim=True), atol=1e-6) and bias.std() > 0.05


def test_every_word_may_have_an_emotion_of_its_own():
    words = " ".join(PARTS * 3).replace(".", "").split()
    take = studio.say(
        " ".join(f"[{('sad', 'angry')[i % 2]}:{0.3 + i / 50}] {w}" for i, w in enumerate(words))
    )
    assert [word.text for word in take.words] == words
    assert 0.9 < take.duration / studio.say(" ".join(words)).duration < 1.4
    assert 100 < np.quantile(take.f0[take.f0 > 0], 0.05) < take.f0.max() < 450


@pytest.mark.parametrize("rate", [0.5, 0.8, 1.4, 2])
@pytest.mark.parametrize(
    ("text", "voice"),
    [
        ("I paid [] about $25 for it [] at the market.", "wren"),
        ("我们明天[]一起去公园散步[]然后回家吃饭。", "weiming"),
    ],
)
def test_a_rate_changes_its_own_words_and_no_others(text, voice, rate):
    plain, paced = (
        studio.say(text.replace("[]", f"[rate:{one}]", 1).replace("[]", "[rate:1]"), voice, speed=1.07)
        for one in (1, rate)
    )
    first, *_, last = (index for index, word in enumerate(paced.words) if word.delivery.rate != 1)
    assert seconds(plain, first, last + 1) / seconds(paced, first, last + 1) == pytest.approx(rate, rel=0.1)
    old, new = (np.diff([word.start for word in take.words]) for take in (plain, paced))
    assert [*new[: first - 1], *new[last + 1 :]] == pytest.approx(
        [*old[: first - 1], *old[last + 1 :]], abs=0.03
    )


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.floats(0, 20), st.sampled_from([0.5, 1, 1, 1.3, 2])), min_size=1, max_size=40))
def test_tokens_at_a_rate_of_one_keep_their_frames(tokens):
    natural, rates = np.transpose(tokens)
    plain, paced = (durations_of("a" * len(tokens), natural, 1.13, one) for one in (1.0, rates))
    assert paced.min() >= 1 and np.array_equal(paced[rates == 1], plain[rates == 1])
    assert np.array_equal(whole_frames(plain.astype(float)), plain)


def test_an_emphasised_word_is_longer_higher_and_louder():
    plain, strong = (
        studio.say(f"I said the [emphasis:{one}] yellow [emphasis:0] one was mine.", "silas")
        for one in (0, 1)
    )
    assert seconds(strong, 3, 4) > 1.15 * seconds(plain, 3, 4)
    assert semitones(strong, 3, 4) > semitones(plain, 3, 4) + 1
    assert level(strong, 3, 4) - level(strong, 5, 7) > level(plain, 3, 4) - level(plain, 5, 7) + 1.5
    assert semitones(strong, 5, 7) == pytest.approx(semitones(plain, 5, 7), abs=0.5)
