//! Reads a result as its type, and says in JSON's terms which field is wrong.

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;

/// How much of a wrong value is shown, in characters.
const SHOWN: usize = 200;

/// The result as a `T`. Of an error, the first line holds nothing particular to the case, and the second does.
pub(crate) fn read_shape<T: DeserializeOwned>(mut result: Value) -> Result<T, String> {
    // In many languages, `null` is how a field is left out.
    if let Some(fields) = result.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    let failure = match serde_path_to_error::deserialize(&result) {
        Ok(read) => return Ok(read),
        Err(failure) => failure,
    };
    let (mut field, mut value) = (String::new(), &result);
    for segment in failure.path() {
        match segment {
            Segment::Map { key } | Segment::Enum { variant: key } => {
                (field, value) = (format!("{field}.{key}"), &value[key])
            }
            Segment::Seq { index } => (field, value) = (format!("{field}[]"), &value[index]),
            Segment::Unknown => break,
        }
    }
    let error = failure.inner().to_string();
    let problem = match error.rsplit_once(", expected ").filter(|_| error.starts_with("invalid ")) {
        Some((_, due)) => {
            format!(" is {}, where {} is due", dil_stream::json_kind(value), in_json_terms(due))
        }
        None => format!(": {error}"),
    };
    let shown: String = value.to_string().chars().take(SHOWN).collect();
    Err(format!("a result has the wrong shape: `result{field}`{problem}\n{shown}"))
}

fn in_json_terms(due: &str) -> &str {
    match due {
        "a sequence" => "an array",
        "u32" | "u64" | "usize" => "a whole number from 0",
        "f64" => "a number",
        _ if due == "a map" || due.starts_with("struct ") => "an object",
        _ => due,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::protocol::{Compiled, Ran};

    fn cause<T: DeserializeOwned>(result: Value) -> String {
        let message = read_shape::<T>(result).err().unwrap();
        message.lines().next().unwrap().replace("a result has the wrong shape: ", "")
    }

    #[test]
    fn the_wrong_field_is_named() {
        assert_eq!(
            cause::<Compiled>(json!({"code": "é\"{[,", "constants": ["a"]})),
            "`result.constants` is an array, where an object is due"
        );
        assert_eq!(cause::<Compiled>(json!("a, expected b")), "`result` is a string, where an object is due");
        assert_eq!(cause::<Compiled>(json!({"constants": {}})), "`result`: missing field `code`");
        assert_eq!(
            cause::<Ran>(json!({"frames": [{"tree": []}, {"tree": 7, "ops": []}]})),
            "`result.frames[].tree` is a number, where an array is due"
        );
    }
}
