//! Checks of streaming: the `replay` and `encode` kinds of case, and what is tried on every source.

mod encode;
mod framing;
pub mod oracle;
mod prefixes;
mod replay;
mod resume;
mod sample;
mod stability;
mod substance;

pub use encode::load as load_encode;
pub use replay::load as load_replay;

use crate::case::{Check, Derived, Source};

/// The checks that every source of the corpus, and of a capture, goes through token by token.
pub fn derive(source: &Source) -> Vec<Derived> {
    let case = |name, about, rules, check: Box<dyn Check>| Derived { name, about, rules, check };
    let mut cases = vec![
        case(
            "prefixes",
            "After each token, a session has the output of compiling the text so far.",
            &["stream.prefix"][..],
            Box::new(prefixes::Session(source.clone())),
        ),
        case(
            "patches",
            "After each token, the patch stream replays to the output of compiling the text so far.",
            &["stream.prefix", "send.message"],
            Box::new(prefixes::Patches(source.clone())),
        ),
        case(
            "resume",
            "A stream that breaks and resumes at an event has the same end.",
            &["frame.resume"],
            Box::new(resume::Resume(source.clone())),
        ),
    ];
    if let Some(check) = stability::StableCode::of(source) {
        let about = "Letters added within one run of text change no code.";
        cases.push(case("stable-code", about, &["stream.stable-code"], Box::new(check)));
    }
    if let Some(check) = stability::StableKeys::of(source) {
        let about = "A state key that has appeared is in every later program.";
        cases.push(case("stable-keys", about, &["stream.stable-keys"], Box::new(check)));
    }
    cases
}
