#![doc = include_str!("../README.md")]

mod actor;
mod bodies;
mod clips;
mod convert;
mod figure;
#[cfg(feature = "gizmos")]
mod gizmos;
mod host;
mod jobs;
mod level;
mod messages;
mod orders;
mod puppet;
mod scene;
mod sim;

use bevy::prelude::*;

pub use actor::Actor;
pub use bodies::Bodies;
pub use clips::{Clips, Moves, Play, Repeat};
#[cfg(feature = "gizmos")]
pub use gizmos::{LegworkGizmoPlugin, LegworkGizmos};
pub use legwork_autorig::BodyPlan;
pub use legwork_gait::GaitSettings;
pub use legwork_ragdoll::Physicalize;
pub use legwork_stage::{self as stage, MoverKind, Order, Status};
pub use level::Level;
pub use messages::{Arrived, Blocked, Footfall, Happened, Refused};
pub use orders::{Go, OrderCommands, Steer, Way};
pub use puppet::Puppet;
pub use scene::{CurrentScene, LegworkScene};
pub use sim::Legwork;

/// What most games use.
pub mod prelude {
    pub use crate::{
        Actor, Arrived, Blocked, Bodies, BodyPlan, Clips, CurrentScene, Footfall, Go, Legwork, LegworkPlugin,
        LegworkSystems, Level, MoverKind, Moves, Order, OrderCommands, Play, Puppet, Refused, Repeat, Steer,
    };
    #[cfg(feature = "gizmos")]
    pub use crate::{LegworkGizmoPlugin, LegworkGizmos};
}

/// Steps [`Actor`]s over the [`Level`], and poses their joints. Add it after `DefaultPlugins`.
#[derive(Clone, Debug)]
pub struct LegworkPlugin {
    /// Whether actors are drawn between their last two steps, which is smooth at any frame rate and up to one step
    /// late. If not, they are drawn as the last step left them. Default true.
    pub interpolate: bool,
}

impl Default for LegworkPlugin {
    fn default() -> Self {
        Self { interpolate: true }
    }
}

/// Where the plugin's systems run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LegworkSystems {
    /// In `FixedPostUpdate`: takes in the level, the actors and their orders, steps, and writes the messages.
    Step,
    /// In `RunFixedMainLoop`, after the fixed steps and so before `Update`: writes the transforms of actors and joints.
    Pose,
}

impl Plugin for LegworkPlugin {
    fn build(&self, app: &mut App) {
        let step = (
            scene::change_scene,
            level::follow_level,
            (actor::note_changes, actor::cast).chain(),
            orders::give_orders,
            sim::step,
            scene::show_parts,
        );
        app.insert_resource(Legwork::new(self.interpolate))
            .init_resource::<actor::Figures>()
            .init_resource::<bodies::Embedded>()
            .init_resource::<clips::Routines>()
            .init_resource::<scene::Showing>()
            .init_asset::<Clips>()
            .init_asset::<LegworkScene>()
            .init_asset_loader::<clips::ClipsLoader>()
            .init_asset_loader::<scene::SceneLoader>()
            .add_message::<Footfall>()
            .add_message::<Arrived>()
            .add_message::<Blocked>()
            .add_message::<Refused>()
            .add_message::<Happened>()
            .add_observer(actor::note_instance)
            .add_observer(actor::dismiss)
            .add_observer(sim::remove_member)
            .add_systems(FixedPostUpdate, step.chain().in_set(LegworkSystems::Step))
            .add_systems(
                RunFixedMainLoop,
                (puppet::place_actors, puppet::pose_joints, puppet::pose_shapes)
                    .in_set(LegworkSystems::Pose)
                    .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
            )
            .add_systems(Last, bodies::forget_unused);
    }
}
