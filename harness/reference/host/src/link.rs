//! Which URLs may stand in a page.

use url::{ParseError, Url};

/// The normal form of an http or https URL. A bare `example.com` gets https, and an email address is none.
pub(crate) fn web(text: &str) -> Option<String> {
    let url = match Url::parse(text) {
        Ok(url) => url,
        Err(ParseError::RelativeUrlWithoutBase) => {
            let text = text.trim();
            let host = text.split(['/', '?', '#']).next()?;
            let is_domain =
                host.contains('.') && !host.contains('@') && host.split('.').all(|label| !label.is_empty());
            Url::parse(&format!("https://{text}")).ok().filter(|_| is_domain)?
        }
        Err(_) => return None,
    };
    matches!(url.scheme(), "http" | "https").then(|| url.into())
}

/// The host of a URL that [`web`] gave, without `www.`.
pub(crate) fn site(url: &str) -> String {
    let url = Url::parse(url).ok();
    let host = url.as_ref().and_then(Url::host_str).unwrap_or_default();
    host.strip_prefix("www.").unwrap_or(host).to_owned()
}

/// An image's URL if it needs no request, or if requests are allowed. An image runs no script, even if it is SVG.
pub(crate) fn image(text: &str, remote: bool) -> Option<String> {
    match Url::parse(text).ok()? {
        url if url.scheme() == "data" && url.path().starts_with("image/") => Some(url.into()),
        _ => web(text).filter(|_| remote),
    }
}

/// The id of a YouTube video, if it is one.
pub(crate) fn video_id(text: &str) -> Option<&str> {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)).then_some(text)
}
