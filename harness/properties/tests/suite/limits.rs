//! The libraries at their limits, end to end, on a thread with the default stack of 2 MiB.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use dil_compiler::{Compiler, LimitError, Output};
use dil_host::{Data, Host};
use dil_reconciler::Tree;
use dil_runtime::{GuestError, Options, Pool, PoolOptions, Program};
use dil_stream::{Cadence, Chunking, Replayer};

const MANY: usize = 100_000;

/// The start, the middle and the end of each way to nest.
const NESTINGS: &[[&str; 3]] = &[
    ["<box>", "deep", "</box>"],
    ["{#if true}", "deep", "{/if}"],
    ["> ", "deep", ""],
    ["*a ", "deep", " b*"],
    ["**", "deep", "**"],
];
/// The same inside an expression.
const SCRIPT_NESTINGS: &[[&str; 3]] = &[
    ["(", "'deep'", ")"],
    ["[", "'deep'", "]"],
    ["`${", "'deep'", "}`"],
    ["false?0:", "'deep'", ""],
    ["<box>", "deep", "</box>"],
];

fn nested(levels: usize) -> Vec<String> {
    let nest =
        |[open, middle, close]: &[&str; 3]| [&open.repeat(levels), *middle, &close.repeat(levels)].concat();
    let arrows = format!("{{({}'deep'){}}}", "()=>".repeat(levels), "()".repeat(levels));
    let lists = "- ".repeat(levels) + "deep";
    // V8 cannot parse as many loops as elements, so their limit is lower.
    let loops = "{#each [1] as n}".repeat(levels / 2) + "deep";
    let scripts = SCRIPT_NESTINGS.iter().map(|each| format!("{{{}}}", nest(each)));
    NESTINGS.iter().map(nest).chain(scripts).chain([arrows, lists, loops]).collect()
}

fn wide() -> [String; 4] {
    [
        "```\na\n```\n".repeat(MANY / 5) + "deep",
        "Sibling.\n\n".repeat(MANY) + "deep",
        "- item\n".repeat(MANY / 2) + "- deep",
        "word ".repeat(1_000_000) + "deep",
    ]
}

fn on_a_default_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

pub fn run(output: &Output) -> (Tree, Vec<GuestError>) {
    let pool = Pool::new(PoolOptions::new(env!("CARGO_BIN_EXE_dil-test-worker"), ["worker"]));
    let mut session = pool.session(Options::default());
    session.set_deadline(Duration::from_secs(120));
    let program = Program::new(&*output.code).with_constant_list(&output.constants);
    let errors = session.set_program(&program.with_app_data(&output.app_data())).unwrap().errors;
    (session.tree().clone(), errors)
}

fn assert_is_drawn(source: &str) {
    let start = &source[..30];
    let (tree, errors) =
        run(&Compiler::default().compile(source).unwrap_or_else(|error| panic!("{start}: {error}")));
    assert_eq!(errors, [], "{start}");
    assert!(tree.root().text_content().contains("deep"), "{start}");
    if source.len() < MANY {
        let (host, data) = (Host::default(), Data::default());
        assert!(host.page("", host.draw(&tree, &data)).contains("deep"), "{start}");
        assert!(host.markdown(&tree, &data).contains("deep"), "{start}");
    }
    assert!(serde_json::to_string(&tree).unwrap().contains("deep"), "{start}");
}

#[test]
fn nesting_past_the_limit_is_refused_whole_or_streamed() {
    on_a_default_stack(|| {
        for source in nested(MANY) {
            let refusal = Compiler::default().compile(&source).map(drop);
            let limits = [
                LimitError::Nesting,
                LimitError::ProgramDepth,
                LimitError::ScriptDepth,
                LimitError::ScriptBytes,
            ];
            assert!(refusal.is_err_and(|limit| limits.contains(&limit)), "{}: {refusal:?}", &source[..30]);
            let mut session = Compiler::default().session();
            let mut chunks = source.as_bytes().chunks(1 << 16).map(|chunk| str::from_utf8(chunk).unwrap());
            let pushed = chunks.try_for_each(|chunk| session.push(chunk).map(drop));
            assert!(pushed.and_then(|()| session.finish()).is_err(), "{}", &source[..30]);
        }
    });
}

#[test]
fn two_hundred_levels_stream_run_and_draw() {
    on_a_default_stack(|| {
        for source in nested(200) {
            dil_properties::stream::round_trips(
                &source,
                "300".parse::<Chunking>().unwrap(),
                Cadence::IMMEDIATE,
            );
            assert_is_drawn(&source);
        }
    });
}

#[test]
fn many_siblings_and_a_long_line_run_and_draw() {
    on_a_default_stack(|| wide().iter().for_each(|source| assert_is_drawn(source)));
}

#[test]
#[ignore = "needs Node"]
fn programs_within_the_limits_load_in_v8() {
    let mut failures = Vec::new();
    for source in nested(200).into_iter().chain(wide()) {
        let load = "new Function('\"use strict\";' + require('fs').readFileSync(0, 'utf8'))";
        let mut node = Command::new("node")
            .args(["-e", load])
            .stdin(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        node.stdin
            .take()
            .unwrap()
            .write_all(Compiler::default().compile(&source).unwrap().code.as_bytes())
            .unwrap();
        if !node.wait().unwrap().success() {
            failures.push(source[..30].to_owned());
        }
    }
    assert_eq!(failures, [""; 0]);
}

#[test]
fn a_hostile_patch_is_refused() {
    on_a_default_stack(|| {
        let deep = "[".repeat(MANY) + &"]".repeat(MANY);
        for edit in [
            r#"{"p":"/list/4000000000","o":"add","v":1}"#.to_owned(),
            r#"{"p":"/none/4000000000/a","o":"add","v":1}"#.to_owned(),
            format!(r#"{{"p":"{}","o":"add","v":1}}"#, "/a".repeat(MANY)),
            format!(r#"{{"p":"/list","o":"append","v":{deep}}}"#),
            r#"{"p":"","o":"patch","v":["#.repeat(MANY) + &"]}".repeat(MANY),
        ] {
            let mut replayer = Replayer::new();
            replayer.push(b"data: \"v1\"\n\ndata: {\"v\":{\"list\":[]}}\n\n").unwrap();
            assert!(
                replayer.push(format!("event: delta\ndata: {edit}\n\n").as_bytes()).is_err(),
                "{}",
                &edit[..30]
            );
            assert_eq!(replayer.into_documents(), [serde_json::json!({"list": []})]);
        }
    });
}
