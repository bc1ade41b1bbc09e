//! Converts a model file, with its clips: `cargo run -p legwork-formats --example to_glb IN OUT.glb`

use std::process::ExitCode;

use legwork_formats::{Disk, GlbWriter, load_model};

fn convert(arguments: &[String]) -> Result<(), Box<dyn std::error::Error>> {
    let [input, output] = arguments else { return Err("usage: to_glb IN OUT.glb".into()) };
    let loaded = load_model(input, &Disk)?;
    loaded.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    let mut glb = GlbWriter::new();
    let nodes = glb.add_model(&loaded.value, None);
    for clip in &loaded.value.clips {
        glb.add_clip(&clip.name, clip, &nodes);
    }
    Ok(std::fs::write(output, glb.finish()?)?)
}

fn main() -> ExitCode {
    let outcome = convert(&std::env::args().skip(1).collect::<Vec<_>>());
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::from(2), |()| ExitCode::SUCCESS)
}
