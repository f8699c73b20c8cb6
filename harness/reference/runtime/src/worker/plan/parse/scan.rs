//! Finds where a piece of JavaScript ends, and which names it may read or assign, without parsing it.
//!
//! It errs towards reporting a name, which costs only speed. What it cannot be sure of, it refuses.

use std::ops::Range;

use crate::worker::wrap::is_in_word;

/// The names in some code, whatever scope each belongs to.
#[derive(Default)]
pub(super) struct Uses<'a> {
    pub read: Vec<&'a str>,
    pub assigned: Vec<&'a str>,
}

impl<'a> Uses<'a> {
    /// The offset of the comma or closing bracket that ends the operand at `start`.
    pub fn operand(&mut self, code: &'a str, start: usize) -> Option<usize> {
        let mut scan = Scan::new(code, start, self);
        loop {
            scan.skip_space();
            match code.as_bytes().get(scan.at)? {
                b',' | b')' | b']' | b'}' if scan.open.is_empty() => return Some(scan.at),
                b';' if scan.open.is_empty() => return None,
                _ => scan.token()?,
            }
        }
    }

    /// The offset past the bracket that closes the one at `start`.
    pub fn brackets(&mut self, code: &'a str, start: usize) -> Option<usize> {
        let mut scan = Scan::new(code, start, self);
        loop {
            scan.token()?;
            if scan.open.is_empty() {
                return Some(scan.at);
            }
            scan.skip_space();
        }
    }
}

/// What the last token says about the next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum After {
    Operand,
    /// A `}`, which may end an operand or a block.
    Brace,
    Dot,
    /// A `{` or a comma.
    Separator,
    /// `const`, `let` or `var`.
    Declaration,
    /// `if`, `for` or `while`: a statement follows the parentheses.
    Control,
    /// `++` or `--`, and any `(` since.
    Increment,
    Other,
}

struct Open {
    /// The bracket, or a backtick for a template's `${`.
    byte: u8,
    after: After,
    words_before: usize,
}

struct Scan<'a, 'u> {
    code: &'a str,
    at: usize,
    uses: &'u mut Uses<'a>,
    open: Vec<Open>,
    after: After,
    /// The words that would be assigned to if an assignment came next.
    target: Range<usize>,
    has_case: bool,
}

impl<'a, 'u> Scan<'a, 'u> {
    fn new(code: &'a str, at: usize, uses: &'u mut Uses<'a>) -> Self {
        Self { code, at, uses, open: Vec::new(), after: After::Other, target: 0..0, has_case: false }
    }

    fn rest(&self) -> &'a [u8] {
        &self.code.as_bytes()[self.at..]
    }

    fn skip(&mut self, test: impl Fn(u8) -> bool) -> usize {
        let skipped = self.rest().iter().take_while(|&&byte| test(byte)).count();
        self.at += skipped;
        skipped
    }

    fn skip_space(&mut self) {
        self.skip(|byte| byte.is_ascii_whitespace());
    }

    fn take(&mut self) -> Option<u8> {
        self.rest().first().copied().inspect(|_| self.at += 1)
    }

    fn token(&mut self) -> Option<()> {
        if let [b'/', second @ (b'/' | b'*'), ..] = self.rest() {
            return self.comment(if *second == b'/' { "\n" } else { "*/" });
        }
        let target = std::mem::take(&mut self.target);
        let first = self.take()?;
        self.after = match first {
            _ if is_in_word(first) || !first.is_ascii() => self.word(target)?,
            b'(' | b'[' | b'{' => {
                // After a gap, a semicolon may be inserted, and the bracket then starts a statement.
                let follows_gap = self.code.as_bytes()[..self.at - 1]
                    .last()
                    .is_some_and(|&last| last <= b' ' || last == b'/');
                let after =
                    if follows_gap && self.after == After::Operand { After::Other } else { self.after };
                self.open.push(Open { byte: first, after, words_before: self.uses.read.len() });
                match (first, self.after) {
                    (b'{', _) => After::Separator,
                    (b'(', After::Increment) => After::Increment,
                    _ => After::Other,
                }
            }
            b')' | b']' | b'}' => self.close()?,
            b',' => After::Separator,
            b'"' | b'\'' => self.quoted(first)?,
            b'`' => self.template()?,
            b'.' if self.skip(|byte| byte == b'.') == 0 => After::Dot,
            b'.' | b':' | b';' | b'~' | b'#' => After::Other,
            b'/' if self.after == After::Brace => return None,
            b'/' if self.after != After::Operand => self.quoted(b'/')?,
            b'\\' | ..b' ' => return None,
            _ => self.operator(first, target)?,
        };
        // Nested patterns list the same names again and again.
        (self.uses.assigned.len() <= self.code.len()).then_some(())
    }

    fn comment(&mut self, end: &str) -> Option<()> {
        let inside = &self.code[self.at + 2..];
        let length = inside.find(end)?;
        self.at += 2 + length + end.len();
        (!inside[..length].contains(['\r', '\u{2028}', '\u{2029}'])).then_some(())
    }

    fn word(&mut self, target: Range<usize>) -> Option<After> {
        let start = self.at - 1;
        self.skip(|byte| is_in_word(byte) || !byte.is_ascii());
        let word = &self.code[start..self.at];
        // A space outside ASCII would hide the names on both its sides.
        if !word.is_ascii() && !word.chars().all(|each| each.is_ascii() || each.is_alphanumeric()) {
            return None;
        }
        let ends_in_dot = matches!(self.rest(), [b'.', next, ..] if !is_in_word(*next) && *next != b'.');
        if ends_in_dot && word.as_bytes()[0].is_ascii_digit() {
            self.at += 1;
        }
        let is_key = self.after == After::Separator && self.rest().starts_with(b":") && !self.has_case;
        if is_key || matches!(self.after, After::Dot | After::Declaration) {
            return Some(After::Operand);
        }
        let follows_target = matches!(self.after, After::Operand | After::Brace);
        Some(match word {
            "arguments" => return None,
            "const" | "let" | "var" => After::Declaration,
            "if" | "for" | "while" => After::Control,
            "await" if self.after == After::Control => After::Control,
            "in" | "of" if follows_target => {
                if self.open.last().is_some_and(|open| open.after == After::Control) {
                    self.assign(target);
                }
                After::Other
            }
            "await" | "case" | "delete" | "do" | "else" | "instanceof" | "new" | "return" | "throw"
            | "typeof" | "void" | "yield" => {
                self.has_case |= word == "case";
                After::Other
            }
            _ => {
                self.target = self.uses.read.len()..self.uses.read.len() + 1;
                self.uses.read.push(word);
                if self.after == After::Increment {
                    self.uses.assigned.push(word);
                }
                After::Operand
            }
        })
    }

    fn assign(&mut self, target: Range<usize>) {
        self.uses.assigned.extend(&self.uses.read[target]);
    }

    fn close(&mut self) -> Option<After> {
        let open = self.open.pop()?;
        if !matches!(open.after, After::Operand | After::Dot | After::Declaration | After::Control) {
            self.target = open.words_before..self.uses.read.len();
        }
        Some(match (open.byte, open.after) {
            (b'`', _) => self.template()?,
            (b'{', _) => After::Brace,
            (_, After::Control) => After::Other,
            _ => After::Operand,
        })
    }

    fn operator(&mut self, first: u8, target: Range<usize>) -> Option<After> {
        if first == b'=' && self.skip(|byte| byte == b'>') > 0 {
            return Some(After::Other);
        }
        let repeats = if first == b'/' { 0 } else { self.skip(|byte| byte == first) };
        match (first, repeats, self.rest()) {
            // In a script, these two start comments.
            (b'<', _, [b'!', b'-', b'-', ..]) | (b'-', 1.., [b'>', ..]) => return None,
            (b'+' | b'-', 1.., _) => {
                self.assign(target);
                let next = self.rest().trim_ascii_start().first();
                return (next != Some(&b'/')).then_some(After::Increment);
            }
            (b'=', 1.., _) => {}
            (b'=', ..) => self.assign(target),
            (b'!', ..) | (b'<' | b'>', 0, _) => drop(self.skip(|byte| byte == b'=')),
            (.., [b'=', ..]) => self.assign(target),
            _ => {}
        }
        Some(After::Other)
    }

    /// The rest of a string or a regular expression.
    fn quoted(&mut self, quote: u8) -> Option<After> {
        let mut is_in_class = false;
        loop {
            match self.take()? {
                b'\\' => drop(self.take()?),
                b'\n' => return None,
                b'[' if quote == b'/' => is_in_class = true,
                b']' => is_in_class = false,
                byte if byte == quote && !is_in_class => return Some(After::Operand),
                _ => {}
            }
        }
    }

    /// A template's text, up to its end or its next `${`.
    fn template(&mut self) -> Option<After> {
        self.target = 0..0;
        loop {
            match self.take()? {
                b'\\' => drop(self.take()?),
                b'`' => return Some(After::Operand),
                b'$' if self.rest().starts_with(b"{") => {
                    self.at += 1;
                    self.open.push(Open { byte: b'`', after: After::Other, words_before: 0 });
                    return Some(After::Other);
                }
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The names read and assigned by an operand, which must end where the text does.
    fn uses(operand: &str) -> Option<[String; 2]> {
        let (code, mut uses) = (format!("{operand})"), Uses::default());
        assert_eq!(uses.operand(&code, 0)?, operand.len(), "{operand}");
        uses.assigned.dedup();
        Some([uses.read.join(" "), uses.assigned.join(" ")])
    }

    #[test]
    fn names_are_found_outside_strings_keys_and_comments() {
        for (operand, read) in [
            ("a.b?.c(d,...e)", "a d e"),
            ("({a:b,c,[d]:e})", "b c d e"),
            ("`a${b+`${c}`}d`+'e,'+f/*g,*/", "b c f"),
            ("a/b/c", "a b c"),
            ("1./a/2", "1 a 2"),
            ("()=>{if(a)/[/']/.test(b)}", "a b"),
            ("()=>{switch(a){case b,c:}}", "switch a b c"),
        ] {
            assert_eq!(uses(operand), Some([read.to_owned(), String::new()]), "{operand}");
        }
    }

    #[test]
    fn every_way_to_assign_is_found() {
        for (operand, assigned) in [
            ("a=1", "a"),
            ("a /**/ >>>= b", "a"),
            ("a??=b", "a"),
            ("a/=b", "a"),
            ("[a++,--(b),c]", "a b"),
            ("[a,{k:b}]=c", "a b"),
            ("(a)=b", "a"),
            ("()=>{let x\n[a]=b}", "a"),
            ("()=>{if(c)[a]=b}", "a"),
            ("()=>{for(a of b);for({c} in d);}", "a c"),
            ("a==b||a!==b||a<=b||a in b||(a=>b)", ""),
            ("()=>{const a=1;let [b]=c;d[e]=1;f.g=1;for(const h of i);}", ""),
        ] {
            assert_eq!(uses(operand).expect(operand)[1], assigned, "{operand}");
        }
    }

    #[test]
    fn what_is_unsure_is_refused() {
        for operand in
            ["a;b", "\\u0061", "a\u{a0}+b", "arguments", "()=>{{}/a/}", "a<!--b", "a++/b", "'a\n'", "\u{b}{}"]
        {
            assert_eq!(uses(operand), None, "{operand}");
        }
    }
}
