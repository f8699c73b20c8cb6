//! `Intl.ListFormat`.

use std::fmt;

use icu_list::ListFormatter;
use icu_list::options::{ListFormatterOptions, ListLength};
use writeable::{PartsWrite, Writeable};

use crate::parts::{LITERAL, Sink};
use crate::{Error, Locale, Options, Part, Result};

/// Joins strings as a language does.
///
/// ```
/// # use dil_intl::{ListFormat, Locale, Options};
/// let list = ListFormat::new(&Locale::parse("en-GB")?, &Options::new())?;
/// assert_eq!(list.format(&["tea", "milk", "sugar"]), "tea, milk and sugar");
/// # Ok::<(), dil_intl::Error>(())
/// ```
#[derive(Debug)]
pub struct ListFormat {
    formatter: ListFormatter,
    resolved: Options,
}

impl ListFormat {
    /// `new Intl.ListFormat(locale, options)`.
    pub fn new(locale: &Locale, options: &Options) -> Result<Self> {
        let kind = options.choice_or_first("type", &["conjunction", "disjunction", "unit"])?;
        let style = options.choice_or_first("style", &["long", "short", "narrow"])?;
        let length = match style {
            "long" => ListLength::Wide,
            "short" => ListLength::Short,
            _ => ListLength::Narrow,
        };
        let build = match kind {
            "conjunction" => ListFormatter::try_new_and,
            "disjunction" => ListFormatter::try_new_or,
            _ => ListFormatter::try_new_unit,
        };
        let formatter = build(locale.icu().into(), ListFormatterOptions::default().with_length(length));
        let resolved = locale.resolved(&[]).with("type", kind).with("style", style);
        Ok(Self { formatter: formatter.map_err(Error::no_data)?, resolved })
    }

    /// `format(items)`.
    pub fn format(&self, items: &[impl AsRef<str>]) -> String {
        self.formatter.format(items.iter().map(AsRef::as_ref)).to_string()
    }

    /// `formatToParts(items)`.
    pub fn parts(&self, items: &[impl AsRef<str>]) -> Vec<Part> {
        let mut writer = PartWriter { parts: Vec::new(), kind: LITERAL };
        let written = self.formatter.format(items.iter().map(AsRef::as_ref)).write_to_parts(&mut writer);
        written.expect("writing to a vector cannot fail");
        writer.parts
    }

    /// `resolvedOptions()`.
    pub fn resolved(&self) -> &Options {
        &self.resolved
    }
}

struct PartWriter {
    parts: Vec<Part>,
    kind: &'static str,
}

impl fmt::Write for PartWriter {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.parts.put(self.kind, text);
        Ok(())
    }
}

impl PartsWrite for PartWriter {
    type SubPartsWrite = Self;

    /// ICU4X names a list's parts as ECMA-402 does, and does not nest them.
    fn with_part(
        &mut self,
        part: writeable::Part,
        mut write: impl FnMut(&mut Self) -> fmt::Result,
    ) -> fmt::Result {
        self.kind = part.value;
        write(self)
    }
}
