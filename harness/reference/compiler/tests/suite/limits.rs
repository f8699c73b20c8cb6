//! Each limit refuses what is past it and takes what is within it, on a test's default stack.

use dil_compiler::limits::{
    DECLARATIONS, NESTING, RECORDS, SCRIPT_BYTES, SCRIPT_DEPTH, SOURCE_BYTES, UNCLOSED_BRACES,
};
use dil_compiler::{Compiler, LimitError};

fn refusal(source: &str) -> Option<LimitError> {
    Compiler::default().compile(source).err()
}

fn nest(open: &str, inside: &str, close: &str, levels: usize) -> String {
    [open.repeat(levels), inside.to_owned(), close.repeat(levels)].concat()
}

#[test]
fn nesting() {
    let shapes: [fn(usize) -> String; 8] = [
        |levels| nest("<box>", "a", "</box>", levels),
        |levels| nest("<bold>", "a", "</bold>", levels),
        |levels| nest("{#if a}", "a", "{/if}", levels),
        |levels| nest("> ", "a", "", levels),
        |levels| nest("- ", "a", "", levels),
        |levels| nest("*a ", "b", " a*", levels),
        |levels| nest("**", "a", "**", levels),
        |levels| format!("{{{}}}", nest("[", "a", "]", levels)),
    ];
    for shape in shapes {
        assert_eq!(refusal(&shape(NESTING - 1)), None, "{}", shape(2));
        assert_eq!(refusal(&shape(NESTING + 1)), Some(LimitError::Nesting), "{}", shape(2));
        assert_eq!(refusal(&shape(100_000)), Some(LimitError::Nesting), "{}", shape(2));
    }
}

#[test]
fn depth_of_syntax_without_brackets() {
    for (open, close) in
        [("a=>", ""), ("!", ""), ("a?b:", ""), ("a+", ""), ("", ".a"), ("new ", ""), ("<a>", "</a>")]
    {
        let expression = |levels| format!("{{{}}}", nest(open, "a", close, levels));
        assert_eq!(refusal(&expression(SCRIPT_DEPTH - 10)), None, "{open}");
        assert_eq!(refusal(&expression(30_000)), Some(LimitError::ScriptDepth), "{open}");
    }
}

#[test]
fn brackets_that_the_scan_takes_for_a_string() {
    let hidden = format!("{{typeof /'/+{}+/'/}}", nest("(", "a", ")", 50_000));
    assert_eq!(refusal(&hidden), Some(LimitError::ScriptDepth));
}

#[test]
fn groups_of_a_regular_expression() {
    let pattern = |levels| format!("{{/{}/}}", nest("(", "a", ")", levels));
    assert_eq!(refusal(&pattern(SCRIPT_DEPTH)), None);
    assert_eq!(refusal(&pattern(5000)), Some(LimitError::ScriptDepth));
}

/// Sources that nest the program as deeply as is allowed, each with how much of it there is.
pub const DEEPEST: [(&str, usize); 5] = [
    ("{#each a as b}<spacer/>", 129),
    ("<box key={a}>", NESTING),
    ("{#if a}<spacer/>", NESTING - 1),
    (
        "{#if a}{:else if a}{:else if a}{:else if a}{:else if a}{:else if a}{:else if a}{:else if a}{:else}<spacer/>",
        195,
    ),
    ("{#if a}{#each a as b}<box key={a}><spacer/>", 81),
];

#[test]
fn depth_of_the_program() {
    for (level, most) in DEEPEST {
        assert_eq!(refusal(&level.repeat(most)), None, "{level}");
        assert!(
            matches!(refusal(&level.repeat(most + 1)), Some(LimitError::ProgramDepth | LimitError::Nesting)),
            "{level}"
        );
    }
    let script = format!("{{{}a}}", "a=>".repeat(700));
    assert_eq!(refusal(&script), None);
    assert_eq!(refusal(&("<box key={a}>".repeat(100) + &script)), Some(LimitError::ProgramDepth));
}

#[test]
fn expansion() {
    let sources = [
        ["|a".repeat(128), "|\n".into(), "|-".repeat(128), "|\n".into(), "a\n".repeat(100_000)].concat(),
        ["[a]: /", &"b".repeat(1_000_000), "\n\n", &"[a] ".repeat(100_000)].concat(),
        ["<blockquote>".repeat(250), "a\n\n".repeat(100_000)].concat(),
    ];
    for source in sources {
        assert_eq!(refusal(&source), Some(LimitError::ExpansionBytes), "{}", &source[..20]);
    }
}

#[test]
fn sizes() {
    let statement = |bytes: usize| format!("{{@body const a = \"{}\"}}", "a".repeat(bytes));
    assert_eq!(refusal(&statement(SCRIPT_BYTES - 20)), None);
    assert_eq!(refusal(&statement(SCRIPT_BYTES + 100)), Some(LimitError::ScriptBytes));
    assert_eq!(refusal(&"a".repeat(SOURCE_BYTES)), None);
    assert_eq!(refusal(&"a".repeat(SOURCE_BYTES + 1)), Some(LimitError::SourceBytes));
}

#[test]
fn counts() {
    let names = |count| (0..count).map(|index| format!("{{@body const a{index}=1}}\n")).collect::<String>();
    assert_eq!(
        (refusal(&names(DECLARATIONS)), refusal(&names(DECLARATIONS + 1))),
        (None, Some(LimitError::Declarations))
    );
    let braces = |count| "a { b c\n\n".repeat(count);
    assert_eq!(refusal(&braces(UNCLOSED_BRACES)), None);
    assert_eq!(refusal(&braces(UNCLOSED_BRACES + 5)), Some(LimitError::UnclosedBraces));
}

#[test]
fn records() {
    for piece in ["```\n```\n", "[](a)", "<Entity/>"] {
        assert_eq!(refusal(&piece.repeat(RECORDS + 1)), Some(LimitError::Records), "{piece}");
    }
    assert_eq!(refusal(&"```\n```\n".repeat(RECORDS)), None);
}

#[test]
fn children_past_a_calls_arguments_go_in_an_array() {
    for (opening, child) in [("", "a\n\n"), ("<box>", "<spacer/>"), ("{#if a}", "<spacer/>")] {
        let code = Compiler::default().compile(&[opening, &child.repeat(30_002)].concat()).unwrap().code;
        let (_, spilled) = code.split_once(",[null").unwrap();
        assert_eq!(spilled.matches("__dil.jsx(").count(), 2);
        assert_eq!(crate::syntax_error(&code), None);
    }
}

#[test]
fn a_session_past_a_limit_keeps_its_output() {
    let mut session = Compiler::default().session();
    session.push("Kept\n\n").unwrap();
    assert_eq!(session.push(&"<box>".repeat(NESTING + 1)), Err(LimitError::Nesting));
    assert_eq!(session.finish(), Err(LimitError::Nesting));
    assert_eq!(session.output().constants, ["Kept"]);
}
