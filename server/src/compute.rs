//! Gives a call its turn to compute, away from the threads that serve the network.

use std::sync::Arc;
use std::time::Duration;

use limen_core::workers::Cancellation;
use tonic::Status;

use crate::admission::Seat;
use crate::service::Service;

/// A call that has computed for this long lets the next one start beside it.
const TURN: Duration = Duration::from_millis(50);

struct CancelOnDrop(Cancellation);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// Dropping the future stops `job`.
pub async fn compute<T: Send + 'static>(
    seat: &Arc<Seat>,
    job: impl FnOnce(&Service) -> Result<T, Status> + Send + 'static,
) -> Result<T, Status> {
    let turn = seat.route.service.turns.acquire().await;
    let stop = CancelOnDrop(Cancellation::default());
    let (seat, cancellation) = (Arc::clone(seat), stop.0.clone());
    let mut running =
        tokio::task::spawn_blocking(move || cancellation.run(|| job(&seat.route.service)));
    let within_turn = tokio::time::timeout(TURN, &mut running).await;
    drop(turn);
    let outcome = match within_turn {
        Ok(outcome) => outcome,
        Err(_) => running.await,
    };
    let failed = || Err(Status::internal("the call failed inside Limen; please report it"));
    outcome.ok().flatten().unwrap_or_else(failed)
}
