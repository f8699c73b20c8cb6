//! A `dil preview` whose model is the test, and a user at a browser.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStderr, ChildStdout, Command, Stdio};

use dil_browser::Window;
use headless_chrome::protocol::cdp::Input::DispatchMouseEvent;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub const DIL: &str = env!("CARGO_BIN_EXE_dil-browser");

pub struct Preview {
    pub url: String,
    process: Child,
    out: Lines<BufReader<ChildStdout>>,
    _err: Lines<BufReader<ChildStderr>>,
}

impl Preview {
    pub fn of_file(file: &Path, arguments: &[&str]) -> Self {
        let mut command = Command::new(DIL);
        command.arg("preview").arg(file).args(["--port", "0"]).args(arguments);
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut err = BufReader::new(process.stderr.take().unwrap()).lines();
        let line = err.next().unwrap().unwrap();
        let url = line.split(' ').find(|word| word.starts_with("http://")).expect(&line).to_owned();
        Self { url, out: BufReader::new(process.stdout.take().unwrap()).lines(), _err: err, process }
    }

    /// One that reads standard input, and has had this much.
    pub fn beginning_with(text: &str) -> Self {
        let mut preview = Self::of_file(Path::new("-"), &[]);
        preview.write(text);
        preview
    }

    pub fn write(&mut self, text: &str) {
        self.process.stdin.as_ref().unwrap().write_all(text.as_bytes()).unwrap();
    }

    pub fn finish(&mut self) {
        self.process.stdin = None;
    }

    pub fn next_line(&mut self) -> Value {
        serde_json::from_str(&self.out.next().unwrap().unwrap()).unwrap()
    }
}

impl Drop for Preview {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

/// Expressions may use `$`, which finds an element by a selector.
pub struct User {
    pub window: Window,
}

impl User {
    pub fn at(url: &str) -> Self {
        let user = Self { window: Window::launch("UTC").unwrap() };
        user.window.open(url).unwrap();
        user
    }

    #[track_caller]
    pub fn ask<T: DeserializeOwned>(&self, expression: &str) -> T {
        let script = format!("(async $ => ({expression}))(selector => document.querySelector(selector))");
        self.window.evaluate(&script).unwrap()
    }

    /// Waits for an expression to be true, for up to a minute.
    #[track_caller]
    pub fn wait(&self, condition: &str) {
        let failure: Option<String> = self.ask(&format!(
            "(async () => {{
                for (const end = Date.now() + 60000; Date.now() < end; await new Promise(next => setTimeout(next, 20))) {{
                    try {{ if (await ({condition})) return null; }} catch {{}}
                }}
                return document.body.innerText;
            }})()"
        ));
        assert!(
            failure.is_none(),
            "never true: {condition}\nThe page says:\n{}",
            failure.unwrap_or_default()
        );
    }

    /// Waits for the response to have a text.
    #[track_caller]
    pub fn sees(&self, text: &str) {
        self.wait(&format!("$('main').textContent.includes({})", json!(text)));
    }

    /// A point on an element, once it is still: `across` of the way from its left edge, and half way down.
    #[track_caller]
    pub fn point(&self, selector: &str, across: f64) -> (f64, f64) {
        let element = format!("$({})", json!(selector));
        self.wait(&format!(
            "{element} && $('main').getAnimations({{subtree: true}}).every(each => each.animationName)"
        ));
        self.ask(&format!(
            "(box => [box.left + box.width * {across}, box.top + box.height / 2])({element}.getBoundingClientRect())"
        ))
    }

    /// `kind` is `mousePressed`, `mouseMoved` with the button down, or `mouseReleased`.
    pub fn mouse(&self, kind: &str, (x, y): (f64, f64)) {
        let buttons = u8::from(kind != "mouseReleased");
        let event =
            json!({"type": kind, "x": x, "y": y, "button": "left", "buttons": buttons, "clickCount": 1});
        self.window.tab.call_method(serde_json::from_value::<DispatchMouseEvent>(event).unwrap()).unwrap();
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        let point = self.point(selector, 0.5);
        self.mouse("mousePressed", point);
        self.mouse("mouseReleased", point);
    }

    pub fn types(&self, text: &str) {
        self.window.tab.type_str(text).unwrap();
    }

    pub fn presses(&self, key: &str) {
        self.window.tab.press_key(key).unwrap();
    }

    /// Chooses one of the panel's tabs, by its place from 1, and waits for it to have a text.
    #[track_caller]
    pub fn finds_in_tab(&self, tab: usize, text: &str) {
        self.click(&format!(".p-tab:nth-child({tab})"));
        self.wait(&format!(
            "$('.p-tab:nth-child({tab})').ariaPressed === 'true' && $('.p-body').textContent.includes({})",
            json!(text)
        ));
    }
}
