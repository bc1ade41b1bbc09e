//! What one load made, kept so that the next redoes only the stages whose key or files changed.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::Result;
use crate::inputs::{Inputs, Reading};

/// The finished stages of a scene that is loaded again and again. Clones share them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stages(Arc<Mutex<Shelf>>);

#[derive(Debug, Default)]
struct Shelf {
    stages: Vec<Stage>,
    redone: Vec<String>,
}

#[derive(Debug)]
struct Stage {
    key: Box<dyn Any + Send>,
    value: Arc<dyn Any + Send + Sync>,
    files: BTreeMap<PathBuf, Reading>,
    /// Whether it was asked for since the last sweep.
    is_wanted: bool,
}

impl Stages {
    /// What `make` gives, or gave before if `key` is equal and the files that it read hold the same bytes.
    /// So `make` must depend on nothing else, and read through the inputs that it is handed.
    pub fn reuse<K: PartialEq + Send + 'static, T: Send + Sync + 'static>(
        &self,
        name: &str,
        key: K,
        inputs: &Inputs,
        make: impl FnOnce(&Inputs) -> Result<T>,
    ) -> Result<Arc<T>> {
        let fits = |stage: &&mut Stage| {
            stage.value.is::<T>()
                && stage.key.downcast_ref() == Some(&key)
                && stage.files.iter().all(|(path, then)| Reading::of(path).has_bytes_of(then))
        };
        if let Some(stage) = self.shelf().stages.iter_mut().find(fits)
            && let Ok(value) = stage.value.clone().downcast()
        {
            stage.is_wanted = true;
            inputs.adopt(stage.files.iter().map(|(path, then)| (path.clone(), then.redated(path))));
            return Ok(value);
        }
        let own = Inputs::watched(self);
        let made = make(&own);
        let files = own.readings();
        inputs.adopt(files.clone());
        let (value, mut shelf) = (Arc::new(made?), self.shelf());
        shelf.stages.push(Stage { key: Box::new(key), value: value.clone(), files, is_wanted: true });
        if !shelf.redone.iter().any(|done| done == name) {
            shelf.redone.push(name.to_owned());
        }
        Ok(value)
    }

    /// Forgets the stages that nothing asked for since the last sweep, and names those that were made.
    pub fn sweep(&self) -> Vec<String> {
        let mut shelf = self.shelf();
        shelf.stages.retain_mut(|stage| std::mem::take(&mut stage.is_wanted));
        std::mem::take(&mut shelf.redone)
    }

    fn shelf(&self) -> MutexGuard<'_, Shelf> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_stage_runs_again_only_when_its_key_or_the_bytes_of_its_files_change() {
        let (folder, stages) = (tempfile::tempdir().unwrap(), Stages::default());
        let path = folder.path().join("part");
        let load = |key: u8, text: &str| {
            fs::write(&path, text).unwrap();
            let inputs = Inputs::watched(&stages);
            assert_eq!(*inputs.stage("part", key, |inputs| inputs.text(&path)).unwrap(), text);
            assert!(inputs.holds(&path), "a reused stage's files are still inputs");
            stages.sweep().len()
        };
        assert_eq!([load(1, "a"), load(1, "a"), load(1, "b"), load(2, "b"), load(1, "b")], [1, 0, 1, 1, 1]);
    }
}
