//! Reads probes.txt, for the test and for the program that records V8's answers.

/// One expression, for one language tag.
pub struct Probe {
    pub zone: &'static str,
    pub locale: &'static str,
    pub inputs: &'static str,
    pub expression: &'static str,
    /// The inputs, from 0, for which the result is known not to be V8's.
    pub differs_at: Vec<usize>,
}

impl Probe {
    /// An expression that any engine can run. It gives one line: JSON with a result for each input, where an
    /// error is its name after `!`.
    pub fn script(&self) -> String {
        let Self { locale, inputs, expression, .. } = self;
        format!(
            r#"JSON.stringify(({inputs}).map(x => {{ const l = "{locale}"; try {{ return {expression}; }} catch (error) {{ return "!" + error.name; }} }}))"#
        )
    }
}

/// Every probe, in the order of the file and of v8.txt's lines.
pub fn all() -> Vec<Probe> {
    let (mut zone, mut locales, mut inputs) = ("UTC", "", "");
    let mut probes = Vec::new();
    let mut lines = include_str!("probes.txt").lines().peekable();
    while let Some(line) = lines.next() {
        match line.split_once(' ').unwrap_or((line, "")) {
            ("" | "#", _) => {}
            ("@zone", rest) => zone = rest,
            ("@locales", rest) => locales = rest,
            ("@inputs", rest) => inputs = rest,
            _ => {
                let marks: Vec<_> =
                    std::iter::from_fn(|| lines.next_if(|next| next.starts_with("  differs "))).collect();
                let differs_at = |locale| {
                    let indexes =
                        marks.iter().find_map(|mark| mark.strip_prefix(&format!("  differs {locale}:")));
                    indexes
                        .unwrap_or_default()
                        .split_whitespace()
                        .map(|index| index.parse().unwrap())
                        .collect()
                };
                probes.extend(locales.split(' ').map(|locale| Probe {
                    zone,
                    locale,
                    inputs,
                    expression: line,
                    differs_at: differs_at(locale),
                }));
            }
        }
    }
    probes
}
