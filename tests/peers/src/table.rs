//! The results, as a Markdown table.

/// What a ratio should be.
#[derive(Clone, Copy)]
pub enum Target {
    None,
    AtMost(f64),
    AtLeast(f64),
}

/// One measurement.
#[derive(Clone, Copy)]
pub enum Figure {
    Seconds(f64),
    Metres(f64),
    Bytes(f64),
}

impl Figure {
    fn value(self) -> f64 {
        let (Self::Seconds(value) | Self::Metres(value) | Self::Bytes(value)) = self;
        value
    }

    fn text(self) -> String {
        match self {
            Self::Seconds(time) if time < 1e-6 => format!("{:.0} ns", time * 1e9),
            Self::Seconds(time) if time < 1e-3 => format!("{:.2} µs", time * 1e6),
            Self::Seconds(time) => format!("{:.1} ms", time * 1e3),
            Self::Metres(length) => format!("{length:.1} m"),
            Self::Bytes(count) => format!("{count:.0} B"),
        }
    }
}

pub fn heading() {
    println!("| Work | legwork | Against | | Ratio | Target |\n|---|---|---|---|---|---|");
}

pub fn compare(work: &str, ours: Figure, (peer, theirs): (&str, Figure), target: Target) {
    let ratio = ours.value() / theirs.value();
    let verdict = |holds: bool| if holds { "met" } else { "MISSED" };
    let target = match target {
        Target::None => String::new(),
        Target::AtMost(most) => format!("at most {most}: {}", verdict(ratio <= most)),
        Target::AtLeast(least) => format!("at least {least}: {}", verdict(ratio >= least)),
    };
    println!("| {work} | {} | {peer} | {} | {ratio:.3} | {target} |", ours.text(), theirs.text());
}

/// A figure with no peer in this run.
pub fn alone(work: &str, ours: Figure) {
    println!("| {work} | {} | | | | |", ours.text());
}
