//! Writing to a terminal. Text from a source, a capture or an adapter must not drive it.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Write;

use anstyle::{AnsiColor, Style};

/// Escapes what a terminal would act on, or that would reorder a line. Line feeds and tabs stay.
///
/// ```
/// assert_eq!(dil::terminal::safe("a\u{1b}[2J\nb"), "a\\u{1b}[2J\nb");
/// ```
pub fn safe(text: &str) -> Cow<'_, str> {
    escape(text, |character| is_active(character) && !matches!(character, '\n' | '\t'))
}

/// As [`safe`], for text that must stay on one line.
pub fn safe_line(text: &str) -> Cow<'_, str> {
    escape(text, is_active)
}

fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(text: &str, is_escaped: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&is_escaped) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len() + 16);
    for character in text.chars() {
        if is_escaped(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

/// Prints `error: …` on standard error, made [`safe`].
pub fn error(message: impl Display) {
    say("error", AnsiColor::Red, &message);
}

/// Prints `warning: …` on standard error, made [`safe`].
pub fn warn(message: impl Display) {
    say("warning", AnsiColor::Yellow, &message);
}

/// Prints `note: …` on standard error, made [`safe`].
pub fn note(message: impl Display) {
    say("note", AnsiColor::Cyan, &message);
}

fn say(label: &str, colour: AnsiColor, message: &dyn Display) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", safe(&message.to_string()));
}
