//! Lucide's icons, traced from its font, which also knows their older names.

use std::fmt::Write;
use std::sync::LazyLock;

use dil_reconciler::{Element, NodeRef};
use lucide_icons::{Icon, LUCIDE_FONT_BYTES};
use ttf_parser::{Face, OutlineBuilder};

use super::build::{Build, tag};
use crate::css::Style;
use crate::props::Props;
use crate::tokens;

static FONT: LazyLock<Face> =
    LazyLock::new(|| Face::parse(LUCIDE_FONT_BYTES, 0).expect("Lucide's font is valid"));

/// Whether `<icon name=…>` draws anything.
pub fn has_icon(name: &str) -> bool {
    find(name).is_some()
}

fn find(name: &str) -> Option<Icon> {
    Icon::try_from(name.strip_prefix("lucide:").unwrap_or(name)).ok()
}

pub(super) fn component(node: NodeRef) -> Option<Element> {
    let token = node.string("size").and_then(|token| tokens::size("icon", token)).map(f64::from);
    let size = token.or(node.number("size")).map(|pixels| format!("{pixels}px"));
    Some(icon(node.string("name")?)?.style(Style::default().coloured(node).maybe("font-size", size)))
}

pub(super) fn icon(name: &str) -> Option<Element> {
    let mut outline = Outline::default();
    FONT.outline_glyph(FONT.glyph_index(find(name)?.unicode())?, &mut outline)?;
    let em = FONT.units_per_em();
    let svg =
        tag("svg:svg", "d-icon").prop("viewBox", format!("0 -{em} {em} {em}")).prop("aria-hidden", "true");
    Some(svg.child(Element::new("svg:path").prop("d", outline.path)))
}

/// A path in relative whole units, which is the shortest to write. A font's y axis points up.
#[derive(Default)]
struct Outline {
    path: String,
    pen: (i32, i32),
    start: (i32, i32),
}

impl Outline {
    fn add(&mut self, command: char, points: &[(f32, f32)]) {
        self.path.push(command);
        let from = self.pen;
        for (x, y) in points {
            self.pen = (x.round() as i32, -y.round() as i32);
            for step in [self.pen.0 - from.0, self.pen.1 - from.1] {
                let gap = if step < 0 || self.path.ends_with(command) { "" } else { " " };
                write!(self.path, "{gap}{step}").expect("a string takes any write");
            }
        }
    }
}

impl OutlineBuilder for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.add('m', &[(x, y)]);
        self.start = self.pen;
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.add('l', &[(x, y)]);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.add('q', &[(x1, y1), (x, y)]);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.add('c', &[(x1, y1), (x2, y2), (x, y)]);
    }

    fn close(&mut self) {
        self.path.push('z');
        self.pen = self.start;
    }
}
