//! The way from a simulation's thread to the window's. Once the window is gone, what is sent is dropped.

use std::sync::mpsc::{self, Receiver, Sender};

use crate::{Moment, Show};

pub(crate) enum Message {
    Open(Show, Receiver<Vec<Moment>>),
    Status(String),
    Error(String),
}

/// Sends shows and messages to a [`Viewer`](crate::Viewer).
#[derive(Clone, Debug)]
pub struct Feed(pub(crate) Sender<Message>);

/// Takes the frames of one show.
#[derive(Debug)]
pub struct Reel(Sender<Vec<Moment>>);

impl Feed {
    /// Starts a new version of the scene, and takes any error away.
    pub fn open(&self, show: Show) -> Reel {
        let (sender, frames) = mpsc::channel();
        let _ = self.0.send(Message::Open(show, frames));
        Reel(sender)
    }

    /// Sets the line at the foot of the window.
    pub fn status(&self, line: impl Into<String>) {
        let _ = self.0.send(Message::Status(line.into()));
    }

    /// Shows an error over the last good show, until the next one opens.
    pub fn error(&self, text: impl Into<String>) {
        let _ = self.0.send(Message::Error(text.into()));
    }
}

impl Reel {
    /// Adds a frame: one moment for each of the show's actors, in order. A frame of another size is dropped.
    pub fn push(&self, moments: Vec<Moment>) {
        let _ = self.0.send(moments);
    }
}
