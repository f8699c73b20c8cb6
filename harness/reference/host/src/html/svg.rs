//! A model's drawings. Only known elements and attributes pass, and references stay inside the drawing.

use dil_reconciler::{Element, Node, NodeRef, Value};

use super::build::{Build, tag};
use super::{Inside, Painter, key, marked};
use crate::css::{Style, checked};
use crate::props::{Component, display};
use crate::tokens::{Role, colour};
use crate::{descend, link};

const ELEMENTS: &str = "svg g line path circle rect ellipse polygon polyline text tspan textPath title desc defs use \
    symbol marker linearGradient radialGradient stop clipPath mask pattern image foreignObject filter feGaussianBlur \
    feOffset feBlend feColorMatrix feDropShadow feFlood feComposite feMerge feMergeNode feMorphology feTurbulence \
    feDisplacementMap animate animateMotion animateTransform set mpath";

/// Attributes whose values are numbers, keywords and transforms, as SVG spells them.
const PLAIN: &str = "x y x1 y1 x2 y2 cx cy r rx ry fx fy fr dx dy width height d points pathLength transform \
    transform-origin viewBox preserveAspectRatio opacity display visibility fill-opacity fill-rule clip-rule \
    stroke-width stroke-opacity stroke-linecap stroke-linejoin stroke-miterlimit stroke-dasharray stroke-dashoffset \
    vector-effect paint-order shape-rendering font-family font-size font-weight font-style font-variant text-anchor \
    dominant-baseline alignment-baseline baseline-shift letter-spacing word-spacing text-decoration writing-mode \
    direction rotate textLength lengthAdjust startOffset side offset stop-opacity flood-opacity gradientUnits \
    gradientTransform spreadMethod patternUnits patternContentUnits patternTransform clipPathUnits maskUnits \
    maskContentUnits markerWidth markerHeight markerUnits refX refY orient filterUnits primitiveUnits in in2 result \
    stdDeviation mode type operator k1 k2 k3 k4 radius scale baseFrequency numOctaves seed xChannelSelector \
    yChannelSelector dur begin end repeatCount repeatDur restart calcMode additive accumulate from to by values \
    keyTimes keySplines keyPoints path";
const PAINTS: &str = "fill stroke color stop-color flood-color";
const REFERENCES: &str = "clip-path mask filter marker-start marker-mid marker-end";

impl<'a> Painter<'a> {
    pub(super) fn svg(&mut self, node: NodeRef<'a>) -> Element {
        let scope = self.id(node);
        let style = Style::default().sized(node).coloured(node);
        let element = tag("svg:svg", "d-svg").prop("fill", "currentColor").style(style);
        self.attributes(element, node, &scope, &["width", "height", "color", "radius"])
            .children(self.shapes(node, &scope))
    }

    fn shapes(&mut self, node: NodeRef<'a>, scope: &str) -> Vec<Node> {
        node.content().filter_map(|child| descend(|| self.shape(child, scope))).collect()
    }

    fn shape(&mut self, node: NodeRef<'a>, scope: &str) -> Option<Node> {
        if let Some(text) = node.text() {
            return Some(Node::Text(text.into(), Some(key(node))));
        }
        // Markdown in a drawing's text compiles to these.
        let (name, emphasis) = match node.name() {
            "bold" => ("tspan", Some(("font-weight", "600"))),
            "italic" => ("tspan", Some(("font-style", "italic"))),
            "code" => ("tspan", Some(("font-family", "monospace"))),
            "text" if node.parent().is_some_and(|parent| parent.name() == "text") => ("tspan", None),
            name => (ELEMENTS.split(' ').find(|each| *each == name)?, None),
        };
        let element = emphasis
            .into_iter()
            .fold(Element::new(format!("svg:{name}")), |tag, (name, value)| tag.prop(name, value));
        let children = match name {
            "foreignObject" => self.children_inside(node, Inside { text: false, ..self.inside }),
            // An HTML parser reads HTML inside these two.
            "title" | "desc" => vec![node.text_content().into()],
            _ => self.shapes(node, scope),
        };
        Some(marked(self.attributes(element, node, scope, &[]).children(children), node).into())
    }

    fn attributes(&self, mut element: Element, node: NodeRef, scope: &str, except: &[&str]) -> Element {
        for (prop, value) in node.props().iter().filter(|(prop, _)| !except.contains(&&**prop)) {
            let declarations: Vec<(&str, Value)> = match (&**prop, value) {
                ("style", Value::Object(entries)) => {
                    entries.iter().map(|(name, value)| (&**name, value.clone())).collect()
                }
                ("style", Value::String(css)) => css
                    .split(';')
                    .filter_map(|each| each.split_once(':'))
                    .map(|(name, value)| (name.trim(), value.into()))
                    .collect(),
                _ => vec![(prop, value.clone())],
            };
            for (name, value) in
                declarations.iter().filter_map(|(name, value)| self.attribute(node, name, value, scope))
            {
                element = element.prop(name, value);
            }
        }
        element
    }

    fn attribute(
        &self,
        node: NodeRef,
        prop: &str,
        value: &Value,
        scope: &str,
    ) -> Option<(&'static str, String)> {
        let text = display(value).unwrap_or_default();
        let text = text.trim();
        let local = |name: &str| {
            let is_name = name.chars().all(|each| each.is_alphanumeric() || "-_".contains(each));
            is_name.then(|| format!("{scope}-{name}"))
        };
        let reference = || {
            let target = text.strip_prefix("url(")?.strip_suffix(')')?.trim_matches(['"', '\'', ' ']);
            Some(format!("url(#{})", local(target.strip_prefix('#')?)?))
        };
        Some(match prop {
            "id" => ("id", local(text)?),
            "role" => ("role", ["img", "presentation"].into_iter().find(|role| *role == text)?.to_owned()),
            "ariaLabel" | "aria-label" => ("aria-label", text.to_owned()),
            "href" | "xlinkHref" | "xlink:href" | "src" if node.name() == "image" => {
                ("href", link::image(text, self.host.options.remote)?)
            }
            "href" | "xlinkHref" | "xlink:href" => ("href", format!("#{}", local(text.strip_prefix('#')?)?)),
            "attributeName" => {
                ("attributeName", spelling(PLAIN, text).or(spelling(PAINTS, text))?.to_owned())
            }
            _ => match (spelling(PAINTS, prop), spelling(REFERENCES, prop)) {
                (Some(name), _) => (name, reference().or_else(|| colour(value, Role::Text))?),
                (_, Some(name)) => (name, reference()?),
                // An animation's lists are parted by semicolons.
                _ if text.split(';').all(|part| part.is_empty() || checked(part).is_some())
                    && !text.is_empty() =>
                {
                    (spelling(PLAIN, prop)?, text.to_owned())
                }
                _ => return None,
            },
        })
    }
}

/// The name in a list that a prop means, be it camel case or hyphenated.
fn spelling(names: &'static str, prop: &str) -> Option<&'static str> {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| *byte != b'-').map(|byte| byte.to_ascii_lowercase())
    }
    names.split(' ').find(|name| letters(name).eq(letters(prop)))
}
