//! Takes a snapshot as a run goes, so that no frame need be kept.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};
use legwork_autorig::Character;
use legwork_scene::{Located, Scene};
use legwork_skeleton::{Frame, Pose, Rig, Skeleton};

use super::{Row, Sample, Snapshot, Tolerance, Track, others};
use crate::error::{self, Error, Result};
use crate::load::Assets;
use crate::sim::{Digest, Member, Observer, Stage};

/// With no `times`, a run is sampled after these tenths of it. An early sample shows where a change began,
/// before it has spread to every joint.
const TENTHS: [usize; 3] = [1, 4, 7];
/// With no `actors`, the first of each entry is written out, up to this many: a file of some 150 kB.
const MOST_WRITTEN: usize = 12;
/// The most rows in a snapshot, which make a file of some 4 MB.
const MOST_ROWS: usize = 50_000;
/// The hexadecimal digits of a sample's digest.
const DIGITS: usize = 16;

/// Watches every actor of a run. Step the stage through [`Sampler::step`].
pub(crate) struct Sampler {
    /// Rising, and ending on the last frame.
    sampled: Vec<usize>,
    origin: DVec3,
    subjects: Vec<Subject>,
    others: Vec<Sample>,
}

/// One actor since the last sample.
#[derive(Default)]
struct Subject {
    /// `None` for one of the others, whose joints are all followed.
    written: Option<Vec<Point>>,
    /// For each point that is followed.
    places: Vec<Vec3>,
    travel: Vec<f64>,
    digest: Digest,
    samples: Vec<Sample>,
    /// For each sample, kept for the picture of a failure.
    moments: Vec<(Frame, Pose)>,
}

/// What gets a row: a joint, or the end of a limb that has no joint there.
struct Point {
    label: String,
    joint: usize,
    /// From the joint, at rest.
    offset: Vec3,
}

/// Each joint's name, with `#2` and so on after one that an earlier joint has, as in a rig file.
pub(crate) fn joint_labels(skeleton: &Skeleton) -> Vec<String> {
    let mut seen = BTreeMap::<&str, usize>::new();
    let labels = skeleton.joints().iter().map(|joint| {
        match *seen.entry(&joint.name).and_modify(|count| *count += 1).or_insert(1) {
            1 => joint.name.clone(),
            count => format!("{}#{count}", joint.name),
        }
    });
    labels.collect()
}

/// The frames to sample. It refuses unknown `joints` and too many rows, for which no actor need be placed.
pub(super) fn plan(assets: &Assets) -> Result<Vec<usize>> {
    let (scene, last) = (&assets.scene, assets.scene.frames() - 1);
    let mut sampled: Vec<usize> = match &scene.snapshot.times {
        Some(times) => {
            times.iter().map(|time| ((time.value * scene.fps).round() as usize).min(last)).collect()
        }
        None => TENTHS.map(|tenths| last * tenths / 10).into(),
    };
    sampled.push(last);
    sampled.sort_unstable();
    sampled.dedup();

    let (mut is_written, mut labels, mut rows) = (written_actors(scene), Vec::new(), 0);
    for entry in &scene.actors {
        let written =
            is_written.by_ref().take(entry.count.unwrap_or(1) - entry.removed.len()).filter(|&it| it).count();
        if written > 0 {
            let character = &assets.role_of(entry).character;
            labels.extend(points(&character.rig).into_iter().map(|point| point.label));
            rows +=
                sampled.len() * written * written_points(character, scene.snapshot.joints.as_deref()).len();
        }
    }
    error::all(scene.snapshot.joints.iter().flatten().filter(|name| !labels.contains(name)).map(|name| {
        let fault = Error::new(format_args!("no actor of the snapshot has a joint named `{}`", **name));
        Err::<(), _>(fault.with_choices(name, labels.iter().map(String::as_str)).at(&name.span))
    }))?;
    if rows > MOST_ROWS {
        let fault = Error::new(format_args!("a snapshot of {rows} rows is over the limit of {MOST_ROWS}"));
        return Err(fault
            .with_help("give [snapshot] fewer `times`, `actors` or `joints`")
            .at(&scene.duration.span));
    }
    Ok(sampled)
}

impl Sampler {
    pub fn new(assets: &Assets, members: &[Member]) -> Result<Self> {
        let (scene, sampled) = (&assets.scene, plan(assets)?);
        let subject = |(member, is_written): (&Member, bool)| Subject {
            written: is_written
                .then(|| written_points(&member.role.character, scene.snapshot.joints.as_deref())),
            ..Subject::default()
        };
        let subjects = members.iter().zip(written_actors(scene)).map(subject).collect();
        Ok(Self { sampled, origin: assets.level.origin(), subjects, others: Vec::new() })
    }

    pub fn step(&mut self, stage: &mut Stage) {
        let frame = stage.frames_done();
        stage.step_observed(&mut self.subjects);
        let members = stage.actors();
        if self.sampled.binary_search(&frame).is_ok() {
            self.sample_others(frame, &stage.assets().scene, members);
            for (subject, member) in self.subjects.iter_mut().zip(members) {
                subject.sample(frame, member, self.origin);
            }
        }
    }

    fn sample_others(&mut self, frame: usize, scene: &Scene, members: &[Member]) {
        let unwritten = || self.subjects.iter().zip(members).filter(|(subject, _)| subject.written.is_none());
        let others: Vec<_> = unwritten().map(|(subject, member)| (member, &subject.travel[..])).collect();
        let (joints, distance) = (scene.snapshot.joints.as_deref(), scene.snapshot.distance);
        let sample = others::sample(&others, self.sampled.len(), joints, (self.origin, distance));
        let digest = Digest::of_all(unwritten().map(|(subject, _)| subject.digest))[..DIGITS].to_owned();
        self.others.push(Sample { frame, digest, ..sample });
    }

    /// A written actor's root and pose at a sampled frame.
    pub fn moment(&self, member: usize, frame: usize) -> Option<&(Frame, Pose)> {
        self.subjects[member].moments.get(self.sampled.binary_search(&frame).ok()?)
    }

    /// The snapshot of a run that has ended.
    pub fn snapshot(&self, scene: &Scene, stage: &Stage) -> Snapshot {
        let tolerance = |leg_length: f32| Tolerance {
            distance: scene.snapshot.distance * f64::from(leg_length),
            angle: scene.snapshot.degrees.to_radians(),
        };
        let (mut tracks, mut endings, mut smallest) = (Vec::new(), BTreeMap::<&str, usize>::new(), f32::MAX);
        for (subject, member) in self.subjects.iter().zip(stage.actors()) {
            let (status, size) = (member.status().name(), member.role.leg_length);
            if subject.written.is_some() {
                let (actor, samples) = (Some(member.name.clone()), subject.samples.clone());
                tracks.push(Track { actor, status: status.into(), samples, tolerance: tolerance(size) });
            } else {
                *endings.entry(status).or_default() += 1;
                smallest = smallest.min(size);
            }
        }
        if !endings.is_empty() {
            let endings: Vec<_> = endings.iter().map(|(status, count)| format!("{count} {status}")).collect();
            let (status, samples) = (endings.join(", "), self.others.clone());
            tracks.push(Track { actor: None, status, samples, tolerance: tolerance(smallest) });
        }
        Snapshot { frames: scene.frames(), fps: scene.fps, digest: stage.digest(), tracks }
    }
}

impl Observer for Subject {
    fn observe(&mut self, _frame: usize, member: &Member) {
        let (root, pose) = (member.root(), member.pose());
        self.digest.add(&[root]);
        self.digest.add(&pose.frames);
        self.digest.add_weights(&pose.shape_weights);
        let count = self.written.as_ref().map_or(pose.frames.len(), Vec::len);
        let place = |index: usize| match &self.written {
            Some(points) => (root * pose.frames[points[index].joint]).transform_point(points[index].offset),
            None => root.transform_point(pose.frames[index].position),
        };
        if self.places.is_empty() {
            (self.places, self.travel) = ((0..count).map(place).collect(), vec![0.0; count]);
        }
        for ((place, last), travel) in (0..count).map(place).zip(&mut self.places).zip(&mut self.travel) {
            *travel += f64::from(std::mem::replace(last, place).distance(place));
        }
    }
}

impl Subject {
    fn sample(&mut self, frame: usize, member: &Member, origin: DVec3) {
        if let Some(written) = &self.written {
            let (root, pose) = (member.root(), member.pose());
            let row = |(index, point): (usize, &Point)| Row {
                joint: point.label.clone(),
                position: origin + self.places[index].as_dvec3(),
                rotation: (root.rotation * pose.frames[point.joint].rotation).as_dquat(),
                travel: self.travel[index],
                distance: None,
            };
            let digest = Digest::of_all([self.digest].into_iter())[..DIGITS].to_owned();
            let changes = pose.shape_weights.iter().chain(std::iter::repeat(&0.0));
            let shapes = member.role.character.rig.shapes().zip(changes);
            let shapes = shapes.map(|((group, shape), change)| {
                (format!("{}/{}", group.name, shape.name), f64::from(shape.rest + change))
            });
            let rows = written.iter().enumerate().map(row).collect();
            self.samples.push(Sample { frame, digest, rows, shapes: shapes.collect() });
            self.moments.push((root, pose.clone()));
        }
        self.travel.fill(0.0);
        self.digest = Digest::default();
    }
}

/// For each actor of the scene, whether it is written out.
fn written_actors(scene: &Scene) -> impl Iterator<Item = bool> + '_ {
    scene.actors.iter().enumerate().flat_map(move |(index, entry)| {
        entry.names().enumerate().map(move |(member, name)| match &scene.snapshot.actors {
            Some(chosen) => chosen.iter().any(|chosen| **chosen == name || **chosen == *entry.name),
            None => member == 0 && index < MOST_WRITTEN,
        })
    })
}

/// Every joint, and after the last of a limb that ends beyond it, `JOINT.tip`.
fn points(rig: &Rig) -> Vec<Point> {
    let limbs =
        rig.chains().iter().filter(|chain| !chain.ends_at_joint() && rig.settings(chain).tip.is_some());
    let tips: BTreeMap<_, _> = limbs.filter_map(|chain| Some((*chain.joints.last()?, chain.end()))).collect();
    let points = joint_labels(rig.skeleton()).into_iter().enumerate().flat_map(|(joint, label)| {
        let offset = tips.get(&joint).map(|&tip| tip - rig.skeleton().rest_position(joint));
        let tip = offset.map(|offset| Point { label: format!("{label}.tip"), joint, offset });
        [Point { label, joint, offset: Vec3::ZERO }].into_iter().chain(tip)
    });
    points.collect()
}

/// With none chosen, those of every bone and every chain. The holders of meshes only ride on those.
fn written_points(character: &Character, chosen: Option<&[Located<String>]>) -> Vec<Point> {
    let (model, rig) = (&character.model, &character.rig);
    let is_bone = |joint| {
        model.is_bone.get(joint) == Some(&true)
            || rig.chains().iter().any(|chain| chain.joints.contains(&joint))
    };
    let is_written = |point: &Point| match chosen {
        Some(chosen) => chosen.iter().any(|name| **name == point.label),
        None => is_bone(point.joint),
    };
    points(rig).into_iter().filter(is_written).collect()
}
