//! Adapters that hang, crash, flood or answer garbage. Each is a few lines of `sh`.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{DIL, Dil, dil, edit, small_corpus, test_in, write};

/// An adapter that greets properly, then runs `answer` for each request, with `$id` and `$line` set.
fn script(folder: impl AsRef<Path>, answer: &str) {
    let script = format!(
        r#"while read -r line; do
             id=${{line#*:}}; id=${{id%%,*}}
             case $line in
               *'"hello"'*) echo "{{\"id\":$id,\"result\":{{\"protocol\":1,\"name\":\"odd\",\"stages\":[\"compile\"]}}}}" ;;
               *) {answer} ;;
             esac
           done"#
    );
    write(folder.as_ref().join("adapter.sh"), script);
}

fn judge(folder: impl AsRef<Path>) -> Dil {
    test_in(folder).args(["--adapter", "sh adapter.sh", "--jobs", "1", "--minimise", "0", "--format", "json"])
}

fn outcomes(report: &Value) -> Vec<&str> {
    report["results"].as_array().unwrap().iter().map(|result| result["outcome"].as_str().unwrap()).collect()
}

const PASS_ON: &str = r#"printf '%s\n' "$line" | $DIL adapter"#;

#[test]
fn each_misbehaviour_has_its_own_outcome() {
    let folder = small_corpus();
    let misbehaviours = [
        ("echo boom >&2; exit 3", "crash", "exit status: 3"),
        ("kill -9 $$", "crash", "SIGKILL"),
        ("sleep 60 & exit 0", "crash", "the process ended"),
        ("exec >&-; sleep 60", "crash", "closed its standard output"),
        ("echo debugging", "crash", "logs go to standard error"),
        (r"printf '\377\376\n'", "crash", "not a reply"),
        ("cat /dev/zero", "crash", "over the limit of 64 MiB"),
        (r#"head -c 9000 /dev/zero | tr '\0' '['; echo"#, "crash", "nests deeper"),
        (r#"echo '{"id":99,"result":{}}'"#, "crash", "wrong id"),
        (r#"echo "{\"id\":$id}""#, "crash", "no `result`"),
        (
            r#"echo "{\"id\":$id,\"result\":{\"code\":7}}""#,
            "crash",
            "`result.code` is a number, where a string is due",
        ),
        (r#"echo "{\"id\":$id,\"error\":\"no thanks\"}""#, "rejected", "no thanks"),
        (r#"echo "{\"id\":$id,\"unsupported\":\"later\"}""#, "unsupported", "later"),
        (r#"echo "{\"id\":$id,\"result\":{\"code\":\"(\"}}""#, "fail", "not valid JavaScript"),
        ("sleep 60", "timeout", "no reply within"),
        ("printf '{'; sleep 60", "timeout", "no reply within"),
        ("yes ''", "timeout", "no reply within"),
        ("yes >&2", "timeout", "no reply within"),
    ];
    for (answer, outcome, message) in misbehaviours {
        script(&folder, answer);
        let timeout = if outcome == "timeout" { "0.5" } else { "20" };
        let report = judge(&folder).args(["--case", "text/plain", "--timeout", timeout]).expect(1).json();
        assert_eq!(outcomes(&report), [outcome], "{answer}");
        assert!(report["results"][0]["difference"].to_string().contains(message), "{answer}: {report}");
    }
}

#[test]
fn a_crash_costs_one_case_and_its_standard_error_is_attached() {
    let folder = small_corpus();
    script(
        &folder,
        &format!("case $line in *strong*) echo boom >&2; exit 1;; esac; {}", PASS_ON.replace("$DIL", DIL)),
    );
    let report = judge(&folder).expect(1).json();
    assert_eq!(outcomes(&report), ["pass", "pass", "crash", "pass"]);
    assert_eq!(report["results"][2]["stderr"], "boom\n");
}

#[test]
fn standard_error_and_chosen_cases_are_never_held_against_an_adapter() {
    let folder = small_corpus();
    let noise = "head -c 200000 /dev/zero >&2; echo";
    script(
        &folder,
        &format!("{noise}; case $line in *two*) exit 1;; esac; {}", PASS_ON.replace("$DIL", DIL)),
    );
    assert_eq!(outcomes(&judge(&folder).expect(0).json()), ["pass", "crash", "pass", "pass"]);
    judge(&folder).args(["--strict"]).expect(1);
}

#[test]
fn restarts_have_a_budget_and_the_denominator_stays() {
    let folder = small_corpus();
    script(&folder, "exit 1");
    let report = judge(&folder).args(["--restarts", "1"]).expect(1).json();
    assert_eq!(outcomes(&report), ["crash", "crash", "not-run", "not-run"]);
    assert_eq!(report["implementations"][0]["levels"]["observed"]["total"], 2);
    judge(&folder)
        .args(["--restarts", "1", "--write-baseline", "known.json"])
        .expect(2)
        .says("raise --restarts");
}

#[test]
fn a_command_that_cannot_start_is_reported_once() {
    let folder = small_corpus();
    let hello = |result: &str| {
        format!(r#"sh -c 'read x; echo "{{\"id\":1,\"result\":{}}}"'"#, result.replace('"', "\\\""))
    };
    let commands = [
        ("./no-such-adapter".to_owned(), "No such file"),
        ("sh -c 'echo missing module >&2'".to_owned(), "Its standard error:\nmissing module"),
        (hello(r#"{"protocol":2,"name":"a","stages":["compile"]}"#), "speaks version 2"),
        (hello(r#"{"protocol":1,"name":"a","stages":["compiler"]}"#), "unknown variant `compiler`"),
    ];
    for (command, message) in commands {
        let printed = test_in(&folder).args(["--adapter", &command]).expect(2);
        assert_eq!(printed.says(message).err.matches("cannot start").count(), 1);
    }
}

#[test]
fn a_request_holds_nothing_of_what_is_expected() {
    let folder = small_corpus();
    script(&folder, r#"printf '%s\n' "$line" >>requests; echo "{\"id\":$id,\"error\":\"no\"}""#);
    judge(&folder).args(["--case", "text/plain"]).expect(1);
    let sent = std::fs::read_to_string(folder.path().join("requests")).unwrap();
    assert_eq!(
        sent,
        "{\"id\":2,\"method\":\"compile\",\"params\":{\"source\":\"Good morning.\",\"partial\":false}}\n"
    );
}

fn wait_until(what: &str, is_so: impl Fn() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < Duration::from_secs(30), "never: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn no_process_is_left_after_a_timeout_or_an_interrupt() {
    for is_interrupted in [false, true] {
        let folder = small_corpus();
        script(&folder, "sleep 600 & echo $! >pid.new; mv pid.new pid; wait");
        let mut harness = Command::new(DIL)
            .args(["test", "--corpus", "corpus", "--case", "text/plain", "--adapter", "sh adapter.sh"])
            .args(["--timeout", if is_interrupted { "600" } else { "1" }])
            .current_dir(&folder)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let pid_file = folder.path().join("pid");
        wait_until("the adapter starts its child", || pid_file.exists());
        if is_interrupted {
            assert!(
                Command::new("sh")
                    .args(["-c", &format!("kill {}", harness.id())])
                    .status()
                    .unwrap()
                    .success()
            );
        }
        assert!(!harness.wait().unwrap().success());

        let pid = std::fs::read_to_string(pid_file).unwrap();
        wait_until("the adapter's child ends", || {
            // Where nothing reaps orphans, a dead one stays as a zombie.
            let state = Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap().stdout;
            state.trim_ascii().first().is_none_or(|&state| state == b'Z')
        });
    }
}

#[test]
fn a_runtime_that_asks_for_paths_gets_them() {
    let folder = tempfile::tempdir().unwrap();
    script(&folder, &format!(r#"printf '%s\n' "$line" >>requests; {}"#, PASS_ON.replace("$DIL", DIL)));
    edit(folder.path().join("adapter.sh"), r#"[\"compile\"]"#, r#"[\"run\"],\"features\":[\"paths\"]"#);
    dil(["test", "--adapter", "sh adapter.sh", "--case", "state/mid-stream-slider"])
        .within(&folder)
        .expect(0);

    let sent = std::fs::read_to_string(folder.path().join("requests")).unwrap();
    let mut last: Value = serde_json::from_str(sent.lines().last().unwrap()).unwrap();
    let steps = last["params"]["steps"].as_array_mut().unwrap();
    let position = steps.iter().position(|step| step.get("event").is_some()).unwrap();
    let event = steps[position]["event"].take();
    steps.truncate(position);
    let reply = dil(["adapter"]).stdin(last.to_string()).expect(0).json();
    let path: Vec<_> = event["path"].as_array().unwrap().iter().map(Value::to_string).collect();
    let node = format!("/result/frames/{}/tree/{}/type", position - 1, path.join("/children/"));
    assert_eq!(reply.pointer(&node), Some(&event["type"]));
}

#[test]
fn one_mistake_is_one_cause_and_costs_no_restart() {
    let folder = small_corpus();
    let mistakes = [
        (r#"\"error\":\"no h1 at offset $id\""#, "no h1 at offset N"),
        (
            r#"\"result\":\"program $id\""#,
            "a result has the wrong shape: `result` is a string, where an object is due",
        ),
    ];
    for (reply, cause) in mistakes {
        script(&folder, &format!(r#"echo "{{\"id\":$id,{reply}}}""#));
        let report = judge(&folder).args(["--restarts", "0"]).expect(1).json();
        let causes = report["implementations"][0]["causes"].as_array().unwrap();
        assert_eq!(Vec::from_iter(causes.iter().map(|each| &each["cause"])), [cause]);
        assert!(report["results"][0]["difference"]["actual"].as_str().unwrap().contains(" 2"), "{report}");
    }
}

#[test]
fn silence_at_the_handshake_hints_at_flushing() {
    test_in(small_corpus().path())
        .args(["--adapter", "sleep 60", "--timeout", "0.1"])
        .expect(2)
        .says("must flush");
}

#[test]
fn what_is_not_declared_is_not_shown_as_failed() {
    let folder = small_corpus();
    write(folder.path().join("corpus/text/fallback.dil.md"), "Tea");
    write(folder.path().join("corpus/text/fallback.toml"), "about = 'A case.'\nrules = ['fallback.blocks']");
    dil(["test", "--corpus", "corpus", "--accept"]).within(&folder).expect(0);
    script(&folder, &PASS_ON.replace("$DIL", DIL));
    let command = dil(["test", "--corpus", "corpus", "--adapter", "sh adapter.sh", "--report", "out"]);
    command.within(&folder).expect(0).says("unsupported: 1 observed\n").says("stream *");

    let read = |name: &str| std::fs::read_to_string(folder.path().join("out").join(name)).unwrap();
    assert!(
        read("badge-odd-observed.svg").contains("<title>DIL observed: compile 66% (1 unsupported)</title>")
    );
    assert!(read("report.md").contains("| observed | 2 | 0 | 0 | 0 | 0 | 1 |"));
    assert_eq!(read("index.html").matches("%</strong>").count(), 1);
}
