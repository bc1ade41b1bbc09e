#![no_main]

use legwork_fuzz::parsers::NAV;

libfuzzer_sys::fuzz_target!(init: legwork_fuzz::seed(&NAV), |bytes: &[u8]| {
    (NAV.feed)(bytes);
});
