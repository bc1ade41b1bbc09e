//! `legwork moves`.

use std::path::PathBuf;

use legwork_matching::{Coverage, Gap};
use legwork_stage::files::load_moves;
use legwork_stage::{Error, Result};

use crate::console;
use crate::inputs::Inputs;

/// Tell which takes a character's `moves` would use, and which speeds and turns they lack
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Clips in any format, as for the `moves` key; `*` in a path is any text but a slash
    #[arg(required = true, value_name = "CLIP")]
    clips: Vec<PathBuf>,
    /// From hip to tip, as a scene's `leg_length`, of the body that speeds are given for
    #[arg(long, value_name = "METRES", default_value_t = 1.0)]
    leg_length: f32,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let size = arguments.leg_length;
    if !(0.001..=1000.0).contains(&size) {
        return Err(Error::new("--leg-length must be from 0.001 to 1000 metres"));
    }
    let database = load_moves(&arguments.clips, &Inputs::default())?;
    let Coverage { paces, gaps, .. } = database.coverage();
    let scale = size / database.hip_to_tip();
    let metres = |speeds: [f32; 2]| speeds.map(|speed| (f64::from(speed * scale) * 1e3).round() / 1e3);
    let speeds_of = |gap: &Gap| match *gap {
        Gap::Speeds(speeds) => Some(metres(speeds)),
        Gap::Veer(pace) | Gap::Corner(pace) => Some(metres(paces[pace].speeds)),
        _ => None,
    };
    if arguments.json {
        use serde_json::json;
        let takes = database
            .uses()
            .map(|(name, used)| json!({ "name": name, "used": used.is_used(), "why": used.to_string() }));
        let has = paces.iter().map(|pace| {
            json!({ "speeds": metres(pace.speeds), "steps": pace.steps, "turn": pace.turn.to_degrees().round() })
        });
        let lacks = gaps.iter().map(|gap| json!({ "what": gap.to_string(), "speeds": speeds_of(gap) }));
        let [takes, has, lacks] = [Vec::from_iter(takes), has.collect(), lacks.collect()];
        console::result(format_args!("{:#}", json!({ "takes": takes, "has": has, "lacks": lacks })));
        return Ok(());
    }

    let width = database.uses().map(|(name, _)| name.chars().count()).max().unwrap_or(0).min(60);
    for (name, used) in database.uses() {
        console::result(format_args!(
            "{name:width$}  {}{used}",
            if used.is_used() { "" } else { "left out: " }
        ));
    }
    let range = |[from, to]: [f64; 2]| match [from, to].map(|speed| format!("{speed:.2}")) {
        [from, to] if from == to => format!("{from} m/s"),
        [from, to] => format!("{from} to {to} m/s"),
    };
    console::result(format_args!("\nWith legs of {size} m, and with their mirror images, they have:"));
    for pace in &paces {
        let (speeds, turn) = (range(metres(pace.speeds)), pace.turn.to_degrees());
        console::result(format_args!(
            "  {speeds}: {} steps, which turn by up to {turn:.0} degrees",
            pace.steps
        ));
    }
    console::result(if gaps.is_empty() { "They lack nothing." } else { "They lack:" });
    for gap in &gaps {
        let speeds = speeds_of(gap).map(|speeds| format!(" at {}", range(speeds))).unwrap_or_default();
        console::result(format_args!("  {gap}{speeds}, so {}", gap.makeshift()));
    }
    Ok(())
}
