//! Which rules a source was compiled by: those that the parser noted, and those that its nodes are printed by.

use std::ops::Range;

use dil_catalog::Kind;

use crate::print::View;
use crate::rule::Rule;
use crate::tree::{Event, Flags, Node, NodeKind, PropValue};
use crate::vocabulary::Role;
use crate::{Session, WidgetKind};

/// A place where the compiler applied a rule of the specification.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct RuleUse {
    /// The rule's id.
    pub rule: &'static str,
    /// The code points that it was applied to.
    pub span: Range<usize>,
}

pub(crate) fn rule_uses(session: &Session, finished: bool) -> Vec<RuleUse> {
    let view = View { compiler: &session.compiler, source: &session.source, tree: &session.tree, finished };
    let whole = 0..session.source().len();
    let output = session.output();
    let mut uses = session.tree.notes.clone().unwrap_or_default();
    let of_whole = [
        (Rule::ProgramShape, true),
        (Rule::ProgramGuardDefinition, output.code.starts_with("function __dilSafe")),
        (Rule::ProgramLineEnds, session.source.was_normalised),
        (Rule::BodySequence, output.directive_sequence_active),
        (Rule::FallbackBlocks, !output.fallback.is_empty()),
    ];
    uses.extend(of_whole.into_iter().filter(|(_, applies)| *applies).map(|(rule, _)| (rule, whole.clone())));

    // Each open node, with the rules that its children have called for.
    let mut open: Vec<(&Node, Vec<Rule>)> = Vec::new();
    let mut hidden = 0;
    for (index, event) in session.tree.events.iter().enumerate() {
        let rules = match (event, open.last_mut()) {
            (Event::Open(node), _) => {
                hidden += usize::from(node.is_hidden_in_fallback());
                open.push((node, Vec::new()));
                continue;
            }
            (_, Some((_, rules))) => rules,
            (_, None) => break,
        };
        match *event {
            Event::Text(text) => {
                rules.push(Rule::ConstantsText);
                rules.extend(
                    escape_rules(view.str(text))
                        .filter(|_| hidden == 0 && !is_verbatim(open_role(&session.tree.events[index - 1]))),
                );
            }
            Event::Expression(_) => rules.push(Rule::ExpressionAmongSiblings),
            Event::Close { end, .. } => {
                let (node, mut rules) = open.pop().expect("a node is open");
                if node.has(Flags::SOLE_EXPRESSION) {
                    rules = vec![Rule::ExpressionSoleChild];
                }
                rules.extend(program_rules(view, node, index).into_iter().flatten());
                hidden -= usize::from(node.is_hidden_in_fallback());
                rules.extend(fallback_rule(view, node).filter(|_| hidden == 0));
                rules.extend(
                    is_spelt_otherwise(node, &session.source()[node.at as usize..])
                        .then_some(Rule::MarkdownOtherSpellings),
                );
                uses.extend(rules.into_iter().map(|rule| (rule, node.at as usize..end as usize)));
            }
            _ => {}
        }
    }

    uses.sort_by_key(|(rule, span)| (span.start, span.end, rule.id()));
    uses.dedup();
    let index = |offset| session.source.position(offset).index as usize;
    uses.into_iter()
        .map(|(rule, span)| RuleUse { rule: rule.id(), span: index(span.start)..index(span.end) })
        .collect()
}

fn open_role(event: &Event) -> Option<Role> {
    if let Event::Open(node) = event { Some(node.role) } else { None }
}

fn is_verbatim(role: Option<Role>) -> bool {
    matches!(role, Some(Role::Code | Role::Link))
}

/// The rules by which text is escaped. Production's escapes are known; what it does with other marks is not.
fn escape_rules(text: &str) -> impl Iterator<Item = Rule> {
    let after_digits = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_known =
        text.contains(['&', '$', '_']) || text.ends_with(['!', ':']) || after_digits.starts_with('.');
    let is_unknown = text.contains(['*', '`', '\\', '<', '|', '\n'])
        || text.contains("](")
        || text.contains("~~")
        || text.starts_with(['#', '>']);
    [(Rule::FallbackEscape, is_known), (Rule::FallbackOther, is_unknown)]
        .into_iter()
        .filter(|(_, applies)| *applies)
        .map(|(rule, _)| rule)
}

fn program_rules(view: View<'_>, node: &Node, close_event: usize) -> [Option<Rule>; 4] {
    let is_written = node.has(Flags::WRITTEN);
    let mut is_listed = matches!(node.kind, NodeKind::Widget(_, Some(_)));
    let main = match node.kind {
        NodeKind::Root if close_event == 1 => Some(Rule::ProgramEmpty),
        NodeKind::Root => node.has(Flags::MANY).then_some(Rule::ProgramRootFragment),
        NodeKind::Run { .. } => (node.has(Flags::MANY | Flags::FENCED)
            && view.tree.node(0).has(Flags::RESOLVES))
        .then_some(Rule::ComponentParagraphRun),
        NodeKind::If => Some(Rule::BlockIf),
        NodeKind::Each => Some(Rule::BlockEach),
        NodeKind::Branch | NodeKind::Loop => node.has(Flags::MANY).then_some(Rule::BlockFragment),
        NodeKind::Own => Some(Rule::ComponentOwn),
        NodeKind::Widget(WidgetKind::CodeBlock, None) => Some(Rule::WidgetFence),
        NodeKind::Widget(WidgetKind::CodeBlock, _) => Some(Rule::WidgetCodeBlock),
        NodeKind::Widget(WidgetKind::AppBlock, _) if view.prop(node, "bind").is_none() => {
            Some(Rule::WidgetAppBlock)
        }
        NodeKind::Widget(WidgetKind::Chart, _) if view.tree.props_of(node).is_empty() => None,
        NodeKind::Widget(..) => Some(Rule::WidgetOtherSlots),
        NodeKind::Element(tag) if is_written => {
            is_listed = view.entry(tag).kind.is_capitalised();
            Some(match view.entry(tag).kind {
                Kind::Composite if node.role == Role::Chart => Rule::ComponentChart,
                Kind::Composite => Rule::ComponentOwn,
                Kind::Eager | Kind::Lazy => Rule::ComponentResolved,
                Kind::Native | Kind::Svg => Rule::ElementTag,
            })
        }
        NodeKind::Element(_) => markdown_rule(view, node),
        NodeKind::Omitted => None,
    };
    [
        main,
        is_listed.then_some(Rule::ComponentIndex),
        (main == Some(Rule::ElementTag) && node.has(Flags::GUARDED)).then_some(Rule::ElementGuard),
        node.has(Flags::SPILLED).then_some(Rule::ProgramManyChildren),
    ]
}

fn markdown_rule(view: View<'_>, node: &Node) -> Option<Rule> {
    Some(match node.role {
        Role::Text if !matches!(view.tree.node(node.parent).role, Role::Text | Role::Cell) => {
            Rule::MarkdownParagraph
        }
        Role::Bold => Rule::MarkdownBold,
        Role::Italic => Rule::MarkdownItalic,
        Role::Strikethrough => Rule::MarkdownStrikethrough,
        Role::Code => Rule::MarkdownCodeSpan,
        Role::List => Rule::MarkdownList,
        Role::Quote => Rule::MarkdownQuote,
        Role::Divider => Rule::MarkdownDivider,
        Role::Table => Rule::MarkdownTable,
        Role::Image => Rule::MarkdownImage,
        Role::Link => Rule::MarkdownLink,
        _ => return None,
    })
}

/// `written` is the source from the node's start.
fn is_spelt_otherwise(node: &Node, written: &str) -> bool {
    !node.has(Flags::WRITTEN)
        && match node.role {
            Role::Bold | Role::Italic => written.starts_with('_'),
            Role::Code => written.starts_with("``"),
            Role::List => !written.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['-', '.']),
            Role::Divider => !written.starts_with("---"),
            Role::CodeBlock => written.starts_with('~'),
            Role::TableRow => !written.starts_with('|'),
            _ => false,
        }
}

fn fallback_rule(view: View<'_>, node: &Node) -> Option<Rule> {
    let opens_url =
        || view.tree.props_of(node).iter().any(|prop| matches!(prop.value, PropValue::OpenedUrl(_)));
    Some(match node.role {
        _ if node.is_hidden_in_fallback() || node.has(Flags::SOLE_EXPRESSION) => Rule::FallbackOmitted,
        Role::Title => match view.prop(node, "size") {
            Some(PropValue::String(size)) if matches!(view.str(size), "md" | "lg" | "xl" | "2xl") => {
                Rule::FallbackTitle
            }
            _ => Rule::FallbackOther,
        },
        Role::Button if opens_url() => Rule::FallbackControls,
        Role::Badge | Role::Button => Rule::FallbackBadgeButton,
        Role::Textarea => Rule::FallbackControls,
        Role::Row => Rule::FallbackRow,
        Role::List => Rule::FallbackList,
        Role::Table if !node.has(Flags::WRITTEN) => Rule::FallbackTable,
        Role::CodeBlock if node.has(Flags::WRITTEN) => Rule::FallbackCodeBlock,
        Role::Cite | Role::Link | Role::Entity | Role::AsyncImage => Rule::FallbackMarker,
        Role::Options => Rule::FallbackOptions,
        Role::ImageGroup => Rule::FallbackImageGroup,
        Role::Math if !node.has(Flags::JOINS) => return None,
        Role::Table | Role::Strikethrough | Role::Math | Role::Image | Role::Hyperlink | Role::Lazy => {
            Rule::FallbackOther
        }
        _ => return None,
    })
}
