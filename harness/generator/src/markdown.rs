//! Prose.

use crate::Rules::{Chosen, Reported};
use crate::writer::Writer;

const CODE: [(&str, &str); 4] = [
    ("js", "const total = rows.reduce((sum, row) => sum + row.amount, 0);\nconsole.log(`${total} in all`);"),
    ("python", "def mean(values):\n    return sum(values) / len(values)"),
    ("html", "<ul class=\"stops\">\n  <li>{name}</li>\n</ul>"),
    ("sh", "for name in *.csv; do\n  wc -l \"$name\"\ndone"),
];
const TEX: [&str; 3] =
    [r"\frac{a + b}{2} \ge \sqrt{ab}", r"x_{n+1} = r x_n (1 - x_n)", r"\sum_{i=1}^{n} w_i = 1"];

impl Writer<'_, '_> {
    /// A block at the top level, and the blank line after it.
    pub fn markdown_block(&mut self) {
        if self.may(Chosen, 5) {
            return self.chosen_block();
        }
        match self.dice.below(20) {
            0..=9 => self.paragraph(),
            10..=12 => {
                let (marks, title) = (self.dice.pick(&["##", "###", "#"]), self.label(5));
                self.text += &format!("{marks} {title}\n\n");
            }
            13..=15 => {
                self.list();
                // A second list would make this one loose.
                self.paragraph();
            }
            16 => {
                let rows = self.dice.within(1..=6);
                self.table(rows);
            }
            17 => {
                let (language, code) = self.dice.pick(&CODE);
                self.text += &format!("```{language}\n{code}\n```\n\n");
            }
            18 => {
                let sentence = self.sentence();
                self.text += &format!("> {sentence}\n\n");
            }
            _ if self.dice.one_in(2) => self.text += "---\n\n",
            _ => self.text += &format!("\\[\n{}\n\\]\n\n", self.dice.pick(&TEX)),
        }
    }

    fn chosen_block(&mut self) {
        let (a, b, c) = (self.label(4), self.sentence(), self.words(3));
        let block = match self.dice.below(11) {
            0 => format!("#### {a} ##"),
            1 => format!("{a}\n{}", self.dice.pick(&["===", "---"])),
            2 => format!("* {a}\n  + {b}\n    1) {c}\n* {c}"),
            3 => format!("3. [x] {a}\n4. [ ] {c}\n\n   {b}"),
            4 => format!("> {a}\n{b}\n>\n> - {c}\n> > {a}"),
            5 => format!("{b}  \n{a}\\\n{c}\n{a}"),
            6 => format!("~~~\n{a}\n~~~"),
            7 => format!("$$\n{}\n$$", self.dice.pick(&TEX)),
            8 => format!("[{a}][note{0}] {c}\n\n[note{0}]: {1} \"{c}\"", self.dice.below(4), self.address()),
            9 => format!("{a} | {c}\n:-:|:--\n`a|b` | {b}\n{c} |"),
            _ => format!("{a}\n\n    {c}"),
        };
        self.text += &(block + "\n\n");
    }

    pub fn paragraph(&mut self) {
        let mut first = true;
        self.some(4, |writer| {
            if !std::mem::take(&mut first) {
                writer.text += writer.language.space;
            }
            let sentence = writer.sentence();
            writer.text += &sentence;
        });
        if self.dice.one_in(10) {
            self.text += &format!(r#"<Cite ref="turn0search{}"/>"#, self.dice.below(9));
        }
        self.text += "\n\n";
    }

    pub fn sentence(&mut self) -> String {
        let mut sentence = self.label(7);
        for _ in 0..self.dice.below(3) {
            let (space, comma) = (self.language.space, self.language.comma);
            sentence += &match self.dice.one_in(2) {
                true => format!("{space}{}{space}{}", self.span(), self.words(3)),
                false => format!("{comma}{}", self.words(7)),
            };
        }
        sentence + self.language.stop
    }

    /// Inline Markdown.
    pub fn span(&mut self) -> String {
        let words = self.words(3);
        if self.may(Chosen, 3) {
            return match self.dice.below(11) {
                0 => format!("~~{words}~~"),
                1 => format!(" __{words}__ "),
                2 => format!("***{words}***"),
                3 => format!(r"\({}\)", self.dice.pick(&TEX)),
                4 => format!("![{words}]({}.png)", self.address()),
                5 => format!("<{}>", self.address()),
                6 => format!(" {} ", self.address()),
                7 => format!(r"\{{{words}\}} &amp; \*"),
                8 => format!("<underline>{words}</underline>"),
                9 => format!("{{#if {}}}{words}{{/if}}", self.condition()),
                _ => format!("<!-- {words} -->{words}"),
            };
        }
        match self.dice.below(8) {
            0..=3 => format!("**{words}**"),
            4 => format!("*{words}*"),
            5 | 6 => {
                format!("`{}{}`", self.identifier(), self.dice.pick(&["", "()", ".json", " = {}", "<T>"]))
            }
            _ => format!("[{words}]({})", self.address()),
        }
    }

    fn list(&mut self) {
        let numbered = self.dice.one_in(3);
        let mut number = 0;
        self.some(5, |writer| {
            number += 1;
            let marker = if numbered { format!("{number}.") } else { "-".into() };
            let item = match writer.dice.one_in(2) {
                true => format!("**{}** {}", writer.label(3), writer.words(9)),
                false => writer.sentence(),
            };
            writer.line(format!("{marker} {item}"));
        });
        self.blank_line();
    }

    /// A table of at most so many rows.
    pub fn table(&mut self, rows: usize) {
        let columns = self.dice.within(2..=5);
        self.table_row(columns, |writer, _| writer.label(2));
        self.table_row(columns, |writer, _| if writer.may(Reported, 4) { "--:" } else { "---" }.into());
        for _ in 0..rows {
            self.table_row(columns, |writer, column| match (column, writer.dice.below(6)) {
                (0, _) | (_, 0 | 1) => writer.label(4),
                (_, 2) => format!("**{}**", writer.words(2)),
                _ => format!("{}.{}", writer.dice.below(900), writer.dice.below(10)),
            });
            if !self.wants_more() {
                break;
            }
        }
        self.blank_line();
    }

    fn table_row(&mut self, columns: usize, mut cell: impl FnMut(&mut Self, usize) -> String) {
        let cells: Vec<_> = (0..columns).map(|column| cell(self, column)).collect();
        self.line(format!("| {} |", cells.join(" | ")));
    }
}
