//! Taking credentials and account ids out of the data that a capture keeps.

use serde_json::Value;

/// Keys, in lower case and without `-` or `_`, whose values are never kept. So are those that end in `token`.
const PRIVATE_KEYS: &[&str] = &[
    "accountid",
    "apikey",
    "authorization",
    "chatgptaccountid",
    "clientsessionid",
    "conversationid",
    "cookie",
    "cookies",
    "deviceid",
    "headers",
    "organizationid",
    "orgid",
    "ownerid",
    "setcookie",
    "userid",
    "workspaceid",
];

/// The parameters that sign a URL, spelled likewise.
const SIGNATURES: &[&str] =
    &["sig", "signature", "xamzcredential", "xamzsignature", "xgoogcredential", "xgoogsignature"];

/// Removes private keys at any depth, and private parameters from strings that are URLs. Gives how many.
pub(super) fn scrub(value: &mut Value) -> usize {
    match value {
        Value::Object(map) => {
            let before = map.len();
            map.retain(|key, _| !is_private(&normalised(key)));
            before - map.len() + map.values_mut().map(scrub).sum::<usize>()
        }
        Value::Array(items) => items.iter_mut().map(scrub).sum(),
        Value::String(text) => scrub_url(text),
        _ => 0,
    }
}

fn scrub_url(text: &mut String) -> usize {
    let is_url =
        (text.starts_with("https://") || text.starts_with("http://")) && !text.contains(char::is_whitespace);
    let Some((address, rest)) = text.split_once('?').filter(|_| is_url) else { return 0 };
    let (query, fragment) = rest.split_at(rest.find('#').unwrap_or(rest.len()));
    let (removed, kept): (Vec<_>, Vec<_>) = query.split('&').partition(|parameter| {
        let name = normalised(parameter.split('=').next().unwrap_or_default());
        is_private(&name) || SIGNATURES.contains(&&*name)
    });
    let count = removed.len();
    if count > 0 {
        *text = format!("{address}{}{}{fragment}", if kept.is_empty() { "" } else { "?" }, kept.join("&"));
    }
    count
}

fn is_private(name: &str) -> bool {
    name.ends_with("token") || PRIVATE_KEYS.contains(&name)
}

fn normalised(name: &str) -> String {
    name.replace(['-', '_'], "").to_ascii_lowercase()
}
