//! The pacing of `view_state` requests, and production's limits.

use std::time::Duration;

use dil_runtime::view_state::{Outcome, Store, Writer};
use dil_runtime::{ProductionLimit, Scope, ViewState};
use serde_json::{Value, json};
use uuid::Uuid;

crate::tests![
    only_the_newest_state_is_sent_after_a_pause,
    a_retry_keeps_its_id_and_backs_off,
    a_late_duplicate_does_not_undo_a_newer_update,
    only_some_refusals_are_tried_again,
    productions_limits_are_exact,
];

fn at(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

fn state(n: u32) -> ViewState {
    serde_json::from_value(json!({"root": {"n": n}, "widgets": {"w": {"open": true}}})).unwrap()
}

fn only_the_newest_state_is_sent_after_a_pause() {
    let mut writer = Writer::new(Uuid::max(), ViewState::default());
    writer.record(&state(1), at(0));
    writer.record(&state(2), at(200));
    assert_eq!(writer.poll(at(449)), None);
    let request = json!(writer.poll(at(450)).unwrap());
    let id = |index: usize| &request["updates"][index]["client_update_id"];
    let root = json!({"scope": "root", "state": {"n": 2}, "client_update_id": id(0)});
    let widget =
        json!({"scope": "widget", "ref_id": "w", "state": {"open": true}, "client_update_id": id(1)});
    assert_eq!(request, json!({"client_session_id": Uuid::max(), "updates": [root, widget]}));

    writer.record(&state(3), at(500));
    assert_eq!(writer.poll(at(9000)), None, "one is out already");
    writer.finish(Outcome::Saved, at(9000));
    let updates = writer.poll(at(9000)).unwrap().updates;
    assert_eq!((updates.len(), &updates[0].state), (1, &state(3).root));
    writer.finish(Outcome::Saved, at(9001));
    writer.record(&state(3), at(9002));
    assert_eq!(writer.due(), None);
}

fn a_retry_keeps_its_id_and_backs_off() {
    let mut writer = Writer::new(Uuid::max(), state(0));
    writer.record(&state(1), at(0));
    let mut attempts = Vec::new();
    while let Some(due) = writer.due() {
        attempts.push((due, writer.poll(due).unwrap()));
        writer.finish(Outcome::Retry, due);
    }
    assert_eq!(
        attempts.iter().map(|(due, _)| due.as_millis()).collect::<Vec<_>>(),
        [250, 1250, 3250, 7250, 15250]
    );
    assert!(attempts.iter().all(|(_, request)| *request == attempts[0].1));

    writer.record(&state(2), at(20_000));
    writer.poll(at(21_000)).unwrap();
    writer.finish(Outcome::Refused, at(21_000));
    writer.record(&state(3), at(22_000));
    assert_eq!(writer.due(), None);
}

fn a_late_duplicate_does_not_undo_a_newer_update() {
    let (mut writer, mut store) = (Writer::new(Uuid::max(), state(0)), Store::new(state(0)));
    let [first, second, third] = [1, 2, 1].map(|n| {
        writer.record(&state(n), at(0));
        let request = writer.poll(at(250)).unwrap();
        writer.finish(Outcome::Saved, at(250));
        request
    });
    assert_eq!([&first, &second, &first].map(|request| store.apply(request)), [1, 1, 0]);
    assert_eq!(store.state(), &state(2));
    assert_eq!((store.apply(&third), store.state()), (1, &state(1)));
    assert!(writer.is_echo(first.client_session_id) && !writer.is_echo(Uuid::nil()));
}

fn only_some_refusals_are_tried_again() {
    let outcomes =
        [200, 400, 404, 408, 425, 429, 503].map(|status| Outcome::of_response(status, &Value::Null));
    let (retry, refused) = (Outcome::Retry, Outcome::Refused);
    assert_eq!(outcomes, [Outcome::Saved, refused, refused, retry, retry, retry, retry]);
    let early =
        |retryable| json!({"detail": {"code": "dil_view_state_message_not_found", "retryable": retryable}});
    assert_eq!([true, false].map(|retryable| Outcome::of_response(404, &early(retryable))), [retry, refused]);
}

fn productions_limits_are_exact() {
    let limit = |scope: Scope, value: Value| scope.production_limit(json!({"a": value}).as_object().unwrap());
    let nested = |levels| (1..levels).fold(json!(0), |inner, _| json!([inner]));
    assert_eq!(
        [8184, 8185].map(|bytes| limit(Scope::Root, "x".repeat(bytes).into())),
        [None, Some(ProductionLimit::Bytes(8193))]
    );
    assert_eq!(
        [8, 9].map(|levels| limit(Scope::Root, nested(levels))),
        [None, Some(ProductionLimit::Depth(9))]
    );
    assert_eq!(limit(Scope::Root, vec![0; 127].into()), None);
    assert_eq!(limit(Scope::Widget { ref_id: "w".into() }, vec![0; 511].into()), None);
}
