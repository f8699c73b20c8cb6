//! A compiler for DIL that gives what ChatGPT's gives, and resumes where that one starts again.
//!
//! Within the [`limits`], compiling cannot fail: any text, cut anywhere, gives a program that parses, plus
//! diagnostics. Output depends on the text so far and on whether it is finished, never on the chunking.
//!
//! ```
//! use dil_compiler::Compiler;
//!
//! let compiler = Compiler::default();
//! let mut session = compiler.session();
//! session.push("## Team pl")?;
//! let changes = session.push("an")?;
//! assert!(changes.code.is_none(), "growing text changes only its constant");
//! session.finish()?;
//! assert_eq!(session.output().constants, ["Team plan"]);
//! assert_eq!(session.output(), &compiler.compile("## Team plan")?);
//! # Ok::<(), dil_compiler::LimitError>(())
//! ```

mod compiler;
mod composite;
mod diagnostic;
mod explain;
pub mod limits;
mod locate;
mod output;
mod parse;
mod print;
mod rule;
mod script;
mod session;
mod source;
mod text;
mod tree;
mod vocabulary;

pub use compiler::{Compiler, Phrases};
pub use composite::CompositeError;
pub use diagnostic::{Action, Code, Diagnostic};
pub use explain::RuleUse;
pub use limits::LimitError;
pub use locate::{Located, Script, StringProp};
pub use output::{Changes, GenuiComponent, Output, Resolution, Splice, Widget, WidgetKind};
pub use rule::RULES;
pub use session::Session;
