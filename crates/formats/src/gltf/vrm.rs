//! VRM's list of a humanoid's joints.

use std::collections::BTreeMap;

use serde_json::Value;

use super::nodes::Nodes;

/// The joints by their VRM names, from a document's `extensions`. An entry that names no node is passed over,
/// as the rig can be found without it.
pub(super) fn humanoid(extensions: &Value, nodes: &Nodes) -> BTreeMap<String, usize> {
    let bones = |extension: &str| &extensions[extension]["humanoid"]["humanBones"];
    // Version 0 has a list of entries. Version 1 and its animations have a table.
    let listed = bones("VRM").as_array().into_iter().flatten();
    let listed = listed.filter_map(|entry| Some((entry["bone"].as_str()?, entry)));
    let tables = ["VRMC_vrm", "VRMC_vrm_animation"].into_iter().filter_map(|name| bones(name).as_object());
    let joint = |entry: &Value| nodes.joint(usize::try_from(entry["node"].as_u64()?).ok()?).ok();
    listed
        .chain(tables.flatten().map(|(name, entry)| (name.as_str(), entry)))
        .filter_map(|(name, entry)| Some((name.to_owned(), joint(entry)?)))
        .collect()
}
