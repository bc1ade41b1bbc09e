#![no_main]

use legwork_fuzz::SNAPSHOT;

libfuzzer_sys::fuzz_target!(init: legwork_fuzz::seed(&SNAPSHOT), |bytes: &[u8]| {
    (SNAPSHOT.feed)(bytes);
});
