//! The `[[shape]]` tables of a mapping file.

#![allow(const_item_mutation, reason = "schemars applies a rule through `&mut`, and none changes itself")]

use legwork_skeleton::Rig;
use legwork_toml::{Diagnostic, Faults, Located};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Value;

use super::{Mapping, ShapeLink};
use crate::Motion;
use crate::text::WEIGHT;

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "[[shape]]")]
pub(super) struct WrittenShape {
    name: Located<String>,
    group: Option<Located<String>>,
    from: Option<String>,
    from_group: Option<String>,
    #[schemars(transform = WEIGHT, extend("default" = 1))]
    gain: f32,
}

impl WrittenShape {
    /// The places among the rig's shapes of those that it names.
    fn targets(&self, rig: &Rig, faults: &mut Faults) -> Option<Vec<usize>> {
        let groups: Vec<&str> = rig.shape_groups().iter().map(|group| group.name.as_str()).collect();
        if groups.is_empty() {
            faults.add(Diagnostic::new(&self.name.span, "the rig has no blend shapes"));
            return None;
        }
        if let Some(group) = self.group.as_ref().filter(|group| !groups.contains(&group.as_str())) {
            return faults.unknown("the rig has no shape group", group, groups);
        }
        let within = (rig.shapes().enumerate())
            .filter(|(_, (group, _))| self.group.as_ref().is_none_or(|wanted| wanted.value == group.name));
        let (places, names): (Vec<usize>, Vec<&str>) =
            within.map(|(place, (_, shape))| (place, shape.name.as_str())).unzip();
        let name = self.name.as_str();
        if !names.contains(&name) {
            return faults.unknown("the rig has no shape", &self.name, names);
        }
        Some(places.into_iter().zip(names).filter(|shape| shape.1 == name).map(|shape| shape.0).collect())
    }
}

/// Replaces the automatic links of the shapes that are named. One file serves many motions, and a motion
/// holds only the shapes it moves, so a `from` that it lacks is no fault: that shape rests.
pub(super) fn apply(
    written: &[WrittenShape],
    motion: &Motion,
    rig: &Rig,
    mapping: &mut Mapping,
    faults: &mut Faults,
) {
    let (mut named, mut links) = (Vec::new(), Vec::new());
    for entry @ &WrittenShape { gain, .. } in written {
        for shape in entry.targets(rig, faults).unwrap_or_default() {
            let channel = match &entry.from {
                Some(from) => motion.shapes.iter().position(|channel| {
                    channel.name == *from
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
