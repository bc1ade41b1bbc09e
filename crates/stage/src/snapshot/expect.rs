//! The outcomes that a scene asserts with `expect`.

use glam::{DVec3, Vec3};
use legwork_scene::{Expect, Scene, Span};

use super::{length, quoted};
use crate::sim::{Member, Status};

/// With no `within`, `ends_near` allows this many leg lengths: a pelvis rides up to one above the ground.
const USUAL_REACH: f64 = 1.5;

/// Watches the actors that have an `expect`. Call [`Expectations::observe`] after each frame.
pub(crate) struct Expectations<'a>(Vec<Vec<Subject<'a>>>);

struct Subject<'a> {
    member: usize,
    expect: &'a Expect,
    arrival: Option<usize>,
    /// For each leg that is planted: the points of its sole, and how far it has slid in this stance.
    feet: Vec<Option<([Vec3; 3], Vec3)>>,
    /// The furthest slide in metres, with its leg and frame.
    slide: (f32, usize, usize),
}

impl<'a> Expectations<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let mut next = 0;
        let entries = scene.actors.iter().filter_map(|entry| {
            let members = next..next + entry.names().count();
            next = members.end;
            let expect = entry.expect.as_ref()?;
            let subject =
                |member| Subject { member, expect, arrival: None, feet: Vec::new(), slide: (0.0, 0, 0) };
            Some(members.map(subject).collect())
        });
        Self(entries.collect())
    }

    pub fn observe(&mut self, frame: usize, members: &[Member]) {
        for subject in self.0.iter_mut().flatten() {
            let member = &members[subject.member];
            if subject.arrival.is_none() && member.status() == Status::Arrived {
                subject.arrival = Some(frame);
            }
            if subject.expect.foot_slide.is_some() {
                subject.watch_feet(frame, member);
            }
        }
    }

    /// A line for each key that is not met. Of a crowd it tells of the first member, and counts the rest.
    pub fn unmet(&self, members: &[Member], fps: f64, origin: DVec3) -> Vec<String> {
        let mut lines = Vec::new();
        for entry in &self.0 {
            let verdicts: Vec<_> =
                entry.iter().map(|subject| subject.unmet(&members[subject.member], fps, origin)).collect();
            for key in 0..4 {
                let mut failures = verdicts.iter().filter_map(|verdict| verdict[key].as_ref());
                let Some((span, first)) = failures.next() else { continue };
                lines.push(match failures.count() {
                    0 => format!("{span}: {first}"),
                    more => format!("{span}: {first} (and {more} more of its entry)"),
                });
            }
        }
        lines
    }
}

impl Subject<'_> {
    /// A foot may roll about its heel or toe, so what slides is the point of it that moves least.
    fn watch_feet(&mut self, frame: usize, member: &Member) {
        let (rig, (root, pose)) = (&member.role.character.rig, (member.root(), member.pose()));
        self.feet.resize(rig.legs().len(), None);
        for (index, (leg, &is_planted)) in rig.legs().iter().zip(member.planted()).enumerate() {
            let joints = &rig.chains()[leg.chain].joints;
            let (joint, [heel, toe]) =
                (joints[joints.len() - 1], leg.foot.sole.unwrap_or([leg.foot.contact; 2]));
            let carry = |rest: Vec3| {
                (root * pose.frames[joint]).transform_point(rest - rig.skeleton().rest_position(joint))
            };
            let points = [leg.foot.contact, heel, toe].map(carry);
            let slid = self.feet[index].map_or(Vec3::ZERO, |(before, slid)| {
                let steps = (0..3).map(|point| points[point] - before[point]);
                slid + steps
                    .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
                    .unwrap_or_default()
            });
            self.feet[index] = is_planted.then_some((points, slid));
            if is_planted && slid.length().total_cmp(&self.slide.0).is_gt() {
                self.slide = (slid.length(), index, frame);
            }
        }
    }

    fn unmet(&self, member: &Member, fps: f64, origin: DVec3) -> [Option<(&Span, String)>; 4] {
        let (expect, name, outcome) = (self.expect, quoted(&member.name), member.status());
        let (rig, size) = (&member.role.character.rig, f64::from(member.role.leg_length));
        let status = expect.status.as_ref().filter(|status| status.value != outcome.name());
        let status = status
            .map(|status| (&status.span, format!("{name} should end {}, and ends {outcome}", status.value)));

        let arrival = self.arrival.map(|frame| frame as f64 / fps);
        let late =
            expect.arrives_by.as_ref().filter(|by| arrival.is_none_or(|time| time > by.value)).map(|by| {
                let instead =
                    arrival.map_or_else(|| format!("ends {outcome}"), |time| format!("takes {time:.2} s"));
                (&by.span, format!("{name} should arrive by {} s, and {instead}", by.value))
            });

        let (root, pose) = (member.root(), member.pose());
        let end = origin + root.transform_point(pose.frames[rig.pelvis()].position).as_dvec3();
        let astray = expect.ends_near.as_ref().and_then(|goal| {
            let (gap, most) = (end.distance(goal.value.into()), expect.within.unwrap_or(USUAL_REACH * size));
            let (shown, allowed, goal_at) = (length(gap), length(most), goal.value);
            let cause = format!(
                "{name} should end within {allowed} of {goal_at:?}, and ends {shown} away, at {end:.2}"
            );
            gap.total_cmp(&most).is_gt().then_some((&goal.span, cause))
        });

        let (slide, leg, frame) = (f64::from(self.slide.0), self.slide.1, self.slide.2);
        let slid =
            expect.foot_slide.as_ref().filter(|most| (slide / size).total_cmp(most).is_gt()).map(|most| {
                let (leg, time) = (quoted(&rig.nodes()[rig.legs()[leg].node].name), frame as f64 / fps);
                let by = format!("{:.2e} leg lengths ({})", slide / size, length(slide));
                (
                    &most.span,
                    format!(
                        "a foot of {name} should slide at most {}, and {leg} has slid {by} at {time:.2} s",
                        most.value
                    ),
                )
            });
        [status, late, astray, slid]
    }
}
