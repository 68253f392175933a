"""Turns a column into the 32-bit attribute word that the filter tests against its class mask."""

import math
import re
import unicodedata
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

from tilesweep.errors import UsageError
from tilesweep.importer import numerals
from tilesweep.importer.model import Floats, Labels, Mask, Values, Words, WrongGuessError
from tilesweep.importer.names import quote

MODES = ("word", "class")
DEFAULT_CLASS_MASK = 0x0F
MOST_CLASSES = 1 << 16
_WORD_BITS = 32
_LARGEST_WORD = (1 << _WORD_BITS) - 1
_BOOLEANS = {"false": 0.0, "true": 1.0}
# "7.0" is seven, but "7.000" is seven thousand in much of the world.
_WHOLE_NUMBER = re.compile(r"\+?(\d+)([.,](0{0,2}|0{4,}))?")


def _is_numeric(text: str) -> bool:
    return text.isdecimal() or text.lower() in _BOOLEANS or numerals.is_number(text)


def _class_name(text: str) -> str:
    """One spelling for values that differ only in letter case or Unicode form."""
    return unicodedata.normalize("NFKC", text).casefold()


class Encoder:
    """Gives each feature a code as it is read; `words` maps the codes once all are counted.

    In "word" mode a code is the column's whole number, and the word itself. In "class" mode it
    numbers the distinct values from 1, and each gets a bit, the commonest first. Null is 0.
    Without a mode, a column is words unless any row has text that is no number.
    """

    def __init__(self, column: str, mode: str | None) -> None:
        self._column = column
        self._mode = mode
        self._has_numbers = False
        self._refusal: UsageError | None = None
        self._codes = {"": 0}
        self._features = np.zeros(MOST_CLASSES + 1, np.int64)
        self._bits = np.zeros(MOST_CLASSES + 1, np.uint32)

    def encode(self, values: Values, keep: Mask) -> Words:
        """The codes of the features in `keep`. The values of the others are not looked at."""
        if isinstance(values, Labels):
            used, where = np.unique(values.codes[keep], return_inverse=True)
            texts = [values.distinct[i].strip() for i in used]
            return self._encode_texts(texts, values.decimal)[where]
        if self._mode != "class":
            self._has_numbers = True
            return self._encode_numbers(values[keep])
        distinct, where = np.unique(values[keep], return_inverse=True)
        texts = ["" if math.isnan(n) else str(n).removesuffix(".0") for n in distinct.tolist()]
        return self._encode_texts(texts)[where]

    def _encode_texts(self, texts: list[str], decimal: str | None = None) -> Words:
        if self._mode is None and not all(map(_is_numeric, texts)):
            if self._has_numbers:
                raise WrongGuessError(attribute_as="class")
            self._mode = "class"
        if self._mode != "class":
            self._has_numbers |= any(texts)
            return self._encode_numerals(texts, decimal)
        codes = [self._codes.setdefault(_class_name(text), len(self._codes)) for text in texts]
        if len(self._codes) - 1 > MOST_CLASSES:
            raise UsageError(
                f"column {quote(self._column)} has over {MOST_CLASSES:,} distinct values, too "
                "many to be classes"
            )
        return np.array(codes, np.uint32)

    def _encode_numerals(self, texts: list[str], decimal: str | None) -> Words:
        try:
            return self._encode_numbers(np.array([self._number(text, decimal) for text in texts]))
        except UsageError as error:
            if self._mode == "word":
                raise
            self._refusal = self._refusal or error  # unless text in a later row makes it a class
            return np.zeros(len(texts), np.uint32)

    def _number(self, text: str, decimal: str | None) -> float:
        if whole := _WHOLE_NUMBER.fullmatch(text):
            return float(whole[1])
        if text.lower() in numerals.NULLS:
            return 0.0
        if decimal and (number := numerals.parse(text, decimal)) is not None:
            return number
        if text.lower() not in _BOOLEANS:
            raise self._not_a_word(quote(text))
        return _BOOLEANS[text.lower()]

    def _encode_numbers(self, numbers: Floats) -> Words:
        numbers = np.where(np.isnan(numbers), 0.0, numbers)
        bad = (numbers < 0) | (numbers > _LARGEST_WORD) | (numbers != np.floor(numbers))
        if bad.any():
            raise self._not_a_word(f"{numbers[bad][0]:.15g}")
        return numbers.astype(np.uint32)

    def _not_a_word(self, shown: str) -> UsageError:
        return UsageError(
            f"column {quote(self._column)} has {shown}, which is not a plain whole number from 0 "
            f"to {_LARGEST_WORD}; --attribute-as class gives each distinct value a bit"
        )

    def identifier(self) -> Callable[[Words], Words]:
        """Maps codes, which go by first appearance, to numbers that go by the values alone."""
        if self._mode != "class":
            return np.asarray
        return np.array([zlib.crc32(ascii(text).encode()) for text in self._codes], np.uint32).take

    def count(self, codes: Words) -> None:
        """Take note of features that made it into the dataset."""
        if self._mode == "class":
            counts = np.bincount(codes)
            self._features[: len(counts)] += counts

    def finish(self) -> dict[str, Any]:
        """Give the classes their bits, and describe the column for dataset.json."""
        if self._refusal:
            raise self._refusal
        if self._mode != "class":
            return {"column": self._column, "as": "word"}
        present = [text for text, code in self._codes.items() if code and self._features[code]]
        ranked = sorted(present, key=lambda text: (-self._features[self._codes[text]], text))
        for rank, text in enumerate(ranked):
            self._bits[self._codes[text]] = 1 << min(rank, _WORD_BITS - 1)
        bits: list[str | None] = [*ranked[:_WORD_BITS]]
        if len(ranked) > _WORD_BITS:
            bits[-1] = None  # shared by all the rest
        return {"column": self._column, "as": "class", "classes": len(ranked), "bits": bits}

    def words(self, codes: Words) -> Words:
        return self._bits[codes] if self._mode == "class" else codes
