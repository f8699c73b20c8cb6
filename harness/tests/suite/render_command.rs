//! `dil render`, in its `json` and `ops` formats.

use serde_json::{Value, json};

use crate::support::{Dil, dil, write};

const COUNTER: &str = "{@body const [n,setN] = DIL.useState(2)}
<slider value={n} onChange={setN}/>
<button onClick={()=>GenUI.copy(`n=${n}`)}>{n*n}</button>";

/// Keep the folder for as long as the command is needed.
fn render(source: &str, script: Value) -> (Dil, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("steps.json"), script.to_string());
    (dil(["render", "-", "--script", "steps.json"]).within(&folder).stdin(source), folder)
}

fn slide(value: i32) -> Value {
    json!({"event": {"type": "slider", "nth": 0, "prop": "onChange", "args": [value]}})
}

#[test]
fn json_has_a_frame_for_each_step() {
    let click = json!({"event": {"type": "button", "prop": "onClick"}});
    let (command, _folder) = render(COUNTER, json!([slide(9), click, {"source": COUNTER}]));
    let frames = command.expect(0).json();
    let tree = json!([
        {"type": "slider", "props": {"value": 9, "onChange": {"$fn": 1}}, "children": []},
        {"type": "button", "props": {"onClick": {"$fn": 2}}, "children": ["81"]},
    ]);
    let ops = json!([{"op": "set", "node": 1, "name": "value", "value": 9}, {"op": "setText", "node": 3, "text": "81"}]);
    assert_eq!(frames[1], json!({"tree": tree, "ops": ops, "state": {"n": 9}, "actions": [], "errors": []}));
    assert_eq!(frames[2]["actions"], json!([{"type": "copy", "payload": {"value": "n=9"}}]));
    assert_eq!((&frames[3]["ops"], &frames[3]["tree"], &frames[4]), (&json!([]), &tree, &Value::Null));
}

#[test]
fn ops_are_lines_in_which_text_stays_text() {
    let (command, _folder) =
        render(&format!("{COUNTER}\n\n{{'\\x1b[2J\\n\\x9b'}}{{gone.x}}"), json!([slide(3)]));
    let printed = command.args(["--format", "ops"]).expect(0);
    printed
        .says("# step 1: 2 operations\nSET #1 value = 3\nTEXT #3 \"9\"\n# error: ReferenceError")
        .says("`gone.x`");
    assert!(!printed.out.contains(['\x1b', '\u{9b}']), "{:?}", printed.out);
}

#[test]
fn a_timeout_is_a_result() {
    let hang = json!({"source": "{@body while(true){}}\nNever."});
    let (command, _folder) = render(COUNTER, json!([slide(5), hang, slide(6), {"source": COUNTER}]));
    let frames = command.args(["--deadline", "500"]).expect(0).json();
    assert_eq!(frames[2]["errors"][0]["kind"], "timeout");
    assert_eq!(frames[4]["tree"][1]["children"], json!(["25"]));
}

#[test]
fn a_mistake_in_the_script_is_named() {
    let (command, _folder) =
        render(COUNTER, json!([{"event": {"type": "slider", "nth": 1, "prop": "onChange"}}, slide(4)]));
    let printed = command.expect(2);
    assert_eq!(printed.says("step 1: there is no slider number 1").json()[2]["state"]["n"], 4);
    let (command, _folder) = render(COUNTER, json!([{"click": 1}]));
    command.expect(2).says("unknown variant `click`");
}

#[test]
fn saved_state_and_the_clock_are_taken() {
    for saved in [json!({"n": 7}), json!({"root": {"n": 7}})] {
        let (command, folder) = render(&format!("{COUNTER}\n\n{{Date.now()}}"), json!([]));
        write(folder.path().join("state.json"), saved.to_string());
        command
            .args(["--state", "state.json", "--now", "1970-01-01T00:00:05Z"])
            .expect(0)
            .says(r#"["49"]"#)
            .says(r#""5000""#);
    }
}

#[test]
fn the_deepest_and_widest_sources_are_drawn() {
    let deep = format!("{{@body const n = 1}}{}{{n}}{}", "<box gap={n}>".repeat(250), "</box>".repeat(250));
    let wide = "a\n\n".repeat(100_000);
    for (source, nodes) in [(deep, 251), (wide, 200_000)] {
        let printed = dil(["render", "-", "--format", "ops", "--deadline", "60000"]).stdin(source).expect(0);
        assert!(!printed.out.contains("# error"), "{}", printed.out.lines().last().unwrap());
        assert!(printed.out.matches("CREATE").count() >= nodes);
    }
}
