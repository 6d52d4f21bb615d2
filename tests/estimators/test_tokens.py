"""Text of every script is split into tokens, and the faster paths for ASCII agree."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nbframe as nb
from nbframe.estimators import tokens
from nbframe.estimators.statistics.word_index import EDGE

ascii_texts = st.text(st.characters(max_codepoint=127), max_size=30)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It's MP3_time, 503!!", "it ' s mp3 _ time , 503 ! !"),
        ("Cafe\u0301 STRAßE Ｗｉｄｅ ﬁne", "café strasse wide fine"),
        ("Привет МИР", "привет мир"),
        ("ΟΔΟΣ οδος", "οδοσ οδοσ"),
        ("مَرْحَبًا بالعالم؟", "مَرْحَبًا بالعالم ؟"),
        ("שָׁלוֹם עולם", "שָׁלוֹם עולם"),
        ("नमस्ते दुनिया", "नमस्ते दुनिया"),
        ("வணக்கம் உலகம்", "வணக்கம் உலகம்"),
        ("배송이 빨라요", "배송이 빨라요"),
        ("送餐太慢了iPhone15很好。", "送 餐 太 慢 了 iphone15 很 好 。"),
        ("私はﾊﾟﾝが好き", "私 は パ ン が 好 き"),
        ("ดีมาก", "ดี ม า ก"),
        ("ດີຫຼາຍ", "ດີ ຫຼ າ ຍ"),
        ("ល្អណាស់", "ល្ អ ណា ស់"),
        ("ကောင်း", "ကော င်း"),
        ("great👍👍❤️ 5€", "great 👍 👍 ❤ 5 €"),
        (" \t\n\0\u200b\ud800", ""),
    ],
    ids=lambda text: ascii(text)[:12],
)
def test_every_script(text, expected):
    assert list(nb.TextEstimator().tokenize(text)) == expected.split()


@given(st.text(st.characters(max_codepoint=127)))
def test_an_ascii_text_splits_as_any_other(text):
    # The no-break space adds no token, but takes the text off the path for ASCII.
    assert tokens.split(text) == tokens.split(text + "\xa0")


def test_each_ascii_character_splits_as_in_any_other_text():
    for code in range(128):
        text = f"a{chr(code)}B {chr(code) * 2}"
        assert tokens.split(text) == tokens.split(text + "\xa0")


@given(st.lists(ascii_texts, min_size=1, max_size=6))
def test_many_ascii_texts_split_as_each_does_alone(texts):
    distinct, codes, owners = tokens.split_ascii(texts)

    expected = [(EDGE, 0)]
    for row, text in enumerate(texts):
        expected += [(token, row) for token in [*tokens.split(text), EDGE]]
    assert [(distinct[code], row) for code, row in zip(codes, owners, strict=True)] == expected


class SplitOneByOne(nb.TextEstimator):
    def tokenize(self, text):
        return super().tokenize(text + "\xa0")


@given(st.lists(ascii_texts | st.text(max_size=8), min_size=1, max_size=12), st.integers(1, 2))
def test_a_table_gives_the_same_model_on_either_path(texts, ngrams):
    header = nb.Header("r", [nb.Attribute("text", "string"), nb.Attribute("k", "nominal", "pqr")])
    matrix = np.column_stack([np.zeros(200), np.arange(200) % 7 % 3])
    data = nb.Instances(header, matrix, {0: np.resize(np.array(texts, object), 200)})

    fast, general = (
        nb.NaiveBayes(string=family(ngrams)).build_classifier(data)
        for family in (nb.TextEstimator, SplitOneByOne)
    )

    assert fast.distributions[0][0].counts == pytest.approx(general.distributions[0][0].counts)
    expected = general.distributions_for_instances(data, log=True)
    np.testing.assert_allclose(fast.distributions_for_instances(data, log=True), expected, 0, 1e-7)
