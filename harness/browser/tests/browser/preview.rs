//! `dil preview`, used with a real mouse and keyboard.

use serde_json::json;

use crate::support::{Preview, User};

const FINISHED: &str = "$('.p-status').textContent === 'Finished'";

#[test]
#[ignore = "needs Chromium"]
fn a_slider_dragged_in_mid_stream_keeps_its_value_to_the_end_and_after_a_reload() {
    let mut preview = Preview::beginning_with(
        "{@body const [seats, setSeats] = DIL.useState(1)}\n\
         <slider min={0} max={10} value={seats} onChange={setSeats} />\n\nSeats: {seats}.\n\n",
    );
    let user = User::at(&preview.url);
    user.sees("Seats: 1.");
    let [start, middle, end] = [0.1, 0.5, 0.8].map(|across| user.point("main input", across));

    user.mouse("mousePressed", start);
    user.mouse("mouseMoved", middle);
    user.sees("Seats: 5.");
    preview.write("{@body const price = seats * 12}\nPrice: {price}.\n\n");
    user.sees("Price: 60.");
    // The button is still down, so this moves the slider only if it is the same element.
    user.mouse("mouseMoved", end);
    user.mouse("mouseReleased", end);
    user.sees("Price: 96.");

    preview.write("```js\nlet more\n```\n\nIn the end, {seats}.");
    preview.finish();
    user.wait(FINISHED);
    user.sees("In the end, 8.");
    assert_eq!(user.ask::<String>("$('main input').value"), "8");

    user.window.open(&preview.url).unwrap();
    user.sees("In the end, 8.");
    assert_eq!(user.ask::<String>("$('main input').value"), "8");
    user.finds_in_tab(5, "seats8");
    user.click(".p-button");
    user.sees("In the end, 1.");
}

#[test]
#[ignore = "needs Chromium"]
fn typing_keeps_its_focus_and_caret_across_recompiles_and_a_form_submits() {
    let mut preview = Preview::beginning_with(
        "{@body const [name, setName] = DIL.useState(\"\")}\n\
         <form onSubmit={() => GenUI.issueNewTurn(`I am ${name}`)}>\n\
         <input value={name} onChange={text => setName(text.replace(/\\d/g, \"\"))} />\n\
         <text>Hello, {name}!</text>\n",
    );
    let user = User::at(&preview.url);
    user.click("main input");
    user.types("aa");
    user.presses("ArrowLeft");
    preview.write("<text>Letters: {name.length}</text>\n");
    user.sees("Letters: 2");
    user.types("d");
    preview.write("<button submit>Send</button>\n</form>\n\nThank you.");
    user.sees("Thank you.");
    user.types("h");
    user.sees("Hello, adha!");
    assert_eq!(
        user.ask::<(String, u8)>("[document.activeElement.value, document.activeElement.selectionStart]"),
        ("adha".into(), 3)
    );

    // The program refuses a digit, so the field gives it up, although nothing is redrawn.
    user.types("7");
    user.wait("$('main input').value === 'adha'");

    let turn = json!({
        "version": 1,
        "message": {"author": {"role": "user"}, "content": {"content_type": "text", "parts": ["I am adha"]}},
        "genui_state_snapshots": [{"scope": "root", "state": {"name": "adha"}}],
    });
    user.presses("Enter");
    assert_eq!(preview.next_line(), turn);
    user.click("main button");
    assert_eq!(preview.next_line(), turn);

    preview.write("\u{1e}The next answer.");
    user.wait("$('main').textContent === 'The next answer.'");
}

#[test]
#[ignore = "needs Chromium"]
fn each_kind_of_control_gives_its_handler_the_right_value() {
    let preview = Preview::beginning_with(
        r#"{@body const [all, setAll] = DIL.useState({tags: ["a"], on: false, size: 1, way: "x"})}
{@body const set = key => value => setAll(old => ({...old, [key]: value}))}
{@body const numbers = [1, 2].map(value => ({value, label: `No. ${value}`}))}
<checkbox checked={all.on} onChange={set("on")}>On</checkbox>
<select options={numbers} value={all.size} onChange={set("size")} />
<chip-input value={all.tags} onChange={set("tags")} />
<segmented-control options={["x", "y"].map(value => ({value, label: value}))} value={all.way} onChange={set("way")} />
<radio-group options={numbers} value={1} onChange={set("refused")} />
<box onVisible={() => set("seen")(true)}>{JSON.stringify(all)} in {DIL.useTheme().theme}, {DIL.useBreakpoint("md") ? "wide" : "narrow"}</box>
"#,
    );
    let user = User::at(&preview.url);
    user.sees(r#""seen":true"#);
    user.click("[data-d-component=checkbox]");
    user.ask::<()>("$('main select').focus()");
    user.presses("ArrowDown");
    user.click("[data-d-component=chip-input] input");
    user.types("b");
    user.presses("Enter");
    user.click("[data-d-component=segmented-control] label:last-child");
    user.click("[data-d-component=radio-group] label:last-child");
    user.sees(r#"{"tags":["a","b"],"on":true,"size":2,"way":"y","seen":true,"refused":2} in light, wide"#);
    user.wait("$('[data-d-component=radio-group] input').checked");

    user.click("label:has(#dark)");
    user.click("label:has(#narrow)");
    user.sees("in dark, narrow");
}

#[test]
#[ignore = "needs Chromium"]
fn a_file_is_played_scrubbed_inspected_and_followed() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("answer.dil.md");
    let counter = "{@body const [n, setN] = DIL.useState(0)}\n<button onClick={() => setN(n + 1)}>Count {n}</button>\n\n";
    let source = format!("{counter}{}{{missing.value}}The end.", "Some more words. ".repeat(20));
    std::fs::write(&file, &source).unwrap();
    let preview = Preview::of_file(&file, &[]);
    let user = User::at(&preview.url);
    user.sees("The end.");
    user.click("main button");
    user.sees("Count 1");

    for (tab, text) in [(2, "DIL.render("), (3, "[DONE]"), (4, "\"1\""), (6, "missing"), (1, "{@body const")]
    {
        user.finds_in_tab(tab, text);
    }

    user.click(".p-scrubber");
    user.wait("$('.p-status').textContent === 'Paused' && !document.body.innerText.includes('The end.')");
    user.sees("Count 1");
    user.click(".p-play");
    user.sees("The end.");

    user.ask::<bool>("$('main button').isTheSame = true");
    std::fs::write(&file, source.replace("The end.", "Edited.")).unwrap();
    user.sees("Edited.");
    user.sees("Count 1");
    assert!(user.ask::<bool>("$('main button').isTheSame"));
}
