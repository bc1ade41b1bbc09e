//! Blend shapes keyed by hand.

use glam::Vec3;
use serde::Deserialize;
use toml::Spanned;

use super::TIMES;
use super::curve::Curve;
use crate::ShapeChannel;
use crate::shapes::WEIGHTS;
use crate::text::{Text, TextError, all};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WrittenShape {
    name: Spanned<String>,
    #[serde(default)]
    group: String,
    keys: Vec<WrittenWeight>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenWeight {
    time: Spanned<f32>,
    weight: Option<Spanned<f32>>,
}

impl WrittenShape {
    pub fn times(&self) -> impl Iterator<Item = &Spanned<f32>> {
        self.keys.iter().map(|key| &key.time)
    }
}

/// One checked curve for each shape.
pub(super) fn curves(text: &Text, written: &[WrittenShape]) -> Result<Vec<Curve>, TextError> {
    let curve = |(index, shape): (usize, &WrittenShape)| {
        let name = &shape.name;
        if written[..index].iter().any(|other| (&other.name, &other.group) == (name, &shape.group)) {
            return Err(text.fault(name, format!("`{name}` is keyed twice")));
        }
        let (mut curve, mut before) = (Curve::default(), None);
        for key in &shape.keys {
            let time = text.number("time", &Some(key.time.clone()), TIMES)?.unwrap_or(0.0);
            if before.replace(time).is_some_and(|before| time <= before) {
                return Err(text.fault(&key.time, "each key's `time` must be later than the one before"));
            }
            curve.push(time, Vec3::splat(text.number("weight", &key.weight, WEIGHTS)?.unwrap_or(0.0)));
        }
        if curve.is_empty() { Err(text.fault(name, format!("`{name}` has no keys"))) } else { Ok(curve) }
    };
    all(written.iter().enumerate().map(curve))
}

pub(super) fn channels(written: &[WrittenShape], curves: &[Curve], times: &[f32]) -> Vec<ShapeChannel> {
    let channel = |(shape, curve): (&WrittenShape, &Curve)| ShapeChannel {
        group: shape.group.clone(),
        name: shape.name.get_ref().clone(),
        keeps_to_group: !shape.group.is_empty(),
        weights: times.iter().map(|&time| curve.at(time, Vec3::ZERO).x).collect(),
    };
    written.iter().zip(curves).map(channel).collect()
}
