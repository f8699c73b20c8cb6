//! The compiler's diagnostics, in words, and an interface that was put in a fence.

use dil_catalog::{Component, Kind};
use dil_compiler::{Action, Code, Diagnostic, WidgetKind};

use super::{Finding, Subject, did_you_mean};

/// A fence with so many of the catalog's elements is an interface, and no longer an example of one.
const ELEMENTS_OF_AN_INTERFACE: usize = 20;

pub(super) fn findings(subject: &Subject) -> Vec<Finding> {
    let diagnostics =
        subject.located.output.diagnostics.iter().map(|diagnostic| explain(subject, diagnostic));
    diagnostics.chain(fenced_interfaces(subject)).collect()
}

fn explain(subject: &Subject, diagnostic: &Diagnostic) -> Finding {
    let catalog = subject.compiler.catalog();
    let [tag, prop, reason] = [&diagnostic.component, &diagnostic.prop, &diagnostic.reason]
        .map(|text| text.as_deref().unwrap_or_default());
    let component = catalog.component(tag);
    let because = if reason.is_empty() { String::new() } else { format!(" ({reason})") };
    let cost = match diagnostic.action {
        Action::KeptAsText => "it is shown as text",
        Action::OmittedProp => "the prop is dropped",
        _ => "it is dropped",
    };
    let as_text = || "for text, put it in a code span, or put a backslash before it".to_owned();
    let (message, help) = match diagnostic.code {
        Code::UnknownComponent if diagnostic.action == Action::KeptAsText => (
            format!("`<{tag}` reads as a tag, and production may drop it with what follows"),
            Some(as_text()),
        ),
        Code::UnknownComponent if component.is_some() => {
            (format!("`<{tag}>` works only inside `<svg>`, so {cost}"), None)
        }
        Code::UnknownComponent => {
            let names =
                catalog.components().filter(|each| each.kind != Kind::Svg).map(|each| each.name.as_str());
            let help = did_you_mean(tag, names)
                .unwrap_or_else(|| "`dil catalog --list` names every component".to_owned());
            (format!("there is no component `{tag}`, so it is dropped with its content"), Some(help))
        }
        Code::UnknownProp => (
            format!("`{tag}` has no prop `{prop}`, so {cost}"),
            component.map(|known| other_props(known, prop)),
        ),
        Code::InvalidLiteral => {
            let accepts = component.and_then(|known| Some(&known.props.get(prop)?.accepts));
            let help = accepts.map(|accepts| {
                format!("`{prop}` takes {accepts}; write a number in braces, as `{prop}={{2}}`")
            });
            (format!("`{tag}` cannot take this value for `{prop}`, so {cost}"), help)
        }
        Code::InvalidExpression if diagnostic.action == Action::KeptAsText => (
            format!("these braces hold no JavaScript expression{because}, and production may drop them"),
            Some(as_text()),
        ),
        Code::InvalidExpression => (format!("this is no JavaScript expression{because}, so {cost}"), None),
        Code::InvalidStatement => (format!("this is not valid JavaScript{because}, so {cost}"), None),
        Code::DuplicateDeclaration => {
            (format!("{reason}, so this directive is dropped"), Some("choose another name".to_owned()))
        }
        Code::UnterminatedBracedValue => {
            (format!("this `{{` is never closed{because}, so {cost}"), Some("add the `}`".to_owned()))
        }
        Code::UnterminatedTag => ("this tag has no `>`".to_owned(), None),
        Code::UnclosedBlock => {
            let written = &subject.source[diagnostic.span.clone()];
            let name = written[1..].split(|c: char| c.is_whitespace() || c == '>').next().unwrap_or_default();
            let closer =
                diagnostic.directive.map_or_else(|| format!("</{name}>"), |block| format!("{{/{block}}}"));
            ("this is never closed".to_owned(), Some(format!("add `{closer}`")))
        }
        Code::UnmatchedClose => ("this belongs to nothing that is open, so it is dropped".to_owned(), None),
        Code::UnknownDirective => {
            let help =
                "DIL has `{@body}`, `{#if}`, `{:else if}`, `{:else}`, `{/if}`, `{#each}` and `{/each}`";
            ("this is not one of DIL's directives".to_owned(), Some(help.to_owned()))
        }
        Code::ExcessCell => (
            "this row has more cells than the header, so this one is dropped".to_owned(),
            Some("write `\\|` for a pipe in a cell".to_owned()),
        ),
        _ => ("this is unfinished".to_owned(), None),
    };
    let code = serde_json::json!(diagnostic.code);
    Finding::new(code.as_str().unwrap_or_default(), diagnostic.span.clone(), message).help(help)
}

fn other_props(component: &Component, written: &str) -> String {
    let names = || component.props.keys().map(String::as_str);
    did_you_mean(written, names()).unwrap_or_else(|| match component.props.len() {
        0 => "it takes no props".to_owned(),
        1..=16 => format!("its props are {}", names().collect::<Vec<_>>().join(", ")),
        _ => format!("`dil catalog {}` lists its props", component.name),
    })
}

fn fenced_interfaces<'a>(subject: &'a Subject) -> impl Iterator<Item = Finding> + 'a {
    let catalog = subject.compiler.catalog();
    // HTML has some of these names too, so only DIL's own count.
    let is_dil = |name: &str| {
        let is_html = matches!(
            name,
            "button"
                | "code"
                | "col"
                | "form"
                | "input"
                | "label"
                | "link"
                | "select"
                | "svg"
                | "table"
                | "text"
                | "textarea"
                | "title"
        );
        !is_html && catalog.component(name).is_some_and(|component| component.kind == Kind::Native)
    };
    let widgets = subject.located.output.widgets.iter().zip(&subject.located.widgets);
    widgets.filter(|(widget, _)| widget.kind == WidgetKind::CodeBlock).filter_map(move |(widget, &start)| {
        let names = widget.content.split('<').filter_map(|tag| tag.split([' ', '\n', '/', '>']).next());
        let elements = names.filter(|name| is_dil(name)).count();
        let end = subject.source[start..].find('\n').map_or(subject.source.len(), |length| start + length);
        let message = format!("this code block holds a whole DIL interface ({elements} or more elements), so it is shown as code and never run");
        let help = "remove the fence, and declare the state and values that it uses with `{@body …}`".to_owned();
        (elements >= ELEMENTS_OF_AN_INTERFACE).then(|| Finding::new("fenced_interface", start..end, message).help(help))
    })
}
