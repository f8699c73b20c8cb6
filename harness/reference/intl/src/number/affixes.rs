//! What stands next to the digits: a sign, and a currency or percent symbol.

use icu_experimental::dimension::provider::currency::essentials::CurrencyEssentialsV1;
use icu_experimental::dimension::provider::currency::symbols::CurrencySymbolsV1;
use icu_experimental::dimension::provider::percent::DecimalPercentV1;
use icu_pattern::{DoublePlaceholderKey, DoublePlaceholderPattern, PatternItem};

use super::Numerals;
use crate::data::{self, Experimental};
use crate::parts::{LITERAL, Sink};
use crate::{Locale, Part, Result};

const SYMBOLS: &str = include_str!("../../data/currency-symbols.tsv");

/// A currency's symbol for the `currencyDisplay` option.
pub(super) fn currency_symbol(locale: &Locale, code: &str, display: &str) -> String {
    let key = match display {
        "symbol" => code.to_owned(),
        "narrowSymbol" => format!("{code}n"),
        _ => return code.to_owned(),
    };
    let Ok(answer) = data::request::<CurrencySymbolsV1>(&Experimental, locale, &key) else {
        return code.to_owned();
    };
    // A correction holds unless a nearer locale has a symbol of its own.
    let mut ancestry = locale.ancestry();
    let distance = data::distance(&ancestry, &answer);
    ancestry.push("und".to_owned());
    data::look_up(SYMBOLS, &ancestry[..=distance], &key).unwrap_or(answer.payload.get().as_str()).to_owned()
}

/// The parts before and after a number.
#[derive(Clone, Debug, Default)]
pub(super) struct Affixes {
    pub before: Vec<Part>,
    pub after: Vec<Part>,
}

impl Affixes {
    /// Splits a pattern at its placeholder 0. `other` writes its placeholder 1, and `literal` its text.
    fn from_pattern(
        pattern: &DoublePlaceholderPattern,
        literal: impl Fn(&str, &mut Vec<Part>),
        other: impl Fn(&mut Vec<Part>),
    ) -> Self {
        let mut affixes = Self::default();
        for item in pattern.iter() {
            match item {
                PatternItem::Literal(text) => literal(text, &mut affixes.after),
                PatternItem::Placeholder(DoublePlaceholderKey::Place1) => other(&mut affixes.after),
                PatternItem::Placeholder(_) => affixes.before = std::mem::take(&mut affixes.after),
            }
        }
        affixes
    }

    fn after_sign(&self, (kind, sign): Sign) -> Self {
        let mut before = Vec::new();
        before.put_word(kind, sign);
        self.before.iter().for_each(|part| before.put(part.kind, &part.value));
        Self { before, after: self.after.clone() }
    }
}

/// The kind of part, and its text.
type Sign<'a> = (&'static str, &'a str);

fn signs(numerals: &Numerals) -> [Sign<'_>; 2] {
    [("minusSign", &numerals.minus), ("plusSign", &numerals.plus)]
}

/// The affixes for each sign that a number may show.
#[derive(Debug)]
pub(super) struct SignedAffixes {
    pub unsigned: Affixes,
    pub minus: Affixes,
    pub plus: Affixes,
}

impl SignedAffixes {
    pub(super) fn plain(numerals: &Numerals) -> Self {
        let unsigned = Affixes::default();
        let [minus, plus] = signs(numerals).map(|sign| unsigned.after_sign(sign));
        Self { unsigned, minus, plus }
    }

    /// `kind` is the name of the percent sign's part.
    pub(super) fn percent(locale: &Locale, numerals: &Numerals, kind: &'static str) -> Result<Self> {
        let patterns = data::load::<DecimalPercentV1>(&Experimental, locale, "")?;
        let signed = |(sign_kind, sign): Sign| {
            let symbol = |text: &str, parts: &mut Vec<Part>| parts.put_word(kind, text);
            Affixes::from_pattern(&patterns.get().signed_pattern, symbol, |parts| {
                parts.put_word(sign_kind, sign)
            })
        };
        let [minus, plus] = signs(numerals).map(signed);
        Ok(Self { unsigned: signed((LITERAL, "")), minus, plus })
    }

    /// `meets_digits` is false for NaN and infinity, from which no space parts a symbol that is made of letters.
    pub(super) fn currency(
        locale: &Locale,
        numerals: &Numerals,
        symbol: &str,
        is_accounting: bool,
        meets_digits: bool,
    ) -> Result<Self> {
        let is_letter = |c: char| meets_digits && (c.is_alphabetic() || c == '.');
        let (starts_with_letter, ends_with_letter) =
            (symbol.starts_with(is_letter), symbol.ends_with(is_letter));
        let patterns = data::load::<CurrencyEssentialsV1>(&Experimental, locale, "")?;
        let patterns = patterns.get();
        let (positive, negative) = if is_accounting {
            (
                patterns.get_positive_accounting(starts_with_letter, ends_with_letter),
                patterns.get_negative_accounting(starts_with_letter, ends_with_letter),
            )
        } else {
            (
                patterns.get_positive(starts_with_letter, ends_with_letter),
                patterns.get_negative(starts_with_letter, ends_with_letter),
            )
        };
        let fill = |pattern, (kind, sign): Sign| {
            let literal = |text: &str, parts: &mut Vec<Part>| {
                for character in text.chars() {
                    if character == '-' {
                        parts.put_word(kind, sign)
                    } else {
                        parts.put_char(LITERAL, character)
                    }
                }
            };
            Affixes::from_pattern(pattern, literal, |parts| parts.put("currency", symbol))
        };
        let [minus, plus] = signs(numerals);
        let unsigned = fill(positive, minus);
        // A plus goes where the negative pattern has its minus. Brackets have no such place.
        let with_sign = negative.filter(|pattern| {
            pattern.iter().any(|item| matches!(item, PatternItem::Literal(text) if text.contains('-')))
        });
        Ok(Self {
            minus: negative.map_or_else(|| unsigned.after_sign(minus), |pattern| fill(pattern, minus)),
            plus: with_sign.map_or_else(|| unsigned.after_sign(plus), |pattern| fill(pattern, plus)),
            unsigned,
        })
    }
}
