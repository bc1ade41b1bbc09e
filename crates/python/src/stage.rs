//! A scene in progress. Actors go by their places in its list, which nothing here changes.

use std::panic;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use glam::{Affine3A, DMat4, DVec3, Mat4};
use legwork::Embedded;
use legwork_stage::export::Shoot;
use legwork_stage::{Error, Event, Member, Result, Rule, Trigger};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;

use crate::convert::{self, Body, Numbers, absolute, mover_name, raise};
use crate::orders::Fields;
use crate::work::{self, LISTENING, Pool};

#[pyclass(frozen, module = "legwork._native")]
pub struct Stage {
    /// An export takes it away, and one that is interrupted does not bring it back.
    loaded: Mutex<Option<Loaded>>,
}

struct Loaded {
    stage: legwork_stage::Stage,
    files: Embedded,
    pool: Pool,
}

/// Its actor's place, its kind, and its leg or its text.
type Happening = (usize, &'static str, Option<usize>, Option<String>);

#[pymethods]
impl Stage {
    #[new]
    fn new(py: Python<'_>, path: PathBuf, threads: Option<isize>, allow: Vec<PathBuf>) -> PyResult<Self> {
        let (path, files) = (absolute(path), convert::files(allow)?);
        let load = move || {
            let mut pool = Pool::new(threads)?;
            Ok(Loaded { stage: pool.install(|| files.load(&path))?, files, pool })
        };
        Ok(Self { loaded: Mutex::new(Some(work::listening(py, None, load)?.map_err(raise)?)) })
    }

    /// Plays frames until so many are done. Other threads and signal handlers can look at it on the way.
    fn play(&self, py: Python<'_>, until: usize) -> PyResult<()> {
        let stretch = |stage: &mut legwork_stage::Stage| {
            let started = Instant::now();
            while stage.frames_done() < until && started.elapsed() < LISTENING {
                stage.step();
            }
            Ok(stage.frames_done() < until)
        };
        while self.change(py, stretch)? {
            py.check_signals()?;
        }
        Ok(())
    }

    /// Its rate, and how many frames its scene has.
    fn timing(&self, py: Python<'_>) -> PyResult<(f64, usize)> {
        self.read(py, |stage| Ok((stage.assets().scene().fps, stage.assets().scene().frames())))
    }

    fn frames_done(&self, py: Python<'_>) -> PyResult<usize> {
        self.read(py, |stage| Ok(stage.frames_done()))
    }

    fn digest(&self, py: Python<'_>) -> PyResult<String> {
        self.read(py, |stage| Ok(stage.digest()))
    }

    /// The name of each actor, and of its character.
    fn cast(&self, py: Python<'_>) -> PyResult<Vec<(String, String)>> {
        let names = |actor: &Member| (actor.name().to_owned(), actor.character_name().to_owned());
        self.read(py, |stage| Ok(stage.actors().iter().map(names).collect()))
    }

    fn select(&self, py: Python<'_>, patterns: Vec<String>) -> PyResult<Vec<usize>> {
        self.read(py, |stage| Ok(Shoot::new(stage.assets(), &patterns, None)?.actors().to_vec()))
    }

    fn body(&self, py: Python<'_>, actor: usize) -> PyResult<Body> {
        self.read(py, |stage| Ok(convert::body(&member(stage, actor)?.character().rig)))
    }

    /// Its status, the reason for that, and its mover.
    fn state(&self, py: Python<'_>, actor: usize) -> PyResult<(&'static str, Option<String>, &'static str)> {
        self.read(py, |stage| {
            let actor = member(stage, actor)?;
            Ok((actor.status().name(), actor.status().reason(), mover_name(actor.mover())))
        })
    }

    fn planted(&self, py: Python<'_>, actor: usize) -> PyResult<Vec<bool>> {
        self.read(py, |stage| Ok(member(stage, actor)?.planted().to_vec()))
    }

    fn shape_weights(&self, py: Python<'_>, actor: usize) -> PyResult<Numbers> {
        self.read(py, |stage| {
            let actor = member(stage, actor)?;
            let shifts = actor.pose().shape_weights.iter().chain(std::iter::repeat(&0.0));
            let shapes = actor.character().rig.shapes().zip(shifts);
            Ok(Numbers::of(shapes.map(|((_, shape), shift)| f64::from(shape.rest + shift))))
        })
    }

    fn roots(&self, py: Python<'_>, actors: Vec<usize>) -> PyResult<Numbers> {
        self.gather(py, &actors, |actor, origin, all| all.extend(rows(root(actor), origin)))
    }

    fn positions(&self, py: Python<'_>, actors: Vec<usize>) -> PyResult<Numbers> {
        self.gather(py, &actors, |actor, origin, all| {
            let points = actor.pose().frames.iter().map(|joint| actor.root().transform_point(joint.position));
            all.extend(points.flat_map(|point| (point.as_dvec3() + origin).to_array()));
        })
    }

    fn matrices(&self, py: Python<'_>, actors: Vec<usize>) -> PyResult<Numbers> {
        self.gather(py, &actors, |actor, origin, all| {
            let (skeleton, root) = (actor.character().rig.skeleton(), root(actor));
            let joints = (0..skeleton.len()).map(|joint| root * actor.pose().matrix(skeleton, joint));
            all.extend(joints.flat_map(|matrix| rows(matrix, origin)));
        })
    }

    fn events(&self, py: Python<'_>) -> PyResult<Vec<Happening>> {
        self.read(py, |stage| {
            let describe = |(id, event)| {
                let (kind, leg, text) = describe(stage, event)?;
                Some((stage.actors().binary_search_by_key(&id, Member::id).ok()?, kind, leg, text))
            };
            Ok(stage.events().filter_map(describe).collect())
        })
    }

    /// `other` is the actor that the order names. It gives those who refuse, with their causes.
    fn order(
        &self,
        py: Python<'_>,
        actors: Vec<usize>,
        order: &Bound<'_, PyAny>,
        other: Option<usize>,
        at: Option<f64>,
    ) -> PyResult<Vec<(String, String)>> {
        let (ids, other, origin) = self.read(py, |stage| {
            let id = |actor| member(stage, actor).map(Member::id);
            let ids = actors.iter().copied().map(id).collect::<Result<Vec<_>>>()?;
            Ok((ids, other.map(id).transpose()?, stage.level().origin()))
        })?;
        let order = Fields { order, origin, other }.read()?;
        self.change(py, |stage| {
            if let Some(time) = at {
                // A rule would pass over such an actor without a word.
                if let Some(kept) = ids.iter().filter_map(|&id| stage.actor(id)).find(|it| !it.is_simulated())
                {
                    let cause = format!("`{}` keeps the poses of the scene's `base`", kept.name());
                    return Err(Error::new(cause).with_help("give it the order in an [[edit]]"));
                }
                return stage.add_rule(&ids, Rule::new(Trigger::At(time), [order])).map(|_| Vec::new());
            }
            let refusals = stage.order_all(&ids, &order).into_iter();
            Ok(refusals
                .filter_map(|(id, cause)| Some((stage.actor(id)?.name().into(), cause.to_string())))
                .collect())
        })
    }

    fn export(
        &self,
        py: Python<'_>,
        out: PathBuf,
        actors: Vec<String>,
        fps: Option<f64>,
        instanceable: bool,
    ) -> PyResult<()> {
        let (out, stop) = (absolute(out), Arc::new(AtomicBool::new(false)));
        // Taken away, since a signal handler that waited for the lock would wait for ever.
        let mut loaded = self.lock(py).take().ok_or_else(gone).map_err(raise)?;
        let is_stopped = stop.clone();
        let export = move || {
            // A writer's loop has no other way out. This prints nothing, and drops its nameless file.
            let listen = || {
                if is_stopped.load(Ordering::Relaxed) {
                    panic::resume_unwind(Box::new("interrupted"));
                }
            };
            let Loaded { stage, files, pool } = &mut loaded;
            let outcome = pool.install(|| {
                if stage.frames_done() > 0 {
                    let help = "load it again, and give later orders an `at`";
                    return Err(
                        Error::new("only a stage that has not been stepped can be exported").with_help(help)
                    );
                }
                let shoot = Shoot::new(stage.assets(), &actors, fps)?;
                files.export(stage, &shoot, &out, instanceable, listen)
            });
            (loaded, outcome)
        };
        let (loaded, outcome) = work::listening(py, Some(&stop), export)?;
        *self.lock(py) = Some(loaded);
        outcome.map_err(raise)
    }

    fn take_notices(&self, py: Python<'_>) -> Vec<(bool, String)> {
        let mut loaded = self.lock(py);
        let both = |it: &mut Loaded| it.files.take_notices().into_iter().chain(it.stage.take_notices());
        convert::notices(loaded.iter_mut().flat_map(both))
    }
}

impl Stage {
    fn lock(&self, py: Python<'_>) -> MutexGuard<'_, Option<Loaded>> {
        self.loaded.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner)
    }

    fn read<T>(&self, py: Python<'_>, read: impl FnOnce(&legwork_stage::Stage) -> Result<T>) -> PyResult<T> {
        self.lock(py).as_ref().ok_or_else(gone).and_then(|loaded| read(&loaded.stage)).map_err(raise)
    }

    /// On its own threads, with Python free to run.
    fn change<T: Send>(
        &self,
        py: Python<'_>,
        change: impl FnOnce(&mut legwork_stage::Stage) -> Result<T> + Send,
    ) -> PyResult<T> {
        let work = || {
            let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
            let Loaded { stage, pool, .. } = loaded.as_mut().ok_or_else(gone)?;
            pool.install(|| change(stage))
        };
        py.detach(work).map_err(raise)
    }

    /// What `add` gives for each actor in turn. It is told the level's origin.
    fn gather(
        &self,
        py: Python<'_>,
        actors: &[usize],
        add: impl Fn(&Member, DVec3, &mut Numbers),
    ) -> PyResult<Numbers> {
        self.read(py, |stage| {
            let mut all = Numbers::default();
            for &actor in actors {
                add(member(stage, actor)?, stage.level().origin(), &mut all);
            }
            Ok(all)
        })
    }
}

fn gone() -> Error {
    Error::new("the stage is being exported, or its export was interrupted")
        .with_help("wait, or load it again")
}

fn member(stage: &legwork_stage::Stage, actor: usize) -> Result<&Member> {
    stage.actors().get(actor).ok_or_else(|| Error::new("the stage has no such actor"))
}

fn root(actor: &Member) -> Affine3A {
    Affine3A::from_rotation_translation(actor.root().rotation, actor.root().position)
}

/// A matrix of the level's space in the scene's, which may be too far out for f32.
fn rows(matrix: Affine3A, origin: DVec3) -> [f64; 16] {
    (DMat4::from_translation(origin) * Mat4::from(matrix).as_dmat4()).transpose().to_cols_array()
}

fn describe(
    stage: &legwork_stage::Stage,
    event: Event,
) -> Option<(&'static str, Option<usize>, Option<String>)> {
    let (kind, text) = match event {
        Event::Footfall(leg) => return Some(("footfall", Some(leg), None)),
        Event::Refused(cause) => ("refused", Some(cause)),
        Event::Fired(rule) => {
            ("fired", stage.describe_rule(rule).map(|(_, on, name)| name.unwrap_or(on).into()))
        }
        Event::Appeared => ("appeared", None),
        Event::MoverChanged(mover) => ("mover_changed", Some(mover_name(mover).into())),
        Event::TookOff => ("took_off", None),
        Event::Landed => ("landed", None),
        Event::WentLimp => ("went_limp", None),
        Event::GotUp => ("got_up", None),
        Event::Arrived => ("arrived", None),
        Event::Blocked(blockage) => ("blocked", Some(blockage.to_string())),
        _ => return None,
    };
    Some((kind, None, text))
}
