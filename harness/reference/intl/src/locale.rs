//! Language tags, and the choice among those that a caller asks for.

use std::fmt;

use icu_experimental::relativetime::provider::DatetimeRelativeDayLongV1;
use icu_locale_core::extensions::unicode::{Key, Value};
use icu_locale_fallback::LocaleFallbacker;

use crate::data::{self, Experimental};
use crate::{Error, Options, Result};

/// A well-formed BCP 47 language tag. It prints in its canonical case.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Locale(icu_locale_core::Locale);

impl Default for Locale {
    /// `en-US`.
    fn default() -> Self {
        Self(icu_locale_core::locale!("en-US"))
    }
}

impl Locale {
    /// Reads a tag such as `de-DE` or `en-GB-u-hc-h12`.
    pub fn parse(tag: &str) -> Result<Self> {
        let locale = icu_locale_core::Locale::try_from_str(tag);
        locale.map(Self).map_err(|_| Error::Range(format!("Invalid language tag: {tag}")))
    }

    /// The first of `tags` that there is data for. Every one of them must be well formed.
    pub fn first_supported(tags: &[impl AsRef<str>]) -> Result<Option<Self>> {
        // A long word such as `default` is a well-formed tag that names no language, but ICU4X refuses it.
        let is_word =
            |tag: &&str| (5..=8).contains(&tag.len()) && tag.bytes().all(|byte| byte.is_ascii_alphabetic());
        let locales = tags
            .iter()
            .map(AsRef::as_ref)
            .filter(|tag| !is_word(tag))
            .map(Self::parse)
            .collect::<Result<Vec<_>>>()?;
        Ok(locales.into_iter().find(Self::is_supported))
    }

    /// Whether there is data for its language.
    pub fn is_supported(&self) -> bool {
        // Every language has its own word for "today", so only an unknown one falls back to the root.
        let response = data::request::<DatetimeRelativeDayLongV1>(&Experimental, self, "");
        !self.0.id.language.is_unknown()
            && response.is_ok_and(|response| response.metadata.locale.is_none_or(|found| !found.is_unknown()))
    }

    pub(crate) fn icu(&self) -> &icu_locale_core::Locale {
        &self.0
    }

    /// The value of a `-u-` keyword.
    pub(crate) fn keyword(&self, key: Key) -> Option<String> {
        self.0.extensions.unicode.keywords.get(&key).map(Value::to_string)
    }

    /// This locale with an option, if given, in place of the `-u-` keyword that means the same.
    pub(crate) fn overridden(&self, key: Key, options: &Options, name: &str) -> Result<Self> {
        let mut locale = self.clone();
        if let Some(text) = options.text(name) {
            let value =
                Value::try_from_str(&text).map_err(|_| Error::Range(format!("Invalid {name}: {text}")))?;
            locale.0.extensions.unicode.keywords.set(key, value);
        }
        Ok(locale)
    }

    /// The start of `resolvedOptions()`: the tag, with only those of its keywords that the formatter reads.
    pub(crate) fn resolved(&self, relevant: &[Key]) -> Options {
        let mut locale = icu_locale_core::Locale::from(self.0.id.clone());
        locale.extensions.unicode.keywords = self.0.extensions.unicode.keywords.clone();
        locale.extensions.unicode.keywords.retain_by_key(|key| relevant.contains(key));
        Options::new().with("locale", locale.to_string())
    }

    /// The tags whose data it inherits, nearest first: `en-IN`, `en-001`, `en`.
    pub(crate) fn ancestry(&self) -> Vec<String> {
        let mut walk =
            LocaleFallbacker::new().for_config(Default::default()).fallback_for((&self.0.id).into());
        let mut tags = Vec::new();
        while !walk.get().is_unknown() {
            tags.push(walk.get().to_string());
            walk.step();
        }
        tags
    }
}

impl fmt::Display for Locale {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
