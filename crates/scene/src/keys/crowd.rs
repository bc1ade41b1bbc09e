//! How the members of a crowd differ, where they come from, and how they are directed.

use super::*;
use crate::Diagnostic;

table! {
    /// How far members differ from each other. Each amount is a share, to either side.
    Vary, "`vary`" {
        /// Of the character's size.
        size: f64 => Or(Number(0.0..=0.33, ""), 0.0),
        /// Of its speed, or of the rate of its clips if it only plays.
        speed: f64 => Or(Number(0.0..=0.9, ""), 0.0),
        /// Of a gait's bob, sway, lean and rhythm, and of the stride of clips.
        personality: f64 => Or(Number(0.0..=1.0, ""), 0.0),
    }
    []
}

table! {
    /// Members that appear one by one, each once there is room at its place.
    Emit, "`emit`" {
        /// The most that appear in a second.
        rate: f64 => Required(Number(0.001..=1e6, "a second")),
        /// When the first appears, in seconds. By default, as the pre-roll begins.
        start: Option<f64> => Optional(TIME),
    }
    []
}

table! {
    /// A curve that walkers follow, each in a lane of its own, before the rest of their errand.
    Guide, "`guide`" {
        /// The points that the curve passes, which is then laid on the level.
        through: Vec<[f64; 3]> => Required(List(POINT, 2..=256)),
        /// Across all the lanes, in metres.
        width: f64 => Or(Number(0.0..=1e6, "metres"), 0.0),
        /// The width at its last point, if it fans out or narrows.
        end_width: Option<f64> => Optional(Number(0.0..=1e6, "metres")),
    }
    []
}

table! {
    /// A goal, and when it is due.
    Stop, "`route`" {
        /// The goal, at the nearest point of the level. The same one twice is a wait.
        to: [f64; 3] => Required(POINT),
        /// When it gets there, in seconds.
        by: Located<f64> => Required(At(TIME)),
    }
    []
}

impl Scene {
    /// The entry that makes the actor of this name, and that actor's place among all of the scene's.
    #[doc(hidden)]
    pub fn find_actor(&self, name: &str) -> Option<(&Actor, usize)> {
        let mut first = 0;
        self.actors.iter().find_map(|entry| {
            let before = first;
            first += entry.count.unwrap_or(1);
            let is_near = name.starts_with(entry.name.as_str());
            Some((entry, before + is_near.then(|| entry.names().position(|known| known == name))??))
        })
    }

    /// What is wrong with the routes and chases.
    pub(crate) fn direction_faults(&self) -> impl Iterator<Item = Diagnostic> {
        self.actors.iter().filter_map(|actor| {
            let (walk, fault) = (actor.walk.as_ref()?, |span, cause: &str, help: &str| {
                Some(Diagnostic::new(span, cause).with_help(help))
            });
            if let Some(name) = &walk.chase {
                return match self.find_actor(name) {
                    None => {
                        let names: Vec<_> =
                            self.actors.iter().filter_map(|entry| entry.names().next()).collect();
                        let help = crate::suggest::among(
                            name,
                            &names.iter().map(String::as_str).collect::<Vec<_>>(),
                        );
                        fault(&name.span, &format!("there is no actor named `{}`", **name), &help)
                    }
                    Some((entry, _)) if std::ptr::eq(entry, actor) => {
                        fault(&name.span, "an actor cannot chase itself", "name one from another [[actor]]")
                    }
                    Some(_) => None,
                };
            }
            let route = walk.route.as_ref()?;
            if actor.emit.is_some() {
                return fault(
                    &route[0].by.span,
                    "one that is emitted cannot keep to times",
                    "use `to` and `speed`",
                );
            }
            let early = route.windows(2).find(|pair| *pair[1].by <= *pair[0].by)?;
            fault(
                &early[1].by.span,
                "this stop is due no later than the one before",
                "list the stops in order of time",
            )
        })
    }
}
