//! Bold, italic and strikethrough, by CommonMark's delimiter algorithm.

use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use super::run::Token;
use super::{END, Parser};
use crate::LimitError;
use crate::limits::NESTING;
use crate::rule::Rule;
use crate::tree::Flags;
use crate::vocabulary::Role;

/// A run of `*`, `_` or `~`. Each of its marks is a token, until it opens or closes something.
#[derive(Debug, Clone, Copy)]
pub(super) struct Delimiter {
    mark: u8,
    length: usize,
    /// The token and offset of its first unused mark, and how many are unused.
    token: usize,
    at: usize,
    unused: usize,
    flanks: Flanks,
    /// What CommonMark alone would say.
    strictly: Flanks,
    follows_word: bool,
}

#[derive(Debug, Clone, Copy)]
struct Flanks {
    can_open: bool,
    can_close: bool,
}

/// What stands beside a delimiter run.
#[derive(Clone, Copy)]
struct Side {
    is_space: bool,
    is_punctuation: bool,
    /// CJK is written without spaces, and what a tag or an expression shows is not known.
    waives_punctuation: bool,
}

impl Side {
    const SPACE: Self = Self { is_space: true, is_punctuation: false, waives_punctuation: false };
    const OBJECT: Self = Self { is_space: false, is_punctuation: false, waives_punctuation: true };

    fn of(character: Option<char>) -> Self {
        let Some(c) = character.filter(|c| !c.is_whitespace()) else { return Self::SPACE };
        let is_punctuation = match c {
            '\0'..='\x7f' => c.is_ascii_punctuation(),
            '\u{4e00}'..='\u{9fff}' => false,
            _ => matches!(
                c.general_category_group(),
                GeneralCategoryGroup::Punctuation | GeneralCategoryGroup::Symbol
            ),
        };
        Self { is_space: false, is_punctuation, waives_punctuation: is_cjk(c) }
    }
}

pub(super) fn is_cjk(c: char) -> bool {
    matches!(c as u32, 0x1100..=0x11ff | 0x2e80..=0xa4cf | 0xac00..=0xd7ff | 0xf900..=0xfaff | 0xfe30..=0xfe6f | 0xff00..=0xffef | 0x20000..=0x3ffff)
}

impl Flanks {
    fn new(mark: u8, before: Side, after: Side, waived: bool) -> Self {
        let faces = |inner: Side, outer: Side| {
            !inner.is_space && (!inner.is_punctuation || outer.is_space || outer.is_punctuation || waived)
        };
        let (left, right) = (faces(after, before), faces(before, after));
        match mark {
            b'_' => Self {
                can_open: left && (!right || before.is_punctuation),
                can_close: right && (!left || after.is_punctuation),
            },
            _ => Self { can_open: left, can_close: right },
        }
    }
}

impl Delimiter {
    fn is_closed_by(&self, closer: &Self) -> bool {
        let is_ambiguous = self.strictly.can_close || closer.strictly.can_open;
        let breaks_rule_of_three = is_ambiguous
            && (self.length + closer.length).is_multiple_of(3)
            && !closer.length.is_multiple_of(3);
        self.mark == closer.mark && !breaks_rule_of_three
    }

    /// Closers of one class are matched by the same openers.
    fn class(&self) -> usize {
        let mark = usize::from(self.mark == b'_') + 2 * usize::from(self.mark == b'~');
        mark * 6 + self.length % 3 * 2 + usize::from(self.strictly.can_open)
    }
}

impl Parser<'_> {
    pub(super) fn delimiter_run(&mut self) {
        let start = self.at;
        let mark = self.bytes[start];
        let end = self.skip(start, |byte| byte == mark);
        let (before, after) = (self.side_before(start), self.side_after(end));
        let waived = mark != b'_' && (before.waives_punctuation || after.waives_punctuation);
        let (flanks, length) = (Flanks::new(mark, before, after, waived), end - start);
        let is_delimiter = (flanks.can_open || flanks.can_close) && (mark != b'~' || length == 2);
        if !is_delimiter && mark != b'_' && self.is_open_end(end) {
            return self.hold_back(Rule::CutInline);
        }
        self.at = end;
        if !is_delimiter {
            return self.run.push_text(self.text, start..end);
        }
        if length > 4 * NESTING {
            return self.fail(LimitError::Nesting);
        }

        match self.run.open_emphasis {
            1.. if flanks.can_close => self.run.open_emphasis -= 1,
            _ => self.run.open_emphasis += usize::from(flanks.can_open),
        }
        self.run.delimiters.push(Delimiter {
            mark,
            length,
            token: self.run.tokens.len(),
            at: start,
            unused: length,
            flanks,
            strictly: Flanks::new(mark, before, after, false),
            follows_word: start > 0 && self.bytes[start - 1].is_ascii_alphanumeric(),
        });
        (start..end).for_each(|at| self.run.push_fixed(at..at + 1));
    }

    fn side_before(&self, at: usize) -> Side {
        match self.run.tokens.last() {
            _ if at == self.run.object_end => Side::OBJECT,
            Some(Token::Break { .. }) => Side::SPACE,
            _ if at == self.run.content_start => Side::SPACE,
            _ => Side::of(self.text[..at].chars().next_back()),
        }
    }

    fn side_after(&self, at: usize) -> Side {
        match self.peek(at) {
            END => Side::SPACE,
            b'<' | b'{' if matches!(self.peek(at + 1), b'/' | b':') => Side::SPACE,
            b'<' if self.peek(at + 1).is_ascii_alphabetic() => Side::OBJECT,
            b'{' => Side::OBJECT,
            _ => Side::of(self.text[at..].chars().next()),
        }
    }

    /// Pairs and removes the delimiters past the first `floor`. `is_open_ended` means that more text may follow them.
    pub(super) fn resolve_emphasis(&mut self, floor: usize, is_open_ended: bool) {
        if self.run.delimiters.len() == floor {
            return;
        }
        // `delimiters[floor..top]` is the stack of openers, and a class has none below its bottom.
        let mut top = floor;
        let mut bottoms = [floor; 18];
        for index in floor..self.run.delimiters.len() {
            let mut closer = self.run.delimiters[index];
            let may_grow =
                is_open_ended && closer.mark != b'_' && closer.at + closer.length == self.bytes.len();
            while closer.flanks.can_close && closer.unused > 0 {
                let bottom = bottoms[closer.class()];
                let Some(found) =
                    (bottom..top).rfind(|&opener| self.run.delimiters[opener].is_closed_by(&closer))
                else {
                    bottoms[closer.class()] = top;
                    break;
                };
                if may_grow && closer.unused == 1 && self.run.delimiters[found].unused == 2 {
                    break;
                }
                self.pair(found, &mut closer);
                top = found + usize::from(self.run.delimiters[found].unused > 0);
                bottoms = bottoms.map(|bottom| bottom.min(top));
            }
            if may_grow && closer.unused > 0 {
                self.note(Rule::CutInline, closer.at..self.bytes.len());
                self.run.tokens[closer.token..closer.token + closer.unused].fill(Token::Nothing);
            } else if closer.flanks.can_open && closer.unused > 0 {
                self.run.delimiters[top] = closer;
                top += 1;
            }
        }
        if is_open_ended {
            (floor..top).rev().for_each(|opener| self.embolden(opener));
        }
        self.run.delimiters.truncate(floor);
    }

    fn pair(&mut self, opener: usize, closer: &mut Delimiter) {
        let Delimiter { unused, strictly, at, .. } = self.run.delimiters[opener];
        let marks = unused.min(closer.unused).min(2);
        let role = match (closer.mark, marks) {
            (b'~', _) => Role::Strikethrough,
            (_, 2) => Role::Bold,
            _ => Role::Italic,
        };
        if !strictly.can_open || !closer.strictly.can_close {
            self.note(Rule::MarkdownCjkEmphasis, at..closer.at + marks);
        }
        self.open_emphasis(opener, marks, role);
        self.run.tokens[closer.token..closer.token + marks].fill(Token::Nothing);
        self.run.tokens[closer.token] = Token::close(closer.at + marks);
        closer.token += marks;
        closer.at += marks;
        closer.unused -= marks;
    }

    /// Spends an opener's last marks.
    fn open_emphasis(&mut self, opener: usize, marks: usize, role: Role) {
        self.run.delimiters[opener].unused -= marks;
        let Delimiter { token, at, unused, .. } = self.run.delimiters[opener];
        self.run.tokens[token + unused..token + unused + marks].fill(Token::Nothing);
        self.run.tokens[token + unused] = Token::Open(self.markdown(role, at + unused));
    }

    /// Makes an unclosed `**` bold to the end of the text, unless it reads as a power.
    fn embolden(&mut self, opener: usize) {
        let Delimiter { mark, unused, follows_word, at, .. } = self.run.delimiters[opener];
        if mark == b'*' && unused >= 2 && !follows_word {
            self.note(Rule::CutOpenBold, at..self.bytes.len());
            self.open_emphasis(opener, 2, Role::Bold);
            self.run.push(Token::Close { end: self.bytes.len() as u32, is_cut: true, flags: Flags::empty() });
        }
    }
}
