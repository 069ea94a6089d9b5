"""Puts the cue words of French, German, Italian, Portuguese, Spanish, Russian and Chinese into English.

The rest of a sentence stays as it is. That is enough for `prose` to see what a formula is for.
"""

import re
from enum import IntEnum
from functools import lru_cache

from stepcheck.context.prose import is_foreign


class Tongue(IntEnum):
    ENGLISH = 0
    GLOSSED = 1
    UNKNOWN = 2


# A ~ stands for a space. The first entry that matches wins, so phrases come before their words.
_GLOSSES = {
    "it is false that": r"""faux fausses? falsch\w* fals[oa]s? errat[oa] incorr[ée]c?t[aoe]\w* erron[ée]\w*
        absurd\w* assurdo contradic\w+ contraddizione widerspruch fehler erreur nicht~gilt gilt~nicht
        неверн\w+ ошибочн\w+ противореч\w+ ложн\w+ 错误 不成立 不正确 矛盾""",
    "modulo 2": r"modulo módulo по~модулю 模意义",
    "true or false": r"vrai~ou wahr~oder verdadero~o vero~o 判断",
    "such that": r"tel(le)?s?~que so~?dass tal(es)?~que tal[ei]~che так(ой|ая|ое|ие),?~что 使得",
    "if": r"""ssi si se wenn falls lorsqu\w quand cuando quando suppos\w+ supon\w+
        angenommen если когда предполож\w+ 如果 若 假设 当""",
    "solve": r"""résou\w+ lösen? risol\w+ resolv\w+ resuelv\w+ vérifi\w+ satisf\w+ soddisf\w+ erfüll\w+
        cherch\w+ trouver gesucht bestimm\w+ hallar
        реши\w+ реша\w+ найд\w+ найти удовлетвор\w+ 求解 解方程 满足""",
    "equation": r"équations? gleichung(en)? ecuaci\w+ equazion\w equaç\w+ уравнени\w+ 方程",
    "let": r"""soi(en)?t pos(ons|e|ant) notons défini\w* sei(en)? setzen? definier\w+ sean? sia(no)? poniamo
        posto sejam? defin(imos|iamo|e) пусть положим обознач\w+ определим 设 令 记 定义""",
    "where": r"où wobei donde dove onde где 其中",
    "with": r"avec mit con com",
    "for": r"pour für para per для при 对于",
    "similarly": r"de~même analog\w+ análog\w+ sinon ebenso entsprechend аналогично иначе 同理 类似",
    "approximately": r"""approch\w+ néglig\w+ näherung\w* vernachläss\w+ aproxim\w+ approssim\w+ trascur\w+
        приближ\w+ пренебре\w+ 近似 忽略""",
    "thus": r"""donc alors ainsi d'où obtient obtenons also daher damit somit folg\w+ ergibt erhalten dann
        entonces luego tanto obtiene obtenemos quindi allora dunque ottiene otteniamo logo então portanto
        тогда следовательно поэтому значит откуда отсюда получ\w+ 所以 因此 于是 从而 可得 得到 那么 则""",
    "matrix": r"matri(ces?|ci|zen|z|zes) матриц\w+ 矩阵",
    "vector": r"vecteurs? vektor(en)? vettor[ei] vetor(es)? vectores вектор\w* 向量",
    "commute": r"commut\w+ conmut\w+ kommut\w+ vertausch\w+ коммут\w+ 可交换",
    "and": r"et und и 且 和",
    "is": r"est sont ist sind es son è sono é são 是 为",
    "the": r"""le la les des du der die das den el los las il della da do que che nous on wir une? eine? una
        в на что это как мы по 的 了 我们""",
}
_CJK = re.compile(r"[\u4e00-\u9fff]")


def _alternative(word: str) -> str:
    word = word.replace("~", r"\s")
    return word if _CJK.match(word) else rf"\b{word}\b"


_ENGLISH = list(_GLOSSES)
_ANY = re.compile(
    "|".join(
        f"(?P<g{place}>{'|'.join(map(_alternative, words.split()))})"
        for place, words in enumerate(_GLOSSES.values())
    ),
    re.IGNORECASE,
)


@lru_cache(maxsize=1024)
def glossed(words: str) -> str:
    return _ANY.sub(lambda match: f" {_ENGLISH[int(str(match.lastgroup)[1:])]} ", words)


def tongue_of(*sentences: str) -> Tongue:
    if not is_foreign(*sentences):
        return Tongue.ENGLISH
    return Tongue.UNKNOWN if is_foreign(*map(glossed, sentences)) else Tongue.GLOSSED


def tongue_of_aside(sentence: str) -> Tongue:
    """In an English text. Its tables and headings lack English cues too, but have no foreign letters."""
    tongue = tongue_of(sentence) if len(sentence) > 60 else Tongue.ENGLISH
    plain = "".join(filter(str.isalpha, sentence)).isascii()
    return Tongue.ENGLISH if plain and tongue is Tongue.UNKNOWN else tongue
