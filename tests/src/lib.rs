//! Holds the end-to-end tests, which are in `tests/end_to_end/` and drive the real binary.

/// Runs the code on that page.
#[cfg(doctest)]
#[doc = include_str!("../../docs/guides/games.md")]
struct Games;

/// Likewise.
#[cfg(doctest)]
#[doc = include_str!("../../docs/guides/changing.md")]
struct Changing;

/// What that page says of threads.
const _: () = {
    use legwork_actor::{Actor, Airframe, Crowd, Player, Routine, Scratch};
    use legwork_ragdoll::{BodyParts, Physics};

    const fn is_send_and_sync<T: Send + Sync>() {}
    is_send_and_sync::<(Actor, Airframe, Crowd, Player, Routine, Scratch)>();
    is_send_and_sync::<(legwork_surface::Level, legwork_nav::NavVolume, legwork_posture::Scratch)>();
    is_send_and_sync::<(BodyParts, Physics, legwork_autorig::Character, legwork_motion::Motion)>();
};
