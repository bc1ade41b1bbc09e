//! `legwork._native`: the stage and the retargeter as flat calls, for the classes in `python/legwork/` to dress.
//!
//! Arrays leave as a `bytearray` of numbers, which numpy takes over as it is. So the wheel is tied to no release of numpy.

mod convert;
mod options;
mod orders;
mod retarget;
mod stage;
mod work;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::retarget::{Animation, Target};
    #[pymodule_export]
    use crate::stage::Stage;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
