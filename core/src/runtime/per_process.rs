//! Holds things that own threads, which do not survive a fork. Not part of the public API.

use std::sync::Arc;

use super::fork_safe::ForkSafe;

/// A value that is made when first needed, and again in each forked child.
pub struct PerProcess<T>(ForkSafe<Option<(u32, Arc<T>)>>);

impl<T> Default for PerProcess<T> {
    fn default() -> Self {
        Self(ForkSafe::default())
    }
}

impl<T> PerProcess<T> {
    /// This process's value.
    pub fn get_or_make<E>(&self, make: impl FnOnce() -> Result<T, E>) -> Result<Arc<T>, E> {
        let mut slot = self.0.lock();
        abandon_inherited(&mut slot);
        let (_, value) = match &mut *slot {
            Some(made) => made,
            empty => empty.insert((std::process::id(), Arc::new(make()?))),
        };
        Ok(Arc::clone(value))
    }
}

impl<T> Drop for PerProcess<T> {
    fn drop(&mut self) {
        abandon_inherited(&mut self.0.lock());
    }
}

/// Dropping the parent's value would wait for threads that are not here.
fn abandon_inherited<T>(slot: &mut Option<(u32, T)>) {
    std::mem::forget(slot.take_if(|(process, _)| *process != std::process::id()));
}
