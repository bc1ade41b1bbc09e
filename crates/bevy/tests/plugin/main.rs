//! The plugin in an app with no window and no renderer. One test program, so that Bevy is linked once.

mod actors;
mod clips;
mod level;
mod orders;
mod scenes;
mod support;
mod walking;
