"""What the nine readers say for numbers, units and abbreviations."""

import pytest

from studio.text.languages import ABBREVIATIONS, reader, url_words

CASES = {
    "es": {
        "21 años y 1 hermana": "veintiún años y una hermana",
        "200 personas en 21 días": "doscientas personas en veintiún días",
        "1 de cada 3": "uno de cada tres",
        "1.234,56 €": "mil doscientos treinta y cuatro euros con cincuenta y seis céntimos",
        "0,50 €": "cincuenta céntimos",
        "el 3,5 % de 2.000.000 €": "el tres coma cinco por ciento de dos millones de euros",
        "$5 millones": "cinco millones de dólares",
        "3 €/kg": "tres euros por kilogramo",
        "a la 1:05 h": "a la una y cinco",
        "de 9:00-17:00": "de nueve a diecisiete",
        "15/03/2024": "quince de marzo de dos mil veinticuatro",
        "el 3.er piso, la 2.ª vez": "el tercer piso la segunda vez",
        "siglo XXI, Carlos V, Isabel II": "siglo veintiuno Carlos quinto Isabel segunda",
        "10-15 km a -5 °C": "diez a quince kilómetros a menos cinco grados Celsius",
        "1/2 kg y 3/4": "medio kilogramo y tres cuartos",
        "5 - 3 = 2": "cinco menos tres igual a dos",
        "versión 1.2.3": "versión uno punto dos punto tres",
        "COVID-19": "covid diecinueve",
        "La Dra. Ruiz, pág. 5, etc.": "La doctora Ruiz página cinco etcétera",
        "EE. UU. y la UE, el DNI, la ONU": "Estados Unidos y la U.E. el D.N.I. la onu",
        "¡NO vengas!": "no vengas",
    },
    "fr": {
        "1 234,50 €": "mille deux cent trente-quatre euros cinquante centimes",
        "1\u202f234 ans": "mille deux cent trente-quatre ans",
        "de 1 h 30 à 21h": "de une heure trente à vingt-et-une heures",
        "01/05/1984": "premier mai mille neuf cent quatre-vingt-quatre",
        "la 1re du XIXe siècle": "la première du dix-neuvième siècle",
        "Louis XIV et François Ier": "Louis quatorze et François premier",
        "1,5 kg": "un virgule cinq kilogramme",
        "3 M€": "trois millions d'euros",
        "06 12 34 56 78": "zéro six douze trente-quatre cinquante-six soixante-dix-huit",
        "M. Roy et Mme Roy": "monsieur Roy et madame Roy",
        "3 s'en vont": "trois s'en vont",
        "J'aime l'art.": "J'aime l'art",
    },
    "it": {
        "1 ora, 1 euro, 1 zaino": "una ora un euro uno zaino",
        "l'8 marzo 2023": "l'otto marzo duemilaventitré",
        "il 1° maggio, 30°": "il primo maggio trenta gradi",
        "alle 14.30": "alle quattordici e trenta",
        "2 mln €": "due milioni di euro",
        "l'1%": "l'uno per cento",
        "XX secolo": "ventesimo secolo",
        "I ragazzi e la dott.ssa Bianchi": "I ragazzi e la dottoressa Bianchi",
    },
    "pt": {
        "2 filhas, 2 filhos, 2 mil pessoas": "duas filhas dois filhos duas mil pessoas",
        "R$ 1.234,56": "mil duzentos e trinta e quatro reais e cinquenta e seis centavos",
        "R$ 2,5 milhões": "dois vírgula cinco milhões de reais",
        "às 2h30": "às duas horas e trinta",
        "01/05/2024": "primeiro de maio de dois mil e vinte e quatro",
        "1º andar": "primeiro andar",
        "Sr. Silva venceu por 3x1": "senhor Silva venceu por três a um",
    },
    "de": {
        "Am 3. Mai 1984 kam 1 Kind.": "Am dritten Mai neunzehnhundertvierundachtzig kam ein Kind",
        "der 2. Platz": "der zweite Platz",
        "vom 3.-5. Mai": "vom dritten bis fünften Mai",
        "am 03.10.1990": "am dritten Oktober neunzehnhundertneunzig",
        "Er ist 30.": "Er ist dreißig",
        "1500 Euro": "eintausendfünfhundert Euro",
        "5,- €": "fünf Euro",
        "um 8.15 Uhr oder 1:00": "um acht Uhr fünfzehn oder ein Uhr",
        "z. B. ca. 1 Mio. € usw.": "zum Beispiel zirka eine Million Euro und so weiter",
        "Ludwig XIV. gewann 3:1": "Ludwig der vierzehnte gewann drei zu eins",
        "3-mal in den 80ern": "dreimal in den achtzigern",
        "Hauptstr. 5": "Hauptstraße fünf",
    },
    "hi": {
        "₹1,25,000": "एक लाख पच्चीस हज़ार रुपये",
        "१५ अगस्त १९४७": "पन्द्रह अगस्त उन्नीस सौ सैंतालीस",
        "5वीं कक्षा": "पाँचवीं कक्षा",
        "10:30 बजे": "साढ़े दस बजे",
        "3.5 kg, 25%": "तीन दशमलव पाँच किलोग्राम पच्चीस प्रतिशत",
        "डॉ. शर्मा": "डॉक्टर शर्मा",
    },
    "ko": {
        "역까지 10~15분 걸립니다.": "역까지 십에서 십오 분 걸립니다",
        "2~3개, 3~4만 원": "두 개에서 세 개 삼만에서 사만 원",
        "10:00~18:00": "열 시에서 십팔 시",
        "3개와 20살, 21명": "세 개와 스무 살 스물한 명",
        "3개월, 5달러, 4인분": "삼 개월 오 달러 사 인분",
        "6월 10일, 10월": "유월 십 일 시월",
        "3시 30분": "세 시 삼십 분",
        "1만 5천 원, 15,000원": "만 오천 원 만 오천 원",
        "1번째, 3번 출구, 하루 3번": "첫 번째 삼 번 출구 하루 세 번",
        "20대, 차 2대, 3대1": "이십 대 차 두 대 삼 대 일",
        "010-1234-5678": "공일공 일이삼사 오육칠팔",
        "3.05%": "삼 점 영오 퍼센트",
        "-5°C": "영하 오 도",
        "5kg을 60km/h로": "오 킬로그램을 시속 육십 킬로미터로",
        "2024-03-01": "이천이십사 년 삼월 일 일",
        "1/3": "삼분의 일",
    },
    "ja": {
        "10〜15分": "十から十五分",
        "2〜3人": "二人から三人",
        "￥１,５００": "千五百円",
        "9:05に": "九時五分に",
        "5kg、25%": "五キログラム二十五パーセント",
        "3-1で": "三対一で",
    },
    "zh": {
        "2个，22本，第2名，2月2日": "两个二十二本第二名二月二日",
        "1990-1995年": "一九九零到一九九五年",
        "2024-03-01": "二零二四年三月一日",
        "2:05": "两点零五分",
        "10-15%": "百分之十到十五",
        "¥12.50": "十二点五元",
        "2万，200，1010": "两万两百一千零一十",
        "13812345678": "幺三八幺二三四五六七八",
        "气温-5℃": "气温零下五摄氏度",
        "1/2": "二分之一",
    },
}


@pytest.mark.parametrize(
    ("code", "written", "said"), [(code, *case) for code, cases in CASES.items() for case in cases.items()]
)
def test_said_as(code, written, said):
    space = "" if code in ("ja", "zh") else " "
    assert space.join(token.spoken for token in reader(code)(written)) == said


@pytest.mark.parametrize(
    ("code", "run", "words"),
    [
        ("es", "El Sr. Gil pagó 25 €, etc.", ["El", "Sr.", "Gil", "pagó", "25 €", "etc"]),
        ("fr", "« Peut-être qu’il dort »", ["Peut-être", "qu’il", "dort"]),
        ("ko", "역까지 10~15분은 걸려요.", ["역까지", "10~15분은", "걸려요"]),
        ("ja", "「りんご」を1,234個買いました。", ["りんご", "を", "1,234個", "買いました"]),
        ("zh", "我有25%的把握。", ["我", "有", "25%", "的", "把握"]),
    ],
)
def test_a_token_spans_its_written_word(code, run, words):
    assert [run[token.start : token.end] for token in reader(code)(run)] == words


def test_a_very_long_number_is_read_digit_by_digit():
    assert " ".join(token.spoken for token in reader("es")("7" * 122)).split() == ["siete"] * 122


def test_abbreviations_that_end_no_sentence():
    assert {"z", "z.b", "bzw", "nr"} <= ABBREVIATIONS["de"]
    assert {"sra", "pág", "ee"} <= ABBREVIATIONS["es"]
    assert not {"etc", "art", "m", "sept"} & ABBREVIATIONS["fr"]


def test_every_language_names_the_marks_of_an_address():
    assert url_words("es") == {".": "punto", "/": "barra", "@": "arroba"}
    assert all(url_words(code).keys() == {".", "/", "@"} for code in ABBREVIATIONS)
