//! Many sessions, few workers, and what happens when one goes wrong.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::sync::{Barrier, mpsc};
use std::thread;
use std::time::Duration;

use dil_runtime::{Error, ErrorKind, Limits, Options, Pool, PoolOptions, Update};

use crate::{click, counter, pool, root, started, text};

crate::tests![
    a_hundred_sessions_share_three_workers,
    a_neighbour_keeps_its_nodes_when_the_worker_is_killed,
    a_plain_loop_costs_a_neighbour_not_even_its_unsaved_state,
    each_limit_can_be_set,
    a_worker_that_cannot_start_is_an_error,
    a_busy_worker_dies_with_its_parent,
];

/// The engine never polls its deadline in this.
const UNSTOPPABLE: &str = "Array(4e9).reverse()";
const SHORT: Duration = Duration::from_millis(50);

fn kinds(update: &Update) -> Vec<ErrorKind> {
    update.errors.iter().map(|error| error.kind).collect()
}

fn a_hundred_sessions_share_three_workers() {
    let (pool, all_started) = (pool(3), Barrier::new(100));
    thread::scope(|scope| {
        for number in 1..=100 {
            let (pool, all_started) = (&pool, &all_started);
            scope.spawn(move || {
                let mut session = pool.session(Options::default());
                let first = session.set_program(&counter(UNSTOPPABLE));
                all_started.wait();
                assert_eq!(first.unwrap().errors, []);
                for round in 1..=5 {
                    if round == 3 && number % 25 == 0 {
                        session.set_deadline(SHORT);
                        assert_eq!(kinds(&click(&mut session, 1, 0)), [ErrorKind::Timeout]);
                        session.set_deadline(Limits::default().deadline);
                    }
                    let update = click(&mut session, 0, number);
                    assert_eq!((update.ops.len(), kinds(&update)), (1, vec![]));
                    assert_eq!(text(&session), (number * round).to_string());
                }
            });
        }
    });
}

fn a_neighbour_keeps_its_nodes_when_the_worker_is_killed() {
    let pool = pool(1);
    let [mut hostile, mut neighbour] =
        [UNSTOPPABLE, ""].map(|other| started(&pool, Options::default(), &counter(other)));
    click(&mut neighbour, 0, 4);
    hostile.set_deadline(SHORT);
    let update = click(&mut hostile, 1, 0);
    assert_eq!((kinds(&update), update.ops), (vec![ErrorKind::Timeout], vec![]));
    assert_eq!(
        click(&mut neighbour, 0, 1).ops.iter().map(ToString::to_string).collect::<Vec<_>>(),
        [r#"TEXT #2 "5""#]
    );
}

fn a_plain_loop_costs_a_neighbour_not_even_its_unsaved_state() {
    let pool = pool(1);
    let keeper = root(
        "const [s,set]=DIL.useState(new Set);return h('button',{onClick:x=>set(new Set([...s,x]))},s.size)",
    );
    let mut neighbour = started(&pool, Options::default(), &keeper);
    click(&mut neighbour, 0, 1);
    let mut hostile = started(&pool, Options::default(), &counter("for(;;){}"));
    assert_eq!(kinds(&click(&mut hostile, 1, 0)), [ErrorKind::Timeout]);
    click(&mut neighbour, 0, 2);
    assert_eq!(text(&neighbour), "2");
}

fn each_limit_can_be_set() {
    let (pool, defaults) = (pool(1), Limits::default());
    let cases = [
        (Limits { memory_bytes: 4 << 20, ..defaults }, "return new Uint8Array(8e6).length", ErrorKind::Limit),
        (Limits { output_bytes: 10_000, ..defaults }, "return Array(100).fill('a')", ErrorKind::Limit),
        (Limits { output_bytes: 10_000, ..defaults }, "DIL.useState('a'.repeat(1e4))", ErrorKind::Limit),
        (
            Limits { stack_bytes: 256 << 10, ..defaults },
            "const f=n=>n&&1+f(n-1);return f(3000)",
            ErrorKind::Render,
        ),
    ];
    for (limits, body, kind) in cases {
        started(&pool, Options::default(), &root(body));
        let mut session = started(&pool, Options { limits, ..Options::default() }, &counter(""));
        click(&mut session, 0, 3);
        assert_eq!(kinds(&session.set_program(&root(body)).unwrap()), [kind], "{body}");
        click(&mut session, 0, 1);
        assert_eq!(text(&session), "4", "{body}");
    }
}

fn a_worker_that_cannot_start_is_an_error() {
    let this = std::env::current_exe().unwrap();
    for options in [
        PoolOptions::new(this.with_file_name("absent"), ["as-worker"]),
        PoolOptions::new(this, ["as-impostor"]),
    ] {
        let outcome = Pool::new(options).session(Options::default()).set_program(&counter(""));
        assert!(matches!(outcome, Err(Error::Start { .. })), "{outcome:?}");
    }
}

pub fn hang_until_killed() {
    let mut session = started(&pool(1), Options::default(), &counter(UNSTOPPABLE));
    // Only Unix tells a child of its parent's death. Elsewhere the worker gives up a little after the deadline.
    session.set_deadline(Duration::from_secs(if cfg!(unix) { 60 } else { 2 }));
    eprintln!("ready");
    click(&mut session, 1, 0);
}

fn a_busy_worker_dies_with_its_parent() {
    let mut parent = Command::new(std::env::current_exe().unwrap())
        .arg("as-parent")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // The worker has this pipe too, so it closes only when both are gone.
    let mut log = BufReader::new(parent.stderr.take().unwrap());
    log.read_line(&mut String::new()).unwrap();
    thread::sleep(Duration::from_millis(300));
    parent.kill().unwrap();
    parent.wait().unwrap();

    let (closed, has_closed) = mpsc::channel();
    thread::spawn(move || closed.send(log.read_to_end(&mut Vec::new()).is_ok()));
    assert_eq!(has_closed.recv_timeout(Duration::from_secs(15)), Ok(true));
}
