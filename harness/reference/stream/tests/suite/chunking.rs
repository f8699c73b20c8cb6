use dil_stream::Chunking;

fn cut<'a>(how: &str, source: &'a str) -> Vec<&'a [u8]> {
    how.parse::<Chunking>().unwrap().cut(source)
}

#[test]
fn fixed_sizes_count_code_points() {
    assert_eq!(cut("2", "a茶🍵bc"), ["a茶", "🍵b", "c"].map(str::as_bytes));
    assert!(cut("2", "").is_empty());
}

#[test]
fn random_cuts_follow_their_seed_and_lose_nothing() {
    let source = "茶 is tea. ".repeat(100);
    assert_eq!(cut("random:7", &source), cut("random:7", &source));
    assert_ne!(cut("random:7", &source), cut("random:8", &source));
    assert_eq!(cut("random", &source).concat(), source.as_bytes());
    assert!(cut("random", &source).iter().any(|piece| str::from_utf8(piece).is_err()));
}

#[test]
fn other_spellings_are_refused() {
    for text in ["0", "-1", "", "random:", "random:x", "words"] {
        assert!(text.parse::<Chunking>().is_err(), "{text}");
    }
}

#[cfg(feature = "tokens")]
#[test]
fn tokens_are_those_of_o200k() {
    assert_eq!(cut("token", "Hello world"), ["Hello", " world"].map(str::as_bytes));
    assert!(cut("token", "🫖").iter().any(|piece| str::from_utf8(piece).is_err()));

    let long = "<text size=\"sm\">Tea's ready, 茶 too.</text>\n  <divider/>\n".repeat(1300);
    let vocabulary = tiktoken_rs::o200k_base_singleton();
    let whole: Vec<_> = vocabulary
        .encode_ordinary(&long)
        .iter()
        .map(|&token| vocabulary.decode_bytes(&[token]).unwrap())
        .collect();
    assert_eq!(cut("token", &long), whole, "tokenising in stretches changes no token");
}
