//! Whether a function is well formed, so that compiling it can be put off. Most handlers never run, and neither does
//! what is in a closed tab.
//!
//! This knows only common forms, none of which can be an early error. It says no to the rest, which costs only speed.
//! It also says no to `return` with a value, since such a function is likely to run in the first render.

use super::cursor::Cursor;
use super::is_reserved;
use crate::worker::plan::operators::BINARY;
use crate::worker::wrap::is_in_word;

/// These keep a function far inside QuickJS's own limits.
const LONGEST: usize = 4096;
const DEEPEST: usize = 48;

/// `(a,b)=>…`
pub(super) fn is_arrow(text: &str) -> bool {
    Check::passes(text, |check| check.parameters().and_then(|names| check.arrow(names)))
}

/// `function name(a,b){…}`
pub(super) fn is_declaration(text: &str) -> bool {
    Check::passes(text, |check| {
        check.cursor.expect("function ").and_then(|()| check.name())?;
        check.names()?.into_iter().try_for_each(|name| check.declare(name))?;
        check.expect("{").and_then(|()| check.block())
    })
}

struct Check<'a> {
    cursor: Cursor<'a>,
    text: &'a str,
    /// The names in the open scopes. None may be declared again, even where that would only shadow it.
    declared: Vec<&'a str>,
    depth: usize,
}

impl<'a> Check<'a> {
    fn passes(text: &'a str, read: impl FnOnce(&mut Self) -> Option<()>) -> bool {
        let mut check = Self { cursor: Cursor::new(text), text, declared: Vec::new(), depth: 0 };
        text.len() <= LONGEST && read(&mut check).is_some() && check.cursor.rest.trim_ascii().is_empty()
    }

    fn before(&self) -> &'a str {
        &self.text[..self.text.len() - self.cursor.rest.len()]
    }

    fn peek(&mut self) -> u8 {
        self.cursor.skip_space();
        self.cursor.peek()
    }

    fn eat(&mut self, text: &str) -> bool {
        self.cursor.skip_space();
        self.cursor.eat(text)
    }

    fn expect(&mut self, text: &str) -> Option<()> {
        self.eat(text).then_some(())
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        self.cursor.skip_space();
        let mut ahead = self.cursor;
        ahead.word() == Some(keyword) && self.cursor.eat(keyword)
    }

    fn word(&mut self) -> Option<&'a str> {
        self.cursor.skip_space();
        self.cursor.word()
    }

    fn name(&mut self) -> Option<&'a str> {
        self.word().filter(|word| !is_reserved(word) && *word != "async")
    }

    fn declare(&mut self, name: &'a str) -> Option<()> {
        (!self.declared.contains(&name)).then(|| self.declared.push(name))
    }

    /// One level deeper, in a scope of its own.
    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let outer = self.declared.len();
        self.depth += 1;
        (self.depth <= DEEPEST).then(|| read(self))??;
        self.depth -= 1;
        self.declared.truncate(outer);
        Some(())
    }

    /// What commas separate, and the closing bracket.
    fn list(&mut self, close: &str, mut each: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        while !self.eat(close) {
            each(self)?;
            if !self.eat(",") {
                return self.expect(close);
            }
        }
        Some(())
    }

    fn names(&mut self) -> Option<Vec<&'a str>> {
        let mut names = Vec::new();
        self.expect("(")?;
        self.list(")", |check| check.name().map(|name| names.push(name))).map(|()| names)
    }

    /// An arrow function's, and the arrow.
    fn parameters(&mut self) -> Option<Vec<&'a str>> {
        let names = if self.peek() == b'(' { self.names()? } else { vec![self.name()?] };
        (self.cursor.eat("=>") || self.cursor.eat(" =>")).then_some(names)
    }

    fn arrow(&mut self, parameters: Vec<&'a str>) -> Option<()> {
        parameters.into_iter().try_for_each(|name| self.declare(name))?;
        if self.eat("{") { self.block() } else { self.expression() }
    }

    /// After its `{`.
    fn block(&mut self) -> Option<()> {
        self.nested(|check| {
            while !check.eat("}") {
                if check.keyword("const") || check.keyword("let") {
                    check.name().and_then(|name| check.declare(name))?;
                    check.expect("=").and_then(|()| check.expression()).and_then(|()| check.end())?;
                } else {
                    check.statement()?;
                }
            }
            Some(())
        })
    }

    /// Any but a declaration.
    fn statement(&mut self) -> Option<()> {
        if self.eat("{") {
            self.block()
        } else if self.keyword("if") {
            self.expect("(").and_then(|()| self.expression()).and_then(|()| self.expect(")"))?;
            self.nested(Self::statement)?;
            if self.keyword("else") { self.nested(Self::statement) } else { Some(()) }
        } else if self.peek() == b';' || self.keyword("return") {
            self.end()
        } else {
            self.expression().and_then(|()| self.end())
        }
    }

    /// A semicolon, or a place where one is inserted.
    fn end(&mut self) -> Option<()> {
        let next = self.peek();
        let starts_a_line = self.before().trim_end_matches([' ', '\t']).ends_with('\n');
        (next == b'}' || next.is_ascii_alphabetic() && starts_a_line || self.eat(";")).then_some(())
    }

    fn expression(&mut self) -> Option<()> {
        self.nested(|check| {
            let start = check.cursor;
            if let Some(parameters) = check.parameters() {
                return check.arrow(parameters);
            }
            check.cursor = start;
            check.operations()?;
            if !check.eat("?") {
                return Some(());
            }
            check.expression().and_then(|()| check.expect(":")).and_then(|()| check.expression())
        })
    }

    /// `??` may not meet `&&` or `||` without parentheses.
    fn operations(&mut self) -> Option<()> {
        let (mut has_nullish, mut has_logical) = (false, false);
        loop {
            self.operand()?;
            if self.eat("??") {
                has_nullish = true;
            } else if self.peek() == b'/' && self.may_start_regex() {
                return None;
            } else if let Some(index) = self.cursor.operator(0) {
                has_logical |= matches!(BINARY[index].0, "&&" | "||");
            } else {
                return (!(has_nullish && has_logical)).then_some(());
            }
        }
    }

    /// When QuickJS looks ahead for an arrow or a pattern, it takes the slash in `a.in/2` for one.
    fn may_start_regex(&self) -> bool {
        let before = self.before().trim_ascii_end();
        let word = &before[before.bytes().rposition(|byte| !is_in_word(byte)).map_or(0, |at| at + 1)..];
        is_reserved(word) || word == "of" || before.ends_with('`')
    }

    fn operand(&mut self) -> Option<()> {
        if !["!", "-", "+"].iter().any(|prefix| self.eat(prefix)) {
            self.keyword("typeof");
        }
        self.primary()?;
        loop {
            let is_optional = self.eat("?.");
            if self.eat("(") {
                self.list(")", Self::item)?;
            } else if self.eat("[") {
                self.expression().and_then(|()| self.expect("]"))?;
            } else if is_optional || self.eat(".") {
                self.word()?;
            } else {
                return Some(());
            }
        }
    }

    fn item(&mut self) -> Option<()> {
        self.eat("...");
        self.expression()
    }

    fn primary(&mut self) -> Option<()> {
        match self.peek() {
            b'0'..=b'9' => self.cursor.number().map(drop),
            b'"' => self.cursor.string().map(drop),
            _ if self.eat("'") => self.quoted(['\'', '\n', '\r']).and_then(|()| self.cursor.expect("'")),
            _ if self.eat("`") => self.template(),
            _ if self.eat("(") => self.expression().and_then(|()| self.expect(")")),
            _ if self.eat("[") => self.list("]", Self::item),
            _ if self.eat("{") => self.list("}", Self::property),
            _ if self.keyword("new") => self.name().filter(|_| self.peek() == b'(').map(drop),
            _ if ["true", "false", "null", "undefined"].iter().any(|word| self.keyword(word)) => Some(()),
            _ => self.name().map(drop),
        }
    }

    /// Takes text up to one of `ends`, or an escape.
    fn quoted<const N: usize>(&mut self, ends: [char; N]) -> Option<()> {
        let length = self.cursor.rest.find(|each| ends.contains(&each) || matches!(each, '\\' | '\0'))?;
        self.cursor.rest = &self.cursor.rest[length..];
        Some(())
    }

    fn template(&mut self) -> Option<()> {
        loop {
            self.quoted(['`', '$'])?;
            if self.cursor.eat("${") {
                self.expression().and_then(|()| self.expect("}"))?;
            } else if !self.cursor.eat("$") {
                return self.cursor.expect("`");
            }
        }
    }

    fn property(&mut self) -> Option<()> {
        if self.eat("...") {
            return self.expression();
        } else if self.eat("[") {
            self.expression().and_then(|()| self.expect("]"))?;
        } else {
            let start = self.cursor;
            let key = if self.peek() == b'"' { self.cursor.string() } else { self.cursor.word() };
            key.filter(|key| *key != "__proto__")?;
            if self.peek() != b':' {
                self.cursor = start;
                return self.name().map(drop);
            }
        }
        self.expect(":").and_then(|()| self.expression())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Limits;
    use crate::worker::bytecode::Assembler;
    use crate::worker::plan::scripts::source;

    /// `·` parts the tokens.
    const KNOWN: [&str; 8] = [
        "(·)·=>·[·a·.·b·/·2·,·c·/·2·,·\"/]=\"·]",
        "(·)·=>·set·(·!·a·,·...·b·)",
        "e·=>·a·?.·b·??·c·?·[·1.5·,·'d'·]·:·{·e·,·\"f\"·:·-·2·,·[·g·]·:·h·,·...·i·}",
        "(·a·,·b·)·=>·{·const ·c·=·a·&&·b·;·let ·d·=·typeof ·c·\n·f·(·`x$·${·d·}·`·)·}",
        "(·)·=>·{·if·(·a·<·b·)·{·return·}·else ·if·(·c·)·return·;·else ·d·[·0·]·(·)·}",
        "(·)·=>·set·(·k·=>·new ·Date·(·k·)·.·getTime·(·)·/·2·)",
        "(·)·=>·{·if·(·a·)·return·\n·b·(·null·)·}",
        "function ·go·(·a·)·{·{·const ·b·=·a·}·set·(·a·===·undefined·)·}",
    ];
    #[rustfmt::skip]
    const OTHERS: &[&str] = &[
        "", " ", "\r", "\u{2028}", "\\", "\0", "#", "*", "**", "+", "++", "--", "||", ">", "=", "<!--", "-->", "//", "/*", "01", "1e", "1n", "'", "\"", "é",
        "a", "c", "eval", "arguments", "await", "yield", "async ", "let", "static", "this", "super", "in", "in ", "of", "`a`", "var ", "delete ", "void ", "function", "class",
        "__proto__:1,__proto__:2,", "\"use strict\";", "target", "get ", "true",
    ];

    fn is_known(text: &str) -> bool {
        is_arrow(text) || is_declaration(text)
    }

    #[test]
    fn whatever_passes_compiles() {
        let (assembler, mut passed) = (Assembler::new().unwrap(), 0);
        let mut tokens: Vec<_> =
            KNOWN.iter().flat_map(|each| each.split('·')).chain(OTHERS.iter().copied()).collect();
        tokens.sort_unstable();
        tokens.dedup();
        for known in KNOWN.map(|each| Vec::from_iter(each.split('·'))) {
            assert!(is_known(&known.concat()), "{}", known.concat());
            for (at, token) in (0..known.len()).flat_map(|at| tokens.iter().map(move |token| (at, token))) {
                let variants =
                    [0, 1].map(|replaced| known[..at].concat() + token + &known[at + replaced..].concat());
                for text in variants.iter().filter(|text| is_known(text)) {
                    let outcome = assembler.compile(source(text), false, &Limits::default());
                    assert!(outcome.is_ok(), "{text:?}");
                    passed += 1;
                }
            }
        }
        assert!(passed > 2000, "{passed}");
    }

    #[test]
    fn a_function_with_a_result_is_likely_to_run_and_does_not_pass() {
        assert!(!is_known("function twice(n){return n*2}"));
    }
}
