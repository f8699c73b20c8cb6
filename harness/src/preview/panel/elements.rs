//! The pieces that the panel is made of.

use dil_reconciler::{Element, Key};
use serde_json::json;

/// How many lines of a text are shown, at its end.
const LINES: usize = 5000;
/// How many characters of a line are shown.
const LINE_LENGTH: usize = 100_000;
/// How many characters of a value are shown in a row.
const VALUE_LENGTH: usize = 300;

pub fn tag(name: &str, class: &str) -> Element {
    Element::new(name).prop("class", class)
}

/// `call` is the handler's id, then its arguments.
pub fn button(class: &str, call: &[u32]) -> Element {
    tag("button", class).prop("type", "button").prop("data-d-on-click", json!(call).to_string())
}

pub fn icon(path: &str) -> Element {
    let shape = Element::new("svg:path").prop("d", path);
    Element::new("svg:svg").prop("viewBox", "0 0 24 24").prop("aria-hidden", "true").child(shape)
}

/// Such as "1 operation" or "2 operations".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A heading with a remark, and rows under it.
pub fn section(title: &str, remark: &str, rows: impl IntoIterator<Item = Element>) -> Element {
    let heading = tag("h2", "p-heading").child(title).child(tag("span", "p-dim").child(remark));
    rows.into_iter().fold(tag("section", "p-section").key(Key::of(title)).child(heading), Element::child)
}

/// A label, which the stylesheet colours by its text, then a name and a value. Any may be empty.
pub fn row(label: &str, name: &str, value: &str) -> Element {
    let text = tag("span", "p-row-text")
        .child(tag("span", "p-row-name").child(shortened(name, VALUE_LENGTH)))
        .child(tag("span", "p-dim").child(shortened(value, VALUE_LENGTH)));
    tag("div", "p-row").child(tag("span", "p-label").prop("data-label", label).child(label)).child(text)
}

pub fn nothing(message: &str) -> Element {
    tag("p", "p-nothing").child(message)
}

/// Numbered lines. What follows the first `old_bytes` is marked as new.
pub fn listing(text: &str, old_bytes: usize) -> Element {
    let hidden = text.split_inclusive('\n').count().saturating_sub(LINES);
    let mut listing = tag("div", "p-listing");
    let mut start = 0;
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        let (old, new) = line.split_at(line.floor_char_boundary(old_bytes.saturating_sub(start)));
        start += line.len();
        if number > hidden {
            let [old, new] = [old, new].map(|part| shortened(part.trim_end_matches('\n'), LINE_LENGTH));
            let line =
                tag("div", "p-line").key(Key(number as u64)).prop("data-line", number.to_string()).child(old);
            let line = if new.is_empty() { line } else { line.child(Element::new("ins").child(new)) };
            listing = listing.child(line);
        }
    }
    listing
}

fn shortened(text: &str, characters: usize) -> String {
    text.char_indices()
        .nth(characters)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
