"""English as it is spoken: written forms, sentence ends, heteronyms and the backbone's conventions."""

import re

import pytest

from studio.text.reading import read_text


def said(text, language="en-us"):
    """Lower-case words, with a bar between sentences."""
    sentences = (" ".join(word.spoken for word in sentence.words) for sentence in read_text(text, language))
    return " | ".join(sentences).lower().replace(",", "")


def sounds(text, language="en-us"):
    return "".join(word.symbols for sentence in read_text(text, language) for word in sentence.words).strip()


def rows(table):
    return [tuple(row.strip().split("  =>  ")) for row in table.strip().splitlines()]


WRITTEN_FORMS = """
    7,351 cats  =>  seven thousand three hundred fifty one cats
    -4.05 or .5  =>  minus four point zero five or point five
    the 3rd and 101st  =>  the third and one hundred first
    in 1905, 2008 and 2021  =>  in nineteen oh five two thousand eight and twenty twenty one
    2048 bits  =>  two thousand forty eight bits
    the 1960s and '70s  =>  the nineteen sixties and seventies
    1914–1918  =>  nineteen fourteen to nineteen eighteen
    at 08:03 pm  =>  at eight oh three p m
    9am-5pm  =>  nine a m to five p m
    at 6:00 or 18:00  =>  at six o'clock or eighteen hundred
    Oct. 2, 1999  =>  october second nineteen ninety nine
    on 2 June  =>  on the second of june
    2024-03-05  =>  march fifth twenty twenty four
    25/12/2023  =>  december twenty fifth twenty twenty three
    In May 20 people came  =>  in may twenty people came
    Mon-Fri  =>  monday to friday
    $1, $2.50 and $0.01  =>  one dollar two dollars and fifty cents and one cent
    £3.05 or €1.2bn  =>  three pounds and five pence or one point two billion euros
    a $5 bill  =>  a five dollar bill
    $10-15/month  =>  ten to fifteen dollars per month
    5–10% off  =>  five to ten percent off
    4m wide and 1 kg  =>  four meters wide and one kilogram
    6m people  =>  six million people
    a 12 oz can  =>  a twelve ounce can
    -5°C at 30 km/h  =>  minus five degrees celsius at thirty kilometers per hour
    25 m² and 6'2"  =>  twenty five square meters and six foot two
    5 in the morning  =>  five in the morning
    1 1/2 cups, ½ tsp  =>  one and a half cups half a teaspoon
    2/3 of them  =>  two thirds of them
    16:9 or 8/10  =>  sixteen to nine or eight out of ten
    x² + 1 = 10^6  =>  x squared plus one equals ten to the power of six
    v2.10.1  =>  version two point ten point one
    (555) 010-4477  =>  five five five zero one zero four four seven seven
    Room 204  =>  room two oh four
    Louis XIV and Elizabeth I  =>  louis the fourteenth and elizabeth the first
    World War II, Chapter IX  =>  world war two chapter nine
    I told Mary I was late  =>  i told mary i was late
    Malcolm X had an IV  =>  malcolm x had an i v
    Dr. Ray of 5 Elm Dr. is in St. Paul  =>  doctor ray of five elm drive is in saint paul
    See Fig. 3, pp. 4-6  =>  see figure three pages four to six
    the FBI, the US, UNESCO  =>  the f b i the u s unesco
    TELL US WHO DID IT  =>  tell us who did it
    It is NOT an LED  =>  it is not an l e d
    getHTTPResponse on B2B MP3s  =>  get h t t p response on b two b m p threes
    R&D in C++ & C#  =>  r and d in c plus plus and c sharp
    an α-helix, λ, 5 μm  =>  an alpha helix lambda five micrometers
    two 747s and the F-16s  =>  two seven forty sevens and the f sixteens
    100s of fans in their 20s  =>  hundreds of fans in their twenties
    a 90s band, a 30s clip, 45s  =>  a nineties band a thirty second clip forty five seconds
    3 000 000 or ₹4,50,000  =>  three million or four hundred fifty thousand rupees
    €7,25 or 1.200,00 €  =>  seven euros and twenty five cents or one thousand two hundred euros
    the $10 fee, the $10 spent  =>  the ten dollar fee the ten dollars spent
    There were 1250 in 1066 AD  =>  there were one thousand two hundred fifty in ten sixty six a d
    from 03/2021, UTC-5  =>  from march twenty twenty one u t c minus five
    Genesis 2:7 in 3:59.4  =>  genesis two seven in three fifty nine point four
    Seat 3L is 2' wide  =>  seat three l is two feet wide
    4111 0000 2222 3333  =>  four one one one zero zero zero zero two two two two three three three three
    a 95% CI for DX, MMXX  =>  a ninety five percent c i for d x twenty twenty
    V. Results of Act ii  =>  five results of act two
    V. Nabokov has a B.Sc.  =>  v nabokov has a b s c
    Sh-she st-stopped. Wh-why?  =>  shuh she stuh stopped | wuh why
    a 4-4-2 since COVID-19's peak  =>  a four four two since covid nineteen's peak
    5" or 7", "size 10"  =>  five inches or seven inches size ten
    2 x 50mg  =>  two times fifty milligrams
    I. M. Pei  =>  i m pei
    open notes.txt  =>  open notes dot t x t
"""
SENTENCE_ENDS = """
    Is it? No. It is No. 7 today.  =>  is it | no | it is number seven today
    I said no. 5 people came.  =>  i said no | five people came
    Nuts, e.g. Brazils, etc. Then go.  =>  nuts for example brazils et cetera | then go
    Mr. J. A. Bell left at 5 p.m. He ran.  =>  mister j a bell left at five p m | he ran
    The U.S. Army left the U.S. It rained.  =>  the u s army left the u s | it rained
    So did I. John came.  =>  so did i | john came
    "Why?" she asked. "Go!" Tom said.  =>  why she asked | go tom said
    Wait... what? it works. good  =>  wait what | it works | good
    Mr. Will Gray met Dr. May.  =>  mister will gray met doctor may
    It fell.² It rose.It's fine.  =>  it fell | it rose | it's fine
    It ended.Then it began.  =>  it ended | then it began
"""
HETERONYMS = """
    They read it every day  =>  read ɹˈid
    Last week they read it  =>  read ɹˈɛd
    It will be read aloud  =>  read ɹˈɛd
    I read books  =>  read ɹˈid
    I read the paper every day  =>  read ɹˈid
    We read a lot  =>  read ɹˈid
    I read your letter  =>  read ɹˈɛd
    As a child I lived alone and I read books  =>  read ɹˈɛd
    Lead is soft  =>  Lead lˈɛd
    Sow seeds thinly  =>  Sow sˈO
    Increase speed  =>  Increase ɪnkɹˈis
    Did you read it  =>  read ɹˈid
    Old lead pipes  =>  lead lˈɛd
    They lead the way  =>  lead lˈid
    We live here  =>  live lˈɪv
    It is a live show  =>  live lˈIv
    She lives in Rome  =>  lives lˈɪvz
    It saved their lives  =>  lives lˈIvz
    Please wind the clock  =>  wind wˈInd
    The cold wind blew  =>  wind wˈɪnd
    He wound the rope  =>  wound wˈWnd
    Now close the door  =>  close klˈOz
    In close attendance  =>  close klˈOs
    It is no use  =>  use jˈus
    Farmers use water  =>  use jˈuz
    We used to go  =>  used jˈust
    It is used to cut  =>  used jˈuzd
    A new record  =>  record ɹˈɛkəɹd
    We record it  =>  record ɹəkˈɔɹd
    They present a case  =>  present pɹizˈɛnt
    A tear fell  =>  tear tˈɪɹ
    Do not tear it  =>  tear tˈɛɹ
    Take a bow  =>  bow bˈW
    Every minute detail  =>  minute mInˈut
    Wait a minute  =>  minute mˈɪnət
    The does graze  =>  does dˈOz
    A deliberate act  =>  deliberate dəlˈɪbəɹət
"""


@pytest.mark.parametrize(("text", "words"), rows(WRITTEN_FORMS) + rows(SENTENCE_ENDS))
def test_says(text, words):
    assert said(text) == words


def test_british_numbers_and_dates():
    assert said("105 on 3/5/2024", "en-gb") == "one hundred and five on the third of may twenty twenty four"


@pytest.mark.parametrize(("text", "answer"), rows(HETERONYMS))
def test_heteronyms(text, answer):
    written, phonemes = answer.split()
    assert {word.text: word.phonemes for word in next(read_text(text)).words}[written] == phonemes


def test_weak_forms_follow_the_next_sound():
    assert sounds("the egg to a cat, the 8 to it") == "ði ˈɛɡ tʊ ɐ kˈæt, ði ˈAt tʊ ɪt."


def test_accents_differ():
    assert (sounds("better go"), sounds("better go", "en-gb")) == ("bˈɛTəɹ ɡˌO.", "bˈɛtə ɡˌQ.")


def test_noises_are_not_spelled():
    assert sounds("shhhh, grrr, tsk") == "ʃ, ɡɹˈɜɹ, tˈɪsk."


def test_british_times_with_a_point():
    assert said("at 9.15, at 2.50 metres", "en-gb") == "at nine fifteen at two point five zero metres"


def test_letters_have_one_main_stress():
    assert sounds("BBC plan A") == "bˌibˌisˈi plˈæn ˈA."


def test_unknown_words_keep_their_endings():
    assert re.fullmatch(r"(\S+) \1s\.", sounds("Zorblat Zorblat's"))
