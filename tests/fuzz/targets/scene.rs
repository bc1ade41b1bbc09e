#![no_main]

use legwork_fuzz::parsers::SCENE;

libfuzzer_sys::fuzz_target!(init: legwork_fuzz::seed(&SCENE), |bytes: &[u8]| {
    (SCENE.feed)(bytes);
});
