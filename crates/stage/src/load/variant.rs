//! The few sizes that the members of a crowd come in. Those of one size share a rig, and are solved together.

use std::collections::BTreeMap;
use std::sync::Arc;

use legwork_actor::Routine;
use legwork_motion::Motion;
use legwork_scene::{Actor, Scene};

use super::{Role, routine};
use crate::error::{Error, Result};
use crate::host::Host;

/// The eye does not tell more sizes apart, and each costs a copy of the mesh.
const MOST_VARIANTS: usize = 7;
/// The share by which a `personality` of 1 lengthens or shortens the stride of clips.
const STRIDE_VARIETY: f64 = 0.2;

/// One size of an entry's character, with what it plays.
#[derive(Clone)]
pub(crate) struct Variant {
    pub role: Arc<Role>,
    pub routine: Option<Arc<Routine>>,
    /// What it plays from each of the entry's later orders.
    pub later: Vec<Option<Arc<Routine>>>,
}

/// From the smallest to the largest. An entry that does not vary has one, which is `usual`.
pub(super) fn load_variants(
    scene: &Scene,
    entry: &Actor,
    usual: Variant,
    motions: &BTreeMap<String, Arc<Motion>>,
    host: &dyn Host,
) -> Result<Vec<Variant>> {
    let count = entry.count.unwrap_or(1).min(MOST_VARIANTS);
    let varies = |vary: &&legwork_scene::Vary| {
        vary.size > 0.0 || (vary.personality > 0.0 && entry.layers().next().is_some())
    };
    let Some(vary) = entry.vary.as_ref().filter(varies).filter(|_| count > 1) else { return Ok(vec![usual]) };
    let between_extremes = |step: usize| 2.0 * step as f64 / (count - 1) as f64 - 1.0;
    let variant = |step: usize| {
        let role = match (1.0 + vary.size * between_extremes(step)) as f32 {
            1.0 => usual.role.clone(),
            factor => {
                Arc::new(usual.role.resized(factor).map_err(|error: Error| error.at(&entry.name.span))?)
            }
        };
        // Out of step with the sizes, so that the tallest is not also the longest strider.
        let stride = 1.0 + STRIDE_VARIETY * vary.personality * between_extremes((step + count / 2) % count);
        let (mut entry, mut first) = (entry.clone(), entry.play.clone());
        let later = entry.orders_mut().flat_map(|orders| &mut orders.play);
        let layers = first.iter_mut().chain(later).flatten();
        for layer in layers.filter(|layer| layer.stride.is_some() || layer.mapping.is_none()) {
            layer.stride = Some(layer.stride.unwrap_or(1.0) * stride);
        }
        entry.play = first;
        routine::load_again(scene, &entry, &role, motions, host)
    };
    (0..count).map(variant).collect()
}
