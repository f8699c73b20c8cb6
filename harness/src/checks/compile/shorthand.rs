//! The specification's shorthand for programs (docs/spec/README.md).

use serde_json::{Map, Value};

use super::fields::is_uuid;
use super::syntax;
use crate::protocol::Compiled;

const PREAMBLE_END: &str = "appData.opGenui?.modelDataBindings??{});";
const CONSTANT: &str = "__dilConstants[\"";

/// The root function's statements, then the expression that it returns.
pub(super) fn root(compiled: &Compiled) -> Option<String> {
    let code = &compiled.code;
    let (render, returned) = syntax::root_return(code)?;
    let start = render + code[render..].find(PREAMBLE_END)? + PREAMBLE_END.len();
    let tree = code[returned.clone()].strip_prefix("return ")?.strip_suffix(';')?;
    Some(abbreviate(&format!("{}{tree}", code.get(start..returned.start)?), &compiled.constants))
}

/// Code with short names, and with each constant's value in its place.
pub(super) fn abbreviate(code: &str, constants: &Map<String, Value>) -> String {
    let code = with_short_slots(code, constants)
        .replace("__dil.jsx", "J")
        .replace("__dil.Fragment", "F")
        .replace("__dilSafe", "S")
        .replace("__dilModelDataBindings", "B");
    let mut pieces = code.split(CONSTANT);
    let mut short = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once("\"]").and_then(|(key, rest)| Some((constants.get(key)?, rest))) {
            Some((Value::String(text), rest)) if is_uuid(text) => short.extend(["ID", rest]),
            Some((value, rest)) => short.extend(["K(", &value.to_string(), ")", rest]),
            None => short.extend([CONSTANT, piece]),
        }
    }
    short
}

fn with_short_slots(code: &str, constants: &Map<String, Value>) -> String {
    let mut short = code.to_owned();
    for rest in code.split("\"__chatgptClientDefinedWidget\",{\"key\":\"cdw:").skip(1) {
        let Some((number, rest)) = rest.split_once("\",\"invocationId\":") else { continue };
        let key = rest.strip_prefix(CONSTANT).and_then(|rest| rest.split_once('"')?.0.parse::<usize>().ok());
        let Some(key) = key.filter(|key| {
            constants.get(&key.to_string()).and_then(Value::as_str).is_some_and(is_uuid)
                && constants.get(&(key + 1).to_string()) == Some(&Value::Null)
        }) else {
            continue;
        };
        let (id, result) = (format!("{CONSTANT}{key}\"]"), format!("{CONSTANT}{}\"]", key + 1));
        let slot = format!(
            "({result}==null?__dil.jsx(\"__chatgptClientDefinedWidget\",{{\"key\":\"cdw:{number}\",\"invocationId\":{id}}})\
             :{result}.type===\"math\"?__dil.jsx(\"math\",{{\"key\":\"cdw:{number}\",\"value\":{result}.value}})\
             :{result}.type===\"text\"?__dil.jsx(\"text\",{{\"key\":\"cdw:{number}\"}},{result}.value):null)"
        );
        short = short.replace(&slot, &format!("SLOT({number})"));
    }
    short
}
