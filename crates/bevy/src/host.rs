//! What a stage asks of its host, from Bevy: files from asset sources, threads from a task pool, and the log.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bevy::asset::io::{AssetReaderError, AssetSourceId, ErasedAssetReader};
use bevy::asset::{AssetPath, AssetServerMode, LoadContext, LoadState, UntypedAssetId};
use bevy::prelude::*;
use bevy::tasks::futures_lite::StreamExt;
use bevy::tasks::{ComputeTaskPool, block_on};
use legwork_formats::Files;
use legwork_stage::{Host, Notice, Threads};

use crate::jobs::Halt;

/// Bevy's pool for a frame's work. A stage that is still being made keeps to its own thread, or its bakes would
/// hold up every frame.
#[derive(Default)]
pub(crate) struct Pool {
    is_open: AtomicBool,
}

impl Pool {
    pub fn open(&self) {
        self.is_open.store(true, Ordering::Relaxed);
    }
}

impl Threads for Pool {
    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        if self.is_open.load(Ordering::Relaxed) {
            ComputeTaskPool::get()
                .scope(|scope| (0..count).for_each(|at| scope.spawn(async move { job(at) })));
        } else {
            (0..count).for_each(job);
        }
    }
}

pub(crate) fn log(notice: Notice) {
    match notice {
        Notice::Warning(text) => warn!("{text}"),
        note => debug!("{note}"),
    }
}

/// The files of one asset source. Reads block, so it is for loaders and jobs.
pub(crate) struct SourceHost {
    server: AssetServer,
    source: AssetSourceId<'static>,
    pub pool: Arc<Pool>,
    asked: RefCell<BTreeSet<PathBuf>>,
}

impl SourceHost {
    /// For the source that `path` is in.
    pub fn new(server: &AssetServer, path: &AssetPath) -> Self {
        let (server, source) = (server.clone(), path.source().clone_owned());
        Self { server, source, pool: Arc::default(), asked: RefCell::default() }
    }

    /// Has an asset loaded again when any other file changes that was read for it.
    pub async fn watch(self, context: &mut LoadContext<'_>) {
        for path in self.asked.into_inner() {
            if path != context.path().path() {
                // Bevy has no other way to declare such a file. One that is missing has been told of already.
                _ = context.read_asset_bytes(AssetPath::from(path).with_source(self.source.clone())).await;
            }
        }
    }

    fn reader(&self) -> io::Result<&dyn ErasedAssetReader> {
        let source = self.server.get_source(&self.source).map_err(io::Error::other)?;
        match self.server.mode() {
            AssetServerMode::Unprocessed => Ok(source.reader()),
            AssetServerMode::Processed => source.processed_reader().map_err(io::Error::other),
        }
    }
}

/// The path as an asset source knows it, with no dots. Like Bevy, it refuses one that leads out of the source.
fn inside(path: &Path) -> io::Result<PathBuf> {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => plain.push(name),
            Component::CurDir => {}
            Component::ParentDir if plain.pop() => {}
            _ => {
                return Err(io::Error::new(
                    io::ErrorKind::PermissionDenied,
                    "it is outside the assets folder",
                ));
            }
        }
    }
    Ok(plain)
}

fn to_io(error: AssetReaderError) -> io::Error {
    match error {
        AssetReaderError::NotFound(_) => io::Error::new(io::ErrorKind::NotFound, "there is no such asset"),
        AssetReaderError::Io(error) => io::Error::new(error.kind(), error),
        other => io::Error::other(other),
    }
}

impl Files for SourceHost {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let (path, mut bytes) = (inside(path)?, Vec::new());
        self.asked.borrow_mut().insert(path.clone());
        block_on(async { self.reader()?.read(&path).await.map_err(to_io)?.read_to_end(&mut bytes).await })?;
        Ok(bytes)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let folder = inside(folder)?;
        block_on(async {
            let paths = self.reader()?.read_directory(&folder).await.map_err(to_io)?;
            Ok(paths
                .filter_map(|path| Some(path.file_name()?.to_string_lossy().into_owned()))
                .collect()
                .await)
        })
    }

    fn allows(&self, _folder: &Path, path: &Path) -> bool {
        inside(path).is_ok()
    }
}

impl Host for SourceHost {
    fn tell(&self, notice: Notice) {
        log(notice);
    }

    fn threads(&self) -> Arc<dyn Threads> {
        self.pool.clone()
    }
}

/// For work on what has been read already.
pub(crate) struct LogHost;

impl Files for LogHost {
    fn read(&self, _path: &Path) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

impl Host for LogHost {
    fn tell(&self, notice: Notice) {
        log(notice);
    }
}

/// Why an asset is not there.
pub(crate) fn absence(server: &AssetServer, id: impl Into<UntypedAssetId>) -> Halt {
    match server.load_state(id) {
        LoadState::Failed(error) => Halt::Refused(error.to_string()),
        _ => Halt::Waiting,
    }
}

/// The asset that has other contents now, or none, if the event is of that kind.
pub(crate) fn outdated<A: Asset>(event: &AssetEvent<A>) -> Option<AssetId<A>> {
    match *event {
        AssetEvent::Modified { id } | AssetEvent::Removed { id } => Some(id),
        _ => None,
    }
}
