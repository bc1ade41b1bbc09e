//! The `[[shape]]` tables of a mapping file.

use legwork_skeleton::Rig;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::{Mapping, ShapeLink};
use crate::Motion;
use crate::shapes::WEIGHTS;
use crate::text::{Text, TextError, all, both, choices};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WrittenShape {
    name: Spanned<String>,
    group: Option<Spanned<String>>,
    from: Option<Spanned<String>>,
    from_group: Option<String>,
    gain: Option<Spanned<f32>>,
}

impl WrittenShape {
    pub fn gain(&self, text: &Text) -> Result<f32, TextError> {
        Ok(text.number("gain", &self.gain, WEIGHTS)?.unwrap_or(1.0))
    }

    /// The places among the rig's shapes of those that it names.
    fn targets(&self, text: &Text, rig: &Rig) -> Result<Vec<usize>, TextError> {
        let groups: Vec<&str> = rig.shape_groups().iter().map(|group| group.name.as_str()).collect();
        if groups.is_empty() {
            return Err(text.fault(&self.name, "the rig has no blend shapes"));
        }
        if let Some(group) = self.group.as_ref().filter(|group| !groups.contains(&group.get_ref().as_str())) {
            let hint = choices(group.get_ref(), &groups);
            return Err(text.fault(group, format!("the rig has no shape group `{group}`{hint}")));
        }
        let within = (rig.shapes().enumerate()).filter(|(_, (group, _))| {
            self.group.as_ref().is_none_or(|wanted| *wanted.get_ref() == group.name)
        });
        let (places, names): (Vec<usize>, Vec<&str>) =
            within.map(|(place, (_, shape))| (place, shape.name.as_str())).unzip();
        let name = self.name.get_ref().as_str();
        if !names.contains(&name) {
            return Err(
                text.fault(&self.name, format!("the rig has no shape `{name}`{}", choices(name, &names)))
            );
        }
        Ok(places.into_iter().zip(names).filter(|shape| shape.1 == name).map(|shape| shape.0).collect())
    }
}

/// Replaces the automatic links of the shapes that are named. One file serves many motions, and a motion
/// holds only the shapes it moves, so a `from` that it lacks is no fault: that shape rests.
pub(super) fn apply(
    text: &Text,
    written: &[WrittenShape],
    motion: &Motion,
    rig: &Rig,
    mapping: &mut Mapping,
) -> Result<(), TextError> {
    let (mut named, mut links) = (Vec::new(), Vec::new());
    let checked = all(written.iter().map(|entry| both(entry.gain(text), entry.targets(text, rig))))?;
    for (entry, (gain, targets)) in written.iter().zip(checked) {
        for shape in targets {
            let channel = match &entry.from {
                Some(from) => motion.shapes.iter().position(|channel| {
                    channel.name == *from.get_ref()
                        && entry.from_group.as_ref().is_none_or(|group| *group == channel.group)
                }),
                None => mapping.shapes.iter().find(|link| link.shape == shape).map(|link| link.channel),
            };
            links.extend(channel.filter(|_| gain != 0.0).map(|channel| ShapeLink { shape, channel, gain }));
            named.push(shape);
        }
    }
    mapping.shapes.retain(|link| !named.contains(&link.shape));
    mapping.shapes.extend(links);
    mapping.shapes.sort_by_key(|link| link.shape);
    Ok(())
}

/// A table for each link, and one that silences each shape that only its name would link.
pub(super) fn tables(mapping: &Mapping, motion: &Motion, rig: &Rig) -> Vec<String> {
    let quoted = |name: &str| Value::from(name).to_string();
    let is_silenced = |link: &ShapeLink| mapping.shapes.iter().all(|own| own.shape != link.shape);
    let silenced = super::shapes::by_name(motion, rig, false).into_iter().filter(is_silenced);
    let table = |link: ShapeLink| {
        let ((group, shape), channel) = rig.shapes().nth(link.shape).zip(motion.shapes.get(link.channel))?;
        let [name, group, from, from_group] =
            [&shape.name, &group.name, &channel.name, &channel.group].map(|name| quoted(name));
        Some(format!(
            "\n[[shape]]\nname = {name}\ngroup = {group}\nfrom = {from}\nfrom_group = {from_group}\ngain = {}",
            link.gain
        ))
    };
    let links = mapping.shapes.iter().copied().chain(silenced.map(|link| ShapeLink { gain: 0.0, ..link }));
    links.filter_map(table).collect()
}
