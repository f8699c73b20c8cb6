//! `dil catalog`.

mod prompt;

use std::io::Write;

use anyhow::{Result, anyhow};
use dil_catalog::{Alternative, Catalog, Component, Content, Kind};

use super::{CompilerOptions, Status};
use crate::lint::nearest;
use crate::terminal;

/// Print the catalog as JSON, one component's page, or instructions for a model
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").args(["component", "list", "prompt", "schema"]), after_help = "\
Examples:
  dil catalog slider
  dil catalog --prompt --catalog ours.json > system-prompt.md")]
pub struct Args {
    /// Describe this component
    component: Option<String>,
    /// List the components' names
    #[arg(long)]
    list: bool,
    /// Print instructions that teach a model this catalog's DIL
    #[arg(long)]
    prompt: bool,
    /// Print the JSON Schema of a catalog file
    #[arg(long)]
    schema: bool,
    #[command(flatten)]
    options: CompilerOptions,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<Status> {
    let compiler = args.options.compiler()?;
    let catalog = compiler.catalog();
    let text = match &args.component {
        Some(name) => page(catalog, catalog.component(name).ok_or_else(|| unknown(catalog, name))?),
        None if args.list => {
            catalog.components().map(|each| format!("{}\t{}\n", each.name, kind(each).0)).collect()
        }
        None if args.prompt => prompt::instructions(&compiler)?,
        None if args.schema => dil_catalog::SCHEMA.to_owned(),
        None => {
            writeln!(out, "{}", serde_json::to_string_pretty(catalog)?)?;
            return Ok(Status::Success);
        }
    };
    out.write_all(terminal::safe(&text).as_bytes())?;
    Ok(Status::Success)
}

fn unknown(catalog: &Catalog, name: &str) -> anyhow::Error {
    match nearest(name, catalog.components().map(|each| each.name.as_str())) {
        Some(near) => anyhow!("there is no component `{name}`: did you mean `{near}`?"),
        None => anyhow!("there is no component `{name}`: --list names them all"),
    }
}

/// The kind's name in a catalog file, and what it means.
fn kind(component: &Component) -> (&'static str, &'static str) {
    match component.kind {
        Kind::Native => ("native", "drawn by the host"),
        Kind::Svg => ("svg", "drawn inside <svg>, with any attributes"),
        Kind::Eager => ("eager", "resolved by the server; it may take other props too"),
        Kind::Lazy => ("lazy", "resolved by the server; it may take other props too"),
        Kind::Composite => ("composite", "written in DIL"),
    }
}

fn page(catalog: &Catalog, component: &Component) -> String {
    let (kind, meaning) = kind(component);
    let content = match component.content {
        Content::Flow | Content::Item => "Markdown, tags and expressions",
        Content::Inline => "inline Markdown, tags and expressions",
        Content::Plain => "text, tags and expressions",
        Content::Raw => "raw text",
        Content::None => "none",
    };
    let mut lines = vec![format!("<{}>: {kind}, {meaning}", component.name)];
    lines.extend(component.description.clone());
    lines.push(format!("\nChildren: {content}"));
    let width = component.props.keys().map(String::len).max().unwrap_or(0);
    lines.extend((width > 0).then(|| "\nProps:".to_owned()));
    for (name, prop) in &component.props {
        let default = prop.default.as_ref().map(|value| format!("  (default {value})")).unwrap_or_default();
        lines.push(format!("  {name:width$}  {}{default}", prop.accepts));
    }
    let sets = token_sets(catalog, [component]);
    lines.extend((!sets.is_empty()).then(|| "\nTokens:".to_owned()));
    lines.extend(sets.into_iter().map(|(name, tokens)| format!("  {name}: {tokens}")));
    lines.extend(component.composite.as_ref().map(|composite| format!("\nSource:\n{}", composite.source)));
    lines.join("\n") + "\n"
}

/// The token sets that these components use, each with its members. A long set shows its start and its end.
fn token_sets<'a>(
    catalog: &'a Catalog,
    components: impl IntoIterator<Item = &'a Component>,
) -> Vec<(&'a str, String)> {
    let types = components.into_iter().flat_map(|component| component.props.values());
    let used: Vec<_> = types.flat_map(|prop| prop.accepts.alternatives()).collect();
    let is_used = |name: &str| {
        used.iter().any(|alternative| matches!(alternative, Alternative::Token(set) if set == name))
    };
    let members = |tokens: &[String]| match tokens.len() {
        ..=48 => tokens.join(", "),
        count => format!("{}, …, {} ({count} in all)", tokens[..16].join(", "), tokens[count - 1]),
    };
    catalog
        .tokens()
        .iter()
        .filter(|(name, _)| is_used(name))
        .map(|(name, tokens)| (name.as_str(), members(tokens)))
        .collect()
}
