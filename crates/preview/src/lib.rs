//! Pictures of animated bodies, drawn with no GPU.
//!
//! A [`Take`] is one actor's performance. A [`Studio`] holds a level and draws takes in it: a
//! [contact sheet](Studio::contact_sheet) of a whole run, a [single frame](Studio::frame) or a
//! [filmstrip](Studio::filmstrip). It plans a [camera move](Studio::crane) for a [`Gif`], and shows
//! [how a pose has changed](Studio::changes). Whatever would hide the actor is cut away, without trusting
//! the level's winding. The same input gives the same pixels on every machine.
//!
//! ```
//! use legwork_autorig::{BodyPlan, build_body};
//! use legwork_preview::{Moment, Shot, Studio, Take};
//! use legwork_skeleton::{Frame, Pose};
//!
//! let spider = build_body(&BodyPlan::default())?;
//! let at_rest = |_frame| Moment::new(Frame::IDENTITY, Pose::rest(spider.rig.skeleton()));
//! let take = Take::new("spider", &spider.model, &spider.rig, 1, at_rest);
//!
//! // With no triangles, the studio has a floor at y = 0.
//! let picture = Studio::new([]).frame(&[take], 0, &Shot::default());
//! assert!(picture.to_png().starts_with(b"\x89PNG"));
//! # Ok::<(), legwork_autorig::BuildError>(())
//! ```

mod camera;
mod change;
mod crane;
mod cutaway;
mod figure;
mod font;
mod footfalls;
mod gif;
mod level;
mod marks;
mod picture;
mod raster;
mod render;
mod shading;
mod shadow;
mod sheet;
mod studio;
mod take;
mod texture;
mod theme;
mod view;

pub use camera::{Camera, Shot};
pub use change::Change;
pub use crane::CraneSettings;
pub use gif::Gif;
pub use picture::Picture;
pub use sheet::{SheetSettings, contact_sheet};
pub use studio::Studio;
pub use take::{Look, Moment, Take};
pub use texture::decode_texture;
