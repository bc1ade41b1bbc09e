//! Joins the images that FBX keeps apart into those of glTF: alpha goes with the colour, and roughness and metal
//! are the green and blue of one image.

use legwork_model::Image;

use crate::error::{Result, fail};
use crate::image::{allow, to_png};
use crate::pixels::Pixels;
use crate::source::Source;

/// A map's own alpha counts if it has any that is not opaque, and else its brightness does.
pub(super) fn with_alpha(colour: Option<&Image>, alpha: &Image, source: &Source) -> Result<Image> {
    let (colour, alpha) = (pixels(colour, source)?, pixels(Some(alpha), source)?);
    let channel = if alpha.all().any(|pixel| pixel[3] < u8::MAX) { 3 } else { 1 };
    join([&colour, &alpha], source, |[[red, green, blue, _], map]| [red, green, blue, map[channel]])
}

/// A gloss map is bright where the surface is smooth. A map that is absent is white, which leaves its factor as it is.
pub(super) fn metal_and_roughness(
    maps: [Option<&Image>; 2],
    is_gloss: bool,
    source: &Source,
) -> Result<Image> {
    let (metal, rough) = (pixels(maps[0], source)?, pixels(maps[1], source)?);
    let flip = if is_gloss && maps[1].is_some() { u8::MAX } else { 0 };
    // One image for both has been packed already, as glTF and Unreal pack theirs.
    let metal_channel = if maps[0] == maps[1] { 2 } else { 1 };
    join([&metal, &rough], source, |[metal, rough]| [u8::MAX, rough[1] ^ flip, metal[metal_channel], u8::MAX])
}

/// 3ds Max and Maya put normal maps and heights in one slot. Normals mostly point outwards, which is blue.
pub(super) fn as_normal_map(image: Image, source: &Source) -> Result<Image> {
    let map = pixels(Some(&image), source)?;
    let blue = map.all().filter(|&[red, green, blue, _]| blue > red.max(green));
    if 2 * blue.count() <= map.size[0] * map.size[1] {
        fail!("glTF has no maps of height; bake it to a normal map");
    }
    Ok(image)
}

/// A PNG as large as the larger of `parts`.
fn join(parts: [&Pixels; 2], source: &Source, mix: impl Fn([[u8; 4]; 2]) -> [u8; 4]) -> Result<Image> {
    let size @ [width, height] =
        allow([0, 1].map(|axis| parts[0].size[axis].max(parts[1].size[axis])), source)?;
    let mut data = Vec::with_capacity(width * height);
    for y in 0..height {
        let [first, second] = parts.map(|part| part.row(y, size));
        data.extend(first.zip(second).map(|pair| mix(pair.into())));
    }
    to_png(size, data.as_flattened(), source)
}

/// One white pixel for no image.
fn pixels(image: Option<&Image>, source: &Source) -> Result<Pixels> {
    image.map_or(Ok(Pixels::white()), |image| Pixels::decode(&image.bytes, |size| allow(size, source)))
}
