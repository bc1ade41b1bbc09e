#![no_main]

use legwork_fuzz::parsers::KEYS;

libfuzzer_sys::fuzz_target!(init: legwork_fuzz::seed(&KEYS), |bytes: &[u8]| {
    (KEYS.feed)(bytes);
});
