//! The keyword arguments of `legwork.retarget`.

use std::path::PathBuf;

use glam::Vec3;
use legwork_motion::Mode;
use legwork_skeleton::RigSetup;
use legwork_stage::Error;
use legwork_stage::retarget::{Options, OwnClips, Travel};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::{absolute, raise};

/// As on the command line, in metres or metres a second.
const LARGEST_MEASURE: f32 = 1000.0;

const MODES: [(&str, Mode); 2] = [("absolute", Mode::Absolute), ("rest_relative", Mode::RestRelative)];
const TRAVELS: [(&str, Travel); 3] =
    [("recorded", Travel::AsRecorded), ("in_place", Travel::InPlace), ("root", Travel::OnRoot)];
const OWN_CLIPS: [(&str, OwnClips); 3] =
    [("first", OwnClips::First), ("last", OwnClips::Last), ("dropped", OwnClips::Dropped)];

/// One that is `None` keeps its default.
pub fn read(given: &Bound<'_, PyDict>) -> PyResult<Options> {
    let mut options = Options::default();
    for (key, value) in given.iter().filter(|(_, value)| !value.is_none()) {
        let key: String = key.extract()?;
        set(&mut options, &key, &value).map_err(|fault| named(value.py(), &key, fault))?;
    }
    Ok(options)
}

/// The same fault, which now says what it is about.
pub fn named(py: Python<'_>, key: &str, fault: PyErr) -> PyErr {
    PyErr::from_type(fault.get_type(py), format!("`{key}`: {}", fault.value(py)))
}

fn set(options: &mut Options, key: &str, value: &Bound<'_, PyAny>) -> PyResult<()> {
    let path = || value.extract::<PathBuf>().map(absolute).map(Some);
    match key {
        "trim" => options.clip.trim = value.extract()?,
        "cycle" => options.clip.cycle = value.extract()?,
        "drop_first_frame" => options.clip.drop_first_frame = value.extract()?,
        "floor_height" => options.clip.floor_height = Some(measure(value)?),
        "ground_speed" => options.clip.ground_speed = Some(measure(value)?),
        "shapes" => options.shapes = path()?,
        "clip_rig" => options.clip.rig = path()?,
        "clip_up" => options.clip.hints.up = Some(axis(value)?),
        "clip_forward" => options.clip.hints.forward = Some(axis(value)?),
        "clip_unit" => options.clip.hints.unit = value.extract()?,
        "rig" => options.rig = path()?,
        "up" => options.hints.up = Some(axis(value)?),
        "forward" => options.hints.forward = Some(axis(value)?),
        "unit" => options.hints.unit = value.extract()?,
        "meshes" => options.meshes = value.extract()?,
        "mapping" => options.mapping = path()?,
        "stride" => options.stride = value.extract()?,
        "mode" => options.mode = Some(choice(value, &MODES)?),
        "foot_lock" => options.foot_lock = value.extract()?,
        "clearance" => options.clearance = value.extract()?,
        "rate" => options.rate = value.extract()?,
        "travel" => options.travel = choice(value, &TRAVELS)?,
        "own_clips" => options.own_clips = choice(value, &OWN_CLIPS)?,
        _ => return Err(PyTypeError::new_err("there is no such option; legwork.Options lists them")),
    }
    Ok(())
}

pub fn choice<T: Copy>(value: &Bound<'_, PyAny>, choices: &[(&str, T)]) -> PyResult<T> {
    let word: String = value.extract()?;
    let unknown = || {
        Error::new(format_args!("`{word}` is not known")).with_choices(&word, choices.iter().map(|it| it.0))
    };
    choices.iter().find(|it| it.0 == word).map(|it| it.1).ok_or_else(|| raise(unknown()))
}

fn axis(value: &Bound<'_, PyAny>) -> PyResult<Vec3> {
    RigSetup::parse_axis(&value.extract::<String>()?)
        .ok_or_else(|| raise(Error::new("expected x, y, z, -x, -y or -z")))
}

fn measure(value: &Bound<'_, PyAny>) -> PyResult<f32> {
    let refusal =
        || Error::new(format_args!("expected a number from -{LARGEST_MEASURE} to {LARGEST_MEASURE}"));
    Some(value.extract::<f32>()?).filter(|it| it.abs() <= LARGEST_MEASURE).ok_or_else(|| raise(refusal()))
}
