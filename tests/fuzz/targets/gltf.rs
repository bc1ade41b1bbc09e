#![no_main]

use legwork_fuzz::parsers::GLTF;

libfuzzer_sys::fuzz_target!(init: legwork_fuzz::seed(&GLTF), |bytes: &[u8]| {
    (GLTF.feed)(bytes);
});
