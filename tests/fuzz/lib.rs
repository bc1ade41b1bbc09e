//! What the fuzz targets share. docs/contributing.md says how to run them.

pub mod parsers;

use std::fs;
use std::path::Path;

use parsers::Parser;

/// The snapshot parser's source is compiled here again, which spares the fuzzer the rest of the stage.
#[path = "../../crates/stage/src/snapshot"]
#[allow(dead_code, unused_imports)]
mod snapshot {
    pub mod compare;
    mod data;
    mod text;

    pub(crate) use data::*;
    pub(crate) use text::quoted;
}

pub const SNAPSHOT: Parser = Parser {
    name: "snapshot",
    sample: || include_bytes!("../samples/snapshots/bow.snap").into(),
    feed: |bytes| {
        let read = snapshot::Snapshot::parse(&String::from_utf8_lossy(bytes));
        read.map(|read| (snapshot::compare::compare(&read, &read).is_close(), read.to_text())).is_ok()
    },
};

/// Puts a parser's sample in its corpus, before the fuzzer reads that.
pub fn seed(parser: &Parser) {
    let (corpus, sample) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(parser.name), (parser.sample)());
    assert!((parser.feed)(&sample), "the sample of {} is refused", parser.name);
    fs::create_dir_all(&corpus).and_then(|()| fs::write(corpus.join("sample"), sample)).unwrap();
}
