//! Cases: what one is, and how they are read.

mod capture;
mod file;
mod hint;
mod load;
mod select;

pub use file::{CaseFile, Folder};
pub(crate) use load::with_derived;
pub use load::{load_builtin, load_case, load_folder};
pub use select::{Selection, Shard};
use serde::{Deserialize, Serialize};

use crate::protocol::Stage;
use crate::spec::Evidence;
use crate::trial::Trial;
use crate::verdict::Fault;

/// One vote in a score.
pub struct Case {
    /// What reports say of it.
    pub info: CaseInfo,
    /// What it does.
    pub check: Box<dyn Check>,
    /// Where its golden belongs, if it was read from disk.
    pub golden_path: Option<std::path::PathBuf>,
}

/// What reports say of a case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CaseInfo {
    /// `AREA/NAME`. It never changes.
    pub id: String,
    /// One sentence.
    pub about: String,
    /// The stage whose score it counts towards.
    pub stage: Stage,
    /// The weakest level among the rules that it exercises.
    pub evidence: Evidence,
    /// The rules that it is about.
    pub rules: Vec<String>,
    /// Other rules that its source leans on, and that are as weak as its level, unless that is `observed`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rests_on: Vec<String>,
}

impl CaseInfo {
    /// The first part of its id.
    pub fn area(&self) -> &str {
        self.id.split('/').next().unwrap_or_default()
    }
}

/// What a case does. Its oracle shares no logic with the code that it judges.
pub trait Check: Send + Sync {
    /// The stage whose score it counts towards. Only a declared sandbox is ever given a [`Stage::Sandbox`] case.
    fn stage(&self) -> Stage;

    /// Tries the case.
    fn judge(&self, trial: &mut Trial) -> Result<(), Fault>;

    /// The text of the case's golden, made by the trial's subject, if its kind has goldens.
    ///
    /// It must fail where the answer is not what the case's own file expects.
    fn golden(&self, _trial: &mut Trial) -> Result<Option<String>, Fault> {
        Ok(None)
    }

    /// The rules that it exercises without naming them. They count towards its level.
    fn rules_used(&self) -> &[&'static str] {
        &[]
    }

    /// The source to derive more cases from, if this is a compiler case.
    fn source(&self) -> Option<Source> {
        None
    }
}

/// The source of a compiler case or of a capture, from which more cases are derived.
#[derive(Debug, Clone)]
pub struct Source {
    /// The id of the case or capture.
    pub id: String,
    /// What the model wrote.
    pub text: std::sync::Arc<str>,
    /// Whether more text may follow.
    pub partial: bool,
}

/// A case that is made for a [`Source`]. Its id is its `name`, a slash, and the source's id.
pub struct Derived {
    /// The area that it is reported under.
    pub name: &'static str,
    /// One sentence.
    pub about: &'static str,
    /// The rules that it is about. Its level is the weakest among these and the source's.
    pub rules: &'static [&'static str],
    /// What it does.
    pub check: Box<dyn Check>,
}
