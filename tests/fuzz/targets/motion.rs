#![no_main]

use legwork_fuzz::parsers::MOTION;

libfuzzer_sys::fuzz_target!(init: legwork_fuzz::seed(&MOTION), |bytes: &[u8]| {
    (MOTION.feed)(bytes);
});
