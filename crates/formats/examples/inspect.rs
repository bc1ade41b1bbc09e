//! Prints what model files hold: `cargo run -p legwork-formats --example inspect FILE...`

use glam::Vec3;
use legwork_formats::{Disk, load_model};

fn main() {
    for path in std::env::args().skip(1) {
        let loaded = match load_model(&path, &Disk) {
            Ok(loaded) => loaded,
            Err(error) => {
                eprintln!("error: {error}");
                continue;
            }
        };
        loaded.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        let model = loaded.value;
        let parts = model.posed(model.skeleton.rest_matrices());
        let triangles: usize = parts.iter().map(|part| part.primitive.triangles.len()).sum();
        let bones = model.is_bone.iter().filter(|&&is_bone| is_bone).count();
        println!("{path}: {} joints, {bones} bones, {triangles} triangles", model.skeleton.len());
        let points = || parts.iter().flat_map(|part| &part.positions).copied();
        if let Some((least, most)) = points().reduce(Vec3::min).zip(points().reduce(Vec3::max)) {
            println!("  from {least:.3} to {most:.3}, with {} images", model.images.len());
        }
        for clip in &model.clips {
            println!("  clip `{}`: {} frames at {} a second", clip.name, clip.frame_count(), clip.rate);
        }
    }
}
