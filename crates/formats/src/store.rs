//! What a host lends for data too large for memory.

use std::io::{Read, Seek, Write};

/// An empty file, or anything that acts as one, such as a `Cursor<Vec<u8>>`.
pub trait Store: Read + Write + Seek {}

impl<T: Read + Write + Seek> Store for T {}
