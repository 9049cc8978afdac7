"""Writing Chinese in Latin letters: pinyin in words, with the readings that names use."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from anyascii import anyascii

from translation.names.cedict import headwords
from translation.names.lexicon import group
from tripforge.cities import HAN, han_pattern

_OTHER_SCRIPTS = "\u1100-\u11ff\u2e80-\u2fdf\u3041-\u30fa\u3105-\u318e\uac00-\ud7af"  # radicals, kana and hangul
_CHINESE = re.compile(f"[{HAN}{_OTHER_SCRIPTS}\u3001-\u303f\uff01-\uffef]")
_PLAIN = re.compile("[ -~·\u4e00-\u4e27\u4e29-\u9fff]*")  # 丨 is a separator
_OTHER_RUN = re.compile(f"[{_OTHER_SCRIPTS}]+")
_PUNCTUATION = str.maketrans(
    dict.fromkeys("•・･∙‧丨", "·")
    | dict.fromkeys("“”《》〈〉「」『』", "")
    | dict.fromkeys("ー〃〰〜", " ")
    | {"½": " 1/2", "の": "的", "®": " ", "™": " "}
    | dict(zip("‘’【】〔〕〖〗、。", "''()()(),.", strict=True))
)
SURNAMES = frozenset(
    "王李张刘陈杨黄赵吴周徐孙朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖董袁潘蒋蔡余杜叶程魏吕丁沈姚卢崔谭陆汪范廖詹梅齐邹钱秦"
    "聂贺茅章柳俞冼邱鲁苏夏傅顾马薛侯孟戴贾邵熊尹龚洪严赖阮乔高金万白方关康毛史黎石武常牛温蓝卫文伍雷缪涂"
)
_SYLLABLE = re.compile("[a-z]+")
_HEPBURN = {"si": "shi", "ti": "chi", "tu": "tsu", "hu": "fu", "zi": "ji"}
# A word of a name usually ends after one of these.
PLACE_ENDS = frozenset(
    "村庄门桥口里湾巷镇城园家记山湖河江岛寺塘岭坪坝岗港洲堂轩阁居"
    "楼府坊苑院汇荟屯营店庙峪洞峰溪塔台坑沙斋庐舍社会滩潭乡仔屿寨弄坞浜沟厂屋馆岘垭陇渡角"
)


def has_chinese(text: str) -> bool:
    """Whether text holds Chinese characters or punctuation, kana or hangul."""
    return not text.isascii() and bool(_CHINESE.search(text))


def normalise(text: str) -> str:
    """Text with Western punctuation and single spaces, and with kana and hangul in Latin letters."""
    if not _PLAIN.fullmatch(text):
        text = unicodedata.normalize("NFKC", text.translate(_PUNCTUATION)).translate(_PUNCTUATION)
        text = _OTHER_RUN.sub(lambda run: f" {''.join(map(_letter_name, run[0])).capitalize()} ", text)
        text = re.sub("(.)々", r"\1\1", text) if "々" in text else text
        text = re.sub("[\u3001-\u3006\u3008-\u303f]", " ", text)
    return single_spaced(text)


def single_spaced(text: str) -> str:
    """Text without stray spaces and invisible characters."""
    if not text.isprintable():
        text = "".join(letter for letter in text if letter.isprintable() or letter.isspace())
    return " ".join(text.split()).replace("( ", "(").replace(" )", ")")


def _letter_name(letter: str) -> str:
    """Unicode names these letters by their sound: HIRAGANA LETTER KU."""
    sound = unicodedata.name(letter, "X").split()[-1].lower()
    return _HEPBURN.get(sound, sound)


@cache
def _syllable(character: str) -> str:
    """A character with no known reading is x."""
    sound = group("reading").get(character) or anyascii(character).lower()
    return sound if sound.isalpha() else "x"


def _own_reading(word: str) -> list[str]:
    """A word of the dictionary may have a reading of its own, as 重庆 does. Empty for any other."""
    if word in group("reading"):
        return group("reading")[word].split()
    for entry in headwords(word)[:1]:
        syllables = _SYLLABLE.findall(entry.reading.lower().replace("u:", "u"))
        if len(syllables) == len(word):
            return ["er" if syllable == "r" else syllable for syllable in syllables]
    return []


def _syllables(word: str) -> list[str]:
    """A word that closes a label keeps its reading, as 队长 does in 大队长. One that opens it does if it is ours."""
    if reading := _own_reading(word):
        return reading
    syllables = [_syllable(character) for character in word]
    if len(word) == 3:
        if word[:2] in group("reading"):
            syllables[:2] = _own_reading(word[:2])
        elif reading := _own_reading(word[1:]):
            syllables[1:] = reading
    return syllables


def _spell(word: str) -> str:
    first, *rest = _syllables(word)
    return (first + "".join([f"'{syllable}" if syllable[0] in "aeo" else syllable for syllable in rest])).capitalize()


def _words(run: str) -> Iterator[str]:
    """Words of two or three characters, and villages and lanes of four."""
    while len(run) > 4 or (len(run) == 4 and (run[-1] not in "村庄巷桥" or run[1] in PLACE_ENDS)):
        is_three = len(run) > 4 and run[2] in PLACE_ENDS and not headwords(run[2:4])
        length = 3 if is_three else 2
        yield run[:length]
        run = run[length:]
    yield run


@lru_cache(maxsize=2**14)
def pinyin(run: str) -> str:
    """Chinese characters as capitalised words without tones: 长安 is Chang'an."""
    return " ".join(map(_spell, _words(run)))


def romanise(text: str) -> str:
    """Any text with nothing translated and everything in Latin letters."""
    return " ".join(han_pattern().sub(lambda run: f" {pinyin(run[0])} ", normalise(text)).split())
