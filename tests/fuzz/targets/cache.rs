#![no_main]

use legwork_fuzz::parsers::CACHE;

libfuzzer_sys::fuzz_target!(init: legwork_fuzz::seed(&CACHE), |bytes: &[u8]| {
    (CACHE.feed)(bytes);
});
