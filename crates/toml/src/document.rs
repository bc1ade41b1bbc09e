//! A file's syntax, before any key is checked.

use std::collections::BTreeMap;
use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::{Diagnostic, Faults, Source, Span};

/// The longest file, in bytes. A scene of this size lists some 100,000 boxes.
pub(crate) const LONGEST_FILE: usize = 8 << 20;
/// The most keys, and the most lines. Each can cost the parser most of a kilobyte, as a table or as an error.
pub(crate) const MOST_ENTRIES: usize = 1_000_000;
/// The most commas. An entry of a list costs less than a key, but each can be an error too.
pub(crate) const MOST_COMMAS: usize = 2_000_000;

/// One file as TOML, or as much of it as could be made out.
pub struct Document<'a> {
    pub(crate) source: &'a Source,
    pub(crate) top: Spanned<DeValue<'a>>,
    syntax: Vec<toml::de::Error>,
    is_too_long: bool,
}

impl<'a> Document<'a> {
    /// Goes on past syntax errors. A file that is too long is taken as empty.
    pub fn new(source: &'a Source) -> Self {
        let text = Some(source.text()).filter(|text| {
            let commas = || text.bytes().filter(|&byte| byte == b',').count();
            text.len() <= LONGEST_FILE && entries(text) <= MOST_ENTRIES && commas() <= MOST_COMMAS
        });
        let (top, mut syntax) = DeTable::parse_recoverable(text.unwrap_or_default());
        syntax.sort_by_key(|error| error.span().map(|bytes| bytes.start));
        Self {
            source,
            top: Spanned::new(0..0, DeValue::Table(top.into_inner())),
            syntax,
            is_too_long: text.is_none(),
        }
    }

    /// Whether it is past the limit of size.
    pub fn is_too_long(&self) -> bool {
        self.is_too_long
    }

    /// Where each syntax error is, in order.
    pub fn syntax_errors(&self) -> impl ExactSizeIterator<Item = Span> {
        self.syntax.iter().map(|error| self.source.span(error.span().unwrap_or(0..0)))
    }

    /// Where the value of a top-level key is.
    pub fn find(&self, key: &str) -> Option<Span> {
        self.top.get_ref().get(key).map(|value| self.source.span(value.span()))
    }

    /// Whether a top-level table has this key.
    pub fn has_entry(&self, table: &str, key: &str) -> bool {
        self.top.get_ref().get(table).is_some_and(|entries| entries.get_ref().get(key).is_some())
    }

    /// The keys of a top-level table.
    pub fn keys_of(&self, table: &str) -> impl Iterator<Item = (&str, Span)> {
        let entries = self.top.get_ref().get(table).and_then(|entries| entries.get_ref().as_table());
        let keys = entries.into_iter().flat_map(|entries| entries.keys());
        keys.map(|key| (&**key.get_ref(), self.source.span(key.span())))
    }

    /// The first syntax error of each line, outside the `pardoned` bytes. The rest of a line's follow from its first.
    pub(crate) fn syntax_faults(&self, pardoned: &BTreeMap<usize, usize>) -> Faults {
        let text = self.source.text();
        let is_pardoned = |bytes: &Range<usize>| {
            pardoned.range(..=bytes.start).next_back().is_some_and(|(_, &end)| bytes.start < end)
        };
        let (mut faults, mut next_line) = (Faults::default(), 0);
        for (span, error) in self.syntax_errors().zip(&self.syntax) {
            if span.bytes.start < next_line || is_pardoned(&span.bytes) || faults.is_full() {
                continue;
            }
            let start = text[..span.bytes.start].rfind('\n').map_or(0, |end| end + 1);
            let line = text[start..].lines().next().unwrap_or("");
            next_line = start + line.len() + 1;
            let fault = Diagnostic::new(&span, error.message());
            faults.add(syntax_help(line).into_iter().fold(fault, Diagnostic::with_help));
        }
        faults
    }
}

/// About how many keys or lines it has, whichever is more, without parsing it.
fn entries(text: &str) -> usize {
    // A point between two digits is a number's, and any other parts a key.
    let is_key = |around: &&[u8]| match around {
        [b'0'..=b'9', b'.', b'0'..=b'9'] => false,
        _ => matches!(around[1], b'=' | b'.'),
    };
    text.as_bytes()
        .windows(3)
        .filter(is_key)
        .count()
        .max(text.lines().filter(|line| !line.is_empty()).count())
}

/// The fix for what word processors and other languages' habits do to a line.
fn syntax_help(line: &str) -> Option<&'static str> {
    let line = line.split('#').next().unwrap_or(line);
    let comma_in_number = |around: &[u8]| matches!(around, [b'0'..=b'9', b',', b'0'..=b'9']);
    let bare_point = |around: &[u8]| matches!(around, [b' ' | b'=' | b'[' | b',' | b'-', b'.', b'0'..=b'9']);
    match line {
        _ if line.contains(['“', '”', '‘', '’']) => Some("use straight quotes: \""),
        _ if line.contains(['−', '–', '—']) => Some("use a plain hyphen for a minus sign: -"),
        _ if line.contains('\u{A0}') => Some("this line holds a no-break space; use a plain one"),
        _ if line.trim_start().starts_with("```") => Some("this line came along from Markdown; remove it"),
        _ if line.trim_start().starts_with("//") => Some("a comment starts with #"),
        _ if line.contains(':') && !line.contains('=') => Some("write `key = value`, with an equals sign"),
        _ if line.as_bytes().windows(3).any(bare_point) => Some("write a digit before the point: 0.5"),
        _ if !line.contains('[') && line.as_bytes().windows(3).any(comma_in_number) => {
            Some("decimals take a point, not a comma")
        }
        _ => None,
    }
}
