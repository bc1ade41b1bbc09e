//! Our values as Python's.

use std::path::{self, PathBuf};

use legwork::Embedded;
use legwork_skeleton::Rig;
use legwork_stage::{MoverKind, Notice};
use pyo3::prelude::*;

pyo3::import_exception!(legwork._messages, Error);

/// Each mover, as scenes name it.
pub const MOVERS: [(&str, MoverKind); 4] = [
    ("gait", MoverKind::Gait),
    ("clip", MoverKind::Clips),
    ("moves", MoverKind::Moves),
    ("flight", MoverKind::Flight),
];

pub fn mover_name(mover: MoverKind) -> &'static str {
    MOVERS.iter().find(|known| known.1 == mover).map_or("other", |known| known.0)
}

/// As a `legwork.Error`.
pub fn raise(error: legwork_stage::Error) -> PyErr {
    let (path, line) = error.place().map(|(path, line)| (path.to_owned(), line)).unzip();
    let (line, column) = line.flatten().map(<(usize, usize)>::from).unzip();
    let message = error.render(false);
    // A traceback says that it is an error.
    Error::new_err((message.strip_prefix("error: ").unwrap_or(&message).to_owned(), path, line, column))
}

/// A script may change its folder between a read and a write, and the one must still be known to the other.
pub fn absolute(path: PathBuf) -> PathBuf {
    path::absolute(&path).unwrap_or(path)
}

pub fn files(allow: Vec<PathBuf>) -> PyResult<Embedded> {
    Embedded::new(allow.into_iter().map(absolute).collect()).map_err(raise)
}

/// Whether each is a warning, and its text.
pub fn notices(notices: impl IntoIterator<Item = Notice>) -> Vec<(bool, String)> {
    let split = |notice| match notice {
        Notice::Warning(text) => (true, text),
        other => (false, other.to_string()),
    };
    notices.into_iter().map(split).collect()
}

/// The names of its joints, the parent of each or -1, and the names of its legs and of its blend shapes.
pub type Body = (Vec<String>, Vec<isize>, Vec<String>, Vec<String>);

pub fn body(rig: &Rig) -> Body {
    let joints = rig.skeleton().joints();
    (
        joints.iter().map(|joint| joint.name.clone()).collect(),
        joints.iter().map(|joint| joint.parent.map_or(-1, usize::cast_signed)).collect(),
        rig.legs().iter().map(|leg| rig.nodes()[leg.node].name.clone()).collect(),
        rig.shapes().map(|(_, shape)| shape.name.clone()).collect(),
    )
}

/// Numbers in this machine's byte order. They reach Python as a `bytearray`, so that their array can be written to.
#[derive(Default)]
pub struct Numbers(Vec<u8>);

impl Extend<f32> for Numbers {
    fn extend<I: IntoIterator<Item = f32>>(&mut self, numbers: I) {
        numbers.into_iter().for_each(|number| self.0.extend_from_slice(&number.to_ne_bytes()));
    }
}

impl Extend<f64> for Numbers {
    fn extend<I: IntoIterator<Item = f64>>(&mut self, numbers: I) {
        numbers.into_iter().for_each(|number| self.0.extend_from_slice(&number.to_ne_bytes()));
    }
}

impl Numbers {
    pub fn of<T>(numbers: impl IntoIterator<Item = T>) -> Self
    where
        Self: Extend<T>,
    {
        let mut all = Self::default();
        all.extend(numbers);
        all
    }
}

impl<'py> IntoPyObject<'py> for Numbers {
    type Target = pyo3::types::PyByteArray;
    type Output = Bound<'py, Self::Target>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Self::Target::new_with(py, self.0.len(), |bytes| {
            bytes.copy_from_slice(&self.0);
            Ok(())
        })
    }
}
