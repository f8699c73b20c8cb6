//! What the encoder and the replayer agree on.

/// An edit's `o`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operation {
    Patch,
    Add,
    Replace,
    Remove,
    Append,
    Truncate,
}

impl Operation {
    pub(crate) fn named(name: &str) -> Option<Self> {
        [Self::Append, Self::Replace, Self::Truncate, Self::Patch, Self::Add, Self::Remove]
            .into_iter()
            .find(|operation| operation.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Patch => "patch",
            Self::Add => "add",
            Self::Replace => "replace",
            Self::Remove => "remove",
            Self::Append => "append",
            Self::Truncate => "truncate",
        }
    }
}

/// Where a message holds its source.
pub(crate) const SOURCE_PATH: &str = "/message/content/parts/0";

/// The length of UTF-8 text in UTF-16 units, which is what `truncate` counts.
pub(crate) fn utf16_len(text: &str) -> usize {
    text.bytes().map(|byte| usize::from(byte & 0xC0 != 0x80) + usize::from(byte >= 0xF0)).sum()
}
