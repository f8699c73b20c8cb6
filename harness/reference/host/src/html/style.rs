//! The props that many components share, as CSS.

use dil_reconciler::{NodeRef, Value};

use crate::css::Style;
use crate::props::{Component, Props};
use crate::tokens::{self, Role, alignment, aspect_ratio, border, colour, dimension, radius, raw, spacing};

impl Style {
    /// Sizes and corners.
    pub(super) fn sized(mut self, node: NodeRef) -> Self {
        for (property, prop, both) in [
            ("width", "width", "size"),
            ("height", "height", "size"),
            ("min-height", "minHeight", "minSize"),
            ("max-height", "maxHeight", "maxSize"),
        ] {
            let value = node.value(prop).or_else(|| node.value(both).filter(|_| !has_size_token(node)));
            self = self.maybe(property, value.and_then(dimension));
        }
        // Neither bound may push anything off a narrow page, unless its parent scrolls.
        let scrolls = node.parent().is_some_and(|parent| parent.is("scrollable"));
        for (property, prop, both) in
            [("min-width", "minWidth", "minSize"), ("max-width", "maxWidth", "maxSize")]
        {
            let bound = node.value(prop).or(node.value(both)).and_then(dimension);
            let is_length = |bound: &str| bound.ends_with("px") || bound.ends_with("em");
            let fitted = |bound: String| {
                if is_length(&bound) && !scrolls { format!("min({bound},100%)") } else { bound }
            };
            self = self.maybe(property, bound.map(fitted));
        }
        let width = node.value("width").or(node.value("size")).and_then(dimension);
        let is_small = |pixels: &str| pixels.parse::<f64>().is_ok_and(|pixels| pixels <= 160.0);
        self.when(width.is_some_and(|width| width.strip_suffix("px").is_some_and(is_small)), "flex-shrink", 0)
            .maybe("aspect-ratio", node.value("aspectRatio").and_then(aspect_ratio))
            .maybe("border-radius", node.value("radius").and_then(radius))
    }

    /// Everything that a `box` takes.
    pub(super) fn boxed(self, node: NodeRef) -> Self {
        let background = |prop| node.value(prop).and_then(|value| colour(value, Role::Background));
        self.sized(node)
            .gaps(node)
            .padded(node)
            .sides(node.value("border"), "border", border)
            .maybe("align-items", node.string("align").and_then(alignment))
            .maybe("justify-content", node.string("justify").and_then(alignment))
            .maybe("flex-wrap", node.one_of("wrap", &["nowrap", "wrap", "wrap-reverse"]))
            .when(node.value("wrap") == Some(&Value::Bool(true)), "flex-wrap", "wrap")
            .maybe("flex", node.value("flex").and_then(raw))
            .maybe("background", background("background"))
            .maybe("--d-hover", background("hoverBackground"))
            .maybe("font-family", node.value("fontFamily").and_then(raw))
            .maybe("grid-column", node.count("span").map(|span| format!("span {span}")))
            .maybe("grid-row", node.count("rowSpan").map(|span| format!("span {span}")))
            .when(node.is("clip"), "overflow", "hidden")
            .when(node.is("inline"), "display", "inline-flex")
    }

    pub(super) fn gaps(self, node: NodeRef) -> Self {
        [("gap", "gap"), ("row-gap", "rowGap"), ("column-gap", "columnGap")]
            .into_iter()
            .fold(self, |style, (property, prop)| style.maybe(property, node.value(prop).and_then(spacing)))
    }

    pub(super) fn padded(self, node: NodeRef) -> Self {
        self.sides(node.value("padding"), "padding", spacing)
    }

    /// One value for all sides, or an object of `x`, `y` and single sides.
    fn sides(self, value: Option<&Value>, property: &str, css: fn(&Value) -> Option<String>) -> Self {
        const SIDES: [(&str, &str); 6] = [
            ("x", "inline"),
            ("y", "block"),
            ("top", "top"),
            ("right", "right"),
            ("bottom", "bottom"),
            ("left", "left"),
        ];
        match value {
            Some(value) if SIDES.iter().any(|(side, _)| value.value(side).is_some()) => {
                SIDES.iter().fold(self, |style, (side, suffix)| {
                    style.maybe(&format!("{property}-{suffix}"), value.value(side).and_then(css))
                })
            }
            _ => self.maybe(property, value.and_then(css)),
        }
    }

    pub(super) fn coloured(self, node: NodeRef) -> Self {
        self.maybe("color", node.value("color").and_then(|value| colour(value, Role::Text)))
    }

    /// Everything that a `text` takes.
    pub(super) fn typeset(self, node: NodeRef) -> Self {
        let size = node.string("size").and_then(|token| tokens::size(node.name(), token));
        let size = node.value("fontSize").and_then(dimension).or(size.map(|pixels| format!("{pixels}px")));
        let weight = node.string("weight").and_then(tokens::weight).or(node.is("strong").then_some(600));
        let line_height = node.number("lineHeight");
        let lines = [(node.is("underline"), "underline "), (node.is("lineThrough"), "line-through")];
        let lines: String = lines.iter().filter(|(is_drawn, _)| *is_drawn).map(|(_, line)| *line).collect();
        let highlight = node.value("highlight").filter(|value| value.is_truthy());
        let highlight =
            highlight.map(|value| colour(value, Role::Background).unwrap_or("var(--d-highlight)".into()));
        self.coloured(node)
            .maybe("font-size", size)
            .maybe("font-weight", weight)
            .maybe(
                "line-height",
                line_height.map(|height| format!("{height}{}", if height > 4.0 { "px" } else { "" })),
            )
            .maybe("text-align", node.one_of("textAlign", &["start", "center", "end", "left", "right"]))
            .maybe("width", node.value("width").and_then(dimension))
            .maybe("min-height", node.count("minLines").map(|lines| format!("{lines}lh")))
            .maybe("-webkit-line-clamp", node.count("maxLines"))
            .maybe("background", highlight)
            .when(!lines.is_empty(), "text-decoration", lines.trim_end())
            .when(node.is("italic"), "font-style", "italic")
            .when(node.is("tabularNums"), "font-variant-numeric", "tabular-nums")
            .when(node.is("preserveWhitespace"), "white-space", "pre-wrap")
    }

    /// A control's height, from which the stylesheet works out the rest.
    pub(super) fn control(self, node: NodeRef) -> Self {
        let height = node.string("size").and_then(|token| tokens::size("control", token));
        self.maybe("--d-height", height.map(|pixels| format!("{pixels}px")))
    }
}

/// Whether its `size` is a token such as `sm`, and no length.
fn has_size_token(node: NodeRef) -> bool {
    node.string("size").is_some_and(|size| size == "full" || tokens::size("control", size).is_some())
}
