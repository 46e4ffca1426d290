//! Gives a call its turn to compute, away from the threads that serve the network.

use std::sync::Arc;
use std::time::Duration;

use limen_core::workers::Cancellation;
use tokio::time::timeout;
use tonic::Status;

use crate::admission::Seat;
use crate::service::Service;

/// A call that has computed for this long lets the next one start beside it.
const TURN: Duration = Duration::from_millis(50);
/// How often a long call is held to the limit on memory.
const MEMORY_CHECK: Duration = Duration::from_millis(20);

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
    let memory = &seat.route.service.memory;
    let mut turn = Some(seat.route.turns().acquire().await);
    let stop = CancelOnDrop(Cancellation::default());
    let (seat, cancellation) = (Arc::clone(seat), stop.0.clone());
    let mut running =
        tokio::task::spawn_blocking(move || cancellation.run(|| job(&seat.route.service)));
    let (mut wait, mut long_call) = (TURN, None);
    let outcome = loop {
        if let Ok(outcome) = timeout(wait, &mut running).await {
            break outcome;
        }
        if long_call.get_or_insert_with(|| memory.begin_long_call()).must_give_way() {
            // A call that still has its turn keeps it until it has stopped, to hold back the next.
            stop.0.cancel();
            break running.await;
        }
        drop(turn.take());
        wait = MEMORY_CHECK;
    };
    match outcome {
        Ok(Some(answer)) => answer,
        Ok(None) => Err(memory.refusal("other calls have used it up")),
        Err(_) => Err(Status::internal("the call failed inside Limen; please report it")),
    }
}
