//! A live page as its script sees it, and the example server.

mod client;
mod example;
mod page;
#[path = "../../examples/server.rs"]
mod server;

use libtest_mimic::{Arguments, Trial};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    if std::env::args().nth(1).is_some_and(|first| first == "worker" || first.parse::<u16>().is_ok()) {
        return server::main();
    }
    macro_rules! tests {
        ($($test:path),* $(,)?) => {
            vec![$(Trial::test(stringify!($test), || { $test(); Ok(()) })),*]
        };
    }
    let tests = tests![
        example::takes_tokens_to_a_page_and_events_back,
        page::a_control_keeps_its_element_and_value_as_tokens_come,
        page::loading_again_keeps_the_state_and_voids_old_events,
        page::a_browser_that_fell_behind_gets_the_whole_tree,
        page::only_a_users_event_causes_an_action,
        page::only_web_addresses_reach_the_browser,
        page::a_bad_event_costs_only_itself,
        page::a_program_that_hangs_gives_way_to_the_fallback,
        page::the_clock_ticks_while_a_browser_waits,
        page::messages_wait_for_their_view,
    ];
    libtest_mimic::run(&Arguments::from_args(), tests).exit()
}
