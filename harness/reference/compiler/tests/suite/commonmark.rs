//! CommonMark's examples keep their text and their structure, unless they hold what DIL takes for its own.

use std::sync::LazyLock;

use dil_compiler::{Compiler, Output};
use regex::{Captures, Regex};
use serde::Deserialize;

use crate::{project, syntax_error};

#[derive(Deserialize)]
struct Example {
    example: u32,
    markdown: String,
    html: String,
}

/// The elements that open, but for paragraphs, and the text, without whitespace.
fn outline_of_program(output: &Output) -> String {
    static PART: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""cdw:(\d+)","invocationId"|__dil\.jsx\("?(bold|italic|code|Link|image|title|list|list-item|blockquote|divider)"?,|[(,]__dilConstants\["(\d+)"\][,)]"#).unwrap()
    });
    let mut outline = String::new();
    let mut at = 0;
    while let Some(part) = PART.captures_at(&output.code, at) {
        at = part.get(0).unwrap().end() - 1;
        let number = |group| part.get(group).map(|digits| digits.as_str().parse::<usize>().unwrap());
        match (number(1), part.get(2), number(3)) {
            (Some(slot), ..) => outline += &format!("‹code›{}", output.widgets[slot].content),
            (_, Some(tag), _) => outline += &format!("‹{}›", tag.as_str()),
            (.., key) => outline += output.constants[key.unwrap()].as_str().unwrap(),
        }
    }
    outline.split_ascii_whitespace().collect()
}

fn outline_of_html(html: &str) -> String {
    static TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new("<(/?[a-z0-9]+)[^>]*>").unwrap());
    let outline = TAG.replace_all(html, |tag: &Captures<'_>| match &tag[1] {
        "strong" => "‹bold›",
        "em" => "‹italic›",
        "code" => "‹code›",
        "a" => "‹Link›",
        "img" => "‹image›",
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => "‹title›",
        "ul" | "ol" => "‹list›",
        "li" => "‹list-item›",
        "blockquote" => "‹blockquote›",
        "hr" => "‹divider›",
        _ => "",
    });
    let text =
        outline.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&");
    text.split_ascii_whitespace().collect()
}

fn has_dil_outside_code(example: &Example) -> bool {
    static CODE: LazyLock<Regex> = LazyLock::new(|| Regex::new("(?s)<code[^>]*>(.*?)</code>").unwrap());
    let marks = |text: &str| text.matches(['<', '{', '}']).count();
    let in_code = CODE.captures_iter(&example.html).map(|code| marks(&code[1].replace("&lt;", "<")));
    marks(&example.markdown) > in_code.sum::<usize>()
}

#[test]
#[ignore = "needs ../shared"]
fn examples() {
    let lines = std::fs::read_to_string(project("../shared/commonmark/examples.jsonl")).unwrap();
    let (mut compared, mut failures) = (0, Vec::new());
    for example in lines.lines().map(|line| serde_json::from_str::<Example>(line).unwrap()) {
        let output = Compiler::default().compile(&example.markdown).unwrap();
        assert_eq!(syntax_error(&output.code), None, "example {}", example.example);
        if has_dil_outside_code(&example) {
            continue;
        }
        compared += 1;
        let (mut actual, expected) = (outline_of_program(&output), outline_of_html(&example.html));
        // GFM makes links of bare addresses, which CommonMark leaves as text.
        if !expected.contains("‹Link›") {
            actual = actual.replace("‹Link›http", "http");
        }
        if actual != expected {
            failures.push(format!(
                "example {}: {:?} gives {actual}, not {expected}",
                example.example, example.markdown
            ));
        }
    }
    println!("{compared} examples compared");
    assert!(compared > 500 && failures.is_empty(), "{}", failures.join("\n"));
}
