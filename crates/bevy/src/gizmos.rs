//! Rigs, footholds and paths, drawn with Bevy's gizmos.

use bevy::color::palettes::tailwind::{AMBER_400, GREEN_400, SKY_400};
use bevy::prelude::*;
use legwork_stage::Status;

use crate::convert::{Origin, to_bevy};
use crate::{Legwork, Puppet};

/// The radius of a foothold's mark, in leg lengths.
const MARK: f32 = 0.06;

/// Draws what [`LegworkGizmos`] asks for.
#[derive(Clone, Copy, Debug, Default)]
pub struct LegworkGizmoPlugin;

impl Plugin for LegworkGizmoPlugin {
    fn build(&self, app: &mut App) {
        // In front of everything, since bones are inside their skin.
        let config = GizmoConfig { depth_bias: -1.0, ..default() };
        app.insert_gizmo_config(LegworkGizmos::default(), config)
            .add_systems(PostUpdate, draw.after(TransformSystems::Propagate));
    }
}

/// The plugin's group in Bevy's `GizmoConfigStore`. All are on by default.
#[derive(GizmoConfigGroup, Reflect, Clone, Debug)]
#[reflect(Default)]
pub struct LegworkGizmos {
    /// The bones of each chain of a rig, in amber.
    pub rigs: bool,
    /// A mark under each planted foot, in green.
    pub footholds: bool,
    /// The way that each actor last planned, in blue.
    pub paths: bool,
    /// The one actor to draw them for. By default, all.
    pub only: Option<Entity>,
}

impl Default for LegworkGizmos {
    fn default() -> Self {
        Self { rigs: true, footholds: true, paths: true, only: None }
    }
}

fn draw(
    mut gizmos: Gizmos<LegworkGizmos>,
    legwork: Res<Legwork>,
    puppets: Query<(Entity, &Puppet, &GlobalTransform)>,
    joints: Query<&GlobalTransform>,
) {
    let Some(stage) = legwork.stage().filter(|_| gizmos.config.enabled) else { return };
    let (origin, wanted) = (Origin::of(stage), gizmos.config_ext.clone());
    for (_, puppet, place) in puppets.iter().filter(|it| wanted.only.is_none_or(|only| only == it.0)) {
        let Some(member) = stage.actor(puppet.id()).filter(|member| member.is_present()) else { continue };
        let rig = &member.character().rig;
        for (index, chain) in rig.chains().iter().enumerate().filter(|_| wanted.rigs) {
            let drawn = chain.joints.iter().filter_map(|&joint| joints.get(puppet.joint(joint)?).ok());
            // A leg's last bone ends at its sole, where there is no joint.
            let sole = rig.legs().iter().find(|leg| leg.chain == index).and_then(|leg| {
                let last = *chain.joints.last()?;
                let own = rig.skeleton().rest_matrices()[last].inverse().transform_point3(leg.foot.contact);
                Some(joints.get(puppet.joint(last)?).ok()?.transform_point(to_bevy(own) / puppet.figure.unit))
            });
            gizmos.linestrip(drawn.map(GlobalTransform::translation).chain(sole), AMBER_400);
        }
        let flat = Quat::from_rotation_arc(Vec3::Z, *place.up());
        for (index, leg) in rig.legs().iter().enumerate().filter(|_| wanted.footholds) {
            if let Some(foot) = member.foot(index).filter(|_| member.planted()[index]) {
                let mark = Isometry3d::new(origin.in_world(foot), flat);
                gizmos.circle(mark, MARK * leg.length, GREEN_400).resolution(12);
            }
        }
        if wanted.paths && member.status() == Status::Moving {
            gizmos.linestrip(member.path().into_iter().map(|point| origin.in_world(point)), SKY_400);
        }
    }
}
