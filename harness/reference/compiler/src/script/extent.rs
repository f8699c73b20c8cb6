//! Proposes where JavaScript in braces ends, so that oxc usually has to parse it only once.
//!
//! This is never the verdict. A proposal stands only if oxc accepts exactly that text, and where a regular
//! expression or JSX may have misled the scan, oxc is asked for the end itself.

use crate::limits::{LimitError, NESTING, SCRIPT_BYTES};
use crate::text::is_space;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    /// The offset of the `}`.
    Brace(usize),
    /// The offset of a line or closing tag that is hardly JavaScript any more.
    Markup(usize),
    /// The text ended first.
    Unknown,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Proposal {
    pub end: End,
    /// Only a parser can be sure of either.
    pub has_jsx: bool,
    pub has_slash: bool,
}

pub(super) fn propose(text: &[u8]) -> Result<Proposal, LimitError> {
    let window = &text[..text.len().min(SCRIPT_BYTES + 1)];
    let mut scan = Scan { text: window, ..Scan::default() };
    let end = match scan.run()? {
        End::Unknown if window.len() > SCRIPT_BYTES => End::Markup(window.len()),
        end => end,
    };
    Ok(Proposal { end, has_jsx: scan.in_jsx, has_slash: scan.met_slash })
}

/// Proposes the whole items at the start of an array's inside that goes on, up to the last one's comma.
pub(super) fn whole_items(text: &str) -> Option<&str> {
    let mut scan = Scan { text: text.as_bytes(), ..Scan::default() };
    scan.run().ok()?;
    let open_item = if scan.braces + scan.brackets == 0 { text.len() } else { scan.outermost };
    Some(&text[..=text[..open_item].rfind(',')?])
}

#[derive(Default)]
struct Scan<'a> {
    text: &'a [u8],
    at: usize,
    braces: usize,
    /// The depth of braces at each open `${`.
    templates: Vec<usize>,
    brackets: usize,
    /// Where the scan last stood outside all brackets.
    outermost: usize,
    in_jsx: bool,
    met_slash: bool,
}

const SIGNIFICANT: [bool; 256] = crate::text::byte_set(b"{}()[]\"'`/<\n");

impl Scan<'_> {
    fn run(&mut self) -> Result<End, LimitError> {
        loop {
            let Some(skipped) = self.rest().iter().position(|&byte| SIGNIFICANT[byte as usize]) else {
                return Ok(End::Unknown);
            };
            let here = self.at + skipped;
            self.at = here + 1;
            if self.braces + self.brackets == 0 {
                self.outermost = here;
            }
            match self.text[here] {
                b'{' => self.braces += 1,
                b'(' | b'[' => self.brackets += 1,
                b')' | b']' => self.brackets = self.brackets.saturating_sub(1),
                b'}' if self.braces == 0 => return Ok(End::Brace(here)),
                b'}' => {
                    self.braces -= 1;
                    if self.templates.pop_if(|depth| *depth == self.braces).is_some() {
                        self.template();
                    }
                }
                b'`' => self.template(),
                // An apostrophe in JSX text.
                b'\'' if self.in_jsx && self.text[here - 1].is_ascii_alphanumeric() => {}
                quote @ (b'"' | b'\'') => {
                    let is_closed = self.quoted(quote);
                    if !is_closed && !self.in_jsx && self.at < self.text.len() {
                        return Ok(End::Markup(self.at + 1));
                    }
                }
                b'<' if !self.in_jsx
                    && matches!(self.rest(), [b'/', next, ..] if next.is_ascii_alphabetic()) =>
                {
                    return Ok(End::Markup(here));
                }
                b'<' => self.in_jsx |= self.expects_operand(here) && self.text[..here].last() != Some(&b'<'),
                b'/' => {
                    if let Some(brace) = self.slash(here) {
                        return Ok(End::Brace(brace));
                    }
                }
                _ if self.starts_markup(here) => return Ok(End::Markup(self.at)),
                _ => {}
            }
            if self.braces + self.brackets > NESTING {
                return Err(LimitError::Nesting);
            }
        }
    }

    fn rest(&self) -> &[u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    /// Skips a string, or else stops at the line's end and gives false.
    fn quoted(&mut self, quote: u8) -> bool {
        while let Some(skipped) =
            self.rest().iter().position(|&byte| byte == quote || byte == b'\\' || byte == b'\n')
        {
            self.at += skipped;
            let byte = self.text[self.at];
            self.at += usize::from(byte != b'\n') + usize::from(byte == b'\\');
            if byte != b'\\' {
                return byte == quote;
            }
        }
        self.at = self.text.len();
        false
    }

    /// Skips to the end of a template, or into its next `${`.
    fn template(&mut self) {
        loop {
            match self.rest() {
                [] => return,
                [b'`', ..] => return self.at += 1,
                [b'$', b'{', ..] => {
                    self.templates.push(self.braces);
                    self.braces += 1;
                    return self.at += 2;
                }
                [b'\\', ..] => self.at += 2,
                _ => self.at += 1,
            }
        }
    }

    /// Skips a comment or regular expression. Gives the `}` that cuts a trailing comment short.
    fn slash(&mut self, here: usize) -> Option<usize> {
        match self.rest() {
            [b'*', inside @ ..] => self.at += memchr::memmem::find(inside, b"*/").unwrap_or(inside.len()) + 3,
            [b'/', ..] => {
                let mut opened = 0;
                while let Some(&byte) = self.text.get(self.at).filter(|&&byte| byte != b'\n') {
                    opened += i32::from(byte == b'{') - i32::from(byte == b'}');
                    if opened < 0 && self.braces + self.brackets == 0 {
                        return Some(self.at);
                    }
                    self.at += 1;
                }
            }
            [b'>', ..] if self.in_jsx => {}
            _ => {
                self.met_slash = true;
                // A `/` in a character class ends it early, which oxc then corrects.
                if self.text[..here].last() != Some(&b'<') && self.expects_operand(here) {
                    self.quoted(b'/');
                }
            }
        }
        None
    }

    fn expects_operand(&self, here: usize) -> bool {
        let before = self.text[..here].trim_ascii_end();
        before.last().is_none_or(|last| b"(,=:[!&|?{;".contains(last))
            || before.ends_with(b"=>")
            || before.ends_with(b"return")
    }

    fn starts_markup(&self, newline: usize) -> bool {
        let indent = self.rest().iter().take_while(|&&byte| is_space(byte)).count();
        let follows_blank_line = self.text[..newline].last() == Some(&b'\n');
        match &self.rest()[indent..] {
            [b'{', b'@' | b'#' | b':', ..] | [b'{', b'/', b'a'..=b'z', ..] => true,
            [b'<', ..] => !self.in_jsx && !self.expects_operand(newline),
            [] | [b'\n' | b'}' | b'{', ..] => false,
            _ => follows_blank_line && indent == 0 && self.braces + self.brackets == 0,
        }
    }
}
