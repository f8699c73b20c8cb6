//! Runs of text, escaped no more than they need to be read back as they are.

use crate::descend;

#[derive(Debug, Clone)]
pub(super) enum Inline {
    Text(String),
    /// A space, unless there is one already or punctuation follows.
    Gap,
    /// The character for an icon.
    Sign(&'static str),
    Code(String),
    /// Finished Markdown.
    Markup(String),
    Marked(Mark, Vec<Inline>),
    /// Content between two pieces of finished Markdown.
    Bracketed(&'static str, Vec<Inline>, &'static str),
    /// Content, and a checked URL.
    Link(Vec<Inline>, String),
    /// A description, and a checked URL.
    Image(String, String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    Bold = 1,
    Italic = 2,
    Struck = 4,
}

/// The bit of [`Writer::open`] that stands for a link.
const IN_LINK: u8 = 8;

impl Inline {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    /// A link, or only its content if it leads nowhere.
    pub fn link(content: Vec<Self>, url: Option<String>) -> Self {
        match url {
            Some(url) => Self::Link(content, url),
            None => Self::Bracketed("", content, ""),
        }
    }
}

pub(super) fn is_blank(content: &[Inline]) -> bool {
    content.iter().all(|inline| match inline {
        Inline::Gap => true,
        Inline::Text(text) | Inline::Code(text) | Inline::Markup(text) => text.trim().is_empty(),
        Inline::Marked(_, content) | Inline::Bracketed(_, content, _) => descend(|| is_blank(content)),
        Inline::Sign(_) | Inline::Link(..) | Inline::Image(..) => false,
    })
}

pub(super) fn length(content: &[Inline]) -> usize {
    let length = |inline: &Inline| match inline {
        Inline::Gap | Inline::Sign(_) => 0,
        Inline::Text(text) | Inline::Code(text) | Inline::Markup(text) | Inline::Image(text, _) => text.len(),
        Inline::Marked(_, content) | Inline::Bracketed(_, content, _) | Inline::Link(content, _) => {
            descend(|| length(content))
        }
    };
    content.iter().map(length).sum()
}

pub(super) fn longest_backtick_run(code: &str) -> usize {
    code.split(|each| each != '`').map(str::len).max().unwrap_or_default()
}

/// Writes a paragraph, with `line_break` between its lines.
pub(super) fn write(content: &[Inline], line_break: &str) -> String {
    lines(content).iter().map(|line| as_paragraph_line(line)).collect::<Vec<_>>().join(line_break)
}

/// Writes text for a place where no block can start, such as a heading or a cell.
pub(super) fn write_within(content: &[Inline], line_break: &str) -> String {
    lines(content).join(line_break)
}

fn lines(content: &[Inline]) -> Vec<String> {
    let mut text = Writer { open: 0, escapes_dollars: false }.run(content);
    // Where Markdown has math, a dollar sign that follows no space can close it.
    if text.match_indices('$').skip(1).any(|(at, _)| !text[..at].ends_with(' ')) {
        text = Writer { open: 0, escapes_dollars: true }.run(content);
    }
    let lines =
        text.split(['\n', '\r']).map(|line| line.trim_matches([' ', '\t'])).filter(|line| !line.is_empty());
    lines.map(str::to_owned).collect()
}

/// Keeps a line from opening a heading, quote, list, rule, table or link definition.
fn as_paragraph_line(line: &str) -> String {
    let ends_marker = |rest: &str| rest.is_empty() || rest.starts_with([' ', '\t']);
    let digits = line.len() - line.trim_start_matches(|each: char| each.is_ascii_digit()).len();
    let at = if line.starts_with('[') {
        line.find(']').map(|end| end + 1).filter(|after| line[*after..].starts_with(':'))
    } else if digits > 0 {
        line[digits..].strip_prefix(['.', ')']).is_some_and(ends_marker).then_some(digits)
    } else {
        let is_rule = line.chars().all(|each| "-=:| \t".contains(each));
        let is_marker = line.strip_prefix(['-', '+']).is_some_and(ends_marker)
            || line.starts_with('#') && ends_marker(line.trim_start_matches('#'));
        (is_rule || is_marker || line.starts_with('>')).then_some(0)
    };
    at.map_or_else(|| line.to_owned(), |at| format!("{}\\{}", &line[..at], &line[at..]))
}

#[derive(Clone, Copy)]
struct Writer {
    /// The marks that are open, as bits.
    open: u8,
    escapes_dollars: bool,
}

impl Writer {
    fn run(self, content: &[Inline]) -> String {
        let content = self.flattened(content);
        let mut out = String::new();
        for (index, inline) in content.iter().enumerate() {
            let next = content.get(index + 1);
            match inline {
                Inline::Text(text) => self.escape(text, &mut out),
                Inline::Gap if out.is_empty() || out.ends_with(char::is_whitespace) => {}
                Inline::Gap => match next {
                    None => {}
                    Some(Inline::Text(text))
                        if text.starts_with(|first: char| {
                            first.is_whitespace() || ".,;:!?)。，；：、".contains(first)
                        }) => {}
                    Some(_) => out.push(' '),
                },
                Inline::Sign(sign) => out.push_str(sign),
                Inline::Code(code) => code_span(code, &mut out),
                Inline::Markup(markdown) => out.push_str(markdown),
                Inline::Marked(mark, content) => self.marked(*mark, content, next, &mut out),
                Inline::Bracketed(open, content, close) => {
                    out.extend([open, descend(|| self.run(content)).trim(), close])
                }
                Inline::Link(content, url) => {
                    let label = descend(|| Self { open: self.open | IN_LINK, ..self }.run(content));
                    if out.ends_with('!') {
                        out.insert(out.len() - 1, '\\');
                    }
                    out += &format!("[{}]({})", label.replace(['\n', '\r'], " "), destination(url));
                }
                Inline::Image(label, url) => {
                    out.push_str("![");
                    self.escape(&label.replace(['\n', '\r'], " "), &mut out);
                    out += &format!("]({})", destination(url));
                }
            }
        }
        out
    }

    /// Joins neighbours of a kind, and unwraps what cannot nest, so that each delimiter knows what is beside it.
    fn flattened(self, content: &[Inline]) -> Vec<Inline> {
        let mut flat: Vec<Inline> = Vec::with_capacity(content.len());
        let mut rest: Vec<&Inline> = content.iter().rev().collect();
        while let Some(inline) = rest.pop() {
            match (flat.last_mut(), inline) {
                (_, Inline::Text(text) | Inline::Code(text)) if text.is_empty() => {}
                (_, Inline::Marked(mark, inner)) if self.open & *mark as u8 != 0 || is_blank(inner) => {
                    rest.extend(inner.iter().rev())
                }
                (_, Inline::Link(inner, _)) if self.open & IN_LINK != 0 => rest.extend(inner.iter().rev()),
                (_, Inline::Bracketed("", inner, "")) => rest.extend(inner.iter().rev()),
                (Some(Inline::Text(last)), Inline::Text(text))
                | (Some(Inline::Code(last)), Inline::Code(text)) => last.push_str(text),
                (Some(Inline::Marked(last, joined)), Inline::Marked(mark, inner)) if last == mark => {
                    joined.extend_from_slice(inner)
                }
                (Some(Inline::Gap), Inline::Gap) => {}
                _ => flat.push(descend(|| inline.clone())),
            }
        }
        flat
    }

    /// Delimiters work only beside certain characters (`**价格：**很低` is not bold). Elsewhere a tag does.
    fn marked(self, mark: Mark, content: &[Inline], next: Option<&Inline>, out: &mut String) {
        let text = descend(|| Self { open: self.open | mark as u8, ..self }.run(content));
        let core = text.trim();
        let (before, after) = text.split_once(core).unwrap_or_default();
        out.push_str(before);
        let following = after.chars().next().or(match next {
            None => None,
            Some(Inline::Gap) => Some('.'),
            Some(Inline::Text(text)) => text.chars().next(),
            Some(_) => Some('*'),
        });
        let works = |outer: Option<char>, inner: Option<char>| match outer {
            None => true,
            Some(outer) if outer.is_whitespace() => true,
            Some('*' | '~') => false,
            Some(outer) if ".,;:!?()\"'。，；：、！？（）“”".contains(outer) => {
                inner != Some('*')
            }
            Some(_) => inner.is_some_and(char::is_alphanumeric) && mark != Mark::Struck && self.open == 0,
        };
        let (delimiter, tag) = match mark {
            Mark::Bold => ("**", "strong"),
            Mark::Italic => ("*", "em"),
            Mark::Struck => ("~~", "del"),
        };
        // At the edge of another mark, a delimiter would join that one's.
        let touches_outer =
            self.open & !IN_LINK != 0 && mark != Mark::Struck && (out.is_empty() != following.is_none());
        if works(out.chars().next_back(), core.chars().next())
            && works(following, core.chars().next_back())
            && !touches_outer
        {
            out.extend([delimiter, core, delimiter, after]);
        } else {
            out.extend(["<", tag, ">", core, "</", tag, ">", after]);
        }
    }

    fn escape(self, text: &str, out: &mut String) {
        for (at, character) in text.char_indices() {
            let rest = &text[at + character.len_utf8()..];
            let is_special = match character {
                '\\' | '`' | '*' | '[' | ']' | '<' | '~' => true,
                '$' => self.escapes_dollars,
                '_' => {
                    !(text[..at].ends_with(char::is_alphanumeric) && rest.starts_with(char::is_alphanumeric))
                }
                '&' => rest
                    .trim_start_matches(|each: char| each.is_ascii_alphanumeric() || each == '#')
                    .starts_with(';'),
                _ => false,
            };
            if is_special {
                out.push('\\');
            }
            out.push(character);
        }
    }
}

fn code_span(code: &str, out: &mut String) {
    let code = super::marker::printable(&code.replace(['\n', '\r'], " "));
    if code.is_empty() {
        return;
    }
    let ticks = "`".repeat(longest_backtick_run(&code) + 1);
    let is_padded = code.starts_with(' ') && code.ends_with(' ') && code.contains(|each| each != ' ');
    let pad = if is_padded || code.starts_with('`') || code.ends_with('`') { " " } else { "" };
    out.extend([&ticks, pad, &code, pad, &ticks]);
}

fn destination(url: &str) -> String {
    let encode = |each: char| match each {
        '(' | ')' | '<' | '>' | ' ' | '\\' | '`' | '|' => format!("%{:02X}", each as u8),
        _ => each.to_string(),
    };
    url.chars().map(encode).collect()
}
