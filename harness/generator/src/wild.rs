//! Sources that are not valid.

use crate::Dice;

/// Pieces of DIL's syntax, and characters that trouble parsers.
#[rustfmt::skip]
pub const FRAGMENTS: &[&str] = &[
    " ", "\n", "\n\n", "  ", "    ", "\t", "\r\n", "\r", "a", "word", "1", "价格", "：", "😀", "é",
    "\0", "\u{a0}", "\u{feff}", "\u{2028}", "\u{e200}", "\u{e202}", "\u{e201}", "\u{1b}[31m",
    // Markdown
    "*", "**", "_", "__", "~~", "`", "``", "```", "```js\n", "~~~", "# ", "#### ", "- ", "+ ", "1. ", "2) ", "> ",
    "---", "===", "- [x] ", "|", "| a | b |\n|---|--:|\n", "|:-:|", "[", "]", "](", "![", "[a]", "[a]: /b\n",
    "https://example.com/a", "www.example.com", "<a@example.com>", "\\", "\\(", "\\)", "\\[", "\\]", "$$", "&amp;",
    "&#0;", "&#x1F600;", "&", "!",
    // Tags
    "<", ">", "</", "/>", "<>", "</>", "=", "\"", "'", "<box>", "</box>", "<row gap={2}>", "</row>", "<text>",
    "</text>", "<text ", "<bold>", "</bold>", "<code>", "</code>", "<list-item>", "</list-item>", "<table-cell>",
    "<radio value=\"a\">", "</radio>", "<button onClick={", "</button>", "<icon name=\"sun\" inline/>", "<divider>",
    "<br>", "<svg>", "</svg>", "<path d=\"M0 0\"/>", "<em>", "</em>", "<Own/>", "<Cite ref=\"turn0search1\"/>",
    "<Link url=\"/a\">", "</Link>", "<MemoryCite/>", "<AsyncImage ", "<StockChart/>", "<Chart content={", "<CodeBlock>",
    "</CodeBlock>", "<AppBlock bind={a}>", "</AppBlock>", "<select options={[", " key=", " value={a}", " {...a}", "<!--",
    "-->",
    // Directives
    "{", "}", "{a}", "{}", "{@body ", "{@body const a = 1}", "{@body function Own(){return <text/>}}",
    "{@body const [n,setN] = DIL.useState(0)}", "{#if a}", "{#if ", "{:else if b}", "{:else}", "{/if}",
    "{#each xs as x}", "{#each ", " as ", ", i (x.id)", "{/each}", "{@html ", "{#await ",
    // JavaScript
    "(", ")", ",", ";", ":", "?", ".", "...", "=>", "/", "//", "/*", "*/", "/[/}]/", "${", "const ", "let ", "var ",
    "function ", "function* ", "class ", "async ", "await ", "yield ", "return ", "new ", "import", "export ", "super",
    "new.target", "this", "arguments", "eval", "break ", "if (a) ", "for (;;) ", "using ", "#a", "@a ", "010", "1e999",
    "1n", "\\u0061", "\"\\ud800\"", "__proto__", "null", "true", "undefined", "DIL.useState(", "__dil", "turn0search1",
];

/// A heap of up to `most` [`FRAGMENTS`].
pub fn wild(dice: &mut Dice<'_>, most: usize) -> String {
    let mut text = String::new();
    for _ in 0..dice.within(1..=most.max(1)) {
        text += dice.pick(FRAGMENTS);
        if dice.is_empty() {
            break;
        }
    }
    text
}

/// The source with a few slips: text lost, repeated, moved or added, or the end cut off.
pub fn mangle(source: &str, dice: &mut Dice<'_>) -> String {
    let mut text = source.to_owned();
    for _ in 0..dice.within(1..=4) {
        let start = dice.boundary(&text);
        let end = text.ceil_char_boundary(start + dice.within(1..=40));
        match dice.below(7) {
            0 | 1 => text.insert_str(start, &wild(dice, 3)),
            2 => {
                if let Some(mark) = text[start..].find(['{', '}', '<', '>', '"', '`', '*', '/', ')', '|']) {
                    text.remove(start + mark);
                }
            }
            3 => text.replace_range(start..end, ""),
            4 => text.extend_from_within(start..end),
            5 => {
                let moved: String = text.drain(start..end).collect();
                text.insert_str(dice.boundary(&text), &moved);
            }
            _ => text.truncate(end),
        }
    }
    text
}
