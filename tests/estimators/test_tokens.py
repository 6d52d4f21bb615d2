"""Text of every script is split into tokens, and the faster paths agree."""

import numpy as np
import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

import nbframe as nb
from nbframe.estimators import tokens
from nbframe.estimators.statistics.word_index import EDGE

ascii_texts = st.text(st.characters(max_codepoint=127), max_size=30)
# Marks, signs that NFKC expands or turns into Han, odd spaces, a lone surrogate and a NUL.
tricky_texts = st.text("aAJİΣ=. \0\n\xa0\x85\u0301\u0338\ud800太慢ﾊﾟดีมำ㈱ﷺ😡", max_size=12)
any_texts = ascii_texts | tricky_texts | st.text(max_size=8)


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


def by_the_pattern(text):
    return regex.findall(tokens._TOKEN, tokens.folded(text), regex.VERSION1)


@given(ascii_texts)
def test_an_ascii_text_splits_as_the_general_pattern_says(text):
    assert tokens.split(text) == by_the_pattern(text)


def test_each_ascii_character_splits_as_the_general_pattern_says():
    for code in range(128):
        for text in (f"a{chr(code)}B {chr(code) * 2}", f"é{chr(code)}太{chr(code)}"):
            assert tokens.split(text) == by_the_pattern(text)


@settings(max_examples=300)
@given(st.lists(any_texts, min_size=1, max_size=6))
def test_many_texts_split_as_each_does_alone(texts):
    distinct, codes, owners = tokens.split_many(texts, triples=True)

    expected, triples = [(EDGE, 0)], []
    for row, own in enumerate(map(tokens.split, texts)):
        expected += [(token, row) for token in [*own, EDGE]]
        for triple in tokens.unspaced_triples(own):
            triples += [(None, row), (triple, row)]
    found = [(distinct[code], row) for code, row in zip(codes, owners, strict=True)]
    assert found == expected + triples


class SplitOneByOne(nb.TextEstimator):
    def tokenize(self, text):
        return super().tokenize(text + "\xa0")


@given(st.lists(any_texts, min_size=1, max_size=12), st.integers(1, 2))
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
