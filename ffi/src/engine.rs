//! An engine, and its calls by name.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use limen_core::{Engine, Limits};
use limen_proto::{Call, call, each_call};
use serde::Deserialize;

use crate::messages::{Request, options};
use crate::status::{Failure, LIMEN_UNKNOWN_CALL, Outcome};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
struct Options {
    threads: Option<u32>,
    cache_dir: Option<PathBuf>,
    limits: BTreeMap<String, u64>,
}

/// Threads and a cache of scenes. Neither changes a result.
#[derive(Clone)]
pub struct LimenEngine(pub(crate) Arc<Engine>);

impl LimenEngine {
    pub(crate) fn new(json: &str) -> Outcome<Self> {
        let Options { threads, cache_dir, limits: given } = options(json)?;
        let mut limits = Limits::default();
        given.iter().try_for_each(|(name, &value)| limits.set(name, value))?;
        Ok(Self(Arc::new(limen_host::engine(threads, limits, cache_dir.as_deref())?)))
    }

    pub(crate) fn call(&self, request: Request) -> Outcome<Vec<u8>> {
        macro_rules! dispatch {
            ($($name:ident $method:ident($core:ident, $wire:ident) -> $response:ident $(, $scenes:ident)?;)*) => {
                match request.name {
                    $(stringify!($method) => self.answer::<call::$name>(request, stringify!($wire)),)*
                    other => {
                        let known = [$(stringify!($method)),*].join(", ");
                        let message = format!("name: there is no call \"{other:.60}\"; choose from {known}");
                        Err(Failure { code: LIMEN_UNKNOWN_CALL, message })
                    }
                }
            };
        }
        each_call!(dispatch)
    }

    fn answer<C: Call>(&self, request: Request, message: &str) -> Outcome<Vec<u8>> {
        request.write::<C>(C::run(&self.0, &request.read::<C>(message)?)?)
    }
}
