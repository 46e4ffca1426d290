//! A lock that a forked child never waits for in vain.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

use once_cell::race::OnceBox;

/// A fork copies no thread but its caller. If another held the lock then, the value may be half
/// changed, so the child starts again from the default. Otherwise it inherits the value.
pub struct ForkSafe<T: Default> {
    value: Mutex<T>,
    /// The last process in which the lock was known to work.
    process: AtomicU32,
    replacement: OnceBox<Self>,
}

impl<T: Default> Default for ForkSafe<T> {
    fn default() -> Self {
        let process = std::process::id().into();
        Self { value: Mutex::default(), process, replacement: OnceBox::new() }
    }
}

impl<T: Default> ForkSafe<T> {
    pub fn lock(&self) -> MutexGuard<'_, T> {
        if let Some(replacement) = self.replacement.get() {
            return replacement.lock();
        }
        let process = std::process::id();
        if self.process.load(Relaxed) != process {
            if self.is_held() {
                return self.replacement.get_or_init(Box::default).lock();
            }
            self.process.store(process, Relaxed);
        }
        self.value.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Spares a system call, for a caller that has used [`Self::lock`] since the process began.
    pub fn lock_again(&self) -> MutexGuard<'_, T> {
        let free = self.replacement.get().is_none().then(|| self.value.try_lock().ok());
        free.flatten().unwrap_or_else(|| self.lock())
    }

    fn is_held(&self) -> bool {
        matches!(self.value.try_lock(), Err(TryLockError::WouldBlock))
    }
}

impl<T: Default> Drop for ForkSafe<T> {
    /// A value that is half changed cannot even be dropped.
    fn drop(&mut self) {
        if self.is_held() {
            let value = self.value.get_mut().unwrap_or_else(PoisonError::into_inner);
            std::mem::forget(std::mem::take(value));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_child_inherits_the_value_unless_it_was_locked_at_the_fork() {
        for (was_locked, inherited) in [(false, vec![1]), (true, vec![])] {
            let shared = ForkSafe::<Vec<u8>>::default();
            shared.lock().push(1);
            // This is all that a child can tell of a fork.
            std::mem::forget(was_locked.then(|| shared.lock()));
            shared.process.store(std::process::id() + 1, Relaxed);
            assert_eq!(*shared.lock(), inherited);
            shared.lock().push(2);
            assert_eq!(shared.lock().last(), Some(&2));
        }
    }
}
