//! JavaScript's `Intl` without a JavaScript engine: ECMA-402's option resolution on ICU4X's data.
//!
//! Each type takes a [`Locale`] and the [`Options`] of its JavaScript namesake, and gives the text that V8 gives.
//! Building one costs more than using it, so keep it.
//!
//! ```
//! use dil_intl::{DateTimeFormat, Defaults, Locale, NumberFormat, Options, TimeZone};
//!
//! let locale = Locale::parse("en-US")?;
//! let options = Options::new().with("style", "currency").with("currency", "USD").with("notation", "compact");
//! assert_eq!(NumberFormat::new(&locale, &options)?.format(1_250_000.0), "$1.3M");
//!
//! let options = Options::new().with("dateStyle", "medium").with("timeStyle", "short");
//! let format = DateTimeFormat::new(&locale, &TimeZone::parse("Asia/Tokyo")?, &options, Defaults::Any)?;
//! assert_eq!(format.format(0.0)?, "Jan 1, 1970, 9:00 AM");
//! # Ok::<(), dil_intl::Error>(())
//! ```

mod collator;
mod data;
mod date;
mod list;
mod locale;
mod number;
mod options;
mod parts;
mod plural;
mod relative_time;
mod zone;

pub use collator::Collator;
pub use date::{DateTimeFormat, Defaults};
pub use list::ListFormat;
pub use locale::Locale;
pub use number::{Number, NumberFormat};
pub use options::{Options, Value};
pub use parts::Part;
pub use plural::PluralRules;
pub use relative_time::RelativeTimeFormat;
pub use zone::TimeZone;

/// A refused locale, option or value, by the class of error that JavaScript throws for it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A value outside those allowed: a `RangeError`.
    #[error("{0}")]
    Range(String),
    /// Options that are missing or cannot go together: a `TypeError`.
    #[error("{0}")]
    Type(String),
}

impl Error {
    /// ICU4X has no data for what was asked.
    pub(crate) fn no_data(cause: impl std::fmt::Display) -> Self {
        Self::Range(format!("No locale data: {cause}"))
    }
}

/// The result of anything here that can be refused.
pub type Result<T> = std::result::Result<T, Error>;
