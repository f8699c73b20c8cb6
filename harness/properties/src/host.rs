//! No tree makes the host write a script, a handler attribute or an unchecked URL.
//!
//! The outputs are judged as a browser and a Markdown viewer would parse them.

use dil_catalog::{Alternative, Catalog, Component};
use dil_generator::{Dice, mangle};
use dil_host::{Data, Host, Options, to_html};
use dil_reconciler::{Element, Node, Tree, Value};
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use pulldown_cmark::{Event, Tag};
use serde_json::{Value as Json, json};

use crate::Input;

const TEXTS: &[&str] = &[
    "Tea",
    "<script>a()</script>",
    "</style></title></textarea></svg><img src=x onerror=a()>",
    "\" onclick=\"a()\" ' onfocus='a()",
    "javascript:a()",
    " JaVa\tScript:a()",
    "data:text/html,<script>a()</script>",
    "data:image/svg+xml,<svg onload='a()'/>",
    "https://example.com/a\" b)c>",
    "//example.com/a",
    "url(https://example.com/a)",
    "red;background:\\75rl(https://example.com/a)",
    "linear-gradient(red,image-set('https://example.com/a' 1x))",
    "[a](javascript:a()) ![b](file:///b) <javascript:a()>",
    "`\n```\n<b onclick=a()>\n\n$",
    "\\href{javascript:a()}{x} \\text{<script>} \\frac{1}{2}",
    "#a",
    "50%",
    "\u{e200}url\u{e202}a\u{e202}javascript:a()\u{e201}",
];
/// Props that an SVG element may be given, though the catalog lists none.
const OTHER_PROPS: &str = "href xlinkHref src style onload onClick fill d filter mask clipPath id attributeName to values begin srcdoc";
/// The keys that the host looks for in objects.
const KEYS: &str = "label value url title dataKey name color light dark type x y top size chartType data series xKey \
    content_url thumbnail_url sources images html stack key";

/// Draws a generated tree, or one that has raw bytes as its text in many places.
pub fn check(input: &[u8]) {
    let mut maker = match Input::new(input) {
        Input::Dice(dice) => Maker { dice, text: None },
        Input::Raw(bytes) => {
            let text = String::from_utf8_lossy(bytes).into_owned();
            let sinks = [
                Element::new("markdown").child(&*text),
                Element::new("math").prop("value", &*text),
                Element::new("link").prop("href", &*text).child(Element::new("code").child(&*text)),
                Element::new("image").prop("src", &*text).prop("alt", &*text).prop("width", &*text),
                Element::new("box").prop("background", &*text).child(&*text),
            ];
            assert_is_safe(sinks.map(Node::from).into(), &Data::default(), Options::default());
            Maker { dice: Dice::seeded(bytes.len() as u64), text: Some(text) }
        }
    };
    let options = Options { remote: maker.dice.one_in(2), live: maker.dice.one_in(2), ..Options::default() };
    let nodes = (0..maker.dice.within(1..=3)).map(|_| maker.node(0)).collect();
    assert_is_safe(nodes, &maker.data(), options);
}

struct Maker<'a> {
    dice: Dice<'a>,
    /// What to use in place of [`TEXTS`].
    text: Option<String>,
}

impl Maker<'_> {
    fn text(&mut self) -> String {
        match (&self.text, self.dice.pick(TEXTS)) {
            (Some(text), _) => text.clone(),
            (None, text) if self.dice.one_in(4) => mangle(text, &mut self.dice),
            (None, text) => text.to_owned(),
        }
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.dice.pick(&words.split_whitespace().collect::<Vec<_>>())
    }

    fn node(&mut self, depth: usize) -> Node {
        if depth > 0 && (depth > 4 || !self.dice.one_in(2)) {
            return self.text().into();
        }
        let catalog = Catalog::builtin();
        // Components that have no props of their own are all drawn alike, but for those of SVG.
        let is_distinct = |each: &&Component| !each.kind.is_capitalised() || !each.props.is_empty();
        let component = self.dice.pick(&catalog.components().filter(is_distinct).collect::<Vec<_>>());
        let mut element = match self.dice.below(16) {
            15 => Element::new("__chatgptClientDefinedWidget")
                .prop("invocationId", "id")
                .prop("bind", self.value(0)),
            14 => Element::new("svg"),
            _ => Element::new(&*component.name).prop("__resolutionId", "id"),
        };
        for _ in 0..self.dice.below(6) {
            let (name, value) = match component.props.get_index(self.dice.below(component.props.len() + 1)) {
                Some((name, prop)) => (name.as_str(), self.typed_value(prop.accepts.alternatives())),
                None => (self.word(OTHER_PROPS), self.value(0)),
            };
            element = element.prop(name, value);
        }
        element.children = (0..self.dice.below(4)).map(|_| self.node(depth + 1)).collect();
        element.into()
    }

    /// Often a value that the prop takes, so that what lies behind the check is reached.
    fn typed_value(&mut self, alternatives: &[Alternative]) -> Value {
        match &alternatives[self.dice.below(alternatives.len())] {
            Alternative::Token(set) if self.dice.one_in(2) => {
                Value::String(self.dice.pick(&Catalog::builtin().tokens()[set]).into())
            }
            Alternative::Options => {
                let option =
                    |_| Value::Object(["value", "label"].map(|key| (key.into(), self.value(2))).into());
                Value::Array((0..3).map(option).collect())
            }
            _ => self.value(0),
        }
    }

    fn value(&mut self, depth: usize) -> Value {
        match self.dice.below(if depth > 2 { 7 } else { 11 }) {
            0..=2 => Value::String(self.text().into()),
            3 => Value::Bool(!self.dice.one_in(4)),
            4 => {
                Value::Number(self.dice.pick(&[0.0, 2.0, -1.5, 4e9, 1e308, 1e-320, f64::NAN, f64::INFINITY]))
            }
            5 => Value::String(self.word("bar line pie area scatter value label js html").into()),
            6 => Value::Function(1),
            7 | 8 => Value::Array((0..self.dice.below(4)).map(|_| self.value(depth + 1)).collect()),
            _ => {
                let start = self.dice.below(KEYS.split_whitespace().count());
                let keys = KEYS.split_whitespace().cycle().skip(start).take(self.dice.below(5));
                Value::Object(keys.map(|key| (key.into(), self.value(depth + 1))).collect())
            }
        }
    }

    /// Resolved state and a widget, both under the id `id`.
    fn data(&mut self) -> Data {
        let found: Json = ["url", "title", "content_url"].map(|key| (key, self.text())).into_iter().collect();
        let rows: Vec<_> = (0..self.dice.below(4))
            .map(|_| json!({"x": self.text(), "y": self.value(3).to_json()}))
            .collect();
        let series = json!([{"dataKey": "y", "label": self.text(), "color": self.text()}]);
        let chart =
            json!({"chartType": self.value(3).to_json(), "xKey": "x", "series": series, "data": rows});
        let props = json!({"language": self.value(3).to_json(), "title": self.text(), "content": chart});
        let widget =
            json!({"type": self.word("code_block app_block chart"), "props": props, "content": self.text()});

        let mut data = Data::default();
        let result =
            json!({"status": "resolved", "state": {"items": [found], "more": self.value(0).to_json()}});
        data.set_app_data(&json!({"opGenui": {"componentResults": {"id": result}}}));
        data.set_slot("id", &widget, false);
        data
    }
}

fn assert_is_safe(nodes: Vec<Node>, data: &Data, options: Options) {
    let tree = Tree::from_nodes(nodes).expect("it is shallow");
    let (remote, host) = (options.remote, Host::new(options));
    let html = to_html(&host.draw(&tree, data));
    // What is inside `title` or `textarea` is text in HTML and markup in SVG, so both readings are tried.
    for has_raw_text in [false, true] {
        let mut emitter = DefaultEmitter::<()>::default();
        emitter.naively_switch_states(has_raw_text);
        for token in Tokenizer::new_with_emitter(html.as_str(), emitter).flatten() {
            if let Token::StartTag(tag) = token {
                assert_eq!(danger(&tag, remote), None, "in {html}\nof {}", json!(tree));
            }
        }
    }

    let markdown = host.markdown(&tree, data);
    let extensions = pulldown_cmark::Options::ENABLE_TABLES | pulldown_cmark::Options::ENABLE_MATH;
    for event in pulldown_cmark::Parser::new_ext(&markdown, extensions) {
        let is_safe = match &event {
            Event::Html(html) | Event::InlineHtml(html) => {
                // The empty comment keeps two lists apart.
                ["br", "strong", "em", "del", "!-- --"].contains(&html.trim().trim_matches(['<', '/', '>']))
            }
            Event::Start(Tag::Link { dest_url, .. }) => is_web(dest_url),
            Event::Start(Tag::Image { dest_url, .. }) => {
                is_web(dest_url) || dest_url.starts_with("data:image/")
            }
            _ => true,
        };
        assert!(is_safe, "{event:?} in {markdown:?}\nof {}", json!(tree));
    }
}

fn is_web(url: &str) -> bool {
    url.starts_with("https://") || url.starts_with("http://")
}

/// What of a tag would run, fetch or navigate without leave.
fn danger(tag: &StartTag<()>, remote: bool) -> Option<String> {
    const FORBIDDEN: [&str; 8] = ["script", "style", "link", "meta", "base", "object", "embed", "frame"];
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let attributes: Vec<_> =
        tag.attributes.iter().map(|(name, value)| (text(name), text(&value.value))).collect();
    let is_sandboxed =
        attributes.iter().any(|(name, value)| name == "sandbox" && matches!(&**value, "" | "allow-scripts"));
    let tag = text(&tag.name);
    if FORBIDDEN.contains(&&*tag) {
        return Some(tag);
    }
    let is_safe = |name: &str, value: &str| match name {
        "href" if tag == "a" => is_web(value),
        "href" | "xlink:href" | "src" => {
            value.starts_with('#') || value.starts_with("data:image/") || remote && is_web(value)
        }
        "srcdoc" => is_sandboxed,
        "action" | "formaction" | "srcset" | "poster" | "ping" | "background" => false,
        "attributename" => !value.contains("href") && !value.starts_with("on") && value != "style",
        "style" | "fill" | "stroke" | "filter" | "mask" | "clip-path" | "marker-end" | "to" | "values" => {
            let css = value.to_ascii_lowercase().replace("url(#", "");
            !["url(", "image-set(", "src(", "\\"].iter().any(|fetch| css.contains(fetch))
        }
        _ => !name.starts_with("on"),
    };
    let (name, value) = attributes.iter().find(|(name, value)| !is_safe(name, value))?;
    Some(format!("<{tag} {name}={value:?}>"))
}
