//! Drawing trees that are built by hand, or at random.

use dil_catalog::{Catalog, Kind};
use dil_host::{Data, Host, Options, accepts_call, from_markdown, to_html};
use dil_reconciler::{Element, Node, Op, Reconciler, Tree, Value};
use proptest::prelude::*;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use serde_json::{Value as Json, json};

fn tree(nodes: Json) -> Tree {
    Tree::from_nodes(nodes.as_array().unwrap().iter().map(|node| Node::from_json(node).unwrap()).collect())
        .unwrap()
}

fn html(tree: &Tree) -> String {
    to_html(&Host::default().draw(tree, &Data::default()))
}

fn markdown(tree: &Tree) -> String {
    Host::default().markdown(tree, &Data::default())
}

fn live() -> Host {
    Host::new(Options { live: true, ..Options::default() })
}

#[test]
fn every_native_component_is_drawn_as_itself() {
    for component in Catalog::builtin().components().filter(|each| each.kind == Kind::Native) {
        let html = html(&tree(json!([{"type": component.name, "props": {"name": "sun"}}])));
        assert!(html.contains(&format!("data-d-component=\"{}\"", component.name)), "{html}");
        assert!(!html.contains("d-widget"), "{html}");
    }
}

#[test]
fn every_colour_token_is_a_variable_of_the_stylesheet_or_a_css_colour() {
    let catalog = Catalog::builtin();
    for (set, prop) in [("textColor", "color"), ("background", "background"), ("palette", "background")] {
        for token in
            catalog.tokens()[set].iter().filter(|token| !["white", "black"].contains(&token.as_str()))
        {
            let html = html(&tree(
                json!([{"type": if prop == "color" { "text" } else { "box" }, "props": {prop: token}}]),
            ));
            let variable = html.split("var(").nth(1).and_then(|rest| rest.split(')').next());
            assert!(dil_host::STYLESHEET.contains(&format!("{}:", variable.expect(token))), "{token}");
        }
    }
}

#[test]
fn no_prop_of_any_component_brings_in_markup_script_or_a_request() {
    let attacks = [
        r#""><script>go()</script>"#,
        "javascript:go()",
        " JaVa\tScRiPt:go()",
        "url(//attack.test)",
        "red;background:u\\72l(//attack.test)",
        "image-set('//attack.test' 1x)",
    ];
    let extra = ["href", "src", "style", "onclick", "fill", "filter", "to", "id", "url", "language"];
    for component in Catalog::builtin().components().filter(|each| each.kind != Kind::Lazy) {
        for attack in attacks {
            let names = component.props.keys().map(String::as_str).chain(extra);
            let props: serde_json::Map<_, _> = names.map(|name| (name.to_owned(), attack.into())).collect();
            let node = json!({"type": component.name, "props": props, "children": [attack]});
            let drawn =
                live().draw(&tree(json!([node, {"type": "svg", "children": [node]}])), &Data::default());
            assert!(!to_html(&drawn).contains("<script"));
            for element in Tree::from_nodes(drawn).unwrap().root().descendants() {
                for (name, value) in element.props() {
                    let is_words =
                        ["title", "value", "placeholder", "alt", "id", "for", "min", "max", "srcdoc"]
                            .contains(&&**name)
                            || name.starts_with("aria-")
                            || name.starts_with("data-d-");
                    let value = value.as_str().unwrap().to_lowercase();
                    let is_harmful =
                        name.starts_with("on") || value.contains("attack.test") || value.contains("script:");
                    assert!(is_words || !is_harmful, "{}: {name}={value}", component.name);
                }
            }
        }
    }
}

#[test]
fn a_slider_keeps_its_element_when_things_appear_round_it() {
    let (host, mut components, mut elements, mut tree) =
        (live(), Reconciler::default(), Reconciler::default(), Tree::default());
    let slider = || {
        Element::new("slider")
            .key(dil_reconciler::Key(1))
            .prop("value", 3)
            .prop("onChange", Value::Function(1))
    };
    tree.apply(&components.diff(vec![slider().into()])).unwrap();
    let first = host.draw(&tree, &Data::default());
    assert!(to_html(&first).contains(r#"data-d-arg="number" data-d-on-change="[1]" data-d-controlled="""#));
    assert!(!html(&tree).contains("data-d-on"));
    elements.diff(first);

    let marked = slider().prop("marks", Value::Array(vec![5.into()]));
    tree.apply(&components.diff(vec![Element::new("divider").into(), marked.into()])).unwrap();
    let ops = elements.diff(host.draw(&tree, &Data::default()));
    assert!(!ops.is_empty() && !ops.iter().any(|op| matches!(op, Op::Destroy { .. })), "{ops:?}");
}

#[test]
fn bindings_keep_to_their_limits() {
    let mut data = Data::default();
    data.set_slot("a", &json!({"type": "app_block", "content": "<p>"}), false);
    let payload = |bind: Json| {
        let slot = tree(
            json!([{"type": "__chatgptClientDefinedWidget", "props": {"invocationId": "a", "bind": bind}}]),
        );
        let drawn = Tree::from_nodes(live().draw(&slot, &data)).unwrap();
        serde_json::from_str::<Json>(
            drawn.find("iframe", 0).unwrap().prop("data-d-bind").unwrap().as_str().unwrap(),
        )
        .unwrap()
    };
    let kept = payload(
        json!({"n": 1, "set": {"$fn": 1}, "_bad": 2, "long": "x".repeat(4097), "many": vec![0; 256]}),
    );
    assert_eq!((&kept["bindings"], &kept["callbacks"]), (&json!({"n": 1}), &json!(["set"])));
    assert_eq!(payload(json!({"n": 1, "big": vec!["x".repeat(4096); 4]}))["bindings"], json!({}));
    assert!(
        accepts_call(&json!([1, "a"])) && !accepts_call(&json!([vec![0; 300]])) && !accepts_call(&json!(1))
    );
}

#[test]
fn highlighting_and_math_keep_their_text() {
    let code = "def f(é):\n\treturn f\"{é}\t<\" # 値";
    let block = tree(json!([{"type": "CodeBlock", "props": {"language": "python"}, "children": [code]}]));
    let drawn = Tree::from_nodes(Host::default().draw(&block, &Data::default())).unwrap();
    assert_eq!(drawn.find("pre", 0).unwrap().text_content(), code);
    assert!(html(&block).contains(r#"<span class="d-keyword">return</span>"#));

    let division = json!({"type": "CodeBlock", "props": {"language": "js"}, "children": ["a / b\nreturn"]});
    assert!(html(&tree(json!([division]))).contains("a / b\n<span class=\"d-keyword\">return"));

    let math = |tex: &str| html(&tree(json!([{"type": "math", "props": {"value": tex}}])));
    assert!(math(r"\frac{a}{b} < \text{<b> \& c}\ d").contains("<mfrac><mi>a</mi><mi>b</mi></mfrac>"));
    assert!(math(r"\frac{a").contains(r"<code>\frac{a</code>"));
}

#[test]
fn the_deepest_input_needs_no_large_stack() {
    let run = || {
        for name in ["box", "bold", "text", "list", "blockquote", "row", "table", "svg", "link", "button"] {
            let node = (0..640).fold(Node::from("a"), |inner, _| Element::new(name).child(inner).into());
            let tree = Tree::from_nodes(vec![node]).unwrap();
            assert!(html(&tree).contains(">a<") && !markdown(&tree).is_empty(), "{name}");
        }
        let tex = "{".repeat(4000) + "a" + &"}".repeat(4000);
        assert!(html(&tree(json!([{"type": "math", "props": {"value": tex}}]))).contains('a'));
        assert!(
            html(&Tree::from_nodes(from_markdown(&("> ".repeat(100_000) + "a"))).unwrap()).contains(">a<")
        );
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn plain_markdown_comes_back_as_it_was() {
    let text = "# Tea\n\nSome **bold**, *italic*, `code` and [a link](https://example.com/).\n\n- one\n  - two\n- [x] done\n\n\
        > quoted\n\n| a | b |\n| --- | --: |\n| 1 | x \\| y |\n\n```js\nlet a\n```\n";
    assert_eq!(markdown(&Tree::from_nodes(from_markdown(text)).unwrap()), text);
}

/// Each character that is not white space, and whether it is bold, italic or struck.
fn read_back(markdown: &str) -> Vec<(char, [bool; 3])> {
    use pulldown_cmark::Options;
    let (mut marks, mut read) = ([false; 3], Vec::new());
    for event in Parser::new_ext(
        markdown,
        Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TABLES | Options::ENABLE_MATH,
    ) {
        match event {
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => marks[0] ^= true,
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => marks[1] ^= true,
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) => marks[2] ^= true,
            Event::InlineHtml(tag) => {
                marks[["strong", "em", "del"].iter().position(|name| tag.contains(name)).unwrap()] ^= true
            }
            Event::Text(text) => {
                read.extend(text.chars().filter(|each| !each.is_whitespace()).map(|each| (each, marks)))
            }
            Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) | Event::HardBreak => {}
            other => panic!("{other:?} in {markdown:?}"),
        }
    }
    read
}

proptest! {
    #[test]
    fn markdown_reads_back_as_the_same_text_with_the_same_marks(
        runs in prop::collection::vec(("[-a1价：*_`~<>&;#\\[\\]()!|$.=\\\\ \n]{0,5}", any::<[bool; 3]>()), 0..6),
    ) {
        let node = |(text, marks): &(String, [bool; 3])| {
            let names = ["bold", "italic", "strikethrough"].into_iter().zip(marks).filter(|(_, is_set)| **is_set);
            names.fold(Node::from(&**text), |inner, (name, _)| Element::new(name).child(inner).into())
        };
        let text = Element { children: runs.iter().map(node).collect(), ..Element::new("text") };
        let written = markdown(&Tree::from_nodes(vec![text.into()]).unwrap());
        let expected = runs.iter().flat_map(|(text, marks)| text.chars().filter(|each| !each.is_whitespace()).map(|each| (each, *marks)));
        prop_assert_eq!(read_back(&written), expected.collect::<Vec<_>>(), "{:?}", written);
    }

    #[test]
    fn a_chart_of_any_numbers_stays_inside_its_plot(
        values in prop::collection::vec(prop_oneof![any::<f64>(), -9.0..9.0, Just(0.0), Just(1e15 + 0.5)], 1..5),
        kind in prop::sample::select(vec!["bar", "line", "area", "scatter"]),
    ) {
        let data: Vec<_> = values.iter().map(|value| json!({"name": value, "v": value})).collect();
        let series = json!({"type": kind, "dataKey": "v", "stack": "s"});
        let chart = tree(json!([{"type": "chart", "props": {"data": data, "series": [series, series]}}]));
        for shape in Tree::from_nodes(Host::default().draw(&chart, &Data::default())).unwrap().root().descendants() {
            for percent in shape.props().iter().filter(|(name, _)| &**name != "style").filter_map(|(_, value)| value.as_str()?.strip_suffix('%')) {
                prop_assert!((0.0..=100.0).contains(&percent.parse::<f64>().unwrap()), "{}", percent);
            }
        }
    }
}
