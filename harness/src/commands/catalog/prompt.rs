//! Instructions for a model. All that they say of components comes from the catalog.

use anyhow::Result;
use dil_catalog::{Component, Content, Kind};
use dil_compiler::Compiler;

use super::token_sets;

const LANGUAGE: &str = include_str!("language.md");
const EXAMPLE: &str = include_str!("example.dil.md");
/// Sharing fewer props with another component is not worth a reference to it.
const PROPS_WORTH_SHARING: usize = 8;

pub(super) fn instructions(compiler: &Compiler) -> Result<String> {
    let catalog = compiler.catalog();
    let mut text = LANGUAGE.to_owned();
    if compiler.compile(EXAMPLE)?.diagnostics.is_empty() {
        text += &format!("\n## Example\n\nThe fence is only for showing it here.\n\n```\n{EXAMPLE}```\n");
    }

    // A model cannot use a resolved component of which nothing is known.
    let is_usable = |component: &&Component| match component.kind {
        Kind::Native | Kind::Composite => true,
        Kind::Eager | Kind::Lazy => component.description.is_some(),
        Kind::Svg => false,
    };
    let usable: Vec<_> = catalog.components().filter(is_usable).collect();
    text += "\n## Components\n\nUse only these tags and props. A tag shown with `/>` takes no children.\n\n";
    text.extend(usable.iter().map(|component| entry(component, &usable)));

    let svg: Vec<_> =
        catalog.components().filter(|each| each.kind == Kind::Svg).map(|each| each.name.as_str()).collect();
    if !svg.is_empty() {
        text +=
            &format!("\nInside `<svg>`, with any SVG attributes in camel case: text, {}.\n", svg.join(", "));
    }
    let sets = token_sets(catalog, usable);
    if !sets.is_empty() {
        text += "\n## Tokens\n\nA type that is named here takes one of these strings.\n\n";
        text.extend(sets.into_iter().map(|(name, tokens)| format!("- {name}: {tokens}\n")));
    }
    Ok(text)
}

fn entry(component: &Component, all: &[&Component]) -> String {
    let has_all_of = |other: &&&Component| {
        (PROPS_WORTH_SHARING..component.props.len()).contains(&other.props.len())
            && other
                .props
                .iter()
                .all(|(name, prop)| component.props.get(name).is_some_and(|own| own.accepts == prop.accepts))
    };
    let base = all.iter().filter(has_all_of).max_by_key(|other| other.props.len());
    let own =
        component.props.iter().filter(|(name, _)| base.is_none_or(|base| !base.props.contains_key(*name)));
    let props: Vec<_> = base
        .map(|base| format!("those of `<{}>`", base.name))
        .into_iter()
        .chain(own.map(|(name, prop)| format!("{name}: {}", prop.accepts)))
        .collect();
    let end = if component.content == Content::None { "/>" } else { ">" };
    let description = component.description.as_ref().map(|text| format!(" {text}")).unwrap_or_default();
    let props = if props.is_empty() { String::new() } else { format!(" Props: {}.", props.join(", ")) };
    format!("- `<{}{end}`{description}{props}\n", component.name)
}
