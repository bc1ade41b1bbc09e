#![no_main]

use legwork_fuzz::parsers::DRACO;

libfuzzer_sys::fuzz_target!(init: legwork_fuzz::seed(&DRACO), |bytes: &[u8]| {
    (DRACO.feed)(bytes);
});
