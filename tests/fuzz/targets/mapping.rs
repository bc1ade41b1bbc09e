#![no_main]

use legwork_fuzz::parsers::MAPPING;

libfuzzer_sys::fuzz_target!(init: legwork_fuzz::seed(&MAPPING), |bytes: &[u8]| {
    (MAPPING.feed)(bytes);
});
