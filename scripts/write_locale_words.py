"""Writes the names of months, weekdays and currencies from Babel, which is too large to install for these alone."""

import json
from collections import defaultdict
from pathlib import Path

from babel import Locale
from babel.core import get_cldr_version, get_global
from babel.numbers import get_territory_currencies

from handrail.rpa.script.parsing import LOCALE_WORDS, fold_word

LOCALES = """
    af_ZA bg_BG ca_ES cs_CZ da_DK de_AT de_CH de_DE el_GR en_AU en_CA en_GB en_IN en_KE en_NG en_US en_ZA es_ES es_MX
    es_PE et_EE fi_FI fr_CA fr_CH fr_FR hr_HR hu_HU id_ID is_IS it_IT lt_LT lv_LV ms_MY nb_NO nl_NL pl_PL pt_BR pt_PT
    ro_RO ru_RU sk_SK sl_SI sr_Latn_RS sr_RS sv_SE tr_TR uk_UA
"""
OTHER_CURRENCY_SIGNS = [
    "Fr",
    "SFr",
    "lei",
    "Rs",
    "TL",
    "US$",
    "AU$",
    "C$",
    "S$",
    "Euro",
    "euro",
    "euros",
    "руб",
    "лв",
    "円",
    "元",
    "원",
]


def words() -> dict[str, object]:
    """Return the words. A name that means two months, as "listopad" does, is left out."""
    months, weekdays, currencies = defaultdict(set), set(), set(OTHER_CURRENCY_SIGNS)
    for locale in map(Locale.parse, LOCALES.split()):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                weekdays.update(map(fold_word, locale.days[context][width].values()))
                for number, name in locale.months[context][width].items():
                    months[fold_word(name).removeprefix("de ").removeprefix("d’")].add(number)
        signs = [locale.currency_symbols.get(code, code) for code in get_territory_currencies(locale.territory)]
        currencies.update(sign.rstrip(".") for sign in signs)
    codes = {code for land in get_global("territory_currencies") for code in get_territory_currencies(land)}
    currencies |= codes | {sign for code, sign in Locale("en").currency_symbols.items() if code in codes}
    names = sorted(name for name, numbers in months.items() if name.isalpha() and len(numbers) == 1)
    return {
        "source": f"Unicode CLDR {get_cldr_version()}, © Unicode, Inc., under the Unicode License v3, through Babel",
        "months": [" ".join(name for name in names if number in months[name]) for number in range(1, 13)],
        "weekdays": " ".join(sorted(name for name in weekdays if " " not in name)),
        "currencies": " ".join(sorted(sign for sign in currencies if len(sign.split()) == 1)),
    }


if __name__ == "__main__":
    Path(LOCALE_WORDS).write_text(json.dumps(words(), ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
