//! Vertex colours as a texture. FBX holds them, but no material of its own shows them, so a built body would be white.

use glam::{DVec4, Vec2, Vec4};
use legwork_model::TextureWrap;

use crate::Picture;
use crate::image::{encode_png, encoded};
use crate::puppet::{Look, Map, Surface};

/// The look of each patch, and texture coordinates for each corner if those need new ones. A surface that has its own
/// keeps them, and gets the mean of its colours.
pub(super) fn dress(surface: &Surface, looks: &[Look]) -> (Vec<Look>, Option<Vec<Vec2>>) {
    let varies = surface.colours.iter().any(|colour| *colour != surface.colours[0]);
    let (map, uvs) = (varies && surface.uv_sets.is_empty()).then(|| swatches(surface)).flatten().unzip();
    let looks = surface.patches.iter().map(|patch| {
        let mut look = looks[patch.look].clone();
        if look.is_painted && map.is_some() {
            look.colour_map.clone_from(&map);
        } else if look.is_painted {
            let colours = surface.colours[patch.points.clone()].iter().map(|&it| Vec4::from(it).as_dvec4());
            let mean = colours.sum::<DVec4>() / patch.points.len() as f64;
            look.colour = (Vec4::from(look.colour) * mean.as_vec4().with_w(1.0)).into();
        }
        look
    });
    (looks.collect(), uvs)
}

/// Two pixels by two for each triangle, with its corners at the centres of three, so that filtering blends them.
fn swatches(surface: &Surface) -> Option<(Map, Vec<Vec2>)> {
    let across = (surface.triangles.len().isqrt() + 1).next_power_of_two();
    let (side, mut uvs) = (2 * across, Vec::new());
    let mut pixels = vec![[0, 0, 0, u8::MAX]; side * side];
    for (index, corners) in surface.triangles.iter().enumerate() {
        let [a, b, c] = corners.map(|corner| Vec4::from(surface.colours[corner as usize]));
        let places = [(0, 0), (1, 0), (0, 1), (1, 1)]
            .map(|(x, y)| (2 * (index % across) + x, 2 * (index / across) + y));
        for ((x, y), colour) in places.into_iter().zip([a, b, c, b + c - a]) {
            let shades = colour.truncate().to_array().map(|part| (255.0 * encoded(part)).round() as u8);
            pixels[y * side + x][..3].copy_from_slice(&shades);
        }
        // Rows go down, and v goes up.
        uvs.extend(
            places[..3]
                .iter()
                .map(|&(x, y)| Vec2::new(x as f32 + 0.5, (side - y) as f32 - 0.5) / side as f32),
        );
    }
    let picture = Picture::new("paint", encode_png([side; 2], pixels.as_flattened()).ok()?.into());
    Some((Map { picture, wrap: [TextureWrap::Clamp; 2], uv_set: 0 }, uvs))
}
