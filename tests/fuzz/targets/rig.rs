#![no_main]

use legwork_fuzz::parsers::RIG;

libfuzzer_sys::fuzz_target!(init: legwork_fuzz::seed(&RIG), |bytes: &[u8]| {
    (RIG.feed)(bytes);
});
