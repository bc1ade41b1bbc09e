#![no_main]

use legwork_fuzz::parsers::OBJ;

libfuzzer_sys::fuzz_target!(init: legwork_fuzz::seed(&OBJ), |bytes: &[u8]| {
    (OBJ.feed)(bytes);
});
