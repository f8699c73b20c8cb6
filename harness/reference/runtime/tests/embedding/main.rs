//! The runtime as an embedder uses it: from a program that is not `dil`, and is its own worker.

mod pool;
mod saving;
mod session;

use dil_runtime::{Options, Pool, PoolOptions, Program, Session, Update};
use libtest_mimic::{Arguments, Trial};

type Test = (&'static str, fn());

/// Lists functions with their names.
macro_rules! tests {
    ($($name:ident),* $(,)?) => {
        pub const TESTS: &[crate::Test] = &[$((stringify!($name), $name)),*];
    };
}
use tests;

fn main() -> std::process::ExitCode {
    match std::env::args().nth(1).as_deref() {
        Some("as-worker") => dil_runtime::worker::serve().unwrap(),
        Some("as-parent") => pool::hang_until_killed(),
        Some("as-impostor") => println!("This is a greeting, and not the reply of a worker."),
        _ => {
            let trial = |&(name, test): &Test| {
                Trial::test(name, move || {
                    test();
                    Ok(())
                })
            };
            let tests = [pool::TESTS, saving::TESTS, session::TESTS].concat().iter().map(trial).collect();
            return libtest_mimic::run(&Arguments::from_args(), tests).exit_code();
        }
    }
    std::process::ExitCode::SUCCESS
}

fn pool(workers: usize) -> Pool {
    Pool::new(PoolOptions::new(std::env::current_exe().unwrap(), ["as-worker"]).with_workers(workers))
}

/// A program whose root has this body, in which `h` is `__dil.jsx`.
fn root(body: &str) -> Program {
    Program::new(format!("const h=__dil.jsx;DIL.render(h(()=>{{{body}}}))"))
}

/// A button that shows a count and adds its argument to it, and a second that runs `other`.
fn counter(other: &str) -> Program {
    root(&format!(
        "const [n,set]=DIL.useState(0,{{key:'n'}});
        return [h('button',{{onClick:by=>set(n+by)}},n),h('button',{{onClick(){{{other}}}}})]"
    ))
}

fn started(pool: &Pool, options: Options, program: &Program) -> Session {
    let mut session = pool.session(options);
    assert_eq!(session.set_program(program).unwrap().errors, []);
    session
}

fn click(session: &mut Session, nth: usize, argument: usize) -> Update {
    let button = session.tree().find("button", nth).unwrap().id();
    session.fire(button, "onClick", &[argument.into()]).unwrap()
}

fn text(session: &Session) -> String {
    session.tree().root().text_content()
}
