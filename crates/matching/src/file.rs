//! The database's file: a signature, a version, a checksum, and then its chosen takes in postcard's encoding.
//!
//! Steps and features are found again on reading, which is quick, so a file cannot hold any that do not fit.

use legwork_motion::Motion;
use serde::{Deserialize, Serialize};

use crate::take::Take;
use crate::{Database, DatabaseError, MOST_FRAMES, Use};

const SIGNATURE: &[u8; 8] = b"LWMOVES\0";

/// Each take has whether it loops.
#[derive(Serialize, Deserialize)]
struct Layout {
    takes: Vec<(Motion, bool)>,
    stand: Option<(Motion, bool)>,
    uses: Vec<(String, Use)>,
    may_hop: bool,
}

impl Database {
    /// The version of the file that [`to_bytes`](Self::to_bytes) writes.
    pub const VERSION: u32 = 3;

    /// Its file. Equal databases give equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let stored = |take: &Take| (take.motion.clone(), take.is_loop);
        let layout = Layout {
            takes: self.takes.iter().map(stored).collect(),
            stand: self.stand.as_ref().map(stored),
            uses: self.uses.clone(),
            may_hop: self.steps.iter().any(|step| step.is_hop),
        };
        let body = postcard::to_stdvec(&layout).expect("every list in a database has a known length");
        [SIGNATURE, &Self::VERSION.to_le_bytes()[..], blake3::hash(&body).as_bytes(), &body].concat()
    }

    /// Reads a file, and checks everything that matching and binding rely on.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DatabaseError> {
        let rest = bytes.strip_prefix(SIGNATURE).ok_or(DatabaseError::NotADatabase)?;
        let (&version, rest) = rest.split_first_chunk().ok_or(DatabaseError::Damaged)?;
        if u32::from_le_bytes(version) != Self::VERSION {
            return Err(DatabaseError::Version(u32::from_le_bytes(version)));
        }
        let whole =
            rest.split_first_chunk::<32>().filter(|(sum, body)| blake3::hash(body).as_bytes() == *sum);
        let layout = whole.and_then(|(_, body)| postcard::from_bytes::<Layout>(body).ok());
        let Layout { takes, stand, uses, may_hop } = layout.ok_or(DatabaseError::Damaged)?;
        if takes.iter().map(|take| take.0.frame_count()).sum::<usize>() > MOST_FRAMES {
            return Err(DatabaseError::TooLarge);
        }
        let take = |(motion, is_loop)| Take::new(motion, is_loop);
        let takes: Vec<Take> = takes.into_iter().map(take).collect();
        if takes.windows(2).any(|pair| pair[0].leg_count() != pair[1].leg_count()) {
            return Err(DatabaseError::Damaged);
        }
        Self::index(takes, stand.map(take), uses, may_hop)
    }
}
