"""The sounds that the nine readers give to words."""

import pytest

from studio.text.languages import accented, hangul, kana, mandarin, reader


def sounds(code, run):
    return [token.phonemes for token in reader(code)(run)]


def pairs(table):
    return [entry.strip().split(">") for entry in table.split(",")]


KOREAN = """
국물>궁물, 독립>동닙, 심리>심니, 신라>실라, 생산량>생산냥, 있습니다>읻씀니다, 같이>가치, 굳이>구지,
닫히다>다치다, 밭에>바테, 좋아요>조아요, 놓고>노코, 놓는>논는, 많이>마니, 끓는>끌른, 축하>추카, 못해>모태,
앉히다>안치다, 닭하고>다카고, 닭을>달글, 읽고>일꼬, 읽다>익따, 값이>갑씨, 앉다>안따, 밟다>밥따, 넓다>널따,
젊다>점따, 삶과>삼과, 옮기다>옴기다, 부엌>부억, 맛없다>마덥따, 십육>심뉵, 꽃잎>꼰닙, 서울역>서울력,
희망>히망, 의사>의사, 우리의>우리에, 회의>회이, 가져>가저, 시계>시게, 할게요>할께요, 발전>발쩐, 사건>사껀,
할 수>할 쑤, 몇 월>며 둴, 밥 먹어>밤 머거, 아들을 낳고>아드를 나코
"""
MANDARIN = """
跑得很快>pao3 de5 hen3 kuai4, 我得去>wo2 dei3 qu4, 获得>huo4 de2, 高兴地说>gao1 xing4 de5 shuo1,
很长>hen3 chang2, 长得高>zhang3 de5 gao1, 还钱>huan2 qian2, 还没>hai2 mei2, 两只猫>liang3 zhi1 mao1,
只有>zhi2 you3, 银行>yin2 hang2, 睡不着>shui4 bu4 zhao2, 被称为>bei4 cheng1 wei2, 为你>wei4 ni3,
朋友>peng2 you5, 你好>ni2 hao3, 我很好>wo3 hen2 hao3, 不是>bu2 shi4, 不好>bu4 hao3, 好不好>hao3 bu5 hao3,
一个>yi2 ge4, 一天>yi4 tian1, 第一>di4 yi1, 统一了>tong3 yi1 le5, 看一看>kan4 yi5 kan4,
一点五>yi1 dian2 wu3, 一百一十一>yi4 bai3 yi1 shi2 yi1
"""
JAPANESE = """
1本>iʔpoɴ, 3本>samboɴ, 2人>ɸɯtaɾʲi, 4人>joɲiɴ, 20日>haʦɨka, 6階>ɾoʔkai, 10分>ʥɨʔpɯɴ, 9時>kɯʥi, 1つ>çitoʦɨ,
私は学生です>βataɕi βa ɡakɯseː desɨ, 何ですか>naɴ desɨ ka, 何が>naɲi ɡa, は便利>βa benɾʲi, へ行く>e ikɯ,
はい>hai, 人々>çitobʲito
"""


@pytest.mark.parametrize(("written", "said"), pairs(KOREAN))
def test_korean_sound_changes(written, said):
    assert " ".join("".join(map(str, word)) for word in hangul.pronounce(written.split())) == said


def test_korean_symbols():
    assert sounds("ko", "바다, 아빠, 파도, 시간, 빨리, 저기") == [
        "pada",
        "appa",
        "pʰado",
        "ɕiɡan",
        "palli",
        "ʨɔɡi",
    ]


def test_korean_sounds_do_not_change_across_punctuation():
    assert sounds("ko", "밥 먹어")[0] == "pam"
    assert sounds("ko", "밥, 먹어")[0] == "pap"


@pytest.mark.parametrize(("written", "said"), pairs(MANDARIN))
def test_mandarin_readings_and_tones(written, said):
    assert " ".join(mandarin.syllables(written)[1]) == said


def test_mandarin_symbols():
    assert sounds("zh", "中国，是，去，女儿，的") == ["ꭧʊ→ŋkwo↗", "ʂɨ↘", "ʨʰy↘", "ny↓ɚ↗", "tɤ"]


@pytest.mark.parametrize(("written", "said"), pairs(JAPANESE))
def test_japanese_readings(written, said):
    assert " ".join(sounds("ja", written)) == said


@pytest.mark.parametrize(
    ("katakana", "said"),
    pairs("キョー>kʲoː, シュミ>ɕɨmʲi, ティー>tʲiː, ファン>ɸaɴ, ウェブ>βebɯ, ギンコー>ɡʲiŋkoː"),
)
def test_kana(katakana, said):
    assert kana.symbols(katakana) == said


def test_french_liaison_stops_at_punctuation():
    assert sounds("fr", "les enfants") == ["lez", "ɑ̃fˈɑ̃"]
    assert not sounds("fr", "les, enfants")[0].endswith("z")


def test_function_words_are_unstressed_in_a_phrase():
    assert sounds("es", "se lo dio a la niña") == ["se", "lo", "ðjˈo", "a", "la", "nˈiɲa"]


def test_words_stay_in_step_when_espeak_splits_one():
    assert sounds("es", "el iPhone de McDonald no va")[-2:] == ["nˈo", "βˈa"]


def test_spelled_letters_leave_the_next_word_alone():
    assert sounds("es", "la UE y el mar")[1:3] == ["ˌuˈe", "i"]


def test_a_borrowed_word_carries_no_language_flag():
    assert sounds("fr", "le parking") == ["lə", "pˈɑːkɪŋ"]


def test_german_symbols():
    assert sounds("de", "neun, fünf, Zeit") == ["nˈYn", "fˈynf", "ʦˈIt"]
    assert "ntfˈiː" in sounds("de", "2004")[0]


def test_english_inside_another_language():
    assert accented("pˈɑɹTi stˈɑp", "zh") == "pʰˈɑɹtʰi stˈɑp"
    assert accented("pˈɑɹTi", "hi") == "pˈɑɹti"
    assert accented("pˈɑɹTi", "en-us") == "pˈɑɹTi"
