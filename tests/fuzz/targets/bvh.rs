#![no_main]

use legwork_fuzz::parsers::BVH;

libfuzzer_sys::fuzz_target!(init: legwork_fuzz::seed(&BVH), |bytes: &[u8]| {
    (BVH.feed)(bytes);
});
