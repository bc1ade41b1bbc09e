//! A character that takes clips, and what it makes of them.

use std::path::PathBuf;
use std::sync::Arc;

use glam::Mat4;
use legwork::Embedded;
use legwork_stage::files::{ClipFile, MotionOptions};
use legwork_stage::{Notice, retarget};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::{self, Body, Numbers, absolute, raise};
use crate::{options, work};

#[pyclass(frozen, module = "legwork._native")]
pub struct Target {
    target: Arc<retarget::Target>,
    files: Arc<Embedded>,
    clips: MotionOptions,
}

#[pyclass(frozen, module = "legwork._native")]
pub struct Animation {
    animation: retarget::Animation,
    /// For each leg, the first and last frame of each time that it is planted.
    #[pyo3(get)]
    stances: Vec<Vec<[usize; 2]>>,
}

#[pymethods]
impl Target {
    #[new]
    fn new(
        py: Python<'_>,
        path: PathBuf,
        allow: Vec<PathBuf>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<Self> {
        let (path, options, files) = (absolute(path), options::read(options)?, convert::files(allow)?);
        let load = move || {
            let target = retarget::Target::load(&path, &options, files.host())?;
            for doubt in &target.character().doubts {
                files.host().tell(Notice::Note(format!("{}: {doubt}", path.display())));
            }
            Ok(Self { target, files: Arc::new(files), clips: options.clip })
        };
        work::listening(py, None, load)?.map_err(raise)
    }

    fn body(&self) -> Body {
        convert::body(&self.target.character().rig)
    }

    fn takes(&self, py: Python<'_>, clip: PathBuf) -> PyResult<Vec<String>> {
        let (clip, files, options) = (absolute(clip), self.files.clone(), self.clips.clone());
        let list = move || {
            Ok(ClipFile::open(&clip, &options, files.host())?.takes().into_iter().map(Into::into).collect())
        };
        work::listening(py, None, list)?.map_err(raise)
    }

    fn retarget(
        &self,
        py: Python<'_>,
        clip: PathBuf,
        take: Option<String>,
        name: Option<String>,
    ) -> PyResult<Animation> {
        let (clip, target, files, options) =
            (absolute(clip), self.target.clone(), self.files.clone(), self.clips.clone());
        let play = move || {
            let (file, host) = (ClipFile::open(&clip, &options, files.host())?, files.host());
            let performance = target.perform(&file, file.choose(take.as_deref(), host)?, host)?;
            let animation = target.animation(name.as_deref().unwrap_or(performance.name()), &performance);
            Ok(Animation { animation, stances: performance.stances })
        };
        work::listening(py, None, play)?.map_err(raise)
    }

    fn save(&self, py: Python<'_>, path: PathBuf, animations: Vec<Py<Animation>>) -> PyResult<()> {
        let save = || {
            let animations: Vec<_> = animations.iter().map(|it| it.get().animation.clone()).collect();
            self.files.save(&self.target, &animations, &absolute(path))
        };
        py.detach(save).map_err(raise)
    }

    fn take_notices(&self) -> Vec<(bool, String)> {
        convert::notices(self.files.take_notices())
    }
}

#[pymethods]
impl Animation {
    #[getter]
    fn name(&self) -> &str {
        &self.animation.clip().name
    }

    #[getter]
    fn fps(&self) -> f32 {
        self.animation.clip().rate
    }

    #[getter]
    fn frames(&self) -> usize {
        self.animation.clip().frame_count()
    }

    fn positions(&self, py: Python<'_>) -> Numbers {
        py.detach(|| {
            Numbers::of(self.animation.matrices().flatten().flat_map(|it| it.translation.to_array()))
        })
    }

    fn matrices(&self, py: Python<'_>) -> Numbers {
        let rows = |matrix| Mat4::from(matrix).transpose().to_cols_array();
        py.detach(|| Numbers::of(self.animation.matrices().flatten().flat_map(rows)))
    }
}
