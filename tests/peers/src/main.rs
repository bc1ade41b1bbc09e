//! Times legwork and its peers on the same work, and prints the ratios. docs/reference/performance.md has the method.

mod bakes;
mod crowds;
mod data;
mod doors;
#[cfg(feature = "fyrox")]
mod fyrox;
mod ik;
mod paths;
mod race;
mod recast;
mod replay;
mod table;
mod troupe;

use std::alloc::System;
use std::process::ExitCode;

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

use data::Data;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Row = fn(&Data) -> Result;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const ROWS: [(&str, Row); 12] = [
    ("replay", replay::plain),
    ("player", replay::corrected),
    ("two-bone", ik::two_bone),
    ("fabrik", ik::fabrik),
    ("walker", crowds::against_detour),
    ("path", paths::in_dungeon),
    ("bake", bakes::of_dungeon),
    ("door", doors::in_dungeon),
    ("entomon", bakes::of_entomons_cube),
    ("scale", crowds::scale),
    ("memory", crowds::memory),
    ("threads", crowds::threads),
];

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(fault) => {
            eprintln!("error: {fault}");
            ExitCode::from(2)
        }
    }
}

fn run() -> Result {
    let usage = format!("usage: legwork-peers DATA [--quick] [{}]...", ROWS.map(|row| row.0).join("|"));
    let (flags, words): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word == "--quick");
    let (folder, chosen) = words.split_first().ok_or(usage.as_str())?;
    if let Some(name) = chosen.iter().find(|name| ROWS.iter().all(|row| row.0 != *name)) {
        return Err(format!("there is no row `{name}`\n{usage}").into());
    }
    let data = Data::new(folder.into(), !flags.is_empty()).map_err(|fault| format!("{fault}\n{usage}"))?;
    table::heading();
    let mut rows = ROWS.iter().filter(|row| chosen.is_empty() || chosen.iter().any(|name| name == row.0));
    rows.try_for_each(|(_, row)| row(&data))
}
