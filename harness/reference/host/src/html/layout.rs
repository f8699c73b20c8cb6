//! Components that arrange others.

use dil_reconciler::{Element, NodeRef, Value};

use super::Painter;
use super::build::{Build, classes, tag};
use crate::css::Style;
use crate::props::{Component, Props, number};
use crate::tokens::{Role, colour, dimension, raw, spacing};

const ROLES: &str = "alert status log timer note group region figure img list listitem toolbar tablist tab tabpanel \
    progressbar presentation none button radio radiogroup checkbox switch option listbox";

impl<'a> Painter<'a> {
    pub(super) fn container(&mut self, node: NodeRef<'a>) -> Element {
        self.frame("div", node).children(self.children(node))
    }

    /// The element of a box, without its children.
    pub(super) fn frame(&self, name: &str, node: NodeRef) -> Element {
        let is_row = node.name() == "row" || node.string("direction") == Some("row");
        let is_card = node.name() == "card";
        let class = classes(
            if is_row { "d-row" } else { "d-box" },
            &[
                (is_card, "d-card"),
                (is_card && node.string("variant") == Some("soft"), "d-card-soft"),
                (is_card && node.string("size") == Some("sm"), "d-card-sm"),
                (is_card && node.is("shadow"), "d-shadow"),
                (node.name() == "pressable", "d-pressable"),
                (node.name() == "loading-block", "d-loading-block"),
                (node.name() == "grid-item", "d-grid-item"),
                (node.is("scrollable"), "d-scrollable"),
                (node.is("disableAutoSpacing"), "d-tight"),
            ],
        );
        let state = |prop| node.value(prop).map(|value| if value.is_truthy() { "true" } else { "false" });
        let role = node.string("role").filter(|role| ROLES.split(' ').any(|each| each == *role));
        let label = node.string("ariaLabel");
        let element = Element::new(name)
            .prop("class", class)
            .style(Style::default().boxed(node))
            .maybe("data-theme", node.one_of("theme", &["light", "dark"]))
            .maybe("role", role.or((label.is_some() && name == "div").then_some("group")))
            .maybe("aria-label", label)
            .maybe("aria-live", node.one_of("ariaLive", &["polite", "assertive", "off"]))
            .maybe("aria-hidden", state("ariaHidden"))
            .maybe("aria-atomic", state("ariaAtomic"))
            .maybe("aria-disabled", state("ariaDisabled"))
            .maybe("aria-pressed", state("ariaPressed"));
        self.observed(element, node)
    }

    /// A component that is only a class in the stylesheet.
    pub(super) fn wrapper(&mut self, node: NodeRef<'a>) -> Element {
        let class = match node.name() {
            "stack" => "d-stack",
            "bento" => "d-grid d-bento",
            "swipe-stack" => "d-carousel d-swipe",
            "flashcard-flip" => "d-box d-flashcard",
            _ => "d-box",
        };
        tag("div", class).children(self.children(node))
    }

    pub(super) fn stack_item(&mut self, node: NodeRef<'a>) -> Element {
        let placement = node.string("placement").unwrap_or_default().to_ascii_lowercase();
        let along = |starts: [&str; 2], ends: [&str; 2]| match &*placement {
            "" | "fill" => "stretch",
            _ if starts.iter().any(|word| placement.contains(word)) => "start",
            _ if ends.iter().any(|word| placement.contains(word)) => "end",
            _ => "center",
        };
        let style = Style::default()
            .set("align-self", along(["top"; 2], ["bottom"; 2]))
            .set("justify-self", along(["left", "start"], ["right", "end"]))
            .maybe("margin", node.value("inset").and_then(spacing));
        let hidden = node.is("decorative").then_some("true");
        tag("div", "d-box").style(style).maybe("aria-hidden", hidden).children(self.children(node))
    }

    pub(super) fn grid(&mut self, node: NodeRef<'a>) -> Element {
        let columns = node.value("columns");
        let fitted = |width| format!("repeat(auto-fit,minmax(min({width}px,100%),1fr))");
        let preset =
            columns.map_or(Some("md"), Value::as_str).filter(|name| ["sm", "md", "lg"].contains(name));
        let template = node
            .number("minChildWidth")
            .map(fitted)
            .or(columns.filter(|_| preset.is_none()).and_then(tracks));
        let class = match (preset, &template) {
            (Some(preset), None) => format!("d-grid d-grid-{preset}"),
            _ => "d-grid".to_owned(),
        };
        let rows = node.value("rows").filter(|rows| number(rows).is_none()).and_then(tracks);
        let style =
            Style::default().maybe("grid-template-columns", template).maybe("grid-template-rows", rows);
        tag("div", &class).style(style.gaps(node)).children(self.children(node))
    }

    pub(super) fn carousel(&mut self, node: NodeRef<'a>) -> Element {
        let gap = node.value("gap").and_then(spacing).unwrap_or("8px".into());
        let shown = node.number("visibleItems").filter(|count| *count >= 1.0);
        let style = Style::default()
            .set("gap", &gap)
            .maybe("--d-item-width", shown.map(|count| format!("calc((100% + {gap})/{count} - {gap})")))
            .maybe("--d-snap", node.one_of("snapAlign", &["center", "end"]))
            .maybe("scroll-snap-type", node.one_of("snap", &["mandatory"]).map(|snap| format!("x {snap}")));
        let call = self.call(node, "onChange", &[]);
        let active = node.number("activeIndex").filter(|_| self.host.options.live);
        tag("div", "d-carousel")
            .style(style)
            .prop("role", "group")
            .prop("aria-roledescription", "carousel")
            .prop("tabindex", "0")
            .maybe("aria-label", node.string("ariaLabel"))
            .maybe("data-d-arg", call.is_some().then_some("index"))
            .maybe("data-d-on-scroll", call)
            .maybe("data-d-active", active.map(|index| (index as usize).to_string()))
            .children(self.children(node))
    }

    pub(super) fn media_item(&mut self, node: NodeRef<'a>) -> Element {
        let media = node.element_prop("media").map(|media| self.children(media)).unwrap_or_default();
        self.frame("div", node).children(media).children(self.children(node))
    }
}

/// A number of equal tracks, a list of tracks, or a CSS template.
fn tracks(value: &Value) -> Option<String> {
    match (number(value), value.as_array()) {
        (Some(count), _) => Some(format!("repeat({},minmax(0,1fr))", count.clamp(1.0, 1000.0) as usize)),
        (_, Some(tracks)) => {
            let track =
                |track| number(track).map(|share| format!("minmax(0,{share}fr)")).or_else(|| raw(track));
            Some(tracks.iter().filter_map(track).collect::<Vec<_>>().join(" "))
        }
        _ => raw(value),
    }
}

pub(super) fn divider(node: NodeRef) -> Element {
    let style = Style::default()
        .maybe("background", node.value("color").and_then(|value| colour(value, Role::Border)))
        .maybe("--d-thickness", node.value("size").and_then(dimension))
        .maybe("margin-block", node.value("spacing").and_then(spacing));
    Element::new("hr").style(style)
}

pub(super) fn spacer(node: NodeRef) -> Element {
    tag("span", "d-spacer")
        .style(Style::default().maybe("flex-basis", node.value("minSize").and_then(dimension)))
}
