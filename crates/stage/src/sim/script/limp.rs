//! From a scene's `ragdoll` table to an order to go limp.

use glam::{DVec3, Vec3};
use legwork_ragdoll::Physicalize;
use legwork_scene::{self as scene, Located};
use legwork_skeleton::Rig;

use crate::error::{Error, Result};
use crate::load::Role;

pub(super) fn physicalize(keys: &scene::Ragdoll, role: &Role) -> Result<Physicalize> {
    let parts = role.body_parts();
    let (rig, mut order) = (parts.rig(), Physicalize::default());
    for name in keys.limbs.iter().flatten() {
        let node = node_named(name, rig)?;
        let chains = rig.chains().iter().filter(|chain| chain.node == node);
        let mut joints = chains.flat_map(|chain| &chain.joints);
        if !joints.any(|&joint| parts.parts().iter().any(|part| part.joint() == joint)) {
            let help = "set `physical = true` for its joints in the rig file";
            let cause = format_args!("`{}` has no physical part", name.value);
            return Err(Error::new(cause).with_help(help).at(&name.span));
        }
        order.nodes.push(node);
    }
    order.impulse = keys.impulse.map_or(Vec3::ZERO, |impulse| DVec3::from(impulse).as_vec3());
    order.struck = keys.struck.as_ref().map(|name| node_named(name, rig)).transpose()?;
    (order.strength, order.hold) = (keys.strength as f32, keys.hold.unwrap_or(keys.strength) as f32);
    Ok(order)
}

/// The legs that hang slack from a body that stays on its feet.
pub(super) fn slack_legs(order: &Physicalize, rig: &Rig) -> Vec<usize> {
    let is_taken = |node: usize| {
        std::iter::successors(Some(node), |&node| rig.nodes()[node].parent)
            .any(|it| order.nodes.contains(&it))
    };
    let stays_up = !order.is_driven() && !is_taken(rig.chains()[0].node);
    (0..rig.legs().len()).filter(|&leg| stays_up && is_taken(rig.legs()[leg].node)).collect()
}

fn node_named(name: &Located<String>, rig: &Rig) -> Result<usize> {
    let names = || rig.nodes().iter().map(|node| &node.name);
    names().position(|known| *known == name.value).ok_or_else(|| {
        let known: Vec<_> = names().map(|name| format!("`{name}`")).collect();
        Error::new(format_args!("the character has no `{}`", name.value))
            .with_help(format!("it has {}", known.join(", ")))
            .at(&name.span)
    })
}
