//! Elements and blocks.

use crate::Rules::{Chosen, Reported};
use crate::writer::Writer;

/// The depth from which nodes hold no more nodes.
const DEEPEST: usize = 6;
const ICONS: [&str; 8] = ["sun", "clock", "map-pin", "check", "calendar", "leaf", "truck", "chart-line"];
const TONES: [&str; 4] = ["success", "warning", "info", "danger"];

impl Writer<'_, '_> {
    /// Whether to compute something, once in so many times, if there is anything to compute it from.
    fn computes(&mut self, one_in: usize) -> bool {
        !self.scope.is_empty() && self.dice.one_in(one_in)
    }

    pub fn node(&mut self) {
        if self.may(Chosen, 6) {
            return self.chosen_node();
        }
        let choices = if self.depth >= DEEPEST || !self.wants_more() { 12 } else { 20 };
        match self.dice.below(choices) {
            0..=5 => self.text_element(),
            6 => self.icon(),
            7 => self.badge(),
            8 => self.line("<divider/>"),
            9 if !self.scope.is_empty() => self.control(),
            9 | 10 => self.heading_row(),
            11 => self.leaf(),
            12 if !self.scope.is_empty() => self.conditional(),
            13 if !self.scope.is_empty() && self.scope.item.is_none() => self.each(Self::record_row),
            _ => self.container(),
        }
    }

    pub fn container(&mut self) {
        let gap = self.dice.within(1..=4);
        let tag = match self.dice.below(6) {
            0 | 1 => format!("box gap={{{gap}}}"),
            2 => format!(r#"box border radius="lg" padding={{3}} gap={{{gap}}}"#),
            3 => format!(r#"box background="surface-secondary" radius="xl" padding={{{gap}}}"#),
            4 => format!(r#"row align="center" gap={{{gap}}}"#),
            _ => r#"row justify="between" wrap="wrap""#.into(),
        };
        self.element(tag, |writer| writer.some(4, Self::node));
    }

    /// A part of a dashboard.
    pub fn section(&mut self) {
        match self.dice.below(12) {
            0 => self.heading_row(),
            1 | 2 => self.element("grid columns={2} gap={3}", |writer| writer.some(4, Self::figure)),
            3..=5 => self.element("box gap={2}", |writer| {
                let label = writer.label(3);
                writer.line(format!("<label>{label}</label>"));
                writer.some(2, Self::control);
            }),
            // Production's fallback for a table of tags is unknown, but it prints nothing of a block.
            6 if self.in_block || self.rules == Chosen => self.record_table(),
            7 => self.element("box gap={1}", |writer| writer.each(Self::record_row)),
            8 => self.chart(),
            _ => self.container(),
        }
    }

    pub fn heading_row(&mut self) {
        self.element(r#"row align="center" justify="between""#, |writer| {
            let title = writer.label(3);
            writer.line(format!(r#"<title size="md">{title}</title>"#));
            if writer.dice.one_in(2) { writer.badge() } else { writer.icon() }
        });
    }

    fn figure(&mut self) {
        self.element("grid-item", |writer| {
            writer.element(r#"box border radius="lg" padding={3} gap={1}"#, |writer| {
                let (label, value) = (writer.label(3), writer.shown());
                writer.line(format!("<caption>{label}</caption>"));
                writer.line(format!(r#"<title size="xl" tabularNums>{{{value}}}</title>"#));
                writer.text_element();
            });
        });
    }

    pub fn text_element(&mut self) {
        let (name, props) = self.dice.pick(&[
            ("text", ""),
            ("text", r#" size="sm""#),
            ("text", r#" size="xs" color="secondary""#),
            ("text", r#" weight="medium""#),
            ("caption", ""),
            ("title", r#" size="lg""#),
        ]);
        let content = match (self.computes(2), self.dice.below(4)) {
            (true, 0 | 1) => format!("{{{}}}", self.shown()),
            (true, _) => format!("{}: {{{}}} {}", self.label(3), self.shown(), self.words(2)),
            (false, 3) => format!("{} {} {}", self.label(4), self.span(), self.words(3)),
            (false, _) => self.label(8),
        };
        self.line(format!("<{name}{props}>{content}</{name}>"));
    }

    fn icon(&mut self) {
        let (name, props) =
            (self.dice.pick(&ICONS), self.dice.pick(&["", r#" size="lg""#, r#" color="secondary""#]));
        self.line(format!(r#"<icon name="{name}"{props}/>"#));
    }

    fn badge(&mut self) {
        let (tone, label) = (self.dice.pick(&TONES), self.label(2));
        let color = match self.computes(2) {
            true => format!(r#"{{{}?"{tone}":"secondary"}}"#, self.condition()),
            false => format!(r#""{tone}""#),
        };
        self.line(format!("<badge color={color}>{label}</badge>"));
    }

    fn leaf(&mut self) {
        let words = self.words(3);
        match self.dice.below(5) {
            0 => self.line("<spacer/>"),
            1 => self.line(format!(r#"<AsyncImage query="{words}" aspectRatio="4:3"/>"#)),
            2 => self.element("list", |writer| {
                writer.some(4, |writer| {
                    let item = writer.label(6);
                    writer.line(format!("<list-item>{item}</list-item>"));
                });
            }),
            3 => self.element(r#"svg viewBox="0 0 120 40" width="100%""#, |writer| {
                writer.some(3, |writer| {
                    let x =
                        if writer.computes(2) { writer.number() } else { writer.dice.below(120).to_string() };
                    writer.line(format!(r##"<circle cx={{{x}}} cy="20" r="4" fill="#3b82f6"/>"##));
                });
            }),
            _ => self.element("box", |writer| writer.line(format!("**{words}**"))),
        }
    }

    fn conditional(&mut self) {
        let condition = self.condition();
        self.line(format!("{{#if {condition}}}"));
        self.indented(|writer| writer.some(2, Self::node));
        if self.dice.one_in(4) {
            let condition = self.condition();
            self.line(format!("{{:else if {condition}}}"));
            self.indented(Self::node);
        }
        if self.dice.one_in(2) {
            self.line("{:else}");
            self.indented(Self::node);
        }
        self.line("{/if}");
    }

    fn each(&mut self, body: fn(&mut Self)) {
        let list = self.records();
        let index = if self.may(Reported, 3) { ", i" } else { "" };
        let key = if self.may(Chosen, 3) { " (item.id)" } else { "" };
        self.line(format!("{{#each {list} as item{index}{key}}}"));
        let outer = self.scope.item.replace("item");
        self.indented(body);
        self.scope.item = outer;
        self.line("{/each}");
    }

    fn record_row(&mut self) {
        let key = if self.dice.one_in(3) { "" } else { " key={item.id}" };
        self.element(format!(r#"row{key} align="center" gap={{2}}"#), |writer| {
            writer.line("<text>{item.label}</text>");
            writer.some(2, Self::node);
        });
    }

    fn record_table(&mut self) {
        self.element("table", |writer| {
            writer.element("table-row", |writer| {
                for _ in 0..3 {
                    let label = writer.label(2);
                    writer.line(format!("<table-cell header>{label}</table-cell>"));
                }
            });
            writer.each(|writer| {
                writer.element("table-row key={item.id}", |writer| {
                    for _ in 0..3 {
                        let value = writer.shown();
                        writer
                            .line(format!(r#"<table-cell><text size="sm">{{{value}}}</text></table-cell>"#));
                    }
                });
            });
        });
    }

    fn chart(&mut self) {
        let Some(data) = self.recent(|scope| &scope.records) else { return self.container() };
        let (kind, label) = (self.dice.pick(&["bar", "line"]), self.label(2));
        self.line(format!(
            r#"<Chart content={{{{chartType:"{kind}",xKey:"label",series:[{{dataKey:"amount",label:"{label}"}}],data:{data}}}}}/>"#
        ));
    }

    fn chosen_node(&mut self) {
        let words = self.words(3);
        let line = match self.dice.below(9) {
            0 => "<divider color='subtle' size=2px {...{flush: true}}>".into(),
            1 => format!("<text>{words}<br>{{/* {words} */}}<code>a*b &lt; c</code></text>"),
            2 => format!("{{({}).map(r => <text key={{r.id}}>{words} {{r.label}}</text>)}}", self.records()),
            3 => match self.recent(|scope| &scope.components) {
                Some(name) => format!(r#"<{name} label="{words}"/>"#),
                None => format!("<!-- {words} -->"),
            },
            4 => format!(
                "{{#each {} as {{id, label}} (id)}}<text>{{label}}</text>{{:else}}{words}{{/each}}",
                self.records()
            ),
            5 => format!(r#"<CodeBlock language="js">f({{a: "<{words}>"}})</CodeBlock>"#),
            6 => format!(r#"<AppBlock title="{words}"><p>{{{words}}}</p></AppBlock>"#),
            7 => format!(
                r#"<Chart content={{{{"chartType":"pie","data":[{{"name":"{words}","value":3}}]}}}}/>"#
            ),
            _ => format!(r#"<text><link href="{}">{words}</link></text>"#, self.address()),
        };
        self.line(line);
    }
}
