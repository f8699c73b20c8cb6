//! What reads others' JSON, which is import and the judging of an adapter's replies, takes anything.

mod import;
mod replies;

use dil_generator::{Dice, mangle};
use serde_json::{Value, json};

use crate::Input;

/// Damages a real file or reply, or reads raw bytes as one.
pub fn check(input: &[u8]) {
    match Input::new(input) {
        Input::Raw(bytes) if bytes.starts_with(br#"{"id""#) => replies::check_line(bytes),
        Input::Raw(bytes) => import::check_file(bytes),
        Input::Dice(mut dice) if input.len().is_multiple_of(2) => import::check_damaged(&mut dice),
        Input::Dice(dice) => replies::check_damaged(dice),
    }
}

/// Changes one place in a value: its type, its size, its text, or whether it is there.
fn damage(value: &mut Value, dice: &mut Dice<'_>) {
    let choice = dice.below(12);
    match value {
        Value::Array(items) if !items.is_empty() && choice > 0 => {
            let (at, other) = (dice.below(items.len()), dice.below(items.len()));
            match choice {
                1 => drop(items.remove(at)),
                2 => items.insert(other, items[at].clone()),
                3 => items.swap(at, other),
                _ => damage(&mut items[at], dice),
            }
        }
        Value::Object(entries) if !entries.is_empty() && choice > 0 => {
            let key = entries.keys().nth(dice.below(entries.len())).expect("it is in range").clone();
            match choice {
                1 => drop(entries.shift_remove(&key)),
                _ => damage(&mut entries[&key], dice),
            }
        }
        Value::String(text) if choice > 3 => *text = mangle(text, dice),
        Value::Number(_) if choice > 5 => *value = dice.below(12).into(),
        _ => {
            let numbers =
                [json!(0), json!(-1), json!(0.5), json!(4_000_000_000_u32), json!(u64::MAX), json!(1e308)];
            let texts = ["", "q", "../../up", "\u{1b}]0;title\u{7}"].map(Value::from);
            let others =
                [json!(null), json!(true), json!([]), json!({}), json!([value]), json!({"$fn": value})];
            *value = dice.pick(&[&numbers[..], &texts, &others].concat());
        }
    }
}
