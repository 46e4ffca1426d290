//! Only links. Cargo starts on a `cdylib` when all below it is finished, but on a library as soon
//! as their metadata is ready, so this lets the bindings compile while the core is optimised.

use limen_pybind as _;
