//! Code blocks.

use dil_reconciler::{Element, Node, NodeRef};
use synoptic::{Highlighter, TokOpt};

use super::Painter;
use super::build::{Build, tag};
use crate::limits::HIGHLIGHTED_BYTES;
use crate::props::Props;

impl Painter<'_> {
    pub(super) fn code_component(&self, node: NodeRef) -> Element {
        self.code_block(node.string("language"), &node.text_content())
    }

    pub(super) fn code_block(&self, language: Option<&str>, code: &str) -> Element {
        let code = code.trim_end_matches('\n');
        let extension = language.map(extension).unwrap_or_default();
        let highlighted = self
            .host
            .cache
            .get(&extension, code, || Element::new("code").children(highlight(&extension, code)));
        tag("div", "d-code")
            .prop("dir", "ltr")
            .children(language.map(|language| tag("div", "d-code-language").child(language)))
            .child(tag("pre", "d-code-text").prop("tabindex", "0").child(highlighted))
    }
}

/// The highlighter knows languages by their files' extensions.
fn extension(language: &str) -> String {
    let language = language.to_ascii_lowercase();
    let extension = match &*language {
        "rust" => "rs",
        "python" | "python3" => "py",
        "ruby" => "rb",
        "golang" => "go",
        "javascript" | "jsx" | "mjs" | "node" => "js",
        "typescript" => "ts",
        "csharp" | "c#" => "cs",
        "kotlin" => "kt",
        "haskell" => "hs",
        "perl" => "pm",
        "jsonc" | "jsonl" | "json5" => "json",
        "shell" | "zsh" | "console" | "dockerfile" => "sh",
        "svg" => "xml",
        "vue" | "svelte" => "html",
        "scss" | "less" => "css",
        "latex" => "tex",
        "ini" => "toml",
        "patch" => "diff",
        "postgresql" | "mysql" | "sqlite" => "sql",
        other => other,
    };
    extension.to_owned()
}

fn highlight(extension: &str, code: &str) -> Vec<Node> {
    let has_rules = |highlighter: &Highlighter| !highlighter.atom_def.is_empty();
    let highlighter = (code.len() <= HIGHLIGHTED_BYTES).then(|| synoptic::from_extension(extension, 1));
    let Some(mut highlighter) = highlighter.flatten().filter(has_rules) else { return vec![code.into()] };
    let prepare = if matches!(extension, "js" | "ts" | "tsx") { without_lone_slashes } else { str::to_owned };
    let lines: Vec<String> = code.split('\n').map(prepare).collect();
    highlighter.run(&lines);

    // The highlighter turns a tab into a space, so its tokens are used only to cut the code itself.
    let mut nodes = Vec::new();
    let (mut plain_start, mut line_start) = (0, 0);
    for (index, line) in lines.iter().enumerate() {
        let mut at = line_start;
        for token in highlighter.line(index, line) {
            let end = at + token.text().len();
            if let TokOpt::Some(_, kind) = &token
                && let Some((text, rest)) = code.get(at..end).zip(code.get(end..))
                && let Some(class) = class(kind, rest)
            {
                nodes.extend((plain_start < at).then(|| Node::from(&code[plain_start..at])));
                nodes.push(tag("span", class).unkeyed().child(text).into());
                plain_start = end;
            }
            at = end;
        }
        line_start += line.len() + 1;
    }
    nodes.extend((plain_start < code.len()).then(|| Node::from(&code[plain_start..])));
    nodes
}

/// The highlighter takes every slash outside a comment for the start of a regular expression, even in `a / b`.
fn without_lone_slashes(line: &str) -> String {
    let is_lone = |at: usize| !line[..at].ends_with(['/', '*']) && !line[at + 1..].starts_with(['/', '*']);
    line.char_indices().map(|(at, each)| if each == '/' && is_lone(at) { '%' } else { each }).collect()
}

fn class(kind: &str, rest: &str) -> Option<&'static str> {
    Some(match kind {
        "string" if rest.starts_with(':') => "d-function",
        "keyword" | "kw" | "tag" | "heading" | "header" | "deletion" => "d-keyword",
        "string" | "character" | "insertion" | "link" => "d-string",
        "comment" | "quote" => "d-comment",
        "digit" | "boolean" | "math" => "d-literal",
        "function" | "macro" | "key" => "d-function",
        "struct" | "type" | "namespace" | "attribute" => "d-type",
        _ => return None,
    })
}
