//! The pieces of a static element, as the compiler spells them.

use crate::Limits;

/// A static prop's value.
pub(in crate::worker) enum Literal<'a> {
    Null,
    Bool(bool),
    Number(f64),
    String(&'a str),
    /// With its key.
    Constant(&'a str),
}

/// Each method takes its piece from the front. After one fails, the cursor is of no more use.
pub(in crate::worker) struct Cursor<'a> {
    pub rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn new(rest: &'a str) -> Self {
        Self { rest }
    }

    /// Takes the text if it is next. It leaves the cursor alone otherwise.
    pub fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, text: &str) -> Option<()> {
        self.eat(text).then_some(())
    }

    /// `__dil.jsx("box",`
    pub fn type_name(&mut self) -> Option<&'a str> {
        self.expect("__dil.jsx(")?;
        self.string().filter(|_| self.eat(","))
    }

    /// `__dilConstants["7"]`
    pub fn constant(&mut self) -> Option<&'a str> {
        self.expect("__dilConstants[")?;
        self.string().filter(|key| key.bytes().all(|byte| byte.is_ascii_digit()) && self.eat("]"))
    }

    /// `null`, or `{"gap":2}` with no name that is repeated or means more than a prop.
    pub fn props(&mut self, each: &mut impl FnMut(&'a str, Literal<'a>) -> Option<()>) -> Option<()> {
        if self.eat("null") {
            return Some(());
        }
        self.expect("{")?;
        let mut names = Vec::new();
        loop {
            let name = self.string()?;
            let is_plain = name.starts_with(char::is_alphabetic) && !["key", "children"].contains(&name);
            if !is_plain || names.contains(&name) || names.len() == Limits::PROPS {
                return None;
            }
            names.push(name);
            self.expect(":")?;
            each(name, self.literal()?)?;
            if !self.eat(",") {
                return self.expect("}");
            }
        }
    }

    fn literal(&mut self) -> Option<Literal<'a>> {
        match self.rest.as_bytes().first()? {
            b'"' => self.string().map(Literal::String),
            b'_' => self.constant().map(Literal::Constant),
            b't' => self.eat("true").then_some(Literal::Bool(true)),
            b'f' => self.eat("false").then_some(Literal::Bool(false)),
            b'n' => self.eat("null").then_some(Literal::Null),
            _ => {
                let length =
                    self.rest.bytes().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-')).count();
                let (number, rest) = self.rest.split_at(length);
                self.rest = rest;
                serde_json::from_str(number).ok().map(Literal::Number)
            }
        }
    }

    /// A string with no escape in it.
    fn string(&mut self) -> Option<&'a str> {
        self.expect("\"")?;
        let length = self.rest.bytes().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '))?;
        let (text, rest) = self.rest.split_at(length);
        self.rest = rest;
        self.eat("\"").then_some(text)
    }
}
