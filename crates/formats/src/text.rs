//! Words and numbers of the text formats, with their places.

use std::borrow::Cow;
use std::cell::Cell;
use std::char::REPLACEMENT_CHARACTER as UNKNOWN;

use encoding_rs::UTF_8;

use crate::Location;
use crate::error::{Result, fail};
use crate::source::Source;

/// The longest part of a word that a message quotes.
const QUOTED_CHARACTERS: usize = 40;

/// A file's bytes as text: UTF-8, or UTF-16 with a byte-order mark. The mark is dropped.
///
/// # Errors
/// If some bytes are no text in that encoding. The cause names the line.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, encoding, is_damaged) = UTF_8.decode(bytes);
    if is_damaged {
        let line = 1 + text.chars().take_while(|&letter| letter != UNKNOWN).filter(|&c| c == '\n').count();
        fail!("line {line} is not {} text", encoding.name());
    }
    Ok(text)
}

/// As [`decode_text`], for the formats that state no encoding: bytes that are no text become U+FFFD, since
/// only names and comments hold them. Lines end in `\n`, and zeros, which are padding, are dropped. A clean
/// file is not copied.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (mut text, ..) = UTF_8.decode(bytes);
    for (untidy, tidy) in [("\0", ""), ("\r\n", "\n"), ("\r", "\n")] {
        if text.contains(untidy) {
            text = text.replace(untidy, tidy).into();
        }
    }
    text
}

/// Warns of the first of `names` that [`decode`] could not spell.
pub(crate) fn check_names<'a>(names: impl IntoIterator<Item = &'a String>, source: &Source) {
    if let Some(name) = names.into_iter().find(|name| name.contains(UNKNOWN)) {
        let name = quoted(name);
        source.warn(format_args!(
            "names such as {name} lose letters that are not UTF-8; save the file as UTF-8"
        ));
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Word<'a> {
    pub text: &'a str,
    pub at: Location,
}

impl Word<'_> {
    pub fn is(self, keyword: &str) -> bool {
        self.text.eq_ignore_ascii_case(keyword)
    }

    pub fn quoted(self) -> String {
        quoted(self.text)
    }
}

/// Short and printable, whatever the file held.
fn quoted(text: &str) -> String {
    let shown = text.chars().take(QUOTED_CHARACTERS);
    format!("`{}`", shown.map(|letter| if letter.is_control() { '?' } else { letter }).collect::<String>())
}

/// The words of a text. A brace is a word of its own.
#[derive(Clone)]
pub(crate) struct Words<'a> {
    rest: &'a str,
    at: Location,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, at: Location { line: 1, column: 1 } }
    }

    pub fn location(&self) -> Location {
        self.at
    }

    /// How many of the lines that are left hold something.
    pub fn lines_left(&self) -> usize {
        self.rest.lines().filter(|line| !line.chars().all(is_blank)).count()
    }

    pub fn peek(&self) -> Option<Word<'a>> {
        self.clone().next()
    }

    /// The next word, unless the line ends first.
    pub fn next_on_line(&mut self) -> Option<Word<'a>> {
        self.advance(|letter| is_blank(letter) && letter != '\n');
        let at = self.at;
        let text = match self.rest.split_at_checked(1) {
            Some((brace @ ("{" | "}"), rest)) => {
                (self.rest, self.at.column) = (rest, at.column + 1);
                brace
            }
            _ => self.advance(|letter| !is_blank(letter) && letter != '{' && letter != '}'),
        };
        (!text.is_empty()).then_some(Word { text, at })
    }

    /// What is left of the line before `stop`, trimmed.
    pub fn line_until(&mut self, stop: char) -> &'a str {
        self.advance(|letter| letter != '\n' && letter != stop).trim()
    }

    fn advance(&mut self, takes: impl Fn(char) -> bool) -> &'a str {
        let mut length = 0;
        for letter in self.rest.chars().take_while(|&letter| takes(letter)) {
            length += letter.len_utf8();
            self.at.column += 1;
            if letter == '\n' {
                self.at = Location { line: self.at.line + 1, column: 1 };
            }
        }
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = Word<'a>;

    fn next(&mut self) -> Option<Word<'a>> {
        self.advance(is_blank);
        self.next_on_line()
    }
}

/// Old tools end a file with Ctrl-Z. Joining files leaves byte order marks inside.
fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\x1a' | '\u{feff}' | '\u{200b}')
}

/// Reads numbers, and warns of the first with a decimal comma.
pub(crate) struct Numbers<'a> {
    source: &'a Source<'a>,
    warned: Cell<bool>,
}

impl<'a> Numbers<'a> {
    pub fn new(source: &'a Source<'a>) -> Self {
        Self { source, warned: Cell::new(false) }
    }

    /// A number that is finite even as an `f32`.
    pub fn read(&self, word: Word) -> Result<f64> {
        let value = word.text.parse::<f64>().or_else(|_| {
            word.text.replacen(',', ".", 1).parse().inspect(|value| {
                if !self.warned.replace(true) {
                    let message =
                        format!("{} is read as {value}, and any later comma likewise", word.quoted());
                    self.source.warn_at(word.at, message);
                }
            })
        });
        match value {
            Ok(value) if (value as f32).is_finite() => Ok(value),
            Ok(_) => fail!(at word.at; "{} is not a finite number", word.quoted()),
            Err(_) => fail!(at word.at; "{} is not a number", word.quoted()),
        }
    }
}
