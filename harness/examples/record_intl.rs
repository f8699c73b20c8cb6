//! Prints V8's answers to the `Intl` probes, a line each, from the `chromium` on the path.
//!
//! ```text
//! cargo run --example record_intl > harness/tests/suite/intl/v8.txt
//! ```

#[expect(dead_code, reason = "the test reads the rest")]
#[path = "../tests/suite/intl/probes.rs"]
mod probes;

use std::error::Error;
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let page = folder.path().join("probes.html");
    for probes in probes::all().chunk_by(|a, b| a.zone == b.zone) {
        let scripts: Vec<_> = probes.iter().map(probes::Probe::script).collect();
        // The text of a script element is printed without escapes.
        let html = format!(
            "<meta charset=utf-8><script id=out type=text/plain></script><script>out.text = [{}].join('\\n')</script>",
            scripts.join(",\n")
        );
        std::fs::write(&page, html)?;
        let output = Command::new("chromium")
            .args([
                "--headless",
                "--no-sandbox",
                "--disable-background-networking",
                "--lang=en-US",
                "--dump-dom",
            ])
            .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
            .arg(&page)
            .env("TZ", probes[0].zone)
            .output()?;
        let dom = String::from_utf8(output.stdout)?;
        let answers =
            dom.split_once("type=\"text/plain\">").and_then(|(_, rest)| rest.split_once("</script>"));
        match answers.map(|(answers, _)| answers) {
            Some(answers) if answers.lines().count() == probes.len() => println!("{answers}"),
            _ => return Err("Chromium did not answer every probe: does one have a syntax error?".into()),
        }
    }
    Ok(())
}
