//! How an actor is getting on.

use std::fmt;

use legwork_actor::Blockage;

/// How an actor is getting on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Status {
    /// On its way.
    Moving,
    /// On its last goal, or with nowhere to go.
    Arrived,
    /// It plays clips, and finds no way of its own.
    Playing,
    /// It has given up, or is getting nowhere.
    Blocked(Blockage),
    /// Physics took it over while it was moving or playing.
    Limp,
    /// It is emitted, and has yet to appear.
    Waiting,
}

impl Status {
    /// The word of report.json, of snapshots and of a scene's `expect`. There a limp actor is `blocked`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Moving => "moving",
            Self::Arrived => "arrived",
            Self::Playing => "playing",
            Self::Waiting => "waiting",
            Self::Blocked(_) | Self::Limp => "blocked",
        }
    }

    /// Why it is blocked or limp, in words.
    pub fn reason(self) -> Option<String> {
        match self {
            Self::Blocked(blockage) => Some(blockage.to_string()),
            Self::Limp => Some("it has gone limp".to_owned()),
            Self::Moving | Self::Arrived | Self::Playing | Self::Waiting => None,
        }
    }
}

impl From<legwork_actor::Status> for Status {
    fn from(status: legwork_actor::Status) -> Self {
        match status {
            legwork_actor::Status::Arrived => Self::Arrived,
            legwork_actor::Status::Blocked(blockage) => Self::Blocked(blockage),
            legwork_actor::Status::Playing => Self::Playing,
            _ => Self::Moving,
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.reason() {
            Some(reason) => write!(out, "{} ({reason})", self.name()),
            None => out.write_str(self.name()),
        }
    }
}
