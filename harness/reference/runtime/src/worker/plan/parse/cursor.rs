//! The smallest pieces of a program, as the compiler spells them.

use crate::worker::plan::constants::index_of;
use crate::worker::plan::expr::{Expr, Span};
use crate::worker::plan::operators::BINARY;
use crate::worker::wrap::is_in_word;

pub(super) const CONSTANT: &str = "__dilConstants[\"";

/// Each method takes its piece from the front. After one fails, the cursor is of no more use.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn new(rest: &'a str) -> Self {
        Self { rest }
    }

    /// Takes the text if it is next. It leaves the cursor alone otherwise.
    #[inline(always)]
    pub fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    #[inline(always)]
    pub fn expect(&mut self, text: &str) -> Option<()> {
        self.eat(text).then_some(())
    }

    /// The next byte, or zero at the end.
    pub fn peek(&self) -> u8 {
        self.rest.as_bytes().first().copied().unwrap_or_default()
    }

    pub fn ends_operand(&self) -> bool {
        matches!(self.peek(), b',' | b')' | b']' | b'}')
    }

    pub fn skip_space(&mut self) {
        if self.peek() <= b' ' {
            self.rest = self.rest.trim_ascii_start();
        }
    }

    fn take_while(&mut self, test: impl Fn(u8) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.bytes().take_while(|&byte| test(byte)).count());
        taken
    }

    /// A name or a keyword in ASCII.
    pub fn word(&mut self) -> Option<&'a str> {
        Some(self.take_while(is_in_word))
            .filter(|word| word.starts_with(|first: char| !first.is_ascii_digit()))
    }

    /// Words between commas.
    pub fn words(&mut self) -> Option<Vec<&'a str>> {
        let mut words = Vec::new();
        while words.is_empty() || self.eat(",") {
            self.skip_space();
            words.push(self.word()?);
            self.skip_space();
        }
        Some(words)
    }

    /// `((item,index)=>`, if an `{#each}`'s guarded body follows. It leaves the cursor alone otherwise.
    pub fn parameters(&mut self) -> Option<Vec<&'a str>> {
        let mut ahead = *self;
        ahead.expect("((")?;
        let names =
            ahead.words().filter(|names| names.len() == 1 || names.len() == 2 && names[0] != names[1])?;
        ahead.expect(")=>").filter(|()| ahead.rest.starts_with("__dilSafe("))?;
        *self = ahead;
        Some(names)
    }

    /// The index of a binary operator that binds more tightly than `weakest`. It leaves the cursor alone otherwise.
    pub fn operator(&mut self, weakest: u8) -> Option<usize> {
        let first = Some(self.peek()).filter(|first| !b",)]}?:".contains(first))?;
        let index = BINARY
            .iter()
            .position(|(operator, _)| operator.as_bytes()[0] == first && self.rest.starts_with(operator))?;
        let (operator, strength) = BINARY[index];
        // `**`, `--`, `//` and `<<` are something else.
        let is_doubled = self.rest[operator.len()..].starts_with(operator);
        (strength > weakest && !is_doubled && self.eat(operator)).then_some(index)
    }

    /// `__dilConstants["7"]`
    #[inline(always)]
    fn constant(&mut self) -> Option<u32> {
        self.expect(CONSTANT)?;
        index_of(self.take_while(|byte| byte.is_ascii_digit())).filter(|_| self.eat("\"]"))
    }

    /// A prop's name and its colon, if an object would keep that prop as it is written, and in its place.
    pub fn prop_name(&mut self) -> Option<&'a str> {
        let is_special = |name: &str| {
            name.starts_with(|first: char| first.is_ascii_digit())
                || ["children", "__proto__"].contains(&name)
        };
        self.string().filter(|name| !is_special(name) && self.eat(":"))
    }

    /// A constant, a string, a number, `null`, `true` or `false`. The cursor is in `code`.
    #[inline(always)]
    pub fn inert(&mut self, code: &str) -> Option<Expr> {
        match self.peek() {
            b'"' => self.string().map(|text| Expr::Text(Span::within(code, text))),
            b'-' | b'0'..=b'9' => self.number().map(Expr::Number),
            b'_' => self.constant().map(Expr::Constant),
            b'n' => self.expect("null").and(Some(Expr::Null)),
            b't' => self.expect("true").and(Some(Expr::Bool(true))),
            b'f' => self.expect("false").and(Some(Expr::Bool(false))),
            _ => None,
        }
    }

    /// A decimal with no exponent.
    pub fn number(&mut self) -> Option<f64> {
        let sign = if self.eat("-") { -1.0 } else { 1.0 };
        let digits = self.take_while(|byte| matches!(byte, b'0'..=b'9' | b'.'));
        // `01` is octal, and `1.e3` would be cut short.
        let is_plain = !matches!(digits.as_bytes(), [b'0', b'0'..=b'9', ..] | [.., b'.']);
        let number = digits.parse::<u32>().map(f64::from).or_else(|_| digits.parse()).ok();
        number.filter(|_| is_plain).map(|number| sign * number)
    }

    /// A string with no escape in it.
    #[inline(always)]
    pub fn string(&mut self) -> Option<&'a str> {
        self.expect("\"")?;
        let (text, rest) = self.rest.split_at(plain_length(self.rest.as_bytes()));
        self.rest = rest;
        self.eat("\"").then_some(text)
    }
}

/// The number of bytes before the first quote, backslash or control character. Most strings are too short for
/// `memchr` to pay, so this tests eight bytes at once.
#[inline(always)]
fn plain_length(bytes: &[u8]) -> usize {
    let each = |byte: u8| u64::from_le_bytes([byte; 8]);
    // The lowest bit that is set is in the first such byte.
    let below = |word: u64, limit: u8| word.wrapping_sub(each(limit)) & !word & each(0x80);
    let (words, tail) = bytes.as_chunks();
    for (index, word) in words.iter().copied().map(u64::from_le_bytes).enumerate() {
        let found = below(word ^ each(b'"'), 1) | below(word ^ each(b'\\'), 1) | below(word, b' ');
        if found != 0 {
            return 8 * index + found.trailing_zeros() as usize / 8;
        }
    }
    8 * words.len() + tail.iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | ..b' ')).count()
}
