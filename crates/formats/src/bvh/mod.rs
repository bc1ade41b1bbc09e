//! Biovision Hierarchy: a skeleton, then one row of numbers per frame.

mod hierarchy;
mod lost;
mod motion;
mod write;

use legwork_model::Model;
use legwork_skeleton::Skeleton;

pub use self::write::{is_written_bvh, write_bvh};
use crate::error::{Error, Result};
use crate::source::Source;
use crate::text::{self, Numbers, Words};

pub(crate) fn read(bytes: &[u8], source: &Source) -> Result<Model> {
    let text = text::decode(bytes);
    let (mut words, numbers) = (Words::new(&text), Numbers::new(source));
    let hierarchy = hierarchy::read(&mut words, &numbers)?;
    text::check_names(hierarchy.joints.iter().map(|joint| &joint.name), source);
    let clip = motion::read(&mut words, &numbers, &hierarchy, source)?;
    let mut model = Model::new(Skeleton::new(hierarchy.joints).map_err(Error::new)?);
    model.is_bone = hierarchy.is_bone;
    model.clips.extend(clip);
    Ok(model)
}
