//! Just enough of JavaScript's tokens to follow brackets past strings, templates, comments and regular expressions.
//!
//! A full parse would cost a third of what the split saves. The one guess is that a slash after `)` or `}` divides.
//! Where that is wrong, the pattern is read as tokens, which matters only if it upsets the brackets or quotes; and
//! then the split is given up.

use crate::worker::wrap::is_in_word;

pub(super) enum Token<'a> {
    Word(&'a str),
    Open,
    Close,
    Comma,
    Other,
}

pub(super) struct Tokens<'a> {
    code: &'a str,
    at: usize,
    /// For each open brace, whether it is a template's `${`.
    braces: Vec<bool>,
    is_after_operand: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(code: &'a str) -> Self {
        Self { code, at: 0, braces: Vec::new(), is_after_operand: false }
    }

    /// Goes on from a place that the caller has read up to. The braces in between must balance.
    pub fn skip_to(&mut self, at: usize) {
        self.at = at;
        self.is_after_operand = !self.code[..at].ends_with(['(', ';']);
    }

    /// The next token and where it starts. The outer `None` is for code that cannot be read, the inner for its end.
    pub fn next(&mut self) -> Option<Option<(usize, Token<'a>)>> {
        let bytes = self.code.as_bytes();
        self.at += bytes[self.at..].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
        let start = self.at;
        let Some(&first) = bytes.get(start) else { return Some(None) };
        let is_word = |byte: &u8| is_in_word(*byte) || !byte.is_ascii();
        self.at += 1;
        let was_after_operand = std::mem::replace(&mut self.is_after_operand, false);
        let token = match (first, bytes.get(self.at)) {
            (b',', _) => Token::Comma,
            (b'(' | b'[', _) => Token::Open,
            (b'{', _) => {
                self.braces.push(false);
                Token::Open
            }
            (b')' | b']' | b'}', _) if first != b'}' || !self.braces.pop()? => {
                self.is_after_operand = true;
                Token::Close
            }
            (b'`' | b'}', _) => self.template()?,
            (b'"' | b'\'', _) => self.quoted(first)?,
            (b'/', Some(&second @ (b'/' | b'*'))) => {
                let end = if second == b'/' { "\n" } else { "*/" };
                self.at =
                    self.code[start + 2..].find(end).map_or(bytes.len(), |at| start + 2 + at + end.len());
                self.is_after_operand = was_after_operand;
                Token::Other
            }
            (b'/', _) if !was_after_operand => self.quoted(b'/')?,
            (b'+' | b'-', Some(&second)) if second == first => {
                self.at += 1;
                self.is_after_operand = was_after_operand;
                Token::Other
            }
            _ if is_word(&first) => {
                self.at += bytes[self.at..].iter().take_while(|byte| is_word(byte)).count();
                let word = &self.code[start..self.at];
                self.is_after_operand = bytes[..start].ends_with(b".") || !is_before_operand(word);
                Token::Word(word)
            }
            _ => Token::Other,
        };
        Some(Some((start, token)))
    }

    /// The rest of a string or a regular expression.
    fn quoted(&mut self, quote: u8) -> Option<Token<'a>> {
        let mut is_in_class = false;
        loop {
            match self.take()? {
                b'\\' => self.at += 1,
                b'\n' => return None,
                b'[' if quote == b'/' => is_in_class = true,
                b']' => is_in_class = false,
                byte if byte == quote && !is_in_class => break,
                _ => {}
            }
        }
        self.is_after_operand = true;
        Some(Token::Other)
    }

    /// A template's text, up to its end or its next `${`.
    fn template(&mut self) -> Option<Token<'a>> {
        loop {
            match self.take()? {
                b'\\' => self.at += 1,
                b'`' => break self.is_after_operand = true,
                b'$' if self.code.as_bytes().get(self.at) == Some(&b'{') => {
                    self.at += 1;
                    break self.braces.push(true);
                }
                _ => {}
            }
        }
        Some(Token::Other)
    }

    fn take(&mut self) -> Option<u8> {
        self.at += 1;
        self.code.as_bytes().get(self.at - 1).copied()
    }
}

fn is_before_operand(word: &str) -> bool {
    let is_operator = matches!(word, "typeof" | "in" | "of" | "void" | "delete" | "yield" | "await" | "new");
    is_operator || matches!(word, "return" | "case" | "throw" | "else" | "do")
}
