#![no_main]

use legwork_fuzz::parsers::MOVES;

libfuzzer_sys::fuzz_target!(init: legwork_fuzz::seed(&MOVES), |bytes: &[u8]| {
    (MOVES.feed)(bytes);
});
