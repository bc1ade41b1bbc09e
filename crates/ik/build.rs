//! Tells the lanes whether they are being optimised.
//!
//! Their arithmetic must be inlined to take on a kernel's instruction set. But with no optimiser, inlined
//! temporaries never share a stack slot, and one kernel's frame is megabytes: more than a thread has.
//! `debug_assertions` cannot stand in for this, since games optimise their dependencies and leave it on.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(optimised)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level != "0") {
        println!("cargo::rustc-cfg=optimised");
    }
}
