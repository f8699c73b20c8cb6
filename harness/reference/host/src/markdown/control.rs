//! Controls, as their current values.

use dil_reconciler::{NodeRef, Value};

use super::Printer;
use super::block::{Block, Blocks};
use super::inline::{Inline, Mark};
use crate::link;
use crate::props::{Choice, Component, Props, Slider, display, is_chosen};

/// A control stands in square brackets. A gap follows them, so they make no link.
const OPEN: &str = "[";
const CLOSE: &str = "]";

impl Printer<'_> {
    pub(super) fn button(&mut self, node: NodeRef, out: &mut Blocks) {
        let label = self.label(node);
        let label = if stands_out(node) { vec![Inline::Marked(Mark::Bold, label)] } else { label };
        match node.string("href").and_then(link::web) {
            Some(url) => out.extend(vec![
                Inline::Gap,
                Inline::Link(vec![Inline::Bracketed("", label, "")], url),
                Inline::Gap,
            ]),
            None => out.bracketed(OPEN, label, CLOSE),
        }
    }

    pub(super) fn choice(&mut self, node: NodeRef, out: &mut Blocks) {
        let radio = |is_chosen| if is_chosen { "(•)" } else { "( )" };
        match node.name() {
            "checkbox" => {
                out.block(Block::Choice(if node.shows_checked() { "[x]" } else { "[ ]" }, self.label(node)))
            }
            "radio" => {
                let mark = radio(is_chosen(node.value("value"), self.chosen_radio.as_ref()));
                out.block(Block::Choice(mark, self.label(node)));
            }
            _ => {
                out.block(Block::Paragraph(Vec::from_iter(node.label("label").map(Inline::text))));
                let chosen = node.chosen();
                for Choice { value, label, description, .. } in node.choices() {
                    let text = description
                        .map_or(label.to_string(), |description| format!("{label}: {description}"));
                    out.block(Block::Choice(radio(is_chosen(Some(value), chosen)), vec![Inline::Text(text)]));
                }
                let outer = std::mem::replace(&mut self.chosen_radio, chosen.cloned());
                self.content(node, out);
                self.chosen_radio = outer;
            }
        }
    }
}

/// Whether a button is the one solid one among its siblings, which is how a row of them shows its choice.
fn stands_out(button: NodeRef) -> bool {
    let is_other_button = |each: &NodeRef| each.name() == "button" && each.id() != button.id();
    let mut others =
        button.parent().into_iter().flat_map(NodeRef::children).filter(is_other_button).peekable();
    button.string("variant") == Some("solid")
        && others.peek().is_some()
        && others.all(|other| other.string("variant").is_some_and(|variant| variant != "solid"))
}

pub(super) fn value(node: NodeRef, out: &mut Blocks) {
    let bold = |text: String| Inline::Marked(Mark::Bold, vec![Inline::Text(text)]);
    let filled = |text: Option<String>| match (
        text.filter(|text| !text.trim().is_empty()),
        node.string("placeholder"),
    ) {
        (Some(text), _) => Inline::Text(text),
        (None, Some(placeholder)) => Inline::Marked(Mark::Italic, vec![Inline::text(placeholder)]),
        (None, None) => Inline::text("…"),
    };
    let chosen = node.chosen();
    let content = match node.name() {
        "slider" => {
            let Slider { min, max, value, .. } = node.slider();
            vec![bold((value + 0.0).to_string()), Inline::Text(format!(" ({min} … {max})"))]
        }
        "select" => {
            let choice = node.choices().into_iter().find(|choice| is_chosen(Some(choice.value), chosen));
            vec![filled(choice.map(|choice| choice.label.into())), Inline::text(" ▾")]
        }
        "segmented-control" => {
            let segment = |choice: Choice| match is_chosen(Some(choice.value), chosen) {
                true => [Inline::text(" / "), bold(choice.label.into())],
                false => [Inline::text(" / "), Inline::text(choice.label)],
            };
            node.choices().into_iter().flat_map(segment).skip(1).collect()
        }
        "chip-input" => {
            let chips = chosen.and_then(Value::as_array).unwrap_or_default().iter().filter_map(display);
            vec![filled(Some(chips.collect::<Vec<_>>().join(", ")))]
        }
        _ => {
            let text = chosen.and_then(display).filter(|text| !text.is_empty());
            let is_secret = node.string("inputType") == Some("password");
            vec![filled(text.map(|text| if is_secret { "••••••".to_owned() } else { text.into() }))]
        }
    };
    out.end_paragraph();
    out.bracketed(OPEN, content, CLOSE);
    out.end_paragraph();
}
